"""CSV, TSV and their like, a block at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, cast

import numpy as np
import polars as pl

from fastml._kernels.byte_scans import count_lines, has_leading_zeros
from fastml.io._streams import in_order
from fastml.io.tables._layout import find_layout
from fastml.io.tables._records import Block, Record, first_lines, read_csv, whole_records
from fastml.io.tables._source import Chunk, Dialect, HeaderHints, Source, TableError

# Several blocks are parsed at once, since parsing one does not keep every core busy.
_BLOCKS_AT_ONCE = 3


class _NotPlainError(Exception):
    """A block needs to be read as text."""


class Delimited(Source):
    separator: str

    def __init__(
        self,
        text: Iterable[bytes],
        share_read: Callable[[], float],
        dialect: Dialect,
        hints: HeaderHints,
    ) -> None:
        pieces, self._share_read = iter(text), share_read
        start = first_lines(pieces)
        layout = find_layout(start, dialect, hints)
        self.names, self.has_header, self.decimal = layout.names, layout.has_header, layout.decimal
        self.separator, self._plain_numbers = layout.separator, layout.plain_numbers
        self.index = layout.names[:1] if layout.has_row_names else ()
        self._quoting, self._doubts_quotes = dialect.quoting is not False, dialect.quoting is None
        rows = b"".join(start.split(b"\n", layout.first_line - 1)[layout.first_line - 1 :])
        self._blocks = whole_records(
            chain([rows], pieces), layout.first_line, self.separator if self._quoting else None
        )

    def share_read(self) -> float:
        return self._share_read()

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
        text, separator = block.text, self.separator
        if _has_spaced_quotes(text, separator) or has_leading_zeros(text, ord(separator)):
            raise _NotPlainError
        if (frame := self._parse_quickly(block, schema)) is None:
            raise _NotPlainError
        frame = _stripped(frame)
        may_hold_nan = b"n" in text or b"N" in text
        return Chunk(frame.fill_nan(None) if may_hold_nan else frame, partial(self._place, block))

    def _chunk(self, block: Block) -> Chunk:
        return Chunk(_stripped(self._parse(block)), partial(self._place, block))

    def _records(self, block: Block) -> Iterator[Record]:
        return block.records(self.separator, self._quoting, len(self.names) == 1)

    def _place(self, block: Block, row: int) -> str:
        return f"line {next(islice(self._records(block), row, None)).line}"

    def _parse(self, block: Block) -> pl.DataFrame:
        """Parse with Polars, straight to numbers if possible, or else with the csv module."""
        schemas = [] if _has_spaced_quotes(block.text, self.separator) else self._schemas
        for i, schema in enumerate(schemas):
            with suppress(pl.exceptions.PolarsError):
                frame = self._parse_quickly(block, schema)
                self._schemas = schemas[i:]  # a schema that failed once is not tried again
                if frame is not None:
                    return frame
                break
        return self._parse_slowly(block)

    def _parse_quickly(self, block: Block, schema: Mapping[str, Any]) -> pl.DataFrame | None:
        """None if a row may lack cells, which Polars silently fills with nulls."""
        # Polars counts the columns on the first line, so that must not be blank.
        text = block.text.lstrip(b"\n") if len(self.names) > 1 else block.text
        has_quotes = self._quoting and b'"' in text
        if has_quotes and self._doubts_quotes and self.separator == "\t":
            block.check_quotes(self.separator, len(self.names))
        quote = '"' if self._quoting else None
        frame = read_csv(text, separator=self.separator, schema=schema, quote_char=quote)
        has_gaps = frame.to_series(-1).has_nulls()
        if (has_quotes or has_gaps or frame.width == 1) and len(frame) != count_lines(text):
            return None
        if not has_gaps or frame.width == 1:
            return frame
        codes = np.frombuffer(text, np.uint8)
        is_separator = codes == ord(self.separator)
        if has_quotes:
            is_separator &= ~np.logical_xor.accumulate(codes == ord('"'))
        is_filled = np.diff(np.flatnonzero(codes == ord("\n")), prepend=-1) > 1
        if np.count_nonzero(is_separator) != np.count_nonzero(is_filled) * (frame.width - 1):
            return None
        return frame if is_filled.all() else frame.filter(pl.Series(is_filled))

    def _parse_slowly(self, block: Block) -> pl.DataFrame:
        width, rows = len(self.names), []
        if self._doubts_quotes and b'"' in block.text:
            block.check_quotes(self.separator, width)
        for line, cells, _ in self._records(block):
            if any(cells) and (len(cells) < width or any(cells[width:])):
                raise TableError(
                    f"line {line} has {len(cells)} cells, but the table has {width} columns"
                )
            rows.append(cells[:width] if any(cells) else [""] * width)
        return pl.DataFrame(rows, dict.fromkeys(self.names, pl.String), orient="row")


def _has_spaced_quotes(text: bytes, separator: str) -> bool:
    return b'"' in text and (f'{separator} "'.encode() in text or b'\n "' in b"\n" + text)


def _may_hold_long_codes(frame: pl.DataFrame) -> bool:
    """A very large float may be a code of many digits."""
    floats = (column for column in frame if column.dtype == pl.Float64)
    return any(cast(float, column.max() or 0) >= 2.0**64 for column in floats)


def _stripped(frame: pl.DataFrame) -> pl.DataFrame:
    """With its text stripped, and null for an empty cell."""
    if pl.String not in frame.dtypes:
        return frame
    return frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
