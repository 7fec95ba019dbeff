"""Fast, exact k-nearest neighbours and decision trees with scikit-learn's interface."""

from fastml._compiled import find_compiled_modules

find_compiled_modules(__path__)

from fastml._base.errors import NotFittedError
from fastml._base.runtime import show_config
from fastml._version import __version__
from fastml.neighbors import (
    FaissIndex,
    KNeighborsClassifier,
    KNeighborsClassifierCV,
    KNeighborsRegressor,
    KNeighborsRegressorCV,
    NearestNeighbors,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
    kneighbors_graph,
    radius_neighbors_graph,
)
from fastml.tree import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor, ID3Classifier

__all__ = [
    "C45Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "FaissIndex",
    "ID3Classifier",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "NearestNeighbors",
    "NotFittedError",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "__version__",
    "kneighbors_graph",
    "radius_neighbors_graph",
    "show_config",
]
