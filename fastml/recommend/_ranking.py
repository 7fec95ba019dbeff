"""Lists of targets, ready for the kernel that finds the best few."""

from threading import Lock
from types import ModuleType

from fastml._base.types import Array, Floats, RowNumbers
from fastml._kernels.tag_scores import bounds_of
from fastml.recommend._sparse import Sparse
from fastml.recommend._target_tree import TargetTree

# The entries that a row's scan reads, for each of its lists, before it counts as long.
_SCAN_BUDGET = 256
# The credit, for each entry, at which long scans have cost about as much as building the tree.
_TREE_PRICE = 2


class Ranking:
    """The lists, with bounds for the scan and, once long scans have earned it, a tree.

    The tree and its credit, which src/tag_scores.pyx explains, change only how long a search takes.
    """

    def __init__(self, lists: Sparse, factors: Floats, precedence: RowNumbers) -> None:
        self.lists = lists  # for each key, its targets
        self.factors = factors  # multiply each target's score
        self.precedence = precedence  # of equal scores, the target with the lowest comes first
        self.bounds = bounds_of(lists, factors)
        self._tree: TargetTree | None = None
        self._credit = 0  # racing threads may lose an update, which is harmless
        self._building = Lock()

    def best(
        self, profiles: Sparse, excluded: Sparse, n: int, kernels: ModuleType
    ) -> tuple[Array, Floats]:
        """For each profile, the n best targets, filled up with -1; and their scores."""
        if self._tree is None and self._credit >= _TREE_PRICE * len(self.bounds):
            self._build_tree()
        targets, scores, _, earned = kernels.best_targets(
            profiles, excluded, self, self._tree, n, _SCAN_BUDGET, self._credit
        )
        self._credit += earned
        return targets, scores

    def _build_tree(self) -> None:
        """One thread builds it, while the others go on scanning."""
        if self._building.acquire(blocking=False):
            try:
                self._tree = self._tree or TargetTree.of(self.lists, self.factors, self.precedence)
            finally:
                self._building.release()
