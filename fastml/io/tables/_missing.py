"""The marks that stand for a missing cell."""

from collections.abc import Callable, Collection

import polars as pl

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


def is_empty_row(frame: pl.DataFrame) -> pl.Series:
    return _is_all(frame, pl.Series.is_null)


def is_row_of_gaps(frame: pl.DataFrame, marks: Collection[str]) -> pl.Series:
    """Whether each row has nothing but empty cells, placeholders and `marks`."""

    def is_gap(cells: pl.Series) -> pl.Series:
        cells = without_marks(cells, marks)
        if cells.dtype == pl.String:
            cells = without_placeholders(cells)
        return (cells.fill_nan(None) if cells.dtype.is_float() else cells).is_null()

    return _is_all(frame, is_gap)


def _is_all(frame: pl.DataFrame, test: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Whether all cells of each row pass. The first column mostly settles that none does."""
    passes = pl.repeat(True, len(frame), eager=True)
    for column in frame:
        passes &= test(column.alias(""))
        if not passes.any():
            break
    return passes
