"""The kNN functions of Peter Harrington's *Machine Learning in Action*, on fastml's kernels."""

import re
from typing import Any

import numpy as np

from fastml._base.input.arrays import as_array
from fastml._base.input.encoders import Numeric, Time
from fastml._base.input.tables import is_frame
from fastml._base.runtime import thread_count
from fastml._base.types import Array, Data, Floats
from fastml.io import Location, as_path, read_bitmap
from fastml.neighbors import KNeighborsClassifier
from fastml.neighbors._metrics import learn_metric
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
    """Make the book's four points and their labels.

    Returns
    -------
    group : ndarray of shape (4, 2)
        The points.
    labels : list of str
        "A" or "B" for each point.
    """
    return np.array([[1.0, 1.1], [1.0, 1.0], [0.0, 0.0], [0.0, 0.1]]), ["A", "A", "B", "B"]


def classify0(inX: Data, data_set: Data, labels: Data, k: int) -> Any:
    """Find the commonest label among the k nearest rows. A tie goes to the nearest member's.

    Each call reads all of `data_set`, so pass many rows at once.

    Parameters
    ----------
    inX : array-like of shape (n_features,) or (n_queries, n_features)
        The row or rows to classify.
    data_set : array-like of shape (n_samples, n_features)
        The training rows.
    labels : array-like of shape (n_samples,)
        The label of each training row.
    k : int
        The number of neighbours that vote.

    Returns
    -------
    label or ndarray of shape (n_queries,)
        One label for one row (a vector, or a matrix of one row), and otherwise an array.

    Examples
    --------
    >>> classify0([0, 0], *create_data_set(), 3)
    'B'
    """
    rows = inX if is_frame(inX) else np.atleast_2d(as_array(inX, "inX"))
    predicted = KNeighborsClassifier(k, tie_break="nearest").fit(data_set, labels).predict(rows)
    return predicted.tolist()[0] if len(predicted) == 1 else predicted


def file2matrix(path: Location, **options: Any) -> tuple[Floats, list[Any]]:
    """Read a table of numbers with a label at the end of each line, such as the dating table.

    Parameters
    ----------
    path : str, path-like or zipfile.Path
        The file.
    **options
        Any options of `read_table`.

    Returns
    -------
    matrix : ndarray of shape (n_samples, n_features)
        The numbers, as float64.
    labels : list
        Integers if all the labels are written as such, and otherwise strings.
    """
    from fastml.io.tables import read_labelled

    return read_labelled(path, **options)


def auto_normalize(data: Data) -> tuple[Floats, Floats, Floats]:
    """Scale each column to [0, 1].

    A constant column becomes 0 and gets the range 1, so `(row - minimums) / ranges` is always safe.

    Parameters
    ----------
    data : array-like of shape (n_samples, n_features)
        The rows to scale.

    Returns
    -------
    scaled : ndarray of shape (n_samples, n_features)
        The scaled rows.
    ranges : ndarray of shape (n_features,)
        Each column's maximum less its minimum.
    minimums : ndarray of shape (n_features,)
        Each column's minimum.
    """
    metric, schema, rows = learn_metric(data, "euclidean", 2, None, "minmax", "auto_normalize")
    schema.check_values(rows, allow_nan=False)
    summary = Summary.of(rows, metric, thread_count(None))
    minimums, spreads = summary.lows, summary.spreads()
    scaled = (rows - minimums) / np.where(spreads > 0, spreads, np.inf)
    for j, encoder in enumerate(schema.encoders):
        if isinstance(encoder, Numeric | Time):
            minimums[j] += encoder.origin or 0
    return scaled, np.where(spreads > 0, spreads, 1), minimums


def img2vector(path: Location, *, encoding: str = "utf-8") -> Floats:
    """Read a 32 x 32 picture that is typed in 0s and 1s.

    Parameters
    ----------
    path : str, path-like or zipfile.Path
        The file.
    encoding : str, default="utf-8"
        The file's encoding.

    Returns
    -------
    ndarray of shape (1, 1024)
        The pixels, line by line, as float64.
    """
    return read_bitmap(path, _DIGIT_SIDE, encoding).reshape(1, -1).astype(np.float64)


def load_digits(folder: Location, *, encoding: str = "utf-8") -> tuple[Floats, Array]:
    """Read the pictures in a folder that are named like `7_12.txt`, in name order.

    Parameters
    ----------
    folder : str, path-like or zipfile.Path
        The folder. Its other files are ignored.
    encoding : str, default="utf-8"
        The files' encoding.

    Returns
    -------
    pictures : ndarray of shape (n_pictures, 1024)
        A row for each picture, as from `img2vector`.
    digits : ndarray of shape (n_pictures,)
        The digit that starts each file's name.
    """
    files = [file for file in as_path(folder).iterdir() if _DIGIT_FILE.fullmatch(file.name)]
    if not files:
        raise ValueError(f"{folder} holds no pictures named like 7_12.txt")
    files.sort(key=lambda file: file.name)
    pictures = [read_bitmap(file, _DIGIT_SIDE, encoding).ravel() for file in files]
    return np.array(pictures, np.float64), np.array([int(file.name[0]) for file in files])
