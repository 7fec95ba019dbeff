"""The parts of a tree as a file holds them. docs/model-files.md describes them."""

import numpy as np

from fastml._base.input.categories import Categories
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml.tree._features import Feature, Levels, Numbers
from fastml.tree._schema import TreeSchema
from fastml.tree._structure import BLEND, Tree

_LINKS = "feature", "n_children", "missing_branch", "unseen_branch", "first_listed", "n_listed"
_AMOUNTS = "threshold", "weighted_n_node_samples", "impurity"


def feature_state(feature: Feature) -> State:
    if isinstance(feature, Categories):
        return {"name": feature.name, "categories": feature.values}
    if isinstance(feature, Levels):
        return {"name": feature.name, "levels": feature.levels, "ranks": feature.ranks}
    return {"name": feature.name}


def restored_feature(state: State) -> Feature:
    name = fields.field(state, "name", str)
    if "categories" in state:
        return Categories.restored(name, state["categories"])
    if "levels" not in state:
        return Numbers(name)
    levels = fields.field(state, "levels", np.ndarray)
    are_integers = all(isinstance(each, int | float) for each in levels.tolist())
    require(levels.ndim == 1 and (levels.dtype.kind in "Mm" or are_integers), "levels")
    return Levels(name, levels, fields.floats(state, "ranks", len(levels)))


def tree_state(tree: Tree) -> State:
    return {
        name: getattr(tree, name)
        for name in (*_LINKS, *_AMOUNTS, "n_node_samples", "totals", "listed")
    }


def restored_tree(state: State, schema: TreeSchema, n_classes: int) -> Tree:
    """The walk trusts a tree, so whatever it follows is checked here."""
    count = len(fields.array(state, "feature", np.int32, None))
    arrays = {name: fields.array(state, name, np.int32, count) for name in _LINKS}
    arrays |= {name: fields.array(state, name, np.float64, count) for name in _AMOUNTS}
    # Breadth first, each node's children follow those of the nodes before it.
    children = arrays["n_children"].astype(np.int64)
    first_child = 1 + np.cumsum(children) - children
    is_tree = children.min() >= 0 and children.sum() == count - 1
    require(is_tree and (first_child > np.arange(count)).all(), "links between nodes")
    tree = Tree(
        **arrays,
        first_child=first_child.astype(np.int32),
        n_node_samples=fields.array(state, "n_node_samples", np.int64, count),
        totals=fields.array(state, "totals", np.float64, count, n_classes or 1),
        listed=fields.array(state, "listed", np.int32, None),
        is_regression=not n_classes,
    )
    _check_amounts(tree)
    _check_tests(tree, schema)
    return tree


def _check_amounts(tree: Tree) -> None:
    weights, totals = tree.weighted_n_node_samples, tree.totals
    require(all(np.isfinite(each).all() for each in (weights, totals, tree.impurity)), "amounts")
    require(weights[0] > 0 and weights.min() >= 0, "weights")
    if not tree.is_regression:
        require(totals.min() >= 0 and np.allclose(totals.sum(axis=1), weights, atol=0), "totals")


def _check_tests(tree: Tree, schema: TreeSchema) -> None:
    inner = ~tree.is_leaf
    columns, children, thresholds = (
        tree.feature[inner],
        tree.n_children[inner],
        tree.threshold[inner],
    )
    require(((columns >= 0) & (columns < schema.width)).all(), "columns of tests")
    missing, unseen = tree.missing_branch[inner], tree.unseen_branch[inner]
    require(((missing >= BLEND) & (missing < children) & (unseen >= BLEND)).all(), "branches")

    categories = schema.n_categories()[columns]
    require(
        (np.isnan(thresholds) == (categories > 0)).all() and not np.isneginf(thresholds).any(),
        "thresholds",
    )
    is_two_way = (categories == 0) | (unseen >= 0)
    require(
        np.where(is_two_way, children == 2, children <= categories + (missing >= 0)).all()
        and (unseen < 2).all(),
        "branches",
    )
    # A blend shares a row out by the children's weights.
    below = np.bincount(tree.parent[1:], tree.weighted_n_node_samples[1:], tree.node_count)[inner]
    require(np.allclose(below, tree.weighted_n_node_samples[inner], 1e-2, 1e-2), "weights")
    require(
        not (missing == BLEND).any() or (not tree.is_regression and (missing == BLEND).all()),
        "branches",
    )

    first, length = tree.first_listed[inner].astype(np.int64), tree.n_listed[inner]
    ends = first + length
    require(
        ((first >= 0) & (length >= 0) & (ends <= len(tree.listed))).all()
        and length.sum() <= len(tree.listed),
        "lists",
    )
    for node in np.flatnonzero(inner)[length > 0]:
        codes, feature = tree.listed_by(node), schema.features[tree.feature[node]]
        require(
            isinstance(feature, Categories)
            and codes[0] >= 0
            and codes[-1] < len(feature.values)
            and (np.diff(codes) > 0).all(),
            "lists",
        )
