"""Columns of categories, held as a code for each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastml._base.types import Array

MISSING = UNSEEN = -1


@dataclass(frozen=True)
class Coded:
    """`codes` index `values`, or are MISSING. The values are the declared ones, or else sorted."""

    codes: Array
    values: list[Any]

    @classmethod
    def of(cls, column: Array) -> "Coded":
        if column.dtype.kind in "biuf":
            known = np.unique(column[column == column])
            codes = np.where(column == column, np.searchsorted(known, column), MISSING)
            is_whole = column.dtype.kind == "f" and bool((known == np.rint(known)).all())
            return cls(codes, [int(value) for value in known] if is_whole else known.tolist())
        cells = (column.astype("M8[us]") if column.dtype.kind == "M" else column).tolist()
        seen = {cell for cell in set(cells) if not is_missing(cell)}
        values = sorted(seen, key=lambda cell: (isinstance(cell, str), cell))
        code_of = {value: code for code, value in enumerate(values)}
        codes = np.fromiter(map(code_of.get, cells, [MISSING] * len(cells)), np.int32, len(cells))
        return cls(codes, values)

    def decode(self) -> Array:
        return np.array([*self.values, None], dtype=object)[self.codes]


@dataclass
class Categories:
    """A cell becomes its place among `values`, or UNSEEN."""

    name: str
    values: list[Any]

    def encode(self, column: Coded) -> Array:
        code_of = {value: code for code, value in enumerate(self.values)}
        codes = [*(code_of.get(value, UNSEEN) for value in column.values), np.nan]
        encoded: Array = np.array(codes, np.float32 if len(code_of) < 2**24 else float)[
            column.codes
        ]
        return encoded

    def including(self, column: Coded) -> "Categories":
        """With the column's new values at the end, so that the others keep their codes."""
        return Categories(self.name, list(dict.fromkeys([*self.values, *column.values])))


def is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def is_gap(column: Array) -> Array:
    """For numbers, dates, and object arrays whose missing cells are None or NaN."""
    gaps: Array = column != column
    return gaps | np.equal(column, np.array(None)) if column.dtype == object else gaps
