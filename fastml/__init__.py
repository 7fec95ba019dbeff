"""Fast, exact k-nearest neighbours and decision trees with scikit-learn's interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fastml._base.errors import NotFittedError
from fastml._base.runtime import show_config
from fastml._errors import InputError
from fastml._loading import load
from fastml._version import __version__

if TYPE_CHECKING:
    from fastml import batch
    from fastml import play as play
    from fastml import text as text
    from fastml.batch import predict_file
    from fastml.ensemble import (
        ExtraTreesClassifier,
        ExtraTreesRegressor,
        RandomForestClassifier,
        RandomForestRegressor,
    )
    from fastml.io._model_file import ModelFileError
    from fastml.io._vectors import read_vectors
    from fastml.io.tables._reading import read_table
    from fastml.neighbors import (
        FaissIndex,
        KNeighborsClassifier,
        KNeighborsClassifierCV,
        KNeighborsRegressor,
        KNeighborsRegressorCV,
        KNeighborsTransformer,
        LocalOutlierFactor,
        NearestNeighbors,
        RadiusNeighborsClassifier,
        RadiusNeighborsRegressor,
        RadiusNeighborsTransformer,
        kneighbors_graph,
        radius_neighbors_graph,
    )
    from fastml.recommend import TagRecommender
    from fastml.tree import (
        C45Classifier,
        DecisionTreeClassifier,
        DecisionTreeRegressor,
        ExtraTreeClassifier,
        ExtraTreeRegressor,
        ID3Classifier,
    )
    from fastml.words import CooccurrenceEmbedding, UnknownWordError, Word2Vec, WordVectors

# Each module waits for its first use, so that a program pays only for what it calls.
_NAMES_BY_MODULE = {
    "neighbors": "FaissIndex KNeighborsClassifier KNeighborsClassifierCV KNeighborsRegressor "
    "KNeighborsRegressorCV NearestNeighbors RadiusNeighborsClassifier RadiusNeighborsRegressor "
    "KNeighborsTransformer RadiusNeighborsTransformer LocalOutlierFactor "
    "kneighbors_graph radius_neighbors_graph",
    "tree": "C45Classifier DecisionTreeClassifier DecisionTreeRegressor ExtraTreeClassifier "
    "ExtraTreeRegressor ID3Classifier",
    "ensemble": "ExtraTreesClassifier ExtraTreesRegressor RandomForestClassifier "
    "RandomForestRegressor",
    "recommend": "TagRecommender",
    "words": "CooccurrenceEmbedding UnknownWordError Word2Vec WordVectors",
    "text": "",
    "play": "",
    "batch": "predict_file",
    "io._model_file": "ModelFileError",
    "io._vectors": "read_vectors",
    "io.tables": "read_table",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

__all__ = [
    "C45Classifier",
    "CooccurrenceEmbedding",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreeClassifier",
    "ExtraTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "FaissIndex",
    "ID3Classifier",
    "InputError",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "KNeighborsTransformer",
    "LocalOutlierFactor",
    "ModelFileError",
    "NearestNeighbors",
    "NotFittedError",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "RadiusNeighborsTransformer",
    "RandomForestClassifier",
    "RandomForestRegressor",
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
    if name in _NAMES_BY_MODULE:
        return import_module(f"fastml.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'fastml' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"fastml.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
