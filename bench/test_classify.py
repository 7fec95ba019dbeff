"""Classification through the calls that users make, and the cost of importing."""

import subprocess
import sys
from collections import Counter
from functools import partial
from importlib import import_module

import numpy as np
import pytest

from bench import datasets
from bench.test_trees import tree_of

CLASSIFIERS = {
    "fastml": "fastml",
    "scikit-learn": "sklearn.neighbors",
    "intelex": "sklearnex.neighbors",
}


def numpy_classify0(query, rows, labels, k):
    """The book's method: tile the query, subtract, square, sum, sort and count."""
    distances = ((np.tile(query, (len(rows), 1)) - rows) ** 2).sum(axis=1) ** 0.5
    return Counter(labels[distances.argsort()[:k]]).most_common(1)[0][0]


def digits_job(contestant, is_batched):
    from fastml.book import classify0

    rows, labels, queries, truth = datasets.digits()
    if contestant == "fastml" and is_batched:
        return lambda: (classify0(queries, rows, labels, 3) != truth).sum()
    classify = classify0 if contestant == "fastml" else numpy_classify0
    return lambda: (truth != [classify(query, rows, labels, 3) for query in queries]).sum()


@pytest.mark.parametrize(
    ("contestant", "is_batched"),
    [("fastml", True), ("NumPy", True), ("fastml", False), ("NumPy", False)],
)
def test_digits(race, contestant, is_batched):
    def judge(errors):
        assert errors == 12 or contestant != "fastml"
        return f"{errors} errors"

    workload = "946 digits, " + ("one call" if is_batched else "a call each")
    job = digits_job, contestant, is_batched
    race("The book", workload, contestant, *job, judge=judge, needs=datasets.DIGITS)


def classifier_job(library, interface):
    """Two classes that a gap in the first column separates, so every prediction is known."""
    rows, queries = datasets.gaussian(1000 if interface == "one row" else 50_000, 30, 5000)
    for part in (rows, queries):
        part[:, 0] += 5 * np.sign(part[:, 0])
    labels, truth = (np.where(part[:, 0] > 0, "yes", "no") for part in (rows, queries))
    model = import_module(CLASSIFIERS[library]).KNeighborsClassifier()
    if interface == "one row":
        model.fit(rows, labels)
        return lambda: model.predict(queries[:1])[0] == truth[0]
    if interface in ("pandas", "polars"):
        frame, names = import_module(interface).DataFrame, [f"x{j}" for j in range(30)]
        rows, queries = (frame(dict(zip(names, part.T, strict=True))) for part in (rows, queries))
    return lambda: (model.fit(rows, labels).predict(queries) == truth).all()


def assert_right(is_right):
    assert is_right


def one_row_job(library):
    rows, _ = datasets.gaussian(1000, 30, 1)
    model = tree_of(library).fit(rows, np.where(rows[:, 0] * rows[:, 1] > 0, "yes", "no"))
    return lambda: model.predict(rows[:1])[0] == ("yes" if rows[0, 0] * rows[0, 1] > 0 else "no")


@pytest.mark.parametrize("library", ["fastml", "scikit-learn"])
def test_tree_on_one_row(race, library):
    race("Classifier", "tree, one row", library, one_row_job, library, judge=assert_right)


@pytest.mark.parametrize("library", CLASSIFIERS)
@pytest.mark.parametrize("interface", ["array", "pandas", "polars", "one row"])
def test_classifier(race, interface, library):
    race("Classifier", interface, library, classifier_job, library, interface, judge=assert_right)


def rare_class_job(method, share):
    from sklearn.datasets import make_classification

    from fastml import KNeighborsClassifier

    options = {"n_informative": 20, "weights": [1 - share], "flip_y": 0.002, "random_state": 0}
    X, y = make_classification(205_000, 30, **options)
    model, queries = KNeighborsClassifier().fit(X[5000:], y[5000:]), X[:5000]
    expected = model.predict_with_proba(queries)[0]
    if method == "predict":
        return lambda: (model.predict(queries) == expected).all()
    return lambda: (np.median(y[5000:][model.kneighbors(queries)[1]], axis=1) == expected).all()


@pytest.mark.parametrize("method", ["predict", "kneighbors"])
@pytest.mark.parametrize("share", [0.02, 0.08, 0.5])
def test_rare_class(race, share, method):
    job = rare_class_job, method, share
    race("Early votes", f"A class of {share:.0%}", method, *job, judge=assert_right)


def import_job(module):
    # fastml loads each family at its first use, so a bare import would time too little.
    code = "from fastml import KNeighborsClassifier" if module == "fastml" else f"import {module}"
    return partial(subprocess.call, [sys.executable, "-c", code])


@pytest.mark.parametrize("module", ["numpy", "fastml"])
def test_import(race, module):
    def judge(status):
        assert status == 0

    race("Import", "Start Python and import", module, import_job, module, judge=judge)
