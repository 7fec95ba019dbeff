"""What a node predicts, and what that loses on a row: a class, a number, or several of either."""

from dataclasses import dataclass

import numpy as np

from fastml._base.input.classes import Classes, side_by_side
from fastml._base.input.tables import Names
from fastml._base.input.targets import Labels, check_outputs, read_labels, read_numbers
from fastml._base.types import Array, ByOutput, Data, Floats
from fastml.tree._structure import Tree


@dataclass(frozen=True, eq=False)
class Majority:
    """The heaviest class. Answers and y are codes among `classes`."""

    classes: Classes
    # The order in which tied classes win, and the head start of the first over the last.
    precedence: Array
    tolerance: float = 0.0
    # Chooses among prunings. Unlike accuracy, it rewards a leaf for telling a rare class's chance.
    held_out_loss = "brier"

    @classmethod
    def of(cls, labels: Array) -> Majority:
        return cls(Classes(labels), np.arange(len(labels)))

    def encode(self, labels: Labels) -> Array:
        """A label that is no class becomes -1."""
        codes = np.array(self.classes.codes_of(labels.classes))
        if (codes < 0).all():
            example = labels.classes.item(0)
            raise ValueError(f"y holds labels such as {example!r}, and none is a class")
        encoded: Array = codes[labels.codes]
        return encoded

    @property
    def handicaps(self) -> Floats:
        """What comes off each share, in order of precedence, so that rounding decides no tie."""
        return np.linspace(0, self.tolerance, len(self.precedence))

    def winners(self, shares: Floats) -> Array:
        scores = shares[:, self.precedence] - self.handicaps
        winners: Array = self.precedence[scores.argmax(axis=1)]
        return winners

    def labels(self, shares: Floats) -> Array:
        labels: Array = self.classes.labels.take(self.winners(shares))
        return labels

    def answers(self, tree: Tree) -> Array:
        """`winners` of every node, from the classes that it has."""
        shares = tree.estimates
        places = np.argsort(self.precedence)[shares.columns]
        scores = shares.values - self.handicaps[places]
        places[scores < shares.by_entry(shares.reduced(scores, np.maximum))] = shares.width
        answers: Array = self.precedence[shares.reduced(places, np.minimum)]
        return answers

    def losses(self, answers: Array, y: Array) -> Array:
        is_wrong: Array = answers != y
        return is_wrong


@dataclass(frozen=True)
class Value:
    """The number that a regression node holds."""

    has_absolute_loss: bool = False

    @property
    def held_out_loss(self) -> str:
        return "absolute_error" if self.has_absolute_loss else "squared_error"

    def answers(self, tree: Tree) -> Array:
        return tree.sparse_totals.values

    def losses(self, answers: Array, y: Array) -> Array:
        errors: Array = np.abs(answers - y)
        return errors if self.has_absolute_loss else errors**2


# One for each output, all of one kind.
type Outcomes = tuple[Majority | Value, ...]


def majorities(outcomes: Outcomes) -> list[Majority]:
    """There are none in regression."""
    return [each for each in outcomes if isinstance(each, Majority)]


def class_counts(outcomes: Outcomes) -> Array:
    """As in `Tree.n_classes`."""
    return np.array([len(each.classes) for each in majorities(outcomes)] or [1] * len(outcomes))


def probabilities(outcomes: Outcomes, shares: Floats) -> Floats | ByOutput:
    """From all outputs' class shares, side by side."""
    if len(outcomes) == 1:
        return shares
    return list(np.split(shares, np.cumsum(class_counts(outcomes))[:-1], axis=1))


def predictions(outcomes: Outcomes, estimates: Floats) -> Array:
    """From all outputs' class shares or values, side by side."""
    if not (classifiers := majorities(outcomes)):
        return estimates if len(outcomes) > 1 else estimates[:, 0]
    if len(outcomes) == 1:
        return classifiers[0].labels(estimates)
    shares = probabilities(outcomes, estimates)
    return side_by_side(list(map(Majority.labels, classifiers, shares, strict=True)))


def encoded(outcomes: Outcomes, y: Data, rows: int, names: Names | None) -> Array:
    """With a column for each output."""
    if not majorities(outcomes):
        targets = read_numbers(y, rows, names).reshape(rows, -1)
        check_outputs(targets.shape[1], len(outcomes))
        return targets
    labels = read_labels(y, rows, names)
    check_outputs(len(labels), len(outcomes))
    return np.column_stack(list(map(Majority.encode, majorities(outcomes), labels, strict=True)))
