"""Small text tables: numbers, then a label in the last column."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastml.io._text import Location, read_text

# A comma comes late because it may be a decimal mark.
_SEPARATORS = "\t;|, "
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_labelled(path: Location, encoding: str) -> tuple[NDArray[np.float64], list[str]]:
    """The numbers and the labels. Empty rows are skipped, and so are a title and a header."""
    try:
        rows = _data_rows(list(StringIO(read_text(path, encoding))))
        has_decimal_comma = any(
            "," in cell and _NUMBER.fullmatch(cell) and not _THOUSANDS.fullmatch(cell)
            for row in rows
            for cell in row.cells[:-1]
        )
        numbers = [_numbers(row, "," if has_decimal_comma else ".") for row in rows]
    except (_TableError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None
    return np.array(numbers), [row.cells[-1] for row in rows]


class _TableError(Exception):
    pass


def _data_rows(lines: list[str]) -> list[_Row]:
    filled = [line for line in lines if line.strip()]
    separator = next(
        (mark for mark in _SEPARATORS if 2 * sum(mark in line for line in filled) > len(filled)),
        ",",
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows = [_Row(reader.line_num, cells) for raw in reader if (cells := _trimmed(raw))]
    if not rows:
        raise _TableError("the file is empty")
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]

    def is_heading(row: _Row) -> bool:
        # Any doubt makes it data, so that a typo in the first row is reported and not skipped.
        numbers = sum(map(bool, map(_NUMBER.fullmatch, row.cells[:-1])))
        return numbers == 0 and not _NUMBER.fullmatch(row.cells[0])

    rows = list(dropwhile(is_heading, rows))
    if not rows or width < 2:
        raise _TableError("no line holds numbers followed by a label")
    for row in rows:
        if len(row.cells) != width:
            raise _TableError(f"line {row.line} has {len(row.cells)} cells, but most have {width}")
    if fraction := next((row for row in rows if _FRACTION.fullmatch(row.cells[-1])), None):
        raise _TableError(f"line {fraction.line} ends in {fraction.cells[-1]}, not in a label")
    return rows


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numbers(row: _Row, decimal_mark: str) -> list[float]:
    other_mark = "." if decimal_mark == "," else ","
    for column, cell in enumerate(row.cells[:-1], 1):
        if not _NUMBER.fullmatch(cell):
            raise _TableError(f"line {row.line}, column {column}: {cell!r:.40} is not a number")
        if other_mark in cell:
            raise _TableError(
                f"line {row.line}, column {column}: the {other_mark!r} in {cell!r} may mark "
                "decimals or thousands; use one decimal mark and no thousands separator"
            )
    return [float(cell.replace(",", ".")) for cell in row.cells[:-1]]
