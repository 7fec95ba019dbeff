"""Mikolov's word2vec, with negative sampling."""

from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_count, check_number, seed_of
from fastml._base.progress import Progress, reporting
from fastml._base.runtime import thread_count, tier
from fastml._base.types import Array
from fastml._kernels import native
from fastml.words._corpus import Tokenizer
from fastml.words._embedding import Embedding, RankedCorpus, documented

_STEADY_SHARE, _LAST_RATE = 1 / 3, 1e-4
_NOISE_POWER, _NOISE_ENTRIES_PER_WORD = 0.75, 16


@documented
class Word2Vec(Embedding):
    """Learns vectors that predict which words occur near each other.

    Parameters
    ----------
    {vector_size}
    window : int, default=5
        Each word sees a random number of words, up to this many, on either side.
    negative : int, default=5
        The number of random words that each window learns not to predict.
    sg : bool, default=True
        Use skip-gram, or else CBOW.
    epochs : int, default=5
        The number of passes over the corpus.
    {min_count}
    sample : float, default=1e-4
        Words above about this share of the corpus are often skipped. 0 skips none, which suits a
        corpus of a few thousand words.
    alpha : float, default=0.05
        The learning rate. After a third of the training, it falls evenly to 0.0001.
    {phrases}
    {tokenizer}
    random_state : int, Generator, RandomState or None, default=None
        Seeds the training. None means 0. A fit repeats only with `n_jobs=1`, on one machine.
    n_jobs : int or None, default=None
        The number of threads. None and -1 mean every usable core, -2 all but one, and so on.

    Attributes
    ----------
    {vectors_}

    Examples
    --------
    >>> sentences = ["tea milk cup", "brick wall stone"] * 200
    >>> vectors = Word2Vec(20, sample=0, n_jobs=1).fit(sentences).vectors_
    >>> vectors.most_similar(["tea", "milk"])[0][0]
    'cup'
    """

    negative: int
    sg: bool
    epochs: int
    sample: float
    alpha: float
    n_jobs: int | None

    def __init__(
        self,
        vector_size: int = 100,
        *,
        window: int = 5,
        negative: int = 5,
        sg: bool = True,
        epochs: int = 5,
        min_count: int = 5,
        sample: float = 1e-4,
        alpha: float = 0.05,
        phrases: bool = False,
        tokenizer: Tokenizer = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("negative", check_count("negative", self.negative), 1, 1000)
        check_count("epochs", self.epochs)
        check_number("sample", self.sample, 0, 1)
        check_number("alpha", self.alpha, 1e-9, 10)

    def _learn(self, text: RankedCorpus, progress: Progress) -> Array:
        random, size = np.random.default_rng(seed_of(self.random_state)), self.vector_size
        inputs, outputs = (_aligned_zeros(len(text.counts), size) for _ in range(2))
        inputs[:, :size] = (2 * random.random((len(inputs), size), np.float32) - 1) / size
        rarity = self.sample * text.counts.sum() / text.counts
        keep = np.where(self.sample, np.sqrt(rarity) + rarity, 1).astype(np.float32)
        noise = _noise_table(text.counts)

        done, total = 0, self.epochs * len(text.corpus)
        schedule = [_STEADY_SHARE * total, total], [self.alpha, min(self.alpha, _LAST_RATE)]
        settings = self.window, self.negative, bool(self.sg)
        with reporting(progress, "words") as report:
            for _ in range(self.epochs):
                for block, length in text.blocks(random):
                    first_rate, last_rate = np.interp([done, done + length], *schedule)
                    seed, threads = int(random.integers(2**63)), thread_count(self.n_jobs)
                    native.train_words(
                        inputs,
                        outputs,
                        block,
                        keep,
                        noise,
                        *settings,
                        first_rate,
                        last_rate,
                        seed,
                        tier(),
                        threads,
                    )
                    done += length
                    report(length, done / total)
        # As in GloVe, the sum of a word's two vectors is better than either.
        inputs += outputs
        if not np.isfinite(inputs).all():
            raise ValueError(f"training diverged: alpha={self.alpha} is too high")
        return inputs[:, :size]


def _aligned_zeros(count: int, size: int) -> Array:
    """A matrix whose rows are padded and aligned to whole cache lines."""
    unit = native.ROW_FLOATS
    width = -(-size // unit) * unit
    buffer = np.zeros(count * width + unit, np.float32)
    return buffer[-buffer.ctypes.data // 4 % unit :][: count * width].reshape(count, width)


def _noise_table(counts: Array) -> Array:
    """The unigram table of negative sampling: each word, as often as it should be drawn."""
    edges = np.cumsum(counts**_NOISE_POWER)
    edges *= max(_NOISE_ENTRIES_PER_WORD * len(counts), 2**16) / edges[-1]
    return np.repeat(
        np.arange(len(counts), dtype=np.int32), np.diff(edges.round(), prepend=0).astype(int)
    )
