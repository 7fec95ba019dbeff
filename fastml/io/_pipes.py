"""Outputs that are written straight, since they cannot be replaced: pipes, devices and "-"."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

type FilePath = str | os.PathLike[str]

_DESCRIPTOR_OF = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
# In UTF-8, every control code but the tab and the line feed.
_CONTROL_CODE = re.compile(rb"[\0-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")


def is_standard_output(path: FilePath) -> bool:
    return _descriptor(path) == 1


def is_stream(path: FilePath) -> bool:
    """Whether it is "-", an open descriptor such as /dev/stdout, a pipe or a character device."""
    target = Path(path).expanduser()
    return _descriptor(path) is not None or target.is_fifo() or target.is_char_device()


@contextmanager
def streaming(path: FilePath) -> Iterator[IO[bytes]]:
    descriptor = _descriptor(path)
    if descriptor == 1 and sys.stdout:
        sys.stdout.flush()  # what was printed earlier comes first
    # Opening /dev/stdout by name would empty a file that the shell is appending to.
    target = Path(path).expanduser() if descriptor is None else descriptor
    with open(target, "wb", buffering=0, closefd=descriptor is None) as file:
        stream = _Stream(file)
        try:
            yield cast(IO[bytes], stream)
        except Exception:
            # Polars wraps the error of a closed pipe in one of its own.
            if stream.broken_pipe:
                raise stream.broken_pipe from None
            raise


def _descriptor(path: FilePath) -> int | None:
    name = os.fspath(path)
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name)
    return int(numbered[1]) if numbered else _DESCRIPTOR_OF.get(name)


class _Stream(io.RawIOBase):
    """Tells its position as a file does, and shows control codes on a terminal as escapes."""

    def __init__(self, file: io.FileIO) -> None:
        self._file, self._position, self._is_terminal = file, 0, file.isatty()
        self.broken_pipe: BrokenPipeError | None = None

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def write(self, data: Any) -> int:
        size = memoryview(data).nbytes
        if self._is_terminal:
            data = _CONTROL_CODE.sub(lambda code: b"\\x%02x" % code[0][-1], bytes(data))
        rest = memoryview(data).cast("B") if size else memoryview(b"")
        try:
            while rest:
                rest = rest[os.write(self._file.fileno(), rest) :]
        except BrokenPipeError as error:
            self.broken_pipe = error
            raise
        self._position += size
        return size
