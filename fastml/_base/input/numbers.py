"""Turning integers, dates and durations into floats without losing their last digits.

float64 cannot tell 2**53 from 2**53 + 1, nor two instants of today that are a nanosecond apart.
Distances depend on differences alone, so such a column is measured from a nearby origin.
"""

from typing import Any

import numpy as np

from fastml._base.types import Array

# From here on, a difference of 1 would pass for rounding noise.
LARGE_INTEGER = 2**49


def kernel_dtype(dtype: np.dtype[Any]) -> type[np.number[Any]]:
    """The narrowest type of the kernels that holds the values of `dtype`."""
    if dtype.itemsize == 1 and dtype.kind in "ub":
        return np.uint8
    return np.float32 if dtype.itemsize <= (4 if dtype.kind == "f" else 2) else np.float64


def for_kernels(matrix: Array, keeps_float16: bool = False) -> Array:
    """Aligned, and of `kernel_dtype`. It is a copy only if it has to be."""
    if keeps_float16 and matrix.dtype == np.float16 and matrix.flags.aligned:
        return matrix
    matrix = matrix.view(np.uint8) if matrix.dtype == bool else matrix
    return matrix.astype(kernel_dtype(matrix.dtype), copy=not matrix.flags.aligned)


def as_float16_if_exact(matrix: Array) -> Array:
    with np.errstate(over="ignore"):
        narrow = matrix.astype(np.float16)
    return narrow if np.array_equal(narrow, matrix, equal_nan=True) else matrix


def relative_noise(dtype: np.dtype[Any]) -> float:
    """Values that differ by no more than this share differ by rounding alone."""
    return 2.0**-23 if dtype in (np.float16, np.float32) else 2.0**-49


def are_large_integers(values: Array) -> bool:
    """An array of objects holds large integers beside fractions, or ones beyond 64 bits."""
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8 and values.size:
        return max(-int(values.min()), int(values.max())) >= LARGE_INTEGER
    return values.dtype.kind == "O"


def choose_origin(values: Array) -> int:
    """The whole number in the values' range that is nearest to 0, so no value gets larger."""
    floats = values.astype(np.float64)
    origin = np.clip(0, np.fmin.reduce(floats), np.fmax.reduce(floats)) if len(floats) else 0
    return int(origin) if np.isfinite(origin) else 0


def measure_from(origin: int, values: Array) -> Array:
    """`values - origin`, rounded once."""
    if values.dtype == object:
        return np.array(values - origin, np.float64)
    if not origin:
        return values
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8:
        # Halves subtract exactly and cannot overflow, which leaves one rounding, in the sum.
        high, low = divmod(origin, 2**32)
        exact: Array = ((values >> 32) - float(high)) * 2.0**32 + (
            (values & 0xFFFFFFFF) - float(low)
        )
        return exact
    return values.astype(np.float64) - float(origin)


def seconds_from(origin: int, times: Array) -> Array:
    """Dates or durations of any unit as seconds since `origin`. NaT becomes NaN."""
    whole = times.astype(f"{times.dtype.kind}8[s]")
    fractions = (times - whole) / np.timedelta64(1, "s")
    seconds: Array = (whole.astype(np.int64) - float(origin)) + fractions
    return seconds


def least_preimage(narrow: Array) -> Array:
    """For each narrow float, the least float64 that rounds to it.

    So `least_preimage(x) <= t` just when `x <= t` at the narrow width.
    """
    wide = narrow.astype(np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        halfway = (wide + np.nextafter(narrow, narrow.dtype.type(-np.inf))) / 2
        least = np.where(
            halfway.astype(narrow.dtype) == narrow, halfway, np.nextafter(halfway, wide)
        )
    return np.where(np.isfinite(halfway), least, wide)


def rounded_to(float_type: str, values: Array) -> Array:
    """In their own dtype. Values too large for the narrow type stay as they are."""
    with np.errstate(over="ignore"):
        narrow = values.astype(float_type)
    return np.where(np.isinf(narrow), values, narrow)
