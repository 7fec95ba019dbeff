"""The fitted state of every neighbour estimator."""

from typing import Any, NamedTuple

from fastml._base.input.classes import Classes
from fastml._base.input.schema import Schema
from fastml._base.input.tables import Names
from fastml._base.runtime import thread_count
from fastml._base.types import Data, Floats
from fastml.neighbors._rows import FittedRows
from fastml.neighbors._selecting import compacted, needs_compacting, without
from fastml.neighbors._voting import ClassVoter


class NeighborModel(NamedTuple):
    rows: FittedRows
    # A classifier's ClassVoter, a regressor's MeanVoter, or the Densities of outlier factors.
    voter: Any = None
    output_names: Names | None = None
    # If k was chosen: the leave-one-out score of each k from 1.
    scores: Floats | None = None

    def without(self, chosen: Data) -> NeighborModel:
        rows, positions = without(self.rows, chosen)
        voter = self.voter.without(positions) if isinstance(self.voter, ClassVoter) else self.voter
        return self._replace(rows=rows, voter=voter)

    @property
    def needs_compacting(self) -> bool:
        is_emptied = isinstance(self.voter, ClassVoter) and self.voter.has_emptied_class
        return is_emptied or needs_compacting(self.rows)

    def compacted(self, n_jobs: int | None) -> NeighborModel:
        """With nothing left of the removed rows."""
        if not self.rows.removals:
            return self
        kept = self.rows.searched_positions()
        rows = compacted(self.rows, kept, thread_count(n_jobs))
        return self._replace(rows=rows, voter=self.voter and self.voter.take(kept))

    def __reduce__(self) -> tuple[Any, ...]:
        return NeighborModel, tuple(self.compacted(None))

    @property
    def schema(self) -> Schema:
        return self.rows.schema

    @property
    def n_outputs(self) -> int:
        return int(self.voter.n_outputs)

    @property
    def classes_by_output(self) -> list[Classes]:
        return list(self.voter.classes)

    @property
    def best_k(self) -> int:
        """The least k with the best score."""
        return int(self.scores.argmax()) + 1 if self.scores is not None and len(self.scores) else 1
