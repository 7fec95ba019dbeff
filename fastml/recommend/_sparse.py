"""The little of a compressed sparse matrix that the recommender needs, without SciPy."""

from typing import NamedTuple

import numpy as np

from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.types import Array, Floats, RowNumbers


class Sparse(NamedTuple):
    """Row i has the entries from `starts[i]` to `starts[i + 1]`, in column order."""

    starts: RowNumbers
    columns: Array
    values: Floats

    @classmethod
    def counting(cls, rows: Array, columns: Array, n_rows: int) -> Sparse:
        """How often each pair occurs."""
        keys = rows.astype(np.int64) << 32 | columns
        keys.sort()
        bounds = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
        counts, keys = bounds[1:] - bounds[:-1], keys[bounds[:-1]]
        starts = np.searchsorted(keys, np.arange(n_rows + 1) << 32)
        return cls(starts, keys.astype(np.int32), counts.astype(float))

    @classmethod
    def of_rows(cls, rows: list[tuple[Array, Floats]]) -> Sparse:
        columns, values = map(np.concatenate, zip(*rows, strict=True))
        return cls(
            np.cumsum([0, *(len(each) for each, _ in rows)]), columns.astype(np.int32), values
        )

    @classmethod
    def restored(cls, state: State, n_rows: int, n_columns: int) -> Sparse:
        starts, columns = (
            fields.array(state, "starts", np.int64, n_rows + 1),
            fields.array(state, "columns", np.int32, None),
        )
        fields.require(
            starts[0] == 0 and starts[-1] == len(columns) and (starts[1:] > starts[:-1]).all(),
            "rows",
        )
        matrix = cls(starts, columns, fields.floats(state, "values", len(columns), least=1))
        is_in_order = (np.diff(matrix.rows() << 32 | columns) > 0).all()
        fields.require(
            is_in_order
            and 0 <= columns.min() <= columns.max() < n_columns
            and matrix.values.max() < 2**53,
            "columns",
        )
        return matrix

    def rows(self) -> RowNumbers:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def row(self, i: int) -> tuple[Array, Floats]:
        entries = slice(self.starts[i], self.starts[i + 1])
        return self.columns[entries], self.values[entries]

    def take(self, rows: Array) -> Sparse:
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = np.append(0, np.cumsum(lengths))
        entries = np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
        return Sparse(starts, self.columns[entries], self.values[entries])

    def transposed(self, n_columns: int) -> Sparse:
        order = np.argsort(self.columns, kind="stable")
        starts = np.searchsorted(self.columns[order], np.arange(n_columns + 1))
        return Sparse(starts, self.rows()[order].astype(np.int32), self.values[order])

    def with_unit_rows(self) -> Sparse:
        rows = self.rows()
        return self._replace(values=self.values / np.sqrt(np.bincount(rows, self.values**2))[rows])
