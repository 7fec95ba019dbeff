"""A run of a model's rows, in the form that searches them best: dense, sparse, or pair by pair."""

from typing import Any, Protocol

import numpy as np

from fastml._base.input.sparse import SparseRows, dense_blocks
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count, tier
from fastml._base.types import Array, Cells, Floats, RowNumbers
from fastml._kernels import native
from fastml.io._mapping import extent_of
from fastml.neighbors._faiss import Algorithm, FaissIndex, Proposer, faiss_of, serves
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import Neighborhoods, Radius, radius_of, stacked_nearest
from fastml.neighbors._packing import decoded, packed, unpacked
from fastml.neighbors._pairwise import PairwiseSegment

# Past this change in a column's scale, a segment's screens are made again.
_MAX_DISTORTION = 1.03


class Segment(Protocol):
    """Its methods are those of an `Index`, over its own rows."""

    n_rows: int
    is_mapped: bool

    @property
    def nbytes(self) -> int: ...

    @property
    def has_tree(self) -> bool: ...

    def nearest(
        self,
        queries: Cells,
        k: int,
        faiss: FaissIndex | None,
        threads: int,
        near_enough: Floats | None,
    ) -> tuple[Floats, RowNumbers]: ...

    def within(self, queries: Cells, radius: Radius, threads: int) -> Neighborhoods: ...

    def reweighed(self, weights: Floats, threads: int) -> Segment:
        """The same rows under other weights on their columns."""

    def rows(self, positions: RowNumbers | None = None) -> Cells: ...

    def packed(self) -> State: ...


def segment_of(
    rows: Cells, metric: Metric, weights: Floats | None, algorithm: Algorithm, threads: int
) -> Segment:
    if metric.kernel and not isinstance(rows, SparseRows):
        return DenseSegment(rows, metric, weights, algorithm, threads)
    if not metric.kernel:
        return PairwiseSegment(rows, metric)
    if faiss_of(algorithm):
        raise ValueError("FAISS has no sparse rows: use algorithm='auto'")
    return SparseSegment(rows, metric, weights, threads)


class DenseSegment:
    def __init__(
        self,
        rows: Array,
        metric: Metric,
        weights: Floats | None,
        algorithm: Algorithm,
        threads: int,
    ) -> None:
        assert metric.kernel
        self.n_rows, self._metric, self._algorithm = len(rows), metric, algorithm
        self._screen_weights = self._weights = weights
        self.is_mapped = extent_of(rows) is not None
        self._mapped = rows if self.is_mapped else None
        # Any two categories differ by 1.
        caps = None if metric.is_categorical is None else np.where(metric.is_categorical, 1, np.inf)
        layout = str(algorithm) if algorithm in ("brute", "kd_tree") else "auto"
        self.native = native.Index(
            rows,
            metric.kernel,
            metric.p,
            weights,
            caps,
            layout,
            None,
            tier(),
            threads,
            self._mapped is not None,
        )
        # `fit` refuses an index that cannot serve, but a file of version 1 may name one.
        faiss = faiss_of(algorithm)
        self.proposer = (
            Proposer(self.native, faiss, metric.p) if faiss and serves(faiss, metric) else None
        )

    @property
    def nbytes(self) -> int:
        return self.native.nbytes

    @property
    def has_tree(self) -> bool:
        return self.native.has_tree

    def nearest(
        self,
        queries: Cells,
        k: int,
        faiss: FaissIndex | None,
        threads: int,
        near_enough: Floats | None,
    ) -> tuple[Floats, RowNumbers]:
        if isinstance(queries, SparseRows):
            blocks = dense_blocks(queries)
            return stacked_nearest(
                [self.nearest(each, k, faiss, threads, None) for _, each in blocks]
            )
        if self.proposer is None or faiss is None:
            return self.native.nearest(queries, k, threads, None, None, near_enough)
        proposals = self.proposer.propose(queries, k, faiss, threads)
        return self.native.nearest(queries, k, threads, *proposals)

    def within(self, queries: Cells, radius: Radius, threads: int) -> Neighborhoods:
        if not isinstance(queries, SparseRows):
            return Neighborhoods(*self.native.within(queries, radius, threads))
        return Neighborhoods.stacked(
            [
                self.within(block, radius_of(radius, slice(first, first + len(block))), threads)
                for first, block in dense_blocks(queries)
            ]
        )

    def reweighed(self, weights: Floats, threads: int) -> DenseSegment:
        assert self._screen_weights is not None
        is_changed = weights != self._screen_weights
        low, high = np.sort([weights, self._screen_weights], axis=0)[:, is_changed]
        with np.errstate(divide="ignore", over="ignore"):
            distortion = float(np.max(high / low, initial=1))
        if distortion > _MAX_DISTORTION:
            return DenseSegment(self.rows(), self._metric, weights, self._algorithm, threads)
        segment = object.__new__(DenseSegment)
        vars(segment).update(vars(self))
        segment.native, segment._weights = self.native.reweighed(weights, distortion), weights
        return segment

    def rows(self, positions: RowNumbers | None = None) -> Array:
        if self._mapped is not None and positions is None:
            return self._mapped
        return decoded(*self.native.stored_rows(positions))

    def packed(self) -> State:
        return packed(*self.native.stored_rows()) if self._mapped is None else packed(self._mapped)

    # The native layout depends on the CPU, so a pickle holds the rows, and builds the index again.
    def __reduce__(self) -> tuple[Any, ...]:
        settings = self._metric, self._weights, self._algorithm
        return _unpickled, (self.packed(), self.native.width, *settings)


class SparseSegment:
    is_mapped = has_tree = False

    def __init__(
        self, rows: SparseRows, metric: Metric, weights: Floats | None, threads: int
    ) -> None:
        assert metric.kernel
        self.n_rows, self._width, self._dtype = len(rows), rows.width, rows.dtype
        self._metric, self._weights = metric, weights
        self.native = native.SparseIndex(rows, metric.kernel, metric.p, weights, tier(), threads)

    @property
    def nbytes(self) -> int:
        return self.native.nbytes

    def nearest(
        self,
        queries: Cells,
        k: int,
        faiss: FaissIndex | None,
        threads: int,
        near_enough: Floats | None,
    ) -> tuple[Floats, RowNumbers]:
        return self.native.nearest(_as_sparse(queries), k, threads)

    def within(self, queries: Cells, radius: Radius, threads: int) -> Neighborhoods:
        return Neighborhoods(*self.native.within(_as_sparse(queries), radius, threads))

    def reweighed(self, weights: Floats, threads: int) -> SparseSegment:
        return SparseSegment(self.rows(), self._metric, weights, threads)

    def rows(self, positions: RowNumbers | None = None) -> SparseRows:
        rows = SparseRows(*self.native.stored_rows(), self._width)
        rows = rows if positions is None else rows[positions]
        return rows.with_values(rows.data.astype(self._dtype, copy=False))

    def packed(self) -> State:
        return packed(self.rows())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.packed(), self._width, self._metric, self._weights, "auto")


def _as_sparse(queries: Cells) -> SparseRows | None:
    return None if queries is None else SparseRows.of_cells(queries)


def _unpickled(
    part: State, width: int, metric: Metric, weights: Floats | None, algorithm: Algorithm
) -> Segment:
    return segment_of(unpacked([part], width), metric, weights, algorithm, thread_count(None))
