"""An id is found in any type that spells it, and refused in a type that never could."""

import datetime as dt
import pickle
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fastml import TagRecommender, load
from tests.conftest import ROOT

DAYS = ["2024-01-01", "2024-01-02"]
FRACTIONS = [0.1, 0.7]
# Within a group, each is the same two ids.
GROUPS = {
    "integers": [
        [11, 12],
        ["11", "12"],
        [b"11", b"12"],
        [11.0, 12.0],
        np.array([11, 12], np.uint8),
        list(np.array([11, 12])),
        pd.Series([11, 12], dtype="Int64"),
        pd.Categorical(["11", "12"], ["12", "13", "11"]),
        pl.Series(["11", "12"], dtype=pl.Categorical),
        pa.chunked_array([pa.array([11, 12]).dictionary_encode()]),
    ],
    "text": [["é", "b"], ["é".encode(), b"b"], np.array(["é", "b"]), pa.array(["é", "b"])],
    "booleans": [[True, False], ["True", "False"], np.array([True, False]), [1, 0]],
    "uuids": [[UUID(int=1), UUID(int=2)], [str(UUID(int=1)), str(UUID(int=2))]],
    "dates": [
        DAYS,
        list(map(dt.date.fromisoformat, DAYS)),
        np.array(DAYS, "M8[D]"),
        np.array(DAYS, "M8[ns]"),
        pd.Series(pd.to_datetime(DAYS)),
        pl.Series(DAYS).str.to_date(),
    ],
    "floats": [
        FRACTIONS,
        ["0.1", "0.7"],
        np.float16(FRACTIONS),
        np.float32(FRACTIONS),
        list(np.float32(FRACTIONS)),
        pd.Series(FRACTIONS, dtype="float32[pyarrow]"),
        pd.Categorical(np.float32(FRACTIONS)),
        pl.Series(FRACTIONS, dtype=pl.Float32),
        pa.array(FRACTIONS, pa.float32()).dictionary_encode(),
    ],
}
LISTS = [[("b", 1)], [("a", 1)]]
POPULAR = [("a", 1), ("b", 1)]


def with_users(users):
    return TagRecommender("count").fit(users, ["a", "b"], ["t", "t"])


@pytest.mark.parametrize(
    ("group", "fitted"), [(name, i) for name, group in GROUPS.items() for i in range(len(group))]
)
def test_users_in_another_type(tmp_path, group, fitted):
    model = with_users(GROUPS[group][fitted])
    model.save(tmp_path / "model")
    for each in (model, load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        for asked in GROUPS[group]:
            assert each.recommend_many(asked) == LISTS, asked


@pytest.mark.parametrize(
    ("fitted", "asked"),
    [
        ([11, 12], "11"),
        (["11", "12"], np.int8(11)),
        (["11", "12"], pa.scalar(11)),
        ([b"x", b"y"], np.str_("x")),
        (DAYS, np.datetime64(DAYS[0])),
        (np.float32(FRACTIONS), 0.1),
        (FRACTIONS, np.float32(0.1)),
        (FRACTIONS, pa.scalar(0.1, pa.float32())),
    ],
)
def test_every_query_reads_one_id_and_gives_ids_back_as_fitted(fitted, asked):
    model = TagRecommender("count").fit(fitted, fitted, ["s", "t"])
    ((item, _),) = model.recommend(asked, exclude_seen=False)
    first = np.asarray(fitted).tolist()[0]
    assert (item, type(item)) == (first, type(first))
    assert model.recommend_many([asked]) == [[]]
    assert model.explain(asked, asked) == model.suggest_tags(asked, asked) == [("s", 1)]


@pytest.mark.parametrize(
    "asked",
    [
        [11, None, 13],
        ["11", np.nan, "13"],
        pd.Categorical(["11", None, "13"]),
        pd.Series([11, None, 13], dtype="Int64"),
        pl.Series([11, None, 13]),
        pa.array(["11", None, "13"]).dictionary_encode(),
        np.ma.masked_equal([11, 12, 13], 12),
    ],
)
def test_missing_and_unknown_users(asked):
    assert with_users([11, 12]).recommend_many(asked) == [LISTS[0], POPULAR, POPULAR]
    with pytest.raises(ValueError, match="row 1 has no item") as caught:
        TagRecommender().fit([1, 2, 3], asked, [1, 2, 3])
    assert caught.value.row == 1


def test_a_masked_id_among_small_integers():
    with pytest.raises(ValueError, match="row 1 has no user"):
        with_users(np.ma.masked_equal([0, 1], 1))


def test_ids_that_differ_only_in_type_or_spelling_stay_apart():
    for users in (["007", "7"], [7, "7"], [b"x", "x"], [2**60, 2**60 + 1]):
        assert with_users(users).recommend_many(users) == LISTS
    assert with_users(["007", "8"]).recommend("7") == POPULAR


def test_times_a_nanosecond_apart():
    times = np.datetime64(DAYS[0], "ns") + np.arange(3).astype("m8[ns]")
    for fitted in (times[:2], pd.Series(times[:2])):
        for asked in (times, pd.Series(times)):
            assert with_users(fitted).recommend_many(asked) == [*LISTS, POPULAR]
    model = with_users([times[1], np.datetime64(DAYS[1], "ns")])
    assert model.recommend_many(times.astype(str)) == [POPULAR, LISTS[0], POPULAR]


@pytest.mark.parametrize(
    ("fitted", "asked", "message"),
    [
        ([11, 12], "ann", "text such as 'ann', but held numbers"),
        (["ann", "bo"], 11, "numbers such as 11, but held text"),
        (["007", "7"], 7, "numbers such as 7, which could be '007' or '7' among the text"),
        ([2**60, 2**60 + 1], 2.0**60, "float64 such as .* could be"),
        (pd.to_datetime(DAYS, utc=True), pd.Timestamp(DAYS[0]), "dates without a .* with a time"),
    ],
)
def test_no_one_to_one_reading(fitted, asked, message):
    model, known = TagRecommender().fit(fitted, fitted, ["s", "t"]), fitted[0]
    for argument, query in [
        ("user", lambda: model.recommend(asked)),
        ("users", lambda: model.recommend_many([known, asked])),
        ("user", lambda: model.explain(asked, known)),
        ("item", lambda: model.explain(known, asked)),
        ("item", lambda: model.suggest_tags(known, asked)),
    ]:
        with pytest.raises(ValueError, match=f"^{argument} holds {message}"):
            query()


def test_only_version_1_takes_an_unreadable_id_for_unknown(tmp_path):
    old = load(ROOT / "tests" / "models" / "version-1" / "tags.fastml")
    old.save(tmp_path / "model")
    for model in (old, load(tmp_path / "model"), pickle.loads(pickle.dumps(old))):
        assert model.recommend("new") == model.recommend(999) != model.recommend(1)
        assert model.recommend("1") == model.recommend(1)
    old.fit([11, 12], ["a", "b"], ["t", "t"]).save(tmp_path / "model")
    with pytest.raises(ValueError, match="held numbers"):
        load(tmp_path / "model").recommend("new")
