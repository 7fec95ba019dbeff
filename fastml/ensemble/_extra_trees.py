"""The extremely randomised trees of Geurts, Ernst and Wehenkel, with scikit-learn's parameters."""

from typing import Any

from fastml._base.estimator.parameters import RandomState
from fastml.ensemble._docstrings import documented
from fastml.ensemble._out_of_bag import Metric
from fastml.ensemble._predictors import ForestClassifier, ForestClassWeight, ForestRegressor
from fastml.tree import ExtraTreeClassifier, ExtraTreeRegressor
from fastml.tree._cart_growth import CcpAlpha, MaxFeatures
from fastml.tree._monotonic import MonotonicConstraints
from fastml.tree._targets import ClassCriterion, ValueCriterion


@documented
class ExtraTreesClassifier(ForestClassifier):
    """Trees that choose among random splits of some random columns.

    Parameters
    ----------
    {n_estimators}
    {class_criterion}
    {max_depth}
    {leaf_limits}
    {max_features_sqrt}
    {growth_limits}
    {without_bootstrap}
    {fitting}
    {class_weight}
    {last_parameters}

    Attributes
    ----------
    {class_attributes}
    {oob_decision_function}
    {forest_attributes}

    Examples
    --------
    >>> forest = ExtraTreesClassifier().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    >>> forest.predict([[0], [10]]).tolist()
    ['a', 'b']
    """

    _tree_type = ExtraTreeClassifier

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: ClassCriterion = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = False,
        oob_score: bool | Metric = False,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: ForestClassWeight = None,
        ccp_alpha: CcpAlpha = 0.0,
        max_samples: float | None = None,
        monotonic_cst: MonotonicConstraints = None,
        max_bins: int | None = 256,
        categorical_features: Any = None,
        category_penalty: float = 1.0,
    ) -> None:
        self._store(locals())


@documented
class ExtraTreesRegressor(ForestRegressor):
    """Regression trees that choose among random splits of the columns.

    Parameters
    ----------
    {n_estimators}
    {value_criterion}
    {max_depth}
    {leaf_limits}
    {max_features_all}
    {growth_limits}
    {without_bootstrap}
    {fitting}
    {last_parameters}

    Attributes
    ----------
    {oob_prediction}
    {forest_attributes}

    Examples
    --------
    >>> forest = ExtraTreesRegressor().fit([[1], [2], [3], [7], [8], [9]], [1, 1, 1, 5, 5, 5])
    >>> forest.predict([[0], [10]]).round().tolist()
    [1.0, 5.0]
    """

    _tree_type = ExtraTreeRegressor

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: ValueCriterion = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = False,
        oob_score: bool | Metric = False,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: CcpAlpha = 0.0,
        max_samples: float | None = None,
        monotonic_cst: MonotonicConstraints = None,
        max_bins: int | None = 256,
        categorical_features: Any = None,
        category_penalty: float = 1.0,
    ) -> None:
        self._store(locals())
