"""The three forms that a column is read into, whichever container it came in.

Each converts to the others where its values allow that, and otherwise raises an error that names
the column and both types.
"""

import datetime as dt
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastml._base.input.numbers import LARGE_INTEGER, are_large_integers
from fastml._base.input.values import (
    ANY_DATES,
    BOOLEANS,
    DATES,
    DURATIONS,
    FLOAT_TYPES,
    NUMBERS,
    TIMES_OF_DAY,
    ZONED_DATES,
    FloatType,
    as_list,
    is_bin,
    is_missing,
    kind_of,
    nanoseconds_of,
    parsed,
    plain,
    plain_values,
)
from fastml._base.types import Array, Flags
from fastml._errors import Col, InputError, Row, Subject
from fastml._kernels.factorize import factorize_whole
from fastml._kernels.native import LARGEST_VALUE

MISSING = -1


@dataclass(slots=True)
class Numbers:
    """NaN is missing. Booleans and large integers have no NaN, so `missing` marks theirs."""

    name: Hashable
    values: Array
    missing: Flags | None = None

    @classmethod
    def of(cls, name: Hashable, cells: list[Any]) -> Numbers:
        """From plain numbers and None."""
        known = [cell for cell in cells if cell is not None and cell == cell]
        largest = max((abs(cell) for cell in known if type(cell) is int), default=0)
        if largest > LARGEST_VALUE:
            row = next(i for i, cell in enumerate(cells) if cell and abs(cell) == largest)
            problem = f" contains a number beyond the limit of {LARGEST_VALUE:g} at "
            raise InputError(Subject(), problem, Row(row), ", ", Col(name))
        is_large = largest >= LARGE_INTEGER and max(map(abs, known)) <= LARGEST_VALUE
        if not is_large and set(map(type, known)) != {bool}:
            return cls(name, np.array(cells, np.float64))
        missing = np.array([cell is None or cell != cell for cell in cells])
        known = [int(cell) if cell % 1 == 0 else cell for cell in known]
        values: Array = np.zeros(len(cells), _exact_dtype(known) if is_large else bool)
        values[~missing] = np.array(known, values.dtype)
        return cls(name, values, missing if missing.any() else None)

    @property
    def float_type(self) -> FloatType | None:
        dtype = self.values.dtype
        return FLOAT_TYPES.get(dtype.itemsize, "float64") if dtype.kind == "f" else None

    @property
    def are_large_integers(self) -> bool:
        return are_large_integers(self.values)

    def is_known(self) -> Flags:
        return self.values == self.values if self.missing is None else ~self.missing

    def take(self, rows: Array) -> Numbers:
        missing = None if self.missing is None else self.missing[rows]
        return Numbers(self.name, self.values[rows], missing)

    def as_numbers(self) -> Numbers:
        return self

    def as_times(self, kind: str) -> Times:
        if self.is_known().any():
            raise _other_kind(self.name, BOOLEANS if self.values.dtype == bool else NUMBERS, kind)
        return Times.unknown(self.name, len(self.values), kind)

    def as_coded(self) -> Coded:
        if self.values.dtype.kind != "b" and self.missing is None:
            whole = factorize_whole(self.values.astype(np.float64, copy=False))
            if whole:
                return Coded(self.name, whole[1], whole[0], self.float_type)
        distinct, codes = _factorize(self.values, self.is_known())
        values = distinct.tolist()
        if self.float_type and np.isfinite(distinct).all() and (distinct % 1 == 0).all():
            values = list(map(int, values))
        return Coded(self.name, codes, plain_values(values), self.float_type)


@dataclass(slots=True)
class Times:
    """Dates, in UTC if they have a zone; durations; or times since midnight. NaT is missing."""

    name: Hashable
    values: Array
    kind: str
    zone: str | None = None  # its name, for showing the dates
    frequency: str | None = None  # of pandas' periods, whose starts the dates are

    @classmethod
    def unknown(cls, name: Hashable, length: int, kind: str) -> Times:
        return cls(name, np.full(length, "NaT", f"{_dtype_kind(kind)}8[s]"), kind)

    def is_known(self) -> Flags:
        return ~np.isnat(self.values)

    def take(self, rows: Array) -> Times:
        return replace(self, values=self.values[rows])

    def as_numbers(self) -> Numbers:
        if self.is_known().any():
            raise _other_kind(self.name, self.kind, NUMBERS)
        return Numbers(self.name, np.full(len(self.values), np.nan))

    def as_times(self, kind: str) -> Times:
        if _is_of_kind(self.kind, kind):
            return self
        if self.is_known().any():
            raise _other_kind(self.name, self.kind, kind)
        return Times.unknown(self.name, len(self.values), kind)

    def as_coded(self) -> Coded:
        microseconds = self.values.astype(f"{self.values.dtype.kind}8[us]")
        distinct, codes = _factorize(microseconds, self.is_known())
        values = [time_of(each, self.kind) for each in as_list(distinct)]
        return Coded(self.name, codes, values, times=self)


@dataclass(slots=True)
class Coded:
    """`codes` index `values`, or are MISSING. The values are the declared ones, or else sorted."""

    name: Hashable
    codes: Array
    values: list[Any]
    float_type: FloatType | None = None
    is_declared: bool = False
    # Categories stop at microseconds, so a column of times keeps its exact cells too.
    times: Times | None = None
    is_ordered: bool = False  # as pandas and Arrow may declare

    @classmethod
    def of(cls, name: Hashable, codes: Array, values: list[Any]) -> Coded:
        """From values of any types in any order, of which some may be the same or missing."""
        if set(map(type, values)) != {str}:
            values = [None if is_missing(value) else plain(value) for value in values]
        distinct = _sorted(set(values) - {None})
        code_of = dict(zip(distinct, range(len(distinct)), strict=True))
        recoded = np.array([*(code_of.get(value, MISSING) for value in values), MISSING], np.int32)
        return cls(name, recoded[codes], distinct)

    @classmethod
    def declared(
        cls, name: Hashable, codes: Array, values: list[Any], float_type: FloatType | None
    ) -> Coded:
        """The values keep their order, unless some are the same or missing."""
        if set(map(type, values)) not in ({str}, {int}, {float}):
            merged, values = cls.of(name, codes, values), plain_values(values)
            if len(values) != len(merged.values) or set(values) != set(merged.values):
                return merged
        return cls(name, codes, values, float_type, is_declared=True)

    def take(self, rows: Array) -> Coded:
        """Without the values that the rows lack, unless those are declared."""
        taken = replace(self, codes=self.codes[rows], times=self.times and self.times.take(rows))
        return taken if self.is_declared else taken.present_only()

    def present_only(self) -> Coded:
        """Without the values that no row has, declared or not."""
        present, codes = _factorize(self.codes, self.codes != MISSING)
        values = [self.values[code] for code in present.tolist()]
        return replace(self, codes=codes, values=values, is_declared=False)

    def as_numbers(self) -> Numbers:
        cells = self._converted(NUMBERS, lambda kind: kind in (NUMBERS, BOOLEANS))
        distinct = Numbers.of(self.name, cells)
        if self.float_type:
            distinct = Numbers(self.name, np.array(cells, self.float_type))
        numbers = distinct.take(self.codes)
        is_whole = numbers.missing is not None and not numbers.missing.any()
        return Numbers(self.name, numbers.values) if is_whole else numbers

    def as_times(self, kind: str) -> Times:
        if self.times:
            return self.times.as_times(kind)
        cells = self._converted(kind, lambda found: _is_of_kind(found, kind))
        times = np.array(list(map(_naive, cells)), f"{_dtype_kind(kind)}8[us]")
        if all(type(value) is dt.date for value in self.values) and times.dtype.kind == "M":
            times = times.astype("M8[D]")
        nanoseconds = np.array([*map(nanoseconds_of, self.values), 0], "m8[ns]")
        if nanoseconds.any():
            times = times + nanoseconds
        zones = {getattr(value, "tzinfo", None) for value in self.values[:1]} - {None}
        periods = (each.freqstr for each in self.values[:1] if type(each).__name__ == "Period")
        zone, frequency = next(map(str, zones), None), next(periods, None)
        return Times(self.name, times[self.codes], kind, zone, frequency)

    def as_coded(self) -> Coded:
        return self

    def _converted(self, kind: str, accepts: Callable[[str], bool]) -> list[Any]:
        """What each value spells, and then None for MISSING."""
        cells = [*(_unless_nan(parsed(plain(value))) for value in self.values), None]
        is_other = np.array([cell is not None and not accepts(kind_of(cell)) for cell in cells])
        if is_other.any() and (rows := np.flatnonzero(is_other[self.codes])).size:
            value = plain(self.values[self.codes[rows[0]]])
            found = kind_of(value if kind == NUMBERS or is_bin(str(value)) else parsed(value))
            raise InputError(
                Subject(),
                f" must hold {kind}, but has {found} such as {value!r:.60} at ",
                *(Row(int(rows[0])), ", ", Col(self.name)),
            )
        return [None if other else cell for cell, other in zip(cells, is_other, strict=True)]


type Column = Numbers | Times | Coded


def time_of(naive: Any, kind: str) -> Any:
    """The plain value for a datetime or timedelta that an array of this kind holds."""
    if kind == ZONED_DATES and isinstance(naive, dt.datetime):
        return naive.replace(tzinfo=dt.UTC)
    return (dt.datetime.min + naive).time() if kind == TIMES_OF_DAY else naive


def _naive(time: Any) -> Any:
    """The reverse of `time_of`."""
    if isinstance(time, dt.time):
        return dt.datetime.combine(dt.date.min, time, None) - dt.datetime.min
    return time.replace(tzinfo=None) if isinstance(time, dt.datetime) else time


def _unless_nan(cell: Any) -> Any:
    is_spelt_out = isinstance(cell, str) and cell.lower() in ("nan", "nat")
    return None if is_spelt_out else cell


def _dtype_kind(kind: str) -> str:
    return "m" if kind in (DURATIONS, TIMES_OF_DAY) else "M"


def _is_of_kind(found: str, kind: str) -> bool:
    return found == kind or (kind == ANY_DATES and found in (DATES, ZONED_DATES))


def _other_kind(name: Hashable, found: str, fitted: str) -> InputError:
    is_of_zones = {found, fitted} == {DATES, ZONED_DATES}
    advice = ": give both a zone, or neither" if is_of_zones else ""
    return InputError(
        Col(name), " of ", Subject(), f" holds {found}, but held {fitted} in fit{advice}"
    )


def _exact_dtype(numbers: list[Any]) -> type:
    if any(isinstance(each, float) for each in numbers):
        return object
    low, high = min(numbers), max(numbers)
    if low >= -(2**63) and high < 2**63:
        return np.int64
    return np.uint64 if low >= 0 and high < 2**64 else object


def _factorize(values: Array, is_known: Flags) -> tuple[Array, Array]:
    """The sorted known values, and each row's code."""
    distinct = np.unique(values[is_known])
    return distinct, np.where(is_known, np.searchsorted(distinct, values), MISSING)


def _sorted(values: set[Any]) -> list[Any]:
    try:
        return sorted(values)
    except TypeError:  # mixed types, or objects without an order; text goes last
        return sorted(values, key=lambda each: (isinstance(each, str), *_sort_key(each)))


def _sort_key(value: Any) -> tuple[str, Any]:
    return ("", value) if isinstance(value, int | float) else (kind_of(value), str(value))
