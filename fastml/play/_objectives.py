"""Finding objectives in a demonstration's memories, and weighing them."""

from collections.abc import Iterator

import numpy as np

from fastml._base.types import Array, Floats
from fastml._kernels import play as kernels


def slices_of(n_frames: int) -> Iterator[tuple[slice, int]]:
    """Murphy's slices of a movie, each with the number of orderings to draw from it."""
    yield slice(None), 50
    for tenth in range(10):
        yield slice(n_frames * tenth // 10, n_frames * (tenth + 1) // 10), 3
    for stride, count in (100, 10), (250, 10), (1000, 1):
        for offset in range(0, stride, stride // 10):
            yield slice(offset, None, stride), count


def find_orderings(memories: Array, seed: int) -> list[list[int]]:
    """Distinct lists of columns. `memories` has a row for each frame."""
    found = (
        tuple(ordering)
        for number, (frames, count) in enumerate(slices_of(len(memories)))
        for ordering in kernels.orderings(memories[frames], count, (seed + (number << 40)) % 2**64)
    )
    return [list(ordering) for ordering in dict.fromkeys(found) if ordering]


def values_of(memories: Array, ordering: list[int]) -> Array:
    """Each memory's bytes as one string, which compares as the ordering does."""
    return np.ascontiguousarray(memories[:, ordering]).view(f"S{len(ordering)}")[:, 0]


def ranks_of(memories: Array, ordering: list[int]) -> Floats:
    """Each memory's rank among the distinct values, as a share of their number."""
    distinct, ranks = np.unique(values_of(memories, ordering), return_inverse=True)
    return np.asarray(ranks / len(distinct))


def weight_of(ordering: list[int], memories: Array, shown: Array, aimless: Array) -> float:
    """Murphy's weight, the rise over the movie, times one for steadiness and one for skill.

    A byte that only flickers can rise through a few samples by luck, but is not steady. Skill is
    how much more often it prefers `shown` than `aimless`. Those are pairs of memories at equal
    times: the demonstration's, and those of idle or random play that left it a little earlier.
    """
    ranks = ranks_of(memories, ordering)
    if (rise := ranks[-1] - ranks[0]) <= 0:
        return 0
    steadiness = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]
    first, second = values_of(shown, ordering), values_of(aimless, ordering)
    skill = np.mean(first > second) - np.mean(first < second)
    return float(rise * max(steadiness, 0) ** 8 * max(skill, 0) ** 2)
