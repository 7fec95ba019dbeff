"""Arrays, frames and labels of every kind."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from fastml import KNeighborsClassifier, NearestNeighbors

ROWS = np.random.default_rng(0).integers(0, 100, (60, 5))
EXPECTED = NearestNeighbors().fit(ROWS.astype(float)).kneighbors(ROWS.astype(float))


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame, pa.table])
def frame(request):
    return request.param


def distances_from_first(X, queries=None):
    model = NearestNeighbors(len(X)).fit(X)
    distances, rows = model.kneighbors(X if queries is None else queries)
    return distances[0, np.argsort(rows[0])].tolist()


@pytest.mark.parametrize("dtype", [*"bBhHiIlLefdgO", ">f8", ">i2", "U3"])
def test_any_dtype(dtype):
    rows = ROWS.astype(dtype)
    assert_array_equal(NearestNeighbors().fit(rows).kneighbors(rows), EXPECTED)


def unaligned(rows):
    return np.frombuffer(b"\0" + rows.tobytes(), rows.dtype, offset=1).reshape(rows.shape)


@pytest.mark.parametrize(
    "lay_out",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        np.ma.masked_invalid,
        unaligned,
        lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
        lambda rows: rows[::-1, ::-1].copy()[::-1, ::-1],
    ],
)
def test_any_layout(lay_out):
    rows = lay_out(ROWS.astype(float))
    assert_array_equal(NearestNeighbors().fit(rows).kneighbors(rows), EXPECTED)


def test_memory_mapped(tmp_path):
    np.save(tmp_path / "rows.npy", ROWS.astype(np.float32))
    rows = np.load(tmp_path / "rows.npy", mmap_mode="r")
    assert_array_equal(NearestNeighbors().fit(rows).kneighbors(rows), EXPECTED)


def test_booleans():
    assert distances_from_first(np.array([[True] * 4, [False] * 4])) == [0, 2]


def test_columns_are_matched_by_name(frame):
    columns = dict(zip("abcde", ROWS.T, strict=True))
    model = NearestNeighbors().fit(frame(columns))
    assert model.feature_names_in_.tolist() == list("abcde")
    shuffled = {"note": ["x"] * len(ROWS)} | {name: columns[name] for name in "ecabd"}
    for other in (pd.DataFrame, pl.DataFrame, pa.table):
        assert_array_equal(model.kneighbors(other(shuffled)), EXPECTED)
    with pytest.warns(UserWarning, match="but NearestNeighbors was fitted with feature names"):
        assert_array_equal(model.kneighbors(ROWS), EXPECTED)
    del shuffled["c"]
    with pytest.raises(ValueError, match=r"lacks columns .*: 'c'$"):
        model.kneighbors(frame(shuffled))


@pytest.mark.parametrize("names", [[4, 2, 0, 1, 3], ["a", 1, 0, 2.5, "e"]])
def test_names_that_are_not_strings(names):
    table = pd.DataFrame(ROWS, columns=names).astype({names[0]: float})
    model = NearestNeighbors().fit(table)
    assert_array_equal(model.kneighbors(table[names[::-1]]), EXPECTED)
    assert not hasattr(model, "feature_names_in_")


def test_a_refit_forgets_the_names():
    model = NearestNeighbors().fit(pd.DataFrame(ROWS, columns=list("abcde"))).fit(ROWS)
    assert not hasattr(model, "feature_names_in_")


def test_repeated_names():
    with pytest.raises(ValueError, match="'a'"):
        NearestNeighbors().fit(pd.DataFrame(ROWS, columns=list("abcda")))


def test_mixed_columns_lose_no_digits(frame):
    table = {
        "id": [2**60 + 1, 2**60 + 3],
        "flag": [True, False],
        "size": np.float32([0.5, 2.5]),
        "price": [Decimal("1.5"), Decimal("5.5")],
    }
    assert distances_from_first(frame(table)) == [0, 5]


@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]", object])
def test_large_integers_in_pandas_types(dtype):
    assert distances_from_first(pd.DataFrame({"id": [2**60 + 1, 2**60 + 3]}, dtype=dtype)) == [0, 2]


@pytest.mark.parametrize("first", [1, 1.5, True, dt.datetime(2020, 1, 1), dt.timedelta(1)])
@pytest.mark.parametrize("others", [{}, {"other": [1.5, 2.5]}])
def test_a_missing_cell_is_named(frame, first, others):
    with pytest.raises(ValueError, match=r"missing value\) at row 1, column 'x'"):
        NearestNeighbors().fit(frame(others | {"x": [first, None]}))


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "boolean", "double[pyarrow]", object])
@pytest.mark.parametrize("others", [{}, {"other": [1.5, 2.5]}])
def test_pandas_na_is_missing(dtype, others):
    table = pd.DataFrame(others | {"x": pd.Series([1, pd.NA], dtype=dtype)})
    with pytest.raises(ValueError, match=r"missing value\) at row 1, column 'x'"):
        NearestNeighbors().fit(table)


def test_a_text_column_is_named(frame):
    with pytest.raises(ValueError, match=r"'Oslo' at row 0, column 'city'.*metric='gower'"):
        NearestNeighbors().fit(frame({"age": [1, 2], "city": ["Oslo", "Lima"]}))


def test_a_lazy_frame():
    with pytest.raises(TypeError, match="collect"):
        NearestNeighbors().fit(pl.LazyFrame({"a": [1]}))


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_dates_are_instants_in_seconds(frame, unit):
    times = np.array(["2024-03-01T12:00:00.001", "2024-03-01T12:01:00.001"], "M8[ms]")
    queries = frame({"at": times.astype(f"M8[{unit}]")})
    assert distances_from_first(frame({"at": times}), queries) == pytest.approx([0, 60], abs=1e-12)


def test_dates_near_and_far(frame):
    close = np.array(["2024-03-01T12:00:00.000000001", "2024-03-01T12:00:00.000000003"], "M8[ns]")
    assert distances_from_first(frame({"at": close})) == pytest.approx([0, 2e-9], abs=1e-20)
    far = {"on": [dt.date(9000, 1, 1), dt.date(9000, 1, 2)]}
    assert distances_from_first(frame(far)) == [0, 86_400]


def test_time_zones(frame):
    noon = pd.Timestamp("2024-03-01 12:00", tz="UTC")
    queries = frame({"at": [noon.tz_convert("Asia/Tokyo").to_pydatetime()]})
    assert distances_from_first(frame({"at": [noon.to_pydatetime()]}), queries) == [0]


def test_dates_do_not_pass_for_numbers(frame):
    model = NearestNeighbors(1).fit(frame({"at": [dt.datetime(2020, 1, 1)]}))
    with pytest.raises(ValueError, match="column 'at' of X holds numbers, but held dates"):
        model.kneighbors(frame({"at": [1_577_836_800]}))


@pytest.mark.parametrize(
    "labels",
    [
        ["pear", "晴", "None"],
        [True, False, True],
        [2**62 + 1, 2**62, -5],
        [2.0, 1.0, 7.0],
        np.array([2, 0, 1], np.uint64),
        np.array([b"x", b"", b"a"]),
        np.array([3, 1, 2], object),
        pd.Series(["b", "a", "c"]),
        pd.Series(["b", "a", "c"], dtype="category"),
        pd.Series([5, 3, 4], dtype="Int64"),
        pl.Series(["b", "a", "c"]),
        pl.Series(["b", "a", "c"], dtype=pl.Categorical),
        pa.array(["b", "a", "c"]),
    ],
    ids=lambda labels: type(labels).__name__,
)
def test_labels_come_back_as_given(labels):
    model = KNeighborsClassifier(1).fit(ROWS[:3], labels)
    assert_array_equal(model.predict(ROWS[:3]), np.asarray(labels), strict=True)
    assert model.classes_.tolist() == sorted(set(np.asarray(labels).tolist()))
    assert model.score(ROWS[:3], labels) == 1


def test_outputs_of_different_types(frame):
    model = KNeighborsClassifier(1).fit(ROWS[:2], frame({"name": ["a", "b"], "size": [7, 3]}))
    assert model.predict(ROWS[:2]).tolist() == [["a", 7], ["b", 3]]


@pytest.mark.parametrize("values", [["z", "spare", "a"], [7, 5, 3]], ids=str)
def test_categorical_labels_come_back_as_their_values(values):
    labels = [values[0], values[2], values[0]]
    categorical = pd.Categorical(labels, values)
    spellings = [categorical, pd.Series(categorical, [9, 8, 7]), pd.CategoricalIndex(categorical)]
    spellings += [pl.Series(labels, dtype=pl.Enum(values))] if "a" in values else []
    for y in spellings:
        model = KNeighborsClassifier(1).fit([[0], [1], [2]], y)
        assert model.classes_.tolist() == [values[2], values[0]]
        assert model.predict([[0], [1], [2]]).tolist() == labels
    with pytest.raises(ValueError, match="row 1"):
        KNeighborsClassifier(1).fit([[0], [1]], pd.Categorical([values[0], None], values))
