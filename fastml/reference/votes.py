"""From neighbours to predictions. Each matrix has a line for each query, nearest row first."""

import numpy as np

from fastml._base.types import Array, Floats, RowNumbers


def inverse_distances(distances: Floats) -> Floats:
    """Weights in proportion to 1 / distance. Exact matches take all the weight."""
    least = distances[:, :1]
    # Any numerator gives the same shares. A power of two near the least distance cannot overflow.
    numerator = np.ldexp(0.5, np.frexp(least)[1])
    with np.errstate(divide="ignore", over="ignore"):
        return np.where(least == 0, distances == 0, numerator / distances)


def class_shares(
    neighbors: RowNumbers, weights: Floats | None, labels: Array, n_classes: int
) -> Floats:
    """A class's share of the votes is the mean of "is this neighbour of that class?"."""
    is_of_class = labels[:, None] == np.arange(n_classes)
    return average(neighbors, weights, is_of_class)


def elect(
    neighbors: RowNumbers,
    weights: Floats | None,
    labels: Array,
    n_classes: int,
    prefer_nearest: bool,
) -> Array:
    shares = class_shares(neighbors, weights, labels, n_classes)
    winners: Array = shares.argmax(axis=1)
    if prefer_nearest:
        for query, votes in enumerate(labels[neighbors]):
            winners[query] = votes[shares[query, votes].argmax()]
    return winners


def average(neighbors: RowNumbers, weights: Floats | None, targets: Array) -> Floats:
    if weights is None:
        weights = np.ones(neighbors.shape)
    sums, totals = np.zeros((len(neighbors), targets.shape[1])), np.zeros((len(neighbors), 1))
    for rank in range(neighbors.shape[1]):
        sums += weights[:, [rank]] * targets[neighbors[:, rank]]
        totals += weights[:, [rank]]
    return sums / totals
