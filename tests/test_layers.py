"""Imports and includes point one way."""

import ast
import re
import sys
import traceback
from pathlib import Path

import fastml
from tests.conftest import ROOT

# A package may import from those on later lines.
LAYERS = [
    {"cli"},
    {"batch"},
    {"reference"},
    {"book", "words", "recommend", "text", "play"},
    {"ensemble"},
    {"neighbors", "tree"},
    {"_base"},
    {"io"},
    {"_errors", "_kernels", "_version"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imported(path):
    """Every dotted name, also those imported inside functions."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + alias.name for alias in node.names)


def depth_of(name):
    """The top package gathers the estimators."""
    part = [*name.split("."), ""][1]
    return DEPTH.get(part, DEPTH["reference"] - 0.5)


def test_python():
    folders = {path.parent.name for path in ROOT.glob("fastml/*/__init__.py")}
    assert folders == DEPTH.keys() - {"book", "_errors", "_version"}
    upward = [
        (path.name, name)
        for owner, depth in DEPTH.items()
        for path in [*ROOT.glob(f"fastml/{owner}/**/*.py"), *ROOT.glob(f"fastml/{owner}.py")]
        for name in imported(path)
        if re.match(rf"fastml\b(?!\.{owner}\b)", name) and depth_of(name) <= depth
    ]
    assert upward == []


def test_cpp():
    used = {
        (path.relative_to(ROOT).parts[1], folder)
        for path in ROOT.glob("cpp/*/**/*.*")
        for folder in re.findall(r'#include (?:"|<(?=pybind))(\w+)/', path.read_text("utf-8"))
    }
    assert ("neighbors", "core") in used
    assert {folder for user, folder in used if user not in (folder, "bindings")} == {"core"}


def test_batch_and_cli_use_no_private_member_of_another_object():
    uses = [
        (path.name, ast.unparse(node))
        for path in [*ROOT.glob("fastml/batch/*.py"), *ROOT.glob("fastml/cli/*.py")]
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)
        if ast.unparse(node.value) != "self"
        # These are public in Dask and in named tuples.
        if node.attr not in ("_meta", "_replace", "_asdict")
    ]
    assert uses == []


def test_a_prediction_reaches_the_search_through_four_files():
    model, paths = fastml.KNeighborsClassifier(1).fit([[0]], [0]), []

    def watch(frame, event, function):
        if event == "c_call" and function.__name__ == "nearest":
            files = [each.f_code.co_filename for each, _ in traceback.walk_stack(frame)]
            paths.extend(Path(file) for file in reversed(files[: files.index(__file__)]))

    sys.setprofile(watch)
    try:
        model.predict([[0]])
    finally:
        sys.setprofile(None)
    assert list(dict.fromkeys(path.name for path in paths)) == [
        "_classifier.py",
        "_rows.py",
        "_index.py",
        "_segments.py",
    ]
