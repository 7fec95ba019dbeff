"""Ties under popular tags cost a user little, and the answers stay the reference's."""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastml import TagRecommender, reference
from fastml._kernels import tag_scores
from fastml.recommend import _ranking
from fastml.recommend._target_tree import TargetTree

WEIGHTINGS = ["count", "tfidf", "tfidf++"]


def tied_triples(shape, size):
    """Each user has four items, and the popular tags are given to no item twice."""
    items, random = np.arange(size), np.random.default_rng(0)
    users, zeros = items // 4, np.zeros(size, int)
    some = items[random.random(size) < 0.5]
    parts = {
        "one tag": [(users, items, zeros)],
        "tags on different items": [(users, items, random.integers(0, 5, size))],
        "tags on the same items": [(users, items, zeros + tag) for tag in range(3)],
        "two tags of five": [(users, items, (items + step) % 5) for step in (0, 1)],
        "a tag for each user": [(users, items, zeros), (users, items, 1 + users)],
        "unequal items": [(users, items, zeros), (some // 7, some, 1 + some % (size // 8))],
    }[shape]
    return np.concatenate(parts, axis=1)[:, random.permutation(sum(len(u) for u, *_ in parts))]


@pytest.mark.parametrize("expand_tags", [0, 4])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize(
    "shape",
    [
        "one tag",
        "tags on different items",
        "tags on the same items",
        "two tags of five",
        "a tag for each user",
        "unequal items",
    ],
)
def test_a_users_work_does_not_follow_the_number_of_ties(shape, weighting, expand_tags):
    works = []

    def counting(*arguments):
        result = tag_scores.best_targets(*arguments)
        works.append(result[2])
        return result

    def work_per_user(size):
        triples, options = tied_triples(shape, size), {"expand_tags": expand_tags, "n_jobs": 1}
        model = TagRecommender(weighting, **options).fit(*triples)
        model._kernels = SimpleNamespace(add_rows=tag_scores.add_rows, best_targets=counting)
        model.recommend_many(range(500))
        users = range(0, size // 4, size // 80)
        found = model.recommend_many(users)
        plain = reference.TagRecommender(weighting, **options).fit(*triples)
        assert found == plain.recommend_many(users)
        return works[-1] / len(users)

    small, large = work_per_user(4000), work_per_user(32_000)
    assert large < 2 * small
    assert large < 32_000 / 8


def test_single_queries_also_earn_the_tree():
    model = TagRecommender().fit(*tied_triples("one tag", 4000))
    first = model.recommend(0)
    assert model._fitted.ranking._tree is None
    assert all(model.recommend(0) == first for _ in range(100))
    assert model._fitted.ranking._tree is not None


@given(
    st.integers(0, 2**32),
    st.sampled_from(WEIGHTINGS),
    st.integers(1, 30),
    st.booleans(),
    st.sampled_from([0, 1, 40]),
    st.sampled_from([0, 500, 10**9]),
)
def test_the_tree_equals_the_reference(seed, weighting, n, exclude_seen, budget, credit):
    """With little credit, searches of the tree give up midway."""
    random = np.random.default_rng(seed)
    sizes, count = random.integers(1, [300, 3000, 12]), random.integers(1, 6000)
    shares = random.random((count, 3))
    columns = np.where(random.random(3) < 0.5, sizes**shares, sizes * shares).astype(int).T
    fast, plain = (
        kind(weighting, expand_tags=seed % 2 * 5).fit(*columns)
        for kind in (TagRecommender, reference.TagRecommender)
    )
    fast._fitted.ranking._credit = credit
    with patch.multiple(_ranking, _TREE_PRICE=0, _SCAN_BUDGET=budget):
        found = fast.recommend_many(range(20), n, exclude_seen)
    assert found == plain.recommend_many(range(20), n, exclude_seen)


def test_a_tree_that_prunes_little_gets_little_work():
    random = np.random.default_rng(0)
    model = TagRecommender().fit(*random.integers(0, [2000, 10_000, 50], (50_000, 3)).T)
    fitted, users = model._fitted, np.arange(2000)
    ranking = fitted.ranking
    tree = TargetTree.of(ranking.lists, ranking.factors, ranking.precedence)
    question = fitted.profiles(users, 0, tag_scores), fitted.user_items.take(users), ranking
    *found, work, _ = tag_scores.best_targets(*question, tree, 10, 256, 0)
    *expected, scan_work, _ = tag_scores.best_targets(*question, None, 10, 256, 0)
    np.testing.assert_array_equal(found, expected)
    assert scan_work < work < 1.05 * scan_work
