"""What a fitted model holds."""

import gc
import pickle
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastml import KNeighborsClassifier, NearestNeighbors
from fastml._kernels import native
from tests.neighbors.problems import bits, gaussian, pixels
from tests.support import run_python


@pytest.mark.parametrize(
    ("kind", "shape", "dtype", "scale", "share"),
    [
        (gaussian, (20_000, 32), np.float32, None, 1.4),
        (gaussian, (20_000, 33), np.float32, "standard", 1.4),
        (gaussian, (20_000, 32), np.float64, None, 1.4),
        (pixels, (2000, 784), np.float32, None, 0.3),
        (bits, (1934, 1024), np.float64, None, 1 / 40),
    ],
)
def test_size(kind, shape, dtype, scale, share):
    rows, labels = kind(np.random.default_rng(0), shape).astype(dtype), np.arange(shape[0]) % 10
    tracemalloc.start()
    model = KNeighborsClassifier(scale=scale).fit(rows, labels)
    gc.collect()
    in_python, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert model.nbytes_ + in_python <= share * rows.nbytes
    assert len(pickle.dumps(model)) <= share * rows.nbytes


@pytest.mark.parametrize("tier", native.supported_tiers())
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
@pytest.mark.parametrize("columns", [192, 193, 255, 784, 16_384])
def test_long_rows_of_bytes_keep_their_exact_distances(monkeypatch, tier, metric, columns):
    monkeypatch.setenv("FASTML_ISA", tier)
    random = np.random.default_rng(columns)
    rows = random.integers(0, 256, (64, columns), np.uint8)
    rows[:40, : columns // 2], rows[:40, columns // 2 :] = 0, 255
    rows[0], rows[1], rows[2] = 0, 255, 255 - rows[3]
    squares = np.array([((rows - row.astype(int)) ** 2).sum(axis=1) for row in rows])
    distances, _ = NearestNeighbors(64, metric=metric).fit(rows).kneighbors(rows)
    assert_array_equal(distances, np.sort(np.sqrt(squares) if metric == "euclidean" else squares))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_search_builds_no_distance_matrix():
    # ru_maxrss would not do: a child starts with the peak of its parent, which hides its own.
    growth = run_python(
        code="""
        import pathlib, numpy as np, fastml
        def peak():
            status = pathlib.Path("/proc/self/status").read_text()
            return 1024 * int(status.partition("VmHWM:")[2].split()[0])
        rows = np.random.default_rng(0).random((50_000, 8))
        model = fastml.NearestNeighbors(n_jobs=2).fit(rows)
        before = peak()
        model.kneighbors(rows[:10_000])
        print(peak() - before)
        """
    )
    assert int(growth) < 50_000 * 10_000 / 10


@pytest.mark.parametrize("kind", [gaussian, pixels, bits])
def test_the_model_owns_its_data(library, kind):
    random = np.random.default_rng(0)
    rows, y, weights = kind(random, (100, 40)).astype(float), random.random(100), np.ones(100)
    queries = rows.copy()
    model = library.KNeighborsRegressor().fit(rows, y, weights)
    expected = model.predict(queries)
    rows[:], y[:], weights[:50] = 0, 0, 9
    assert_array_equal(model.predict(queries), expected)


def test_a_pickle_moves_between_tiers(monkeypatch):
    rows = pixels(np.random.default_rng(0), (500, 20))
    model = NearestNeighbors().fit(rows)
    monkeypatch.setenv("FASTML_ISA", "baseline")
    assert_array_equal(pickle.loads(pickle.dumps(model)).kneighbors(), model.kneighbors())
