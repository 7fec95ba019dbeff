"""Every metric and algorithm against the reference, against SciPy, and against each other."""

import os
import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from fastml import NearestNeighbors, reference
from fastml._kernels import native
from tests.neighbors.problems import (
    INTEGER_KINDS,
    METRICS,
    REAL_KINDS,
    algorithms_for,
    assert_agrees,
    assert_same,
    problems,
    suited,
)

each_metric = pytest.mark.parametrize(
    "options", METRICS, ids=lambda o: "-".join(map(str, o.values()))
)
some_examples = settings(max_examples=settings().max_examples // 10)
any_problem = problems(REAL_KINDS + INTEGER_KINDS)


@each_metric
@some_examples
@given(problem=any_problem)
def test_agrees_with_the_reference(options, problem):
    rows, queries = suited(problem, options)
    result = NearestNeighbors(problem.k, **options).fit(rows).kneighbors(queries)
    plain = reference.NearestNeighbors(len(rows), **options).fit(rows)
    # The sums of these two cancel, so their error follows the lengths and not the result.
    largest = [float(np.abs(each, dtype=float).max()) for each in (rows, queries)]
    unit = {"cosine": 1, "inner_product": largest[0] * largest[1] * rows.shape[1]}
    assert_agrees(result, plain.kneighbors(queries), 1e-12 * unit.get(options["metric"], 0))


@each_metric
@some_examples
@given(problem=any_problem)
def test_no_algorithm_tier_batch_or_pickle_changes_a_bit(options, problem):
    rows, queries = suited(problem, options)
    # Asking for every row leaves a screen nothing to dismiss.
    everything = NearestNeighbors(len(rows), n_jobs=1, **options).fit(rows).kneighbors(queries)
    expected = [part[:, : problem.k] for part in everything]
    radius = np.nan_to_num(expected[0][0, -1], posinf=1)
    is_within = everything[0] <= radius
    for tier in native.supported_tiers():
        for algorithm in algorithms_for(options):
            with mock.patch.dict(os.environ, FASTML_ISA=tier):
                model = NearestNeighbors(problem.k, algorithm=algorithm, n_jobs=3, **options)
                assert_same(model.fit(rows).kneighbors(queries), expected)
            assert_same(model.kneighbors(queries[:1]), [part[:1] for part in expected])
            within = model.radius_neighbors(queries, radius)
            assert_array_equal([len(each) for each in within[1]], is_within.sum(axis=1))
            assert_same(
                [np.concatenate(part) for part in within], [p[is_within] for p in everything]
            )
    assert_same(pickle.loads(pickle.dumps(model)).kneighbors(queries), expected)


@pytest.mark.parametrize(
    "metric", ["sqeuclidean", "manhattan", "chebyshev", "cosine", "inner_product", "hamming"]
)
@some_examples
@given(problem=problems(INTEGER_KINDS))
def test_equals_the_reference_on_integers(metric, problem):
    assume(np.abs(problem.queries, dtype=float).max() < 1e4)
    result, expected = (
        each(problem.k, metric=metric).fit(problem.rows).kneighbors(problem.queries)
        for each in (NearestNeighbors, reference.NearestNeighbors)
    )
    assert_same(result, expected)


@each_metric
@some_examples
@given(problem=any_problem, data=st.data())
def test_fitted_rows_find_all_but_themselves(options, problem, data):
    assume(problem.k < len(problem.rows) <= 1000)
    rows, _ = suited(problem, options)
    algorithm = data.draw(st.sampled_from(algorithms_for(options)))
    model = NearestNeighbors(problem.k, algorithm=algorithm, **options).fit(rows)
    distances, found = model.kneighbors(rows, problem.k + 1)
    if options["metric"] != "inner_product":
        is_void = options["metric"] in ("cosine", "gower") and (distances[:, 0] >= 1)
        assert not distances[~np.broadcast_to(is_void, len(rows)), 0].any()
    is_other = found != np.arange(len(found))[:, None]
    is_other[is_other.all(axis=1), -1] = False
    expected = [part[is_other].reshape(-1, problem.k) for part in (distances, found)]
    assert_same(model.kneighbors(), expected)


@each_metric
@pytest.mark.parametrize("n_columns", [3, 24])
def test_threads_and_batches_on_many_rows(options, n_columns):
    """Large enough for threads to share the rows, and the building of a tree."""
    shape = 60_300, 2 if options["metric"] == "haversine" else n_columns
    data = np.random.default_rng(0).uniform(-1, 1.5, shape).round(2).astype(np.float32)
    rows, queries = data[300:], data[:300]
    expected = NearestNeighbors(10, n_jobs=1, **options).fit(rows).kneighbors(queries)
    plain = reference.NearestNeighbors(10, **options).fit(rows).kneighbors(queries[:2])
    assert_allclose(expected[0][:2], plain[0], rtol=1e-12, atol=1e-12)
    for algorithm in ["brute", "kd_tree"]:
        model = NearestNeighbors(10, algorithm=algorithm, n_jobs=5, **options).fit(rows)
        for count in (1, 4, 299 if n_columns == 3 else 9):
            assert_same(model.kneighbors(queries[:count]), [part[:count] for part in expected])
        within = model.radius_neighbors(queries[:1], expected[0][0, -1])
        assert_same([part[0][:10] for part in within], [part[0] for part in expected])


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        *(({"metric": name}, name) for name in ("sqeuclidean", "chebyshev", "cosine", "hamming")),
        *(({"metric": name}, "cityblock") for name in ("manhattan", "l1", "cityblock")),
        ({"p": 1}, "cityblock"),
        ({"p": np.inf}, "chebyshev"),
        ({"p": 1.5}, {"p": 1.5}),
        ({"metric_params": {"p": 3, "w": [1, 0, 5, 2]}}, {"p": 3, "w": [1, 0, 5, 2]}),
        ({"metric_params": {"w": [1, 0, 5, 2]}}, {"p": 2, "w": [1, 0, 5, 2]}),
        pytest.param({"metric": "inner_product"}, lambda u, v: -u @ v, id="inner_product"),
    ],
    ids=str,
)
def test_distances_are_those_of_scipy(library, options, peer):
    rows, queries = np.random.default_rng(0).normal(size=(2, 60, 4)).round(1)
    distances, found = library.NearestNeighbors(60, **options).fit(rows).kneighbors(queries)
    expected = cdist(
        queries,
        rows,
        **({"metric": "minkowski"} | peer if isinstance(peer, dict) else {"metric": peer}),
    )
    assert_allclose(distances, np.take_along_axis(expected, found, 1), atol=1e-12)


def test_haversine_is_that_of_scikit_learn(library):
    rows, queries = np.radians(
        np.random.default_rng(0).uniform([-90, -180], [90, 180], (2, 300, 2))
    )
    distances, found = library.NearestNeighbors(metric="haversine").fit(rows).kneighbors(queries)
    expected = haversine_distances(queries, rows)
    assert_array_equal(found, expected.argsort(axis=1)[:, :5])
    assert_allclose(distances, np.sort(expected)[:, :5], rtol=1e-12)


@pytest.mark.parametrize("metric", ["cosine", "inner_product", "manhattan"])
@pytest.mark.parametrize(
    ("scale", "scaler"), [("minmax", MinMaxScaler), ("standard", StandardScaler)]
)
def test_scale_is_a_scaler_in_front(library, metric, scale, scaler):
    rows, queries = np.random.default_rng(1).normal(3, [1, 5, 20, 1, 2], (2, 400, 5))
    result = library.NearestNeighbors(metric=metric, scale=scale).fit(rows).kneighbors(queries)
    rows, queries = map(scaler().fit(rows).transform, (rows, queries))
    expected = library.NearestNeighbors(metric=metric).fit(rows).kneighbors(queries)
    assert_array_equal(result[1], expected[1])
    assert_allclose(result[0], expected[0], atol=1e-12)


@pytest.mark.parametrize(
    ("shape", "spreads", "expected"),
    [
        ((5000, 2), 1, "kd_tree"),
        ((5000, 30), 1, "brute"),
        ((5000, 30), [1e4, 1e4] + [1] * 28, "kd_tree"),
    ],
)
def test_auto_follows_the_columns_that_count(shape, spreads, expected):
    rows = np.random.default_rng(0).normal(0, spreads, shape)
    assert NearestNeighbors().fit(rows).algorithm_ == expected


@pytest.mark.parametrize("kind", REAL_KINDS + INTEGER_KINDS)
@pytest.mark.parametrize(
    ("n_columns", "k", "p"), [(1, 1, 2), (2, 10, 2), (3, 39, 1), (4, 5, np.inf)]
)
@pytest.mark.parametrize("tier", native.supported_tiers())
def test_dense_queries_in_few_dimensions(monkeypatch, tier, kind, n_columns, k, p):
    """They walk the tree in packets."""
    monkeypatch.setenv("FASTML_ISA", tier)
    rows, queries = np.split(kind(np.random.default_rng(0), (3000, n_columns)), [2001])
    tree, scan = (
        NearestNeighbors(k, p=p, algorithm=each).fit(rows) for each in ("kd_tree", "brute")
    )
    assert_same(tree.kneighbors(queries), scan.kneighbors(queries))
    assert_same(tree.kneighbors(), scan.kneighbors())
