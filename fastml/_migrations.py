"""Bringing the contents of an older model file up to the current format.

Each function takes plain data of one version and returns that of the next. What it returns is
checked as any file's contents are.
"""

import datetime as dt
from typing import Any

import numpy as np

from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require

# Version 1 took dates without a zone for UTC, and did not record which it was fitted on.
_TIME_KINDS = {"M": "any_date", "m": "duration"}


def migrated(state: State, version: int) -> State:
    return _from_version_1(state) if version < 2 else state


def _from_version_1(state: State) -> State:
    if "schema" not in state:  # word vectors and tags
        return state
    name = state["target_name"]
    state = state | {"output_names": None if name is None else (name,)}
    return _tree(state) if "tree" in state else _neighbors(state)


def _tree(state: State) -> State:
    encoders = []
    for feature in state["schema"]["features"]:
        if "categories" in feature:
            encoders.append(_categorical(feature["categories"]))
        elif "levels" in feature:
            kind = _TIME_KINDS.get(feature["levels"].dtype.kind, "number")
            encoders.append(feature | {"type": "ordinal", "kind": kind, "zone": None})
        else:
            encoders.append(_numeric(None))
    require(len(encoders) == state["schema"]["width"], "columns")
    labels = {name: state[name] for name in ("classes", "precedence") if name in state}
    return state | {
        "schema": _schema(state["schema"], encoders, np.arange(len(encoders))),
        "outputs": [labels] if labels else 1,
        **{
            name: _packed(state[name], bool(labels))
            for name in ("tree", "unpruned")
            if state.get(name)
        },
    }


def _packed(tree: State, has_classes: bool) -> State:
    """Version 1 had a test for every node, a total for every class, and lists in any order."""
    from fastml.tree._packing import BY_TEST
    from fastml.tree._totals import ranges

    inner = np.flatnonzero(tree["n_children"])
    tests = {name: tree[name][inner] for name in BY_TEST}
    counts = tests["n_listed"]
    require((counts >= 0).all() and counts.sum() <= len(tree["listed"]), "lists")
    totals = fields.array(tree, "totals", np.float64, None, None)
    nodes, columns = np.nonzero(totals if has_classes else np.ones(totals.shape))
    return (
        tree
        | tests
        | {
            "listed": tree["listed"][ranges(tree["first_listed"][inner], counts)],
            "n_totals": np.bincount(nodes, minlength=len(totals)).astype(np.int32),
            "total_columns": columns.astype(np.int32),
            "total_values": totals[nodes, columns],
        }
    )


def _neighbors(state: State) -> State:
    from fastml.neighbors._packing import packed, unpacked

    old = state["schema"]
    rows = unpacked(state["rows"], fields.field(old, "width", int))
    special = {j: _numeric(origin) for j, origin in old["origins"].items()}
    for j, kind in old["time_kinds"].items():
        special[j] = {"type": "time", "kind": _TIME_KINDS[kind], "origin": old["origins"].get(j, 0)}
    special |= {j: _categorical(values) for j, values in old.get("categories", {}).items()}
    require(all(type(j) is int and j >= 0 for j in special), "columns")
    numbers = np.zeros(rows.shape[1], int)
    numbers[list(special)] = np.arange(len(special)) + 1
    schema = _schema(old, [_numeric(None), *special.values()], numbers)
    state = state | {"schema": schema, "n_rows": len(rows), "row_numbers": None}

    # Version 1 kept the rows of weight zero among the others.
    weights = fields.weights(state, "row_weights", len(rows))
    if weights is None or weights.all():
        return state
    is_kept = weights > 0
    state |= {
        "rows": [packed(rows[is_kept])],
        "left_out": [packed(rows[~is_kept])],
        "row_numbers": np.flatnonzero(is_kept),
        "row_weights": weights[is_kept],
    }
    if "targets" in state:
        return state | {"targets": state["targets"][is_kept]}
    return state | {
        "labels": [each | {"codes": each["codes"][is_kept]} for each in state["labels"]]
    }


def _schema(old: State, encoders: list[State], numbers: Any) -> State:
    return {
        "encoders": encoders,
        "encoder_of_column": numbers.astype(np.uint32),
        "names": old["names"],
        "vector_lengths": {},
    }


def _numeric(origin: int | None) -> State:
    return {"type": "numeric", "origin": origin, "float_type": None, "is_boolean": False}


def _categorical(values: list[Any]) -> State:
    ignores_zones = any(isinstance(value, dt.date) for value in values)
    return {
        "type": "categorical",
        "values": values,
        "float_type": None,
        "ignores_zones": ignores_zones,
    }
