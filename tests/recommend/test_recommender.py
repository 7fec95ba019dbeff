"""TagRecommender, against the formulas and the reference."""

import pickle
from collections import Counter, defaultdict
from math import log
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastml import NotFittedError, TagRecommender, load, reference

WEIGHTINGS = ["count", "tfidf", "tfidf++"]
TRIPLES = ["ann", "ann", "bo", "bo", "cy", "cy"], [1, 2, 2, 3, 3, 4], list("xyxxyz")


def by_the_formulas(triples, weighting, user, expand_tags=0):
    tag_items, tag_users, item_users = defaultdict(Counter), defaultdict(set), defaultdict(set)
    for who, item, tag in triples:
        tag_items[tag][item] += 1
        tag_users[tag].add(who)
        item_users[item].add(who)

    def cosine(a, b):
        lengths = np.prod([np.linalg.norm(list(tag_items[each].values())) for each in (a, b)])
        return sum(count * tag_items[b][item] for item, count in tag_items[a].items()) / lengths

    own, scores = Counter(tag for who, _, tag in triples if who == user), Counter()
    if len(own) < expand_tags:
        similar = {
            b: sum(n * cosine(a, b) for a, n in own.items()) for b in tag_items if b not in own
        }
        own += dict(Counter(similar).most_common(expand_tags - len(own)))
    for tag, weight in own.items():
        for item, count in tag_items[tag].items():
            score = weight * count / (1 if weighting == "count" else log(1 + len(tag_users[tag])))
            scores[item] += score / (log(1 + len(item_users[item])) if "+" in weighting else 1)
    return {item: score for item, score in scores.items() if user not in item_users[item]}


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_movielens(data_folder, weighting):
    table = pl.read_csv(data_folder / "tags" / "tags.csv")[:, :3]
    model, triples = TagRecommender(weighting).fit(*table), table.rows()
    for user, found in zip(model.users_, model.recommend_many(model.users_), strict=True):
        expected = by_the_formulas(triples, weighting, user)
        assert dict(model.recommend(user, 10_000)) == pytest.approx(expected)
        assert found == model.recommend(user, 10_000)[:10]


@pytest.mark.parametrize(("expand_tags", "kept_cosines"), [(0, 0), (4, 0), (4, 60), (4, 999)])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_the_formulas_and_their_reasons(monkeypatch, weighting, expand_tags, kept_cosines):
    monkeypatch.setattr("fastml.recommend._similar._MAX_CACHED_COSINES", kept_cosines)
    columns = np.random.default_rng(0).integers(0, [150, 40, 12], (400, 3)).T
    model = TagRecommender(weighting, expand_tags=expand_tags).fit(*columns)
    for user in model.users_[:30]:
        found = model.recommend(user, 99)
        assert dict(found) == pytest.approx(
            by_the_formulas(columns.T.tolist(), weighting, user, expand_tags)
        )
        item, score = found[0]
        assert sum(share for _, share in model.explain(user, item)) == pytest.approx(score)


@given(st.integers(0, 2**32), st.sampled_from(WEIGHTINGS), st.integers(1, 30), st.booleans())
def test_the_kernel_equals_the_reference(seed, weighting, n, exclude_seen):
    random = np.random.default_rng(seed)
    sizes, count = random.integers(1, [20, 3000, 30]), random.integers(1, 3000)
    columns = (sizes ** random.random((count, 3))).astype(int).T
    fast, plain = (
        kind(weighting, expand_tags=seed % 2 * 5)
        .fit(*columns)
        .recommend_many(range(20), n, exclude_seen)
        for kind in (TagRecommender, reference.TagRecommender)
    )
    assert fast == plain


def test_threads_and_batches_change_nothing():
    columns = np.random.default_rng(0).zipf(1.2, (3, 20_000)) % 900
    model = TagRecommender(n_jobs=2).fit(*columns)
    assert model.recommend_many(range(900)) == [model.recommend(user) for user in range(900)]


def test_a_pickle_expands_tags_as_before():
    columns = np.random.default_rng(0).zipf(1.2, (3, 5000)) % 300
    model = TagRecommender(expand_tags=20).fit(*columns)
    found, pickled = model.recommend_many(range(300)), pickle.dumps(model)
    assert len(pickled) < 8 * 300**2
    assert pickle.loads(pickled).recommend_many(range(300)) == found


def test_short_lists_ties_and_unknown_users():
    model = TagRecommender("count").fit(["all"] * 3 + ["one", "two"], [*"cba", "a", "b"], ["t"] * 5)
    assert model.recommend("all") == []
    assert model.recommend("one", 99) == [("b", 2), ("c", 1)]
    assert model.recommend("one", exclude_seen=False) == [("b", 2), ("a", 2), ("c", 1)]
    assert model.recommend("new", 2) == [("b", 2), ("a", 2)]


@pytest.mark.parametrize(
    "convert",
    [
        np.array,
        pd.Series,
        pl.Series,
        pd.Categorical,
        tuple,
        lambda ids: [(each, None) for each in ids],
    ],
)
def test_ids_of_any_type(convert):
    users, items, tags = map(convert, TRIPLES)
    model = pickle.loads(pickle.dumps(TagRecommender("count").fit(users, items, tags)))
    assert model.recommend(users[0]) == [(items[3], 2)]


@pytest.mark.parametrize("unit", ["D", "ns"])
def test_dates_as_ids(tmp_path, unit):
    days = np.array(["2024-01-01", "2024-01-02"], f"M8[{unit}]")
    model = TagRecommender("count").fit(days, days[::-1], ["t", "t"])
    model.save(tmp_path / "model")
    for each in (model, load(tmp_path / "model")):
        assert each.recommend(days[0]) == [(days[0], 1)]


def test_which_ids_can_be_saved(tmp_path):
    ids = [UUID(int=1), UUID(int=2)]
    TagRecommender("count").fit(ids, ids, ["t", "t"]).save(tmp_path / "model")
    assert load(tmp_path / "model").recommend(ids[0]) == [(ids[1], 1)]
    with pytest.raises(ValueError, match=r"frozenset.*pickle"):
        TagRecommender().fit([frozenset()], [1], ["t"]).save(tmp_path / "model")


def test_suggested_tags():
    model = TagRecommender().fit(*TRIPLES)
    assert model.suggest_tags("bo", 4, alpha=0.25) == [("x", 0.75), ("z", 0.25)]
    assert model.suggest_tags("new", 4) == [("z", 0.5)]
    assert model.suggest_tags("new", 99, 2) == [("x", 1), ("y", 1)]


def test_evaluation_finds_tastes_and_leaks_nothing():
    random = np.random.default_rng(0)
    users = np.repeat(np.arange(60), 8)
    items = users % 6 * 10 + np.concatenate([random.permutation(10)[:8] for _ in range(60)])
    scores = TagRecommender().evaluate(users, items, items // 10, n=10, folds=4)
    assert (scores.recall, scores.diversity) == pytest.approx((1, 0))
    assert scores.coverage > 0.9
    assert 0.4 < scores.precision < 0.7
    # Each pair has two tags, and an item that nobody else has.
    private = np.repeat(np.arange(100), 2)
    assert TagRecommender().evaluate(private % 10, private, [0, 1] * 100, folds=4).recall == 0


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (([], [], []), "0 users"),
        ((["a"], [1, 2], ["t"]), "2 items"),
        ((["a", "b"], [1, 2], ["t", None]), "row 1 has no tag"),
        ((["a"], [np.nan], ["t"]), "row 0 has no item"),
        (("ab", [1, 2], ["t", "t"]), "sequence of ids"),
        (([["a"]], [1], ["t"]), "unhashable"),
    ],
)
def test_bad_triples(columns, message):
    with pytest.raises((ValueError, TypeError), match=message):
        TagRecommender().fit(*columns)


def test_bad_questions():
    with pytest.raises(NotFittedError):
        TagRecommender().recommend("ann")
    with pytest.raises(ValueError, match="weighting"):
        TagRecommender("bm25").fit(*TRIPLES)
    with pytest.raises(KeyError, match="the item 9"):
        TagRecommender().fit(*TRIPLES).explain("ann", 9)
