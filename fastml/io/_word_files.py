"""Word vectors in word2vec's text and binary formats, and in GloVe's."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fastml._kernels.byte_scans import count_lines
from fastml.io._atomic import FilePath, replacing
from fastml.io._forks import check_polars_usable
from fastml.io._model_file import is_model_file
from fastml.io._streams import TextBlocks, format_of, in_order, opened, packing
from fastml.io.tables import TableError, naming
from fastml.io.tables._records import Block, read_csv, whole_records

_HEADER = re.compile(rb"\s*(\d{1,15})[ \t]+(\d{1,7})[ \t]*\r?\n")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_ROWS_AT_ONCE = 20_000

Rows = tuple[list[str], NDArray[np.float32]]


def read_words(path: FilePath, encoding: str) -> Rows:
    if is_model_file(path):
        raise ValueError(f"{path} is a saved model: use fastml.load")
    with naming(path):
        with opened(path) as file:
            start = file.read(2**16)
            header = _HEADER.match(start)
            if header and _is_binary(start[header.end() :], int(header[2])):
                words, matrix = _read_binary(
                    start[header.end() :] + file.read(), int(header[1]), int(header[2]), encoding
                )
            else:
                words, matrix = _read_text(TextBlocks(path, encoding).continuing(file, start))
        if not words:
            raise TableError("there are no vectors")
        if all("." in word and _NUMBER.fullmatch(word.encode()) for word in words[:20]):
            raise TableError(
                "its lines start with numbers, not words: use WordVectors(words, matrix)"
            )
        if matrix.shape[1] > 4 and (matrix[0] == np.arange(matrix.shape[1])).all():
            raise TableError("its first row numbers the columns: remove it")
    firsts = {words[row]: row for row in reversed(range(len(words)))}
    if len(firsts) == len(words):
        return words, matrix
    warnings.warn(
        f"{path} repeats {len(words) - len(firsts):,} words; each keeps its first vector",
        stacklevel=3,
    )
    rows = sorted(firsts.values())
    return [words[row] for row in rows], matrix[rows]


def write_words(
    path: FilePath, words: list[str], matrix: NDArray[Any], binary: bool | None, header: bool
) -> None:
    binary = format_of(path) == ".bin" if binary is None else binary
    if odd := [word for word in words if not word or re.search(r"[\0- ]", word)]:
        raise ValueError(f"these formats part words by spaces, so cannot hold {odd[0]!r}: use save")
    if np.abs(matrix).max() > np.finfo(np.float32).max:
        raise ValueError("these formats hold float32, which the vectors overflow: use save")
    as_bytes = _as_binary if binary else _as_text
    with replacing(path) as raw, packing(raw, path) as file:
        if header or binary:
            file.write(b"%d %d\n" % matrix.shape)
        for first in range(0, len(words), _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            file.write(as_bytes(words[some], matrix[some].astype("<f4")))


def _as_binary(words: list[str], rows: NDArray[np.float32]) -> bytes:
    pairs = zip(words, rows, strict=True)
    return b"".join(b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in pairs)


def _as_text(words: list[str], rows: NDArray[np.float32]) -> bytes:
    check_polars_usable()
    frame = pl.DataFrame(rows, orient="row").insert_column(0, pl.Series("word", words))
    return frame.write_csv(include_header=False, separator=" ", quote_style="never").encode()


def _is_binary(body: bytes, width: int) -> bool:
    """The text and binary formats have the same header, so the first row decides."""
    numbers = body.partition(b"\n")[0].split()[1:][-width:][:100]
    if len(numbers) == min(width, 100) and all(map(_NUMBER.fullmatch, numbers)):
        return False
    return bool(re.search(rb"[^\t\r\n -~]", body.partition(b" ")[2][: 4 * width]))


def _read_binary(body: bytes, count: int, width: int, encoding: str) -> Rows:
    if not width or count * (4 * width + 2) > len(body):
        raise TableError(f"it is too short for its header's {count:,} vectors of {width} values")
    words, vectors, end, view = [], [], 0, memoryview(body)
    for number in range(1, count + 1):
        gap = body.find(b" ", end)
        if body[end : gap + 2].lstrip(b"\n") == b"  ":  # the word is a space
            gap += 1
        word, end = body[end:gap].lstrip(b"\n"), gap + 1 + 4 * width
        if gap < 0 or end > len(body):
            raise TableError(f"it ends inside vector {number:,} of {count:,}")
        try:
            words.append(word.decode(encoding))
        except UnicodeError:
            raise TableError(f"word {number:,} is not {encoding} text: {word!r:.40}") from None
        vectors.append(view[gap + 1 : end])
    if body[end:].strip():
        raise TableError(f"it goes on after its header's {count:,} vectors")
    matrix = np.frombuffer(b"".join(vectors), "<f4").reshape(count, width)
    if not (is_finite := np.isfinite(matrix).all(axis=1)).all():
        raise TableError(f"the vector of {words[is_finite.argmin()]!r} is not finite")
    return words, matrix


def _read_text(text: Iterable[bytes]) -> Rows:
    check_polars_usable()
    blocks = whole_records(text, 1, None)
    first = next(blocks, Block(1, b""))
    if header := _HEADER.match(first.text):
        width, first = int(header[2]), Block(1 + count_lines(header[0]), first.text[header.end() :])
    else:
        rows = [line.split() for line in first.text.split(b"\n", 50)[:50]]
        lengths = [sum(map(bool, map(_NUMBER.fullmatch, row[1:]))) for row in rows if row]
        width = max(lengths, key=lengths.count, default=0)
    if not width:
        raise TableError("line 1 is not a word followed by numbers")
    parts = list(in_order(lambda block: _parse(block, width), chain([first], blocks), threads=2))
    words = [word for some, _ in parts for word in some]
    if header and len(words) != int(header[1]):
        raise TableError(f"line 1 promises {int(header[1]):,} vectors, but {len(words):,} follow")
    return words, np.concatenate([rows for _, rows in parts])


def _parse(block: Block, width: int) -> Rows:
    """Parse a block, with Polars if every line is a word and its numbers, one space apart."""
    text = block.text.replace(b" \n", b"\n") if block.text.endswith(b" \n") else block.text
    if text.partition(b"\n")[0].count(b" ") == width:
        with suppress(pl.exceptions.PolarsError):
            schema = {"word": pl.String} | {str(j): pl.Float32 for j in range(width)}
            frame = read_csv(text, separator=" ", quote_char=None, schema=schema)
            matrix = frame[:, 1:].to_numpy(order="c")
            if np.isfinite(matrix).all() and not frame["word"].has_nulls():
                return frame["word"].to_list(), matrix
    words, rows = [], []
    for number, line in enumerate(text.split(b"\n"), block.first_line):
        if line.strip():
            word, *values = line.strip().rsplit(None, width)
            if line.startswith(b"  ") and len(values) == width - 1:  # the word is a space
                word, values = b" ", [word, *values]
            # A word may have spaces, but a number at its end is one too many.
            is_right = len(values) == width and not any(
                map(_NUMBER.fullmatch, word.split()[1:][-1:])
            )
            if (
                not is_right
                or not all(map(_NUMBER.fullmatch, values))
                or max(abs(float(x)) for x in values) > 3.4028235e38
            ):
                raise TableError(f"line {number} is not a word followed by {width} finite numbers")
            words.append(word.decode())
            rows.append(list(map(float, values)))
    return words, np.array(rows, np.float32).reshape(-1, width)
