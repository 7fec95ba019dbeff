"""The native index, with scaling and pickling."""

from typing import Any, Protocol

import numpy as np

from fastml import _native
from fastml._base.numbers import kernel_dtype
from fastml._base.runtime import thread_count, tier
from fastml._base.types import Array, Flags, Floats, RowNumbers
from fastml.neighbors._scaling import column_weights


class Index(Protocol):
    """What an estimator searches. Both methods raise BadValueError for a value they cannot take."""

    def __init__(
        self, rows: Array, scale: str | None, is_left_out: Flags | None, threads: int
    ) -> None: ...

    @property
    def nbytes(self) -> int: ...

    def nearest(self, queries: Array | None, k: int, threads: int) -> tuple[Floats, RowNumbers]:
        """With no queries, each row searches among the others."""


class ExactIndex:
    def __init__(
        self, rows: Array, scale: str | None, is_left_out: Flags | None, threads: int
    ) -> None:
        self._weights = None
        if scale is not None:
            searched = rows if is_left_out is None else rows[~is_left_out]
            self._weights = column_weights(searched, scale, threads)
        self._is_left_out = is_left_out
        self._native = _native.Index(rows, self._weights, is_left_out, tier(), threads)

    @property
    def nbytes(self) -> int:
        return self._native.nbytes

    def nearest(self, queries: Array | None, k: int, threads: int) -> tuple[Floats, RowNumbers]:
        return self._native.nearest(queries, k, threads)

    # The native layout depends on the CPU, so a pickle holds the rows, as compactly as they are
    # stored, and loading builds the index again.

    def __getstate__(self) -> dict[str, Any]:
        rows, origin = self._native.stored_rows()
        are_bits = origin is not None and bool(rows.max() <= 1)
        return {
            "rows": np.packbits(rows, axis=1) if are_bits else rows,
            "are_bits": are_bits,
            "origin": origin,
            "weights": self._weights,
            "is_left_out": self._is_left_out,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        rows, origin = state["rows"], state["origin"]
        if state["are_bits"]:
            rows = np.unpackbits(rows, axis=1, count=len(origin))
        if origin is not None:
            extremes = origin.min(), (origin + rows.max(axis=0)).max()
            narrowest = np.result_type(*(np.min_scalar_type(int(value)) for value in extremes))
            rows = rows + origin.astype(kernel_dtype(narrowest))
        rows = rows.astype(kernel_dtype(rows.dtype), copy=not rows.flags.aligned)
        self._weights, self._is_left_out = state["weights"], state["is_left_out"]
        self._native = _native.Index(
            rows, self._weights, self._is_left_out, tier(), thread_count(None)
        )
