"""SciPy's sparse matrices, as compressed rows that can stand where a matrix of cells does."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.types import Array, Cells, Data, RowNumbers

# A model keeps some bytes for each column, even an empty one.
MAX_WIDTH = 2**24
# Up to so many cells for each stored value, or in all, the dense kernels are the faster.
_MAX_CELLS_A_VALUE, _MAX_FREE_CELLS = 16, 2**16
_BLOCK_BYTES = 16 << 20


def is_sparse(data: Data) -> bool:
    """Whether it is one of SciPy's. The test imports nothing."""
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(data))


@dataclass(frozen=True, eq=False)
class SparseRows:
    """The arrays of SciPy's CSR format, in which each row's columns rise.

    Unlike SciPy's matrix, it has a length, and `rows[some, j]` is a dense part of a column.
    """

    data: Array
    indices: Array
    indptr: RowNumbers
    width: int

    @classmethod
    def of(cls, matrix: Data, keeps_zeros: bool = False) -> SparseRows:
        """From any of SciPy's formats. The caller's matrix is left as it is."""
        if matrix.shape[1] > MAX_WIDTH:
            raise ValueError(
                f"X has {matrix.shape[1]:,} columns, beyond the limit of {MAX_WIDTH:,}: drop the "
                "empty ones, or hash into fewer"
            )
        if matrix.dtype.kind == "c":
            raise ValueError("Complex data not supported, but X is complex")
        if hasattr(matrix, "indptr"):
            # SciPy's conversions trust the indices, and its check rebinds the matrix's arrays.
            matrix = type(matrix)((matrix.data, matrix.indices, matrix.indptr), matrix.shape)
            matrix.check_format()
        matrix = matrix.tocsr()
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        rows = cls(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])
        return rows if keeps_zeros else rows.without_zeros()

    @classmethod
    def of_cells(cls, cells: Cells) -> SparseRows:
        if isinstance(cells, SparseRows):
            return cells
        rows, columns = np.nonzero(cells)
        starts = np.searchsorted(rows, np.arange(len(cells) + 1))
        return cls(cells[rows, columns], columns, starts, cells.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    @property
    def size(self) -> int:
        """A measure of the work that it takes."""
        return len(self.data) + len(self)

    @property
    def nbytes(self) -> int:
        return self.data.nbytes + self.indices.nbytes + self.indptr.nbytes

    @cached_property
    def for_kernels(self) -> tuple[RowNumbers, Array, Array]:
        """The rows' starts, the columns in int32, and the values in float64."""
        types = (self.indptr, np.int64), (self.indices, np.int32), (self.data, np.float64)
        starts, columns, values = (np.ascontiguousarray(*each) for each in types)
        return starts, columns, values

    @property
    def is_better_dense(self) -> bool:
        return len(self) * self.width <= max(_MAX_CELLS_A_VALUE * len(self.data), _MAX_FREE_CELLS)

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            rows, j = key
            return self._by_column[:, j : j + 1].toarray()[rows, 0]
        if isinstance(key, slice) and key.step is None:
            first, end, _ = key.indices(len(self))
            starts = self.indptr[first : max(first, end) + 1]
            stretch = slice(starts[0], starts[-1])
            return SparseRows(
                self.data[stretch], self.indices[stretch], starts - starts[0], self.width
            )
        firsts = self.indptr[:-1][key]
        counts = self.indptr[1:][key] - firsts
        starts = np.append(0, np.cumsum(counts))
        entries = np.repeat(firsts - starts[:-1], counts) + np.arange(starts[-1])
        return SparseRows(self.data[entries], self.indices[entries], starts, self.width)

    def row_of_each_value(self) -> RowNumbers:
        return np.repeat(np.arange(len(self)), np.diff(self.indptr))

    def with_values(self, data: Array) -> SparseRows:
        return replace(self, data=data)

    def without_zeros(self) -> SparseRows:
        if self.data.all():
            return self
        kept = np.flatnonzero(self.data)
        return SparseRows(
            self.data[kept], self.indices[kept], np.searchsorted(kept, self.indptr), self.width
        )

    def copy(self, order: str = "K") -> SparseRows:
        return SparseRows(self.data.copy(), self.indices.copy(), self.indptr.copy(), self.width)

    def to_scipy(self) -> Any:
        import scipy.sparse

        return scipy.sparse.csr_array((self.data, self.indices, self.indptr), self.shape)

    def stored_by_column(self) -> list[Array]:
        """Each column's stored values, and then one 0 if it has cells that are not stored."""
        parts = np.split(self._by_column.data, self._by_column.indptr[1:-1])
        zero = np.zeros(1, self.dtype)
        return [each if len(each) == len(self) else np.append(each, zero) for each in parts]

    def with_columns(self, encoded: Sequence[Array]) -> SparseRows:
        """With these values in place of those of `stored_by_column`."""
        import scipy.sparse

        rows, values = np.split(self._by_column.indices, self._by_column.indptr[1:-1]), [*encoded]
        for j, (stored, cells) in enumerate(zip(rows, encoded, strict=True)):
            values[j] = cells[: len(stored)]
            if len(cells) > len(stored) and cells[-1] != 0:
                rows[j], values[j] = np.arange(len(self)), np.full(len(self), cells[-1], float)
                values[j][stored] = cells[:-1]
        arrays = np.concatenate(values), np.concatenate(rows), np.cumsum([0, *map(len, rows)])
        return SparseRows.of(scipy.sparse.csc_array(arrays, self.shape))

    @cached_property
    def _by_column(self) -> Any:
        return self.to_scipy().tocsc()


def dense(cells: Cells) -> Array:
    if not isinstance(cells, SparseRows):
        return cells  # type: ignore[no-any-return]
    matrix = np.zeros(cells.shape, cells.dtype)
    starts = np.arange(0, matrix.size, cells.width)
    matrix.ravel()[np.repeat(starts, np.diff(cells.indptr)) + cells.indices] = cells.data
    return matrix


def stored_values(cells: Cells) -> Array:
    return cells.data if isinstance(cells, SparseRows) else cells


def stacked(parts: Sequence[Cells]) -> Cells:
    """The rows of all the parts, which are sparse if any is."""
    if len(parts) == 1:
        return parts[0]
    if not any(isinstance(each, SparseRows) for each in parts):
        return np.concatenate(parts)
    sparse = list(map(SparseRows.of_cells, parts))
    data, indices, counts = (
        np.concatenate(arrays)
        for arrays in zip(*((p.data, p.indices, np.diff(p.indptr)) for p in sparse), strict=True)
    )
    return SparseRows(data, indices, np.append(0, np.cumsum(counts)), sparse[0].width)


def dense_blocks(cells: Cells) -> Iterator[tuple[int, Array]]:
    """Each block's first row, and its cells, which are good until the next block is asked for."""
    if not isinstance(cells, SparseRows):
        yield 0, cells
        return
    size = _BLOCK_BYTES // (cells.width * cells.dtype.itemsize) + 1
    # One block serves for all, so that no time goes on the zeros.
    block = np.zeros((min(size, len(cells)), cells.width), cells.dtype)
    for first in range(0, len(cells), size):
        starts = cells.indptr[first : first + size + 1]
        count, entries = len(starts) - 1, slice(starts[0], starts[-1])
        places = np.repeat(np.arange(count) * cells.width, np.diff(starts)) + cells.indices[entries]
        block.ravel()[places] = cells.data[entries]
        yield first, block[:count]
        block.ravel()[places] = 0


def by_dense_blocks(function: Callable[[Array], Array], cells: Cells) -> Array:
    """`function(dense(cells))`, for one that gives a result for each row."""
    if not isinstance(cells, SparseRows):
        return function(cells)
    return np.concatenate([function(block) for _, block in dense_blocks(cells)])
