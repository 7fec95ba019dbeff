"""The FAISS backend, with the real library. test_metrics.py shows that its flat index is exact."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from fastml import FaissIndex, KNeighborsClassifier, NearestNeighbors
from tests.neighbors.problems import assert_same, far_clusters
from tests.support import run_python

ROWS, QUERIES = np.split(np.random.default_rng(0).normal(size=(3100, 16)), [3000])


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "inner_product"])
@pytest.mark.parametrize(
    "index",
    [
        FaissIndex("IVF32,Flat", nprobe=8),
        FaissIndex("HNSW8", efSearch=16),
        FaissIndex("PQ4x4"),
        FaissIndex("IVF8,PQ4x4", nprobe=4),
    ],
    ids=str,
)
def test_an_approximate_index_gives_true_distances(index, metric):
    model = NearestNeighbors(10, algorithm=index, metric=metric).fit(ROWS)
    distances, rows = model.kneighbors(QUERIES)
    all_distances, all_rows = NearestNeighbors(3000, metric=metric).fit(ROWS).kneighbors(QUERIES)
    assert_array_equal(
        distances,
        np.take_along_axis(np.take_along_axis(all_distances, all_rows.argsort(), 1), rows, 1),
    )
    recall = np.mean([np.isin(*pair) for pair in zip(rows, all_rows[:, :10], strict=True)])
    assert 0.3 < recall < 1
    assert model.measure_recall(QUERIES) == pytest.approx(recall)
    assert (model.kneighbors()[1] != np.arange(3000)[:, None]).all()


def test_short_lists_are_finished_exactly():
    model = KNeighborsClassifier(400, algorithm=FaissIndex("IVF64,Flat", nprobe=1))
    labels = np.arange(3000) == 2999  # what a row number of -1 would pick
    exact = KNeighborsClassifier(400).fit(ROWS, labels)
    assert_same(model.fit(ROWS, labels).kneighbors(QUERIES), exact.kneighbors(QUERIES))
    assert_allclose(model.predict_proba(QUERIES), exact.predict_proba(QUERIES))


def test_the_flat_index_is_exact_where_float32_cancels():
    rows, queries = np.split(far_clusters(np.random.default_rng(0), (2100, 32)), [2000])
    model = NearestNeighbors(algorithm="faiss").fit(rows)
    assert_same(model.kneighbors(queries), NearestNeighbors().fit(rows).kneighbors(queries))
    assert (model.algorithm_, model.measure_recall(queries, sample_size=50)) == ("faiss", 1)


def test_search_parameters_change_without_a_fit():
    model = NearestNeighbors(algorithm=FaissIndex("IVF32,Flat", nprobe=1)).fit(ROWS)
    assert model.measure_recall(QUERIES) < 0.6
    model.set_params(algorithm=FaissIndex("IVF32,Flat", nprobe=32))
    assert (
        model.measure_recall(QUERIES)
        == pickle.loads(pickle.dumps(model)).measure_recall(QUERIES)
        == 1
    )
    assert repr(clone(model)) == "NearestNeighbors(algorithm=FaissIndex('IVF32,Flat', nprobe=32))"
    assert model.partial_fit(QUERIES[:2]).kneighbors(QUERIES[:2], 1)[1].tolist() == [[3000], [3001]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": FaissIndex("Quick")}, "could not parse"),
        ({"algorithm": FaissIndex("IVF4096,Flat")}, r"training points \(3000\)"),
        ({"algorithm": FaissIndex("Flat", nprobe=2)}, "nprobe"),
        ({"algorithm": "faiss", "metric": "gower"}, "algorithm='auto'"),
    ],
)
def test_errors_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        NearestNeighbors(**options).fit(ROWS)


def test_without_faiss_the_error_gives_the_install_command():
    code = """
        import sys, fastml
        assert "faiss" not in sys.modules
        sys.modules["faiss"] = None
        try:
            fastml.NearestNeighbors(algorithm="faiss").fit([[0]])
        except ImportError as error:
            print(error)
        """
    assert "pip install '.[faiss]'" in run_python(code=code)


def test_a_forked_child_can_search():
    code = """
        import os, signal, fastml, numpy as np
        X = np.random.default_rng(0).normal(size=(5000, 20))
        model = fastml.NearestNeighbors(algorithm="faiss", n_jobs=2).fit(X)
        before = model.kneighbors(X)[1]
        if os.fork() == 0:
            signal.alarm(30)
            os._exit(0 if (model.kneighbors(X)[1] == before).all() else 1)
        print(os.wait()[1])
        """
    assert run_python(code=code) == "0\n"


@pytest.mark.parametrize(("factory", "p"), [("PCA8,Flat", 3), ("PQ4x4", 1), ("IVF4,SQ8", np.inf)])
def test_an_index_that_cannot_serve_the_metric_is_refused(factory, p):
    search = NearestNeighbors(p=p, algorithm=FaissIndex(factory))
    with pytest.raises(ValueError, match=f"FAISS has no .* distance in .*{factory}"):
        search.fit(np.eye(8))
