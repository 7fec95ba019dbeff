"""Dates and times as people write them."""

import datetime as dt
import re
from contextlib import suppress
from functools import lru_cache

import polars as pl

from fastml._errors import Option
from fastml.io.tables._source import Chunk, TableError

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
    *(f"{gap}{clock}{zone}" for gap in " T" for clock in _CLOCKS for zone in ("", "%z", " %z")),
    *(" %I:%M %p", " %I:%M:%S %p"),
)
DATE = re.compile(
    r"(?i)^(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    r"|\d\d\.\d\d\.\d\d|\d\d?[-/ ][a-z]{3,9}[-/ ]\d\d(\d\d)?|[a-z]{3,9} \d\d?,? \d{4})([ T]\d.*)?$"
)
# A serial number counts days from 1900 or from 1904, and nothing in a cell says which.
SERIAL = re.compile(r"^[1-7]\d{4}([.,]\d+)?$")
IF_SERIAL = "may be Excel's serial number for a date: format the cells as dates and save them again"
_MAX_FORMATS = 8
# Formats that Polars reads as strptime does, and much faster.
_SIMPLE_FORMAT = re.compile(r"(%[Ymd][-/.]){2}%[Ymd]([ T]%H:%M(:%S)?)?")


class DateReader:
    """Reads one file's dates, so that all have their day and month in one order.

    `fitted` is the format of a model's own file. It holds unless the first dates contradict it.
    """

    def __init__(self, given: str | None, fitted: str | None) -> None:
        # The format that was given, or else one with the order that the cells have shown.
        self.format, self._fitted = given, None if given else fitted
        self._is_zoned: dict[str, bool] = {}  # for each column that has shown a date

    def read(self, chunk: Chunk, name: str, cells: pl.Series, declared: str | None) -> pl.Series:
        """Zoned times come in UTC. `declared` is a format that the file states for the column."""
        if self._fitted and cells.count():
            self.format, self._fitted = self._fitted, None
            with suppress(TableError):
                return self.read(chunk, name, cells, declared)
            self.format = None
        pattern = declared or self.format or ""
        dates = parse_format(cells, pattern)
        is_zoned = dates.is_not_null() & _has_zone(pattern)
        if declared:
            chunk.check_read(name, cells, dates, "is not as declared")
            if "%y" in pattern:  # Java, whose patterns ARFF has, looks up to 20 years ahead
                dates = _century_earlier(dates, dates.dt.year() > dt.date.today().year + 20)
        elif dates.count() < cells.count():
            rest = cells.set(dates.is_not_null(), None)
            dates = dates.fill_null(self._guessed(chunk, name, rest))
            is_zoned |= rest.str.contains(r":[\d.]+ ?(Z|UTC|GMT|[-+][\d:]+)$").fill_null(False)

        dates = _with_nanoseconds(dates, cells)
        if dates.count():
            is_known = dates.is_not_null()
            has_zones = self._is_zoned.setdefault(name, is_zoned.filter(is_known)[0])
            problem = f"has {'no' if has_zones else 'a'} time zone, unlike the dates above it"
            advice = ": give a zone to all of them or to none"
            chunk.refuse(is_known & (is_zoned != has_zones), name, problem, advice)
        return dates.dt.replace_time_zone("UTC") if self._is_zoned.get(name) else dates

    def _guessed(self, chunk: Chunk, name: str, cells: pl.Series) -> pl.Series:
        # A month, as pandas writes a period, stands for its first day. BigQuery names the zone.
        cells = cells.str.replace(r"^(\d{4}-\d\d)$", "${1}-01").str.replace(" (UTC|GMT)$", "Z")
        day = re.split("[ T]%[HI]", self.format or "")[0]
        # No cell is read as the known format with its day and month swapped.
        swapped = re.sub("%[dm]", lambda part: "%m" if part[0] == "%d" else "%d", day).lower()
        days = (day, *(each for each in _UNAMBIGUOUS if each.lower() != swapped))
        order = {"%d%m": _DAY_FIRST, "%m%d": _MONTH_FIRST}.get(re.sub("[-/. ]", "", day)[:4])
        dates = _parse_mixed(cells, days + (order or _MONTH_FIRST))
        if not order and cells.str.contains(r"^\d\d?[-/]\d").any():
            day_first = _parse_mixed(cells, days + _DAY_FIRST)
            if day_first.count() == dates.count():
                advice = "pass ", Option("date_format", "%d/%m/%Y"), " or the like"
                problem = "may have its day or its month first: "
                chunk.refuse(day_first.ne_missing(dates), name, problem, *advice)
            elif day_first.count() > dates.count():
                dates, self.format = day_first, self.format or _DAY_FIRST[0]
            else:
                self.format = self.format or _MONTH_FIRST[0]

        if dates.count() < cells.count():
            chunk.refuse(cells.str.contains(SERIAL.pattern), name, IF_SERIAL)
            like = f"like {self.format}" if self.format else "in a known spelling"
            problem = f"is not a date {like}: pass "
            chunk.check_read(name, cells, dates, problem, Option("date_format"))
        if (is_far := dates.dt.year() > dt.date.today().year + 10).any():
            problem = "may be of this century or the last: write the year in full, or pass "
            is_far &= ~cells.str.contains(r"^[^:]*\d{4}")
            chunk.refuse(is_far, name, problem, Option("date_format"), " for this one")
        return dates


def parse_format(cells: pl.Series, pattern: str | None) -> pl.Series:
    """As `datetime.strptime` does, with null where it fails. Zoned times come as naive UTC."""
    if not pattern:
        return cells.clear(len(cells)).cast(pl.Datetime("us"))
    if _SIMPLE_FORMAT.fullmatch(pattern):
        return _parse_natively(cells, pattern)
    distinct = cells.drop_nulls().unique()
    found = pl.Series([_strptime(cell, pattern) for cell in distinct], dtype=pl.Datetime("us"))
    return cells.replace_strict(distinct, found, default=None).cast(found.dtype)


def _parse_mixed(cells: pl.Series, days: tuple[str, ...]) -> pl.Series:
    """Each cell in any of the formats `days`, perhaps with a time."""
    dates = parse_format(cells, None)
    for _ in range(_MAX_FORMATS):
        if cells.count() == 0:
            break
        example = cells.drop_nulls()[0]
        if pattern := _guess_format(example, days):
            dates = dates.fill_null(_parse_natively(cells, pattern))
        cells = cells.set(dates.is_not_null() | cells.eq_missing(example), None)
    return dates


@lru_cache(256)
def _guess_format(example: str, days: tuple[str, ...]) -> str | None:
    if not DATE.match(example):
        return None
    # strptime takes no more than microseconds, nor an offset without minutes, like PostgreSQL's.
    example = re.sub(r"(:\d\d\.\d{6})\d+", r"\1", example)
    example = re.sub(r"(:[\d.]+ ?[-+]\d\d)$", r"\g<1>00", example)
    patterns = (day + time for time in (_TIMES if ":" in example else [""]) for day in days)
    return next((each for each in patterns if _strptime(example, each)), None)


def _has_zone(pattern: str) -> bool:
    return "%z" in pattern.replace("%%", "")


def _strptime(cell: str, pattern: str) -> dt.datetime | None:
    with suppress(ValueError, OverflowError, re.error):
        date = dt.datetime.strptime(cell, pattern)
        if date.tzinfo:
            return date.astimezone(dt.UTC).replace(tzinfo=None)
        # From Python 3.15, %z also matches nothing.
        return None if _has_zone(pattern) else date
    return None


def _parse_natively(cells: pl.Series, pattern: str) -> pl.Series:
    native = pattern.replace(".%f", "%.f").replace("%z", "%#z")
    dates = cells.str.to_datetime(native, time_unit="us", strict=False).dt.replace_time_zone(None)
    if "%y" in pattern:  # Polars takes 69 for 2069, and strptime for 1969
        return _century_earlier(dates, dates.dt.year() == 2069)
    if (is_early := dates.dt.year() < 100).any():
        # Polars takes two digits for the year 24 of a four-digit format.
        return dates.set((is_early & ~cells.str.contains(r"^[^:]*00\d\d")).fill_null(False), None)
    return dates


def _century_earlier(dates: pl.Series, is_moved: pl.Series) -> pl.Series:
    return dates.dt.offset_by("-100y").zip_with(is_moved, dates) if is_moved.any() else dates


def _with_nanoseconds(dates: pl.Series, cells: pl.Series) -> pl.Series:
    """Parsing stops at microseconds, whose range of years is wider. This adds any later digits."""
    if not (cells.str.len_bytes() > len("1/1/24 0:00:00.123456")).any():
        return dates
    digits = cells.str.extract(r":\d\d\.\d{6}(\d{1,3})").str.pad_end(3, "0").cast(pl.Int64)
    if not digits.sum() or not dates.dt.year().is_between(1678, 2261).all():
        return dates
    return dates.dt.cast_time_unit("ns") + digits.fill_null(0).cast(pl.Duration("ns"))
