"""Finding outliers by the density of their neighbourhoods."""

from collections.abc import Callable
from functools import partial
from types import MethodType
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np

from fastml._base.errors import warn
from fastml._base.estimator.parameters import check_choice, check_number
from fastml._base.types import Array, Data, Floats
from fastml.neighbors._densities import Densities
from fastml.neighbors._docstrings import documented
from fastml.neighbors._faiss import Algorithm
from fastml.neighbors._metrics import MetricName, Scale
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._queries import KNeighborsMixin

# Only rows beside more than k equal ones get a factor above this.
_FACTOR_OF_DUPLICATES = 1e7


class _Conditional:
    """A method that exists only under one setting of `novelty`, which `hasattr` then tells."""

    def __init__(self, method: Callable[..., Any], novelty: bool) -> None:
        self._method, self._novelty = method, novelty

    def __get__(self, estimator: Any, kind: type) -> Any:
        if estimator is None:
            return self._method
        name = self._method.__name__
        if bool(estimator.novelty) == self._novelty:
            return MethodType(self._method, estimator)
        advice = "new rows need novelty=True" if self._novelty else "use fit, and then predict"
        cause = AttributeError(f"{name} is not available when novelty={not self._novelty}")
        raise AttributeError(f"{kind.__name__!r} has no attribute {name!r}: {advice}") from cause


def _only_if[Method: Callable[..., Any]](novelty: bool) -> Callable[[Method], Method]:
    return cast(Any, partial(_Conditional, novelty=novelty))  # type: ignore[no-any-return]


@documented
class LocalOutlierFactor(KNeighborsMixin):
    """Marks the rows that lie in a much thinner crowd than their neighbours do.

    Parameters
    ----------
    n_neighbors : int, default=20
        The size of a neighbourhood, or all the other rows if they are fewer.
    contamination : "auto" or float, default="auto"
        The share of the fitted rows to call outliers, up to 0.5. "auto" takes those whose factor is
        above 1.5.
    novelty : bool, default=False
        False judges the fitted rows, with `fit_predict`. True judges new rows, with `predict`,
        `decision_function` and `score_samples`.
    {search_parameters}

    Attributes
    ----------
    negative_outlier_factor_ : ndarray of shape (n_samples,)
        Minus each fitted row's factor: near -1 for an inlier, and lower for an outlier.
    n_neighbors_ : int
        The size of neighbourhood that was used.
    offset_ : float
        A score below this marks an outlier.
    {search_attributes}

    Examples
    --------
    >>> LocalOutlierFactor(2).fit_predict([[0], [1], [2], [3], [30]])
    array([ 1,  1,  1,  1, -1])
    """

    _saved_parts: ClassVar[tuple[str, ...]] = ("densities",)
    _estimator_type = "outlier_detector"

    contamination: Literal["auto"] | float
    novelty: bool

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        contamination: Literal["auto"] | float = "auto",
        novelty: bool = False,
        metric: MetricName = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        scale: Scale = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    @documented
    def fit(self, X: Data, y: Data = None) -> Self:
        """Keep a copy of the rows, and measure the density around each.

        Parameters
        ----------
        {X_fit}
        {unused_y}

        Returns
        -------
        {self}
        """
        self._fitted = self._learn(X)
        return self

    @_only_if(novelty=False)
    @documented
    def fit_predict(self, X: Data, y: Data = None) -> Array:
        """Fit, and judge the fitted rows. It needs `novelty=False`.

        Parameters
        ----------
        {X_fit}
        {unused_y}

        Returns
        -------
        int64 ndarray of shape (n_samples,)
            -1 for an outlier, and otherwise 1.
        """
        model = self._fitted = self._learn(X)
        densities: Densities = model.voter
        return np.where(densities.scores < densities.offset, -1, 1)

    @_only_if(novelty=True)
    @documented
    def predict(self, X: Data) -> Array:
        """Judge new rows. It needs `novelty=True`.

        Parameters
        ----------
        {X}

        Returns
        -------
        int64 ndarray of shape (n_samples,)
            -1 for an outlier, and otherwise 1.
        """
        return np.where(self.decision_function(X) < 0, -1, 1)

    @_only_if(novelty=True)
    @documented
    def decision_function(self, X: Data) -> Floats:
        """Score new rows against `offset_`. It needs `novelty=True`.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples,)
            Below 0 for an outlier.
        """
        model = self._snapshot()
        return self._scores(model, X) - float(model.voter.offset)

    @_only_if(novelty=True)
    @documented
    def score_samples(self, X: Data) -> Floats:
        """Score new rows. It needs `novelty=True`.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples,)
            Minus each row's outlier factor.
        """
        return self._scores(self._snapshot(), X)

    @property
    def negative_outlier_factor_(self) -> Floats:
        """Minus each fitted row's outlier factor."""
        return self._densities().scores

    @property
    def n_neighbors_(self) -> int:
        """The size of neighbourhood that was used."""
        return self._densities().k

    @property
    def offset_(self) -> float:
        """A score below this marks an outlier."""
        return self._densities().offset

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = self._estimator_type
        return tags

    def _densities(self) -> Densities:
        return cast(Densities, self._snapshot().voter)

    def _scores(self, model: NeighborModel, X: Data) -> Floats:
        densities: Densities = model.voter
        return densities.scores_of(*model.rows.nearest(X, densities.k, self.algorithm, self.n_jobs))

    def _learn(self, X: Data) -> NeighborModel:
        share = None
        if isinstance(self.contamination, str):
            check_choice("contamination", self.contamination, ["auto"], " or a number")
        else:
            share = check_number("contamination", self.contamination, 1e-300, 0.5)
        if self.metric == "inner_product":
            raise ValueError("a density needs distances of 0 or more, unlike 'inner_product'")
        rows = self._with_rows(None, X).rows
        if rows.n_rows == 1:
            raise ValueError("X has 1 sample, which has no neighbours to be compared with")
        if self.n_neighbors > rows.n_rows:
            warn(
                f"n_neighbors ({self.n_neighbors}) is more than the {rows.n_rows} rows, so "
                "n_neighbors will be set to (n_samples - 1)"
            )
        k = min(self.n_neighbors, rows.n_rows - 1)
        densities = Densities.of(*rows.nearest_to(None, k, self.algorithm, self.n_jobs), share)
        if not self.novelty and densities.scores.min() < -_FACTOR_OF_DUPLICATES:
            warn(
                f"More than {k} rows are equal, which gives the rows beside them huge factors: "
                "raise n_neighbors, or drop the copies"
            )
        return NeighborModel(rows, densities)
