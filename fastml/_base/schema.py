"""What `fit` learns about the columns of X, so that later input is read in the same way."""

from dataclasses import dataclass, field

import numpy as np

from fastml._base.arrays import as_real, check_usable
from fastml._base.columns import Columns, as_table
from fastml._base.numbers import (
    choose_origin,
    kernel_dtype,
    kind_of,
    measure_from,
    needs_origin,
)
from fastml._base.types import Array, Data

# A matrix, or an array for each column.
Cells = Array | list[Array]


@dataclass
class Schema(Columns):
    """Its matrices are ready for the kernels, which check the values as they read them."""

    # By column number: those that hold dates or durations, and those measured from an origin.
    time_kinds: dict[int, str] = field(default_factory=dict)
    origins: dict[int, int] = field(default_factory=dict)

    @classmethod
    def learn(cls, X: Data) -> tuple["Schema", Array]:
        table = as_table(X)
        schema = cls(table.shape[1], getattr(table, "names", None))
        cells = schema._as_real(table if isinstance(table, np.ndarray) else table.cells())
        if isinstance(cells, list) or needs_origin(cells):
            columns = enumerate(_columns_of(cells))
            schema.origins = {
                j: choose_origin(column) for j, column in columns if needs_origin(column)
            }
        schema.time_kinds = _time_kinds(cells)
        return schema, schema._as_matrix(cells)

    def encode(self, X: Data, estimator_name: str) -> Array:
        table = self.match(X, estimator_name)
        cells = self._as_real(table if isinstance(table, np.ndarray) else table.cells())
        self._check_kinds(_time_kinds(cells))
        return self._as_matrix(cells)

    def check_values(self, matrix: Array) -> None:
        """Raise an error that names the first cell which the kernels refuse."""
        check_usable(matrix, "X", lambda index: self._place(*index))

    def _as_real(self, cells: Cells) -> Cells:
        if isinstance(cells, list) or kind_of(cells):
            return [self._column_as_real(column, j) for j, column in enumerate(_columns_of(cells))]
        return as_real(cells, "X", lambda index: self._place(*index))

    def _column_as_real(self, column: Array, j: int) -> Array:
        if kind_of(column):
            return column
        return as_real(column, "X", lambda index: self._place(index[0], j))

    def _check_kinds(self, time_kinds: dict[int, str]) -> None:
        for j in sorted(time_kinds | self.time_kinds):
            self._check_kind(j, time_kinds.get(j, ""), self.time_kinds.get(j, ""))

    def _as_matrix(self, cells: Cells) -> Array:
        if isinstance(cells, np.ndarray) and not self.origins:
            matrix = cells.view(np.uint8) if cells.dtype == bool else cells
            return matrix.astype(kernel_dtype(matrix.dtype), copy=not matrix.flags.aligned)
        columns = [
            measure_from(self.origins.get(j, 0), column)
            for j, column in enumerate(_columns_of(cells))
        ]
        dtype = np.result_type(*{kernel_dtype(column.dtype) for column in columns})
        return np.array(columns, dtype).T


def _columns_of(cells: Cells) -> list[Array]:
    return cells if isinstance(cells, list) else list(cells.T)


def _time_kinds(cells: Cells) -> dict[int, str]:
    if not isinstance(cells, list):
        return {}
    return {j: kind for j, column in enumerate(cells) if (kind := kind_of(column))}
