"""Growing a tree by definition: at each node, try every split of every column."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from fastml._base.input.sparse import dense
from fastml._base.types import Array, Cells, Floats
from fastml._kernels.native import BadValueError
from fastml.reference.cart import cart_splits
from fastml.reference.draws import child_seed, shuffled_columns
from fastml.reference.nodes import EPSILON, Node, Problem, Split
from fastml.reference.quinlan import c45_splits, choose_c45, id3_splits
from fastml.tree._packing import PackedTree
from fastml.tree._training import GrowthOptions


class RankedColumns:
    def __init__(
        self,
        cells: Cells,
        n_categories: Array,
        is_ordered: Array,
        max_bins: int | None,
        keeps_values: bool,
        threads: int,
    ) -> None:
        cells = dense(cells)
        if np.isinf(cells).any():
            raise BadValueError
        lows, highs = cells.astype(np.float64), cells.astype(np.float64)
        for j in np.flatnonzero(n_categories == 0) if max_bins else ():
            _merge_into_bins(lows[:, j], highs[:, j], max_bins or 0)
        self._columns = lows, highs, n_categories, is_ordered

    def grow(
        self,
        y: Array,
        n_classes: int,
        weights: Floats | None,
        options: GrowthOptions,
        tier: str,
        threads: int,
        check: Callable[[], object] | None = None,
    ) -> PackedTree:
        weights = np.ones(len(y)) if weights is None else weights
        root = Node(np.flatnonzero(weights), weights[weights > 0], 0, options.seed)
        problem = Problem(*self._columns, y, n_classes, weights.sum(), options)

        # The best split goes first, which matters only if the leaves are limited.
        waiting: list[tuple[Node, Split]] = []
        fresh, leaves = [root], 1
        while leaves != options.max_leaves:
            waiting += [(node, split) for node in fresh if (split := _choose(problem, node))]
            if not waiting:
                break
            node, split = waiting.pop(int(np.argmax([split.gain for _, split in waiting])))
            node.split, node.children = split, _divide(problem, node, split)
            fresh, leaves = node.children, leaves + 1

        nodes, lists = [root], defaultdict(list)
        for node in nodes:
            nodes += node.children
            for name, values in _describe(problem, node).items():
                lists[name].extend(values)
        floats = "threshold", "weighted_n_node_samples", "impurity", "total_values"
        return {
            name: np.array(x, float if name in floats else np.int32) for name, x in lists.items()
        }


def _merge_into_bins(lows: Floats, highs: Floats, max_bins: int) -> None:
    """A bin closes once it has its share of the rows left, or each value left can have its own."""
    values, counts = np.unique(lows[~np.isnan(lows)], return_counts=True)
    bins_left, first = max_bins - np.isnan(lows).any(), 0
    for end in range(1, len(values) + 1):
        is_full = counts[first:end].sum() * bins_left >= counts[first:].sum()
        if is_full or len(values) - end < bins_left:
            rows = (lows >= values[first]) & (lows <= values[end - 1])
            lows[rows], highs[rows] = values[first], values[end - 1]
            bins_left, first = bins_left - 1, end


def _choose(problem: Problem, node: Node) -> Split | None:
    options, cells = problem.options, problem.cells[node.rows]
    if (
        _is_pure(problem, node)
        or node.depth == options.max_depth
        or len(cells) < options.min_samples_split
    ):
        return None
    width = cells.shape[1]
    order = shuffled_columns(node.seed, width) if options.max_features else range(width)
    propose = {"id3": id3_splits, "c45": c45_splits}.get(options.learner, cart_splits)
    splits: list[Split] = []
    for seen, j in enumerate(j for j in order if len(np.unique(cells[:, j])) > 1):
        if splits and seen >= (options.max_features or width):
            break
        splits += propose(problem, node, j)
    if options.learner == "c45":
        return choose_c45(problem, splits)
    best, tie = max((split.gain for split in splits), default=-np.inf), problem.tolerance(node)
    if best + tie < options.min_gain:
        return None
    return next(split for split in splits if split.gain >= best - tie)


def _is_pure(problem: Problem, node: Node) -> bool:
    return len(np.unique(problem.y[node.rows], axis=0)) < 2


def _divide(problem: Problem, node: Node, split: Split) -> list[Node]:
    """Samples in no branch enter each with its share of the known weight."""
    known, children = np.any(split.masks, axis=0), []
    bounds = [node.bounds] * len(split.masks)
    if split.middle is not None and problem.options.monotonic is not None:
        bounds = [(node.bounds[0], split.middle), (split.middle, node.bounds[1])]
        bounds = bounds[:: problem.options.monotonic[split.column]]
    for branch, mask in enumerate(split.masks):
        share = node.weights[mask].sum() / node.weights[known].sum()
        weights = node.weights * (mask + ~known * share * (share > EPSILON))
        samples = node.rows[weights > 0], weights[weights > 0]
        children.append(
            Node(*samples, node.depth + 1, child_seed(node.seed, branch), bounds[branch])
        )
    return children


def _describe(problem: Problem, node: Node) -> dict[str, Any]:
    """The node's entries in each array."""
    totals, weight = problem.totals(problem.y[node.rows], node.weights), node.weights.sum()
    if node.bounds != (-np.inf, np.inf):
        bounded = np.clip(problem.prediction(node), *node.bounds)
        totals = (
            weight * np.array([1 - bounded, bounded]) if problem.n_classes else np.array([bounded])
        )
    columns = np.flatnonzero(totals) if problem.n_classes else np.arange(len(totals))
    tests = [node.split] if node.split else []
    return {
        "n_children": [len(node.children)],
        "n_node_samples": [len(node.rows)],
        "weighted_n_node_samples": [weight],
        "impurity": [0.0 if _is_pure(problem, node) else problem.loss(node) / weight],
        "n_totals": [len(columns)],
        "total_columns": columns,
        "total_values": totals[columns],
        "feature": [test.column for test in tests],
        "threshold": [test.threshold for test in tests],
        "missing_branch": [test.missing for test in tests],
        "unseen_branch": [test.unseen for test in tests],
        "n_listed": [len(test.listed) for test in tests],
        "listed": [code for test in tests for code in test.listed],
    }
