"""Tables of numbers with a label in the last column."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fastml.io._text import Location
from fastml.io.tables._reading import naming, read_whole
from fastml.io.tables._source import Dialect, TableError


def read_labelled(
    path: Location, text_columns: Any = (), **dialect: Any
) -> tuple[NDArray[np.float64], list[Any]]:
    table = read_whole(path, Dialect(**dialect), text_columns)
    with naming(path):
        if table.frame.width < 2 or table.frame.is_empty():
            raise TableError("no line holds numbers followed by a label")
        *names, last = table.frame.columns
        numbers = [table.converter.convert(table, name, "number") for name in names]
        labels = table.frame[last]
        for column in (*numbers, labels):
            if len(gaps := column.is_null().arg_true()):
                raise TableError(f"{table.place(gaps[0])} has no {column.name!r}")
        if labels.dtype.is_float():
            table.refuse(labels != labels.round(), last, "is no label")
    matrix = pl.DataFrame(numbers).cast(pl.Float64).to_numpy(order="c", writable=True)
    return matrix, labels.to_list()
