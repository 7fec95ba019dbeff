"""Numbers as people write them: with a decimal point or comma, and perhaps groups of thousands."""

import re
from collections.abc import Iterable

import polars as pl

# Missing, in a column of numbers or dates alone.
NOT_AVAILABLE = ["na", "n/a", "#n/a", "nan", "null"]

# In place of a decimal mark that is still unknown, in a file with semicolons. Those mostly come
# from where 1.200 means 1200.
DOUBTFUL = "?"

_GAPS = " '\u2019\u00a0\u202f"
_CLEAR_LEAD = 100
_OTHER = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:[{_OTHER[mark]}{_GAPS}][0-9]{{3}})+"
    return f"^[-+\u2212]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


_PATTERNS = {mark: re.compile(_pattern(mark)) for mark in ".,"}


def looks_like_number(cell: str) -> bool:
    return bool(_PATTERNS["."].match(cell) or _PATTERNS[","].match(cell))


def decimal_mark_of(cells: Iterable[str], is_doubtful: bool) -> str | None:
    """The mark that most different cells need. 1,234 tells nothing, nor does 1.234 if in doubt."""
    votes = {".": 0.0, ",": 0.0}
    for cell in dict.fromkeys(cells):
        if min(votes.values()) < 1 and max(votes.values()) > _CLEAR_LEAD:
            break
        if "." not in cell and "," not in cell:
            continue
        marks = [mark for mark, pattern in _PATTERNS.items() if pattern.match(cell)]
        if len(marks) == 1:
            votes[marks[0]] += 1
        elif marks and "." in cell and not is_doubtful:
            votes["."] += 1e-9
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def is_number(cells: pl.Series) -> pl.Series:
    """Under either decimal mark."""
    is_plain = cells.cast(pl.Float64, strict=False).is_not_null()
    if is_plain.sum() == cells.count():
        return is_plain
    return is_plain | cells.str.contains(f"{_pattern('.')}|{_pattern(',')}").fill_null(False)


def in_plain_digits(cells: pl.Series, mark: str) -> pl.Series:
    """Spelt as a program would; null where a cell is no number under that decimal mark."""
    is_plain = cells.cast(pl.Float64, strict=False).is_not_null()
    if mark == ",":
        is_plain &= ~cells.str.contains(".", literal=True).fill_null(True)
    if is_plain.sum() == cells.count():
        return cells
    marks = [*_GAPS, _OTHER[mark], mark, "\u2212"]
    plain = cells.str.replace_many(marks, [""] * (len(marks) - 2) + [".", "-"])
    is_right = cells.str.contains(_pattern(mark))
    return pl.select(pl.when(is_right).then(plain).when(is_plain).then(cells)).to_series()
