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
    """A fitted tree, as arrays with an entry for each node, breadth first.

    In place of a branch's number, STOP (-1) ends a row at the node, and BLEND (-2) sends a share of
    it down every branch.

    Parameters
    ----------
    feature : int32 ndarray
        The column that the node tests, or -1 for a leaf.
    threshold : float64 ndarray
        Values up to this take branch 0, and others branch 1. NaN for a test of categories.
    first_child : int32 ndarray
        The child on branch 0. The other children follow it.
    n_children : int32 ndarray
        0 for a leaf.
    missing_branch : int32 ndarray
        The branch of a missing value.
    unseen_branch : int32 ndarray
        The branch of an unseen category. If it is 0 or 1, that branch takes all but the node's
        listed categories. Otherwise each category's code is its branch.
    first_listed : int32 ndarray
        Where the node's categories start in `listed`.
    n_listed : int32 ndarray
        How many categories the node lists.
    n_node_samples : int64 ndarray
        The number of training rows that reached the node.
    weighted_n_node_samples : float64 ndarray
        Their weight.
    impurity : float64 ndarray
        Their impurity, by the criterion.
    totals : float64 ndarray of shape (node_count, n_classes)
        Each class's weight or, in regression, the prediction.
    listed : int32 ndarray
        The codes of the listed categories, one node's after another's.
    is_regression : bool
        Whether the tree predicts numbers.

    Examples
    --------
    >>> from fastml import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[0], [1]], ["a", "b"]).tree_
    >>> tree.node_count, tree.threshold[0].item()
    (3, 0.5)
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
        """The number of nodes."""
        return len(self.feature)

    @property
    def is_leaf(self) -> Flags:
        """Whether each node is a leaf."""
        return ~self.n_children.astype(bool)

    @property
    def children_left(self) -> Array:
        """The first child, or -1."""
        return np.where(self.is_leaf, -1, self.first_child)

    @property
    def children_right(self) -> Array:
        """The last child, or -1."""
        last: Array = self.first_child + self.n_children - 1
        return np.where(self.is_leaf, -1, last)

    @property
    def risk(self) -> Floats:
        """Each node's impurity times its share of the training weight."""
        share: Floats = self.weighted_n_node_samples / self.weighted_n_node_samples[0]
        return self.impurity * share

    @cached_property
    def parent(self) -> RowNumbers:
        """Each node's parent, or -1 for the root."""
        return np.append(-1, np.repeat(np.arange(self.node_count), self.n_children))

    @cached_property
    def depth(self) -> RowNumbers:
        """Each node's depth, which is 0 for the root."""
        return prune.reachable(self.first_child, self.n_children)[1]

    @property
    def value(self) -> Floats:
        """As in scikit-learn: the class shares or the prediction, shaped (nodes, 1, classes)."""
        values = self.totals if self.is_regression else self.shares(np.arange(self.node_count))
        return values[:, None]

    def shares(self, nodes: RowNumbers) -> Floats:
        """Get each class's share of some nodes.

        Parameters
        ----------
        nodes : int64 ndarray
            The nodes' numbers.

        Returns
        -------
        ndarray of shape (len(nodes), n_classes)
            A leaf that no training row reached has its parent's shares.
        """
        if len(nodes) > self.node_count:
            return self.shares(np.arange(self.node_count)).take(nodes, axis=0)
        while not (weights := self.weighted_n_node_samples[nodes]).all():
            nodes = np.where(weights == 0, self.parent[nodes], nodes)
        shares: Floats = self.totals.take(nodes, axis=0)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def paths_to(self, ends: RowNumbers) -> tuple[Array, RowNumbers]:
        """List the nodes from the root to each of some nodes.

        Parameters
        ----------
        ends : int64 ndarray
            The last node of each path.

        Returns
        -------
        nodes : int32 ndarray
            One path after another.
        starts : int64 ndarray
            Where each path starts, and where the last ends.
        """
        starts = np.zeros(len(ends) + 1, np.int64)
        np.cumsum(self.depth[ends] + 1, out=starts[1:])
        return prune.paths(self.parent, ends, starts), starts

    def depth_first(self) -> list[int]:
        """List the nodes depth first.

        Returns
        -------
        list of int
            Each node comes before its children, and those in the order of their branches.
        """
        firsts, counts = self.first_child.tolist(), self.n_children.tolist()
        order, stack = [], [0]
        while stack:
            order.append(node := stack.pop())
            if counts[node]:
                stack += range(firsts[node] + counts[node] - 1, firsts[node] - 1, -1)
        return order

    def children(self, node: int) -> range:
        """List a node's children.

        Parameters
        ----------
        node : int
            The node's number.

        Returns
        -------
        range
            The child on each branch.
        """
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def listed_by(self, node: int) -> Array:
        """List the categories that a node sends away from its `unseen_branch`.

        Parameters
        ----------
        node : int
            The node's number.

        Returns
        -------
        int32 ndarray
            Their codes, in rising order.
        """
        return self.listed[self.first_listed[node] :][: self.n_listed[node]]

    def cut(self, becomes_leaf: Flags) -> Tree:
        """Turn some nodes into leaves.

        Parameters
        ----------
        becomes_leaf : bool ndarray
            A flag for each node.

        Returns
        -------
        Tree
            A new tree without what lies below the marked nodes.
        """
        n_children = np.where(becomes_leaf, 0, self.n_children)
        kept, _ = prune.reachable(self.first_child, n_children)
        by_node = self.__getstate__().keys() - {"listed", "is_regression"}
        tree = replace(self, **{name: getattr(self, name)[kept] for name in by_node})
        tree.n_children = n_children[kept]
        tree.first_child = (1 + np.cumsum(tree.n_children) - tree.n_children).astype(np.int32)
        tree.feature[tree.is_leaf], tree.threshold[tree.is_leaf] = -1, np.nan
        return tree

    def renumbered(self) -> Tree:
        """Number the nodes anew.

        Returns
        -------
        Tree
            A copy, breadth first, of the nodes that the root leads to.
        """
        return self.cut(self.is_leaf)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
