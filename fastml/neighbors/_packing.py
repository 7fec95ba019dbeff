"""Rows as a file or a pickle holds them: as compactly as the native index stores them."""

import numpy as np

from fastml._base.input.numbers import for_kernels, kernel_dtype
from fastml._base.input.sparse import SparseRows, stacked
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.types import Array, Cells, Floats

DTYPES = "uint8", "float16", "float32", "float64"


def packed(rows: Cells, origin: Floats | None = None) -> State:
    """With an origin, the rows are bytes that count up from it."""
    if isinstance(rows, SparseRows):
        columns, starts = np.asarray(rows.indices, np.int32), np.asarray(rows.indptr, np.int64)
        return {"values": rows.data, "columns": columns, "starts": starts}
    are_bits = origin is not None and bool(rows.max() <= 1)
    values = np.packbits(rows, axis=1) if are_bits else rows
    return {"values": values, "origin": origin, "are_bits": are_bits}


def unpacked(parts: list[State], width: int) -> Cells:
    """The rows of all the parts, checked."""
    return stacked([_unpacked(part, width) for part in parts])


def decoded(rows: Array, origin: Floats | None) -> Array:
    if origin is not None:
        extremes = origin.min(), (origin + rows.max(axis=0, initial=0)).max()
        narrowest = np.result_type(*(np.min_scalar_type(int(value)) for value in extremes))
        rows = rows + origin.astype(kernel_dtype(narrowest))
    return for_kernels(rows, keeps_float16=True)


def _unpacked(part: State, width: int) -> Cells:
    rows = fields.field(part, "values", np.ndarray)
    require(rows.dtype in DTYPES, "rows")
    if "columns" in part:
        return _sparse(rows, part, width)
    require(rows.ndim == 2 and rows.size, "rows")
    if part["are_bits"]:
        require(rows.shape[1] == (width + 7) // 8, "rows")
        rows = np.unpackbits(rows, axis=1, count=width)
    require(rows.shape[1] == width, "rows")
    return decoded(rows, None if part["origin"] is None else fields.floats(part, "origin", width))


def _sparse(values: Array, part: State, width: int) -> SparseRows:
    columns = fields.array(part, "columns", np.int32, len(values))
    starts = fields.array(part, "starts", np.int64, None)
    require(values.ndim == 1 and len(starts) > 1 and (starts[1:] >= starts[:-1]).all(), "rows")
    require(starts[0] == 0 and starts[-1] == len(values), "rows")
    require(columns.min(initial=0) >= 0 and columns.max(initial=0) < width, "rows")
    return SparseRows(values, columns, starts, width)
