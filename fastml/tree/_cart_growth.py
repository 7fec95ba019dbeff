"""CART's size limits, and cost-complexity pruning."""

import math
from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import (
    check_choice,
    check_count,
    check_number,
    is_integer,
    seed_of,
)
from fastml._base.persistence.fields import State
from fastml._base.types import Data, Floats
from fastml.tree._estimator import TreeEstimator, check_limit
from fastml.tree._structure import Tree
from fastml.tree._training import Examples, GrowthOptions

_FOLDS = 5


class PruningPath(dict[str, Floats]):
    """`ccp_alphas` and `impurities`, as keys or as attributes."""

    def __init__(self, ccp_alphas: Floats, impurities: Floats) -> None:
        super().__init__(ccp_alphas=ccp_alphas, impurities=impurities)
        self.ccp_alphas, self.impurities = ccp_alphas, impurities


class CartGrowth(TreeEstimator):
    _always_reaches_a_leaf = True

    criterion: str
    splitter: str
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_weight_fraction_leaf: float
    max_features: Any
    random_state: Any
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: float | str
    monotonic_cst: Any

    def cost_complexity_pruning_path(
        self, X: Data, y: Data, sample_weight: Data = None
    ) -> PruningPath:
        """The alpha of each cut of the unpruned tree, and the leaves' impurity after it."""
        full = type(self)(**self.get_params() | {"ccp_alpha": 0}).fit(X, y, sample_weight)
        return PruningPath(*self._weakest_links(full.tree_)[1:])

    @abstractmethod
    def _criterion(self) -> str: ...

    def _state(self) -> State:
        return super()._state() | {"ccp_alpha": self.ccp_alpha_, "max_features": self.max_features_}

    def _restore(self, state: State) -> None:
        super()._restore(state)
        self.ccp_alpha_ = check_number("ccp_alpha", state["ccp_alpha"], 0)
        self.max_features_ = check_count("max_features", state["max_features"])

    def _learn(self, examples: Examples) -> Tree:
        is_chosen = isinstance(self.ccp_alpha, str) and self.ccp_alpha == "cv"
        alpha = 0 if is_chosen else check_number("ccp_alpha", self.ccp_alpha, 0)
        seed = seed_of(self.random_state)
        tree = self._grow_limited(examples, seed)
        if is_chosen or alpha > 0:
            cut_at, path, _ = self._weakest_links(tree)
            if is_chosen:
                alpha = self._choose_alpha(examples, np.unique(path), seed)
            tree = tree.cut(cut_at <= alpha)
        self.ccp_alpha_ = alpha
        return tree

    def _grow_limited(self, examples: Examples, seed: int) -> Tree:
        check_choice("splitter", self.splitter, ("best",))
        if self.monotonic_cst is not None:
            raise ValueError("monotonic_cst is not supported")
        # Only the weights' ratios matter. A power of two keeps their squares in range.
        unit = 1.0
        if examples.weights is not None and not 1e-6 < examples.weights.max() < 1e6:
            unit = 2.0 ** (math.frexp(examples.weights.max())[1] - 1)
        if examples.weights is not None:
            examples = replace(examples, weights=np.maximum(examples.weights / unit, 1e-100))
        rows = len(examples)
        weight = rows if examples.weights is None else examples.weights.sum()
        share = check_number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
        self.max_features_ = _count_features(self.max_features, self._schema.width)
        options = GrowthOptions(
            "cart",
            self._criterion(),
            check_limit("max_depth", self.max_depth),
            check_limit("max_leaf_nodes", self.max_leaf_nodes, 2),
            self.max_features_,
            _count_rows("min_samples_split", self.min_samples_split, rows, 2),
            _count_rows("min_samples_leaf", self.min_samples_leaf, rows, 1),
            weight * share,
            weight * check_number("min_impurity_decrease", self.min_impurity_decrease, 0),
            seed,
        )
        tree = self._grow(examples, options)
        tree.weighted_n_node_samples *= unit
        if unit != 1 and options.criterion in ("gini", "entropy"):
            tree.totals *= unit
        return tree

    def _weakest_links(self, tree: Tree) -> tuple[Floats, Floats, Floats]:
        links: tuple[Floats, Floats, Floats] = self._kernels.weakest_links(tree.parent, tree.risk)
        return links

    def _choose_alpha(self, examples: Examples, path: Floats, seed: int) -> float:
        """The largest alpha with the least held-out loss, of one for each pruning of the tree."""
        alphas = np.append(np.sqrt(path[:-1]) * np.sqrt(path[1:]), path[-1])
        changes = np.zeros(len(alphas) + 1)
        folds = examples.folds(_FOLDS, seed)
        for fold in range(min(_FOLDS, len(examples)) if len(examples) > 1 else 0):
            tree = self._grow_limited(examples.take(folds != fold), seed)
            losses, _ = self._node_losses(tree, examples.take(folds == fold))
            # A node is a leaf from its own alpha until its parent's.
            since = np.searchsorted(alphas, self._weakest_links(tree)[0])
            until = np.append(len(alphas), since[tree.parent[1:]])
            changes += np.bincount(since, losses, len(changes)) - np.bincount(
                until, losses, len(changes)
            )
        totals = np.cumsum(changes[:-1])
        return float(alphas[totals <= totals.min() + 1e-12 * totals.max()][-1])


def _count_rows(name: str, value: Any, rows: int, least: int) -> int:
    if is_integer(value):
        return min(check_count(name, value, least), rows + 1)
    return max(least, math.ceil(check_number(name, value, 0, 1) * rows))


def _count_features(value: Any, width: int) -> int:
    if value is None or isinstance(value, str):
        check_choice("max_features", value, (None, "sqrt", "log2"), " or a number")
        count = {None: width, "sqrt": math.sqrt(width), "log2": math.log2(width)}[value]
    elif is_integer(value):
        count = min(check_count("max_features", value), width)
    else:
        count = check_number("max_features", value, 0, 1) * width
    return max(1, int(count))
