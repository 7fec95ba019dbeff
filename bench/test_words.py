"""Learning, reading and searching word vectors, beside gensim."""

import gzip
from functools import partial

import numpy as np
import pytest

import fastml
from bench.datasets import DATA, GLOVE

WORDS = DATA / "words"
ANALOGIES, MEN = WORDS / "questions-words.txt", WORDS / "EN-MEN-TR-3k.txt"
each_library = pytest.mark.parametrize("library", ["fastml", "gensim"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The corpus as plain text, which gensim needs, and 200,000 vectors in each format."""
    if not (WORDS.exists() and GLOVE.exists()):
        pytest.skip("the words are absent; see docs/development.md")
    folder, matrix = tmp_path_factory.mktemp("words"), np.load(GLOVE)
    (folder / "corpus.txt").write_bytes(gzip.decompress((WORDS / "gcide.txt.gz").read_bytes()))
    words = fastml.WordVectors.read(WORDS / "glove-20k-50d.txt.gz").words
    vectors = fastml.WordVectors(words + [f"#{i}" for i in range(len(words), len(matrix))], matrix)
    vectors.write(folder / "vectors.txt")
    vectors.write(folder / "vectors.bin", binary=True)
    return folder


def training_job(library, corpus, sg):
    settings = {"sg": sg, "window": 5, "negative": 5, "epochs": 5, "sample": 1e-4, "alpha": 0.05}
    if library == "fastml":
        return lambda: fastml.Word2Vec(**settings).fit(corpus).vectors_

    from gensim.models import Word2Vec

    workers = fastml._base.runtime.thread_count(None)
    return lambda: Word2Vec(corpus_file=str(corpus), workers=workers, **settings).wv


def judge_training(vectors):
    if not isinstance(vectors, fastml.WordVectors):
        vectors = fastml.WordVectors(vectors.index_to_key, vectors.vectors)
    accuracy = vectors.evaluate_analogies(ANALOGIES, 30_000).accuracy
    assert accuracy > 0.1
    return f"analogies {accuracy:.3f}, MEN {vectors.evaluate_pairs(MEN).spearman:.3f}"


@each_library
@pytest.mark.parametrize("method", ["Skip-gram", "CBOW"])
def test_training(race, folder, method, library):
    job = training_job, library, folder / "corpus.txt", method == "Skip-gram"
    race("Word2Vec", method, library, *job, judge=judge_training)


def read(library, path):
    if library == "fastml":
        return fastml.WordVectors.read(path)

    from gensim.models import KeyedVectors

    return KeyedVectors.load_word2vec_format(path, binary=path.suffix == ".bin")


def reading_job(library, path):
    return lambda: len(read(library, path))


def nearest_job(library, path):
    vectors = read(library, path)
    return lambda: vectors.most_similar(["king", "woman"], ["man"])[0][0]


def analogies_job(library, path):
    vectors = read(library, path)
    if library == "fastml":
        return lambda: round(vectors.evaluate_analogies(ANALOGIES).accuracy, 3)
    return lambda: round(vectors.evaluate_word_analogies(ANALOGIES)[0], 3)


@each_library
@pytest.mark.parametrize(
    ("task", "make_job", "file", "answer"),
    [
        ("Read text", reading_job, "vectors.txt", 200_000),
        ("Read binary", reading_job, "vectors.bin", 200_000),
        ("One most_similar", nearest_job, "vectors.bin", "queen"),
        ("The analogy file", analogies_job, "vectors.bin", None),
    ],
    ids=["text", "binary", "nearest", "analogies"],
)
def test_vectors(race, folder, task, make_job, file, answer, library):
    def judge(found):
        assert answer in (None, found)
        return "" if answer else f"accuracy {found}"

    race("200,000 words", task, library, partial(make_job, library), folder / file, judge=judge)
