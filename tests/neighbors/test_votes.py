"""Weights, ties, probabilities and several outputs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors as peer

import fastml
from fastml import reference

LINE = np.arange(6.0).reshape(-1, 1)


def bell(distances):
    return np.exp(-(distances**2) / 50)


@given(
    seed=st.integers(0, 2**32),
    k=st.integers(1, 12),
    weights=st.sampled_from(["uniform", "distance", bell]),
    tie_break=st.sampled_from(["first_class", "nearest"]),
    class_weight=st.sampled_from([None, "balanced", {0: 3, 1: 0.5, 2: 0, 3: 1}]),
    is_weighted=st.booleans(),
    outputs=st.sampled_from([(), (2,)]),
)
def test_equals_the_reference(seed, k, weights, tie_break, class_weight, is_weighted, outputs):
    random = np.random.default_rng(seed)
    rows, queries = random.integers(0, 6, (2, 120, 3))
    y = random.integers(0, 4, (120, *outputs))
    sample_weight = random.integers(0, 4, 120) if is_weighted else None

    def predictions(library):
        classifier = library.KNeighborsClassifier(
            k, weights=weights, tie_break=tie_break, class_weight=class_weight
        ).fit(rows, y, sample_weight)
        regressor = library.KNeighborsRegressor(k, weights=weights).fit(rows, y, sample_weight)
        methods = classifier.predict, classifier.predict_proba, regressor.predict
        return [method(X) for method in methods for X in (queries, None)]

    for result, expected in zip(predictions(fastml), predictions(reference), strict=True):
        assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("weights", ["uniform", "distance", bell, None])
@pytest.mark.parametrize("outputs", [(), (3,)])
@pytest.mark.parametrize("name", ["KNeighborsClassifier", "KNeighborsRegressor"])
def test_agrees_with_scikit_learn(name, weights, outputs):
    random = np.random.default_rng(2)
    rows, queries = random.normal(size=(2, 300, 4))
    y, truth = random.integers(0, 3, (2, 300, *outputs))
    ours, theirs = (getattr(each, name)(4, weights=weights).fit(rows, y) for each in (fastml, peer))
    for X in (queries, None):
        assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-9)
        if hasattr(theirs, "predict_proba"):
            assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), rtol=1e-9)
    if name == "KNeighborsRegressor" or not outputs:
        for weight in (None, random.random(300)):
            expected = theirs.score(queries, truth, weight)
            assert ours.score(queries, truth, weight) == pytest.approx(expected)


def test_a_weight_multiplies_a_vote(library):
    model = library.KNeighborsClassifier(3, class_weight={"b": 3})
    model.fit(LINE, list("aabbbb"), sample_weight=[1, 1, 2, 1, 1, 1])
    assert_array_equal(model.predict_proba([[0]]), [[0.25, 0.75]])


def test_balanced_classes_weigh_the_same(library):
    model = library.KNeighborsClassifier(6, class_weight="balanced").fit(LINE, list("aabbbb"))
    assert_array_equal(model.predict_proba([[0]]), [[0.5, 0.5]])


@pytest.mark.parametrize("scale", [None, "minmax"])
@pytest.mark.parametrize("step", [1, 0.37])
def test_rows_of_weight_zero_are_as_good_as_absent(library, scale, step):
    random = np.random.default_rng(3)
    rows, y = step * random.integers(0, 9, (500, 3)), random.random(500)
    kept = np.flatnonzero(rows[:, 0] < 5 * step)[::2]
    weights = np.isin(np.arange(500), kept)
    model = library.KNeighborsRegressor(scale=scale).fit(rows, y, weights)
    without = library.KNeighborsRegressor(scale=scale).fit(rows[kept], y[kept])
    assert_array_equal(model.kneighbors(rows)[1], kept[without.kneighbors(rows)[1]])
    assert_array_equal(model.predict(None)[weights], without.predict(None))
    assert_array_equal(model.predict(None)[~weights], without.predict(rows[~weights]))


def test_huge_and_tiny_weights(library):
    for size in (1e300, 1e-320):
        model = library.KNeighborsRegressor(2, weights="distance")
        model.fit(LINE, [1e300, 0, 0, 0, 0, 0], sample_weight=size)
        assert model.predict([[0.5]]).item() == pytest.approx(5e299)


def test_infinite_weights_share_the_vote(library):
    model = library.KNeighborsRegressor(3, weights=lambda distances: 1 / distances**2)
    assert_array_equal(model.fit(LINE, LINE[:, 0] * 10).predict([[2]]), [20])


def test_a_single_target_column(library):
    assert library.KNeighborsRegressor(1).fit(LINE, LINE).predict(LINE).shape == (6, 1)
    assert library.KNeighborsClassifier(1).fit(LINE, LINE).predict(LINE).shape == (6,)


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_r2_does_not_depend_on_the_unit(size):
    model = fastml.KNeighborsRegressor(1).fit(LINE, LINE[:, 0] * size)
    assert model.score([[0], [1], [2]], np.array([0, 1, 5]) * size) == pytest.approx(1 - 9 / 14)


def test_the_reference_calls_no_kernel(monkeypatch):
    for module in (fastml._kernels.native, fastml._kernels.votes):
        for name in (
            "Index",
            "describe_columns",
            "inverse_distances",
            "majority",
            "class_shares",
            "average",
        ):
            monkeypatch.delattr(module, name, raising=False)
    options = {"n_neighbors": 1, "weights": "distance", "scale": "standard"}
    classifier = reference.KNeighborsClassifier(**options).fit(LINE, list("aabbbb"))
    assert classifier.predict([[0]]).item() == "a"
    assert classifier.predict_proba([[0]]).tolist() == [[1, 0]]
    assert reference.KNeighborsRegressor(**options).fit(LINE, range(6)).predict([[3]]).item() == 3
