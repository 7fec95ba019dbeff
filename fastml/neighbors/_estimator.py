"""What all neighbour estimators share: the search parameters, and the fitted attributes."""

from types import ModuleType
from typing import Any, ClassVar, Self

from fastml._base.estimator.base import Estimator
from fastml._base.estimator.parameters import check_choice
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count
from fastml._base.types import Cells, Data
from fastml._kernels import votes
from fastml.neighbors import _saving
from fastml.neighbors._faiss import Algorithm, FaissIndex, check_serves
from fastml.neighbors._index import Index, NativeIndex
from fastml.neighbors._metrics import WITH_GAPS, MetricName, Scale, learn_metric
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._rows import FittedRows

_ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree", "faiss")


class NeighborEstimator(Estimator[NeighborModel]):
    # fastml.reference puts NumPy twins in place of these two.
    _index_type: type[Index] = NativeIndex
    _vote_kernels: ModuleType = votes
    # What a model file must hold beside the rows: "labels", "targets", "scores", "densities".
    _saved_parts: ClassVar[tuple[str, ...]] = ()

    metric: MetricName
    p: float
    metric_params: dict[str, Any] | None
    algorithm: Algorithm
    leaf_size: int
    scale: Scale
    n_jobs: int | None

    @property
    def n_samples_fit_(self) -> int:
        """The number of fitted rows, with any that have no weight or were removed."""
        return self._snapshot().rows.n_rows

    @property
    def nbytes_(self) -> int:
        """The memory that the fitted rows take, in bytes, without any FAISS index."""
        rows = self._snapshot().rows
        return rows.index.nbytes + sum(
            each.nbytes for each in (rows.left_out.parts if rows.left_out else ())
        )

    @property
    def algorithm_(self) -> str:
        """What searches the rows: "brute", "kd_tree" or "faiss"."""
        return self._snapshot().rows.index.algorithm

    @property
    def effective_metric_(self) -> Any:
        """The metric's name, with aliases and special powers resolved; or its callable."""
        metric = self._snapshot().rows.metric
        return getattr(metric.function, "func", metric.function) or metric.name

    @property
    def effective_metric_params_(self) -> dict[str, Any]:
        """`metric_params`, with `p` if the metric is "minkowski"."""
        metric = self._snapshot().rows.metric
        power = {"p": metric.p} if metric.name == "minkowski" else {}
        return dict(self.metric_params or {}) | power

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.metric in WITH_GAPS
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _snapshot(self) -> NeighborModel:
        """Removed rows are dropped here, so that a run of `remove` calls does not pay for that."""
        model = self._fitted or super()._snapshot()
        if model.rows.removals and model.needs_compacting:
            compact = model.compacted(self.n_jobs)
            self._update(lambda now: compact if now is model or now is None else now)
            return compact
        return model

    def _check_parameters(self) -> None:
        if not isinstance(self.algorithm, FaissIndex):
            check_choice("algorithm", self.algorithm, _ALGORITHMS, " or a FaissIndex")

    def _rows_for(self, earlier: NeighborModel | None, X: Data) -> tuple[FittedRows, Cells]:
        """The rows that X is to join, which are none in a first fit; and X encoded."""
        self._check_parameters()
        if earlier:
            return earlier.rows.ready_for(X, self.n_jobs)
        settings = self.metric, self.p, self.metric_params, self.scale
        metric, schema, encoded = learn_metric(X, *settings, type(self).__name__)
        check_serves(self.algorithm, metric)
        index_type = self._index_type if metric.kernel else NativeIndex
        return FittedRows(schema, metric, index_type(metric, self.algorithm)), encoded

    def _with_rows(self, earlier: NeighborModel | None, X: Data) -> NeighborModel:
        """A new model without labels, of the earlier rows and then these."""
        rows, encoded = self._rows_for(earlier, X)
        return NeighborModel(rows.added(encoded, None, self.n_jobs))

    def _plain_parameters(self, fitted: NeighborModel) -> State:
        return self.get_params() | {"algorithm": _saving.algorithm_state(self.algorithm)}

    def _state(self, fitted: NeighborModel) -> State:
        return _saving.model_state(fitted.compacted(self.n_jobs))

    def _restore(self, state: State) -> NeighborModel:
        self.algorithm = _saving.restored_algorithm(self.algorithm)
        self._check_parameters()
        settings = self.algorithm, thread_count(self.n_jobs), type(self).__name__
        return _saving.restored_model(state, self._saved_parts, *settings)


class RemovalMixin(NeighborEstimator):
    def remove(self, rows: Data) -> Self:
        """Forget fitted rows, and any class that only they have. The others keep their numbers.

        Parameters
        ----------
        rows : int, array-like of ints, or boolean mask
            The numbers of the rows. Those that were removed before are ignored.

        Returns
        -------
        self
            The estimator itself.
        """
        return self._update(lambda model: (model or self._snapshot()).without(rows))
