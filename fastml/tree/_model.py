"""The fitted state of every tree estimator: predicting, rules and exports."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from types import ModuleType
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.extras import import_extra
from fastml._base.input.classes import Classes, in_one_dtype
from fastml._base.input.schema import Schema
from fastml._base.input.tables import Names
from fastml._base.input.values import as_list
from fastml._base.types import Array, ByOutput, Cells, Data, Floats, RowNumbers
from fastml.tree import _outcomes
from fastml.tree._columns import Feature, checked_cells, features_of, trimmed
from fastml.tree._conditions import walk
from fastml.tree._descending import descend
from fastml.tree._exports import NodeSummary, Outline
from fastml.tree._outcomes import Majority, Outcomes, majorities
from fastml.tree._pruning import reduce_error, visits
from fastml.tree._rules import Rule, RuleSet
from fastml.tree._structure import BLEND, UNDEFINED, Tree
from fastml.tree._training import Samples, pickled_by_fields


@dataclass(frozen=True, eq=False)
class TreeModel:
    tree: Tree
    schema: Schema
    outcomes: Outcomes
    kernels: ModuleType  # `_kernels`, or its twin in NumPy
    output_names: Names | None = None
    # As used by CART, and None for the other learners.
    ccp_alpha: float | None = None
    max_features: int | None = None
    # Simplified rules start from these. Prediction does not need them, so no file holds them.
    unpruned: Tree | None = None
    samples: Samples | None = None

    @property
    def is_cart(self) -> bool:
        return self.ccp_alpha is not None

    @property
    def blends(self) -> bool:
        """Whether C4.5 may share a row among several branches."""
        return bool(self.tree.missing_branch[0] == BLEND and self.tree.node_count > 1)

    @property
    def n_outputs(self) -> int:
        return len(self.outcomes)

    @property
    def classes_by_output(self) -> list[Classes]:
        return [each.classes for each in majorities(self.outcomes)]

    @property
    def majority(self) -> Majority:
        """Of a classifier with one output."""
        (majority,) = majorities(self.outcomes)
        return majority

    @property
    def by_output(self) -> list[TreeModel]:
        return [
            replace(self, tree=tree, outcomes=self.outcomes[j : j + 1])
            for j, tree in enumerate(self.tree.by_output)
        ]

    @cached_property
    def answers(self) -> Array:
        """Each node's class or value, if there is one output."""
        return self.outcomes[0].answers(self.tree)

    @cached_property
    def public_tree(self) -> Tree:
        """The tree as scikit-learn's tools read it."""
        tree, is_leaf = self.tree, self.tree.is_leaf
        feature, threshold = (
            np.where(is_leaf, UNDEFINED, each) for each in (tree.feature, tree.threshold)
        )
        return replace(tree, feature=feature, threshold=threshold, n_features=self.schema.width)

    @cached_property
    def features(self) -> list[Feature]:
        return features_of(self.schema)

    def for_prediction(self) -> TreeModel:
        """Without anything of the training rows that prediction does not need."""
        return replace(
            self, schema=trimmed(self.schema, [tests_of(self.tree)]), unpruned=None, samples=None
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return pickled_by_fields(self.for_prediction())

    def encode(self, X: Data) -> Cells:
        return checked_cells(self.schema, self.schema.encode(X))

    def descend(self, cells: Cells, n_jobs: int | None) -> RowNumbers:
        """The node where each row ends."""
        return descend(self._walker, cells, n_jobs)

    def reach(self, X: Data, n_jobs: int | None) -> tuple[Cells, RowNumbers]:
        cells = self.encode(X)
        return cells, self.descend(cells, n_jobs)

    def predictions(self, reached: tuple[Cells, RowNumbers]) -> Array:
        cells, ends = reached
        if self.n_outputs > 1:
            return _outcomes.predictions(self.outcomes, self.tree.estimates.dense(ends))
        answers: Array = self.answers.take(ends)
        if self.tree.is_regression:
            return answers
        if (blended := self._blended_rows(ends)).size:
            answers[blended] = self.majority.winners(self._blend(cells[blended]))
        labels: Array = self._labels.take(answers)
        return labels

    def probabilities(self, reached: tuple[Cells, RowNumbers]) -> Floats | ByOutput:
        cells, ends = reached
        shares = self.tree.estimates.dense(ends)
        if (blended := self._blended_rows(ends)).size:
            shares[blended] = self._blend(cells[blended])
        return _outcomes.probabilities(self.outcomes, shares)

    def blended_labels(self, cells: Cells) -> Array:
        return self.majority.labels(self._blend(cells))

    def paths(self, cells: Cells, ends: RowNumbers) -> Any:
        """A sparse matrix that marks the nodes which each row passes."""
        if not self._blended_rows(ends).size:
            return self.tree.paths_to(ends)
        batches = zip(*visits(self.tree, self._walker, cells), strict=True)
        rows, nodes, _, _ = map(np.concatenate, batches)
        sparse, shape = import_extra("scipy.sparse", "scipy"), (len(cells), self.tree.node_count)
        return sparse.csr_matrix((np.ones(len(rows), int), (rows, nodes)), shape)

    def pruned(self, X: Data, y: Data) -> TreeModel:
        cells = self.encode(X)
        codes = _outcomes.encoded(self.outcomes, y, len(cells), self.output_names)
        tree = reduce_error(self.tree, Samples(cells, codes, None), self.outcomes, self.kernels)
        return replace(self, tree=tree)

    def summaries(self) -> list[NodeSummary]:
        """With several outputs, a prediction is a list, and has no confidence."""
        weights = self.tree.weighted_n_node_samples.tolist()
        if self.n_outputs > 1:
            outputs = ([summary[0] for summary in each.summaries()] for each in self.by_output)
            return list(
                zip(map(list, zip(*outputs, strict=True)), weights, repeat(None), strict=False)
            )
        if self.tree.is_regression:
            return list(zip(self.answers.tolist(), weights, repeat(None), strict=False))
        shares = self.tree.estimates
        confidences = shares.summed(
            shares.values * (shares.columns == shares.by_entry(self.answers))
        )
        labels = as_list(self._labels[self.answers])
        return list(zip(labels, weights, confidences.tolist(), strict=True))

    def cut_at(self, max_depth: int | None) -> TreeModel:
        """With the nodes of that depth as leaves."""
        if max_depth is None:
            return self
        is_last = self.tree.depth >= check_count("max_depth", max_depth, 0)
        return replace(self, tree=self.tree.cut(is_last))

    def outline(self, max_depth: int | None = None, precision: int | None = None) -> Outline:
        top = self.cut_at(max_depth)
        # Nodes are numbered breadth first, so those that remain keep their numbers.
        are_cut = top.tree.is_leaf & ~self.tree.is_leaf[: top.tree.node_count]
        return Outline.of(top.tree, self.features, top.summaries(), are_cut, precision)

    def rules(self) -> RuleSet:
        tree, summaries, is_leaf = self.tree, self.summaries(), self.tree.is_leaf
        rules = [(is_leaf[i], Rule(path, *summaries[i], self.features)) for i, path in walk(tree)]
        leaves = [rule for ends, rule in rules if ends]
        # ID3 may end a row at any node. Deeper nodes come first, since the rules of those above
        # them also hold.
        may_stop = not (self.is_cart or self.blends)
        fallbacks = [rule for ends, rule in reversed(rules) if may_stop and not ends]
        labels = [each.labels for each in self.classes_by_output] or [np.zeros(1)]
        dtype = np.dtype((in_one_dtype(labels)[0].dtype, (self.n_outputs,) * (self.n_outputs > 1)))
        blend = self.for_prediction().blended_labels if self.blends else None
        return RuleSet(leaves, fallbacks, self.schema, dtype, blend)

    def reasons(self, ends: RowNumbers) -> list[list[str]]:
        """For each row, the conditions on its way to the node where it ends."""
        tree, features, nodes = self.tree, self.features, ends.tolist()
        reasons, wanted = {}, set(nodes)
        for node, path in walk(tree):
            if node in wanted:
                reasons[node] = [each.describe(features[each.column]) for each in path]
                if tree.n_children[node]:
                    then = "blended" if tree.missing_branch[node] == BLEND else "not followed"
                    name = features[tree.feature[node]].name
                    reasons[node].append(f"{name} is missing or unseen, so its branches are {then}")
        return [list(reasons[node]) for node in nodes]

    @cached_property
    def _walker(self) -> Any:
        return self.kernels.Walker(self.tree)

    @cached_property
    def _labels(self) -> Array:
        return self.majority.classes.labels

    def _blended_rows(self, ends: RowNumbers) -> Array:
        """Those that C4.5 shares among the branches of a node."""
        if not self.blends:
            return ends[:0]
        return np.flatnonzero(self.tree.n_children[ends])

    def _blend(self, cells: Cells) -> Floats:
        blend = np.zeros((len(cells), self.tree.sparse_totals.width))
        for rows, nodes, shares, are_ends in visits(self.tree, self._walker, cells):
            parts = self.tree.estimates.dense(nodes[are_ends]) * shares[are_ends, None]
            np.add.at(blend, rows[are_ends], parts)
        return blend


def tests_of(tree: Tree) -> tuple[Array, Floats]:
    """Their columns and thresholds."""
    inner = ~tree.is_leaf
    return tree.feature[inner], tree.threshold[inner]
