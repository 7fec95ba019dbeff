"""What the start of a delimited file shows: its separator, and where its header and rows begin."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import mode

import polars as pl

from fastml.io.tables._header import is_short_header, split_header
from fastml.io.tables._numbers import AMBIGUOUS, decimal_mark_of
from fastml.io.tables._records import Block
from fastml.io.tables._sample import are_plain_numbers, is_whole, sample
from fastml.io.tables._separator import find_separator
from fastml.io.tables._source import Dialect, HeaderHints, TableError, default_names


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    has_header: bool
    has_row_names: bool  # in a first column that the header leaves out, as R writes it
    first_line: int  # the line on which the rows start
    decimal: str | None
    # For columns whose first cells are all numbers as a program writes them: Int64 or Float64.
    plain_numbers: dict[str, pl.DataType]


def find_layout(start: bytes, dialect: Dialect, hints: HeaderHints) -> Layout:
    # The sample is some hundreds of lines, or a few long ones.
    end = start.find(b"\n", max(2**16, 12 * start.find(b"\n")))
    block = Block(1, start[: end + 1] if end > 0 else start)
    separator = dialect.separator
    if excel := re.match(rb'"?sep=([ -~\t])"?\n', start):
        block, separator = Block(2, block.text[excel.end() :]), separator or excel[1].decode()
    quoting = dialect.quoting is not False
    separator = separator or find_separator(block, quoting, hints.names)
    records = sample(block, separator, quoting, dialect.missing)
    if not records:
        raise TableError("the file is empty")
    # A separator at the end of every line adds no column.
    usual = mode(len(each.cells) for each in reversed(records))
    width = min(usual, max(len(each.filled()) for each in records))
    header, rows = split_header(records, width, dialect.header, hints)

    has_row_names = False
    if header is None:
        names = default_names(width)
        first_line = block.first_line if rows[0] is records[0] else rows[0].line
    else:
        first_line = header.next_line
        count = max(len(header.filled()), width if rows else 0)
        cells = [cell.strip() for cell in header.verbatim[:count]]
        if cells[0] == "#" and len(cells) == width + 1:  # as NumPy writes a header
            cells = cells[1:]
        if has_row_names := is_short_header(header, rows, width):
            cells = ["", *cells]
        names = _distinct_names(cells)
    is_ambiguous = separator == ";" or hints.decimal == ","
    decimal = (
        dialect.decimal
        or decimal_mark_of((cell for row in rows for cell in row.cells), is_ambiguous)
        or (AMBIGUOUS if is_ambiguous else None)
    )
    columns = zip(names, zip(*(row.cells for row in rows), strict=False), strict=False)
    numbers: dict[str, pl.DataType] = {
        name: pl.Int64() if all(map(is_whole, filter(None, cells))) else pl.Float64()
        for name, cells in columns
        if are_plain_numbers(cells)
    }
    return Layout(separator, names, bool(header), has_row_names, first_line, decimal, numbers)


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
