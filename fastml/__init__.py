"""Fast, exact k-nearest neighbours and decision trees with scikit-learn's interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fastml._base.errors import NotFittedError
from fastml._base.runtime import show_config
from fastml._errors import InputError
from fastml._loading import load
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

if TYPE_CHECKING:
    from fastml import batch
    from fastml.batch import predict_file
    from fastml.io._model_file import ModelFileError
    from fastml.io._vectors import read_vectors
    from fastml.io.tables._reading import read_table
    from fastml.recommend import TagRecommender
    from fastml.words import CooccurrenceEmbedding, UnknownWordError, Word2Vec, WordVectors

# These wait for their first use, so that importing fastml loads no library but NumPy.
_LATER = {
    "TagRecommender": "fastml.recommend",
    "CooccurrenceEmbedding": "fastml.words",
    "UnknownWordError": "fastml.words",
    "Word2Vec": "fastml.words",
    "WordVectors": "fastml.words",
    "ModelFileError": "fastml.io._model_file",
    "predict_file": "fastml.batch",
    "read_table": "fastml.io.tables._reading",
    "read_vectors": "fastml.io._vectors",
}

__all__ = [
    "C45Classifier",
    "CooccurrenceEmbedding",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "FaissIndex",
    "ID3Classifier",
    "InputError",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "ModelFileError",
    "NearestNeighbors",
    "NotFittedError",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "TagRecommender",
    "UnknownWordError",
    "Word2Vec",
    "WordVectors",
    "__version__",
    "batch",
    "kneighbors_graph",
    "load",
    "predict_file",
    "radius_neighbors_graph",
    "read_table",
    "read_vectors",
    "show_config",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'fastml' has no attribute {name!r}")
    return (
        getattr(import_module(_LATER[name]), name)
        if name in _LATER
        else import_module(f"fastml.{name}")
    )


def __dir__() -> list[str]:
    return __all__
