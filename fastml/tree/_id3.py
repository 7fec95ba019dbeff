"""Quinlan's ID3."""

from typing import Any

from fastml._base.estimator.parameters import check_limit
from fastml._base.input.encoders import Categorical
from fastml._base.input.schema import Schema
from fastml._base.input.values import TEXT
from fastml._base.input.weights import ClassWeight
from fastml._base.persistence.fields import State
from fastml._base.types import Data
from fastml._errors import Col, InputError, Option
from fastml.tree import _saving
from fastml.tree._classifier import TreeClassifier, sample_for_rules
from fastml.tree._docstrings import documented
from fastml.tree._model import TreeModel
from fastml.tree._structure import Tree
from fastml.tree._training import Grower, GrowthOptions


@documented
class ID3Classifier(TreeClassifier):
    """A tree with a branch for each value of the column that gains the most information.

    A missing value has a branch of its own. A value that a node never saw ends there.

    Parameters
    ----------
    {max_depth}
    max_categories : int or None, default=100
        Each distinct number is a category, so a numeric column with more than this is refused.
    {class_weight}
    {n_jobs}

    Attributes
    ----------
    {class_attributes}
    {tree_attributes}

    Examples
    --------
    >>> tree = ID3Classifier().fit([["rain"], ["sun"]], ["in", "out"])
    >>> print(tree.export_text())
    x0 = rain: in (1)
    x0 = sun: out (1)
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

    def _grow(self, grower: Grower, schema: Schema, y: Data) -> TreeModel:
        limit = check_limit("max_categories", self.max_categories)
        for label, encoder in zip(schema.labels, schema.encoders, strict=True):
            assert isinstance(encoder, Categorical)
            count = len(encoder.vocabulary)
            if limit and count > limit and TEXT not in encoder.vocabulary.kinds:
                raise InputError(
                    *(Col(label), f" has {count} distinct numbers, more than "),
                    Option("max_categories", limit),
                    ". ID3 gives each a branch: use C45Classifier instead",
                )
        tree, kept = grow_id3(grower, self.max_depth), sample_for_rules(grower.samples)
        return TreeModel(tree, schema, grower.outcomes, self._kernels, samples=kept)

    def _restore(self, state: State) -> TreeModel:
        return _saving.restored_model(
            state, _saving.restored_majorities(state), type(self).__name__
        )


def grow_id3(grower: Grower, max_depth: int | None) -> Tree:
    return grower.grow(GrowthOptions("id3", max_depth=check_limit("max_depth", max_depth)))
