"""What makes a forest a classifier or a regressor."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from fastml._base.persistence.fields import State
from fastml._base.types import Data, Floats
from fastml.ensemble import _saving
from fastml.ensemble._estimator import ForestEstimator
from fastml.ensemble._model import ForestModel
from fastml.tree._predictors import LeafClassifier, LeafRegressor
from fastml.tree._saving import restored_majorities, restored_values
from fastml.tree._targets import (
    ClassCriterion,
    Targets,
    ValueCriterion,
    class_criterion,
    read_classes,
    read_values,
    value_criterion,
)

type ForestClassWeight = (
    Literal["balanced", "balanced_subsample"]
    | Mapping[Any, float]
    | Sequence[Mapping[Any, float]]
    | None
)


class ForestClassifier(ForestEstimator, LeafClassifier[ForestModel]):
    criterion: ClassCriterion
    class_weight: ForestClassWeight

    @property
    def oob_decision_function_(self) -> Floats:
        """Each training row's probabilities by the trees that did not draw it, or else NaN."""
        shares = self._snapshot().probabilities(
            self._out_of_bag_estimates("oob_decision_function_")
        )
        if not isinstance(shares, list):
            return shares
        most = max(each.shape[1] for each in shares)
        return np.dstack([np.pad(each, [(0, 0), (0, most - each.shape[1])]) for each in shares])

    def _criterion(self) -> str:
        return class_criterion(self.criterion)

    def _balances_each_draw(self) -> bool:
        return self.class_weight == "balanced_subsample" and self.bootstrap

    def _read_targets(self, y: Data, sample_weight: Data, rows: int) -> Targets:
        targets, rule = read_classes(y, sample_weight, rows), self.class_weight
        if rule == "balanced_subsample":
            return targets if self.bootstrap else targets.weighed("balanced")
        return targets.weighed(rule)

    def _restore(self, state: State) -> ForestModel:
        return _saving.restored_model(state, restored_majorities(state), type(self).__name__)


class ForestRegressor(ForestEstimator, LeafRegressor[ForestModel]):
    criterion: ValueCriterion

    @property
    def oob_prediction_(self) -> Floats:
        """Each training row's prediction by the trees that did not draw it, or else NaN."""
        return self._snapshot().predictions(self._out_of_bag_estimates("oob_prediction_"))

    def _criterion(self) -> str:
        return value_criterion(self.criterion)

    def _read_targets(self, y: Data, sample_weight: Data, rows: int) -> Targets:
        return read_values(y, sample_weight, rows, self.criterion)

    def _restore(self, state: State) -> ForestModel:
        outcomes = restored_values(state, self.criterion)
        return _saving.restored_model(state, outcomes, type(self).__name__)
