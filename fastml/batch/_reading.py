"""A file as batches of rows for a model, read by what the model knows of its columns."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import polars as pl

from fastml._base.input.categories import Categories
from fastml._base.input.columns import Columns
from fastml.io._atomic import FilePath
from fastml.io._streams import in_order
from fastml.io._vectors import VectorFile, is_vector_file
from fastml.io.tables._kinds import Converter
from fastml.io.tables._reading import find_columns, naming, open_table
from fastml.io.tables._source import (
    Chunk,
    Dialect,
    HeaderHints,
    Source,
    TableError,
    default_names,
    row_number,
)

_VECTOR_CELLS = 4_000_000

# A kind of fastml.io, or the categories to expect. None leaves a column as the file has it.
Reading = str | Categories | None


class Batch(NamedTuple):
    X: Any
    others: pl.DataFrame
    place: Callable[[int], str]
    share: float  # of the file, read so far


def read_batches(
    path: FilePath, schema: Columns, others: dict[str, Reading], dialect: Dialect
) -> Generator[Batch]:
    """At least one, which may be empty."""
    is_vectors = is_vector_file(path)
    batches = _of_vectors(path, others) if is_vectors else _of_table(path, schema, others, dialect)
    # Another thread reads each batch while the caller works on the one before.
    with closing(batches), closing(in_order(lambda _: next(batches, None), count(), 1)) as read:
        while (batch := next(read)) is not None:
            yield batch


def _of_vectors(path: FilePath, others: dict[str, Reading]) -> Generator[Batch]:
    file = VectorFile(path)
    if others or len(file.shape) != 2:
        lack = f"no column {next(iter(others))!r}" if others else "no rows and columns"
        raise ValueError(f"{path} is an array of shape {file.shape}, with {lack}")
    total, size = file.shape[0], _VECTOR_CELLS // (file.shape[1] + 4) + 1
    for first in range(0, max(total, 1), size):
        rows = file.read(slice(first, first + size))
        yield Batch(
            rows, pl.DataFrame(), partial(row_number, first), (first + len(rows)) / (total or 1)
        )


def _of_table(
    path: FilePath, schema: Columns, others: dict[str, Reading], dialect: Dialect
) -> Generator[Batch]:
    names = [str(name) for name in schema.names or default_names(schema.width)]
    readings = [schema.in_files(j) for j in range(schema.width)]
    known = {
        str(value) for each in readings if isinstance(each, Categories) for value in each.values
    }
    with naming(path):
        source = open_table(path, dialect, HeaderHints(names if schema.names else (), known))
        other_names = find_columns(source.names, others)
        in_file = _find_features(source, names, schema.names is not None, other_names)
        hints: dict[str, pl.DataType] = {
            name: pl.Float64()
            for name, reading in zip(in_file, readings, strict=True)
            if reading == "number" and name not in other_names
        }
        converter = Converter(source.decimal, dialect.date_format)
        for chunk in source.chunks(hints):
            read = partial(_read_column, chunk, converter)
            X = pl.DataFrame(dict(zip(names, map(read, in_file, readings), strict=True)))
            rest = dict(zip(others, map(read, other_names, others.values()), strict=True))
            yield Batch(X, pl.DataFrame(rest), chunk.place, source.share_read())


def _find_features(
    source: Source, names: list[str], are_named: bool, others: list[str]
) -> list[str]:
    """By name, or by position if either side has no names."""
    unclaimed = [name for name in source.names if name not in others]
    if not (are_named and source.has_header):
        for candidates in (source.names, unclaimed):
            if len(candidates) == len(names):
                return candidates
    if not are_named:
        raise TableError(f"there are {len(source.names)} columns, but the model takes {len(names)}")
    return find_columns(source.names, names)


def _read_column(chunk: Chunk, converter: Converter, name: str, reading: Reading) -> pl.Series:
    if reading is None:
        return chunk.frame[name]
    if isinstance(reading, str):
        return converter.convert(chunk, name, reading)
    cells = converter.convert(chunk, name, reading.kind_in_files())
    if cells.dtype != pl.String:
        return cells
    meant = {cell: reading.meant_by(cell) for cell in cells.drop_nulls().unique()}
    if not all(isinstance(value, str) for value in meant.values()):
        return pl.Series(name, [meant.get(cell) for cell in cells], pl.Object)
    respelt = {cell: value for cell, value in meant.items() if cell != value}
    return cells.replace(respelt) if respelt else cells
