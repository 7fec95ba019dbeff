"""Predicting some fitted rows from all the others, for every k at once."""

from collections.abc import Iterator, Sequence

import numpy as np

from fastml._base.types import Array, Data, RowNumbers
from fastml.neighbors._classifier import KNeighborsClassifier
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._regressor import KNeighborsRegressor
from fastml.neighbors._voting import ALL_ROWS, Votes


def left_out_predictions(
    estimator: KNeighborsClassifier | KNeighborsRegressor,
    X: Data,
    row_numbers: RowNumbers,
    ks: Sequence[int],
) -> Iterator[Array]:
    """For each k, what `predict(None)` would say of the fitted rows X, from one search."""
    model = estimator._snapshot()
    distances, found = model.rows.nearest(X, max(ks) + 1, estimator.algorithm, estimator.n_jobs)
    # Each row itself goes last, where no k reaches it.
    is_self = model.rows.numbers_of(found) == row_numbers[:, None]
    order = np.argsort(is_self, axis=1, kind="stable")
    distances, found = np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)
    for k in ks:
        nearest = Neighborhoods.of_matrices(distances[:, :k], found[:, :k])
        votes = Votes.of(nearest, estimator.weights, model.rows, estimator._vote_kernels)
        if isinstance(estimator, KNeighborsClassifier):
            yield model.voter.predict(votes, estimator.tie_break, ALL_ROWS)
        else:
            yield model.voter.predict(votes, all_rows_stand_in=True)
