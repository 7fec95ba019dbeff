"""Words and sentences as the arrays that the kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastml._base.types import Array
from fastml.text._characters import Alphabet


class Corpus(NamedTuple):
    """`words` are spans of the characters, and `sentences` are spans of the words."""

    characters: Array
    words: Array
    sentences: Array

    def respelt(self, forms: dict[int, str], alphabet: Alphabet) -> Corpus:
        """With these words spelt in new characters, after the text's own."""
        if not forms:
            return self
        words = self.words.copy()
        words[list(forms)] = len(self.characters) + spans_of(list(map(len, forms.values())))
        characters = np.concatenate([self.characters, alphabet.encode("".join(forms.values()))])
        return Corpus(characters, words, self.sentences)


def spans_of(lengths: Sequence[int] | Array, gap: int = 0) -> Array:
    """The spans of things of these lengths, laid end to end with `gap` between them."""
    spans = np.empty((len(lengths), 2), np.int64)
    spans[:, 0] = lengths
    spans[:, 1] = np.cumsum(spans[:, 0] + gap) - gap
    spans[:, 0] = spans[:, 1] - spans[:, 0]
    return spans
