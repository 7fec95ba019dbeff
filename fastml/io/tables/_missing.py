"""The marks that stand for a missing cell."""

from collections.abc import Collection

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Among numbers, dates or booleans these are missing in any letter case. Among text, they may be
# categories: NA is Namibia.
PLACEHOLDERS = frozenset(
    [
        *("?", "-", "--", "---", "\u2013", "\u2014", ".", "..", "...", "\\N"),
        *("NA", "N/A", "n/a", "n.a.", "<NA>", "NaN", "nan", "-nan", "NaT", "NULL", "null", "None"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
    ]
)
_IN_LOWER_CASE = frozenset(map(str.lower, PLACEHOLDERS))
_LONGEST = max(len(mark.encode()) for mark in PLACEHOLDERS)


def is_placeholder(cell: str) -> bool:
    return cell.lower() in _IN_LOWER_CASE


def without_placeholders(cells: pl.Series) -> pl.Series:
    """Text, with null for each placeholder."""
    short = cells.filter(cells.str.len_bytes() <= _LONGEST).unique()
    found = short.filter(short.str.to_lowercase().is_in(list(_IN_LOWER_CASE)))
    return without_marks(cells, found.to_list())


def without_marks(cells: pl.Series, marks: Collection[str]) -> pl.Series:
    """The cells, with null for each mark. Numbers match by value, so -999 finds -999.0."""
    if not marks:
        return cells
    texts, nameless = pl.Series(list(marks)), cells.alias("")
    if cells.dtype in (pl.String, pl.Categorical, pl.Enum):
        is_mark = nameless.cast(pl.String).is_in(texts.implode())
    elif cells.dtype.is_integer() or cells.dtype.is_float():
        numbers = texts.str.replace(r"\.0*$", "").cast(cells.dtype, strict=False)
        is_mark = nameless.is_in(numbers.implode())
    else:
        return cells
    if not is_mark.any():
        return cells
    return pl.select(pl.when(~is_mark).then(nameless)).to_series().alias(cells.name)


def is_empty_row(frame: pl.DataFrame, marks: Collection[str] | None = None) -> NDArray[np.bool_]:
    """Whether each row has no value. Given `marks`, those and the placeholders are none either."""
    is_empty = np.ones(len(frame), bool)
    for cells in frame:
        if marks is not None:
            cells = without_marks(cells.alias(""), marks)
            cells = without_placeholders(cells) if cells.dtype == pl.String else cells
        if cells.dtype.is_float():
            is_empty &= np.isnan(cells.to_numpy())
        else:
            is_empty &= cells.has_nulls() and cells.is_null().to_numpy()
        if not is_empty.any():  # the first column mostly settles it
            break
    return is_empty
