"""The recommender's scores by definition: add up every list, and sort."""

import numpy as np

from fastml._base.types import Array, Floats
from fastml.recommend._ranking import Ranking
from fastml.recommend._sparse import Sparse
from fastml.recommend._target_tree import TargetTree


def add_rows(lists: Sparse, rows: Array, weights: Floats, sums: Floats) -> None:
    for row, weight in zip(rows, weights, strict=True):
        targets, values = lists.row(row)
        sums[targets] += weight * values


def best_targets(
    profiles: Sparse,
    excluded: Sparse,
    ranking: Ranking,
    tree: TargetTree | None,
    n: int,
    budget: int,
    credit: int,
) -> tuple[Array, Floats, int, int]:
    """It uses no tree and counts no work."""
    count = len(profiles.starts) - 1
    best, best_scores = np.full((count, n), -1), np.zeros((count, n))
    for row in range(count):
        scores = np.zeros(len(ranking.factors))
        add_rows(ranking.lists, *profiles.row(row), scores)
        scores *= ranking.factors
        scores[excluded.row(row)[0]] = 0
        order = np.lexsort((ranking.precedence, -scores))[: min(n, np.count_nonzero(scores))]
        best[row, : len(order)], best_scores[row, : len(order)] = order, scores[order]
    return best, best_scores, 0, 0
