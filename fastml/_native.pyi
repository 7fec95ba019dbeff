from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGEST_VALUE: float

class BadValueError(ValueError):
    """A value is NaN, or larger in magnitude than LARGEST_VALUE."""

def supported_tiers() -> list[str]:
    """The tiers that this CPU can run, the fastest last."""

def describe_columns(
    rows: NDArray[Any], with_deviations: bool, tier: str, threads: int
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Each column's minimum, maximum and (if asked for) standard deviation."""

class Index:
    """A private copy of a uint8, float32 or float64 matrix, ready for exact search.

    `weights` multiply each column's differences. Rows marked in `is_left_out` are never found.
    """

    def __init__(
        self,
        rows: NDArray[Any],
        weights: NDArray[np.float64] | None,
        is_left_out: NDArray[np.bool] | None,
        tier: str,
        threads: int,
    ) -> None: ...
    @property
    def nbytes(self) -> int: ...
    def nearest(
        self, queries: NDArray[Any] | None, k: int, threads: int
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Distances and row numbers. With no queries, each row searches among the others."""

    def stored_rows(self) -> tuple[NDArray[Any], NDArray[np.float64] | None]:
        """The rows and None or, if stored without loss as codes, those and the value of code 0."""

def grow_tree(
    cells: NDArray[Any],
    n_categories: NDArray[np.int32],
    labels: NDArray[np.int32] | None,
    n_classes: int,
    targets: NDArray[np.float64] | None,
    weights: NDArray[np.float64] | None,
    options: Any,
    threads: int,
) -> dict[str, NDArray[Any]]:
    """The fields of a Tree. `options` is a GrowthOptions, and the codes must be in range."""
