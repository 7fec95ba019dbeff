"""A file as batches of rows for a model, read by what the model knows of its columns."""

import re
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fastml._base.input import values
from fastml._base.input.encoders import Categorical, Encoder, Numeric
from fastml._base.input.schema import Schema
from fastml._base.input.tables import FileMarks
from fastml._base.input.vocabulary import Vocabulary
from fastml._base.types import Array, Flags
from fastml.io._atomic import FilePath
from fastml.io._streams import in_order
from fastml.io._vectors import VectorFile, is_vector_file
from fastml.io.tables._kinds import Converter
from fastml.io.tables._missing import PLACEHOLDERS, is_empty_row, without_placeholders
from fastml.io.tables._reading import find_columns, folded, naming, open_table
from fastml.io.tables._source import (
    Chunk,
    Dialect,
    HeaderHints,
    Source,
    TableError,
    default_names,
    row_number,
)
from fastml.io.tables._totals import without_total

_VECTOR_CELLS = 4_000_000

# The encoder that a column is read for. None leaves a column as the file has it.
Reading = Encoder | None

# What fastml.io calls each kind. The encoders themselves read any other from text.
_KINDS_IN_FILES = {
    values.NUMBERS: "integer",
    values.BOOLEANS: "boolean",
    values.DURATIONS: "duration",
    **dict.fromkeys([values.DATES, values.ZONED_DATES, values.ANY_DATES], "date"),
}
# pandas writes a column of integers that has a gap as 11.0, 12.0...
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0")


class Batch(NamedTuple):
    X: Any
    others: pl.DataFrame
    place: Callable[[int], str]
    share: float  # of the file, read so far
    is_empty: Flags  # for each row, whether all of X's cells are missing

    def take(self, rows: range | Array) -> "Batch":
        """Those rows, which keep their places."""
        at = slice(rows.start, rows.stop) if isinstance(rows, range) else rows
        return self._replace(
            X=self.X[at],
            others=self.others[at] if self.others.width else self.others,
            place=lambda row: self.place(int(rows[row])),
            is_empty=self.is_empty[at],
        )

    def without(self, is_left_out: Flags) -> "Batch":
        return self.take(np.flatnonzero(~is_left_out)) if is_left_out.any() else self


def read_batches(
    path: FilePath, schema: Schema, others: dict[str, Reading], dialect: Dialect
) -> Generator[Batch]:
    """At least one, which may be empty. Each record is a row, even if all its cells are missing."""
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
        is_empty = (rows[:, :1] != rows[:, :1]).any(axis=1)
        is_empty[is_empty] = (rows[is_empty] != rows[is_empty]).all(axis=1)
        share = (first + len(rows)) / (total or 1)
        yield Batch(rows, pl.DataFrame(), partial(row_number, first), share, is_empty)


def _of_table(
    path: FilePath, schema: Schema, others: dict[str, Reading], dialect: Dialect
) -> Generator[Batch]:
    names = [str(name) for name in schema.names or default_names(schema.width)]
    readings = schema.encoders_by_column()
    known = {
        str(value)
        for each in readings
        if isinstance(each, Categorical)
        for value in each.vocabulary.values
    }
    marks = schema.marks or FileMarks()
    dialect = replace(dialect, missing=(*dialect.missing, *marks.missing))
    with naming(path):
        fitted = HeaderHints(names if schema.names else (), known, marks.decimal)
        source = open_table(path, dialect, fitted)
        other_names = find_columns(source.names, others)
        in_file = _find_features(source, names, schema.names is not None, other_names)
        hints: dict[str, pl.DataType] = {
            name: pl.Float64()
            for name, reading in zip(in_file, readings, strict=True)
            if reading and _kind_in_files(reading) == "number" and name not in other_names
        }
        converter = Converter(source, dialect, marks.decimal)
        by_folded = cache(_by_folded_text)
        summed = [
            name
            for name, reading in zip(
                in_file + other_names, [*readings, *others.values()], strict=True
            )
            if reading and _kind_in_files(reading) in ("number", "integer")
        ]
        for chunk in without_total(source.chunks(hints), source, summed, path):
            read = partial(_read_column, chunk, converter, by_folded, bool(source.separator))
            X = pl.DataFrame(dict(zip(names, map(read, in_file, readings), strict=True)))
            rest = dict(zip(others, map(read, other_names, others.values()), strict=True))
            yield Batch(X, pl.DataFrame(rest), chunk.place, source.share_read(), is_empty_row(X))


def _find_features(
    source: Source, names: list[str], are_named: bool, others: list[str]
) -> list[str]:
    """By name, or by position if either side has no names."""
    columns = [name for name in source.names if name not in source.index]
    unclaimed = [name for name in columns if name not in others]
    if not (are_named and source.has_header):
        for candidates in (columns, unclaimed, source.names):
            if len(candidates) == len(names):
                return candidates
    if not are_named:
        raise TableError(f"there are {len(source.names)} columns, but the model takes {len(names)}")
    return find_columns(source.names, names)


def _kind_in_files(encoder: Encoder) -> str:
    if isinstance(encoder, Numeric):
        return "number" if encoder.origin is None else "integer"
    kinds = encoder.vocabulary.kinds if isinstance(encoder, Categorical) else {encoder.kind}
    return _KINDS_IN_FILES.get(min(kinds), "text") if len(kinds) == 1 else "text"


def _read_column(
    chunk: Chunk,
    converter: Converter,
    by_folded: Callable[[Vocabulary], dict[str, str]],
    is_delimited: bool,
    name: str,
    reading: Reading,
) -> pl.Series:
    if reading is None:
        return chunk.frame[name]
    if chunk.frame[name].dtype not in (pl.String, pl.Categorical, pl.Enum):
        # The file has typed it, so the encoder reads it as it would a frame's column.
        return converter.cells(chunk, name).alias(name)
    cells = converter.convert(chunk, name, _kind_in_files(reading))
    if cells.dtype != pl.String:
        return cells
    if not isinstance(reading, Categorical):
        return without_placeholders(cells.alias("")).alias(name)
    vocabulary, cells = reading.vocabulary, cells.alias("")
    respelt: dict[str, str | None] = {}
    for cell in vocabulary.unknown(cells.drop_nulls().unique().to_list()):
        whole = _WHOLE_FLOAT.fullmatch(cell)
        # A mark such as ? or NA is missing, unless it is one of the categories.
        if is_delimited and cell in PLACEHOLDERS and folded(cell) not in by_folded(vocabulary):
            respelt[cell] = None
        # People type a category in any letter case.
        elif meant := by_folded(vocabulary).get(whole[1] if whole else folded(cell)):
            respelt[cell] = meant
    cells = cells.replace(respelt) if respelt else cells
    if is_delimited and chunk.frame[name].has_nulls():
        empty = by_folded(vocabulary).get("") if vocabulary.unknown([""]) else ""
        if empty is not None:
            cells = cells.set(chunk.frame[name].alias("").is_null(), empty)
    return cells.alias(name)


def _by_folded_text(vocabulary: Vocabulary) -> dict[str, str]:
    """The categories that no other one matches, once both are folded."""
    texts = [str(value) for value in values.plain_values(vocabulary.values) if value is not None]
    keys = list(map(folded, texts))
    counts = Counter(keys)
    return {key: text for key, text in zip(keys, texts, strict=True) if counts[key] == 1}
