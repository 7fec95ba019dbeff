"""The screen on principal axes, which a model makes once many queries have come."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fastml import KNeighborsRegressor, NearestNeighbors
from fastml._kernels import native
from tests.neighbors.problems import assert_same

N_ROWS, N_QUERIES, N_COLUMNS = 24_000, 1500, 200


def decaying(random, shape):
    rotation = np.linalg.qr(random.normal(size=(shape[1], shape[1])))[0]
    return random.normal(size=shape) / np.arange(1, shape[1] + 1) @ rotation


def near_duplicates(random, shape):
    return np.repeat(decaying(random, (shape[0] // 4, shape[1])), 4, 0) * random.normal(
        1, 1e-7, shape
    )


def low_rank(random, shape):
    return 1e6 + random.normal(size=(shape[0], 9)) @ random.normal(size=(9, shape[1]))


def line(random, shape):
    """Its boxes fit tightly."""
    return random.normal(size=(shape[0], 1)) * random.normal(size=shape[1])


def outliers(random, shape):
    return decaying(random, shape) * np.where(random.random((shape[0], 1)) < 0.01, 1e200, 1)


def pixels(random, shape):
    return (128 + 300 * decaying(random, shape)).clip(0, 255).round()


@pytest.mark.parametrize("tier", native.supported_tiers())
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in (decaying, near_duplicates, low_rank, line, outliers, pixels)),
        (decaying, {"scale": "standard"}),
        (pixels, {"metric": "cosine"}),
    ],
    ids=lambda each: getattr(each, "__name__", str(each)),
)
def test_it_changes_no_result(monkeypatch, tier, kind, options):
    monkeypatch.setenv("FASTML_ISA", tier)
    random = np.random.default_rng(0)
    data = random.permutation(kind(random, (N_ROWS + N_QUERIES, N_COLUMNS)))
    rows, queries = data[:N_ROWS], data[N_ROWS:]
    queries[:20] = rows[:20]
    model = NearestNeighbors(**options).fit(rows)
    size, expected = model.nbytes_, model.kneighbors(queries[:300])
    assert model.nbytes_ == size
    assert_same([part[:300] for part in model.kneighbors(queries)], expected)
    assert model.nbytes_ > size
    assert_same(model.kneighbors(queries[:1]), [part[:1] for part in expected])
    within = model.radius_neighbors(queries[:1], expected[0][0, -1])
    assert_same([part[0][:5] for part in within], [part[0] for part in expected])


def test_the_fitted_rows_as_queries():
    rows = decaying(np.random.default_rng(0), (N_ROWS, N_COLUMNS))
    expected = NearestNeighbors(6).fit(rows).kneighbors(rows[-300:])
    found = NearestNeighbors(5).fit(rows).kneighbors()
    assert_same([part[-300:] for part in found], [part[:, 1:] for part in expected])


@pytest.mark.parametrize("k", [1, 40, 300])
def test_awkward_rows_and_queries(k):
    random = np.random.default_rng(k)
    rows = decaying(random, (N_ROWS, N_COLUMNS))
    rows[:3000] = rows[3000:3030].repeat(100, axis=0)
    weights = random.random(N_ROWS) > 0.1
    queries = np.vstack([rows[2900:3100], 50 * rows[-50:], random.normal(size=(50, N_COLUMNS))])
    model = KNeighborsRegressor(k).fit(rows, rows[:, 0], weights)
    size, expected = model.nbytes_, model.kneighbors(queries)
    model.kneighbors(rows[:N_QUERIES], 1)
    assert model.nbytes_ > size
    assert_same(model.kneighbors(queries), expected)


@pytest.mark.parametrize(("kind", "radius"), [(decaying, 0.6), (line, 2)])
def test_a_radius_finds_the_same_rows(kind, radius):
    rows = kind(np.random.default_rng(0), (N_ROWS, N_COLUMNS))
    model = NearestNeighbors(radius=radius).fit(rows)
    size, expected = model.nbytes_, model.radius_neighbors_graph(rows[:200], mode="distance")
    model.kneighbors(rows[:N_QUERIES])
    assert model.nbytes_ > size
    assert expected.nnz > 2000
    assert (model.radius_neighbors_graph(rows[:200], mode="distance") != expected).nnz == 0


def test_faiss_may_leave_it_no_query():
    rows = decaying(np.random.default_rng(0), (N_ROWS, N_COLUMNS))
    model = NearestNeighbors(algorithm="faiss").fit(rows)
    size = model.nbytes_
    assert model.measure_recall(rows[:N_QUERIES], sample_size=N_QUERIES) == 1
    assert model.nbytes_ > size
    assert model.kneighbors(rows[:3], 1)[1].ravel().tolist() == [0, 1, 2]


def test_noise_gets_none():
    rows = np.random.default_rng(0).normal(size=(N_ROWS, N_COLUMNS))
    model = NearestNeighbors().fit(rows)
    size = model.nbytes_
    model.kneighbors(rows[:N_QUERIES])
    assert model.nbytes_ == size


def test_threads_may_all_ask_for_it_at_once():
    rows = decaying(np.random.default_rng(0), (N_ROWS, N_COLUMNS))
    model = NearestNeighbors().fit(rows)
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(model.kneighbors, [rows[:N_QUERIES]] * 4)
    for result in others:
        assert_same(result, first)
