"""Decision trees: CART, C4.5 and ID3."""

from fastml.tree._c45 import C45Classifier
from fastml.tree._cart import DecisionTreeClassifier, DecisionTreeRegressor
from fastml.tree._extra_tree import ExtraTreeClassifier, ExtraTreeRegressor
from fastml.tree._functions import export_graphviz, export_text, plot_tree
from fastml.tree._id3 import ID3Classifier
from fastml.tree._rules import Rule, RuleSet
from fastml.tree._structure import Tree

__all__ = [
    "C45Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreeClassifier",
    "ExtraTreeRegressor",
    "ID3Classifier",
    "Rule",
    "RuleSet",
    "Tree",
    "export_graphviz",
    "export_text",
    "plot_tree",
]
