"""The search for a fixed number of neighbours."""

from typing import Any, Literal, overload

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._search import NeighborSearch


class KNeighbors(NeighborSearch):
    n_neighbors: int

    @overload
    def kneighbors(
        self, X: Data = None, n_neighbors: int | None = None, return_distance: Literal[True] = True
    ) -> tuple[Floats, RowNumbers]: ...

    @overload
    def kneighbors(
        self, X: Data = None, n_neighbors: int | None = None, *, return_distance: Literal[False]
    ) -> RowNumbers: ...

    def kneighbors(
        self, X: Data = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Floats, RowNumbers] | RowNumbers:
        """Find the fitted rows nearest to each row of X.

        Parameters
        ----------
        X : array-like or frame of shape (n_queries, n_features), optional
            If left out, each fitted row is a query, and is not its own neighbour.
        n_neighbors : int, optional
            By default, the estimator's.
        return_distance : bool, default=True

        Returns
        -------
        distances : float64 array of shape (n_queries, n_neighbors)
            Only if `return_distance`.
        indices : int64 array of shape (n_queries, n_neighbors)
            Row numbers, nearest first. Rows at one distance come in the order they were fitted.
        """
        found = self._nearest(self._encode(X), n_neighbors, self._faiss())
        return found if return_distance else found[1]

    def kneighbors_graph(
        self, X: Data = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> Any:
        """A SciPy sparse matrix with a row for each query, and an entry for each of its neighbours:
        1, or with `mode="distance"` the distance."""
        found = Neighborhoods.of_matrices(*self.kneighbors(X, n_neighbors))
        return found.graph(mode, self.n_samples_fit_)

    def measure_recall(
        self, X: Data, n_neighbors: int | None = None, sample_size: int = 1000
    ) -> float:
        """The share of the true neighbours that `kneighbors` finds, for a sample of the rows of X.

        It is 1 unless `algorithm` is an approximate `FaissIndex`. Pass rows like the real queries:
        fitted rows are easier to serve. A row that ties with the last true neighbour counts.
        """
        queries = self._encode(X)
        if queries is None:
            raise ValueError("measure_recall needs queries, but X is None")
        if len(queries) > check_count("sample_size", sample_size):
            queries = queries[np.random.default_rng(0).choice(len(queries), sample_size, False)]
        found, exact = (
            self._nearest(queries, n_neighbors, each)[0] for each in (self._faiss(), None)
        )
        return float(np.mean(found <= exact[:, -1:]))

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._usual_k()

    def _usual_k(self) -> int:
        return check_count("n_neighbors", self.n_neighbors)

    def _neighborhoods(self, X: Data) -> Neighborhoods:
        return Neighborhoods.of_matrices(*self.kneighbors(X))

    def _nearest(
        self, queries: Array | None, n_neighbors: int | None, faiss: FaissIndex | None
    ) -> tuple[Floats, RowNumbers]:
        k = self._usual_k() if n_neighbors is None else check_count("n_neighbors", n_neighbors)
        self._check_enough_rows(k, leaves_self_out=queries is None)
        distances, rows = self._search(self._index.nearest, queries, k, faiss)
        if self._metric.may_overflow:
            ends = distances[:, 0 if self._metric.name == "inner_product" else -1]
            if np.isinf(ends).any():
                raise self._overflow(np.argmax(np.isinf(ends)))
        return distances, rows

    def _check_enough_rows(self, k: int, leaves_self_out: bool) -> None:
        if k <= self.n_samples_fit_ - self._n_left_out - leaves_self_out:
            return
        message = (
            f"n_neighbors = {k} is more than there are rows to find: "
            f"n_samples_fit = {self.n_samples_fit_}"
        )
        if self._n_left_out:
            message += f", of which {self._n_left_out} have a weight of zero"
        if leaves_self_out:
            message += ", and a row is not its own neighbour"
        raise ValueError(message)
