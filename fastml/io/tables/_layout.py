"""What the start of a delimited file shows: its separator, and where its header and rows begin."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import mode

from fastml._errors import Option
from fastml.io.tables._dates import DATE
from fastml.io.tables._missing import is_placeholder
from fastml.io.tables._numbers import AMBIGUOUS, decimal_mark_of, looks_like_number
from fastml.io.tables._records import Block, Record
from fastml.io.tables._source import Dialect, HeaderHints, TableError, default_names

# A comma comes late because it may be a decimal mark.
_SEPARATORS = "\t;|, "
_SAMPLE_RECORDS, _SAMPLE_CELLS, _MAX_TITLE_ROWS = 200, 5000, 30
_PLAIN_NUMBERS = re.compile(
    r"(?:(?:-?+[0-9]++(?:\.[0-9]++(?:[eE][-+]?[0-9]++)?+|[eE][-+][0-9]++)?+)?+\0)*+"
)
_TIME_COLUMN = re.compile(r"\s*\S+( days?)? \+?\d\d?:\d\d\S*( [AP]M)?\n")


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
    separator = separator or _separator(block, quoting, hints.names)
    records = _sample(block, separator, quoting, dialect.missing)
    if not records:
        raise TableError("the file is empty")
    # A separator at the end of every line adds no column.
    usual = mode(len(each.cells) for each in reversed(records))
    width = min(usual, max(len(each.filled()) for each in records))
    at = _header_position(records, width, dialect.header, hints)

    has_row_names = False
    if at is None:
        names, rows = default_names(width), _without_header(records, width, dialect.header)
        first_line = block.first_line if rows[0] is records[0] else rows[0].line
    else:
        header, rows, first_line = records[at], records[at + 1 :], records[at].next_line
        count = max(len(header.filled()), width if rows else 0)
        cells = [cell.strip() for cell in header.verbatim[:count]]
        if cells[0] == "#" and len(cells) == width + 1:  # as NumPy writes a header
            cells = cells[1:]
        if has_row_names := _is_short_header(header, rows, width):
            cells = ["", *cells]
        names = _distinct_names(cells)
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
        each._replace(cells=list(map(words.get, each.cells, each.cells, strict=True)))
        if words
        else each
        for each in islice(filled, min(max(count, 10), _SAMPLE_RECORDS))
    ]


def _separator(block: Block, quoting: bool, names: Sequence[str]) -> str:
    """The separator under which the most rows have the same width."""
    fits: dict[str, float] = {}
    tables: dict[str, tuple[list[Record], int]] = {}
    has_decimal_commas = False
    # Spaces part nothing in one column of times, or below the only name of a model.
    first, _, rest = block.text.decode(errors="ignore").partition("\n")
    is_one_column = [first] == list(names) or (" " not in first and _TIME_COLUMN.match(rest))
    for mark in _SEPARATORS[:-1] if is_one_column else _SEPARATORS:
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


def _distinct_names(cells: list[str]) -> list[str]:
    """A repeated name becomes name.1, name.2 and so on, as in pandas."""
    names = [cell or name for cell, name in zip(cells, default_names(len(cells)), strict=True)]
    taken, counts = set(names), Counter[str]()
    for j, name in enumerate(names.copy()):
        while counts[name] and names[j] in taken:
            names[j] = f"{name}.{counts[name]}"
            counts[name] += names[j] in taken
        counts[name] += 1
        taken.add(names[j])
    return names


def _are_plain_numbers(cells: Sequence[str]) -> bool:
    """Whether all cells are empty or numbers as a program writes them, and not all are empty."""
    return any(cells) and bool(_PLAIN_NUMBERS.fullmatch("\0".join(cells) + "\0"))


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or bool(DATE.match(cell)) or cell.lower() in ("true", "false")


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


def _count_titles(records: list[Record], width: int) -> int:
    """In doubt a line is no title, so that a bad row is reported."""
    for i, record in enumerate(records[:_MAX_TITLE_ROWS]):
        filled = record.filled()
        is_lone = len(filled) == 1 < width and _typed_columns(records, width)
        if not ((len(record.cells) < width or is_lone) and _is_word(filled[0])):
            return i
    return 0


def _without_header(records: list[Record], width: int, header: bool | None) -> list[Record]:
    """With no header below it, a line of several cells may as well be a row as a title."""
    count = _count_titles(records, width)
    for i, record in enumerate(records[:count]):
        if len(record.cells) > 1 and not record.cells[0].startswith("#"):
            if header is False:
                return records[i:]
            problem = "may be a title, a short header or a row: remove or complete it, or pass "
            options = Option("header", False), " for a row, or ", Option("header", True)
            names = " for the names of all columns but the first"
            raise TableError(f"line {record.line} {problem}", *options, names)
    return records[count:]


def _header_position(
    records: list[Record], width: int, header: bool | None, hints: HeaderHints
) -> int | None:
    if header is False:
        return None
    if (named := _position_of_names(records, width, hints.names)) is not None:
        return named
    at = _count_titles(records, width)
    typed = _typed_columns(records[at:], width)
    # Above the numbers, the last row of words is the header, and any others are titles.
    for above, record in pairwise(records[at:]):
        cells = record.at(typed)
        if any(map(_is_value, cells)) or sum(map(_is_word, cells)) < 1 + (len(typed) > 1):
            break
        if sum(map(bool, above.cells)) >= width - (width > 2):
            lines = f"{above.line} and {record.line}"
            raise TableError(f"lines {lines} both look like a header: remove one")
        at += 1
    is_header = _is_header(records[at], records[at + 1 :], width, typed, hints)
    may_be_row = is_header is False if typed else width > 2
    if at and may_be_row and _is_short_header(records[at - 1], records[at:], width):
        return at - 1 if header else None  # `_without_header` asks what the short line is
    if is_header is None and not header:
        cells = records[at].at(typed) or records[at].cells
        line, cell = records[at].line, next(filter(_is_word, cells), cells[0])
        options = Option("header", True), " or ", Option("header", False)
        raise TableError(
            f"line {line}, with {cell!r:.40}, may be a header or a row: pass ", *options
        )
    return at if header or is_header else None


def _is_header(
    first: Record, below: list[Record], width: int, typed: list[int], hints: HeaderHints
) -> bool | None:
    """None if it may be a header or a row."""
    if _numbers_the_columns(first, below, hints.width):
        return True
    if any(map(_is_word, first.at(typed))):
        return None if any(map(_is_value, first.at(typed))) else True
    if any(cell in hints.categories for cell in first.cells if not typed or _is_word(cell)):
        return False
    if typed:
        return None if _may_be_names(first, below, typed) else False
    # In a table of text, a row's cells mostly come again below it, and a header's do not.
    repeats = sum(
        any(row.at([j]) == [cell] for row in below) for j, cell in enumerate(first.cells) if cell
    )
    return None if 0 < 2 * repeats < width else not repeats


def _position_of_names(records: list[Record], width: int, names: Sequence[str]) -> int | None:
    """Of the line that holds most of a model's names."""
    wanted = [name.strip().casefold() for name in names]
    unique, is_below_values = set(wanted), False
    for i, record in enumerate(records[:_MAX_TITLE_ROWS] if names else ()):
        found = [cell for cell in map(str.casefold, record.cells) if cell in unique]
        # A row may hold the numbers that name the columns, above all if they count from 0.
        is_no_row = not is_below_values and (found == wanted or "0" not in unique)
        if 2 * len(set(found)) > len(unique) and (is_no_row or any(map(_is_word, found))):
            return i
        is_below_values |= len(record.filled()) >= width and any(map(_is_value, record.cells))
    return None


def _numbers_the_columns(first: Record, below: list[Record], width: int) -> bool:
    """Whether it is pandas' header 0, 1, 2... for a model of this width, and could be no row."""
    names = list(map(str, range(width)))
    if width < 2 or names not in (first.cells[:width], first.cells[-width:]) or not below:
        return False
    has_corner = len(first.cells) > width and not first.cells[0]
    has_fractions = all(sum("." in cell for cell in row.cells) >= width for row in below)
    return has_corner or has_fractions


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
    names, columns = first.at(typed), list(zip(*rows, strict=False))
    forms = [set(map(_form, filter(_is_value, columns[j]))) for j in typed]
    unlike = [
        own for own, seen in zip(map(_form, names), forms, strict=True) if seen and own not in seen
    ]
    is_over_dates = {"date"} in forms and not any(map(DATE.match, names))
    if "date" in unlike or is_over_dates or unlike.count("year") >= min(len(names), 2):
        return True
    steps = _steps(names)
    if min(steps, default=names == ["0"]) <= 0:
        return False
    is_count = len(set(steps)) == 1 and len(names) > (3 if 0 < float(names[0]) < 100 else 2)
    if is_count and _steps([rows[0][j] for j in typed]) != steps:
        return True
    # Rising whole numbers may be names beside a word that a column of few labels never repeats.
    has_stranger = any(
        cell not in cells
        and (10 * len(set(cells)) <= len(rows) if _is_word(cell) else names == ["0", "1"])
        for cell, cells in zip(first.cells, columns, strict=False)
    )
    return all(map(str.isdecimal, names)) and (has_stranger or {"fraction"} in forms)


def _form(cell: str) -> str:
    if _is_whole(cell):
        return "year" if re.fullmatch("(18|19|20)[0-9][0-9]", cell) else "whole"
    return "date" if DATE.match(cell) else "fraction"


def _is_whole(cell: str) -> bool:
    return cell.lstrip("-").isdecimal()


def _steps(cells: list[str]) -> list[float]:
    """From each number to the next. There are none unless all are plain numbers."""
    with suppress(ValueError):
        return [round(high - low, 6) for low, high in pairwise(map(float, cells))]
    return []
