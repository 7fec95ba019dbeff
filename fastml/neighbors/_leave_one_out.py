"""Predicting some fitted rows from all the others, for every k at once."""

from collections.abc import Iterator, Sequence

from fastml._base.types import Array, Data, RowNumbers
from fastml.neighbors._classifier import KNeighborsClassifier
from fastml.neighbors._neighborhoods import Neighborhoods, first_kept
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
    is_other = model.rows.numbers_of(found) != row_numbers[:, None]
    distances, found = first_kept(distances, found, is_other, max(ks))
    for k in ks:
        nearest = Neighborhoods.of_matrices(distances[:, :k], found[:, :k])
        votes = Votes.of(nearest, estimator.weights, model.rows, estimator._vote_kernels)
        if isinstance(estimator, KNeighborsClassifier):
            yield model.voter.predict(votes, estimator.tie_break, ALL_ROWS)
        else:
            yield model.voter.predict(votes, all_rows_stand_in=True)
