"""The first records of a delimited file, and what their cells look like."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

from fastml.io.tables._dates import DATE
from fastml.io.tables._missing import is_placeholder
from fastml.io.tables._numbers import looks_like_number
from fastml.io.tables._records import Block, Record

_MAX_RECORDS, _MAX_CELLS = 200, 5000
_PLAIN_NUMBERS = re.compile(
    r"(?:(?:-?+[0-9]++(?:\.[0-9]++(?:[eE][-+]?[0-9]++)?+|[eE][-+][0-9]++)?+)?+\0)*+"
)


def sample(
    block: Block, separator: str, quoting: bool, missing: Collection[str] = ()
) -> list[Record]:
    """The first records that are not empty, with "?" for the `missing` marks."""
    count = _MAX_CELLS * (block.text.count(b"\n") + 1) // (block.text.count(separator.encode()) + 1)
    filled = (each for each in block.records(separator, quoting) if any(each.cells))
    records = list(islice(filled, min(max(count, 10), _MAX_RECORDS)))
    if words := set(filter(is_word, missing)):
        for each in records:
            each.cells[:] = ["?" if cell in words else cell for cell in each.cells]
    return records


def is_value(cell: str) -> bool:
    return looks_like_number(cell) or bool(DATE.match(cell)) or cell.lower() in ("true", "false")


def is_word(cell: str) -> bool:
    return not (is_value(cell) or not cell or is_placeholder(cell))


def is_whole(cell: str) -> bool:
    return cell.lstrip("-").isdecimal()


def are_plain_numbers(cells: Sequence[str]) -> bool:
    """Whether all cells are empty or numbers as a program writes them, and not all are empty."""
    return any(cells) and bool(_PLAIN_NUMBERS.fullmatch("\0".join(cells) + "\0"))


def typed_columns(records: list[Record], width: int) -> list[int]:
    """The columns that mostly hold numbers, dates or booleans, below the first record."""
    rows = [each.cells for each in records[1:] or records if len(each.filled()) > 1 or width == 1]
    columns = ([row[j] for row in rows if j < len(row)] for j in range(width))
    return [
        j
        for j, cells in enumerate(columns)
        if are_plain_numbers(cells) or sum(map(is_value, cells)) >= max(sum(map(is_word, cells)), 1)
    ]
