"""The area under each class's ROC curve, in memory that does not grow with the rows."""

import numpy as np

from fastml._base.types import Array, Floats

_BINS = 2**16


class RocCounts:
    """For each class, histograms of its probability over its own rows and over the others.

    A bin is a float16 of the log odds. So probabilities count as tied only if their log odds agree
    to three digits, however near they are to 0 or 1.
    """

    def __init__(self, n_classes: int) -> None:
        self._counts = np.zeros((n_classes, 2, _BINS), np.int64)

    def add(self, codes: Array, probabilities: Floats) -> None:
        """`codes` gives each row's class, or -1 for a label that is none of them."""
        for code, (counts, shares) in enumerate(zip(self._counts, probabilities.T, strict=True)):
            with np.errstate(divide="ignore"):
                log_odds = np.log(shares) - np.log1p(-shares.clip(max=1))
            bits = log_odds.astype(np.float16).view(np.int16).astype(np.int64)
            # A float's bits hold its sign and size. This puts them in the floats' order.
            bins = _BINS // 2 + np.where(bits < 0, -(bits & 0x7FFF), bits)
            counts += np.bincount(bins + _BINS * (codes == code), minlength=2 * _BINS).reshape(
                2, -1
            )

    def areas(self) -> Floats:
        """Each class against the rest; NaN for one that all the rows have, or none has."""
        areas = np.full(len(self._counts), np.nan)
        for code, (others, own) in enumerate(self._counts):
            if own.any() and others.any():
                below = np.cumsum(others) - others / 2  # a tie counts half
                areas[code] = own @ below / (float(own.sum()) * others.sum())
        return areas
