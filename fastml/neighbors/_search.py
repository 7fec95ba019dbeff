"""What all neighbour estimators share: the search parameters and the fitted rows."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np

from fastml._base.estimator.base import Estimator
from fastml._base.estimator.parameters import check_choice
from fastml._base.input.schema import MixedSchema, Schema
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count
from fastml._base.types import Array, Data, Flags, Floats
from fastml._kernels.native import BadValueError
from fastml.neighbors import _saving
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._index import Index, NativeIndex
from fastml.neighbors._metrics import Metric, learn_metric

_ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree", "faiss")

_SMALL_SEARCH = 100_000

_Result = TypeVar("_Result")


class NeighborSearch(Estimator):
    _index_type: ClassVar[type[Index]] = NativeIndex
    _schema: Schema
    _metric: Metric
    _index: Index
    _n_left_out: int
    _row_weights: Floats | None = None

    metric: str
    p: float
    metric_params: dict[str, Any] | None
    algorithm: str | FaissIndex
    leaf_size: int
    scale: str | None
    n_jobs: int | None
    n_samples_fit_: int

    @property
    def nbytes_(self) -> int:
        """The memory that the fitted rows take, in bytes, without any FAISS index."""
        self._check_fitted()
        return self._index.nbytes

    @property
    def algorithm_(self) -> str:
        """What searches the rows: "brute", "kd_tree" or "faiss"."""
        self._check_fitted()
        return self._index.algorithm

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags

    def _check_parameters(self) -> None:
        if not isinstance(self.algorithm, FaissIndex):
            check_choice("algorithm", self.algorithm, _ALGORITHMS, " or a FaissIndex")

    def _faiss(self) -> FaissIndex | None:
        if isinstance(self.algorithm, FaissIndex):
            return self.algorithm
        return FaissIndex() if self.algorithm == "faiss" else None

    def _exact_or_faiss(self) -> str | FaissIndex:
        return self._faiss() or ("auto" if self.algorithm == "ball_tree" else self.algorithm)

    def _read_rows(self, X: Data, adds: bool) -> tuple[Metric, Schema, Array]:
        """`adds` means that the rows join those already fitted."""
        self._check_parameters()
        if not adds:
            return learn_metric(X, self.metric, self.p, self.metric_params, self.scale)
        metric = self._metric
        if metric.scale and metric.depends_on_origin:
            raise ValueError(
                f"partial_fit cannot rescale earlier rows under the metric {metric.name!r}: "
                "scale the rows yourself, and pass scale=None"
            )
        schema, rows = self._schema.extended(X, type(self).__name__)
        metric.check_rows(rows)
        return metric, schema, rows

    def _keep_rows(
        self, metric: Metric, schema: Schema, rows: Array, weights: Floats | None, adds: bool
    ) -> None:
        """Call this before setting anything else, so that a failure leaves the model whole."""
        index = self._index if adds else self._index_type(metric, self._exact_or_faiss())
        try:
            index.add(rows, left_out_by(weights), thread_count(self.n_jobs))
        except BadValueError:
            schema.check_values(rows)
            raise
        self._adopt(metric, schema, index, len(rows), weights, adds)

    def _adopt(
        self,
        metric: Metric,
        schema: Schema,
        index: Index,
        count: int,
        weights: Floats | None,
        adds: bool = False,
    ) -> None:
        """`count` rows with these weights have been put in the index."""
        self._metric, self._schema, self._index = metric, schema, index
        if not adds:
            self.n_samples_fit_ = self._n_left_out = 0
        self.n_samples_fit_ += count
        self._n_left_out += 0 if weights is None else int((weights == 0).sum())
        self.effective_metric_ = metric.name
        self.effective_metric_params_ = dict(self.metric_params or {})
        if metric.name == "minkowski":
            self.effective_metric_params_["p"] = metric.p

    def _plain_parameters(self) -> State:
        return super()._plain_parameters() | {"algorithm": _saving.algorithm_state(self.algorithm)}

    def _state(self) -> State:
        rows, summary = self._index.contents()
        return super()._state() | {
            "schema": self._schema.state(),
            "metric": _saving.metric_state(self._metric),
            "scaling": _saving.summary_state(summary),
            "rows": rows,
            "row_weights": self._row_weights,
        }

    def _restore(self, state: State) -> None:
        super()._restore(state)
        self.algorithm = _saving.restored_algorithm(self.algorithm)
        self._check_parameters()
        schema = (MixedSchema if "categories" in state["schema"] else Schema).restored(
            state["schema"]
        )
        parts = [_saving.restored_rows(part, schema.width) for part in state["rows"]]
        rows = parts[0] if len(parts) == 1 else np.concatenate(parts)
        metric = _saving.restored_metric(state["metric"], schema.width)
        summary = _saving.restored_summary(state["scaling"], metric, schema.width)
        weights = self._row_weights = fields.weights(state, "row_weights", len(rows))
        fields.require(weights is None or weights.any(), "row_weights")
        schema.takes_gaps = metric.name == "gower"
        metric.check_rows(rows)
        settings = metric, summary, self._exact_or_faiss(), thread_count(self.n_jobs)
        self._adopt(
            metric,
            schema,
            NativeIndex.of(rows, left_out_by(weights), *settings),
            len(rows),
            weights,
        )

    def _encode(self, X: Data) -> Array | None:
        self._check_fitted()
        if X is None:
            return None
        queries = self._schema.encode(X, type(self).__name__)
        self._metric.check_rows(queries)
        return queries

    def _search(self, method: Callable[..., _Result], queries: Array | None, *goal: Any) -> _Result:
        # Counting the cores would take as long as a small search.
        is_small = queries is not None and queries.size * self.n_samples_fit_ < _SMALL_SEARCH
        try:
            return method(queries, *goal, 1 if is_small else thread_count(self.n_jobs))
        except BadValueError:
            if queries is not None:
                self._schema.check_values(queries)
            raise

    def _overflow(self, query: Any) -> ValueError:
        kind = "scaled distances" if self._metric.scale else "distances"
        return ValueError(f"row {query} of X is so far out that its {kind} overflow")


def left_out_by(weights: Floats | None) -> Flags | None:
    return None if weights is None or weights.all() else weights == 0
