"""What the file of a tree holds. docs/model-files.md describes the fields."""

from dataclasses import replace
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_count, check_number
from fastml._base.input.classes import Classes
from fastml._base.input.encoders import Time
from fastml._base.input.schema import Schema
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.persistence.schemas import restored_names, restored_schema, schema_state
from fastml._base.types import Array
from fastml.tree import _kernels
from fastml.tree._columns import category_counts
from fastml.tree._model import TreeModel
from fastml.tree._outcomes import Majority, Outcomes, Value, class_counts, majorities
from fastml.tree._packing import BY_NODE, BY_TEST, packed, unpacked
from fastml.tree._structure import BLEND, Tree

_MAX_OUTPUTS = 2**20


def model_state(model: TreeModel) -> State:
    model = model.for_prediction()
    state = table_state(model.schema, model.outcomes) | {
        "tree": packed(model.tree),
        "output_names": model.output_names,
    }
    if model.is_cart:
        state |= {"ccp_alpha": model.ccp_alpha, "max_features": model.max_features}
    return state


def table_state(schema: Schema, outcomes: Outcomes) -> State:
    """What a tree or a forest knows of X and y."""
    outputs = [
        {"classes": each.classes.labels, "precedence": each.precedence.astype(np.int64)}
        for each in majorities(outcomes)
    ]
    return {"schema": schema_state(schema), "outputs": outputs or len(outcomes)}


def restored_majorities(state: State, tolerance: float = 0.0) -> Outcomes:
    def restored(output: State) -> Majority:
        classes = Classes(fields.classes(output["classes"]))
        precedence = fields.array(output, "precedence", np.int64, len(classes))
        require((np.sort(precedence) == np.arange(len(classes))).all(), "precedence")
        return Majority(classes, precedence, tolerance)

    require(outputs := fields.field(state, "outputs", list), "outputs")
    return tuple(map(restored, outputs))


def restored_values(state: State, criterion: str) -> Outcomes:
    require((count := check_count("outputs", state["outputs"])) <= _MAX_OUTPUTS, "outputs")
    return (Value(has_absolute_loss=criterion == "absolute_error"),) * count


def restored_tree_schema(state: State, owner: str) -> Schema:
    schema = restored_schema(state["schema"], owner)
    require(not any(isinstance(each, Time) for each in schema.distinct_encoders), "columns")
    return schema


def restored_model(state: State, outcomes: Outcomes, owner: str) -> TreeModel:
    schema = restored_tree_schema(state, owner)
    tree, names = restored_tree(state["tree"], schema, outcomes), state["output_names"]
    # Only a model that is migrated from version 1 has its unpruned tree.
    unpruned = state.get("unpruned") and restored_tree(state["unpruned"], schema, outcomes)
    return TreeModel(
        tree, schema, outcomes, _kernels, restored_names(names), unpruned=unpruned or None
    )


def restored_cart(state: State, outcomes: Outcomes, owner: str) -> TreeModel:
    return replace(
        restored_model(state, outcomes, owner),
        ccp_alpha=check_number("ccp_alpha", state["ccp_alpha"], 0),
        max_features=check_count("max_features", state["max_features"]),
    )


def restored_tree(state: State, schema: Schema, outcomes: Outcomes) -> Tree:
    """The walk trusts a tree, so whatever it follows is checked here."""
    children = _numbers(state, "n_children", np.int32, None)
    count, n_classes, is_regression = (
        len(children),
        class_counts(outcomes),
        not majorities(outcomes),
    )
    # Breadth first, each node's children follow those of the nodes before it.
    is_tree = children.min() >= 0 and children.sum() == count - 1
    first_child = 1 + np.cumsum(children) - children
    require(is_tree and (first_child > np.arange(count)).all(), "links between nodes")
    arrays = {name: _numbers(state, name, dtype, count) for name, dtype in BY_NODE.items()}
    n_tests = int(np.count_nonzero(children))
    arrays |= {name: _numbers(state, name, x.dtype, n_tests) for name, x in BY_TEST.items()}
    require((arrays["n_listed"] >= 0).all(), "lists")
    arrays["listed"] = _numbers(state, "listed", np.int32, arrays["n_listed"].sum())
    n_totals = count * len(outcomes)
    if not is_regression:
        arrays["n_totals"] = _numbers(state, "n_totals", np.int32, count)
        require(arrays["n_totals"].min() >= 0, "totals")
        n_totals = arrays["n_totals"].sum()
        arrays["total_columns"] = _numbers(state, "total_columns", np.int32, n_totals)
    arrays["total_values"] = _numbers(state, "total_values", np.float64, n_totals)
    tree = unpacked(arrays, n_classes, is_regression)
    _check_amounts(tree)
    _check_tests(tree, schema)
    return tree


def _numbers(state: State, name: str, dtype: Any, length: int | None) -> Array:
    """An array of any narrower dtype of the same kind."""
    stored = fields.field(state, name, np.ndarray).dtype
    require(stored.kind == np.dtype(dtype).kind and np.can_cast(stored, dtype), name)
    return fields.array(state, name, stored, length).astype(dtype)


def _rise_within(values: Array, counts: Array) -> bool:
    """Whether each of some runs of the values rises."""
    runs = np.repeat(np.arange(len(counts)), counts)
    return bool(((np.diff(values) > 0) | (np.diff(runs) > 0)).all())


def _check_amounts(tree: Tree) -> None:
    weights, totals = tree.weighted_n_node_samples, tree.sparse_totals
    amounts = weights, totals.values, tree.impurity
    require(all(np.isfinite(each).all() for each in amounts), "amounts")
    require(weights[0] > 0 and weights.min() >= 0, "weights")
    if not tree.is_regression:
        is_in_range = totals.columns.min() >= 0 and totals.columns.max() < totals.width
        require(is_in_range and _rise_within(totals.columns, totals.counts), "totals")
        sums = totals.summed(totals.values) / len(tree.n_classes)
        require(totals.values.min() >= 0 and np.allclose(sums, weights, atol=0), "totals")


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

    categories = category_counts(schema)[columns]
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

    length, listed = tree.n_listed[inner], tree.listed
    is_in_range = (listed >= 0) & (listed < np.repeat(categories, length))
    has_a_branch_each = is_two_way | (length == 0) | (length + (missing >= 0) == children)
    require(is_in_range.all() and _rise_within(listed, length) and has_a_branch_each.all(), "lists")
    is_last = is_two_way | (missing < 0) | (missing == children - 1)
    require(is_last.all(), "branches")
