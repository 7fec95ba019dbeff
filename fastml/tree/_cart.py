"""CART, with scikit-learn's parameters."""

from abc import abstractmethod
from typing import Any, Literal

from fastml._base.estimator.parameters import RandomState, check_choice, seed_of
from fastml._base.input.schema import Schema
from fastml._base.input.weights import ClassWeight
from fastml._base.persistence.fields import State
from fastml._base.types import Data, Floats
from fastml.tree import _saving
from fastml.tree._cart_growth import CartJob, CartLimits, CartSettings, CcpAlpha, MaxFeatures
from fastml.tree._classifier import TreeClassifier, sample_for_rules
from fastml.tree._docstrings import documented
from fastml.tree._estimator import TreeEstimator
from fastml.tree._model import TreeModel
from fastml.tree._monotonic import MonotonicConstraints
from fastml.tree._predictors import LeafRegressor
from fastml.tree._targets import (
    ClassCriterion,
    Targets,
    ValueCriterion,
    class_criterion,
    read_values,
    value_criterion,
)
from fastml.tree._training import Grower

type Splitter = Literal["best", "random"]


class PruningPath(dict[str, Floats]):
    """`ccp_alphas` and `impurities`, as keys or as attributes."""

    def __init__(self, ccp_alphas: Floats, impurities: Floats) -> None:
        super().__init__(ccp_alphas=ccp_alphas, impurities=impurities)
        self.ccp_alphas, self.impurities = ccp_alphas, impurities


class CartMixin(TreeEstimator):
    _takes_many_outputs = True

    splitter: Splitter
    random_state: RandomState

    @documented
    def cost_complexity_pruning_path(
        self, X: Data, y: Data, sample_weight: Data = None
    ) -> PruningPath:
        """Find the alphas at which pruning cuts the tree. The estimator is left as it is.

        Parameters
        ----------
        {X_fit}
        {y}
        {sample_weight}

        Returns
        -------
        dict
            `ccp_alphas`, the alpha of each cut of the unpruned tree, and `impurities`, the leaves'
            impurity after it. Both are also attributes.
        """
        tree = type(self)(**self.get_params() | {"ccp_alpha": 0}).fit(X, y, sample_weight).tree_
        return PruningPath(*self._kernels.weakest_links(tree.parent, tree.risk)[1:])

    @property
    def ccp_alpha_(self) -> float:
        """The alpha that the tree was pruned with."""
        return self._snapshot().ccp_alpha or 0.0

    @property
    def max_features_(self) -> int:
        """The number of columns that `max_features` came to."""
        model = self._snapshot()
        return model.max_features or model.schema.width

    @abstractmethod
    def _criterion(self) -> str:
        """As the kernels name it."""

    def _grow(self, grower: Grower, schema: Schema, y: Data) -> TreeModel:
        check_choice("splitter", self.splitter, ("best", "random"))
        kind = self._criterion(), self.splitter == "random"
        settings = CartSettings.checked(CartLimits.of(self), *kind, schema, grower.outcomes)
        seed, samples = seed_of(self.random_state), grower.samples
        tree, alpha = CartJob(grower, settings, seed, samples.weights, grower.threads).grow()
        has_rules_to_simplify = not tree.is_regression and len(grower.outcomes) == 1
        return TreeModel(
            tree,
            schema,
            grower.outcomes,
            self._kernels,
            ccp_alpha=alpha,
            max_features=settings.max_features or schema.width,
            samples=sample_for_rules(samples) if has_rules_to_simplify else None,
        )


@documented
class DecisionTreeClassifier(CartMixin, TreeClassifier):
    """A CART tree, grown by an exact search.

    Parameters
    ----------
    {class_criterion}
    {splitter}
    {max_depth}
    {leaf_limits}
    {max_features}
    {random_state}
    {growth_limits}
    {class_weight}
    {ccp_alpha}
    {monotonic_cst}
    {categorical_features}
    {category_penalty}
    {n_jobs}

    Attributes
    ----------
    {class_attributes}
    {cart_attributes}
    {tree_attributes}

    Examples
    --------
    >>> tree = DecisionTreeClassifier().fit([[0.1], [0.2]], ["low", "high"])
    >>> print(tree.export_text())
    x0 <= 0.15: low (1)
    x0 > 0.15 or missing: high (1)
    """

    criterion: ClassCriterion

    def __init__(
        self,
        *,
        criterion: ClassCriterion = "gini",
        splitter: Splitter = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = None,
        random_state: RandomState = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: ClassWeight = None,
        ccp_alpha: CcpAlpha = 0.0,
        monotonic_cst: MonotonicConstraints = None,
        categorical_features: Any = None,
        category_penalty: float = 1.0,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _criterion(self) -> str:
        return class_criterion(self.criterion)

    def _restore(self, state: State) -> TreeModel:
        return _saving.restored_cart(state, _saving.restored_majorities(state), type(self).__name__)


@documented
class DecisionTreeRegressor(CartMixin, LeafRegressor[TreeModel]):
    """A CART regression tree, grown by an exact search.

    Parameters
    ----------
    {value_criterion}
    {splitter}
    {max_depth}
    {leaf_limits}
    {max_features}
    {random_state}
    {growth_limits}
    {ccp_alpha}
    {monotonic_cst}
    {categorical_features}
    {category_penalty}
    {n_jobs}

    Attributes
    ----------
    {cart_attributes}
    {tree_attributes}

    Examples
    --------
    >>> DecisionTreeRegressor(max_depth=1).fit([[1], [2], [9]], [10, 20, 90]).predict([[0], [8]])
    array([15., 90.])
    """

    criterion: ValueCriterion

    def __init__(
        self,
        *,
        criterion: ValueCriterion = "squared_error",
        splitter: Splitter = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = None,
        random_state: RandomState = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: CcpAlpha = 0.0,
        monotonic_cst: MonotonicConstraints = None,
        categorical_features: Any = None,
        category_penalty: float = 1.0,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _criterion(self) -> str:
        return value_criterion(self.criterion)

    def _read_targets(self, y: Data, sample_weight: Data, rows: int) -> Targets:
        return read_values(y, sample_weight, rows, self.criterion)

    def _restore(self, state: State) -> TreeModel:
        outcomes = _saving.restored_values(state, self.criterion)
        return _saving.restored_cart(state, outcomes, type(self).__name__)
