"""The tree of boxes: when it is chosen, how little it reads, and how much it holds."""

import numpy as np
import pytest

from fastml import NearestNeighbors
from tests.neighbors import tracing
from tests.neighbors.problems import assert_same, gaussian


def one_hot_table(random, rows):
    """Three numeric columns, and two of categories, one-hot."""
    categories = [np.eye(count)[random.integers(0, count, rows)] for count in (4, 20)]
    return np.hstack([gaussian(random, (rows, 3)), *categories]).astype(np.float32)


@pytest.mark.parametrize(
    "options",
    [{}, {"metric": "manhattan"}, {"metric": "gower"}, {"metric": "cosine"}, {"scale": "minmax"}],
    ids=str,
)
def test_a_one_hot_table_gets_a_tree_that_reads_little(options):
    rows, queries = np.split(one_hot_table(np.random.default_rng(0), 40_200), [40_000])
    model = NearestNeighbors(**options).fit(rows)
    found, trace = tracing.nearest(model, queries, 5)
    assert model.algorithm_ == "kd_tree"
    assert trace.rows_screened < 0.03 * len(rows) * len(queries)
    assert model.nbytes_ < 1.5 * rows.nbytes
    brute = NearestNeighbors(algorithm="brute", **options).fit(rows)
    assert_same(found, brute.kneighbors(queries))


@pytest.mark.parametrize("columns", [30, 50, 64, 80, 95])
def test_leaves_in_which_every_column_varies_keep_to_the_memory_limit(columns):
    random = np.random.default_rng(0)
    plane = (gaussian(random, (20_000, 2)) @ gaussian(random, (2, columns))).astype(np.float32)
    tree = NearestNeighbors(algorithm="kd_tree").fit(plane)
    assert tree.nbytes_ <= 1.5 * plane.nbytes + 16 * len(plane)
    expected = NearestNeighbors(algorithm="brute").fit(plane).kneighbors(plane[:200] + 0.01)
    assert_same(tree.kneighbors(plane[:200] + 0.01), expected)


@pytest.mark.parametrize("columns", [1, 2, 3, 8])
def test_a_tree_of_few_columns_adds_under_four_bytes_a_value(columns):
    rows = gaussian(np.random.default_rng(0), (50_000, columns))
    model = NearestNeighbors(algorithm="kd_tree").fit(rows)
    assert model.nbytes_ <= rows.nbytes + 4 * rows.size + 5 * len(rows)


def each_twice_the_last(random, shape):
    """A cut at the mean parts only a few rows from the rest."""
    return 2.0 ** random.uniform(-900, 900, shape)


def one_row_apart(random, shape):
    """No sample shows a column that varies, and the copies differ in the sign of a zero."""
    rows = np.copysign(np.zeros(shape), gaussian(random, shape))
    rows[-1] = 1
    return rows


def lone_ones(random, shape):
    return np.eye(shape[1])[random.integers(0, shape[1], shape[0])] * random.random((shape[0], 1))


@pytest.mark.parametrize(
    ("kind", "columns"), [(each_twice_the_last, 2), (one_row_apart, 30), (lone_ones, 300)]
)
def test_rows_that_defeat_a_cut_at_the_mean(kind, columns):
    rows = kind(np.random.default_rng(0), (20_000, columns))
    tree, scan = (NearestNeighbors(algorithm=each).fit(rows) for each in ("kd_tree", "brute"))
    assert_same(tree.kneighbors(rows[-20:]), scan.kneighbors(rows[-20:]))
    assert tree.nbytes_ < 2.5 * rows.nbytes


@pytest.mark.parametrize("k", [1, 16, 17, 33, 65, 200, 3000])
def test_every_way_of_keeping_the_best(library, k):
    rows, queries = np.split(gaussian(np.random.default_rng(k), (4010, 6)), [4000])
    tree, scan = (
        library.NearestNeighbors(k, algorithm=each).fit(rows) for each in ("kd_tree", "brute")
    )
    assert_same(tree.kneighbors(queries), scan.kneighbors(queries))


def test_the_tree_does_not_depend_on_the_threads():
    rows = one_hot_table(np.random.default_rng(0), 150_000)
    results = [
        tracing.nearest(NearestNeighbors(n_jobs=n_jobs).fit(rows), rows[:300], 5)
        for n_jobs in (1, 2, 7)
    ]
    for found, trace in results[1:]:
        assert_same(found, results[0][0])
        assert trace.rows_screened == results[0][1].rows_screened
