"""Forests against the reference and scikit-learn, and on threads, workers and files."""

import pickle
import signal
import time

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble as peer
from sklearn.datasets import load_diabetes, load_digits
from sklearn.metrics import f1_score

import fastml
from fastml import RandomForestClassifier, RandomForestRegressor, reference
from tests.tree.test_growth import assert_same_bits, assert_same_tree, large_table, table

each_forest = pytest.mark.parametrize("name", fastml.ensemble.__all__)


def assert_same_forest(model, expected):
    for tree, other in zip(model.estimators_, expected.estimators_, strict=True):
        assert_same_bits(tree.tree_, other.tree_)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("RandomForestClassifier", {}),
        ("RandomForestClassifier", {"class_weight": "balanced_subsample", "max_bins": 7}),
        ("RandomForestRegressor", {"max_bins": 12, "max_samples": 0.6, "ccp_alpha": 0.01}),
        ("ExtraTreesClassifier", {"criterion": "entropy", "max_bins": None}),
        ("ExtraTreesRegressor", {"max_bins": 9, "min_samples_leaf": 3}),
    ],
    ids=str,
)
@settings(max_examples=settings().max_examples // 25)
@given(seed=st.integers(0, 2**32))
def test_equals_the_reference(name, options, seed):
    X, y, weights, X_new, _ = table(seed, name)
    options = options | {"random_state": seed, "max_depth": 4, "n_jobs": 1}
    ours, plain = (
        getattr(each, name)(2, **options).fit(X, y, weights) for each in (fastml, reference)
    )
    for pair in zip(ours.estimators_, plain.estimators_, strict=True):
        assert_same_tree(*pair)
    method = "predict" if "Regressor" in name else "predict_proba"
    assert_allclose(getattr(ours, method)(X_new), getattr(plain, method)(X_new))


@each_forest
def test_as_accurate_as_scikit_learn_in_half_the_size(name):
    X, y = (load_diabetes if "Regressor" in name else load_digits)(return_X_y=True)
    ours, theirs = (
        getattr(each, name)(random_state=0).fit(X[::2], y[::2]) for each in (fastml, peer)
    )
    assert ours.score(X[1::2], y[1::2]) > theirs.score(X[1::2], y[1::2]) - 0.02
    assert np.corrcoef(ours.feature_importances_, theirs.feature_importances_)[0, 1] > 0.95
    assert len(pickle.dumps(ours)) < len(pickle.dumps(theirs)) / 2
    assert theirs.get_params().keys() <= ours.get_params().keys()


@each_forest
def test_a_forest_is_the_mean_of_its_trees(name):
    X, y, weights, X_new, _ = table(2, name, rows=3000, words=30)
    forest = getattr(fastml, name)(12, max_depth=8).fit(X, y, weights)
    method = "predict" if "Regressor" in name else "predict_proba"
    answers = [getattr(tree, method)(X_new) for tree in forest.estimators_]
    assert_allclose(getattr(forest, method)(X_new), np.mean(answers, axis=0))
    assert_array_equal(getattr(forest, method)(X_new[:3]), getattr(forest, method)(X_new)[:3])
    assert_array_equal(forest.apply(X_new).T, [tree.apply(X_new) for tree in forest.estimators_])
    paths, starts = forest.decision_path(X_new[:20])
    assert (
        paths[:, starts[3] : starts[4]] != forest.estimators_[3].decision_path(X_new[:20])
    ).nnz == 0


@each_forest
@pytest.mark.parametrize("n_estimators", [2, 7])
def test_threads_change_nothing(name, n_estimators):
    X, y, weights = large_table(name, 30_000)
    forests = (getattr(fastml, name)(n_estimators, max_depth=6, n_jobs=n) for n in (1, 5))
    one, many = (forest.fit(X, y, weights) for forest in forests)
    assert_same_forest(many, one)
    assert_array_equal(many.predict(X), one.predict(X))


@pytest.mark.parametrize("max_bins", [2, 16, 256, 1000])
def test_bins_hold_about_equal_shares_of_the_rows(max_bins):
    x = np.random.default_rng(0).lognormal(size=20_000)
    forest = RandomForestRegressor(1, bootstrap=False, max_bins=max_bins).fit(x[:, None], x)
    sizes = np.unique(forest.apply(x[:, None]), return_counts=True)[1]
    assert len(sizes) == max_bins
    assert np.ptp(sizes) <= 1


def test_without_bins_every_value_can_be_split():
    x = np.random.default_rng(0).permutation(1.7e9 + np.arange(2000))[:, None]
    forest = RandomForestRegressor(1, bootstrap=False, max_bins=None).fit(x, x[:, 0])
    assert_array_equal(forest.predict(x), x[:, 0])


@pytest.mark.parametrize("weights", [None, np.arange(300) % 4], ids=["plain", "weighted"])
def test_out_of_bag_estimates_come_from_the_trees_that_did_not_draw_a_row(weights):
    X, y, _, _, _ = table(4, "Classifier", rows=300)
    forest = RandomForestClassifier(40, oob_score=True).fit(X, y, weights)
    drawn = np.array([np.bincount(rows, minlength=300) for rows in forest.estimators_samples_])
    shares = np.array([tree.predict_proba(X) for tree in forest.estimators_])
    expected = (shares * (drawn == 0)[:, :, None]).sum(axis=0) / (drawn == 0).sum(axis=0)[:, None]
    assert_allclose(forest.oob_decision_function_, expected)
    predicted = forest.classes_[forest.oob_decision_function_.argmax(axis=1)]
    assert forest.oob_score_ == np.mean(predicted == y)
    assert forest.estimators_[0].tree_.totals[0].tolist() == np.bincount(y, drawn[0]).tolist()
    if weights is not None:
        assert np.bincount(weights, drawn.sum(axis=0)) / drawn.sum() == pytest.approx(
            np.arange(4) / 6, abs=0.02
        )

    def metric(truth, guesses):
        return f1_score(truth, guesses, average="macro")

    assert forest.set_params(oob_score=metric).fit(X, y, weights).oob_score_ == metric(y, predicted)


def test_rows_that_every_tree_drew_have_no_estimate():
    X, y = load_diabetes(return_X_y=True)
    with pytest.warns(UserWarning, match="do not have OOB scores"):
        forest = RandomForestRegressor(1, oob_score=True).fit(X, y)
    assert_array_equal(
        np.flatnonzero(np.isnan(forest.oob_prediction_)), np.unique(forest.estimators_samples_[0])
    )
    assert np.isfinite(forest.oob_score_)


def test_several_outputs():
    X, y = load_digits(return_X_y=True)
    y = pd.DataFrame({"parity": np.where(y % 2, "odd", "even"), "third": y % 3})
    forest = RandomForestClassifier(30, oob_score=True).fit(X[::2], y[::2])
    assert forest.score(X[1::2], y[1::2]) == pytest.approx(forest.oob_score_, abs=0.05)
    assert forest.oob_score_ > 0.85
    assert [each.shape[1] for each in forest.predict_proba(X[:1])] == [2, 3]
    assert forest.oob_decision_function_.shape == (len(X[::2]), 3, 2)


def test_a_warm_start_gives_the_forest_of_one_fit():
    X, y, _, _, _ = table(0, "Classifier")
    warm = RandomForestClassifier(3, warm_start=True).fit(X, y).set_params(n_estimators=8).fit(X, y)
    assert_same_forest(warm, RandomForestClassifier(8).fit(X, y))
    warm.set_params(n_estimators=9)
    with pytest.raises(ValueError, match="same values in column 'colour'"):
        warm.fit(X.replace("it's 1", "it's new"), y)
    with pytest.raises(ValueError, match="same classes"):
        warm.fit(X, y + 1)
    assert len(warm.estimators_) == 8


def test_a_saved_forest_predicts_a_file(tmp_path):
    X, y, _, _, _ = table(0, "Classifier", rows=400)
    X = X.assign(day=pd.date_range("2024", periods=400))
    X_new = X.assign(day=X["day"][::-1].to_numpy(), size=X["size"] + 0.3)
    forest = RandomForestClassifier(30, oob_score=True).fit(X, y)
    forest.save(tmp_path / "model")
    X_new.to_parquet(tmp_path / "in.parquet")
    loaded = fastml.load(tmp_path / "model")
    fastml.predict_file(loaded, tmp_path / "in.parquet", tmp_path / "out.csv")
    assert_array_equal(pl.read_csv(tmp_path / "out.csv")["prediction"], forest.predict(X_new))
    assert loaded.oob_score_ == forest.oob_score_
    with pytest.raises(ValueError, match="a forest's vote has no short reasons"):
        fastml.predict_file(loaded, tmp_path / "in.parquet", tmp_path / "out.csv", reasons=True)


def test_progress_counts_the_trees(capsys):
    counts = []
    RandomForestRegressor(5).fit([[0], [1]], [0, 1], progress=counts.append)
    assert counts == [1, 2, 3, 4, 5]
    RandomForestRegressor(5, verbose=1).fit([[0], [1]], [0, 1])
    assert "5 trees" in capsys.readouterr().err


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "name", ["RandomForestClassifier", "DecisionTreeClassifier", "C45Classifier"]
)
def test_ctrl_c_stops_very_deep_trees(name, n_jobs):
    """Each tree would take minutes."""
    X, y = np.arange(600_000.0)[:, None], np.arange(600_000) // 30 % 2
    options = {"bootstrap": False, "max_bins": None} if "Forest" in name else {}
    model = getattr(fastml, name)(n_jobs=n_jobs, **options)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    start = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        with pytest.raises(KeyboardInterrupt):
            model.fit(X, y)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert time.process_time() - start < 8
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_estimators": 0}, "n_estimators"),
        ({"max_bins": 1}, "max_bins"),
        ({"bootstrap": "yes"}, "bootstrap must be True or False"),
        ({"bootstrap": False, "oob_score": True}, "only available if bootstrap=True"),
        ({"bootstrap": False, "max_samples": 2}, "max_samples cannot be set"),
        ({"max_samples": 0.0}, "max_samples"),
        ({"max_samples": 1e30}, "max_samples comes to more than the limit"),
        ({"class_weight": "even"}, "class_weight"),
        ({"min_samples_leaf": 0}, "min_samples_leaf"),
    ],
    ids=str,
)
def test_bad_parameters(options, message):
    with pytest.raises(ValueError, match=message):
        RandomForestClassifier(**options).fit([[0], [1]], [0, 1])


def test_a_bad_cell_is_named():
    with pytest.raises(ValueError, match="infinity at row 1, column 'age'"):
        RandomForestClassifier().fit(pd.DataFrame({"age": [1, np.inf]}), [0, 1])
