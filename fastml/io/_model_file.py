"""The container of a saved model: a manifest and some arrays. docs/model-files.md describes it."""

import hashlib
import json
import math
import os
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastml.io._atomic import FilePath, replacing
from fastml.io._mapping import mapped
from fastml.io._values import from_json, to_json

VERSION = 2
# Since version 2, each array starts at a multiple of this, so that a file can be mapped.
ALIGNMENT = 64

_MAGIC = b"\x89FASTML\n"
_HEAD = struct.Struct("<8sIQ")  # the magic, the version, the manifest's length
_DIGEST_BYTES = hashlib.sha256().digest_size
_MAX_MANIFEST_BYTES = 2**30
_MIN_MAPPED_BYTES = 2**16


class ModelFileError(ValueError):
    """A file is not a model that this release can load."""


def write_model_file(path: FilePath, contents: dict[str, Any]) -> None:
    arrays: list[NDArray[Any]] = []
    model = to_json(contents, arrays)
    arrays = [np.ascontiguousarray(each, each.dtype.newbyteorder("<")) for each in arrays]
    table = [
        {"dtype": each.dtype.str, "shape": each.shape, "sha256": _digest(each).hex()}
        for each in arrays
    ]
    manifest = json.dumps({"model": model, "arrays": table}, allow_nan=False).encode()
    if len(manifest) > _MAX_MANIFEST_BYTES:
        raise ValueError("the model's labels and categories exceed the limit of 1 GiB of text")
    front = _HEAD.pack(_MAGIC, VERSION, len(manifest)) + manifest
    with replacing(path) as file:
        file.write(front + hashlib.sha256(front).digest())
        for each in arrays:
            file.write(bytes(-file.tell() % ALIGNMENT))
            file.write(_bytes_of(each).data)


def is_model_file(path: FilePath) -> bool:
    # Looking at a pipe would take bytes from its reader.
    if not Path(path).expanduser().is_file():
        return False
    with Path(path).expanduser().open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def read_model_file(path: FilePath, mmap: bool = False) -> tuple[int, Any]:
    """The format version and the contents, which take memory in proportion to the file.

    With `mmap`, large matrices stay in the file.
    """
    with Path(path).expanduser().open("rb") as file:
        size, head = os.fstat(file.fileno()).st_size, file.read(_HEAD.size)
        if not head.startswith(_MAGIC):
            raise ModelFileError(f"{path} is not a fastml model file")
        _expect(len(head) == _HEAD.size, path, "it is cut short")
        _, version, length = _HEAD.unpack(head)
        if version > VERSION:
            raise ModelFileError(
                f"{path} has format version {version}, but this release of fastml reads up to "
                f"{VERSION}: upgrade fastml"
            )
        _expect(length <= min(size, _MAX_MANIFEST_BYTES), path, "its manifest does not fit in it")
        text, digest = file.read(length), file.read(_DIGEST_BYTES)
        _expect(hashlib.sha256(head + text).digest() == digest, path, "its checksum is wrong")

        manifest = json.loads(text)
        layouts = [(np.dtype(str(each["dtype"])), each["shape"]) for each in manifest["arrays"]]
        is_plain = all(t.kind in "biufMm" and min(shape) >= 0 for t, shape in layouts)
        _expect(is_plain, path, "it has an array that is not of numbers")
        # An array of no bytes could still have any number of rows to iterate over.
        _expect(all(max(shape) <= size for _, shape in layouts), path, "an array is too long")
        alignment, expected = ALIGNMENT if version > 1 else 1, file.tell()
        for dtype, shape in layouts:
            expected += -expected % alignment + dtype.itemsize * math.prod(map(int, shape))
        _expect(size == expected, path, f"it has {size:,} bytes, and should have {expected:,}")
        arrays = []
        for (dtype, shape), entry in zip(layouts, manifest["arrays"], strict=True):
            _expect(not any(file.read(-file.tell() % alignment)), path, "its padding is not zero")
            is_large = len(shape) == 2 and dtype.itemsize * math.prod(shape) >= _MIN_MAPPED_BYTES
            if mmap and is_large and version > 1:
                array = mapped(file, file.tell(), dtype, shape)
                file.seek(array.nbytes, os.SEEK_CUR)
            else:
                array = np.empty(shape, dtype)
                file.readinto(_bytes_of(array).data)
            _expect(_digest(array).hex() == entry["sha256"], path, "an array's checksum is wrong")
            is_true = array.view(np.uint8) != 0 if dtype.kind == "b" else None
            arrays.append(
                array.astype(dtype.newbyteorder("="), copy=False) if is_true is None else is_true
            )
    return version, from_json(manifest["model"], dict(enumerate(arrays)))


def _bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


def _digest(array: NDArray[Any]) -> bytes:
    return hashlib.sha256(_bytes_of(array).data).digest()


def _expect(holds: bool, path: FilePath, problem: str) -> None:
    if not holds:
        raise ModelFileError(f"{path} is damaged: {problem}")
