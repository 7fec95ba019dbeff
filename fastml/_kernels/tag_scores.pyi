import numpy as np
from numpy.typing import NDArray

from fastml.recommend._ranking import Ranking
from fastml.recommend._sparse import Sparse
from fastml.recommend._target_tree import TargetTree

def bounds_of(lists: Sparse, factors: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each entry, the largest value times its target's factor from there to its list's end."""

def next_greater(values: NDArray[np.float64]) -> NDArray[np.int64]:
    """For each value, the index of the next greater one, or else the number of values."""

def add_rows(
    lists: Sparse, rows: NDArray[np.int32], weights: NDArray[np.float64], sums: NDArray[np.float64]
) -> None:
    """Add these rows of the lists, each times its weight, to `sums`."""

def best_targets(
    profiles: Sparse,
    excluded: Sparse,
    ranking: Ranking,
    tree: TargetTree | None,
    n: int,
    budget: int,
    credit: int,
) -> tuple[NDArray[np.int32], NDArray[np.float64], int, int]:
    """For each row of `profiles @ ranking.lists * ranking.factors`, the n best entries that are
    not excluded, filled up with -1; and their scores. All values must be above zero.

    A row whose scan has read `budget` entries for each of its lists goes on in the tree, if there
    is one and `credit` pays for it. The last two results are the work done, in entries read, and
    the change in the credit."""
