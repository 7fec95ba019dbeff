"""Quinlan's ID3."""

from typing import Any

from fastml._base.input.categories import Categories
from fastml._base.input.weights import ClassWeight
from fastml.tree._classifier import TreeClassifier
from fastml.tree._estimator import check_limit
from fastml.tree._structure import Tree
from fastml.tree._training import Examples, GrowthOptions


class ID3Classifier(TreeClassifier):
    """A tree with a branch for each value of the column that gains the most information.

    A missing value has a branch of its own. A value unseen in training ends at the node.

    Parameters
    ----------
    max_depth : int, optional
    max_categories : int or None, default=100
        Each distinct number is a category, so a numeric column with more than this is refused.
    class_weight, n_jobs
        As for `DecisionTreeClassifier`.
    """

    max_depth: int | None
    max_categories: int | None

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        max_categories: int | None = 100,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _categorical_features(self) -> Any:
        return "all"

    def _learn(self, examples: Examples) -> Tree:
        limit = check_limit("max_categories", self.max_categories)
        for feature in self._schema.features:
            assert isinstance(feature, Categories)
            values = feature.values
            if limit and len(values) > limit and not isinstance(values[-1], str):
                raise ValueError(
                    f"column {feature.name!r} has {len(values)} distinct numbers, more than "
                    f"max_categories={limit}. ID3 gives each a branch: use C45Classifier instead"
                )
        return self._grow(
            examples, GrowthOptions("id3", max_depth=check_limit("max_depth", self.max_depth))
        )
