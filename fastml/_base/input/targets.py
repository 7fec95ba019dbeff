"""Reading y: class labels become integer codes, and regression targets float64."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastml._base.growing import appended
from fastml._base.input.arrays import as_array, as_floats
from fastml._base.input.frames import as_declared
from fastml._base.types import Array, Data, Floats


def read_numbers(y: Data, rows: int) -> Floats:
    return as_floats(_read(y, rows), "y")


@dataclass(frozen=True)
class Labels:
    """For each output: its sorted classes, and each row's position among them."""

    classes: list[Array]
    codes: list[NDArray[np.int32]]

    @classmethod
    def encode(cls, y: Data, rows: int) -> "Labels":
        declared = as_declared(y)
        if declared is not None and len(declared.codes) == rows and declared.codes.min() >= 0:
            # One row of each category stands for the rest, which saves reading every label.
            present, codes = _encode(declared.codes)
            examples = np.empty(len(present), np.intp)
            examples[codes] = np.arange(rows)
            few = cls._of(y.iloc[examples] if hasattr(y, "iloc") else y[examples], len(present))
            return cls(few.classes, [few.codes[0][codes]])
        return cls._of(y, rows)

    @classmethod
    def _of(cls, y: Data, rows: int) -> "Labels":
        labels = _read(y, rows)
        dtype = labels.dtype
        if dtype.kind == "U" and isinstance(y, list | tuple):
            # NumPy has turned any number or NaN among the strings into text.
            labels = np.array(y, dtype=object)
        outputs = [_encode(column) for column in labels.reshape(rows, -1).T]
        return cls([classes.astype(dtype) for classes, _ in outputs], [c for _, c in outputs])

    def __add__(self, more: "Labels") -> "Labels":
        """The rows of both, in time proportional to `more` unless it brings new classes."""
        if len(more.classes) != len(self.classes):
            raise ValueError(
                f"y has {len(more.classes)} outputs, but the model has {len(self.classes)}"
            )
        before = self.including(more.classes)
        codes = zip(before.codes, more.including(before.classes).codes, strict=True)
        return Labels(before.classes, [appended(*pair) for pair in codes])

    def including(self, classes: Sequence[Array]) -> "Labels":
        """With these classes of each output too."""
        outputs = []
        for known, codes, more in zip(self.classes, self.codes, classes, strict=True):
            check_alike(more, known)
            joined = np.union1d(known, more)
            if len(joined) > len(known):
                codes = np.searchsorted(joined, known).astype(np.int32)[codes]
            outputs.append((joined, codes))
        return Labels([joined for joined, _ in outputs], [codes for _, codes in outputs])

    def decode(self, codes: Sequence[Array]) -> Array:
        """Labels for each output's codes: a vector for one output, or else a matrix."""
        outputs = [classes[output] for classes, output in zip(self.classes, codes, strict=True)]
        return outputs[0] if len(outputs) == 1 else np.column_stack(outputs)


def check_alike(labels: Array, fitted: Array, name: str = "y") -> None:
    if isinstance(labels.flat[0], str) != isinstance(fitted.flat[0], str):
        raise ValueError(
            f"{name} holds labels such as {labels.item(0)!r}, but the model was fitted on labels "
            f"such as {fitted.item(0)!r}: one is text and the other is not"
        )


def _read(y: Data, rows: int) -> Array:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None")
    targets = as_array(y, "y")
    if targets.ndim not in (1, 2) or targets.shape[1:] == (0,):
        raise ValueError(f"y must be a vector or a matrix, but has the shape {targets.shape}")
    if len(targets) != rows:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {rows} rows and {len(targets)}"
        )
    return targets


def _encode(labels: Array) -> tuple[Array, NDArray[np.int32]]:
    if labels.dtype.kind == "O":
        return _encode_objects(labels.tolist())
    if labels.dtype.kind not in "biuUST":
        _check_numeric_labels(labels)
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() < len(labels):
        is_present = np.bincount(labels.astype(np.intp, copy=False)) > 0
        code_of = np.cumsum(is_present, dtype=np.int32) - 1
        return np.flatnonzero(is_present), code_of[labels]
    classes = np.unique(labels)
    return classes, np.searchsorted(classes, labels).astype(np.int32)


def _check_numeric_labels(labels: Array) -> None:
    numbers = as_floats(labels, "y")
    fractions = np.flatnonzero(numbers != np.rint(numbers))
    if len(fractions):
        raise ValueError(
            f"Unknown label type: continuous. y has {numbers[fractions[0]]} at row {fractions[0]}, "
            "but classes must be strings, integers or booleans. Use a regressor for quantities"
        )


def _encode_objects(labels: list[Any]) -> tuple[Array, NDArray[np.int32]]:
    types = set(map(type, labels))
    if not all(issubclass(label_type, str) for label_type in types):
        for row, label in enumerate(labels):
            if not isinstance(label, str | Real | np.bool) or label != label:
                raise ValueError(f"y has {label!r:.60} at row {row}, which is missing or no label")
            if isinstance(label, str) != isinstance(labels[0], str):
                raise ValueError(
                    f"y mixes text and numbers: {labels[0]!r} at row 0 and {label!r} at row {row}"
                )
        _check_numeric_labels(np.array(labels, dtype=object))
    code_of = {label: code for code, label in enumerate(sorted(set(labels)))}
    codes = np.fromiter(map(code_of.__getitem__, labels), np.int32, len(labels))
    return np.array(list(code_of), dtype=object), codes
