"""Which kind of feature each column is, and reading any table into one matrix by that."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.arrays import as_real, check_usable
from fastml._base.categories import Coded, is_missing
from fastml._base.columns import Columns, as_table
from fastml._base.frames import Frame
from fastml._base.numbers import kernel_dtype, kind_of, needs_origin
from fastml._base.parameters import is_integer
from fastml._base.types import Array, Data
from fastml.tree._features import Categories, Feature, Levels, Numbers, is_gap


@dataclass
class TreeSchema(Columns):
    features: list[Feature] = field(default_factory=list)

    @cached_property
    def are_all_numbers(self) -> bool:
        return all(isinstance(feature, Numbers) for feature in self.features)

    @classmethod
    def learn(cls, X: Data, categorical_features: Any) -> tuple["TreeSchema", Array]:
        """`categorical_features` is None, "all", a mask, or column names or numbers."""
        table = _keeping_types(X, as_table(X))
        schema = cls(table.shape[1], getattr(table, "names", None))
        names = [str(name) for name in schema.names or map("x{}".format, range(schema.width))]
        categorical = schema._positions(categorical_features)
        matrix = None if categorical else _plain_matrix(table)
        if matrix is not None and not needs_origin(matrix):
            schema.features = [Numbers(name) for name in names]
            return schema, _for_kernels(matrix)

        columns = [schema._read(table, j, j in categorical or None) for j in range(schema.width)]
        schema.features = list(map(_feature_for, names, columns))
        return schema, schema._join(columns)

    def encode(self, X: Data, estimator_name: str) -> Array:
        table = _keeping_types(X, self.match(X, estimator_name))
        matrix = _plain_matrix(table) if self.are_all_numbers else None
        if matrix is None:
            kinds = enumerate(isinstance(feature, Categories) for feature in self.features)
            matrix = self._join([self._read(table, j, is_coded) for j, is_coded in kinds])
        if matrix.dtype.kind == "f" and np.isinf(matrix).any():
            self.check_values(matrix)
        return _for_kernels(matrix)

    def check_values(self, matrix: Array) -> None:
        check_usable(np.where(np.isnan(matrix), 0, matrix), "X", lambda at: self._place(*at))

    def n_categories(self) -> Array:
        counts = [max(len(f.values), 1) if isinstance(f, Categories) else 0 for f in self.features]
        return np.array(counts, np.int32)

    def _positions(self, chosen: Any) -> set[int]:
        if chosen is None or isinstance(chosen, str):
            chosen = [] if chosen is None else [True] * self.width if chosen == "all" else [chosen]
        if len(chosen) == self.width and all(isinstance(each, bool | np.bool) for each in chosen):
            return set(np.flatnonzero(chosen).tolist())
        position_of = {name: j for j, name in enumerate(self.names or ())}
        for each in chosen:
            if each not in position_of and not (is_integer(each) and 0 <= each < self.width):
                raise ValueError(f"categorical_features has {each!r}, which is not a column of X")
        return {position_of.get(each, each) for each in chosen}

    def _read(self, table: Frame | Array, j: int, is_coded: bool | None) -> Array | Coded:
        """With `is_coded=None`, text makes a column categorical."""
        column = table.column(table.names[j]) if isinstance(table, Frame) else table[:, j]
        if isinstance(column, Coded):
            if is_coded is not False:
                return column
            column = column.decode()
        if column.dtype.kind not in "OUST":
            column = column if kind_of(column) else as_real(column, "X", str)
            return Coded.of(column) if is_coded else column
        cells = column.tolist()
        if is_coded or (is_coded is None and any(isinstance(c, str | bytes) for c in cells)):
            try:
                return Coded.of(column)
            except TypeError as error:
                raise TypeError(
                    f"{self._column(j)} of X: each argument must be a string or a number ({error})"
                ) from None
        column = np.array([None if is_missing(cell) else cell for cell in cells], object)
        known = column[~is_gap(column)]
        if all(map(is_integer, known)) and any(abs(cell) > 2**53 for cell in known):
            return column
        return as_real(column, "X", lambda at: self._place(at[0], j))

    def _join(self, columns: list[Array | Coded]) -> Array:
        encoded = []
        for j, (feature, column) in enumerate(zip(self.features, columns, strict=True)):
            if isinstance(column, Coded):
                assert isinstance(feature, Categories)
                encoded.append(feature.encode(column))
                continue
            kind = kind_of(feature.levels) if isinstance(feature, Levels) else ""
            if kind_of(column) != kind and is_gap(column).all():
                encoded.append(np.full(len(column), np.nan))
                continue
            self._check_kind(j, kind_of(column), kind)
            if isinstance(feature, Levels):
                encoded.append(feature.encode(column))
            else:
                encoded.append(column.astype(float) if column.dtype == object else column)
        is_float32 = all(column.dtype == np.float32 for column in encoded)
        return np.array(encoded, np.float32 if is_float32 else np.float64).T


def _feature_for(name: str, column: Array | Coded) -> Feature:
    if isinstance(column, Coded):
        return Categories(name, column.values)
    if column.dtype == object or kind_of(column) or needs_origin(column):
        levels = np.unique(column[~is_gap(column)])
        return Levels(name, levels, np.arange(len(levels), dtype=float))
    return Numbers(name)


def _keeping_types(X: Data, table: Frame | Array) -> Frame | Array:
    """NumPy turns the numbers in a list of mixed rows into text."""
    is_text = (
        isinstance(X, list | tuple) and isinstance(table, np.ndarray) and table.dtype.kind == "U"
    )
    return np.array(X, dtype=object) if is_text else table


def _plain_matrix(table: Frame | Array) -> Array | None:
    matrix = table.matrix() if isinstance(table, Frame) else table
    if matrix is None or matrix.dtype.kind not in "biuf":
        return None
    is_rounded = (
        isinstance(table, Frame) and matrix.dtype.kind == "f" and table.has_gaps_in_integers()
    )
    return None if is_rounded else matrix


def _for_kernels(matrix: Array) -> Array:
    # Integers become float64 so that their thresholds are the same in every width.
    dtype = np.float64 if matrix.dtype.kind == "i" else kernel_dtype(matrix.dtype)
    return matrix.astype(dtype, copy=not matrix.flags.aligned)
