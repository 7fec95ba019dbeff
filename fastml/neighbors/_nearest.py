"""Search without labels."""

from typing import Any, Self

from fastml._base.types import Data
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._kneighbors import KNeighbors
from fastml.neighbors._radius import RadiusNeighbors


class NearestNeighbors(KNeighbors, RadiusNeighbors):
    """Exact nearest-neighbour search.

    Parameters
    ----------
    n_neighbors : int, default=5
    radius : float, default=1.0
        For `radius_neighbors`.
    metric : str, default="minkowski"
        "euclidean" ("l2"), "sqeuclidean", "manhattan" ("l1"), "chebyshev", "minkowski", "cosine",
        "inner_product" (the distance is minus the product), "hamming" (the share of columns that
        differ), "haversine" (latitude and longitude in radians) or "gower" (numbers, categories
        and missing cells).
    p : float, default=2
        The power of "minkowski": 1 is Manhattan, 2 Euclidean and infinity Chebyshev.
    metric_params : dict, optional
        "w", a weight for each column, for "minkowski". "categorical_features" for "gower".
    algorithm : {"auto", "brute", "kd_tree", "ball_tree", "faiss"} or FaissIndex, default="auto"
        All the names give the same exact results, and "auto" (or "ball_tree") picks a scan or a
        kd-tree by the data. Only a `FaissIndex` can be approximate.
    leaf_size : int
        Accepted as in scikit-learn, and unused.
    scale : {None, "minmax", "standard"}, default=None
        Divide each column by its range or standard deviation among the fitted rows. A constant
        column then adds nothing to a distance.
    n_jobs : int, optional
        The number of threads; by default, every usable core. Results do not depend on it.

    Attributes
    ----------
    n_samples_fit_, n_features_in_, feature_names_in_
        The rows and columns seen in `fit`.
    algorithm_, effective_metric_ : str
        What searches the rows, and by which metric.
    nbytes_ : int
        The memory that the fitted rows take.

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
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: str | FaissIndex = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Data, y: Data = None) -> Self:
        """Keep a copy of the rows of X, ready for search. `y` is ignored."""
        self._keep_rows(*self._read_rows(X, adds=False), None, adds=False)
        return self

    def partial_fit(self, X: Data, y: Data = None) -> Self:
        """Add rows after those already fitted."""
        adds = self.__sklearn_is_fitted__()
        self._keep_rows(*self._read_rows(X, adds), None, adds)
        return self


def kneighbors_graph(
    X: Data,
    n_neighbors: int,
    *,
    mode: str = "connectivity",
    include_self: bool | str = False,
    **parameters: Any,
) -> Any:
    """The sparse graph that joins each row of X to its nearest rows, as in scikit-learn.

    `parameters` are those of `NearestNeighbors`.
    """
    search = NearestNeighbors(n_neighbors, **parameters).fit(X)
    return search.kneighbors_graph(_queries(X, include_self, mode), mode=mode)


def radius_neighbors_graph(
    X: Data,
    radius: float,
    *,
    mode: str = "connectivity",
    include_self: bool | str = False,
    **parameters: Any,
) -> Any:
    """As `kneighbors_graph`, for the rows within a radius."""
    search = NearestNeighbors(radius=radius, **parameters).fit(X)
    return search.radius_neighbors_graph(_queries(X, include_self, mode), mode=mode)


def _queries(X: Data, include_self: bool | str, mode: str) -> Data:
    return X if (mode == "connectivity" if include_self == "auto" else include_self) else None
