"""A pipe has no suffix to show its format, so its first bytes do."""

import io
import re
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from fastml.io._text import Location, as_path

_SIGNATURES = {
    ".parquet": rb"PAR1[\0-\x08\x0e-\x1f]",  # a header may start with PAR1 too
    ".npy": rb"\x93NUMPY",
    ".xlsx": rb"PK\x03\x04",
    ".arff": rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@relation\s",
    ".xls": rb"\xd0\xcf\x11\xe0",
    ".arrow": rb"ARROW1\0|\xff\xff\xff\xff",
    ".fastml": rb"\x89FASTML\n",
}
_START_BYTES = 2**16


def recognised(path: Location) -> Location:
    """A pipe or "-" as a location with its format's suffix, which can be opened once.

    Any other location stays as it is.
    """
    file = as_path(path)
    if not isinstance(file, Path) or file.suffix:
        return path
    if str(path) == "-":
        return cast(Location, _Pipe("-", sys.stdin.buffer))
    if file.is_fifo() or str(path) == "/dev/stdin":
        return cast(Location, _Pipe(str(path), file.open("rb")))
    return path


class _Pipe(io.RawIOBase):
    """It gives back the bytes that it looked at, and then the rest."""

    def __init__(self, label: str, stream: Any) -> None:
        self._label, self._stream = label, stream
        start = stream.read(_START_BYTES)
        self._start, packing = io.BytesIO(start), ""
        with suppress(zlib.error):
            if start.startswith(b"\x1f\x8b"):
                start, packing = zlib.decompressobj(31).decompress(start, _START_BYTES), ".gz"
        suffix = next((each for each, sign in _SIGNATURES.items() if re.match(sign, start)), "")
        self.name = f"pipe{suffix}{packing}"

    def __str__(self) -> str:
        return self._label

    def is_file(self) -> bool:
        return False

    def open(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._start.readinto(buffer) or int(self._stream.readinto(buffer))

    def close(self) -> None:
        if self._label != "-":
            self._stream.close()
        super().close()
