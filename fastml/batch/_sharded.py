"""kNN whose training rows are spread over Dask's workers."""

import itertools
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from fastml._base.errors import placing_rows
from fastml._base.extras import import_extra
from fastml._base.input.alignment import aligned, concatenated, delayed_blocks, is_dask
from fastml._base.input.columns import Coded
from fastml._base.input.encoders import Categorical, Encoder
from fastml._base.input.schema import Schema
from fastml._base.input.tables import as_table
from fastml._base.input.targets import output_names
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count
from fastml._base.types import Array, Data, Flags, Floats, RowNumbers
from fastml._errors import Row
from fastml._kernels.native import BadValueError
from fastml.neighbors import FaissIndex, KNeighborsClassifier
from fastml.neighbors._docstrings import documented
from fastml.neighbors._faiss import Algorithm
from fastml.neighbors._index import NativeIndex, as_stored, nearest_of_all
from fastml.neighbors._metrics import Metric, gower_for, learn_metric
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._rows import FittedRows, unknown_columns
from fastml.neighbors._scaling import Summary

_NAME = "ShardedKNeighborsClassifier"
# Of the queries sent, or the neighbours fetched, in one round.
_CELLS_AT_ONCE = 1_000_000


@documented
class ShardedKNeighborsClassifier(KNeighborsClassifier):
    """A `KNeighborsClassifier` for more training rows than one machine holds.

    `fit` takes a Dask array or frame, and each of its row blocks becomes a shard that stays on a
    worker; any other X is cut into a shard for each worker. Each query goes to every shard, and
    their neighbours are merged exactly. A lost shard is built again from its block. The labels
    stay here, at four bytes a row.

    `save` gathers the rows, and writes a plain `KNeighborsClassifier`.

    Parameters
    ----------
    {n_neighbors}
    {weights}
    {tie_break}
    {class_weight}
    {search_parameters}

    Attributes
    ----------
    {classes_}
    {target_attributes}
    {search_attributes}

    Examples
    --------
    >>> import dask.array as da
    >>> rows = da.from_array([[0], [1], [8], [9]], chunks=2)
    >>> ShardedKNeighborsClassifier(1).fit(rows, list("aabb")).predict([[7]]).tolist()
    ['b']
    """

    def _learn(
        self,
        earlier: NeighborModel | None,
        X: Data,
        y: Data,
        sample_weight: Data,
        classes: Data = None,
    ) -> NeighborModel:
        if earlier:
            raise ValueError(f"{_NAME} cannot add rows: fit it again")
        self._check_parameters()
        blocks, y, sample_weight = _persisted(X, y, sample_weight)
        counts = _on_each(_count_rows, blocks)
        blocks = [block for block, count in zip(blocks, counts, strict=True) if count]
        starts = np.cumsum([0, *filter(None, counts)]).tolist()
        if not blocks:
            raise ValueError("X is empty")
        settings = self.metric, self.p, self.metric_params, self.scale, _NAME
        metric, schema = _learn_schema(blocks, starts, settings)
        rows = FittedRows(schema, metric, NativeIndex(metric, self.algorithm))
        model = NeighborModel(rows, output_names=output_names(y))
        voter, weights = self._voter_with(model, y, sample_weight, classes, starts[-1])

        shards = [
            _Shard(start, None if weights is None else weights[start:end] > 0, schema, metric)
            for start, end in itertools.pairwise(starts)
        ]
        index = ShardedIndex.of(blocks, shards, self.algorithm, self.n_jobs)
        return model._replace(rows=rows.with_index(index, starts[-1], weights, None), voter=voter)


class _Opaque:
    """Keeps Dask from looking into values for tasks, and from rebuilding them."""

    def __init__(self, *values: Any) -> None:
        self.values = values


@dataclass(frozen=True)
class _Shard:
    """How one block becomes rows of the index."""

    start: int
    is_kept: Flags | None
    schema: Schema
    metric: Metric

    def rows(self, block: Data) -> Array:
        with placing_rows(lambda row: Row(self.start + row)):
            rows = self.schema.encode(block)
            self.schema.check_values(rows, self.metric.allow_nan)
            self.metric.check_rows(rows)
        return rows if self.is_kept is None else rows[self.is_kept]


class ShardedIndex:
    """A native index on the workers for each shard."""

    def __init__(self, indexes: list[Any], n_jobs: int | None) -> None:
        self._indexes, self._n_jobs = indexes, n_jobs
        facts = _on_each(lambda index: (index.n_rows, index.nbytes, index.algorithm), indexes)
        self._counts, sizes, algorithms = zip(*facts, strict=True)
        self.n_rows: int = sum(self._counts)
        self.nbytes: int = sum(sizes)
        self.algorithm: str = algorithms[0]

    @classmethod
    def of(
        cls, blocks: list[Any], shards: list[_Shard], algorithm: Algorithm, n_jobs: int | None
    ) -> "ShardedIndex":
        dask = import_extra("dask", "dask")
        pairs = [
            (block, _Opaque(shard))
            for block, shard in zip(blocks, shards, strict=True)
            if shard.is_kept is None or shard.is_kept.any()
        ]
        surveys = dask.compute(*(dask.delayed(_survey)(*pair) for pair in pairs))
        # One scale must hold for all shards.
        summary = reduce(add, (each for _, each in surveys)) if shards[0].metric.scale else None
        indexes = (
            dask.delayed(_build)(*pair, _Opaque(checksum, summary, algorithm, n_jobs))
            for pair, (checksum, _) in zip(pairs, surveys, strict=True)
        )
        return cls(list(dask.persist(*indexes)), n_jobs)

    def nearest(
        self, queries: Array | None, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        if queries is None:
            raise ValueError(f"{_NAME} needs queries, but X is None")
        dask, results = import_extra("dask", "dask"), []
        size = _CELLS_AT_ONCE // max(queries.shape[1], k) + 1
        starts = [0, *itertools.accumulate(self._counts)]
        for first in range(0, len(queries), size):
            # As one task's result, the queries go once to each worker and not to each shard.
            asked = dask.delayed(_Opaque(queries[first : first + size], faiss, self._n_jobs))
            shards = zip(self._indexes, starts, self._counts, strict=False)
            found = dask.compute(
                *(
                    dask.delayed(_search)(index, start, min(k, count), asked)
                    for index, start, count in shards
                )
            )
            if any(each is None for each in found):
                raise BadValueError
            results.append(nearest_of_all(found, k))
        distances, rows = map(np.vstack, zip(*results, strict=True))
        return distances, rows

    def contents(self) -> tuple[list[State], Summary | None]:
        gathered = _on_each(NativeIndex.contents, self._indexes)
        return [part for parts, _ in gathered for part in parts], gathered[0][1]


def _on_each(function: Any, *arguments: Any) -> list[Any]:
    """`map`, on the workers."""
    dask = import_extra("dask", "dask")
    return list(dask.compute(*map(dask.delayed(function), *arguments)))


def _persisted(X: Data, y: Data, sample_weight: Data) -> tuple[list[Any], Data, Data]:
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
        index = concatenated(_on_each(lambda block: block.iloc[:, :0], blocks))
        aligned(X=index, y=y, sample_weight=sample_weight)
    return blocks, y, sample_weight


def _cut_into_blocks(X: Data) -> list[Any]:
    try:
        count = len(import_extra("distributed", "dask").get_client().nthreads()) or 1
    except ValueError:  # there is no cluster
        count = 1
    if isinstance(X, Mapping):
        return [import_extra("dask", "dask").delayed(X, traverse=False)]
    delayed, rows = import_extra("dask", "dask").delayed, X.iloc if hasattr(X, "iloc") else X
    bounds = [len(X) * i // count for i in range(count + 1)]
    return [delayed(rows[a:b], traverse=False) for a, b in itertools.pairwise(bounds)]


def _count_rows(block: Data) -> int:
    return as_table(block).shape[0] if isinstance(block, Mapping) else len(block)


def _learn_schema(
    blocks: list[Any], starts: list[int], settings: tuple[Any, ...]
) -> tuple[Metric, Schema]:
    """The one metric and schema that hold for every block."""
    learnt = _on_each(_learn_from, blocks, starts, itertools.repeat(_Opaque(*settings)))
    metric, first, _ = learnt[0]
    # A block with no known cell in a column says nothing of its kind.
    schema = first.with_encoders(
        _widest([each.encoders[j] for _, each, unknown in learnt if j not in unknown] or [encoder])
        for j, encoder in enumerate(first.encoders)
    )
    if not schema.categorical_columns:
        return metric, schema
    # A column may be categorical in some blocks only, so every block is read again for its values.
    by_block = _on_each(_categories_of, blocks, itertools.repeat(_Opaque(schema)))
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


def _learn_from(block: Data, start: int, settings: _Opaque) -> tuple[Metric, Schema, set[int]]:
    with placing_rows(lambda row: Row(start + row)):
        metric, schema, rows = learn_metric(block, *settings.values)
    return metric, schema, set(unknown_columns(rows, range(schema.width)))


def _categories_of(block: Data, known: _Opaque) -> list[Coded]:
    """The distinct values of each categorical column."""
    (schema,) = known.values
    columns = schema.columns(block)
    coded = [columns[j].as_coded() for j in schema.categorical_columns]
    return [replace(each, codes=np.unique(each.codes)) for each in coded]


def _survey(block: Data, shard: _Opaque) -> tuple[int, Summary | None]:
    rows, metric = shard.values[0].rows(block), shard.values[0].metric
    return _checksum(rows), Summary.of(rows, metric, thread_count(None)) if metric.scale else None


def _build(block: Data, shard: _Opaque, settings: _Opaque) -> NativeIndex:
    checksum, summary, algorithm, n_jobs = settings.values
    rows, metric = shard.values[0].rows(block), shard.values[0].metric
    if _checksum(rows) != checksum:
        raise ValueError(
            "a lost shard came back with other rows, or with its rows in another order, so they "
            "would not match their labels: fit again"
        )
    stored = as_stored(rows, metric, summary)
    return NativeIndex.of(stored, metric, summary, algorithm, thread_count(n_jobs))


def _checksum(rows: Array) -> int:
    return zlib.crc32(np.ascontiguousarray(rows).data)


def _search(
    index: NativeIndex, start: int, k: int, asked: _Opaque
) -> tuple[Floats, RowNumbers] | None:
    """None for a bad value, which the caller can name."""
    queries, faiss, n_jobs = asked.values
    queries = np.require(queries, requirements="A")  # a message may hold it at any address
    try:
        distances, rows = index.nearest(queries, k, faiss, thread_count(n_jobs))
    except BadValueError:
        return None
    return distances, rows + start
