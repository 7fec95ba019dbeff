"""Changing a column's encoder, when rows that are added or removed show that it no longer fits."""

from dataclasses import replace
from itertools import starmap
from typing import TYPE_CHECKING

import numpy as np

from fastml._base.input.columns import Numbers
from fastml._base.input.encoders import Categorical, Encoder, Numeric
from fastml._base.input.schema import Schema
from fastml._base.input.sparse import dense, stacked
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count
from fastml._base.types import Data, Floats
from fastml.neighbors._metrics import gower_for
from fastml.neighbors._packing import unpacked

if TYPE_CHECKING:
    from fastml.neighbors._rows import FittedRows


def with_kinds_from(rows: FittedRows, table: Data, n_jobs: int | None) -> FittedRows:
    """A column that has had only missing cells takes the kind of its first known ones."""
    columns, encoders = rows.schema.columns(table), rows.schema.encoders
    picked = {
        j: rows.metric.encoder_for(columns[j]) for j in rows.unknown if encoders[j] == Numeric()
    }
    return _reindexed(rows, {j: each for j, each in picked.items() if each != Numeric()}, n_jobs)


def widened_for(rows: FittedRows, table: Data, n_jobs: int | None) -> FittedRows:
    """Where large integers follow small ones, the column gets `fit`'s encoder for both."""
    outgrown = {
        j: numbers
        for j, column in enumerate(rows.schema.columns(table))
        if rows.schema.encoders[j] == Numeric()
        and rows.metric.encoder_for(numbers := column.as_numbers()) != Numeric()
    }
    earlier = _all_cells(rows) if outgrown else np.empty(0)
    encoders = {}
    for j, numbers in outgrown.items():
        values = [*np.unique(earlier[:, j]).tolist(), *numbers.as_coded().values]
        encoders[j] = rows.metric.encoder_for(Numbers.of(numbers.name, values))
    return _reindexed(rows, encoders, n_jobs)


def without_absent_categories(schema: Schema, parts: list[State]) -> Schema:
    """`parts` are packed rows. The other categories keep their codes."""
    if not schema.categorical_columns:
        return schema
    cells, encoders = unpacked(parts, schema.width), list(schema.encoders)
    for j, encoder in enumerate(schema.encoders):
        if isinstance(encoder, Categorical):
            codes = cells[:, j]
            encoders[j] = encoder.keeping(np.bincount(codes[codes >= 0].astype(int)).nonzero()[0])
    return schema.with_encoders(encoders)


def _reindexed(rows: FittedRows, encoders: dict[int, Encoder], n_jobs: int | None) -> FittedRows:
    """With these encoders for columns of plain numbers, which happens once for a column."""
    if not encoders:
        return rows
    cells, count = _all_cells(rows), rows.index.n_rows
    for j, encoder in encoders.items():
        cells[:, j] = encoder.encode(Numbers(j, cells[:, j]))
    schema = rows.schema.with_encoders(starmap(encoders.get, enumerate(rows.schema.encoders)))
    metric = gower_for(schema) if rows.metric.name == "gower" else rows.metric
    index = rows.index.emptied(metric).added(cells[:count], thread_count(n_jobs))
    left_out = rows.left_out and rows.left_out._replace(parts=(cells[count:],))
    return replace(rows, schema=schema, metric=metric, index=index, left_out=left_out)


def _all_cells(rows: FittedRows) -> Floats:
    """A copy of the rows in the index, and then of those left out."""
    stored = unpacked(rows.index.contents()[0], rows.schema.width)
    return np.array(
        dense(stacked([stored, *(rows.left_out.parts if rows.left_out else ())])), float
    )
