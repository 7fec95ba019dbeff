"""Scoring a forest on its training rows, each by the trees that did not draw it."""

from collections.abc import Callable
from dataclasses import replace
from itertools import batched
from typing import Any

import numpy as np

from fastml._base.errors import warn
from fastml._base.estimator.scores import accuracy, r_squared
from fastml._base.input.classes import side_by_side
from fastml._base.runtime import map_on_threads, thread_count
from fastml._base.types import Array, Cells, Floats, RowNumbers
from fastml.ensemble._bootstrap import Bootstrap
from fastml.ensemble._model import ForestModel
from fastml.tree._descending import descend
from fastml.tree._outcomes import majorities
from fastml.tree._training import TrainingSet

type Metric = Callable[[Array, Array], Any]


def scored(
    model: ForestModel,
    training: TrainingSet,
    bootstrap: Bootstrap,
    metric: Metric | None,
    n_jobs: int | None,
) -> ForestModel:
    """With its out-of-bag estimates and score: `metric(y, predicted)`, or accuracy or R²."""
    cells = training.samples.cells if training.kept is None else model.encode(training.table)
    estimates = _estimates(model, cells, bootstrap, n_jobs)
    is_scored = ~np.isnan(estimates[:, 0])
    if not is_scored.all():
        warn(
            f"Some inputs do not have OOB scores: {np.count_nonzero(~is_scored):,} rows were drawn "
            "for every tree, and are left out of oob_score_. Use more trees"
        )
    truth, predicted = training.targets.y[is_scored], model.predictions(estimates[is_scored])
    if classifiers := majorities(model.outcomes):
        pairs = zip(classifiers, truth.T, strict=True)
        truth = side_by_side([each.classes.labels[codes] for each, codes in pairs])
    if not is_scored.any():
        score = np.nan
    elif metric:
        score = float(metric(truth.reshape(predicted.shape), predicted))
    elif classifiers:
        score = accuracy((truth == predicted.reshape(truth.shape)).all(axis=1), None)
    else:
        score = r_squared(truth, predicted.reshape(truth.shape), None)
    # Making the walkers again at the first prediction keeps a fitted forest small.
    return replace(model, oob_score=score, oob_estimates=estimates)


def _estimates(
    model: ForestModel, cells: Cells, bootstrap: Bootstrap, n_jobs: int | None
) -> Floats:
    """NaN for a row that every tree drew."""
    walkers, leaves = model.walkers(n_jobs)

    def left_out_of(i: int) -> tuple[RowNumbers, Floats]:
        rows = np.flatnonzero(bootstrap.counts_in_x(model.members[i].seed) == 0)
        return rows, leaves[i].dense(descend(walkers[i], cells, 1)[rows])

    sums, counts = np.zeros((len(cells), leaves[0].width)), np.zeros((len(cells), 1))
    for batch in batched(range(len(walkers)), 2 * thread_count(n_jobs), strict=False):
        for rows, estimates in map_on_threads(left_out_of, batch, n_jobs):
            sums[rows] += estimates
            counts[rows] += 1
    return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)
