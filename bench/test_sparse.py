"""Sparse input: fit and query on TF-IDF and on one-hot tables, and trees on TF-IDF."""

from importlib import import_module

import numpy as np
import pytest
from scipy import sparse

from bench import datasets
from bench.libraries import MODULES

K = 10


def cosine_job(library):
    """The job gives each query's K-th distance."""
    rows, queries = datasets.tf_idf()
    if library == "sparse-dot-topn":
        from sparse_dot_topn import sp_matmul_topn

        def search():
            best = sp_matmul_topn(queries, rows.T, K, sort=True, n_threads=-1)
            is_full = np.diff(best.indptr) == K
            return np.where(is_full, 1 - best.data[best.indptr[1:] - 1], 1)

        return search
    kind = import_module(f"{MODULES[library]}.neighbors").NearestNeighbors
    model = kind(n_neighbors=K, metric="cosine", n_jobs=-1)
    return lambda: model.fit(rows).kneighbors(queries)[0][:, -1]


@pytest.mark.parametrize("library", ["fastml", "sparse-dot-topn", "scikit-learn"])
def test_tf_idf(race, library):
    def judge(distances):
        rows, queries = datasets.tf_idf()
        expected = 1 - np.sort((queries[:40] @ rows.T).toarray())[:, -K]
        np.testing.assert_allclose(distances[:40], expected, atol=1e-5)

    race("Sparse kNN", "GCIDE", library, cosine_job, library, judge=judge, needs=datasets.GCIDE)


ONE_HOT = {
    "Flights": datasets.flights,
    "Adult": lambda: datasets.one_hot_table("adult"),
    "FARS": lambda: datasets.one_hot_table("fars"),
}


def one_hot_job(table, form):
    from fastml import NearestNeighbors

    rows, queries = map(sparse.csr_array if form == "sparse" else np.asarray, ONE_HOT[table]())
    return lambda: NearestNeighbors().fit(rows).kneighbors(queries)[0]


@pytest.mark.parametrize("form", ["dense", "sparse"])
@pytest.mark.parametrize("table", ONE_HOT)
def test_one_hot(race, table, form):
    def judge(distances):
        np.testing.assert_array_equal(distances, one_hot_job(table, "dense")())

    job = one_hot_job, table, form
    race("One-hot: sparse over dense", table, form, *job, judge=judge, needs=datasets.FARS)


def tree_job(library, model):
    """Tells the paragraphs that have one common word by their other words."""
    X = sparse.vstack(datasets.tf_idf(), format="csr")[:25_000]
    commonest = np.argsort(-np.bincount(X.indices, minlength=X.shape[1]))
    y, X = X[:, [commonest[4]]].toarray().ravel() > 0, X[:, np.delete(commonest, 4)]
    is_forest = model.startswith("Random")
    kind = getattr(
        import_module(f"{MODULES[library]}.{'ensemble' if is_forest else 'tree'}"), model
    )
    estimator = kind(n_estimators=10, n_jobs=-1) if is_forest else kind()
    return lambda: estimator.fit(X[:20_000], y[:20_000]).score(X[20_000:], y[20_000:])


@pytest.mark.parametrize("library", ["fastml", "scikit-learn"])
@pytest.mark.parametrize("model", ["DecisionTreeClassifier", "RandomForestClassifier"])
def test_trees(race, model, library):
    def judge(accuracy):
        assert accuracy > 0.6
        return f"accuracy {accuracy:.3f}"

    race(
        "Sparse trees", model, library, tree_job, library, model, judge=judge, needs=datasets.GCIDE
    )
