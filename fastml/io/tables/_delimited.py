"""CSV, TSV and their like, a block at a time."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import cast

import numpy as np
import polars as pl

from fastml._kernels.byte_scans import count_lines, has_leading_zeros
from fastml.io._streams import TextBlocks, in_order
from fastml.io._text import Location
from fastml.io.tables._layout import find_layout
from fastml.io.tables._records import Block, whole_records
from fastml.io.tables._source import Chunk, Dialect, HeaderHints, TableError

# Several blocks are parsed at once, since parsing one does not keep every core busy.
_BLOCKS_AT_ONCE = 3


class _NotPlainError(Exception):
    """A block needs to be read as text."""


class Delimited:
    def __init__(self, path: Location, dialect: Dialect, hints: HeaderHints) -> None:
        text = TextBlocks(path, dialect.encoding)
        pieces, self.share_read = iter(text), text.share_read
        start = next(pieces)
        layout = find_layout(start, dialect, hints)
        self.names, self.has_header, self.decimal = layout.names, layout.has_header, layout.decimal
        self.declared: dict[str, str | pl.Enum] = {}
        self._separator, self._plain_numbers = layout.separator, layout.plain_numbers
        rows = b"".join(start.split(b"\n", layout.first_line - 1)[layout.first_line - 1 :])
        self._blocks = whole_records(chain([rows], pieces), layout.first_line, layout.separator)

    def chunks(self, hints: dict[str, pl.DataType]) -> Iterator[Chunk]:
        # Polars would take a point for a decimal mark whatever the file means by it.
        wide = hints if self.decimal in (".", None) else {}
        # Integers are parsed faster than floats.
        narrow = wide | {name: pl.Int32() for name in hints if self._plain_numbers.get(name) is int}
        schemas = [
            {name: types.get(name, pl.String()) for name in self.names}
            for types in (narrow, wide, {})
        ]
        self._schemas = [each for i, each in enumerate(schemas) if each not in schemas[:i]]
        chunks = in_order(self._chunk, self._blocks, _BLOCKS_AT_ONCE)
        nothing = Chunk(pl.DataFrame(schema=dict.fromkeys(self.names, pl.String)), str)
        yield next(chunks, nothing)
        yield from chunks

    def whole(self, text_columns: Collection[str]) -> Chunk:
        """Columns that start as plain numbers come as numbers, if all of them go on so."""
        blocks, numbers = list(self._blocks), self._plain_numbers
        types = {
            name: numbers.get(name, str) if name not in text_columns else str for name in self.names
        }
        if blocks and (self.decimal in (".", None) or float not in types.values()):
            with suppress(pl.exceptions.PolarsError, _NotPlainError):
                parse = partial(self._plain_chunk, pl.Schema(types))
                whole = Chunk.joined(list(in_order(parse, blocks, _BLOCKS_AT_ONCE)))
                if not _may_hold_long_codes(whole.frame):
                    return whole
        self._blocks = iter(blocks)
        return Chunk.joined(list(self.chunks({})))

    def _plain_chunk(self, schema: pl.Schema, block: Block) -> Chunk:
        text, separator = block.text, self._separator
        if _has_spaced_quotes(text, separator) or has_leading_zeros(text, ord(separator)):
            raise _NotPlainError
        frame = pl.read_csv(text, has_header=False, separator=separator, schema=schema)
        if not self._is_whole(frame, text):
            raise _NotPlainError
        frame = _cleaned(frame)
        may_hold_nan = b"n" in text or b"N" in text
        return Chunk(frame.fill_nan(None) if may_hold_nan else frame, partial(self._place, block))

    def _chunk(self, block: Block) -> Chunk:
        return Chunk(_cleaned(self._parse(block)), partial(self._place, block))

    def _place(self, block: Block, row: int) -> str:
        return f"line {next(islice(block.records(self._separator), row, None)).line}"

    def _parse(self, block: Block) -> pl.DataFrame:
        """Parse with Polars, straight to numbers if possible, or else with the csv module."""
        text, separator = block.text, self._separator
        schemas = [] if _has_spaced_quotes(text, separator) else self._schemas
        for i, schema in enumerate(schemas):
            with suppress(pl.exceptions.PolarsError):
                frame = pl.read_csv(text, has_header=False, separator=separator, schema=schema)
                self._schemas = schemas[i:]  # a schema that failed once is not tried again
                if self._is_whole(frame, text):
                    return frame
                break
        return self._parse_slowly(block)

    def _is_whole(self, frame: pl.DataFrame, text: bytes) -> bool:
        """Whether every row had all its cells. Polars silently fills a short row with nulls."""
        has_quotes = b'"' in text
        if has_quotes and len(frame) != count_lines(text):
            return False
        if not frame[:, -1].has_nulls():
            return True
        codes = np.frombuffer(text, np.uint8)
        is_separator = codes == ord(self._separator)
        if has_quotes:
            is_separator &= ~np.logical_xor.accumulate(codes == ord('"'))
        ends = np.flatnonzero(codes == ord("\n"))
        filled_lines = np.count_nonzero(np.diff(ends, prepend=-1) > 1)
        return bool(np.count_nonzero(is_separator) == filled_lines * (frame.width - 1))

    def _parse_slowly(self, block: Block) -> pl.DataFrame:
        width, rows = len(self.names), []
        for line, cells in block.records(self._separator):
            if len(cells) < width or any(cells[width:]):
                raise TableError(
                    f"line {line} has {len(cells)} cells, but the table has {width} columns"
                )
            rows.append(cells[:width])
        return pl.DataFrame(rows, dict.fromkeys(self.names, pl.String), orient="row")


def _has_spaced_quotes(text: bytes, separator: str) -> bool:
    return b'"' in text and (f'{separator} "'.encode() in text or b'\n "' in b"\n" + text)


def _may_hold_long_codes(frame: pl.DataFrame) -> bool:
    """A very large float may be a code of many digits."""
    floats = (column for column in frame if column.dtype == pl.Float64)
    return any(cast(float, column.max() or 0) >= 2.0**64 for column in floats)


def _cleaned(frame: pl.DataFrame) -> pl.DataFrame:
    """Strip the cells, drop empty rows, and put null for each missing cell."""
    texts = pl.col(pl.String)
    has_text = pl.String in frame.dtypes
    if has_text:
        frame = frame.with_columns(texts.str.strip_chars().replace("", None))
    if frame[:, 0].has_nulls():
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    return frame.with_columns(texts.replace("?", None)) if has_text else frame
