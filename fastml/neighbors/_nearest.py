"""Search without labels."""

from typing import Any, Literal, Self

from fastml._base.input.alignment import materialized
from fastml._base.types import Data
from fastml.neighbors._docstrings import documented
from fastml.neighbors._estimator import RemovalMixin
from fastml.neighbors._faiss import Algorithm
from fastml.neighbors._metrics import MetricName, Scale
from fastml.neighbors._neighborhoods import GraphMode
from fastml.neighbors._queries import KNeighborsMixin, RadiusNeighborsMixin


@documented
class NearestNeighbors(KNeighborsMixin, RadiusNeighborsMixin, RemovalMixin):
    """Exact nearest-neighbour search.

    Parameters
    ----------
    {n_neighbors}
    {radius}
    {search_parameters}

    Attributes
    ----------
    {search_attributes}

    Examples
    --------
    >>> search = NearestNeighbors(2).fit([[0, 0], [3, 4], [6, 8]])
    >>> search.kneighbors([[0, 0]])
    (array([[0., 5.]]), array([[0, 1]]))
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        radius: float = 1.0,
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
        """Keep a copy of the rows, ready for search.

        Parameters
        ----------
        {X_fit}
        {unused_y}

        Returns
        -------
        {self}
        """
        self._fitted = self._with_rows(None, X)
        return self

    @documented
    def partial_fit(self, X: Data, y: Data = None) -> Self:
        """Add rows after those already fitted.

        Parameters
        ----------
        {X}
        {unused_y}

        Returns
        -------
        {self}
        """
        return self._update(lambda earlier: self._with_rows(earlier, X))


@documented
def kneighbors_graph(
    X: Data,
    n_neighbors: int,
    *,
    mode: GraphMode = "connectivity",
    include_self: bool | Literal["auto"] = False,
    **parameters: Any,
) -> Any:
    """Make the sparse graph that joins each row of X to its nearest rows, as in scikit-learn.

    Parameters
    ----------
    X : array-like or frame of shape (n_samples, n_features)
        The rows.
    n_neighbors : int
        The number of neighbours of each row.
    {mode}
    include_self : bool or "auto", default=False
        Whether a row is its own neighbour. "auto" means that it is for "connectivity".
    **parameters
        Those of `NearestNeighbors`, such as `metric`.

    Returns
    -------
    scipy.sparse.csr_matrix of shape (n_samples, n_samples)
        Row i has an entry for each neighbour of row i.
    """
    (X,) = materialized(X)
    search = NearestNeighbors(n_neighbors, **parameters).fit(X)
    return search.kneighbors_graph(_queries(X, include_self, mode), mode=mode)


@documented
def radius_neighbors_graph(
    X: Data,
    radius: float,
    *,
    mode: GraphMode = "connectivity",
    include_self: bool | Literal["auto"] = False,
    **parameters: Any,
) -> Any:
    """Make the sparse graph that joins each row of X to the rows within a radius.

    Parameters
    ----------
    X : array-like or frame of shape (n_samples, n_features)
        The rows.
    radius : float
        The greatest distance of a neighbour.
    {mode}
    include_self : bool or "auto", default=False
        Whether a row is its own neighbour. "auto" means that it is for "connectivity".
    **parameters
        Those of `NearestNeighbors`, such as `metric`.

    Returns
    -------
    scipy.sparse.csr_matrix of shape (n_samples, n_samples)
        Row i has an entry for each neighbour of row i.
    """
    (X,) = materialized(X)
    search = NearestNeighbors(radius=radius, **parameters).fit(X)
    return search.radius_neighbors_graph(_queries(X, include_self, mode), mode=mode)


def _queries(X: Data, include_self: bool | str, mode: str) -> Data:
    return X if (mode == "connectivity" if include_self == "auto" else include_self) else None
