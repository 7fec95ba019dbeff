"""Quinlan's C4.5, Release 8, as Weka's J48 grows it."""

from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_choice, check_number, seed_of
from fastml._base.input.weights import ClassWeight
from fastml._base.types import Array
from fastml.tree._classifier import TreeClassifier
from fastml.tree._estimator import check_limit
from fastml.tree._structure import BLEND, Tree
from fastml.tree._training import Examples, GrowthOptions


class C45Classifier(TreeClassifier):
    """A C4.5 tree: gain ratio, a branch for each category, and missing values shared by weight.

    Parameters
    ----------
    min_cases : float, default=2
        The least weight in at least two branches of a split. Weights count as cases.
    confidence : float, default=0.25
        Lower values prune more.
    pruning : {"pessimistic", "reduced_error", None}, default="pessimistic"
        "reduced_error" holds out a third of the rows, chosen by `random_state`.
    subtree_raising : bool, default=True
        Whether pessimistic pruning may replace a node with its heaviest branch.
    max_depth, class_weight, categorical_features, random_state, n_jobs
        As for `DecisionTreeClassifier`.
    """

    _tie_tolerance = 1e-9

    min_cases: float
    confidence: float
    pruning: str | None
    subtree_raising: bool
    max_depth: int | None
    random_state: Any

    def __init__(
        self,
        *,
        min_cases: float = 2,
        confidence: float = 0.25,
        pruning: str | None = "pessimistic",
        subtree_raising: bool = True,
        max_depth: int | None = None,
        class_weight: ClassWeight = None,
        categorical_features: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _use_declared_classes(self, declared: list[Any], codes: Array) -> Array:
        """Declared classes count, even if absent, and their order settles ties."""
        present = self.classes_
        in_order = np.array(declared, str if present.dtype.kind == "U" else present.dtype)
        self.classes_ = np.sort(in_order)
        self.n_classes_ = len(declared)
        self._precedence = np.searchsorted(self.classes_, in_order)
        return np.searchsorted(self.classes_, present).astype(np.int32)[codes]

    def _learn(self, examples: Examples) -> Tree:
        check_choice("pruning", self.pruning, ("pessimistic", "reduced_error", None))
        confidence = check_number("confidence", self.confidence, 1e-9, 0.5)
        min_cases = check_number("min_cases", self.min_cases, 1e-3)
        weights, self._unpruned = examples.weights_or_ones(), None
        if weights.sum() < 2 * min_cases <= len(examples) or weights.sum() > 1e15:
            raise ValueError(
                f"C4.5 counts weights as cases, and these add up to {weights.sum():g}. A split "
                f"needs {2 * min_cases:g}, and the limit is 1e15: scale the weights to a mean of 1"
            )
        depth = check_limit("max_depth", self.max_depth)
        options = GrowthOptions("c45", max_depth=depth, min_leaf_weight=min_cases)
        if self.pruning == "reduced_error":
            is_held_out = examples.folds(3, seed_of(self.random_state)) == 2
            tree = self._grow(examples.take(~is_held_out), options)
            return self._reduce_error(tree, examples.take(is_held_out))

        tree = self._collapse(self._grow(examples, options))
        if self.pruning is None:
            return tree
        self._unpruned = tree
        tree = tree.renumbered()  # the kernel prunes in place
        cells = examples.cells.astype(np.float64, copy=False)
        self._kernels.prune(
            tree, cells, examples.y, weights, confidence, bool(self.subtree_raising)
        )
        tree = tree.renumbered()
        # Raising has moved tests, and rows, among the nodes.
        tree.unseen_branch[:] = BLEND
        shares = tree.totals / tree.weighted_n_node_samples.clip(1e-300)[:, None]
        tree.impurity = -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)
        return tree

    def _collapse(self, tree: Tree) -> Tree:
        """Cut the subtrees that make no fewer errors than a leaf."""
        errors = tree.weighted_n_node_samples - tree.totals.max(axis=1)
        below = self._kernels.least_losses(tree.parent, errors, errors * tree.is_leaf, -np.inf)
        return tree.cut(below >= errors - 0.001)
