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
from fastml.io.tables._records import Block, whole_records
from fastml.io.tables._source import (
    Chunk,
    Dialect,
    HeaderHints,
    Source,
    TableError,
    default_names,
    row_number,
)

__all__ = [
    "Block",
    "Chunk",
    "Converter",
    "Dialect",
    "HeaderHints",
    "Source",
    "TableError",
    "default_names",
    "find_columns",
    "naming",
    "open_table",
    "read_as_text",
    "read_labelled",
    "read_table",
    "read_whole",
    "row_number",
    "whole_records",
]
