"""Parquet, a stretch of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl

from fastml.io._text import Location, as_path
from fastml.io.tables._source import Chunk, TableError, row_number

_CELLS_AT_ONCE = 4_000_000


class Parquet:
    has_header = True
    decimal: str | None = None

    def __init__(self, path: Location) -> None:
        file = as_path(path)
        # Opening it gives the usual errors, and keeps Polars from taking a folder or a URL.
        with file.open("rb") as stream, _as_table_errors():
            self._scan = pl.scan_parquet(
                file.absolute() if isinstance(file, Path) else stream.read(), glob=False
            )
            self.names = self._scan.collect_schema().names()
            self._count = self._scan.select(pl.len()).collect().item()
        self._share = 0.0
        self.declared: dict[str, str | pl.Enum] = {}

    def share_read(self) -> float:
        return self._share

    def chunks(self, hints: dict[str, pl.DataType]) -> Iterator[Chunk]:
        size = _CELLS_AT_ONCE // (len(self.names) + 4)
        for first in range(0, max(self._count, 1), size):
            with _as_table_errors():
                frame = self._scan.slice(first, size).collect()
            self._share = (first + len(frame)) / (self._count or 1)
            yield Chunk(frame, partial(row_number, first))


@contextmanager
def _as_table_errors() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise TableError(f"it cannot be read as Parquet ({error})") from None
