"""The flat tree that every learner produces."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.extras import import_extra
from fastml._base.input.encoders import Numeric
from fastml._base.input.schema import Schema
from fastml._base.types import Array, Data, Flags, Floats, RowNumbers
from fastml._kernels import prune, walk
from fastml.tree._descending import descend
from fastml.tree._totals import Totals

STOP, BLEND = -1, -2
# A leaf's feature and threshold in an estimator's `tree_`, as in scikit-learn.
UNDEFINED = -2


@dataclass(eq=False, repr=False)
class Tree:
    """A fitted tree, as arrays with an entry for each node, breadth first.

    In place of a branch's number, STOP (-1) ends a row at the node, and BLEND (-2) sends a share of
    it down every branch.

    Parameters
    ----------
    feature : int32 ndarray
        The column that the node tests. It is negative for a leaf, and -2 in `tree_`.
    threshold : float64 ndarray
        Values up to this take branch 0, and others branch 1. NaN for a test of categories, and in
        `tree_` -2 for a leaf.
    first_child : int32 ndarray
        The child on branch 0. The other children follow it.
    n_children : int32 ndarray
        0 for a leaf.
    missing_branch : int32 ndarray
        The branch of a missing value.
    unseen_branch : int32 ndarray
        The branch of an unseen category. If it is 0 or 1, that branch takes all but the node's
        listed categories. Otherwise each listed category has a branch, in their order, or if none
        is listed each category's code is its branch.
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
    sparse_totals : Totals
        `totals` as compressed sparse rows, with `starts`, `columns` and `values`.
    listed : int32 ndarray
        The codes of the listed categories, one node's after another's.
    n_classes : int64 ndarray of shape (n_outputs,)
        Each output's number of classes, or 1 in regression.
    is_regression : bool
        Whether the tree predicts numbers.
    n_features : int, default=0
        The number of columns, which an estimator's `tree_` knows.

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
    sparse_totals: Totals
    listed: Array
    n_classes: Array
    is_regression: bool
    n_features: int = 0

    @property
    def node_count(self) -> int:
        """The number of nodes."""
        return len(self.feature)

    @property
    def capacity(self) -> int:
        """scikit-learn's name for the room that the nodes have, which is their number."""
        return self.node_count

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return int(self.is_leaf.sum())

    @property
    def max_depth(self) -> int:
        """The number of tests between the root and the deepest leaf."""
        return int(self.depth[-1])

    @property
    def n_outputs(self) -> int:
        """The number of columns of y."""
        return len(self.n_classes)

    @property
    def max_n_classes(self) -> int:
        """The greatest number of classes of any output."""
        return int(self.n_classes.max())

    @property
    def missing_go_to_left(self) -> Array:
        """1 where a missing value takes the first branch, and otherwise 0."""
        return ((self.missing_branch == 0) & ~self.is_leaf).astype(np.uint8)

    @property
    def split_kind(self) -> Array:
        """-1 for a leaf, 0 for a threshold, and 1 for a test of categories."""
        return np.where(self.is_leaf, -1, np.isnan(self.threshold)).astype(np.int8)

    @property
    def is_leaf(self) -> Flags:
        """Whether each node is a leaf."""
        return ~self.n_children.astype(bool)

    @cached_property
    def children_left(self) -> Array:
        """The first child, or -1."""
        return np.where(self.is_leaf, -1, self.first_child)

    @cached_property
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
    def totals(self) -> Floats:
        """Each class's weight or, in regression, the prediction, with outputs side by side."""
        return self.sparse_totals.dense(np.arange(self.node_count))

    @cached_property
    def value(self) -> Floats:
        """As in scikit-learn: class shares or predictions, shaped (nodes, outputs, classes)."""
        value = np.zeros((self.node_count, self.n_outputs, self.max_n_classes))
        for j, tree in enumerate(self.by_output):
            value[:, j, : self.n_classes[j]] = tree.estimates.dense(np.arange(self.node_count))
        return value

    @cached_property
    def estimates(self) -> Totals:
        """The classes' shares, or the predictions. A leaf without rows has its parent's."""
        totals, weights = self.sparse_totals, self.weighted_n_node_samples
        if self.is_regression:
            return totals
        nodes = np.arange(self.node_count)
        if not weights.all():
            while not (found := weights[nodes]).all():
                nodes = np.where(found == 0, self.parent[nodes], nodes)
            totals = totals.take(nodes)
        sums = totals.summed(totals.values) / len(self.n_classes)
        return replace(totals, values=totals.values / totals.by_entry(sums))

    @property
    def by_output(self) -> list[Tree]:
        """For each output, a tree with the same tests that predicts only that."""
        if len(self.n_classes) == 1:
            return [self]
        return [
            replace(self, sparse_totals=totals, n_classes=np.array([totals.width]))
            for totals in self.sparse_totals.split(self.n_classes)
        ]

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
        return self.estimates.dense(np.arange(self.node_count)[nodes])

    def apply(self, X: Data) -> RowNumbers:
        """Find the node where each row ends.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
            Numbers, with codes for categories. The estimator's own `apply` takes any table.

        Returns
        -------
        int64 ndarray of shape (n_samples,)
            The nodes' numbers.
        """
        width = max(self.n_features, int(self.feature.max()) + 1)
        cells = Schema((Numeric(),) * width, owner="Tree").encode(X)
        return descend(walk.Walker(self), cells, 1)

    def decision_path(self, X: Data) -> Any:
        """Find the nodes from the root to where each row ends.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
            As for `apply`.

        Returns
        -------
        scipy.sparse.csr_matrix of shape (n_samples, node_count)
            1 where a row passes a node.
        """
        return self.paths_to(self.apply(X))

    def importances(self, n_features: int) -> Floats:
        """Get each column's share of the decrease in impurity.

        Parameters
        ----------
        n_features : int
            The number of columns.

        Returns
        -------
        ndarray of shape (n_features,)
            The shares add up to 1, or to 0 if no split decreases the impurity.
        """
        risk, inner = self.risk, ~self.is_leaf
        decrease = risk - np.bincount(self.parent[1:], risk[1:], self.node_count)
        sums = np.bincount(self.feature[inner], decrease[inner].clip(0), n_features)
        shares: Floats = sums / (sums.sum() or 1.0)
        return shares

    def paths_to(self, ends: RowNumbers) -> Any:
        """Mark the nodes from the root to each of some nodes.

        Parameters
        ----------
        ends : int64 ndarray
            The last node of each path.

        Returns
        -------
        scipy.sparse.csr_matrix of shape (len(ends), node_count)
            1 where a path passes a node.
        """
        starts = np.zeros(len(ends) + 1, np.int64)
        np.cumsum(self.depth[ends] + 1, out=starts[1:])
        nodes, shape = prune.paths(self.parent, ends, starts), (len(ends), self.node_count)
        sparse = import_extra("scipy.sparse", "scipy")
        return sparse.csr_matrix((np.ones(len(nodes), int), nodes, starts), shape)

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
        """List the categories that a node does not send down its `unseen_branch`.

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
        by_node = self.__getstate__().keys() - {
            "sparse_totals",
            "listed",
            "n_classes",
            "is_regression",
            "n_features",
        }
        arrays = {name: getattr(self, name)[kept] for name in by_node}
        tree = replace(self, **arrays, sparse_totals=self.sparse_totals.take(kept))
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
