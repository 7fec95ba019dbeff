"""Joining pairs of words that occur together far more often than chance would have it."""

import numpy as np

from fastml._base.types import Array, RowNumbers
from fastml.words._corpus import END, Corpus

# A pair's count, less min_count, must be this many times what chance gives.
_MIN_LIFT = 20
# Beyond this many different pairs, the rarest are forgotten.
_MAX_PAIRS = 20_000_000


def join_phrases(corpus: Corpus, min_count: int, joined: Corpus) -> None:
    """Writes the corpus to `joined`, with such pairs as one word: new_york."""
    pairs, counts = _count_pairs(corpus, corpus.counts > min_count)
    firsts, seconds = pairs >> 32, pairs & 0xFFFFFFFF
    by_chance = corpus.counts[firsts] / corpus.counts.sum() * corpus.counts[seconds]
    is_phrase = counts - min_count > _MIN_LIFT * by_chance

    number_of = {word: number for number, word in enumerate(corpus.words)}
    spelt = [
        f"{corpus.words[a]}_{corpus.words[b]}"
        for a, b in zip(firsts[is_phrase], seconds[is_phrase], strict=True)
    ]
    numbers = np.array([number_of.setdefault(each, len(number_of)) for each in spelt], np.int32)
    phrases = np.append(pairs[is_phrase], np.iinfo(np.int64).max)
    joined.words = list(number_of)
    for block in corpus.blocks():
        keys = _keys(block)
        places = np.searchsorted(phrases, keys)
        starts = np.flatnonzero(phrases[places] == keys)
        # Of overlapping pairs, the first wins, then the third and so on.
        run_starts = np.maximum.accumulate(np.where(np.diff(starts, prepend=-2) > 1, starts, 0))
        starts, text = starts[(starts - run_starts) % 2 == 0], block.copy()
        text[starts] = numbers[places[starts]]
        joined.append(np.delete(text, starts + 1))


def _keys(block: Array) -> RowNumbers:
    """One integer for each pair of adjacent words, negative if either is END."""
    keys: RowNumbers = block[:-1].astype(np.int64) << 32 | block[1:]
    return keys


def _count_pairs(corpus: Corpus, is_common: Array) -> tuple[RowNumbers, Array]:
    pairs, counts, waiting = np.zeros(0, np.int64), np.zeros(0), list[RowNumbers]()

    def merge() -> tuple[RowNumbers, Array]:
        new = np.concatenate([pairs, *waiting])
        merged, places = np.unique(new, return_inverse=True)
        totals = np.bincount(
            places, np.pad(counts, (0, len(new) - len(pairs)), constant_values=1), len(merged)
        )
        waiting.clear()
        if len(merged) <= _MAX_PAIRS:
            return merged, totals
        is_kept = totals > np.quantile(totals, 0.5)
        return merged[is_kept], totals[is_kept]

    for block in corpus.blocks():
        is_counted = is_common[block] & (block != END)
        waiting.append(_keys(block)[is_counted[:-1] & is_counted[1:]])
        if sum(map(len, waiting)) > len(pairs):
            pairs, counts = merge()
    return merge()
