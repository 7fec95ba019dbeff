"""Parquet, from a file or a folder of parts, a stretch of rows at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from fastml.io._text import Location, as_path
from fastml.io.tables._source import Chunk, Source, TableError, row_number

_CELLS_AT_ONCE = 4_000_000
# pandas and Spark may name the codec too.
_NAME = re.compile(r"\.(parquet|pq)(\.(gzip|gz|snappy|zstd))?$", re.IGNORECASE)
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


def is_parquet(path: Location) -> bool:
    file = as_path(path)
    return bool(_NAME.search(file.name) or (isinstance(file, Path) and _parts(file)))


class Parquet(Source):
    def __init__(self, path: Location) -> None:
        file = as_path(path)
        parts: list[Any] = _parts(file) if isinstance(file, Path) else []
        is_folder = bool(parts)
        if not is_folder:
            # Opening it gives the usual errors, and keeps Polars from taking a URL.
            with file.open("rb") as stream:
                is_on_disk = isinstance(file, Path) and file.is_file()
                parts = [Path(str(file)).absolute() if is_on_disk else stream.read()]
        with _as_table_errors():
            self._scan = pl.scan_parquet(parts, glob=False, hive_partitioning=is_folder)
            names = self._scan.collect_schema().names()
            self._count = self._scan.select(pl.len()).collect().item()
            self.index, self._frequencies = _pandas_metadata(parts[0])
        self.names = [name for name in names if not _UNNAMED_INDEX.fullmatch(name)]
        self._share, self.share_read = 0.0, lambda: self._share

    def chunks(self, hints: dict[str, pl.DataType]) -> Iterator[Chunk]:
        size = _CELLS_AT_ONCE // (len(self.names) + 4)
        for first in range(0, max(self._count, 1), size):
            with _as_table_errors():
                frame = self._scan.slice(first, size).collect()
            for name in self._frequencies.keys() & set(frame.columns):
                frame = frame.with_columns(_period_starts(frame[name], self._frequencies[name]))
            self._share = (first + len(frame)) / (self._count or 1)
            yield Chunk(frame, partial(row_number, first))


def _parts(folder: Path) -> list[Path]:
    """A folder's Parquet files, with part.2 before part.10. Writers hide others behind _ or ."""
    if not folder.is_dir():
        return []
    parts = [
        path.absolute()
        for path in folder.rglob("*")
        if _NAME.search(path.name) and path.is_file()
        if not any(name.startswith(("_", ".")) for name in path.relative_to(folder).parts)
    ]
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def _pandas_metadata(part: Any) -> tuple[list[str], dict[str, str]]:
    """The columns of the index, and the frequency of each column of periods."""
    if (text := pl.read_parquet_metadata(part).get("pandas")) is None:
        return [], {}
    try:
        metadata = json.loads(text)
        index = [name for name in metadata["index_columns"] if isinstance(name, str)]
        types = {each["field_name"]: str(each["numpy_type"]) for each in metadata["columns"]}
    except (ValueError, LookupError, TypeError) as error:
        raise TableError(f"its pandas metadata is damaged ({error!r})") from None
    return index, {name: kind[7:-1] for name, kind in types.items() if kind.startswith("period[")}


def _period_starts(ordinals: pl.Series, frequency: str) -> pl.Series:
    import pandas as pd

    if isinstance(ordinals.dtype, pl.BaseExtension):
        ordinals = ordinals.ext.storage()
    # pandas' NaT is the least integer.
    periods = pd.PeriodIndex.from_ordinals(ordinals.fill_null(-(2**63)).to_numpy(), freq=frequency)
    return pl.Series(ordinals.name, periods.start_time.to_numpy().astype("M8[us]"))


@contextmanager
def _as_table_errors() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise TableError(f"it cannot be read as Parquet ({error})") from None
