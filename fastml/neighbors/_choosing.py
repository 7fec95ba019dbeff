"""Choosing k by leaving each row out, with one search for every k."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastml._base.input.weights import ClassWeight
from fastml._base.types import Data, Floats
from fastml.neighbors._classifier import KNeighborsClassifier
from fastml.neighbors._docstrings import documented
from fastml.neighbors._estimator import NeighborEstimator
from fastml.neighbors._faiss import Algorithm
from fastml.neighbors._metrics import MetricName, Scale
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._regressor import KNeighborsRegressor
from fastml.neighbors._voting import (
    TieBreak,
    Votes,
    Weights,
)


class ChoosingKMixin(NeighborEstimator):
    _k_parameter = "max_neighbors"

    max_neighbors: int
    weights: Weights

    @property
    def scores_(self) -> Floats:
        """`scores_[k - 1]` is the leave-one-out score with k neighbours."""
        scores = self._snapshot().scores
        assert scores is not None
        return scores

    @property
    def n_neighbors_(self) -> int:
        """The least k with the best score."""
        return self._snapshot().best_k

    def _with_scores(self, model: NeighborModel, score: Callable[[Votes], float]) -> NeighborModel:
        """`score` judges the votes for each row in the index. Later rows leave k as it is."""
        if model.scores is not None:
            return model
        rows, scores = model.rows, []
        if most := min(self.max_neighbors, rows.index.n_rows - 1):
            distances, found = rows.indexed().nearest_to(None, most, self.algorithm, self.n_jobs)
        for k in range(1, most + 1):
            nearest = Neighborhoods.of_matrices(distances[:, :k], found[:, :k])
            scores.append(score(Votes.of(nearest, self.weights, rows, self._vote_kernels)))
        return model._replace(scores=np.array(scores, float))


@documented
class KNeighborsClassifierCV(ChoosingKMixin, KNeighborsClassifier):
    """A `KNeighborsClassifier` whose `fit` picks the k with the best leave-one-out accuracy.

    Parameters
    ----------
    {max_neighbors}
    {weights}
    {tie_break}
    {class_weight}
    {search_parameters}

    Attributes
    ----------
    scores_ : ndarray
        `scores_[k - 1]` is the accuracy with k neighbours, weighted by sample and class weights.
    {n_neighbors_}
    {classes_}
    {target_attributes}
    {search_attributes}

    Examples
    --------
    >>> model = KNeighborsClassifierCV(3).fit([[0], [1], [2], [3], [4], [5]], list("aabaaa"))
    >>> model.scores_.round(2), model.n_neighbors_
    (array([0.67, 0.83, 0.83]), 2)
    """

    _saved_parts = ("labels", "scores")

    def __init__(
        self,
        max_neighbors: int = 30,
        *,
        weights: Weights = "uniform",
        tie_break: TieBreak = "first_class",
        class_weight: ClassWeight = None,
        metric: MetricName = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        scale: Scale = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _learn(
        self,
        earlier: NeighborModel | None,
        X: Data,
        y: Data,
        sample_weight: Data,
        classes: Data = None,
    ) -> NeighborModel:
        model = super()._learn(earlier, X, y, sample_weight, classes)
        return self._with_scores(model, lambda votes: model.voter.score(votes, self.tie_break))


@documented
class KNeighborsRegressorCV(ChoosingKMixin, KNeighborsRegressor):
    """A `KNeighborsRegressor` whose `fit` picks the k with the best leave-one-out R².

    Parameters
    ----------
    {max_neighbors}
    {weights}
    {search_parameters}

    Attributes
    ----------
    scores_ : ndarray
        `scores_[k - 1]` is R² with k neighbours, weighted by any sample weights.
    {n_neighbors_}
    {target_attributes}
    {search_attributes}

    Examples
    --------
    >>> KNeighborsRegressorCV(3).fit([[0], [1], [2], [3], [4]], [0, 1, 2, 3, 4]).n_neighbors_
    2
    """

    _saved_parts = ("targets", "scores")

    def __init__(
        self,
        max_neighbors: int = 30,
        *,
        weights: Weights = "uniform",
        metric: MetricName = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        scale: Scale = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _learn(
        self, earlier: NeighborModel | None, X: Data, y: Data, sample_weight: Data
    ) -> NeighborModel:
        model = super()._learn(earlier, X, y, sample_weight)
        return self._with_scores(model, model.voter.score)
