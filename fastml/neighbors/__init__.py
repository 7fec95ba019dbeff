"""Exact nearest-neighbour search, classification and regression."""

from fastml.neighbors._classifier import KNeighborsClassifier
from fastml.neighbors._nearest import NearestNeighbors
from fastml.neighbors._regressor import KNeighborsRegressor

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor", "NearestNeighbors"]
