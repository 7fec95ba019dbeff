"""A file is read for a model as its training table was."""

import datetime as dt
import gzip
import io
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import fastml
from fastml.batch._reading import read_batches
from fastml.cli._training_table import read_training_table
from fastml.io import _streams
from fastml.io.tables import Dialect


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def rows_for(model, text, **options):
    Path("in.csv").write_text(text, "utf-8")
    batches = read_batches("in.csv", model.schema_, {}, Dialect(**options))
    return [row for batch in batches for row in batch.X.rows()]


def knn(**columns):
    X = pd.DataFrame(columns)
    return fastml.KNeighborsClassifier(1, metric="gower").fit(X, range(len(X)))


def training_table(text, name="train.csv", **options):
    Path(name).write_text(text)
    return read_training_table(name, "y", (), (), options)


@pytest.mark.parametrize("blank", ["\n", "  \n"])
def test_a_blank_line_is_no_record_but_a_line_of_gaps_is(blank):
    rows = rows_for(knn(a=[1, 2], b=["x", "y"]), f"a,b\n,\n{blank}1,x\nNA,NA\n{blank}-,?\n,\n")
    assert rows == [(None, None), (1, "x"), *[(None, None)] * 3]


def test_a_blank_line_is_a_record_of_one_column():
    assert rows_for(knn(a=[1, 2]), "a\n\n1\n\n2\n\n") == [(None,), (1,), (None,), (2,), (None,)]


@pytest.mark.parametrize("mark", ["?", "NA", ""])
def test_a_mark_is_missing_unless_it_is_a_category(mark):
    text = f"job,k\n{mark},1\n"
    assert rows_for(knn(job=["cook", mark], k=[1, 2]), text) == [(mark, 1)]
    assert rows_for(knn(job=["cook", None], k=[1, 2]), text) == [(None, 1)]


def test_categories_in_another_unicode_form():
    model = knn(drink=["green tea", "cafe\u0301"])
    assert rows_for(model, "drink\ngreen\u00a0tea\ncaf\u00e9\n") == [
        ("green tea",),
        ("cafe\u0301",),
    ]


def test_months():
    model = knn(month=pd.period_range("2020-01", periods=2, freq="M"))
    assert rows_for(model, "month\n2020-02\n") == [(pd.Timestamp("2020-02-01"),)]


def test_a_total_is_summed_over_every_batch(monkeypatch):
    monkeypatch.setattr(_streams, "BLOCK_BYTES", 100)
    with pytest.warns(UserWarning, match="line 202: the row of totals"):
        assert len(rows_for(knn(x=[1, 2]), "name,x\n" + "a,2\n" * 200 + "Total,400\n")) == 200


@pytest.mark.parametrize("kind", [fastml.DecisionTreeClassifier, fastml.KNeighborsClassifier])
def test_a_saved_model_remembers_its_files_marks(kind):
    table = training_table("kg;y\n980,5;a\n" + "1.200;b\n" * 5, missing=["none given", "-9"])
    kind().fit(table.for_fit(table.X), table.y).save("m")
    model = fastml.load("m")
    assert rows_for(model, "kg\tid\n2.400\t1\nnone given\t2\n-9\t3\n") == [
        (2400,),
        (None,),
        (None,),
    ]
    assert rows_for(model, "kg,id\n2.400,1\n0.5,2\n") == [(2.4,), (0.5,)]
    with pytest.raises(fastml.InputError, match="decimal="):
        rows_for(model, "kg,id\n2.400,1\n")


def test_fit_skips_rows_without_values():
    table = training_table("x,y\n1,a\n,\n\nNA,NA\n?,-\n2,b\n")
    assert (table.X.rows(), table.y.to_list()) == ([(1,), (2,)], ["a", "b"])
    assert (table.place(1), table.weights) == ("line 7", None)


def test_fit_takes_arffs_weights():
    head = "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n"
    table = training_table(head + "1,a,{2.5}\n2,b\n{0 3}, {4}\n", "t.arff")
    assert (table.X["x"].to_list(), table.weights.tolist()) == ([1, 2, 3], [2.5, 1, 4])


def test_fit_leaves_out_row_names():
    with pytest.warns(UserWarning, match="'column_1' is the table's index"):
        assert training_table("x,y\nr1,1,a\nr2,2,b\n", header=True).X.columns == ["x"]


def saved_from(text, **options):
    table = training_table(text, **options)
    fastml.DecisionTreeClassifier().fit(table.for_fit(table.X), table.y).save("m")
    return fastml.load("m")


APRIL_3, MARCH_4 = dt.datetime(2020, 4, 3), dt.datetime(2020, 3, 4)


@pytest.mark.parametrize(
    ("pattern", "is_given"),
    [
        *((each, True) for each in ("%d/%m/%Y", "%m.%d.%Y", "%Y-%d-%m", "%y/%m/%d", "%Y%m%d")),
        ("%d/%m/%Y", False),
        ("%m-%d-%Y", False),
    ],
)
def test_a_saved_model_remembers_its_date_format(pattern, is_given):
    first, second = APRIL_3.strftime(pattern), dt.date(2020, 4, 25).strftime(pattern)
    model = saved_from(f"at,y\n{first},a\n{second},b\n", date_format=pattern if is_given else None)
    assert rows_for(model, f"at\n{first}\n") == [(APRIL_3,)]
    assert rows_for(model, "at\n04|03|2020\n", date_format="%d|%m|%Y", separator=",") == [
        (MARCH_4,)
    ]


def test_a_file_that_contradicts_the_models_date_format(monkeypatch):
    model = saved_from("at,y\n03/04/2020,a\n05/04/2020,b\n", date_format="%d/%m/%Y")
    assert rows_for(model, "at\n03/04/2020\n03/25/2020\n")[0] == (MARCH_4,)
    assert rows_for(model, "at\n2020-03-04\n") == [(MARCH_4,)]
    monkeypatch.setattr(_streams, "BLOCK_BYTES", 100)
    with pytest.raises(fastml.InputError, match=r"line 52.*like %d/%m/%Y: pass date_format="):
        rows_for(model, "at\n" + "03/04/2020\n" * 50 + "03/25/2020\n")


@pytest.mark.parametrize(
    ("fitted", "cell"),
    [
        ([APRIL_3, MARCH_4], "45123"),
        ([APRIL_3, MARCH_4], "45123.5"),
        (["2020-04-03", "2020-03-04"], "45123"),
        ([45123, 45124], "2023-07-16"),
    ],
)
def test_excels_serial_numbers_do_not_pass_for_dates_nor_the_reverse(fitted, cell):
    with pytest.raises(fastml.InputError, match=r"line 2, column 'at'.*Excel's serial number"):
        rows_for(knn(at=fitted), f"at\n{cell}\n")


@pytest.mark.parametrize(
    ("categories", "cell", "meant"),
    [
        (["ash", "elm"], "ASH", "ash"),
        (["ash", "Ash"], "Ash", "Ash"),
        (["ash", "Ash"], " Ash ", "Ash"),
        (["ash", "Ash"], "ASH", "ASH"),
        (["mW", "MW", "mV"], "MV", "MV"),
        (["ash", " ash"], " ash", " ash"),
        (["ash", " ash"], "ash", "ash"),
        (["none", "some"], "None", "none"),
    ],
)
def test_case_and_spaces_count_where_they_tell_categories_apart(categories, cell, meant):
    assert rows_for(knn(kind=categories), f"kind,n\n{cell},1\n") == [(meant,)]


def test_a_mark_that_is_a_category_in_another_case():
    model = knn(metal=["Na", "K"])
    with pytest.raises(fastml.InputError, match=r"line 3.*gap or the category 'Na'.*missing="):
        rows_for(model, "metal\nNa\nNA\n")
    assert rows_for(model, "metal\nNa\nNA\n", missing="NA") == [("Na",), (None,)]


@pytest.mark.parametrize("note", ["x", '"two\nlines"'])
def test_quotes_tell_empty_text_from_a_gap(monkeypatch, note):
    model, quoted, bare = knn(job=["cook", ""]), f'"",{note}\n', f",{note}\n"
    assert rows_for(model, "job,note\n" + bare + quoted) == [(None,), ("",)]
    monkeypatch.setattr(_streams, "BLOCK_BYTES", 100)
    assert rows_for(model, "job,note\n" + quoted + bare * 90) == [("",), *[(None,)] * 90]
    with pytest.raises(fastml.InputError, match=r"may be gaps.*missing="):
        rows_for(model, text := "job,note\n" + bare * 90 + quoted)
    assert rows_for(model, text, missing=[""]) == [*[(None,)] * 90, ("",)]


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        ("1 days 02:00:03.5", 93_603.5),
        ("1 day, 2:00:03", 93_603),
        ("26:00:03", 93_603),
        ("P1DT2H3.5S", 93_603.5),
        ("2 days", 172_800),
        ("-1 days +23:59:58.5", -1.5),
        ("-0:00:01.5", -1.5),
        ("-PT1.5S", -1.5),
    ],
)
def test_durations(cell, seconds):
    rows = rows_for(knn(wait=pd.to_timedelta([1, 2], "s")), f"wait\tn\n{cell}\t1\nNaT\t1\n")
    assert rows == [(dt.timedelta(seconds=seconds),), (None,)]


@pytest.mark.parametrize("cell", ["90", "2:30", "P1M", "P", "soon"])
def test_a_duration_needs_its_units(cell):
    with pytest.raises(fastml.InputError, match=r"line 2.* is not a duration"):
        rows_for(knn(wait=pd.to_timedelta([1, 2], "s")), f"wait,n\n{cell},1\n")


def test_durations_keep_their_nanoseconds():
    (X := pd.DataFrame({"wait": pd.to_timedelta([1, 2, -1])})).to_csv("in.csv", index=False)
    fastml.predict_file(fastml.DecisionTreeClassifier().fit(X, [1, 2, 3]), "in.csv", "out.npy")
    assert np.load("out.npy").tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("names", "text", "rows"),
    [
        ([7, 3], "7,3\n1,2\n", [(1, 2)]),
        ([7, 3], "3,7\n1,2\n", [(2, 1)]),
        ([0, 1], "Counts,\n0,1\n1,0\n0,1\n", [(1, 0), (0, 1)]),
        ([0, 1], "5,4\n0,1\n2,2\n", [(5, 4), (0, 1), (2, 2)]),
        ([0, 1], "1,0\n1,1\n0,0\n", [(1, 0), (1, 1), (0, 0)]),
        (None, "0,1\n1,1\n0,0\n", [(0, 1), (1, 1), (0, 0)]),
    ],
)
def test_the_model_settles_a_header_of_numbers(names, text, rows):
    X = pd.DataFrame(np.eye(2), columns=names) if names else np.eye(2)
    assert rows_for(fastml.KNeighborsClassifier(1).fit(X, [0, 1]), text) == rows


@pytest.mark.parametrize("text", ["0,1\n9.5,5.0\n", ",0,1\n0,9,5\n", "0,1,label\n9.5,5.0,a\n"])
def test_a_model_without_names_asks_about_a_header_of_numbers(text):
    model = fastml.KNeighborsClassifier(1).fit(np.eye(2), [0, 1])
    with pytest.raises(fastml.InputError, match="header=True"):
        rows_for(model, text)
    assert [row[1:] for row in rows_for(model, text, header=True)] == [(5,)]


def test_a_header_of_other_numbers_is_no_row():
    model = knn(**{name: [1, 2] for name in ("35", "12", "20")})
    with pytest.raises(fastml.InputError, match="no column '20'"):
        rows_for(model, "35,12,21\n30,14,22\n")


@pytest.mark.parametrize("last", ["x", '"two\nlines"', ' "a, b"'])
def test_kept_cells_are_unchanged(last):
    Path("in.csv").write_text(f'n,note\n 1 ,  a b \n2," c "\n1,  \n2,""\n1,\n2,{last}\n')
    fastml.predict_file(knn(n=[1, 2]), "in.csv", "out.csv", keep=["n", "note"])
    assert pl.read_csv("out.csv", infer_schema=False).rows() == [
        (" 1 ", "  a b ", "0"),
        ("2", " c ", "1"),
        ("1", "  ", "0"),
        ("2", "", "1"),
        ("1", None, "0"),
        ("2", last.strip(' "'), "1"),
    ]


def in_format(name):
    frame, file = pl.DataFrame({"PAR1": [2, 1], "b": [0, 0]}), io.BytesIO()
    arff = b"% A note\n@RELATION r\n@attribute PAR1 real\n@attribute b real\n@data\n2,0\n1,0\n"
    if name == "xlsx":
        with xlsxwriter.Workbook(file) as book:
            frame.write_excel(book)
    elif name == "npy":
        np.save(file, frame.to_numpy())
    else:
        getattr(frame, f"write_{name.removesuffix('.gz').replace('arff', 'csv')}")(file)
    data = arff if name.startswith("arff") else file.getvalue()
    return gzip.compress(data) if name.endswith(".gz") else data


@pytest.mark.parametrize("name", ["csv", "csv.gz", "arff", "arff.gz", "parquet", "xlsx", "npy"])
def test_a_pipes_first_bytes_show_its_format(monkeypatch, name):
    model = knn(PAR1=[1, 2], b=[0, 0])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(in_format(name))))
    fastml.predict_file(model, "-", "first.npy")
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(Path("pipe").write_bytes, in_format(name))
        fastml.predict_file(model, "pipe", "second.npy")
    assert np.load("first.npy").tolist() == np.load("second.npy").tolist() == [1, 0]


@pytest.mark.parametrize(("name", "suffix"), [("npy", ".npy"), ("ipc", ".arrow")])
def test_a_pipe_of_another_format_is_refused_by_name(monkeypatch, name, suffix):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(in_format(name))))
    with pytest.raises(fastml.InputError, match=f"^-: {suffix} is not a table"):
        fastml.read_table("-")


def test_a_name_that_polars_takes_for_a_pattern():
    (X := pl.DataFrame({"^b$": ["1 a", "2 b"], "n": [1, 1]})).write_csv("in.csv")
    fastml.predict_file(fastml.ID3Classifier().fit(X, [1, 2]), "in.csv", "out.csv", keep="^b$")
    assert Path("out.csv").read_text() == "^b$,prediction\n1 a,1\n2 b,2\n"
