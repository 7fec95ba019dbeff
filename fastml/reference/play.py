"""Murphy's orderings of a game's memory, and their vote."""

from collections.abc import Sequence

import numpy as np

from fastml._base.types import Array
from fastml.reference.draws import split_mix

_MAX_RATIO = 4


def orderings(memories: Array, count: int, seed: int) -> list[list[int]]:
    """Random lists of columns, by which no row of `memories` is below the one before it."""
    random, found = split_mix(seed), []
    for _ in range(count):
        ordering: list[int] = []
        # The changes from each row to the next, where the chosen columns stay equal.
        steps = np.diff(memories.astype(int), axis=0)
        while len(candidates := np.flatnonzero((steps > 0).any(0) & ~(steps < 0).any(0))):
            drawn = candidates[next(random) % len(candidates)]
            ordering.append(_finest(steps > 0, int(drawn), candidates.tolist()))
            steps = steps[steps[:, ordering[-1]] == 0]
        found.append(ordering)
    return found


def _finest(rises: Array, drawn: int, candidates: list[int]) -> int:
    """The drawn column, unless another rises whenever it does, and a few times as often at most."""
    counts = rises.sum(axis=0)
    covering = [each for each in candidates if rises[rises[:, drawn], each].all()]
    allowed = [each for each in covering if counts[each] <= _MAX_RATIO * counts[drawn]]
    return max([drawn, *allowed], key=counts.__getitem__)


def vote(
    objectives: Sequence[Sequence[int]], weights: Sequence[float], one: Array, other: Array
) -> float:
    """The weight of the objectives that prefer `one`, less that of those that prefer `other`."""
    pairs = ((one[list(each)].tolist(), other[list(each)].tolist()) for each in objectives)
    return float(np.dot(weights, [(first > second) - (first < second) for first, second in pairs]))
