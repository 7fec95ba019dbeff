"""What a node predicts, and what that loses on a row: a class, or a number."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fastml._base.input.classes import Classes
from fastml._base.input.targets import read_labels, read_numbers
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml.tree._structure import Tree


@dataclass(frozen=True, eq=False)
class Majority:
    """The heaviest class. Answers and y are codes among `classes`."""

    classes: Classes
    # The order in which tied classes win, and the head start of the first over the last.
    precedence: Array
    tolerance: float = 0.0

    def encode(self, y: Data, rows: int) -> Array:
        """A label that is no class becomes -1."""
        labels = read_labels(y, rows)
        check_one_output(len(labels))
        codes = np.array(self.classes.codes_of(labels[0].classes))
        if (codes < 0).all():
            example = labels[0].classes.item(0)
            raise ValueError(f"y holds labels such as {example!r}, and none is a class")
        encoded: Array = codes[labels[0].codes]
        return encoded

    @property
    def handicaps(self) -> Floats:
        """What comes off each share, in order of precedence, so that rounding decides no tie."""
        return np.linspace(0, self.tolerance, len(self.precedence))

    def winners(self, shares: Floats) -> Array:
        scores = shares[:, self.precedence] - self.handicaps
        winners: Array = self.precedence[scores.argmax(axis=1)]
        return winners

    def answers(self, tree: Tree) -> Array:
        return by_node(tree, lambda nodes: self.winners(tree.shares(nodes)))

    def losses(self, answers: Array, y: Array) -> Array:
        is_wrong: Array = answers != y
        return is_wrong


@dataclass(frozen=True)
class Value:
    """The number that a regression node holds."""

    has_absolute_loss: bool = False

    def encode(self, y: Data, rows: int) -> Array:
        targets = read_numbers(y, rows).reshape(rows, -1)
        check_one_output(targets.shape[1])
        return targets[:, 0]

    def answers(self, tree: Tree) -> Array:
        return tree.totals[:, 0]

    def losses(self, answers: Array, y: Array) -> Array:
        errors: Array = np.abs(answers - y)
        return errors if self.has_absolute_loss else errors**2


type Outcome = Majority | Value


def by_node(tree: Tree, of_nodes: Callable[[RowNumbers], Array]) -> Array:
    """In batches, since with many classes a copy of all the shares would be huge."""
    count, step = tree.node_count, 2**17 // tree.totals.shape[1] + 1
    batches = (np.arange(first, min(first + step, count)) for first in range(0, count, step))
    return np.concatenate([of_nodes(nodes) for nodes in batches])


def check_one_output(outputs: int) -> None:
    if outputs != 1:
        raise ValueError(f"y has {outputs} columns, but multi-output trees are not supported")
