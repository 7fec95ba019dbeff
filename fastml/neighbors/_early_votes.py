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
from fastml.neighbors._rows import FittedRows

# A smaller job would not repay indexing the other classes, or a second search for each query.
MIN_QUERIES, _MIN_ROWS = 400, 20_000
# Rows of bits are scanned very fast, and all must be unpacked to index the other classes.
_MIN_QUERIES_ON_BITS = 4000
# The most that the other classes may share. Wide rows are searched along their principal axes,
# which is harder to beat.
_MAX_SHARE, _MAX_WIDE_SHARE, _WIDE = 0.1, 0.025, 96
_SAMPLED_LABELS = 2000
# The first queries show whether enough of them stop early.
_PILOT_QUERIES, _MIN_SETTLED_SHARE = 64, 0.5


def for_uniform_votes(rows: FittedRows, codes: Array) -> FittedRows:
    """The same rows, whose search gives voters that elect the class that the k nearest do."""
    index = rows.index
    if (
        index.n_rows < _MIN_ROWS
        or not isinstance(index, NativeIndex)
        or index.algorithm != "brute"
        or rows.weights
        # An inner product that overflows is an error, which only the full search would meet.
        or rows.metric.name == "inner_product"
    ):
        return rows
    counts = np.bincount(codes[:: len(codes) // _SAMPLED_LABELS])
    limit = _MAX_SHARE if rows.schema.width < _WIDE else _MAX_WIDE_SHARE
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
        are_bits = self.index.nbytes < self.n_rows * queries.shape[1]
        if are_bits and len(queries) < _MIN_QUERIES_ON_BITS:
            return self.index.nearest(queries, k, None, threads)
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
        return np.vstack([distances, more[0]]), np.vstack([rows, more[1]])
