"""`among` and `remove` give the answers of a model that was fitted on the chosen rows alone."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastml
from fastml import reference
from fastml.neighbors import _filtered
from tests.neighbors.test_sparse import assert_same
from tests.support import FEW_EXAMPLES

OPTIONS = [{}, {"metric": "cosine"}, {"metric": "canberra"}, {"algorithm": "kd_tree"}]


def grid(random, rows):
    """With many ties."""
    return random.integers(0, 4, (rows, 5)) / 3


def numbered(found, numbers):
    return found[0], [numbers[each] for each in found[1]]


@pytest.mark.parametrize("fetches", [True, False])
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@FEW_EXAMPLES
@given(
    seed=st.integers(0, 2**32), share=st.sampled_from([0.03, 0.5, 1]), is_clustered=st.booleans()
)
def test_among(fetches, options, seed, share, is_clustered):
    random = np.random.default_rng(seed)
    X, Q = grid(random, 400), grid(random, 9)
    kept = np.sort(np.argsort(X[:, 0] if is_clustered else random.random(400))[: int(400 * share)])
    model = fastml.NearestNeighbors(radius=0.4, **options).fit(X[:390]).partial_fit(X[390:])
    alone = fastml.NearestNeighbors(radius=0.4, **options).fit(X[kept])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_filtered.FilteredIndex, "_pays_to_fetch", lambda *_: fetches)
        patch.setattr(_filtered, "_MAX_PART_BYTES", 3000)
        for among in random.permutation(kept), np.isin(np.arange(400), kept):
            assert_same(model.kneighbors(Q, among=among), numbered(alone.kneighbors(Q), kept))
            found = model.radius_neighbors(Q, among=among)
            assert_same(found, numbered(alone.radius_neighbors(Q), kept))
        for search in "kneighbors", "radius_neighbors":
            found = [each[kept] for each in getattr(model, search)(among=kept)]
            assert_same(found, numbered(getattr(alone, search)(), kept))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_among_keeps_the_scale_of_all_rows(metric):
    X = np.random.default_rng(0).normal(size=(300, 4)) * [1, 10, 100, 1000]
    models = [
        each.NearestNeighbors(metric=metric, scale="standard").fit(X)
        for each in (fastml, reference)
    ]
    everyone = models[0].kneighbors(n_neighbors=299)
    for model in models:
        distances, rows = model.kneighbors(among=range(0, 300, 7))
        np.testing.assert_array_equal(rows[1], everyone[1][1][everyone[1][1] % 7 == 0][:5])
        np.testing.assert_allclose(distances[1], everyone[0][1][everyone[1][1] % 7 == 0][:5])


@pytest.mark.parametrize("options", [*OPTIONS, {"scale": "minmax"}, {"metric": "gower"}], ids=str)
@FEW_EXAMPLES
@given(seed=st.integers(0, 2**32), is_weighted=st.booleans())
def test_any_run_of_additions_and_removals(options, seed, is_weighted):
    random = np.random.default_rng(seed)
    X, y = grid(random, 600) * random.integers(1, 9, (600, 1)), random.normal(size=600)
    weights = random.integers(0, 4, 600) if is_weighted else np.ones(600)
    model = fastml.KNeighborsRegressor(**options).fit(
        X[:300], y[:300], weights[:300] if is_weighted else None
    )
    kept, end = np.arange(300), 300
    for _ in range(5):
        model.remove(gone := random.integers(0, end, random.choice([1, 20, 120])))
        more = np.arange(end, end := end + random.choice([1, 60]))
        model.partial_fit(X[more], y[more], weights[more] if weights[more].any() else None)
        weights[more] += not weights[more].any()
        kept = np.append(np.setdiff1d(kept, gone), more)
        alone = fastml.KNeighborsRegressor(**options).fit(X[kept], y[kept], weights[kept])
        assert_same(model.kneighbors(X[:9]), numbered(alone.kneighbors(X[:9]), kept))
        assert_same(model.kneighbors(), numbered(alone.kneighbors(), kept))
        np.testing.assert_allclose(model.predict(X[:9]), alone.predict(X[:9]))


def test_a_copy_is_not_touched_by_removal():
    first = fastml.NearestNeighbors(1).fit(np.arange(100.0)[:, None]).remove(0)
    second, third = copy.copy(first).remove(1), copy.copy(first).remove(2)
    found = [each.kneighbors([[0], [2.2]])[1].ravel().tolist() for each in (first, second, third)]
    assert found == [[1, 2], [2, 2], [1, 3]]


@pytest.mark.parametrize("scale", [None, "minmax"])
def test_removed_rows_are_gone_from_files_and_pickles(scale, tmp_path):
    X, y = np.random.default_rng(0).random((200, 3)), np.arange(200.0)
    X[7], y[7] = 1234.5678, 8765.4321
    model = fastml.KNeighborsRegressor(scale=scale).fit(X, y).remove(7)
    pickled = pickle.dumps(model)
    model.save(tmp_path / "model")
    for data in pickled, (tmp_path / "model").read_bytes():
        assert X[7, 0].tobytes() not in data
        assert y[7].tobytes() not in data
    for each in fastml.load(tmp_path / "model"), pickle.loads(pickled):
        assert_same(each.remove([7]).kneighbors(), model.kneighbors())
        assert each.partial_fit(X[7:8], [0]).kneighbors(X[7:8])[1][0, 0] == 200


def test_a_category_goes_with_its_last_row():
    X = {"name": ["Ann", "Bartholomew", "Zoe"], "age": [1, 2, 3]}
    model = fastml.NearestNeighbors(1, metric="gower").fit(X).remove(1)
    assert b"Bartholomew" not in pickle.dumps(model)
    assert model.partial_fit(X).kneighbors(X)[1].tolist() == [[0], [4], [2]]


def test_a_class_goes_with_its_last_row(tmp_path):
    X, y = np.arange(40.0)[:, None], np.array(["Zoe", "Ann"] * 20)
    model = fastml.KNeighborsClassifier(1).fit(X, y).remove(0)
    model.partial_fit([[40], [41]], ["Bartholomew"] * 2, classes=["Dan"]).remove(40)
    assert model.classes_.tolist() == ["Ann", "Bartholomew", "Dan", "Zoe"]
    model.remove(41).save(tmp_path / "model")
    assert b"Bartholomew" not in (tmp_path / "model").read_bytes()
    assert model.classes_.tolist() == ["Ann", "Dan", "Zoe"]
    assert model.predict([[0], [2], [41]]).tolist() == ["Ann", "Zoe", "Ann"]


def test_removing_one_row_at_a_time_builds_few_indexes():
    model, indexes = fastml.NearestNeighbors().fit(np.arange(2000.0)[:, None]), []
    for row in range(1000):
        assert model.remove(row).kneighbors([[1999]])[1][0, 0] == 1999
        indexes.append(model._fitted.rows.index)
    assert len(set(indexes)) == 3


def test_mistakes_are_named_and_change_nothing():
    model = fastml.NearestNeighbors(2).fit(np.eye(4))
    for rows, message in (
        ([0, 4], "has 4, but"),
        ([-1], "has -1"),
        ([0.5], "row numbers"),
        ([True], "mask of 4"),
    ):
        with pytest.raises(ValueError, match=message):
            model.remove(rows)
        with pytest.raises(ValueError, match=message):
            model.kneighbors(among=rows)
    with pytest.raises(ValueError, match="no row to search"):
        model.remove(range(4))
    with pytest.raises(ValueError, match="3 are not in among"):
        model.kneighbors(np.eye(4), among=[2])
    assert model.radius_neighbors(np.eye(4)[:1], 9, among=[])[1][0].size == 0
    assert model.remove([]).kneighbors(np.eye(4), 4)[1].shape == (4, 4)
