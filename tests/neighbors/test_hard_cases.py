"""Small inputs that other libraries get wrong."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(params=["brute", "kd_tree", "faiss"])
def exact(request, library):
    """Each case holds for every exact algorithm."""
    names = "NearestNeighbors", "KNeighborsClassifier", "KNeighborsRegressor"
    return SimpleNamespace(
        **{name: partial(getattr(library, name), algorithm=request.param) for name in names}
    )


def column(values, dtype=None):
    return np.array(values, dtype).reshape(-1, 1)


@pytest.fixture(params=[0, 200], ids=["alone", "among far rows"])
def pad(request):
    """Adds rows farther than the given ones, since a search of a few rows uses no screen."""

    def with_far_rows(rows, step):
        far = np.repeat(rows[:1], request.param, axis=0)
        far[:, 0] += (step * np.arange(100, 100 + request.param)).astype(rows.dtype)
        return np.vstack([rows, far])

    return with_far_rows


@pytest.mark.parametrize("n_queries", [1, 1000])
def test_float32_far_from_the_origin(exact, pad, n_queries):
    rows = np.full((3, 128), 3000, np.float32)
    rows[:, 0] += [3, 2, 1]
    queries = np.full((n_queries, 128), 3000, np.float32)
    distances, found = exact.NearestNeighbors(3).fit(pad(rows, 1.5)).kneighbors(queries)
    assert_array_equal(found, [[2, 1, 0]] * n_queries)
    assert_array_equal(distances, [[1, 2, 3]] * n_queries)


def test_float64_timestamps(exact, pad):
    rows = np.zeros((7, 16))
    rows[:, 0] = 1.7e9 + np.array([0, 9, 5, 1, 40, 50, 60])
    distances, found = exact.NearestNeighbors(1).fit(pad(rows[1:], 1e5)).kneighbors(rows[:1])
    assert (found.item(), distances.item()) == (2, 1)


@pytest.mark.parametrize("start", [2**24, 2**53, 2**63 - 1000, -(2**63), 2**64 - 1000])
def test_large_integers_keep_their_last_digit(exact, pad, start):
    rows = pad(column([start + 9, start + 5, start + 1]), 1)
    distances, found = exact.NearestNeighbors(3).fit(rows).kneighbors(column([start]))
    assert_array_equal(found, [[2, 1, 0]])
    assert_array_equal(distances, [[1, 5, 9]])


@pytest.mark.parametrize(
    ("size", "dtype"), [(1e20, np.float32), (1e200, float), (1e-200, float), (5e-324, float)]
)
@pytest.mark.parametrize("p", [1, 2, np.inf])
def test_squares_that_overflow_or_vanish(exact, pad, size, dtype, p):
    rows = pad(column([3, 2, 1], dtype) * size, size)
    distances, found = exact.NearestNeighbors(2, p=p).fit(rows).kneighbors([[0]])
    assert_array_equal(found, [[2, 1]])
    assert_array_equal(distances, [[dtype(size), 2 * dtype(size)]])


@pytest.mark.parametrize("algorithm", [{}, {"algorithm": "auto"}, {"algorithm": "ball_tree"}])
@pytest.mark.parametrize("n_jobs", [1, 2, 8])
def test_ties_go_to_the_first_rows(exact, algorithm, n_jobs):
    model = exact.NearestNeighbors(3, n_jobs=n_jobs, **algorithm)
    found = model.fit(column([1, -1] * 40)).kneighbors([[0]], return_distance=False)
    assert_array_equal(found, [[0, 1, 2]])


def test_ties_among_distinct_rows(exact):
    found = exact.NearestNeighbors(4).fit(0.1 * np.eye(300)).kneighbors(np.zeros((1, 300)))[1]
    assert_array_equal(found, [[0, 1, 2, 3]])


def test_a_row_is_left_out_by_index_not_by_distance(exact):
    found = exact.NearestNeighbors(1).fit(column([7, 7, 7, 9])).kneighbors()[1]
    assert_array_equal(found, column([1, 0, 0, 0]))


def test_two_points_many_times_over(exact):
    rows = np.repeat([[0.0, 0.0], [1.0, 1.0]], 100_000, axis=0)
    found = exact.NearestNeighbors(3).fit(rows).kneighbors([[0.2, 0.1], [0.9, 2], [0.5, 0.5]])[1]
    assert_array_equal(found, [[0, 1, 2], [100_000, 100_001, 100_002], [0, 1, 2]])


def test_a_query_a_hair_off_whole_numbers(exact):
    model = exact.NearestNeighbors(1).fit(column(range(-50, 50)))
    assert model.kneighbors([[1e-20]])[0].item() == 1e-20


def test_exact_matches_share_the_whole_vote(exact):
    model = exact.KNeighborsRegressor(3, weights="distance").fit(column([4, 4, 5]), [10, 20, 90])
    assert model.predict([[4]]).item() == 15


def test_distance_weights_do_not_overflow(exact):
    model = exact.KNeighborsRegressor(2, weights="distance").fit(column([1e-320, 3e-320]), [0, 4])
    assert model.predict([[0]]).item() == pytest.approx(1)


@pytest.mark.parametrize(("tie_break", "winner"), [("first_class", "apple"), ("nearest", "pear")])
def test_tied_votes(exact, tie_break, winner):
    model = exact.KNeighborsClassifier(2, tie_break=tie_break)
    assert model.fit(column([1, 50]), ["pear", "apple"]).predict([[0]]).item() == winner


@pytest.mark.parametrize("scale", ["minmax", "standard"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_constant_columns_add_nothing(exact, scale, dtype):
    almost = np.nextafter(dtype(300.3), dtype(0))
    rows = np.array([[2, 300.3, 300.3, 0], [2, 100.1 + 200.2, almost, 2]], dtype)
    distances, found = exact.NearestNeighbors(2, scale=scale).fit(rows).kneighbors([[9, 0, 0, 0]])
    assert_array_equal(found, [[0, 1]])
    assert_array_equal(distances, [[0, 1 if scale == "minmax" else 2]])


@pytest.mark.parametrize("size", [1e-18, 1e-250, 1e250])
def test_scaling_columns_of_any_size(exact, size):
    rows = column([1, 2, 3]) * size
    for scale, unit in [("minmax", 0.5), ("standard", 1.5**0.5)]:
        distances, _ = exact.NearestNeighbors(3, scale=scale).fit(rows).kneighbors(rows[:1])
        assert_allclose(distances, [[0, unit, 2 * unit]], rtol=1e-14)


def test_p_of_one_is_manhattan_distance(exact):
    model = exact.KNeighborsClassifier(1, p=1).fit([[2, 2], [0, 3]], ["euclidean", "manhattan"])
    assert model.predict([[0, 0]]).item() == model.effective_metric_ == "manhattan"


@pytest.mark.parametrize("size", [1, 1e-300, 1e290])
def test_cosine_with_a_zero_vector_on_either_side(exact, size):
    angles = np.linspace(2, 4, 100)
    rows = size * np.vstack([np.column_stack([np.cos(angles), np.sin(angles)]), [0, 0], [3, 0]])
    model = exact.NearestNeighbors(2, metric="cosine").fit(rows)
    distances, found = model.kneighbors([[0, 0], [size, 0]])
    assert_array_equal(found, [[0, 1], [101, 100]])
    assert_array_equal(distances, [[1, 1], [0, 1]])


def test_angles_are_measured_from_zero_even_for_large_integers(exact):
    rows = np.array([[2**60, 2**60], [2**60, 2**61]])
    distances, found = exact.NearestNeighbors(1, metric="cosine").fit(rows).kneighbors([[1, 2]])
    assert (found.item(), distances.item()) == (1, 0)


def test_haversine_across_the_date_line_and_the_pole(exact):
    rows = np.radians([[0, 170], [0, -179], [89, 180], [80, 0], *([-50, x] for x in range(99))])
    model = exact.NearestNeighbors(1, metric="haversine").fit(rows)
    distances, found = model.kneighbors(np.radians([[0, 179], [89, 0]]))
    assert_array_equal(found, [[1], [2]])
    assert_allclose(np.degrees(distances), 2)
