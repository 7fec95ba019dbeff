"""Reading tables from delimited text, ARFF, Parquet and Excel. Importing this loads Polars."""

from fastml.io.tables._kinds import Converter
from fastml.io.tables._labelled import read_labelled
from fastml.io.tables._reading import (
    find_columns,
    naming,
    open_table,
    read_as_text,
    read_table,
    read_whole,
)
from fastml.io.tables._source import Chunk, Dialect, HeaderHints, TableError

__all__ = [
    "Chunk",
    "Converter",
    "Dialect",
    "HeaderHints",
    "TableError",
    "find_columns",
    "naming",
    "open_table",
    "read_as_text",
    "read_labelled",
    "read_table",
    "read_whole",
]
