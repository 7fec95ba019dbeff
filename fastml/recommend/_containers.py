"""Ids out of lists and the columns of NumPy, pandas, Polars and Arrow."""

import re
from collections.abc import Iterable
from typing import Any, cast

import numpy as np

from fastml._base.input.arrays import check_if_polars
from fastml._base.input.values import FLOAT_TYPES, FloatType
from fastml._base.types import Array, Data

# Arrow's "float" has 32 bits.
_NARROW_FLOAT = re.compile(r"(?P<float16>float16|halffloat)|(?P<float32>float32|^float$)")


def as_list(ids: Data) -> list[Any]:
    if type(ids) is list:
        return ids
    if isinstance(ids, str | bytes) or not hasattr(ids, "__iter__") or getattr(ids, "ndim", 1) != 1:
        raise TypeError(f"a sequence of ids is needed, not {ids!r:.40}")
    if isinstance(ids, np.ndarray):
        # tolist would turn nanoseconds into integers.
        return list(ids) if ids.dtype.kind in "mM" else ids.tolist()
    check_if_polars(ids)
    methods = (getattr(ids, name, None) for name in ("to_pylist", "to_list", "tolist"))
    return next(filter(None, methods), lambda: list(ids))()


def as_small_integers(ids: Data) -> Array | None:
    """The ids as an array, if they are integers small enough to index a table of counts."""
    if not (hasattr(ids, "dtype") and "int" in str(ids.dtype).lower() and len(ids)):
        return None
    check_if_polars(ids)
    array = np.asarray(ids)
    if array.ndim != 1 or array.dtype.kind not in "iu" or np.any(_mask_of(ids)):
        return None
    is_small = 0 <= array.min() <= array.max() < 4 * len(array)
    return array.astype(np.intp, copy=False) if is_small else None


def float_type_of(ids: Data, cell_types: Iterable[type]) -> FloatType | None:
    """The narrowest width of the floats among the ids, if there are any."""
    widths = [
        FLOAT_TYPES.get(np.dtype(each).itemsize, "float64") if each is not float else "float64"
        for each in cell_types
        if each is float or issubclass(each, np.floating)
    ]
    if not widths or ids is None or type(ids) is list:
        return min(widths, default=None)
    # A column's cells come out as Python's floats, so only its own type shows their width.
    dtype: Any = getattr(ids, "dtype", getattr(ids, "type", None))
    dtype = getattr(getattr(dtype, "categories", None), "dtype", dtype)
    dtype = getattr(dtype, "pyarrow_dtype", dtype)
    dtype = getattr(dtype, "value_type", dtype)
    narrow = _NARROW_FLOAT.search(str(getattr(dtype, "name", dtype)).lower())
    return cast(FloatType, narrow.lastgroup) if narrow else min(widths)


def _mask_of(ids: Data) -> Any:
    return ids.mask if isinstance(ids, np.ndarray) and hasattr(ids, "mask") else False
