"""The character that parts a delimited file's cells."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from fastml._errors import Option
from fastml.io.tables._numbers import looks_like_number
from fastml.io.tables._records import Block, Record
from fastml.io.tables._sample import sample, typed_columns
from fastml.io.tables._source import TableError

_TIME_COLUMN = re.compile(r"\s*\S+( days?)? \+?\d\d?:\d\d\S*( [AP]M)?\n")


def find_separator(block: Block, quoting: bool, names: Sequence[str]) -> str:
    """The one under which the most records have one width. `names` are a model's columns."""
    samples = {mark: _sample_under(mark, block, quoting) for mark in "\t;|,"}
    shares = {mark: _usual_width([len(r.cells) for r in each])[1] for mark, each in samples.items()}
    cells = (cell for mark in "\t;|" if shares[mark] for r in samples[mark] for cell in r.cells)
    if any("," in cell and looks_like_number(cell) for cell in cells):
        shares[","] -= 0.1  # decimal commas would part the cells too

    tied = [mark for mark, share in shares.items() if share == max(shares.values()) > 0]
    if not tied:
        return " " if _is_parted_by_spaces(block, quoting, names) else ","
    if tied == [","] and re.fullmatch(rb"[^,\n]+\n(-?\d+(,\d+)?\n)+", block.text):
        problem = "the commas may part cells or mark decimals: pass "
        raise TableError(problem, Option("separator", ","), " or ';'")
    if len(tied) > 1 and tied[0] != "\t":  # text seldom holds tabs, so they win a tie
        options = Option("separator", tied[0]), " or ", Option("separator", tied[1])
        raise TableError(f"either {tied[0]!r} or {tied[1]!r} may part the cells: pass ", *options)
    return tied[0]


def _sample_under(mark: str, block: Block, quoting: bool) -> list[Record]:
    with suppress(TableError):
        return sample(block, mark, quoting) if mark.encode() in block.text else []
    return []


def _usual_width(widths: list[int]) -> tuple[int, float]:
    """The commonest width, and the share that has it, which is 0 for a single column."""
    width, count = max(Counter(widths).items(), key=lambda pair: pair[::-1], default=(1, 0))
    return width, count / len(widths) if width > 1 else 0


def _is_parted_by_spaces(block: Block, quoting: bool, names: Sequence[str]) -> bool:
    """Spaces also stand within one column's text or times, and within a model's only name."""
    first, _, rest = block.text.decode(errors="ignore").partition("\n")
    if [first] == list(names) or (" " not in first and _TIME_COLUMN.match(rest)):
        return False
    records = _sample_under(" ", block, quoting)
    width, _ = _usual_width([len(each.filled()) for each in records])
    return width > 1 and bool(typed_columns(records, width))
