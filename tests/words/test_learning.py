"""Word2Vec and CooccurrenceEmbedding."""

import copy
import gzip
import sys
import tracemalloc
from collections import Counter

import numpy as np
import polars as pl
import pytest

from fastml import CooccurrenceEmbedding, NotFittedError, Word2Vec
from fastml._kernels import native
from fastml.reference.words import learn_window
from fastml.words._word2vec import _aligned_zeros, _noise_table

RANDOM = np.random.default_rng(0)
# Each sentence keeps to one of three topics.
SENTENCES = [[f"{'abc'[i % 3]}{j}" for j in RANDOM.integers(0, 8, 10)] for i in range(900)]
CHINESE = ["我们喜欢北京的大学。", "他们在北京学习中文，也学习历史。"] * 5  # noqa: RUF001


def small(**options):
    return Word2Vec(8, **{"sample": 0, "min_count": 1, "n_jobs": 1, "epochs": 2} | options)


@pytest.mark.parametrize("tier", native.supported_tiers())
@pytest.mark.parametrize("sg", [True, False])
@pytest.mark.parametrize(("size", "negatives"), [(5, 1), (37, 5), (100, 8)])
def test_the_update_is_the_references(tier, sg, size, negatives):
    """A window of 1 and one word of noise leave nothing to chance."""
    random, noise = np.random.default_rng(size), 3
    inputs, outputs = _aligned_zeros(9, size), _aligned_zeros(9, size)
    inputs[:, :size], outputs[:, :size] = random.normal(0, 0.3, (2, 9, size))
    start, expected = inputs.copy(), [inputs.astype(float), outputs.astype(float)]
    sentences = [random.integers(0, 9, length).tolist() for length in (7, 1, 2, 12)]
    for words in sentences:
        for i, centre in enumerate(words):
            if window := words[max(i - 1, 0) : i] + words[i + 1 : i + 2]:
                learn_window(*expected, centre, window, [noise], 0.05, sg)

    text = [word for words in sentences for word in [*words, -1]]
    native.train_words(
        inputs, outputs, text, np.ones(9), [noise], 1, negatives, sg, 0.05, 0.05, 0, tier, 1
    )
    assert np.abs(inputs - start).max() > 0.02
    np.testing.assert_allclose([inputs, outputs], expected, atol=5e-4)


def test_noise_follows_the_counts_to_the_power_of_three_quarters():
    drawn = np.bincount(_noise_table(np.array([10_000, 81, 16, 1])))
    np.testing.assert_allclose(drawn / drawn.sum(), np.array([1000, 27, 8, 1]) / 1036, rtol=0.02)


@pytest.mark.parametrize(
    "model",
    [
        small(),
        small(sg=False),
        small(negative=15, n_jobs=2),
        small(sample=0.01),
        CooccurrenceEmbedding(3),
    ],
    ids=repr,
)
def test_words_of_one_topic_come_together(model):
    vectors = model.fit(SENTENCES).vectors_
    for word, nearest in zip(
        vectors, vectors.most_similar_many(vectors.words, topn=7), strict=True
    ):
        assert {each[0] for each, _ in nearest} == {word[0]}


def test_every_form_of_a_corpus_gives_the_same_vectors(tmp_path):
    lines = [" ".join(words) for words in SENTENCES]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    (tmp_path / "b.txt.gz").write_bytes(
        gzip.compress("\n".join(lines).replace(" ", " \t").encode())
    )
    (tmp_path / "c.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    (tmp_path / "d.txt").write_text("\n".join(lines).replace(" ", "\u00a0"), "utf-8")
    expected = CooccurrenceEmbedding(12).fit(SENTENCES).vectors_
    for corpus in [lines, iter(SENTENCES), *tmp_path.iterdir()]:
        vectors = CooccurrenceEmbedding(12).fit(corpus).vectors_
        assert vectors.words == expected.words
        np.testing.assert_array_equal(vectors.matrix, expected.matrix)


def test_a_seed_repeats_on_one_thread():
    first, again, other = (small(random_state=seed).fit(SENTENCES).vectors_ for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.matrix, again.matrix)
    assert not np.array_equal(first.matrix, other.matrix)


def test_the_vocabulary_is_by_count_and_progress_is_told():
    counts, done = Counter(word for words in SENTENCES for word in words), []
    vectors = small(min_count=375).fit(SENTENCES, progress=done.append).vectors_
    assert vectors.words == [word for word, count in counts.most_common() if count >= 375]
    assert done[-1] == 2 * 900 * 11


@pytest.mark.parametrize("model", [small(), CooccurrenceEmbedding(3)], ids=repr)
def test_the_old_vectors_stay_until_a_fit_succeeds(model):
    with pytest.raises(NotFittedError):
        _ = model.vectors_
    old = model.fit(SENTENCES).vectors_

    def interrupt(_):
        assert model.vectors_ is old
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.fit(["x y"] * 9, progress=interrupt)
    assert copy.copy(model).fit(["x y"] * 9).vectors_.words == ["x", "y"]
    assert model.vectors_ is old


def test_a_tokenizer_may_keep_spaces_in_words():
    model = small(tokenizer=lambda line: line.lower().split(","))
    assert model.fit(["Ice cream,tea", "tea,,cake"]).vectors_.words == ["tea", "ice cream", "cake"]


def test_cooccurrence_factors_the_positive_information():
    sentences = SENTENCES[:30]
    vectors = CooccurrenceEmbedding(4, window=2, min_count=1).fit(sentences).vectors_
    counts = np.zeros((24, 24))
    for rows in ([vectors.words.index(word) for word in words] for words in sentences):
        for gap in (1, 2):
            np.add.at(counts, (rows[:-gap], rows[gap:]), 1)
    counts += counts.T
    contexts = counts.sum(axis=0) ** 0.75
    lift = counts / counts.sum(axis=1, keepdims=True) / (contexts / contexts.sum())
    left, strengths, _ = np.linalg.svd(np.log(lift.clip(1)))
    expected = left[:, :4] * strengths[:4] @ left[:, :4].T
    np.testing.assert_allclose(vectors.matrix @ vectors.matrix.T, expected, atol=1e-3)


def test_phrases():
    sentences = [*SENTENCES, *([f"a{i % 8}", "new", "york", f"b{i % 7}"] for i in range(40))]
    vectors = small(phrases=True, min_count=5).fit([*sentences, *[["new"], ["york"]] * 5]).vectors_
    assert [word for word in vectors if "_" in word] == ["new_york"]
    assert {"new", "york"} <= set(vectors)
    np.testing.assert_array_equal(vectors.embed(["New York!"])[0], vectors["new_york"])


def test_chinese_is_segmented(tmp_path):
    (tmp_path / "zh.txt").write_text("\n".join(CHINESE), "gbk")
    for corpus in (CHINESE, tmp_path / "zh.txt"):
        vectors = small().fit(corpus, encoding="gbk").vectors_
        assert {"北京", "学习", "我们"} <= set(vectors)
        assert all(word.isalnum() for word in vectors)
    assert vectors.text_similarity("北京大学学习", "学习") > 0


@pytest.mark.parametrize("repeats", [1, 5000])
def test_chinese_among_other_languages(repeats):
    others = ["café", "привет", "don't", "end."]
    words = set(small().fit([" ".join(others)] * repeats + CHINESE).vectors_)
    assert {*others, "北京", "学习"} <= words
    assert max(map(len, words)) == len("привет")


def test_chinese_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    with pytest.raises(ImportError, match=r"Chinese.*zh"):
        small().fit(CHINESE)
    assert "北京" in small().fit(["我们 喜欢 北京"]).vectors_


def test_real_chinese(data_folder):
    vectors = Word2Vec(8).fit(data_folder / "words" / "chinese-sentences.txt").vectors_
    assert vectors.words[0] == "的"
    assert len(vectors) > 400


def test_memory_follows_the_vocabulary(tmp_path):
    text, peaks = "".join(" ".join(words) + "\n" for words in SENTENCES), []
    for repeats in (800, 2400):
        (tmp_path / "corpus.txt").write_text(text * repeats)
        tracemalloc.start()
        Word2Vec(8, epochs=1).fit(tmp_path / "corpus.txt")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.parametrize(
    ("options", "corpus", "message"),
    [
        ({}, [], "fewer than 2"),
        ({"min_count": 9}, ["a b c"], "min_count=9"),
        ({}, ["just", "single", "words"], "pass sentences"),
        ({}, [[1, 2]], "list of strings"),
        ({}, [None], "list of strings"),
        ({}, ["a b", float("nan")], "sentence 1"),
        ({}, pl.DataFrame({"text": ["a b", "c d"]}), "column of text"),
        ({}, "a b\nc d", "splitlines"),
        ({}, "corpus.txt.bz2", "unpack"),
        ({"tokenizer": str.lower}, ["a b"], "tokenizer returns must be a list"),
        ({"window": 0}, SENTENCES, "window"),
        ({"alpha": 10, "epochs": 20}, SENTENCES, "diverged"),
        ({"tokenizer": "jieba"}, SENTENCES, "tokenizer"),
    ],
)
def test_bad_input(options, corpus, message):
    with pytest.raises((ValueError, TypeError), match=message):
        small(**options).fit(corpus)
