"""What the start of a delimited file shows: its separator, and where its header and rows begin."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from fastml._errors import Option
from fastml.io.tables._dates import looks_like_date
from fastml.io.tables._numbers import AMBIGUOUS, NOT_AVAILABLE, decimal_mark_of, looks_like_number
from fastml.io.tables._records import Block, Record
from fastml.io.tables._source import Dialect, HeaderHints, TableError, check_unique, default_names

# A comma comes late because it may be a decimal mark.
_SEPARATORS = "\t;|, "
_SAMPLE_RECORDS, _SAMPLE_CELLS, _MAX_TITLE_ROWS = 200, 5000, 30
_PLAIN_NUMBERS = re.compile(r"(?:(?:-?+[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]++)?+)?+\0)*+")
_PASS_HEADER = "pass ", Option("header", True), " or ", Option("header", False)


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    has_header: bool
    first_line: int  # the line on which the rows start
    decimal: str | None
    # For columns whose first cells are all numbers as a program writes them: int or float.
    plain_numbers: dict[str, type]


def find_layout(start: bytes, dialect: Dialect, hints: HeaderHints) -> Layout:
    # The sample is some hundreds of lines, or a few long ones.
    end = start.find(b"\n", max(2**16, 12 * start.find(b"\n")))
    block = Block(1, start[: end + 1] if end > 0 else start)
    separator = dialect.separator
    if excel := re.match(rb'"?sep=([ -~\t])"?\n', start):
        block, separator = Block(2, block.text[excel.end() :]), separator or excel[1].decode()
    separator = separator or _separator(block)
    records = _sample(block, separator)
    if not records:
        raise TableError("the file is empty")
    width = _usual_width(records)
    at = _header_position(records, width, dialect.header, hints)

    if at is None:
        names, rows = default_names(width), _without_header(records, width, dialect.header)
        first_line = rows[0].line
    else:
        header, rows = records[at], records[at + 1 :]
        cells = header.cells[: max(len(header.filled()), width if rows else 0)]
        if cells[0] == "#" and len(cells) == width + 1:  # as NumPy writes a header
            cells = cells[1:]
        names = [cell or name for cell, name in zip(cells, default_names(len(cells)), strict=True)]
        first_line = header.line + 1 + sum(cell.count("\n") for cell in header.cells)
        first_line = rows[0].line if rows else first_line
        check_unique(names)
    is_ambiguous, sample = separator == ";", (cell for row in rows for cell in row.cells)
    decimal = (
        dialect.decimal
        or decimal_mark_of(sample, is_ambiguous)
        or (AMBIGUOUS if is_ambiguous else None)
    )
    columns = zip(names, zip(*(row.cells for row in rows), strict=False), strict=False)
    numbers: dict[str, type] = {
        name: int if all(cell.lstrip("-").isdecimal() for cell in filter(None, cells)) else float
        for name, cells in columns
        if _are_plain_numbers(cells)
    }
    return Layout(separator, names, at is not None, first_line, decimal, numbers)


def _sample(block: Block, separator: str) -> list[Record]:
    count = (
        _SAMPLE_CELLS * (block.text.count(b"\n") + 1) // (block.text.count(separator.encode()) + 1)
    )
    return list(islice(block.records(separator), min(max(count, 10), _SAMPLE_RECORDS)))


def _separator(block: Block) -> str:
    """The separator under which the most rows have the same width."""
    fits: dict[str, float] = {}
    has_decimal_commas = False
    for mark in _SEPARATORS:
        with suppress(TableError):
            records = _sample(block, mark) if mark.encode() in block.text else []
            widths = [len(each.filled() if mark == " " else each.cells) for each in records]
            width, count = max(Counter(widths).items(), key=lambda pair: pair[::-1], default=(1, 0))
            # Spaces also stand between the words of one column's text.
            if width > 1 and (mark != " " or (not fits and _typed_columns(records, width))):
                fits[mark] = count / len(records)
                cells = (cell for each in records if mark != "," for cell in each.cells)
                has_decimal_commas |= any("," in cell and looks_like_number(cell) for cell in cells)
    best = max(
        fits, key=lambda mark: fits[mark] - 0.1 * (mark == "," and has_decimal_commas), default=","
    )
    if best == "," and re.fullmatch(rb"[^,\n]+\n(-?\d+(,\d+)?\n)+", block.text) and best in fits:
        raise TableError(
            "the commas may part cells or mark decimals: pass ", Option("separator", ","), " or ';'"
        )
    return best


def _usual_width(records: list[Record]) -> int:
    """A separator at the end of every line adds no column."""
    usual = Counter(len(each.cells) for each in reversed(records)).most_common(1)[0][0]
    return min(usual, max(len(each.filled()) for each in records))


def _are_plain_numbers(cells: Sequence[str]) -> bool:
    """Whether all cells are empty or numbers as a program writes them, and not all are empty."""
    return any(cells) and bool(_PLAIN_NUMBERS.fullmatch("\0".join(cells) + "\0"))


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell) or cell.lower() in ("true", "false")


def _is_word(cell: str) -> bool:
    return not (_is_value(cell) or cell in ("", "?") or cell.lower() in NOT_AVAILABLE)


def _typed_columns(records: list[Record], width: int) -> list[int]:
    """The columns that mostly hold numbers or dates, below the first row."""
    rows = [each.cells for each in records[1:] or records if len(each.filled()) > 1 or width == 1]
    columns = ([row[j] for row in rows if j < len(row)] for j in range(width))
    return [
        j
        for j, cells in enumerate(columns)
        if _are_plain_numbers(cells)
        or sum(map(_is_value, cells)) >= max(sum(map(_is_word, cells)), 1)
    ]


def _below_titles(records: list[Record], width: int) -> list[Record]:
    """The records after any titles. In doubt a row is data, so that a bad one is reported."""
    for i, record in enumerate(records[:_MAX_TITLE_ROWS]):
        filled = record.filled()
        is_title = len(record.cells) < width or (
            len(filled) == 1 < width and _typed_columns(records, width) != []
        )
        if not (is_title and _is_word(filled[0])):
            return records[i:]
    return records


def _without_header(records: list[Record], width: int, header: bool | None) -> list[Record]:
    """With no header below it, a line of several cells may as well be a row as a title."""
    rows = _below_titles(records, width)
    for i, record in enumerate(records[: len(records) - len(rows)]):
        if len(record.cells) > 1 and not record.cells[0].startswith("#"):
            if header is False:
                return records[i:]
            raise TableError(
                f"line {record.line} may be a title, a short header or a row: remove or complete "
                "it, or pass ",
                Option("header", False),
                " to take it as a row",
            )
    return rows


def _header_position(
    records: list[Record], width: int, header: bool | None, hints: HeaderHints
) -> int | None:
    if header is False:
        return None
    wanted = {name.strip().casefold() for name in hints.names}
    for i, record in enumerate(records[:_MAX_TITLE_ROWS] if wanted else ()):
        found = wanted.intersection(cell.casefold() for cell in record.cells)
        # A row of data may hold the numbers that name some columns.
        if 2 * len(found) > len(wanted) and (found == wanted or any(map(_is_word, found))):
            return i

    rest = _below_titles(records, width)
    at, typed = len(records) - len(rest), _typed_columns(rest, width)

    def words_in(record: Record) -> int:
        return sum(_is_word(record.cells[j]) for j in typed if j < len(record.cells))

    def has_values(record: Record) -> bool:
        return any(_is_value(record.cells[j]) for j in typed if j < len(record.cells))

    # Above the numbers, the last row of words is the header, and any others are titles.
    while (
        at + 1 < len(records)
        and words_in(records[at + 1]) > (len(typed) > 1)
        and not has_values(records[at + 1])
    ):
        if sum(map(bool, records[at].cells)) >= width - (width > 2):
            lines = f"{records[at].line} and {records[at + 1].line}"
            raise TableError(f"lines {lines} both look like a header: remove one")
        at += 1
    first, below = records[at], records[at + 1 :]
    if header or (words_in(first) and not has_values(first)):
        return at
    if words_in(first) or _are_numbered(first, below):
        cells = [first.cells[j] for j in typed if j < len(first.cells)]
        word = next(filter(_is_word, cells), cells[0])
        raise TableError(
            f"line {first.line}, with {word!r:.40}, may be a header or a row: ", *_PASS_HEADER
        )
    if typed or any(cell in hints.categories for cell in first.cells):
        return None

    repeats = sum(
        any(row.cells[j : j + 1] == [cell] for row in below)
        for j, cell in enumerate(first.cells[:width])
        if cell
    )
    if 0 < 2 * repeats < width:
        raise TableError(f"line {first.line} may be a header or a row: ", *_PASS_HEADER)
    return None if repeats else at


def _are_numbered(first: Record, below: list[Record]) -> bool:
    """Whether the row alone counts up from 0 or through years, as names of columns may."""

    def start_of_count(record: Record) -> int | None:
        numbers = [int(cell) for cell in record.cells if re.fullmatch("[0-9]{1,4}", cell)]
        counts = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        return numbers[0] if counts else None

    start = start_of_count(first)
    is_start = start is not None and (start == 0 or 1900 <= start <= 2100)
    return is_start and bool(below) and start_of_count(below[0]) is None
