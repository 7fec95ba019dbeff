"""A condition on a column in SQL, true for just the rows that `predict` takes to meet it."""

import datetime as dt
import math
import re
from decimal import Decimal
from typing import Any

import numpy as np

from fastml._base.input.encoders import Categorical, Numeric, Ordinal
from fastml._base.input.numbers import least_preimage, rounded_to
from fastml._base.input.values import (
    ANY_DATES,
    BOOLEANS,
    DATES,
    DURATIONS,
    NUMBERS,
    TEXT,
    TIMES_OF_DAY,
    ZONED_DATES,
    plain,
)
from fastml._base.types import Floats
from fastml._errors import Col, InputError, Option
from fastml.tree._columns import Feature
from fastml.tree._conditions import Condition
from fastml.tree._sql.dialects import (
    FLAGS,
    LARGE_INTEGERS,
    NANOSECOND_DATES,
    Dialect,
    joined,
)

_MICROSECOND_DIGITS = {DATES: 20, ZONED_DATES: 20, TIMES_OF_DAY: 12}


class SqlColumn:
    """`name` is the column's name in SQL, and `thresholds` are the tree's for that column.

    `is_float32` is what the user said of the column, if anything.
    """

    def __init__(
        self,
        feature: Feature,
        name: str,
        thresholds: Floats,
        dialect: Dialect,
        is_float32: bool | None,
    ) -> None:
        self._feature, self.name, self._dialect = feature, name, dialect
        self._is_float32 = is_float32
        # The cells whose answer depends on a width that the database cannot tell.
        self._ambiguous: set[str] = set()
        self._kind = _kind(feature, thresholds, dialect)
        if self._kind not in dialect.readers:
            raise InputError(
                *(Col(feature.name), f" holds {self._kind}, which each database compares in its "),
                *("own way: pass ", Option("dialect")),
            )
        self._value = _value(name, self._kind, isinstance(feature.encoder, Categorical), dialect)
        # The width of the training values that cells are compared with, if the width matters.
        self._float_type: str | None = "float64"
        self._categories: set[Any] = set()
        match feature.encoder:
            case Numeric(float_type=width):
                self._float_type = width
            case Categorical(vocabulary=vocabulary) if self._kind == NUMBERS:
                self._float_type = vocabulary.float_type or "float64"
                self._categories = set(vocabulary.values)

    def test(self, condition: Condition) -> str:
        """It may be NULL in place of false, so it must not be negated."""
        tests, missing = condition.tests(self._feature), f"{self._value} IS NULL"
        if tests is None:
            return missing if condition.takes_missing else "1 = 0"
        known = " AND ".join(self._comparison(*test) for test in tests)
        if not condition.takes_missing:
            return known or f"{self._value} IS NOT NULL"
        return f"COALESCE({known}, 1 = 1)" if known else "1 = 1"

    def guard(self) -> str | None:
        """A test that raises an error where the comparisons so far would not be exact."""
        value = self._value
        if self._ambiguous:
            cells = ", ".join(sorted(self._ambiguous))
            is_unclear = f"typeof({self.name}) = 'real' AND {self.name} IN ({cells})"
            message = self._dialect.text(
                f"{self._feature.name} may hold float32: pass to_sql(float32=) the columns that "
                "do, or []"
            )
            # JSON_EXTRACT raises an error that quotes a bad path.
            return f"JSON_EXTRACT('0', CASE WHEN {is_unclear} THEN ' ' || {message} END) IS NULL"
        if self._dialect.name or self._kind not in (TEXT, DATES):
            return None
        if self._kind == TEXT:
            alike = ", ".join(f"{value} || '{letters}'" for letters in ("A", "á", "a "))
            is_inexact, cause = f"{value} || 'a' IN ({alike})", "collation"
        else:
            is_inexact = "SUBSTR(CAST(CAST('2001-02-03' AS DATE) AS TEXT), 1, 4) <> '2001'"
            cause = "DateStyle"
        message = f"'this {cause} needs to_sql(dialect=): ' || {self.name}"
        return f'CAST(CASE WHEN {is_inexact} THEN {message} END AS "float8") IS NULL'

    def _comparison(self, sign: str, value: Any) -> str:
        values = value if isinstance(value, list) else [value]
        operand = self._dialect.operand
        if self._float_type in ("float16", "float32"):
            # Testing for the doubles that round to a value suits a column of either width.
            ranges = [_preimage(each, self._float_type) for each in values]
            if sign in ("<=", ">"):
                return f"{self._value} {sign} {operand(ranges[0][1])}"
            tests = [f"{self._value} BETWEEN {operand(a)} AND {operand(b)}" for a, b in ranges]
            return f"({'NOT ' * (sign in ('!=', 'not in'))}({joined(' OR ', tests)}))"
        literals = ", ".join(map(self._literal, values))
        literals = f"({literals})" if isinstance(value, list) else literals
        return f"{self._value} {'<>' if sign == '!=' else sign.upper()} {literals}"

    def _literal(self, value: Any) -> str:
        if self._kind == TEXT:
            return self._dialect.text(str(plain(value)))
        if self._kind not in (NUMBERS, FLAGS, BOOLEANS, LARGE_INTEGERS):
            return _time_literal(value, self._kind, self._dialect)
        return self._number(plain(value))

    def _number(self, value: float) -> str:
        """A training value is rounded to float32 for a column of that width."""
        dialect, wide = self._dialect, self._dialect.operand(value)
        if float(value) != value and dialect.name in (None, "sqlite"):
            # SQLite would compare a float with the exact integer, where `predict` rounds that.
            wide = f"{self.name} * 0 + {wide}"
        if not self._float_type or self._is_float32 is False:
            return wide
        rounded = type(value)(rounded_to("float32", np.array(float(value))))
        # No float32 lies between a threshold and its rounding down. `predict` refuses a float32
        # that could be either of two categories.
        is_threshold = not isinstance(self._feature.encoder, Categorical)
        if rounded == value or (rounded < value and is_threshold) or rounded in self._categories:
            return wide
        narrow = dialect.operand(rounded)
        if self._is_float32:
            return narrow
        if dialect.is_float32:
            return f"CASE WHEN {dialect.is_float32.format(self.name)} THEN {narrow} ELSE {wide} END"
        self._ambiguous.add(narrow)
        return wide


def _value(name: str, kind: str, is_categorical: bool, dialect: Dialect) -> str:
    """Categories tell times apart only to the microsecond, so finer digits are cut off."""
    if is_categorical and kind == DATES and dialect.name == "duckdb":  # whose cast would round
        name = f"SUBSTR(CAST({name} AS TEXT), 1, 26)"
    value = dialect.readers[kind].format(name)
    if is_categorical and kind in _MICROSECOND_DIGITS and not dialect.time_types:
        return f"RTRIM(SUBSTR({value}, 1, {_MICROSECOND_DIGITS[kind]}), '0')"
    return value


def _kind(feature: Feature, thresholds: Floats, dialect: Dialect) -> str:
    encoder = feature.encoder
    if isinstance(encoder, Numeric):
        # Only these cuts can split booleans. Without a dialect, flags are read through text, whose
        # 15 digits in SQLite would move a number across 0.5.
        cuts = [0, math.inf, *[0.5] * bool(dialect.name or encoder.is_boolean)]
        return FLAGS if np.isin(thresholds, cuts).all() else NUMBERS
    kind = encoder.kind if isinstance(encoder, Ordinal) else _kind_of_categories(feature, encoder)
    # A model of format version 1 takes dates without a zone for UTC.
    kind = DATES if kind == ANY_DATES else kind
    if isinstance(encoder, Categorical):
        return kind
    if kind == DATES and encoder.levels.dtype == "M8[ns]" and NANOSECOND_DATES in dialect.readers:
        return NANOSECOND_DATES
    return LARGE_INTEGERS if kind == NUMBERS else kind


def _kind_of_categories(feature: Feature, encoder: Categorical) -> str:
    vocabulary = encoder.vocabulary
    kinds, values = vocabulary.kinds, [plain(each) for each in vocabulary.values]
    if all(type(each) in (str, int) for each in values) and TEXT in kinds:
        return TEXT
    if NUMBERS in kinds and kinds <= {NUMBERS, BOOLEANS}:
        is_large = any(isinstance(each, int) and abs(each) >= 2**53 for each in values)
        return LARGE_INTEGERS if is_large and not vocabulary.float_type else NUMBERS
    if len(kinds) == 1 and kinds <= {BOOLEANS, DATES, ZONED_DATES, DURATIONS, TIMES_OF_DAY}:
        return min(kinds)
    raise InputError(
        Col(feature.name),
        f" holds {' and '.join(sorted(kinds))}, which no SQL type does: fit it as text",
    )


def _preimage(value: float, float_type: str) -> tuple[float, float]:
    """The least and the greatest double that round to a narrow float."""
    least, negated_greatest = least_preimage(np.array([value, -value], float_type)).tolist()
    return least, -negated_greatest


def _time_literal(value: Any, kind: str, dialect: Dialect) -> str:
    """A time finer than the type is rounded down, which keeps `cell <= time` as true as it was."""
    type_name = dialect.time_types.get(kind)
    if kind == DURATIONS:
        if type_name:
            return f"{type_name} '{plain(value) // dt.timedelta(microseconds=1)} microseconds'"
        return dialect.operand(float(np.timedelta64(value) / np.timedelta64(1, "s")))
    if kind == TIMES_OF_DAY:
        text = value.isoformat()
    else:
        if not isinstance(value, np.datetime64):
            value = plain(value)
            value = np.datetime64(value.replace(tzinfo=None) if kind == ZONED_DATES else value)
        if kind == ZONED_DATES and dialect.name == "mysql":
            return f"{Decimal(int(value.astype('M8[us]').astype(np.int64))).scaleb(-6):f}"
        is_fine = value.dtype == "M8[ns]" and (kind == NANOSECOND_DATES or not type_name)
        text = str(value if is_fine else value.astype("M8[us]")).replace("T", " ")
        text = text.rstrip("0").rstrip(".")
    if type_name:
        return f"{type_name} '{text}{'+00' * (kind == ZONED_DATES)}'"
    return "'" + re.sub(r"\D", "", text).rstrip("0") + "'"
