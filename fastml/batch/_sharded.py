"""kNN whose training rows are spread over Dask's workers."""

import itertools

import numpy as np

from fastml._base.input.targets import output_names
from fastml._base.types import Data
from fastml.batch._blocks import count_rows, learn_schema, on_each, persisted
from fastml.batch._sharded_index import Shard, ShardedIndex
from fastml.neighbors import KNeighborsClassifier
from fastml.neighbors._docstrings import documented
from fastml.neighbors._faiss import check_serves
from fastml.neighbors._index import NativeIndex
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._rows import FittedRows

_NAME = "ShardedKNeighborsClassifier"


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
        if self.metric == "precomputed":
            raise ValueError(f"{_NAME} takes no precomputed distances: use KNeighborsClassifier")
        self._check_parameters()
        blocks, y, sample_weight = persisted(X, y, sample_weight)
        counts = on_each(count_rows, blocks)
        blocks = [block for block, count in zip(blocks, counts, strict=True) if count]
        starts = np.cumsum([0, *filter(None, counts)]).tolist()
        if not blocks:
            raise ValueError("X is empty")
        settings = self.metric, self.p, self.metric_params, self.scale, _NAME
        metric, schema = learn_schema(blocks, starts, settings)
        check_serves(self.algorithm, metric)
        rows = FittedRows(schema, metric, NativeIndex(metric, self.algorithm))
        model = NeighborModel(rows, output_names=output_names(y))
        voter, weights = self._voter_with(model, y, sample_weight, classes, starts[-1])

        shards = [
            Shard(start, None if weights is None else weights[start:end] > 0, schema, metric)
            for start, end in itertools.pairwise(starts)
        ]
        index = ShardedIndex.of(blocks, shards, self.algorithm, self.n_jobs)
        return model._replace(rows=rows.with_index(index, starts[-1], weights, None), voter=voter)
