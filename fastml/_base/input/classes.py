"""The classes of one output of a classifier."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastml._base.caching import cached_property
from fastml._base.growing import GrowingArray
from fastml._base.input.values import as_list
from fastml._base.input.vocabulary import Vocabulary
from fastml._base.types import Array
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

    def as_fitted(self, labels: Array, name: str = "y") -> Array:
        """These distinct labels, with each that is a class in the type that was fitted."""
        kinds = {labels.dtype.kind, self.labels.dtype.kind}
        if kinds <= set("biuf") or (len(kinds) == 1 and kinds != {"O"}):
            return labels
        codes = np.array(self.codes_of(labels, name))
        if codes.min() >= 0:
            return self.labels.take(codes)
        values, fitted = np.array(as_list(labels), object), as_list(self.labels[codes[codes >= 0]])
        values[codes >= 0] = fitted
        return values

    def including(self, labels: Array, name: str = "y") -> tuple["Classes", NDArray[np.int32]]:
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


def side_by_side(outputs: list[Array]) -> Array:
    """A column for each output."""
    dtype = exact_dtype(*outputs)
    return np.column_stack([output.astype(dtype, copy=False) for output in outputs])


def _like(fitted: Array, given: Array, plain: list[Any], name: str) -> Array:
    """New labels in the type of the fitted ones, so that all of them can be sorted together."""
    example = as_list(fitted[:1])[0]
    dtype = object if fitted.dtype == object else None
    if type(as_list(given[:1])[0]) is type(example):
        return given if dtype is None and given.dtype != object else np.array(as_list(given), dtype)
    if isinstance(example, bytes):
        return np.array([text.encode("utf-8", "surrogateescape") for text in plain], dtype)
    if isinstance(example, str) or fitted.dtype.kind in "Mm":
        return np.array(plain, f"{fitted.dtype.kind}8[us]" if fitted.dtype.kind in "Mm" else dtype)
    if isinstance(example, int | float) and all(label % 1 == 0 for label in plain):
        return np.array(plain, dtype or (None if max(map(abs, plain)) < 2**63 else object))
    raise InputError(
        Subject(name),
        f" has the new class {as_list(given)[0]!r:.60}, which is not like the fitted classes, "
        f"such as {example!r:.60}",
    )
