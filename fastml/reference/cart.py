"""CART's splits of one column: all of them, or one at random."""

from collections.abc import Iterator

import numpy as np

from fastml._base.types import Array, Floats
from fastml.reference.draws import column_stream
from fastml.reference.nodes import (
    MANY_CATEGORIES,
    TIE,
    Node,
    Problem,
    Split,
    chance_bits,
    paying_of_many,
)


def cart_splits(problem: Problem, node: Node, j: int) -> list[Split]:
    x, is_random = problem.cells[node.rows, j], problem.options.learner == "random_cart"
    gaps, values, penalty = np.isnan(x), np.unique(x[~np.isnan(x)]), 0.0
    stream = column_stream(node.seed, j)
    if problem.n_categories[j] and not problem.is_ordered[j]:
        groups = [gaps if np.isnan(code) else x == code for code in np.unique(x)]
        subsets = [_random_subset(groups, stream)] if is_random else _subsets(problem, node, groups)
        lefts = [(left, np.nan) for left in subsets]
        penalty = 0 if is_random else _chance(problem, node, j, len(groups))
    else:
        highs = np.unique(problem.highs[node.rows, j][~gaps])
        cuts = [*map(_midpoint, highs[:-1], values[1:], strict=True), np.inf]
        lefts = [(x <= cut, cut) for cut in cuts]
        lefts += [((x <= cut) | gaps, cut) for cut in cuts[:-1] if gaps.any()]
        if is_random:
            lefts = [_random_cut(lefts, values, highs, stream)]
    splits = [_checked(problem, node, j, *each) for each in lefts]
    for split in filter(None, splits):
        split.gain = problem.decrease(node, split.masks) - penalty
    least = problem.tolerance(node) if penalty else -np.inf
    return [split for split in splits if split and split.gain > least]


def _checked(problem: Problem, node: Node, j: int, left: Array, threshold: float) -> Split | None:
    """None if the split breaks a limit or a constraint."""
    options, masks, x = problem.options, [left, ~left], problem.cells[node.rows, j]
    weights, gaps = [node.weights[mask].sum() for mask in masks], np.isnan(x)
    if min(map(np.sum, masks)) < options.min_samples_leaf or min(weights) < options.min_leaf_weight:
        return None
    # A side of zeros would predict 0, which Poisson's loss forbids.
    if options.criterion == "poisson" and not all(
        problem.y[node.rows[m]].any(0).all() for m in masks
    ):
        return None
    heavier = int(weights[1] >= weights[0] * (1 - 2 * TIE))
    split = Split(j, masks, threshold, int(~left[gaps][0]) if gaps.any() else heavier)
    if options.monotonic is not None and options.monotonic[j]:
        low, high = [problem.prediction(node, mask) for mask in masks][:: options.monotonic[j]]
        if not node.bounds[0] <= low <= high <= node.bounds[1]:
            return None
        split.middle = (low + high) / 2
    if problem.n_categories[j]:
        codes = np.unique(x[masks[1 - heavier] & ~gaps])
        if problem.is_ordered[j]:
            codes = np.flatnonzero((np.arange(problem.n_categories[j]) <= threshold) == heavier)
        split.threshold, split.unseen, split.listed = np.nan, heavier, codes.astype(int).tolist()
    return split


def _midpoint(low: float, high: float) -> float:
    middle = float(f"{(low + high) / 2:.15g}")
    return middle if low <= middle < high else low


def _subsets(problem: Problem, node: Node, groups: list[Array]) -> list[Array]:
    """Order the categories by a class's share, or by a prediction, and cut anywhere."""
    y = problem.y[node.rows]
    keys = np.array([problem.totals(y[group], node.weights[group]) for group in groups])
    orderings = list(range(y.shape[1]))
    if problem.n_classes:
        keys = (keys / [[node.weights[group].sum()] for group in groups]).astype(np.float32)
        shares = (problem.totals(y, node.weights) / node.weights.sum()).astype(np.float32)
        heaviest = np.argsort(-shares, kind="stable")[: len(np.unique(y))]
        orderings = heaviest.tolist() if len(heaviest) > 2 else [y.min()]
    orders = [np.argsort(keys[:, c], kind="stable") for c in orderings[:8]]
    return [
        np.any([groups[i] for i in order[:n]], axis=0)
        for order in orders
        for n in range(1, len(groups))
    ]


def _chance(problem: Problem, node: Node, j: int, present: int) -> float:
    """What two subsets of so many categories must gain before they count."""
    y, weights, criterion = problem.y[node.rows], node.weights, problem.options.criterion
    # A large category gains by the first of these, and a lone sample by the second.
    factors = np.array([weights**2 / weights.sum(), weights / len(y)])
    if problem.n_classes:
        is_of_class = (y[:, :, None] == np.unique(y)).any(axis=1)
        is_of_class = is_of_class[:, ~is_of_class.all(axis=0)]
        p = np.average(is_of_class, 0, weights)
        variances = (factors @ (is_of_class - p) ** 2).max(axis=0)
        bits = chance_bits(np.minimum(p, 1 - p) * len(y) / present)
        each = np.max(variances * (2 if criterion == "gini" else bits / (p * (1 - p))))
    else:
        each, mean = max(factors @ problem.losses(y, weights)), problem.totals(y, weights)
        if criterion == "poisson":
            each = max(each, factors[0] @ ((y - mean) ** 2 / (2 * mean)).mean(axis=1))
    has_many = problem.n_categories[j] > MANY_CATEGORIES
    paying = paying_of_many(present, len(y)) if has_many else max(present - 4, 0)
    return float(problem.options.category_penalty * paying * each)


def _random_subset(groups: list[Array], stream: Iterator[int]) -> Array:
    chosen: list[Array] = []
    while len(chosen) in (0, len(groups)):
        bits = sum(next(stream) << first for first in range(0, len(groups), 64))
        chosen = [group for i, group in enumerate(groups) if bits >> i & 1]
    return np.asarray(np.any(chosen, axis=0))


def _random_cut(
    lefts: list[tuple[Array, float]], values: Floats, highs: Floats, stream: Iterator[int]
) -> tuple[Array, float]:
    """`lefts` has a cut after each value, and then any cuts with missing values on the left."""
    if len(values) == 1:
        return lefts[0]
    drawn = values[0] + (next(stream) >> 11) * 2.0**-53 * (values[-1] - values[0])
    i, drawn = np.count_nonzero(values[1:-1] <= drawn), float(f"{drawn:.15g}")
    is_missing_left = len(lefts) > len(values) and next(stream) >> 63
    left, midpoint = lefts[i + len(values) * is_missing_left]
    return left, drawn if highs[i] <= drawn < values[i + 1] else midpoint
