"""How far each column spreads. Scaling divides a column's differences by that."""

import numpy as np

from fastml import _native
from fastml._base.numbers import relative_noise
from fastml._base.runtime import tier
from fastml._base.types import Array, Floats

SCALES = (None, "minmax", "standard")


def minimums_and_spreads(rows: Array, scale: str, threads: int) -> tuple[Floats, Floats]:
    """The spread is the range or the standard deviation, and 0 for a constant column."""
    lows, highs, deviations = _native.describe_columns(rows, scale == "standard", tier(), threads)
    spreads = deviations if scale == "standard" else highs - lows
    # A range of a few last bits is rounding noise, which scaling would blow up to a whole unit.
    spreads[highs - lows <= relative_noise(rows.dtype) * np.maximum(-lows, highs)] = 0
    return lows, spreads


def column_weights(rows: Array, scale: str, threads: int) -> Floats:
    _, spreads = minimums_and_spreads(rows, scale, threads)
    too_narrow = np.flatnonzero((spreads > 0) & (spreads < 2 / _native.LARGEST_VALUE))
    if len(too_narrow):
        column = too_narrow[0]
        raise ValueError(f"column {column} spreads over {spreads[column]:g}, too little to scale")
    weights: Floats = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    return weights
