"""Sparse rows give the answers of their dense form, to the bit."""

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import fastml
from fastml._base.input import sparse as sparse_input
from fastml._kernels.native import Trace
from fastml.neighbors._segments import DenseSegment, SparseSegment
from tests.support import FEW_EXAMPLES

METRICS = [
    *({"metric": name} for name in ("euclidean", "sqeuclidean", "manhattan", "chebyshev")),
    *({"metric": name} for name in ("cosine", "inner_product", "hamming", "jaccard", "canberra")),
    {"p": 3},
    {"p": 0.5},
    {"scale": "minmax"},
]


@pytest.fixture
def stays_sparse(monkeypatch):
    monkeypatch.setattr(sparse_input.SparseRows, "is_better_dense", False)


def words(random, rows, width, kind="fractions"):
    """A few columns are in most rows and most in few. Some rows are empty, and some repeat."""
    is_stored = random.random((rows, width)) < 1.5 / np.arange(2, width + 2)
    values = {
        "fractions": random.random,
        "signed": random.standard_normal,
        "counts": lambda shape: random.integers(1, 3, shape),
        "uneven": lambda shape: random.normal(size=shape) * 10.0 ** random.integers(-9, 9, shape),
    }[kind]((rows, width))
    X = (values * is_stored)[:, random.permutation(width)]
    return X[random.integers(0, rows, rows)]


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        for a, b in zip(ours, theirs, strict=True):
            np.testing.assert_array_equal(a, b)


@pytest.mark.parametrize("options", METRICS, ids=str)
@FEW_EXAMPLES
@given(
    seed=st.integers(0, 2**32),
    width=st.sampled_from([3, 8, 21, 150]),
    kind=st.sampled_from(["fractions", "signed", "counts", "uneven"]),
    k=st.sampled_from([1, 5, 90]),
)
def test_the_dense_answers(options, seed, width, kind, k):
    X, Q = np.split(words(np.random.default_rng(seed), 420, width, kind), [400])
    expected = fastml.NearestNeighbors(k, **options).fit(X)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sparse_input.SparseRows, "is_better_dense", False)
        model = fastml.NearestNeighbors(k, **options).fit(sparse.csr_array(X))
        radii = expected.kneighbors(Q)[0][:, -1]
        for search, asked in (
            (model, sparse.csr_array(Q)),
            (model, Q),
            (expected, sparse.coo_array(Q)),
        ):
            assert_same(search.kneighbors(asked), expected.kneighbors(Q))
            assert_same(search.radius_neighbors(asked, radii), expected.radius_neighbors(Q, radii))
        assert_same(model.kneighbors(), expected.kneighbors())


@pytest.mark.usefixtures("stays_sparse")
@pytest.mark.parametrize("unit", [1e-200, 1e-120, 1e90, 1e200])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_extreme_values(metric, unit):
    X = words(np.random.default_rng(0), 300, 40, "signed") * unit
    search = fastml.NearestNeighbors(metric=metric)
    assert_same(search.fit(sparse.csr_array(X)).kneighbors(), search.fit(X).kneighbors())


@pytest.mark.usefixtures("stays_sparse")
def test_standard_scaling():
    X = words(np.random.default_rng(0), 300, 40, "signed")
    search = fastml.NearestNeighbors(scale="standard")
    found = search.fit(sparse.csr_array(X)).kneighbors()[0]
    np.testing.assert_allclose(found, search.fit(X).kneighbors()[0], rtol=1e-12)


def test_long_lists_are_skipped():
    X = words(np.random.default_rng(0), 3000, 2000)
    X = sparse.csr_array(X * np.log(3000 / (1 + np.count_nonzero(X, axis=0))))
    (segment,) = fastml.NearestNeighbors(metric="cosine").fit(X)._fitted.rows.index.segments
    segment.native.nearest(None, 5, 1, trace := Trace())
    assert trace.rows_screened < 0.5 * (np.bincount(X.indices) ** 2).sum()
    assert trace.exact_distances < 30 * 3000


@pytest.mark.parametrize(("width", "kind"), [(30, DenseSegment), (3000, SparseSegment)])
def test_only_a_wide_table_stays_sparse(width, kind):
    X = sparse.csr_array(words(np.random.default_rng(0), 3000, width))
    assert isinstance(fastml.NearestNeighbors().fit(X)._fitted.rows.index.segments[0], kind)


@pytest.mark.usefixtures("stays_sparse")
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr"])
def test_every_step_of_a_models_life(form, tmp_path):
    random = np.random.default_rng(1)
    X, y = words(random, 500, 60, "counts"), random.integers(0, 3, 500)
    weights = random.integers(0, 3, 500)
    expected = fastml.KNeighborsClassifier().fit(X, y, weights).remove([3, 4, 5])
    model = fastml.KNeighborsClassifier().fit(X[:10], y[:10], weights[:10])
    for part in np.split(np.arange(10, 500), [400, 420]):
        model.partial_fit(sparse.csr_matrix(X[part]).asformat(form), y[part], None, weights[part])
    model.remove([3, 4, 5]).save(tmp_path / "model")
    assert_same(model.kneighbors(), expected.kneighbors())
    for each in model, fastml.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)):
        found = each.predict_proba(sparse.csr_array(X))
        np.testing.assert_array_equal(found, expected.predict_proba(X))


@pytest.mark.usefixtures("stays_sparse")
def test_repeated_unsorted_and_zero_entries_leave_the_callers_matrix_alone():
    X = sparse.csr_array(([1.0, 2, 3, 0, 4], [2, 0, 2, 1, 1], [0, 3, 4, 5]), (3, 3))
    found = fastml.NearestNeighbors(2, metric="jaccard").fit(X).kneighbors()
    assert X.indices.tolist() == [2, 0, 2, 1, 1]
    assert_same(found, fastml.NearestNeighbors(2, metric="jaccard").fit(X.toarray()).kneighbors())


@pytest.mark.usefixtures("stays_sparse")
def test_bad_input_is_named():
    X = sparse.csr_array(np.eye(6))
    with pytest.raises(ValueError, match="'gower' not valid for sparse"):
        fastml.NearestNeighbors(metric="gower").fit(X)
    with pytest.raises(ValueError, match="FAISS has no sparse rows"):
        fastml.NearestNeighbors(algorithm="faiss").fit(X)
    with pytest.raises(ValueError, match="limit of 16,777,216"):
        fastml.NearestNeighbors().fit(sparse.csr_array((2, 2**30)))
    X.data[4] = np.nan
    with pytest.raises(ValueError, match=r"NaN .* at row 4, column 4"):
        fastml.NearestNeighbors().fit(X)
    X.indices[2] = 10**6
    with pytest.raises(ValueError, match="indices must be < 6"):
        fastml.NearestNeighbors().fit(X)


@pytest.mark.parametrize(
    "model",
    [fastml.KNeighborsClassifier(), fastml.RandomForestClassifier(2), fastml.C45Classifier()],
)
def test_memory_follows_the_stored_values(model):
    X = sparse.random_array((2000, 200_000), density=5e-5, format="csr", rng=0)
    tracemalloc.start()
    try:
        model.fit(X, np.arange(2000) % 2).predict(X)
        assert tracemalloc.get_traced_memory()[1] < 100e6  # dense, it has 3,200 MB
    finally:
        tracemalloc.stop()
