"""The splits of ID3 and C4.5."""

import numpy as np

from fastml._base.types import Array
from fastml.reference.nodes import (
    EPSILON,
    MANY_CATEGORIES,
    Node,
    Problem,
    Split,
    chance_bits,
    paying_of_many,
)
from fastml.tree._structure import BLEND, STOP


def id3_splits(problem: Problem, node: Node, j: int) -> list[Split]:
    x = problem.cells[node.rows, j]
    codes = np.unique(x[~np.isnan(x)]).astype(int).tolist()
    masks = [x == code for code in codes] + [np.isnan(x)] * bool(np.isnan(x).any())
    missing = len(codes) if len(masks) > len(codes) else STOP
    return [Split(j, masks, missing=missing, listed=codes, gain=problem.decrease(node, masks))]


def c45_splits(problem: Problem, node: Node, j: int) -> list[Split]:
    split = (_of_categories if problem.n_categories[j] else _of_numbers)(problem, node, j)
    if split is None:
        return []
    masks = [*split.masks, np.isnan(problem.cells[node.rows, j])]
    shares = np.array([node.weights[mask].sum() for mask in masks]) / node.weights.sum()
    split.ratio = split.gain / -(shares[shares > 0] @ np.log2(shares[shares > 0]))
    return [split]


def choose_c45(problem: Problem, splits: list[Split]) -> Split | None:
    has_many = problem.n_categories >= 0.3 * problem.total_weight
    gains = [split.gain for split in splits if has_many.all() or not has_many[split.column]]
    best = None
    for split in splits if gains else ():
        is_above_average = split.gain >= np.mean(gains) - 0.001
        if is_above_average and split.ratio > (best.ratio if best else 0) + EPSILON:
            best = split
    return best


def _is_valid(node: Node, masks: list[Array], least: float) -> bool:
    return bool(sum(node.weights[mask].sum() > least - EPSILON for mask in masks) >= 2)


def _of_categories(problem: Problem, node: Node, j: int) -> Split | None:
    x, options, weight = problem.cells[node.rows, j], problem.options, node.weights.sum()
    split = Split(j, [x == code for code in range(problem.n_categories[j])], np.nan, BLEND, BLEND)
    if not _is_valid(node, split.masks, options.min_leaf_weight):
        return None
    split.gain = problem.decrease(node, split.masks) / weight
    if problem.n_categories[j] <= MANY_CATEGORIES or not options.category_penalty:
        return split
    totals, present = (
        problem.totals(problem.y[node.rows], node.weights),
        len(np.unique(x[~np.isnan(x)])),
    )
    bits = chance_bits(np.minimum(totals, weight - totals) / present)
    chance = paying_of_many(present, weight) * (bits.sum() - bits.max())
    split.gain -= options.category_penalty * chance / weight
    return split if split.gain >= EPSILON else None


def _of_numbers(problem: Problem, node: Node, j: int) -> Split | None:
    column, least, weight = problem.cells[:, j], problem.options.min_leaf_weight, node.weights.sum()
    x = column[node.rows]
    share = 0.1 * node.weights[~np.isnan(x)].sum() / problem.n_classes
    least = least if share < least + EPSILON else min(share, 25)
    values = np.unique(x[~np.isnan(x)])
    cuts = [i for i, cut in enumerate(values) if _is_valid(node, [x <= cut, x > cut], least)]
    split = Split(j, [], missing=BLEND)
    for i in cuts:
        masks = [x <= values[i], x > values[i]]
        if (gain := problem.decrease(node, masks) / weight) > split.gain + EPSILON:
            threshold = column[
                (column <= values[i : i + 2].mean()) & (column < values[i + 1])
            ].max()
            split = Split(j, masks, threshold, BLEND, gain=gain)
    split.gain -= np.log2(len(cuts) or 1) / weight
    return split if split.gain >= EPSILON else None
