"""The neighbours of many queries, in flat arrays."""

import itertools
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.extras import import_extra
from fastml._base.types import Array, Floats, RowNumbers

type GraphMode = Literal["connectivity", "distance"]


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
    def joined(cls, parts: Sequence[Neighborhoods]) -> Neighborhoods:
        """For the same queries, from parts whose row numbers rise."""
        distances, rows, queries = (
            np.concatenate(arrays)
            for arrays in zip(*((p.distances, p.rows, p.queries()) for p in parts), strict=True)
        )
        order = np.lexsort((distances, queries))
        return cls(distances[order], rows[order], np.sum([part.starts for part in parts], axis=0))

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
