"""From any array-like to an array of real numbers, with errors that say where it went wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastml._base.input.sparse import SparseRows, is_sparse
from fastml._base.types import Array, Cells, Data
from fastml._errors import Col, InputError, InputTypeError, Row, Subject
from fastml._kernels.native import LARGEST_VALUE
from fastml.io import check_polars_usable

# Turns a cell's index into the parts of a message, such as "row 3, column 'age'".
type Place = Callable[[tuple[int, ...]], tuple[object, ...]]


def as_array(data: Data, name: str) -> Array:
    """`np.asarray`, but no cell changes its value, and sparse and ragged input is refused."""
    if type(data) is np.ndarray:
        return data
    if is_sparse(data):
        raise TypeError(f"{name} is sparse, which is not supported: pass {name}.toarray()")
    is_list = isinstance(data, list | tuple)
    if is_list and data and hasattr(data[0], "filled"):
        data = np.ma.stack(data)
    if hasattr(data, "filled") and not data.dtype.names and np.ma.is_masked(data):
        # None becomes NaN among floats, and NaT among times.
        gap = np.array(None, data.dtype if data.dtype.kind in "fMm" else object)
        return np.where(data.mask, gap, data.data)
    check_if_polars(data)
    if is_arrow_dictionary(data) and data.null_count:
        # Arrow's own conversion gives each null the value of some category.
        return np.array(data.to_pylist(), object)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} is ragged: {_first_uneven_row(data) or error}") from None
    return np.array(data, object) if is_list and _may_have_rounded(array) else array


def check_if_polars(data: Data) -> None:
    """Reading one of Polars' objects would hang in some forked children."""
    if type(data).__module__.startswith("polars"):
        check_polars_usable()


def is_arrow_dictionary(data: Data) -> bool:
    return hasattr(getattr(data, "type", None), "index_type")


def _may_have_rounded(array: Array) -> bool:
    """NumPy makes floats of a list's large integers, if others are negative or fractions."""
    return array.dtype == np.float64 and bool(np.count_nonzero(np.abs(array) >= 2**53))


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
        return array.astype(np.float64)
    except TypeError, ValueError, OverflowError:
        for index, cell in np.ndenumerate(array.astype(object)):
            _check_number(cell, name, place(index))
        raise


def _check_number(cell: Any, name: str, place: tuple[object, ...]) -> None:
    try:
        float(np.nan if cell is None else cell)
    except (TypeError, ValueError, OverflowError) as error:
        kind = InputTypeError if isinstance(error, TypeError) else InputError
        raise kind(
            Subject(name), f" must hold numbers, but has {cell!r:.60} at ", *place, f" ({error})"
        ) from None


def is_usable(values: Array, allow_nan: bool = False) -> Array:
    """False for infinity, and for magnitudes at which a distance could overflow."""
    sizes, limit = np.abs(values), np.float64(LARGEST_VALUE)
    return ~(sizes > limit) if allow_nan else sizes <= limit


def check_usable(values: Cells, name: str, place: Place, allow_nan: bool = False) -> None:
    if isinstance(values, SparseRows):
        rows, columns = values.row_of_each_value(), values.indices
        return check_usable(
            values.data, name, lambda at: place((int(rows[at]), int(columns[at]))), allow_nan
        )
    usable = is_usable(values, allow_nan)
    if np.count_nonzero(usable) == usable.size:
        return None
    index = tuple(map(int, np.unravel_index(np.argmin(usable), usable.shape)))
    if np.isnan(values[index]):
        problem = "NaN (a missing value)"
    elif np.isinf(values[index]):
        problem = "infinity"
    else:
        problem = f"{values[index]:g}, beyond the limit of {LARGEST_VALUE:g},"
    raise InputError(Subject(name), f" contains {problem} at ", *place(index)) from None


def row_and_column(index: tuple[int, ...]) -> tuple[object, ...]:
    return (Row(index[0]), ", ", Col(index[1])) if index[1:] else tuple(map(Row, index))


def as_floats(array: Array, name: str) -> Array:
    """A checked, C-ordered float64 copy."""
    floats = np.array(as_real(array, name, row_and_column), np.float64, order="C")
    if array.dtype.kind not in "biu":
        check_usable(floats, name, row_and_column)
    return floats
