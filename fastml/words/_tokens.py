"""From text to words: by spaces or, for Chinese that has none, by rjieba."""

import re
import unicodedata
from collections.abc import Container
from functools import cache
from itertools import groupby

from fastml._base.extras import import_extra

_HAN_RUN = re.compile("([\u3400-\u9fff\uf900-\ufaff]+)")
_POSSESSIVE = re.compile("['\u2019][sS]$")
# Segmented Chinese has under two characters to a word, and no word is as long as a clause.
_MAX_HAN_PER_WORD, _CLAUSE_LENGTH = 3, 12


def is_unsegmented(text: str) -> bool:
    """Whether the text has Chinese without spaces, beyond a few names in another language."""
    if text.isascii() or not _HAN_RUN.search(text):
        return False
    tokens = text.split()
    lengths = (sum(map(len, _HAN_RUN.findall(token))) for token in tokens if not token.isascii())
    counts = list(filter(None, lengths))
    is_notable = max(counts) >= _CLAUSE_LENGTH or sum(counts) > len(tokens) / 20
    return is_notable and sum(counts) > _MAX_HAN_PER_WORD * len(counts)


def segmented(text: str) -> list[str]:
    """Split at spaces. A token with Chinese in it is also segmented, and loses punctuation."""
    return [
        word
        for token in text.split()
        for word in (_pieces(token) if _HAN_RUN.search(token) else [token])
    ]


def known_words(text: str, vocabulary: Container[str]) -> list[str]:
    """The text's words and phrases that have a vector, if need be without capitals or marks."""

    def spelling(token: str) -> str | None:
        return next((each for each in (token, token.lower()) if each in vocabulary), None)

    def parts(token: str) -> list[str]:
        if spelling(token):
            return [token]
        bare = token.strip("".join(each for each in token if not _is_letter(each)))
        return [bare] if spelling(bare) else _pieces(_POSSESSIVE.sub("", bare))

    tokens, words, i = [part for token in text.split() for part in parts(token)], [], 0
    while i < len(tokens):
        phrase = i + 1 < len(tokens) and spelling(f"{tokens[i]}_{tokens[i + 1]}")
        words.append(phrase or spelling(tokens[i]))
        i += 2 if phrase else 1
    return [word for word in words if word]


def _pieces(token: str) -> list[str]:
    """A token's Chinese words, and its other runs of letters."""
    pieces: list[str] = []
    for i, part in enumerate(_HAN_RUN.split(token)):
        runs = ("".join(run) for is_word, run in groupby(part, _is_letter) if is_word)
        pieces += _cut(part) if i % 2 else runs
    return pieces


@cache
def _is_letter(character: str) -> bool:
    """Whether it is a letter, a digit or a combining mark."""
    return unicodedata.category(character)[0] in "LMN"


def _cut(chinese: str) -> list[str]:
    try:
        return list(import_extra("rjieba", "zh").cut(chinese))
    except ImportError as error:
        raise ImportError(
            f"The text has Chinese with no spaces between its words. {error}"
        ) from None
