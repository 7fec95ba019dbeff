"""The popular items of each user's tags."""

from collections.abc import Hashable, Iterator
from functools import cached_property, partial
from types import ModuleType
from typing import Any, Self

import numpy as np

from fastml._base.estimator.model import Model
from fastml._base.estimator.parameters import check_choice, check_count, check_number
from fastml._base.persistence.fields import State
from fastml._base.runtime import map_on_threads
from fastml._base.types import Array, Data
from fastml._kernels import tag_scores
from fastml.recommend._evaluation import Scores, cross_validate
from fastml.recommend._ids import Ids, as_list
from fastml.recommend._ranking import Ranking
from fastml.recommend._similar import SimilarTags
from fastml.recommend._sparse import Sparse

Scored = list[tuple[Any, float]]

_USERS_AT_ONCE, _FEW_TRIPLES = 256, 20_000


class TagRecommender(Model):
    """Recommends the items that were most often given the tags that a user uses.

    Parameters
    ----------
    weighting : {"count", "tfidf", "tfidf++"}, default="tfidf"
        "count" sums, over the tags, how often the user used the tag times how often the item got
        it. "tfidf" divides each term by ln(1 + the tag's users), and "tfidf++" also by
        ln(1 + the item's users).
    expand_tags : int, default=0
        A user with fewer tags than this also gets the most similar ones, up to this many in all.
    n_jobs : int, optional

    Examples
    --------
    >>> users, items, tags = ["ann", "bo", "bo"], ["Up", "Up", "Cars"], ["pixar"] * 3
    >>> model = TagRecommender("count").fit(users, items, tags)
    >>> model.recommend("ann")
    [('Cars', 1.0)]
    """

    _kernels: ModuleType = tag_scores

    def __init__(
        self, weighting: str = "tfidf", *, expand_tags: int = 0, n_jobs: int | None = None
    ) -> None:
        self.weighting, self.expand_tags, self.n_jobs = weighting, expand_tags, n_jobs

    def fit(self, users: Data, items: Data, tags: Data) -> Self:
        """Learn from triples, given as three sequences of ids of any hashable type."""
        self._check_parameters()
        (user_ids, u), (item_ids, i), (tag_ids, b) = map(
            Ids.encode, (users, items, tags), ("user", "item", "tag")
        )
        if not 0 < len(u) == len(i) == len(b):
            raise ValueError(
                f"there are {len(u)} users, {len(i)} items and {len(b)} tags, "
                "but each triple needs one of each"
            )
        pairs = [(u, b, len(user_ids)), (u, i, len(user_ids)), (b, i, len(tag_ids))]
        n_jobs = self.n_jobs if len(u) > _FEW_TRIPLES else 1
        counts = map_on_threads(lambda pair: Sparse.counting(*pair), pairs, n_jobs)
        self._adopt(user_ids, item_ids, tag_ids, *counts)
        return self

    def recommend(self, user: Hashable, n: int = 10, exclude_seen: bool = True) -> Scored:
        """Up to n (item, score) pairs, best first. Of equal scores, the item seen first wins.

        An unknown user gets the items with the most users, scored by that number.
        """
        return self.recommend_many([user], n, exclude_seen)[0]

    def recommend_many(self, users: Data, n: int = 10, exclude_seen: bool = True) -> list[Scored]:
        """`recommend` for each user, on all cores."""
        self._check_fitted()
        n = min(check_count("n", n), len(self._items))
        numbers = np.array([self._users.number_of(user) for user in as_list(users)], np.int64)
        known = self._best_items(numbers[numbers >= 0], n, exclude_seen)
        return [next(known) if number >= 0 else self._popular[:n] for number in numbers.tolist()]

    def explain(self, user: Hashable, item: Hashable) -> Scored:
        """The (tag, share) pairs that add up to the item's score for the user, largest first."""
        self._check_fitted()
        who, what = self._users.number_of(user), self._items.number_of(item)
        if who < 0 or what < 0:
            raise KeyError(
                f"the user {user!r} is unknown" if who < 0 else f"the item {item!r} is unknown"
            )
        (_, tags, weights), (its_tags, counts) = (
            self._profiles(np.array([who])),
            self._item_tags.row(what),
        )
        shared, mine, its = np.intersect1d(tags, its_tags, return_indices=True)
        return self._tags.best(
            shared, weights[mine] * counts[its] * self._ranking.factors[what], None
        )

    def suggest_tags(
        self, user: Hashable, item: Hashable, n: int = 10, alpha: float = 0.5
    ) -> Scored:
        """Tags for the user to give the item: a blend of the user's and, by `alpha`, the item's.

        Either may be unknown. If both are, the tags with the most users are suggested.
        """
        self._check_fitted()
        alpha, scores = check_number("alpha", alpha, 0, 1), np.zeros(len(self._tags))
        who, what = self._users.number_of(user), self._items.number_of(item)
        for matrix, row, share in [
            (self._user_tags, who, 1 - alpha),
            (self._item_tags, what, alpha),
        ]:
            if row >= 0:
                tags, counts = matrix.row(row)
                scores[tags] += share * counts / counts.max()
        if who < 0 and what < 0:
            scores = self._tag_users / self._tag_users.max()
        tags = np.flatnonzero(scores)
        return self._tags.best(tags, scores[tags], check_count("n", n))

    def evaluate(
        self,
        users: Data,
        items: Data,
        tags: Data,
        n: int = 10,
        folds: int = 10,
        random_state: Any = None,
    ) -> Scores:
        """Cross-validate these parameters on the triples. The model itself is left as it is.

        All the tags that one user gave one item fall in one fold.
        """
        return cross_validate(
            partial(type(self), **self.get_params()), users, items, tags, n, folds, random_state
        )

    @property
    def users_(self) -> list[Any]:
        """The users, in the order that they were first seen."""
        self._check_fitted()
        return [
            self._users.values[number] for number in np.argsort(self._users.first_seen).tolist()
        ]

    def __sklearn_is_fitted__(self) -> bool:
        return "_ranking" in vars(self)

    def _check_parameters(self) -> None:
        check_choice("weighting", self.weighting, ("count", "tfidf", "tfidf++"))
        check_count("expand_tags", self.expand_tags, 0)

    def _adopt(
        self,
        users: Ids,
        items: Ids,
        tags: Ids,
        user_tags: Sparse,
        user_items: Sparse,
        tag_items: Sparse,
    ) -> None:
        for derived in ("_popular", "_item_tags", "_similar_tags"):
            vars(self).pop(derived, None)
        self._users, self._items, self._tags = users, items, tags
        self._user_tags, self._user_items = user_tags, user_items
        self._tag_users = np.bincount(user_tags.columns, minlength=len(tags)).clip(1)
        self._item_users = np.bincount(user_items.columns, minlength=len(items)).clip(1)
        self._fitted_weighting = self.weighting
        self._tag_factors = (
            np.ones(len(tags)) if self.weighting == "count" else 1 / np.log1p(self._tag_users)
        )
        factors = (
            1 / np.log1p(self._item_users) if self.weighting == "tfidf++" else np.ones(len(items))
        )
        self._ranking = Ranking.of(tag_items, factors, items.first_seen)

    def _plain_parameters(self) -> State:
        return super()._plain_parameters() | {"weighting": self._fitted_weighting}

    def _state(self) -> State:
        ids = {"users": self._users, "items": self._items, "tags": self._tags}
        counts = {
            "user_tags": self._user_tags,
            "user_items": self._user_items,
            "tag_items": self._ranking.lists,
        }
        return {name: each.state() for name, each in ids.items()} | {
            name: each._asdict() for name, each in counts.items()
        }

    def _restore(self, state: State) -> None:
        self._check_parameters()
        users, items, tags = (Ids.restored(state[name]) for name in ("users", "items", "tags"))
        shapes = {
            "user_tags": (users, tags),
            "user_items": (users, items),
            "tag_items": (tags, items),
        }
        self._adopt(
            users,
            items,
            tags,
            *(Sparse.restored(state[name], *map(len, shape)) for name, shape in shapes.items()),
        )

    def _best_items(self, users: Array, n: int, exclude_seen: bool) -> Iterator[Scored]:
        def of_batch(batch: Array) -> Any:
            seen = self._user_items.take(batch)
            seen = seen if exclude_seen else seen._replace(starts=0 * seen.starts)
            return self._kernels.best_targets(self._profiles(batch), seen, self._ranking, n)

        batches = [users[i : i + _USERS_AT_ONCE] for i in range(0, len(users), _USERS_AT_ONCE)]
        for items, scores in map_on_threads(of_batch, batches, self.n_jobs):
            counts = (items >= 0).sum(axis=1).tolist()
            for row, row_scores, count in zip(items, scores, counts, strict=True):
                yield self._items.pairs(row[:count], row_scores[:count])

    def _profiles(self, users: Array) -> Sparse:
        """The weight of each tag for each user."""
        tags, most = self._user_tags.take(users), check_count("expand_tags", self.expand_tags, 0)
        if most:
            expanded = self._similar_tags.expanded
            tags = Sparse.of_rows([expanded(*tags.row(i), most) for i in range(len(users))])
        return tags._replace(values=tags.values * self._tag_factors[tags.columns])

    @cached_property
    def _popular(self) -> Scored:
        return self._items.best(np.arange(len(self._items)), self._item_users.astype(float), None)

    @cached_property
    def _item_tags(self) -> Sparse:
        return self._ranking.lists.transposed(len(self._items))

    @cached_property
    def _similar_tags(self) -> SimilarTags:
        return SimilarTags(self._ranking.lists, len(self._items), self._tags, self._kernels)
