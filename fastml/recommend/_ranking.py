"""Lists of targets, ready for the kernel that finds the best few."""

from typing import NamedTuple

from fastml._base.types import Floats, RowNumbers
from fastml._kernels.tag_scores import bounds_of
from fastml.recommend._sparse import Sparse


class Ranking(NamedTuple):
    lists: Sparse  # for each key, its targets
    factors: Floats  # multiply each target's score
    precedence: RowNumbers  # of equal scores, the target with the lowest comes first
    bounds: Floats

    @classmethod
    def of(cls, lists: Sparse, factors: Floats, precedence: RowNumbers) -> "Ranking":
        return cls(lists, factors, precedence, bounds_of(lists, factors))
