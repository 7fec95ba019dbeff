"""Which training rows a rule covers."""

from dataclasses import dataclass

import numpy as np

from fastml._base.types import Array, Floats
from fastml._kernels.row_sets import weigh_sets
from fastml.tree._conditions import Condition
from fastml.tree._training import Samples


@dataclass(frozen=True)
class Candidate:
    conditions: tuple[Condition, ...]
    label: int
    covers: Array  # a bit for each row
    rate: float  # the pessimistic error rate


class RowSets:
    """Sets of the training rows, as bits."""

    def __init__(self, samples: Samples, n_classes: int) -> None:
        self.cells, self.weights = samples.cells, samples.weights
        self.all = self.pack(np.ones(len(samples), bool))
        self.of_class = np.array(
            [self.pack(samples.y[:, 0] == label) for label in range(n_classes)]
        )
        self._meeting: dict[Condition, Array] = {}

    @staticmethod
    def pack(flags: Array) -> Array:
        return np.packbits(np.pad(flags, (0, -len(flags) % 64)), bitorder="little").view(np.uint64)

    def meeting(self, condition: Condition) -> Array:
        if condition not in self._meeting:
            self._meeting[condition] = self.pack(condition.holds(self.cells[:, condition.column]))
        return self._meeting[condition]

    def weigh(self, sets: Array) -> Floats:
        if self.weights is None:
            return np.asarray(np.bitwise_count(sets).sum(axis=-1), float)
        return weigh_sets(np.atleast_2d(sets), self.weights).reshape(sets.shape[:-1])
