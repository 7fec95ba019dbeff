"""What the learners of word vectors share: the corpus, its vocabulary and the result."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fastml._base.estimator.docstrings import with_entries
from fastml._base.estimator.model import Model
from fastml._base.estimator.parameters import check_count, check_number
from fastml._base.persistence.fields import State
from fastml._base.progress import Progress
from fastml._base.types import Array, RowNumbers
from fastml.words._corpus import END, Corpus, Text, Tokenizer
from fastml.words._phrases import join_phrases
from fastml.words._vectors import WordVectors

_RARE = -2

documented = with_entries(
    {
        "vector_size": """
            vector_size : int, default=100
                The number of values in each word's vector.
            """,
        "min_count": """
            min_count : int, default=5
                Words that occur less often are left out.
            """,
        "phrases": """
            phrases : bool, default=False
                First join pairs that occur together far more often than by chance, as in new_york.
            """,
        "tokenizer": """
            tokenizer : callable or None, default=None
                A function from a line to its words. None splits at spaces, and segments Chinese.
            """,
        "vectors_": """
            vectors_ : WordVectors
                The learnt vectors, with the commonest word first.
            """,
    }
)


@dataclass
class RankedCorpus:
    """Words are numbered from the commonest, and rare ones are left out."""

    corpus: Corpus
    ranks: Array  # each word's rank by its number, and then END, which index -1 finds
    counts: RowNumbers

    def blocks(self, random: np.random.Generator | None = None) -> Iterator[tuple[Array, int]]:
        """Each block of ranks, with the length that it had before rare words were dropped."""
        for block in self.corpus.blocks(random):
            ranked = self.ranks[block]
            yield ranked[ranked != _RARE], len(block)


class Embedding(Model[WordVectors]):
    vector_size: int
    window: int
    min_count: int
    phrases: bool
    tokenizer: Tokenizer
    random_state: Any

    def fit(self, corpus: Text, *, encoding: str = "utf-8", progress: Progress = None) -> Self:
        """Learn `vectors_` from a corpus, which is read once and need not fit in memory.

        Parameters
        ----------
        corpus : str, path-like or iterable of sentences
            A text file, which may be gzipped, has a sentence on each line. In an iterable, a
            sentence is a string or a list of words.
        encoding : str, default="utf-8"
            The encoding of a file.
        progress : bool, callable or None, default=None
            True shows a bar. A callable is given the number of words done.

        Returns
        -------
        self
            The fitted model.
        """
        self._check_parameters()
        with ExitStack() as stack:
            text = stack.enter_context(Corpus())
            text.read(corpus, self.tokenizer, encoding)
            if self.phrases and text.words:
                plain, text = text, stack.enter_context(Corpus())
                join_phrases(plain, self.min_count, text)
            order = np.argsort(-text.counts, kind="stable")[: np.sum(text.counts >= self.min_count)]
            if len(order) < 2:
                raise ValueError(
                    f"fewer than 2 of the corpus's {len(text.words):,} different words occur "
                    f"min_count={self.min_count} times"
                )
            ranks = np.append(np.full(len(text.counts), _RARE, np.int32), np.int32(END))
            ranks[order] = np.arange(len(order))
            ranked = RankedCorpus(text, ranks, text.counts[order])
            if not any(((b[1:] != END) & (b[:-1] != END)).any() for b, _ in ranked.blocks()):
                raise ValueError(
                    "no sentence has two words: pass sentences, and not a list of words"
                )
            matrix = self._learn(ranked, progress)
        self._fitted = WordVectors([text.words[number] for number in order], matrix)
        return self

    @property
    def vectors_(self) -> WordVectors:
        """The learnt vectors, with the commonest word first."""
        return self._snapshot()

    @abstractmethod
    def _learn(self, text: RankedCorpus, progress: Progress) -> Array: ...

    def _check_parameters(self) -> None:
        check_count("min_count", self.min_count)
        for name, limit in [("vector_size", 100_000), ("window", 10_000)]:
            check_number(name, check_count(name, getattr(self, name)), 1, limit)
        if not (self.tokenizer is None or callable(self.tokenizer)):
            raise ValueError(
                f"tokenizer must be a function from text to words, not {self.tokenizer!r}"
            )

    def _state(self, fitted: WordVectors) -> State:
        return fitted._state()

    def _restore(self, state: State) -> WordVectors:
        return WordVectors._restored({}, state)
