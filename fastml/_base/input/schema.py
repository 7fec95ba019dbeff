"""What `fit` learns about the columns of X, so that later input is read in the same way."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from fastml._base.input.arrays import as_real
from fastml._base.input.categories import Categories, Coded, is_gap
from fastml._base.input.columns import Columns, as_table
from fastml._base.input.frames import Frame
from fastml._base.input.mixed import MixedColumns, keeping_types, plain_matrix
from fastml._base.input.numbers import (
    KINDS_IN_FILES,
    choose_origin,
    kernel_dtype,
    kind_of,
    measure_from,
    needs_origin,
)
from fastml._base.persistence.fields import State, require
from fastml._base.types import Array, Data

# A matrix, or an array for each column.
Cells = Array | list[Array]


@dataclass
class Schema(Columns):
    """Its matrices are ready for the kernels, which check the values as they read them."""

    # By column number: those that hold dates or durations, and those measured from an origin.
    time_kinds: dict[int, str] = field(default_factory=dict)
    origins: dict[int, int] = field(default_factory=dict)

    @classmethod
    def learn(cls, X: Data, may_shift: bool = True) -> tuple["Schema", Array]:
        """`may_shift` lets a column be measured from an origin near its values."""
        table = as_table(X)
        schema = cls(table.shape[1], getattr(table, "names", None))
        return schema, schema._learn_cells(_cells_of(table), may_shift)

    def encode(self, X: Data, estimator_name: str) -> Array:
        if self.fits_as_it_is(X) and not (self.origins or self.time_kinds):
            return X  # type: ignore[no-any-return]
        return self._encode_cells(_cells_of(self.match(X, estimator_name)))

    def extended(self, X: Data, estimator_name: str) -> tuple["Schema", Array]:
        """`encode` for more rows to fit, with the schema that knows them too."""
        return self, self.encode(X, estimator_name)

    def in_files(self, j: int) -> str | Categories:
        is_plain = j not in self.time_kinds and j not in self.origins
        return "number" if is_plain else KINDS_IN_FILES[self.time_kinds.get(j, "")]

    def state(self) -> State:
        return super().state() | {"time_kinds": self.time_kinds, "origins": self.origins}

    @classmethod
    def restored(cls, state: State) -> Self:
        schema = cls(*cls._restored_shape(state))
        schema.time_kinds, schema.origins = dict(state["time_kinds"]), dict(state["origins"])
        schema._check_positions(schema.time_kinds | schema.origins)
        require(set(schema.time_kinds.values()) <= {"M", "m"}, "kinds of columns")
        require(
            all(type(each) is int and abs(each) <= 2**64 for each in schema.origins.values()),
            "origins",
        )
        return schema

    def _check_positions(self, positions: Iterable[Any]) -> None:
        require(all(type(j) is int and 0 <= j < self.width for j in positions), "columns")

    def _learn_cells(self, cells: Cells, may_shift: bool) -> Array:
        cells = self._as_real(cells)
        if may_shift and (isinstance(cells, list) or needs_origin(cells)):
            columns = enumerate(_columns_of(cells))
            self.origins = {
                j: choose_origin(column) for j, column in columns if needs_origin(column)
            }
        self.time_kinds = _time_kinds(cells)
        return self._as_matrix(cells)

    def _encode_cells(self, cells: Cells) -> Array:
        cells = self._as_real(cells)
        self._check_kinds(_time_kinds(cells))
        return self._as_matrix(cells)

    def _as_real(self, cells: Cells) -> Cells:
        if isinstance(cells, list) or kind_of(cells):
            return [self._column_as_real(column, j) for j, column in enumerate(_columns_of(cells))]
        return as_real(cells, "X", lambda index: self._place(*index))

    def _column_as_real(self, column: Array, j: int) -> Array:
        if kind_of(column):
            return column
        return as_real(column, "X", lambda index: self._place(index[0], j))

    def _check_kinds(self, time_kinds: dict[int, str]) -> None:
        for j in sorted(time_kinds | self.time_kinds):
            self._check_kind(j, time_kinds.get(j, ""), self.time_kinds.get(j, ""))

    def _as_matrix(self, cells: Cells) -> Array:
        if isinstance(cells, np.ndarray) and not self.origins:
            matrix = cells.view(np.uint8) if cells.dtype == bool else cells
            return matrix.astype(kernel_dtype(matrix.dtype), copy=not matrix.flags.aligned)
        columns = [
            measure_from(self.origins.get(j, 0), column)
            for j, column in enumerate(_columns_of(cells))
        ]
        dtype = np.result_type(*{kernel_dtype(column.dtype) for column in columns})
        return np.array(columns, dtype).T


@dataclass
class MixedSchema(Schema, MixedColumns):
    """It also takes columns of categories, as their codes."""

    categories: dict[int, Categories] = field(default_factory=dict)

    @classmethod
    def learn_mixed(
        cls, X: Data, categorical_features: Any, takes_gaps: bool
    ) -> tuple["MixedSchema", Array]:
        table = keeping_types(X, as_table(X))
        schema = cls(table.shape[1], getattr(table, "names", None), takes_gaps)
        chosen = schema._positions(categorical_features)
        cells: Cells | None = None if chosen else plain_matrix(table)
        if cells is None:
            columns = [schema._read(table, j, j in chosen or None) for j in range(schema.width)]
            schema.categories = {
                j: Categories(str(j), column.values)
                for j, column in enumerate(columns)
                if isinstance(column, Coded)
            }
            cells = schema._with_codes(columns)
        return schema, schema._learn_cells(cells, may_shift=True)

    def encode(self, X: Data, estimator_name: str) -> Array:
        return self._encode_cells(self._with_codes(self._columns(X, estimator_name)))

    def extended(self, X: Data, estimator_name: str) -> tuple["MixedSchema", Array]:
        columns, categories = self._columns(X, estimator_name), dict(self.categories)
        for j, column in enumerate(columns if categories else ()):
            if isinstance(column, Coded):
                categories[j] = categories[j].including(column.values)
        schema = replace(self, categories=categories)
        return schema, schema._encode_cells(schema._with_codes(columns))

    def joined(self, other: "MixedSchema") -> "MixedSchema":
        """With the categories of both."""
        return replace(
            self,
            categories={
                j: each.including(other.categories[j].values) for j, each in self.categories.items()
            },
        )

    def in_files(self, j: int) -> str | Categories:
        return self.categories.get(j) or super().in_files(j)

    def state(self) -> State:
        return super().state() | {
            "categories": {j: each.values for j, each in self.categories.items()}
        }

    @classmethod
    def restored(cls, state: State) -> Self:
        schema = super().restored(state)
        schema.categories = {
            j: Categories.restored(str(j), values) for j, values in state["categories"].items()
        }
        schema._check_positions(schema.categories)
        return schema

    def _columns(self, X: Data, estimator_name: str) -> Array | list[Array | Coded]:
        table = keeping_types(X, self.match(X, estimator_name))
        if not (self.categories or self.time_kinds) and (matrix := plain_matrix(table)) is not None:
            return matrix
        return [self._read(table, j, j in self.categories) for j in range(self.width)]

    def _with_codes(self, columns: Array | list[Array | Coded]) -> Cells:
        if not isinstance(columns, list):
            return columns
        cells = []
        for j, column in enumerate(columns):
            if isinstance(column, Coded):
                column = self.categories[j].encode(column)
            elif j in self.time_kinds and is_gap(column).all():
                column = np.full(len(column), "NaT", f"{self.time_kinds[j]}8[s]")
            cells.append(column)
        return cells


def _cells_of(table: Frame | Array) -> Cells:
    return table if isinstance(table, np.ndarray) else table.cells()


def _columns_of(cells: Cells) -> list[Array]:
    return cells if isinstance(cells, list) else list(cells.T)


def _time_kinds(cells: Cells) -> dict[int, str]:
    if not isinstance(cells, list):
        return {}
    return {j: kind for j, column in enumerate(cells) if (kind := kind_of(column))}
