"""A native index on the workers for each block of rows, searched as one."""

import itertools
import zlib
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from fastml._base.errors import placing_rows
from fastml._base.extras import import_extra
from fastml._base.input.schema import Schema
from fastml._base.input.sparse import SparseRows
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count
from fastml._base.types import Cells, Data, Flags, Floats, RowNumbers
from fastml._errors import Row
from fastml._kernels.native import BadValueError
from fastml.batch._blocks import Opaque, on_each
from fastml.neighbors import FaissIndex
from fastml.neighbors._faiss import Algorithm
from fastml.neighbors._index import NativeIndex, as_stored
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import nearest_of_all, stacked_nearest
from fastml.neighbors._scaling import Summary

# Of the queries sent, or the neighbours fetched, in one round.
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Shard:
    """How one block becomes rows of the index."""

    start: int
    is_kept: Flags | None
    schema: Schema
    metric: Metric

    def rows(self, block: Data) -> Cells:
        with placing_rows(lambda row: Row(self.start + row)):
            rows = self.schema.encode(self.metric.table_of(block))
            self.schema.check_values(rows, self.metric.allow_nan)
            rows = self.metric.prepared(rows, self.schema)
        return rows if self.is_kept is None else rows[self.is_kept]


class ShardedIndex:
    """A native index on the workers for each shard."""

    def __init__(self, indexes: list[Any], n_jobs: int | None) -> None:
        self._indexes, self._n_jobs = indexes, n_jobs
        facts = on_each(lambda index: (index.n_rows, index.nbytes, index.algorithm), indexes)
        self._counts, sizes, algorithms = zip(*facts, strict=True)
        self.n_rows: int = sum(self._counts)
        self.nbytes: int = sum(sizes)
        self.algorithm: str = algorithms[0]

    @classmethod
    def of(
        cls, blocks: list[Any], shards: list[Shard], algorithm: Algorithm, n_jobs: int | None
    ) -> ShardedIndex:
        dask = import_extra("dask", "dask")
        pairs = [
            (block, Opaque(shard))
            for block, shard in zip(blocks, shards, strict=True)
            if shard.is_kept is None or shard.is_kept.any()
        ]
        surveys = dask.compute(*(dask.delayed(_survey)(*pair) for pair in pairs))
        # One scale must hold for all shards.
        summary = reduce(add, (each for _, each in surveys)) if shards[0].metric.scale else None
        indexes = (
            dask.delayed(_build)(*pair, Opaque(checksum, summary, algorithm, n_jobs))
            for pair, (checksum, _) in zip(pairs, surveys, strict=True)
        )
        return cls(list(dask.persist(*indexes)), n_jobs)

    def nearest(
        self, queries: Cells, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        if queries is None:
            raise ValueError("a sharded model needs queries, but X is None")
        dask, results = import_extra("dask", "dask"), []
        size = _CELLS_AT_ONCE // max(queries.size // len(queries), k) + 1
        starts = [0, *itertools.accumulate(self._counts)]
        for first in range(0, len(queries), size):
            # As one task's result, the queries go once to each worker and not to each shard.
            asked = dask.delayed(Opaque(queries[first : first + size], faiss, self._n_jobs))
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
        return stacked_nearest(results)

    def contents(self) -> tuple[list[State], Summary | None]:
        gathered = on_each(NativeIndex.contents, self._indexes)
        return [part for parts, _ in gathered for part in parts], gathered[0][1]


def _survey(block: Data, shard: Opaque) -> tuple[int, Summary | None]:
    rows, metric = shard.values[0].rows(block), shard.values[0].metric
    return _checksum(rows), Summary.of(rows, metric, thread_count(None)) if metric.scale else None


def _build(block: Data, shard: Opaque, settings: Opaque) -> NativeIndex:
    checksum, summary, algorithm, n_jobs = settings.values
    rows, metric = shard.values[0].rows(block), shard.values[0].metric
    if _checksum(rows) != checksum:
        raise ValueError(
            "a lost shard came back with other rows, or with its rows in another order, so they "
            "would not match their labels: fit again"
        )
    stored = as_stored(rows, metric, summary)
    return NativeIndex.of([stored], metric, summary, algorithm, thread_count(n_jobs))


def _checksum(rows: Cells) -> int:
    arrays = (rows.data, rows.indices, rows.indptr) if isinstance(rows, SparseRows) else (rows,)
    return sum(zlib.crc32(np.ascontiguousarray(each).data) for each in arrays)


def _search(
    index: NativeIndex, start: int, k: int, asked: Opaque
) -> tuple[Floats, RowNumbers] | None:
    """None for a bad value, which the caller can name."""
    queries, faiss, n_jobs = asked.values
    # A message may hold an array at any address.
    queries = queries.copy() if isinstance(queries, SparseRows) else np.require(queries, None, "A")
    try:
        distances, rows = index.nearest(queries, k, faiss, thread_count(n_jobs))
    except BadValueError:
        return None
    return distances, rows + start
