"""The kernel decodes and learns as the NumPy reference does."""

import numpy as np
import pytest

from fastml._kernels import text as kernels
from fastml.reference import text as reference
from fastml.text._characters import Alphabet
from fastml.text._corpus import Corpus, spans_of
from fastml.text._dictionary import WordList

GOLDEN_RATIO, ROWS = 0x9E3779B97F4A7C15, 500
ALPHABET = Alphabet({})
DICTIONARY = WordList.of(["a", "ab", "bc"], ALPHABET).index


def random_corpus(random, lengths):
    sizes = random.integers(1, 4, sum(lengths))
    text = " ".join("".join(random.choice(list("abcD1,"), size)) for size in sizes)
    return Corpus(ALPHABET.encode(text), spans_of(sizes, 1), spans_of(lengths))


def random_table(random, n_labels, reach):
    weights = random.integers(-reach, reach + 1, (n_labels + 2 + ROWS, n_labels), dtype=np.int8)
    weights[n_labels + 1] = 0
    return weights


def random_actions(random, n_words):
    actions = []
    while len(actions) < 2 * n_words - 1:
        shifted = actions.count(0)
        legal = [0, 0] * (shifted < n_words) + [1, 2] * (2 * shifted - len(actions) > 1)
        actions.append(int(random.choice(legal)))
    return tuple(actions)


# A reach of 1 makes many ties, and one of 127 the largest sums.
@pytest.mark.parametrize("reach", [1, 127])
@pytest.mark.parametrize("n_labels", [1, 3, 4, 5, 8, 17, 70, 256])
def test_decoding(n_labels, reach):
    random = np.random.default_rng(n_labels)
    corpus = random_corpus(random, [1, 2, 7, 30])
    upos = random.integers(0, 6, n_labels, dtype=np.uint8)
    first, second, arcs, relations = (
        random_table(random, n, reach) for n in [n_labels] * 2 + [3, 2]
    )
    tables = [kernels.Table(each) for each in (first, second, arcs, relations)]
    tags, _, heads, _ = kernels.annotate(
        corpus, DICTIONARY, upos, *tables[:2], None, *tables[2:], 1
    )
    for number, (start, end) in enumerate(corpus.sentences):
        expected = np.zeros_like(tags)
        for table in first, second:
            words = kernels.Words(corpus, DICTIONARY, (expected, upos), number)
            scores = [reference.scores_of(table, f) for f in words.tagger_features(table is second)]
            expected[start:end] = reference.viterbi(table, np.array(scores))
        assert list(tags[start:end]) == list(expected[start:end])

        features = kernels.Words(corpus, DICTIONARY, (tags, upos), number).parser_features
        leaders = reference.beams(
            lambda a, f=features: reference.scores_of(arcs, f(a)), end - start
        )
        assert list(heads[start:end]) == reference.heads_of(leaders[-1][1])


def trained_by_reference(learn, n_labels, epochs, dropout, seed):
    """On one sentence, so that there is nothing to shuffle."""
    perceptron = reference.Perceptron(n_labels, ROWS)
    for step in range(epochs):
        salt = GOLDEN_RATIO
        for value in seed, step:
            salt = (salt ^ value) * GOLDEN_RATIO % 2**64
        perceptron.keeps = lambda each, s=salt >> 32 | 1: each * s % 2**32 >= dropout << 24
        learn(perceptron)
        perceptron.end_step()
    return perceptron.mean()


def assert_is_quantized(table, mean):
    scale = 127 / abs(mean).max()
    assert np.count_nonzero(table) > 50
    # Small means are dropped, and the others are kept in 64ths and then rounded.
    is_kept, is_dropped = abs(mean) > 0.32, abs(mean) < 0.28
    assert abs(table - mean * scale)[is_kept].max() <= 0.5 + scale / 32
    assert not table[is_dropped].any()


@pytest.mark.parametrize(("n_labels", "margin", "dropout"), [(4, 0, 0), (9, 30, 64), (40, 120, 32)])
def test_learning_a_sequence(n_labels, margin, dropout):
    random = np.random.default_rng(margin)
    corpus, gold = random_corpus(random, [40]), random.integers(n_labels, size=40, dtype=np.int32)
    trainer = kernels.Trainer(DICTIONARY, n_labels, ROWS, 9, margin, dropout, 1, 5, 1, bool)
    features = kernels.Words(corpus, DICTIONARY, None, 0).tagger_features(False)
    mean = trained_by_reference(
        lambda model: model.learn_sequence(features, list(gold), margin), n_labels, 9, dropout, 5
    )
    assert_is_quantized(trainer.tagger(corpus, gold, None)[0].weights(), mean)


@pytest.mark.parametrize(("seed", "dropout"), [(0, 0), (1, 72), (2, 128)])
def test_learning_a_tree(seed, dropout):
    random = np.random.default_rng(seed)
    corpus = random_corpus(random, [20])
    tags = random.integers(5, size=20, dtype=np.int32), np.arange(5, dtype=np.uint8)
    heads = reference.heads_of(random_actions(random, 20))
    features = kernels.Words(corpus, DICTIONARY, tags, 0).parser_features
    gold = earliest_actions(heads)
    mean = trained_by_reference(lambda model: model.learn_tree(features, gold), 3, 7, dropout, seed)
    trainer = kernels.Trainer(DICTIONARY, 3, ROWS, 7, 0, dropout, 1, seed, 1, bool)
    assert_is_quantized(trainer.arcs(corpus, tags, np.array(heads) - 1).weights(), mean)


def earliest_actions(heads):
    """Each arc is made as soon as its dependent is complete."""
    actions, stack = [], []
    for word in range(1, len(heads) + 1):
        stack.append(word)
        actions.append(reference.SHIFT)
        while len(stack) > 1:
            is_left = heads[stack[-2] - 1] == stack[-1]
            if not is_left and (heads[stack[-1] - 1] != stack[-2] or stack[-1] in heads[word:]):
                break
            actions.append(reference.LEFT if is_left else reference.RIGHT)
            stack.pop(-2 if is_left else -1)
    return tuple(actions)
