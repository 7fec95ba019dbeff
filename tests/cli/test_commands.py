"""The fastml command, through its entry point."""

import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import fastml
from tests.cli.conftest import TABLE
from tests.support import run_python


@pytest.mark.parametrize("model", ["knn", "cart", "C45", "id3"])
def test_fit_predict_and_evaluate(run, tmp_path, model):
    assert (
        "60 rows and 1 columns"
        in run(f"fit t.csv --target Fruit --model {model} --drop ticket --drop sky -o m").out
    )
    assert "60 predictions" in run("predict m t.csv -o out.csv --keep fruit --proba").out
    result = pl.read_csv("out.csv")
    assert result.columns == ["fruit", "prediction", "probability_pear", "probability_晴"]
    assert result["prediction"].equals(TABLE["fruit"])
    assert "Accuracy 100.00% (60 of 60" in run("evaluate m t.csv --plot c.svg").out
    assert "<svg" in (tmp_path / "c.svg").read_text()


def test_figures_for_each_class(run):
    run("fit t.csv --target sky --drop ticket --set n_neighbors=7 -o m")
    report, predicted = run("evaluate m t.csv").out, fastml.load("m").predict(TABLE)
    figures = np.transpose(
        metrics.precision_recall_fscore_support(
            TABLE["sky"], predicted, average=None, zero_division=0
        )
    )
    lines = [line.split() for line in report.splitlines()]
    shares = fastml.load("m").predict_proba(TABLE)
    area = metrics.roc_auc_score(TABLE["sky"] == "sun", shares[:, 2])
    assert ["sun", *(f"{x:.3f}" for x in [*figures[2, :3], area]), "20"] in lines
    assert f"AUC {metrics.roc_auc_score(TABLE['sky'], shares, multi_class='ovr'):.3f}" in report
    assert "gives 33.33%" in report
    assert ["sun", *map(str, metrics.confusion_matrix(TABLE["sky"], predicted)[2])] in lines
    assert "\x1b" not in report


def test_errors_of_a_regressor(run, monkeypatch):
    monkeypatch.setattr("fastml.io._streams.BLOCK_BYTES", 300)
    run("fit t.csv --target size --model cart --regress --set max_depth=2 -o m")
    figures = [float(line.split()[-1]) for line in run("evaluate m t.csv").out.splitlines()]
    pair = TABLE["size"], fastml.load("m").predict(TABLE)
    scores = (
        metrics.mean_absolute_error,
        metrics.root_mean_squared_error,
        metrics.max_error,
        metrics.r2_score,
    )
    assert figures == pytest.approx(
        [60, *(score(*pair) for score in scores), TABLE["size"].std(ddof=0)], rel=1e-5
    )


def test_explain(run, tmp_path):
    run("fit t.csv --target fruit --model c45 --drop ticket -o m")
    assert run("explain m").out.startswith("if size <= 4")
    for form, start in [("text", "size <= 4"), ("dot", "digraph"), ("sql", "COALESCE(CASE")]:
        assert run(f"explain m --format {form}").out.startswith(start)
    run("explain m --format json -o m.json"), run("explain m --format png")
    assert json.loads((tmp_path / "m.json").read_text()) == fastml.load("m").to_dict()
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fit nowhere.csv --target x -o m2", 1, "nowhere.csv: No such file"),
        ("fit t.csv --target colour -o m2", 1, "no column 'colour'"),
        ("fit t.csv --target size -o m2", 1, "--regress"),
        ("fit t.csv --target size --regress --model id3 -o m2", 1, "only classifies"),
        ("fit t.csv --target fruit --set k=3 -o m2", 1, "Invalid parameter 'k'"),
        ("fit t.csv --target fruit --encoding ascii -o m2", 1, "--encoding 'gbk'"),
        ("fit t.csv --target fruit -o t.csv", 1, "is the input"),
        ("fit t.csv --target fruit --cv 1 -o m2", 1, "2 folds or more"),
        ("fit t.csv -o m2", 2, "--target"),
        ("predict t.csv t.csv -o o.csv", 1, "not a fastml model"),
        ("predict m t.csv -o o.xlsx", 1, "must end in .csv"),
        ("predict m t.csv -o no/o.csv", 1, "folder does not exist"),
        ("evaluate m t.csv --target sky", 1, "none is one of the model's"),
        ("explain m", 1, "only trees"),
        ("train", 2, "No such command"),
    ],
)
def test_an_error_is_one_line(run, line, status, message):
    run("fit t.csv --target fruit -o m")
    output = run(line, status)
    assert re.fullmatch(f"fastml: error: .*{message}.*\n", output.err)
    assert not output.out


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("y,2019\n1,2\n3,4\n", "pass --header or --no-header"),
        ("a;y\n1,234;x\n", "pass --decimal ',' or --decimal '.'"),
        ("a,y\n2024-02-30,x\n", "pass --date-format"),
        (
            "decimal=,y\n" + "1,1\n" * 60 + "header=True,1\n",
            "'decimal=': 'header=True' is unlike the rest: correct it, or pass --text 'decimal='",
        ),
    ],
)
def test_an_error_names_flags_and_leaves_cells_as_they_are(run, tmp_path, text, end):
    (tmp_path / "bad.csv").write_text(text)
    assert run("fit bad.csv --target y -o m", 1).err.endswith(f"{end}\n")


def test_help_loads_no_polars():
    code = """
        import sys, fastml.cli
        fastml.cli.app(["--help"], standalone_mode=False)
        print("polars" in sys.modules)
        """
    assert run_python(code=code).endswith("False\n")


def test_help_and_version(run):
    assert run("--version").out == f"fastml {fastml.__version__}\n"
    assert all(name in run("").out for name in ("fit", "predict", "evaluate", "explain", "demo"))
    assert "--target COLUMN" in run("fit --help").out


def test_a_terminal_gets_a_progress_bar(run):
    run("fit t.csv --target fruit -o m")
    assert not run("predict m t.csv -o o.csv").err
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "fastml", "predict", "m", "t.csv", "-o", "o.csv"]
    subprocess.run(command, stderr=theirs, check=True, env=os.environ | {"TERM": "xterm"})
    assert re.search(rb"60 rows, [\d,]+ rows a second", os.read(ours, 65536))
    os.close(ours), os.close(theirs)


def test_demo():
    output = run_python("-m", "fastml", "demo")
    assert "generated" in output
    assert float(re.search(r"Accuracy +([\d.]+)%", output)[1]) > 80


@pytest.mark.parametrize("output", ["v.fastml", "v.txt", "v.bin.gz"])
@pytest.mark.parametrize("method", ["skipgram --set sample=0", "pmi"])
def test_words(run, tmp_path, method, output):
    (tmp_path / "corpus.txt").write_text("tea milk cup\nbrick wall stone\n" * 200)
    assert "6 vectors" in run(f"words train corpus.txt -o {output} --method {method}").out
    assert run(f"words similar {output} tea milk -n 1").out.split()[0] == "cup"
    assert "'pot' has no vector" in run(f"words similar {output} pot", 1).err


@pytest.mark.parametrize("mark", ["NaN", "n/a", "#DIV/0!"])
def test_a_placeholder_among_numbers_is_no_id(run, tmp_path, mark):
    (tmp_path / "tags.csv").write_text(f"user,item,tag\n1,a,x\n{mark},b,x\n")
    assert "line 3 has no user" in run("recommend tags.csv", 1).err
    (tmp_path / "tags.csv").write_text(f"user,item,tag\nann,a,x\n{mark},b,x\n")
    assert mark in run("recommend tags.csv").out


def test_recommend(run, tmp_path):
    (tmp_path / "tags.csv").write_text("who;what;tag\n007;Up;pixar\n7;Up;pixar\n7;=Cars;pixar\n")
    shown = run("recommend tags.csv --user 007 --weighting count --save r.fastml").out
    assert shown.split()[4:] == ["007", "=Cars", "1", "pixar"]
    assert "unknown" in run("recommend r.fastml --user 8").err
    assert "; --no-escape-formulas keeps" in run("recommend r.fastml -o out.csv").err
    assert (tmp_path / "out.csv").read_text() == "user,item,score\n007,'=Cars,1.0\n"
    (tmp_path / "mixed.csv").write_text(
        "Tag,movie,day,UserId\npixar,Up,1,007\npixar,Up,2,7\npixar,=Cars,3,7\n"
    )
    assert run("recommend mixed.csv --user 007 --weighting count").out == shown
    assert "'film'" in run("recommend tags.csv --columns who,film,tag", 1).err
    run("recommend r.fastml -o out.csv --no-escape-formulas")
    assert "007,=Cars" in (tmp_path / "out.csv").read_text()
    assert "two names" in run("recommend tags.csv -o same.csv --save same.csv", 1).err


@pytest.mark.parametrize(
    "header",
    [
        ",userId,movie,tag",
        "userId,username,movieId,tag",
        "user,movie,tagged_at,Tags",
        "tag,item,who,day",
    ],
)
def test_recommend_finds_its_columns(run, tmp_path, header):
    cells = {"user": "ann bo bo", "who": "ann bo bo", "tag": "t t t"}
    cells |= dict.fromkeys(["item", "movie"], "Up Up Cars")
    columns = [cells.get(re.sub("id$|s$", "", name.lower()), "x y z") for name in header.split(",")]
    rows = map(",".join, zip(*map(str.split, columns), strict=True))
    (tmp_path / "tags.csv").write_text("\n".join([header, *rows]))
    output = run("recommend tags.csv --user ann --weighting count")
    assert output.out.split()[4:] == ["ann", "Cars", "1", "t"]
    assert "are taken to be" in output.err


def test_recommend_reads_a_user_in_the_models_type(run):
    fastml.TagRecommender("count").fit([1.0, 2.0, 2.0], ["Up", "Up", "Cars"], [*"ttt"]).save("r")
    output = run("recommend r --user 1")
    assert (output.out.split()[4:], output.err) == (["1.0", "Cars", "1", "t"], "")
    assert "unknown" in run("recommend r --user 3").err
    assert "text such as 'ann', but held numbers" in run("recommend r --user ann", 1).err


def test_whole_quantities_are_not_taken_for_classes(run):
    pl.DataFrame({"x": np.arange(300) / 2, "price": np.arange(300) * 7}).write_csv("p.csv")
    assert "--regress" in run("fit p.csv --target price -o m", 1).err
    run("fit p.csv --target price --text price -o m")


def test_a_file_to_predict_takes_the_fitted_decimal_mark(run, tmp_path):
    (tmp_path / "a.csv").write_text("p;w;y\n1.200;1,5;hi\n900;1,5;lo\n2.500;1,5;hi\n100;1,5;lo")
    (tmp_path / "b.csv").write_text("p;w\n1.200;2\n")
    run("fit a.csv --target y --model cart -o m")
    run("predict m b.csv -o out.csv")
    assert (tmp_path / "out.csv").read_text() == "prediction\nhi\n"


def test_explain_follows_the_name_of_its_output(run, tmp_path):
    run("fit t.csv --target fruit --model cart -o m")
    run("explain m -o tree.json")
    assert "nodes" in json.loads((tmp_path / "tree.json").read_text())


@pytest.mark.parametrize("model", ["cart", "knn"])
def test_evaluate_passes_over_empty_rows_but_not_over_rows_without_a_label(run, model):
    run(f"fit t.csv --target fruit --model {model} -o m.fastml")
    expected = run("evaluate m.fastml t.csv --target fruit").out
    lines = Path("t.csv").read_text().splitlines()
    lines = [*lines[:9], ",,,", *lines[9:], ",,,"]
    Path("t.csv").write_text("\n".join(lines))
    assert run("evaluate m.fastml t.csv --target fruit").out == expected
    Path("t.csv").write_text("\n".join([*lines, "1,2.5,sun,"]))
    assert "line 64 has no 'fruit'" in run("evaluate m.fastml t.csv --target fruit", 1).err
