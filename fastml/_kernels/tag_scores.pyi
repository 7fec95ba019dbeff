import numpy as np
from numpy.typing import NDArray

from fastml.recommend._ranking import Ranking
from fastml.recommend._sparse import Sparse

def bounds_of(lists: Sparse, factors: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each entry, the largest value times its target's factor from there to its list's end."""

def add_rows(
    lists: Sparse, rows: NDArray[np.int32], weights: NDArray[np.float64], sums: NDArray[np.float64]
) -> None:
    """Add these rows of the lists, each times its weight, to `sums`."""

def best_targets(
    profiles: Sparse, excluded: Sparse, ranking: Ranking, n: int
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """For each row of `profiles @ ranking.lists * ranking.factors`, the n best entries that are
    not excluded, filled up with -1; and their scores. All values must be above zero."""
