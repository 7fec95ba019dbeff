"""What all neighbour estimators share: the search parameters, and the fitted attributes."""

from types import ModuleType
from typing import Any, ClassVar

from fastml._base.estimator.base import Estimator
from fastml._base.estimator.parameters import check_choice
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count
from fastml._base.types import Array, Data
from fastml._kernels import votes
from fastml.neighbors import _saving
from fastml.neighbors._faiss import Algorithm, FaissIndex
from fastml.neighbors._index import Index, NativeIndex
from fastml.neighbors._metrics import MetricName, Scale, learn_metric
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._rows import FittedRows

_ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree", "faiss")


class NeighborEstimator(Estimator[NeighborModel]):
    # fastml.reference puts NumPy twins in place of these two.
    _index_type: type[Index] = NativeIndex
    _vote_kernels: ModuleType = votes
    # What a model file must hold beside the rows: "labels", "targets", "scores".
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
        """The number of fitted rows, with any of weight zero."""
        return self._snapshot().rows.n_rows

    @property
    def nbytes_(self) -> int:
        """The memory that the fitted rows take, in bytes, without any FAISS index."""
        rows = self._snapshot().rows
        return rows.index.nbytes + (rows.left_out.array.nbytes if rows.left_out else 0)

    @property
    def algorithm_(self) -> str:
        """What searches the rows: "brute", "kd_tree" or "faiss"."""
        return self._snapshot().rows.index.algorithm

    @property
    def effective_metric_(self) -> str:
        """The metric's name, with aliases and Minkowski's special cases resolved."""
        return self._snapshot().rows.metric.name

    @property
    def effective_metric_params_(self) -> dict[str, Any]:
        """`metric_params`, with `p` if the metric is "minkowski"."""
        metric = self._snapshot().rows.metric
        power = {"p": metric.p} if metric.name == "minkowski" else {}
        return dict(self.metric_params or {}) | power

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags

    def _check_parameters(self) -> None:
        if not isinstance(self.algorithm, FaissIndex):
            check_choice("algorithm", self.algorithm, _ALGORITHMS, " or a FaissIndex")

    def _rows_for(self, earlier: NeighborModel | None, X: Data) -> tuple[FittedRows, Array]:
        """The rows that X is to join, which are none in a first fit; and X encoded."""
        self._check_parameters()
        if earlier:
            return earlier.rows.ready_for(X, self.n_jobs)
        settings = self.metric, self.p, self.metric_params, self.scale
        metric, schema, encoded = learn_metric(X, *settings, type(self).__name__)
        return FittedRows(schema, metric, self._index_type(metric, self.algorithm)), encoded

    def _plain_parameters(self, fitted: NeighborModel) -> State:
        return self.get_params() | {"algorithm": _saving.algorithm_state(self.algorithm)}

    def _state(self, fitted: NeighborModel) -> State:
        return _saving.model_state(fitted)

    def _restore(self, state: State) -> NeighborModel:
        self.algorithm = _saving.restored_algorithm(self.algorithm)
        self._check_parameters()
        settings = self.algorithm, thread_count(self.n_jobs), type(self).__name__
        return _saving.restored_model(state, self._saved_parts, *settings)
