"""Classification by the neighbours' votes."""

from typing import Any, Self

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.estimator.predictors import Classifier
from fastml._base.input.targets import Labels, check_alike
from fastml._base.input.weights import ClassWeight, apply_class_weight, read_sample_weight
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._kneighbors import KNeighbors
from fastml.neighbors._radius import RadiusNeighbors
from fastml.neighbors._voting import Ballots, NeighborVoting, Weights


class NeighborClassifier(NeighborVoting, Classifier):
    tie_break: str
    class_weight: ClassWeight
    _labels: Labels

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Keep a copy of the rows and their labels. `y` may have a column for each output.

        A row's `sample_weight` multiplies its vote. Rows of weight zero are never neighbours.
        """
        self._learn(X, y, None, sample_weight, adds=False)
        return self

    def partial_fit(
        self, X: Data, y: Data, classes: Data = None, sample_weight: Data = None
    ) -> Self:
        """Add rows after those already fitted. They may bring new classes.

        `classes` join `classes_` even if no row has them yet.
        """
        if "balanced" in np.ravel(np.array([self.class_weight], object)).tolist():
            raise ValueError(
                "partial_fit cannot take class_weight='balanced', which needs all rows: pass a dict"
            )
        self._learn(X, y, classes, sample_weight, self.__sklearn_is_fitted__())
        return self

    def predict(self, X: Data) -> Array:
        """The label of each row of X or, for None, of each fitted row from the others."""
        return self._elect(self._ballots(self._neighborhoods(X)))

    def predict_proba(self, X: Data) -> Floats | list[Floats]:
        """Each class's share of the votes, ordered as `classes_`; a list for several outputs."""
        return self._all_shares(self._ballots(self._neighborhoods(X)))

    def _predict_with_proba(self, X: Data) -> tuple[Array, Floats | list[Floats]]:
        ballots = self._ballots(self._neighborhoods(X))
        return self._elect(ballots), self._all_shares(ballots)

    def _all_shares(self, ballots: Ballots) -> Floats | list[Floats]:
        outputs = []
        for output in range(len(self._labels.classes)):
            shares = self._shares(ballots, output)
            if (voteless := np.isnan(shares[:, 0]).nonzero()[0]).size:
                shares[voteless] = self._without_votes(voteless, output)[1]
            outputs.append(shares)
        return outputs if self.outputs_2d_ else outputs[0]

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._prefers_nearest()

    def _prefers_nearest(self) -> bool:
        check_choice("tie_break", self.tie_break, ("first_class", "nearest"))
        return self.tie_break == "nearest"

    def _learn(self, X: Data, y: Data, classes: Data, sample_weight: Data, adds: bool) -> None:
        metric, schema, rows = self._read_rows(X, adds)
        joined, weights = self._read_labels(y, classes, sample_weight, len(rows), adds)
        row_weights = self._all_row_weights(weights, len(rows), adds)
        self._keep_rows(metric, schema, rows, weights, adds)
        self._row_weights = row_weights
        self._adopt_labels(joined)
        if not adds:
            self._remember_target(y)

    def _read_labels(
        self, y: Data, classes: Data, sample_weight: Data, count: int, adds: bool
    ) -> tuple[Labels, Floats | None]:
        """The labels of all rows, and the weights of the `count` new ones."""
        labels = Labels.encode(y, count)
        if classes is not None:
            by_output = classes if len(labels.classes) > 1 else [classes]
            labels = labels.including([Labels.encode(c, len(c)).classes[0] for c in by_output])
        joined = self._labels + labels if adds else labels
        weights = read_sample_weight(sample_weight, count)
        added = Labels(joined.classes, [codes[-count:] for codes in joined.codes])
        return joined, apply_class_weight(self.class_weight, added, weights)

    def _adopt_labels(self, labels: Labels) -> None:
        self._labels, self.outputs_2d_ = labels, len(labels.classes) > 1
        self.classes_ = labels.classes if self.outputs_2d_ else labels.classes[0]

    def _state(self) -> State:
        outputs = zip(self._labels.classes, self._labels.codes, strict=True)
        return super()._state() | {
            "labels": [{"classes": c, "codes": codes} for c, codes in outputs]
        }

    def _restore(self, state: State) -> None:
        super()._restore(state)
        classes = [fields.classes(each["classes"]) for each in state["labels"]]
        codes = [
            fields.array(each, "codes", np.int32, self.n_samples_fit_) for each in state["labels"]
        ]
        pairs = zip(classes, codes, strict=True)
        fields.require(codes and all(0 <= c.min() <= c.max() < len(k) for k, c in pairs), "labels")
        self._adopt_labels(Labels(classes, codes))

    def _shares(self, ballots: Ballots, output: int) -> Floats:
        classes, codes = self._labels.classes[output], self._labels.codes[output]
        shares: Floats = self._votes.class_shares(*ballots, codes, len(classes))
        return shares

    def _elect(self, ballots: Ballots) -> Array:
        outputs, labels = [], self._labels
        for output, (classes, codes) in enumerate(zip(labels.classes, labels.codes, strict=True)):
            winners = self._votes.elect(*ballots, codes, len(classes), self._prefers_nearest())
            if (voteless := (winners < 0).nonzero()[0]).size:
                # The winner -1 then picks the last.
                classes = np.append(classes, self._without_votes(voteless, output)[0])
            outputs.append(classes[winners])
        return np.column_stack(outputs) if self.outputs_2d_ else outputs[0]

    def _without_votes(self, queries: RowNumbers, output: int) -> tuple[Array, Floats]:
        """The label, in an array, and the shares for queries that have no voter."""
        shares = self._shares(self._ballot_of_all_rows(), output)[0]
        return self._labels.classes[output][[shares.argmax()]], shares


class KNeighborsClassifier(KNeighbors, NeighborClassifier):
    """Predicts the class that the k nearest fitted rows vote for.

    Parameters
    ----------
    n_neighbors : int, default=5
    weights : {"uniform", "distance"} or callable, default="uniform"
        "distance" weighs a vote by 1 / distance, and exact matches take the whole vote. A callable
        maps the matrix of distances to a matrix of weights.
    tie_break : {"first_class", "nearest"}, default="first_class"
        Which of several classes with equal votes wins: the first in `classes_`, as in
        scikit-learn, or the one with the nearest member.
    class_weight : "balanced", dict or list of dicts, optional
        Multiplies the votes of each class. "balanced" gives the classes equal total weight.
    metric, p, metric_params, algorithm, leaf_size, scale, n_jobs
        As for `NearestNeighbors`.

    Attributes
    ----------
    classes_ : array, or a list of them for several outputs
        The sorted labels. The attributes of `NearestNeighbors` are set too.

    Examples
    --------
    >>> model = KNeighborsClassifier(3).fit([[0], [1], [2], [9]], ["a", "a", "b", "b"])
    >>> model.predict([[0.5], [7]])
    array(['a', 'b'], dtype='<U1')
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Weights = "uniform",
        tie_break: str = "first_class",
        class_weight: ClassWeight = None,
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: str | FaissIndex = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())


class RadiusNeighborsClassifier(RadiusNeighbors, NeighborClassifier):
    """Predicts the class that the fitted rows within a radius vote for.

    Parameters
    ----------
    radius : float, default=1.0
    outlier_label : a label, "most_frequent", or a list with one for each output, optional
        For a query with no row within the radius, which is otherwise an error. Its probability
        is 1 for that label, and 0 for every other class.
    weights, tie_break, class_weight
        As for `KNeighborsClassifier`. A callable gets an array of arrays of distances.
    metric, p, metric_params, algorithm, leaf_size, scale, n_jobs
        As for `NearestNeighbors`.

    Examples
    --------
    >>> model = RadiusNeighborsClassifier(2, outlier_label="none").fit([[0], [1], [9]], list("aab"))
    >>> model.predict([[2], [5]]).tolist()
    ['a', 'none']
    """

    outlier_label: Any

    def __init__(
        self,
        radius: float = 1.0,
        *,
        weights: Weights = "uniform",
        tie_break: str = "first_class",
        class_weight: ClassWeight = None,
        outlier_label: Any = None,
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: str | FaissIndex = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _without_votes(self, queries: RowNumbers, output: int) -> tuple[Array, Floats]:
        chosen, classes = self.outlier_label, self._labels.classes[output]
        if chosen is None:
            raise ValueError(
                f"No neighbors found within the radius for {len(queries)} rows of X, first row "
                f"{queries[0]}: use a larger radius, or set outlier_label"
            )
        if isinstance(chosen, str) and chosen == "most_frequent":
            label = super()._without_votes(queries, output)[0]
        else:
            if np.ndim(chosen) and len(chosen) != len(self._labels.classes):
                raise ValueError(
                    f"outlier_label must hold one label for each output, not {chosen!r}"
                )
            label = np.array([chosen[output] if np.ndim(chosen) else chosen])
            check_alike(label, classes, "outlier_label")
        return label, (classes == label).astype(float)
