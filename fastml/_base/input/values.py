"""Single cells: one plain Python form for each value, whichever library it came from."""

import datetime as dt
import math
import re
from contextlib import suppress
from numbers import Number
from typing import Any, Final, Literal

import numpy as np

from fastml._base.types import Array

# What a value is, in the words that errors use.
TEXT: Final = "text"
NUMBERS: Final = "numbers"
BOOLEANS: Final = "booleans"
DATES: Final = "dates without a time zone"
ZONED_DATES: Final = "dates with a time zone"
DURATIONS: Final = "durations"
TIMES_OF_DAY: Final = "times of day"
# A model of format version 1 does not know whether its dates had a zone.
ANY_DATES: Final = "dates"
TIME_KINDS: Final = (DATES, ZONED_DATES, ANY_DATES, DURATIONS, TIMES_OF_DAY)

type FloatType = Literal["float16", "float32", "float64"]
FLOAT_TYPES: Final[dict[int, FloatType]] = {2: "float16", 4: "float32", 8: "float64"}

_ALREADY_PLAIN = frozenset([str, int, float, bool, type(None)])
_TRUTHS = {"true": True, "false": False}
_SPELLINGS = re.compile(
    r"(?P<integer>[-+]?\d{1,300})"
    r"|(?P<float>[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?))"
    r"|(?P<month>\d{4}-\d\d)"
    r"|(?P<date>\d{4}-\d\d-\d\d(?:[T ]\d.*)?)"
    r"|(?P<time>\d\d:\d\d(?::\d\d(?:\.\d+)?)?)",
    re.IGNORECASE | re.ASCII,
)
_PARSERS: dict[str | None, Any] = {
    "integer": int,
    "float": float,
    "month": lambda text: dt.datetime.fromisoformat(f"{text}-01"),
    "date": lambda text: plain(dt.datetime.fromisoformat(text)),
    "time": dt.time.fromisoformat,
}
# As pandas prints an interval. Beside a missing cell, it prints (0, 5] as (0.0, 5.0].
_BIN = re.compile(r"([(\[])([-\d][^,]*), ([-\di][^,]*)([)\]])")
_NANOSECOND_DIGITS = re.compile(r":\d\d\.\d{6}(\d{1,3})")
# Longer text spells no number or date, and would make the pattern backtrack.
_LONGEST_SPELLING = 400


def is_missing(cell: Any) -> bool:
    """None, NaN, NaT or pandas' NA."""
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def plain(value: Any) -> Any:
    """The value in a type of Python's own, which a model file can hold without pandas.

    Bytes, UUIDs and intervals become their text, a period its start, and a zoned time is in UTC.
    """
    if type(value) in _ALREADY_PLAIN:
        return value
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, str):  # such as a member of an enum, whose str() is its name
        return str.__str__(value)
    if isinstance(value, bytes):
        text = value.decode("utf-8", "surrogateescape")
        # Parquet and Arrow hold a UUID as its 16 bytes.
        return _uuid_text(value) if len(value) == 16 and not text.isprintable() else text
    if isinstance(value, dt.datetime):
        if value != value:  # pandas' NaT
            return None
        instant = dt.datetime.combine(value.date(), value.timetz())
        return instant.astimezone(dt.UTC) if instant.tzinfo else instant
    if isinstance(value, dt.timedelta):
        return dt.timedelta(value.days, value.seconds, value.microseconds)
    if isinstance(value, Number) and not isinstance(value, complex):
        return _plain_number(value)
    match type(value).__name__:
        case "Period":
            return plain(value.start_time)
        case "Interval" | "UUID":
            return str(value)
    return value


def plain_values(values: list[Any]) -> list[Any]:
    return values if _ALREADY_PLAIN.issuperset(map(type, values)) else list(map(plain, values))


def as_list(array: Array) -> list[Any]:
    """`tolist`, which would turn nanoseconds into integers."""
    kind = array.dtype.kind
    values: list[Any] = (array.astype(f"{kind}8[us]") if kind in "Mm" else array).tolist()
    return values


def as_datetime(value: Any) -> Any:
    """A date becomes its midnight."""
    return dt.datetime.combine(value, dt.time()) if type(value) is dt.date else value


def kind_of(value: Any) -> str:
    """Of a plain value."""
    match value:
        case str():
            return TEXT
        case bool():
            return BOOLEANS
        case int() | float():
            return NUMBERS
        case dt.date():
            return ZONED_DATES if getattr(value, "tzinfo", None) else DATES
        case dt.timedelta():
            return DURATIONS
        case dt.time():
            return TIMES_OF_DAY
    return f"{type(value).__name__} objects"


def parsed(value: Any) -> Any:
    """What text spells: a boolean, a number, an ISO 8601 date or time, or a bin's ends as a tuple.

    Anything else stays as it is.
    """
    if not isinstance(value, str) or len(value) > _LONGEST_SPELLING:
        return value
    text = value.strip()
    if edges := _BIN.fullmatch(text):
        return edges[1], edges[4], *(parsed(edge) for edge in edges.group(2, 3))
    if spelling := _SPELLINGS.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return _PARSERS[spelling.lastgroup](text)
    return _TRUTHS.get(text.lower(), value)


def nanoseconds_of(value: Any) -> int:
    """What Python's own types drop from pandas' and NumPy's times, and from text."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        rest = value - value.astype(f"{value.dtype.kind}8[us]")
        return 0 if np.isnat(rest) else int(rest // np.timedelta64(1, "ns"))
    if isinstance(value, str | bytes):
        digits = _NANOSECOND_DIGITS.search(plain(value))
        return int(digits[1].ljust(3, "0")) if digits else 0
    return int(getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0))


def is_bin(text: str) -> bool:
    return text[:1] in "([" and isinstance(parsed(text), tuple)


def narrower(first: FloatType | None, second: FloatType | None) -> FloatType | None:
    """None stands for exact values, such as integers."""
    return min(first, second) if first and second else first or second


def _uuid_text(raw: bytes) -> str:
    from uuid import UUID

    return str(UUID(bytes=raw))


def _plain_number(value: Any) -> int | float:
    """Of a decimal, a fraction, or a subclass of int or float."""
    rounded = float(value)
    return int(value) if math.isfinite(rounded) and value == int(value) else rounded
