"""Files that may be gzipped, read as bytes or as blocks of text."""

import codecs
import gzip
import io
import sys
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import IO, Any

from fastml._kernels.byte_scans import count_lines
from fastml.io._text import Location, as_path, wrong_encoding

BLOCK_BYTES = 4 << 20


def is_gzipped(path: Location) -> bool:
    return as_path(path).name.lower().endswith(".gz")


def format_of(path: Location) -> str:
    """The suffix before any ".gz", in lower case."""
    return PurePath(as_path(path).name.lower().removesuffix(".gz")).suffix


def is_regular_file(path: Location) -> bool:
    """Whether it can be read twice, unlike a pipe or standard input."""
    return str(path) != "-" and as_path(path).is_file()


@contextmanager
def opened(path: Location) -> Iterator[Any]:
    """The file's bytes, or for "-" those of standard input. A pipe can be opened only once."""
    if isinstance(path, str | PurePath) and str(path) == "-":
        yield sys.stdin.buffer
        return
    if (suffix := format_of(path)) in (".zip", ".bz2", ".xz", ".zst", ".7z"):
        raise ValueError(f"{path} is packed as {suffix}: unpack it, or use gzip")
    with as_path(path).open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if is_gzipped(path) else file
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{path} is not a whole gzip file ({error})") from None


@contextmanager
def packing(file: IO[bytes], path: Location) -> Iterator[Any]:
    """A stream into `file`, which compresses if `path` ends in .gz."""
    with gzip.GzipFile("", "wb", 6, file, mtime=0) if is_gzipped(path) else nullcontext(file) as to:
        yield to


def in_order[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result]:
    """As `map`, but other threads work a few items ahead of the caller."""
    with ThreadPoolExecutor(threads) as pool:
        coming: deque[Future[Result]] = deque()
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) > threads:
                yield coming.popleft().result()
        yield from (each.result() for each in coming)


class TextBlocks:
    """A text file as blocks of UTF-8: no byte-order mark, and "\\n" for every line end."""

    def __init__(self, path: Location, encoding: str) -> None:
        self._path, self._encoding, self._share = path, encoding, 0.0

    def share_read(self) -> float:
        return self._share

    def __iter__(self) -> Iterator[bytes]:
        with opened(self._path) as file:
            yield from self.continuing(file, b"")

    def stretches(self, length: int) -> Iterator[tuple[str, float]]:
        """Strings of at most `length`, each with the share of the file up to its end."""
        before = 0.0
        for block in self:
            text = block.decode()
            for start in range(0, len(text), length):
                end = min(start + length, len(text))
                yield text[start:end], before + (self._share - before) * end / len(text)
            before = self._share

    def continuing(self, file: Any, start: bytes) -> Iterator[bytes]:
        """The blocks of the file, which is open and has been read as far as `start`."""
        name = codecs.lookup(self._encoding).name
        characters = codecs.getincrementaldecoder("utf-8-sig" if name == "utf-8" else name)()
        decoder = io.IncrementalNewlineDecoder(characters, translate=True)
        path = as_path(self._path)
        size = path.stat().st_size if isinstance(path, Path) and is_regular_file(path) else 0
        is_last, line = False, 1
        while not is_last:
            raw = file.read(BLOCK_BYTES)
            is_last = len(raw) < BLOCK_BYTES
            self._share = getattr(file, "fileobj", file).tell() / size if size else is_last
            try:
                text = decoder.decode(start + raw, is_last).encode()
            except UnicodeError as error:
                line += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
                raise wrong_encoding(f"{self._path}, line {line},", self._encoding, error) from None
            yield text
            start, line = b"", line + count_lines(text)
