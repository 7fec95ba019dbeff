"""The estimators in plain NumPy: slow, and written to be read.

They take the same parameters and check their input in the same way, but share none of the kernels'
arithmetic. `search.py` finds the neighbours by the metrics of `distances.py`, and `votes.py` turns
them into predictions. `growing.py` grows trees by the splits of `cart.py` and `quinlan.py`, and
`trees.py` walks and prunes them. `tags.py` scores items, `words.py` is one step of word2vec,
`text.py` decodes and trains the text analyser's perceptron, and `play.py` finds objectives.
"""

from fastml import ensemble, neighbors, recommend, tree
from fastml.reference import tags, trees, votes
from fastml.reference.search import PlainIndex

__all__ = [
    "C45Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreeClassifier",
    "ExtraTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "ID3Classifier",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "NearestNeighbors",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "TagRecommender",
]


class NearestNeighbors(neighbors.NearestNeighbors):
    """`fastml.NearestNeighbors` in plain NumPy."""

    _index_type = PlainIndex


class KNeighborsClassifier(neighbors.KNeighborsClassifier):
    """`fastml.KNeighborsClassifier` in plain NumPy."""

    _index_type = PlainIndex
    _vote_kernels = votes


class KNeighborsRegressor(neighbors.KNeighborsRegressor):
    """`fastml.KNeighborsRegressor` in plain NumPy."""

    _index_type = PlainIndex
    _vote_kernels = votes


class KNeighborsClassifierCV(neighbors.KNeighborsClassifierCV):
    """`fastml.KNeighborsClassifierCV` in plain NumPy."""

    _index_type = PlainIndex
    _vote_kernels = votes


class KNeighborsRegressorCV(neighbors.KNeighborsRegressorCV):
    """`fastml.KNeighborsRegressorCV` in plain NumPy."""

    _index_type = PlainIndex
    _vote_kernels = votes


class RadiusNeighborsClassifier(neighbors.RadiusNeighborsClassifier):
    """`fastml.RadiusNeighborsClassifier` in plain NumPy."""

    _index_type = PlainIndex
    _vote_kernels = votes


class RadiusNeighborsRegressor(neighbors.RadiusNeighborsRegressor):
    """`fastml.RadiusNeighborsRegressor` in plain NumPy."""

    _index_type = PlainIndex
    _vote_kernels = votes


class DecisionTreeClassifier(tree.DecisionTreeClassifier):
    """`fastml.DecisionTreeClassifier` in plain NumPy."""

    _kernels = trees


class DecisionTreeRegressor(tree.DecisionTreeRegressor):
    """`fastml.DecisionTreeRegressor` in plain NumPy."""

    _kernels = trees


class C45Classifier(tree.C45Classifier):
    """`fastml.C45Classifier` in plain NumPy."""

    _kernels = trees


class ID3Classifier(tree.ID3Classifier):
    """`fastml.ID3Classifier` in plain NumPy."""

    _kernels = trees


class ExtraTreeClassifier(tree.ExtraTreeClassifier):
    """`fastml.ExtraTreeClassifier` in plain NumPy."""

    _kernels = trees


class ExtraTreeRegressor(tree.ExtraTreeRegressor):
    """`fastml.ExtraTreeRegressor` in plain NumPy."""

    _kernels = trees


class ExtraTreesClassifier(ensemble.ExtraTreesClassifier):
    """`fastml.ExtraTreesClassifier` in plain NumPy."""

    _kernels = trees


class ExtraTreesRegressor(ensemble.ExtraTreesRegressor):
    """`fastml.ExtraTreesRegressor` in plain NumPy."""

    _kernels = trees


class RandomForestClassifier(ensemble.RandomForestClassifier):
    """`fastml.RandomForestClassifier` in plain NumPy."""

    _kernels = trees


class RandomForestRegressor(ensemble.RandomForestRegressor):
    """`fastml.RandomForestRegressor` in plain NumPy."""

    _kernels = trees


class TagRecommender(recommend.TagRecommender):
    """`fastml.TagRecommender` in plain NumPy."""

    _kernels = tags
