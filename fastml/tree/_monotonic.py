"""Reading `monotonic_cst`."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from fastml._base.input.schema import Schema
from fastml._base.types import Array
from fastml._errors import Col, InputError, Option
from fastml.tree._columns import category_counts, ordered_columns
from fastml.tree._outcomes import Outcomes, class_counts, majorities

type MonotonicConstraints = Sequence[int] | Array | Mapping[Hashable, int] | None


def read_constraints(
    given: MonotonicConstraints, schema: Schema, outcomes: Outcomes
) -> Array | None:
    """For each column, 1, -1 or 0."""
    if given is None:
        return None
    if len(outcomes) > 1:
        raise ValueError("Monotonicity constraints are not supported with multiple outputs")
    if majorities(outcomes) and class_counts(outcomes)[0] > 2:
        raise ValueError(
            "Monotonicity constraints are not supported with multiclass classification"
        )
    if isinstance(given, Mapping):
        if unknown := [name for name in given if name not in schema.labels]:
            raise ValueError(f"monotonic_cst has {unknown[0]!r}, which is not a column of X")
        given = [given.get(label, 0) for label in schema.labels]
    directions = np.asarray(given)
    if directions.shape != (schema.width,):
        raise ValueError(
            f"monotonic_cst has shape {directions.shape}, but X has {schema.width} features"
        )
    if not np.isin(directions, (-1, 0, 1)).all():
        raise ValueError(
            f"monotonic_cst must be None or an array-like of -1, 0 or 1, not {given!r}"
        )
    is_nominal = (category_counts(schema) > 0) & ~ordered_columns(schema)
    for j in np.flatnonzero(is_nominal & (directions != 0)):
        raise InputError(
            *(Option("monotonic_cst"), " constrains ", Col(schema.labels[j])),
            ", whose categories have no order: make it an ordered categorical",
        )
    return directions.astype(np.int8)
