"""Votes that need less than the nearest rows, after Liu, Moore and Gray (2006).

The commonest class wins a uniform vote if fewer than half of the k voters are of other classes.
Take the distance at which those others reach half. Any k rows that are nearer give the commonest
class its majority, and prove that the k nearest do. So the search may stop at the first k that it
meets. Where one class dominates, the others are quick to search and such rows are everywhere.
"""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from fastml._base.types import Array, Floats, RowNumbers
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._index import Index, NativeIndex
from fastml.neighbors._neighborhoods import stacked_nearest
from fastml.neighbors._rows import FittedRows
from fastml.neighbors._segments import DenseSegment

# A smaller job would not repay indexing the other classes, or a second search for each query. The
# first also takes more queries, the larger their share is.
MIN_QUERIES, _QUERIES_FOR_WHOLE_SHARE, _MIN_SCANNED_BYTES = 400, 20_000, 1_500_000
# The most that the other classes may share. Wide rows are searched along their principal axes,
# which is harder to beat.
_MAX_SHARE, _MAX_WIDE_SHARE, _WIDE = 0.06, 0.025, 96
_SAMPLED_LABELS = 2000
# The first queries show whether enough of them stop early.
_PILOT_QUERIES, _MIN_SETTLED_SHARE = 64, 0.5


def for_uniform_votes(rows: FittedRows, codes: Array, n_queries: int) -> FittedRows:
    """The same rows, whose search gives voters that elect the class that the k nearest do."""
    index = rows.index
    if (
        not isinstance(index, NativeIndex)
        # A scan reads a byte of each cell, or less if the whole index is smaller than that.
        or min(index.n_rows * rows.schema.width, index.nbytes) < _MIN_SCANNED_BYTES
        or index.algorithm != "brute"
        or rows.weights
        or rows.removals
        or not all(isinstance(each, DenseSegment) for each in index.segments)
        # An inner product that overflows is an error, which only the full search would meet.
        or rows.metric.name == "inner_product"
    ):
        return rows
    counts = np.bincount(codes[:: len(codes) // _SAMPLED_LABELS + 1])
    limit = _MAX_SHARE if rows.schema.width < _WIDE else _MAX_WIDE_SHARE
    limit = min(limit, n_queries / _QUERIES_FOR_WHOLE_SHARE)
    if counts.max() < (1 - limit) * counts.sum():
        return rows
    others = np.flatnonzero(codes != counts.argmax())
    if len(others) > 2 * limit * len(codes):
        return rows
    return replace(rows, index=cast(Index, _EarlyStopping(index, others)))


@dataclass(frozen=True)
class _EarlyStopping:
    index: NativeIndex
    others: RowNumbers  # the rows that are not of the commonest class

    @property
    def n_rows(self) -> int:
        return self.index.n_rows

    def nearest(
        self, queries: Array, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        half = (k + 1) // 2
        others = self.index.subset(self.others, threads) if len(self.others) >= half else None

        def search(some: Array) -> tuple[Floats, RowNumbers, Floats]:
            near_enough = np.full(len(some), np.inf)
            if others:
                near_enough = others.nearest(some, half, None, threads)[0][:, -1]
            return *self.index.nearest(some, k, None, threads, near_enough), near_enough

        distances, rows, near_enough = search(queries[:_PILOT_QUERIES])
        rest = queries[_PILOT_QUERIES:]
        if np.mean(distances[:, -1] < near_enough) >= _MIN_SETTLED_SHARE:
            more = search(rest)[:2]
        else:
            more = self.index.nearest(rest, k, None, threads)
        return stacked_nearest([(distances, rows), more])
