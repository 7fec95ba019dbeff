"""The public methods that ask for neighbours: a fixed number, or all within a radius."""

from typing import Any, Literal, overload

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml.neighbors._docstrings import documented
from fastml.neighbors._estimator import NeighborEstimator
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._neighborhoods import GraphMode, Neighborhoods
from fastml.neighbors._rows import checked_radius


class KNeighborsMixin(NeighborEstimator):
    _k_parameter = "n_neighbors"

    n_neighbors: int

    @overload
    def kneighbors(
        self,
        X: Data = None,
        n_neighbors: int | None = None,
        return_distance: Literal[True] = True,
        *,
        among: Data = None,
    ) -> tuple[Floats, RowNumbers]: ...

    @overload
    def kneighbors(
        self,
        X: Data = None,
        n_neighbors: int | None = None,
        *,
        return_distance: Literal[False],
        among: Data = None,
    ) -> RowNumbers: ...

    @overload
    def kneighbors(
        self,
        X: Data = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
        *,
        among: Data = None,
    ) -> tuple[Floats, RowNumbers] | RowNumbers: ...

    @documented
    def kneighbors(
        self,
        X: Data = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
        *,
        among: Data = None,
    ) -> tuple[Floats, RowNumbers] | RowNumbers:
        """Find the fitted rows nearest to each row of X.

        Parameters
        ----------
        {queries}
        {query_k}
        {return_distance}
        {among}

        Returns
        -------
        distances : float64 ndarray of shape (n_queries, n_neighbors)
            Only if `return_distance`.
        indices : int64 ndarray of shape (n_queries, n_neighbors)
            Row numbers, nearest first. Rows at one distance come in the order they were fitted.
        """
        distances, rows = self._kneighbors(self._snapshot(), X, n_neighbors, among)
        return (distances, rows) if return_distance else rows

    @documented
    def kneighbors_graph(
        self,
        X: Data = None,
        n_neighbors: int | None = None,
        mode: GraphMode = "connectivity",
        *,
        among: Data = None,
    ) -> Any:
        """Find the nearest rows, as a sparse graph.

        Parameters
        ----------
        {queries}
        {query_k}
        {mode}
        {among}

        Returns
        -------
        {graph}
        """
        model = self._snapshot()
        found = Neighborhoods.of_matrices(*self._kneighbors(model, X, n_neighbors, among))
        return found.graph(mode, model.rows.n_rows)

    @documented
    def measure_recall(
        self, X: Data, n_neighbors: int | None = None, sample_size: int = 1000
    ) -> float:
        """Measure the share of the true neighbours that `kneighbors` finds.

        Parameters
        ----------
        X : array-like or frame of shape (n_queries, n_features)
            Rows like the real queries. Fitted rows are easier to serve.
        {query_k}
        sample_size : int, default=1000
            At most this many rows of X are tried.

        Returns
        -------
        float
            1, unless `algorithm` is an approximate `FaissIndex`. A row that ties with the last true
            neighbour counts as found.
        """
        model = self._snapshot()
        k = check_count("n_neighbors", self._k(model) if n_neighbors is None else n_neighbors)
        queries = model.rows.encode(X)
        if queries is None:
            raise ValueError("measure_recall needs queries, but X is None")
        if len(queries) > check_count("sample_size", sample_size):
            queries = queries[np.random.default_rng(0).choice(len(queries), sample_size, False)]
        found = model.rows.nearest_to(queries, k, self.algorithm, self.n_jobs)[0]
        exact = model.rows.nearest_to(queries, k, "auto", self.n_jobs)[0]
        return float(np.mean(found <= exact[:, -1:]))

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_count(self._k_parameter, getattr(self, self._k_parameter))

    def _k(self, model: NeighborModel) -> int:
        return self.n_neighbors if model.scores is None else model.best_k

    def _kneighbors(
        self, model: NeighborModel, X: Data, k: int | None, among: Data
    ) -> tuple[Floats, RowNumbers]:
        k = self._k(model) if k is None else k
        distances, positions = model.rows.nearest(X, k, self.algorithm, self.n_jobs, among)
        return distances, model.rows.numbers_of(positions)


class RadiusNeighborsMixin(NeighborEstimator):
    radius: float

    @overload
    def radius_neighbors(
        self,
        X: Data = None,
        radius: Data = None,
        return_distance: Literal[True] = True,
        sort_results: bool = False,
        *,
        among: Data = None,
    ) -> tuple[Array, Array]: ...

    @overload
    def radius_neighbors(
        self,
        X: Data = None,
        radius: Data = None,
        *,
        return_distance: Literal[False],
        sort_results: bool = False,
        among: Data = None,
    ) -> Array: ...

    @overload
    def radius_neighbors(
        self,
        X: Data = None,
        radius: Data = None,
        return_distance: bool = True,
        sort_results: bool = False,
        *,
        among: Data = None,
    ) -> tuple[Array, Array] | Array: ...

    @documented
    def radius_neighbors(
        self,
        X: Data = None,
        radius: Data = None,
        return_distance: bool = True,
        sort_results: bool = False,
        *,
        among: Data = None,
    ) -> tuple[Array, Array] | Array:
        """Find the fitted rows within a distance of each row of X, the boundary included.

        The search is exact with any `algorithm`.

        Parameters
        ----------
        {queries}
        {query_radius}
        {return_distance}
        {sort_results}
        {among}

        Returns
        -------
        distances : ndarray of n_queries float64 arrays
            Only if `return_distance`.
        indices : ndarray of n_queries int64 arrays
            Row numbers, nearest first. Rows at one distance come in the order they were fitted.
        """
        found = self._radius_neighbors(self._snapshot(), X, radius, among)
        rows = found.by_query(found.rows)
        return (found.by_query(found.distances), rows) if return_distance else rows

    @documented
    def radius_neighbors_graph(
        self,
        X: Data = None,
        radius: Data = None,
        mode: GraphMode = "connectivity",
        sort_results: bool = False,
        *,
        among: Data = None,
    ) -> Any:
        """Find the rows within a distance, as a sparse graph.

        Parameters
        ----------
        {queries}
        {query_radius}
        {mode}
        {sort_results}
        {among}

        Returns
        -------
        {graph}
        """
        model = self._snapshot()
        return self._radius_neighbors(model, X, radius, among).graph(mode, model.rows.n_rows)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.radius is not None:
            checked_radius(self.radius, self.metric)

    def _radius_neighbors(
        self, model: NeighborModel, X: Data, radius: Data, among: Data
    ) -> Neighborhoods:
        found = model.rows.within(X, self.radius if radius is None else radius, self.n_jobs, among)
        return found._replace(rows=model.rows.numbers_of(found.rows))
