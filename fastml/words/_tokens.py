"""From text to words: by spaces or, for Chinese that has none, by rjieba."""

import re
from collections.abc import Container

from fastml._base.extras import import_extra

_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff]")
_WORD = re.compile(r"\w+(?:['-]\w+)*")
# Segmented Chinese has under two characters to a word.
_MOST_HAN_A_WORD = 3


def is_unsegmented(text: str) -> bool:
    if text.isascii():
        return False
    tokens = text.split()
    counts = [
        count for token in tokens[:: len(tokens) // 5000 + 1] if (count := len(_HAN.findall(token)))
    ]
    return (
        sum(counts) > _MOST_HAN_A_WORD * len(counts) and sum(counts) > min(len(tokens), 5000) / 20
    )


def segmented(text: str) -> list[str]:
    """Without spaces and punctuation."""
    try:
        rjieba = import_extra("rjieba", "zh")
    except ImportError as error:
        raise ImportError(
            f"The text is Chinese with no spaces between its words. {error}"
        ) from None
    return [token for token in rjieba.cut(text) if any(map(str.isalnum, token))]


def known_words(text: str, vocabulary: Container[str]) -> list[str]:
    """The text's words and phrases that have a vector, if need be without capitals or marks."""

    def spelling(token: str) -> str | None:
        return next((each for each in (token, token.lower()) if each in vocabulary), None)

    tokens: list[str] = []
    for token in text.split():
        tokens += (
            [token]
            if spelling(token)
            else segmented(token)
            if _HAN.search(token)
            else _WORD.findall(token)
        )
    words, i = [], 0
    while i < len(tokens):
        phrase = i + 1 < len(tokens) and spelling(f"{tokens[i]}_{tokens[i + 1]}")
        words.append(phrase or spelling(tokens[i]))
        i += 2 if phrase else 1
    return [word for word in words if word]
