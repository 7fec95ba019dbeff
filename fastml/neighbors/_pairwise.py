"""Searching where no kernel can: by a matrix of distances, which is computed in blocks or given."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastml._base.extras import import_extra
from fastml._base.input.sparse import SparseRows, by_dense_blocks, dense
from fastml._base.persistence.fields import State
from fastml._base.runtime import map_on_threads
from fastml._base.types import Array, Cells, Floats, RowNumbers
from fastml._errors import InputError, Row, Subject
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import Neighborhoods, Radius, radius_of
from fastml.neighbors._packing import packed

_BLOCK_CELLS = 2**20
_OF_BOOLEANS = "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"


class PairwiseSegment:
    """A `Segment` that measures every pair.

    Under "precomputed" a query is its distances, and `columns` has each row's place among those.
    """

    is_mapped = has_tree = False

    def __init__(self, rows: Cells, metric: Metric, columns: RowNumbers | None = None) -> None:
        self.n_rows, self._rows, self._metric, self.columns = (
            len(rows),
            rows.copy(),
            metric,
            columns,
        )

    @property
    def nbytes(self) -> int:
        return int(self._rows.nbytes)

    def nearest(
        self,
        queries: Cells,
        k: int,
        faiss: FaissIndex | None,
        threads: int,
        near_enough: Floats | None,
    ) -> tuple[Floats, RowNumbers]:
        def farthest(distances: Floats, _: slice) -> Floats:
            return np.partition(distances, k - 1, axis=1)[:, k - 1]

        found = self._search(queries, farthest, threads)
        if (counts := np.diff(found.starts)).min() < k:
            raise InputError(
                *(Row(int(counts.argmin())), " of ", Subject(), " stores too few distances: "),
                f"{counts.min()}, for {k} neighbours",
            )
        entries = found.starts[:-1, None] + np.arange(k)
        return found.distances[entries], found.rows[entries]

    def within(self, queries: Cells, radius: Radius, threads: int) -> Neighborhoods:
        found = self._search(queries, lambda _, part: radius_of(radius, part), threads)
        return found.where(found.distances <= radius_of(radius, found.queries()))

    def reweighed(self, weights: Floats, threads: int) -> PairwiseSegment:
        raise NotImplementedError("these metrics take no scale")

    def rows(self, positions: RowNumbers | None = None) -> Cells:
        return self._rows if positions is None else self._rows[positions]

    def packed(self) -> State:
        return packed(self._rows)

    def _search(
        self, queries: Cells, limit_of: Callable[[Floats, slice], Radius], threads: int
    ) -> Neighborhoods:
        """The rows up to each query's limit or, of sparse distances, all that are stored."""
        asked = self._rows if queries is None else queries
        if self.columns is not None and isinstance(asked, SparseRows):
            return self._stored(asked, leaves_self_out=queries is None)

        def search(part: slice) -> Neighborhoods:
            distances = self._distances(asked[part])
            if (is_nan := np.isnan(distances).any(axis=1)).any():
                row = Row(part.start + int(is_nan.argmax()))
                raise InputError(
                    f"{self._metric.name} distance is NaN for ", row, " of ", Subject()
                )
            if queries is None:
                np.fill_diagonal(distances[:, part], np.nan)  # which sorts last, and is never near
            near, rows = np.nonzero(distances <= np.reshape(limit_of(distances, part), (-1, 1)))
            return Neighborhoods.of_entries(near, rows, distances[near, rows], len(distances))

        size = _BLOCK_CELLS // max(self.n_rows, asked.shape[1]) + 1
        parts = [slice(first, first + size) for first in range(0, len(asked), size)]
        # A callable would hold the GIL, and may not be safe to share.
        return Neighborhoods.stacked(
            map_on_threads(search, parts, 1 if self._metric.function else threads)
        )

    def _stored(self, distances: SparseRows, leaves_self_out: bool) -> Neighborhoods:
        assert self.columns is not None
        position_of = np.full(distances.width, -1)
        position_of[self.columns] = np.arange(self.n_rows)
        queries, rows = distances.row_of_each_value(), position_of[distances.indices]
        is_kept = (rows >= 0) & ~((rows == queries) & leaves_self_out)
        entries = queries[is_kept], rows[is_kept], distances.data[is_kept].astype(np.float64)
        return Neighborhoods.of_entries(*entries, len(distances))

    def _distances(self, queries: Cells) -> Floats:
        if self.columns is not None:
            return queries[:, self.columns].astype(np.float64, copy=False)  # type: ignore[no-any-return]
        function = self._metric.function
        if callable(function):
            rows = _one_by_one(self._rows)
            pairs = [[function(query, row) for row in rows] for query in _one_by_one(queries)]
            return np.array(pairs, np.float64).reshape(len(queries), self.n_rows)
        asked = dense(queries)
        return by_dense_blocks(lambda rows: self._between(rows, asked), self._rows).T

    def _between(self, rows: Array, queries: Array) -> Floats:
        name, function = self._metric.name, self._metric.function
        if function:
            return function.pairwise(rows.astype(np.float64), queries.astype(np.float64))  # type: ignore[no-any-return]
        pair = (
            each.astype(bool if name in _OF_BOOLEANS else float, copy=False)
            for each in (rows, queries)
        )
        distances: Floats = import_extra("scipy.spatial.distance", "scipy").cdist(*pair, name)
        return distances


def _one_by_one(cells: Cells) -> Sequence[Any]:
    """As a callable gets them: float64 vectors, or SciPy's matrices of one row."""
    if isinstance(cells, SparseRows):
        return [cells[i : i + 1].to_scipy().astype(np.float64) for i in range(len(cells))]
    return list(cells.astype(np.float64))
