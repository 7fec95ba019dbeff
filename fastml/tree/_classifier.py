"""What the three tree classifiers share."""

from dataclasses import replace

import numpy as np

from fastml._base.estimator.predictors import Classifier
from fastml._base.input.alignment import aligned
from fastml._base.input.classes import Classes
from fastml._base.input.targets import read_labels
from fastml._base.input.weights import ClassWeight, apply_class_weight, read_sample_weight
from fastml._base.types import Array, Data, Floats
from fastml.tree._columns import checked_cells
from fastml.tree._docstrings import documented
from fastml.tree._estimator import TreeEstimator
from fastml.tree._model import TreeModel
from fastml.tree._outcomes import Majority, check_one_output
from fastml.tree._rules import RuleSet
from fastml.tree._simplify import simplified
from fastml.tree._training import Samples

# Rules are simplified on at most this many of the training rows, and this many cells.
_KEPT_ROWS, _KEPT_CELLS = 50_000, 2_000_000


class TreeClassifier(TreeEstimator, Classifier[TreeModel]):
    class_weight: ClassWeight

    @documented
    def predict(self, X: Data) -> Array:
        """Predict the label of each row.

        Parameters
        ----------
        {X}

        Returns
        -------
        {predicted_labels}
        """
        model = self._snapshot()
        cells = model.encode(X)
        return model.labels(cells, model.descend(cells, self.n_jobs))

    @documented
    def predict_proba(self, X: Data) -> Floats:
        """Estimate the probability of each class for each row.

        Parameters
        ----------
        {X}

        Returns
        -------
        {probabilities}
        """
        model = self._snapshot()
        cells = model.encode(X)
        return model.shares(cells, model.descend(cells, self.n_jobs))

    @documented
    def predict_log_proba(self, X: Data) -> Floats:
        """Estimate the logarithm of each class's probability for each row.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes_)
            The logarithm of `predict_proba`.
        """
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    @documented
    def predict_with_proba(self, X: Data) -> tuple[Array, Floats]:
        """Do `predict` and `predict_proba` with one walk down the tree.

        Parameters
        ----------
        {X}

        Returns
        -------
        {predicted_labels}
        {probabilities}
        """
        model = self._snapshot()
        cells = model.encode(X)
        ends = model.descend(cells, self.n_jobs)
        return model.labels(cells, ends), model.shares(cells, ends)

    @property
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self.classes_)

    def _read_targets(
        self, y: Data, sample_weight: Data, rows: int
    ) -> tuple[Majority, Array, Floats | None]:
        labels = read_labels(y, rows)
        check_one_output(len(labels))
        classes, codes = Classes(labels[0].classes), labels[0].codes
        weights = read_sample_weight(sample_weight, rows)
        weights = apply_class_weight(self.class_weight, [classes], [codes], weights)
        return Majority(classes, np.arange(len(classes))), codes, weights

    def _simplified_rules(
        self, model: TreeModel, X: Data, y: Data, max_depth: int | None
    ) -> RuleSet:
        samples = model.samples
        if X is not None:
            X, y = aligned(X=X, y=y)
            model = self._with_unpruned(model, X, y)
            # The cost of a condition depends on every column's values, tested or not.
            cells = checked_cells(model.schema, model.schema.extended(X)[1])
            samples = Samples(cells, model.outcome.encode(y, len(cells)), None)
            samples = samples.take(samples.y >= 0)
        elif samples is None:
            raise ValueError(
                "Simplifying needs the training rows, which a saved model does not keep: "
                "call rules(simplify=True, X=X, y=y)"
            )
        tree = replace(model, tree=model.unpruned or model.tree).cut_at(max_depth).tree
        return simplified(tree, model.majority, model.schema, samples, self._rule_confidence())

    def _with_unpruned(self, model: TreeModel, X: Data, y: Data) -> TreeModel:
        return model

    def _rule_confidence(self) -> float:
        return 0.25


def sample_for_rules(samples: Samples) -> Samples:
    rows, width = samples.cells.shape
    return samples.sample(min(rows, _KEPT_ROWS, max(_KEPT_CELLS // width, 1000)))
