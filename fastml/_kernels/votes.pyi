# Query i has the entries from starts[i] to starts[i + 1], nearest neighbour first. `weights=None`
# means all ones. A query without a vote gets NaN, or the class -1. The class of a row is
# `ranks[labels[row]]`.

import numpy as np
from numpy.typing import NDArray

def inverse_distances(
    distances: NDArray[np.float64], starts: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Weights in proportion to 1 / distance, at most 1. Exact matches take all the weight."""

def normalised(weights: NDArray[np.float64], starts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Scaled below 1 by a power of two for each query, so that no tie changes and no sum overflows.
    Infinite weights share the whole vote."""

def class_shares(
    rows: NDArray[np.int64],
    starts: NDArray[np.int64],
    weights: NDArray[np.float64] | None,
    labels: NDArray[np.int32],
    ranks: NDArray[np.int32],
) -> NDArray[np.float64]:
    """Each class's share of the votes."""

def majority(
    rows: NDArray[np.int64],
    starts: NDArray[np.int64],
    weights: NDArray[np.float64] | None,
    labels: NDArray[np.int32],
    ranks: NDArray[np.int32],
    prefer_nearest: bool,
) -> NDArray[np.intp]:
    """The class with the largest share; of several, the first or the one with the nearest row."""

def average(
    rows: NDArray[np.int64],
    starts: NDArray[np.int64],
    weights: NDArray[np.float64] | None,
    targets: NDArray[np.float64],
) -> NDArray[np.float64]:
    """The weighted mean of the neighbours' targets."""
