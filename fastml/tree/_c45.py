"""Quinlan's C4.5, Release 8, as Weka's J48 grows it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from fastml._base.estimator.parameters import (
    RandomState,
    check_choice,
    check_limit,
    check_number,
    seed_of,
)
from fastml._base.input.columns import Column
from fastml._base.input.encoders import Encoder
from fastml._base.input.schema import Schema
from fastml._base.input.series import declared_categories
from fastml._base.input.weights import ClassWeight
from fastml._base.persistence.fields import State
from fastml._base.types import Data
from fastml.tree import _saving
from fastml.tree._classifier import TreeClassifier, sample_for_rules
from fastml.tree._columns import for_training_values
from fastml.tree._docstrings import documented
from fastml.tree._model import TreeModel
from fastml.tree._outcomes import Majority, class_counts, majorities
from fastml.tree._pruning import reduce_error
from fastml.tree._structure import BLEND, Tree
from fastml.tree._targets import Targets
from fastml.tree._totals import Totals
from fastml.tree._training import Grower, GrowthOptions

type Pruning = Literal["pessimistic", "reduced_error"] | None

# Not round, so that round weights give no lead that just equals a difference of handicaps.
_TIE_TOLERANCE = 1e-9 * np.pi / 4


@documented
class C45Classifier(TreeClassifier):
    """A C4.5 tree: gain ratio, a branch for each category, and missing values shared by weight.

    Parameters
    ----------
    min_cases : float, default=2
        The least weight in at least two branches of a split. Weights count as cases.
    confidence : float, default=0.25
        The confidence level of pessimistic pruning. Lower values prune more.
    pruning : {"pessimistic", "reduced_error", None}, default="pessimistic"
        "reduced_error" holds out a third of the rows.
    subtree_raising : bool, default=True
        Whether pessimistic pruning may replace a node with its heaviest branch.
    {max_depth}
    {class_weight}
    {categorical_features}
    category_penalty : float, default=1.0
        A split on a column of more than 64 categories must gain more than this many times what
        chance would give it. 0 grows J48's tree on those too.
    random_state : int, RandomState or Generator, optional
        Chooses the rows that "reduced_error" holds out. None means 0.
    {n_jobs}

    Attributes
    ----------
    {class_attributes}
    {tree_attributes}

    Examples
    --------
    >>> tree = C45Classifier().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
    >>> print(tree.export_text())
    x0 <= 2: low (2)
    x0 > 2: high (2)
    """

    min_cases: float
    confidence: float
    pruning: Pruning
    subtree_raising: bool
    max_depth: int | None
    random_state: RandomState
    category_penalty: float

    def __init__(
        self,
        *,
        min_cases: float = 2,
        confidence: float = 0.25,
        pruning: Pruning = "pessimistic",
        subtree_raising: bool = True,
        max_depth: int | None = None,
        class_weight: ClassWeight = None,
        categorical_features: Any = None,
        category_penalty: float = 1.0,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _encoder_for(self, column: Column) -> Encoder:
        return for_training_values(column)

    def _read_targets(self, y: Data, sample_weight: Data, rows: int) -> Targets:
        targets = super()._read_targets(y, sample_weight, rows)
        (majority,) = majorities(targets.outcomes)
        precedence = majority.precedence
        if declared := declared_categories(y):
            # As in J48, the declared order settles ties.
            places = np.empty(len(precedence), int)
            places[targets.y[:, 0]] = declared[0]
            precedence = np.argsort(places)
        return targets._replace(outcomes=(Majority(majority.classes, precedence, _TIE_TOLERANCE),))

    def _grow(self, grower: Grower, schema: Schema, y: Data) -> TreeModel:
        if declared := declared_categories(y):
            n_absent = len(declared[1]) - int(class_counts(grower.outcomes)[0])
            grower = replace(grower, n_absent_classes=n_absent)
        settings = C45Settings(
            self.min_cases,
            self.confidence,
            self.pruning,
            self.subtree_raising,
            self.max_depth,
            self.random_state,
            self.category_penalty,
        )
        tree, unpruned = grow_c45(grower, settings)
        kept = sample_for_rules(grower.samples)
        return TreeModel(
            tree, schema, grower.outcomes, self._kernels, unpruned=unpruned, samples=kept
        )

    def _with_unpruned(self, model: TreeModel, X: Data, y: Data) -> TreeModel:
        """No file holds the unpruned tree, but the training rows grow it again."""
        if model.unpruned is None and self.pruning == "pessimistic":
            with suppress(ValueError):
                regrown = self._learn(model.schema.match(X), y, None)
                if regrown.summaries() == model.summaries():
                    return regrown
        return model

    def _rule_confidence(self) -> float:
        return self.confidence

    def _restore(self, state: State) -> TreeModel:
        outcomes = _saving.restored_majorities(state, _TIE_TOLERANCE)
        return _saving.restored_model(state, outcomes, type(self).__name__)


@dataclass(frozen=True)
class C45Settings:
    """As `C45Classifier` describes them. `grow_c45` checks them."""

    min_cases: float
    confidence: float
    pruning: Pruning
    subtree_raising: bool
    max_depth: int | None
    random_state: RandomState
    category_penalty: float


def grow_c45(grower: Grower, settings: C45Settings) -> tuple[Tree, Tree | None]:
    """The tree and, if it was pruned pessimistically, what it was before that."""
    check_choice("pruning", settings.pruning, ("pessimistic", "reduced_error", None))
    confidence = check_number("confidence", settings.confidence, 1e-9, 0.5)
    min_cases = check_number("min_cases", settings.min_cases, 1e-3)
    penalty = check_number("category_penalty", settings.category_penalty, 0, 1e6)
    grower, samples = replace(grower, keeps_values=True), grower.samples
    weights, kernels = samples.weights_or_ones(), grower.kernels
    if weights.sum() < 2 * min_cases <= len(samples) or weights.sum() > 1e15:
        raise ValueError(
            f"C4.5 counts weights as cases, and these add up to {weights.sum():g}. A split "
            f"needs {2 * min_cases:g}, and the limit is 1e15: scale the weights to a mean of 1"
        )
    depth = check_limit("max_depth", settings.max_depth)
    options = GrowthOptions(
        "c45", max_depth=depth, min_leaf_weight=min_cases, category_penalty=penalty
    )
    if settings.pruning == "reduced_error":
        is_held_out = samples.folds(3, seed_of(settings.random_state)) == 2
        tree = replace(grower, samples=samples.take(~is_held_out)).grow(options)
        return reduce_error(tree, samples.take(is_held_out), grower.outcomes, kernels), None

    unpruned = _collapsed(grower.grow(options), grower)
    if settings.pruning is None:
        return unpruned, None
    tree = unpruned.renumbered()  # the kernel prunes in place
    cells, labels = samples.cells, samples.y.ravel()
    may_raise = bool(settings.subtree_raising)
    counts, classes, by_class = kernels.prune(tree, cells, labels, weights, confidence, may_raise)
    totals = Totals.counted(counts, classes, by_class, tree.sparse_totals.width)
    # Raising has moved tests, and rows, among the nodes.
    shares = totals.values / totals.by_entry(tree.weighted_n_node_samples)
    impurity = totals.summed(-shares * np.log2(shares))
    tree = replace(tree, sparse_totals=totals, impurity=impurity).renumbered()
    tree.unseen_branch[~tree.is_leaf] = BLEND
    return tree, unpruned


def _collapsed(tree: Tree, grower: Grower) -> Tree:
    """Without the subtrees that make no fewer errors than a leaf."""
    totals = tree.sparse_totals
    errors = tree.weighted_n_node_samples - totals.reduced(totals.values, np.maximum)
    below = grower.kernels.least_losses(tree.parent, errors, errors * tree.is_leaf, -np.inf)
    return tree.cut(below >= errors - 0.001)
