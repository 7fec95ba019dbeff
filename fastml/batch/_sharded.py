"""kNN whose training rows are spread over Dask's workers."""

import itertools
from functools import reduce
from operator import add
from typing import Any, cast

import numpy as np

from fastml._base.errors import placing_rows
from fastml._base.extras import import_extra
from fastml._base.input.schema import MixedSchema, Schema
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count
from fastml._base.types import Array, Data, Flags, Floats, RowNumbers
from fastml._kernels.native import BadValueError
from fastml.neighbors import FaissIndex, KNeighborsClassifier
from fastml.neighbors._index import Index, NativeIndex, as_stored, nearest_of_all
from fastml.neighbors._metrics import Metric, learn_metric
from fastml.neighbors._scaling import Summary
from fastml.neighbors._search import left_out_by

_NAME = "ShardedKNeighborsClassifier"
# Of the queries sent, or the neighbours fetched, in one round.
_CELLS_AT_ONCE = 1_000_000


class ShardedKNeighborsClassifier(KNeighborsClassifier):
    """A `KNeighborsClassifier` for more training rows than one machine holds.

    `fit` takes a Dask array or frame, and each of its row blocks becomes a shard that stays on a
    worker; any other X is cut into a shard for each worker. Each query goes to every shard, and
    their neighbours are merged exactly. A lost shard is built again from its block. The labels
    stay here, at four bytes a row.

    `save` gathers the rows, and writes a plain `KNeighborsClassifier`.
    """

    def _learn(self, X: Data, y: Data, classes: Data, sample_weight: Data, adds: bool) -> None:
        if adds:
            raise ValueError(f"{_NAME} cannot add rows: fit it again")
        self._check_parameters()
        dask = import_extra("dask", "dask")
        blocks = _blocks_of(X, dask)
        counts = dask.compute(*map(dask.delayed(len), blocks))
        blocks = [block for block, count in zip(blocks, counts, strict=True) if count]
        starts = np.cumsum([0, *filter(None, counts)]).tolist()
        if not blocks:
            raise ValueError("X is empty")
        y, sample_weight = (
            each.compute() if dask.is_dask_collection(each) else each for each in (y, sample_weight)
        )
        labels, weights = self._read_labels(y, classes, sample_weight, starts[-1], adds)

        # One metric, schema and scale must hold for all shards.
        settings = _Opaque((self.metric, self.p, self.metric_params, self.scale))
        metric, schema = dask.delayed(_learn_from)(blocks[0], settings).compute()
        flags = [
            None if weights is None else left_out_by(weights[a:b])
            for a, b in itertools.pairwise(starts)
        ]
        shards = list(zip(blocks, flags, starts, strict=False))
        surveys = dask.compute(
            *(dask.delayed(_survey)(*shard, _Opaque((metric, schema))) for shard in shards)
        )
        if isinstance(schema, MixedSchema):
            schema = reduce(MixedSchema.joined, (each for each, _ in surveys))
        summary = reduce(add, (each for _, each in surveys if each)) if metric.scale else None

        settings = _Opaque((metric, schema, summary, self._exact_or_faiss(), self.n_jobs))
        built = dask.persist(*(dask.delayed(_build)(*shard, settings) for shard in shards))
        # It lacks `add` and `within`, which this class never calls.
        index = ShardedIndex(built, starts, flags, self.n_jobs)
        self._adopt(metric, schema, cast(Index, index), starts[-1], weights)
        self._row_weights = weights
        self._adopt_labels(labels)
        self._remember_target(y)


class _Opaque:
    """Keeps Dask from looking into values for tasks, and from rebuilding them."""

    def __init__(self, values: tuple[Any, ...]) -> None:
        self.values = values


class ShardedIndex:
    def __init__(
        self, shards: Any, starts: list[int], flags: list[Flags | None], n_jobs: int | None
    ) -> None:
        self._shards, self._starts, self._n_jobs = shards, starts, n_jobs
        self._n_searched = [
            count - (0 if each is None else int(each.sum()))
            for count, each in zip(np.diff(starts).tolist(), flags, strict=True)
        ]
        sizes, algorithms = zip(
            *self._ask_all(lambda index: (index.nbytes, index.algorithm)), strict=True
        )
        self.nbytes, self.algorithm = sum(sizes), algorithms[0]

    def nearest(
        self, queries: Array | None, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        if queries is None:
            raise ValueError(f"{_NAME} needs queries, but X is None")
        dask, results = import_extra("dask", "dask"), []
        size = _CELLS_AT_ONCE // max(queries.shape[1], k) + 1
        for first in range(0, len(queries), size):
            # As one task's result, the queries go once to each worker and not to each shard.
            asked = dask.delayed(_Opaque((queries[first : first + size], faiss, self._n_jobs)))
            found = dask.compute(
                *(
                    dask.delayed(_search)(shard, start, min(k, count), asked)
                    for shard, start, count in zip(
                        self._shards, self._starts, self._n_searched, strict=False
                    )
                    if count
                )
            )
            if any(each is None for each in found):
                raise BadValueError
            results.append(nearest_of_all(found, k))
        distances, rows = map(np.vstack, zip(*results, strict=True))
        return distances, rows

    def contents(self) -> tuple[list[State], Summary | None]:
        gathered = self._ask_all(NativeIndex.contents)
        return [part for parts, _ in gathered for part in parts], gathered[0][1]

    def _ask_all(self, question: Any) -> Any:
        dask = import_extra("dask", "dask")
        return dask.compute(*map(dask.delayed(question), self._shards))


def _blocks_of(X: Data, dask: Any) -> list[Any]:
    if dask.is_dask_collection(X):
        is_frame = hasattr(X, "map_partitions")
        return list(X.to_delayed() if is_frame else X.rechunk({1: -1}).to_delayed().ravel())
    try:
        count = len(import_extra("distributed", "dask").get_client().nthreads()) or 1
    except ValueError:  # there is no cluster
        count = 1
    rows = X.iloc if hasattr(X, "iloc") else X
    bounds = [len(X) * i // count for i in range(count + 1)]
    return [dask.delayed(rows[a:b], traverse=False) for a, b in itertools.pairwise(bounds)]


def _learn_from(block: Data, settings: _Opaque) -> tuple[Metric, Schema]:
    return learn_metric(block, *settings.values)[:2]


def _survey(
    block: Data, is_left_out: Flags | None, start: int, known: _Opaque
) -> tuple[Schema, Summary | None]:
    metric, schema = known.values
    with placing_rows(lambda row: f"row {start + row}"):
        schema, rows = schema.extended(block, _NAME)
        schema.check_values(rows)
        metric.check_rows(rows)
    rows = rows if is_left_out is None else rows[~is_left_out]
    return schema, Summary.of(rows, metric, thread_count(None)) if metric.scale and len(
        rows
    ) else None


def _build(block: Data, is_left_out: Flags | None, start: int, settings: _Opaque) -> NativeIndex:
    metric, schema, summary, algorithm, n_jobs = settings.values
    rows = as_stored(schema.encode(block, _NAME), metric, summary)
    return NativeIndex.of(rows, is_left_out, metric, summary, algorithm, thread_count(n_jobs))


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
