"""CART with random splits, under scikit-learn's names and defaults."""

from typing import Any

from fastml._base.estimator.parameters import RandomState
from fastml._base.input.weights import ClassWeight
from fastml.tree._cart import DecisionTreeClassifier, DecisionTreeRegressor, Splitter
from fastml.tree._cart_growth import CcpAlpha, MaxFeatures
from fastml.tree._docstrings import documented
from fastml.tree._monotonic import MonotonicConstraints
from fastml.tree._targets import ClassCriterion, ValueCriterion


@documented
class ExtraTreeClassifier(DecisionTreeClassifier):
    """An extremely randomised tree: CART, with a random split for each drawn column.

    Alone it is less accurate than CART. It is the tree of `ExtraTreesClassifier`.

    Parameters
    ----------
    {class_criterion}
    splitter : {"random", "best"}, default="random"
        "best" grows a plain CART tree.
    {max_depth}
    {leaf_limits}
    {max_features_sqrt}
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
    >>> ExtraTreeClassifier().fit([[1], [2], [9]], ["a", "a", "b"]).predict([[1], [9]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        *,
        criterion: ClassCriterion = "gini",
        splitter: Splitter = "random",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = "sqrt",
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


@documented
class ExtraTreeRegressor(DecisionTreeRegressor):
    """An extremely randomised regression tree: CART, with a random split for each drawn column.

    Alone it is less accurate than CART. It is the tree of `ExtraTreesRegressor`.

    Parameters
    ----------
    {value_criterion}
    splitter : {"random", "best"}, default="random"
        "best" grows a plain CART tree.
    {max_depth}
    {leaf_limits}
    {max_features_all}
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
    >>> ExtraTreeRegressor().fit([[1], [2], [9]], [10, 20, 90]).predict([[1], [9]])
    array([10., 90.])
    """

    def __init__(
        self,
        *,
        criterion: ValueCriterion = "squared_error",
        splitter: Splitter = "random",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = 1.0,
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
