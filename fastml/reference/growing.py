"""Growing a tree by definition: at each node, try every split of every column."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fastml._base.types import Array, Floats
from fastml._kernels.native import BadValueError
from fastml.tree._structure import BLEND, STOP
from fastml.tree._training import GrowthOptions

TIE, EPSILON = 1e-11, 1e-6


@dataclass
class Split:
    column: int
    masks: list[Array]  # the cases of each branch
    threshold: float = np.nan
    missing: int = STOP
    unseen: int = STOP
    listed: list[int] = field(default_factory=list)
    gain: float = 0
    ratio: float = 0


@dataclass
class Node:
    rows: Array
    weights: Floats
    depth: int
    split: Split | None = None
    children: list[Node] = field(default_factory=list)


@dataclass
class Grower:
    cells: Array
    n_categories: Array
    y: Array
    n_classes: int
    total_weight: float
    options: GrowthOptions
    random: np.random.Generator

    def totals(self, y: Array, weights: Floats) -> Array:
        """Each class's weight, or the prediction."""
        if self.n_classes:
            return np.bincount(y, weights, self.n_classes)
        if self.options.criterion != "absolute_error":
            return np.array([y[0] + np.average(y - y[0], weights=weights)])
        order = np.argsort(y)
        shares = np.cumsum(weights[order]) / weights.sum()
        return np.array([y[order][np.searchsorted(shares, [0.5 - TIE, 0.5 + TIE])].mean()])

    def loss(self, y: Array, weights: Floats) -> float:
        """Impurity times weight."""
        if not len(y):
            return 0
        totals, criterion = self.totals(y, weights), self.options.criterion
        if self.n_classes:
            p = totals[totals > 0] / totals.sum()
            return float(totals.sum() * p @ (1 - p if criterion == "gini" else -np.log2(p)))
        if criterion == "poisson":
            return (
                float(weights[y > 0] @ (y * np.log(y.clip(1e-300) / totals))[y > 0])
                if y.any()
                else np.inf
            )
        return float(weights @ np.abs(y - totals) ** (2 if criterion == "squared_error" else 1))

    def decrease(self, node: Node, masks: list[Array]) -> float:
        y, weights, known = self.y[node.rows], node.weights, np.any(masks, axis=0)
        return self.loss(y[known], weights[known]) - sum(self.loss(y[m], weights[m]) for m in masks)

    def choose(self, node: Node) -> Split | None:
        y, options = self.y[node.rows], self.options
        if (
            len(set(y)) < 2
            or node.depth == options.max_depth
            or len(y) < options.min_cases_to_split
        ):
            return None
        cells = self.cells[node.rows].astype(np.float64)
        columns = [j for j in range(cells.shape[1]) if len(np.unique(cells[:, j])) > 1]
        if options.learner == "c45":
            return self.choose_c45(node, [self.c45_split(node, j, cells[:, j]) for j in columns])
        columns = sorted(self.random.permutation(columns)[: options.max_features])
        propose = self.cart_splits if options.learner == "cart" else self.id3_splits
        splits = [
            replace(split, gain=self.decrease(node, split.masks))
            for j in columns
            for split in propose(node, j, cells[:, j])
        ]
        tie = TIE * (node.weights.sum() if self.n_classes else self.loss(y, node.weights))
        best = max((split.gain for split in splits), default=-np.inf)
        if best + tie < options.min_decrease:
            return None
        return next(split for split in splits if split.gain >= best - tie)

    def id3_splits(self, node: Node, j: int, x: Floats) -> list[Split]:
        masks = [x == code for code in range(self.n_categories[j])]
        if np.isnan(self.cells[:, j]).any():
            return [Split(j, [*masks, np.isnan(x)], missing=len(masks))]
        return [Split(j, masks)]

    def cart_splits(self, node: Node, j: int, x: Floats) -> list[Split]:
        gaps, values = np.isnan(x), np.unique(x[~np.isnan(x)])
        if self.n_categories[j]:
            lefts = [(left, np.nan) for left in self.subsets(node, x)]
        else:
            cuts = [self.midpoint(*pair) for pair in itertools.pairwise(values)]
            lefts = [(x <= cut, cut) for cut in [*cuts, np.inf]]
            lefts += [((x <= cut) | gaps, cut) for cut in cuts if gaps.any()]
        splits = []
        for left, threshold in lefts:
            weights = node.weights[left].sum(), node.weights[~left].sum()
            cases = min(left.sum(), (~left).sum())
            if (
                cases >= self.options.min_leaf_cases
                and min(weights) >= self.options.min_leaf_weight
            ):
                heavier = int(weights[1] > weights[0] * (1 + 2 * TIE))
                split = Split(
                    j, [left, ~left], threshold, int(~left[gaps][0]) if gaps.any() else heavier
                )
                if self.n_categories[j]:
                    split.unseen = heavier
                    codes = x[split.masks[1 - heavier] & ~gaps].astype(np.int64)
                    split.listed = np.unique(codes).tolist()
                splits.append(split)
        return splits

    def subsets(self, node: Node, x: Floats) -> list[Array]:
        """Order the categories by a class's share, or by prediction, and cut anywhere."""
        y = self.y[node.rows]
        groups = [np.isnan(x) if np.isnan(code) else x == code for code in np.unique(x)]
        keys = np.array([self.totals(y[group], node.weights[group]) for group in groups])
        orderings = [0]
        if self.n_classes:
            keys, totals = keys / keys.sum(axis=1, keepdims=True), self.totals(y, node.weights)
            heaviest = np.argsort(-totals, kind="stable")[: min(len(set(y)), 8)].tolist()
            orderings = heaviest if len(heaviest) > 2 else [y.min()]
        orders = [np.argsort(keys[:, c], kind="stable") for c in orderings]
        return [
            np.any([groups[i] for i in order[:n]], axis=0)
            for order in orders
            for n in range(1, len(groups))
        ]

    def midpoint(self, low: float, high: float) -> float:
        middle = float(f"{(low + high) / 2:.15g}")
        return middle if low <= middle < high else low

    def c45_split(self, node: Node, j: int, x: Floats) -> Split | None:
        weights, least, weight = node.weights, self.options.min_leaf_weight, node.weights.sum()

        def is_valid(masks: list[Array], least: float) -> bool:
            return bool(sum(weights[mask].sum() > least - EPSILON for mask in masks) >= 2)

        if self.n_categories[j]:
            split = Split(
                j, [x == code for code in range(self.n_categories[j])], np.nan, BLEND, BLEND
            )
            if not is_valid(split.masks, least):
                return None
            split.gain = self.decrease(node, split.masks) / weight
        else:
            share = 0.1 * weights[~np.isnan(x)].sum() / self.n_classes
            least = least if share < least + EPSILON else min(share, 25)
            values = np.unique(x[~np.isnan(x)])
            cuts = [i for i, cut in enumerate(values) if is_valid([x <= cut, x > cut], least)]
            split = Split(j, [], missing=BLEND)
            for i in cuts:
                masks = [x <= values[i], x > values[i]]
                if (gain := self.decrease(node, masks) / weight) > split.gain + EPSILON:
                    seen = self.cells[:, j][self.cells[:, j] <= values[i : i + 2].mean()]
                    split.masks, split.gain, split.threshold = (
                        masks,
                        gain,
                        seen[seen < values[i + 1]].max(),
                    )
            split.gain -= np.log2(len(cuts) or 1) / weight
            if split.gain < EPSILON:
                return None
        shares = np.array([weights[mask].sum() for mask in [*split.masks, np.isnan(x)]]) / weight
        split.ratio = split.gain / -(shares[shares > 0] @ np.log2(shares[shares > 0]))
        return split

    def choose_c45(self, node: Node, proposals: list[Split | None]) -> Split | None:
        splits = [split for split in proposals if split]
        has_many = self.n_categories >= 0.3 * self.total_weight
        gains = [split.gain for split in splits if has_many.all() or not has_many[split.column]]
        best = None
        for split in splits:
            if (
                gains
                and split.gain >= np.mean(gains) - 0.001
                and split.ratio > (best.ratio if best else 0) + EPSILON
            ):
                best = split
        return best

    def divide(self, node: Node, split: Split) -> list[Node]:
        """Cases in no branch enter each with its share of the known weight."""
        known, children = np.any(split.masks, axis=0), []
        for mask in split.masks:
            share = node.weights[mask].sum() / node.weights[known].sum()
            weights = node.weights * (mask + ~known * share * (share > EPSILON))
            children.append(Node(node.rows[weights > 0], weights[weights > 0], node.depth + 1))
        return children

    def describe(self, node: Node) -> dict[str, Any]:
        y, split = self.y[node.rows], node.split or Split(-1, [])
        is_mixed = len(set(y)) > 1
        return {
            "feature": np.int32(split.column),
            "threshold": float(split.threshold),
            "n_children": np.int32(len(node.children)),
            "missing_branch": np.int32(split.missing),
            "unseen_branch": np.int32(split.unseen),
            "n_listed": np.int32(len(split.listed)),
            "n_node_samples": len(y),
            "weighted_n_node_samples": node.weights.sum(),
            "impurity": self.loss(y, node.weights) / node.weights.sum() if is_mixed else 0.0,
            "totals": self.totals(y, node.weights).astype(float),
        }


def grow_tree(
    cells: Array,
    n_categories: Array,
    labels: Array,
    n_classes: int,
    targets: Floats,
    weights: Floats | None,
    options: GrowthOptions,
    threads: int,
) -> dict[str, Array]:
    if np.isinf(cells).any():
        raise BadValueError
    root = Node(np.arange(len(cells)), np.ones(len(cells)) if weights is None else weights, 0)
    y, random = labels if n_classes else targets, np.random.default_rng(options.seed)
    grower = Grower(cells, n_categories, y, n_classes, root.weights.sum(), options, random)

    # The best split goes first, which matters only if the leaves are limited.
    waiting: list[tuple[Node, Split]] = []
    fresh, leaves = [root], 1
    while leaves != options.max_leaves:
        waiting += [(node, split) for node in fresh if (split := grower.choose(node))]
        if not waiting:
            break
        node, split = waiting.pop(int(np.argmax([split.gain for _, split in waiting])))
        node.split, node.children = split, grower.divide(node, split)
        fresh, leaves = node.children, leaves + 1

    nodes, lists = [root], defaultdict(list)
    for node in nodes:
        nodes += node.children
        for name, value in grower.describe(node).items():
            lists[name].append(value)
    tree = {name: np.array(values) for name, values in lists.items()}
    tree["first_child"] = 1 + np.cumsum(tree["n_children"], dtype=np.int32) - tree["n_children"]
    tree["first_listed"] = np.cumsum(tree["n_listed"], dtype=np.int32) - tree["n_listed"]
    tree["listed"] = np.array(
        [code for node in nodes if node.split for code in node.split.listed], np.int32
    )
    return tree
