"""The kernels against the reference and scikit-learn, and the exports against `predict`."""

import json
import sqlite3
import sys
import tracemalloc
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import tree as peer

import fastml
from fastml import reference
from fastml._kernels import native
from fastml.tree._packing import packed
from tests.support import run_python

LEARNERS = [
    ("DecisionTreeClassifier", {}),
    ("DecisionTreeClassifier", {"criterion": "entropy", "min_samples_leaf": 3}),
    ("DecisionTreeClassifier", {"ccp_alpha": 0.0123, "min_impurity_decrease": 0.0021}),
    ("DecisionTreeRegressor", {"max_leaf_nodes": 7}),
    ("DecisionTreeRegressor", {"ccp_alpha": "cv", "max_depth": 3}),
    ("DecisionTreeRegressor", {"criterion": "absolute_error", "max_depth": 3}),
    ("DecisionTreeRegressor", {"criterion": "poisson", "min_weight_fraction_leaf": 0.0512}),
    ("DecisionTreeClassifier", {"ccp_alpha": "cv", "max_depth": 3, "category_penalty": 0}),
    ("DecisionTreeRegressor", {"max_features": 2, "random_state": 3, "max_depth": 5}),
    ("ExtraTreeClassifier", {"min_samples_leaf": 2}),
    ("ExtraTreeRegressor", {"max_depth": 5}),
    ("C45Classifier", {}),
    ("C45Classifier", {"pruning": "reduced_error"}),
    ("ID3Classifier", {"max_categories": None, "max_depth": 3}),
]
each_learner = pytest.mark.parametrize(("name", "options"), LEARNERS, ids=str)


def table(seed, name, rows=90, words=4):
    """Rows, their y and their weights. The second half has unseen categories."""
    random = np.random.default_rng(seed)
    codes = random.integers(0, words + (np.arange(2 * rows) >= rows), (2, 2 * rows))
    X = pd.DataFrame(
        {
            "size": random.integers(0, 40, 2 * rows) / 4,
            "colour": [f"it's {code}" for code in codes[0]],
            'the "flag"': random.integers(0, 2, 2 * rows).astype(float),
            "town": [f"t{code}" for code in codes[1]],
            "noise": random.normal(size=2 * rows).round(1 if name == "ID3Classifier" else 3),
        }
    )
    y = X["size"] / 3 + codes[0] % 3 * X['the "flag"'] + random.random(2 * rows)
    y = y if "Regressor" in name else y.astype(int) % random.integers(2, 6)
    X = X.mask(random.random(X.shape) < random.choice([0, 0.15]))
    return (
        X[:rows],
        y[:rows],
        random.choice([None, 1]) and random.integers(0, 4, rows),
        X[rows:],
        y[rows:],
    )


def assert_same_tree(model, expected):
    for field in ("feature", "n_children", "n_node_samples"):
        assert_array_equal(getattr(model.tree_, field), getattr(expected.tree_, field))
    for field in ("missing_branch", "unseen_branch", "listed"):
        assert_array_equal(packed(model.tree_)[field], packed(expected.tree_)[field])
    for field in ("threshold", "totals", "impurity"):
        assert_allclose(getattr(model.tree_, field), getattr(expected.tree_, field), atol=1e-9)


@each_learner
@settings(max_examples=settings().max_examples // 25)
@given(seed=st.integers(0, 2**32))
def test_equals_the_reference(name, options, seed):
    X, y, weights, X_new, y_new = table(seed, name)
    ours, plain = (
        getattr(each, name)(**options).fit(X, y, weights) for each in (fastml, reference)
    )
    assert_same_tree(ours, plain)
    assert_allclose(ours.predict(X_new), plain.predict(X_new))
    assert (ours.decision_path(X_new) != plain.decision_path(X_new)).nnz == 0
    assert_same_tree(ours.prune(X_new, y_new), plain.prune(X_new, y_new))


def test_absolute_error_orders_categories_by_the_median_that_a_leaf_would_predict():
    X, y, weights, _, _ = table(253, "DecisionTreeRegressor")
    models = (
        each.DecisionTreeRegressor(criterion="absolute_error") for each in (fastml, reference)
    )
    assert_same_tree(*(model.set_params(max_depth=3).fit(X, y, weights) for model in models))


@settings(max_examples=settings().max_examples // 10)
@given(seed=st.integers(0, 2**32))
def test_the_bound_of_absolute_error_loses_no_split(seed):
    """Columns are close rivals. With a second output, the same tree is grown without the bound."""
    random = np.random.default_rng(seed)
    rows = random.choice([70, 300, 5000])
    y = random.standard_t(random.choice([1, 30]), rows).round(random.choice([0, 6]))
    X = np.tanh(y)[:, None] * random.choice([-1, 1], 6) + random.normal(size=(rows, 6)) * 2
    X[random.random(X.shape) < [0.05, 0] * 3] = np.nan
    weights = random.choice([None, 1]) and random.random(rows) ** 2 + 0.01
    bounded, plain = (
        fastml.DecisionTreeRegressor(criterion="absolute_error", min_samples_split=64)
        .fit(X, each, weights)
        .tree_
        for each in (y, np.column_stack([y, y]))
    )
    assert_array_equal(bounded.feature, plain.feature)
    assert_array_equal(bounded.threshold, plain.threshold)


def test_a_median_crosses_a_wide_gap_between_targets():
    """In the column's order, the left side's median jumps over half of the targets at each row."""
    steps = np.arange(300_000)
    y = np.where(steps < 150_000, steps % 2 * 200.0 - 100, 7)
    y[150_000:225_000] = -7
    tree = fastml.DecisionTreeRegressor(criterion="absolute_error", max_depth=1).fit(
        steps[:, None], y
    )
    assert tree.tree_.threshold[0] == 224_999.5
    assert tree.predict([[0], [299_999]]).tolist() == [-7, 7]


@pytest.mark.parametrize("name", fastml.tree.__all__[:6])
def test_columns_of_many_values_equal_the_reference(name):
    X, y, _, _, _ = table(3, name, rows=700, words=400)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    assert_same_tree(*(getattr(each, name)(max_depth=2).fit(X, y) for each in (fastml, reference)))


def assert_same_bits(tree, expected):
    for field, array in packed(expected).items():
        assert_array_equal(packed(tree)[field], array)


def large_table(name, rows):
    X, y, weights, _, _ = table(1, name, rows=rows)
    # The extra columns are about equally good, so any thread's work may decide a split.
    random = np.random.default_rng(0)
    for j in range(15):
        noisy = y / y.std() + random.normal(size=len(y))
        X[f"extra {j}"] = noisy.round(0 if j % 3 == 0 or name == "ID3Classifier" else 3)
    return X, y, weights


@each_learner
def test_threads_change_nothing(name, options):
    # A thread starts for every 80,000 cells of a level, so the top levels of this have five.
    data = large_table(name, 30_000 if options.get("max_features") is None else 120_000)
    assert_same_bits(*(getattr(fastml, name)(**options, n_jobs=n).fit(*data).tree_ for n in (1, 5)))


@each_learner
def test_instruction_sets_change_nothing(monkeypatch, name, options):
    X, y, _ = large_table(name, 2000)
    weights, trees = np.random.default_rng(0).random(len(y)) + 0.5, []
    for tier in native.supported_tiers():
        monkeypatch.setenv("FASTML_ISA", tier)
        trees.append(getattr(fastml, name)(**options).fit(X, y, weights).tree_)
        assert_same_bits(trees[-1], trees[0])


@each_learner
@pytest.mark.parametrize("seed", range(4))
def test_rules_and_sql_predict_alike(name, options, seed):
    X, y, weights, X_new, _ = table(seed, name)
    model = getattr(fastml, name)(**options).fit(X, y, weights)
    with closing(sqlite3.connect(":memory:")) as database:
        X_new.to_sql("new rows", database)
        from_sql = [row[0] for row in database.execute(model.to_sql("new rows"))]
    nodes, ends = (
        json.loads(json.dumps(model.to_dict(), allow_nan=False))["nodes"],
        model.apply(X_new),
    )
    assert_allclose(from_sql, model.predict(X_new), rtol=1e-15)
    assert_array_equal(model.rules().predict(X_new), model.predict(X_new))
    # No one node answers for a row that C4.5 blends.
    is_exact = model.tree_.is_leaf[ends] | (name != "C45Classifier")
    from_nodes = np.array([nodes[end]["prediction"] for end in ends])
    assert_array_equal(from_nodes[is_exact], model.predict(X_new)[is_exact])


@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
)
@pytest.mark.parametrize(
    "limit", [{"max_depth": 4}, {"max_leaf_nodes": 12}, {"ccp_alpha": 0.004}], ids=str
)
def test_the_partition_of_scikit_learn(criterion, limit):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(1500, 6)).astype(np.float32), random.random(1500) + 0.1
    y = np.abs(X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=1500) / 2)
    name, y = (
        ("DecisionTreeClassifier", y.astype(int) % 3)
        if criterion in ("gini", "entropy")
        else ("DecisionTreeRegressor", y)
    )
    options = limit | {"criterion": criterion, "min_samples_leaf": 20, "random_state": 0}
    ours, theirs = (getattr(each, name)(**options).fit(X, y, weights) for each in (fastml, peer))
    pairs = set(zip(ours.apply(X), theirs.apply(X), strict=True))
    assert len(pairs) == ours.get_n_leaves() == theirs.get_n_leaves()
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)
    paths = [each.cost_complexity_pruning_path(X, y, weights) for each in (ours, theirs)]
    assert_allclose(paths[0].ccp_alphas, paths[1].ccp_alphas, atol=1e-9)
    assert_allclose(paths[0].impurities, paths[1].impurities, atol=1e-9)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "poisson"])
def test_every_split_is_as_good_as_that_of_scikit_learn(criterion):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(400, 3)), random.integers(0, 5, (400, 3))])
    X, y = X.astype(np.float32), 1 + (X[:, 0] * X[:, 3] + random.normal(size=400)).astype(int) % 3
    name = "DecisionTreeClassifier" if criterion in ("gini", "entropy") else "DecisionTreeRegressor"
    model = getattr(fastml, name)(criterion=criterion).fit(X, y)
    tree, passes = model.tree_, model.decision_path(X).toarray().T.astype(bool)
    for node in np.flatnonzero(~tree.is_leaf):
        rows = passes[node]
        stump = getattr(peer, name)(criterion=criterion, max_depth=1).fit(X[rows], y[rows]).tree_
        ours = (tree.impurity * tree.n_node_samples)[tree.children(node)].sum()
        theirs = (stump.impurity * stump.n_node_samples)[1:].sum()
        assert ours == pytest.approx(theirs, abs=1e-7)
        assert_allclose(tree.value[node][tree.value[node] > 0], stump.value[0, 0])


@pytest.mark.parametrize("is_weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize("least", [1, 7])
@pytest.mark.parametrize(
    ("criterion", "classes"),
    [
        *((name, count) for name in ("gini", "entropy") for count in (2, 3, 7, 10, 16)),
        ("squared_error", 0),
        ("poisson", 0),
    ],
)
def test_the_bounded_scan_finds_the_cuts_of_the_plain_one(criterion, classes, least, is_weighted):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(6000, 3)).round(2), random.integers(0, 9, 6000)])
    y = np.abs(3 * X[:, 0] * X[:, 1] + X[:, 3] / 3 + random.normal(size=len(X))).astype(int)
    X[random.random(X.shape) < 0.05] = np.nan
    weights = random.integers(1, 9, len(X)) if is_weighted else None
    kind = fastml.DecisionTreeClassifier if classes else fastml.DecisionTreeRegressor
    model, y = kind(criterion=criterion, min_samples_leaf=least), y % classes if classes else y
    bounded = model.fit(X, y, weights).tree_
    # Several outputs get the plain scan, and two that are the same have the gains of one.
    plain = model.fit(X, np.column_stack([y, y]), weights).tree_
    assert bounded.node_count > 500
    for field in ("feature", "threshold", "missing_branch", "n_node_samples"):
        assert_array_equal(getattr(bounded, field), getattr(plain, field))


def test_max_features_follows_the_seed():
    X = np.random.default_rng(0).random((300, 20))
    trees = [
        fastml.DecisionTreeRegressor(max_features="sqrt", random_state=seed).fit(X, X.sum(axis=1))
        for seed in (1, 1, 2)
    ]
    assert trees[0].export_text() == trees[1].export_text() != trees[2].export_text()
    assert trees[0].score(X, X.sum(axis=1)) == 1


@pytest.mark.parametrize("name", ["C45Classifier", "DecisionTreeClassifier", "ID3Classifier"])
@pytest.mark.parametrize("weights", [None, np.linspace(0.5, 2, 2000)], ids=["plain", "weighted"])
def test_simplified_rules_find_the_concept(name, weights):
    X = np.random.default_rng(0).integers(0, 3, (2000, 5))
    y = (X[:, 0] == 0) & (X[:, 1] == 0) | (X[:, 2] == 0) & (X[:, 3] == 0)
    model = getattr(fastml, name)().fit(X, y, weights)
    rules = model.rules(simplify=True)
    assert_array_equal(rules.predict(X), y)
    assert [len(rule.conditions) for rule in rules if rule.prediction] == [2, 2]
    covered = np.all([each.holds(X[:, each.column]) for each in rules[0].conditions], axis=0)
    assert rules[0].support == pytest.approx(np.sum(covered * (1 if weights is None else weights)))


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "C45Classifier"])
def test_a_node_keeps_only_the_classes_that_it_has(name, tmp_path):
    y = np.arange(10_000) // 5
    X = np.column_stack([y // 50, y % 50]) + np.random.default_rng(0).random((len(y), 2)) / 2
    tracemalloc.start()
    model = getattr(fastml, name)().fit(X, y)
    assert model.score(X, y) == 1
    model.save(tmp_path / "model")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < model.tree_.node_count * 2000 * 8 / 10
    assert (model.tree_.sparse_totals.counts[model.tree_.is_leaf] == 1).all()


def test_id3_has_no_branch_without_rows():
    random = np.random.default_rng(0)
    X = pd.DataFrame({name: [f"v{i}" for i in random.integers(0, 500, 5000)] for name in "st"})
    model = fastml.ID3Classifier().fit(X, random.integers(0, 2, len(X)))
    assert model.tree_.n_node_samples.min() > 0
    assert model.tree_.node_count < 1.2 * len(X)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_c45_keeps_one_branchs_share_of_missing_cells_in_memory():
    """All 3,000 copies of the 10,000 rows without a category would take 480 MB."""
    growth = run_python(
        code="""
import numpy as np, fastml
def peak():
    return int(next(x for x in open("/proc/self/status") if "VmHWM" in x).split()[1])
x = np.arange(20_000.0) // 2 % 3000
y, x[1::2] = x % 2, np.nan
model = fastml.C45Classifier(categorical_features="all", pruning=None, category_penalty=0)
model.fit(x[:100, None], y[:100])
before = peak()
assert model.fit(x[:, None], y).tree_.node_count == 3001
print(peak() - before)
"""
    )
    assert int(growth) < 100_000
