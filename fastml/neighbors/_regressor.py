"""Regression by the neighbours' mean."""

from typing import Any, Self

from fastml._base.predictors import Regressor
from fastml._base.schema import Schema
from fastml._base.targets import read_numbers
from fastml._base.types import Data, Floats
from fastml._base.weights import read_sample_weight, relative
from fastml.neighbors._voting import NeighborVoting, Weights


class KNeighborsRegressor(NeighborVoting, Regressor):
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
        algorithm: str = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_neighbors, metric, p, metric_params, algorithm, leaf_size, scale, n_jobs)
        self.weights = weights

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Keep a copy of the rows and their targets. `y` may have a column for each output.

        A row's `sample_weight` is its weight in a mean. Rows of weight zero are never neighbours.
        """
        self._check_parameters()
        schema, rows = Schema.learn(X)
        targets = read_numbers(y, len(rows))
        weights = read_sample_weight(sample_weight, len(rows))
        self._fit_rows(schema, rows, weights)
        self._targets, self._row_weights = targets, relative(weights)
        return self

    def predict(self, X: Data) -> Floats:
        """The target of each row of X or, for None, of each fitted row from the others."""
        neighbors, weights = self._voters(X)
        columns = self._targets.reshape(len(self._targets), -1)
        means: Floats = self._votes.average(neighbors, weights, columns)
        return means if self._targets.ndim == 2 else means[:, 0]
