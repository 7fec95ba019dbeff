"""Classification by the neighbours' votes."""

from typing import Any, Self

from fastml._base.parameters import check_choice
from fastml._base.predictors import Classifier
from fastml._base.schema import Schema
from fastml._base.targets import Labels
from fastml._base.types import Array, Data, Floats
from fastml._base.weights import ClassWeight, apply_class_weight, read_sample_weight, relative
from fastml.neighbors._voting import NeighborVoting, Weights

_TIE_BREAKS = ("first_class", "nearest")


class KNeighborsClassifier(NeighborVoting, Classifier):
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
        algorithm: str = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_neighbors, metric, p, metric_params, algorithm, leaf_size, scale, n_jobs)
        self.weights = weights
        self.tie_break = tie_break
        self.class_weight = class_weight

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Keep a copy of the rows and their labels. `y` may have a column for each output.

        A row's `sample_weight` multiplies its vote. Rows of weight zero are never neighbours.
        """
        self._check_parameters()
        check_choice("tie_break", self.tie_break, _TIE_BREAKS)
        schema, rows = Schema.learn(X)
        labels = Labels.encode(y, len(rows))
        weights = read_sample_weight(sample_weight, len(rows))
        weights = apply_class_weight(self.class_weight, labels, weights)
        self._fit_rows(schema, rows, weights)
        self._labels, self._row_weights = labels, relative(weights)
        self.outputs_2d_ = len(labels.classes) > 1
        self.classes_ = labels.classes if self.outputs_2d_ else labels.classes[0]
        return self

    def predict(self, X: Data) -> Array:
        """The label of each row of X or, for None, of each fitted row from the others."""
        check_choice("tie_break", self.tie_break, _TIE_BREAKS)
        neighbors, weights = self._voters(X)
        winners = [
            self._votes.elect(neighbors, weights, codes, len(classes), self.tie_break == "nearest")
            for classes, codes in zip(self._labels.classes, self._labels.codes, strict=True)
        ]
        return self._labels.decode(winners)

    def predict_proba(self, X: Data) -> Floats | list[Floats]:
        """Each class's share of the votes, ordered as `classes_`; a list for several outputs."""
        neighbors, weights = self._voters(X)
        shares: list[Floats] = [
            self._votes.class_shares(neighbors, weights, codes, len(classes))
            for classes, codes in zip(self._labels.classes, self._labels.codes, strict=True)
        ]
        return shares if self.outputs_2d_ else shares[0]
