"""A column remembers what it was fitted as, so a value keeps its answer in another type."""

import datetime as dt
import enum
import pickle
from collections import namedtuple
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import cross_val_score

import fastml
from fastml import (
    C45Classifier,
    DecisionTreeClassifier,
    ID3Classifier,
    InputError,
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
)
from fastml._base.input.numbers import least_preimage

Y = ["low"] * 6 + ["high"] * 4
DAYS = ["2031-03-01", "2031-09-01"]
ZONED = pd.to_datetime(DAYS).tz_localize("Asia/Tokyo")
BINS = pd.cut([1, 9], [0, 5, 10])
UUIDS = [UUID(int=1), UUID(int=2)]
Colour = enum.Enum("Colour", {"RED": "r", "BLUE": "b"}, type=str)

LEARNERS = {
    "cart": DecisionTreeClassifier,
    "c45": C45Classifier,
    "id3": ID3Classifier,
    "gower": lambda: KNeighborsClassifier(1, metric="gower"),
    "hamming": lambda: KNeighborsClassifier(1, metric="hamming"),
}


@pytest.fixture(params=LEARNERS)
def learner(request):
    return LEARNERS[request.param]()


def frame(values):
    return pd.DataFrame({"depot": values})


def fitted(model, pair):
    return model.fit(frame(pair).iloc[[0] * 6 + [1] * 4], Y)


def reloaded(model, folder):
    model.save(folder / "model.fastml")
    return fastml.load(folder / "model.fastml")


SAME = {
    "text, integers": (["11", "12"], [11, 12]),
    "text, floats": (["11", "12"], [11.0, 12.0]),
    "zip codes": (["01234", "55555"], [1234, 55555]),
    "text, float32": (["0.7", "0.9"], np.float32([0.7, 0.9])),
    "text, booleans": (["True", "false"], [True, False]),
    "text, bytes": (["01", "1"], [b"01", b"1"]),
    "text, dates": (DAYS, pd.to_datetime(DAYS)),
    "text, zoned": (["2031-03-01T00:00+09:00", "2031-08-31T15:00Z"], ZONED),
    "text, periods": (["2031-03", "2031-09"], pd.PeriodIndex(DAYS, freq="M")),
    "text, bins": (["(0, 5]", "(5, 10]"], BINS),
    "bins, bins beside a gap": (BINS, pd.cut([1, 9], [0.0, 5.0, 10.0])),
    "bins, their text beside a gap": (BINS, ["(0.0, 5.0]", "(5.0, 10.0]"]),
    "text, members of an enum": (["r", "b"], list(Colour)),
    "uuids, their bytes": (UUIDS, [each.bytes for each in UUIDS]),
    "text, uuids": (list(map(str, UUIDS)), UUIDS),
    "categories, text": (pd.Categorical([11, 12]), ["11", "12"]),
    "categories, zoned": (pd.Categorical(ZONED), ZONED.tz_convert("America/Lima")),
    "dates, datetimes": ([dt.date(2031, 3, 1), dt.date(2031, 9, 1)], pd.to_datetime(DAYS)),
    "decimals, floats": ([Decimal("0.7"), Decimal("0.9")], [0.7, 0.9]),
    "mixed, text": (pd.Series([11, "x"], dtype=object), ["11", "x"]),
}


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize("name", SAME)
def test_the_same_value_in_another_type(learner, name, is_reversed, tmp_path):
    before, after = SAME[name][:: -1 if is_reversed else 1]
    if is_reversed and name == "text, float32" and getattr(learner, "metric", "") == "hamming":
        after = ["0.699999988079071", "0.8999999761581421"]  # a distance does not round
    model = fitted(learner, before)
    for each in (model, reloaded(model, tmp_path), pickle.loads(pickle.dumps(model))):
        assert each.predict(frame(after)).tolist() == ["low", "high"]


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (["n", "s"], [0, 1], "numbers.*text"),
        (["11", "12"], [True, False], "booleans.*text"),
        (["n", "s"], pd.to_datetime(DAYS), "dates.*text"),
        (pd.Categorical([11, 12]), ["n", "s"], "text.*numbers"),
        (["01", "1"], [1, 1], "could be '01' or '1'"),
        (BINS, [1, 9], "numbers.*text"),
        (ZONED, pd.to_datetime(DAYS), "without a time zone.*with a time zone"),
        (pd.to_datetime(DAYS), ZONED, "with a time zone.*without a time zone"),
        (pd.Categorical(ZONED), pd.to_datetime(DAYS), "without a time zone.*with a time zone"),
        (ZONED, DAYS, "(with a time zone.*without|text.*with a time zone)"),
    ],
    ids=range(10),
)
def test_no_one_reading_is_an_error_that_names_the_column(learner, before, after, message):
    with pytest.raises(InputError, match=message) as caught:
        fitted(learner, before).predict(frame(after))
    assert caught.value.column == "depot"
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_text_finds_only_the_same_text():
    model = ID3Classifier().fit([["7"], ["8"], ["8"]], ["seven", "eight", "eight"])
    assert model.apply([["7"], ["007"], ["7.0"], ["new"]]).tolist() == [1, 0, 0, 0]
    assert model.apply([[7], [9]]).tolist() == [1, 0]


def test_one_value_in_two_types_is_one_category():
    model = ID3Classifier().fit([[1], ["1"], [b"1"], ["x"]], [0, 0, 0, 1])
    assert model.get_n_leaves() == 2


@pytest.mark.parametrize("make", [C45Classifier, ID3Classifier])
@pytest.mark.parametrize(("before", "after"), ["fd", "df", "ed", "de", "fe"])
@pytest.mark.parametrize("hold", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_a_row_keeps_its_answer_through_a_cast(make, before, after, hold):
    X, y = np.repeat(np.arange(-30, 30) / 10, 4)[:, None], np.repeat(np.arange(60), 4)
    model = make().fit(hold(X.astype(before)), y)
    assert_array_equal(model.predict(hold(X.astype(after))), y)
    assert_array_equal(model.rules().predict(hold(X.astype(after))), y)


@given(st.floats(width=32, allow_nan=False), st.floats(-3e38, 3e38), st.integers(-2, 2))
def test_comparing_at_the_narrower_width(x, far, steps):
    least = least_preimage(np.float32([x]))[0]
    for threshold in (
        far,
        np.clip(least + steps * np.spacing(np.clip(least, -3e38, 3e38)), -3e38, 3e38),
    ):
        assert (least <= threshold) == (np.float32(x) <= np.float32(threshold))


def test_float32_rows_keep_their_answers_in_a_csv_file(tmp_path):
    X = frame(np.float32([0.7] * 6 + [0.9] * 4))
    X.to_csv(tmp_path / "in.csv", index=False)
    for model in C45Classifier(), ID3Classifier():
        fastml.predict_file(model.fit(X, Y), tmp_path / "in.csv", tmp_path / "out.npy")
        assert np.load(tmp_path / "out.npy").tolist() == Y


def test_a_null_in_an_arrow_dictionary_is_missing():
    cells = pa.chunked_array([["ash"] * 4 + [None], ["elm"] * 3 + [None] * 2]).dictionary_encode()
    y = [*"aaaa", "gap", *"eee", "gap", "gap"]
    for X in pa.table({"c": cells}), pd.DataFrame({"c": pd.arrays.ArrowExtensionArray(cells)}):
        model = ID3Classifier().fit(X, y)
        assert model.predict({"c": ["ash", "elm", None]}).tolist() == ["a", "e", "gap"]
    for labels in cells, pa.table({"y": cells}):
        with pytest.raises(InputError, match="None at row 4"):
            KNeighborsClassifier().fit(np.eye(10), labels)


@pytest.mark.parametrize("metric", ["gower", "hamming", "euclidean"])
@pytest.mark.parametrize("first", [[2**49 - 1], [2**53 + 9], [2**53 - 2**49]], ids=str)
def test_large_integers_stay_distinct_across_calls(library, metric, first):
    later = 2**53 + np.arange(1, 5)[:, None]
    model = library.NearestNeighbors(1, metric=metric).fit([first]).partial_fit(later)
    distances, rows = model.kneighbors(np.vstack([first, later]))
    assert rows.ravel().tolist() == [0, 1, 2, 3, 4]
    assert not distances.any()


@pytest.mark.parametrize("cut", [1, 4])
def test_hamming_distance_tells_any_integers_apart(cut):
    X = np.array([[0], [2**62], [2**62 + 1], [-(2**62) - 1]])
    model = NearestNeighbors(2, metric="hamming").fit(X[:cut])
    model = model.partial_fit(X[cut:]) if cut < 4 else model
    assert model.kneighbors(X)[0].tolist() == [[0, 1]] * 4


@pytest.mark.parametrize("hold", [pl.DataFrame, pa.table, lambda X: pd.DataFrame(X, dtype="Int64")])
def test_large_integers_beside_a_gap(hold):
    X = hold({"n": [2**60, 2**60 + 1, 2**60 + 2, None]})
    assert NearestNeighbors(1, metric="gower").fit(X).kneighbors(X[:3])[1].tolist() == [
        [0],
        [1],
        [2],
    ]


def test_large_labels_stay_distinct():
    labels = [2**63 + 1, 2**63 + 3, 5, -1]
    model = KNeighborsClassifier(1).fit([[0], [1]], np.array(labels[:2], np.uint64))
    model.partial_fit([[2]], [5]).partial_fit([[3]], [-1])
    assert model.predict([[0], [1], [2], [3]]).tolist() == labels
    assert KNeighborsClassifier(1).fit(np.eye(4), labels).predict(np.eye(4)).tolist() == labels


EVERYDAY = {
    "datetimes": pd.Series([dt.datetime(2031, 3, 1), dt.datetime(2031, 9, 1)], dtype=object),
    "dates": pd.Series(pd.to_datetime(DAYS).as_unit("ns")),
    "zoned": pd.Series(ZONED),
    "durations": pd.Series(pd.to_timedelta([1, 2], "D")),
    "times of day": pd.Series([dt.time(3), dt.time(5)]),
    "periods": pd.Series(pd.PeriodIndex(DAYS, freq="M")),
    "bins": pd.Series(BINS),
    "bins of dates": pd.Series(pd.cut(pd.to_datetime(DAYS), 2)),
}


@pytest.mark.parametrize("name", EVERYDAY)
def test_everyday_columns(learner, name, tmp_path):
    model = reloaded(fitted(learner, EVERYDAY[name]), tmp_path)
    assert model.predict(frame(EVERYDAY[name])).tolist() == ["low", "high"]


@pytest.mark.parametrize("name", EVERYDAY)
def test_everyday_labels(learner, name, tmp_path):
    X, y = np.repeat([[0], [1]], 5, axis=0), EVERYDAY[name].repeat(5).reset_index(drop=True)
    for model in learner.fit(X, y), reloaded(learner, tmp_path):
        assert (model.predict(X) == np.asarray(y)).all()
        assert model.score(X, y) == 1
    if hasattr(learner, "rules"):
        assert (learner.rules().predict(X) == np.asarray(y)).all()


VECTORS = np.arange(12, dtype=np.float32).reshape(4, 3)


@pytest.mark.parametrize(
    "X",
    [
        pl.DataFrame({"e": VECTORS}),
        pl.DataFrame({"e": VECTORS.tolist()}),
        pd.DataFrame({"e": list(VECTORS)}),
        pa.table({"e": pa.FixedSizeListArray.from_arrays(VECTORS.ravel(), 3)}),
        pa.table({"e": VECTORS.tolist()}),
        pd.Series(list(VECTORS)),
        pl.Series(VECTORS),
    ],
    ids=range(7),
)
def test_a_column_of_vectors(X, tmp_path):
    model = reloaded(NearestNeighbors(2).fit(X), tmp_path)
    for queries in (X, VECTORS):
        assert_array_equal(
            model.kneighbors(queries), NearestNeighbors(2).fit(VECTORS).kneighbors(VECTORS)
        )


def test_vectors_beside_other_columns(tmp_path):
    X = pl.DataFrame({"town": list("aabb"), "e": VECTORS})
    model = KNeighborsClassifier(1, metric="gower").fit(X, list("wxyz"))
    assert model.feature_names_in_.tolist() == ["town", "e[0]", "e[1]", "e[2]"]
    assert model.predict({"e": VECTORS[2], "town": "b"}).item() == "y"
    X.write_parquet(tmp_path / "in.parquet")
    fastml.predict_file(model, tmp_path / "in.parquet", tmp_path / "out.npy")
    assert np.load(tmp_path / "out.npy").tolist() == list("wxyz")
    with pytest.raises(InputError, match=r"'e' of X holds vectors of length 2, but .* length 3"):
        model.predict(X.with_columns(e=VECTORS[:, :2]))
    with pytest.raises(InputError, match=r"one of shape \(1,\) at row 1, column 'e'"):
        model.fit({"e": [[1, 2], [3]]}, [0, 1])


PEOPLE = pd.DataFrame({"a": np.arange(6.0), "b": -np.arange(6.0)})
LABELS = pd.Series(list("pppqqq"))


@pytest.mark.parametrize("make", [DecisionTreeClassifier, KNeighborsClassifier])
def test_one_row_is_matched_by_name(make):
    model, row = make().fit(PEOPLE, LABELS), PEOPLE.iloc[5][["b", "a"]]
    records = PEOPLE[["b", "a"]].to_records(index=False)[5:]
    for X in (row, [row], row.to_dict(), [row.to_dict()], {"b": [-5], "a": [5]}, records):
        assert model.predict(X).tolist() == ["q"]
    with pytest.raises(ValueError, match=r"lacks columns .*: 'b'"):
        model.predict({"a": 5})


@pytest.mark.parametrize(
    "call",
    [
        lambda X, y: DecisionTreeClassifier().fit(X, y),
        lambda X, y: KNeighborsClassifier().partial_fit(X, y),
        lambda X, y: KNeighborsRegressor().fit(X, range(6), y.eq("p") + 1),
        lambda X, y: KNeighborsClassifier().fit(PEOPLE, LABELS).score(X, y),
        lambda X, y: C45Classifier().fit(PEOPLE, LABELS).prune(X, y),
        lambda X, y: fastml.TagRecommender().fit(X["a"], y, list("tttttt")),
    ],
    ids=["fit", "partial_fit", "sample_weight", "score", "prune", "tags"],
)
def test_an_index_in_another_order(call):
    with pytest.warns(UserWarning, match="in another order") as caught:
        call(PEOPLE, LABELS[::-1])
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match=r"\.loc\[\w+\.index\].*\.to_numpy\(\)"):
        call(PEOPLE.iloc[[1, 0, 2, 3, 4, 5]], LABELS[::-1])
    call(PEOPLE[::-1], LABELS[::-1])
    call(PEOPLE, LABELS.set_axis(range(10, 16)))


def test_the_columns_of_y_are_matched_by_name(tmp_path):
    targets = PEOPLE.set_axis(["up", "down"], axis=1)
    model = reloaded(KNeighborsRegressor(1).fit(PEOPLE, targets), tmp_path)
    assert model.score(PEOPLE, targets[["down", "up"]]) == 1
    new = {"a": [50], "b": [-50]}
    model.partial_fit(new, pl.DataFrame({"down": [-50], "up": [50]}))
    assert model.predict(new).tolist() == [[50, -50]]
    with pytest.raises(ValueError, match="y lacks the column 'down'"):
        model.score(PEOPLE, targets.set_axis(["up", "left"], axis=1))


@pytest.mark.parametrize(
    ("before", "after"),
    [([1, 2, 3], ["1", "2", "3"]), (["1", "2", "3"], [1, 2, 3]), ([b"a", b"b", b"c"], list("abc"))],
    ids=str,
)
def test_labels_in_another_type(before, after):
    X = np.eye(3)
    tree = DecisionTreeClassifier(class_weight={after[0]: 2}).fit(X, before)
    assert tree.tree_.totals[0].tolist() == [2, 1, 1]
    assert tree.prune(X, after).score(X, after) == 1
    model = KNeighborsClassifier(1).fit(X[1:], before[1:]).partial_fit(X, after)
    assert model.classes_.tolist() == model.predict(X).tolist() == before


def test_a_declared_class_without_a_row_is_no_class(learner):
    X = np.arange(60.0)[:, None] % 3
    y = pd.Series(pd.Categorical(["a", "b", "c"] * 20, ["c", "filtered out", "b", "a"]))
    assert learner.fit(X, y).classes_.tolist() == ["a", "b", "c"]
    assert cross_val_score(learner, X, y, scoring="roc_auc_ovr").mean() == 1


def test_an_array_after_a_frame_gets_a_warning(learner):
    with pytest.warns(UserWarning, match="X does not have valid feature names") as caught:
        learner.fit(PEOPLE, LABELS).predict(PEOPLE.to_numpy())
    assert [each.filename for each in caught] == [__file__]


def test_fractions_in_a_categorical_position():
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(5, size=200), random.normal(size=(200, 3))])
    tree = DecisionTreeClassifier(categorical_features=[0]).fit(X, X[:, 0] > 2)
    with pytest.raises(InputError, match="200 different fractions") as caught:
        BaggingClassifier(tree, max_features=0.75, random_state=0).fit(X, X[:, 1] > 0)
    assert (caught.value.option, caught.value.column) == ("categorical_features", 0)
    tree.set_params(categorical_features=["c"], category_penalty=0).fit({"c": X[:, 1]}, X[:, 1] > 0)
    assert tree.get_n_leaves() == 2


def test_an_error_carries_its_place():
    X = pd.DataFrame({"row 7": [1, 2, np.inf]})
    with pytest.raises(InputError) as caught:
        DecisionTreeClassifier().fit(X, [0, 1, 0], sample_weight=[0, 1, 1])
    assert (caught.value.row, caught.value.column, caught.value.option) == (2, "row 7", None)


def test_an_answer_does_not_depend_on_the_other_rows(learner):
    day, pairs = (
        dt.date(2031, 3, 1),
        [(1.0, "1"), ("2", 2.0), ("07", 7), (dt.date(2031, 3, 1), DAYS[0])],
    )
    before, after = zip(
        *pairs, (3, 3.0), (day.replace(2032), pd.Timestamp("2032-03-01")), strict=True
    )
    model = learner.fit({"c": [*before, "x"] * 3}, list(range(7)) * 3)
    assert model.predict({"c": [*after, "x"]}).tolist() == list(range(7))
    assert [model.predict({"c": [cell]}).item() for cell in after] == list(range(6))


@pytest.mark.parametrize("metric", ["euclidean", "hamming"])
def test_large_integers_beside_a_fraction(metric):
    X = [[2**60], [2**60 + 1]]
    model = KNeighborsClassifier(1, metric=metric).fit(X, [0, 1])
    assert model.predict([*X, [0.5]])[:2].tolist() == [0, 1]
    model = KNeighborsClassifier(1, metric="hamming").fit([[0.5]], [2]).partial_fit(X, [0, 1])
    assert model.predict([*X, [0.5]]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("first", [None, np.nan])
@pytest.mark.parametrize(
    "later", [["10", "20"], pd.to_datetime(DAYS), [2**60, 2**60 + 1]], ids=range(3)
)
def test_a_column_takes_its_kind_from_its_first_known_cells(library, first, later, tmp_path):
    model = library.NearestNeighbors(3, metric="gower").fit({"x": [0.0], "c": [first]})
    whole = library.NearestNeighbors(3, metric="gower").fit({"x": [0, 1, 2], "c": [None, *later]})
    X = {"x": [1, 2], "c": later}
    for each in reloaded(model, tmp_path), model:
        assert_array_equal(each.partial_fit(X).kneighbors(X), whole.kneighbors(X))


@pytest.mark.parametrize("dtype", [pl.Categorical, pl.Enum(["b", "a"])], ids=str)
def test_arrow_tables_that_other_libraries_made(learner, dtype):
    cells = ["a"] * 6 + ["b"] * 4
    X = pa.table(pl.DataFrame({"c": cells}, {"c": dtype}))
    assert learner.fit(X, X["c"]).predict({"c": cells}).tolist() == cells
    for name in "bins", "periods":
        X = frame(EVERYDAY[name])
        assert fitted(learner, X["depot"]).predict(pa.table(X)).tolist() == ["low", "high"]


def test_a_declared_value_that_no_row_has_is_not_read():
    asked = frame(pd.Categorical([1, 2, 1], [1, 2, "unknown"]))
    assert fitted(ID3Classifier(), [1, 2]).predict(asked).tolist() == ["low", "high", "low"]


def test_masked_arrays_keep_their_type():
    X = np.repeat([[0.1], [0.3]], 5, axis=0)
    model, masked = C45Classifier().fit(X, Y[1:] + Y[-1:]), np.ma.array(X, "f", mask=np.eye(10, 1))
    expected = model.predict_proba(np.where(masked.mask, np.nan, X))
    for each in masked, list(masked):
        assert_array_equal(model.predict_proba(each), expected)
    records = np.ma.array(np.rec.fromarrays([np.array(DAYS, "M8[ns]")], names="depot"), mask=[0, 1])
    model = DecisionTreeClassifier().fit({"depot": [pd.Timestamp(DAYS[0]), None]}, [0, 1])
    assert model.predict(records).tolist() == [0, 1]


def test_other_rows_with_names():
    model = DecisionTreeClassifier().fit(PEOPLE, LABELS)
    assert model.predict([namedtuple("Row", "b a")(-5, 5)]).item() == "q"
    with pytest.warns(UserWarning, match=r"X\['b'\] has the index of X\['a'\]"):
        model.predict({"a": PEOPLE["a"], "b": PEOPLE["b"][::-1]})
    unnamed = PEOPLE.set_axis([0, 1], axis=1)
    assert model.fit(unnamed, LABELS).predict(unnamed.iloc[5]).item() == "q"


def test_the_same_index_in_another_dtype():
    X, y = PEOPLE.set_axis(pd.Index(range(5, 11), "Int64")), LABELS.set_axis(range(5, 11))
    assert KNeighborsClassifier(1).fit(X, y).score(X, y) == 1


def test_a_mask_of_another_length():
    with pytest.raises(ValueError, match="2 flags for 3 columns"):
        DecisionTreeClassifier(categorical_features=[False, False]).fit(np.eye(3), [0, 1, 2])


THREE_DAYS = pd.date_range("2020", periods=3, unit="ns")
SPELLINGS_OF_DAYS = [
    pd.Series(THREE_DAYS),
    list(THREE_DAYS),
    list(THREE_DAYS.date),
    pl.Series(THREE_DAYS.date.tolist()),
    THREE_DAYS.strftime("%F"),
]


@pytest.mark.parametrize("before", SPELLINGS_OF_DAYS[:-1], ids=range(4))
@pytest.mark.parametrize("after", SPELLINGS_OF_DAYS, ids=range(5))
def test_date_labels_in_any_spelling(before, after, tmp_path):
    model = reloaded(KNeighborsClassifier(1).fit(np.eye(3)[:2], before[:2]), tmp_path)
    assert model.score(np.eye(3), after) == 2 / 3
    assert len(model.partial_fit(np.eye(3), after).classes_) == 3
    assert model.score(np.eye(3), before) == 1


@pytest.mark.parametrize(
    "y",
    [
        pl.Series(ZONED),
        pa.array(ZONED),
        list(Colour),
        UUIDS,
        [Decimal(1), Decimal(2)],
        pl.Series([1, 2**100], dtype=pl.Int128),
        pd.cut(
            ZONED,
            pd.to_datetime(["2031-01", "2031-06", "2031-12"])
            .tz_localize("Europe/Oslo")
            .tz_convert("Asia/Tokyo"),
        ),
    ],
    ids=range(7),
)
def test_other_labels_come_back_as_given(y, tmp_path):
    given = y.to_pylist() if isinstance(y, pa.Array) else list(y)
    model = KNeighborsClassifier(1).fit(np.eye(2), y)
    for each in model, reloaded(model, tmp_path):
        assert each.predict(np.eye(2)).tolist() == given


def test_outputs_keep_their_own_types():
    y = pd.DataFrame({"n": [1, 2], "flag": [True, False], "day": THREE_DAYS[:2]})
    (row,) = KNeighborsClassifier(1).fit(np.eye(2), y).predict(np.eye(2)[:1])
    assert list(map(repr, row)) == ["1", "True", repr(dt.datetime(2020, 1, 1))]
    with pytest.raises(InputError, match="y must hold numbers"):
        KNeighborsRegressor(1).fit(np.eye(2), y)


@pytest.mark.parametrize(
    ("batches", "classes"),
    [([["1"], [3.0], ["3"]], ["1", "3"]), ([[False], [1], [0]], [False, True])],
    ids=str,
)
def test_a_new_class_takes_the_fitted_type(batches, classes):
    model = KNeighborsClassifier(1)
    for y in batches:
        model.partial_fit([[0]], y)
    assert list(map(repr, model.classes_.tolist())) == list(map(repr, classes))


@pytest.mark.parametrize(("classes", "count"), [([[0, 1, 2]], 3), ({0, 1}, 2), ([], 1)], ids=str)
def test_declared_classes_in_any_form(classes, count):
    assert len(KNeighborsClassifier(1).partial_fit([[0]], [[0]], classes).classes_) == count
