"""The four ways in which a column becomes the floats that a kernel reads.

An encoder remembers what its column was fitted as, and never changes. Missing cells become NaN.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastml._base.input.columns import Coded, Column, Numbers, Times, time_of
from fastml._base.input.numbers import (
    choose_origin,
    least_preimage,
    measure_from,
    rounded_to,
    seconds_from,
)
from fastml._base.input.values import (
    DATES,
    NUMBERS,
    TIMES_OF_DAY,
    ZONED_DATES,
    FloatType,
    narrower,
    plain,
)
from fastml._base.input.vocabulary import Vocabulary, without_synonyms
from fastml._base.types import Array, Floats
from fastml._errors import Col, InputError, Subject


@dataclass(frozen=True)
class Numeric:
    """Numbers, less an origin that keeps the last digits of large integers.

    With a `float_type`, they will be compared with training values of that width. The comparison is
    then made at the narrower of the two widths, so that a row keeps its answer through a cast.
    """

    origin: int | None = None  # None until the column has held large integers
    float_type: FloatType | None = None
    is_boolean: bool = False  # which changes only how a tree shows its tests

    @classmethod
    def centred(cls, column: Numbers) -> Numeric:
        is_large = column.are_large_integers
        return cls(choose_origin(column.values[column.is_known()]) if is_large else None)

    def encode(self, column: Column) -> Array:
        numbers = column.as_numbers()
        values = measure_from(self.origin or 0, numbers.values)
        if self.float_type and self.float_type != (given := numbers.float_type or "float64"):
            is_narrower = narrower(given, self.float_type) == given
            values = least_preimage(values) if is_narrower else rounded_to(self.float_type, values)
        return values if numbers.missing is None else np.where(numbers.missing, np.nan, values)

    def value_at(self, threshold: float) -> Any:
        return threshold


@dataclass(frozen=True)
class Time:
    """Dates, durations or times of day, as seconds since an origin."""

    kind: str
    origin: int = 0

    @classmethod
    def centred(cls, column: Times) -> Time:
        is_date = column.kind in (DATES, ZONED_DATES)
        return cls(column.kind, choose_origin(seconds_from(0, column.values)) if is_date else 0)

    def encode(self, column: Column) -> Array:
        return seconds_from(self.origin, column.as_times(self.kind).values)


@dataclass(frozen=True, eq=False)
class Ordinal:
    """Times, or integers that float64 would round, by their order alone.

    A cell becomes the rank of the first of the sorted `levels` that is at or above it.
    """

    kind: str
    levels: Array
    ranks: Floats
    zone: str | None = None  # in which a tree shows its tests

    @classmethod
    def of(cls, column: Numbers | Times) -> Ordinal:
        levels = np.unique(column.values[column.is_known()])
        kind, zone = (column.kind, column.zone) if isinstance(column, Times) else (NUMBERS, None)
        return cls(kind, levels, np.arange(len(levels), dtype=float), zone)

    def encode(self, column: Column) -> Array:
        column = column.as_numbers() if self.kind == NUMBERS else column.as_times(self.kind)
        known = np.flatnonzero(column.is_known())
        levels, values = _comparable(self.levels, column.values[known])
        encoded = np.full(len(column.values), np.nan)
        encoded[known] = np.append(self.ranks, 2.0**53)[np.searchsorted(levels, values)]
        if column.values.dtype.kind == "f":
            # Infinity stays, for the caller to refuse.
            encoded[np.isinf(column.values)] = np.inf
        return encoded

    def value_at(self, threshold: float) -> Any:
        level = self.levels[np.searchsorted(self.ranks, threshold, "right") - 1]
        if self.kind == TIMES_OF_DAY:
            return time_of(plain(level), self.kind)
        return plain(level) if self.kind == NUMBERS else level

    def keeping(self, thresholds: Floats) -> Ordinal:
        """Without the levels that none of these thresholds needs."""
        needed = np.isin(self.ranks, np.floor(thresholds))
        return replace(self, levels=self.levels[needed], ranks=self.ranks[needed])


@dataclass(frozen=True, eq=False)
class Categorical:
    """A cell becomes its code in the vocabulary, or UNSEEN."""

    vocabulary: Vocabulary
    # Whether the codes' order means something. Only growing a tree asks, so no file holds it.
    is_ordered: bool = False

    @classmethod
    def of(cls, column: Coded) -> Categorical:
        is_mixed = len(set(map(type, column.values))) > 1
        values = without_synonyms(column.values) if is_mixed else column.values
        return cls(Vocabulary(values, column.float_type), column.is_ordered)

    def encode(self, column: Column) -> Array:
        coded = column.as_coded()
        if coded.is_declared and len(coded.values) <= len(coded.codes):
            # Dropping the declared values that no row has takes a pass, so it is done only if they
            # outnumber the rows, or one of them may be the cause of an error.
            with suppress(InputError):
                return self._cells(coded, self.vocabulary.find(*_question(coded)))
        coded = coded.present_only() if coded.is_declared else coded
        return self._cells(coded, self.vocabulary.find(*_question(coded)))

    def including(self, column: Column) -> tuple[Categorical, Array]:
        """With the column's new values too; and the column encoded by that."""
        coded = column.as_coded()
        coded = coded.present_only() if coded.is_declared else coded
        vocabulary, codes = self.vocabulary.including(*_question(coded))
        longer = Categorical(vocabulary)
        return longer, longer._cells(coded, codes)

    def keeping(self, codes: Array) -> Categorical:
        """Without the other values. These keep their codes."""
        vocabulary, kept = self.vocabulary, set(codes.tolist())
        if len(kept) == len(vocabulary):
            return self
        values = [value if code in kept else None for code, value in enumerate(vocabulary.values)]
        return Categorical(Vocabulary(values, vocabulary.float_type, vocabulary.ignores_zones))

    def _cells(self, column: Coded, codes: list[int]) -> Array:
        dtype = np.float32 if len(self.vocabulary) < 2**24 else np.float64
        cells: Array = np.array([*codes, np.nan], dtype)[column.codes]
        return cells


type Encoder = Numeric | Time | Ordinal | Categorical


def _question(column: Coded) -> tuple[list[Any], FloatType | None, tuple[object, ...]]:
    return column.values, column.float_type, (Col(column.name), " of ", Subject())


def _comparable(levels: Array, values: Array) -> tuple[Array, Array]:
    """Both in one dtype, in which `value <= level` is as true as before."""
    if levels.dtype == values.dtype:
        return levels, values
    if values.dtype.kind == "f":
        # As for any training value, the comparison is at the narrower width.
        with np.errstate(over="ignore"):
            return levels.astype(values.dtype), values
    if levels.dtype.kind not in "Mm":
        return levels.astype(object), values.astype(object)
    # In the coarser unit nothing overflows: x <= t is ceil(x) <= t, and x <= floor(t).
    if not np.can_cast(levels.dtype, values.dtype, "safe"):
        return levels.astype(values.dtype), values
    floors = values.astype(levels.dtype)
    unit, count = np.datetime_data(levels.dtype)
    return levels, floors + (floors < values).astype(f"m8[{count}{unit}]")
