"""The kNN functions of Peter Harrington's *Machine Learning in Action*, on fastml's kernels."""

import re
from typing import Any

import numpy as np

from fastml._base.input.arrays import as_array
from fastml._base.input.frames import as_frame
from fastml._base.input.schema import Schema
from fastml._base.runtime import thread_count
from fastml._base.types import Array, Data, Floats
from fastml.io import Location, as_path, read_bitmap
from fastml.neighbors import KNeighborsClassifier
from fastml.neighbors._metrics import Metric
from fastml.neighbors._scaling import Summary

__all__ = [
    "auto_normalize",
    "classify0",
    "create_data_set",
    "file2matrix",
    "img2vector",
    "load_digits",
]

_DIGIT_SIDE = 32
_DIGIT_FILE = re.compile(r"([0-9])_.*\.txt", re.IGNORECASE)


def create_data_set() -> tuple[Floats, list[str]]:
    """The book's four points and their labels."""
    return np.array([[1.0, 1.1], [1.0, 1.0], [0.0, 0.0], [0.0, 0.1]]), ["A", "A", "B", "B"]


def classify0(inX: Data, data_set: Data, labels: Data, k: int) -> Any:
    """The commonest label among the k nearest rows; in a tie, the one with the nearest member.

    One row (a vector, or a matrix of one row) gives one label, and several give an array. Each
    call reads all of `data_set`, so pass many rows at once.

    >>> classify0([0, 0], *create_data_set(), 3)
    'B'
    """
    rows = inX if as_frame(inX) else np.atleast_2d(as_array(inX, "inX"))
    predicted = KNeighborsClassifier(k, tie_break="nearest").fit(data_set, labels).predict(rows)
    return predicted.tolist()[0] if len(predicted) == 1 else predicted


def file2matrix(path: Location, **options: Any) -> tuple[Floats, list[Any]]:
    """Read a table of numbers with a label at the end of each line, such as the dating table.

    The labels are integers if they all are written as such, and otherwise strings.
    `options` are those of `read_table`.
    """
    from fastml.io.tables import read_labelled

    return read_labelled(path, **options)


def auto_normalize(data: Data) -> tuple[Floats, Floats, Floats]:
    """Scale each column to [0, 1]. Returns the scaled data, the ranges and the minimums.

    A constant column becomes 0 and gets the range 1, so `(row - minimums) / ranges` is always safe.
    """
    schema, rows = Schema.learn(data)
    schema.check_values(rows)
    summary = Summary.of(rows, Metric("euclidean", scale="minmax"), thread_count(None))
    minimums, spreads = summary.lows, summary.spreads()
    scaled = (rows - minimums) / np.where(spreads > 0, spreads, np.inf)
    for column, origin in schema.origins.items():
        minimums[column] += origin
    return scaled, np.where(spreads > 0, spreads, 1), minimums


def img2vector(path: Location, *, encoding: str = "utf-8") -> Floats:
    """Read a 32 x 32 picture typed in 0s and 1s as a matrix of one row and 1,024 columns."""
    return read_bitmap(path, _DIGIT_SIDE, encoding).reshape(1, -1).astype(np.float64)


def load_digits(folder: Location, *, encoding: str = "utf-8") -> tuple[Floats, Array]:
    """Read the pictures named like `7_12.txt` in a folder, in name order, and their digits.

    The folder may be a `zipfile.Path`.
    """
    files = [file for file in as_path(folder).iterdir() if _DIGIT_FILE.fullmatch(file.name)]
    if not files:
        raise ValueError(f"{folder} holds no pictures named like 7_12.txt")
    files.sort(key=lambda file: file.name)
    pictures = [read_bitmap(file, _DIGIT_SIDE, encoding).ravel() for file in files]
    return np.array(pictures, np.float64), np.array([int(file.name[0]) for file in files])
