"""Turning integers, dates and durations into floats without losing their last digits.

float64 cannot tell 2**53 from 2**53 + 1, nor two instants of today that are a nanosecond apart.
Distances depend on differences alone, so such a column is measured from a nearby origin.
"""

from typing import Any

import numpy as np

from fastml._base.types import Array

KIND_NAMES = {"": "numbers", "M": "dates", "m": "durations"}
KINDS_IN_FILES = {"": "integer", "M": "date", "m": "duration"}

# From here on, a difference of 1 would pass for rounding noise.
_LARGE_INTEGER = 2**49


def kind_of(values: Array) -> str:
    """The key in KIND_NAMES."""
    return values.dtype.kind if values.dtype.kind in "Mm" else ""


def kernel_dtype(dtype: np.dtype[Any]) -> type[np.number[Any]]:
    """The narrowest type of the kernels that holds the values of `dtype`."""
    if dtype.itemsize == 1 and dtype.kind in "ub":
        return np.uint8
    return np.float32 if dtype.itemsize <= (4 if dtype.kind == "f" else 2) else np.float64


def relative_noise(dtype: np.dtype[Any]) -> float:
    """Values that differ by no more than this share differ by rounding alone."""
    return 2.0**-23 if dtype == np.float32 else 2.0**-49


def needs_origin(values: Array) -> bool:
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8:
        return max(-int(values.min()), int(values.max())) >= _LARGE_INTEGER
    return values.dtype.kind == "M"


def choose_origin(column: Array) -> int:
    """The whole number in the column's range that is nearest to 0, so no value gets larger."""
    values = measure_from(0, column).astype(np.float64)
    origin = np.clip(0, np.fmin.reduce(values), np.fmax.reduce(values))
    return 0 if np.isnan(origin) else int(origin)


def measure_from(origin: int, column: Array) -> Array:
    """`column - origin`. Dates and durations come out in seconds, whatever their unit."""
    if kind_of(column):
        return _seconds(column, origin)
    if not origin:
        return column
    if column.dtype.kind in "iu" and column.dtype.itemsize == 8:
        # Halves subtract exactly and cannot overflow, which leaves one rounding, in the sum.
        high, low = divmod(origin, 2**32)
        exact: Array = ((column >> 32) - float(high)) * 2.0**32 + (
            (column & 0xFFFFFFFF) - float(low)
        )
        return exact
    return column.astype(np.float64) - float(origin)


def _seconds(times: Array, origin: int) -> Array:
    whole = times.astype(f"{times.dtype.kind}8[s]")
    seconds: Array = (whole.astype(np.int64) - float(origin)) + (times - whole) / np.timedelta64(
        1, "s"
    )
    return seconds
