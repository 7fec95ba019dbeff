"""Rows that stay in their file, and rows that stay float16."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import fastml
from fastml._base.cluster import pickled
from tests.neighbors.test_sparse import assert_same


def rows(count, width, dtype=np.float32):
    return np.random.default_rng(0).standard_normal((count, width), np.float32).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize(
    "options", [{}, {"metric": "cosine"}, {"scale": "standard"}, {"algorithm": "kd_tree"}], ids=str
)
def test_a_mapped_model_is_the_same_model(options, dtype, tmp_path):
    X = rows(3100, 48, dtype)
    model = fastml.NearestNeighbors(**options).fit(X[:2900]).partial_fit(X[2900:3000])
    model.save(path := tmp_path / "model")
    mapped = fastml.load(path, mmap=True)
    assert mapped.nbytes_ < model.nbytes_ - 0.9 * X[:2900].nbytes
    for each in model, mapped:
        each.partial_fit(X[3000:]).remove([1, 2])
    mapped.save(path)
    path.unlink()
    for each in mapped, pickle.loads(pickle.dumps(mapped)):
        assert_same(each.kneighbors(X[:50]), model.kneighbors(X[:50]))


def test_a_damaged_file_is_refused(tmp_path):
    fastml.NearestNeighbors().fit(rows(3000, 48)).save(path := tmp_path / "model")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    with pytest.raises(fastml.ModelFileError, match="checksum"):
        fastml.load(path, mmap=True)


def test_workers_get_the_rows_place_while_the_file_is_there(tmp_path):
    X = rows(3000, 48)
    fastml.NearestNeighbors().fit(X).save(path := tmp_path / "model")
    model = fastml.load(path, mmap=True)
    shipment = pickled(model, None)
    assert len(shipment) < 5000
    assert pickle.loads(shipment).nbytes_ == model.nbytes_
    fastml.NearestNeighbors().fit(X + 1).save(path)
    assert_same(pickle.loads(pickled(model, None)).kneighbors(X[:9]), model.kneighbors(X[:9]))
    with pytest.raises(OSError, match="no longer the file"):
        pickle.loads(shipment)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_private_memory_holds_only_the_codes(tmp_path):
    fastml.NearestNeighbors().fit(rows(50_000, 512)).save(tmp_path / "model")
    code = """
import re, sys, numpy, fastml.neighbors, pathlib
def private():
    return int(re.search(r"RssAnon:\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
before, model = private(), fastml.load(sys.argv[1], mmap=True)
model.kneighbors(numpy.ones((9, 512)))
print(1024 * (private() - before))
"""
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "model"], capture_output=True, check=True
    )
    assert int(done.stdout) < 1.5 * 50_000 * 512


@pytest.mark.parametrize(
    "options", [{}, {"metric": "cosine"}, {"p": 1, "scale": "minmax"}], ids=str
)
@pytest.mark.parametrize("width", [3, 384])
def test_float16_stays_float16(options, width, tmp_path):
    X = rows(2000, width, np.float16)
    model = fastml.NearestNeighbors(**options).fit(X[:1000]).partial_fit(X[1000:])
    expected = fastml.NearestNeighbors(**options).fit(X.astype(np.float32))
    assert_same(model.kneighbors(X[:50]), expected.kneighbors(X[:50]))
    assert model.nbytes_ < expected.nbytes_ - 1.9 * X.size
    model.save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < X.nbytes + 20_000


def test_every_float16_is_read_exactly():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)[:, None]
    finite = values[np.isfinite(values[:, 0])]
    distances, found = fastml.NearestNeighbors(len(finite), p=1).fit(finite).kneighbors([[-70_000]])
    np.testing.assert_array_equal(distances[0], finite[found[0], 0].astype(float) + 70_000)
    for bad in np.inf, np.nan:
        with pytest.raises(ValueError, match="row 1, column 0"):
            fastml.NearestNeighbors().fit(np.array([[0], [bad]], np.float16))
