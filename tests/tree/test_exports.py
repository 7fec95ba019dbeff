"""Text, DOT, pictures and tables of rules."""

import pickle
import shutil
import subprocess

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal

from fastml import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor, ID3Classifier

STAIRS = DecisionTreeClassifier().fit([[0], [1], [2], [3], [4]], list("aaabc"))


def test_max_depth_marks_what_it_hides():
    assert STAIRS.export_text(max_depth=1) == "x0 <= 2.5 or missing: a (3)\nx0 > 2.5: b (2/1) ..."
    assert STAIRS.export_text(max_depth=0) == "a (5/2) ..."
    assert STAIRS.export_text(max_depth=2) == STAIRS.export_text()
    assert STAIRS.export_graphviz(max_depth=1).count("->") == 2
    assert [rule.support for rule in STAIRS.rules(max_depth=1)] == [3, 2]
    assert STAIRS.get_n_leaves() == 3
    with pytest.raises(ValueError, match="max_depth must be"):
        STAIRS.export_text(max_depth=-1)


def test_a_plot_rounds_and_text_does_not():
    model = DecisionTreeRegressor().fit([[0], [2000 / 3]], [1 / 30_000, 2000 / 3])

    def texts(**options):
        return {text.get_text() for text in model.plot(Figure().add_subplot(), **options).texts}

    assert {"> 333.333 or missing", "3.33e-05\nn = 1", "666.667\nn = 1"} < texts()
    assert "666.7\nn = 1" in texts(precision=1)
    assert f"{2000 / 3}\nn = 1" in texts(precision=None)
    assert texts(max_depth=0) == {"333.333 ...\nn = 2"}
    assert "<= 333.3333333333" in model.export_text()


@pytest.mark.parametrize("word", ["customer", "🙂", '&"\\'])
def test_dot_labels_stay_within_the_limits_of_graphviz(word):
    X = pl.DataFrame({"c": [f"{word * 9}{i}" for i in range(3000)]})
    source = DecisionTreeClassifier(category_penalty=0).fit(X, [0, 1] * 1500).export_graphviz()
    assert max(len(line.encode()) for line in source.split("\n")) < 16_000
    assert "more" in source
    if shutil.which("dot"):
        subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True, check=True)


def test_rules_as_a_frame():
    frame = ID3Classifier().fit({"sky": ["rain", "sun", "sun"]}, [0, 1, 1]).rules().to_frame()
    assert frame.columns[:4] == ["conditions", "prediction", "support", "confidence"]
    assert frame.rows() == [
        ("sky = rain", 0, 1, 1, False, False),
        ("sky = sun", 1, 2, 1, False, False),
        ("", 1, 3, 2 / 3, False, True),
    ]
    frame = DecisionTreeRegressor().fit([[0], [1]], [1, 2.5]).rules().to_frame()
    assert frame.select("prediction", "confidence").rows() == [(1, None), (2.5, None)]


def test_rules_blend_as_c45_does():
    random = np.random.default_rng(0)
    X = random.random((600, 3))
    model = C45Classifier().fit(X, X.sum(axis=1) > 1.5)
    X[random.random(X.shape) < 0.3] = np.nan
    majorities = np.array([node["prediction"] for node in model.to_dict()["nodes"]])
    assert (majorities[model.apply(X)] != model.predict(X)).any()
    assert_array_equal(pickle.loads(pickle.dumps(model.rules())).predict(X), model.predict(X))


def test_support_counts_all_the_rows_or_says_that_it_is_an_estimate():
    X = np.random.default_rng(0).normal(size=(120_000, 1))
    y = X[:, 0] > 0
    model = DecisionTreeClassifier().fit(X, y)
    estimated, counted = model.rules(simplify=True), model.rules(simplify=True, X=X, y=y)
    assert estimated[0].support == pytest.approx(60_000, rel=0.02)
    assert "estimated from a sample" in str(estimated[0])
    assert counted[0].support == (y == counted[0].prediction).sum()
    assert "estimated" not in str(counted)
