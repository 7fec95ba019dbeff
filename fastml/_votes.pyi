# Each matrix has a line for each query, nearest neighbour first. `weights=None` means all ones.

import numpy as np
from numpy.typing import NDArray

def inverse_distances(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Weights in proportion to 1 / distance, at most 1. Exact matches take all the weight."""

def class_shares(
    neighbors: NDArray[np.int64],
    weights: NDArray[np.float64] | None,
    labels: NDArray[np.int32],
    n_classes: int,
) -> NDArray[np.float64]:
    """Each class's share of the votes."""

def elect(
    neighbors: NDArray[np.int64],
    weights: NDArray[np.float64] | None,
    labels: NDArray[np.int32],
    n_classes: int,
    prefer_nearest: bool,
) -> NDArray[np.intp]:
    """The class with the largest share; of several, the first or the one with the nearest row."""

def average(
    neighbors: NDArray[np.int64],
    weights: NDArray[np.float64] | None,
    targets: NDArray[np.float64],
) -> NDArray[np.float64]:
    """The weighted mean of the neighbours' targets."""
