"""The fitted state of every neighbour estimator."""

from typing import Any, NamedTuple

from fastml._base.input.classes import Classes
from fastml._base.input.schema import Schema
from fastml._base.input.tables import Names
from fastml._base.types import Floats
from fastml.neighbors._rows import FittedRows


class NeighborModel(NamedTuple):
    rows: FittedRows
    # A classifier's ClassVoter or a regressor's MeanVoter.
    voter: Any = None
    output_names: Names | None = None
    # If k was chosen: the leave-one-out score of each k from 1.
    scores: Floats | None = None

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
