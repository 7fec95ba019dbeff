"""What the three learners share: the training data, a node, a split, and the criteria."""

from dataclasses import dataclass, field

import numpy as np

from fastml._base.types import Array, Floats
from fastml.tree._structure import STOP
from fastml.tree._training import GrowthOptions

TIE, EPSILON = 1e-11, 1e-6
# A column of more categories pays for each, and only such a column does in C4.5.
MANY_CATEGORIES = 64


@dataclass
class Split:
    column: int
    masks: list[Array]  # the samples of each branch
    threshold: float = np.nan
    missing: int = STOP
    unseen: int = STOP
    listed: list[int] = field(default_factory=list)
    gain: float = 0
    ratio: float = 0
    middle: float | None = None  # between the sides' predictions, for a monotonic column


@dataclass
class Node:
    rows: Array
    weights: Floats
    depth: int
    seed: int
    bounds: tuple[float, float] = (-np.inf, np.inf)  # of its prediction
    split: Split | None = None
    children: list[Node] = field(default_factory=list)


@dataclass
class Problem:
    # A cell of a binned column is its bin's least value, and `highs` has the greatest.
    cells: Floats
    highs: Floats
    n_categories: Array
    is_ordered: Array
    y: Array  # with a column for each output
    n_classes: int
    total_weight: float
    options: GrowthOptions

    def totals(self, y: Array, weights: Floats) -> Array:
        """Each class's weight, or each output's prediction."""
        if self.n_classes:
            return np.bincount(y.ravel(), np.repeat(weights, y.shape[1]), self.n_classes)
        if self.options.criterion != "absolute_error":
            return np.asarray(y[0] + np.average(y - y[0], 0, weights))
        return np.array([_median(targets, weights) for targets in y.T])

    def losses(self, y: Array, weights: Floats) -> Floats:
        """Each sample's, averaged over the outputs."""
        totals, criterion = self.totals(y, weights), self.options.criterion
        if self.n_classes:
            own = totals[y] / weights.sum()
            losses = 1 - own if criterion == "gini" else -np.log2(own)
        elif criterion == "poisson":
            losses = y * np.log(y.clip(1e-300) / totals.clip(1e-300)) - y + totals
        else:
            losses = np.abs(y - totals) ** (2 if criterion == "squared_error" else 1)
        return np.asarray(losses.mean(axis=1))

    def loss(self, node: Node, mask: Array | slice = slice(None)) -> float:
        """Impurity times weight."""
        y, weights = self.y[node.rows[mask]], node.weights[mask]
        return float(weights @ self.losses(y, weights)) if len(y) else 0

    def decrease(self, node: Node, masks: list[Array]) -> float:
        return self.loss(node, np.any(masks, axis=0)) - sum(self.loss(node, each) for each in masks)

    def tolerance(self, node: Node) -> float:
        return TIE * float(node.weights.sum() if self.n_classes else self.loss(node))

    def prediction(self, node: Node, mask: Array | slice = slice(None)) -> float:
        """Of the one output, or the share of the second class."""
        totals = self.totals(self.y[node.rows[mask]], node.weights[mask])
        return float(totals[1:].sum() / totals.sum() if self.n_classes else totals[0])


def chance_bits(expected: Floats) -> Floats:
    """What a category gains by chance on a class of which it expects so many samples."""
    p = np.clip(expected, 1e-300, 0.5)
    return np.asarray(-p * np.log2(p) - (1 - p) * np.log2(1 - p))


def paying_of_many(present: int, samples: float) -> float:
    """The categories, and up to four standard deviations of chance where each has few samples."""
    sparseness = min(present / samples, 1)
    return float(present + 4 * sparseness * np.sqrt(2 * present * (1 - sparseness)))


def _median(targets: Floats, weights: Floats) -> float:
    order = np.argsort(targets)
    shares = np.cumsum(weights[order]) / weights.sum()
    return float(targets[order][np.searchsorted(shares, [0.5 - TIE, 0.5 + TIE])].mean())
