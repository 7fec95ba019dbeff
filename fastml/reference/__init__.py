"""The estimators in plain NumPy: slow, and written to be read.

They take the same parameters and check their input in the same way, but share none of the kernels'
arithmetic. `search.py` finds the neighbours, and `votes.py` turns them into predictions.
"""

from fastml import neighbors
from fastml.reference import votes
from fastml.reference.search import PlainIndex

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor", "NearestNeighbors"]


class NearestNeighbors(neighbors.NearestNeighbors):
    """`fastml.NearestNeighbors` in plain NumPy."""

    _index_type = PlainIndex


class KNeighborsClassifier(neighbors.KNeighborsClassifier):
    """`fastml.KNeighborsClassifier` in plain NumPy."""

    _index_type = PlainIndex
    _votes = votes


class KNeighborsRegressor(neighbors.KNeighborsRegressor):
    """`fastml.KNeighborsRegressor` in plain NumPy."""

    _index_type = PlainIndex
    _votes = votes
