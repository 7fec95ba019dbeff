"""Tables as people save them."""

import datetime as dt
import gzip
import pickle
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fastml import read_table
from fastml._errors import InputError
from fastml.io import _streams
from fastml.io.tables import Converter, Dialect, HeaderHints, open_table
from tests.support import damages

CLEAN = "name,size,count,day\npear,1.5,1200,2024-01-15\n晴,,7,2024-02-03\nNA,-0.25,30,2024-12-01\n"
EXPECTED = pl.DataFrame(
    {
        "name": ["pear", "晴", "NA"],
        "size": [1.5, None, -0.25],
        "count": [1200, 7, 30],
        "day": [dt.datetime(2024, 1, 15), dt.datetime(2024, 2, 3), dt.datetime(2024, 12, 1)],
    }
)
ARFF = """% A comment
@RELATION r
@attribute 'the size' REAL
@attribute kind {z, '?', 'it\\'s', "a, b"}
@attribute note string
@DATA
1.5, '?', ?  % another
?, 'it\\'s', '7'
{1 "a, b", 2 x}
"""


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, name="table.csv", **options):
        data = text.encode(options.get("encoding", "utf-8")) if isinstance(text, str) else text
        (tmp_path / name).write_bytes(data)
        return read_table(tmp_path / name, **options)

    return save_and_read


def with_dates(spelling):
    text = CLEAN.replace(",", ";")
    for day in EXPECTED["day"]:
        text = text.replace(day.strftime("%Y-%m-%d"), day.strftime(spelling))
    return text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace(",", mark) for mark in ("\t", "|", ", ", " , ")),
        CLEAN.replace(",,", ",?,").replace(",", "   "),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("1200", '"1,200"').replace("-0.", "\u22120."),
        CLEAN.replace("1.5", '"1,5"').replace("-0.25", '"-0,25"'),
        '"' + CLEAN.replace(",", '", "').replace("\n", '"\n"')[:-1],
        CLEAN.replace("\n", "\n\n,,,\n  \n"),
        CLEAN.replace("\n", ",\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        *(title + CLEAN for title in ("Fruit\n\n", "Fruit, 2024\nby Ann\n", "Fruit,,,\n,,,\n")),
        *(CLEAN.replace(",,", f",{gap},") for gap in ("?", "NA", "n/a", "NaN", "null")),
        *map(with_dates, ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%b %d, %Y", "%d-%b-%Y", "%Y/%m/%d"]),
        *map(with_dates, ["%Y-%m-%d 00:00:00.000", "%m/%d/%Y 12:00 AM"]),
        CLEAN.replace("2024-02-03", "3 February 2024"),
    ],
)
def test_other_spellings_give_the_clean_table(read, text):
    assert_frame_equal(read(text), EXPECTED)


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%dT01:00:00+01:00", "%Y-%m-%dT00:00Z", "%d/%m/%Y 09:30:00.000 +0930"],
)
def test_zoned_cells_stay_zoned_in_utc(read, spelling):
    zoned = EXPECTED.with_columns(pl.col("day").dt.replace_time_zone("UTC"))
    assert_frame_equal(read(with_dates(spelling)), zoned)


def test_zones_in_every_format(read, tmp_path):
    noon = dt.datetime(2024, 1, 15, 12)
    expected = pl.DataFrame({"at": [None, noon.replace(tzinfo=dt.UTC)], "naive": [noon, noon]})
    rows = "?,2024-01-15T12:00\n2024-01-15T21:00+09:00,2024-01-15T12:00\n"
    assert_frame_equal(read("at,naive\n" + rows), expected)
    assert_frame_equal(read("at,naive\n" + rows, date_format="%Y-%m-%dT%H:%M%z"), expected)
    assert_frame_equal(read("at,naive\n" + rows, date_format="%Y-%m-%dT%H:%M"), expected)
    arff = "@relation r\n@attribute at date\n@attribute naive date\n@data\n"
    assert_frame_equal(read(arff + rows, "t.arff"), expected)
    in_tokyo = expected.with_columns(pl.col("at").dt.convert_time_zone("Asia/Tokyo"))
    in_tokyo.write_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), expected)


@pytest.mark.parametrize("date_format", [None, "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M%z"])
@pytest.mark.parametrize(
    ("first", "last", "problem"), [("+01:00", "", "no time zone"), ("", "Z", "a time zone")]
)
def test_a_column_may_not_mix_zoned_and_naive(
    read, monkeypatch, tmp_path, date_format, first, last, problem
):
    monkeypatch.setattr(_streams, "BLOCK_BYTES", 200)
    dated, undated = f"1,2024-01-15 12:00{first}\n" * 30, "1,\n" * 200
    message = f"line 232, column 'at': .* has {problem}"
    with pytest.raises(ValueError, match=message):
        read(f"n,at\n{dated}{undated}1,2024-01-15 12:00{last}\n", date_format=date_format)

    source = open_table(tmp_path / "table.csv", Dialect(), HeaderHints())
    converter = Converter(source, Dialect(date_format=date_format), HeaderHints())
    *chunks, final = source.chunks({})
    columns = [converter.convert(chunk, "at", "date") for chunk in chunks]
    assert columns[-1].count() == 0
    assert {column.dtype.time_zone for column in columns} == {"UTC" if first else None}
    with pytest.raises(ValueError, match=message):
        converter.convert(final, "at", "date")


def test_other_containers(read, tmp_path):
    assert_frame_equal(read(gzip.compress(CLEAN.encode()), "T.CSV.GZ"), EXPECTED)
    for encoding in ("gbk", "utf-16"):
        assert_frame_equal(read(CLEAN, encoding=encoding), EXPECTED)
    EXPECTED.write_parquet(tmp_path / "[t]*.parquet")
    assert_frame_equal(read_table(tmp_path / "[t]*.parquet"), EXPECTED)


def test_text_stays_text(read):
    table = read("region,zip,label,id\nNA,007,None,1\nEU,7,x,123456789012345678901234\n")
    assert table.rows() == [
        ("NA", "007", "None", "1"),
        ("EU", "7", "x", "123456789012345678901234"),
    ]
    assert read("a,b\n1,2\n", text_columns=["A"]).row(0) == ("1", 2)


def test_a_fraction_after_many_integers(read):
    assert read("x,y\n" + "1,a\n" * 100_000 + "2.5,a\n")["x"][-2:].to_list() == [1, 2.5]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n", ["column_1", "column_2"], 2),
        ("A title\n1,2,x\n3,4,y\n", ["column_1", "column_2", "column_3"], 2),
        ("sun,no\nrain,no\nsun,yes\n", ["column_1", "column_2"], 3),
        ("sky,play\nrain,no\nsun,yes\n", ["sky", "play"], 2),
        (",x\n0,1.5\n1,2\n", ["column_1", "x"], 2),
        ("full name\nAnn Lee\nBo Li\n", ["full name"], 2),
        ("at\n2024-01-15 10:00\n2024-01-16 11:00\n", ["at"], 2),
        ("x,y\n", ["x", "y"], 0),
    ],
)
def test_finding_the_header(read, text, names, rows):
    table = read(text)
    assert (table.columns, len(table)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (
            "w,x\n" + "1,1\n" * 60 + "\n12 kg,1\n" + "1,1\n" * 40,
            r"line 63, column 'w': '12 kg'.*text_col",
        ),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cells"),
        ("a,b\n1,2\n4,5,6\n7,8\n", "line 3 has 3 cells"),
        ('a,b\n1,x\n2,"open\n3,y\n', "line 3 opens a quote"),
        ("a;b\n1,234;x\n5,678;y\n", "line 2, column 'a'.*decimal="),
        ("a;b\n1.5;x\n2.5;x\n2,5;y\n", "line 4, column 'a'.*decimal mark"),
        ("a,b\n01/02/2024,x\n03/04/2024,y\n", "line 2, column 'a'.*date_format="),
        ("a,b\n2024-02-30,x\n2024-02-03,y\n", "line 2, column 'a'.*not a date"),
        ("age,2019\n1,2\n3,4\n", "line 1.*header=True"),
        ("0,1,2\n5,1,7\n3,4,1\n", "line 1.*header=True"),
        ("a,b,c\n,kg,m\nx,1,2\ny,3,4\n", "lines 1 and 2 both look like a header"),
        ("a,b\n" + "".join(f"1,${i}.50\n" for i in range(30)), "line 2, column 'b'.* has a unit"),
        ("x\n1,5\n2,25\n", "separator="),
        ("名,x\n".encode("gbk"), "not utf-8 text.*encoding="),
    ],
)
def test_mistakes_and_doubts_are_named(read, text, message):
    with pytest.raises(ValueError, match=f"table.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "column", "option"),
    [
        ("w,x\n" + "1,1\n" * 60 + "12 kg,1\n", "w", "text_columns"),
        ("a;b\n1,234;x\n5,678;y\n", "a", "decimal"),
        ("a,b\nx,01/02/2024\ny,03/04/2024\n", "b", "date_format"),
        ("age,2019\n1,2\n3,4\n", None, "header"),
        ("x\n1,5\n2,25\n", None, "separator"),
        ("名,x\n".encode("gbk"), None, "encoding"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", None, None),
    ],
)
def test_an_error_has_its_column_and_option_as_fields(read, text, column, option):
    with pytest.raises(InputError) as caught:
        read(text)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.column, error.option, str(error)) == (column, option, str(caught.value))


def test_options_settle_doubts(read):
    assert read("a;b\n1,234;x\n", decimal=",")["a"].item() == 1.234
    assert read("a,b\n01/02/2024,x\n", date_format="%d/%m/%Y")["a"].item().month == 2
    assert read("a,b\n20240102,x\n", date_format="%Y%m%d")["a"].item().day == 2
    assert read("age,2019\n1,2\n", header=True).columns == ["age", "2019"]
    assert read("x\n1,5\n2,25\n", separator=";")["x"].to_list() == [1.5, 2.25]


@pytest.mark.parametrize("size", [50, 77, 200])
def test_blocks_may_end_anywhere(read, monkeypatch, size):
    monkeypatch.setattr(_streams, "BLOCK_BYTES", size)
    cells = {"a": "a", '"x,\r\ny"': "x,\ny", '5" nail': '5" nail', '"""晴"""': '"晴"', "": None}
    chosen = random.Random(size).choices(list(cells), k=300)
    text = "n,note\r\n0,a\r\n1,a\r\n" + "".join(f"{i},{cell}\r\n" for i, cell in enumerate(chosen))
    assert read(text)["note"][2:].to_list() == [cells[cell] for cell in chosen]
    with pytest.raises(ValueError, match=f"line {text.count(chr(10)) + 1}, column 'n'"):
        read(text + "x,a\r\n")


def test_arff(read):
    table = read(ARFF, "t.arff")
    assert table.rows() == [(1.5, "?", None), (None, "it's", "7"), (0, "a, b", "x")]
    assert table.schema["kind"] == pl.Enum(["z", "?", "it's", "a, b"])
    with pytest.raises(ValueError, match="line 10, column 'kind': 'y' is not among"):
        read(ARFF + "1,y,x\n", "t.arff")


@pytest.mark.parametrize(
    ("name", "text"), [("t.arff", ARFF), ("t.csv", CLEAN), ("t.parquet", None)]
)
def test_damaged_files_load_or_are_refused(read, tmp_path, name, text):
    EXPECTED.write_parquet(tmp_path / "t.parquet")
    original, refused = text.encode() if text else (tmp_path / name).read_bytes(), 0
    for damaged in damages(original, 300):
        try:
            read(damaged, name)
        except ValueError as error:
            refused += name in str(error) or pytest.fail(f"{damaged!r}: {error!r}")
    assert refused > 30


@pytest.mark.parametrize(
    ("name", "shape", "numeric"),
    [
        ("tables/adult.data", (32_561, 15), 6),
        ("tables/adult.test", (16_281, 15), 6),
        ("tables/california_housing.csv", (20_640, 10), 9),
        ("tables/cities.csv.gz", (234_908, 3), 2),
        ("tables/covertype.csv.gz", (92_962, 55), 55),
        ("tables/fars.csv.gz", (100_968, 30), 5),
        ("tables/titanic.csv", (891, 12), 7),
        ("tables/watermelon-bom.csv", (17, 10), 3),
        ("tables/watermelon-missing.csv", (17, 8), 1),
        ("tables/winequality-white.csv", (4898, 12), 12),
        ("book/datingTestSet.txt", (1000, 4), 3),
        ("book/lenses.txt", (24, 5), 0),
        ("tags/tags.csv", (3683, 4), 3),
        ("arff/autompg.arff", (398, 8), 5),
        ("arff/cpu.with.vendor.arff", (209, 8), 7),
    ],
)
def test_real_tables(data_folder, name, shape, numeric):
    table = read_table(data_folder / name)
    assert (table.shape, sum(dtype.is_numeric() for dtype in table.dtypes)) == (shape, numeric)


def test_real_details(data_folder):
    tables = data_folder / "tables"
    assert read_table(tables / "cities.csv.gz")["countrycode"].null_count() == 0
    assert read_table(tables / "adult.data")["column_2"].null_count() == 1836
    assert read_table(tables / "watermelon-gbk.csv", encoding="gbk").columns[0] == "色泽"
    with pytest.raises(ValueError, match="encoding='gbk'"):
        read_table(tables / "watermelon-gbk.csv")


@pytest.mark.parametrize(
    ("last_row", "expected"),
    [
        ("3,NaN", (3, None)),
        (" 3 , ", (3, None)),
        ("2.5,7", (2.5, 7.0)),
        ("NA,?", (None, None)),
        ("007,1e3", ("007", 1000.0)),
        ('"1,200",-0.5', (1200, -0.5)),
        (f"{2**63},0", (2**63, 0.0)),
    ],
)
def test_columns_that_start_as_plain_numbers(read, last_row, expected):
    table = read("a,b\n" + "12,0.25\n" * 20_000 + last_row)
    assert [(cell, type(cell)) for cell in table.row(-1)] == [(x, type(x)) for x in expected]
    assert len(table) == 20_001


def test_a_short_row_among_plain_numbers(read):
    with pytest.raises(ValueError, match="line 20002 has 1 cells"):
        read("a,b\n" + "12,0.25\n" * 20_000 + "3\n")


@pytest.mark.parametrize("mark", "|;")
def test_another_separator_in_every_row_is_text(read, mark):
    table = read("id,x,tags\n" + "".join(f"{i},{i}.5,a{mark}b\n" for i in range(50)))
    assert table[-1].to_dicts() == [{"id": 49, "x": 49.5, "tags": f"a{mark}b"}]


@pytest.mark.parametrize("rows_before", [0, 20_000])
def test_points_among_semicolons_may_mark_thousands(read, rows_before):
    text = "price;city\n" + "950;Köln\n" * rows_before + "1.200;Bonn\n"
    with pytest.raises(ValueError, match=f"line {rows_before + 2}.*decimal="):
        read(text)
    assert read(text, decimal=",")["price"][-1] == 1200
    assert read(text + "0.5;Ulm\n")["price"][-2] == 1.2


def test_without_a_header_no_row_passes_for_a_title(read):
    with pytest.raises(ValueError, match="line 1 may be a title"):
        read("bob,,\n" + "ann,2,3\n" * 5)
    assert read("bob,,\n" + "ann,2,3\n" * 5, header=False).row(0) == ("bob", None, None)
    assert read("# made today\n" + "ann,2,3\n" * 5).shape == (5, 3)


def test_a_header_from_numpy(read):
    assert read("# a b\n1.0 2.0\n3.0 4.0\n5 6").columns == ["a", "b"]


def test_a_long_code_among_fractions_keeps_its_digits(read):
    assert read("a,b\n" + f"{10**24 + 1},1.5\n1.5,2\n" * 3)["a"][0] == str(10**24 + 1)


def test_a_repeated_cell_has_one_say_in_the_decimal_mark(tmp_path):
    (tmp_path / "t.csv").write_text("version;price\n" + "2.1;1,5\n2.1;2,5\n2.1;3\n" * 60)
    table = read_table(tmp_path / "t.csv", text_columns=["version"])
    assert table["price"][:3].to_list() == [1.5, 2.5, 3]
