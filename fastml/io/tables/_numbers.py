"""Numbers as people write them: with a decimal point or comma, and perhaps groups of thousands."""

import re
from collections.abc import Iterable

import polars as pl

# Stands for a decimal mark that is still unknown in a file with semicolons. Such files mostly come
# from locales where 1.200 means 1200.
AMBIGUOUS = "?"

_GROUP_SEPARATORS = " '\u2019\u00a0\u202f"
_DECISIVE_VOTES = 100
_OTHER = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:[{_OTHER[mark]}{_GROUP_SEPARATORS}][0-9]{{3}})+"
    return f"^[-+\u2212]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


_PATTERNS = {mark: re.compile(_pattern(mark)) for mark in ".,"}


def looks_like_number(cell: str) -> bool:
    return bool(_PATTERNS["."].match(cell) or _PATTERNS[","].match(cell))


def decimal_mark_of(cells: Iterable[str], is_ambiguous: bool) -> str | None:
    """The mark that most different cells need. 1,234 tells nothing, nor does 1.234 if in doubt."""
    votes = {".": 0.0, ",": 0.0}
    for cell in dict.fromkeys(cells):
        if min(votes.values()) < 1 and max(votes.values()) > _DECISIVE_VOTES:
            break
        if "." not in cell and "," not in cell:
            continue
        marks = [mark for mark, pattern in _PATTERNS.items() if pattern.match(cell)]
        if len(marks) == 1:
            votes[marks[0]] += 1
        elif marks and "." in cell and not is_ambiguous:
            votes["."] += 1e-9
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def is_number(cells: pl.Series) -> pl.Series:
    """Whether each cell is a number under either decimal mark."""
    is_plain = cells.cast(pl.Float64, strict=False).is_not_null()
    if is_plain.sum() == cells.count():
        return is_plain
    return is_plain | cells.str.contains(f"{_pattern('.')}|{_pattern(',')}").fill_null(False)


def in_plain_digits(cells: pl.Series, mark: str) -> pl.Series:
    """The cells as a program would write them; null for what is no number under the mark."""
    is_plain = cells.cast(pl.Float64, strict=False).is_not_null()
    if mark == ",":
        is_plain &= ~cells.str.contains(".", literal=True).fill_null(True)
    if is_plain.sum() == cells.count():
        return cells
    marks = [*_GROUP_SEPARATORS, _OTHER[mark], mark, "\u2212"]
    plain = cells.str.replace_many(marks, [""] * (len(marks) - 2) + [".", "-"])
    is_right = cells.str.contains(_pattern(mark))
    return pl.select(pl.when(is_right).then(plain).when(is_plain).then(cells)).to_series()
