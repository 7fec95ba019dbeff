"""What the file of a tree holds. docs/model-files.md describes the fields."""

from dataclasses import replace

import numpy as np

from fastml._base.estimator.parameters import check_count, check_number
from fastml._base.input.classes import Classes
from fastml._base.input.encoders import Time
from fastml._base.input.schema import Schema
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.persistence.schemas import restored_names, restored_schema, schema_state
from fastml.tree import _kernels
from fastml.tree._columns import category_counts
from fastml.tree._model import TreeModel
from fastml.tree._outcomes import Majority, Outcome
from fastml.tree._structure import BLEND, Tree

_LINKS = "feature", "n_children", "missing_branch", "unseen_branch", "first_listed", "n_listed"
_AMOUNTS = "threshold", "weighted_n_node_samples", "impurity"


def model_state(model: TreeModel) -> State:
    model = model.for_prediction()
    state: State = {
        "schema": schema_state(model.schema),
        "tree": _tree_state(model.tree),
        "output_names": model.output_names,
    }
    if isinstance(model.outcome, Majority):
        state["classes"] = model.outcome.classes.labels
        state["precedence"] = model.outcome.precedence.astype(np.int64)
    if model.is_cart:
        state |= {"ccp_alpha": model.ccp_alpha, "max_features": model.max_features}
    return state


def restored_majority(state: State, tolerance: float = 0.0) -> Majority:
    classes = Classes(fields.classes(state["classes"]))
    precedence = fields.array(state, "precedence", np.int64, len(classes))
    require((np.sort(precedence) == np.arange(len(classes))).all(), "precedence")
    return Majority(classes, precedence, tolerance)


def restored_model(state: State, outcome: Outcome, owner: str) -> TreeModel:
    schema = restored_schema(state["schema"], owner)
    require(not any(isinstance(each, Time) for each in schema.distinct_encoders), "columns")
    n_classes = len(outcome.classes) if isinstance(outcome, Majority) else 0
    tree, names = _restored_tree(state["tree"], schema, n_classes), state["output_names"]
    # Only a model that is migrated from version 1 has its unpruned tree.
    unpruned = state.get("unpruned") and _restored_tree(state["unpruned"], schema, n_classes)
    return TreeModel(
        tree, schema, outcome, _kernels, restored_names(names), unpruned=unpruned or None
    )


def restored_cart(state: State, outcome: Outcome, owner: str) -> TreeModel:
    return replace(
        restored_model(state, outcome, owner),
        ccp_alpha=check_number("ccp_alpha", state["ccp_alpha"], 0),
        max_features=check_count("max_features", state["max_features"]),
    )


def _tree_state(tree: Tree) -> State:
    return {
        name: getattr(tree, name)
        for name in (*_LINKS, *_AMOUNTS, "n_node_samples", "totals", "listed")
    }


def _restored_tree(state: State, schema: Schema, n_classes: int) -> Tree:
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


def _check_tests(tree: Tree, schema: Schema) -> None:
    inner = ~tree.is_leaf
    columns, children, thresholds = (
        tree.feature[inner],
        tree.n_children[inner],
        tree.threshold[inner],
    )
    require(((columns >= 0) & (columns < schema.width)).all(), "columns of tests")
    missing, unseen = tree.missing_branch[inner], tree.unseen_branch[inner]
    require(((missing >= BLEND) & (missing < children) & (unseen >= BLEND)).all(), "branches")

    counts = category_counts(schema)
    categories = counts[columns]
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
        codes = tree.listed_by(node)
        is_in_range = codes[0] >= 0 and codes[-1] < counts[tree.feature[node]]
        require(is_in_range and (np.diff(codes) > 0).all(), "lists")
