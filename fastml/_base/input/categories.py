"""Columns of categories, held as a code for each row."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.input.numbers import kind_of
from fastml._base.persistence.fields import require
from fastml._base.types import Array

MISSING = UNSEEN = -1

_KINDS_IN_FILES: list[tuple[Any, str]] = [
    (bool, "boolean"),
    (int | float, "integer"),
    (dt.date, "date"),
    (dt.timedelta, "duration"),
]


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
        cells = (column.astype(f"{kind}8[us]") if (kind := kind_of(column)) else column).tolist()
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

    @classmethod
    def restored(cls, name: str, values: Any) -> "Categories":
        require(isinstance(values, list) and len(set(values)) == len(values), "categories")
        return cls(name, values)

    @cached_property
    def _code_of(self) -> dict[Any, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def _value_of_folded(self) -> dict[str, Any]:
        folded = [str(value).strip().casefold() for value in self.values]
        counts = Counter(folded)
        return {
            text: value
            for text, value in zip(folded, self.values, strict=True)
            if counts[text] == 1
        }

    def meant_by(self, cell: str) -> Any:
        """The one value that a file's cell spells, in any letter case; or else the cell."""
        return cell if cell in self._code_of else self._value_of_folded.get(cell.casefold(), cell)

    def kind_in_files(self) -> str:
        for types, kind in _KINDS_IN_FILES:
            if self.values and all(isinstance(value, types) for value in self.values):
                return kind
        return "text"

    def encode(self, column: Coded) -> Array:
        code_of = self._code_of
        codes = [*(code_of.get(value, UNSEEN) for value in column.values), np.nan]
        encoded: Array = np.array(codes, np.float32 if len(code_of) < 2**24 else float)[
            column.codes
        ]
        return encoded

    def including(self, values: list[Any]) -> "Categories":
        """With any new values at the end, so that the others keep their codes."""
        return Categories(self.name, list(dict.fromkeys([*self.values, *values])))


def is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def is_gap(column: Array) -> Array:
    """For numbers, dates, and object arrays whose missing cells are None or NaN."""
    gaps: Array = column != column
    return gaps | np.equal(column, np.array(None)) if column.dtype == object else gaps
