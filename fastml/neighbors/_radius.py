"""The search for every neighbour within a radius."""

from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_number
from fastml._base.types import Array, Data
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._search import NeighborSearch


class RadiusNeighbors(NeighborSearch):
    radius: float

    def radius_neighbors(
        self,
        X: Data = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> tuple[Array, Array] | Array:
        """Find the fitted rows within a distance of each row of X, the boundary included.

        The search is exact with any `algorithm`.

        Parameters
        ----------
        X : array-like or frame of shape (n_queries, n_features), optional
            If left out, each fitted row is a query, and is not its own neighbour.
        radius : float, optional
            By default, the estimator's.
        return_distance : bool, default=True
        sort_results : bool
            Accepted as in scikit-learn. Results are always sorted.

        Returns
        -------
        distances : array of n_queries float64 arrays
            Only if `return_distance`.
        indices : array of n_queries int64 arrays
            Row numbers, nearest first. Rows at one distance come in the order they were fitted.
        """
        found = self._within(X, radius)
        rows = found.by_query(found.rows)
        return (found.by_query(found.distances), rows) if return_distance else rows

    def radius_neighbors_graph(
        self,
        X: Data = None,
        radius: float | None = None,
        mode: str = "connectivity",
        sort_results: bool = False,
    ) -> Any:
        """`radius_neighbors` as a SciPy sparse matrix of ones or, with `mode="distance"`, of
        distances."""
        return self._within(X, radius).graph(mode, self.n_samples_fit_)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.radius is not None:
            self._checked_radius(self.radius, self.metric)

    def _checked_radius(self, radius: Any, metric: str) -> float:
        return check_number("radius", radius, -np.inf if metric == "inner_product" else 0)

    def _neighborhoods(self, X: Data) -> Neighborhoods:
        return self._within(X, None)

    def _within(self, X: Data, radius: float | None) -> Neighborhoods:
        queries = self._encode(X)
        radius = self._checked_radius(self.radius if radius is None else radius, self._metric.name)
        found = self._search(self._index.within, queries, radius)
        if self._metric.may_overflow and (is_infinite := np.isinf(found.distances)).any():
            raise self._overflow(found.queries()[np.argmax(is_infinite)])
        return found
