"""The neighbours of many queries, in flat arrays."""

import itertools
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.extras import import_extra
from fastml._base.types import Array, Flags, Floats, RowNumbers

type GraphMode = Literal["connectivity", "distance"]
# One for all queries, or one for each.
type Radius = float | Floats


class Neighborhoods(NamedTuple):
    """Query i has the entries from `starts[i]` to `starts[i + 1]`, nearest first."""

    distances: Floats
    rows: RowNumbers
    starts: RowNumbers
    k: int | None = None  # if every query has that many

    @classmethod
    def of_matrices(cls, distances: Floats, rows: RowNumbers) -> Neighborhoods:
        k = rows.shape[1]
        return cls(distances.ravel(), rows.ravel(), np.arange(0, rows.size + 1, k), k)

    @classmethod
    def of_entries(
        cls, queries: RowNumbers, rows: RowNumbers, distances: Floats, count: int
    ) -> Neighborhoods:
        """For so many queries, from entries in which each query's rows rise."""
        order = np.lexsort((distances, queries))
        return cls(
            distances[order], rows[order], np.searchsorted(queries[order], np.arange(count + 1))
        )

    @classmethod
    def joined(cls, parts: Sequence[Neighborhoods]) -> Neighborhoods:
        """For the same queries, from parts whose row numbers rise."""
        distances, rows, queries = (
            np.concatenate(arrays)
            for arrays in zip(*((p.distances, p.rows, p.queries()) for p in parts), strict=True)
        )
        return cls.of_entries(queries, rows, distances, len(parts[0].starts) - 1)

    @classmethod
    def stacked(cls, parts: Sequence[Neighborhoods]) -> Neighborhoods:
        """For the queries of one part after another."""
        distances, rows, counts = (
            np.concatenate(arrays)
            for arrays in zip(
                *((p.distances, p.rows, np.diff(p.starts)) for p in parts), strict=True
            )
        )
        return cls(distances, rows, np.append(0, np.cumsum(counts)))

    def reordered(self, order: RowNumbers) -> Neighborhoods:
        """Query i of the result is query `order[i]` of these."""
        counts = np.diff(self.starts)[order]
        starts = np.append(0, np.cumsum(counts))
        entries = np.repeat(self.starts[order] - starts[:-1], counts) + np.arange(starts[-1])
        return Neighborhoods(self.distances[entries], self.rows[entries], starts)

    def where(self, is_kept: Flags) -> Neighborhoods:
        kept = np.flatnonzero(is_kept)
        return Neighborhoods(
            self.distances[kept], self.rows[kept], np.searchsorted(kept, self.starts)
        )

    def queries(self) -> RowNumbers:
        """The query of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def by_query(self, values: Array) -> Array:
        """A matrix if there is a k, and otherwise an array of arrays."""
        if self.k:
            return values.reshape(-1, self.k)
        pieces = [values[start:end] for start, end in itertools.pairwise(self.starts.tolist())]
        return np.fromiter(pieces, object, len(self.starts) - 1)

    def graph(self, mode: GraphMode, n_rows: int) -> Any:
        check_choice("mode", mode, get_args(GraphMode.__value__))
        values = self.distances if mode == "distance" else np.ones(len(self.rows))
        shape = len(self.starts) - 1, n_rows
        sparse = import_extra("scipy.sparse", "scipy")
        return sparse.csr_matrix((values, self.rows, self.starts), shape)


def radius_of(radius: Radius, queries: slice | RowNumbers) -> Radius:
    return radius[queries] if isinstance(radius, np.ndarray) else radius


def nearest_of_all(found: Sequence[tuple[Floats, RowNumbers]], k: int) -> tuple[Floats, RowNumbers]:
    """From the nearest in each of several parts, whose row numbers rise."""
    if len(found) == 1:
        return found[0]
    distances, rows = map(np.hstack, zip(*found, strict=True))
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, order, 1), np.take_along_axis(rows, order, 1)


def first_kept(
    distances: Floats, rows: RowNumbers, is_kept: Flags, k: int
) -> tuple[Floats, RowNumbers]:
    """The first k of each query's neighbours that are marked. It must have so many."""
    is_taken = is_kept & (is_kept.cumsum(axis=1) <= k)
    return distances[is_taken].reshape(-1, k), rows[is_taken].reshape(-1, k)


def stacked_nearest(found: Sequence[tuple[Floats, RowNumbers]]) -> tuple[Floats, RowNumbers]:
    """For the queries of one part after another."""
    distances, rows = map(np.vstack, zip(*found, strict=True))
    return distances, rows
