"""Exact nearest-neighbour search, classification and regression."""

from fastml.neighbors._choosing import KNeighborsClassifierCV, KNeighborsRegressorCV
from fastml.neighbors._classifier import KNeighborsClassifier, RadiusNeighborsClassifier
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._nearest import NearestNeighbors, kneighbors_graph, radius_neighbors_graph
from fastml.neighbors._outliers import LocalOutlierFactor
from fastml.neighbors._regressor import KNeighborsRegressor, RadiusNeighborsRegressor
from fastml.neighbors._transformers import KNeighborsTransformer, RadiusNeighborsTransformer

__all__ = [
    "FaissIndex",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "KNeighborsTransformer",
    "LocalOutlierFactor",
    "NearestNeighbors",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "RadiusNeighborsTransformer",
    "kneighbors_graph",
    "radius_neighbors_graph",
]
