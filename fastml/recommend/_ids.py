"""Users, items and tags of any type, numbered from the commonest."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from fastml._base.input.categories import is_missing
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.types import Array, Data, RowNumbers

Scored: TypeAlias = list[tuple[Any, float]]


class Ids:
    def __init__(self, values: list[Any], first_seen: RowNumbers) -> None:
        self.values, self.first_seen = values, first_seen

    @classmethod
    def encode(cls, ids: Data, name: str) -> tuple["Ids", Array]:
        """The distinct ids, and the number of each one given."""
        codes, value_at = _any_codes(ids, name)
        counts = np.bincount(codes)
        first_seen = np.full(len(counts), len(codes))
        np.minimum.at(first_seen, codes, np.arange(len(codes)))
        order = np.lexsort((first_seen, -counts))[: np.count_nonzero(counts)]
        numbers = np.empty(len(counts), np.int32)
        numbers[order] = np.arange(len(order))
        return cls(value_at(order), first_seen[order]), numbers[codes]

    @classmethod
    def restored(cls, state: State) -> "Ids":
        values = as_list(state["values"])
        fields.require(0 < len(values) == len(set(values)), "ids")
        return cls(values, fields.array(state, "first_seen", np.int64, len(values)))

    def state(self) -> State:
        are_times = all(isinstance(each, np.datetime64 | np.timedelta64) for each in self.values)
        return {
            "values": np.array(self.values) if are_times else self.values,
            "first_seen": self.first_seen,
        }

    def __len__(self) -> int:
        return len(self.values)

    def number_of(self, value: Hashable) -> int:
        """-1 if it is unknown."""
        return self._numbers.get(value, -1)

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

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {value: number for number, value in enumerate(self.values)}


def as_list(ids: Data) -> list[Any]:
    if isinstance(ids, str | bytes) or not hasattr(ids, "__iter__") or getattr(ids, "ndim", 1) != 1:
        raise TypeError(f"a sequence of ids is needed, not {ids!r:.40}")
    if isinstance(ids, np.ndarray) and ids.dtype.kind in "mM":
        return list(ids)  # tolist would turn nanoseconds into integers
    methods = (getattr(ids, name, None) for name in ("to_pylist", "to_list", "tolist"))
    return next(filter(None, methods), lambda: list(ids))()


def _any_codes(ids: Data, name: str) -> tuple[Array, Any]:
    """Small numbers that tell the ids apart, and a function from those back to a list of ids."""
    if hasattr(ids, "dtype") and "int" in str(ids.dtype).lower() and len(ids):
        array = np.asarray(ids)
        if (
            array.ndim == 1
            and array.dtype.kind in "iu"
            and 0 <= array.min() <= array.max() < 4 * len(array)
        ):
            return array.astype(np.intp, copy=False), np.ndarray.tolist
    cells = as_list(ids)
    distinct = list(dict.fromkeys(cells))
    if any(map(is_missing, distinct)):
        row = next(row for row, cell in enumerate(cells) if is_missing(cell))
        raise ValueError(f"row {row} has no {name}")
    code_of = {value: code for code, value in enumerate(distinct)}
    codes = np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells))
    return codes, lambda some: [distinct[code] for code in some.tolist()]
