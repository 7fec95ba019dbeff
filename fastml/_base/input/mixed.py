"""Reading the columns of a table that holds categories and missing cells beside its numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import is_integer
from fastml._base.input.arrays import as_real
from fastml._base.input.categories import Coded, is_gap, is_missing
from fastml._base.input.columns import Columns
from fastml._base.input.frames import Frame
from fastml._base.input.numbers import kind_of
from fastml._base.types import Array, Data


@dataclass
class MixedColumns(Columns):
    def _positions(self, chosen: Any) -> set[int]:
        if chosen is None or isinstance(chosen, str):
            chosen = [] if chosen is None else [True] * self.width if chosen == "all" else [chosen]
        if len(chosen) == self.width and all(isinstance(each, bool | np.bool) for each in chosen):
            return set(np.flatnonzero(chosen).tolist())
        position_of = {name: j for j, name in enumerate(self.names or ())}
        for each in chosen:
            if each not in position_of and not (is_integer(each) and 0 <= each < self.width):
                raise ValueError(f"categorical_features has {each!r}, which is not a column of X")
        return {position_of.get(each, each) for each in chosen}

    def _read(self, table: Frame | Array, j: int, is_coded: bool | None) -> Array | Coded:
        """With `is_coded=None`, text makes a column categorical."""
        column = table.column(table.names[j]) if isinstance(table, Frame) else table[:, j]
        if isinstance(column, Coded):
            if is_coded is not False:
                return column
            column = column.decode()
        if column.dtype.kind not in "OUST":
            column = column if kind_of(column) else as_real(column, "X", str)
            return Coded.of(column) if is_coded else column
        cells = column.tolist()
        if is_coded or (is_coded is None and any(isinstance(c, str | bytes) for c in cells)):
            try:
                return Coded.of(column)
            except TypeError as error:
                raise TypeError(
                    f"{self._column(j)} of X: each argument must be a string or a number ({error})"
                ) from None
        column = np.array([None if is_missing(cell) else cell for cell in cells], object)
        known = column[~is_gap(column)]
        if all(map(is_integer, known)) and any(abs(cell) > 2**53 for cell in known):
            return column
        return as_real(column, "X", lambda at: self._place(at[0], j))


def keeping_types(X: Data, table: Frame | Array) -> Frame | Array:
    """NumPy turns the numbers in a list of mixed rows into text."""
    is_text = (
        isinstance(X, list | tuple) and isinstance(table, np.ndarray) and table.dtype.kind == "U"
    )
    return np.array(X, dtype=object) if is_text else table


def plain_matrix(table: Frame | Array) -> Array | None:
    matrix = table.matrix() if isinstance(table, Frame) else table
    if matrix is None or matrix.dtype.kind not in "biuf":
        return None
    is_rounded = (
        isinstance(table, Frame) and matrix.dtype.kind == "f" and table.has_gaps_in_integers()
    )
    return None if is_rounded else matrix
