"""Numbered distinct values, which are found again in whatever type they come back."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.input.values import (
    BOOLEANS,
    NUMBERS,
    TEXT,
    FloatType,
    as_datetime,
    is_bin,
    kind_of,
    narrower,
    parsed,
    plain_values,
)
from fastml._errors import InputError

UNSEEN = -1


class Vocabulary:
    """Categories, classes or ids. A value's code is its place among `values`.

    Text finds only the same text, so "007" and "7" stay apart. Text and another type find each
    other by what the text spells, and floats are compared at the narrower of their two widths.

    It never changes: `including` returns a longer one, in time proportional to what is added.

    Parameters
    ----------
    values : sequence
        None keeps the place of a value that has been forgotten.
    float_type : str, optional
        The width of the column that the values came from, if that held floats.
    ignores_zones : bool
        Take dates without a zone for UTC, as models of format version 1 did.
    """

    def __init__(
        self,
        values: Sequence[Any],
        float_type: FloatType | None = None,
        ignores_zones: bool = False,
    ) -> None:
        # A longer vocabulary appends to `_values` and to the look-up tables, past `_size`.
        self._values, self._size = list(values), len(values)
        self.float_type, self.ignores_zones = float_type, ignores_zones
        self._may_append = True
        self._by_meaning: dict[FloatType | None, dict[Any, list[int]]] = {}

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, code: int) -> Any:
        return self._values[code]

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.values, self.float_type, self.ignores_zones)

    @property
    def values(self) -> list[Any]:
        return self._values[: self._size]

    @cached_property
    def kinds(self) -> frozenset[str]:
        """What the values are, judged by one of each type."""
        values = self.values
        examples = dict(zip(map(type, values), values, strict=True))
        examples.pop(type(None), None)
        return frozenset(map(kind_of, self._keys(list(examples.values()))))

    def find(
        self, values: list[Any], float_type: FloatType | None, subject: tuple[object, ...]
    ) -> list[int]:
        """Each value's code, or UNSEEN.

        Raises an InputError about `subject` if a value could be any of several, or is of a kind
        that none could ever be.
        """
        size = self._size
        if float_type == self.float_type and len(values) == size and values == self.values:
            return list(range(size))
        keys, code_of = self._keys(values), self._code_of
        if rounding := self._rounding(keys, float_type):
            return [self._find_by_meaning(key, rounding, subject) for key in keys]
        codes = [code_of.get(key, size) for key in keys]
        if max(codes, default=-1) < size:
            return codes
        return [
            code if code < size else self._find_by_meaning(key, None, subject)
            for key, code in zip(keys, codes, strict=True)
        ]

    def unknown(self, texts: list[str]) -> list[str]:
        """Those that are not among the values as they are spelt."""
        return [text for text in texts if self._code_of.get(text, self._size) >= self._size]

    def including(
        self, values: list[Any], float_type: FloatType | None, subject: tuple[object, ...]
    ) -> tuple[Vocabulary, list[int]]:
        """With any unseen values at the end, in the type of the others; and each value's code."""
        codes = self.find(values, float_type, subject)
        if UNSEEN not in codes:
            return self, codes
        if not self._size:
            return Vocabulary(values, float_type, self.ignores_zones), list(range(len(values)))
        added: dict[Any, int] = {}
        for i, value in enumerate(plain_values(values)):
            if codes[i] == UNSEEN:
                value = self._converted(value, float_type)
                codes[i] = added.setdefault(value, self._size + len(added))
        return self._followed_by(list(added)), codes

    @cached_property
    def _code_of(self) -> dict[Any, int]:
        code_of = dict(zip(self._keys(self.values), range(self._size), strict=True))
        code_of.pop(None, None)
        return code_of

    @cached_property
    def _spelt_kinds(self) -> frozenset[str]:
        return self._kinds_spelt_by(self.values)

    def _kinds_spelt_by(self, values: list[Any]) -> frozenset[str]:
        """0 and 1 spell booleans too."""
        meanings = [self._meaning(key, None) for key in self._keys(values) if key is not None]
        are_booleans = 0 in meanings or 1 in meanings
        return frozenset([*map(kind_of, meanings), *[BOOLEANS] * are_booleans])

    def _keys(self, values: list[Any]) -> list[Any]:
        """Forms that are equal just when the values are the same."""
        keys = plain_values(values)
        return keys if keys is values else list(map(self._key, keys))

    def _key(self, value: Any) -> Any:
        if isinstance(value, dt.datetime):
            return value.replace(tzinfo=None) if self.ignores_zones else value
        return as_datetime(value)

    def _rounding(self, keys: list[Any], float_type: FloatType | None) -> FloatType | None:
        """The width at which to compare, if exact comparison could miss a value."""
        if float_type == self.float_type:
            return None
        width = narrower(float_type, self.float_type)
        if width == "float64" and not any(_is_beyond_float64(parsed(key)) for key in keys):
            return None
        return width

    def _find_by_meaning(
        self, key: Any, rounding: FloatType | None, subject: tuple[object, ...]
    ) -> int:
        is_exact_text = isinstance(key, str) and not is_bin(key)
        is_comparable = not rounding and (is_exact_text or not isinstance(key, str))
        if key is None or not self.kinds or (is_comparable and self.kinds == {kind_of(key)}):
            return UNSEEN
        meaning = self._meaning(key, rounding)
        codes = [
            code
            for code in self._codes_by_meaning(rounding).get(meaning, ())
            if code < self._size and not (is_exact_text and isinstance(self[code], str | bytes))
        ]
        kinds = " and ".join(sorted(self.kinds))
        if len(codes) > 1:
            raise InputError(
                *subject,
                f" holds {rounding or kind_of(key)} such as {_shown(key)}, which could be "
                f"{_shown(self[codes[0]])} or {_shown(self[codes[1]])} among the {kinds} seen in "
                "fit: pass the type that was fitted",
            )
        asked = {kind_of(key), kind_of(meaning), *[BOOLEANS] * (meaning in (0, 1))}
        if not codes and asked.isdisjoint(self.kinds) and kind_of(meaning) not in self._spelt_kinds:
            example = next(each for each in self._values if each is not None)
            raise InputError(
                *subject,
                f" holds {kind_of(key)} such as {_shown(key)}, but held {kinds} such as "
                f"{_shown(example)} in fit",
            )
        return codes[0] if codes else UNSEEN

    def _codes_by_meaning(self, rounding: FloatType | None) -> dict[Any, list[int]]:
        if rounding not in self._by_meaning:
            self._by_meaning[rounding] = self._entered({}, rounding, self.values, 0)
        return self._by_meaning[rounding]

    def _entered(
        self, table: dict[Any, list[int]], rounding: FloatType | None, values: list[Any], first: int
    ) -> dict[Any, list[int]]:
        """The table, once these values are in it under their meanings, with codes from `first`."""
        for code, key in enumerate(self._keys(values), first):
            table.setdefault(self._meaning(key, rounding), []).append(code)
        return table

    def _meaning(self, key: Any, rounding: FloatType | None) -> Any:
        meaning = self._key(parsed(key))
        return _rounded(meaning, rounding) if rounding and kind_of(meaning) == NUMBERS else meaning

    def _converted(self, value: Any, float_type: FloatType | None) -> Any:
        """A new plain value, as it would have come in fit."""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        elif isinstance(value, float) and float_type and float_type != self.float_type:
            # The shortest decimal is what a narrow float stood for.
            value = float(str(np.dtype(float_type).type(value)))
        if TEXT in self.kinds:
            return str(value) if self.kinds == {TEXT} else value
        value = parsed(value)
        if value in (0, 1):
            return bool(value) if self.kinds == {BOOLEANS} else int(value)
        is_narrowed = self.float_type and isinstance(value, float)
        return _rounded(value, self.float_type) if is_narrowed else value

    def _followed_by(self, more: list[Any]) -> Vocabulary:
        # Only the first caller may append in place. Popping the right to do so is atomic.
        owner = self
        if not vars(self).pop("_may_append", False):
            owner = Vocabulary(self.values, self.float_type, self.ignores_zones)
        longer = Vocabulary([], self.float_type, self.ignores_zones)
        longer._values, longer._code_of = owner._values, owner._code_of
        longer._size = self._size + len(more)
        keys = self._keys(more)
        longer.kinds = self.kinds | set(map(kind_of, keys))
        if "_spelt_kinds" in vars(self):
            longer._spelt_kinds = self._spelt_kinds | self._kinds_spelt_by(more)
        longer._values += more
        longer._code_of.update(zip(keys, range(self._size, longer._size), strict=True))
        for rounding, table in owner._by_meaning.copy().items():
            longer._by_meaning[rounding] = self._entered(table, rounding, more, self._size)
        return longer


def without_synonyms(values: list[Any]) -> list[Any]:
    """Of plain values of mixed types, all but those that a text among them spells, such as 1."""
    spelt = {as_datetime(parsed(value)) for value in values if isinstance(value, str)}
    by_key = {as_datetime(value): value for value in values}
    return [each for key, each in by_key.items() if isinstance(each, str) or key not in spelt]


def _is_beyond_float64(value: Any) -> bool:
    """Whether float64 has no room for the integers next to it."""
    return isinstance(value, int | float) and abs(value) >= 2**53


def _rounded(number: float, float_type: FloatType | None) -> float:
    """A number too large for the type stays as it is."""
    with suppress(OverflowError, FloatingPointError), np.errstate(over="raise"):
        return float(np.float64(number).astype(float_type))
    return number


def _shown(value: Any) -> str:
    return f"{value!r:.60}" if isinstance(value, str) else f"{value!s:.60}"
