"""Growing a CART tree: its size limits, and cost-complexity pruning."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from fastml._base.estimator.parameters import (
    check_choice,
    check_count,
    check_limit,
    check_number,
    is_integer,
)
from fastml._base.types import Floats
from fastml.tree._pruning import node_losses
from fastml.tree._structure import Tree
from fastml.tree._training import Grower, GrowthOptions, Samples

type MaxFeatures = float | Literal["sqrt", "log2"] | None
type CcpAlpha = float | Literal["cv"]

_FOLDS = 5


@dataclass(frozen=True)
class CartSettings:
    """As `DecisionTreeClassifier` describes them. `grow_cart` checks them."""

    criterion: str
    seed: int
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_weight_fraction_leaf: float
    max_features: MaxFeatures
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: CcpAlpha


def grow_cart(grower: Grower, samples: Samples, settings: CartSettings) -> tuple[Tree, float]:
    """The tree, and the alpha that it was pruned with."""
    is_chosen = isinstance(settings.ccp_alpha, str) and settings.ccp_alpha == "cv"
    alpha = 0 if is_chosen else check_number("ccp_alpha", settings.ccp_alpha, 0)
    tree = _grow_unpruned(grower, samples, settings)
    if is_chosen or alpha > 0:
        cut_at, path, _ = grower.kernels.weakest_links(tree.parent, tree.risk)
        if is_chosen:
            alpha = _choose_alpha(grower, samples, settings, np.unique(path))
        tree = tree.cut(cut_at <= alpha)
    return tree, alpha


def count_features(value: Any, width: int) -> int:
    if value is None or isinstance(value, str):
        check_choice("max_features", value, (None, "sqrt", "log2"), " or a number")
        count = {None: width, "sqrt": math.sqrt(width), "log2": math.log2(width)}[value]
    elif is_integer(value):
        count = min(check_count("max_features", value), width)
    else:
        count = check_number("max_features", value, 0, 1) * width
    return max(1, int(count))


def _grow_unpruned(grower: Grower, samples: Samples, settings: CartSettings) -> Tree:
    # Only the weights' ratios matter. A power of two keeps their squares in range.
    unit = 1.0
    if samples.weights is not None and not 1e-6 < samples.weights.max() < 1e6:
        unit = 2.0 ** (math.frexp(samples.weights.max())[1] - 1)
    if samples.weights is not None:
        samples = replace(samples, weights=np.maximum(samples.weights / unit, 1e-100))
    rows = len(samples)
    weight = rows if samples.weights is None else samples.weights.sum()
    share = check_number("min_weight_fraction_leaf", settings.min_weight_fraction_leaf, 0, 0.5)
    options = GrowthOptions(
        "cart",
        settings.criterion,
        check_limit("max_depth", settings.max_depth),
        check_limit("max_leaf_nodes", settings.max_leaf_nodes, 2),
        count_features(settings.max_features, samples.cells.shape[1]),
        _count_rows("min_samples_split", settings.min_samples_split, rows, 2),
        _count_rows("min_samples_leaf", settings.min_samples_leaf, rows, 1),
        weight * share,
        weight * check_number("min_impurity_decrease", settings.min_impurity_decrease, 0),
        settings.seed,
    )
    tree = grower.grow(samples, options)
    tree.weighted_n_node_samples *= unit
    if unit != 1 and not tree.is_regression:
        tree.totals *= unit
    return tree


def _choose_alpha(grower: Grower, samples: Samples, settings: CartSettings, path: Floats) -> float:
    """The largest alpha with the least held-out loss, of one for each pruning of the tree."""
    alphas = np.append(np.sqrt(path[:-1]) * np.sqrt(path[1:]), path[-1])
    changes, kernels = np.zeros(len(alphas) + 1), grower.kernels
    folds = samples.folds(_FOLDS, settings.seed)
    for fold in range(min(_FOLDS, len(samples)) if len(samples) > 1 else 0):
        tree = _grow_unpruned(grower, samples.take(folds != fold), settings)
        losses, _ = node_losses(tree, samples.take(folds == fold), grower.outcome, kernels)
        # A node is a leaf from its own alpha until its parent's.
        since = np.searchsorted(alphas, kernels.weakest_links(tree.parent, tree.risk)[0])
        until = np.append(len(alphas), since[tree.parent[1:]])
        gained, lost = (np.bincount(each, losses, len(changes)) for each in (since, until))
        changes += gained - lost
    totals = np.cumsum(changes[:-1])
    return float(alphas[totals <= totals.min() + 1e-12 * totals.max()][-1])


def _count_rows(name: str, value: Any, rows: int, least: int) -> int:
    if is_integer(value):
        return min(check_count(name, value, least), rows + 1)
    return max(least, math.ceil(check_number(name, value, 0, 1) * rows))
