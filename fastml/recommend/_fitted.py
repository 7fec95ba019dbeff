"""What a tag recommender learns, and what its file holds."""

from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from fastml._base.persistence.fields import State
from fastml._base.runtime import map_on_threads
from fastml._base.types import Array, Data
from fastml.recommend._ids import Ids, Scored
from fastml.recommend._ranking import Ranking
from fastml.recommend._similar import SimilarTags
from fastml.recommend._sparse import Sparse

_MIN_TRIPLES_FOR_THREADS = 20_000
# Each matrix of counts, and the ids of its rows and of its columns.
_MATRICES = {
    "user_tags": ("users", "tags"),
    "user_items": ("users", "items"),
    "tag_items": ("tags", "items"),
}


class FittedTags:
    """The ids, the counts of their pairs, and the weights that follow from those.

    Its answers never change. A cache is assigned whole, so racing threads at worst build it twice.
    """

    def __init__(
        self,
        weighting: str,
        users: Ids,
        items: Ids,
        tags: Ids,
        user_tags: Sparse,
        user_items: Sparse,
        tag_items: Sparse,
    ) -> None:
        self.weighting, self.users, self.items, self.tags = weighting, users, items, tags
        self.user_tags, self.user_items, self.tag_items = user_tags, user_items, tag_items
        self.users_per_tag = np.bincount(user_tags.columns, minlength=len(tags)).clip(1)
        self._users_per_item = np.bincount(user_items.columns, minlength=len(items)).clip(1)
        self._tag_factors = (
            np.ones(len(tags)) if weighting == "count" else 1 / np.log1p(self.users_per_tag)
        )
        item_factors = (
            1 / np.log1p(self._users_per_item) if weighting == "tfidf++" else np.ones(len(items))
        )
        self.ranking = Ranking(tag_items, item_factors, items.first_seen)

    @classmethod
    def learn(
        cls, weighting: str, users: Data, items: Data, tags: Data, n_jobs: int | None
    ) -> FittedTags:
        (user_ids, u), (item_ids, i), (tag_ids, b) = map(
            Ids.encode, (users, items, tags), ("user", "item", "tag"), strict=True
        )
        if not 0 < len(u) == len(i) == len(b):
            raise ValueError(
                f"there are {len(u)} users, {len(i)} items and {len(b)} tags, "
                "but each triple needs one of each"
            )
        pairs = [(u, b, len(user_ids)), (u, i, len(user_ids)), (b, i, len(tag_ids))]
        n_jobs = n_jobs if len(u) > _MIN_TRIPLES_FOR_THREADS else 1
        counts = map_on_threads(lambda pair: Sparse.counting(*pair), pairs, n_jobs)
        return cls(weighting, user_ids, item_ids, tag_ids, *counts)

    def state(self) -> State:
        ids = {"users": self.users, "items": self.items, "tags": self.tags}
        return {name: each.state() for name, each in ids.items()} | {
            name: getattr(self, name)._asdict() for name in _MATRICES
        }

    @classmethod
    def restored(cls, weighting: str, state: State) -> FittedTags:
        ids = {name: Ids.restored(state[name]) for name in ("users", "items", "tags")}
        user_tags, user_items, tag_items = (
            Sparse.restored(state[name], len(ids[rows]), len(ids[columns]))
            for name, (rows, columns) in _MATRICES.items()
        )
        return cls(
            weighting, ids["users"], ids["items"], ids["tags"], user_tags, user_items, tag_items
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle leaves out the caches, which other threads may be filling."""
        counts = self.user_tags, self.user_items, self.tag_items
        return FittedTags, (self.weighting, self.users, self.items, self.tags, *counts)

    def profiles(self, users: Array, expand_tags: int, kernels: ModuleType) -> Sparse:
        """The weight of each tag for each user."""
        starts, tags, counts = own = self.user_tags.take(users)
        if expand_tags:
            expanded = self._similar_tags.expanded
            starts, tags, counts = Sparse.of_rows(
                [expanded(*own.row(i), expand_tags, kernels) for i in range(len(users))]
            )
        return Sparse(starts, tags, counts * self._tag_factors[tags])

    @cached_property
    def popular_items(self) -> Scored:
        return self.items.best(np.arange(len(self.items)), self._users_per_item.astype(float), None)

    @cached_property
    def item_tags(self) -> Sparse:
        return self.tag_items.transposed(len(self.items))

    @cached_property
    def _similar_tags(self) -> SimilarTags:
        return SimilarTags(self.tag_items, len(self.items), self.tags)
