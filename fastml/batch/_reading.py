"""A file as batches of rows for a model, read by what the model knows of its columns."""

import re
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from functools import cache, partial
from itertools import count
from typing import Any, NamedTuple

import polars as pl

from fastml._base.input import values
from fastml._base.input.encoders import Categorical, Encoder, Numeric
from fastml._base.input.schema import Schema
from fastml._base.input.vocabulary import Vocabulary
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


def read_batches(
    path: FilePath, schema: Schema, others: dict[str, Reading], dialect: Dialect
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
    with naming(path):
        source = open_table(path, dialect, HeaderHints(names if schema.names else (), known))
        other_names = find_columns(source.names, others)
        in_file = _find_features(source, names, schema.names is not None, other_names)
        hints: dict[str, pl.DataType] = {
            name: pl.Float64()
            for name, reading in zip(in_file, readings, strict=True)
            if reading and _kind_in_files(reading) == "number" and name not in other_names
        }
        converter = Converter(source.decimal, dialect.date_format)
        by_folded = cache(_by_folded_text)
        for chunk in source.chunks(hints):
            read = partial(_read_column, chunk, converter, by_folded)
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


def _kind_in_files(encoder: Encoder) -> str:
    if isinstance(encoder, Numeric):
        return "number" if encoder.origin is None else "integer"
    kinds = encoder.vocabulary.kinds if isinstance(encoder, Categorical) else {encoder.kind}
    return _KINDS_IN_FILES.get(min(kinds), "text") if len(kinds) == 1 else "text"


def _read_column(
    chunk: Chunk,
    converter: Converter,
    by_folded: Callable[[Vocabulary], dict[str, str]],
    name: str,
    reading: Reading,
) -> pl.Series:
    if reading is None or chunk.frame[name].dtype == pl.Binary:
        return chunk.frame[name]
    cells = converter.convert(chunk, name, _kind_in_files(reading))
    if cells.dtype != pl.String or not isinstance(reading, Categorical):
        return cells
    # People type a category in any letter case.
    distinct, respelt = cells.drop_nulls().unique().to_list(), {}
    for cell in reading.vocabulary.unknown(distinct):
        whole = _WHOLE_FLOAT.fullmatch(cell)
        if meant := by_folded(reading.vocabulary).get(whole[1] if whole else cell.casefold()):
            respelt[cell] = meant
    return cells.replace(respelt) if respelt else cells


def _by_folded_text(vocabulary: Vocabulary) -> dict[str, str]:
    """The categories that no other one matches in another letter case."""
    texts = [str(value) for value in values.plain_values(vocabulary.values) if value is not None]
    folded = [text.strip().casefold() for text in texts]
    counts = Counter(folded)
    return {key: text for key, text in zip(folded, texts, strict=True) if counts[key] == 1}
