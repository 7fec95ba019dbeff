"""Which encoders the trees pick for their columns, and what a fitted tree keeps of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fastml._base.input.columns import Coded, Column, Times
from fastml._base.input.encoders import Categorical, Encoder, Numeric, Ordinal
from fastml._base.input.schema import Schema
from fastml._base.input.sparse import stored_values
from fastml._base.input.vocabulary import Vocabulary
from fastml._base.types import Array, Cells, Flags, Floats


@dataclass(slots=True)
class Feature:
    """A column as rules and exports show it."""

    name: str
    encoder: Numeric | Ordinal | Categorical


def for_midpoints(column: Column) -> Encoder:
    """For CART, whose thresholds lie between two values, and so suit floats of any width."""
    if isinstance(column, Coded):
        return Categorical.of(column)
    if isinstance(column, Times) or column.are_large_integers:
        return Ordinal.of(column)
    return Numeric(is_boolean=column.values.dtype == bool)


def for_training_values(column: Column) -> Encoder:
    """For C4.5, whose thresholds are training values, which a cast may move a row across."""
    encoder = for_midpoints(column)
    if not isinstance(encoder, Numeric):
        return encoder
    numbers = column.as_numbers()
    # Every float holds a short integer exactly.
    is_short = numbers.values.dtype.itemsize <= 2
    return replace(encoder, float_type=numbers.float_type or (None if is_short else "float64"))


def checked_cells(schema: Schema, cells: Cells) -> Cells:
    """The walk down a tree would take infinity for a large number."""
    if cells.dtype.kind == "f" and np.count_nonzero(np.isinf(stored_values(cells))):
        schema.check_values(cells, allow_nan=True)
    return cells


def features_of(schema: Schema) -> list[Feature]:
    names = map(str, schema.labels) if schema.names else map("x{}".format, range(schema.width))
    return list(map(Feature, names, schema.encoders, strict=True))  # type: ignore[arg-type]


def category_counts(schema: Schema) -> Array:
    """0 for a column that is not categorical."""
    counts = np.zeros(schema.width, np.int32)
    for j in schema.categorical_columns:
        counts[j] = max(len(schema.encoders[j].vocabulary), 1)  # type: ignore[union-attr]
    return counts


def ordered_columns(schema: Schema) -> Flags:
    is_ordered = np.zeros(schema.width, bool)
    for j in schema.categorical_columns:
        is_ordered[j] = schema.encoders[j].is_ordered  # type: ignore[union-attr]
    return is_ordered


def trimmed(schema: Schema, tests: Iterable[tuple[Array, Floats]]) -> Schema:
    """Without the training values that no test needs. `tests` has columns and their thresholds.

    A tested column keeps all its categories, which tell a known value from an unseen one.
    """
    if all(isinstance(encoder, Numeric) for encoder in schema.distinct_encoders):
        return schema
    encoders = list(schema.encoders)
    columns, thresholds = map(np.concatenate, zip(*tests, strict=True))
    tested = set(np.unique(columns).tolist())
    for j, encoder in enumerate(schema.encoders):
        if isinstance(encoder, Ordinal):
            encoders[j] = encoder.keeping(thresholds[columns == j])
        elif isinstance(encoder, Categorical) and j not in tested:
            encoders[j] = Categorical(Vocabulary([]))
    return schema.with_encoders(encoders)
