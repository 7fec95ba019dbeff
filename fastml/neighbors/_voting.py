"""What the classifier and the regressor share: how much each neighbour's vote weighs."""

from collections.abc import Callable
from types import ModuleType
from typing import TypeAlias

import numpy as np

from fastml import _votes
from fastml._base.parameters import check_choice
from fastml._base.types import Data, Floats, RowNumbers
from fastml._base.weights import scaled_below_one
from fastml.neighbors._search import NeighborSearch

Weights: TypeAlias = str | Callable[[Floats], Floats] | None


class NeighborVoting(NeighborSearch):
    _votes: ModuleType = _votes

    weights: Weights
    _row_weights: Floats | None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_weights()

    def _check_weights(self) -> None:
        if not callable(self.weights):
            check_choice("weights", self.weights, ("uniform", "distance", None), " or a callable")

    def _voters(self, X: Data) -> tuple[RowNumbers, Floats | None]:
        """Each query's neighbours and their weights, or None if those are all equal."""
        self._check_weights()
        distances, neighbors = self.kneighbors(X)
        weights = None
        if callable(self.weights):
            weights = _call(self.weights, distances)
        elif self.weights == "distance":
            weights = self._votes.inverse_distances(distances)
        if self._row_weights is None:
            return neighbors, weights
        of_rows = self._row_weights[neighbors]
        return neighbors, scaled_below_one(of_rows if weights is None else of_rows * weights)


def _call(function: Callable[[Floats], Floats], distances: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        weights = np.array(function(distances), np.float64, order="C")
    if weights.shape != distances.shape:
        raise ValueError(
            f"weights returned the shape {weights.shape} for distances of shape {distances.shape}"
        )
    for is_bad, problem in (
        (~(weights >= 0).all(axis=1), "a negative weight or NaN"),
        (~weights.any(axis=1), "zero for every neighbour"),
    ):
        if is_bad.any():
            raise ValueError(f"weights returned {problem} for row {np.argmax(is_bad)} of X")
    # As with weights="distance", neighbours of infinite weight share the whole vote.
    is_infinite = np.isinf(weights)
    return scaled_below_one(np.where(is_infinite.any(axis=1, keepdims=True), is_infinite, weights))
