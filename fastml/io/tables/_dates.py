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
# The directives that read an offset from UTC.
_OFFSET = re.compile(r"%[#:]*z|%\+")
_MAX_FORMATS = 8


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
    dates, rest = Dates(nothing, nothing.is_not_null()), cells
    for _ in range(_MAX_FORMATS):
        if rest.count() == 0:
            break
        example = rest.drop_nulls()[0]
        if pattern := _guess_format(example, is_day_first):
            dates = dates.filled_from(parse_format(rest, pattern))
        rest = rest.set(dates.instants.is_not_null() | (rest == example).fill_null(False), None)
    return dates


def parse_format(cells: pl.Series, pattern: str) -> Dates:
    """`pattern` is a format for strptime."""
    native = pattern.replace(".%f", "%.f").replace("%z", "%#z")
    dates = cells.str.to_datetime(native, time_unit="us", strict=False).dt.replace_time_zone(None)
    # Polars takes two digits for the year 24 of a four-digit format.
    dates = dates.set((dates.dt.year() < 100).fill_null(False), None)
    return Dates(dates, dates.is_not_null() & bool(_OFFSET.search(pattern.replace("%%", ""))))


@lru_cache(256)
def _guess_format(example: str, is_day_first: bool) -> str | None:
    if not looks_like_date(example):
        return None
    # strptime takes no more than microseconds.
    example = re.sub(r"(:\d\d\.\d{6})\d+", r"\1", example)
    for time in _TIMES[1:] if ":" in example else _TIMES[:1]:
        for day in _UNAMBIGUOUS + (_DAY_FIRST if is_day_first else _MONTH_FIRST):
            with suppress(ValueError):
                dt.datetime.strptime(example, day + time)
                return day + time
    return None
