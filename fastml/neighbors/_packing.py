"""Rows as a file or a pickle holds them: as compactly as the native index stores them."""

import numpy as np

from fastml._base.input.numbers import for_kernels, kernel_dtype
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.types import Array, Floats


def packed(rows: Array, origin: Floats | None = None) -> State:
    """With an origin, the rows are bytes that count up from it."""
    are_bits = origin is not None and bool(rows.max() <= 1)
    values = np.packbits(rows, axis=1) if are_bits else rows
    return {"values": values, "origin": origin, "are_bits": are_bits}


def unpacked(parts: list[State], width: int) -> Array:
    """The rows of all the parts, checked."""
    matrices = [_unpacked(part, width) for part in parts]
    return matrices[0] if len(matrices) == 1 else np.concatenate(matrices)


def decoded(rows: Array, origin: Floats | None) -> Array:
    if origin is not None:
        extremes = origin.min(), (origin + rows.max(axis=0, initial=0)).max()
        narrowest = np.result_type(*(np.min_scalar_type(int(value)) for value in extremes))
        rows = rows + origin.astype(kernel_dtype(narrowest))
    return for_kernels(rows)


def _unpacked(part: State, width: int) -> Array:
    rows = fields.field(part, "values", np.ndarray)
    require(rows.ndim == 2 and rows.size and rows.dtype in ("uint8", "float32", "float64"), "rows")
    if part["are_bits"]:
        require(rows.shape[1] == (width + 7) // 8, "rows")
        rows = np.unpackbits(rows, axis=1, count=width)
    require(rows.shape[1] == width, "rows")
    return decoded(rows, None if part["origin"] is None else fields.floats(part, "origin", width))
