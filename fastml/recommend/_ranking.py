"""Lists of targets, ready for the kernel that finds the best few."""

from functools import cached_property
from types import ModuleType

from fastml._base.types import Array, Floats, RowNumbers
from fastml._kernels.tag_scores import bounds_of
from fastml.recommend._sparse import Sparse
from fastml.recommend._target_tree import TargetTree

# The entries that a row's scan may read, for each of its lists, before the tree takes over.
_SCAN_BUDGET = 256
# Building the tree takes about as long as this many scans of all the lists.
_TREE_COST = 64


class Ranking:
    """Most data never needs the tree, so it is built once long scans have cost as much as it will.

    The tree changes only the time that a search takes.
    """

    def __init__(self, lists: Sparse, factors: Floats, precedence: RowNumbers) -> None:
        self.lists = lists  # for each key, its targets
        self.factors = factors  # multiply each target's score
        self.precedence = precedence  # of equal scores, the target with the lowest comes first
        self.bounds = bounds_of(lists, factors)
        # Entries read beyond the budget. An update that racing threads lose only delays the tree.
        self._overrun = 0

    def best(
        self, profiles: Sparse, excluded: Sparse, n: int, kernels: ModuleType
    ) -> tuple[Array, Floats]:
        """For each profile, the n best targets, filled up with -1; and their scores."""
        tree = self._tree if self._overrun >= _TREE_COST * len(self.bounds) else None
        targets, scores, _, overrun = kernels.best_targets(
            profiles, excluded, self, tree, n, _SCAN_BUDGET
        )
        if tree is None:
            self._overrun += overrun
        return targets, scores

    @cached_property
    def _tree(self) -> TargetTree:
        return TargetTree.of(self.lists, self.factors, self.precedence)
