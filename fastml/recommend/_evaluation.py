"""Cross-validation of a tag recommender."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_count, seed_of
from fastml._base.types import Array, Data
from fastml.recommend._ids import Ids
from fastml.recommend._sparse import Sparse


@dataclass(frozen=True)
class Scores:
    """What `TagRecommender.evaluate` found.

    Each is a mean over the folds, for the users who have held-out items and also others.

    Attributes
    ----------
    precision : float
        The share of the recommended items that were held out.
    recall : float
        The share of the held-out items that were recommended.
    coverage : float
        The share of the training items that anyone was recommended.
    diversity : float
        1 less the mean cosine of the tag counts of two items in one list.
    popularity : float
        The mean number of users of a recommended item.

    Examples
    --------
    >>> from fastml import TagRecommender
    >>> users, items = [*"aaabbbccc"], [*"xyz"] * 3
    >>> TagRecommender().evaluate(users, items, ["tag"] * 9, folds=9).recall
    1.0
    """

    precision: float
    recall: float
    coverage: float
    diversity: float
    popularity: float


def cross_validate(
    make_model: Callable[[], Any],
    users: Data,
    items: Data,
    tags: Data,
    n: int,
    folds: int,
    random_state: Any,
) -> Scores:
    (_, u), (item_ids, i), (_, b) = map(
        Ids.encode, (users, items, tags), ("user", "item", "tag"), strict=True
    )
    make_model().fit(u, i, b)  # for its checks
    pairs, pair_of = np.unique(u.astype(np.int64) << 32 | i, return_inverse=True)
    if check_count("folds", folds, 2) > len(pairs):
        raise ValueError(f"folds = {folds} is more than the {len(pairs)} pairs of user and item")
    fold_of = np.random.default_rng(seed_of(random_state)).permutation(len(pairs)) % folds

    figures = []
    for fold in range(folds):
        is_kept = fold_of[pair_of] != fold
        held_out = pairs[(fold_of == fold) & np.isin(pairs >> 32, u[is_kept])]
        asked = np.unique(held_out >> 32)
        lists = make_model().fit(u[is_kept], i[is_kept], b[is_kept]).recommend_many(asked, n)
        lists = [np.array([item for item, _ in each], np.int64) for each in lists]
        if not any(map(len, lists)):
            continue
        offered = np.concatenate(lists)
        hits = np.isin(np.repeat(asked, list(map(len, lists))) << 32 | offered, held_out).sum()
        item_users = np.bincount(pairs[fold_of != fold].astype(np.int32))
        item_tags = Sparse.counting(i[is_kept], b[is_kept], len(item_ids)).with_unit_rows()
        spreads = [_diversity(item_tags, each) for each in lists if len(each) > 1]
        coverage = len(np.unique(offered)) / np.count_nonzero(item_users)
        figures.append(
            [
                hits / len(offered),
                hits / len(held_out),
                coverage,
                np.mean(spreads or 0),
                item_users[offered].mean(),
            ]
        )
    if not figures:
        raise ValueError("no fold has anything to recommend: there are too few triples")
    return Scores(*np.mean(figures, axis=0).tolist())


def _diversity(unit_items: Sparse, items: Array) -> float:
    """The squared length of a sum of unit vectors is their number plus all their cosines."""
    some, count = unit_items.take(items), len(items)
    total = np.bincount(np.unique(some.columns, return_inverse=True)[1], some.values)
    return float(1 - (total @ total - count) / (count * (count - 1)))
