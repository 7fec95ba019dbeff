"""Accuracy and R², weighted."""

import numpy as np

from fastml._base.input.weights import relative
from fastml._base.types import Flags, Floats


def accuracy(is_right: Flags, weights: Floats | None) -> float:
    if weights is None:
        return int(np.count_nonzero(is_right)) / len(is_right)
    return float(np.average(is_right, weights=relative(weights)))


def r_squared(truth: Floats, predicted: Floats, weights: Floats | None) -> float:
    """Both have a column for each output."""
    weights = relative(weights)
    if len(truth) < 2:
        return np.nan

    # In units of the targets' spread, the squares neither overflow nor vanish.
    spread = np.ptp(truth, axis=0)
    unit = np.where(spread > 0, spread, 1)
    shifted = (truth - truth[0]) / unit
    centred = shifted - np.average(shifted, axis=0, weights=weights)
    variance = np.average(centred**2, axis=0, weights=weights)
    with np.errstate(all="ignore"):
        error = np.average(((truth - predicted) / unit) ** 2, axis=0, weights=weights)
        return float(np.where(variance > 0, 1 - error / variance, error == 0).mean())
