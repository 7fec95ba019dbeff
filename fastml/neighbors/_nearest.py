"""Search without labels."""

from typing import Any, Self

from fastml._base.schema import Schema
from fastml._base.types import Data
from fastml.neighbors._search import NeighborSearch


class NearestNeighbors(NeighborSearch):
    """Exact nearest-neighbour search under Euclidean distance.

    Parameters
    ----------
    n_neighbors : int, default=5
    metric : {"minkowski", "euclidean", "l2"}, default="minkowski"
        All mean Euclidean distance, so `p` must be 2 and `metric_params` None.
    scale : {None, "minmax", "standard"}, default=None
        Divide each column by its range or standard deviation, as learnt in `fit`. A constant
        column then adds nothing to a distance.
    n_jobs : int, optional
        The number of threads; by default, every usable core. Results do not depend on it.
    algorithm, leaf_size, radius
        Accepted as in scikit-learn. They do not affect `kneighbors`.

    Attributes
    ----------
    n_samples_fit_, n_features_in_, feature_names_in_
        The rows and columns seen in `fit`.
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
        algorithm: str = "auto",
        leaf_size: int = 30,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_neighbors, metric, p, metric_params, algorithm, leaf_size, scale, n_jobs)
        self.radius = radius

    def fit(self, X: Data, y: Data = None) -> Self:
        """Keep a copy of the rows of X, ready for search. `y` is ignored."""
        self._check_parameters()
        self._fit_rows(*Schema.learn(X))
        return self
