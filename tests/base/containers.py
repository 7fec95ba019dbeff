"""Generated tables, and each container that can hold them.

A table is a dict of Arrow arrays, which say exactly what each column is.
"""

import datetime as dt
from zoneinfo import ZoneInfo

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from hypothesis import strategies as st

TOKYO = ZoneInfo("Asia/Tokyo")
INSTANTS = st.datetimes(dt.datetime(1960, 1, 1), dt.datetime(2100, 1, 1))
WORDS = st.sampled_from(["ash", "Ash", "007", "7", "True", "晴", "2024-01-01", "a b", ""])


def near(centre):
    return st.integers(centre - 3, centre + 3)


def decimals(dtype):
    return st.integers(-99, 99).map(lambda tenths: float(dtype(tenths / 10)))


# Each column's Arrow type, and its values.
KINDS = {
    "int8": (pa.int8(), st.integers(-128, 127)),
    "uint8": (pa.uint8(), st.integers(0, 255)),
    "int16": (pa.int16(), st.integers(-(2**15), 2**15 - 1)),
    "int32": (pa.int32(), near(2**24) | near(0)),
    "int64": (pa.int64(), near(2**40) | near(0)),
    "large": (pa.int64(), near(2**60) | near(-(2**62))),
    "uint64": (pa.uint64(), near(2**64 - 4)),
    "float32": (pa.float32(), decimals(np.float32)),
    "float64": (pa.float64(), decimals(float)),
    "boolean": (pa.bool_(), st.booleans()),
    "text": (pa.string(), WORDS),
    "category": (pa.dictionary(pa.int32(), pa.string()), WORDS),
    "date": (pa.date32(), st.dates(dt.date(1960, 1, 1), dt.date(2100, 1, 1))),
    "instant": (pa.timestamp("us"), INSTANTS),
    "nanoseconds": (pa.timestamp("ns"), near(1_700_000_000 * 10**9)),
    "zoned": (pa.timestamp("us", "Asia/Tokyo"), INSTANTS.map(lambda t: t.replace(tzinfo=TOKYO))),
    "duration": (pa.duration("us"), st.timedeltas(dt.timedelta(-9), dt.timedelta(9))),
    "clock": (pa.time64("us"), st.times()),
}


@st.composite
def tables(draw, rows, kinds=tuple(KINDS), may_have_gaps=True):
    table = {}
    for kind in draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3, unique=True)):
        dtype, values = KINDS[kind]
        pool = draw(st.lists(values, min_size=2, max_size=5))
        pool += [None] * (may_have_gaps and draw(st.booleans()))
        # The first cell is known, since a column of None alone has no type in some containers.
        cells = draw(st.lists(st.sampled_from(pool), min_size=rows - 1, max_size=rows - 1))
        table[kind] = pa.array([pool[0], *cells], dtype)
    return table


def objects(column):
    cells = column.to_pylist()
    is_float32 = column.type == pa.float32()
    return [np.float32(x) if is_float32 and x is not None else x for x in cells]


def series_of_objects(column):
    return pd.Series(objects(column), dtype=object)


def numpy_backed(table):
    return pa.table(table).to_pandas(integer_object_nulls=True)


def nullable(table):
    types = {
        pa.int8(): pd.Int8Dtype(),
        pa.uint8(): pd.UInt8Dtype(),
        pa.int16(): pd.Int16Dtype(),
        pa.int32(): pd.Int32Dtype(),
        pa.int64(): pd.Int64Dtype(),
        pa.uint64(): pd.UInt64Dtype(),
        pa.float32(): pd.Float32Dtype(),
        pa.float64(): pd.Float64Dtype(),
        pa.bool_(): pd.BooleanDtype(),
        pa.string(): pd.StringDtype("python"),
    }
    return pa.table(table).to_pandas(types_mapper=types.get, date_as_object=False)


def dask_frame(table):
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_pandas(nullable(table), 2)


def rows_of(table):
    return [list(row) for row in zip(*map(objects, table.values()), strict=True)]


def as_text(column):
    return [None if cell is None else str(cell) for cell in column.to_pylist()]


def as_bytes(column):
    return [None if text is None else text.encode() for text in as_text(column)]


def plain(column):
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


# These keep each column's kind, so a model may be fitted on any of them.
TYPED = {
    "numpy objects": lambda table: np.array(rows_of(table), object),
    "list of rows": rows_of,
    "list of dicts": lambda table: [dict(zip(table, row, strict=True)) for row in rows_of(table)],
    "dict of lists": lambda table: {name: objects(column) for name, column in table.items()},
    "pandas": numpy_backed,
    "pandas nullable": nullable,
    "pandas on arrow": lambda table: pa.table(table).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas objects": lambda table: pd.DataFrame(
        {n: series_of_objects(c) for n, c in table.items()}
    ),
    "polars": lambda table: pl.from_arrow(pa.table(table)),
    "arrow": pa.table,
    "arrow in chunks": lambda table: pa.Table.from_batches(pa.table(table).to_batches(3)),
    "arrow batch": pa.record_batch,
    "dask": dask_frame,
}
# In these, numbers and dates have become text or categories.
RETYPED = {
    "pandas categories": lambda table: nullable(table).astype("category"),
    "arrow dictionaries": lambda t: pa.table(
        {n: plain(c).dictionary_encode() for n, c in t.items()}
    ),
    "polars text": lambda table: pl.DataFrame({n: as_text(c) for n, c in table.items()}),
    "numpy bytes": lambda table: np.array(list(map(as_bytes, table.values())), object).T,
    # Dask turns each column of objects into text.
    "dask strings": lambda table: dd.from_pandas(numpy_backed(table), 2),
}
