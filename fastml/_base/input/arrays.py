"""From any array-like to an array of real numbers, with errors that say where it went wrong."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from fastml._base.types import Array, Data
from fastml._kernels.native import LARGEST_VALUE

# Turns a cell's index into words, such as "row 3, column 'age'".
Place = Callable[[tuple[int, ...]], str]


def as_array(data: Data, name: str) -> Array:
    """`np.asarray`, but sparse and ragged input is refused, and masked cells become NaN."""
    if type(data) is np.ndarray:
        return data
    sparse = sys.modules.get("scipy.sparse")
    if sparse and sparse.issparse(data):
        raise TypeError(f"{name} is sparse, which is not supported: pass {name}.toarray()")
    if hasattr(data, "filled") and np.ma.is_masked(data):
        return np.where(data.mask, np.nan, data.data.astype(object))
    try:
        return np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} is ragged: {_first_uneven_row(data) or error}") from None


def _first_uneven_row(data: Data) -> str | None:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in data]
    uneven = (i for i, length in enumerate(lengths) if length != lengths[0])
    return next(
        (f"row {i} has {lengths[i]} values and row 0 has {lengths[0]}" for i in uneven), None
    )


def as_real(array: Array, name: str, place: Place) -> Array:
    """The array with a boolean, integer or floating dtype. None becomes NaN."""
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, but {name} is complex")
    if array.dtype.kind not in "OUST":
        raise ValueError(f"{name} must hold numbers, not values of type {array.dtype}")
    try:
        if array.dtype.kind == "O" and all(type(cell) is int for cell in array.flat):
            return np.array(array.tolist()) if np.abs(array).max() < 2**63 else array.astype(float)
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        for index, cell in np.ndenumerate(array.astype(object)):
            _check_number(cell, f"{name} must hold numbers, but has", index, place)
        raise


def _check_number(cell: Any, complaint: str, index: tuple[int, ...], place: Place) -> None:
    try:
        float(np.nan if cell is None else cell)
    except (TypeError, ValueError, OverflowError) as error:
        error_type = TypeError if isinstance(error, TypeError) else ValueError
        raise error_type(f"{complaint} {cell!r:.60} at {place(index)} ({error})") from None


def is_usable(values: Array, takes_gaps: bool = False) -> Array:
    """False for infinity, magnitudes at which a distance could overflow, and NaN if no gap."""
    sizes, limit = np.abs(values), np.float64(LARGEST_VALUE)
    return ~(sizes > limit) if takes_gaps else sizes <= limit


def check_usable(values: Array, name: str, place: Place, takes_gaps: bool = False) -> None:
    usable = is_usable(values, takes_gaps)
    if usable.all():
        return
    index = tuple(map(int, np.unravel_index(np.argmin(usable), usable.shape)))
    if np.isnan(values[index]):
        problem = "NaN (a missing value)"
    elif np.isinf(values[index]):
        problem = "infinity"
    else:
        problem = f"{values[index]:g}, beyond the limit of {LARGEST_VALUE:g},"
    raise ValueError(f"{name} contains {problem} at {place(index)}") from None


def row_and_column(index: tuple[int, ...]) -> str:
    return ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), index, strict=False))


def as_floats(array: Array, name: str) -> Array:
    """A checked, C-ordered float64 copy."""
    floats = np.array(as_real(array, name, row_and_column), np.float64, order="C")
    check_usable(floats, name, row_and_column)
    return floats
