"""A file as the columns, labels and weights that `fastml fit` learns from."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from fastml._base.errors import warn
from fastml._base.input.tables import FileMarks, Table, as_table
from fastml._base.types import Array
from fastml.io import Location
from fastml.io.tables import Dialect, TableError, find_columns, naming, read_whole


@dataclass(frozen=True)
class TrainingTable:
    X: pl.DataFrame
    y: pl.Series
    weights: Array | None  # ARFF's instance weights
    # Where a row is in the file, such as "line 12".
    place: Callable[[int], str]
    marks: FileMarks

    def for_fit(self, X: pl.DataFrame) -> Table:
        """Some of the columns, in a form from which a model learns the file's marks too."""
        return replace(as_table(X), marks=self.marks)


def read_training_table(
    path: Location,
    target: str,
    text: Collection[str],
    drop: Collection[str],
    dialect_options: Mapping[str, Any],
) -> TrainingTable:
    """Rows without any value are skipped, and so are the columns that only label the rows."""
    dialect = Dialect(**dialect_options)
    table = read_whole(path, dialect, text, drop, skips_gaps=True)
    with naming(path):
        (target,) = find_columns(table.frame.columns, [target])
        if table.frame.is_empty():
            raise TableError("there are no rows")
    features = []
    for column in table.frame:
        if column.name == target:
            continue
        if column.name in table.index:
            warn(f"column {column.name!r} is the table's index, so it is left out")
        else:
            features.append(column)
    weights = None if table.weights is None else table.weights.to_numpy()
    marks = FileMarks(table.converter.decimal, tuple(dialect.missing), table.converter.dates.format)
    return TrainingTable(pl.DataFrame(features), table.frame[target], weights, table.place, marks)
