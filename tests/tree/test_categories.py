"""A split of categories must beat chance, and ordered ones keep their order."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

import fastml
from fastml import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor, reference
from tests.tree.test_growth import assert_same_tree, table

GUARDED = [
    ("DecisionTreeClassifier", {"criterion": "gini"}),
    ("DecisionTreeClassifier", {"criterion": "entropy"}),
    ("DecisionTreeClassifier", {"class_weight": "balanced"}),
    ("DecisionTreeRegressor", {"criterion": "squared_error"}),
    ("DecisionTreeRegressor", {"criterion": "absolute_error"}),
    ("DecisionTreeRegressor", {"criterion": "poisson"}),
    ("C45Classifier", {"pruning": None}),
]
each_guarded = pytest.mark.parametrize(("name", "options"), GUARDED, ids=str)


def shops(name, count, classes, effect, rows=8000):
    """A numeric signal, and a column of `count` shops that each have an effect of their own."""
    random = np.random.default_rng(0)
    shop, size = random.integers(count, size=rows), random.normal(size=rows)
    score = 0.7 * size + effect * random.normal(size=count)[shop] + random.normal(size=rows)
    y = np.digitize(score, np.quantile(score, np.linspace(0.7, 1, classes)[:-1]))
    X = pd.DataFrame({"size": size, "shop": shop.astype(str)})
    return X, random.poisson(np.exp(score / 2)) if "Regressor" in name else y


@each_guarded
@pytest.mark.parametrize(("count", "classes"), [(100, 2), (1500, 2), (1500, 5), (10**6, 2)])
def test_a_column_of_noise_is_ignored(name, options, count, classes):
    X, y = shops(name, count, classes, effect=0)
    guarded = getattr(fastml, name)(max_depth=3, **options).fit(X, y)
    assert guarded.tree_.feature[0] == 0
    assert guarded.feature_importances_[1] < 0.02


def test_without_the_penalty_noise_takes_over():
    X, y = shops("Classifier", 1500, 2, effect=0)
    model = DecisionTreeClassifier(max_depth=3, category_penalty=0).fit(X, y)
    assert model.feature_importances_[1] > 0.5


@each_guarded
@pytest.mark.parametrize(("count", "classes"), [(30, 2), (400, 2), (400, 5)])
def test_a_column_with_signal_is_used(name, options, count, classes):
    X, y = shops(name, count, classes, effect=1.5)
    assert getattr(fastml, name)(max_depth=1, **options).fit(X, y).tree_.feature[0] == 1


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_the_scale_of_the_weights_changes_nothing(scale):
    X, y = shops("Classifier", 200, 2, effect=1)
    weights = np.random.default_rng(0).exponential(size=len(y))
    one, other = (DecisionTreeClassifier(max_depth=4).fit(X, y, weights * s) for s in (1, scale))
    assert_array_equal(one.apply(X), other.apply(X))
    assert 0.1 < one.feature_importances_[1] < 0.9


@each_guarded
@pytest.mark.parametrize(("words", "seed"), [(9, 0), (9, 4), (80, 1), (80, 2)])
def test_the_penalty_equals_the_reference(name, options, words, seed):
    X, y, weights, _, _ = table(seed, name, rows=300, words=words)
    options = options | {"max_depth": 3, "category_penalty": 0.5}
    assert_same_tree(
        *(getattr(each, name)(**options).fit(X, y, weights) for each in (fastml, reference))
    )


@pytest.fixture
def flights(data_folder):
    frame = pd.read_csv(data_folder / "tables" / "flights.csv.gz").dropna(subset="arr_delay")
    frame = frame.sample(100_000, random_state=0).astype({"flight": "category"})
    return frame.drop(columns=["dep_delay", "arr_delay"]), frame["arr_delay"] > 15


def auc(model, X, y):
    return roc_auc_score(
        y[80_000:], model.fit(X[:80_000], y[:80_000]).predict_proba(X[80_000:])[:, 1]
    )


def test_cart_on_flights(flights):
    X, y = flights
    model = DecisionTreeClassifier(min_samples_leaf=100)
    assert auc(model, X, y) > 0.715
    shuffled = X.assign(tailnum=np.random.default_rng(0).permutation(X["tailnum"]))
    for each in (model, DecisionTreeClassifier()):
        assert each.fit(shuffled, y).feature_importances_[X.columns.get_loc("tailnum")] < 0.02


@pytest.mark.parametrize(
    "model", [C45Classifier(), DecisionTreeClassifier(ccp_alpha="cv")], ids=repr
)
def test_tail_numbers_cost_pruned_trees_nothing(flights, model):
    X, y = flights
    assert auc(model, X, y) > max(auc(model, X.drop(columns=["tailnum", "flight"]), y) - 0.01, 0.6)


def test_cross_validated_pruning_keeps_the_signal_of_a_rare_class():
    random = np.random.default_rng(0)
    X = random.normal(size=(20_000, 3))
    y = random.random(len(X)) < np.where(X[:, 0] > 1, 0.15, 0.01)
    model = DecisionTreeClassifier(ccp_alpha="cv").fit(X, y)
    assert model.predict_proba([[0, 0, 0], [2, 0, 0]])[:, 1] == pytest.approx([0.01, 0.15], rel=0.2)


SIZES = pd.CategoricalDtype(["XS", "S", "M", "L", "XL", "XXL"], ordered=True)


@pytest.mark.parametrize("container", [pd.DataFrame, pa.Table.from_pandas])
def test_ordered_categories_split_by_their_order(container):
    X = pd.DataFrame({"size": pd.Series(["S", "M", "L"] * 2 + ["L"], dtype=SIZES)})
    y = [0, 10, 1] * 2 + [1]
    stump = DecisionTreeRegressor(max_depth=1).fit(container(X), y)
    # XS and XL are absent, and go with their neighbours. A value that is not declared has no place.
    new = pd.DataFrame({"size": ["XS", "S", "M", "L", "XL", "petite"]})
    assert stump.predict(new).tolist() == [0, 0, 4.6, 4.6, 4.6, 4.6]
    assert stump.explain(new[:1]) == [["size in {XS, S}"]]
    unordered = DecisionTreeRegressor(max_depth=1).fit(X.astype(str), y)
    assert unordered.predict(new[1:4]).tolist() == [0.6, 10, 0.6]


@pytest.mark.parametrize("name", ["DecisionTreeRegressor", "ExtraTreeClassifier"])
@pytest.mark.parametrize(("words", "seed"), [(12, 0), (12, 1), (400, 2)])
def test_ordered_categories_equal_the_reference(name, words, seed):
    X, y, weights, _, _ = table(seed, name, rows=600, words=words)
    X["colour"] = pd.Categorical(X["colour"], [f"it's {i}" for i in range(words + 5)], ordered=True)
    models = (getattr(each, name)(max_depth=3, max_features=2) for each in (fastml, reference))
    assert_same_tree(*(model.fit(X[["colour", "town"]], y, weights) for model in models))
