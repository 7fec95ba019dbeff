"""How far each column spreads. Scaling divides a column's differences by that."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastml._base.input.arrays import is_usable
from fastml._base.input.numbers import relative_noise
from fastml._base.input.sparse import SparseRows
from fastml._base.runtime import tier
from fastml._base.types import Array, Cells, Floats
from fastml._kernels import native
from fastml.neighbors._metrics import Metric


@dataclass(frozen=True)
class Summary:
    """Of each column of some rows. Only standard scaling has means and deviations."""

    count: int
    dtype: np.dtype[Any]
    lows: Floats
    highs: Floats
    means_above_lows: Floats
    deviations: Floats

    @classmethod
    def of(cls, rows: Cells, metric: Metric, threads: int) -> Summary:
        needs = metric.scale == "standard", metric.allow_nan
        if isinstance(rows, SparseRows):
            return cls(len(rows), rows.dtype, *_describe_sparse(rows, needs[0]))
        return cls(len(rows), rows.dtype, *native.describe_columns(rows, *needs, tier(), threads))

    def __add__(self, other: Summary) -> Summary:
        both = replace(
            self,
            count=self.count + other.count,
            dtype=np.result_type(self.dtype, other.dtype),
            lows=np.minimum(self.lows, other.lows),
            highs=np.maximum(self.highs, other.highs),
        )
        if not self.deviations.size:
            return both
        a, b = self.count / both.count, other.count / both.count
        mine, theirs = (each.lows - both.lows + each.means_above_lows for each in (self, other))
        within = np.hypot(np.sqrt(a) * self.deviations, np.sqrt(b) * other.deviations)
        deviations = np.hypot(within, np.sqrt(a * b) * (mine - theirs))
        return replace(both, means_above_lows=a * mine + b * theirs, deviations=deviations)

    def spreads(self) -> Floats:
        """The standard deviation or else the range, and 0 for a constant column."""
        ranges = self.highs - self.lows
        # A range of a few last bits is rounding noise, which scaling would blow up to a whole unit.
        is_noise = ranges <= relative_noise(self.dtype) * np.maximum(-self.lows, self.highs)
        return np.where(is_noise, 0, self.deviations if self.deviations.size else ranges)

    def scaled(self, rows: Array) -> Floats:
        """Measured from the mean or else the minimum, in units of the spread."""
        means = self.means_above_lows if self.deviations.size else 0
        with np.errstate(over="ignore", invalid="ignore"):
            scaled: Floats = (rows - self.lows - means) * self.inverse_spreads()
        return scaled

    def inverse_spreads(self) -> Floats:
        spreads = self.spreads()
        too_narrow = np.flatnonzero((spreads > 0) & (spreads < 2 / native.LARGEST_VALUE))
        if len(too_narrow):
            j = too_narrow[0]
            raise ValueError(f"column {j} spreads over {spreads[j]:g}, too little to scale")
        inverses: Floats = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
        return inverses


def _describe_sparse(rows: SparseRows, with_moments: bool) -> tuple[Floats, Floats, Floats, Floats]:
    """As `native.describe_columns`."""
    if not is_usable(rows.data).all():
        raise native.BadValueError
    columns, values, count = rows.indices, rows.data.astype(np.float64), len(rows)
    zeros = count - np.bincount(columns, minlength=rows.width)
    lows, highs = np.where(zeros, 0, np.inf), np.where(zeros, 0, -np.inf)
    np.minimum.at(lows, columns, values)
    np.maximum.at(highs, columns, values)
    if not with_moments:
        return lows, highs, np.empty(0), np.empty(0)
    # As shares of the range, no square overflows.
    ranges = np.where(highs > lows, highs - lows, 1)
    shares, zero = (values - lows[columns]) / ranges[columns], np.where(zeros, -lows, 0) / ranges
    means = (np.bincount(columns, shares, rows.width) + zeros * zero) / count
    squares = np.bincount(columns, (shares - means[columns]) ** 2, rows.width)
    return (
        lows,
        highs,
        means * ranges,
        np.sqrt((squares + zeros * (zero - means) ** 2) / count) * ranges,
    )


def column_weights(metric: Metric, summary: Summary | None) -> Floats | None:
    """What multiplies each column's differences."""
    if summary is None or metric.depends_on_origin:
        return metric.factors
    weights = summary.inverse_spreads()
    if metric.is_categorical is not None:
        weights[metric.is_categorical] = 1
    return weights if metric.factors is None else weights * metric.factors
