"""Sending rows down a tree, dense or sparse, on threads."""

from itertools import pairwise
from typing import Any

import numpy as np

from fastml._base.runtime import map_on_threads
from fastml._base.types import Cells, RowNumbers

_ROWS_A_THREAD = 12_000


def descend(walker: Any, cells: Cells, n_jobs: int | None) -> RowNumbers:
    """The node where each row ends."""
    down = walker.descend if isinstance(cells, np.ndarray) else walker.descend_sparse
    if len(cells) < 2 * _ROWS_A_THREAD or n_jobs == 1:
        ends: RowNumbers = down(cells)
        return ends
    bounds = np.linspace(0, len(cells), len(cells) // _ROWS_A_THREAD + 1, dtype=int).tolist()
    parts = [cells[first:end] for first, end in pairwise(bounds)]
    return np.concatenate(map_on_threads(down, parts, n_jobs))
