"""Choosing k by leaving each row out, with one search for every k."""

from abc import abstractmethod
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.estimator.predictors import accuracy, r_squared
from fastml._base.input.weights import ClassWeight
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.types import Data, Floats
from fastml.neighbors._classifier import NeighborClassifier
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._kneighbors import KNeighbors
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._regressor import NeighborRegressor
from fastml.neighbors._voting import Ballots, NeighborVoting, Weights


class ChoosingK(KNeighbors, NeighborVoting):
    max_neighbors: int
    n_neighbors_: int
    scores_: Floats

    @abstractmethod
    def _score_of(self, ballots: Ballots) -> float: ...

    def _usual_k(self) -> int:
        most = check_count("max_neighbors", self.max_neighbors)
        return getattr(self, "n_neighbors_", most)

    def _state(self) -> State:
        return super()._state() | {"n_neighbors": self.n_neighbors_, "scores": self.scores_}

    def _restore(self, state: State) -> None:
        super()._restore(state)
        self.n_neighbors_ = check_count("n_neighbors", state["n_neighbors"])
        self.scores_ = fields.array(state, "scores", np.float64, None)

    def _choose(self) -> None:
        others = self.n_samples_fit_ - self._n_left_out - 1
        most = min(self.max_neighbors, others)
        self.n_neighbors_, self.scores_ = 1, np.empty(0)
        if most < 1:
            return
        distances, rows = self.kneighbors(None, most)
        found = (
            Neighborhoods.of_matrices(distances[:, :k], rows[:, :k]) for k in range(1, most + 1)
        )
        self.scores_ = np.array([self._score_of(self._ballots(each)) for each in found])
        self.n_neighbors_ = int(self.scores_.argmax()) + 1


class KNeighborsClassifierCV(ChoosingK, NeighborClassifier):
    """A `KNeighborsClassifier` whose `fit` picks the k with the best leave-one-out accuracy.

    Parameters
    ----------
    max_neighbors : int, default=30
        Every k up to this is tried, as far as there are rows.
    weights, tie_break, class_weight, metric, p, metric_params, algorithm, leaf_size, scale, n_jobs
        As for `KNeighborsClassifier`.

    Attributes
    ----------
    scores_ : array
        `scores_[k - 1]` is the accuracy with k neighbours, weighted by sample and class weights.
    n_neighbors_ : int
        The least k with the best score. Rows added later by `partial_fit` do not change it.

    Examples
    --------
    >>> model = KNeighborsClassifierCV(3).fit([[0], [1], [2], [3], [4], [5]], list("aabaaa"))
    >>> model.scores_.round(2), model.n_neighbors_
    (array([0.67, 0.83, 0.83]), 2)
    """

    def __init__(
        self,
        max_neighbors: int = 30,
        *,
        weights: Weights = "uniform",
        tie_break: str = "first_class",
        class_weight: ClassWeight = None,
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: str | FaissIndex = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _learn(self, X: Data, y: Data, classes: Data, sample_weight: Data, adds: bool) -> None:
        super()._learn(X, y, classes, sample_weight, adds)
        if not adds:
            self._choose()

    def _score_of(self, ballots: Ballots) -> float:
        return accuracy(
            self._labels.decode(self._labels.codes), self._elect(ballots), self._row_weights
        )


class KNeighborsRegressorCV(ChoosingK, NeighborRegressor):
    """A `KNeighborsRegressor` whose `fit` picks the k with the best leave-one-out R².

    It has `max_neighbors`, `scores_` and `n_neighbors_` as `KNeighborsClassifierCV` does.
    """

    def __init__(
        self,
        max_neighbors: int = 30,
        *,
        weights: Weights = "uniform",
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: str | FaissIndex = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _learn(self, X: Data, y: Data, sample_weight: Data, adds: bool) -> None:
        super()._learn(X, y, sample_weight, adds)
        if not adds:
            self._choose()

    def _score_of(self, ballots: Ballots) -> float:
        return r_squared(self._targets, self._average(ballots), self._row_weights)
