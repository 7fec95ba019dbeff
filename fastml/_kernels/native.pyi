from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGEST_VALUE: float

class BadValueError(ValueError):
    """A value is NaN, or larger in magnitude than LARGEST_VALUE."""

def supported_tiers() -> list[str]:
    """The tiers that this CPU can run, the fastest last."""

def describe_columns(
    rows: NDArray[Any], with_moments: bool, allow_nan: bool, tier: str, threads: int
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Each column's minimum and maximum and, if asked for, its mean above the minimum and its
    standard deviation."""

class Trace:
    """For tests and benchmarks: forces one strategy on a search, and keeps its statistics.

    The strategies are "proposals", "packets", "tree", "early_stop", "projection", "second_look",
    "codes", "floats" and "exhaustive". The last takes any query that a forced one cannot finish.
    """

    def __init__(self, strategy: str | None = None) -> None: ...
    @property
    def queries(self) -> dict[str, int]:
        """How many each strategy finished."""

    @property
    def rows_screened(self) -> int: ...
    @property
    def hits_reranked(self) -> int: ...
    @property
    def exact_distances(self) -> int: ...

class Index:
    """A private copy of a matrix of uint8 or floats, ready for exact search.

    `weights` multiply each column's differences, and `caps` limit them in Gower distance. Rows
    marked in `is_left_out` are never found. With no queries, each row searches among the others.
    With `borrows_rows` there is no copy, and the caller keeps the matrix, unchanged, for as long as
    it uses the index or its `stored_rows`.
    """

    def __init__(
        self,
        rows: NDArray[Any],
        measure: str,
        p: float,
        weights: NDArray[np.float64] | None,
        caps: NDArray[np.float64] | None,
        algorithm: str,
        is_left_out: NDArray[np.bool] | None,
        tier: str,
        threads: int,
        borrows_rows: bool = False,
    ) -> None: ...
    @property
    def width(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def has_tree(self) -> bool: ...
    @property
    def norm(self) -> str:
        """What the screens measure between points."""

    def reweighed(self, weights: NDArray[np.float64], distortion: float) -> Index:
        """A new index that shares this one's storage, which `nbytes` counts in both.

        `distortion` is the largest factor between `weights` and those given to the constructor.
        """

    def nearest(
        self,
        queries: NDArray[Any] | None,
        k: int,
        threads: int,
        proposals: NDArray[np.int64] | None = None,
        floors: NDArray[np.float64] | None = None,
        near_enough: NDArray[np.float64] | None = None,
        trace: Trace | None = None,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Distances and row numbers. cpp/neighbors/search.h describes the options."""

    def within(
        self,
        queries: NDArray[Any] | None,
        radius: float | NDArray[np.float64],
        threads: int,
        trace: Trace | None = None,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.int64]]:
        """Distances, row numbers, and where each query's start."""

    def float_rows(self, threads: int) -> NDArray[np.float32]:
        """The points that proposals are numbered by."""

    def float_queries(self, queries: NDArray[Any] | None, threads: int) -> NDArray[np.float32]: ...
    def stored_rows(
        self, positions: NDArray[np.int64] | None = None
    ) -> tuple[NDArray[Any], NDArray[np.float64] | None]:
        """The rows and None or, if stored without loss as codes, those and the value of code 0."""

class SparseIndex:
    """As `Index`, for the arrays of SciPy's CSR format, with sorted columns and no stored zero."""

    def __init__(
        self,
        rows: Any,
        measure: str,
        p: float,
        weights: NDArray[np.float64] | None,
        tier: str,
        threads: int,
    ) -> None: ...
    @property
    def nbytes(self) -> int: ...
    def nearest(
        self, queries: Any, k: int, threads: int, trace: Trace | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]: ...
    def within(
        self,
        queries: Any,
        radius: float | NDArray[np.float64],
        threads: int,
        trace: Trace | None = None,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.int64]]: ...
    def stored_rows(self) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.int64]]:
        """The values, their columns, and where each row's start."""

class RankedColumns:
    """Training cells, dense or sparse, ranked once for any number of trees.

    Codes of categories must be in range.
    """

    def __init__(
        self,
        cells: Any,
        n_categories: NDArray[np.int32],
        is_ordered: NDArray[np.bool_],
        max_bins: int | None,
        keeps_values: bool,
        threads: int,
    ) -> None:
        """C4.5 needs `keeps_values`."""

    def grow(
        self,
        y: NDArray[Any],
        n_classes: int,
        weights: NDArray[np.float64] | None,
        options: Any,
        tier: str,
        threads: int,
        check: Callable[[], object] | None = None,
    ) -> dict[str, NDArray[Any]]:
        """A PackedTree. `options` is a GrowthOptions, and `check` may raise to stop the work.

        y holds targets if `n_classes` is 0, and otherwise codes below that, of which no two
        outputs share one.
        """

ROW_FLOATS: int

class Vocabulary:
    """Numbers words in the order that they first appear."""

    def encode(self, text: bytes, is_split: bool) -> NDArray[np.int32]:
        """-1 ends a sentence. cpp/words/vocabulary.h describes the text."""

    def words(self) -> list[str]: ...

def train_words(
    inputs: NDArray[np.float32],
    outputs: NDArray[np.float32],
    text: NDArray[np.int32],
    keep: NDArray[np.float32],
    noise: NDArray[np.int32],
    window: int,
    negatives: int,
    is_skip_gram: bool,
    first_rate: float,
    last_rate: float,
    seed: int,
    tier: str,
    threads: int,
) -> None:
    """One pass over the text, whose word numbers must be in range. See cpp/words/training.h."""
