"""CART, with scikit-learn's parameters."""

from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.estimator.predictors import Regressor
from fastml._base.input.targets import read_numbers
from fastml._base.input.weights import ClassWeight, read_sample_weight
from fastml._base.types import Array, Data, Floats
from fastml.tree._cart_growth import CartGrowth
from fastml.tree._classifier import TreeClassifier
from fastml.tree._explainable import Explainable
from fastml.tree._structure import Tree


class DecisionTreeClassifier(CartGrowth, TreeClassifier):
    """A CART tree, grown by an exact search.

    Parameters
    ----------
    criterion : {"gini", "entropy", "log_loss"}, default="gini"
    ccp_alpha : float or "cv", default=0
        The cost of a leaf in cost-complexity pruning. "cv" chooses it by five-fold
        cross-validation, and sets `ccp_alpha_`.
    categorical_features : column names or numbers, or a mask, optional
        Columns to treat as categories, besides those of text or a categorical type.
    n_jobs : int, optional
        The number of threads; by default, every usable core. The tree does not depend on it.

    The other parameters are scikit-learn's. `splitter="random"` and `monotonic_cst` are refused.

    Examples
    --------
    >>> tree = DecisionTreeClassifier().fit([[0.1], [0.2]], ["low", "high"])
    >>> print(tree.export_text())
    x0 <= 0.15 or missing: low (1)
    x0 > 0.15: high (1)
    """

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: ClassWeight = None,
        ccp_alpha: float | str = 0.0,
        monotonic_cst: None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _criterion(self) -> str:
        check_choice("criterion", self.criterion, ("gini", "entropy", "log_loss"))
        return "gini" if self.criterion == "gini" else "entropy"


class DecisionTreeRegressor(CartGrowth, Explainable, Regressor):
    """A CART regression tree, grown by an exact search.

    Parameters
    ----------
    criterion : {"squared_error", "friedman_mse", "absolute_error", "poisson"}
        "friedman_mse" chooses the same splits as "squared_error", the default.

    The other parameters are those of `DecisionTreeClassifier`.
    """

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float | str = 0.0,
        monotonic_cst: None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def predict(self, X: Data) -> Floats:
        """The value of each row's leaf."""
        nodes = self.apply(X)
        return self.tree_.totals[:, 0].take(nodes)

    def _criterion(self) -> str:
        names = ("squared_error", "friedman_mse", "absolute_error", "poisson")
        check_choice("criterion", self.criterion, names)
        return self.criterion.replace("friedman_mse", "squared_error")

    def _learn_targets(
        self, y: Data, sample_weight: Data, rows: int
    ) -> tuple[Array, Floats | None]:
        targets = self._encode_targets(y, rows)
        if self._criterion() == "poisson" and (targets.min() < 0 or not targets.any()):
            raise ValueError("criterion='poisson' needs y of 0 or more, and not all 0")
        largest = np.abs(targets).max()
        if largest > 1e100 or 0 < largest < 1e-100:
            raise ValueError(
                f"y reaches {largest:g}, outside the limits 1e-100 to 1e100: rescale it"
            )
        return targets, read_sample_weight(sample_weight, rows)

    def _encode_targets(self, y: Data, rows: int) -> Array:
        targets = read_numbers(y, rows).reshape(rows, -1)
        self._check_one_output(targets.shape[1])
        return targets[:, 0]

    def _node_answers(self, tree: Tree) -> Array:
        return tree.totals[:, 0]

    def _losses(self, answers: Array, y: Array) -> Array:
        errors: Array = np.abs(answers - y)
        return errors if self.criterion == "absolute_error" else errors**2

    def _outcomes(self) -> tuple[Array, None]:
        return self._node_answers(self.tree_), None
