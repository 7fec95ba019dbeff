"""Rows added in batches give the model that one fit would."""

import pickle
import sys
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastml
from fastml import NearestNeighbors
from fastml.neighbors import _segments
from tests.neighbors.problems import METRICS, algorithms_for, assert_same

ENDS = [1, 2, 3000, 3001, 3600, 3740, 3741, 3750]


def drifting(columns):
    """Later rows lie farther out, and some repeat earlier ones."""
    rows = np.random.default_rng(0).uniform(-1, 1, (ENDS[-1], columns))
    rows *= np.linspace(1, 1.1, len(rows))[:, None]
    rows[-9:-4] = rows[:5]
    return rows


@pytest.mark.parametrize("options", [*METRICS, {"metric": "l2", "scale": "standard"}], ids=str)
def test_equals_one_fit(options):
    rows = drifting(2 if options["metric"] == "haversine" else 5)
    whole = NearestNeighbors(**options).fit(rows)
    radius = np.median(whole.kneighbors(rows[:50])[0][:, -1]) + 1e-9
    for algorithm in algorithms_for(options):
        model = NearestNeighbors(algorithm=algorithm, **options)
        for batch in np.split(rows, ENDS[:-1]):
            model.partial_fit(batch)
        assert len(model._fitted.rows.index.segments) > 1
        assert model.n_samples_fit_ == len(rows)
        for queries in (rows[::40], None):
            result, expected = model.kneighbors(queries), whole.kneighbors(queries)
            assert_array_equal(result[1], expected[1])
            assert_allclose(result[0], expected[0], rtol=1e-12 * ("scale" in options))
        assert_same(
            pickle.loads(pickle.dumps(model)).kneighbors(rows[:9]), model.kneighbors(rows[:9])
        )
    for queries in (rows[::40], None):
        graphs = [each.radius_neighbors_graph(queries, radius) for each in (model, whole)]
        assert_array_equal(graphs[0].indptr, graphs[1].indptr)
        assert_array_equal(graphs[0].indices, graphs[1].indices)


@pytest.mark.parametrize("scale", [None, "minmax", "standard"])
def test_the_work_follows_the_rows_added(monkeypatch, scale):
    indexed = []

    class Counted(_segments.DenseSegment):
        def __init__(self, rows, *rest):
            indexed.append(len(rows))
            super().__init__(rows, *rest)

    monkeypatch.setattr(_segments, "DenseSegment", Counted)
    model = NearestNeighbors(1, scale=scale)
    for first in range(0, 200_000, 200):
        model.partial_fit(np.arange(first, first + 200.0)[:, None])
    # Indexing everything each time would be 500 times the rows.
    assert sum(indexed) < 50 * model.n_samples_fit_
    assert model.kneighbors([[123_456.2]])[1].item() == 123_456


@pytest.mark.parametrize("name", ["KNeighborsClassifier", "KNeighborsRegressor"])
def test_labels_and_weights_follow_their_rows(library, name):
    rows = drifting(3)
    y = -(np.arange(len(rows)) // 700) if name.endswith("Classifier") else rows[:, :2]
    weights = np.where(np.arange(len(rows)) > 3000, np.arange(len(rows)) % 3, 1)
    model = getattr(library, name)()
    for batch in np.split(np.arange(len(rows)), ENDS[:-1]):
        model.partial_fit(
            rows[batch], y[batch], sample_weight=weights[batch] if batch[0] > 3000 else None
        )
    whole = getattr(library, name)().fit(rows, y, weights)
    assert_array_equal(model.predict(rows[::50]), whole.predict(rows[::50]))


def test_new_classes_and_categories():
    model = fastml.KNeighborsClassifier(1, metric="gower")
    model.partial_fit(pd.DataFrame({"town": ["Oslo"]}), ["no"], classes=["no", "uk"])
    assert model.predict_proba(pd.DataFrame({"town": ["Oslo"]})).tolist() == [[1, 0]]
    model.partial_fit(pd.DataFrame({"town": ["Bern", "Aarhus"]}), ["swiss", "dk"])
    assert model.classes_.tolist() == ["dk", "no", "swiss", "uk"]
    towns = pd.DataFrame({"town": ["Aarhus", "Oslo", "Bern"]})
    assert model.predict(towns).tolist() == ["dk", "no", "swiss"]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[np.nan]], ["b"], "NaN .* row 0, column 0"),
        ([[1, 2]], ["b"], "2 features"),
        ([[1]], [7], "holds numbers.*held text"),
        ([[1]], [["b", "b"]], "2 outputs"),
    ],
)
def test_a_bad_batch_loses_nothing(library, X, y, message):
    model = (
        library.KNeighborsClassifier(1, scale="minmax").fit([[0]], ["a"]).partial_fit([[4]], ["c"])
    )
    with pytest.raises(ValueError, match=message):
        model.partial_fit(X, y)
    model.partial_fit([[8]], ["d"])
    assert model.predict([[0], [3], [9]]).tolist() == ["a", "c", "d"]
    assert model.classes_.tolist() == ["a", "c", "d"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"class_weight": "balanced"}, "pass a dict"),
        ({"metric": "cosine", "scale": "minmax"}, "rescale"),
    ],
)
def test_what_needs_all_rows_is_refused(options, message):
    model = fastml.KNeighborsClassifier(**options).fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match=message):
        model.partial_fit([[2]], [1])


def lines_and_memory(function):
    """Two measures of work that, unlike time, no other process disturbs."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    tracemalloc.start()
    sys.settrace(trace)
    try:
        function()
        return count, tracemalloc.get_traced_memory()[1]
    finally:
        sys.settrace(None)
        tracemalloc.stop()


def rare_columns(rows):
    return (np.random.default_rng(0).random((rows, 300)) < 0.5 / np.arange(1, 301) ** 1.6) * 1.0


@pytest.mark.parametrize(
    ("options", "make"),
    [
        (
            {},
            lambda n: (
                np.arange(n)[:, None] % 7,
                np.char.add("c", np.arange(n)[::-1].astype("U6")),
            ),
        ),
        ({"class_weight": {0: 2}}, lambda n: (np.arange(n)[:, None] % 7, -np.arange(n))),
        ({"metric": "gower"}, lambda n: (np.arange(n).astype(str)[:, None], np.arange(n) % 2)),
        ({"scale": "standard"}, lambda n: (rare_columns(n), np.arange(n) % 2)),
    ],
    ids=["classes", "weighted classes", "categories", "scaling"],
)
def test_a_small_batch_costs_no_more_in_a_large_model(options, make):
    costs = []
    for count in 3000, 30_000:
        X, y = make(count)
        model = fastml.KNeighborsClassifier(**options).fit(X[:-200], y[:-200])
        model.partial_fit(X[-200:-190], y[-200:-190])
        batches = np.split(np.arange(count - 190, count), 19)
        costs.append(lines_and_memory(partial(add_each, model, X, y, batches)))
        whole = fastml.KNeighborsClassifier(**options).fit(X, y)
        assert_array_equal(model.predict(X[-50:]), whole.predict(X[-50:]))
    assert (np.array(costs[1]) < 1.5 * np.array(costs[0])).all()


def add_each(model, X, y, batches):
    for rows in batches:
        model.partial_fit(X[rows], y[rows])


def test_rows_of_weight_zero_are_still_queries(library):
    rows, weights = drifting(2)[:300], np.arange(300) % 3
    model = library.RadiusNeighborsRegressor(9).fit(rows[:100], rows[:100, 0], weights[:100])
    model.partial_fit(rows[100:], rows[100:, 0], weights[100:])
    for i, found in enumerate(model.radius_neighbors(radius=0.3, return_distance=False)):
        distances = np.linalg.norm(rows - rows[i], axis=1)
        near = np.flatnonzero((distances <= 0.3) & (weights > 0) & (np.arange(300) != i))
        assert_array_equal(found, near[np.argsort(distances[near], kind="stable")])


@pytest.mark.parametrize(("fitted", "later"), [(str, int), (int, str), (int, np.float32)])
def test_batches_of_another_type_cost_no_more_in_a_large_model(fitted, later):
    costs = []
    for count in 1000, 10_000:
        y, options = np.arange(count), {"metric_params": {"categorical_features": [0]}}
        model = fastml.KNeighborsClassifier(metric="gower", **options)
        model.fit(y[:-200, None].astype(fitted), y[:-200].astype(fitted))
        X, y = y[:, None].astype(later), y.astype(later)
        first, *batches = np.split(np.arange(count - 200, count), 20)
        model.partial_fit(X[first], y[first])
        costs.append(lines_and_memory(partial(add_each, model, X, y, batches))[0])
        assert len(model.classes_) == count
    assert costs[1] < 1.5 * costs[0]
