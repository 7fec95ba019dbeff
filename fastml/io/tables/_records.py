"""Delimited text as blocks of whole records, and a block as numbered records."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fastml._errors import Option
from fastml._kernels.byte_scans import count_lines
from fastml.io.tables._source import TableError

# Stands for "" among a record's verbatim cells. `str.strip` takes it for a space.
EMPTY_QUOTES = "\x1f"
_MAX_RECORD_BYTES = 32 << 20
_IF_RAW = "pass ", Option("quoting", False), " if quotes are plain characters"


class Record(NamedTuple):
    line: int
    cells: list[str]
    next_line: int
    verbatim: list[str]

    def at(self, columns: Iterable[int]) -> list[str]:
        return [self.cells[j] for j in columns if j < len(self.cells)]

    def filled(self) -> list[str]:
        """The cells, without the empty ones at the end."""
        end = len(self.cells)
        while end and not self.cells[end - 1]:
            end -= 1
        return self.cells[:end]


class Block(NamedTuple):
    first_line: int
    text: bytes

    def records(
        self, separator: str, quoting: bool, keeps_blank_lines: bool = False
    ) -> Iterator[Record]:
        """The records, with their cells stripped."""
        text = self.text.decode(errors="ignore")
        if quoting and ('""' in text or ' "' in text):
            # The csv module drops either all leading spaces or none, and takes "" for no cell.
            cell = rf'(?<![^\n{re.escape(separator)}]) *+"((?:[^"]++|"")*+)"'
            text = re.sub(cell, lambda quoted: f'"{quoted[1] or EMPTY_QUOTES}"', text)
        # The csv module has one limit for the whole process, of 128 KiB at first.
        csv.field_size_limit(max(csv.field_size_limit(), _MAX_RECORD_BYTES))
        reader = csv.reader(
            io.StringIO(text, newline="\n"),
            delimiter=separator,
            skipinitialspace=separator == " ",
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        )
        line = self.first_line
        try:
            for raw in reader:
                cells, next_line = list(map(str.strip, raw)), self.first_line + reader.line_num
                if keeps_blank_lines or any(cells) or (len(cells) > 1 and separator != " "):
                    yield Record(line, cells, next_line, raw)
                line = next_line
        except csv.Error as error:
            raise TableError(f"line {line}: {error}") from None

    def check_quotes(self, separator: str, width: int) -> None:
        """Refuse a quote at the start of a cell that may as well be a character of raw text.

        Such a quote closes in mid-cell, or joins lines that are each a whole row.
        """
        text, mark, at = self.text, re.escape(separator.encode()), 0
        cell_end = rb" *+[\n%s]" % mark
        # Only TSV is often raw, so in other text a quote that closes on its line is trusted.
        closing = rb"(?=%s)" % cell_end if separator == "\t" else b""
        sure = re.compile(
            rb'(?:[^" ]++|(?<=[^\n%s])[" ]| *+"(?:[^"\n]++|"")*+"%s| ++(?!"))*+' % (mark, closing)
        )
        quoted = re.compile(rb' *+"(?:[^"]++|"")*+"(?=%s)' % cell_end)
        while (skipped := sure.match(text, at)) and (start := skipped.end()) < len(text):
            if cell := quoted.match(text, start):
                at = cell.end()
                lines = text[text.rfind(b"\n", 0, start) + 1 : text.find(b"\n", at)].split(b"\n")
                widths = {line.count(separator.encode()) + 1 for line in lines if line}
                if separator != "\t" or widths != {width}:
                    continue
            line = self.first_line + count_lines(text[:start])
            raise TableError(
                f"line {line} has a quote that may or may not enclose a cell: ",
                *(*_IF_RAW, ", or else ", Option("quoting", True)),
            )


def read_csv(text: bytes, **options: Any) -> pl.DataFrame:
    """Polars' reader, for rows without a header."""
    # Polars would unzip text that starts as a zlib stream does, such as x^2.
    if text.startswith(b"x"):
        return pl.read_csv(b"\n" + text, has_header=False, skip_lines=1, **options)
    return pl.read_csv(text, has_header=False, **options)


def first_lines(pieces: Iterator[bytes]) -> bytes:
    """The pieces up to the first that ends a line."""
    start = b""
    for piece in pieces:
        start += piece
        if b"\n" in piece:
            break
        if len(start) > _MAX_RECORD_BYTES:
            raise TableError("line 1 runs on for over 32 MiB")
    return start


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
        raise TableError(f"line {first_line} opens a quote that is never closed: ", *_IF_RAW)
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
