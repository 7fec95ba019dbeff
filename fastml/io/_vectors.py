"""Matrices in the binary formats of NumPy, TEXMEX and MNIST."""

import io
import math
import re
import struct
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from fastml.io._atomic import FilePath
from fastml.io._piped_input import recognised
from fastml.io._streams import format_of, is_gzipped, is_regular_file, opened
from fastml.io._text import Location, as_path

_VECS = {".fvecs": "<f4", ".ivecs": "<i4", ".bvecs": "u1"}
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def is_vector_file(path: Location) -> bool:
    is_idx = re.search(r"[-.]idx\d?(-\w+)?(\.gz)?$", as_path(path).name.lower())
    return format_of(path) in (".npy", *_VECS) or bool(is_idx)


def read_vectors(path: FilePath) -> NDArray[Any]:
    """Read .npy, .fvecs, .bvecs, .ivecs or IDX into an array.

    Parameters
    ----------
    path : str or path-like
        The file, whose name shows its format. It may be gzipped. "-" is .npy on standard input.

    Returns
    -------
    ndarray
        The values, in the file's own type. An IDX file of pictures gives a row for each, and one of
        labels a vector.
    """
    return VectorFile(recognised(path)).read(slice(None))


class VectorFile:
    """A file of vectors, whose header is checked against its size before any allocation."""

    def __init__(self, path: Location) -> None:
        self._path, self._in_memory = path, None
        if not is_vector_file(path):
            raise ValueError(f"{path} is not named as .npy, .fvecs, .bvecs, .ivecs or IDX is")
        with opened(path) as file:
            if is_gzipped(path) or not is_regular_file(path):
                self._in_memory = np.frombuffer(file.read(), np.uint8)
            elif not file.read(1):
                self._in_memory = np.empty(0, np.uint8)
        self.shape = self._view().shape

    def read(self, rows: slice) -> NDArray[Any]:
        view = self._view()[rows]
        if format_of(self._path) in _VECS:
            # Each row starts with its length.
            lengths = self._bytes().reshape(self.shape[0], -1)[rows, :4].view("<i4").ravel()
            if (odd := np.flatnonzero(lengths != self.shape[1])).size:
                row = (rows.start or 0) + odd[0] + 1
                raise ValueError(
                    f"{self._path}: row {row} has {lengths[odd[0]]} values, "
                    f"and row 1 has {self.shape[1]}"
                )
        return np.array(view, view.dtype.newbyteorder("="))

    def _bytes(self) -> NDArray[np.uint8]:
        """The file's bytes, mapped anew each time so that pages already read are released."""
        if self._in_memory is not None:
            return self._in_memory
        return np.memmap(str(as_path(self._path)), np.uint8, "r")

    def _view(self) -> NDArray[Any]:
        data, suffix = self._bytes(), format_of(self._path)
        try:
            if suffix in _VECS:
                return _vecs(data, np.dtype(_VECS[suffix]))
            return _npy(data) if suffix == ".npy" else _idx(data)
        except (ValueError, TypeError, SyntaxError, TokenError, struct.error) as error:
            raise ValueError(f"{self._path} is damaged, or not of its format: {error}") from None


def _shaped(data: NDArray[np.uint8], dtype: np.dtype[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if (size := math.prod(shape) * dtype.itemsize) != len(data) or min(shape, default=-1) < 0:
        raise ValueError(f"the shape {shape} needs {size:,} bytes, and there are {len(data):,}")
    return data.view(dtype).reshape(shape)


def _npy(data: NDArray[np.uint8]) -> NDArray[Any]:
    head = io.BytesIO(data[: 2**16].tobytes())
    read = (
        npy.read_array_header_1_0 if npy.read_magic(head) == (1, 0) else npy.read_array_header_2_0
    )
    shape, is_by_column, dtype = read(head)
    if dtype.kind not in "biufU":
        raise ValueError(f"it holds {dtype}, not numbers")
    body = data[head.tell() :]
    return _shaped(body, dtype, shape[::-1]).T if is_by_column else _shaped(body, dtype, shape)


def _vecs(data: NDArray[np.uint8], dtype: np.dtype[Any]) -> NDArray[Any]:
    (width,) = struct.unpack("<i", data[:4].tobytes())
    row_bytes = 4 + width * dtype.itemsize
    if width < 1 or len(data) % row_bytes:
        raise ValueError(f"{len(data):,} bytes are no whole number of rows of {width} values")
    return data.reshape(-1, row_bytes)[:, 4:].view(dtype)


def _idx(data: NDArray[np.uint8]) -> NDArray[Any]:
    zero, code, n_axes = struct.unpack(">HBB", data[:4].tobytes())
    if zero or code not in _IDX_TYPES or not n_axes:
        raise ValueError("it does not start as IDX does")
    shape = struct.unpack(f">{n_axes}I", data[4 : 4 + 4 * n_axes].tobytes())
    flat = (shape[0], math.prod(shape[1:])) if n_axes > 1 else shape
    return _shaped(data[4 + 4 * n_axes :], np.dtype(_IDX_TYPES[code]), flat)
