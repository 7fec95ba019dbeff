"""How `fastml fit` chooses kNN's settings, and scores a model on rows that it has not seen."""

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fastml._base.estimator.predictors import Classifier
from fastml._base.estimator.scores import r_squared
from fastml._base.input.series import as_labels
from fastml._base.types import Array, Floats, RowNumbers

_MIN_ROWS, _FOLDS, _MAX_K = 5, 5, 30
# A tree of more rows than this gets one held-out part, and it and its training part are sampled.
_MAX_ROWS_FOR_FOLDS, _MAX_TRAINING_ROWS = 10_000, 100_000
# kNN leaves out as many rows as this many cells read allow, within these limits.
_CELLS_READ, _MIN_LEFT_OUT, _MAX_LEFT_OUT = 4e10, 500, 5000
_SCALED_METRICS = "minkowski", "euclidean", "sqeuclidean", "manhattan", "chebyshev", "l1", "l2"


@dataclass(frozen=True)
class Examples:
    X: pl.DataFrame
    y: pl.Series
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: RowNumbers) -> Examples:
        weights = None if self.weights is None else self.weights[rows]
        return Examples(self.X[rows], self.y[rows], weights)

    def fit(self, estimator: Any) -> Any:
        """A fitted copy of the estimator."""
        return copy(estimator).fit(self.X, self.y, self.weights)


class Estimate(NamedTuple):
    """Predictions for some rows, each by a model that had not seen it."""

    rows: RowNumbers
    predicted: Array
    method: str


def tune_knn(estimator: Any, data: Examples, fixed: Collection[str]) -> Estimate | None:
    """Set the scale and k that are best by leave-one-out, but for the `fixed` parameters.

    The best of many scores flatters, so each fifth of the rows is scored by the settings that the
    other rows chose.
    """
    from fastml.neighbors._leave_one_out import left_out_predictions

    others = (len(data) if data.weights is None else np.count_nonzero(data.weights)) - 1
    if "n_neighbors" in fixed:
        ks = [estimator.n_neighbors]
    else:
        ks = list(range(1, min(_MAX_K, others) + 1))
        # A table too small to choose from gets the nearest row's answer.
        estimator.n_neighbors = 1
    if others < _MIN_ROWS - 1 or not isinstance(ks[-1], int) or ks[-1] > others:
        return None
    may_scale = "scale" not in fixed and estimator.metric in _SCALED_METRICS
    scales = [None, "standard", "minmax"] if may_scale else [estimator.scale]

    count = int(np.clip(_CELLS_READ / (len(data) * data.X.width), _MIN_LEFT_OUT, _MAX_LEFT_OUT))
    rows = _shuffled(len(data))[:count]
    sample = data.take(rows)
    guesses: list[Array] = []
    for scale in scales:
        fitted = data.fit(copy(estimator).set_params(scale=scale))
        guesses += left_out_predictions(fitted, sample.X, rows, ks)
    predicted, truth = np.array(guesses), as_labels(sample.y)
    if isinstance(estimator, Classifier):
        losses = (predicted != truth).astype(float)
    else:
        losses = np.square((predicted - truth) / (np.abs(predicted).max() or 1))
    losses *= 1 if sample.weights is None else sample.weights

    best = int(losses.sum(axis=1).argmin())
    estimator.set_params(scale=scales[best // len(ks)], n_neighbors=ks[best % len(ks)])
    folds = np.arange(len(rows)) % _FOLDS
    chosen = np.array([losses[:, folds != fold].sum(axis=1).argmin() for fold in range(_FOLDS)])
    return Estimate(rows, predicted[chosen[folds], np.arange(len(rows))], "each left out in turn")


def held_out(estimator: Any, data: Examples) -> Estimate | None:
    """The default for a tree: cross-validation, or for a large table one fit to a sample."""
    if len(data) <= _MAX_ROWS_FOR_FOLDS:
        return cross_validated(estimator, data, _FOLDS) if len(data) >= _MIN_ROWS else None
    rows = _shuffled(len(data))[: _MAX_TRAINING_ROWS * _FOLDS // (_FOLDS - 1)]
    tested, trained = map(np.sort, np.split(rows, [len(rows) // _FOLDS]))
    predicted = data.take(trained).fit(estimator).predict(data.X[tested])
    return Estimate(tested, predicted, f"held out from a fit to {len(trained):,} others")


def cross_validated(
    estimator: Any, data: Examples, folds: int, fixed: Collection[str] | None = None
) -> Estimate:
    """With `fixed`, the estimator is kNN, and each fold chooses its other settings anew."""
    if folds > len(data):
        raise ValueError(f"--cv {folds} is more than the {len(data)} rows")
    parts, predicted = np.array_split(_shuffled(len(data)), folds), []
    for tested in parts:
        rest, model = data.take(np.delete(np.arange(len(data)), tested)), copy(estimator)
        if fixed is not None:
            tune_knn(model, rest, fixed)
        predicted.append(rest.fit(model).predict(data.X[tested]))
    method = f"by {folds}-fold cross-validation"
    return Estimate(np.concatenate(parts), np.concatenate(predicted), method)


def describe(estimate: Estimate, data: Examples, is_regression: bool) -> str:
    """The score, beside that of always guessing the commonest class or the mean."""
    sample = data.take(estimate.rows)
    truth, where = as_labels(sample.y), f"on {len(sample):,} rows, {estimate.method}"
    if not is_regression:
        weights = 1 if data.weights is None else pl.Series(data.weights)
        totals = data.y.to_frame("y").with_columns(weight=weights).group_by("y").sum()
        guess = totals.sort("weight", "y", descending=[True, False])["y"][0]
        accuracy = np.average(estimate.predicted == truth, weights=sample.weights)
        baseline = np.average((sample.y == guess).to_numpy(), weights=sample.weights)
        return f"Accuracy {accuracy:.2%} {where}. Always guessing {guess!r} gives {baseline:.2%}."
    truth, mean = truth.astype(float), np.average(as_labels(data.y).astype(float), 0, data.weights)
    ours, guessed = (
        f"R squared {r_squared(truth[:, None], each[:, None], sample.weights):z.3f} and a mean "
        f"absolute error of {np.average(np.abs(truth - each), weights=sample.weights):.6g}"
        for each in (estimate.predicted, np.full(len(truth), mean))
    )
    return f"{ours} {where}. Always guessing the mean gives {guessed}."


def _shuffled(count: int) -> RowNumbers:
    return np.random.default_rng(0).permutation(count)
