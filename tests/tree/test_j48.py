"""C4.5 against what Weka's J48 prints for twenty classic tables."""

import re

import numpy as np
import pandas as pd
import pytest

from fastml import C45Classifier, read_table

TABLES = """anneal anneal.orig audiology autos breast-cancer colic contact-lenses credit-g credit.a
diabetes hypothyroid iris kr.vs.kp labor letter mushroom soybean vote weather.nominal
weather.numeric"""
LINE = re.compile(r"((?:\|   )*)(.+?) (<=|>|=) (.+?)(?:: (.+) \(([\d.]+)(?:/([\d.]+))?\))?")


def read_arff(path):
    table = read_table(path, encoding="latin-1")
    return table[:, :-1], table[:, -1]


@pytest.mark.parametrize("pruning", ["pessimistic", None])
@pytest.mark.parametrize("name", TABLES.split())
def test_the_same_tree(data_folder, name, pruning):
    model = C45Classifier(pruning=pruning).fit(*read_arff(data_folder / "arff" / f"{name}.arff"))
    printed = data_folder / "j48" / f"{name}.{'pruned' if pruning else 'unpruned'}.txt"
    expected = [LINE.fullmatch(line) for line in printed.read_text().split("\n\n")[0].splitlines()]
    nodes = model.to_dict()["nodes"]
    order = model.tree_.depth_first()[1:]
    assert len(order) == len(expected)
    for number, match in zip(order, expected, strict=True):
        indent, column, operator, value, label, weight, errors = match.groups()
        node = nodes[number]
        (test,) = node["condition"]["tests"]
        assert model.tree_.depth[number] == len(indent) // 4 + 1
        assert (node["condition"]["column"], test["operator"]) == (column, operator)
        assert test["value"] == (
            value if operator == "=" else pytest.approx(float(value), abs=1e-6)
        )
        assert node["is_leaf"] == (label is not None)
        if label:
            assert node["prediction"] == label
            counts = node["support"], node["support"] * (1 - node["confidence"])
            assert counts == pytest.approx((float(weight), float(errors or 0)), abs=0.0051)


@pytest.mark.parametrize("name", ["autos", "colic", "labor", "soybean", "vote"])
def test_the_same_probabilities(data_folder, name):
    X, y = read_arff(data_folder / "arff" / f"{name}.arff")
    model = C45Classifier().fit(X, y)
    shares = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    # J48 has a column for a declared class that no row has.
    shares = shares.reindex(columns=y.dtype.categories.to_list(), fill_value=0)
    expected = np.loadtxt(data_folder / "j48" / f"{name}.proba.csv", delimiter=",")
    np.testing.assert_allclose(shares, expected, atol=0.00051)
