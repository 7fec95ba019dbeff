"""What all neighbour estimators share: the search parameters, the index and `kneighbors`."""

from typing import Any, ClassVar, Literal, overload

import numpy as np

from fastml._base.estimator import Estimator
from fastml._base.parameters import check_choice, check_count
from fastml._base.runtime import thread_count
from fastml._base.schema import Schema
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml._native import BadValueError
from fastml.neighbors._index import ExactIndex, Index
from fastml.neighbors._scaling import SCALES

_METRICS = ("minkowski", "euclidean", "l2")
_ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")


class NeighborSearch(Estimator):
    _index_type: ClassVar[type[Index]] = ExactIndex
    _schema: Schema

    def __init__(
        self,
        n_neighbors: int,
        metric: str,
        p: float,
        metric_params: dict[str, Any] | None,
        algorithm: str,
        leaf_size: int,
        scale: str | None,
        n_jobs: int | None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.scale = scale
        self.n_jobs = n_jobs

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
        self._check_fitted()
        k = check_count("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors)
        self._check_enough_rows(k, leaves_self_out=X is None)
        queries = None if X is None else self._schema.encode(X, type(self).__name__)
        try:
            distances, indices = self._index.nearest(queries, k, thread_count(self.n_jobs))
        except BadValueError:
            if queries is not None:
                self._schema.check_values(queries)
            raise
        if self._is_scaled and np.isinf(distances[:, -1]).any():
            row = np.argmax(distances[:, -1])
            raise ValueError(f"row {row} of X is so far out that its scaled distances overflow")
        return (distances, indices) if return_distance else indices

    @property
    def nbytes_(self) -> int:
        """The memory that the fitted rows take, in bytes."""
        self._check_fitted()
        return self._index.nbytes

    def _check_parameters(self) -> None:
        check_count("n_neighbors", self.n_neighbors)
        check_choice("metric", self.metric, _METRICS)
        if self.metric == "minkowski" and self.p != 2:
            raise ValueError(f"p={self.p!r} is not supported: only Euclidean distance (p=2) is")
        if self.metric_params:
            raise ValueError("metric_params is not supported: Euclidean distance takes none")
        check_choice("algorithm", self.algorithm, _ALGORITHMS)
        check_choice("scale", self.scale, SCALES)

    def _fit_rows(self, schema: Schema, rows: Array, row_weights: Floats | None = None) -> None:
        """Call this before setting anything else, so a failed fit leaves the last one whole."""
        is_left_out = None if row_weights is None or row_weights.all() else row_weights == 0
        try:
            self._index = self._index_type(rows, self.scale, is_left_out, thread_count(self.n_jobs))
        except BadValueError:
            schema.check_values(rows)
            raise
        self._schema = schema
        self._is_scaled = self.scale is not None
        self._n_left_out = 0 if is_left_out is None else int(is_left_out.sum())
        self.n_samples_fit_ = len(rows)
        self.effective_metric_ = "euclidean"
        self.effective_metric_params_: dict[str, Any] = {}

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
