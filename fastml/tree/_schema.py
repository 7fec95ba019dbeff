"""Which kind of feature each column is, and reading any table into one matrix by that."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.input.categories import Categories, Coded, is_gap
from fastml._base.input.columns import as_table
from fastml._base.input.mixed import MixedColumns, keeping_types, plain_matrix
from fastml._base.input.numbers import KINDS_IN_FILES, kernel_dtype, kind_of, needs_origin
from fastml._base.types import Array, Data
from fastml.tree._features import Feature, Levels, Numbers


@dataclass
class TreeSchema(MixedColumns):
    features: list[Feature] = field(default_factory=list)
    takes_gaps: bool = True

    @cached_property
    def are_all_numbers(self) -> bool:
        return all(isinstance(feature, Numbers) for feature in self.features)

    @classmethod
    def learn(cls, X: Data, categorical_features: Any) -> tuple["TreeSchema", Array]:
        """`categorical_features` is None, "all", a mask, or column names or numbers."""
        table = keeping_types(X, as_table(X))
        schema = cls(table.shape[1], getattr(table, "names", None))
        names = [str(name) for name in schema.names or map("x{}".format, range(schema.width))]
        categorical = schema._positions(categorical_features)
        matrix = None if categorical else plain_matrix(table)
        if matrix is not None and not needs_origin(matrix):
            schema.features = [Numbers(name) for name in names]
            return schema, _for_kernels(matrix)

        columns = [schema._read(table, j, j in categorical or None) for j in range(schema.width)]
        schema.features = list(map(_feature_for, names, columns))
        return schema, schema._join(columns)

    def encode(self, X: Data, estimator_name: str) -> Array:
        table = keeping_types(X, self.match(X, estimator_name))
        matrix = plain_matrix(table) if self.are_all_numbers else None
        if matrix is None:
            kinds = enumerate(isinstance(feature, Categories) for feature in self.features)
            matrix = self._join([self._read(table, j, is_coded) for j, is_coded in kinds])
        if matrix.dtype.kind == "f" and np.isinf(matrix).any():
            self.check_values(matrix)
        return _for_kernels(matrix)

    def in_files(self, j: int) -> str | Categories:
        feature = self.features[j]
        if isinstance(feature, Levels):
            return KINDS_IN_FILES[kind_of(feature.levels)]
        return feature if isinstance(feature, Categories) else "number"

    def n_categories(self) -> Array:
        counts = [max(len(f.values), 1) if isinstance(f, Categories) else 0 for f in self.features]
        return np.array(counts, np.int32)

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


def _for_kernels(matrix: Array) -> Array:
    # Integers become float64 so that their thresholds are the same in every width.
    dtype = np.float64 if matrix.dtype.kind == "i" else kernel_dtype(matrix.dtype)
    return matrix.astype(dtype, copy=not matrix.flags.aligned)
