"""The public methods that predict from leaves: those of one tree, or of a forest."""

from typing import Any, Protocol

import numpy as np

from fastml._base.estimator.base import FittedTable
from fastml._base.estimator.predictors import Classifier, Regressor
from fastml._base.types import Array, ByOutput, Data, Floats
from fastml.tree._docstrings import documented


class LeafModel(FittedTable, Protocol):
    def reach(self, X: Data, n_jobs: int | None) -> Any:
        """What the walk down gives, which only the next two methods read."""

    def predictions(self, reached: Any) -> Array: ...

    def probabilities(self, reached: Any) -> Floats | ByOutput: ...


class LeafClassifier[Fitted: LeafModel](Classifier[Fitted]):
    n_jobs: int | None

    @documented
    def predict(self, X: Data, check_input: bool = True) -> Array:
        """Predict the label of each row.

        Parameters
        ----------
        {X}
        {check_input}

        Returns
        -------
        {predicted_labels}
        """
        model = self._snapshot()
        return model.predictions(model.reach(X, self.n_jobs))

    @documented
    def predict_proba(self, X: Data, check_input: bool = True) -> Floats | ByOutput:
        """Estimate the probability of each class for each row.

        Parameters
        ----------
        {X}
        {check_input}

        Returns
        -------
        {probabilities}
        """
        model = self._snapshot()
        return model.probabilities(model.reach(X, self.n_jobs))

    @documented
    def predict_log_proba(self, X: Data) -> Floats | ByOutput:
        """Estimate the logarithm of each class's probability for each row.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes_), or a list of them
            The logarithm of `predict_proba`.
        """
        shares = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return list(map(np.log, shares)) if isinstance(shares, list) else np.log(shares)

    @documented
    def predict_with_proba(self, X: Data) -> tuple[Array, Floats | ByOutput]:
        """Do `predict` and `predict_proba` with one walk down.

        Parameters
        ----------
        {X}

        Returns
        -------
        {predicted_labels}
        {probabilities}
        """
        model = self._snapshot()
        reached = model.reach(X, self.n_jobs)
        return model.predictions(reached), model.probabilities(reached)

    @property
    def n_classes_(self) -> int | Array:
        """The number of classes; for several outputs, each one's."""
        counts = list(map(len, self._snapshot().classes_by_output))
        return np.array(counts) if len(counts) > 1 else counts[0]


class LeafRegressor[Fitted: LeafModel](Regressor[Fitted]):
    n_jobs: int | None

    @documented
    def predict(self, X: Data, check_input: bool = True) -> Floats:
        """Predict the target of each row.

        Parameters
        ----------
        {X}
        {check_input}

        Returns
        -------
        float64 ndarray of shape (n_samples,) or (n_samples, n_outputs_)
            The value of each row's leaf or, in a forest, the mean over its leaves.
        """
        model = self._snapshot()
        return model.predictions(model.reach(X, self.n_jobs))
