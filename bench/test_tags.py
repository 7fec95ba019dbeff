"""From 10 million triples to the ten best unseen items of every user."""

import numpy as np
import pytest

import fastml

SIZES = {"users": 100_000, "items": 500_000, "tags": 50_000}
# The peers would take minutes for every user, so only fastml is also timed on them all.
STRIDE = 10


def triples():
    """Each id is drawn with a probability proportional to 1 / its rank."""
    random = np.random.default_rng(0)
    chances = (1 / np.arange(1, size + 1) for size in SIZES.values())
    return [random.choice(len(each), 10_000_000, p=each / each.sum()) for each in chances]


def with_fastml(users, items, tags, asked, expand_tags=0):
    model = fastml.TagRecommender("tfidf", expand_tags=expand_tags).fit(users, items, tags)
    lists = model.recommend_many(asked)
    return [[score for _, score in each] for each in lists]


def expanded(profiles, lists, most):
    from scipy.sparse import csr_array, vstack

    units = csr_array(lists / np.sqrt((lists**2).sum(axis=1)).clip(1)[:, None])
    cosines, parts = (units @ units.T).toarray(), []
    for first in range(0, profiles.shape[0], 1000):
        own = profiles[first : first + 1000]
        counts = own.toarray()
        weights = np.where(counts > 0, 0, own @ cosines)
        for row, room in zip(weights, most - np.diff(own.indptr), strict=True):
            row[np.argpartition(-row, min(max(room, 0), len(row) - 1))[max(room, 0) :]] = 0
        parts.append(csr_array(counts + weights))
    return vstack(parts)


def matrices(users, items, tags, expand_tags):
    from scipy.sparse import csr_array

    def counts(rows, columns):
        return csr_array((np.ones(len(rows)), (rows, columns)))

    profiles, lists = counts(users, tags), counts(tags, items)
    factors = np.log1p(np.bincount(profiles.indices))
    profiles = expanded(profiles, lists, expand_tags) if expand_tags else profiles
    profiles.data /= factors[profiles.indices]
    return profiles, lists, counts(users, items)


def best_unseen(scores, seen):
    for row in range(scores.shape[0]):
        entries, own = (slice(*each.indptr[row : row + 2]) for each in (scores, seen))
        values = scores.data[entries][~np.isin(scores.indices[entries], seen.indices[own])]
        yield -np.sort(np.partition(-values, min(10, len(values) - 1))[:10])


def with_scipy(users, items, tags, asked, expand_tags=0):
    profiles, lists, seen = matrices(users, items, tags, expand_tags)
    batches = np.array_split(asked, 1 + len(asked) // 50)
    return [best for some in batches for best in best_unseen(profiles[some] @ lists, seen[some])]


def with_topn(users, items, tags, asked, expand_tags=0):
    """It cannot leave items out, so it finds enough more. Users who need alike go together."""
    from scipy.sparse import csr_matrix
    from sparse_dot_topn import sp_matmul_topn

    profiles, lists, seen = matrices(users, items, tags, expand_tags)
    powers, found = np.ceil(np.log2(10 + np.diff(seen.indptr)[asked])).astype(int), {}
    for power in np.unique(powers):
        some = asked[powers == power]
        scores = sp_matmul_topn(
            csr_matrix(profiles[some]), csr_matrix(lists), 2**power, n_threads=-1
        )
        found.update(zip(some, best_unseen(scores, seen[some]), strict=True))
    return [found[user] for user in asked]


CONTESTANTS = {"fastml": with_fastml, "SciPy": with_scipy, "sparse-dot-topn": with_topn}


def recommending_job(contestant, stride):
    data = triples()
    asked = np.unique(data[0])[::stride]
    return lambda: CONTESTANTS[contestant](*data, asked)[:: STRIDE // stride][:50]


@pytest.fixture(scope="module")
def right_scores():
    data = triples()
    return with_scipy(*data, np.unique(data[0])[::STRIDE][:50])


@pytest.mark.parametrize(
    ("contestant", "stride"), [*((each, STRIDE) for each in CONTESTANTS), ("fastml", 1)]
)
def test_recommending(race, right_scores, contestant, stride):
    def judge(scores):
        np.testing.assert_allclose(scores, right_scores)

    users = "Every user" if stride == 1 else "Every tenth user"
    race("Tags", users, contestant, recommending_job, contestant, stride, judge=judge)
