"""The popular items of each user's tags."""

from collections.abc import Hashable, Iterator
from functools import partial
from types import ModuleType
from typing import Any, Literal, Self, get_args

import numpy as np

from fastml._base.estimator.docstrings import with_entries
from fastml._base.estimator.model import Model
from fastml._base.estimator.parameters import check_choice, check_count, check_number
from fastml._base.input.alignment import aligned
from fastml._base.persistence.fields import State
from fastml._base.runtime import map_on_threads
from fastml._base.types import Array, Data, Floats
from fastml._kernels import tag_scores
from fastml.recommend._evaluation import Scores, cross_validate
from fastml.recommend._fitted import FittedTags
from fastml.recommend._ids import Scored

type Weighting = Literal["count", "tfidf", "tfidf++"]

_USERS_PER_BATCH = 256

_documented = with_entries(
    {
        "triples": """
            users : array-like of shape (n_triples,)
                Who gave each tag. Ids may be of any hashable type, and none may be missing.
            items : array-like of shape (n_triples,)
                What got each tag.
            tags : array-like of shape (n_triples,)
                The tags.
            """,
        "user": """
            user : hashable
                A user's id, in the type that was fitted or one that spells it: "11" finds 11.
            """,
        "item": """
            item : hashable
                An item's id, which is found as a user's is.
            """,
        "n": """
            n : int, default=10
                The maximum length of a list.
            """,
        "exclude_seen": """
            exclude_seen : bool, default=True
                Leave out the items that the user has tagged.
            """,
    }
)


class TagRecommender(Model[FittedTags]):
    """Recommends the items that were most often given the tags that a user uses.

    Parameters
    ----------
    weighting : {"count", "tfidf", "tfidf++"}, default="tfidf"
        "count" sums, over the tags, how often the user used the tag times how often the item got
        it. "tfidf" divides each term by ln(1 + the tag's users), and "tfidf++" also by
        ln(1 + the item's users).
    expand_tags : int, default=0
        A user with fewer tags than this also gets the most similar ones, up to this many in all.
        It may be changed after `fit`.
    n_jobs : int or None, default=None
        The number of threads. None and -1 mean every usable core, -2 all but one, and so on.

    Attributes
    ----------
    users_ : list
        The users, in the order that they were first seen.

    Examples
    --------
    >>> users, items, tags = ["ann", "bo", "bo"], ["Up", "Up", "Cars"], ["pixar"] * 3
    >>> model = TagRecommender("count").fit(users, items, tags)
    >>> model.recommend("ann")
    [('Cars', 1.0)]
    """

    _kernels: ModuleType = tag_scores

    def __init__(
        self, weighting: Weighting = "tfidf", *, expand_tags: int = 0, n_jobs: int | None = None
    ) -> None:
        self.weighting, self.expand_tags, self.n_jobs = weighting, expand_tags, n_jobs

    @_documented
    def fit(self, users: Data, items: Data, tags: Data) -> Self:
        """Learn from (user, item, tag) triples.

        Parameters
        ----------
        {triples}

        Returns
        -------
        self
            The fitted model.
        """
        self._check_parameters()
        users, items, tags = aligned(users=users, items=items, tags=tags)
        self._fitted = FittedTags.learn(self.weighting, users, items, tags, self.n_jobs)
        return self

    @_documented
    def recommend(self, user: Hashable, n: int = 10, exclude_seen: bool = True) -> Scored:
        """Find the best items for a user.

        An unknown or missing user gets the items with the most users, scored by that number.

        Parameters
        ----------
        {user}
        {n}
        {exclude_seen}

        Returns
        -------
        list of (item, float)
            Items and their scores, best first. Of equal scores, the item seen first wins.
        """
        fitted = self._snapshot()
        return self._recommend(fitted, [fitted.users.number_of(user, "user")], n, exclude_seen)[0]

    @_documented
    def recommend_many(self, users: Data, n: int = 10, exclude_seen: bool = True) -> list[Scored]:
        """Find the best items for each of many users, on `n_jobs` threads.

        Parameters
        ----------
        users : array-like of shape (n_users,)
            Ids, each as for `recommend`.
        {n}
        {exclude_seen}

        Returns
        -------
        list of lists of (item, float)
            What `recommend` gives for each user.
        """
        fitted = self._snapshot()
        return self._recommend(fitted, fitted.users.numbers_of(users, "users"), n, exclude_seen)

    @_documented
    def explain(self, user: Hashable, item: Hashable) -> Scored:
        """Split an item's score for a user among the tags that they share.

        Parameters
        ----------
        {user}
        {item}

        Returns
        -------
        list of (tag, float)
            Tags and their shares, which add up to the score, largest first.

        Raises
        ------
        KeyError
            If the user or the item is unknown.
        """
        fitted = self._snapshot()
        who, what = fitted.users.number_of(user, "user"), fitted.items.number_of(item, "item")
        if who < 0 or what < 0:
            raise KeyError(
                f"the user {user!r} is unknown" if who < 0 else f"the item {item!r} is unknown"
            )
        expand_tags = check_count("expand_tags", self.expand_tags, 0)
        _, tags, weights = fitted.profiles(np.array([who]), expand_tags, self._kernels)
        item_tags, counts = fitted.item_tags.row(what)
        shared, of_user, of_item = np.intersect1d(tags, item_tags, return_indices=True)
        shares = weights[of_user] * counts[of_item] * fitted.ranking.factors[what]
        return fitted.tags.best(shared, shares, None)

    @_documented
    def suggest_tags(
        self, user: Hashable, item: Hashable, n: int = 10, alpha: float = 0.5
    ) -> Scored:
        """Suggest tags for a user to give an item, by blending the user's tags and the item's.

        Either may be unknown. If both are, the tags with the most users are suggested.

        Parameters
        ----------
        {user}
        {item}
        {n}
        alpha : float, default=0.5
            The weight of the item's tags, from 0 to 1. The user's tags have the rest.

        Returns
        -------
        list of (tag, float)
            Tags and their scores, best first.
        """
        fitted = self._snapshot()
        alpha, scores = check_number("alpha", alpha, 0, 1), np.zeros(len(fitted.tags))
        who, what = fitted.users.number_of(user, "user"), fitted.items.number_of(item, "item")
        for matrix, row, share in [
            (fitted.user_tags, who, 1 - alpha),
            (fitted.item_tags, what, alpha),
        ]:
            if row >= 0:
                tags, counts = matrix.row(row)
                scores[tags] += share * counts / counts.max()
        if who < 0 and what < 0:
            scores = fitted.users_per_tag / fitted.users_per_tag.max()
        tags = scores.nonzero()[0]
        return fitted.tags.best(tags, scores[tags], check_count("n", n))

    @_documented
    def evaluate(
        self,
        users: Data,
        items: Data,
        tags: Data,
        n: int = 10,
        folds: int = 10,
        random_state: Any = None,
    ) -> Scores:
        """Cross-validate the model's parameters on triples, leaving the model itself as it is.

        Parameters
        ----------
        {triples}
        {n}
        folds : int, default=10
            The number of folds. All the tags that one user gave one item fall in one fold.
        random_state : int, Generator, RandomState or None, default=None
            Seeds the split into folds. None means 0.

        Returns
        -------
        Scores
            Precision, recall, coverage, diversity and popularity, as means over the folds.
        """
        users, items, tags = aligned(users=users, items=items, tags=tags)
        return cross_validate(
            partial(type(self), **self.get_params()), users, items, tags, n, folds, random_state
        )

    @property
    def users_(self) -> list[Any]:
        """The users, in the order that they were first seen."""
        users = self._snapshot().users
        return [users.values[number] for number in np.argsort(users.first_seen).tolist()]

    def _check_parameters(self) -> None:
        check_choice("weighting", self.weighting, get_args(Weighting.__value__))
        check_count("expand_tags", self.expand_tags, 0)

    def _plain_parameters(self, fitted: FittedTags) -> State:
        return self.get_params() | {"weighting": fitted.weighting}

    def _state(self, fitted: FittedTags) -> State:
        return fitted.state()

    def _restore(self, state: State) -> FittedTags:
        self._check_parameters()
        return FittedTags.restored(self.weighting, state)

    def _recommend(
        self, fitted: FittedTags, users: list[int], n: int, exclude_seen: bool
    ) -> list[Scored]:
        """`users` are numbers, which are negative for unknown users."""
        n = min(check_count("n", n), len(fitted.items))
        lists = self._best_items(fitted, [user for user in users if user >= 0], n, exclude_seen)
        return [next(lists) if user >= 0 else fitted.popular_items[:n] for user in users]

    def _best_items(
        self, fitted: FittedTags, users: list[int], n: int, exclude_seen: bool
    ) -> Iterator[Scored]:
        expand_tags = check_count("expand_tags", self.expand_tags, 0)

        def search(batch: Array) -> tuple[Array, Floats]:
            seen = fitted.user_items.take(batch)
            seen = seen if exclude_seen else seen._replace(starts=0 * seen.starts)
            profiles = fitted.profiles(batch, expand_tags, self._kernels)
            return fitted.ranking.best(profiles, seen, n, self._kernels)

        starts = range(0, len(users), _USERS_PER_BATCH)
        batches = [np.array(users[start : start + _USERS_PER_BATCH]) for start in starts]
        for items, scores in map_on_threads(search, batches, self.n_jobs):
            counts = (items >= 0).sum(axis=1).tolist()
            for row, row_scores, count in zip(items, scores, counts, strict=True):
                yield fitted.items.pairs(row[:count], row_scores[:count])
