"""Small inputs that other libraries get wrong, and bad input."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from fastml import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor, ID3Classifier


def column(values, dtype=None):
    return np.array(values, dtype).reshape(-1, 1)


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, C45Classifier])
@pytest.mark.parametrize(
    "values",
    [
        [1_700_000_000, 1_700_000_010],
        [2**24, 2**24 + 1],
        [2**53, 2**53 + 1],
        [2**64 - 2, 2**64 - 1],
        [2e-9, 8e-9],
        [1, np.nextafter(1, 2)],
        [1, 1e39],
        np.float32([0.1, 0.2]),
        np.array(["2024-01-01T00:00:00.000000001", "2024-01-01T00:00:00.000000002"], "M8[ns]"),
    ],
    ids=str,
)
def test_any_two_values_can_be_split(learner, values):
    X, y = column(np.repeat(values, 10)), np.repeat(["a", "b"], 10)
    model = learner().fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert_array_equal(model.rules().predict(X), y)


def test_large_integers_beside_a_missing_cell():
    X = pl.DataFrame({"id": [2**53, 2**53 + 1, None]})
    assert DecisionTreeClassifier().fit(X, list("abb")).predict(X).tolist() == list("abb")


def test_zero_has_one_sign():
    assert DecisionTreeClassifier().fit(column([-0.0, 0.0]), ["a", "b"]).get_n_leaves() == 1


@pytest.mark.parametrize(("fitted", "asked"), [("s", "ns"), ("ns", "s")])
def test_dates_in_another_unit(fitted, asked):
    days = np.arange("2024-01-01", "2024-01-07", dtype="M8[D]")
    model = DecisionTreeClassifier().fit(
        pd.DataFrame({"on": days.astype(f"M8[{fitted}]")}), list("aabbcc")
    )
    assert model.predict(pd.DataFrame({"on": days.astype(f"M8[{asked}]")})).tolist() == list(
        "aabbcc"
    )


def test_the_printed_threshold_is_the_real_one():
    model = DecisionTreeClassifier().fit(column([0.001, 0.002, 0.003]), list("abc"))
    assert model.explain([[0.0015], [0.0025]]) == [
        ["x0 <= 0.0015"],
        ["0.0015 < x0 <= 0.0025"],
    ]
    assert model.predict([[0.0015], [0.0025], [np.nextafter(0.0025, 1)]]).tolist() == list("abc")


@pytest.mark.parametrize("y", [np.array([1, 1, 3, 3]) * 1e-9, 1e9 + np.array([0, 0, 1, 1])])
def test_targets_of_any_scale_or_offset(y):
    model = DecisionTreeRegressor().fit(column(range(4)), y)
    assert model.get_n_leaves() == 2
    assert_array_equal(model.predict(column(range(4))), y)


def test_missing_as_the_only_difference():
    model = DecisionTreeClassifier().fit(column([5, 5, np.nan, np.nan]), list("aabb"))
    assert str(model.rules()[1]).startswith("if x0 is missing then b")


def test_the_unknown_takes_the_heavier_side():
    model = DecisionTreeClassifier().fit(column([1, 8, 9]), list("abb"), [100, 1, 1])
    assert model.predict([[np.nan]]).item() == "a"
    for learner in (DecisionTreeClassifier, C45Classifier, ID3Classifier):
        for red, blue in [("red", "blue"), ("a", "z")]:
            model = learner().fit([[red]] * 6 + [[blue]] * 12, ["a"] * 6 + ["b"] * 12)
            assert model.predict([["teal"]]).item() == "b"


def test_at_an_even_split_the_unknown_goes_right_as_in_scikit_learn():
    model = DecisionTreeRegressor().fit(column([0, 1, 8, 9]), [0, 0, 5, 5])
    assert model.predict([[np.nan]]).item() == 5


def test_balanced_counts_rows_and_not_their_weights_as_in_scikit_learn():
    y = np.array([0] * 8 + [1] * 2)
    model = DecisionTreeClassifier(class_weight="balanced").fit(np.zeros((10, 1)), y, 1 + 4 * y)
    assert model.predict_proba([[0]])[0] == pytest.approx([1 / 6, 5 / 6])


def test_a_very_deep_tree():
    X, y = column(range(5000)), np.arange(5000) % 2
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier().fit(X, y)))
    assert model.get_depth() == 4999
    assert_array_equal(model.predict(X), y)
    for text in (
        model.export_text(),
        model.export_graphviz(),
        model.to_sql(),
        json.dumps(model.to_dict()),
    ):
        assert 50_000 < len(text) < 3_000_000


def test_equal_columns_yield_the_first():
    X = np.random.default_rng(0).random((500, 1)).repeat(2, axis=1)
    assert 1 not in DecisionTreeClassifier().fit(X, np.arange(500) % 3).tree_.feature


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, C45Classifier, ID3Classifier])
def test_awkward_text_stays_text(learner):
    words = ["x,y", "a b", "it's", '"q"', "<b>", "晴", "\x1b[31m"] * 5
    model = learner().fit(pl.DataFrame({"w": words}), words)
    assert model.predict(pl.DataFrame({"w": words})).tolist() == words
    assert "\x1b" not in model.export_text() + str(model.rules()) + model.export_graphviz()
    assert r"\"\\\"q\\\"\"" in model.export_graphviz()
    assert "'it''s'" in model.to_sql()


def test_a_pickle_holds_no_training_rows():
    X = np.random.default_rng(0).random((5000, 4))
    saved = pickle.dumps(C45Classifier().fit(X, X[:, 0] > 0.5))
    assert len(saved) < 5000
    with pytest.raises(ValueError, match="needs the training rows"):
        pickle.loads(saved).rules(simplify=True)
    assert len(pickle.loads(saved).rules(simplify=True, X=X, y=X[:, 0] > 0.5)) == 2


def test_plot():
    from matplotlib.figure import Figure

    model = ID3Classifier().fit([["$a$"], ["b"]], ["no", "yes"])
    texts = {text.get_text() for text in model.plot(Figure().add_subplot()).texts}
    assert texts == {
        "x0\nn = 2: 50% no, 50% yes",
        "no\nn = 1: 100% no",
        "yes\nn = 1: 100% yes",
        "= b",
        '= "$a$"',
    }


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (DecisionTreeClassifier(), {"age": [1, np.inf]}, [0, 1], "infinity at row 1, column 'age'"),
        (C45Classifier(), {"age": [1, 2]}, [[0, 1], [1, 0]], "multi-output"),
        (DecisionTreeClassifier(splitter="worst"), {"age": [1, 2]}, [0, 1], "splitter"),
        (C45Classifier(categorical_features=["agee"]), {"age": [1, 2]}, [0, 1], "'agee'"),
        (ID3Classifier(), {"age": range(200)}, [0, 1] * 100, "'age' has 200 .* C45Classifier"),
    ],
)
def test_bad_input(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(pd.DataFrame(X), y)
    assert not hasattr(model, "tree_")


def test_weights_too_small_to_split():
    with pytest.raises(ValueError, match="counts weights as cases"):
        C45Classifier().fit(column(range(10)), [0, 1] * 5, np.full(10, 0.1))


def test_text_in_a_numeric_column():
    model = DecisionTreeClassifier().fit(pd.DataFrame({"age": [1, 2]}), [0, 1])
    with pytest.raises(ValueError, match="'old' at row 0, column 'age'"):
        model.predict(pd.DataFrame({"age": ["old"]}))


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, C45Classifier, ID3Classifier])
@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(["z", "b", "a"])], ids=str)
def test_categories_move_between_libraries(learner, dtype):
    X = pl.DataFrame({"c": pl.Series(["a", "b"] * 5 + [None], dtype=dtype), "on": [True] * 11})
    model = learner().fit(X, ["yes", "no"] * 5 + ["no"])
    new = pd.DataFrame({"on": [None, False], "c": pd.Categorical(["b", "a"])})
    for queries in (new, pl.from_pandas(new).to_arrow(), [{"c": "b", "on": True}, {"c": "a"}]):
        assert model.predict(queries).tolist() == ["no", "yes"]


def test_declared_classes_settle_ties():
    y = pl.Series(["b", "a"], dtype=pl.Enum(["never seen", "b", "a"]))
    model = C45Classifier().fit([[0], [0]], y)
    assert model.classes_.tolist() == ["a", "b"]
    assert model.predict([[0]]).item() == "b"
