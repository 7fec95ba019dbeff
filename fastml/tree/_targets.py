"""Reading y and the weights, for a tree or a forest."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.input.targets import read_labels, read_numbers
from fastml._base.input.weights import ClassWeight, apply_class_weight, read_sample_weight
from fastml._base.types import Array, Data, Floats
from fastml.tree._outcomes import Majority, Outcomes, Value, majorities

type ClassCriterion = Literal["gini", "entropy", "log_loss"]
type ValueCriterion = Literal["squared_error", "friedman_mse", "absolute_error", "poisson"]


class Targets(NamedTuple):
    outcomes: Outcomes
    y: Array  # class codes or targets, with a column for each output
    weights: Floats | None

    def weighed(self, class_weight: ClassWeight, balances_rows: bool = False) -> Targets:
        """With `balances_rows`, "balanced" counts each class's rows, and not their weights."""
        classes, outputs = [each.classes for each in majorities(self.outcomes)], list(self.y.T)
        weights = apply_class_weight(class_weight, classes, outputs, self.weights, balances_rows)
        return self._replace(weights=weights)


def class_criterion(criterion: str) -> str:
    """As the kernels name it."""
    check_choice("criterion", criterion, get_args(ClassCriterion.__value__))
    return "gini" if criterion == "gini" else "entropy"


def value_criterion(criterion: str) -> str:
    """As the kernels name it."""
    check_choice("criterion", criterion, get_args(ValueCriterion.__value__))
    return criterion.replace("friedman_mse", "squared_error")


def read_classes(y: Data, sample_weight: Data, rows: int) -> Targets:
    labels = read_labels(y, rows)
    outcomes = tuple(Majority.of(each.classes) for each in labels)
    codes = np.column_stack([each.codes for each in labels])
    return Targets(outcomes, codes, read_sample_weight(sample_weight, rows))


def read_values(y: Data, sample_weight: Data, rows: int, criterion: str) -> Targets:
    targets = read_numbers(y, rows).reshape(rows, -1)
    if criterion == "poisson" and (targets.min() < 0 or not targets.any(axis=0).all()):
        raise ValueError("criterion='poisson' needs y of 0 or more, and not all 0")
    largest = np.abs(targets).max()
    if largest > 1e100 or 0 < largest < 1e-100:
        raise ValueError(f"y reaches {largest:g}, outside the limits 1e-100 to 1e100: rescale it")
    outcome = Value(has_absolute_loss=value_criterion(criterion) == "absolute_error")
    return Targets((outcome,) * targets.shape[1], targets, read_sample_weight(sample_weight, rows))
