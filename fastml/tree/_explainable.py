"""The methods that show a tree to people and to other programs."""

from abc import abstractmethod
from typing import Any

import numpy as np

from fastml._base.types import Array, Data, Floats
from fastml.tree import _exports
from fastml.tree._conditions import walk
from fastml.tree._estimator import TreeEstimator
from fastml.tree._plot import plot
from fastml.tree._rules import Rule, RuleSet
from fastml.tree._sql import to_sql
from fastml.tree._structure import BLEND


class Explainable(TreeEstimator):
    def rules(self, simplify: bool = False, *, X: Data = None, y: Data = None) -> RuleSet:
        """A rule for each leaf or, with `simplify`, a classifier's shorter list by C4.5rules.

        Simplifying uses the training rows, or X and y if given.
        """
        self._check_fitted()
        if simplify:
            return self._simplified_rules(X, y)
        nodes = self._nodes()
        leaves = [node.rule for node in nodes if node.tested is None]
        # Deeper nodes come first, since the rules of those above them also hold.
        inner = [node.rule for node in reversed(nodes) if node.tested is not None]
        fallbacks = [] if self._always_reaches_a_leaf else inner
        return RuleSet(leaves, fallbacks, self._schema, self._outcomes()[0].dtype)

    def explain(self, X: Data) -> list[list[str]]:
        """For each row, the conditions that decided it."""
        ends, tree, features = self.apply(X).tolist(), self.tree_, self._schema.features
        reasons, wanted = {}, set(ends)
        for node, _, path in walk(tree):
            if node in wanted:
                reasons[node] = [each.describe(features[each.column]) for each in path]
                if tree.n_children[node]:
                    then = "blended" if tree.missing_branch[node] == BLEND else "not followed"
                    name = features[tree.feature[node]].name
                    reasons[node].append(f"{name} is missing or unseen, so its branches are {then}")
        return [list(reasons[node]) for node in ends]

    def export_text(self) -> str:
        """The tree as indented text. A leaf shows its weight and, after a slash, its errors."""
        return _exports.to_text(self._nodes())

    def export_graphviz(self) -> str:
        """The tree in Graphviz's DOT language."""
        return _exports.to_dot(self._nodes())

    def to_dict(self) -> dict[str, Any]:
        """A flat description, ready for `json.dumps`."""
        return _exports.to_dict(self._nodes())

    def to_sql(self, table: str | None = None) -> str:
        """A CASE expression for the prediction or, given a table's name, a whole SELECT."""
        return to_sql(self.rules(), table)

    def plot(self, ax: Any = None) -> Any:
        """Draw the tree with Matplotlib, by default on a figure sized to fit. Returns the axes."""
        return plot(self._nodes(), ax)

    @abstractmethod
    def _outcomes(self) -> tuple[Array, Floats | None]:
        """Each node's prediction and confidence."""

    def _simplified_rules(self, X: Data, y: Data) -> RuleSet:
        raise ValueError("simplify=True needs a classifier")

    def _nodes(self) -> list[_exports.Node]:
        self._check_fitted()
        tree, features = self.tree_, self._schema.features
        outcomes, confidences = self._outcomes()
        predictions, weights = outcomes.tolist(), tree.weighted_n_node_samples.tolist()
        shares = [None] * tree.node_count if confidences is None else confidences.tolist()
        parents, depths = tree.parent.tolist(), tree.depth.tolist()
        tested = [
            features[j].name if j >= 0 else None
            for j in np.where(tree.is_leaf, -1, tree.feature).tolist()
        ]
        return [
            _exports.Node(
                i,
                parents[i],
                depths[i],
                own,
                tested[i],
                Rule(path, predictions[i], weights[i], shares[i], features),
            )
            for i, own, path in walk(tree)
        ]
