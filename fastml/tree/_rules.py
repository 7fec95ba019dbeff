"""Rules: a tree's paths, or a simplified list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from fastml._base.input.schema import Schema
from fastml._base.input.values import plain_values
from fastml._base.types import Array, Data
from fastml.tree._columns import Feature, checked_cells
from fastml.tree._conditions import Condition, show
from fastml.tree._docstrings import documented

if TYPE_CHECKING:
    import polars as pl

# `inspect.signature` evaluates annotations but not aliases, so it works without importing Polars.
type PolarsFrame = pl.DataFrame


@dataclass(frozen=True)
class Rule:
    """Conditions on a row, and the prediction for the rows that meet them all.

    Parameters
    ----------
    conditions : tuple of Condition
        At most one for each column.
    prediction : label or float
        What the rule predicts; for several outputs, a list.
    support : float
        The training weight that meets the conditions.
    confidence : float or None
        The share of that weight which has the predicted class. It is None in regression, and
        for several outputs.
    features : list of Feature
        The names and encoders of the columns.
    is_estimate : bool, default=False
        Whether the support and confidence are estimated from a sample of the training rows.

    Examples
    --------
    >>> from fastml import ID3Classifier
    >>> print(ID3Classifier().fit([["rain"], ["sun"]], ["in", "out"]).rules()[0])
    if x0 = rain then in  [support 1, confidence 1]
    """

    conditions: tuple[Condition, ...]
    prediction: Any
    support: float
    confidence: float | None
    features: list[Feature] = field(repr=False, compare=False)
    is_estimate: bool = False

    def describe_conditions(self) -> list[str]:
        """Put the conditions into words.

        Returns
        -------
        list of str
            Such as "wind > 19", one for each condition.
        """
        return [each.describe(self.features[each.column]) for each in self.conditions]

    def __str__(self) -> str:
        tests = _conjunction(self.describe_conditions())
        quality = "" if self.confidence is None else f", confidence {self.confidence:.3g}"
        quality += ", estimated from a sample" * self.is_estimate
        outcome = f"{show(self.prediction)}  [support {self.support:.6g}{quality}]"
        return f"if {tests} then {outcome}" if tests else f"otherwise {outcome}"


@dataclass(frozen=True, repr=False)
class RuleSet:
    """The first rule that a row meets decides it. Rows that meet none go on to `fallbacks`.

    It prints, iterates and indexes as a list of its rules.

    Parameters
    ----------
    rules : list of Rule
        In the order in which they are tried.
    fallbacks : list of Rule
        The default rule, or those of the nodes where ID3 has no branch for a row.
    schema : Schema
        How rows are read.
    dtype : numpy.dtype
        The type of the predictions.
    blend : callable, optional
        Predicts, from their encoded cells, the rows that C4.5 shares among several rules.

    Examples
    --------
    >>> from fastml import ID3Classifier
    >>> rules = ID3Classifier().fit([["rain"], ["sun"]], ["in", "out"]).rules()
    >>> len(rules), rules.predict([["sun"]]).tolist()
    (2, ['out'])
    """

    rules: list[Rule]
    fallbacks: list[Rule]
    schema: Schema
    dtype: np.dtype[Any]
    blend: Callable[[Array], Array] | None = field(default=None, compare=False)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __getitem__(self, i: int) -> Rule:
        return self.rules[i]

    def __repr__(self) -> str:
        heading = ["For rows that meet none of those:"] * (len(self.fallbacks) > 1)
        blend = ["otherwise blend the rules that a missing or unseen value leaves open"]
        lines = [*self.rules, *heading, *self.fallbacks, *blend * (self.blend is not None)]
        return "\n".join(map(str, lines))

    def to_frame(self) -> PolarsFrame:
        """List the rules, and then the fallbacks, in a table.

        Returns
        -------
        polars.DataFrame
            A row for each rule, with its "conditions" as text, "prediction", "support",
            "confidence", "is_estimate" and "is_fallback".
        """
        import polars as pl

        rules = self.rules + self.fallbacks
        predictions = [rule.prediction for rule in rules]
        return pl.DataFrame(
            {
                "conditions": [_conjunction(rule.describe_conditions()) for rule in rules],
                "prediction": list(map(show, predictions))
                if self.dtype.shape
                else plain_values(predictions),
                "support": [rule.support for rule in rules],
                "confidence": pl.Series([rule.confidence for rule in rules], dtype=pl.Float64),
                "is_estimate": [rule.is_estimate for rule in rules],
                "is_fallback": [i >= len(self.rules) for i in range(len(rules))],
            }
        )

    @documented
    def predict(self, X: Data) -> Array:
        """Predict by the rules.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples,)
            The prediction of the rule that decides each row, or else of C4.5's blend.
        """
        cells = checked_cells(self.schema, self.schema.encode(X))
        predictions, undecided = np.empty(len(cells), self.dtype), np.ones(len(cells), bool)
        for rule in self.rules + self.fallbacks:
            rows = np.flatnonzero(undecided)
            for condition in rule.conditions:
                if len(rows):
                    rows = rows[condition.holds(cells[rows, condition.column])]
            predictions[rows], undecided[rows] = rule.prediction, False
        if self.blend and undecided.any():
            predictions[undecided] = self.blend(cells[undecided])
        return predictions


def _conjunction(texts: list[str]) -> str:
    return " and ".join(f"({t})" if t.endswith(" or missing") and texts[1:] else t for t in texts)
