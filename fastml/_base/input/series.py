"""Reading one column from NumPy, pandas, Polars or Arrow. A column of vectors gives several."""

import datetime as dt
import sys
from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from itertools import accumulate, repeat
from numbers import Number
from typing import Any

import numpy as np

from fastml._base.input.arrays import as_array, as_real, is_arrow_dictionary
from fastml._base.input.columns import MISSING, Coded, Column, Numbers, Times
from fastml._base.input.numbers import are_large_integers
from fastml._base.input.values import (
    DATES,
    DURATIONS,
    FLOAT_TYPES,
    TIME_KINDS,
    ZONED_DATES,
    FloatType,
    is_missing,
    kind_of,
    plain,
)
from fastml._base.types import Array, Data
from fastml._errors import Col, InputError, InputTypeError, Row, Subject
from fastml.io import check_polars_usable

_TIME_TYPES = dt.date, dt.time, dt.timedelta, np.datetime64, np.timedelta64


def read_series(name: Hashable, series: Data) -> Column | Array:
    """The column or, if its cells are vectors, the matrix of them."""
    match library_of(series):
        case "pandas":
            return _from_pandas(name, series)
        case "polars":
            return _from_polars(name, series)
        case "pyarrow":
            return _from_arrow(name, series)
    if isinstance(series, list | tuple):
        return _from_objects(name, list(series))
    return _from_array(name, as_array(series, "X"))


def as_labels(series: Data) -> Array:
    """y's cells as they were given, in objects where NumPy's own conversion would change them."""
    library = library_of(series)
    if library == "polars":
        check_polars_usable()
        if getattr(series.dtype, "time_zone", None) or _is_128_bits(series):
            return np.array(series.to_list(), object)
    if library == "pyarrow" and (getattr(series.type, "tz", None) or is_arrow_dictionary(series)):
        return as_labels(series.to_pylist())
    labels = as_array(series, "y")
    if labels.dtype.kind in "US" and isinstance(series, list | tuple):
        # NumPy turns a number, a NaN or a member of an enum among strings into some text.
        cells = np.array(series, object)
        is_text = set(map(type, cells.flat)) in (
            {str},
            {bytes},
            {np.str_},
            {np.bytes_},
            {str, np.str_},
        )
        return labels if is_text else cells
    return labels.astype(object) if hasattr(labels.dtype, "na_object") else labels


def library_of(data: Data) -> str:
    """The package that the data's class, or the one that it derives from, belongs to."""
    kind: type = type(data)
    return _library_of(kind)


@cache
def _library_of(kind: type) -> str:
    packages = [base.__module__.partition(".")[0] for base in kind.__mro__]
    return next((name for name in ("pandas", "polars", "pyarrow") if name in packages), packages[0])


def declared_categories(series: Data) -> tuple[Array, list[Any]] | None:
    """The codes of a pandas categorical or a Polars enum, and its values in their order."""
    categories: Any = getattr(getattr(series, "dtype", None), "categories", None)
    if not hasattr(categories, "to_list"):
        return None
    if hasattr(series, "to_physical"):
        check_polars_usable()
        codes = series.to_physical().cast(int).fill_null(MISSING).to_numpy()
    else:
        codes = (series.array if hasattr(series, "array") else series).codes
    return codes, categories.to_list()


def _from_array(name: Hashable, array: Array) -> Column | Array:
    if array.ndim > 1:
        return array
    if array.dtype.kind in "Mm":
        return Times(name, array, DATES if array.dtype.kind == "M" else DURATIONS)
    if array.dtype.kind in "OUST":
        return _from_objects(name, array.tolist())
    return Numbers(name, as_real(array, "X", lambda at: (Row(at[0]), ", ", Col(name))))


def _from_pandas(name: Hashable, series: Any) -> Column | Array:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return _from_array(name, series.to_numpy())
    if declared := declared_categories(series):
        column = Coded.declared(name, *declared, _float_type(dtype.categories.dtype))
        column.is_ordered = column.is_declared and bool(dtype.ordered)
        if column.values and (kind := kind_of(column.values[0])) in TIME_KINDS:
            column.times = Coded(name, *declared).as_times(kind)
        return column
    values = getattr(series, "array", series)
    if hasattr(dtype, "pyarrow_dtype"):
        return _from_arrow(name, values.__arrow_array__())
    if dtype.type is str:
        codes, texts = values.factorize()
        return Coded.of(name, codes, texts.tolist())
    if dtype.kind == "M":
        return Times(name, values.tz_convert(None).to_numpy(), ZONED_DATES, str(dtype.tz))
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        return _with_gaps(name, values.to_numpy(dtype.numpy_dtype, na_value=0), values.isna())
    return _from_array(name, np.asarray(values))


def _from_polars(name: Hashable, series: Any) -> Column | Array:
    import polars as pl

    check_polars_usable()
    if series.name.startswith("^"):  # Polars takes a name such as ^b$ for a pattern
        series = series.alias("")
    dtype = series.dtype
    is_integer = dtype.is_integer() and not _is_128_bits(series)
    if dtype.is_float() or (is_integer and not series.has_nulls()):
        return Numbers(name, series.to_numpy())
    if declared := declared_categories(series):
        return Coded.declared(name, *declared, None)
    if dtype in (pl.String, pl.Categorical):
        texts = series.cast(pl.String)
        distinct = texts.drop_nulls().unique().sort()
        codes = texts.cast(pl.Enum(distinct)).to_physical().cast(int).fill_null(MISSING)
        return Coded(name, codes.to_numpy(), distinct.to_list())
    if is_integer or dtype == pl.Boolean:
        filled = series.fill_null(False if dtype == pl.Boolean else 0)
        return _with_gaps(name, filled.to_numpy(), series.is_null().to_numpy())
    if getattr(dtype, "time_zone", None):
        return Times(name, series.to_numpy(), ZONED_DATES, dtype.time_zone)
    if dtype in (pl.Array, pl.List) and dtype.inner.is_integer() and series.explode().has_nulls():
        return _from_objects(name, series.to_list())  # making room for NaN would round them
    if dtype in (pl.Date, pl.Datetime, pl.Duration, pl.Array, pl.List):
        return _from_array(name, series.to_numpy())
    return _from_objects(name, series.to_list())


def _from_arrow(name: Hashable, series: Any) -> Column | Array:
    arrow, dtype = sys.modules["pyarrow"], series.type
    types = arrow.types
    if is_arrow_dictionary(series) and dtype.ordered:
        return _from_ordered_dictionary(name, series)
    if is_arrow_dictionary(series):
        return _from_arrow_dictionary(name, series)
    if getattr(dtype, "extension_name", "").startswith("pandas."):  # periods and intervals
        return _from_array(name, np.asarray(dtype.to_pandas_dtype().__from_arrow__(series)))
    if types.is_string(dtype) or types.is_large_string(dtype):
        encoded = arrow.chunked_array(series if hasattr(series, "chunks") else [series])
        encoded = encoded.dictionary_encode().combine_chunks()
        codes = encoded.indices.fill_null(MISSING).to_numpy()
        return Coded.of(name, codes, encoded.dictionary.to_pylist())
    if types.is_boolean(dtype) or types.is_integer(dtype):
        if not series.null_count:
            return Numbers(name, np.asarray(series))
        filled = series.fill_null(False if types.is_boolean(dtype) else 0)
        return _with_gaps(name, np.asarray(filled), np.asarray(series.is_null()))
    if getattr(dtype, "tz", None):
        return Times(name, np.asarray(series), ZONED_DATES, dtype.tz)
    is_in_numpy = types.is_floating(dtype) or types.is_nested(dtype) or types.is_temporal(dtype)
    if is_in_numpy and not types.is_time(dtype):
        return _from_array(name, np.asarray(series))
    return _from_objects(name, series.to_pylist())


def _from_ordered_dictionary(name: Hashable, series: Any) -> Column:
    """The values keep their order, unless some are the same or the chunks disagree."""
    column = _from_arrow_dictionary(name, series)
    first, *others = (chunk.dictionary for chunk in getattr(series, "chunks", [series]))
    order = _from_arrow(name, first)
    if isinstance(order, np.ndarray) or not all(map(first.equals, others)):
        return column
    coded, declared = column.as_coded(), order.as_coded()
    if len(declared.values) < len(first):
        return column
    values = [declared.values[code] for code in declared.codes]
    code_of = {value: code for code, value in enumerate(values)}
    codes = np.array([*map(code_of.__getitem__, coded.values), MISSING], np.int32)[coded.codes]
    return replace(coded, codes=codes, values=values, is_declared=True, is_ordered=True)


def _from_arrow_dictionary(name: Hashable, series: Any) -> Column:
    """Each chunk has its own values."""
    chunks = getattr(series, "chunks", [series])
    dictionaries = sys.modules["pyarrow"].chunked_array([chunk.dictionary for chunk in chunks])
    values = _from_arrow(name, dictionaries)
    if isinstance(values, np.ndarray):
        raise InputError(Col(name), " of ", Subject(), " is a dictionary of vectors: decode it")
    starts = accumulate((len(chunk.dictionary) for chunk in chunks), initial=0)
    places = np.concatenate(
        [
            np.asarray(chunk.indices.cast("int64").fill_null(MISSING - start)) + start
            for chunk, start in zip(chunks, starts, strict=False)
        ]
    )
    # MISSING is -1, so it finds the missing cell that is put last.
    coded = values.as_coded()
    coded.codes = np.append(coded.codes, np.int32(MISSING))
    if coded.times:
        gap = Times.unknown(name, 1, coded.times.kind).values.astype(coded.times.values.dtype)
        coded.times = Times(name, np.append(coded.times.values, gap), coded.times.kind)
    return coded.take(places)


def _is_128_bits(series: Data) -> bool:
    """Polars has such integers, and NumPy has none."""
    return str(series.dtype) in ("Int128", "UInt128")


def _with_gaps(name: Hashable, values: Array, missing: Array) -> Numbers:
    if not missing.any():
        return Numbers(name, values)
    if values.dtype == bool or are_large_integers(values):
        return Numbers(name, values, missing)
    return Numbers(name, np.where(missing, np.nan, values))


def _from_objects(name: Hashable, cells: list[Any]) -> Column | Array:
    if cells and not isinstance(cells[0], str):
        types = set(map(type, cells))
        if types <= {float, type(None)}:
            return Numbers(name, np.array(cells, np.float64))
        if any(issubclass(each, list | np.ndarray) for each in types):
            return _stacked(name, cells)
    try:
        distinct = set(cells)
    except TypeError:
        raise _unusable(name, cells) from None
    known = [value for value in distinct if not is_missing(value)]
    types = set(map(type, known))
    if any(issubclass(each, complex) for each in types):
        raise _unusable(name, cells)
    code_of = dict(zip(known, range(len(known)), strict=True))
    codes = np.fromiter(map(code_of.get, cells, repeat(MISSING)), np.int32, len(cells))
    if types and all(issubclass(each, _TIME_TYPES) or each.__name__ == "Period" for each in types):
        first = known[codes[np.argmax(codes != MISSING)]]
        return Coded(name, codes, known).as_times(kind_of(plain(first)))
    if all(issubclass(each, Number | np.bool) for each in types):
        float_type = _float_type(np.dtype(types.pop())) if len(types) == 1 else None
        return Coded(name, codes, known, float_type).as_numbers()
    return Coded.of(name, codes, known)


def _stacked(name: Hashable, cells: list[Any]) -> Array:
    """A missing vector has a missing value in every place."""
    shape = np.shape(next(cell for cell in cells if isinstance(cell, list | np.ndarray)))
    vectors = []
    for row, cell in enumerate(cells):
        is_gap = not isinstance(cell, list | np.ndarray) and is_missing(cell)
        if not is_gap and np.shape(cell) != shape:
            problem = f" has vectors of shape {shape}, but one of shape {np.shape(cell)} at "
            raise InputError(Subject(), problem, Row(row), ", ", Col(name))
        vectors.append(np.full(shape, np.nan, np.float32) if is_gap else cell)
    return np.array(vectors)


def _float_type(dtype: Any) -> FloatType | None:
    return FLOAT_TYPES.get(dtype.itemsize) if dtype.kind == "f" else None


def _unusable(name: Hashable, cells: list[Any]) -> InputTypeError:
    row = next(
        (i for i, c in enumerate(cells) if isinstance(c, complex) or not isinstance(c, Hashable)), 0
    )
    return InputTypeError(
        *(Subject(), f" has {cells[row]!r:.60} at ", Row(row), ", ", Col(name)),
        ": each argument must be a string, a date or a real number",
    )
