"""What makes an estimator a classifier or a regressor: its score, and its tags."""

from abc import abstractmethod
from typing import Any

import numpy as np

from fastml._base.estimator.base import Estimator
from fastml._base.input.targets import Labels, check_alike, read_numbers
from fastml._base.input.weights import read_sample_weight, relative
from fastml._base.types import Array, Data, Floats


class Predictor(Estimator):
    _takes_many_outputs = True

    @abstractmethod
    def predict(self, X: Data) -> Array: ...

    def _n_outputs(self) -> int:
        return 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = self._takes_many_outputs
        return tags


class Classifier(Predictor):
    classes_: Any

    @abstractmethod
    def predict_proba(self, X: Data) -> Any: ...

    def _predict_with_proba(self, X: Data) -> tuple[Array, Any]:
        return self.predict(X), self.predict_proba(X)

    def _classes_by_output(self) -> list[Array]:
        return self.classes_ if isinstance(self.classes_, list) else [self.classes_]

    def _n_outputs(self) -> int:
        return len(self._classes_by_output())

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The share of rows predicted right; with several outputs, right in all of them."""
        predicted = self.predict(X)
        labels = Labels.encode(y, len(predicted))
        truth = labels.decode(labels.codes)
        _check_outputs(truth, predicted)
        check_alike(truth, predicted)
        return accuracy(truth, predicted, read_sample_weight(sample_weight, len(truth)))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags(multi_label=self._takes_many_outputs)
        return tags


class Regressor(Predictor):
    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """R², the coefficient of determination, averaged over the outputs."""
        predicted = self.predict(X)
        rows = len(predicted)
        truth, predicted = read_numbers(y, rows).reshape(rows, -1), predicted.reshape(rows, -1)
        _check_outputs(truth, predicted)
        return r_squared(truth, predicted, read_sample_weight(sample_weight, rows))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor"
        tags.regressor_tags = RegressorTags()
        return tags


def accuracy(truth: Array, predicted: Array, weights: Floats | None) -> float:
    is_right = (truth == predicted).reshape(len(truth), -1).all(axis=1)
    return float(np.average(is_right, weights=relative(weights)))


def r_squared(truth: Floats, predicted: Floats, weights: Floats | None) -> float:
    """Both have a column for each output."""
    weights = relative(weights)
    if len(truth) < 2:
        return np.nan

    # In units of the targets' spread, the squares neither overflow nor vanish.
    spread = np.ptp(truth, axis=0)
    unit = np.where(spread > 0, spread, 1)
    shifted = (truth - truth[0]) / unit
    centred = shifted - np.average(shifted, axis=0, weights=weights)
    variance = np.average(centred**2, axis=0, weights=weights)
    with np.errstate(all="ignore"):
        error = np.average(((truth - predicted) / unit) ** 2, axis=0, weights=weights)
        return float(np.where(variance > 0, 1 - error / variance, error == 0).mean())


def _check_outputs(truth: Array, predicted: Array) -> None:
    if truth.shape != predicted.shape:
        raise ValueError(f"y has {truth[0].size} outputs, but the model has {predicted[0].size}")
