"""From neighbours to predictions.

Query i has the entries from starts[i] to starts[i + 1], nearest row first. A query without a vote
gets NaN, or the class -1. The class of a row is `ranks[labels[row]]`.
"""

import numpy as np

from fastml._base.types import Array, Floats, RowNumbers


def inverse_distances(distances: Floats, starts: RowNumbers) -> Floats:
    """Weights in proportion to 1 / distance. Exact matches take all the weight."""
    least = distances[starts[query_of_each(starts)]]
    # Any numerator gives the same shares. A power of two near the least distance cannot overflow.
    numerator = np.ldexp(0.5, np.frexp(least)[1])
    with np.errstate(divide="ignore", over="ignore"):
        return np.where(least == 0, distances == 0, numerator / distances)


def normalised(weights: Floats, starts: RowNumbers) -> Floats:
    """Scaled below 1 for each query. Infinite weights share the whole vote."""
    queries, most = query_of_each(starts), np.zeros(len(starts))
    np.maximum.at(most, queries, weights)
    scaled = np.ldexp(weights, -np.frexp(most)[1][queries])
    return np.where(np.isinf(most)[queries], np.isinf(weights), scaled)


def class_shares(
    rows: RowNumbers, starts: RowNumbers, weights: Floats | None, labels: Array, ranks: Array
) -> Floats:
    """A class's share of the votes is the mean of "is this neighbour of that class?"."""
    is_of_class = ranks[labels][:, None] == np.arange(len(ranks))
    return average(rows, starts, weights, is_of_class)


def majority(
    rows: RowNumbers,
    starts: RowNumbers,
    weights: Floats | None,
    labels: Array,
    ranks: Array,
    prefer_nearest: bool,
) -> Array:
    winners = np.full(len(starts) - 1, -1)
    for query, shares in enumerate(class_shares(rows, starts, weights, labels, ranks)):
        if not np.isnan(shares).any():
            votes = ranks[labels[rows[starts[query] : starts[query + 1]]]]
            winners[query] = votes[shares[votes].argmax()] if prefer_nearest else shares.argmax()
    return winners


def average(rows: RowNumbers, starts: RowNumbers, weights: Floats | None, targets: Array) -> Floats:
    weights = np.ones(len(rows)) if weights is None else weights
    sums, totals = np.zeros((len(starts) - 1, targets.shape[1])), np.zeros((len(starts) - 1, 1))
    np.add.at(sums, query_of_each(starts), weights[:, None] * targets[rows])
    np.add.at(totals, query_of_each(starts), weights[:, None])
    with np.errstate(invalid="ignore"):
        return sums / totals


def query_of_each(starts: RowNumbers) -> RowNumbers:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))
