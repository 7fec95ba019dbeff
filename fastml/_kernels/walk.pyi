from typing import Any

import numpy as np
from numpy.typing import NDArray

class Walker:
    """Takes a uint8, float32 or float64 matrix, as wide as the tree's data, down a Tree."""

    def __init__(self, tree: Any) -> None: ...
    def descend(self, cells: NDArray[Any]) -> NDArray[np.int64]:
        """For each row, the last node that it reaches whole."""

    def descend_sparse(self, rows: Any) -> NDArray[np.int64]:
        """`descend` for SparseRows."""

    def visits(self, cells: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """For each visit: the row, the node, the row's share, and whether it ends there."""

class NodeValues:
    """Reads the rows of a Totals."""

    def __init__(self, totals: Any) -> None: ...
    def of(self, nodes: NDArray[np.int64]) -> NDArray[np.float64]:
        """A dense row for each of these nodes, which must be in range."""

def sum_leaves(
    walkers: list[Walker], leaves: list[Any], cells: NDArray[Any]
) -> NDArray[np.float64]:
    """For each row, the sum over the trees of the values of its leaf. `leaves` are Totals."""
