"""Rules: a tree's paths, or a simplified list."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastml._base.types import Array, Data
from fastml.tree._conditions import Condition, show
from fastml.tree._features import Feature
from fastml.tree._schema import TreeSchema


@dataclass(frozen=True)
class Rule:
    """`support` is the training weight that meets the conditions, and `confidence` the share of
    it that has the predicted class (None in regression)."""

    conditions: tuple[Condition, ...]
    prediction: Any
    support: float
    confidence: float | None
    features: list[Feature] = field(repr=False, compare=False)

    def describe_conditions(self) -> list[str]:
        return [each.describe(self.features[each.column]) for each in self.conditions]

    def __str__(self) -> str:
        texts = self.describe_conditions()
        tests = " and ".join(
            f"({t})" if t.endswith(" or missing") and texts[1:] else t for t in texts
        )
        quality = "" if self.confidence is None else f", confidence {self.confidence:.3g}"
        outcome = f"{show(self.prediction)}  [support {self.support:.6g}{quality}]"
        return f"if {tests} then {outcome}" if tests else f"otherwise {outcome}"


@dataclass(frozen=True, repr=False)
class RuleSet:
    """The first rule that a row meets decides it. Rows that meet none go on to `fallbacks`."""

    rules: list[Rule]
    fallbacks: list[Rule]
    schema: TreeSchema
    dtype: np.dtype[Any]

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __getitem__(self, i: int) -> Rule:
        return self.rules[i]

    def __repr__(self) -> str:
        heading = ["For rows that meet none of those:"] * (len(self.fallbacks) > 1)
        return "\n".join(map(str, [*self.rules, *heading, *self.fallbacks]))

    def predict(self, X: Data) -> Array:
        """The prediction of the rule that decides each row."""
        cells = self.schema.encode(X, "RuleSet")
        predictions, undecided = np.empty(len(cells), self.dtype), np.ones(len(cells), bool)
        for rule in self.rules + self.fallbacks:
            rows = np.flatnonzero(undecided)
            for condition in rule.conditions:
                if len(rows):
                    rows = rows[condition.holds(cells[rows, condition.column])]
            predictions[rows], undecided[rows] = rule.prediction, False
        return predictions
