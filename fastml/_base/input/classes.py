"""The classes of one output of a classifier."""

import datetime as dt
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastml._base.growing import GrowingArray
from fastml._base.input.values import as_datetime, as_list, is_missing
from fastml._base.input.vocabulary import UNSEEN, Vocabulary
from fastml._base.types import Array, Flags
from fastml._errors import InputError, Subject


class Classes:
    """Labels as they were given, numbered in their order of arrival. Those of `fit` are sorted.

    New classes go at the end, so that adding one renumbers no row. It never changes.
    """

    def __init__(self, labels: Array) -> None:
        self._labels = GrowingArray(labels)
        self._is_sorted = True

    def __len__(self) -> int:
        return len(self._labels.array)

    @property
    def labels(self) -> Array:
        """By code."""
        return self._labels.array

    @cached_property
    def sorted(self) -> Array:
        return self.labels if self._is_sorted else np.sort(self.labels)

    @cached_property
    def ranks(self) -> NDArray[np.int32]:
        """Each code's place in `sorted`."""
        if self._is_sorted:
            return np.arange(len(self), dtype=np.int32)
        return np.searchsorted(self.sorted, self.labels).astype(np.int32)

    def find(self, labels: list[Any], name: str = "y") -> list[int]:
        """The code of each label, in whatever type it is given; or UNSEEN."""
        return self._vocabulary.find(labels, None, (Subject(name),))

    def codes_of(self, labels: Array, name: str = "y") -> list[int]:
        return self.find(as_list(labels), name)

    def as_fitted(self, label: Any, name: str) -> Array:
        """An array of the one label: in the type that was fitted, if it is a class."""
        (code,) = self.find([label], name) if not is_missing(label) else [UNSEEN]
        return np.array([label]) if code == UNSEEN else self.labels[[code]]

    def are_predicted(self, labels: Array, codes: Array, predicted: Array) -> Flags:
        """Whether each of `labels[codes]` is what was predicted, in whatever type it is given."""
        kinds = {labels.dtype.kind, predicted.dtype.kind}
        if kinds <= set("biuf") or (len(kinds) == 1 and kinds != {"O"}):
            return np.asarray(labels[codes] == predicted)
        found = np.array(self.codes_of(labels))[codes]
        is_right = np.asarray(self.labels[found] == predicted)
        # A label that is no class can only be an outlier label.
        others = np.flatnonzero(found == UNSEEN)
        is_right[others] = as_objects(labels[codes[others]]) == as_objects(predicted[others])
        return is_right

    def including(self, labels: Array, name: str = "y") -> tuple[Classes, NDArray[np.int32]]:
        """With any of these distinct labels that are new; and the code of each."""
        vocabulary, found = self._vocabulary.including(as_list(labels), None, (Subject(name),))
        codes = np.array(found, np.int32)
        if vocabulary is self._vocabulary:
            return self, codes
        new, firsts = np.unique(codes, return_index=True)
        given = labels[firsts[new >= len(self)]]
        plain = [vocabulary[code] for code in range(len(self), len(vocabulary))]
        added = _like(self.labels, given, plain, name)
        longer = Classes(self.labels)
        earlier = self._labels
        if (dtype := exact_dtype(self.labels, added)) != np.result_type(self.labels, added):
            earlier, added = GrowingArray(self.labels.astype(dtype)), added.astype(dtype)
        longer._labels, longer._vocabulary = earlier.appended(added), vocabulary
        longer._is_sorted = False
        return longer, codes

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(as_list(self.labels))


def exact_dtype(*arrays: Array) -> np.dtype[Any]:
    """A dtype that holds all the values as they are."""
    kinds = {array.dtype.kind for array in arrays}
    if len(kinds) == 1:
        return np.result_type(*arrays)
    if not kinds <= set("biuf"):
        return np.dtype(object)
    dtype, integers = np.result_type(*arrays), [a for a in arrays if a.dtype.kind in "iu"]
    if dtype.kind != "f" or all(a.min() >= -(2**53) and a.max() <= 2**53 for a in integers):
        return dtype if "f" in kinds or dtype.kind != "f" else np.dtype(np.int64)
    is_unsigned = "f" not in kinds and all(array.min() >= 0 for array in integers)
    return np.dtype(np.uint64 if is_unsigned else object)


def as_objects(array: Array) -> Array:
    """`astype(object)`, which would turn nanoseconds into integers."""
    return np.fromiter(as_list(array), object, len(array))


def in_one_dtype(arrays: list[Array]) -> list[Array]:
    """Vectors in a dtype that changes none of their values, not even True into 1."""
    kinds = {array.dtype.kind for array in arrays}
    dtype = np.dtype(object) if "b" in kinds and len(kinds) > 1 else exact_dtype(*arrays)
    return [as_objects(a) if dtype.kind == "O" else a.astype(dtype, copy=False) for a in arrays]


def side_by_side(outputs: list[Array]) -> Array:
    """A column for each output."""
    return np.column_stack(in_one_dtype(outputs))


def _like(fitted: Array, given: Array, plain: list[Any], name: str) -> Array:
    """New labels in the type of the fitted ones, so that all of them can be sorted together."""
    example, kind = as_list(fitted[:1])[0], fitted.dtype.kind
    dtype = object if kind == "O" else None
    if kind in "Mm":
        return given if given.dtype.kind == kind else np.array(plain, f"{kind}8[us]")
    if type(as_list(given[:1])[0]) is type(example):
        return given if dtype is None and given.dtype != object else np.array(as_list(given), dtype)
    if isinstance(example, bytes):
        return np.array([text.encode("utf-8", "surrogateescape") for text in plain], dtype)
    if type(example) is dt.date:
        days = [np.datetime64(label, "us") for label in plain]
        if all(day == day.astype("M8[D]") for day in days):
            return np.array(days, "M8[D]").astype(object)
    elif isinstance(example, dt.datetime):
        return np.array([as_datetime(label) for label in plain], object)
    elif isinstance(example, str | dt.time | dt.timedelta):
        return np.array(plain, dtype)
    elif isinstance(example, Number) and all(label % 1 == 0 for label in plain):
        return np.array(plain, dtype or (None if max(map(abs, plain)) < 2**63 else object))
    raise InputError(
        Subject(name),
        f" has the new class {as_list(given)[0]!r:.60}, which is not like the fitted classes, "
        f"such as {example!r:.60}",
    )
