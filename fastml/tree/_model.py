"""The fitted state of every tree estimator: predicting, rules and exports."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.extras import import_extra
from fastml._base.input.classes import Classes
from fastml._base.input.schema import Schema
from fastml._base.input.tables import Names
from fastml._base.input.values import as_list
from fastml._base.runtime import map_on_threads
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml.tree._columns import Feature, checked_cells, features_of, trimmed
from fastml.tree._conditions import walk
from fastml.tree._exports import NodeSummary, Outline
from fastml.tree._outcomes import Majority, Outcome, by_node
from fastml.tree._pruning import reduce_error, visits
from fastml.tree._rules import Rule, RuleSet
from fastml.tree._structure import BLEND, Tree
from fastml.tree._training import Samples

_ROWS_A_THREAD = 12_000


@dataclass(frozen=True, eq=False)
class TreeModel:
    tree: Tree
    schema: Schema
    outcome: Outcome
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
        return 1

    @property
    def classes_by_output(self) -> list[Classes]:
        return [self.majority.classes]

    @property
    def majority(self) -> Majority:
        assert isinstance(self.outcome, Majority)
        return self.outcome

    @cached_property
    def features(self) -> list[Feature]:
        return features_of(self.schema)

    def for_prediction(self) -> TreeModel:
        """Without anything of the training rows that prediction does not need."""
        return replace(self, schema=trimmed(self.schema, self.tree), unpruned=None, samples=None)

    def __reduce__(self) -> tuple[Any, ...]:
        model = self.for_prediction()
        values = {field.name: getattr(model, field.name) for field in fields(model)}
        return _unpickled, (values | {"kernels": self.kernels.__name__},)

    def encode(self, X: Data) -> Array:
        return checked_cells(self.schema, self.schema.encode(X))

    def descend(self, cells: Array, n_jobs: int | None) -> RowNumbers:
        """The node where each row ends."""
        descend = self._walker.descend
        if len(cells) < 2 * _ROWS_A_THREAD:
            ends: RowNumbers = descend(cells)
            return ends
        parts = np.array_split(cells, len(cells) // _ROWS_A_THREAD)
        return np.concatenate(map_on_threads(descend, parts, n_jobs))

    def values(self, ends: RowNumbers) -> Floats:
        return self.tree.totals[:, 0].take(ends)

    def labels(self, cells: Array, ends: RowNumbers) -> Array:
        winners = self._answers.take(ends)
        if (blended := self._blended_rows(ends)).size:
            winners[blended] = self.majority.winners(self._blend(cells[blended]))
        labels: Array = self.majority.classes.labels.take(winners)
        return labels

    def blended_labels(self, cells: Array) -> Array:
        labels: Array = self.majority.classes.labels[self.majority.winners(self._blend(cells))]
        return labels

    def shares(self, cells: Array, ends: RowNumbers) -> Floats:
        shares = self.tree.shares(ends)
        if (blended := self._blended_rows(ends)).size:
            shares[blended] = self._blend(cells[blended])
        return shares

    def paths(self, cells: Array, ends: RowNumbers) -> Any:
        """A sparse matrix that marks the nodes which each row passes."""
        sparse, shape = import_extra("scipy.sparse", "scipy"), (len(cells), self.tree.node_count)
        if self._blended_rows(ends).size:
            rows, nodes, _, _ = self._walker.visits(cells)
            return sparse.csr_matrix((np.ones(len(rows), int), (rows, nodes)), shape)
        nodes, starts = self.tree.paths_to(ends)
        return sparse.csr_matrix((np.ones(len(nodes), int), nodes, starts), shape)

    def pruned(self, X: Data, y: Data) -> TreeModel:
        cells = self.encode(X)
        samples = Samples(cells, self.outcome.encode(y, len(cells)), None)
        return replace(self, tree=reduce_error(self.tree, samples, self.outcome, self.kernels))

    def importances(self) -> Floats:
        tree, risk = self.tree, self.tree.risk
        decrease = risk - np.bincount(tree.parent[1:], risk[1:], tree.node_count)
        inner = ~tree.is_leaf
        sums = np.bincount(tree.feature[inner], decrease[inner].clip(0), self.schema.width)
        shares: Floats = sums / (sums.sum() or 1.0)
        return shares

    def summaries(self) -> list[NodeSummary]:
        tree, answers = self.tree, self._answers
        weights = tree.weighted_n_node_samples.tolist()
        if tree.is_regression:
            return list(zip(answers.tolist(), weights, [None] * len(weights), strict=True))
        confidences = by_node(
            tree, lambda nodes: tree.shares(nodes)[np.arange(len(nodes)), answers[nodes]]
        )
        labels = as_list(self.majority.classes.labels[answers])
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
        dtype = np.dtype(float) if tree.is_regression else self.majority.classes.labels.dtype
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
    def _answers(self) -> Array:
        return self.outcome.answers(self.tree)

    def _blended_rows(self, ends: RowNumbers) -> Array:
        """Those that C4.5 shares among the branches of a node."""
        if not self.blends:
            return ends[:0]
        return np.flatnonzero(self.tree.n_children[ends])

    def _blend(self, cells: Array) -> Floats:
        blend = np.zeros((len(cells), self.tree.totals.shape[1]))
        for rows, nodes, shares, are_ends in visits(self.tree, self._walker, cells):
            parts = self.tree.shares(nodes[are_ends]) * shares[are_ends, None]
            np.add.at(blend, rows[are_ends], parts)
        return blend


def _unpickled(values: dict[str, Any]) -> TreeModel:
    values["kernels"] = import_module(values["kernels"])
    return TreeModel(**values)
