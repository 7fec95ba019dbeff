"""Dates and times as people write them."""

import datetime as dt
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import polars as pl

_UNAMBIGUOUS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d/%b/%Y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
    *("%d.%m.%Y", "%d.%m.%y"),  # no country puts the month first with points
)
_DAY_FIRST = ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y")
_MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f")
_TIMES = (
    "",
    *(f"{gap}{clock}{zone}" for gap in " T" for clock in _CLOCKS for zone in ("", "%z", " %z")),
    *(" %I:%M %p", " %I:%M:%S %p"),
)
_SHAPE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
    r"|\d\d?[-/ ][a-z]{3,9}[-/ ]\d\d(\d\d)?|[a-z]{3,9} \d\d?,? \d{4})([ T]\d.*)?",
    re.IGNORECASE,
)
_MAX_FORMATS = 8
# Formats that Polars reads as strptime does, and much faster.
_SIMPLE_FORMAT = re.compile(r"(%[Ymd][-/.]){2}%[Ymd]([ T]%H:%M(:%S)?)?")


def looks_like_date(cell: str) -> bool:
    return bool(_SHAPE.fullmatch(cell))


def is_date(cells: pl.Series) -> pl.Series:
    return cells.str.contains(f"(?i)^(?:{_SHAPE.pattern})$").fill_null(False)


class Dates(NamedTuple):
    instants: pl.Series  # naive, and in UTC where the cell had a zone; null where it is no date
    is_zoned: pl.Series

    def filled_from(self, other: "Dates") -> "Dates":
        return Dates(
            self.instants.fill_null(other.instants),
            self.is_zoned | (other.is_zoned & self.instants.is_null()),
        )


def parse_dates(cells: pl.Series, is_day_first: bool) -> Dates:
    """Parse cells whose formats are guessed, and may be mixed."""
    nothing = pl.repeat(None, len(cells), dtype=pl.Datetime("us"), eager=True)
    # BigQuery ends a timestamp with the zone's name.
    dates, rest = Dates(nothing, nothing.is_not_null()), cells.str.replace(" (UTC|GMT)$", "Z")
    for _ in range(_MAX_FORMATS):
        if rest.count() == 0:
            break
        example = rest.drop_nulls()[0]
        if pattern := _guess_format(example, is_day_first):
            dates = dates.filled_from(_parse_natively(rest, pattern))
        rest = rest.set(dates.instants.is_not_null() | (rest == example).fill_null(False), None)
    return dates


def parse_format(cells: pl.Series, pattern: str) -> Dates:
    """Parse cells as `datetime.strptime` does."""
    if _SIMPLE_FORMAT.fullmatch(pattern):
        return _parse_natively(cells, pattern)
    distinct = cells.drop_nulls().unique()
    found = pl.Series([_strptime(cell, pattern) for cell in distinct], dtype=pl.Datetime("us"))
    dates = cells.replace_strict(distinct, found, default=None).cast(found.dtype)
    return Dates(dates, dates.is_not_null() & ("%z" in pattern.replace("%%", "")))


def with_nanoseconds(instants: pl.Series, cells: pl.Series) -> pl.Series:
    """Parsing stops at microseconds, whose range of years is wider. This adds any later digits."""
    if not (cells.str.len_bytes() > len("1/1/24 0:00:00.123456")).any():
        return instants
    digits = cells.str.extract(r":\d\d\.\d{6}(\d{1,3})").str.pad_end(3, "0").cast(pl.Int64)
    if not digits.sum() or not instants.dt.year().is_between(1678, 2261).all():
        return instants
    return instants.dt.cast_time_unit("ns") + digits.fill_null(0).cast(pl.Duration("ns"))


def is_years_ahead(dates: pl.Series, years: int) -> pl.Series:
    return (dates.dt.year() > dt.date.today().year + years).fill_null(False)


def century_earlier(dates: pl.Series, is_moved: pl.Series) -> pl.Series:
    return dates.dt.offset_by("-100y").zip_with(is_moved, dates) if is_moved.any() else dates


def _strptime(cell: str, pattern: str) -> dt.datetime | None:
    with suppress(ValueError, OverflowError):
        date = dt.datetime.strptime(cell, pattern)
        return date.astimezone(dt.UTC).replace(tzinfo=None) if date.tzinfo else date
    return None


def _parse_natively(cells: pl.Series, pattern: str) -> Dates:
    native = pattern.replace(".%f", "%.f").replace("%z", "%#z")
    dates = cells.str.to_datetime(native, time_unit="us", strict=False).dt.replace_time_zone(None)
    if "%y" in pattern:  # Polars takes 69 for 2069, and strptime for 1969
        dates = century_earlier(dates, (dates.dt.year() == 2069).fill_null(False))
    elif (is_early := dates.dt.year() < 100).any():
        # Polars takes two digits for the year 24 of a four-digit format.
        dates = dates.set((is_early & ~cells.str.contains(r"^[^:]*00\d\d")).fill_null(False), None)
    return Dates(dates, dates.is_not_null() & ("%z" in pattern))


@lru_cache(256)
def _guess_format(example: str, is_day_first: bool) -> str | None:
    if not looks_like_date(example):
        return None
    # strptime takes no more than microseconds.
    example = re.sub(r"(:\d\d\.\d{6})\d+", r"\1", example)
    # Nor does it take an offset without minutes, as PostgreSQL writes it.
    example = re.sub(r"(:[\d.]+ ?[-+]\d\d)$", r"\g<1>00", example)
    for time in _TIMES[1:] if ":" in example else _TIMES[:1]:
        for day in _UNAMBIGUOUS + (_DAY_FIRST if is_day_first else _MONTH_FIRST):
            with suppress(ValueError):
                dt.datetime.strptime(example, day + time)
                return day + time
    return None
