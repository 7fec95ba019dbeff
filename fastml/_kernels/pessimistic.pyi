from typing import Any

import numpy as np
from numpy.typing import NDArray

def estimated_errors(
    weights: NDArray[np.float64], errors: NDArray[np.float64], confidence: float
) -> NDArray[np.float64]:
    """The upper confidence limit on the errors of leaves with these weights."""

def prune(
    tree: Any,
    cells: Any,
    labels: NDArray[np.int32],
    weights: NDArray[np.float64],
    confidence: float,
    may_raise: bool,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]:
    """Change a C4.5 Tree's tests and counts in place. Nodes may become unreachable.

    Returns the new totals: each node's number of classes, and then their codes and weights.
    """
