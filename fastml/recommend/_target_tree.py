"""A binary tree over the targets, in which a search passes over whole runs of ties."""

from typing import NamedTuple

import numpy as np

from fastml._base.types import Array, Floats, RowNumbers
from fastml._kernels.tag_scores import next_greater
from fastml.recommend._sparse import Sparse

# A shorter list is cheap to read whole, so it has no say in the order.
_MIN_SORTING_LIST = 64
_MAX_SORT_KEYS = 6


class TargetTree(NamedTuple):
    """Targets that have the same values in the long lists lie together, so their bounds are tight.

    Node 1 is the root, and node i has the children 2i and 2i + 1. The leaves are the places.
    """

    order: Array  # the target at each place
    lists: Sparse  # with places for targets
    next_greater: RowNumbers  # for each entry, the next one with a greater value
    # For each node, its target with the largest factor and, among those, the lowest precedence.
    # Factors differ by far more than rounding, so a target with a smaller one cannot tie with it.
    champions: Array

    @classmethod
    def of(cls, lists: Sparse, factors: Floats, precedence: RowNumbers) -> TargetTree:
        count, by_target = len(factors), lists.transposed(len(factors))
        by_merit = np.lexsort((precedence, -factors)).astype(np.int32)
        signatures = _signatures(by_target, np.diff(lists.starts) >= _MIN_SORTING_LIST)
        ranks = np.lexsort(signatures[::-1, by_merit])
        order = by_merit[ranks]
        placed = by_target.take(order).transposed(len(lists.starts) - 1)

        n_leaves = 1 << (count - 1).bit_length()
        levels = [np.pad(ranks, (0, n_leaves - count), constant_values=count - 1)]
        while len(levels[-1]) > 1:
            levels.append(np.minimum(levels[-1][::2], levels[-1][1::2]))
        champions = by_merit[np.concatenate([[0], *reversed(levels)])]
        return cls(order, placed, next_greater(placed.values), champions)


def _signatures(by_target: Sparse, is_long: Array) -> Array:
    """Sort keys, with a column for each target: its long lists and values, from the commonest.

    The last key is a checksum of all that are left. A collision costs only time.
    """
    count, is_kept = len(by_target.starts) - 1, is_long[by_target.columns]
    targets = by_target.rows()[is_kept]
    depths = np.arange(len(targets)) - np.searchsorted(targets, np.arange(count))[targets]
    codes = (by_target.columns[is_kept] + 1 / by_target.values[is_kept]) ** 2
    cells = depths.clip(max=_MAX_SORT_KEYS - 1) * count + targets
    return np.bincount(cells, codes, _MAX_SORT_KEYS * count).reshape(_MAX_SORT_KEYS, count)
