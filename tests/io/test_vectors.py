import gzip
import io
import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastml import read_vectors
from tests.support import damages

MATRIX = np.arange(24).reshape(4, 6)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def vecs(dtype):
    return b"".join(struct.pack("<i", 6) + row.astype(dtype).tobytes() for row in MATRIX)


FILES = {
    "a.npy": (npy(MATRIX.astype(">f8", order="F")), "f8"),
    "a.fvecs": (vecs("<f4"), "f4"),
    "a.ivecs": (vecs("<i4"), "i4"),
    "a.BVECS.gz": (gzip.compress(vecs("u1"), mtime=0), "u1"),
    "a-idx3-ubyte": (struct.pack(">HBB3I", 0, 8, 3, 4, 2, 3) + MATRIX.astype("u1").tobytes(), "u1"),
    "a.idx": (struct.pack(">HBB2I", 0, 11, 2, 4, 6) + MATRIX.astype(">i2").tobytes(), "i2"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_whole_and_damaged(tmp_path, name):
    path, (data, dtype), refused = tmp_path / name, FILES[name], 0
    path.write_bytes(data)
    assert_array_equal(read_vectors(path), MATRIX.astype(dtype), strict=True)
    for damaged in damages(data, 300):
        path.write_bytes(damaged)
        try:
            assert read_vectors(path).size <= len(data) * 2
        except ValueError as error:
            refused += name in str(error) or pytest.fail(f"{damaged!r}: {error!r}")
    assert refused > 100


def test_a_pickle_is_never_run(tmp_path):
    (tmp_path / "a.npy").write_bytes(npy(np.array([print], object)))
    with pytest.raises(ValueError, match="not numbers"):
        read_vectors(tmp_path / "a.npy")


def test_real_files(data_folder):
    folder = data_folder / "vectors"
    assert read_vectors(folder / "siftsmall_query.fvecs").shape == (100, 128)
    assert read_vectors(folder / "fashion-mnist/t10k-images-idx3-ubyte.gz").shape == (10_000, 784)
    assert read_vectors(folder / "fashion-mnist/t10k-labels-idx1-ubyte.gz")[:3].tolist() == [
        9,
        2,
        1,
    ]
