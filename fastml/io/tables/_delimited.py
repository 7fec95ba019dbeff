"""CSV, TSV and their like, a block at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from fastml._kernels.byte_scans import count_lines, has_leading_zeros
from fastml.io._streams import in_order
from fastml.io.tables._layout import find_layout
from fastml.io.tables._records import (
    EMPTY_QUOTES,
    Block,
    Record,
    first_lines,
    read_csv,
    whole_records,
)
from fastml.io.tables._source import Chunk, Dialect, HeaderHints, Source, TableError

# Several blocks are parsed at once, since parsing one does not keep every core busy.
_BLOCKS_AT_ONCE = 3


class Delimited(Source):
    separator: str

    def __init__(
        self,
        text: Iterable[bytes],
        share_read: Callable[[], float],
        dialect: Dialect,
        hints: HeaderHints,
    ) -> None:
        pieces, self.share_read = iter(text), share_read
        start = first_lines(pieces)
        layout = find_layout(start, dialect, hints)
        self.names, self.has_header, self.decimal = layout.names, layout.has_header, layout.decimal
        self.separator, self._plain_numbers = layout.separator, layout.plain_numbers
        self.index = layout.names[:1] if layout.has_row_names else ()
        self._quoting, self._doubts_quotes = dialect.quoting is not False, dialect.quoting is None
        rows = b"".join(start.split(b"\n", layout.first_line - 1)[layout.first_line - 1 :])
        self._blocks: Iterable[Block] = whole_records(
            chain([rows], pieces), layout.first_line, self.separator if self._quoting else None
        )

    def chunks(self, hints: dict[str, pl.DataType]) -> Iterator[Chunk]:
        # Polars would take a point for a decimal mark whatever the file means by it.
        if self.decimal not in (".", None):
            hints = {name: each for name, each in hints.items() if each.is_integer()}
        # Integers are parsed faster than floats.
        narrow = hints | {
            name: pl.Int32()
            for name, each in hints.items()
            if each.is_float() and self._plain_numbers.get(name) == pl.Int64
        }
        schemas = [dict.fromkeys(self.names, pl.String()) | each for each in (narrow, hints, {})]
        self._schemas = [each for i, each in enumerate(schemas) if each not in schemas[:i]]
        chunks = in_order(self._chunk, self._blocks, _BLOCKS_AT_ONCE)
        nothing = pl.DataFrame(schema=schemas[-1])
        yield next(chunks, Chunk(nothing, str, verbatim=nothing))
        yield from chunks

    def whole(self, text_columns: Collection[str]) -> Chunk:
        """Columns that start as plain numbers come as numbers, if all of them go on so."""
        self._blocks = list(self._blocks)
        numbers = {n: kind for n, kind in self._plain_numbers.items() if n not in text_columns}
        if any(has_leading_zeros(each.text, ord(self.separator)) for each in self._blocks):
            numbers = {}
        chunks = list(self.chunks(numbers))
        frames = [each.frame for each in chunks]
        if any(each.dtypes != frames[0].dtypes or _may_hold_long_codes(each) for each in frames):
            chunks = list(self.chunks({}))
        whole = Chunk.joined(chunks)
        may_hold_nan = any(b"n" in each.text or b"N" in each.text for each in self._blocks)
        return replace(whole, frame=whole.frame.fill_nan(None)) if may_hold_nan else whole

    def _chunk(self, block: Block) -> Chunk:
        frame = verbatim = self._parse(block)
        if pl.String in frame.dtypes:
            frame = frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
        return Chunk(frame, partial(self._place, block), verbatim=verbatim)

    def _records(self, block: Block) -> Iterator[Record]:
        return block.records(self.separator, self._quoting, len(self.names) == 1)

    def _place(self, block: Block, row: int) -> str:
        return f"line {next(islice(self._records(block), row, None)).line}"

    def _parse(self, block: Block) -> pl.DataFrame:
        """Parse with Polars, straight to numbers if possible, or else with the csv module."""
        schemas = self._schemas
        for i, schema in enumerate(schemas):
            with suppress(pl.exceptions.PolarsError):
                frame = self._parse_quickly(block, schema)
                self._schemas = schemas[i:]  # a schema that failed once is not tried again
                if frame is not None:
                    return frame
                break
        return self._parse_slowly(block)

    def _parse_quickly(self, block: Block, schema: Mapping[str, Any]) -> pl.DataFrame | None:
        """None if Polars may misread: it pads a short row, and misses a quote after a space."""
        # Polars counts the columns on the first line, so that must not be blank.
        text = block.text.lstrip(b"\n") if len(self.names) > 1 else block.text
        has_quotes = self._quoting and b'"' in text
        if has_quotes and (f'{self.separator} "'.encode() in text or b'\n "' in b"\n" + text):
            return None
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
        for line, cells, _, verbatim in self._records(block):
            if any(cells) and (len(cells) < width or any(cells[width:])):
                raise TableError(
                    f"line {line} has {len(cells)} cells, but the table has {width} columns"
                )
            rows.append(verbatim[:width] + [""] * (width - len(cells)))
        frame = pl.DataFrame(rows, dict.fromkeys(self.names, pl.String), orient="row")
        return frame.select(pl.all().replace("", None).str.strip_prefix(EMPTY_QUOTES))


def _may_hold_long_codes(frame: pl.DataFrame) -> bool:
    """A very large float may be a code of many digits."""
    largest: list[Any] = [each.max() for each in frame if each.dtype == pl.Float64]
    return any(value >= 2.0**64 for value in filter(None, largest))
