"""Every public name has full numpydoc, and types that help a caller."""

import inspect
import re
from functools import cached_property
from pathlib import Path

import pytest
from numpydoc.docscrape import NumpyDocString

import fastml
from fastml import batch, book, ensemble, play, recommend, text, tree, words
from tests.conftest import ROOT
from tests.models.samples import KINDS, fitted
from tests.support import run_python

# Users receive these, and never make one.
RESULTS = text.Entity, text.Sentence, text.SentenceScore, text.Word


def public_objects():
    found = {}
    for module in (fastml, batch, book, ensemble, play, recommend, text, tree, words):
        for name in module.__all__:
            if not callable(value := getattr(module, name)):
                continue
            found.setdefault(value, name)
            for member_name, member in inspect.getmembers(value) if inspect.isclass(value) else ():
                function = getattr(member, "fget", None) or getattr(member, "func", member)
                is_ours = str(getattr(function, "__module__", "")).startswith("fastml")
                if member_name[0] != "_" and is_ours:
                    found.setdefault(getattr(member, "__func__", member), f"{name}.{member_name}")
    return [pytest.param(value, id=name) for value, name in found.items()]


@pytest.mark.parametrize("value", public_objects())
def test_numpydoc(value):
    # Its own, since an inherited docstring would describe another class.
    text = inspect.cleandoc(value.__doc__ or "")
    assert not re.search(r"^\s*\{\w+\}$", text, re.MULTILINE)
    doc = NumpyDocString(text)
    assert " ".join(doc["Summary"]).endswith(".")
    is_plain_error = inspect.isclass(value) and not inspect.isfunction(value.__init__)
    if is_plain_error or isinstance(value, property | cached_property):
        return
    if value in RESULTS:
        listed = {name for entry in doc["Attributes"] for name in entry.name.split(", ")}
        assert listed == set(getattr(value, "_fields", ["text"]))
        return

    parameters = inspect.signature(value).parameters.values()
    parameters = [each for each in parameters if each.name not in ("self", "cls")]
    assert [entry.name.lstrip("*") for entry in doc["Parameters"]] == [p.name for p in parameters]
    for entry, parameter in zip(doc["Parameters"], parameters, strict=True):
        assert entry.desc, entry.name
        assert entry.type or entry.name.startswith("*"), entry.name
        if parameter.default not in (None, parameter.empty):
            stated = re.search(r"default=(.+)$", entry.type)
            assert stated, entry.name
            assert eval(stated[1]) == parameter.default, entry.name

    if inspect.isclass(value):
        assert doc["Examples"] or issubclass(value, Exception)
    elif inspect.signature(value).return_annotation is not None:
        assert doc["Returns"]
        assert all(entry.desc for entry in doc["Returns"])


SET_BY_SOME_FITS = {
    "feature_names_in_",
    "estimators_samples_",
    "oob_score_",
    "oob_decision_function_",
    "oob_prediction_",
}


@pytest.mark.parametrize("name", KINDS)
def test_documented_attributes_exist_and_fitted_ones_are_documented(name):
    model = fitted(name)
    listed = {entry.name for entry in NumpyDocString(inspect.getdoc(type(model)))["Attributes"]}
    assert all(hasattr(model, each) for each in listed - SET_BY_SOME_FITS)
    assert {each for each in dir(model) if re.fullmatch(r"[a-z]\w*_", each)} <= listed


CALLER = """
import fastml

X, y = [[0.0]], [0]
knn = fastml.KNeighborsClassifier(weights="distance", metric="l1", scale="minmax").fit(X, y)
knn.predict_proba(X)[:, 1].mean()
knn.classes_[knn.predict_proba(X).argmax(axis=1)].tolist()
distances, rows = knn.kneighbors(X)
knn.kneighbors(X, return_distance=False)[:, 0]
fastml.RadiusNeighborsClassifier().fit(X, y).radius_neighbors(X, return_distance=False).shape
tree = fastml.DecisionTreeClassifier(criterion="entropy", ccp_alpha="cv", max_features="sqrt")
tree.fit(X, y).predict_proba(X)[:, 1] + tree.feature_importances_[0] + tree.tree_.node_count

fastml.KNeighborsClassifier(weights="distanse")  # wrong
fastml.KNeighborsClassifier(metric="euclid")  # wrong
fastml.KNeighborsClassifier(tie_break="first")  # wrong
fastml.NearestNeighbors(algorithm="kdtree")  # wrong
fastml.NearestNeighbors(scale="std")  # wrong
fastml.DecisionTreeRegressor(criterion="gini")  # wrong
fastml.C45Classifier(pruning="none")  # wrong
fastml.TagRecommender("tf-idf")  # wrong
knn.kneighbors_graph(mode="distances")  # wrong
knn.predict_proba(X).no_such_method()  # wrong
"""


def test_types_accept_ordinary_use_and_catch_misspelt_choices(monkeypatch):
    monkeypatch.setenv("MYPYPATH", str(Path(fastml.__file__).parents[1]))
    code = "import sys, mypy.api; print(mypy.api.run(sys.argv[1:])[0])"
    options = "--config-file=", "--strict", f"--cache-dir={ROOT / '.mypy_cache' / 'caller'}"
    report = run_python(*options, "--follow-imports=silent", "-c", CALLER, code=code)
    refused = {int(line) for line in re.findall(r"^<string>:(\d+): error", report, re.MULTILINE)}
    lines = enumerate(CALLER.splitlines(), 1)
    assert refused == {number for number, line in lines if line.endswith("# wrong")}, report
