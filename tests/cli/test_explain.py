"""fastml explain, through the entry point."""

import datetime as dt
import io
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fastml
from fastml import cli

STEPS = np.arange(120)
X = pl.DataFrame(
    {"idle": 0 * STEPS, "size": STEPS % 20, "zip": np.array(["007", "7", "\x1b[2J晴"])[STEPS % 3]}
)
Y = pl.Series("fruit", np.where((X["size"] > 8) & (X["zip"] != "7"), "01", "1"))


@pytest.fixture
def tree(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    tree = fastml.DecisionTreeClassifier().fit(X, Y)
    tree.save("m")
    X.with_columns(Y).write_csv("t.csv")
    return tree


@pytest.fixture
def explain(monkeypatch, capsys, tree):
    """Standard output as ASCII would have it, or else the error."""
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    monkeypatch.setattr(cli.gc, "set_threshold", lambda *_: None)
    monkeypatch.setattr(cli.warnings, "showwarning", cli.warnings.showwarning)

    def command(line, status=0, is_terminal=False):
        out = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
        out.isatty = lambda: is_terminal
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["fastml", "explain", *line.split()])
            patch.setattr(sys, "stdout", out)
            with pytest.raises(SystemExit) as stop:
                cli.main()
        error = capsys.readouterr().err
        assert (stop.value.code or 0) == status, error
        return error if status else out.buffer.getvalue().decode(errors="replace").rstrip("\n")

    return command


def test_the_summary_has_rules_and_importances(explain, tree):
    rules, importances = explain("m").split("\n\n")
    assert rules == str(tree.rules()) == explain("m --format rules")
    assert importances == explain("m --format importances")
    _, size, zip_ = tree.feature_importances_
    ranked = sorted([("size", f"{size:.3f}"), ("zip", f"{zip_:.3f}")], key=lambda x: x[1])[::-1]
    assert [tuple(line.split()) for line in importances.splitlines()[1:]] == ranked


def test_max_depth(explain, tree):
    assert explain("m --format text --max-depth 1") == tree.export_text(1) != tree.export_text()
    assert explain("m --format dot --max-depth 1") == tree.export_graphviz(1)
    assert len(explain("m --format rules --max-depth 1").splitlines()) == 2


def test_sql(explain, tree):
    assert explain("m --dialect mysql") == tree.to_sql(dialect="mysql") != tree.to_sql()
    times = [dt.datetime(2030, 1, day, tzinfo=dt.UTC) for day in (1, 2)]
    fastml.DecisionTreeClassifier().fit({"at": times}, [0, 1]).save("zoned")
    assert "pass --dialect NAME" in explain("zoned --format sql", 1)


def test_sql_takes_the_float32_columns(explain):
    tree = fastml.ID3Classifier().fit({"x": [0.1, 0.2]}, [0, 1])
    tree.save("floats")
    written = [explain(f"floats --dialect sqlite --float32={names}") for names in ("x", "")]
    assert written == [tree.to_sql(dialect="sqlite", float32=names) for names in (["x"], [])]
    assert len({*written, explain("floats --dialect sqlite")}) == 3


def test_sql_is_exact_except_on_a_terminal(explain):
    fastml.ID3Classifier().fit(X, X["zip"]).save("words")
    assert "'\x1b[2J晴'" in explain("words --format sql")
    assert "\x1b" not in explain("words --format sql", is_terminal=True)


def test_data_simplifies_the_rules(explain, tree):
    expected = str(tree.rules(simplify=True))
    assert explain("m --format rules --data t.csv") == expected != str(tree.rules())
    unlabelled = X[:5].with_columns(kind=pl.lit(None, pl.String))
    pl.concat([X.with_columns(kind=Y), unlabelled]).write_parquet("u.parquet")
    assert explain("m --format rules --data u.parquet --target kind") == expected


def test_a_dash_is_standard_output(explain, tree):
    assert explain("m --format text -o -") == tree.export_text()
    assert explain("m --format png -o -")[1:4] == "PNG"
    assert "terminal" in explain("m --format png -o -", 1, is_terminal=True)
    assert sorted(path.name for path in Path().iterdir()) == ["m", "t.csv"]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("m --format sql --max-depth 1", 2, "--max-depth does not apply"),
        ("m --format text --dialect mysql", 2, "--dialect does not apply"),
        ("m --target fruit", 2, "needs --data"),
        ("m --data t.csv --target absent", 1, "absent"),
        ("m --data t.csv -o t.csv", 1, "t.csv"),
        ("numbers --data t.csv", 1, "needs a classifier"),
        ("nameless --data t.csv", 1, "pass --target"),
    ],
)
def test_refusals(explain, line, status, message):
    fastml.DecisionTreeRegressor().fit(X, STEPS).save("numbers")
    fastml.DecisionTreeClassifier().fit(X, STEPS % 2).save("nameless")
    assert message in explain(line, status)
