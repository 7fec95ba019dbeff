"""How each database spells names, literals and the reading of a column."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Final, Literal

from fastml._base.input.values import (
    BOOLEANS,
    DATES,
    DURATIONS,
    NUMBERS,
    TEXT,
    TIMES_OF_DAY,
    ZONED_DATES,
)

type DialectName = Literal["postgresql", "duckdb", "sqlite", "mysql"]

# Kinds of column that SQL reads in a way of their own.
LARGE_INTEGERS: Final = "large integers"
FLAGS: Final = "numbers or booleans"
NANOSECOND_DATES: Final = "dates to the nanosecond"

# Engines limit the depth of an expression, and a chain of n operators is n deep.
_MAX_CHAIN = 40


@dataclass(frozen=True)
class Dialect:
    name: DialectName | None
    # By kind, a template that turns column {0} into a comparable value, which is NULL if missing.
    readers: Mapping[str, str]
    # By kind of time, the type of its literals. Other times are compared as digits or as seconds.
    time_types: Mapping[str, str]
    double: str = "CAST({} AS DOUBLE PRECISION)"
    integer: str = "CAST({} AS BIGINT)"
    quote: str = '"'
    greatest: str | None = "GREATEST"
    is_float32: str | None = None  # a template that tests the type of column {0}
    has_arrays: bool = False
    max_bytes: int = 10**8

    def identifier(self, name: str) -> str:
        _check_text(name)
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def alias(self, name: str) -> str:
        """MySQL's names stop at U+FFFF, so later characters are spelt as code points."""
        if self.name == "mysql":
            name = "".join(c if c <= "\uffff" else f"U+{ord(c):X}" for c in name)
        return self.identifier(name)

    def operand(self, value: float) -> str:
        """A number for a comparison.

        How SQLite rounds a long decimal depends on its version and its CPU. It reads integers
        exactly, and scaling by a power of two does not round.
        """
        _, digits, exponent = Decimal(repr(float(value))).as_tuple()
        is_short = len(digits) < 15 and abs(int(exponent)) < 23
        if self.name not in (None, "sqlite") or isinstance(value, int) or is_short:
            return number(value)
        whole, power = value.as_integer_ratio()
        shift = max(whole.bit_length() - 53, 0)
        sign, bits = (" * ", shift) if shift else (" / ", power.bit_length() - 1)
        powers = [str(2 ** min(left, 62)) for left in range(bits, 0, -62)]
        return sign.join([self.double.format(whole >> shift), *powers])

    def text(self, value: str) -> str:
        """With a dialect, no setting of the session changes what a backslash means."""
        _check_text(value)
        if self.name == "mysql" and ("\\" in value or not value.isascii()):
            return f"CONVERT(X'{value.encode().hex()}' USING utf8mb4)"
        quoted = "'" + value.replace("'", "''") + "'"
        if self.name == "postgresql" and "\\" in value:
            return "E" + quoted.replace("\\", "\\\\")
        return quoted


def number(value: float) -> str:
    """A decimal literal that stands for exactly this value."""
    if isinstance(value, int) or (value.is_integer() and abs(value) < 2**31):
        return str(int(value))
    text = repr(float(value))
    # SQLite's parser may round a decimal that is nearly halfway between two doubles to the other.
    if abs(Fraction(text) - Fraction(value)) > 0.49 * math.ulp(math.nextafter(value, 0)):
        text = f"{value:.18g}"
    # Without an exponent it would be a DECIMAL, which DuckDB converts inexactly.
    return text if "e" in text else f"{text}e0"


def joined(separator: str, parts: list[str], function: str = "") -> str:
    """Long lists are bracketed in groups, each as the arguments of `function` if there is one."""
    while len(parts) > _MAX_CHAIN:
        groups = (parts[i : i + _MAX_CHAIN] for i in range(0, len(parts), _MAX_CHAIN))
        parts = [f"{function}({separator.join(each)})" if each[1:] else each[0] for each in groups]
    return separator.join(parts)


def _check_text(text: str) -> None:
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise ValueError(f"SQL cannot hold {text!r:.60}, which has a NUL or is not valid Unicode")


def _digits(text: str, marks: str) -> str:
    """ISO 8601 text as digits without trailing zeros, which sort alike in all its spellings."""
    for mark in marks:
        text = f"REPLACE({text}, '{mark}', '')"
    return f"RTRIM({text}, '0')"


def _flags(double: str) -> str:
    """PostgreSQL casts a boolean to no float, but casts booleans and numbers alike to text."""
    text = "CAST({0} AS TEXT)"
    return f"CASE {text} WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE {double.format(text)} END"


_DOUBLE = "NULLIF(CAST({0} AS DOUBLE PRECISION), 'NaN')"
_INTEGER = f"CASE WHEN {_DOUBLE} IS NOT NULL THEN {{0}} + 0 END"
_TIME_TYPES = {
    DATES: "TIMESTAMP",
    ZONED_DATES: "TIMESTAMPTZ",
    TIMES_OF_DAY: "TIME",
    DURATIONS: "INTERVAL",
}
_POSTGRESQL = Dialect(
    "postgresql",
    {
        NUMBERS: _DOUBLE,
        FLAGS: _flags(_DOUBLE),
        BOOLEANS: "CAST({0} AS INTEGER)",
        LARGE_INTEGERS: _INTEGER,
        TEXT: 'CAST({0} AS TEXT) COLLATE "C"',
        **{kind: f"CAST({{0}} AS {name})" for kind, name in _TIME_TYPES.items()},
    },
    _TIME_TYPES,
    is_float32="pg_typeof({}) = CAST('real' AS regtype)",
    has_arrays=True,
)
_DUCKDB = replace(
    _POSTGRESQL,
    name="duckdb",
    readers={**_POSTGRESQL.readers, FLAGS: _DOUBLE, NANOSECOND_DATES: "CAST({0} AS TIMESTAMP_NS)"},
    time_types={**_TIME_TYPES, NANOSECOND_DATES: "TIMESTAMP_NS"},
    is_float32="typeof({}) = 'FLOAT'",
)

# MySQL parses no cast to "float8" or to TEXT. It would otherwise take a quoted name for text.
_PORTABLE_DOUBLE = """NULLIF(CAST({0} AS "float8"), 'NaN')"""
_PORTABLE = Dialect(
    None,
    {
        NUMBERS: _PORTABLE_DOUBLE,
        FLAGS: _flags(_PORTABLE_DOUBLE),
        BOOLEANS: _flags(_PORTABLE_DOUBLE),
        LARGE_INTEGERS: f"CASE WHEN {_PORTABLE_DOUBLE} IS NOT NULL THEN {{0}} + 0 END",
        TEXT: "(CAST({0} AS TEXT) || '')",  # in SQLite, this drops the column's collation
        DATES: _digits("CAST({0} AS TEXT)", "-T :."),
        TIMES_OF_DAY: _digits("CAST({0} AS TEXT)", ":."),
        DURATIONS: _PORTABLE_DOUBLE,
    },
    {},
    greatest=None,
    # The integer takes the column's type, and float32 rounds it.
    is_float32="COALESCE(NULLIF({0}, {0}), 16777217) = 16777216",
)

# STRFTIME stops at milliseconds, so the fraction of a second goes round it. For text that STRFTIME
# cannot read, JSON_EXTRACT raises an error that quotes the text.
_ZONE = "LTRIM(SUBSTR({0}, 20), '.0123456789')"
_UTC_DIGITS = (
    f"RTRIM(COALESCE(STRFTIME('%Y%m%d%H%M%S', SUBSTR({{0}}, 1, 19) || {_ZONE}), "
    "JSON_EXTRACT('0', {0})) || "
    f"SUBSTR({{0}}, 21, MAX(LENGTH({{0}}) - LENGTH({_ZONE}) - 20, 0)), '0')"
)
_SQLITE = replace(
    _PORTABLE,
    name="sqlite",
    readers={
        **_PORTABLE.readers,
        **dict.fromkeys([NUMBERS, FLAGS, BOOLEANS, DURATIONS], "CAST({0} AS REAL)"),
        LARGE_INTEGERS: "CAST({0} AS NUMERIC)",
        TEXT: "CAST({0} AS TEXT) COLLATE BINARY",
        ZONED_DATES: _UTC_DIGITS,
    },
    quote="`",  # SQLite takes an absent column in double quotes for text
    greatest="MAX",
    is_float32=None,  # SQLite widens every float as it stores it
)
_MYSQL = Dialect(
    "mysql",
    {
        **dict.fromkeys([NUMBERS, FLAGS, BOOLEANS, DURATIONS], "({0} + 0e0)"),
        LARGE_INTEGERS: "{0}",
        TEXT: "CAST(CONVERT({0} USING utf8mb4) AS BINARY)",
        DATES: "CAST({0} AS DATETIME(6))",
        ZONED_DATES: "UNIX_TIMESTAMP({0})",
        TIMES_OF_DAY: "CAST({0} AS TIME(6))",
    },
    {DATES: "TIMESTAMP", TIMES_OF_DAY: "TIME"},
    double="({} + 0e0)",
    integer="CAST({} AS SIGNED)",
    quote="`",
    # The constant prints short if it stays a FLOAT, as it does beside a FLOAT and beside some
    # integers. Only floats round 2**53 + 1.
    is_float32="CONCAT(COALESCE(NULLIF({0}, {0}), CAST(0.1 AS FLOAT))) = '0.1' "
    "AND {0} - {0} + 9007199254740993 = 9007199254740992",
    max_bytes=16_000_000,  # MariaDB's default max_allowed_packet
)

DIALECTS = {each.name: each for each in (_POSTGRESQL, _DUCKDB, _SQLITE, _MYSQL, _PORTABLE)}
