"""Reading y: class labels become integer codes, and regression targets float64."""

import datetime as dt
from collections.abc import Hashable
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastml._base.input.arrays import as_array, as_floats
from fastml._base.input.classes import side_by_side
from fastml._base.input.series import as_labels, declared_categories
from fastml._base.input.tables import Names, Table, as_table, is_frame
from fastml._base.input.values import is_missing
from fastml._base.types import Array, Data, Floats
from fastml._errors import InputError, Row, Subject
from fastml._kernels.factorize import factorize_whole

_Y = Subject("y")


class Labels(NamedTuple):
    """One output: its sorted classes, and each row's position among them."""

    classes: Array
    codes: NDArray[np.int32]


def output_names(y: Data) -> Names | None:
    """The columns of a frame, or the name of a series."""
    if table := _as_table(y):
        return table.names
    name: Hashable = getattr(y, "name", None)
    return (name,) if isinstance(name, str) and name else None


def read_numbers(y: Data, rows: int, names: Names | None = None) -> Floats:
    """`names` are the fitted outputs, which a frame's columns are matched with."""
    return as_floats(_read(y, rows, names), "y")


def read_labels(y: Data, rows: int, names: Names | None = None) -> list[Labels]:
    """For each output. `names` are the fitted ones, which a frame's columns are matched with."""
    declared = declared_categories(y)
    if declared is not None and len(declared[0]) == rows and declared[0].min() >= 0:
        # One row of each category stands for the rest, which saves reading every label.
        present, codes = _factorize(declared[0])
        examples = np.empty(len(present), np.intp)
        examples[codes] = np.arange(rows)
        few = as_labels(y.iloc[examples] if hasattr(y, "iloc") else y[examples])
        classes, few_codes = _factorize(few)
        return [Labels(classes, few_codes[codes])]
    labels = _read(y, rows, names)
    return [Labels(*_factorize(each)) for each in (labels.T if labels.ndim == 2 else [labels])]


def check_outputs(given: int, fitted: int) -> None:
    if given != fitted:
        raise ValueError(f"y has {given} outputs, but the model has {fitted}")


def _read(y: Data, rows: int, names: Names | None) -> Array:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None")
    table = _as_table(y)
    targets = (
        _of_frame(table, names) if table else as_array(y, "y") if is_frame(y) else as_labels(y)
    )
    if targets.ndim not in (1, 2) or targets.shape[1:] == (0,):
        raise ValueError(f"y must be a vector or a matrix, but has the shape {targets.shape}")
    if len(targets) != rows:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {rows} rows and {len(targets)}"
        )
    return targets


def _as_table(y: Data) -> Table | None:
    """None unless y is a frame whose columns can be told apart by name."""
    if not is_frame(y):
        return None
    names = list(getattr(y, "column_names", y.columns))
    return as_table(y) if len(set(names)) == len(names) > 0 and len(y) else None


def _of_frame(table: Table, names: Names | None) -> Array:
    """By position only if the frame has none of the fitted names."""
    given = set(map(str, table.names or ()))
    if names and not given.isdisjoint(map(str, names)):
        if missing := [name for name in names if str(name) not in given]:
            raise ValueError(f"y lacks the column {missing[0]!r}, which the model was fitted on")
        table = table.select(names)
    return side_by_side([as_labels(table.series(j)) for j in range(table.shape[1])])


def _factorize(labels: Array) -> tuple[Array, NDArray[np.int32]]:
    if labels.dtype.kind == "O":
        return _factorize_objects(labels.tolist())
    if labels.dtype.kind in "Mm" and np.isnat(labels).any():
        raise _no_label(None, int(np.argmax(np.isnat(labels))))
    if labels.dtype.kind not in "biuUSTMm":
        _check_whole(labels)
    if labels.dtype.kind in "biuf" and (whole := factorize_whole(labels.astype(np.float64))):
        return np.array(whole[0], labels.dtype), whole[1]
    classes = np.unique(labels)
    return classes, np.searchsorted(classes, labels).astype(np.int32)


def _check_whole(labels: Array) -> None:
    numbers = as_floats(labels, "y")
    fractions = np.flatnonzero(numbers != np.rint(numbers))
    if len(fractions):
        raise InputError(
            *("Unknown label type: continuous. ", _Y, f" has {numbers[fractions[0]]} at "),
            Row(int(fractions[0])),
            ", but classes must be strings, integers or booleans. Use a regressor for quantities",
        )


def _factorize_objects(labels: list[Any]) -> tuple[Array, NDArray[np.int32]]:
    if not all(issubclass(label_type, str) for label_type in set(map(type, labels))):
        first = _family(labels[0])
        for row, label in enumerate(labels):
            if (family := _family(label)) is None or is_missing(label):
                raise _no_label(label, row)
            if family != first:
                raise InputError(
                    *(_Y, f" mixes {first} and {family}: {labels[0]!r:.60} in the first row and "),
                    *(f"{label!r:.60} at ", Row(row)),
                )
        if first == "numbers":
            _check_whole(np.array(labels, dtype=object))
    code_of = {label: code for code, label in enumerate(sorted(set(labels)))}
    codes = np.fromiter(map(code_of.__getitem__, labels), np.int32, len(labels))
    return np.fromiter(code_of, object, len(code_of)), codes


def _family(label: Any) -> str | None:
    """Labels of one family can be sorted together. None is for what is no label."""
    if isinstance(label, str):
        return "text"
    if isinstance(label, Number | np.bool) and not isinstance(label, complex):
        return "numbers"
    if isinstance(label, dt.datetime):
        return "zoned datetimes" if label.tzinfo else "datetimes"
    is_time = isinstance(label, dt.date | dt.time | dt.timedelta)
    if (
        is_time
        or isinstance(label, bytes)
        or type(label).__name__ in ("Interval", "Period", "UUID")
    ):
        return f"{'zoned ' if getattr(label, 'tzinfo', None) else ''}{type(label).__name__} objects"
    return None


def _no_label(label: Any, row: int) -> InputError:
    return InputError(_Y, f" has {label!r:.60} at ", Row(row), ", which is missing or no label")
