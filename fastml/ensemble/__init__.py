"""Forests of CART trees: random forests and extra trees."""

from fastml.ensemble._extra_trees import ExtraTreesClassifier, ExtraTreesRegressor
from fastml.ensemble._random_forest import RandomForestClassifier, RandomForestRegressor

__all__ = [
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
]
