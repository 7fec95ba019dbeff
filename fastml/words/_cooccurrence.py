"""Word vectors by counting: positive pointwise mutual information, reduced by SVD."""

from typing import Any

import numpy as np

from fastml._base.estimator.parameters import seed_of
from fastml._base.extras import import_extra
from fastml._base.progress import Progress, reporting
from fastml._base.types import Array
from fastml.words._corpus import END, Tokenizer
from fastml.words._embedding import Embedding, RankedCorpus, documented

_CONTEXT_POWER = 0.75


@documented
class CooccurrenceEmbedding(Embedding):
    """Learns vectors from how much more often than chance words occur near each other.

    It needs SciPy, and memory for each pair of words that share a window.

    Parameters
    ----------
    {vector_size}
    window : int, default=5
        Each word sees this many words on either side.
    {min_count}
    {phrases}
    {tokenizer}
    random_state : int, Generator, RandomState or None, default=None
        Seeds the starting vector of the SVD. None means 0.

    Attributes
    ----------
    {vectors_}

    Examples
    --------
    >>> sentences = ["tea milk cup", "brick wall stone"] * 200
    >>> vectors = CooccurrenceEmbedding(2).fit(sentences).vectors_
    >>> vectors.most_similar(["tea", "milk"])[0][0]
    'cup'
    """

    def __init__(
        self,
        vector_size: int = 100,
        *,
        window: int = 5,
        min_count: int = 5,
        phrases: bool = False,
        tokenizer: Tokenizer = None,
        random_state: Any = None,
    ) -> None:
        self._store(locals())

    def _learn(self, text: RankedCorpus, progress: Progress) -> Array:
        information, size = _positive_information(self._count(text, progress)), self.vector_size
        if information.shape[0] <= 2 * size + 1 or not information.nnz:
            left, strengths, _ = np.linalg.svd(information.toarray())
        else:
            svds = import_extra("scipy.sparse.linalg", "scipy").svds
            start = np.random.default_rng(seed_of(self.random_state)).normal(
                size=information.shape[0]
            )
            left, strengths, _ = svds(
                information, size, v0=start.astype(np.float32), return_singular_vectors="u"
            )
        strongest = np.argsort(-strengths, kind="stable")[:size]
        vectors = (left[:, strongest] * np.sqrt(strengths[strongest])).astype(np.float32)
        return np.pad(vectors, [(0, 0), (0, size - len(strongest))])

    def _count(self, text: RankedCorpus, progress: Progress) -> Any:
        """How often each two words share a window."""
        sparse, shape, done = import_extra("scipy.sparse", "scipy"), (len(text.counts),) * 2, 0
        # Only partial sums of similar size are merged, so each count is copied few times.
        sums: list[Any] = []
        with reporting(progress, "words") as report:
            for block, length in text.blocks():
                sentences = np.where(
                    block == END, -1 - np.arange(len(block)), np.cumsum(block == END)
                )
                for gap in range(1, min(self.window, len(block) - 1) + 1):
                    at = np.flatnonzero(sentences[:-gap] == sentences[gap:])
                    counts = sparse.csr_array(
                        (np.ones(len(at)), (block[at], block[at + gap])), shape
                    )
                    while sums and sums[-1].nnz <= 2 * counts.nnz:
                        counts = counts + sums.pop()
                    sums.append(counts)
                done += length
                report(length, done / len(text.corpus))
        following = sum(sums[1:], sums[0])
        return following + following.T


def _positive_information(counts: Any) -> Any:
    """Positive pointwise mutual information (PPMI), with smoothed context counts."""
    totals, pairs = counts.sum(axis=1), counts.tocoo()
    contexts = totals**_CONTEXT_POWER / np.sum(totals**_CONTEXT_POWER)
    pairs.data = (
        np.log(pairs.data / totals[pairs.row] / contexts[pairs.col]).clip(0).astype(np.float32)
    )
    pairs.eliminate_zeros()
    return pairs.tocsr()
