"""predict_file."""

import csv
import datetime
import os
import re
import signal
import subprocess
import sys
import time
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastml
from fastml import predict_file, read_table
from fastml.batch._evaluation import evaluate_file
from fastml.io import _streams
from fastml.io.tables import Dialect, _parquet
from tests.models.samples import LABELS, MIXED, SAMPLES, fitted
from tests.support import run_python

ROWS = pl.DataFrame(np.random.default_rng(0).integers(0, 400, (3000, 3)) / 8, ["a", "b", "c"])
MODEL = fastml.KNeighborsClassifier().fit(ROWS[:200], np.where(ROWS[:200]["a"] > 25, "high", "low"))
EXPECTED = MODEL.predict(ROWS).tolist()
TEXT = ROWS.write_csv()


@pytest.fixture(autouse=True)
def small_batches_in_a_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(_streams, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(_parquet, "_CELLS_AT_ONCE", 5000)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def predicted(tmp_path):
    def of(text, model=MODEL, **options):
        (tmp_path / "in.csv").write_text(text)
        predict_file(model, "in.csv", "out.parquet", **options)
        return pl.read_parquet("out.parquet")

    return of


@pytest.mark.parametrize("destination", ["o.csv", "o.tsv.gz", "o.parquet", "o.npy"])
@pytest.mark.parametrize("source", ["in.csv", "in.parquet", "in.npy"])
def test_every_format_keeps_the_order(source, destination):
    ROWS.write_csv("in.csv"), ROWS.write_parquet("in.parquet"), np.save("in.npy", ROWS.to_numpy())
    steps, is_array = [], destination.endswith("npy")
    assert predict_file(MODEL, source, destination, progress=steps.append) == steps[-1] == 3000
    assert len(steps) > 1 or source == "in.npy"
    labels = np.load(destination) if is_array else read_table(destination)["prediction"].to_numpy()
    assert labels.tolist() == EXPECTED
    predict_file(MODEL, source, destination, proba=True)
    columns = ["probability_high", "probability_low"]
    assert_allclose(
        np.load(destination) if is_array else read_table(destination)[columns],
        MODEL.predict_proba(ROWS),
    )


@pytest.mark.parametrize("name", [name for name in SAMPLES if not re.search("search|typed", name)])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_every_model_reads_a_file_as_it_read_its_frame(name, suffix):
    model, X = (
        fitted(name),
        pd.DataFrame(SAMPLES[name][2]).rename(
            columns=lambda c: c if isinstance(c, str) else f"x{c}"
        ),
    )
    getattr(X, f"to_{suffix}")(f"in.{suffix}", index=False)
    predict_file(model, f"in.{suffix}", "out.parquet")
    assert_array_equal(
        pl.read_parquet("out.parquet").to_numpy(), model.predict(SAMPLES[name][2]).reshape(40, -1)
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffScores\r\n\r\n" + TEXT.replace("\n", "\r\n"),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace(",", ", ").replace("\n", "\n\n"),
        ROWS.select(pl.lit('x, "y"').alias("note"), "c", "a", B="b").write_csv(),
        ROWS.write_csv(include_header=False),
    ],
    ids=range(5),
)
def test_other_spellings_give_the_same_predictions(predicted, text):
    assert predicted(text)["prediction"].to_list() == EXPECTED


def test_the_schema_is_the_models(predicted):
    X = pl.DataFrame({"zip": ["007", "7", "x"], "sky": ["Sun", "Sun", "Rain"]})
    model = fastml.DecisionTreeClassifier().fit(X, [1, 2, 3])
    result = predicted("ZIP,sky\n7,sun\n007,SUN\n", model, keep="zip")
    assert result.rows() == [("7", 2), ("007", 1)]


def test_other_date_spellings(predicted):
    model = fastml.DecisionTreeClassifier().fit(MIXED[["day"]], LABELS)
    text = "day\n" + "\n".join(MIXED["day"].dt.strftime("%d/%m/%Y"))
    assert predicted(text, model)["prediction"].to_list() == model.predict(MIXED).tolist()


def test_no_rows(predicted):
    assert predicted("a,b,c\n", proba=True, keep=["a"]).schema == pl.Schema(
        {"a": str, "prediction": str, "probability_high": float, "probability_low": float}
    )


def test_formulas_stay_text(tmp_path):
    cells = ["=1+1", "-5", "@x", "-", "+1e3", "-x"]
    pl.DataFrame({"x": range(6), "=note": cells}).write_csv("in.csv")
    model = fastml.KNeighborsClassifier(1).fit(pl.DataFrame({"x": range(6)}), cells)
    with pytest.warns(UserWarning, match="7 cells"):
        predict_file(model, "in.csv", "out.csv", keep=["=note"])
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["'=note", "prediction"]
    assert rows == [[each] * 2 for each in ["'=1+1", "-5", "'@x", "-", "+1e3", "'-x"]]
    predict_file(model, "in.csv", "out.csv", escape_formulas=False)
    assert (tmp_path / "out.csv").read_text().split()[1:] == cells


@pytest.mark.parametrize("destination", ["out.csv", "out.parquet", "out.npy"])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,12 kg,3", "line 3003, column 'b': '12 kg' is not a number"),
        ("1,NA,3", r"missing value\) at line 3003, column 'b'"),
        ("1,2,inf", "infinity at line 3003, column 'c'"),
        ("1,2", "line 3003 has 2 cells"),
        ("1,2,3,4", "line 3003 has 4 cells"),
    ],
)
def test_a_bad_row_is_named_and_harms_nothing(tmp_path, destination, row, message):
    (tmp_path / "in.csv").write_text(f"{TEXT}\n{row}\n1,2,3\n")
    (tmp_path / destination).write_text("old")
    with pytest.raises(ValueError, match=f"in.csv.*{message}"):
        predict_file(MODEL, "in.csv", destination)
    assert (tmp_path / destination).read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_missing_column_is_named(predicted):
    with pytest.raises(ValueError, match="no column 'c'; the columns are 'a', 'b', 'd'"):
        predicted(TEXT.replace("c", "d"))


def test_the_output_is_never_the_input(tmp_path):
    ROWS.write_csv("in.csv")
    (tmp_path / "soft.csv").symlink_to("in.csv")
    (tmp_path / "hard.csv").hardlink_to("in.csv")
    for name in ("in.csv", tmp_path / "in.csv", "soft.csv", "hard.csv"):
        with pytest.raises(ValueError, match="is the input"):
            predict_file(MODEL, "in.csv", name)
    assert (tmp_path / "in.csv").read_text() == TEXT


@pytest.mark.parametrize("destination", ["out.csv", "out.parquet", "out.npy", "out.fastml"])
def test_a_full_disk_harms_nothing(tmp_path, destination):
    ROWS.write_csv("in.csv"), MODEL.save("model.fastml"), (tmp_path / destination).write_text("old")
    code = """
        import resource, sys, fastml
        model = fastml.load("model.fastml")
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))
        try:
            if sys.argv[1] == "out.fastml":
                model.save(sys.argv[1])
            fastml.predict_file(model, "in.csv", sys.argv[1], proba=True)
        except OSError as error:
            print(error)
        """
    assert "too large" in run_python(destination, code=code)
    assert (tmp_path / destination).read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_kill_harms_nothing(tmp_path, number):
    (tmp_path / "in.csv").write_text(TEXT + TEXT.partition("\n")[2] * 1000)
    MODEL.save("model.fastml"), (tmp_path / "out.csv").write_text("old")
    command = [sys.executable, "-m", "fastml", "predict", "model.fastml", "in.csv", "-o", "out.csv"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not any(map(os.path.getsize, tmp_path.glob(".*.part"))):
            time.sleep(0.002)
        process.send_signal(number)
    assert process.returncode != 0
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.glob(".*.part"))) == (number == signal.SIGKILL)


@pytest.mark.parametrize("name", ["c45-typed", "knn-typed"])
def test_zones_clocks_bins_and_narrow_floats_come_back_from_csv(name):
    kind, parameters, X, y = SAMPLES[name]
    X = X.drop(columns="vector")
    model = getattr(fastml, kind)(**parameters).fit(X, y)
    X.astype({"narrow": float}).to_csv("in.csv", index=False)
    predict_file(model, "in.csv", "out.parquet")
    assert_array_equal(pl.read_parquet("out.parquet").to_numpy(), model.predict(X).reshape(40, -1))


def test_uuids_come_back_from_parquet():
    X = pd.DataFrame({"id": [UUID(int=i) for i in range(4)]})
    X.to_parquet("in.parquet")
    predict_file(fastml.ID3Classifier().fit(X, range(4)), "in.parquet", "out.npy")
    assert np.load("out.npy").tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "labels",
    [
        [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)],
        [datetime.time(9), datetime.time(17)],
        pd.date_range("2020", periods=2, tz="Asia/Tokyo"),
    ],
    ids=["dates", "times", "zoned"],
)
def test_labels_that_are_times_are_evaluated(labels):
    table = pd.DataFrame({"x": [0, 1], "y": labels})
    table.to_csv("in.csv", index=False)
    model = fastml.KNeighborsClassifier(1).fit(table[["x"]], table["y"])
    counts = evaluate_file(model, "in.csv", "y", Dialect(), None).counts
    assert counts == {(label, label): 1 for label in labels}
