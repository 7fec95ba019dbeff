"""An exact search among some of an index's rows.

It fetches more neighbours than are wanted, and drops the others. Where that would cost more than
indexing the chosen rows anew, it does that.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fastml._base.types import Cells, Flags, Floats, RowNumbers
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._index import Index
from fastml.neighbors._neighborhoods import (
    Neighborhoods,
    Radius,
    first_kept,
    nearest_of_all,
)

# In nanoseconds, each once and for each byte of a row.
_TO_INDEX, _TO_FETCH, _TO_SCAN = (40, 0.4), (100, 0.3), (0.1, 0.0015)
_TO_START_AN_INDEX = 100_000
# Bounds on the memory of the rows that are indexed at once, and of the neighbours fetched at once.
_MAX_PART_BYTES, _MAX_FETCHED = 2**28, 2**22
# Below this share, most of the rows within a radius would be found only to be dropped.
_MIN_SHARE_FOR_RADIUS = 0.25


@dataclass(frozen=True)
class FilteredIndex:
    """Its results keep their positions in the whole index."""

    index: Index
    # The rows that are the queries if none are given.
    asking: Callable[[], RowNumbers]
    row_bytes: float
    # Where every pair is measured, a search of fewer rows is always the cheaper.
    may_fetch: bool
    n_rows: int  # those that are kept
    keeps: Callable[[RowNumbers], Flags]
    # A quicker way to the kept positions than to ask about each.
    mask: Flags | None = None

    def nearest(
        self, queries: Cells, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        if queries is not None:
            return self._nearest(self.index, queries, k, faiss, threads)
        own = self.asking()
        distances, rows = self._nearest(*self.index.own_queries(own), k + 1, faiss, threads)
        return first_kept(distances, rows, rows != own[:, None], k)

    def within(self, queries: Cells, radius: Radius, threads: int) -> Neighborhoods:
        own = self.asking() if queries is None else None
        index, queries = (self.index, queries) if own is None else self.index.own_queries(own)
        if not self.n_rows or self.n_rows >= _MIN_SHARE_FOR_RADIUS * index.n_rows:
            found = index.within(queries, radius, threads)
            found = found.where(self.keeps(found.rows))
        else:
            each = (
                (part.within(queries, radius, threads), at)
                for part, at in self._parts(index, threads)
            )
            found = Neighborhoods.joined([near._replace(rows=at[near.rows]) for near, at in each])
        return found if own is None else found.where(found.rows != own[found.queries()])

    def _nearest(
        self,
        index: Index,
        queries: Cells,
        k: int,
        faiss: FaissIndex | None,
        threads: int,
        count: int | None = None,
    ) -> tuple[Floats, RowNumbers]:
        """`count` is how many to fetch."""
        if count is None:
            # Enough for nearly every query, if the kept rows are spread evenly.
            share = self.n_rows / index.n_rows
            count = math.ceil((k + 2 * math.sqrt(k * (1 - share))) / share)
        count = min(count, k + index.n_rows - self.n_rows)
        if not (self.may_fetch and self._pays_to_fetch(len(queries), count)):
            return self._nearest_in_parts(index, queries, k, threads)
        distances, rows = np.empty((len(queries), k)), np.full((len(queries), k), -1)
        for first in range(0, len(queries), size := _MAX_FETCHED // count + 1):
            near, found = index.nearest(queries[first : first + size], count, faiss, threads)
            is_kept = self.keeps(found)
            done = np.flatnonzero(is_kept.sum(axis=1) >= k)
            kept = first_kept(near[done], found[done], is_kept[done], k)
            distances[first + done], rows[first + done] = kept
        if len(waiting := np.flatnonzero(rows[:, 0] < 0)):
            again = self._nearest(index, queries[waiting], k, faiss, threads, 4 * count)
            distances[waiting], rows[waiting] = again
        return distances, rows

    def _pays_to_fetch(self, queries: int, count: int) -> bool:
        to_index, to_fetch, to_scan = (
            once + each * self.row_bytes for once, each in (_TO_INDEX, _TO_FETCH, _TO_SCAN)
        )
        spared_rows = 0 if self.index.algorithm == "kd_tree" else self.index.n_rows - self.n_rows
        extra = queries * (count * to_fetch + spared_rows * to_scan)
        return extra < _TO_START_AN_INDEX + self.n_rows * to_index

    def _nearest_in_parts(
        self, index: Index, queries: Cells, k: int, threads: int
    ) -> tuple[Floats, RowNumbers]:
        found: list[tuple[Floats, RowNumbers]] = []
        for part, positions in self._parts(index, threads):
            distances, rows = part.nearest(queries, min(k, part.n_rows), None, threads)
            found = [nearest_of_all([*found, (distances, positions[rows])], k)]
        return found[0]

    def _parts(self, index: Index, threads: int) -> Iterator[tuple[Index, RowNumbers]]:
        """Indexes of the kept rows, each with those rows' positions."""
        kept = np.flatnonzero(
            self.keeps(np.arange(index.n_rows)) if self.mask is None else self.mask
        )
        size = int(_MAX_PART_BYTES / self.row_bytes) + 1
        for first in range(0, len(kept), size):
            yield index.subset(kept[first : first + size], threads), kept[first : first + size]
