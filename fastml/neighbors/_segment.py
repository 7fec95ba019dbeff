"""One native index, over a run of a model's rows."""

from typing import Any

import numpy as np

from fastml._base.runtime import thread_count, tier
from fastml._base.types import Array, Flags, Floats, RowNumbers
from fastml._kernels.native import Index
from fastml.neighbors._faiss import FaissIndex, Proposer
from fastml.neighbors._metrics import Metric
from fastml.neighbors._saving import decoded, restored_rows, rows_state


class Segment:
    def __init__(
        self,
        rows: Array,
        is_left_out: Flags | None,
        metric: Metric,
        weights: Floats | None,
        algorithm: str | FaissIndex,
        threads: int,
    ) -> None:
        self._is_left_out, self._metric, self._algorithm = is_left_out, metric, algorithm
        self._first_weights = self._weights = weights
        self.n_rows = len(rows)
        self.n_searched = len(rows) - (0 if is_left_out is None else int(is_left_out.sum()))
        # Any two categories differ by 1.
        caps = None if metric.is_categorical is None else np.where(metric.is_categorical, 1, np.inf)
        layout = algorithm if isinstance(algorithm, str) else "auto"
        self.native = Index(
            rows, metric.name, metric.p, weights, caps, layout, is_left_out, tier(), threads
        )
        self._proposer = None
        if isinstance(algorithm, FaissIndex):
            self._proposer = Proposer(self.native, algorithm, metric.p, threads)

    def nearest(
        self, queries: Array | None, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        if self._proposer is None or faiss is None:
            return self.native.nearest(queries, k, threads)
        proposals = self._proposer.propose(queries, k, faiss, threads)
        return self.native.nearest(queries, k, threads, *proposals)

    def distortion(self, weights: Floats) -> float:
        """The largest factor between these weights and those that the screens were made for."""
        assert self._first_weights is not None
        low, high = np.sort([weights, self._first_weights], axis=0)[
            :, weights != self._first_weights
        ]
        with np.errstate(divide="ignore", over="ignore"):
            return float(np.max(high / low, initial=1))

    def reweigh(self, weights: Floats) -> None:
        self.native = self.native.reweighed(weights, self.distortion(weights))
        self._weights = weights

    def rows(self) -> Array:
        return decoded(*self.native.stored_rows())

    def left_out(self) -> Flags:
        return np.zeros(self.n_rows, bool) if self._is_left_out is None else self._is_left_out

    # The native layout depends on the CPU, so a pickle holds the rows, as compactly as they are
    # stored, and loading builds the index again.

    def __getstate__(self) -> dict[str, Any]:
        rows, origin = self.native.stored_rows()
        settings = self._is_left_out, self._metric, self._weights, self._algorithm
        return {"rows": rows_state(rows, origin), "width": rows.shape[1], "settings": settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        rows = restored_rows(state["rows"], state["width"])
        is_left_out, metric, weights, algorithm = state["settings"]
        Segment.__init__(self, rows, is_left_out, metric, weights, algorithm, thread_count(None))
