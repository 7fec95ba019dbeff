"""What `fastml fit` makes of a table's columns, and how it reports that."""

import re

import polars as pl

from fastml._base.input.encoders import Categorical, Encoder, Numeric
from fastml._base.input.schema import Schema
from fastml.cli._messages import table

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|row|uuid)$)|[a-z]I[dD]$|编号|序号")
# A table may well have one row for each of these, which still says something of the row.
_MEASURE_NAME = re.compile(r"(^|[\W_])(year|age|day|week|month|hour)s?$", re.IGNORECASE)
_MIN_ROWS_FOR_IDS, _MAX_LINES = 10, 50


def looks_like_id(column: pl.Series) -> bool:
    """Whether its cells are distinct, and are text, row counts or integers named as ids."""
    is_text = column.dtype == pl.String
    if len(column) < _MIN_ROWS_FOR_IDS or not (is_text or column.dtype.is_integer()):
        return False
    if column.head(1000).is_duplicated().any() or column.n_unique() < len(column):
        return False
    if is_text or _ID_NAME.search(column.name):
        return True
    numbers = column.drop_nulls().to_numpy()
    is_dense = int(numbers.max()) - int(numbers.min()) < 2 * len(column)
    return is_dense and not _MEASURE_NAME.search(column.name)


def needs_gower(column: pl.Series) -> bool:
    dtype = column.dtype
    is_number = (
        dtype.is_numeric() or dtype.is_temporal() or dtype.is_nested() or dtype == pl.Boolean
    )
    has_nan = dtype.is_float() and bool(column.is_nan().any())
    return not is_number or column.has_nulls() or has_nan


def describe_columns(X: pl.DataFrame, schema: Schema) -> str:
    """A line for each column. In a wide table, the complete columns of numbers share one."""
    lines = [
        (column.name, _type_of(column, encoder), f"{column.null_count():,}")
        for column, encoder in zip(X, schema.encoders_by_column(), strict=True)
    ]
    others = [line for line in lines if line[1:] != ("numbers", "0")]
    if len(lines) > _MAX_LINES and len(lines) > len(others) + 1:
        name = "other columns" if others else "columns"
        lines = [*others, (f"{len(lines) - len(others):,} {name}", "numbers", "0")]
    return table([("Column", "Read as", "Missing"), *lines])


def _type_of(column: pl.Series, encoder: Encoder | None) -> str:
    if encoder is None:
        return "vectors"
    if isinstance(encoder, Categorical):
        return f"{column.drop_nulls().n_unique():,} categories"
    if isinstance(encoder, Numeric):
        return "booleans" if column.dtype == pl.Boolean else "numbers"
    return encoder.kind
