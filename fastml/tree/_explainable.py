"""The methods that show a tree to people and to other programs."""

from abc import abstractmethod
from typing import Any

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
        outcomes, features, is_leaf = (
            self._listed_outcomes(),
            self._schema.features,
            self.tree_.is_leaf,
        )
        rules = [(is_leaf[i], Rule(path, *outcomes[i], features)) for i, path in walk(self.tree_)]
        leaves = [rule for ends, rule in rules if ends]
        # Deeper nodes come first, since the rules of those above them also hold.
        inner = [rule for ends, rule in reversed(rules) if not ends]
        fallbacks = [] if self._always_reaches_a_leaf else inner
        return RuleSet(leaves, fallbacks, self._schema, self._outcomes()[0].dtype)

    def explain(self, X: Data) -> list[list[str]]:
        """For each row, the conditions that decided it."""
        ends, tree, features = self.apply(X).tolist(), self.tree_, self._schema.features
        reasons, wanted = {}, set(ends)
        for node, path in walk(tree):
            if node in wanted:
                reasons[node] = [each.describe(features[each.column]) for each in path]
                if tree.n_children[node]:
                    then = "blended" if tree.missing_branch[node] == BLEND else "not followed"
                    name = features[tree.feature[node]].name
                    reasons[node].append(f"{name} is missing or unseen, so its branches are {then}")
        return [list(reasons[node]) for node in ends]

    def export_text(self) -> str:
        """The tree as indented text. A leaf shows its weight and, after a slash, its errors."""
        return _exports.to_text(self._outline())

    def export_graphviz(self) -> str:
        """The tree in Graphviz's DOT language."""
        return _exports.to_dot(self._outline())

    def to_dict(self) -> dict[str, Any]:
        """A flat description, ready for `json.dumps`."""
        outcomes = self._listed_outcomes()
        return _exports.to_dict(self.tree_, self._schema.features, outcomes)

    def to_sql(self, table: str | None = None) -> str:
        """A CASE expression for the prediction or, given a table's name, a whole SELECT."""
        return to_sql(self.rules(), table)

    def plot(self, ax: Any = None) -> Any:
        """Draw the tree with Matplotlib, by default on a figure sized to fit. Returns the axes."""
        outline = self._outline()
        return plot(outline, None if self.tree_.is_regression else self._outcomes()[0].tolist(), ax)

    @abstractmethod
    def _outcomes(self) -> tuple[Array, Floats | None]:
        """Each node's prediction and confidence."""

    def _simplified_rules(self, X: Data, y: Data) -> RuleSet:
        raise ValueError("simplify=True needs a classifier")

    def _listed_outcomes(self) -> list[_exports.Outcome]:
        self._check_fitted()
        (predictions, confidences), weights = self._outcomes(), self.tree_.weighted_n_node_samples
        shares = [None] * len(weights) if confidences is None else confidences.tolist()
        return list(zip(predictions.tolist(), weights.tolist(), shares, strict=True))

    def _outline(self) -> _exports.Outline:
        outcomes = self._listed_outcomes()
        return _exports.Outline.of(self.tree_, self._schema.features, outcomes)
