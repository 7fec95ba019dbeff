"""Walking and pruning a tree, by definition."""

from statistics import NormalDist

import numpy as np

from fastml._base.input.sparse import SparseRows, dense
from fastml._base.types import Array, Floats, RowNumbers
from fastml.reference.growing import RankedColumns
from fastml.reference.nodes import EPSILON
from fastml.tree._structure import BLEND, STOP, Tree
from fastml.tree._totals import Totals

__all__ = [
    "RankedColumns",
    "Walker",
    "least_losses",
    "path_losses",
    "prune",
    "sum_leaves",
    "weakest_links",
]


class Walker:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def branch(self, node: int, row: Array) -> int:
        tree = self.tree
        x, unseen = float(row[tree.feature[node]]), int(tree.unseen_branch[node])
        if not tree.n_children[node]:
            return STOP
        if np.isnan(x):
            return int(tree.missing_branch[node])
        if not np.isnan(tree.threshold[node]):
            return int(x > tree.threshold[node])
        if unseen >= 0:
            return 1 - unseen if x in tree.listed_by(node) else unseen
        codes = tree.listed_by(node).tolist() or list(range(tree.n_children[node]))
        return codes.index(int(x)) if x in codes else unseen

    def descend(self, cells: Array) -> RowNumbers:
        ends = np.zeros(len(cells), np.int64)
        for i, row in enumerate(cells):
            while (branch := self.branch(int(ends[i]), row)) >= 0:
                ends[i] = self.tree.first_child[ends[i]] + branch
        return ends

    def descend_sparse(self, rows: SparseRows) -> RowNumbers:
        return self.descend(dense(rows))

    def visits(self, cells: Array) -> tuple[Array, ...]:
        weights, visits = self.tree.weighted_n_node_samples, []
        for i, row in enumerate(cells):
            waiting = [(0, 1.0)]
            while waiting:
                node, share = waiting.pop()
                branch, children = self.branch(node, row), self.tree.children(node)
                visits.append((i, node, share, branch == STOP))
                if branch == BLEND:
                    waiting += [
                        (c, share * weights[c] / weights[node]) for c in children if weights[c]
                    ]
                elif branch != STOP:
                    waiting.append((children[branch], share))
        return tuple(map(np.array, zip(*visits, strict=True)))


def _row_of(totals: Totals, node: int) -> Floats:
    entries = slice(totals.starts[node], totals.starts[node + 1])
    return np.bincount(totals.columns[entries], totals.values[entries], totals.width).astype(float)


def sum_leaves(walkers: list[Walker], leaves: list[Totals], cells: Array) -> Floats:
    sums = np.zeros((len(cells), leaves[0].width))
    for walker, totals in zip(walkers, leaves, strict=True):
        sums += [_row_of(totals, leaf) for leaf in walker.descend(cells)]
    return sums


def path_losses(
    parent: RowNumbers, totals: Totals, ends: RowNumbers, y: Floats, weights: Floats, loss: str
) -> Floats:
    losses = np.zeros(len(parent))
    for node, target, weight in zip(ends.tolist(), y, weights, strict=True):
        truth = np.arange(totals.width) == target if loss == "brier" else target
        while node >= 0:
            errors = np.abs(_row_of(totals, node) - truth)
            losses[node] += weight * np.sum(errors ** (1 if loss == "absolute_error" else 2))
            node = parent[node]
    return losses


def least_losses(parent: RowNumbers, as_leaf: Floats, own: Floats, slack: float) -> Floats:
    below = own.copy()
    for node in reversed(range(1, len(parent))):
        below[parent[node]] += (
            as_leaf[node] if as_leaf[node] <= below[node] + slack else below[node]
        )
    return below


def weakest_links(parent: RowNumbers, risk: Floats) -> tuple[Floats, ...]:
    """Keep cutting the subtree that saves the least risk for each of its extra leaves."""
    lies_under = np.eye(len(parent), dtype=bool)
    for node in range(1, len(parent)):
        lies_under[node] |= lies_under[parent[node]]
    is_leaf = lies_under.sum(axis=0) == 1
    alphas = np.where(is_leaf, 0, np.inf)
    path = [(0.0, risk[is_leaf].sum())]
    while not is_leaf[0]:
        inner = np.flatnonzero(np.isinf(alphas))
        leaves = lies_under[is_leaf][:, inner]
        savings = (risk[inner] - risk[is_leaf] @ leaves) / (leaves.sum(axis=0) - 1)
        weakest, alpha = inner[savings.argmin()], max(savings.min(), path[-1][0])
        alphas[lies_under[:, weakest] & np.isinf(alphas)] = alpha
        is_leaf[lies_under[:, weakest]], is_leaf[weakest] = False, True
        path.append((alpha, risk[is_leaf].sum()))
    return alphas, *np.array(path).T


def upper_limit(n: float, errors: float, confidence: float) -> float:
    """The most errors that n cases could have, with this confidence, given those seen."""
    if errors < 1:
        return float(
            (1 - errors) * n * (1 - confidence ** (1 / n)) + errors * upper_limit(n, 1, confidence)
        )
    if errors + 0.5 >= n:
        return max(n, errors)
    z, p = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / n
    return float(
        n * (p + z**2 / (2 * n) + z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))) / (1 + z**2 / n)
    )


def prune(
    tree: Tree, cells: Floats, labels: Array, weights: Floats, confidence: float, may_raise: bool
) -> tuple[Array, Array, Floats]:
    """A node's cases are a weight for every row, mostly zero."""
    totals = np.zeros((tree.node_count, tree.sparse_totals.width))

    def as_leaf(weights: Floats) -> float:
        n = weights.sum()
        return (
            upper_limit(n, n - np.bincount(labels, weights).max(), confidence)
            if n >= EPSILON
            else 0
        )

    def branches(node: int, weights: Floats) -> list[tuple[int, Floats]]:
        x, threshold, children = (
            cells[:, tree.feature[node]].astype(np.float64),
            tree.threshold[node],
            tree.children(node),
        )
        masks = (
            [x == b for b in range(len(children))]
            if np.isnan(threshold)
            else [x <= threshold, x > threshold]
        )
        known = weights[~np.isnan(x)].sum()
        shares = [
            weights[mask].sum() / known if known >= EPSILON else 1 / len(masks) for mask in masks
        ]
        return [
            (child, weights * (mask + np.isnan(x) * share * (share > EPSILON)))
            for child, mask, share in zip(children, masks, shares, strict=False)
        ]

    def cost(node: int, weights: Floats) -> float:
        return (
            sum(cost(*each) for each in branches(node, weights))
            if tree.n_children[node]
            else as_leaf(weights)
        )

    def visit(node: int, weights: Floats) -> None:
        totals[node] = np.bincount(labels, weights, totals.shape[1])
        tree.weighted_n_node_samples[node], tree.n_node_samples[node] = (
            weights.sum(),
            np.count_nonzero(weights),
        )
        if not tree.n_children[node]:
            return
        for each in branches(node, weights):
            visit(*each)
        sizes = tree.weighted_n_node_samples[tree.children(node)]
        heaviest = tree.children(node)[np.flatnonzero(sizes > sizes.max() - EPSILON)[-1]]
        as_tree, if_raised = cost(node, weights), cost(heaviest, weights) if may_raise else np.inf
        if as_leaf(weights) < min(as_tree, if_raised) + 0.1 + EPSILON:
            tree.n_children[node] = 0
        elif if_raised < as_tree + 0.1 + EPSILON:
            for array in (tree.feature, tree.threshold, tree.first_child, tree.n_children):
                array[node] = array[heaviest]
            visit(node, weights)

    visit(0, weights)
    nodes, classes = np.nonzero(totals)
    return np.count_nonzero(totals, axis=1), classes.astype(np.int32), totals[nodes, classes]
