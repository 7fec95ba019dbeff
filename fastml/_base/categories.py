"""Columns of categories, held as a code for each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastml._base.types import Array

MISSING = -1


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


def is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)
