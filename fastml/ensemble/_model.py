"""The fitted state of a forest."""

from dataclasses import dataclass
from functools import cached_property, reduce
from types import ModuleType
from typing import Any

import numpy as np

from fastml._base.input.classes import Classes
from fastml._base.input.schema import Schema
from fastml._base.input.tables import Names
from fastml._base.runtime import map_on_threads, thread_count
from fastml._base.types import Array, ByOutput, Cells, Data, Floats, RowNumbers
from fastml.ensemble._bootstrap import Bootstrap
from fastml.tree import _outcomes
from fastml.tree._columns import checked_cells
from fastml.tree._descending import descend
from fastml.tree._model import TreeModel
from fastml.tree._outcomes import Outcomes, class_counts, majorities
from fastml.tree._packing import PackedTree, unpacked
from fastml.tree._structure import Tree
from fastml.tree._totals import Totals
from fastml.tree._training import pickled_by_fields

# A block of rows goes down one tree after another, and should stay in the cache meanwhile.
_BLOCK_BYTES, _MAX_WALKS_A_BLOCK, _MIN_WALKS_A_THREAD = 4 << 20, 4_000_000, 12_000


@dataclass(frozen=True)
class Member:
    tree: PackedTree
    seed: int
    # No file holds the draws, which prediction does not need.
    bootstrap: Bootstrap | None = None


@dataclass(frozen=True, eq=False)
class ForestModel:
    members: tuple[Member, ...]
    schema: Schema
    outcomes: Outcomes
    kernels: ModuleType  # `fastml.tree._kernels`, or its twin in NumPy
    output_names: Names | None
    max_features: int
    oob_score: float | None = None
    # For each training row, as `reach` gives them. No file holds these.
    oob_estimates: Floats | None = None

    @property
    def n_outputs(self) -> int:
        return len(self.outcomes)

    @property
    def classes_by_output(self) -> list[Classes]:
        return [each.classes for each in majorities(self.outcomes)]

    def tree_of(self, member: Member) -> Tree:
        return unpacked(member.tree, class_counts(self.outcomes), not majorities(self.outcomes))

    @cached_property
    def tree_models(self) -> list[TreeModel]:
        shared = self.schema, self.outcomes, self.kernels, self.output_names
        return [
            TreeModel(self.tree_of(each), *shared, 0.0, self.max_features) for each in self.members
        ]

    @cached_property
    def importances(self) -> Floats:
        sums: Floats = np.zeros(self.schema.width)
        for member in self.members:
            sums += self.tree_of(member).importances(self.schema.width)
        return sums / (sums.sum() or 1.0)

    def walkers(self, n_jobs: int | None) -> tuple[list[Any], list[Totals]]:
        """Each tree's walker, and its leaves' estimates. They are made at the first prediction."""
        if (made := vars(self).get("_walkers")) is None:
            pairs = map_on_threads(self._walker_of, self.members, n_jobs)
            made = vars(self)["_walkers"] = tuple(map(list, zip(*pairs, strict=True)))
        return made

    def encode(self, X: Data) -> Cells:
        return checked_cells(self.schema, self.schema.encode(X))

    def reach(self, X: Data, n_jobs: int | None) -> Floats:
        """For each row, the mean over the trees of its leaf's class shares or values."""
        cells, (walkers, leaves) = self.encode(X), self.walkers(n_jobs)
        walks = len(cells) * len(walkers)

        def sums(part: Cells) -> Floats:
            if isinstance(part, np.ndarray):
                return np.asarray(self.kernels.sum_leaves(walkers, leaves, part))
            ends = (each.descend_sparse(part) for each in walkers)
            return reduce(np.add, map(Totals.dense, leaves, ends, strict=True))

        if walks < 2 * _MIN_WALKS_A_THREAD:
            return sums(cells) / len(walkers)
        # Rows that share a leaf of one tree take like paths down the others, which stay cached.
        order = np.argsort(descend(walkers[0], cells, n_jobs))
        means = np.empty((len(cells), leaves[0].width))

        def fill(rows: RowNumbers) -> None:
            means[rows] = sums(cells[rows]) / len(walkers)

        threads = min(thread_count(n_jobs), walks // _MIN_WALKS_A_THREAD)
        rounds = max(cells.nbytes // _BLOCK_BYTES, walks // _MAX_WALKS_A_BLOCK) // threads + 1
        map_on_threads(fill, np.array_split(order, min(rounds * threads, len(cells))), n_jobs)
        return means

    def predictions(self, reached: Floats) -> Array:
        return _outcomes.predictions(self.outcomes, reached)

    def probabilities(self, reached: Floats) -> Floats | ByOutput:
        return _outcomes.probabilities(self.outcomes, reached)

    def _walker_of(self, member: Member) -> tuple[Any, Totals]:
        tree = self.tree_of(member)
        estimates = tree.estimates
        return self.kernels.Walker(tree), estimates.where(estimates.by_entry(tree.is_leaf))

    def __reduce__(self) -> tuple[Any, ...]:
        return pickled_by_fields(self)
