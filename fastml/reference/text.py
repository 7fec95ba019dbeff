"""The text analyser's perceptron: Viterbi's search, the parser's beam, and their updates.

Features are hashes, which the kernels supply. A table has a row of transitions from each label, one
from the start, a blank row, and then the rows that features select.
"""

from collections.abc import Callable, Sequence

import numpy as np

from fastml._base.types import Array

type Actions = tuple[int, ...]
type Scorer = Callable[[Actions], Array]

SHIFT, LEFT, RIGHT = range(3)
BEAM_WIDTH, MAX_WEIGHT = 8, 127


def rows_of(table: Array, features: Sequence[int]) -> Array:
    first = table.shape[1] + 2
    return np.asarray(first + (np.array(features, np.int64) * (len(table) - first) >> 32))


def scores_of(table: Array, features: Sequence[int]) -> Array:
    return np.asarray(table[rows_of(table, features)].sum(axis=0, dtype=np.int64))


def viterbi(table: Array, scores: Array) -> list[int]:
    """`scores` has a row for each place. A tie goes to the lower label, from the end backwards."""
    n_labels = table.shape[1]
    transitions, start = table[:n_labels].astype(np.int64), table[n_labels]
    best = [start + scores[0]]
    for own in scores[1:]:
        best.append((best[-1][:, None] + transitions).max(axis=0) + own)
    labels = [int(best.pop().argmax())]
    while best:
        labels.append(int((best.pop() + transitions[:, labels[-1]]).argmax()))
    return labels[::-1]


def beams(score: Scorer, n_words: int) -> list[tuple[int, Actions]]:
    """After each step of arc-standard parsing, the best of the beam: its score and actions."""
    beam: list[tuple[int, Actions]] = [(0, ())]
    leaders = []
    for _ in range(2 * n_words - 1):
        successors = []
        for total, actions in beam:
            shifted, gains = actions.count(SHIFT), score(actions)
            trees = 2 * shifted - len(actions)
            legal = [SHIFT] * int(shifted < n_words) + [LEFT, RIGHT] * (trees > 1)
            successors += [(total + int(gains[action]), (*actions, action)) for action in legal]
        beam = sorted(successors, key=lambda each: -each[0])[:BEAM_WIDTH]
        leaders.append(beam[0])
    return leaders


def heads_of(actions: Actions) -> list[int]:
    """Each word's head, counted from 1. The root has 0."""
    heads: list[int] = []
    stack = []
    for action in actions:
        if action == SHIFT:
            heads.append(0)
            stack.append(len(heads))
        else:
            dependent = stack.pop(-2 if action == LEFT else -1)
            heads[dependent - 1] = stack[-1]
    return heads


class Perceptron:
    """Call `end_step` after each sentence. `keeps` says which features dropout has left it."""

    def __init__(self, n_labels: int, n_rows: int) -> None:
        self.table = np.zeros((n_labels + 2 + n_rows, n_labels), np.int64)
        self.keeps: Callable[[int], bool] = lambda _: True
        self._sums, self.steps = np.zeros_like(self.table), 0

    def end_step(self) -> None:
        self._sums += self.table
        self.steps += 1

    def mean(self) -> Array:
        return self._sums / self.steps

    def learn_sequence(self, features: list[list[int]], gold: list[int], margin: int) -> None:
        scores = np.array([scores_of(self.table, each) for each in features])
        scores[np.arange(len(gold)), gold] -= margin
        found, start = viterbi(self.table, scores), self.table.shape[1]
        for place, own in enumerate(features):
            wanted, given = (([start, *labels])[place : place + 2] for labels in (gold, found))
            if wanted[1] != given[1]:
                self._update(self._kept_rows(own), wanted[1], 1)
                self._update(self._kept_rows(own), given[1], -1)
            if wanted != given:
                self._update(wanted[:1], wanted[1], 1)
                self._update(given[:1], given[1], -1)

    def learn_tree(self, features_after: Callable[[Actions], list[int]], gold: Actions) -> None:
        """Updates up to the last step where a wrong leader is furthest ahead of the gold path."""

        def score(actions: Actions) -> Array:
            return np.asarray(self.table[self._kept_rows(features_after(actions))].sum(axis=0))

        totals = np.cumsum([score(gold[:i])[action] for i, action in enumerate(gold)])
        violations = [
            (total - totals[i], i, actions)
            for i, (total, actions) in enumerate(beams(score, gold.count(SHIFT)))
            if actions != gold[: i + 1] and total >= totals[i]
        ]
        found = max(violations)[2] if violations else ()
        for i in reversed(range(len(found))):
            if found[: i + 1] != gold[: i + 1]:
                self._update(self._kept_rows(features_after(gold[:i])), gold[i], 1)
                self._update(self._kept_rows(features_after(found[:i])), found[i], -1)

    def _kept_rows(self, features: list[int]) -> list[int]:
        return list(rows_of(self.table, list(filter(self.keeps, features))))

    def _update(self, rows: list[int], label: int, change: int) -> None:
        for row in rows:
            if abs(self.table[row, label] + change) <= MAX_WEIGHT:
                self.table[row, label] += change
