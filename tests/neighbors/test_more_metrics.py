"""The metrics that reduce to the kernels' own, and those that measure every pair."""

import numpy as np
import pytest
import sklearn.neighbors
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import DistanceMetric
from sklearn.metrics.pairwise import nan_euclidean_distances

import fastml
from fastml import reference
from tests.neighbors.test_sparse import assert_same

RANDOM = np.random.default_rng(0)
X, Q = np.split(RANDOM.random((1540, 12)) @ RANDOM.random((12, 12)), [1500])
COVARIANCE = np.cov(X.T)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("correlation", {}),
        ("seuclidean", {"V": X.var(axis=0)}),
        ("mahalanobis", {"VI": np.linalg.inv(COVARIANCE)}),
        *((name, {}) for name in ("braycurtis", "canberra", "jensenshannon")),
        *((name, {}) for name in ("jaccard", "rogerstanimoto", "russellrao", "yule")),
    ],
)
def test_scipys_distances(name, parameters, tmp_path):
    is_boolean = name in ("jaccard", "rogerstanimoto", "russellrao", "yule")
    rows, queries = (each % 0.1 > 0.05 if is_boolean else each for each in (X, Q))
    expected = cdist(queries, rows, name, **parameters)
    model = fastml.NearestNeighbors(metric=name, metric_params=parameters).fit(rows[:1400])
    model.partial_fit(rows[1400:]).save(tmp_path / "model")
    for each in model, fastml.load(tmp_path / "model"):
        distances, found = each.kneighbors(queries)
        np.testing.assert_allclose(distances, np.sort(expected)[:, :5], rtol=1e-8, atol=1e-14)
        np.testing.assert_allclose(
            distances, np.take_along_axis(expected, found, 1), rtol=1e-8, atol=1e-14
        )


@pytest.mark.parametrize("name", ["correlation", "mahalanobis"])
def test_a_row_is_at_no_distance_from_itself_in_any_batch(name):
    parameters = {"V": COVARIANCE} if name == "mahalanobis" else None
    model = fastml.NearestNeighbors(1, metric=name, metric_params=parameters).fit(
        np.asfortranarray(X + 1e6)
    )
    assert [model.kneighbors(X[i : i + 1] + 1e6)[0].item() for i in range(20)] == [0] * 20


def test_a_covariance_or_its_inverse():
    found = [
        fastml.NearestNeighbors(metric="mahalanobis", metric_params=each).fit(X).kneighbors(Q)[0]
        for each in ({"V": COVARIANCE}, {"VI": np.linalg.inv(COVARIANCE)})
    ]
    np.testing.assert_allclose(*found, rtol=1e-8)
    with pytest.raises(ValueError, match="not positive definite"):
        fastml.NearestNeighbors(metric="mahalanobis", metric_params={"V": np.ones((12, 12))}).fit(X)


@pytest.mark.parametrize("algorithm", ["brute", "kd_tree"])
@pytest.mark.parametrize("width", [2, 9, 130])
@pytest.mark.parametrize("name", ["jaccard", "nan_euclidean"])
def test_the_screens_lose_no_neighbour(name, width, algorithm):
    random = np.random.default_rng(width)
    rows = random.integers(1, 40, (3040, width)).astype(float)
    rows[random.random(rows.shape) < random.random((3040, 1))] = 0 if name == "jaccard" else np.nan
    rows, queries = np.split(rows, [3000])
    model = fastml.NearestNeighbors(7, metric=name, algorithm=algorithm).fit(rows)
    expected = reference.NearestNeighbors(7, metric=name).fit(rows)
    assert_same(model.kneighbors(queries), expected.kneighbors(queries))
    radii = model.kneighbors(queries)[0][:, 3]
    assert_same(model.radius_neighbors(queries, radii), expected.radius_neighbors(queries, radii))


def test_nan_euclidean_is_scikit_learns():
    rows = np.where(RANDOM.random(X.shape) < 0.2, np.nan, X)
    found = fastml.NearestNeighbors(metric="nan_euclidean").fit(rows[40:]).kneighbors(rows[:40])[0]
    np.testing.assert_allclose(found, np.sort(nan_euclidean_distances(rows[:40], rows[40:]))[:, :5])


@pytest.mark.parametrize(
    ("metric", "parameters"),
    [(lambda a, b, p: np.linalg.norm(a - b, p), {"p": 1}), (DistanceMetric.get_metric("l1"), None)],
)
def test_callables(metric, parameters):
    model = fastml.NearestNeighbors(metric=metric, metric_params=parameters).fit(X[:60])
    expected = fastml.NearestNeighbors(p=1).fit(X[:60]).kneighbors()
    np.testing.assert_allclose(model.kneighbors(), expected)


def test_a_distance_of_nan_is_an_error():
    with pytest.raises(ValueError, match="braycurtis distance is NaN for row 1"):
        fastml.NearestNeighbors(1, metric="braycurtis").fit([[0, 0], [1, 1]]).kneighbors(
            [[1, 0], [0, 0]]
        )


@pytest.mark.parametrize("is_sparse", [False, True])
def test_precomputed_distances(is_sparse, tmp_path):
    rows, y, weights = X[:200], np.arange(200.0), np.arange(200) % 3
    search = fastml.NearestNeighbors(60).fit(rows)
    fitted, asked = (
        search.kneighbors_graph(each, mode="distance") if is_sparse else cdist(each, rows)
        for each in (rows, Q)
    )
    expected = fastml.KNeighborsRegressor().fit(rows, y, weights)
    model = fastml.KNeighborsRegressor(metric="precomputed").fit(fitted, y, weights)
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(model.kneighbors()[1], expected.kneighbors()[1])
    for each in model, fastml.load(tmp_path / "model"):
        np.testing.assert_allclose(each.predict(asked), expected.predict(Q))
    among = np.arange(200) % 4 > 0
    assert model.kneighbors(asked[:1], 20, among=among)[1].shape == (1, 20)
    np.testing.assert_array_equal(
        model.kneighbors(asked, among=among)[1], expected.kneighbors(Q, among=among)[1]
    )


def test_bad_precomputed_distances():
    search = fastml.NearestNeighbors(2, metric="precomputed")
    for distances, message in (
        (np.ones((3, 4)), "square"),
        (-np.eye(3), "Negative"),
        (np.eye(3) * np.nan, "NaN"),
    ):
        with pytest.raises(ValueError, match=message):
            search.fit(distances)
    with pytest.raises(ValueError, match="row 0 of X stores too few"):
        search.fit(sparse.eye_array(3)).kneighbors(sparse.eye_array(3))


def test_a_radius_for_each_query():
    radii = RANDOM.random(len(Q)) * 2
    found = fastml.NearestNeighbors().fit(X).radius_neighbors(Q, radii, return_distance=False)
    expected = sklearn.neighbors.KDTree(X).query_radius(Q, radii)
    assert list(map(set, found)) == list(map(set, expected))
    with pytest.raises(ValueError, match="one for each query"):
        fastml.NearestNeighbors().fit(X).radius_neighbors(Q, radii[1:])
