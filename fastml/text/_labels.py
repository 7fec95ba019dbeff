"""The names of the labels that the kernels number."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastml._base.types import Array
from fastml._kernels import text as kernels


class Names(NamedTuple):
    """Each gives the name of a kernel's number."""

    upos: Callable[[int], str | None]
    xpos: Callable[[int], str | None]
    entity: Callable[[int], str | None]
    relation: Callable[[int], str | None]


@dataclass(frozen=True)
class Labels:
    """A tag is a pair of `upos` and `xpos`, which the tagger learns as one label."""

    upos: list[str]
    xpos: list[str]
    entity_types: list[str]
    relations: list[str]

    @cached_property
    def upos_numbers(self) -> Array:
        """For each tag. The first numbers are those of Upos in cpp/text/words.h."""
        names = list(dict.fromkeys([None, "PUNCT", "VERB", "NOUN", "PROPN", *self.upos]))
        return np.array([min(names.index(name), 255) for name in self.upos], np.uint8)

    @cached_property
    def names(self) -> Names:
        xpos = [None if tag == "_" else tag for tag in self.xpos]
        entities = [f"{letter}-{kind}" for kind in self.entity_types for letter in "BI"]
        # The kernels write -1 for the root's relation, and for an entity that none was sought for.
        lists = self.upos, xpos, ["O", *entities, None], [*self.relations, "root"]
        return Names(*(each.__getitem__ for each in lists))


def numbered[Label: Hashable](
    labels: list[Label], coarser: Callable[[Label], Label], what: str
) -> tuple[list[Label], Array]:
    """The distinct labels, commonest first, and each one's number.

    If a table cannot hold them all, the rarest are replaced by their coarser forms.
    """
    common = [label for label, _ in Counter(labels).most_common()]
    if len(common) > kernels.MAX_LABELS:
        coarse = list(dict.fromkeys(map(coarser, common)))
        if len(coarse) > kernels.MAX_LABELS:
            raise ValueError(
                f"the treebank has {len(coarse):,} {what}, and the limit is {kernels.MAX_LABELS}"
            )
        common = list(dict.fromkeys([*coarse, *common]))[: kernels.MAX_LABELS]
    numbers = {label: i for i, label in enumerate(common)}
    found = [numbers[label if label in numbers else coarser(label)] for label in labels]
    return common, np.array(found, np.int32)
