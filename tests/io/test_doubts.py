"""Files that could be read in two ways, and what their formats declare."""

import datetime as dt
import io
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from fastml import InputError, WordVectors, read_table


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, name="table.csv", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return read_table(tmp_path / name, **options)

    return save_and_read


@pytest.mark.parametrize("mark", ["-", ".", "None", "\\N", "NULL", "#DIV/0!", "<NA>", "NaT"])
@pytest.mark.parametrize("count", [1, 5000])
def test_placeholders_among_numbers_are_missing(read, mark, count):
    table = read("x,y\n" + f"{mark},1\n1.5,1\n" + f"{mark},1\n" * count + "2,1\n")
    assert table["x"].to_list() == [None, 1.5, *[None] * count, 2]


UNKNOWNS = "x,y\n" + "".join(f"{i},a\nUnknown,b\n" for i in range(30))
SERIALS = "at,k\n" + "".join(f"2023-07-0{i},1\n4512{i},1\n" for i in range(1, 10))
RAW = 'id\ttext\n1\t"so good\n2\tplain\n3\tthe end"\n'


@pytest.mark.parametrize(
    ("text", "option", "value", "first_row"),
    [
        (UNKNOWNS, "missing", ["Unknown"], (0, "a")),
        (RAW, "quoting", False, (1, '"so good')),
        (RAW, "quoting", True, (1, "so good\n2\tplain\n3\tthe end")),
        ('a\tb\n1\t"no" twice\n', "quoting", False, (1, '"no" twice')),
        ("town,2022\nAby,1.5\nBex,2.5\n", "header", True, ("Aby", 1.5)),
        ("0,1,label\n0.5,0.7,x\n0.1,0.2,y\n", "header", True, (0.5, 0.7, "x")),
        ("0,1\n2020-03-11,a\n2020-04-12,b\n", "header", True, (dt.datetime(2020, 3, 11), "a")),
        ("place,1/22/20\nAby,1\nBex,2\n", "header", True, ("Aby", 1)),
        ("len\twid\nr1\t1.5\t2\nr2\t2.5\t3\n", "header", True, ("r1", 1.5, 2)),
        ("sky\tplay\nr1\tsun\tno\nr2\train\tyes\n", "header", True, ("r1", "sun", "no")),
        ("a,b|c\nd,e|f\n", "separator", ",", ("d", "e|f")),
        ("code,k\n1E3,1\n10E2,1\n", "text_columns", ["code"], ("1E3", 1)),
        ("code,k\n038.9,1\n38.9,1\n", "text_columns", ["code"], ("038.9", 1)),
        ("t,k\n12/25/68,1\n", "date_format", "%m/%d/%y", (dt.datetime(2068, 12, 25), 1)),
        (SERIALS, "text_columns", ["at"], ("2023-07-01", 1)),
        ('p,q\n"1,200","1,2"\n950,1\n', "decimal", ",", (1.2, 1.2)),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, text, option, value, first_row):
    with pytest.raises(InputError) as caught:
        read(text)
    assert caught.value.option == option
    assert read(text, **{option: value}).row(0) == first_row


def test_missing_marks_match_numbers_by_value(read):
    table = read("a,b,c\n-999,-999.0,-999\n1,2.5,x\n", missing="-999")
    assert table.rows() == [(None, None, None), (1, 2.5, "x")]


def test_a_tsv_cell_may_have_lines_and_quotes(read):
    frame = pl.DataFrame({"n": [1, 2], "text": ['say "no"\nagain', "a\tb"], "y": ["p", "q"]})
    assert read(frame.write_csv(separator="\t")).equals(frame)


@pytest.mark.parametrize(
    ("cell", "pattern"),
    [
        ("2024-01-15 10:00:00,900", "%Y-%m-%d %H:%M:%S,%f"),
        ("15/01/69", "%d/%m/%y"),
        ("2024-01-15 10", "%Y-%m-%d %H"),
    ],
)
def test_date_format_is_strptimes(read, cell, pattern):
    table = read(f"t\ty\n{cell}\t1\n", date_format=pattern)
    assert table["t"].item() == dt.datetime.strptime(cell, pattern)


def test_a_date_format_settles_the_order_only_if_it_has_one(read):
    table = read("t,y\n03.04.2020,1\n03.04.2020 10:00,1\n", date_format="%m.%d.%Y")
    assert table["t"].dt.month().to_list() == [3, 3]
    with pytest.raises(InputError, match=r"line 3.*not a date like %m\.%d\.%Y"):
        read("t,y\n03.04.2020,1\n25.04.2020,1\n", date_format="%m.%d.%Y")
    with pytest.raises(InputError, match=r"line 3.*day or its month first"):
        read("t,y\n20200304,1\n03/04/2020,1\n", date_format="%Y%m%d")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("x^2", "x^2"),
        pytest.param("a" * 140_000, "a" * 140_000, id="long"),
        ("2024-01-15 11:00:00+01", dt.datetime(2024, 1, 15, 10, tzinfo=dt.UTC)),
        ("2024-01-15 10:00:00 UTC", dt.datetime(2024, 1, 15, 10, tzinfo=dt.UTC)),
        ("0001-01-01", dt.datetime(1, 1, 1)),
        ("7/20/69", dt.datetime(1969, 7, 20)),
    ],
)
def test_ordinary_cells(read, cell, value):
    assert read(f"^t$,y\n{cell},1\n").rows() == [(value, 1)]


def test_repeated_names_are_numbered(read):
    assert read("a,a,a.1,a\n1,5,3,4\n").columns == ["a", "a.2", "a.1", "a.3"]


def test_only_a_true_total_is_left_out(read):
    text = "day,x\n2024-01-01,1\n2024-01-02,2.5\nTotal,3.5\n,\n"
    with pytest.warns(UserWarning, match="line 4: the row of totals"):
        assert read(text)["day"].dt.day().to_list() == [1, 2]
    assert len(read("kind,x\nNone,1\nSome,2\nTotal,9\n")) == 3


def test_labels_that_look_the_same_are_one(read):
    table = read("x,y\n1,caf\u00e9\n2,cafe\u0301\n3,a\u00a0b\n4,a b\n5,e\u0301\n")
    assert table["y"].to_list() == ["caf\u00e9", "caf\u00e9", "a b", "a b", "e\u0301"]


def test_arff_date_patterns(read):
    arff = "@relation r\n@attribute d date \"yyyy-dd-MM'T'HH\"\n@data\n2024-03-04T09\n"
    assert read(arff, "t.arff").item() == dt.datetime(2024, 4, 3, 9)


def test_pandas_index_and_periods_in_parquet(tmp_path):
    months = pd.PeriodIndex(["2020-02", None], freq="M")
    pd.DataFrame({"month": months}, index=["b", "a"]).to_parquet(tmp_path / "t.parquet.gzip")
    assert read_table(tmp_path / "t.parquet.gzip").rows() == [(dt.datetime(2020, 2, 1),), (None,)]


def test_a_folder_of_parquet_parts(tmp_path):
    for number in range(12):
        pl.DataFrame({"x": [number]}).write_parquet(tmp_path / f"part.{number}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert read_table(tmp_path)["x"].to_list() == list(range(12))


def test_a_workbook(tmp_path):
    rows = [("007", 1 / 3, dt.datetime(2024, 1, 15), True), ("a, b", 2, None, False)]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "By Ann")
        sheet = book.add_worksheet("Data")
        for number, row in enumerate([["Title"], ["zip", "x", "day", "ok"], *rows], 1):
            sheet.write_row(number, 0, row)
    assert read_table(tmp_path / "t.xlsx", sheet="Data").rows() == rows
    with pytest.raises(InputError, match="'Notes', 'Data': pass sheet="):
        read_table(tmp_path / "t.xlsx")


def test_standard_input_is_read_once(monkeypatch):
    def give(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    give("x,y\n1,a\n")
    assert read_table("-").rows() == [(1, "a")]
    give("".join(f"word{i} 0.5 0.25\n" for i in range(9000)))
    assert len(WordVectors.read("-")) == 9000


def test_a_space_as_a_word(tmp_path):
    (tmp_path / "v.vec").write_text("2 2\n  3 4\ncup 5 6\n")
    first, second = np.array([[3, 4], [5, 6]], "<f4")
    (tmp_path / "v.bin").write_bytes(b"2 2\n  %s\ncup %s\n" % (first.tobytes(), second.tobytes()))
    for name in ("v.vec", "v.bin"):
        assert WordVectors.read(tmp_path / name)[" "].tolist() == [3, 4]


def test_messages_that_point_the_way(read, tmp_path):
    with pytest.raises(InputError, match="did you mean 'species'"):
        read("species,x\na,1\n", text_columns=["speceis"])
    (tmp_path / "u.txt").write_text("x,y\n1,a\n", "utf-16")
    with pytest.raises(InputError, match="encoding='utf-16'"):
        read_table(tmp_path / "u.txt")
