"""The three kinds of column. Each turns its cells into the floats that a tree compares."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastml._base.input.categories import Categories, is_gap
from fastml._base.types import Array, Floats


@dataclass
class Numbers:
    """Compared as they are."""

    name: str

    def value_at(self, threshold: float) -> Any:
        return threshold


@dataclass
class Levels:
    """Dates, durations and integers that float64 would round. A cell becomes the rank of the
    first level at or above it."""

    name: str
    levels: Array
    ranks: Floats

    def keep_only(self, thresholds: Floats) -> None:
        """Forget the training values that no test needs."""
        needed = np.isin(self.ranks, np.floor(thresholds))
        self.levels, self.ranks = self.levels[needed], self.ranks[needed]

    def value_at(self, threshold: float) -> Any:
        level = self.levels[np.searchsorted(self.ranks, threshold, "right") - 1]
        return level if self.levels.dtype.kind in "Mm" else int(level)

    def encode(self, column: Array) -> Floats:
        levels, known = self.levels, np.flatnonzero(~is_gap(column))
        values = column[known]
        if levels.dtype.kind in "Mm" and levels.dtype != values.dtype:
            # In the coarser unit nothing overflows: x <= t is ceil(x) <= t, and x <= floor(t).
            if np.can_cast(levels.dtype, values.dtype, "safe"):
                floors = values.astype(levels.dtype)
                values = floors + (floors < values).astype(int)
            else:
                levels = levels.astype(values.dtype)
        elif levels.dtype != values.dtype:
            levels, values = levels.astype(object), values.astype(object)
        encoded = np.full(len(column), np.nan)
        encoded[known] = np.append(self.ranks, 2.0**53)[np.searchsorted(levels, values)]
        return encoded


Feature = Numbers | Categories | Levels
