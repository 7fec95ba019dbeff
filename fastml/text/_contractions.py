"""Tokens that stand for words which they do not spell, as French "du" for "de" and "le"."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from fastml.text._treebank import GoldSentence

# An analysed sentence must fit the parser even if each of its tokens stands for this many words.
MAX_WORDS_IN_TOKEN = 16


def _tokens(sentence: GoldSentence) -> Iterator[tuple[str, list[str]]]:
    """Each token's text and words."""
    forms = iter(sentence.forms)
    for (start, end), words in groupby(sentence.spans):
        yield sentence.text[start:end], [next(forms) for _ in words]


def _has_contraction(sentence: GoldSentence) -> bool:
    return len(set(sentence.spans)) < len(sentence.spans)


def unspelt_forms(treebank: list[GoldSentence]) -> dict[int, str]:
    """The words of contractions, by their number in the treebank."""
    forms: dict[int, str] = {}
    first = 0
    for sentence in treebank:
        number, first = first, first + len(sentence.forms)
        for _, words in _tokens(sentence) if _has_contraction(sentence) else ():
            if len(words) > 1:
                forms.update(enumerate(words, number))
            number += len(words)
    return forms


def commonest_readings(treebank: list[GoldSentence]) -> dict[str, list[str]]:
    """The tokens whose commonest reading is words that they do not spell."""
    readings: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for sentence in treebank if any(map(_has_contraction, treebank)) else ():
        for token, words in _tokens(sentence):
            readings[token.lower()][tuple(map(str.lower, words))] += 1
    commonest = ((token, each.most_common(1)[0][0]) for token, each in readings.items())
    return {
        token: list(words) for token, words in commonest if 1 < len(words) <= MAX_WORDS_IN_TOKEN
    }
