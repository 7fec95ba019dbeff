"""Users, items and tags of any type, numbered from the commonest."""

import datetime as dt
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.input.values import FLOAT_TYPES, FloatType, is_missing, nanoseconds_of, plain
from fastml._base.input.vocabulary import UNSEEN, Vocabulary
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.types import Array, Data, RowNumbers
from fastml._errors import InputError, Row, Subject
from fastml.recommend._containers import as_list, as_small_integers, float_type_of

type Scored = list[tuple[Any, float]]

_NOT_NARROW = (None, "float64")
_FLOATS = (float, np.floating)
_TIMES = (dt.datetime, dt.timedelta, np.datetime64, np.timedelta64)


class Ids:
    """Distinct ids, as they were given. An id's number is its place among `values`.

    Parameters
    ----------
    values : list
    first_seen : array
        The first triple of each id.
    float_type : str or None
        The width of the floats among them.
    checks_types : bool
        Refuse an id of a type that could never match. Models of format version 1 took it for
        unknown.
    """

    def __init__(
        self,
        values: list[Any],
        first_seen: RowNumbers,
        float_type: FloatType | None,
        checks_types: bool = True,
    ) -> None:
        self.values, self.first_seen = values, first_seen
        self._float_type, self._checks_types = float_type, checks_types

    @classmethod
    def encode(cls, ids: Data, name: str) -> tuple[Ids, Array]:
        """The distinct ids, and the number of each one given."""
        codes, decode, float_type = _factorize(ids, name)
        counts = np.bincount(codes)
        first_seen = np.full(len(counts), len(codes))
        np.minimum.at(first_seen, codes, np.arange(len(codes)))
        order = np.lexsort((first_seen, -counts))[: np.count_nonzero(counts)]
        numbers = np.empty(len(counts), np.int32)
        numbers[order] = np.arange(len(order))
        return cls(decode(order), first_seen[order], float_type), numbers[codes]

    @classmethod
    def restored(cls, state: State) -> Ids:
        values = as_list(state["values"])
        float_type, checks_types = state.get("float_type"), state.get("checks_types", False)
        fields.require(0 < len(values) == len(set(values)), "ids")
        fields.require(float_type in (None, *FLOAT_TYPES.values()), "float_type")
        fields.require(isinstance(checks_types, bool), "checks_types")
        first_seen = fields.array(state, "first_seen", np.int64, len(values))
        return cls(values, first_seen, float_type, checks_types)

    def state(self) -> State:
        are_times = all(isinstance(each, np.datetime64 | np.timedelta64) for each in self.values)
        return {
            "values": np.array(self.values) if are_times else self.values,
            "first_seen": self.first_seen,
            "float_type": self._float_type,
            "checks_types": self._checks_types,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Ids, (self.values, self.first_seen, self._float_type, self._checks_types)

    def __len__(self) -> int:
        return len(self.values)

    def number_of(self, value: Hashable, argument: str, column: Data = None) -> int:
        """UNSEEN if the id is unknown or missing. Errors name `argument`.

        `column` is the container that the id came from, which knows the width of its floats.
        """
        number = self._numbers.get(value, UNSEEN)
        if type(value) is self._only_type and column is None and self._float_type in _NOT_NARROW:
            return number
        if hasattr(value, "as_py"):  # a scalar of Arrow's
            return self.number_of(value.as_py(), argument, value)
        float_type = float_type_of(column, [type(value)]) if isinstance(value, _FLOATS) else None
        return self._matched(value, number, float_type, argument)

    def numbers_of(self, ids: Data, argument: str) -> list[int]:
        """`number_of` for each of a sequence of ids."""
        cells, find = as_list(ids), self._numbers.get
        types = set(map(type, cells))
        if types == {self._only_type} and float_type_of(ids, types) == self._float_type:
            return [find(cell, UNSEEN) for cell in cells]
        if any(hasattr(each, "as_py") for each in types):
            return [self.number_of(cell, argument) for cell in cells]
        widths = {each: float_type_of(ids, [each]) for each in types}
        return [
            self._matched(cell, find(cell, UNSEEN), widths[type(cell)], argument) for cell in cells
        ]

    def pairs(self, numbers: Array, scores: Array) -> Scored:
        return list(
            zip(map(self.values.__getitem__, numbers.tolist()), scores.tolist(), strict=True)
        )

    def best(self, numbers: Array, scores: Array, n: int | None) -> Scored:
        return self.pairs(*self.ranked(numbers, scores, n))

    def ranked(self, numbers: Array, scores: Array, n: int | None) -> tuple[Array, Array]:
        """The n with the highest scores. Of equal ones, the first seen wins."""
        if n is not None and 4 * n < len(scores):
            contenders = (scores >= np.partition(scores, -n)[-n]).nonzero()[0]
            numbers, scores = numbers[contenders], scores[contenders]
        order = np.lexsort((self.first_seen[numbers], -scores))[:n]
        return numbers[order], scores[order]

    def _matched(self, value: Any, equal: int, float_type: FloatType | None, argument: str) -> int:
        """The number of an id in any type, given the number of the id that equals it, if any."""
        if equal != UNSEEN and float_type in (None, self._float_type):
            return equal
        if is_missing(value):
            return UNSEEN
        try:
            (number,) = self._vocabulary.find([value], float_type, (Subject(argument),))
        except InputError:
            if self._checks_types:
                raise
            return equal
        if number == UNSEEN or not isinstance(found := self.values[number], _TIMES):
            return number
        # The vocabulary compares times to the microsecond.
        return self._times.get((plain(found), nanoseconds_of(value)), UNSEEN)

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return dict(zip(self.values, range(len(self.values)), strict=True))

    @cached_property
    def _only_type(self) -> type | None:
        """The one type of the ids, unless they are times, which also differ in zone and unit."""
        first, *others = set(map(type, self.values))
        return None if others or issubclass(first, _TIMES) else first

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.values, self._float_type, ignores_zones=not self._checks_types)

    @cached_property
    def _times(self) -> dict[tuple[Any, int], int]:
        return {
            (plain(value), nanoseconds_of(value)): number
            for number, value in enumerate(self.values)
            if isinstance(value, _TIMES)
        }


def _factorize(
    ids: Data, name: str
) -> tuple[Array, Callable[[Array], list[Any]], FloatType | None]:
    """Small codes that tell the ids apart, a function from codes to ids, and the floats' width."""
    if (integers := as_small_integers(ids)) is not None:
        return integers, np.ndarray.tolist, None
    cells = as_list(ids)
    distinct = list(dict.fromkeys(cells))
    if any(map(is_missing, distinct)):
        row = next(row for row, cell in enumerate(cells) if is_missing(cell))
        raise InputError(Row(row), f" has no {name}")
    code_of = {value: code for code, value in enumerate(distinct)}
    codes = np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells))
    float_type = float_type_of(ids, set(map(type, distinct)))
    return codes, lambda some: [distinct[code] for code in some.tolist()], float_type
