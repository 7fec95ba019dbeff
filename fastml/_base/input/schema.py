"""What `fit` learns about the columns of X, so that later input is read in the same way."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import starmap
from typing import Any

import numpy as np

from fastml._base.errors import warn
from fastml._base.input.arrays import check_usable
from fastml._base.input.categorical_features import with_categories
from fastml._base.input.columns import Coded, Column, Numbers, Times
from fastml._base.input.encoders import Categorical, Encoder, Numeric
from fastml._base.input.numbers import are_large_integers, for_kernels, kernel_dtype
from fastml._base.input.series import read_series
from fastml._base.input.sparse import SparseRows
from fastml._base.input.tables import FileMarks, Names, Table, as_table
from fastml._base.types import Array, Cells, Data
from fastml._errors import Col, InputError, Row, Subject

# A learner's choice of encoder for a column.
type Pick = Callable[[Column], Encoder]

_KERNEL_DTYPES: frozenset[np.dtype[Any]] = frozenset(map(np.dtype, ["uint8", "float32", "float64"]))


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns that a model was fitted on: their names, and an encoder for each.

    It turns X, in any container, into one matrix for the kernels, which check the values as they
    read them. Learners differ only in which encoders they pick.
    """

    encoders: tuple[Encoder, ...]
    # Of the table's columns, if they had names. A column of vectors has an encoder for each place.
    names: Names | None = None
    vector_lengths: Mapping[Hashable, int] = field(default_factory=dict)
    # The estimator, as errors and warnings call it.
    owner: str = "fastml"
    # Of the file that was fitted, so that later files are read as it was.
    marks: FileMarks | None = None
    # For each encoder, what text does not show of its column: "float32", "float16", a type such as
    # "period[Q-DEC]", or "". It is empty if no column has such a type.
    source_types: tuple[str, ...] = ()

    @classmethod
    def learn(
        cls,
        table: Table,
        pick: Pick,
        owner: str,
        categorical_features: Any = None,
        rows: Array | None = None,
        keeps_float16: bool = False,
    ) -> tuple[Schema, Cells]:
        """The schema, and the table encoded by it.

        `categorical_features` is None, "all", a mask, or column names or numbers. With `rows`, only
        those are learnt from and encoded.
        """
        if (sparse := table.sparse) is not None:
            sparse = sparse if rows is None else sparse[rows]
            return _learn_sparse(sparse, pick, owner, categorical_features)
        parts = _parts(table, table.names, by_column=categorical_features is not None)
        lengths = _vector_lengths(parts, table.names)
        if isinstance(parts, np.ndarray) or (len(parts) == 1 and _is_plain_matrix(parts[0])):
            matrix = parts if isinstance(parts, np.ndarray) else np.asarray(parts[0])
            if not are_large_integers(matrix) and categorical_features is None:
                encoder, width = pick(Numbers(0, matrix[:1, 0])), matrix.shape[1]
                schema = _uniform_schema(encoder, width, owner, matrix.dtype)
                if table.names is not None:
                    types = schema.source_types
                    schema = cls(schema.encoders, table.names, lengths, owner, table.marks, types)
                return schema, for_kernels(matrix if rows is None else matrix[rows], keeps_float16)

        columns = _columns(parts, table.names)
        types = tuple(map(_source_type, columns))
        columns = with_categories(columns, categorical_features)
        if rows is not None:
            columns = [column.take(rows) for column in columns]
        encoders = tuple(map(pick, columns))
        schema = cls(
            encoders, table.names, lengths, owner, table.marks, types if any(types) else ()
        )
        return schema, schema._encode_columns(columns)

    @property
    def width(self) -> int:
        return len(self.encoders)

    @cached_property
    def labels(self) -> Names:
        """Each encoder's column, by name or else by number."""
        if self.names is None:
            return tuple(range(self.width))
        return tuple(
            label
            for name in self.names
            for label in (
                _element_names(name, self.vector_lengths[name])
                if name in self.vector_lengths
                else [name]
            )
        )

    @cached_property
    def distinct_encoders(self) -> tuple[Encoder, ...]:
        first = self.encoders[0]
        is_uniform = self.encoders.count(first) == self.width
        return (first,) if is_uniform else tuple(dict.fromkeys(self.encoders))

    @cached_property
    def categorical_columns(self) -> list[int]:
        if not any(isinstance(encoder, Categorical) for encoder in self.distinct_encoders):
            return []
        return [j for j, encoder in enumerate(self.encoders) if isinstance(encoder, Categorical)]

    @cached_property
    def has_text_names(self) -> bool:
        return self.names is not None and all(isinstance(name, str) for name in self.names)

    def is_ready(self, X: Data) -> bool:
        """Whether X needs no encoding. The commonest input does not, which keeps one row quick."""
        if type(X) is not np.ndarray or X.dtype not in self._ready_dtypes:
            return False
        return X.shape[1:] == (len(self.encoders),) and len(X) > 0 and X.flags.aligned

    def encode(self, X: Data) -> Cells:
        """X in uint8, float32 or float64."""
        if (
            type(X) is list
            and X
            and type(X[0]) is list
            and self._ready_dtypes
            and self.names is None
        ):
            # These columns have no digits to lose, so a list of numbers needs no closer look.
            with suppress(ValueError):
                X = array if (array := np.array(X)).dtype.kind in "biuf" else X
        if self.is_ready(X):
            if self.names:
                self._warn_of_lost_names()
            return X
        table = self.match(X)
        if table.sparse is not None:
            return self._encode_sparse(table.sparse)
        parts = self._read(table)
        if isinstance(parts, list):
            return self._encode_columns(parts)
        if parts.dtype not in self._ready_dtypes:
            parts = self.encoders[0].encode(Numbers(0, parts))
        return for_kernels(parts)

    def extended(self, X: Data) -> tuple[Schema, Cells]:
        """`encode` for more rows to fit, with the schema that knows their categories too."""
        if not self.categorical_columns:
            return self, self.encode(X)
        encoders, cells = list(self.encoders), []
        for j, (encoder, column) in enumerate(zip(self.encoders, self.columns(X), strict=True)):
            if isinstance(encoder, Categorical):
                encoders[j], encoded = encoder.including(column)
            else:
                encoded = encoder.encode(column)
            cells.append(encoded)
        return self.with_encoders(encoders), _joined(cells)

    def match(self, X: Data) -> Table:
        """X with these columns in this order: by name if both have names, else by position."""
        table = as_table(X, self.names, tuple(self.vector_lengths))
        if table.names is not None and self.names is not None:
            return table.select(self.names)
        if self.names is None or table.is_by_position:
            return table
        self._warn_of_lost_names()
        return replace(table, is_by_position=True)

    def columns(self, X: Data) -> list[Column]:
        """The column of X for each encoder."""
        parts = self._read(self.match(X))
        return parts if isinstance(parts, list) else _matrix_columns(parts, self.labels)

    def encoders_by_column(self) -> list[Encoder | None]:
        """For each of the table's columns. A column of vectors has None."""
        if not self.vector_lengths:
            return list(self.encoders)
        encoder_of = dict(zip(self.labels, self.encoders, strict=True))
        return [encoder_of.get(name) for name in self.names or ()]

    def with_encoders(self, encoders: Iterable[Encoder]) -> Schema:
        return replace(self, encoders=tuple(encoders))

    def check_values(self, matrix: Cells, allow_nan: bool) -> None:
        """Raise an error that names the first cell which the kernels refuse."""
        check_usable(matrix, "X", lambda at: (Row(at[0]), ", ", Col(self.labels[at[1]])), allow_nan)

    @cached_property
    def _takes_matrices(self) -> bool:
        """Whether the first encoder reads every column as its own would."""
        settings = {
            (each.origin, each.float_type) if isinstance(each, Numeric) else None
            for each in self.distinct_encoders
        }
        return len(settings) == 1 and None not in settings

    @cached_property
    def _ready_dtypes(self) -> frozenset[np.dtype[Any]]:
        """Those that encoding would leave as they are."""
        first = self.encoders[0]
        if not (self._takes_matrices and isinstance(first, Numeric)) or first.origin:
            return frozenset()
        return _KERNEL_DTYPES & {np.dtype(first.float_type)} if first.float_type else _KERNEL_DTYPES

    def _read(self, table: Table) -> Array | list[Column]:
        # A file or a Polars frame spells the names out, but errors should give the fitted ones.
        is_by_name = self.names is not None and table.shape[1] == len(self.names)
        names = self.names if is_by_name else table.names
        parts = _parts(table, names, by_column=False)
        if isinstance(parts, list) and len(parts) == 1 and _is_plain_matrix(parts[0]):
            parts = np.asarray(parts[0])
        if isinstance(parts, np.ndarray):
            self._check_width(parts.shape[1])
            return parts if self._takes_matrices else _matrix_columns(parts, self.labels)
        if is_by_name:
            self._check_vector_lengths(_vector_lengths(parts, names))
        columns = _columns(parts, names)
        self._check_width(len(columns))
        return columns

    def _warn_of_lost_names(self) -> None:
        # A matrix can stand for a lone column of vectors in only one way.
        if self.has_text_names and not (self.vector_lengths and len(self.names or ()) == 1):
            warn(
                f"X does not have valid feature names, but {self.owner} was fitted with "
                "feature names"
            )

    def _check_width(self, width: int) -> None:
        if width != self.width:
            vectors = "".join(
                f"; column {name!r} had vectors of length {length} in fit"
                for name, length in self.vector_lengths.items()
            )
            raise ValueError(
                f"X has {width} features, but {self.owner} is expecting {self.width} features as "
                f"input{vectors}"
            )

    def _check_vector_lengths(self, lengths: Mapping[Hashable, int]) -> None:
        for name in {**self.vector_lengths, **lengths}:
            found, fitted = (
                f"vectors of length {each[name]}" if name in each else "single values"
                for each in (lengths, self.vector_lengths)
            )
            if found != fitted:
                problem = f" holds {found}, but held {fitted} in fit"
                raise InputError(Col(name), " of ", Subject(), problem)

    def _encode_sparse(self, rows: SparseRows) -> SparseRows:
        self._check_width(rows.width)
        first = self.encoders[0]
        if self._takes_matrices and isinstance(first, Numeric) and not first.origin:
            return rows.with_values(for_kernels(first.encode(Numbers(0, rows.data))))
        columns = map(Numbers, self.labels, rows.stored_by_column(), strict=True)
        return rows.with_columns(list(map(_encode_stored, self.encoders, columns, strict=True)))

    def _encode_columns(self, columns: list[Column]) -> Array:
        pairs = zip(self.encoders, columns, strict=True)
        return _joined([encoder.encode(column) for encoder, column in pairs])


def _learn_sparse(
    rows: SparseRows, pick: Pick, owner: str, categorical_features: Any
) -> tuple[Schema, SparseRows]:
    if categorical_features is None and not are_large_integers(rows.data):
        encoder = pick(Numbers(0, np.zeros(1, rows.dtype)))
        schema = _uniform_schema.__wrapped__(encoder, rows.width, owner, rows.dtype)
    else:
        columns: list[Column] = list(starmap(Numbers, enumerate(rows.stored_by_column())))
        encoders = map(pick, with_categories(columns, categorical_features))
        schema = Schema(tuple(encoders), owner=owner)
    return schema, schema._encode_sparse(rows)


def _encode_stored(encoder: Encoder, column: Numbers) -> Array:
    # A tree forgets the categories of a column that it never tests. Their zeros stay unstored.
    if isinstance(encoder, Categorical) and not len(encoder.vocabulary):
        return np.zeros(len(column.values), np.uint8)
    return for_kernels(encoder.encode(column))


@lru_cache(16)
def _uniform_schema(encoder: Encoder, width: int, owner: str, dtype: np.dtype[Any]) -> Schema:
    """Models share it, since making one and its cached properties takes a tenth of a small fit."""
    kind = _source_type(Numbers(0, np.empty(0, dtype)))
    return Schema((encoder,) * width, owner=owner, source_types=(kind,) * width if kind else ())


def _source_type(column: Column) -> str:
    times = column.times if isinstance(column, Coded) else column
    if isinstance(times, Times):
        return f"period[{times.frequency}]" if times.frequency else ""
    float_type = None if isinstance(column, Times) else column.float_type
    return float_type if float_type in ("float16", "float32") else ""


def _parts(table: Table, names: Names | None, by_column: bool) -> Array | list[Column | Array]:
    """One matrix of numbers if the table has that, or else each column."""
    matrix = None if by_column else table.matrix()
    return table.parts(names) if matrix is None else matrix


def _is_plain_matrix(part: Column | Array) -> bool:
    return isinstance(part, np.ndarray) and part.ndim == 2 and part.dtype.kind in "biuf"


def _vector_lengths(parts: Array | list[Column | Array], names: Names | None) -> dict[Any, int]:
    if names is None or isinstance(parts, np.ndarray):
        return {}
    pairs = zip(names, parts, strict=True)
    return {name: part.shape[1] for name, part in pairs if isinstance(part, np.ndarray)}


def _element_names(name: Hashable, length: int) -> list[str]:
    return [f"{name}[{i}]" for i in range(length)]


def _columns(parts: Array | list[Column | Array], names: Names | None) -> list[Column]:
    """With a column for each place of a vector."""
    if isinstance(parts, np.ndarray):
        return _matrix_columns(parts, names or range(parts.shape[1]))
    columns: list[Column] = []
    for name, part in zip(names or range(len(parts)), parts, strict=True):
        if not isinstance(part, np.ndarray):
            columns.append(part)
        elif part.ndim == 2 and part.shape[1]:
            columns += _matrix_columns(part, _element_names(name, part.shape[1]))
        else:
            problem = f" holds arrays of shape {part.shape[1:]}, but only vectors are supported"
            raise InputError(Col(name), " of ", Subject(), problem)
    return columns


def _matrix_columns(matrix: Array, labels: Iterable[Hashable]) -> list[Column]:
    parts = [read_series(label, cells) for label, cells in zip(labels, matrix.T, strict=True)]
    return _columns(parts, None)


def _joined(cells: list[Array]) -> Array:
    dtype = np.result_type(*{kernel_dtype(column.dtype) for column in cells})
    return np.array(cells, dtype).T
