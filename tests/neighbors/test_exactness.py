"""The kernels against the reference, against scikit-learn, and against themselves."""

import os
import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors as peer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import fastml
from fastml import NearestNeighbors, reference
from fastml._kernels import native
from tests.neighbors.problems import INTEGER_KINDS, REAL_KINDS, assert_agrees, assert_same, problems

ALL_KINDS = REAL_KINDS + INTEGER_KINDS
scales = st.sampled_from([None, None, "minmax", "standard"])


@given(problems(ALL_KINDS), scales)
def test_agrees_with_the_reference(problem, scale):
    result = NearestNeighbors(problem.k, scale=scale).fit(problem.rows).kneighbors(problem.queries)
    plain = reference.NearestNeighbors(len(problem.rows), scale=scale).fit(problem.rows)
    assert_agrees(result, plain.kneighbors(problem.queries))


@given(problems(INTEGER_KINDS).filter(lambda problem: np.abs(problem.queries).max() < 1e4))
def test_equals_the_reference_on_integers(problem):
    result, expected = (
        library.NearestNeighbors(problem.k).fit(problem.rows).kneighbors(problem.queries)
        for library in (fastml, reference)
    )
    assert_same(result, expected)


@given(problems(ALL_KINDS), scales)
def test_no_screen_tier_batch_or_pickle_changes_a_bit(problem, scale):
    # Asking for every row leaves a screen nothing to dismiss.
    everything = NearestNeighbors(len(problem.rows), scale=scale, n_jobs=1).fit(problem.rows)
    expected = [part[:, : problem.k] for part in everything.kneighbors(problem.queries)]
    for tier in native.supported_tiers():
        with mock.patch.dict(os.environ, FASTML_ISA=tier):
            model = NearestNeighbors(problem.k, scale=scale, n_jobs=3).fit(problem.rows)
            assert_same(model.kneighbors(problem.queries), expected)
            assert_same(model.kneighbors(problem.queries[:1]), [part[:1] for part in expected])
    assert_same(pickle.loads(pickle.dumps(model)).kneighbors(problem.queries), expected)


@given(problems(ALL_KINDS).filter(lambda problem: problem.k < len(problem.rows) <= 1000))
def test_fitted_rows_find_all_but_themselves(problem):
    model = NearestNeighbors(problem.k).fit(problem.rows)
    distances, rows = model.kneighbors(problem.rows, problem.k + 1)
    assert not distances[:, 0].any()
    is_other = rows != np.arange(len(rows))[:, None]
    is_other[is_other.all(axis=1), -1] = False
    expected = [part[is_other].reshape(-1, problem.k) for part in (distances, rows)]
    assert_same(model.kneighbors(), expected)


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_threads_and_batches_on_many_rows(kind):
    """Large enough for threads to share the rows, for guesses to fail and for doubts to pile up."""
    data = kind(np.random.default_rng(0), (100_600, 24)).astype(np.float32)
    rows, queries = data[600:], data[:600]
    model = NearestNeighbors(10, n_jobs=1).fit(rows)
    expected = model.kneighbors(queries)
    plain = reference.NearestNeighbors(10).fit(rows).kneighbors(queries[:3])
    assert_allclose(expected[0][:3], plain[0], rtol=1e-12)
    for n_jobs, count in [(2, 600), (7, 599), (2, 1), (5, 4), (3, 20)]:
        model = NearestNeighbors(10, n_jobs=n_jobs).fit(rows)
        assert_same(model.kneighbors(queries[:count]), [part[:count] for part in expected])


@pytest.mark.parametrize("n_columns", [16_384, 16_385, 70_000])
@pytest.mark.parametrize("step", [1, 255, 0.5])
def test_very_wide_rows_overflow_nothing(library, n_columns, step):
    # Row i is high in its first columns, more of them as i grows: the extremes of any score.
    high_columns = np.linspace(0, n_columns, 40).astype(int)
    rows = step * (np.arange(n_columns) < high_columns[:, None]).astype(np.float32)
    distances, found = library.NearestNeighbors(2).fit(rows).kneighbors(rows[[0, 39, 0, 39]])
    assert_array_equal(found[:2], [[0, 1], [39, 38]])
    assert distances[0, 1] == np.sqrt(step**2 * high_columns[1])


@pytest.mark.parametrize(
    ("scale", "scaler"), [(None, None), ("minmax", MinMaxScaler), ("standard", StandardScaler)]
)
def test_agrees_with_scikit_learn(library, scale, scaler):
    random = np.random.default_rng(1)
    rows, queries = random.normal(3, [1, 5, 20, 1, 2], (2, 400, 5))
    distances, found = library.NearestNeighbors(7, scale=scale).fit(rows).kneighbors(queries)
    if scaler:
        rows, queries = map(scaler().fit(rows).transform, (rows, queries))
    expected = peer.NearestNeighbors(n_neighbors=7).fit(rows).kneighbors(queries)
    assert_array_equal(found, expected[1])
    assert_allclose(distances, expected[0], rtol=1e-10)
