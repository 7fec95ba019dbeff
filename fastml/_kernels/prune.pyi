from typing import Any

import numpy as np
from numpy.typing import NDArray

def reachable(
    first_child: NDArray[np.int32], n_children: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The nodes below the root, breadth first, and their depths."""

def paths(
    parent: NDArray[np.int64], ends: NDArray[np.int64], starts: NDArray[np.int64]
) -> NDArray[np.int32]:
    """Path i runs from the root to `ends[i]`, and takes the places from `starts[i]`."""

def path_losses(
    parent: NDArray[np.int64],
    totals: Any,
    ends: NDArray[np.int64],
    y: NDArray[np.float64],
    weights: NDArray[np.float64],
    loss: str,
) -> NDArray[np.float64]:
    """Each node's loss on the rows that pass it on the way to their `ends`.

    `totals` has every node's class shares for "brier", and its prediction for "squared_error" and
    "absolute_error".
    """

def least_losses(
    parent: NDArray[np.int64], as_leaf: NDArray[np.float64], own: NDArray[np.float64], slack: float
) -> NDArray[np.float64]:
    """Each node's `own` loss plus its children's, each cut if that costs at most `slack`."""

def weakest_links(
    parent: NDArray[np.int64], risk: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """The alpha from which each node has no children; and the alpha and risk after each cut."""
