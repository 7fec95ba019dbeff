"""Encoded training data, and how a tree is to be grown from it."""

from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np

from fastml._base.types import Array, Floats
from fastml.tree._outcomes import Majority, Outcome
from fastml.tree._structure import Tree


@dataclass(frozen=True)
class Samples:
    cells: Array
    y: Array  # class codes, or targets
    weights: Floats | None
    # In a sample, the weight of all the rows over that of these.
    scale: float | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Array) -> Samples:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, cells=self.cells[rows], y=self.y[rows], weights=weights)

    def sample(self, count: int) -> Samples:
        """A copy of `count` rows, the same ones every time."""
        if count == len(self):
            return replace(self, cells=self.cells.copy("K"))
        kept = self.take(np.sort(np.random.default_rng(0).choice(len(self), count, replace=False)))
        total = len(self) if self.weights is None else self.weights.sum()
        return replace(kept, scale=float(total / kept.weights_or_ones().sum()))

    def weights_or_ones(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def folds(self, count: int, seed: int) -> Array:
        """Each row's fold. Rows are dealt in order of y, so the folds are alike."""
        shuffled = np.random.default_rng(seed).permutation(len(self))
        folds = np.empty(len(self), int)
        folds[shuffled[np.argsort(self.y[shuffled], kind="stable")]] = np.arange(len(self)) % count
        return folds


@dataclass(frozen=True)
class GrowthOptions:
    """cpp/tree/problem.h describes them. None means no limit."""

    learner: str
    criterion: str = "entropy"
    max_depth: int | None = None
    max_leaves: int | None = None
    max_features: int | None = None
    min_cases_to_split: int = 2
    min_leaf_cases: int = 1
    min_leaf_weight: float = 0
    min_decrease: float = 0
    seed: int = 0


@dataclass(frozen=True)
class Grower:
    """What stays the same for all the trees of one fit."""

    n_categories: Array  # by column; 0 for numbers
    outcome: Outcome
    kernels: ModuleType  # `_kernels`, or its twin in NumPy
    threads: int
    # C4.5 counts the classes that y declares, though some may have no row.
    n_absent_classes: int = 0

    def grow(self, samples: Samples, options: GrowthOptions) -> Tree:
        n_classes = len(self.outcome.classes) if isinstance(self.outcome, Majority) else 0
        labels, targets = (samples.y, None) if n_classes else (None, samples.y)
        data = samples.cells, self.n_categories, labels, n_classes + self.n_absent_classes, targets
        arrays = self.kernels.grow_tree(*data, samples.weights, options, self.threads)
        if self.n_absent_classes:
            arrays["totals"] = arrays["totals"][:, :n_classes].copy()
        return Tree(**arrays, is_regression=not n_classes)
