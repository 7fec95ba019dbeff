"""What the start of a delimited file shows: its separator, and where its header and rows begin."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise

from fastml._errors import Option
from fastml.io.tables._dates import looks_like_date
from fastml.io.tables._missing import is_placeholder
from fastml.io.tables._numbers import AMBIGUOUS, decimal_mark_of, looks_like_number
from fastml.io.tables._records import Block, Record
from fastml.io.tables._source import Dialect, HeaderHints, TableError, default_names, numbered_apart

# A comma comes late because it may be a decimal mark.
_SEPARATORS = "\t;|, "
_SAMPLE_RECORDS, _SAMPLE_CELLS, _MAX_TITLE_ROWS = 200, 5000, 30
_PLAIN_NUMBERS = re.compile(
    r"(?:(?:-?+[0-9]++(?:\.[0-9]++(?:[eE][-+]?[0-9]++)?+|[eE][-+][0-9]++)?+)?+\0)*+"
)
_PASS_HEADER = "pass ", Option("header", True), " or ", Option("header", False)


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    has_header: bool
    has_row_names: bool  # in a first column that the header leaves out, as R writes it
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
    quoting = dialect.quoting is not False
    separator = separator or _separator(block, quoting)
    records = _sample(block, separator, quoting, dialect.missing)
    if not records:
        raise TableError("the file is empty")
    width = _usual_width(records)
    at = _header_position(records, width, dialect.header, hints)

    has_row_names = False
    if at is None:
        names, rows = default_names(width), _without_header(records, width, dialect.header)
        first_line = block.first_line if rows[0] is records[0] else rows[0].line
    else:
        rows, first_line = records[at + 1 :], records[at].next_line
        header = next(
            each for each in block.records(separator, quoting) if each.line == records[at].line
        )
        cells = header.cells[: max(len(header.filled()), width if rows else 0)]
        if cells[0] == "#" and len(cells) == width + 1:  # as NumPy writes a header
            cells = cells[1:]
        if has_row_names := _is_short_header(header, rows, width):
            cells = ["", *cells]
        names = [cell or name for cell, name in zip(cells, default_names(len(cells)), strict=True)]
        names = numbered_apart(names)
    is_ambiguous = separator == ";" or hints.decimal == ","
    decimal = (
        dialect.decimal
        or decimal_mark_of((cell for row in rows for cell in row.cells), is_ambiguous)
        or (AMBIGUOUS if is_ambiguous else None)
    )
    columns = zip(names, zip(*(row.cells for row in rows), strict=False), strict=False)
    numbers: dict[str, type] = {
        name: int if all(map(_is_whole, filter(None, cells))) else float
        for name, cells in columns
        if _are_plain_numbers(cells)
    }
    return Layout(separator, names, at is not None, has_row_names, first_line, decimal, numbers)


def _sample(
    block: Block, separator: str, quoting: bool, missing: Collection[str] = ()
) -> list[Record]:
    """The first records that are not empty, with "?" for the `missing` marks."""
    count = (
        _SAMPLE_CELLS * (block.text.count(b"\n") + 1) // (block.text.count(separator.encode()) + 1)
    )
    filled = (each for each in block.records(separator, quoting) if any(each.cells))
    words = {mark: "?" for mark in missing if _is_word(mark)}
    return [
        each._replace(cells=list(map(words.get, each.cells, each.cells))) if words else each
        for each in islice(filled, min(max(count, 10), _SAMPLE_RECORDS))
    ]


def _separator(block: Block, quoting: bool) -> str:
    """The separator under which the most rows have the same width."""
    fits: dict[str, float] = {}
    tables: dict[str, tuple[list[Record], int]] = {}
    has_decimal_commas = False
    for mark in _SEPARATORS:
        with suppress(TableError):
            records = _sample(block, mark, quoting) if mark.encode() in block.text else []
            widths = [len(each.filled() if mark == " " else each.cells) for each in records]
            width, count = max(Counter(widths).items(), key=lambda pair: pair[::-1], default=(1, 0))
            # Spaces also stand between the words of one column's text.
            if width > 1 and (mark != " " or (not fits and _typed_columns(records, width))):
                fits[mark] = count / len(records) - 0.1 * (mark == "," and has_decimal_commas)
                tables[mark] = records, width
                cells = (cell for each in records if mark != "," for cell in each.cells)
                has_decimal_commas |= any("," in cell and looks_like_number(cell) for cell in cells)
    tied = [mark for mark in fits if fits[mark] == max(fits.values())] or [","]
    if "," in fits and tied == [","] and re.fullmatch(rb"[^,\n]+\n(-?\d+(,\d+)?\n)+", block.text):
        raise TableError(
            "the commas may part cells or mark decimals: pass ", Option("separator", ","), " or ';'"
        )
    # Text seldom holds tabs, so they win a tie.
    if len(tied) == 1 or tied[0] == "\t":
        return tied[0]
    typed = [mark for mark in tied if _typed_columns(*tables[mark])]
    if len(typed) == 1 and all(tables[typed[0]][1] > tables[m][1] for m in tied if m != typed[0]):
        return typed[0]
    options = Option("separator", tied[0]), " or ", Option("separator", tied[1])
    raise TableError(f"either {tied[0]!r} or {tied[1]!r} may part the cells: pass ", *options)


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
    return not (_is_value(cell) or not cell or is_placeholder(cell))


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
                " to take it as a row, or ",
                Option("header", True),
                " as the names of all columns but the first",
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
    is_named = words_in(first) and not has_values(first)
    may_be_named = not is_named and _may_be_names(first, below, typed)
    if at and not is_named and _is_short_header(records[at - 1], records[at:], width):
        is_title = may_be_named or (not typed and width == 2)
        if header and not is_title:
            return at - 1
        if not is_title:
            return None  # `_without_header` asks what the short line is
    if header or is_named:
        return at
    has_category = any(cell in hints.categories for cell in filter(_is_word, first.cells))
    if words_in(first) or (may_be_named and not has_category):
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


def _is_short_header(header: Record, rows: list[Record], width: int) -> bool:
    """Whether it stands right above distinct row names, and has a name for every other column."""
    return (
        bool(rows)
        and len(header.cells) == width - 1
        and rows[0].line == header.next_line
        and not header.cells[0].startswith("#")
        and len({row.cells[0] for row in rows}) == len(rows)
    )


def _may_be_names(first: Record, below: list[Record], typed: list[int]) -> bool:
    """Whether a row's values are unlike those below, as years, dates or counts over columns are."""
    rows = [row.cells for row in below if len(row.cells) >= len(first.cells)]
    typed = [j for j in typed if j < len(first.cells) and _is_value(first.cells[j])]
    if not rows or not typed:
        return False
    names = [first.cells[j] for j in typed]
    columns = [[row[j] for row in rows if _is_value(row[j])] for j in typed]
    for looks_like in (looks_like_date, _is_year):
        unlike = [
            bool(looks_like(name) and cells and not any(map(looks_like, cells)))
            for name, cells in zip(names, columns, strict=True)
        ]
        if all(unlike) or sum(unlike) > 1 or (looks_like is looks_like_date and any(unlike)):
            return True

    if (steps := _rising_steps(names)) is None:
        return False
    start = float(names[0])
    is_count = len(set(steps)) == 1 and (
        len(names) > 3
        or (len(names) == 3 and (start == 0 or start >= 100))
        or (names == ["0", "1"] and not all(map(list.__contains__, columns, names)))
    )
    if is_count and _rising_steps([rows[0][j] for j in typed]) != steps:
        return True
    if not all(map(str.isdecimal, names)) or (len(names) == 1 and start):
        return False
    are_over_fractions = any(cells and not any(map(_is_whole, cells)) for cells in columns)
    labels = (Counter(row[j] for row in rows) for j in range(len(first.cells)))
    names_a_label = any(
        _is_word(cell) and cell not in counts and 10 * len(counts) <= len(rows)
        for cell, counts in zip(first.cells, labels, strict=True)
    )
    return are_over_fractions or names_a_label


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch("(18|19|20)[0-9][0-9]", cell))


def _is_whole(cell: str) -> bool:
    return cell.lstrip("-").isdecimal()


def _rising_steps(cells: list[str]) -> list[float] | None:
    """The steps from each number to the next, if all go up."""
    with suppress(ValueError):
        steps = [round(high - low, 6) for low, high in pairwise(map(float, cells))]
        if all(step > 0 for step in steps):
            return steps
    return None
