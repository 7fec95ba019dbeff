"""The formats of word2vec and GloVe."""

import warnings

import numpy as np
import pytest
from gensim.models import KeyedVectors

from fastml import WordVectors
from tests.support import damages
from tests.words.test_vectors import in_gensim

WORDS = ["the", "晴", '"', "#", "1", "nan", "a\u00a0b", "NA"]
VECTORS = WordVectors(WORDS, np.random.default_rng(0).normal(size=(8, 3)).astype(np.float32))


def assert_same(vectors, words, matrix):
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz", "v.bin", "v.bin.gz"])
def test_gensim_reads_what_is_written_and_the_reverse(tmp_path, name):
    path, binary = tmp_path / name, ".bin" in name
    VECTORS.write(path)
    assert_same(WordVectors.read(path), WORDS, VECTORS.matrix)
    peer = KeyedVectors.load_word2vec_format(str(path), binary=binary)
    assert_same(VECTORS, peer.index_to_key, peer.vectors)
    in_gensim(VECTORS).save_word2vec_format(str(path), binary=binary)
    assert_same(WordVectors.read(path), WORDS, VECTORS.matrix)


@pytest.mark.parametrize("name", ["euclidean_vectors.bin", "lee_fasttext.vec", "test_glove.txt"])
def test_real_files(data_folder, name):
    path = data_folder / "words" / "formats" / name
    with warnings.catch_warnings(action="ignore"):
        peer = KeyedVectors.load_word2vec_format(
            path, binary=".bin" in name, no_header="glove" in name
        )
    assert_same(WordVectors.read(path), peer.index_to_key, peer.vectors)


@pytest.mark.parametrize(
    "text",
    [
        "ice cream 1 2\ntea 3 4\ncake 5 6",
        "\ufeff3 2\nice cream 1 2\ntea 3 4\ncake 5 6\n",
        "3 2\r\nice cream 1 2 \r\n\r\ntea 3.0 4e0 \r\ncake +5 6 \r\n\r\n",
        "ice cream\t1\t2\ntea  3  4\ncake\t5 6\n",
    ],
)
def test_text_as_it_is_saved(tmp_path, text):
    (tmp_path / "v").write_bytes(text.encode())
    assert_same(
        WordVectors.read(tmp_path / "v"), ["ice cream", "tea", "cake"], [[1, 2], [3, 4], [5, 6]]
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"1 3\ntea 7\n", "line 2"),
        (b"a 1 2\nb 1 nan\n", "line 2"),
        (b"a 1.5 2.5\nb 1.5 2.5\nc 1.5 2.5 3.5\n", "line 3"),
        (b"2 2\na 1 2\n\xe6\x99 3 4\n", "line 3"),
        (b"3 2\na 1 2\n", "promises 3"),
        (b"2 1\na \0\0\x80\x3f\n\xe6\x99 \0\0\x80\x3f\n", "word 2"),
        (b"999999999 1\na \0\0\x80\x3f\n", "too short"),
        (b"", "line 1"),
        (b"2 2\na 1 2 3\nb 3 4 5\n", "line 2"),
        (b"0.5\t1.5\n-0.25\t2.5\n", "not words"),
        (b"word 0 1 2 3 4\na 5 5 5 5 5\n", "numbers the columns"),
    ],
)
def test_what_is_wrong_is_placed(tmp_path, data, message):
    (tmp_path / "v").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        WordVectors.read(tmp_path / "v")


def test_a_repeated_word_keeps_its_first_vector(tmp_path):
    (tmp_path / "v").write_text("a 1 2\nb 3 4\na 5 6\n")
    with pytest.warns(UserWarning, match="repeats 1"):
        assert_same(WordVectors.read(tmp_path / "v"), ["a", "b"], [[1, 2], [3, 4]])


def test_a_word_with_a_space_is_not_written(tmp_path):
    with pytest.raises(ValueError, match="'ice cream'"):
        WordVectors(["ice cream"], [[1, 2]]).write(tmp_path / "v")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{}, {"binary": True}, {"header": False}])
def test_damage_is_read_or_refused(tmp_path, options):
    VECTORS.write(path := tmp_path / "v", **options)
    assert_same(WordVectors.read(path), WORDS, VECTORS.matrix)
    read, refusals = [], []
    for damaged in damages(path.read_bytes(), 150):
        path.write_bytes(damaged)
        try:
            with warnings.catch_warnings(action="ignore"):
                read.append(WordVectors.read(path))
        except ValueError as error:
            refusals.append(str(error))
    assert min(len(read), len(refusals)) > (len(read) + len(refusals)) / 10
    # An error that does not name the file has escaped from inside NumPy or a codec.
    assert [message for message in refusals if str(path) not in message] == []
    for vectors in read:
        assert np.isfinite(vectors.matrix).all()
        assert len(set(vectors.words)) == len(vectors.matrix)
