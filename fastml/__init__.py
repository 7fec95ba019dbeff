"""Fast, exact k-nearest neighbours and decision trees with scikit-learn's interface."""

from fastml._compiled import find_compiled_modules

find_compiled_modules(__path__)

from fastml._base.errors import NotFittedError
from fastml._base.runtime import show_config
from fastml._version import __version__
from fastml.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from fastml.tree import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor, ID3Classifier

__all__ = [
    "C45Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ID3Classifier",
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "NearestNeighbors",
    "NotFittedError",
    "__version__",
    "show_config",
]
