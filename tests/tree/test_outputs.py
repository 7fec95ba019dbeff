"""Trees with several outputs, and with monotonic constraints."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import tree as peer

import fastml
from fastml import DecisionTreeClassifier, DecisionTreeRegressor, reference
from tests.tree.test_growth import assert_same_tree, table

CRITERIA = ["gini", "entropy", "squared_error", "absolute_error", "poisson"]


def name_for(criterion):
    return "DecisionTreeClassifier" if criterion in CRITERIA[:2] else "DecisionTreeRegressor"


def smooth(criterion, outputs):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(1200, 5)).astype(np.float32), random.random(1200) + 0.1
    y = np.exp((X[:, :outputs] + np.sin(3 * X[:, [3]]) + random.normal(size=(1200, outputs))) / 2)
    if criterion in CRITERIA[:2]:
        y = np.minimum(y.astype(int), np.arange(outputs) + 1)
    return X, y if outputs > 1 else y[:, 0], weights


@pytest.mark.parametrize("criterion", CRITERIA)
def test_several_outputs_as_in_scikit_learn(criterion):
    X, y, weights = smooth(criterion, 3)
    options = {"criterion": criterion, "max_depth": 4, "min_samples_leaf": 20}
    ours, theirs = (
        getattr(each, name_for(criterion))(**options).fit(X, y, weights) for each in (fastml, peer)
    )
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.tree_.value[ours.apply(X)], theirs.tree_.value[theirs.apply(X)])
    assert_allclose(ours.tree_.impurity[0], theirs.tree_.impurity[0])
    assert ours.score(X, y) == pytest.approx(
        (theirs.predict(X) == y).all(axis=1).mean()
        if criterion in CRITERIA[:2]
        else theirs.score(X, y)
    )
    if criterion in CRITERIA[:2]:
        assert_array_equal(ours.n_classes_, theirs.n_classes_)
        for shares, expected in zip(ours.predict_proba(X), theirs.predict_proba(X), strict=True):
            assert_allclose(shares, expected)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("options", [{"ccp_alpha": "cv"}, {"splitter": "random"}], ids=str)
def test_several_outputs_equal_the_reference(criterion, options):
    name = name_for(criterion)
    X, y, weights, X_new, y_new = table(5, name, words=6)
    y, y_new = (np.column_stack([each, np.roll(each, 1)]) for each in (y, y_new))
    options = options | {"criterion": criterion, "max_depth": 3}
    ours, plain = (
        getattr(each, name)(**options).fit(X, y, weights) for each in (fastml, reference)
    )
    assert_same_tree(ours, plain)
    assert_same_tree(ours.prune(X_new, y_new), plain.prune(X_new, y_new))


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_exports_of_several_outputs(kind):
    X = pd.DataFrame({"age": [20, 30, 40, 50], "town": ["a", "b", "a", "b"]})
    y = pd.DataFrame({"cars": [0, 0, 1, 1], "pets": [2, 3, 2, 3]})
    model = kind().fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert_array_equal(model.rules().predict(X), y)
    assert "{1, 3}" in model.export_text(precision=2)
    assert "{1, 3}" in model.rules().to_frame()["prediction"]
    assert [0, 2] in [node["prediction"] for node in model.to_dict()["nodes"]]
    assert any("{1, 3}" in text.get_text() for text in model.plot(Figure().add_subplot()).texts)
    with closing(sqlite3.connect(":memory:")) as database:
        X.to_sql("people", database)
        answers = pd.read_sql(model.to_sql("people"), database)
    assert answers.to_dict("list") == {"prediction_1": [0, 0, 1, 1], "prediction_2": [2, 3, 2, 3]}


@pytest.mark.parametrize("criterion", CRITERIA)
def test_monotonic_constraints_as_in_scikit_learn(criterion):
    X, y, weights = smooth(criterion, 1)
    X[:, 1] = -X[:, 1] - X[:, 0]
    options = {"criterion": criterion, "max_depth": 5, "min_samples_leaf": 25}
    ours, theirs = (
        getattr(each, name_for(criterion))(**options, monotonic_cst=[1, -1, 0, 1, 0]).fit(
            X, y, weights
        )
        for each in (fastml, peer)
    )
    assert_allclose(ours.tree_.value[ours.apply(X)], theirs.tree_.value[theirs.apply(X)])


@pytest.mark.parametrize(
    "name", ["DecisionTreeClassifier", "DecisionTreeRegressor", "ExtraTreeRegressor"]
)
@pytest.mark.parametrize("seed", range(4))
def test_monotonic_constraints_equal_the_reference(name, seed):
    X, y, _, _, _ = table(seed, name, rows=150)
    # Whole weights would put predictions exactly on their bounds, where rounding decides.
    data = X, y if "Regressor" in name else y % 2, np.random.default_rng(0).random(len(y))
    options = {"monotonic_cst": {"size": 1, "noise": -1}, "max_depth": 4, "min_samples_leaf": 6}
    assert_same_tree(*(getattr(each, name)(**options).fit(*data) for each in (fastml, reference)))


@pytest.mark.parametrize(
    "name",
    [
        "DecisionTreeClassifier",
        "ExtraTreeRegressor",
        "RandomForestClassifier",
        "ExtraTreesRegressor",
    ],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_predictions_are_monotonic_though_the_data_is_not(name, direction):
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 3))
    y = np.sin(3 * X[:, 0]) + direction * X[:, 0] / 2 + X[:, 1] + random.normal(size=2000) > 0
    X[random.random(X.shape) < 0.1] = np.nan
    model = getattr(fastml, name)(monotonic_cst=[direction, 0, 0]).fit(X, y)
    grid = np.repeat(X[:50, None], 60, axis=1)
    grid[:, :, 0] = np.linspace(-3, 3, 60)
    rows = grid.reshape(-1, 3)
    values = model.predict_proba(rows)[:, 1] if "Classifier" in name else model.predict(rows)
    steps = direction * np.diff(values.reshape(50, 60))
    assert steps.min() >= -1e-12
    assert steps.max() > 0.01


@pytest.mark.parametrize(
    ("constraints", "y", "message"),
    [
        ([1, 0], [0, 1, 2], "multiclass"),
        ([1, 0], [[0, 1], [1, 0], [0, 0]], "multiple outputs"),
        ([1], [0, 1, 1], r"shape \(1,\), but X has 2"),
        ([2, 0], [0, 1, 1], "-1, 0 or 1"),
        ({"agee": 1}, [0, 1, 1], "'agee'"),
        ({"town": 1}, [0, 1, 1], "'town', whose categories have no order"),
    ],
)
def test_bad_constraints(constraints, y, message):
    with pytest.raises(ValueError, match=message):
        DecisionTreeClassifier(monotonic_cst=constraints).fit(
            {"age": [1, 2, 3], "town": list("aba")}, y
        )
