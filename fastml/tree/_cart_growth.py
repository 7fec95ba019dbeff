"""Growing a CART tree: its limits, and cost-complexity pruning."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from fastml._base.estimator.parameters import (
    check_choice,
    check_count,
    check_limit,
    check_number,
    is_integer,
)
from fastml._base.input.schema import Schema
from fastml._base.runtime import map_on_threads
from fastml._base.types import Array, Floats
from fastml.tree._descending import descend
from fastml.tree._monotonic import MonotonicConstraints, read_constraints
from fastml.tree._outcomes import Outcomes
from fastml.tree._packing import PackedTree
from fastml.tree._structure import Tree
from fastml.tree._training import Grower, GrowthOptions, Samples

type MaxFeatures = float | Literal["sqrt", "log2"] | None
type CcpAlpha = float | Literal["cv"]

_FOLDS = 5


@dataclass(frozen=True)
class CartLimits:
    """The parameters that trees and forests share, as `DecisionTreeClassifier` describes them."""

    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_weight_fraction_leaf: float
    max_features: MaxFeatures
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: CcpAlpha
    monotonic_cst: MonotonicConstraints
    category_penalty: float

    @classmethod
    def of(cls, estimator: Any) -> CartLimits:
        return cls(*(getattr(estimator, field.name) for field in fields(cls)))


@dataclass(frozen=True)
class CartSettings:
    """All that decides a tree but its rows, their weights and its seed."""

    limits: CartLimits
    criterion: str
    is_random: bool
    # None takes the columns in their order. Even a number that is all of them draws them at random.
    max_features: int | None
    monotonic: Array | None

    @classmethod
    def checked(
        cls, limits: CartLimits, criterion: str, is_random: bool, schema: Schema, outcomes: Outcomes
    ) -> CartSettings:
        count = count_features(limits.max_features, schema.width)
        drawn = count if is_random or count < schema.width else None
        monotonic = read_constraints(limits.monotonic_cst, schema, outcomes)
        settings = cls(limits, criterion, is_random, drawn, monotonic)
        settings.options(0, 1, 1)
        if not settings.chooses_alpha:
            check_number("ccp_alpha", limits.ccp_alpha, 0)
        return settings

    @property
    def chooses_alpha(self) -> bool:
        return isinstance(self.limits.ccp_alpha, str) and self.limits.ccp_alpha == "cv"

    @property
    def prunes(self) -> bool:
        return self.limits.ccp_alpha != 0

    def options(self, seed: int, rows: int, weight: float) -> GrowthOptions:
        """Shares are taken of so many rows, and of so much weight."""
        limits = self.limits
        share = check_number("min_weight_fraction_leaf", limits.min_weight_fraction_leaf, 0, 0.5)
        return GrowthOptions(
            "random_cart" if self.is_random else "cart",
            self.criterion,
            check_limit("max_depth", limits.max_depth),
            check_limit("max_leaf_nodes", limits.max_leaf_nodes, 2),
            self.max_features,
            _count_rows("min_samples_split", limits.min_samples_split, rows, 2),
            _count_rows("min_samples_leaf", limits.min_samples_leaf, rows, 1),
            weight * share,
            weight * check_number("min_impurity_decrease", limits.min_impurity_decrease, 0),
            check_number("category_penalty", limits.category_penalty, 0, 1e6),
            self.monotonic,
            seed,
        )


@dataclass(frozen=True)
class CartJob:
    """One tree to grow. A row of weight zero plays no part, and `check` may raise to stop it."""

    grower: Grower
    settings: CartSettings
    seed: int
    weights: Floats | None
    threads: int
    check: Callable[[], object] | None = None

    def grow(self) -> tuple[Tree, float]:
        """The tree, and the alpha that it was pruned with."""
        tree = self.grower.unpacked(self.grow_unpruned())
        if not self.settings.prunes:
            return tree, 0.0
        cut_at, path, _ = self.grower.kernels.weakest_links(tree.parent, tree.risk)
        given = self.settings.limits.ccp_alpha
        alpha = self._choose_alpha(np.unique(path)) if self.settings.chooses_alpha else float(given)
        return tree.cut(cut_at <= alpha), alpha

    def grow_unpruned(self, is_held_out: Array | None = None) -> PackedTree:
        grower, weights, unit = self.grower, self.weights, 1.0
        rows = len(grower.samples)
        if weights is not None and grower.samples.weights is not None:
            # Only the weights' ratios matter. A power of two keeps their squares in range.
            if not 1e-6 < weights.max() < 1e6:
                unit = 2.0 ** (math.frexp(weights.max())[1] - 1)
            weights = np.where(weights > 0, np.maximum(weights / unit, 1e-100), 0)
        if is_held_out is not None:
            rows -= int(np.count_nonzero(is_held_out))
            weights = np.where(is_held_out, 0.0, 1 if weights is None else weights)
        options = self.settings.options(self.seed, rows, rows if weights is None else weights.sum())
        tree = grower.grow_packed(options, weights, self.threads, self.check)
        if unit != 1:
            tree["weighted_n_node_samples"] *= unit
            tree["total_values"] *= 1 if grower.is_regression else unit
        return tree

    def _choose_alpha(self, path: Floats) -> float:
        """The largest alpha with the least held-out loss, of one for each pruning of the tree."""
        alphas = np.append(np.sqrt(path[:-1]) * np.sqrt(path[1:]), path[-1])
        samples = Samples(self.grower.samples.cells, self.grower.samples.y, self.weights)
        folds = samples.folds(_FOLDS, self.seed)
        if len(alphas) == 1 or folds.max() + 1 < _FOLDS:
            return 0.0
        held_out = [folds == fold for fold in range(_FOLDS)]
        trees = list(zip(map(self.grow_unpruned, held_out), held_out, strict=True))

        def changes(grown: tuple[PackedTree, Array]) -> Floats:
            """How the fold's loss changes at each alpha."""
            tree = self.grower.unpacked(grown[0])
            losses = self._held_out_losses(tree, samples.take(np.flatnonzero(grown[1])))
            # A node is a leaf from its own alpha until its parent's.
            cut_at = self.grower.kernels.weakest_links(tree.parent, tree.risk)[0]
            since = np.searchsorted(alphas, cut_at)
            until = np.append(len(alphas), since[tree.parent[1:]])
            gained, lost = (np.bincount(each, losses, len(alphas) + 1) for each in (since, until))
            return (gained - lost)[:-1]

        totals = np.cumsum(np.sum(map_on_threads(changes, trees, self.threads), axis=0))
        return float(alphas[totals <= totals.min() + 1e-12 * totals.max()][-1])

    def _held_out_losses(self, tree: Tree, rows: Samples) -> Floats:
        kernels, weights = self.grower.kernels, rows.weights_or_ones()
        ends, losses = (
            descend(kernels.Walker(tree), rows.cells, 1),
            np.zeros(tree.node_count),
        )
        for outcome, each, y in zip(self.grower.outcomes, tree.by_output, rows.y.T, strict=True):
            truth = y.astype(np.float64), weights, outcome.held_out_loss
            losses += kernels.path_losses(tree.parent, each.estimates, ends, *truth)
        return losses


def count_features(value: Any, width: int) -> int:
    if value is None or isinstance(value, str):
        check_choice("max_features", value, (None, "sqrt", "log2"), " or a number")
        count = {None: width, "sqrt": math.sqrt(width), "log2": math.log2(width)}[value]
    elif is_integer(value):
        count = min(check_count("max_features", value), width)
    else:
        count = check_number("max_features", value, 0, 1) * width
    return max(1, int(count))


def _count_rows(name: str, value: Any, rows: int, least: int) -> int:
    if is_integer(value):
        return min(check_count(name, value, least), rows + 1)
    return max(least, math.ceil(check_number(name, value, 0, 1) * rows))
