"""The tags most like a user's own, by the cosines of the tags' item counts."""

from threading import Lock
from types import ModuleType

import numpy as np

from fastml._base.types import Array, Floats
from fastml.recommend._ids import Ids
from fastml.recommend._sparse import Sparse

# The commonest tags have the longest lists, so their cosines are cached: up to this many in all.
_MAX_CACHED_COSINES = 2**24


class SimilarTags:
    def __init__(self, tag_items: Sparse, n_items: int, tags: Ids) -> None:
        self._tags = tags
        self._units = tag_items.with_unit_rows()
        self._by_item = self._units.transposed(n_items)
        self._n_common = min(_MAX_CACHED_COSINES // len(tags), len(tags))
        self._cache = np.empty((self._n_common, len(tags)))
        self._uncached = set(range(self._n_common))
        self._writing = Lock()

    def expanded(
        self, tags: Array, counts: Floats, max_tags: int, kernels: ModuleType
    ) -> tuple[Array, Floats]:
        """A user's tags, then similar ones up to `max_tags` in all; and their weights.

        An added tag weighs the sum of count x cosine over the user's own tags.
        """
        if (n_added := min(max_tags, len(self._tags)) - len(tags)) <= 0:
            return tags, counts
        common = tags.searchsorted(self._n_common)
        weights = np.einsum("i,ij", counts[:common], self._cosines(tags[:common], kernels))
        if common < len(tags):
            kernels.add_rows(self._by_item, *self._sum(tags[common:], counts[common:]), weights)
        weights[tags] = 0
        added = weights.nonzero()[0]
        added = self._tags.ranked(added, weights[added], n_added)[0]
        return np.concatenate([tags, added]), np.concatenate([counts, weights[added]])

    def _cosines(self, common_tags: Array, kernels: ModuleType) -> Floats:
        for tag in self._uncached.intersection(common_tags.tolist()):
            cosines = np.zeros(len(self._tags))
            kernels.add_rows(self._by_item, *self._units.row(tag), cosines)
            # Of threads that race for one tag, only the first writes, since others may then read.
            with self._writing:
                if tag in self._uncached:
                    self._cache[tag] = cosines
                    self._uncached.discard(tag)
        return self._cache.take(common_tags, axis=0)

    def _sum(self, tags: Array, counts: Floats) -> tuple[Array, Array]:
        """The weighted sum of the tags' unit vectors, as items and values.

        One product with it gives the weighted sum of the cosines.
        """
        own = self._units.take(tags)
        items, places = np.unique(own.columns, return_inverse=True)
        return items, np.bincount(places, own.values * counts[own.rows()])
