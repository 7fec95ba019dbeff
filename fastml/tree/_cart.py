"""CART, with scikit-learn's parameters."""

from abc import abstractmethod
from typing import Any, Literal, get_args

import numpy as np

from fastml._base.estimator.parameters import RandomState, check_choice, seed_of
from fastml._base.estimator.predictors import Regressor
from fastml._base.input.schema import Schema
from fastml._base.input.weights import ClassWeight, read_sample_weight
from fastml._base.persistence.fields import State
from fastml._base.types import Array, Data, Floats
from fastml.tree import _saving
from fastml.tree._cart_growth import CartSettings, CcpAlpha, MaxFeatures, count_features, grow_cart
from fastml.tree._classifier import TreeClassifier, sample_for_rules
from fastml.tree._docstrings import documented
from fastml.tree._estimator import TreeEstimator
from fastml.tree._model import TreeModel
from fastml.tree._outcomes import Value
from fastml.tree._training import Grower, Samples

type ClassCriterion = Literal["gini", "entropy", "log_loss"]
type ValueCriterion = Literal["squared_error", "friedman_mse", "absolute_error", "poisson"]


class PruningPath(dict[str, Floats]):
    """`ccp_alphas` and `impurities`, as keys or as attributes."""

    def __init__(self, ccp_alphas: Floats, impurities: Floats) -> None:
        super().__init__(ccp_alphas=ccp_alphas, impurities=impurities)
        self.ccp_alphas, self.impurities = ccp_alphas, impurities


class CartMixin(TreeEstimator):
    splitter: Literal["best"]
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_weight_fraction_leaf: float
    max_features: MaxFeatures
    random_state: RandomState
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: CcpAlpha
    monotonic_cst: Any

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

    def _grow(self, grower: Grower, samples: Samples, schema: Schema, y: Data) -> TreeModel:
        check_choice("splitter", self.splitter, ("best",))
        if self.monotonic_cst is not None:
            raise ValueError("monotonic_cst is not supported")
        settings = CartSettings(
            self._criterion(),
            seed_of(self.random_state),
            self.max_depth,
            self.min_samples_split,
            self.min_samples_leaf,
            self.min_weight_fraction_leaf,
            self.max_features,
            self.max_leaf_nodes,
            self.min_impurity_decrease,
            self.ccp_alpha,
        )
        tree, alpha = grow_cart(grower, samples, settings)
        return TreeModel(
            tree,
            schema,
            grower.outcome,
            self._kernels,
            ccp_alpha=alpha,
            max_features=count_features(self.max_features, schema.width),
            samples=None if tree.is_regression else sample_for_rules(samples),
        )


@documented
class DecisionTreeClassifier(CartMixin, TreeClassifier):
    """A CART tree, grown by an exact search.

    Parameters
    ----------
    criterion : {"gini", "entropy", "log_loss"}, default="gini"
        The impurity that splits reduce. "log_loss" is another name for "entropy".
    {splitter}
    {max_depth}
    {cart_limits}
    {class_weight}
    {ccp_alpha}
    {monotonic_cst}
    {categorical_features}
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
    x0 <= 0.15 or missing: low (1)
    x0 > 0.15: high (1)
    """

    criterion: ClassCriterion

    def __init__(
        self,
        *,
        criterion: ClassCriterion = "gini",
        splitter: Literal["best"] = "best",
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
        monotonic_cst: None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _criterion(self) -> str:
        check_choice("criterion", self.criterion, get_args(ClassCriterion.__value__))
        return "gini" if self.criterion == "gini" else "entropy"

    def _restore(self, state: State) -> TreeModel:
        return _saving.restored_cart(state, _saving.restored_majority(state), type(self).__name__)


@documented
class DecisionTreeRegressor(CartMixin, Regressor[TreeModel]):
    """A CART regression tree, grown by an exact search.

    Parameters
    ----------
    criterion : str, default="squared_error"
        The loss that splits reduce: "squared_error", "absolute_error" or "poisson".
        "friedman_mse" chooses the same splits as "squared_error".
    {splitter}
    {max_depth}
    {cart_limits}
    {ccp_alpha}
    {monotonic_cst}
    {categorical_features}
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
        splitter: Literal["best"] = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = None,
        random_state: RandomState = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: CcpAlpha = 0.0,
        monotonic_cst: None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    @documented
    def predict(self, X: Data) -> Floats:
        """Predict the target of each row.

        Parameters
        ----------
        {X}

        Returns
        -------
        float64 ndarray of shape (n_samples,)
            The value of each row's leaf.
        """
        model = self._snapshot()
        return model.values(model.descend(model.encode(X), self.n_jobs))

    def _criterion(self) -> str:
        check_choice("criterion", self.criterion, get_args(ValueCriterion.__value__))
        return self.criterion.replace("friedman_mse", "squared_error")

    def _read_targets(
        self, y: Data, sample_weight: Data, rows: int
    ) -> tuple[Value, Array, Floats | None]:
        outcome = Value(has_absolute_loss=self._criterion() == "absolute_error")
        targets = outcome.encode(y, rows)
        if self.criterion == "poisson" and (targets.min() < 0 or not targets.any()):
            raise ValueError("criterion='poisson' needs y of 0 or more, and not all 0")
        largest = np.abs(targets).max()
        if largest > 1e100 or 0 < largest < 1e-100:
            raise ValueError(
                f"y reaches {largest:g}, outside the limits 1e-100 to 1e100: rescale it"
            )
        return outcome, targets, read_sample_weight(sample_weight, rows)

    def _restore(self, state: State) -> TreeModel:
        outcome = Value(has_absolute_loss=self.criterion == "absolute_error")
        return _saving.restored_cart(state, outcome, type(self).__name__)
