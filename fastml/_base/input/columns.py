"""The number and names of the columns seen in `fit`, and finding them in later input."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from fastml._base.input.arrays import as_array, check_usable
from fastml._base.input.categories import Categories
from fastml._base.input.frames import Frame, as_frame
from fastml._base.input.numbers import KIND_NAMES
from fastml._base.persistence.fields import State, field, require
from fastml._base.types import Array, Data

_FLOATS = np.dtype(np.float32), np.dtype(np.float64)


def as_table(X: Data) -> Frame | Array:
    table = as_frame(X) or as_array(X, "X")
    _check_shape(table.shape)
    return table


@dataclass
class Columns:
    width: int
    names: tuple[Hashable, ...] | None
    takes_gaps: bool = False  # whether NaN is a missing cell, and not an error

    def match(self, X: Data, estimator_name: str) -> Frame | Array:
        """X with these columns in this order: by name if both have names, else by position."""
        table = as_table(X)
        if isinstance(table, Frame) and self.names is not None:
            return table.select(self.names)
        if table.shape[1] != self.width:
            raise ValueError(
                f"X has {table.shape[1]} features, but {estimator_name} is expecting "
                f"{self.width} features as input"
            )
        return table

    def fits_as_it_is(self, X: Data) -> bool:
        """A quick test for the commonest input, which spares a single row most of its time."""
        is_floats = type(X) is np.ndarray and X.dtype in _FLOATS and X.flags.aligned
        return bool(is_floats and X.shape[1:] == (self.width,) and len(X))

    def in_files(self, j: int) -> str | Categories:
        """How a file's column is read: as a kind of fastml.io, or as categories."""
        return "number"

    def state(self) -> State:
        return {"width": self.width, "names": self.names}

    @staticmethod
    def _restored_shape(state: State) -> tuple[int, tuple[Hashable, ...] | None]:
        width, names = field(state, "width", int), state["names"]
        require(width > 0 and (names is None or len(set(names)) == len(names) == width), "columns")
        return width, None if names is None else tuple(names)

    def check_values(self, matrix: Array) -> None:
        """Raise an error that names the first cell which the kernels refuse."""
        check_usable(matrix, "X", lambda index: self._place(*index), self.takes_gaps)

    def feature_names(self) -> Array:
        if self.names is None or not all(isinstance(name, str) for name in self.names):
            raise AttributeError("the model was not fitted on a frame with string column names")
        return np.array(self.names, dtype=object)

    def _check_kind(self, j: int, kind: str, kind_in_fit: str) -> None:
        if kind != kind_in_fit:
            raise ValueError(
                f"{self._column(j)} of X holds {KIND_NAMES[kind]}, "
                f"but held {KIND_NAMES[kind_in_fit]} in fit"
            )

    def _column(self, j: int) -> str:
        return f"column {self.names[j]!r}" if self.names else f"column {j}"

    def _place(self, row: int, column: int) -> str:
        return f"row {row}, {self._column(column)}"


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
