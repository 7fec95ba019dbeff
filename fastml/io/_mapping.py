"""Arrays that stay in their file, and are shared by all the processes that map it."""

import mmap
import os
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Extent(NamedTuple):
    """Where an array lies. Another process of the same machine can map it by this."""

    path: Path
    identity: tuple[int, ...]
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    def is_here(self) -> bool:
        """Whether this process can read the very same file."""
        return os.access(self.path, os.R_OK) and _identity(self.path.stat()) == self.identity

    def map(self) -> NDArray[Any]:
        with self.path.open("rb") as file:
            if _identity(os.fstat(file.fileno())) != self.identity:
                raise OSError(f"{self.path} is no longer the file that was mapped: load it again")
            return mapped(file, self.offset, self.dtype, self.shape)


class _Mapping(mmap.mmap):
    extent: Extent


def mapped(file: IO[bytes], offset: int, dtype: np.dtype[Any], shape: Any) -> NDArray[Any]:
    """A read-only array, which outlives the file's closing and its replacement by another."""
    memory = _Mapping(file.fileno(), 0, access=mmap.ACCESS_READ)
    identity = _identity(os.fstat(file.fileno()))
    memory.extent = Extent(Path(file.name).resolve(), identity, offset, dtype, tuple(shape))
    return np.ndarray(shape, dtype, memory, offset)


def extent_of(array: Any) -> Extent | None:
    """None unless it is an array that `mapped` returned."""
    is_mapped = isinstance(array, np.ndarray) and isinstance(array.base, _Mapping)
    return array.base.extent if is_mapped else None


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
