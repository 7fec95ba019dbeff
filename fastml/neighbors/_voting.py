"""What classifiers and regressors share: the rows' weights, and how much each vote weighs."""

from abc import abstractmethod
from collections.abc import Callable
from types import ModuleType
from typing import TypeAlias

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.estimator.predictors import Predictor
from fastml._base.growing import appended
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml._kernels import votes
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._search import NeighborSearch

Weights: TypeAlias = str | Callable[[Array], Array] | None
# The voters' rows, where each query's start, and their weights, or None if those are all equal.
Ballots: TypeAlias = tuple[RowNumbers, RowNumbers, Floats | None]


class NeighborVoting(NeighborSearch, Predictor):
    _votes: ModuleType = votes

    weights: Weights

    @abstractmethod
    def _neighborhoods(self, X: Data) -> Neighborhoods: ...

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_weights(self.metric)

    def _check_weights(self, metric: str) -> None:
        if not callable(self.weights):
            check_choice("weights", self.weights, ("uniform", "distance", None), " or a callable")
        if metric == "inner_product" and self.weights == "distance":
            raise ValueError(
                "weights='distance' needs distances of 0 or more, which metric='inner_product' "
                "does not give: pass a callable"
            )

    def _all_row_weights(self, weights: Floats | None, count: int, adds: bool) -> Floats | None:
        """Those of the fitted rows, once `count` rows with these have been kept."""
        if not adds or (weights is None and self._row_weights is None):
            return weights
        earlier = np.ones(self.n_samples_fit_) if self._row_weights is None else self._row_weights
        return appended(earlier, np.ones(count) if weights is None else weights)

    def _ballots(self, found: Neighborhoods) -> Ballots:
        self._check_weights(self._metric.name)
        weights = None
        if callable(self.weights):
            weights = self._votes.normalised(_call(self.weights, found), found.starts)
        elif self.weights == "distance":
            weights = self._votes.inverse_distances(found.distances, found.starts)
        elif self._metric.name == "gower":
            # A row that shares no known column with the query is infinitely far.
            weights = np.isfinite(found.distances).astype(float)
        if self._row_weights is not None:
            # The floor keeps the product of two small weights from vanishing.
            of_rows = self._votes.normalised(self._row_weights[found.rows], found.starts)
            of_rows = of_rows.clip(1e-300) * (1 if weights is None else weights)
            weights = self._votes.normalised(of_rows, found.starts)
        return found.rows, found.starts, weights

    def _ballot_of_all_rows(self) -> Ballots:
        rows, starts = np.arange(self.n_samples_fit_), np.array([0, self.n_samples_fit_])
        weights = self._row_weights
        return rows, starts, None if weights is None else self._votes.normalised(weights, starts)


def _call(function: Callable[[Array], Array], found: Neighborhoods) -> Floats:
    distances = found.by_query(found.distances)
    with np.errstate(divide="ignore", invalid="ignore"):
        returned = function(distances)
    if found.k:
        shape, is_right = np.shape(returned), np.shape(returned) == distances.shape
    else:
        lengths = [np.size(each) for each in np.atleast_1d(returned)]
        shape, is_right = (len(lengths),), lengths == np.diff(found.starts).tolist()
    if not is_right:
        raise ValueError(
            f"weights returned the shape {shape} for distances of shape {distances.shape}, "
            "but must give a weight for each distance"
        )
    weights = np.array(returned if found.k else np.hstack([*returned]), np.float64).ravel()

    may_vote = np.isfinite(found.distances)
    weights[~may_vote] = 0
    queries, count = found.queries(), len(distances)
    has_voter, has_vote = (
        np.bincount(queries, each, count) > 0 for each in (may_vote, weights > 0)
    )
    for bad, problem in (
        (queries[~(weights >= 0)], "a negative weight or NaN"),
        (np.flatnonzero(has_voter & ~has_vote), "zero for every neighbour"),
    ):
        if len(bad):
            raise ValueError(f"weights returned {problem} for row {bad[0]} of X")
    return weights
