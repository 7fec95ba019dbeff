"""Importing fastml, and the examples in its docs."""

import doctest
import importlib
import pkgutil
import shutil
from pathlib import Path

import pytest

import fastml
from tests.conftest import ROOT
from tests.support import run_python


def test_importing_loads_no_library_but_numpy():
    loaded = run_python(
        code="""
        import sys, numpy
        before = set(sys.modules)
        import fastml
        fastml.KNeighborsClassifier(1).fit([[0]], ["a"]).predict([[1]])
        print(*{name.partition(".")[0] for name in set(sys.modules) - before})
        """
    )
    libraries = {"pandas", "polars", "pyarrow", "scipy", "sklearn", "matplotlib"}
    assert "fastml" in loaded.split()
    assert libraries.isdisjoint(loaded.split())


def test_each_family_waits_for_its_first_use():
    loaded = run_python(code="import fastml, sys; fastml.tree.RuleSet; print(*sys.modules)").split()
    assert "fastml.tree" in loaded
    assert {"fastml.neighbors", "fastml.words", "fastml.recommend", "fastml.batch"}.isdisjoint(
        loaded
    )


def test_an_unbuilt_checkout(tmp_path):
    package = Path(fastml.__file__).parent
    shutil.copytree(package, tmp_path / "fastml", ignore=shutil.ignore_patterns("*.so"))
    code = """
        import sys, numpy
        sys.path[:] = [p for p in sys.path if "-packages" not in p and p != sys.argv[1]]
        sys.path += sys.argv[2:]
        try:
            import fastml
            print(fastml.NearestNeighbors(1).fit([[0], [5]]).kneighbors([[4]])[1].item())
        except ImportError as error:
            print(error)
        """
    built = str(Path(fastml._kernels.native.__file__).parents[2])
    assert f"pip install -e {tmp_path}" in run_python(built, code=code, cwd=tmp_path)
    assert run_python(built, built, code=code, cwd=tmp_path) == "1\n"


def test_docstring_examples():
    names = [module.name for module in pkgutil.walk_packages(fastml.__path__, "fastml.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        if b">>>" in page.read_bytes()
    ],
    ids=lambda page: page.name,
)
def test_examples_in_the_docs(monkeypatch, tmp_path, page):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8").replace("```", "")
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, page.name, page.name, 0)
    )
    assert result.attempted > 0
    assert result.failed == 0
