"""Regression by the neighbours' mean."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

from fastml._base.estimator.predictors import Regressor
from fastml._base.growing import GrowingArray
from fastml._base.input.alignment import aligned
from fastml._base.input.targets import output_names, read_numbers
from fastml._base.input.weights import read_sample_weight
from fastml._base.types import Data, Floats
from fastml.neighbors._docstrings import documented
from fastml.neighbors._estimator import RemovalMixin
from fastml.neighbors._faiss import Algorithm
from fastml.neighbors._metrics import MetricName, Scale
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._queries import KNeighborsMixin, RadiusNeighborsMixin
from fastml.neighbors._voting import (
    MeanVoter,
    Votes,
    Weights,
    check_weights,
)


class NeighborRegressor(RemovalMixin, Regressor[NeighborModel]):
    _saved_parts: ClassVar[tuple[str, ...]] = ("targets",)
    # Whether a query without a voter gets the mean of all rows, or else NaN.
    _all_rows_stand_in: ClassVar[bool] = True

    weights: Weights

    @documented
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Keep a copy of the rows and their targets.

        Parameters
        ----------
        {X_fit}
        {targets}
        {vote_weight}

        Returns
        -------
        {self}
        """
        self._fitted = self._learn(None, X, y, sample_weight)
        return self

    @documented
    def partial_fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Add rows after those already fitted.

        Parameters
        ----------
        {X}
        {targets}
        {vote_weight}

        Returns
        -------
        {self}
        """
        return self._update(lambda earlier: self._learn(earlier, X, y, sample_weight))

    @documented
    def predict(self, X: Data) -> Floats:
        """Predict the target of each row.

        Parameters
        ----------
        {queries}

        Returns
        -------
        float64 ndarray of shape (n_queries,) or (n_queries, n_outputs)
            The weighted mean of the neighbours' targets.
        """
        model = self._snapshot()
        voter: MeanVoter = model.voter
        votes = Votes.of(self._neighbors(model, X), self.weights, model.rows, self._vote_kernels)
        return voter.predict(votes, self._all_rows_stand_in)

    @abstractmethod
    def _neighbors(self, model: NeighborModel, X: Data) -> Neighborhoods: ...

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_weights(self.weights, self.metric)

    def _learn(
        self, earlier: NeighborModel | None, X: Data, y: Data, sample_weight: Data
    ) -> NeighborModel:
        """A new model, of the earlier rows and then these."""
        X, y, sample_weight = aligned(X=X, y=y, sample_weight=sample_weight)
        rows, encoded = self._rows_for(earlier, X)
        model = earlier or NeighborModel(rows, output_names=output_names(y))
        numbers = read_numbers(y, len(encoded), model.output_names)
        targets = numbers.reshape(len(encoded), -1)
        weights = read_sample_weight(sample_weight, len(encoded))
        targets = targets if weights is None else targets[weights > 0]
        if earlier:
            voter = earlier.voter.added(targets)
        else:
            voter = MeanVoter(GrowingArray(targets), is_flat=numbers.ndim == 1)
        rows = rows.added(encoded, weights, self.n_jobs)
        return NeighborModel(rows, voter, model.output_names, model.scores)


@documented
class KNeighborsRegressor(KNeighborsMixin, NeighborRegressor):
    """Predicts the mean target of the k nearest fitted rows.

    Parameters
    ----------
    {n_neighbors}
    {weights}
    {search_parameters}

    Attributes
    ----------
    {target_attributes}
    {search_attributes}

    Examples
    --------
    >>> model = KNeighborsRegressor(2).fit([[0], [1], [9]], [10, 20, 90])
    >>> model.predict([[0.4]])
    array([15.])
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Weights = "uniform",
        metric: MetricName = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        scale: Scale = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _neighbors(self, model: NeighborModel, X: Data) -> Neighborhoods:
        found = model.rows.nearest(X, self._k(model), self.algorithm, self.n_jobs)
        return Neighborhoods.of_matrices(*found)


@documented
class RadiusNeighborsRegressor(RadiusNeighborsMixin, NeighborRegressor):
    """Predicts the mean target of the fitted rows within a radius; NaN, with a warning, if none is.

    Parameters
    ----------
    {radius}
    {weights}
    {search_parameters}

    Attributes
    ----------
    {target_attributes}
    {search_attributes}

    Examples
    --------
    >>> RadiusNeighborsRegressor(2).fit([[0], [1], [9]], [10, 20, 90]).predict([[2]])
    array([15.])
    """

    _all_rows_stand_in = False

    def __init__(
        self,
        radius: float = 1.0,
        *,
        weights: Weights = "uniform",
        metric: MetricName = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        scale: Scale = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _neighbors(self, model: NeighborModel, X: Data) -> Neighborhoods:
        return model.rows.within(X, self.radius, self.n_jobs)
