"""Native indexes that share their storage and differ in their columns' weights."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fastml._base.runtime import tier
from fastml._kernels.native import Index
from tests.neighbors.problems import assert_same
from tests.neighbors.test_projection import N_COLUMNS, N_QUERIES, N_ROWS, line


def index_of(rows, weights, algorithm="brute"):
    return Index(rows, "euclidean", 2, weights, None, algorithm, None, tier(), 2)


@pytest.mark.parametrize(("algorithm", "columns"), [("brute", 20), ("kd_tree", 3)])
def test_each_index_keeps_its_weights_and_outlives_the_others(algorithm, columns):
    random = np.random.default_rng(0)
    rows, queries = random.random((3000, columns)), random.random((100, columns))
    weights = [np.ones(columns), *random.uniform(1 / 3, 3, (2, columns))]
    indexes = [index_of(rows, weights[0], algorithm)]
    for each in weights[1:]:
        indexes.append(indexes[-1].reweighed(each, 3))
    assert np.shares_memory(indexes[0].stored_rows()[0], indexes[-1].stored_rows()[0])
    for each in weights:
        assert_same(
            indexes.pop(0).nearest(queries, 5, 2), index_of(rows, each).nearest(queries, 5, 2)
        )


@pytest.mark.parametrize("maker", [0, 1], ids=["made by the first", "made by the reweighed"])
def test_a_projection_serves_other_weights_once_its_maker_is_freed(maker):
    rows, queries = np.split(
        line(np.random.default_rng(0), (N_ROWS + N_QUERIES, N_COLUMNS)), [N_ROWS]
    )
    # Distances shrink to a hundredth, so a bound that missed the distortion would lose rows.
    weights = [np.ones(N_COLUMNS), np.full(N_COLUMNS, 0.01)]
    indexes = [index_of(rows, weights[0])]
    indexes.append(indexes[0].reweighed(weights[1], 100))
    size = indexes[0].nbytes
    indexes.pop(maker).nearest(queries, 5, 2)
    (survivor,), fresh = indexes, index_of(rows, weights[1 - maker])
    assert survivor.nbytes > size
    radius = np.median(fresh.nearest(queries[:50], 300, 2)[0][:, -1])
    assert_same(survivor.nearest(queries[:50], 5, 2), fresh.nearest(queries[:50], 5, 2))
    assert_same(survivor.within(queries[:50], radius, 2), fresh.within(queries[:50], radius, 2))


def test_threads_with_their_own_weights_share_one_projection():
    random = np.random.default_rng(0)
    rows, queries = np.split(line(random, (N_ROWS + N_QUERIES, N_COLUMNS)), [N_ROWS])
    weights = random.uniform(0.8, 1.25, (3, N_COLUMNS))
    first = index_of(rows, np.ones(N_COLUMNS))
    size = first.nbytes
    with ThreadPoolExecutor(3) as pool:
        found = list(
            pool.map(lambda each: first.reweighed(each, 1.25).nearest(queries, 5, 1), weights)
        )
    assert first.nbytes > size
    for each, result in zip(weights, found, strict=True):
        assert_same(
            [part[:50] for part in result], index_of(rows, each).nearest(queries[:50], 5, 2)
        )


@pytest.mark.parametrize(
    ("first", "weights", "distortion", "message"),
    [
        (None, [1, 1], 1, "without weights"),
        ([1, 1], [], 1, "each column"),
        ([1, 1], [1], 1, "each column"),
        ([1, 1], [1, -1], 1, "each column"),
        ([1, 1], [1, 1], 0.5, "distortion"),
        ([1, 1], [1, 1], np.nan, "distortion"),
    ],
)
def test_bad_weights_are_refused(first, weights, distortion, message):
    index = index_of(np.eye(2), first and np.array(first, float))
    with pytest.raises(ValueError, match=message):
        index.reweighed(np.array(weights, float), distortion)
