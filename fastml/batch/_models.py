"""What the batch functions ask of a model."""

from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np

from fastml._base.estimator.predictors import Classifier, Predictor
from fastml._base.input.classes import Classes
from fastml._base.input.tables import Table
from fastml._base.types import Array
from fastml._errors import InputError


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


def possible_labels(model: Predictor[Any]) -> list[list[Array]]:
    """For each output, its classes and any outlier label. A float stands for a regressor's."""
    by_output = [[each] for each in class_labels(model) or [np.zeros(1)] * model.n_outputs_]
    outliers = getattr(model, "outlier_label", None)
    if outliers is not None and not (isinstance(outliers, str) and outliers == "most_frequent"):
        given = outliers if np.ndim(outliers) else [outliers] * len(by_output)
        for labels, outlier in zip(by_output, given, strict=False):
            # A label that is unlike the classes is an error in `predict`, once a row needs it.
            with suppress(InputError):
                labels.append(Classes(labels[0]).as_fitted(outlier, "outlier_label"))
    return by_output


def allows_nan(model: Predictor[Any]) -> bool:
    """Trees take missing values, and so do some metrics."""
    return getattr(model, "effective_metric_", "gower") in ("gower", "nan_euclidean")


def as_rows(X: Any) -> Any:
    """A file of vectors has no names, and is matched by position without a warning."""
    return Table.by_position(X) if isinstance(X, np.ndarray) else X
