"""The rows that each tree of a forest gets."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_count, check_number, is_integer
from fastml._base.input.weights import relative
from fastml._base.types import Floats, RowNumbers
from fastml.tree._training import TrainingSet

_MAX_DRAWS = 2**53


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Draws with replacement. As in scikit-learn, a row's weight is its chance to be drawn."""

    n_given: int
    n_rows: int  # those that have a weight
    n_draws: int
    chances: Floats | None
    kept: RowNumbers | None  # their numbers in X, unless they are all of it

    @classmethod
    def of(cls, training: TrainingSet, max_samples: Any) -> Bootstrap:
        n_rows, weights = len(training.samples), training.samples.weights
        if max_samples is None:
            n_draws = training.table.shape[0]
        elif is_integer(max_samples):
            n_draws = check_count("max_samples", max_samples)
        else:
            total = n_rows if weights is None else weights.sum()
            share = check_number("max_samples", max_samples, 1e-300)
            n_draws = max(1, int(min(share * total, 2**62)))
        if n_draws > _MAX_DRAWS:
            raise ValueError(f"max_samples comes to more than the limit of {_MAX_DRAWS:,} draws")
        chances = relative(weights)
        is_even = chances is None or chances.min() == chances.max()
        chances = None if chances is None or is_even else chances / chances.sum()
        return cls(training.table.shape[0], n_rows, n_draws, chances, training.kept)

    def counts(self, seed: int) -> RowNumbers:
        """How often each row is drawn."""
        random = np.random.default_rng(seed)
        # Drawing one by one is quicker, but takes time and memory for each draw.
        if self.chances is None and self.n_draws <= 4 * self.n_rows:
            draws = random.integers(self.n_rows, size=self.n_draws, dtype=np.uint32)
            return np.bincount(draws, minlength=self.n_rows)
        chances = np.full(self.n_rows, 1 / self.n_rows) if self.chances is None else self.chances
        return random.multinomial(self.n_draws, chances)

    def counts_in_x(self, seed: int) -> RowNumbers:
        """`counts`, with zeros for the rows that have no weight."""
        counts = np.zeros(self.n_given, np.int64)
        counts[slice(None) if self.kept is None else self.kept] = self.counts(seed)
        return counts
