"""`predict` may stop early where one class dominates, and still gives the full search's label."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastml import KNeighborsClassifier
from fastml.neighbors import _early_votes
from fastml.neighbors._index import NativeIndex

N_ROWS, N_QUERIES = 24_000, 1000


@pytest.fixture
def early_searches(monkeypatch):
    """The number of queries in each search that was allowed to stop early."""
    counts, nearest = [], NativeIndex.nearest

    def counting(self, queries, k, faiss, threads, near_enough=None):
        if near_enough is not None:
            counts.append(len(queries))
        return nearest(self, queries, k, faiss, threads, near_enough)

    monkeypatch.setattr(NativeIndex, "nearest", counting)
    monkeypatch.setattr(_early_votes, "_MIN_SCANNED_BYTES", 20 * N_ROWS // 2)
    return counts


def table(share=0.04, whole_numbers=False):
    """Two rare classes, which lie to one side. A third of the queries are of those."""
    random = np.random.default_rng(0)
    is_rare = random.random(N_ROWS + N_QUERIES) < np.repeat([share, 1 / 3], [N_ROWS, N_QUERIES])
    X = random.normal(size=(len(is_rare), 20)) + 0.8 * is_rare[:, None]
    y = np.where(is_rare, random.choice(["fraud", "theft"], len(X), p=[0.8, 0.2]), "none")
    X = X.round() if whole_numbers else X
    return X[:N_ROWS], y[:N_ROWS], X[N_ROWS:]


def assert_gives_the_full_searchs_labels(model, queries):
    expected = model.predict_with_proba(queries)[0]
    assert len(set(expected)) > 1
    assert_array_equal(model.predict(queries), expected)


@pytest.mark.parametrize("whole_numbers", [False, True], ids=["distinct", "tied"])
@pytest.mark.parametrize(
    "options",
    [
        *({"n_neighbors": k} for k in (1, 2, 4, 5, 30)),
        {"n_neighbors": 4, "tie_break": "nearest"},
        *({"metric": name} for name in ("manhattan", "cosine", "gower")),
        {"scale": "standard"},
        {"metric": "cosine", "scale": "standard"},
    ],
    ids=str,
)
def test_labels_are_those_of_the_full_search(early_searches, options, whole_numbers):
    X, y, queries = table(whole_numbers=whole_numbers)
    assert_gives_the_full_searchs_labels(KNeighborsClassifier(**options).fit(X, y), queries)
    assert early_searches


def test_rows_added_in_parts(early_searches):
    X, y, queries = table()
    model = KNeighborsClassifier(scale="standard").fit(X[:22_000], y[:22_000])
    model.partial_fit(X[22_000:23_800], y[22_000:23_800]).partial_fit(X[23_800:], y[23_800:])
    assert_gives_the_full_searchs_labels(model, queries)
    assert sum(early_searches) == N_QUERIES


@pytest.mark.parametrize(
    ("columns", "period", "n_queries", "stopping_early"),
    [(80, 71, 400, 400), (80, 25, 400, 0), (80, 25, 1000, 1000), (9, 71, 400, 0)],
    ids=["very rare", "too few queries", "enough queries", "too short a scan"],
)
def test_rows_of_bits_stop_early_only_where_it_pays(
    early_searches, columns, period, n_queries, stopping_early
):
    X = np.random.default_rng(0).integers(0, 2, (N_ROWS, columns))
    is_rare = np.arange(N_ROWS) % period == 1
    X[is_rare, : columns * 2 // 3] = 1
    model = KNeighborsClassifier(algorithm="brute").fit(X, is_rare)
    assert_gives_the_full_searchs_labels(model, X[:n_queries])
    assert sum(early_searches) == stopping_early


def test_too_few_rows_of_other_classes_to_win(early_searches):
    X, _, queries = table()
    model = KNeighborsClassifier().fit(X, np.arange(N_ROWS) < 2)
    assert not model.predict(queries).any()
    assert sum(early_searches) == N_QUERIES


def test_it_gives_up_on_queries_of_the_rare_classes(early_searches):
    X, y, _ = table()
    queries = X[y != "none"][:N_QUERIES] + 1
    model = KNeighborsClassifier().fit(X, y)
    assert_array_equal(model.predict(queries), model.predict_with_proba(queries)[0])
    assert sum(early_searches) < N_QUERIES / 4


@pytest.mark.parametrize(
    ("share", "options"),
    [(0.3, {}), (0.04, {"weights": "distance"}), (0.04, {"class_weight": "balanced"})],
)
def test_other_votes_get_the_full_search(early_searches, share, options):
    X, y, queries = table(share)
    assert_gives_the_full_searchs_labels(KNeighborsClassifier(**options).fit(X, y), queries)
    assert not early_searches
