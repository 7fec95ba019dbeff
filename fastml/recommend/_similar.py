"""The tags most like a user's own, by the cosines of the tags' item counts."""

from types import ModuleType
from typing import Any

import numpy as np

from fastml._base.types import Array, Floats
from fastml.recommend._ids import Ids
from fastml.recommend._sparse import Sparse

# The commonest tags have the longest lists, so their cosines are kept: up to this many in all.
_MOST_KEPT = 2**24


class SimilarTags:
    def __init__(self, tag_items: Sparse, n_items: int, tags: Ids, kernels: ModuleType) -> None:
        self._tags, self._add_rows = tags, kernels.add_rows
        self._units = tag_items.with_unit_rows()
        self._by_item = self._units.transposed(n_items)
        self._n_common = min(_MOST_KEPT // len(tags), len(tags))
        self._forget()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": None, "_lacking": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    def expanded(self, tags: Array, counts: Floats, most: int) -> tuple[Array, Floats]:
        """With more tags, up to `most` in all. Each weighs its sum of count x cosine."""
        if (room := min(most, len(self._tags)) - len(tags)) <= 0:
            return tags, counts
        common = tags.searchsorted(self._n_common)
        weights = np.einsum("i,ij", counts[:common], self._cosines(tags[:common]))
        if common < len(tags):
            self._add_cosines(tags[common:], counts[common:], weights)
        weights[tags] = 0
        more = weights.nonzero()[0]
        more = self._tags.ranked(more, weights[more], room)[0]
        return np.concatenate([tags, more]), np.concatenate([counts, weights[more]])

    def _forget(self) -> None:
        self._kept = np.empty((self._n_common, len(self._tags)))
        self._lacking = set(range(self._n_common))

    def _cosines(self, common_tags: Array) -> Floats:
        for tag in self._lacking.intersection(common_tags.tolist()):
            cosines = np.zeros(len(self._tags))  # apart, as another thread may be at the same tag
            self._add_rows(self._by_item, *self._units.row(tag), cosines)
            self._kept[tag] = cosines
            self._lacking.discard(tag)
        return self._kept.take(common_tags, axis=0)

    def _add_cosines(self, tags: Array, counts: Floats, sums: Floats) -> None:
        """Their sum is each tag's product with the sum of these unit tags."""
        own = self._units.take(tags)
        items, places = np.unique(own.columns, return_inverse=True)
        taste = np.bincount(places, own.values * counts[own.rows()])
        self._add_rows(self._by_item, items, taste, sums)
