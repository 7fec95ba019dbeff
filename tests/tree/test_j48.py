"""C4.5 against what Weka's J48 prints for twenty classic tables."""

import re

import numpy as np
import pandas as pd
import pytest

from fastml import C45Classifier
from fastml.tree._conditions import walk

TABLES = """anneal anneal.orig audiology autos breast-cancer colic contact-lenses credit-g credit.a
diabetes hypothyroid iris kr.vs.kp labor letter mushroom soybean vote weather.nominal
weather.numeric"""
TOKEN = re.compile(r"""'(?:\\.|[^'])*'|"[^"]*"|[^\s,{}]+""")
LINE = re.compile(r"((?:\|   )*)(.+?) (<=|>|=) (.+?)(?:: (.+) \(([\d.]+)(?:/([\d.]+))?\))?")


def read_arff(path):
    def tokens(line):
        return [
            None if t == "?" else t[1:-1].replace("\\", "") if t[0] in "'\"" else t
            for t in TOKEN.findall(line)
        ]

    lines = [line.strip() for line in path.read_text("latin-1").splitlines()]
    lines = [line for line in lines if line and line[0] != "%"]
    rows = [tokens(line) for line in lines if line[0] != "@"]
    columns = {}
    for j, line in enumerate(line for line in lines if line.lower().startswith("@attribute")):
        _, name, *values = tokens(line)
        cells = [row[j] for row in rows]
        columns[name] = pd.Categorical(cells, values) if "{" in line else np.array(cells, float)
    table = pd.DataFrame(columns)
    return table.iloc[:, :-1], table.iloc[:, -1]


@pytest.mark.parametrize("pruning", ["pessimistic", None])
@pytest.mark.parametrize("name", TABLES.split())
def test_the_same_tree(data_folder, name, pruning):
    model = C45Classifier(pruning=pruning).fit(*read_arff(data_folder / "arff" / f"{name}.arff"))
    printed = data_folder / "j48" / f"{name}.{'pruned' if pruning else 'unpruned'}.txt"
    expected = [LINE.fullmatch(line) for line in printed.read_text().split("\n\n")[0].splitlines()]
    nodes = model.to_dict()["nodes"]
    order = [node for node, _, _ in walk(model.tree_, model._schema.features)][1:]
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
    shares = pd.DataFrame(model.predict_proba(X), columns=model.classes_)[y.cat.categories]
    expected = np.loadtxt(data_folder / "j48" / f"{name}.proba.csv", delimiter=",")
    np.testing.assert_allclose(shares, expected, atol=0.00051)
