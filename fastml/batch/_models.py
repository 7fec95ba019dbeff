"""What the batch functions ask of a model."""

from copy import copy
from typing import Any

from fastml._base.estimator.predictors import Classifier, Predictor
from fastml._base.types import Array


def frozen_predictor(model: Any) -> Predictor[Any]:
    """A shallow copy, which gives every batch the same answers even if the model is fitted anew."""
    if not isinstance(model, Predictor):
        raise TypeError(f"a fastml classifier or regressor is needed, not a {type(model).__name__}")
    frozen = copy(model)
    _ = frozen.schema_  # raises NotFittedError
    return frozen


def class_labels(model: Predictor[Any]) -> list[Array]:
    """For each output. A regressor has none."""
    if not isinstance(model, Classifier):
        return []
    return list(model.classes_) if model.n_outputs_ > 1 else [model.classes_]
