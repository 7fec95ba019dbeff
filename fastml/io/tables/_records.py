"""Delimited text as blocks of whole records, and a block as numbered records."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fastml._kernels.byte_scans import count_lines
from fastml.io.tables._source import TableError

_MAX_RECORD_BYTES = 32 << 20


class Record(NamedTuple):
    line: int
    cells: list[str]

    def filled(self) -> list[str]:
        """The cells, without the empty ones at the end."""
        end = len(self.cells)
        while end and not self.cells[end - 1]:
            end -= 1
        return self.cells[:end]


class Block(NamedTuple):
    first_line: int
    text: bytes

    def records(self, separator: str) -> Iterator[Record]:
        """The records that are not empty, with their cells stripped."""
        lines = io.StringIO(self.text.decode(errors="ignore"), newline="\n")
        reader, line = (
            csv.reader(lines, delimiter=separator, skipinitialspace=True),
            self.first_line,
        )
        try:
            for raw in reader:
                if any(cells := list(map(str.strip, raw))):
                    yield Record(line, cells)
                line = self.first_line + reader.line_num
        except csv.Error as error:
            raise TableError(f"line {line}: {error}") from None


def whole_records(
    pieces: Iterable[bytes], first_line: int, separator: str | None
) -> Iterator[Block]:
    """Cuts at line ends, and given a separator only at those outside its quoted cells."""
    rest = b""
    for piece in pieces:
        if b'"' in rest or b'"' in piece:
            rest, piece = b"", rest + piece
        end = piece.rfind(b"\n", 0, _end_of_closed_quotes(piece, separator)) + 1
        block = Block(first_line, b"".join([rest, memoryview(piece)[:end]]) if end else b"")
        rest = piece[end:] if end else rest + piece
        first_line += count_lines(block.text)
        if len(rest) > _MAX_RECORD_BYTES:
            raise TableError(f"line {first_line} runs on for over 32 MiB: is a quote left open?")
        if block.text:
            yield block
    if _end_of_closed_quotes(rest + b"\n", separator) <= len(rest):
        raise TableError(f"line {first_line} opens a quote that is never closed")
    if rest:
        yield Block(first_line, rest + b"\n")


def _end_of_closed_quotes(text: bytes, separator: str | None) -> int:
    """The start of the record in which a quoted cell is left open, or else the text's length."""
    if separator is None or b'"' not in text:
        return len(text)
    codes = np.frombuffer(text, np.uint8, text.rfind(b"\n") + 1)
    quotes = np.flatnonzero(codes == ord('"'))
    if (
        len(quotes) % 2 == 0
        and np.isin(codes[quotes[::2] - 1], list(f'{separator}\n"'.encode())).all()
    ):
        return len(text)
    # A quote opens a cell only at its start, and is otherwise a character, as in 5" nail.
    mark = re.escape(separator.encode())
    cell = rb' *+(?:"(?:[^"]++|"")*+"|(?!"))[^\n' + mark + rb"]*+"
    closed = re.match(rb"(?:" + cell + rb"(?:" + mark + cell + rb")*+\n)*+", text)
    return closed.end() if closed else 0
