"""What makes an estimator a classifier or a regressor: its score, and its tags."""

from abc import abstractmethod
from copy import copy
from functools import reduce
from typing import Any

import numpy as np

from fastml._base.estimator.base import Estimator, FittedTable
from fastml._base.estimator.docstrings import COMMON_ENTRIES, with_entries
from fastml._base.estimator.scores import accuracy, r_squared
from fastml._base.input.alignment import aligned
from fastml._base.input.targets import check_outputs, read_labels, read_numbers
from fastml._base.input.weights import read_sample_weight
from fastml._base.types import Array, ByOutput, Data, Floats

_documented = with_entries(COMMON_ENTRIES)


class Predictor[Fitted: FittedTable](Estimator[Fitted]):
    _takes_many_outputs = True

    @abstractmethod
    def predict(self, X: Data) -> Array: ...

    @property
    def n_outputs_(self) -> int:
        """The number of columns of y."""
        return self._snapshot().n_outputs

    @property
    def target_name_(self) -> str | None:
        """The name of y, if it was one column and had a name."""
        names = self._snapshot().output_names or ()
        return names[0] if len(names) == 1 and isinstance(names[0], str) else None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = self._takes_many_outputs
        return tags


class Classifier[Fitted: FittedTable](Predictor[Fitted]):
    _estimator_type = "classifier"  # for tools that do not read tags

    @property
    def classes_(self) -> Array | ByOutput:
        """The sorted labels; for several outputs, a list of each one's."""
        classes = [each.sorted for each in self._snapshot().classes_by_output]
        return classes if len(classes) > 1 else classes[0]

    @abstractmethod
    def predict_with_proba(self, X: Data) -> tuple[Array, Floats | ByOutput]: ...

    @_documented
    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Measure the accuracy on labelled rows.

        Parameters
        ----------
        {X}
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The true labels.
        {sample_weight}

        Returns
        -------
        float
            The share of rows predicted right; with several outputs, right in all of them.
        """
        X, y, sample_weight = aligned(X=X, y=y, sample_weight=sample_weight)
        model = copy(self)  # which keeps one state while another thread fits
        predicted, fitted = model.predict(X), model._snapshot()
        rows = len(predicted)
        labels = read_labels(y, rows, fitted.output_names)
        check_outputs(len(labels), fitted.n_outputs)
        outputs = zip(labels, fitted.classes_by_output, predicted.reshape(rows, -1).T, strict=True)
        are_right = [classes.are_predicted(*truth, guesses) for truth, classes, guesses in outputs]
        return accuracy(reduce(np.logical_and, are_right), read_sample_weight(sample_weight, rows))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags(multi_label=self._takes_many_outputs)
        return tags


class Regressor[Fitted: FittedTable](Predictor[Fitted]):
    _estimator_type = "regressor"

    @_documented
    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Measure R², the coefficient of determination.

        Parameters
        ----------
        {X}
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The true targets.
        {sample_weight}

        Returns
        -------
        float
            R², averaged over the outputs. It is 1 at best, and NaN for a single row.
        """
        X, y, sample_weight = aligned(X=X, y=y, sample_weight=sample_weight)
        model = copy(self)  # which keeps one state while another thread fits
        predicted, fitted = model.predict(X), model._snapshot()
        rows = len(predicted)
        truth = read_numbers(y, rows, fitted.output_names).reshape(rows, -1)
        check_outputs(truth.shape[1], fitted.n_outputs)
        weights = read_sample_weight(sample_weight, rows)
        return r_squared(truth, predicted.reshape(rows, -1), weights)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor"
        tags.regressor_tags = RegressorTags()
        return tags
