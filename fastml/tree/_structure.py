"""The flat tree that every learner produces."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.types import Array, Flags, Floats, RowNumbers
from fastml._kernels import prune

STOP, BLEND = -1, -2


@dataclass(eq=False, repr=False)
class Tree:
    """Arrays with an entry for each node, breadth first; children are neighbours.

    A node tests column `feature`. Values up to a `threshold` take branch 0, and others branch 1.
    If that is NaN, the column holds category codes. Then either `unseen_branch` is a branch, which
    takes all but the node's stretch of `listed`, or each code is its own branch. In place of a
    branch, STOP ends a row at the node and BLEND sends a share of it down every branch.

    `totals` holds each class's weight or, in regression, the prediction.
    """

    feature: Array
    threshold: Floats
    first_child: Array
    n_children: Array
    missing_branch: Array
    unseen_branch: Array
    first_listed: Array
    n_listed: Array
    n_node_samples: Array
    weighted_n_node_samples: Floats
    impurity: Floats
    totals: Floats
    listed: Array
    is_regression: bool

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def is_leaf(self) -> Flags:
        return ~self.n_children.astype(bool)

    @property
    def children_left(self) -> Array:
        """The first child, or -1."""
        return np.where(self.is_leaf, -1, self.first_child)

    @property
    def children_right(self) -> Array:
        """The last child, or -1."""
        return np.where(self.is_leaf, -1, self.first_child + self.n_children - 1)

    @property
    def risk(self) -> Floats:
        """Each node's impurity times its share of the training weight."""
        share: Floats = self.weighted_n_node_samples / self.weighted_n_node_samples[0]
        return self.impurity * share

    @cached_property
    def parent(self) -> RowNumbers:
        return np.append(-1, np.repeat(np.arange(self.node_count), self.n_children))

    @cached_property
    def depth(self) -> RowNumbers:
        return prune.reachable(self.first_child, self.n_children)[1]

    @property
    def value(self) -> Floats:
        """As in scikit-learn: the class shares or the prediction, shaped (nodes, 1, classes)."""
        values = self.totals if self.is_regression else self.shares(np.arange(self.node_count))
        return values[:, None]

    def shares(self, nodes: RowNumbers) -> Floats:
        """Of each class in these nodes. A leaf that no training row reached has its parent's."""
        if len(nodes) > self.node_count:
            return self.shares(np.arange(self.node_count)).take(nodes, axis=0)
        while not (weights := self.weighted_n_node_samples[nodes]).all():
            nodes = np.where(weights == 0, self.parent[nodes], nodes)
        shares: Floats = self.totals.take(nodes, axis=0)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def paths_to(self, ends: RowNumbers) -> tuple[Array, RowNumbers]:
        """The nodes from the root to each end, one path after another, and where each starts."""
        starts = np.zeros(len(ends) + 1, np.int64)
        np.cumsum(self.depth[ends] + 1, out=starts[1:])
        return prune.paths(self.parent, ends, starts), starts

    def depth_first(self) -> list[int]:
        firsts, counts = self.first_child.tolist(), self.n_children.tolist()
        order, stack = [], [0]
        while stack:
            order.append(node := stack.pop())
            if counts[node]:
                stack += range(firsts[node] + counts[node] - 1, firsts[node] - 1, -1)
        return order

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def listed_by(self, node: int) -> Array:
        return self.listed[self.first_listed[node] :][: self.n_listed[node]]

    def cut(self, becomes_leaf: Flags) -> "Tree":
        """A new tree without what lies below the marked nodes."""
        n_children = np.where(becomes_leaf, 0, self.n_children)
        kept, _ = prune.reachable(self.first_child, n_children)
        by_node = self.__getstate__().keys() - {"listed", "is_regression"}
        tree = replace(self, **{name: getattr(self, name)[kept] for name in by_node})
        tree.n_children = n_children[kept]
        tree.first_child = (1 + np.cumsum(tree.n_children) - tree.n_children).astype(np.int32)
        tree.feature[tree.is_leaf], tree.threshold[tree.is_leaf] = -1, np.nan
        return tree

    def renumbered(self) -> "Tree":
        """A copy, breadth first, of the nodes that the root leads to."""
        return self.cut(self.is_leaf)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
