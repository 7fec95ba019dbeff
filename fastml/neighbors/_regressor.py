"""Regression by the neighbours' mean."""

import warnings
from typing import Any, Self

import numpy as np

from fastml._base.estimator.predictors import Regressor
from fastml._base.growing import appended
from fastml._base.input.targets import read_numbers
from fastml._base.input.weights import read_sample_weight
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.types import Data, Floats, RowNumbers
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._kneighbors import KNeighbors
from fastml.neighbors._radius import RadiusNeighbors
from fastml.neighbors._voting import Ballots, NeighborVoting, Weights


class NeighborRegressor(NeighborVoting, Regressor):
    _targets: Floats  # a column for each output

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Keep a copy of the rows and their targets. `y` may have a column for each output.

        A row's `sample_weight` is its weight in a mean. Rows of weight zero are never neighbours.
        """
        self._learn(X, y, sample_weight, adds=False)
        return self

    def partial_fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Add rows after those already fitted."""
        self._learn(X, y, sample_weight, self.__sklearn_is_fitted__())
        return self

    def predict(self, X: Data) -> Floats:
        """The target of each row of X or, for None, of each fitted row from the others."""
        means = self._average(self._ballots(self._neighborhoods(X)))
        return means[:, 0] if self._has_flat_targets else means

    def _n_outputs(self) -> int:
        return int(self._targets.shape[1])

    def _learn(self, X: Data, y: Data, sample_weight: Data, adds: bool) -> None:
        metric, schema, rows = self._read_rows(X, adds)
        numbers = read_numbers(y, len(rows))
        targets = numbers.reshape(len(rows), -1)
        if adds and targets.shape[1] != self._targets.shape[1]:
            raise ValueError(
                f"y has {targets.shape[1]} outputs, but the model has {self._targets.shape[1]}"
            )
        targets = appended(self._targets, targets) if adds else targets
        weights = read_sample_weight(sample_weight, len(rows))
        row_weights = self._all_row_weights(weights, len(rows), adds)
        self._keep_rows(metric, schema, rows, weights, adds)
        self._targets, self._row_weights = targets, row_weights
        if not adds:
            self._has_flat_targets = numbers.ndim == 1
            self._remember_target(y)

    def _state(self) -> State:
        return super()._state() | {
            "targets": self._targets,
            "has_flat_targets": self._has_flat_targets,
        }

    def _restore(self, state: State) -> None:
        super()._restore(state)
        self._targets = fields.floats(state, "targets", self.n_samples_fit_, None)
        self._has_flat_targets = fields.field(state, "has_flat_targets", bool)
        fields.require(self._targets.size, "targets")

    def _average(self, ballots: Ballots) -> Floats:
        means: Floats = self._votes.average(*ballots, self._targets)
        if (voteless := np.isnan(means[:, 0]).nonzero()[0]).size:
            means[voteless] = self._without_votes(voteless)
        return means

    def _without_votes(self, queries: RowNumbers) -> Floats | float:
        means: Floats = self._votes.average(*self._ballot_of_all_rows(), self._targets)
        return means


class KNeighborsRegressor(KNeighbors, NeighborRegressor):
    """Predicts the mean target of the k nearest fitted rows.

    Parameters
    ----------
    n_neighbors : int, default=5
    weights : {"uniform", "distance"} or callable, default="uniform"
        As for `KNeighborsClassifier`.
    metric, p, metric_params, algorithm, leaf_size, scale, n_jobs
        As for `NearestNeighbors`, whose attributes are set too.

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
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: str | FaissIndex = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())


class RadiusNeighborsRegressor(RadiusNeighbors, NeighborRegressor):
    """Predicts the mean target of the fitted rows within a radius; NaN, with a warning, if none is.

    Parameters
    ----------
    radius : float, default=1.0
    weights : {"uniform", "distance"} or callable, default="uniform"
        As for `RadiusNeighborsClassifier`.
    metric, p, metric_params, algorithm, leaf_size, scale, n_jobs
        As for `NearestNeighbors`.

    Examples
    --------
    >>> RadiusNeighborsRegressor(2).fit([[0], [1], [9]], [10, 20, 90]).predict([[2]])
    array([15.])
    """

    def __init__(
        self,
        radius: float = 1.0,
        *,
        weights: Weights = "uniform",
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: str | FaissIndex = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _without_votes(self, queries: RowNumbers) -> float:
        warnings.warn(
            f"{len(queries)} rows of X, first row {queries[0]}, have no neighbors within the "
            "radius; predicting NaN",
            stacklevel=4,
        )
        return np.nan
