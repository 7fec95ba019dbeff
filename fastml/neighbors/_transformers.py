"""Rows as a sparse graph of their neighbours, for estimators that take `metric="precomputed"`."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.input.alignment import materialized
from fastml._base.types import Array, Data
from fastml.neighbors._docstrings import documented
from fastml.neighbors._estimator import NeighborEstimator
from fastml.neighbors._faiss import Algorithm
from fastml.neighbors._metrics import MetricName, Scale
from fastml.neighbors._neighborhoods import GraphMode
from fastml.neighbors._queries import KNeighborsMixin, RadiusNeighborsMixin


class GraphTransformer(NeighborEstimator):
    mode: GraphMode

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
    def transform(self, X: Data) -> Any:
        """Find the neighbours of each row among the fitted ones.

        Parameters
        ----------
        {X}

        Returns
        -------
        {graph}
        """
        return self._graph(X)

    @documented
    def fit_transform(self, X: Data, y: Data = None) -> Any:
        """Fit, and find the neighbours of each row, itself included.

        Parameters
        ----------
        {X_fit}
        {unused_y}

        Returns
        -------
        {graph}
        """
        (X,) = materialized(X)
        return self.fit(X)._graph(X)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """Name the columns of the graph.

        Parameters
        ----------
        input_features : array-like of str, optional
            Accepted as in scikit-learn, and unused.

        Returns
        -------
        ndarray of str
            For each fitted row, the class's name in lower case and the row's number.
        """
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{i}" for i in range(self.n_samples_fit_)], object)

    @documented
    def set_output(self, *, transform: str | None = None) -> Self:
        """Accept scikit-learn's choice of container, which a sparse graph does not have.

        Parameters
        ----------
        transform : {"default"}, optional
            Any other is an error.

        Returns
        -------
        {self}
        """
        check_choice("transform", transform, ("default", None), ", since the graph is sparse")
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags

    @abstractmethod
    def _graph(self, X: Data) -> Any: ...

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("mode", self.mode, ("distance", "connectivity"))


@documented
class KNeighborsTransformer(KNeighborsMixin, GraphTransformer):
    """Turns rows into the sparse graph of their k nearest fitted rows.

    Parameters
    ----------
    mode : {"distance", "connectivity"}, default="distance"
        Whether an entry is the distance, or 1.
    n_neighbors : int, default=5
        The number of neighbours. Under "distance" a row gets one more, since it may be its own.
    {search_parameters}

    Attributes
    ----------
    {search_attributes}

    Examples
    --------
    >>> KNeighborsTransformer(n_neighbors=1).fit_transform([[0], [1], [3]]).toarray()
    array([[0., 1., 0.],
           [1., 0., 0.],
           [0., 2., 0.]])
    """

    def __init__(
        self,
        *,
        mode: GraphMode = "distance",
        n_neighbors: int = 5,
        metric: MetricName = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        scale: Scale = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _graph(self, X: Data) -> Any:
        return self.kneighbors_graph(X, self.n_neighbors + (self.mode == "distance"), self.mode)


@documented
class RadiusNeighborsTransformer(RadiusNeighborsMixin, GraphTransformer):
    """Turns rows into the sparse graph of the fitted rows within a radius.

    Parameters
    ----------
    mode : {"distance", "connectivity"}, default="distance"
        Whether an entry is the distance, or 1.
    {radius}
    {search_parameters}

    Attributes
    ----------
    {search_attributes}

    Examples
    --------
    >>> RadiusNeighborsTransformer(radius=1).fit_transform([[0], [1], [3]]).nnz
    5
    """

    def __init__(
        self,
        *,
        mode: GraphMode = "distance",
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

    def _graph(self, X: Data) -> Any:
        return self.radius_neighbors_graph(X, mode=self.mode)
