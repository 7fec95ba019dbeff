"""Classification by the neighbours' votes."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.estimator.predictors import Classifier
from fastml._base.input.alignment import aligned
from fastml._base.input.targets import output_names, read_labels
from fastml._base.input.weights import ClassWeight, apply_class_weight, read_sample_weight
from fastml._base.types import Array, ByOutput, Data, Floats
from fastml.neighbors._docstrings import documented
from fastml.neighbors._early_votes import MIN_QUERIES, for_uniform_votes
from fastml.neighbors._estimator import RemovalMixin
from fastml.neighbors._faiss import Algorithm
from fastml.neighbors._metrics import MetricName, Scale
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._queries import KNeighborsMixin, RadiusNeighborsMixin
from fastml.neighbors._voting import (
    ALL_ROWS,
    ClassVoter,
    TieBreak,
    Votes,
    Weights,
    check_tie_break,
    check_weights,
)


class NeighborClassifier(RemovalMixin, Classifier[NeighborModel]):
    _saved_parts: ClassVar[tuple[str, ...]] = ("labels",)

    weights: Weights
    tie_break: TieBreak
    class_weight: ClassWeight

    @documented
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Keep a copy of the rows and their labels.

        Parameters
        ----------
        {X_fit}
        {labels}
        {vote_weight}

        Returns
        -------
        {self}
        """
        self._fitted = self._learn(None, X, y, sample_weight)
        return self

    @documented
    def partial_fit(
        self, X: Data, y: Data, classes: Data = None, sample_weight: Data = None
    ) -> Self:
        """Add rows after those already fitted. They may bring new classes and categories.

        Parameters
        ----------
        {X}
        {labels}
        classes : array-like, or a list of them for several outputs, optional
            Labels that join `classes_` even if no row has them yet.
        {vote_weight}

        Returns
        -------
        {self}
        """
        rules = self.class_weight
        if "balanced" in (rules if isinstance(rules, list | tuple) else [rules]):
            raise ValueError(
                "partial_fit cannot take class_weight='balanced', which needs all rows: pass a dict"
            )
        return self._update(lambda earlier: self._learn(earlier, X, y, sample_weight, classes))

    @documented
    def predict(self, X: Data) -> Array:
        """Predict the label of each row.

        Parameters
        ----------
        {queries}

        Returns
        -------
        {predicted_labels}
        """
        voter, votes = self._votes(X, needs_shares=False)
        return voter.predict(votes, self.tie_break, self._outlier_label())

    @documented
    def predict_proba(self, X: Data) -> Floats | ByOutput:
        """Estimate the probability of each class for each row.

        Parameters
        ----------
        {queries}

        Returns
        -------
        {probabilities}
        """
        voter, votes = self._votes(X)
        return voter.predict_proba(votes, self._outlier_label())

    @documented
    def predict_with_proba(self, X: Data) -> tuple[Array, Floats | ByOutput]:
        """Do `predict` and `predict_proba` with one search.

        Parameters
        ----------
        {queries}

        Returns
        -------
        {predicted_labels}
        {probabilities}
        """
        (voter, votes), outlier_label = self._votes(X), self._outlier_label()
        labels = voter.predict(votes, self.tie_break, outlier_label)
        return labels, voter.predict_proba(votes, outlier_label)

    @property
    def outputs_2d_(self) -> bool:
        """Whether y had several columns."""
        return self.n_outputs_ > 1

    @abstractmethod
    def _neighbors(self, model: NeighborModel, X: Data, needs_shares: bool) -> Neighborhoods:
        """The voters. Unless their shares are needed, any that elect the same class will do."""

    def _votes(self, X: Data, needs_shares: bool = True) -> tuple[ClassVoter, Votes]:
        model = self._snapshot()
        found = self._neighbors(model, X, needs_shares)
        return model.voter, Votes.of(found, self.weights, model.rows, self._vote_kernels)

    def _outlier_label(self) -> Any:
        return ALL_ROWS

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_weights(self.weights, self.metric)
        check_tie_break(self.tie_break)

    def _learn(
        self,
        earlier: NeighborModel | None,
        X: Data,
        y: Data,
        sample_weight: Data,
        classes: Data = None,
    ) -> NeighborModel:
        """A new model, of the earlier rows and then these."""
        X, y, sample_weight = aligned(X=X, y=y, sample_weight=sample_weight)
        rows, encoded = self._rows_for(earlier, X)
        model = earlier or NeighborModel(rows, output_names=output_names(y))
        voter, weights = self._voter_with(model, y, sample_weight, classes, len(encoded))
        rows = rows.added(encoded, weights, self.n_jobs)
        return NeighborModel(rows, voter, model.output_names, model.scores)

    def _voter_with(
        self, model: NeighborModel, y: Data, sample_weight: Data, classes: Data, count: int
    ) -> tuple[ClassVoter, Floats | None]:
        """The model's voter with the labels of `count` more rows; and those rows' weights."""
        labels = read_labels(y, count, model.output_names)
        if model.voter:
            voter, codes = model.voter.including(labels)
        else:
            voter, codes = ClassVoter.of(labels), [each.codes for each in labels]
        if classes is not None and (declared := list(classes)):
            by_output = map(list, declared) if np.ndim(declared[0]) else [declared]
            voter, _ = voter.including([read_labels(each, len(each))[0] for each in by_output])
        weights = read_sample_weight(sample_weight, count)
        weights = apply_class_weight(self.class_weight, voter.classes, codes, weights)
        return voter.added(
            [each if weights is None else each[weights > 0] for each in codes]
        ), weights


@documented
class KNeighborsClassifier(KNeighborsMixin, NeighborClassifier):
    """Predicts the class that the k nearest fitted rows vote for.

    Parameters
    ----------
    {n_neighbors}
    {weights}
    {tie_break}
    {class_weight}
    {search_parameters}

    Attributes
    ----------
    {classes_}
    {target_attributes}
    {search_attributes}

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
        tie_break: TieBreak = "first_class",
        class_weight: ClassWeight = None,
        metric: MetricName = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        scale: Scale = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _neighbors(self, model: NeighborModel, X: Data, needs_shares: bool) -> Neighborhoods:
        rows, queries = model.rows, model.rows.encode(X)
        k = check_count("n_neighbors", self._k(model))
        count = 0 if needs_shares or queries is None else len(queries)
        if count >= MIN_QUERIES and self.weights in ("uniform", None) and model.n_outputs == 1:
            rows = for_uniform_votes(rows, model.voter.codes[0].array, count)
        return Neighborhoods.of_matrices(*rows.nearest_to(queries, k, self.algorithm, self.n_jobs))


@documented
class RadiusNeighborsClassifier(RadiusNeighborsMixin, NeighborClassifier):
    """Predicts the class that the fitted rows within a radius vote for.

    Parameters
    ----------
    {radius}
    {weights}
    {tie_break}
    {class_weight}
    outlier_label : a label, "most_frequent", or a list with one for each output, optional
        For a query with no row within the radius, which is otherwise an error. Its probability
        is 1 for that label, and 0 for every other class.
    {search_parameters}

    Attributes
    ----------
    {classes_}
    {target_attributes}
    {search_attributes}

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
        tie_break: TieBreak = "first_class",
        class_weight: ClassWeight = None,
        outlier_label: Any = None,
        metric: MetricName = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        scale: Scale = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _neighbors(self, model: NeighborModel, X: Data, needs_shares: bool) -> Neighborhoods:
        return model.rows.within(X, self.radius, self.n_jobs)

    def _outlier_label(self) -> Any:
        return self.outlier_label
