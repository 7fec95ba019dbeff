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
            if column.has_nulls():
                raise TableError(
                    f"{table.place(column.is_null().arg_true()[0])} has no {column.name!r}"
                )
        if labels.dtype.is_float() and (is_fraction := labels != labels.round()).any():
            raise table.cell_error(is_fraction, last, "is no label")
    return pl.DataFrame(numbers).cast(pl.Float64).to_numpy(
        order="c", writable=True
    ), labels.to_list()
