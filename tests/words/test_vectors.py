"""WordVectors, against the definitions and gensim."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors

from fastml import KNeighborsClassifier, UnknownWordError, WordVectors

WORDS = [f"w{i}" for i in range(300)]
VECTORS = WordVectors(WORDS, np.random.default_rng(0).normal(size=(300, 12)).astype(np.float32))


def in_gensim(vectors):
    peer = KeyedVectors(vectors.matrix.shape[1])
    peer.add_vectors(vectors.words, vectors.matrix)
    return peer


@pytest.fixture(scope="module")
def glove(data_folder):
    return WordVectors.read(data_folder / "words" / "glove-20k-50d.txt.gz")


@pytest.mark.parametrize(
    ("positive", "negative"),
    [("w1", []), (["w1", "w2"], ["w3"]), ([], ["w9"]), (["w4", "w4"], ["w5"])],
)
def test_neighbours_are_gensims(positive, negative):
    found = VECTORS.most_similar(positive, negative, 20)
    expected = in_gensim(VECTORS).most_similar(positive, negative, 20)
    assert found == [(word, pytest.approx(cosine, abs=1e-6)) for word, cosine in expected]


def test_questions_may_be_vectors_and_come_in_batches():
    assert VECTORS.most_similar(VECTORS["w7"], topn=1) == [("w7", pytest.approx(1))]
    assert VECTORS.most_similar_many(WORDS[:9]) == list(map(VECTORS.most_similar, WORDS[:9]))
    assert VECTORS.most_similar(VECTORS["w7"].tolist())[0][0] == "w7"
    assert VECTORS.most_similar("w7", "w7") == []
    assert len(VECTORS.most_similar("w0", topn=1000)) == 299
    assert VECTORS.similarity("w1", "w2") == pytest.approx(
        in_gensim(VECTORS).similarity("w1", "w2")
    )
    assert pickle.loads(pickle.dumps(VECTORS)).most_similar("w1") == VECTORS.most_similar("w1")


@pytest.mark.parametrize(
    "ask",
    [
        VECTORS.__getitem__,
        VECTORS.most_similar,
        VECTORS.plot,
        lambda w: VECTORS.similarity("w1", w),
    ],
)
def test_an_unknown_word_is_named(ask):
    with pytest.raises(UnknownWordError, match="'teapot'"):
        ask("teapot")


def test_texts():
    vectors = WordVectors.one_hot(["tea", "milk", "tea", "brick"])
    np.testing.assert_allclose(
        vectors.embed(["Tea, tea and milk.", "?", ["brick"]]),
        [[2 / 3, 1 / 3, 0], [0, 0, 0], [0, 0, 1]],
    )
    assert vectors.text_similarity("tea milk", "milk") == pytest.approx(0.5**0.5)
    model = KNeighborsClassifier(1, metric="cosine").fit(
        vectors.embed(["tea", "brick"]), ["drink", "wall"]
    )
    assert model.predict(vectors.embed(["milk in tea"])).tolist() == ["drink"]
    with pytest.raises(ValueError, match="no word of 'stone'"):
        vectors.text_similarity("tea", "stone")


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        (["a"], [[1], [2]], "shape"),
        (["a", "a"], [[1], [2]], "'a' is given twice"),
        (["a", "b"], [[1], [np.nan]], "'b'"),
        ([1, 2], [[1], [2]], "strings"),
    ],
)
def test_bad_vectors(words, matrix, message):
    with pytest.raises((ValueError, TypeError), match=message):
        WordVectors(words, matrix)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("King's", ["king"]),
        ("(horse-drawn)", ["horse", "drawn"]),
        ('"Don\'t!"', ["don't"]),
        ("हिन्दी,", ["हिन्दी"]),
    ],
)
def test_a_word_is_found_among_marks(text, words):
    vectors = WordVectors.one_hot(["king", "s", "horse", "drawn", "don't", "don", "हिन्दी"])
    np.testing.assert_array_equal(*vectors.embed([text, words]))


@pytest.mark.parametrize(
    ("texts", "message"),
    [("w1", "one string"), (pd.DataFrame({"w1": ["w2"]}), "frame"), (b"w1", "one string")],
)
def test_what_is_not_several_texts(texts, message):
    with pytest.raises(TypeError, match=message):
        VECTORS.embed(texts)


CONTAINERS = [
    tuple,
    np.array,
    lambda words: np.array(words, "S"),
    lambda words: np.array(words, "T"),
    lambda words: [word.encode() for word in words],
    lambda words: list(np.array(words)),
    pd.Series,
    pd.Categorical,
    pl.Series,
    pa.array,
    lambda words: pa.array(words).dictionary_encode(),
    lambda words: list(pa.array(words)),
]


@pytest.mark.parametrize("convert", CONTAINERS)
def test_words_and_texts_in_any_type(convert):
    words, texts = ["w1", "w2"], ["w1 w2", "W3, teapot"]
    first, second = convert(words)
    equal = np.testing.assert_array_equal
    equal(VECTORS.embed(convert(texts)), VECTORS.embed(texts))
    equal(VECTORS.embed([convert([*words, "teapot"])]), VECTORS.embed([words]))
    equal(VECTORS[convert(words)], VECTORS.matrix[1:3])
    equal(VECTORS[first], VECTORS.matrix[1])
    assert first in VECTORS
    assert VECTORS.similarity(first, second) == VECTORS.similarity(*words)
    assert VECTORS.text_similarity(*convert(texts)) == VECTORS.text_similarity(*texts)
    assert VECTORS.most_similar(convert(words)) == VECTORS.most_similar(words)
    assert VECTORS.most_similar(first, second) == VECTORS.most_similar(*words)
    assert VECTORS.most_similar_many(convert(words)) == VECTORS.most_similar_many(words)
    assert WordVectors.one_hot(convert(words)).words == words


@pytest.mark.parametrize("convert", [pl.Series, pa.array, pd.Series, np.array, iter])
def test_a_column_of_lists_of_words(convert):
    texts = [["w1", "w2"], ["w3", "teapot"]]
    np.testing.assert_array_equal(VECTORS.embed(convert(texts)), VECTORS.embed(texts))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        *((["w1", gap], "row 1 of texts is missing") for gap in (None, np.nan, pd.NA)),
        (pa.array(["w1", None]).dictionary_encode(), "row 1 of texts is missing"),
        (pl.Series([["w1"], None]), "row 1 of texts is missing"),
        (["w1", 7], "row 1 of texts must be text, not the int 7"),
        (["w1", ["w2", 7]], "a word of row 1 of texts must be text, not the int 7"),
        (["w1", np.arange(2)], "a word of row 1 of texts must be text"),
        (["w1", [["w2"]]], "a word of row 1 of texts must be text, not the list"),
        (["w1", ["w2", None]], "a word of row 1 of texts is missing"),
        (["w1", b"caf\xe9"], "row 1 of texts .* not UTF-8"),
    ],
)
def test_what_is_not_text_is_never_an_unknown_word(texts, message):
    with pytest.raises(ValueError, match=message) as caught:
        VECTORS.embed(texts)
    assert caught.value.row == 1


@pytest.mark.parametrize(
    "ask",
    [
        VECTORS.__contains__,
        VECTORS.__getitem__,
        lambda word: VECTORS[["w1", word]],
        lambda word: VECTORS.most_similar(["w1", word]),
        lambda word: VECTORS.text_similarity("w1", word),
    ],
)
def test_a_number_is_no_word(ask):
    with pytest.raises(TypeError, match="must be text, not the int 7"):
        ask(7)


def test_a_plot_labels_each_word_as_it_is():
    from matplotlib.figure import Figure

    vectors = WordVectors(["$a$", "b", "c"], np.eye(3))
    ax = vectors.plot(vectors, Figure().subplots())
    assert [text.get_text() for text in ax.texts] == vectors.words


def test_king_less_man_plus_woman(glove):
    assert glove.most_similar(["king", "woman"], ["man"])[0][0] == "queen"


def test_scores_are_gensims(glove, data_folder):
    peer, folder = in_gensim(glove), data_folder / "words"
    scores = glove.evaluate_analogies(folder / "questions-words.txt", 4000)
    accuracy, sections = peer.evaluate_word_analogies(folder / "questions-words.txt", 4000)
    assert scores.accuracy == pytest.approx(accuracy)
    assert scores.sections["family"][0] == len(sections[4]["correct"])
    for name in ("wordsim353.tsv", "EN-MEN-TR-3k.txt"):
        pearson, spearman, _ = peer.evaluate_word_pairs(folder / name)
        scores = glove.evaluate_pairs(folder / name)
        assert (scores.pearson, scores.spearman) == pytest.approx(
            (pearson[0], spearman[0]), abs=1e-5
        )


def test_scores_by_hand(tmp_path):
    vectors = WordVectors(
        ["Man", "king", "woman", "queen", "pea"],
        [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, -1]],
    )
    (tmp_path / "q").write_text(": royal\nman KING woman queen\n\nman king woman pea\na b c d\n")
    scores = vectors.evaluate_analogies(tmp_path / "q")
    assert (scores.accuracy, scores.skipped, scores.sections) == (0.5, 1, {"royal": (1, 2)})
    (tmp_path / "p.csv").write_text("a,b,rating\nman,king,9\nking,queen,5\nman,queen,1\nx,y,3\n")
    scores = vectors.evaluate_pairs(tmp_path / "p.csv")
    assert (scores.spearman, scores.compared, scores.skipped) == (pytest.approx(1), 3, 1)
