"""A file is read for a model as its training table was."""

from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import fastml
from fastml.batch._reading import read_batches
from fastml.cli._training_table import read_training_table
from fastml.io import _streams
from fastml.io.tables import Dialect


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def rows_for(model, text):
    Path("in.csv").write_text(text, "utf-8")
    return pl.concat(each.X for each in read_batches("in.csv", model.schema_, {}, Dialect())).rows()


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
