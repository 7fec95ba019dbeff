"""predict_file."""

import csv
import datetime
import os
import re
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import fastml
from fastml import predict_file, read_table
from fastml.batch import _answers
from fastml.batch._evaluation import evaluate_file
from fastml.io import _streams, check_may_replace_with_model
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


NOT_PREDICTORS = [name for name in SAMPLES if re.search("search|graph|outliers", name)]


@pytest.mark.parametrize("name", NOT_PREDICTORS)
def test_a_model_that_neither_classifies_nor_regresses_is_refused_by_name(name):
    with pytest.raises(TypeError, match=f"regressor is needed, not a {SAMPLES[name][0]}"):
        predict_file(fitted(name), "in.csv", "out.csv")


@pytest.mark.parametrize(
    "name", [name for name in SAMPLES if name not in NOT_PREDICTORS and "typed" not in name]
)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_every_model_reads_a_file_as_it_read_its_frame(name, suffix):
    model, rows = fitted(name), SAMPLES[name][2]
    X = pd.DataFrame(rows.toarray() if sparse.issparse(rows) else rows)
    X = X.rename(columns=lambda c: c if isinstance(c, str) else f"x{c}")
    getattr(X, f"to_{suffix}")(f"in.{suffix}", index=False)
    predict_file(model, f"in.{suffix}", "out.parquet")
    assert_array_equal(
        pl.read_parquet("out.parquet").to_numpy(), model.predict(rows).reshape(40, -1)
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


DAYS = np.array(["2020-01-01", "2020-01-02"], "M8[D]")
INSTANTS = np.array([1, 2], "M8[ns]")


@pytest.mark.parametrize(
    ("labels", "outlier", "dtype", "cells"),
    [
        (np.int32([1, 2]), -1, pl.Int64, [1, 2, -1]),
        (np.uint8([1, 2]), np.nan, pl.Float64, [1.0, 2.0, np.nan]),
        (np.uint64([1, 2**63 + 1]), 0, pl.UInt64, [1, 2**63 + 1, 0]),
        (np.uint64([1, 2**63 + 1]), -1, pl.String, ["1", str(2**63 + 1), "-1"]),
        (["a", "b"], "unknown", pl.String, ["a", "b", "unknown"]),
        (["ab", "晴b"], "aa", pl.String, ["ab", "晴b", "aa"]),
        (["a晴", "a"], "ab", pl.String, ["a晴", "a", "ab"]),
        (["1", "2"], -1000, pl.String, ["1", "2", "-1000"]),
        (["a", "b"], np.nan, pl.String, ["a", "b", None]),
        (DAYS, datetime.date(1999, 1, 1), pl.Datetime("us"), [*DAYS, np.datetime64("1999-01-01")]),
        (DAYS, np.datetime64("NaT", "D"), pl.Date, [*DAYS, np.datetime64("NaT", "D")]),
        (INSTANTS, "most_frequent", pl.Datetime("ns"), INSTANTS[[0, 1, 0]]),
    ],
)
def test_a_late_outlier_does_not_change_the_type(monkeypatch, labels, outlier, dtype, cells):
    monkeypatch.setattr(_answers, "_BYTES_PER_BATCH", 1)
    model = fastml.RadiusNeighborsClassifier(1, outlier_label=outlier).fit([[0], [5]], labels)
    np.save("in.npy", [[0], [5], [99]])
    for suffix in ("parquet", "csv", "npy"):
        steps = []
        predict_file(model, "in.npy", f"out.{suffix}", progress=steps.append)
        assert steps == [1, 2, 3]
    expected = pl.Series(cells if dtype in (pl.String, pl.UInt64) else np.array(cells), dtype=dtype)
    assert pl.read_parquet("out.parquet")["prediction"].equals(expected, check_dtypes=True)
    assert Path("out.csv").read_text() == expected.to_frame("prediction").write_csv(null_value='""')
    in_array = expected.fill_null("") if dtype == pl.String else expected
    assert_array_equal(np.load("out.npy"), in_array.to_numpy())


def test_each_output_has_its_type_and_a_matrix_has_one():
    y = pd.DataFrame({"n": [1, 200], "day": DAYS.tolist(), "word": ["a", "b"]})
    model = fastml.KNeighborsClassifier(1).fit([[0], [5]], y)
    np.save("in.npy", [[0], [5]])
    predict_file(model, "in.npy", "out.parquet"), predict_file(model, "in.npy", "out.npy")
    assert pl.read_parquet("out.parquet").rows() == list(y.itertuples(index=False))
    assert np.load("out.npy").tolist() == [["1", "2020-01-01", "a"], ["200", "2020-01-02", "b"]]


def test_several_outputs_of_text():
    y = [["ash", "oak"], ["elm", "fir"], ["ash", "fir"]]
    np.save("in.npy", X := [[0], [5], [9]])
    predict_file(fastml.KNeighborsClassifier(1).fit(X, y), "in.npy", "out.npy")
    assert np.load("out.npy").tolist() == y


def test_batches_are_sized_by_their_answers(monkeypatch):
    monkeypatch.setattr(_answers, "_BYTES_PER_BATCH", 80_000)
    model = fastml.KNeighborsClassifier().fit(ROWS[:200], np.arange(200) % 100)
    ROWS.with_row_index("id").write_parquet("in.parquet")
    steps = [0]
    predict_file(model, "in.parquet", "out.parquet", proba=True, keep="id", progress=steps.append)
    assert np.diff(steps).max() == 100
    result = pl.read_parquet("out.parquet")
    assert result["id"].to_list() == list(range(3000))
    assert_array_equal(result[:, 2:], model.predict_proba(ROWS))
    ROWS.with_columns(ROWS["b"].scatter(250, None)).write_parquet("in.parquet")
    with pytest.raises(ValueError, match="row 251, column 'b'"):
        predict_file(model, "in.parquet", "out.parquet", proba=True)


def test_kept_numbers_keep_their_spelling():
    cells = ["-1,5", "007", "+1.234,50", "1E3", "-5%", "1.50"]
    pl.DataFrame({"x": range(6), "note": cells}).write_csv("in.tsv", separator="\t")
    model = fastml.KNeighborsClassifier(1).fit(pl.DataFrame({"x": range(6)}), range(6))
    predict_file(model, "in.tsv", "out.csv", keep="note")
    assert pl.read_csv("out.csv", infer_schema=False)["note"].to_list() == cells


def test_kept_columns_that_csv_lacks():
    ROWS[:1].with_columns(wait=datetime.timedelta(hours=1), tags=[1]).write_parquet("in.parquet")
    predict_file(MODEL, "in.parquet", "out.csv", keep="wait")
    assert pl.read_csv("out.csv")["wait"].to_list() == ["PT1H"]
    with pytest.raises(ValueError, match="CSV cannot hold the column 'tags'"):
        predict_file(MODEL, "in.parquet", "out.csv", keep="tags")


def test_a_write_protected_file_stays(tmp_path):
    ROWS.write_csv("in.csv"), (output := tmp_path / "out.csv").write_text("old")
    output.chmod(0o444)
    with pytest.raises(PermissionError, match="write-protected"):
        predict_file(MODEL, "in.csv", output)
    assert output.read_text() == "old"
    output.chmod(0o640)
    owner = (65534, 65534) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(output, *owner)
    predict_file(MODEL, "in.csv", output)
    status = output.stat()
    assert (status.st_mode & 0o777, status.st_uid, status.st_gid) == (0o640, *owner)


def test_a_model_may_replace_only_a_model(tmp_path):
    MODEL.save("model"), ROWS.write_csv("table.csv"), (tmp_path / "empty").touch()
    os.mkfifo("pipe")
    for name in ("model", "empty", "absent", "pipe", "-"):
        check_may_replace_with_model(name)
    with pytest.raises(ValueError, match=r"table\.csv exists and is not a fastml model"):
        check_may_replace_with_model("table.csv")


@pytest.mark.parametrize("destination", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
@pytest.mark.parametrize("action", ["SIG_DFL", "SIG_IGN"])
def test_a_hang_up_leaves_no_part_file(tmp_path, action, number, destination):
    ROWS.write_csv("in.csv"), MODEL.save("model")
    code = f"""if True:
        import signal, fastml
        signal.signal({number}, signal.{action})
        hang_up = lambda rows: signal.raise_signal({number})
        fastml.predict_file(fastml.load("model"), "in.csv", "{destination}", progress=hang_up)
        """
    status = subprocess.run([sys.executable, "-c", code], timeout=60, check=False).returncode
    expected = (0, {destination}) if action == "SIG_IGN" else (-number, set())
    assert (status, {each.name for each in tmp_path.iterdir()} - {"in.csv", "model"}) == expected


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.parquet", "out.npy"])
def test_a_pipe_gets_what_a_file_gets(name):
    ROWS.write_csv("in.csv"), os.mkfifo(pipe := Path(f"pipe-{name}"))
    predict_file(MODEL, "in.csv", name)
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        predict_file(MODEL, "in.csv", pipe)
    assert received.result() == Path(name).read_bytes()
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["pipe.csv", "pipe.parquet"])
def test_a_closed_pipe_is_told_from_other_errors(name):
    ROWS.write_csv("in.csv"), os.mkfifo(name)
    reader = os.fdopen(os.open(name, os.O_RDONLY | os.O_NONBLOCK), "rb")
    with pytest.raises(BrokenPipeError):
        predict_file(MODEL, "in.csv", name, progress=lambda _: reader.close())


GAPS = pl.DataFrame({"a": [1.0, None, 2.0, np.nan], "b": [1.0, None, 2.0, None]})


@pytest.mark.parametrize("source", ["in.parquet", "in.npy"])
@pytest.mark.parametrize(
    ("model", "labels", "outcome"),
    [
        (fastml.DecisionTreeClassifier(), ["one", "one", "two", "one"], "the model's answer"),
        (fastml.KNeighborsClassifier(1, metric="gower"), None, "the model's answer"),
        (fastml.KNeighborsClassifier(1), ["one", None, "two", None], "an empty prediction"),
    ],
)
def test_an_empty_row_keeps_its_place(source, model, labels, outcome):
    model.fit(GAPS[[0, 0, 2]], ["one", "one", "two"])
    GAPS.write_parquet("in.parquet"), np.save("in.npy", GAPS.to_numpy())
    with pytest.warns(UserWarning, match=f"2 of 4 rows, first at row 2: each got {outcome}"):
        assert predict_file(model, source, "out.parquet", proba=True, reasons=True) == 4
    result = pl.read_parquet("out.parquet")
    assert result["prediction"].to_list() == (labels or model.predict(GAPS).tolist())
    assert len(set(result.null_count().row(0))) == 1


def test_empty_rows_in_an_array_and_before_a_bad_row():
    GAPS.write_parquet("in.parquet")
    with pytest.warns(UserWarning, match="2 of 4 rows"):
        predict_file(fastml.KNeighborsRegressor(1).fit(GAPS[::2], [5, 6]), "in.parquet", "o.npy")
    assert_array_equal(np.load("o.npy"), [5, np.nan, 6, np.nan])
    model = fastml.KNeighborsClassifier(1).fit(GAPS[::2], [5, 6])
    with pytest.raises(ValueError, match="row 2 gets an empty prediction"):
        predict_file(model, "in.parquet", "o.npy")
    GAPS[[1, 3]].write_parquet("in.parquet")
    with pytest.warns(UserWarning, match="2 of 2 rows"):
        predict_file(model, "in.parquet", "o.csv")
    assert Path("o.csv").read_text() == 'prediction\n""\n""\n'
    GAPS.with_columns(a=pl.Series([1.0, None, None, 1.0])).write_parquet("in.parquet")
    with pytest.raises(ValueError, match="row 3, column 'a'"):
        predict_file(model, "in.parquet", "o.csv")


SKIES = pl.DataFrame({"sky": ["sun", "rain"] * 2, "note": ["x"] * 4})


def test_unseen_categories_are_counted_once():
    new = ["sun", None, "hail", *(f"fog {i}" for i in range(2997))]
    pl.DataFrame({"sky": new, "note": ["y"] + ["x"] * 2999}).write_csv("in.csv")
    sky = (
        "in.csv has categories that the model never saw: column 'sky' in 2,998 of 3,000 rows "
        "(new: 'fog 0', 'fog 1', 'fog 10', ...; known: 'rain', 'sun')"
    )
    note = "; column 'note' in 1 of 3,000 rows (new: 'y'; known: 'x')"
    # The tree does not test the note.
    for model, expected in [
        (fastml.DecisionTreeClassifier(), sky),
        (fastml.KNeighborsClassifier(1, metric="gower"), sky + note),
    ]:
        with warnings.catch_warnings(record=True, action="always") as caught:
            assert predict_file(model.fit(SKIES, [1, 2, 1, 2]), "in.csv", "out.csv") == 3000
        assert [str(each.message) for each in caught] == [expected]


def test_unseen_numbers_in_an_array_are_counted():
    np.save("in.npy", [[1, 0], [7, 0], [7, 5]])
    with pytest.warns(UserWarning, match=r"column 1 in 2 of 3 rows \(new: 7; known: 1, 2\)$"):
        predict_file(fastml.ID3Classifier().fit([[1, 0], [2, 0]], [1, 2]), "in.npy", "out.csv")


@pytest.mark.parametrize("name", ["c45", "cart-regressor", "id3"])
def test_a_trees_reasons_are_its_conditions(name):
    model, X = fitted(name), SAMPLES[name][2]
    X.to_parquet("in.parquet")
    predict_file(model, "in.parquet", "out.parquet", reasons=True)
    reasons = pl.read_parquet("out.parquet")["reasons"]
    assert reasons.to_list() == ["; ".join(each) for each in model.explain(X)]
    assert reasons.n_unique() > 1


@pytest.mark.parametrize(
    ("model", "reasons"),
    [
        (fastml.KNeighborsClassifier(2), "row 3 at 0.25; row 2 at 0.75"),
        (fastml.KNeighborsRegressorCV(1), "row 3 at 0.25"),
        (fastml.RadiusNeighborsClassifier(0.5), "row 3 at 0.25"),
        (fastml.RadiusNeighborsClassifier(0.1, outlier_label=0), "no row within the radius"),
        (fastml.RadiusNeighborsRegressor(99), "row 9 at 6.25; and 2 more"),
    ],
)
def test_knns_reasons_are_the_nearest_rows(model, reasons):
    np.save("in.npy", [[2.75]])
    predict_file(model.fit(np.arange(12)[:, None], range(12)), "in.npy", "out.csv", reasons=True)
    assert pl.read_csv("out.csv")["reasons"].item().endswith(reasons)
    with pytest.raises(ValueError, match="cannot hold reasons"):
        predict_file(model, "in.npy", "out.npy", reasons=True)


def test_reasons_stay_text():
    (X := pl.DataFrame({"-x": [0, 1]})).write_csv("in.csv")
    with pytest.warns(UserWarning, match="2 cells"):
        predict_file(fastml.ID3Classifier().fit(X, [0, 1]), "in.csv", "out.csv", reasons=True)
    assert pl.read_csv("out.csv")["reasons"].to_list() == ["'-x = 0", "'-x = 1"]
