"""Fast, exact k-nearest neighbours with scikit-learn's interface."""

from fastml._compiled import find_compiled_modules

find_compiled_modules(__path__)

from fastml._base.errors import NotFittedError
from fastml._base.runtime import show_config
from fastml._version import __version__
from fastml.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors

__all__ = [
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "NearestNeighbors",
    "NotFittedError",
    "__version__",
    "show_config",
]
