"""What `fit` learns about the columns of X, so that later input is read in the same way."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from fastml._base.arrays import as_array, as_real, check_usable
from fastml._base.frames import as_frame
from fastml._base.numbers import (
    KIND_NAMES,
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
class Schema:
    """Its matrices are ready for the kernels, which check the values as they read them."""

    width: int
    names: tuple[Hashable, ...] | None
    # By column number: those that hold dates or durations, and those measured from an origin.
    time_kinds: dict[int, str] = field(default_factory=dict)
    origins: dict[int, int] = field(default_factory=dict)

    @classmethod
    def learn(cls, X: Data) -> tuple["Schema", Array]:
        frame = as_frame(X)
        table = frame or as_array(X, "X")
        _check_shape(table.shape)
        schema = cls(table.shape[1], frame.names if frame else None)
        cells = schema._as_real(table if isinstance(table, np.ndarray) else table.cells())
        if isinstance(cells, list) or needs_origin(cells):
            columns = enumerate(_columns_of(cells))
            schema.origins = {
                j: choose_origin(column) for j, column in columns if needs_origin(column)
            }
        schema.time_kinds = _time_kinds(cells)
        return schema, schema._as_matrix(cells)

    def encode(self, X: Data, estimator_name: str) -> Array:
        frame = as_frame(X)
        if frame and self.names is not None:
            frame = frame.select(self.names)
        table = frame or as_array(X, "X")
        _check_shape(table.shape)
        if table.shape[1] != self.width:
            raise ValueError(
                f"X has {table.shape[1]} features, but {estimator_name} is expecting "
                f"{self.width} features as input"
            )
        cells = self._as_real(table if isinstance(table, np.ndarray) else table.cells())
        self._check_kinds(_time_kinds(cells))
        return self._as_matrix(cells)

    def check_values(self, matrix: Array) -> None:
        """Raise an error that names the first cell which the kernels refuse."""
        check_usable(matrix, "X", lambda index: self._place(*index))

    def feature_names(self) -> Array:
        if self.names is None or not all(isinstance(name, str) for name in self.names):
            raise AttributeError("the model was not fitted on a frame with string column names")
        return np.array(self.names, dtype=object)

    def _column(self, j: int) -> str:
        return f"column {self.names[j]!r}" if self.names else f"column {j}"

    def _place(self, row: int, column: int) -> str:
        return f"row {row}, {self._column(column)}"

    def _as_real(self, cells: Cells) -> Cells:
        if isinstance(cells, list) or kind_of(cells):
            return [self._column_as_real(column, j) for j, column in enumerate(_columns_of(cells))]
        return as_real(cells, "X", lambda index: self._place(*index))

    def _column_as_real(self, column: Array, j: int) -> Array:
        if kind_of(column):
            return column
        return as_real(column, "X", lambda index: self._place(index[0], j))

    def _check_kinds(self, time_kinds: dict[int, str]) -> None:
        for j, _ in sorted(time_kinds.items() ^ self.time_kinds.items()):
            raise ValueError(
                f"{self._column(j)} of X holds {KIND_NAMES[time_kinds.get(j, '')]}, "
                f"but held {KIND_NAMES[self.time_kinds.get(j, '')]} in fit"
            )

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


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) == 2 and 0 not in shape:
        return
    if 0 in shape:
        lacking = "sample" if shape[0] == 0 else "feature"
        raise ValueError(
            f"X is empty: it has 0 {lacking}(s) (shape={shape}) while a minimum of 1 is required."
        )
    advice = (
        ". Reshape your data with X.reshape(-1, 1) if it is one column, "
        "or X.reshape(1, -1) if it is one row"
    )
    raise ValueError(
        f"X must be a 2-D array of rows and columns, but is {len(shape)}-D"
        + (advice if len(shape) == 1 else "")
    )
