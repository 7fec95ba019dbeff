"""Word vectors against people's analogies and ratings of similarity."""

import math
from dataclasses import dataclass

import numpy as np

from fastml._base.types import Array, Floats
from fastml.io import FilePath, read_text
from fastml.neighbors import NearestNeighbors

# The question's three words may each have a few spellings among the nearest.
_CANDIDATES = 8


@dataclass(frozen=True)
class AnalogyScores:
    """What `WordVectors.evaluate_analogies` found.

    Attributes
    ----------
    accuracy : float
        The share of the answered analogies that were right.
    answered : int
        The number of analogies whose four words all have a vector.
    skipped : int
        The number of other analogies.
    sections : dict of str to (int, int)
        For each section, how many analogies were right and how many answered.

    Examples
    --------
    >>> scores = AnalogyScores(0.75, answered=4, skipped=1, sections={"family": (3, 4)})
    >>> {name: right / answered for name, (right, answered) in scores.sections.items()}
    {'family': 0.75}
    """

    accuracy: float
    answered: int
    skipped: int
    sections: dict[str, tuple[int, int]]


@dataclass(frozen=True)
class PairScores:
    """What `WordVectors.evaluate_pairs` found.

    Attributes
    ----------
    spearman : float
        The rank correlation of the cosines and the ratings.
    pearson : float
        Their linear correlation.
    compared : int
        The number of pairs whose words both have a vector.
    skipped : int
        The number of other pairs.

    Examples
    --------
    >>> scores = PairScores(spearman=0.7, pearson=0.6, compared=300, skipped=100)
    >>> scores.compared / (scores.compared + scores.skipped)
    0.75
    """

    spearman: float
    pearson: float
    compared: int
    skipped: int


def units(vectors: Array) -> Floats:
    """The vectors along the last axis, scaled to length 1. Zero vectors stay zero."""
    # Python's own functions take a fifth of the time for one vector.
    if vectors.ndim == 1 and 1e-300 < (length := math.hypot(*vectors.tolist())) < math.inf:
        return np.divide(vectors, length, dtype=float)
    largest = np.abs(vectors).max(axis=-1, keepdims=True).astype(float)
    scaled = vectors / np.where(largest > 0, largest, 1)
    result: Floats = scaled / np.sqrt((scaled * scaled).sum(axis=-1, keepdims=True)).clip(1)
    return result


def analogies(
    path: FilePath, words: list[str], matrix: Array, search: NearestNeighbors
) -> AnalogyScores:
    row_of, names, questions, skipped = _first_rows(words), [""], [], 0
    for number, line in enumerate(read_text(path, "utf-8").splitlines(), 1):
        if line.lstrip().startswith(":"):
            names.append(line.strip(": \t"))
        elif (asked := line.casefold().split()) and len(asked) != 4:
            raise ValueError(f"{path}, line {number}: {len(asked)} words, but an analogy has 4")
        elif asked and all(word in row_of for word in asked):
            questions.append([*map(row_of.__getitem__, asked), len(names) - 1])
        else:
            skipped += bool(asked)
    if not questions:
        raise ValueError(f"{path} has no analogy whose four words all have a vector")

    table = np.array(questions)
    a, b, c = (units(matrix[table[:, j]]) for j in range(3))
    found = search.kneighbors(b - a + c, min(_CANDIDATES, len(words)), return_distance=False)
    found = np.array([row_of[word.casefold()] for word in words])[found]
    is_new = (found[:, :, None] != table[:, None, :3]).all(axis=2)
    is_right = (found[np.arange(len(found)), is_new.argmax(axis=1)] == table[:, 3]) & is_new.any(
        axis=1
    )
    sections = {}
    for name in dict.fromkeys(names[section] for section in np.unique(table[:, 4])):
        is_in = (np.array(names) == name)[table[:, 4]]
        sections[name] = int(is_right[is_in].sum()), int(is_in.sum())
    return AnalogyScores(float(is_right.mean()), len(table), skipped, sections)


def pairs(path: FilePath, words: list[str], matrix: Array) -> PairScores:
    from fastml.io.tables import read_table

    table, row_of = read_table(path), _first_rows(words)
    if table.width < 3 or not table.dtypes[2].is_numeric() or table[:, 2].has_nulls():
        raise ValueError(f"{path} must have two words and then a number on each line")
    rated = [
        (row_of.get(str(a).casefold()), row_of.get(str(b).casefold()), rating)
        for a, b, rating in table[:, :3].iter_rows()
    ]
    known = [each for each in rated if None not in each]
    if len(known) < 2:
        raise ValueError(f"{path} has fewer than two pairs whose words both have a vector")
    firsts, seconds, ratings = map(np.array, zip(*known, strict=True))
    cosines = (units(matrix[firsts]) * units(matrix[seconds])).sum(axis=1)
    spearman, pearson = np.corrcoef(_ranks(cosines), _ranks(ratings)), np.corrcoef(cosines, ratings)
    return PairScores(
        float(spearman[0, 1]), float(pearson[0, 1]), len(known), len(rated) - len(known)
    )


def _first_rows(words: list[str]) -> dict[str, int]:
    """Each case-folded word's row. Of spellings that differ in case, the first is taken."""
    return {words[row].casefold(): row for row in reversed(range(len(words)))}


def _ranks(values: Array) -> Floats:
    """Equal values share their mean rank."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2
