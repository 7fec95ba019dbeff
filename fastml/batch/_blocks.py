"""Training rows as blocks on Dask's workers, and the one schema that holds for them all."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fastml._base.cluster import default_client
from fastml._base.errors import placing_rows
from fastml._base.extras import import_extra
from fastml._base.input.alignment import aligned, concatenated, delayed_blocks, is_dask
from fastml._base.input.columns import Coded
from fastml._base.input.encoders import Categorical, Encoder
from fastml._base.input.schema import Schema
from fastml._base.input.sparse import is_sparse
from fastml._base.input.tables import as_table
from fastml._base.types import Data
from fastml._errors import Row
from fastml.neighbors._metrics import Metric, gower_for, learn_metric
from fastml.neighbors._rows import unknown_columns


class Opaque:
    """Keeps Dask from looking into values for tasks, and from rebuilding them."""

    def __init__(self, *values: Any) -> None:
        self.values = values


def on_each(function: Any, *arguments: Any) -> list[Any]:
    """`map`, on the workers. An argument may be endless, as `itertools.repeat` is."""
    dask = import_extra("dask", "dask")
    return list(dask.compute(*map(dask.delayed(function), *arguments, strict=False)))


def persisted(X: Data, y: Data, sample_weight: Data) -> tuple[list[Any], Data, Data]:
    """X's blocks on the workers, and the others here, all from one pass over their graph."""
    dask = import_extra("dask", "dask")
    if not is_dask(X):
        X, y, sample_weight = aligned(X=X, y=y, sample_weight=sample_weight)
        return _cut_into_blocks(X), y, sample_weight
    lazy = [delayed_blocks(each) if is_dask(each) else [] for each in (X, y, sample_weight)]
    blocks, *others = dask.persist(*lazy)
    y, sample_weight = (
        concatenated(parts) if parts else given
        for parts, given in zip(dask.compute(*others), (y, sample_weight), strict=True)
    )
    if hasattr(X, "map_partitions") and (hasattr(y, "iloc") or hasattr(sample_weight, "iloc")):
        index = concatenated(on_each(lambda block: block.iloc[:, :0], blocks))
        aligned(X=index, y=y, sample_weight=sample_weight)
    return blocks, y, sample_weight


def _cut_into_blocks(X: Data) -> list[Any]:
    client = default_client()
    count = max(len(client.nthreads()), 1) if client else 1
    if isinstance(X, Mapping) and not is_sparse(X):
        return [import_extra("dask", "dask").delayed(X, traverse=False)]
    delayed = import_extra("dask", "dask").delayed
    rows = X.tocsr() if is_sparse(X) else X.iloc if hasattr(X, "iloc") else X
    bounds = [count_rows(X) * i // count for i in range(count + 1)]
    return [delayed(rows[a:b], traverse=False) for a, b in itertools.pairwise(bounds)]


def count_rows(block: Data) -> int:
    if is_sparse(block):
        return int(block.shape[0])
    return as_table(block).shape[0] if isinstance(block, Mapping) else len(block)


def learn_schema(
    blocks: list[Any], starts: list[int], settings: tuple[Any, ...]
) -> tuple[Metric, Schema]:
    """The one metric and schema that hold for every block."""
    learnt = on_each(_learn_from, blocks, starts, itertools.repeat(Opaque(*settings)))
    metric, first, _ = learnt[0]
    # A block with no known cell in a column says nothing of its kind.
    schema = first.with_encoders(
        _widest([each.encoders[j] for _, each, unknown in learnt if j not in unknown] or [encoder])
        for j, encoder in enumerate(first.encoders)
    )
    if not schema.categorical_columns:
        return metric, schema
    # A column may be categorical in some blocks only, so every block is read again for its values.
    by_block = on_each(_categories_of, blocks, itertools.repeat(Opaque(schema)))
    encoders = list(schema.encoders)
    for columns in by_block:
        for j, column in zip(schema.categorical_columns, columns, strict=True):
            encoders[j] = encoders[j].including(column)[0]
    schema = schema.with_encoders(encoders)
    return gower_for(schema) if metric.name == "gower" else metric, schema


def _widest(encoders: list[Encoder]) -> Encoder:
    """Of one column's encoders in the blocks, the one that serves them all."""
    if categorical := [each for each in encoders if isinstance(each, Categorical)]:
        return categorical[0]
    # The origin nearest to 0 makes no value larger.
    return min(encoders, key=lambda each: abs(getattr(each, "origin", 0) or 0))


def _learn_from(block: Data, start: int, settings: Opaque) -> tuple[Metric, Schema, set[int]]:
    with placing_rows(lambda row: Row(start + row)):
        metric, schema, rows = learn_metric(block, *settings.values)
    return metric, schema, set(unknown_columns(rows, range(schema.width)))


def _categories_of(block: Data, known: Opaque) -> list[Coded]:
    """The distinct values of each categorical column."""
    (schema,) = known.values
    columns = schema.columns(block)
    coded = [columns[j].as_coded() for j in schema.categorical_columns]
    return [replace(each, codes=np.unique(each.codes)) for each in coded]
