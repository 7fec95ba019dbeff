"""C4.5's blend of branches as a sum in SQL.

A row takes all of the branch that it meets or, if its cell is missing or unseen, each branch's
share of the training weight. Its answer is the sum of the leaves' values, weighted by those shares.
"""

from collections.abc import Callable

import numpy as np

from fastml._base.types import Floats
from fastml.tree._conditions import Condition, branch_conditions
from fastml.tree._sql.cases import unmatched
from fastml.tree._sql.dialects import joined, number
from fastml.tree._structure import Tree

# Subtrees up to this height are nested in brackets, which SQLite's parser can take. Each node above
# them is a term of its own, with a factor for each column on its path.
_MAX_NESTING = 4


class Blend:
    def __init__(self, tree: Tree, test: Callable[[Condition], str]) -> None:
        self._tree, self._test = tree, test
        weights = tree.weighted_n_node_samples
        self._shares = (weights / weights[tree.parent].clip(1e-300)).tolist()
        inner = np.flatnonzero(tree.n_children).tolist()
        self._conditions = {node: branch_conditions(tree, node) for node in inner}
        self._unknown = {node: unmatched(each) for node, each in self._conditions.items()}
        self._heights = [0] * tree.node_count
        for node in reversed(inner):
            self._heights[node] = 1 + max(self._heights[child] for child in tree.children(node))

    def sum(self, values: Floats) -> str:
        """`values` has an entry for each node, of which the leaves' count."""
        tree, terms = self._tree, []
        # By column: the condition on the way to a node, that of unknown cells, and their share.
        paths: list[tuple[int, dict[int, tuple[Condition, Condition, float]]]] = [(0, {})]
        while paths:
            node, path = paths.pop()
            if nested := self._nested(node, values):
                factors = [self._factor(*each) for each in path.values()]
                terms.append(joined(" * ", [*factors, f"({nested})"]) if path else nested)
            for child, own in zip(tree.children(node), self._conditions[node], strict=True):
                if self._heights[child] > _MAX_NESTING:
                    before, _, share = path.get(own.column, (own, own, 1.0))
                    step = before & own, self._unknown[node], share * self._shares[child]
                    paths.append((child, path | {own.column: step}))
        return joined("\n  + ", terms) or "0"

    def _nested(self, node: int, values: Floats) -> str:
        """The sum over a node's leaves and low subtrees, or nothing if that is always 0."""
        terms, whens, blended = [], [], 0.0
        for child, own in zip(self._tree.children(node), self._conditions[node], strict=True):
            if not self._heights[child] and (value := values.item(child)):
                whens.append(f"WHEN {self._test(own)} THEN {number(value)}")
                blended += self._shares[child] * value
            elif 0 < self._heights[child] <= _MAX_NESTING and (sub := self._nested(child, values)):
                factor = self._factor(own, self._unknown[node], self._shares[child])
                terms.append(f"{factor} * ({sub})")
        if whens:
            whens.append(f"WHEN {self._test(self._unknown[node])} THEN {number(blended)}")
            terms.append(f"CASE {' '.join(whens)} ELSE 0 END")
        return joined("\n  + ", terms)

    def _factor(self, met: Condition, unknown: Condition, share: float) -> str:
        blended = f"WHEN {self._test(unknown)} THEN {number(share)}"
        return f"CASE WHEN {self._test(met)} THEN 1 {blended} ELSE 0 END"
