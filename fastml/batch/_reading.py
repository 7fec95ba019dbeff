"""A file as batches of rows for a model, read by what the model knows of its columns."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fastml._base.input.encoders import Categorical, Encoder
from fastml._base.input.schema import Schema
from fastml._base.input.tables import FileMarks
from fastml._base.types import Array, Flags
from fastml.batch._columns import ColumnReader
from fastml.io import FilePath, Location, VectorFile, in_order, is_vector_file
from fastml.io._piped_input import recognised
from fastml.io.tables._kinds import Converter
from fastml.io.tables._missing import is_empty_row
from fastml.io.tables._reading import find_columns, naming, open_table
from fastml.io.tables._source import (
    Dialect,
    HeaderHints,
    Source,
    TableError,
    default_names,
    row_number,
)
from fastml.io.tables._totals import without_total

_VECTOR_CELLS = 4_000_000


class Batch(NamedTuple):
    X: Any
    others: pl.DataFrame
    place: Callable[[int], str]
    share: float  # of the file, read so far
    is_empty: Flags  # for each row, whether all of X's cells are missing

    def take(self, rows: range | Array) -> Batch:
        """Those rows, which keep their places."""
        at = slice(rows.start, rows.stop) if isinstance(rows, range) else rows
        return self._replace(
            X=self.X[at],
            others=self.others[at] if self.others.width else self.others,
            place=lambda row: self.place(int(rows[row])),
            is_empty=self.is_empty[at],
        )

    def without(self, is_left_out: Flags) -> Batch:
        return self.take(np.flatnonzero(~is_left_out)) if is_left_out.any() else self


def read_batches(
    path: FilePath, schema: Schema, others: dict[str, Encoder | None], dialect: Dialect
) -> Generator[Batch]:
    """At least one, which may be empty. Each record is a row, even if all its cells are missing.

    `others` has the encoder for each further column, or None to leave it as the file has it.
    """
    file = recognised(path)
    is_vectors = is_vector_file(file)
    batches = _of_vectors(file, others) if is_vectors else _of_table(file, schema, others, dialect)
    # Another thread reads each batch while the caller works on the one before.
    with closing(batches), closing(in_order(lambda _: next(batches, None), count(), 1)) as read:
        while (batch := next(read)) is not None:
            yield batch


def _of_vectors(path: Location, others: dict[str, Encoder | None]) -> Generator[Batch]:
    file = VectorFile(path)
    if others or len(file.shape) != 2:
        lack = f"no column {next(iter(others))!r}" if others else "no rows and columns"
        raise ValueError(f"{path} is an array of shape {file.shape}, with {lack}")
    total, size = file.shape[0], _VECTOR_CELLS // (file.shape[1] + 4) + 1
    for first in range(0, max(total, 1), size):
        rows = file.read(slice(first, first + size))
        is_empty = (rows[:, :1] != rows[:, :1]).any(axis=1)
        is_empty[is_empty] = (rows[is_empty] != rows[is_empty]).all(axis=1)
        share = (first + len(rows)) / (total or 1)
        yield Batch(rows, pl.DataFrame(), partial(row_number, first), share, is_empty)


def _of_table(
    path: Location, schema: Schema, others: dict[str, Encoder | None], dialect: Dialect
) -> Generator[Batch]:
    names = [str(name) for name in schema.names or default_names(schema.width)]
    encoders = schema.encoders_by_column()
    known = {
        str(value)
        for each in encoders
        if isinstance(each, Categorical)
        for value in each.vocabulary.values
    }
    marks = schema.marks or FileMarks()
    dialect = replace(dialect, missing=(*dialect.missing, *marks.missing))
    fitted = HeaderHints(names if schema.names else (), known, marks.decimal, marks.date_format)
    type_of = dict(zip(schema.labels, schema.source_types, strict=False))
    types = [type_of.get(label, "") for label in schema.names or schema.labels]
    with naming(path):
        source = open_table(path, dialect, fitted)
        other_names = find_columns(source.names, others)
        in_file = _find_features(source, names, schema.names is not None, other_names)
        reader = partial(ColumnReader, Converter(source, dialect, fitted), dialect.missing)
        features = dict(zip(names, map(reader, in_file, encoders, types, strict=True), strict=True))
        rest = dict(
            zip(others, map(reader, other_names, others.values(), strict=True), strict=True)
        )
        hints = {
            each.name: each.float_type
            for each in features.values()
            if each.kind == "number" and each.name not in other_names
        }
        readers = [*features.values(), *rest.values()]
        summed = [each.name for each in readers if each.kind in ("number", "integer")]
        for chunk in without_total(source.chunks(hints), source, summed, path):
            X = pl.DataFrame({name: each.read(chunk) for name, each in features.items()})
            kept = pl.DataFrame({name: each.read(chunk) for name, each in rest.items()})
            yield Batch(X, kept, chunk.place, source.share_read(), is_empty_row(X))


def _find_features(
    source: Source, names: list[str], are_named: bool, others: list[str]
) -> list[str]:
    """By name, or by position if either side has no names."""
    numbered = list(map(str, range(len(names))))
    if not are_named and [name for name in source.names if name.isdecimal()] == numbered:
        return numbered  # as pandas names the columns of an array
    columns = [name for name in source.names if name not in source.index]
    unclaimed = [name for name in columns if name not in others]
    if not (are_named and source.has_header):
        for candidates in (columns, unclaimed, source.names):
            if len(candidates) == len(names):
                return candidates
    if not are_named:
        raise TableError(f"there are {len(source.names)} columns, but the model takes {len(names)}")
    return find_columns(source.names, names)
