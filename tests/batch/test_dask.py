"""A real cluster, with worker processes on loopback."""

import os
import signal
import time
from types import SimpleNamespace

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster, get_task_stream, wait
from numpy.testing import assert_array_equal

import fastml
from fastml._base.cluster import on_cluster
from fastml.batch import ShardedKNeighborsClassifier, predict_dask
from fastml.io import _streams
from tests.models.samples import LABELS, MIXED, SAMPLES, fitted
from tests.neighbors.problems import assert_same
from tests.support import run_python

# Few distinct values, so that most neighbours and many votes are tied.
ROWS, QUERIES = np.split(np.random.default_rng(0).integers(0, 4, (5000, 6)), [3000])
Y = np.random.default_rng(1).choice(["a", "bb", "c"], 3000)
MODEL = fastml.KNeighborsClassifier(6).fit(ROWS, Y)
EXPECTED = MODEL.predict(QUERIES)

pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        "silence_logs": 50,
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def kill_a_worker(client):
    """The one that holds the most. Its nanny starts another."""
    client.wait_for_workers(2)
    held = client.has_what()
    victim = max(held, key=lambda worker: len(held[worker]))
    assert held[victim]
    os.kill(client.run(os.getpid, workers=[victim])[victim], signal.SIGKILL)


@pytest.mark.parametrize("name", ["knn-gower", "knn-cosine", "c45", "cart-regressor"])
def test_frames(client, name):
    model, X = fitted(name), SAMPLES[name][2]
    result = predict_dask(model, dd.from_pandas(X, 4)).compute()
    assert_array_equal(result.to_numpy(), model.predict(X))
    assert_array_equal(result.index, X.index)


def test_arrays_with_a_worker_killed_midway(client):
    result = predict_dask(MODEL, da.from_array(QUERIES, (20, 4))).persist()
    wait(client.futures_of(result), return_when="FIRST_COMPLETED")
    kill_a_worker(client)
    assert_array_equal(result.compute(), EXPECTED, strict=True)


def test_files_with_a_worker_killed_midway(client, monkeypatch, tmp_path):
    monkeypatch.setattr(_streams, "BLOCK_BYTES", 1000)
    pl.DataFrame(QUERIES).write_csv(tmp_path / "in.csv")
    steps = []

    def progress(rows):
        steps.append(rows)
        if len(steps) == 3:
            kill_a_worker(client)

    fastml.predict_file(
        MODEL, tmp_path / "in.csv", tmp_path / "o.npy", scheduler=client, progress=progress
    )
    assert len(steps) > 10
    assert_array_equal(np.load(tmp_path / "o.npy"), EXPECTED)


def test_the_command_takes_an_address(client, tmp_path):
    MODEL.save(tmp_path / "m"), np.save(tmp_path / "in.npy", QUERIES)
    arguments = "predict", "m", "in.npy", "-o", "o.npy", "--scheduler", client.scheduler.address
    run_python("-m", "fastml", *arguments, cwd=tmp_path)
    assert_array_equal(np.load(tmp_path / "o.npy"), EXPECTED)


@pytest.mark.parametrize(
    "options",
    [{}, {"scale": "minmax", "tie_break": "nearest"}, {"metric": "cosine", "scale": "minmax"}],
    ids=str,
)
def test_shards_equal_one_machine(client, options):
    weights = np.where(np.arange(3000) < 700, 0, np.arange(3000) % 3)
    whole = fastml.KNeighborsClassifier(9, **options).fit(ROWS, Y, weights)
    for X in (da.from_array(ROWS, ((700, 0, 2, 1298, 1000), 3)), ROWS):
        sharded = ShardedKNeighborsClassifier(9, **options).fit(X, da.from_array(Y, 500), weights)
        assert_same(sharded.kneighbors(QUERIES), whole.kneighbors(QUERIES))
        assert_array_equal(sharded.predict(QUERIES), whole.predict(QUERIES))


def test_a_lost_shard_is_built_again(client):
    sharded = ShardedKNeighborsClassifier(6).fit(da.from_array(ROWS, 500), Y)
    kill_a_worker(client)
    assert_array_equal(sharded.predict(QUERIES), EXPECTED)


def test_shards_of_a_mixed_frame_save_as_one_model(client, tmp_path):
    frame = dd.from_pandas(MIXED.assign(fruit=LABELS), 8)
    sharded = ShardedKNeighborsClassifier(metric="gower").fit(frame[list(MIXED)], frame["fruit"])
    sharded.save(tmp_path / "m")
    expected = fastml.KNeighborsClassifier(metric="gower").fit(MIXED, LABELS).kneighbors(MIXED)
    assert_same(sharded.kneighbors(MIXED), expected)
    assert_same(fastml.load(tmp_path / "m").kneighbors(MIXED), expected)


def test_bad_cells_are_named_by_their_place_in_the_whole(client):
    frame = pd.DataFrame({"x": [0, 1, 2, 3, np.nan, 5]})
    with pytest.raises(ValueError, match="row 4, column 'x'"):
        ShardedKNeighborsClassifier(1).fit(dd.from_pandas(frame, 3), range(6))
    with pytest.raises(ValueError, match="row 4, column 'x'"):
        ShardedKNeighborsClassifier(1).fit(frame[:4], range(4)).predict(frame)


def shuffled_anew(block):
    return block.sample(frac=1)


@pytest.mark.parametrize("make", [ShardedKNeighborsClassifier, fastml.KNeighborsClassifier])
@pytest.mark.parametrize("step", ["merge", "sample"])
def test_rows_keep_their_labels_though_each_compute_reorders_them(client, make, step):
    rows = pd.DataFrame({"id": range(2000), "x": np.random.default_rng(0).normal(size=2000)})
    labels = pd.DataFrame({"id": rows["id"], "y": rows["x"] > 0, "w": rows["id"] % 2})
    table = dd.from_pandas(rows, 8).merge(dd.from_pandas(labels, 8).clear_divisions(), on="id")
    table = table.map_partitions(shuffled_anew) if step == "sample" else table
    model = make(1).fit(table[["x"]], table["y"], table["w"])
    odd = rows["id"] % 2 == 1
    assert not model.kneighbors(rows[odd])[0].any()
    assert model.score(rows[odd], labels["y"][odd]) == 1
    assert model.score(table[["x"]], table["y"], table["w"]) == 1


def test_a_lost_shard_in_another_order_is_refused(client):
    table = dd.from_pandas(pd.DataFrame({"x": range(400), "y": range(400)}), 4)
    table = table.map_partitions(shuffled_anew)
    model = ShardedKNeighborsClassifier(1).fit(table[["x"]], table["y"])
    assert model.predict({"x": [7, 300]}).tolist() == [7, 300]
    kill_a_worker(client)
    with pytest.raises(ValueError, match="another order"):
        model.predict({"x": [7, 300]})


@pytest.mark.parametrize("metric", ["hamming", "gower"])
def test_shards_agree_on_columns_that_differ_between_blocks(client, metric):
    X = pd.DataFrame({"n": [0, 1, 2**52, 2**52 + 1], "town": ["b", "a", "c", "a"]})
    sharded = ShardedKNeighborsClassifier(4, metric=metric).fit(dd.from_pandas(X, 2), range(4))
    whole = fastml.KNeighborsClassifier(4, metric=metric).fit(X, range(4))
    assert_same(sharded.kneighbors(X), whole.kneighbors(X))


def test_a_block_without_a_known_cell_does_not_choose_the_origin(client):
    X = pd.DataFrame({"n": [None, None, 2**60, 2**60 + 1], "x": 0}, dtype="Int64")
    model = ShardedKNeighborsClassifier(4, metric="gower").fit(dd.from_pandas(X, 2), range(4))
    assert model.kneighbors(X[2:3])[0].tolist() == [[0, 0, 0, 0.5]]


def test_blocks_with_different_categories_stay_categorical(client):
    X = dd.from_pandas(pd.DataFrame({"zip": np.repeat([10, 20, 30, 40], 2)}), 2).astype("category")
    assert "zip = 10" in fastml.C45Classifier().fit(X, [0, 0, 1, 1] * 2).export_text()


@pytest.mark.parametrize(
    ("y", "outlier_label"), [([1, 2], "1"), (np.uint64([2**63, 2**63 + 1]), -1), ([1, 2], [7])]
)
def test_outlier_labels_are_those_of_predict(client, y, outlier_label):
    model = fastml.RadiusNeighborsClassifier(0.1, outlier_label=outlier_label).fit([[0], [1]], y)
    X = np.array([[0], [1], [5]])
    assert_array_equal(
        predict_dask(model, da.from_array(X, 2)).compute(), model.predict(X), strict=True
    )


def test_unseen_categories_and_empty_rows_are_counted(client, tmp_path):
    model = fastml.ID3Classifier().fit(pl.DataFrame({"sky": ["sun", "rain"]}), [1, 2])
    X, source = pl.DataFrame({"sky": ["rain", "fog", None] * 1000}), tmp_path / "in.parquet"
    X.write_parquet(source)
    with (
        pytest.warns(UserWarning, match="no value for the model in 1,000 of 3,000 rows"),
        pytest.warns(UserWarning, match="column 'sky' in 1,000 of 3,000 rows"),
    ):
        fastml.predict_file(model, source, tmp_path / "o.csv", reasons=True, scheduler=client)
    assert_array_equal(pl.read_csv(tmp_path / "o.csv")["prediction"], model.predict(X))


@pytest.mark.parametrize("name", ["RandomForestClassifier", "ExtraTreesClassifier"])
def test_a_forest_grown_on_workers_is_the_same(client, name):
    counts, forest = [], getattr(fastml, name)(9)
    expected = forest.fit(MIXED, LABELS).predict_proba(MIXED)
    with get_task_stream(client) as stream:
        forest.fit(MIXED, LABELS, scheduler=client, progress=counts.append)
    assert_array_equal(forest.predict_proba(MIXED), expected)
    assert sum("grow_tree" in str(task["key"]) for task in stream.data) == counts[-1] == 9


def test_shared_arrays_stay_aligned_between_workers(client):
    def look(shared, _):
        time.sleep(0.05)
        return os.getpid(), all(each.flags.aligned for each in shared.arrays)

    shared = SimpleNamespace(
        arrays=[np.zeros(size, dtype) for size in range(1001, 1009) for dtype in ("f8", "u1")]
    )
    seen = {result() for _, result in on_cluster(client, shared, look, enumerate(range(30)))}
    assert [is_aligned for _, is_aligned in seen] == [True, True]
