"""Which of a delimited file's first records are titles, which is the header, and which are rows.

A header has words where the rows have values. Whatever could be either is an error that asks.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from fastml._errors import Option
from fastml.io.tables._dates import DATE
from fastml.io.tables._records import Record
from fastml.io.tables._sample import is_value, is_whole, is_word, typed_columns
from fastml.io.tables._source import HeaderHints, TableError

_MAX_TITLES = 30


def split_header(
    records: list[Record], width: int, header: bool | None, hints: HeaderHints
) -> tuple[Record | None, list[Record]]:
    """The header, if there is one, and the rows. `header` is the user's option."""
    if header is not False and (at := _position_of_names(records, width, hints.names)) is not None:
        return records[at], records[at + 1 :]
    at = _count_short_titles(records, width)
    if header is False:
        return None, records[next(_doubtful_titles(records[:at]), at) :]

    typed = typed_columns(records[at:], width)
    at += _count_wide_titles(records[at:], width, typed)
    first, *below = records[at:]
    is_header = _is_header(first, below, width, typed, hints)
    may_be_row = is_header is False if typed else width > 2
    if at and may_be_row and is_short_header(records[at - 1], records[at:], width):
        if header:
            return records[at - 1], records[at:]
        is_header = False  # the short line is asked about below
    if header or is_header:
        return first, below
    if is_header is None:
        cells = first.at(typed) or first.cells
        problem = f"with {next(filter(is_word, cells), cells[0])!r:.40}, may be a header or a row"
        options = Option("header", True), " or ", Option("header", False)
        raise TableError(f"line {first.line}, {problem}: pass ", *options)
    for i in _doubtful_titles(records[:at]):
        problem = "may be a title, a short header or a row: remove or complete it, or pass "
        options = Option("header", False), " for a row, or ", Option("header", True)
        names = " for the names of all columns but the first"
        raise TableError(f"line {records[i].line} {problem}", *options, names)
    return None, records[at:]


def is_short_header(header: Record, rows: list[Record], width: int) -> bool:
    """Whether it stands right above distinct row names, and has a name for every other column."""
    return (
        bool(rows)
        and len(header.cells) == width - 1
        and rows[0].line == header.next_line
        and not header.cells[0].startswith("#")
        and len({row.cells[0] for row in rows}) == len(rows)
    )


def _position_of_names(records: list[Record], width: int, names: Sequence[str]) -> int | None:
    """Of the record that holds most of a model's names."""
    wanted = [name.strip().casefold() for name in names]
    unique, is_below_values = set(wanted), False
    for i, record in enumerate(records[:_MAX_TITLES] if names else ()):
        found = [cell for cell in map(str.casefold, record.cells) if cell in unique]
        # A row may hold the numbers that name the columns, above all if they count from 0.
        is_no_row = not is_below_values and (found == wanted or "0" not in unique)
        if 2 * len(set(found)) > len(unique) and (is_no_row or any(map(is_word, found))):
            return i
        is_below_values |= len(record.filled()) >= width and any(map(is_value, record.cells))
    return None


def _count_short_titles(records: list[Record], width: int) -> int:
    """Such a title starts with a word, and is too short for a row or has nothing else."""
    for i, record in enumerate(records[:_MAX_TITLES]):
        filled = record.filled()
        is_lone = len(filled) == 1 < width and typed_columns(records, width)
        if not ((len(record.cells) < width or is_lone) and is_word(filled[0])):
            return i
    return 0


def _count_wide_titles(records: list[Record], width: int, typed: list[int]) -> int:
    """Above the values, the last record of words is the header, and any others are titles."""
    for i, (above, record) in enumerate(pairwise(records)):
        cells = record.at(typed)
        if any(map(is_value, cells)) or sum(map(is_word, cells)) < 1 + (len(typed) > 1):
            return i
        if sum(map(bool, above.cells)) >= width - (width > 2):
            lines = f"{above.line} and {record.line}"
            raise TableError(f"lines {lines} both look like a header: remove one")
    return len(records) - 1


def _doubtful_titles(titles: list[Record]) -> Iterator[int]:
    """With no header below it, a title of several cells may as well be a row."""
    return (i for i, r in enumerate(titles) if len(r.cells) > 1 and not r.cells[0].startswith("#"))


def _is_header(
    first: Record, below: list[Record], width: int, typed: list[int], hints: HeaderHints
) -> bool | None:
    """None if it may be a header or a row."""
    if any(map(is_word, first.at(typed))):
        return None if any(map(is_value, first.at(typed))) else True
    if any(cell in hints.categories for cell in first.cells if not typed or is_word(cell)):
        return False
    if typed:
        return None if _may_be_names(first, below, typed) else False
    # In a table of text, a row's cells mostly come again below it, and a header's do not.
    repeats = sum(
        any(row.at([j]) == [cell] for row in below) for j, cell in enumerate(first.cells) if cell
    )
    return None if 0 < 2 * repeats < width else not repeats


def _may_be_names(first: Record, below: list[Record], typed: list[int]) -> bool:
    """Whether its values are unlike those below, as years, dates or counts over columns are."""
    rows = [row.cells for row in below if len(row.cells) >= len(first.cells)]
    typed = [j for j in typed if j < len(first.cells) and is_value(first.cells[j])]
    if not rows or not typed:
        return False
    names, columns = first.at(typed), list(zip(*rows, strict=False))
    forms = [set(map(_form, filter(is_value, columns[j]))) for j in typed]
    unlike = [
        own for own, seen in zip(map(_form, names), forms, strict=True) if seen and own not in seen
    ]
    is_over_dates = {"date"} in forms and not any(map(DATE.match, names))
    if "date" in unlike or is_over_dates or unlike.count("year") >= min(len(names), 2):
        return True

    # Other names rise from column to column: evenly, or else as whole numbers that stand out.
    steps = _steps(names)
    if min(steps, default=names == ["0"]) <= 0:
        return False
    is_even = len(set(steps)) == 1 and len(names) > (3 if 0 < float(names[0]) < 100 else 2)
    if is_even and _steps([rows[0][j] for j in typed]) != steps:
        return True
    has_new_label = any(
        cell not in cells
        and (10 * len(set(cells)) <= len(rows) if is_word(cell) else names == ["0", "1"])
        for cell, cells in zip(first.cells, columns, strict=False)
    )
    return all(map(str.isdecimal, names)) and (has_new_label or {"fraction"} in forms)


def _form(cell: str) -> str:
    if is_whole(cell):
        return "year" if re.fullmatch("(18|19|20)[0-9][0-9]", cell) else "whole"
    return "date" if DATE.match(cell) else "fraction"


def _steps(cells: list[str]) -> list[float]:
    """From each number to the next. There are none unless all are plain numbers."""
    with suppress(ValueError):
        return [round(high - low, 6) for low, high in pairwise(map(float, cells))]
    return []
