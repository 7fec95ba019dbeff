"""What `fastml fit` chooses, and the score that it reports."""

import re

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import fastml
from fastml.batch._auc import RocCounts
from fastml.cli import _validation
from fastml.neighbors._leave_one_out import left_out_predictions

RANDOM = np.random.default_rng(0)


def accuracies(report):
    """The model's, and that of guessing."""
    return [float(each) / 100 for each in re.findall(r"([\d.]+)%", report)]


def test_it_lists_the_columns_and_leaves_out_an_id(run):
    output = run("fit t.csv --target fruit -o m --set n_neighbors=3 --set weights=distance")
    assert re.findall(r"column '(\w+)' looks like a row id", output.err) == ["ticket"]
    lines = [line.split() for line in output.out.splitlines()]
    assert lines[1:3] == [["size", "numbers", "0"], ["sky", "3", "categories", "0"]]
    model = fastml.load("m")
    assert repr(model) == "KNeighborsClassifier(n_neighbors=3, weights='distance', metric='gower')"
    assert model.feature_names_in_.tolist() == ["size", "sky"]


@pytest.mark.parametrize(
    "options",
    ["--use Ticket", "--drop size --drop sky", "--model cart --set categorical_features=[2]"],
)
def test_an_id_stays_if_it_is_needed(run, options):
    run(f"fit t.csv --target fruit -o m {options}")
    assert fastml.load("m").feature_names_in_[0] == "ticket"


@pytest.mark.parametrize(("signal", "noise", "is_scaled"), [(1, 1e4, True), (1e4, 1, False)])
def test_knn_chooses_its_scale_and_k(run, signal, noise, is_scaled):
    X = RANDOM.normal(size=(400, 6))
    y = X[:, 0] + RANDOM.normal(size=400) / 3
    pl.DataFrame(X * [signal, *[noise] * 5]).with_columns(y=y).write_csv("n.csv")
    report, model = run("fit n.csv --target y --regress -o m").out, fastml.load("m")
    assert (model.scale is not None) == is_scaled
    best = fastml.KNeighborsRegressorCV(scale=model.scale).fit(X * [signal, *[noise] * 5], y)
    assert model.n_neighbors == best.n_neighbors_
    score, baseline = map(float, re.findall(r"R squared (-?[\d.]+)", report))
    assert best.scores_.max() - 0.03 < score <= best.scores_.max() + 0.0005
    assert baseline == 0
    run("fit n.csv --target y --regress -o m --set scale=None --set n_neighbors=2")
    assert repr(fastml.load("m")) == "KNeighborsRegressor(n_neighbors=2)"


@pytest.mark.parametrize("options", ["", "--cv 4", "--model cart", "--model c45 --cv 3"])
def test_noise_scores_no_better_than_guessing(run, options):
    random, gains = np.random.default_rng(1), []
    for _ in range(25):
        y = random.permutation(200) % 2
        pl.DataFrame(random.normal(size=(200, 3))).with_columns(y=y).write_csv("n.csv")
        score, baseline = accuracies(run(f"fit n.csv --target y -o m {options}").out)
        assert baseline == 0.5
        gains.append(score - baseline)
    assert np.mean(gains) < 0.025


def test_a_large_table_is_scored_on_a_sample(run, monkeypatch):
    for name, limit in ("ROWS_FOR_FOLDS", 30), ("TRAINING_ROWS", 40), ("LEFT_OUT", 25):
        monkeypatch.setattr(_validation, f"_MAX_{name}", limit)
    assert "on 25 rows, each left out" in run("fit t.csv --target fruit -o m").out
    report = run("fit t.csv --target fruit --model cart -o m").out
    assert "on 10 rows, held out from a fit to 40 others" in report
    assert fastml.load("m").tree_.n_node_samples[0] == 60
    assert "Accuracy" not in run("fit t.csv --target fruit --cv 0 -o m").out


@pytest.mark.parametrize("model", ["knn", "cart"])
def test_a_tiny_table_still_gives_a_model(run, model):
    pl.DataFrame({"x": [1.5, 9.5], "y": ["a", "b"]}).write_csv("n.csv")
    assert "too few rows" in run(f"fit n.csv --target y --model {model} -o m").out
    assert fastml.load("m").predict({"x": [1, 9]}).tolist() == ["a", "b"]


@pytest.mark.parametrize("kind", [fastml.KNeighborsClassifier, fastml.KNeighborsRegressor])
def test_leaving_a_sample_out_equals_leaving_each_row_out(kind):
    X, y = RANDOM.integers(0, 3, (200, 2)), RANDOM.integers(0, 3, 200)
    model, rows = kind().fit(X, y, np.arange(200) % 5), np.arange(0, 200, 3)
    for k, predicted in enumerate(left_out_predictions(model, X[rows], rows, range(1, 31)), 1):
        np.testing.assert_array_equal(
            predicted, model.set_params(n_neighbors=k).predict(None)[rows]
        )


@pytest.mark.parametrize("spread", [0.1, 1, 10])
def test_auc_is_that_of_scikit_learn(spread):
    codes = RANDOM.integers(0, 2, 5000)
    shares = 1 / (1 + np.exp(-(codes + RANDOM.normal(size=5000)) * spread))
    shares[:200] = shares[:200].round()
    counts = RocCounts(2)
    for rows in np.array_split(np.arange(5000), 3):
        counts.add(codes[rows], np.column_stack([1 - shares, shares])[rows])
    assert counts.areas() == pytest.approx([metrics.roc_auc_score(codes, shares)] * 2, abs=1e-4)


def test_cart_prunes_unless_told_not_to(run):
    X = RANDOM.normal(size=(600, 3))
    pl.DataFrame(X).with_columns(y=(X[:, 0] > 0) ^ (RANDOM.random(600) < 0.1)).write_csv("n.csv")
    run("fit n.csv --target y --model cart -o pruned")
    run("fit n.csv --target y --model cart --set ccp_alpha=0 -o full")
    assert fastml.load("pruned").get_n_leaves() < 10 < 40 < fastml.load("full").get_n_leaves()


@pytest.mark.parametrize("target", ["fruit", "size --regress"])
def test_a_forest_is_fitted_and_predicts_as_in_python(run, target):
    run(f"fit t.csv --target {target} --model forest --set n_estimators=9 -o m")
    run("predict m t.csv -o out.csv")
    model, table = fastml.load("m"), fastml.read_table("t.csv")
    same = type(model)(9).fit(table[model.feature_names_in_.tolist()], table[model.target_name_])
    assert type(model).__name__.startswith("RandomForest")
    assert pl.read_csv("out.csv")["prediction"].to_list() == same.predict(table).tolist()


def test_a_forest_explains_only_its_importances(run):
    run("fit t.csv --target fruit --model forest --set n_estimators=9 -o m")
    assert run("explain m").out.split()[:3] == ["Column", "Importance", "size"]
    assert "only trees have rules" in run("explain m --format sql", status=1).err
    assert "no short reasons" in run("predict m t.csv -o out.csv --reasons", status=1).err
