"""X in any container, as one kind of table."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastml._base.input.alignment import aligned, has_plain_index
from fastml._base.input.arrays import as_array
from fastml._base.input.columns import Column
from fastml._base.input.series import library_of, read_series
from fastml._base.input.sparse import SparseRows, dense, is_sparse
from fastml._base.types import Array, Data
from fastml._errors import Col, InputError, Subject
from fastml.io import check_polars_usable

Names = tuple[Hashable, ...]


@dataclass(frozen=True)
class FileMarks:
    """How a table's file spelt its cells: its decimal mark, marks for gaps, and date format."""

    decimal: str | None = None
    missing: tuple[str, ...] = ()
    date_format: str | None = None


@dataclass(slots=True)
class Table:
    """`series(j)` gives column j in its own container. `matrix()` gives all the cells at once, if
    that is cheap and changes none of them, and otherwise None."""

    shape: tuple[int, ...]
    names: Names | None
    series: Callable[[int], Data]
    matrix: Callable[[], Array | None] = lambda: None
    # A container may have a quicker way to some of its columns.
    take_columns: Callable[[list[int]], Table] | None = None
    # Whether it is settled that the columns have no names, so that no warning is due.
    is_by_position: bool = False
    # Of the file that the table was read from, for a model to remember.
    marks: FileMarks | None = None
    sparse: SparseRows | None = None

    @classmethod
    def of_array(cls, array: Array) -> Table:
        matrix = array if array.dtype.kind in "biuf" else None
        return cls(array.shape, None, lambda j: array[:, j], lambda: matrix)

    @classmethod
    def of_sparse(cls, rows: SparseRows) -> Table:
        return cls(rows.shape, None, lambda j: rows[:, j], sparse=rows)

    @classmethod
    def by_position(cls, array: Array) -> Table:
        return replace(cls.of_array(array), is_by_position=True)

    @classmethod
    def of_series(cls, series: Mapping[Hashable, Data]) -> Table:
        lengths = {name: len(each) for name, each in series.items()}
        length = next(iter(lengths.values()), 0)
        for name, other in lengths.items():
            if other != length:
                problem = f" has {other} rows, but the first column has {length}"
                raise InputError(Col(name), " of ", Subject(), problem)
        return cls((length, len(series)), tuple(series), list(series.values()).__getitem__)

    def select(self, names: Names) -> Table:
        """The named columns, in that order."""
        if names == self.names:
            return self
        position_of = {name: j for j, name in enumerate(self.names or ())}
        # A file or a Polars frame can only spell out a name such as 0.
        found = [position_of.get(name, position_of.get(str(name))) for name in names]
        positions = [j for j in found if j is not None]
        if len(positions) < len(names):
            missing = [name for name, j in zip(names, found, strict=True) if j is None]
            more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
            listed = ", ".join(map(repr, missing[:5]))
            raise ValueError(f"X lacks columns that the model was fitted on: {listed}{more}")
        if self.take_columns:
            return self.take_columns(positions)
        return Table.of_series(dict(zip(names, map(self.series, positions), strict=True)))

    def parts(self, names: Names | None) -> list[Column | Array]:
        """Each column under these names, or else its number. A column of vectors is a matrix."""
        labels = enumerate(names or range(self.shape[1]))
        return [read_series(name, self.series(j)) for j, name in labels]


def is_frame(data: Data) -> bool:
    """Of pandas, Polars, Arrow or their like. The test imports no library."""
    return hasattr(type(data), "columns")


def as_table(X: Data, names: Names | None = None, vector_names: Names = ()) -> Table:
    """`names` are a fitted model's, which tell a pandas Series that is one row from a column.
    `vector_names` tell a dict that is one row of vectors from a dict of columns."""
    table = X if isinstance(X, Table) else _read(X, names, vector_names)
    check_shape(table.shape)
    return table


def _read(X: Data, names: Names | None, vector_names: Names) -> Table:
    if type(X) is not np.ndarray:
        if is_sparse(X):
            return _of_scipy(X)
        (X,) = aligned(X=X)
        if is_frame(X):
            return _of_frame(X)
        if isinstance(X, Mapping) and _holds_columns(X, vector_names):
            return Table.of_series(X)
        if isinstance(X, Mapping) or (names and _is_one_row(X, names)):
            return _of_records([X])
        if isinstance(X, list | tuple) and X and _is_record(X[0]):
            return _of_records(X)
        if names and isinstance(X, list) and X and set(names) <= set(getattr(X[0], "_fields", ())):
            return _of_records([row._asdict() for row in X])
    if getattr(getattr(X, "dtype", None), "names", None) and X.ndim == 1:
        return Table.of_series({name: X[name] for name in X.dtype.names})
    array = as_array(X, "X")
    if array.dtype.kind in "USm" and isinstance(X, list | tuple):
        # NumPy turns the numbers in mixed rows into text, or into durations.
        array = np.array(X, object)
    if array.dtype == object and array.ndim == 1:
        vectors = read_series(0, array)
        array = vectors if isinstance(vectors, np.ndarray) else array
    return Table.of_array(array)


def _of_scipy(X: Data) -> Table:
    check_shape(X.shape)
    rows = SparseRows.of(X)
    if not rows.is_better_dense:
        return Table.of_sparse(rows)
    # One-hot cells mostly come in 64 bits, which would be eight times the work to spread out.
    if rows.dtype.itemsize == 8:
        with np.errstate(invalid="ignore"):
            narrow = rows.data.astype(np.uint8)
        rows = rows.with_values(narrow) if np.array_equal(narrow, rows.data) else rows
    return Table.of_array(dense(rows))


def _of_frame(X: Data) -> Table:
    match library_of(X):
        case "polars" if hasattr(X, "height"):
            return _of_polars(X)
        case "pyarrow":
            return _of_arrow(X)
        case _ if hasattr(X, "iloc"):  # pandas, or a library with its interface
            return _of_pandas(X)
    raise TypeError(
        f"X is a {type(X).__name__}, which is lazy or unknown: collect it into a pandas, Polars or "
        "Arrow frame first"
    )


def _of_pandas(frame: Any) -> Table:
    def matrix() -> Array | None:
        dtype, *others = set(frame.dtypes.to_numpy())
        is_plain = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
        return frame.to_numpy() if is_plain and not others else None

    names = _distinct(frame.columns.tolist())
    return Table(
        frame.shape,
        names,
        lambda j: frame[names[j]] if frame.columns.nlevels == 1 else frame.iloc[:, j],
        matrix,
        lambda positions: _of_pandas(frame.iloc[:, positions]),
    )


def _of_polars(frame: Any) -> Table:
    def matrix() -> Array | None:
        types = {kind.__name__ for kind in set(map(type, frame.dtypes))}
        if types <= {"Float64", "Int32"} or types == {"Float32"}:
            return frame.to_numpy()  # type: ignore[no-any-return]
        # Making room for NaN would round large integers.
        is_whole = len(types) == 1 and re.fullmatch(r"U?Int\d\d?", types.pop())
        return frame.to_numpy() if is_whole and not any(frame.null_count().row(0)) else None

    check_polars_usable()
    return Table(
        frame.shape,
        tuple(frame.columns),
        frame.to_series,
        matrix,
        lambda positions: _of_polars(frame[:, positions]),
    )


def _of_arrow(table: Any) -> Table:
    def matrix() -> Array | None:
        dtype, *others = set(table.schema.types)
        if others or not re.fullmatch(r"float|double|u?int\d+", str(dtype)):
            return None
        columns = table.columns
        if str(dtype) not in ("float", "double") and any(each.null_count for each in columns):
            return None
        return np.array([each.to_numpy(zero_copy_only=False) for each in columns]).T

    return Table(table.shape, _distinct(table.schema.names), table.column, matrix)


def _distinct(names: list[Hashable]) -> Names:
    if len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise InputError(Subject(), " has more than one ", Col(repeated))
    return tuple(names)


def _holds_columns(X: Mapping[Hashable, Any], vector_names: Names) -> bool:
    return all(
        hasattr(cells, "__len__")
        and not isinstance(cells, str | bytes)
        and (name not in vector_names or hasattr(next(iter(cells), None), "__len__"))
        for name, cells in X.items()
    )


def _is_record(row: Any) -> bool:
    """A dict, or a pandas Series whose index names its cells."""
    is_series = hasattr(row, "iloc") and row.ndim == 1
    return isinstance(row, Mapping) or (is_series and not has_plain_index(row))


def _is_one_row(X: Data, names: Names) -> bool:
    """A pandas Series with all the names. If those are 0, 1, 2..., it must have no others."""
    if not (hasattr(X, "iloc") and all(name in X.index for name in names)):
        return False
    return len(X) == len(names) or not has_plain_index(X)


def _of_records(rows: Sequence[Any]) -> Table:
    """A cell is missing where a row lacks its name."""
    if len(rows) > 1 and not all(map(_is_record, rows)):
        raise ValueError("X mixes rows that name their cells with rows that do not")
    records = [
        row if isinstance(row, Mapping) else dict(zip(row.index, row.to_numpy(), strict=True))
        for row in rows
    ]
    names = dict.fromkeys(name for record in records for name in record)
    return Table.of_series({name: [record.get(name) for record in records] for name in names})


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) == 2 and 0 not in shape:
        return
    if 0 in shape:
        lacking = "sample" if shape[0] == 0 else "feature"
        raise ValueError(
            f"X is empty: it has 0 {lacking}(s) (shape={shape}) while a minimum of 1 is required."
        )
    advice = (
        ". Reshape your data with X.reshape(-1, 1) if it is one column, "
        "or X.reshape(1, -1) if it is one row"
    )
    raise ValueError(
        f"X must be a 2-D array of rows and columns, but is {len(shape)}-D"
        + (advice if len(shape) == 1 else "")
    )
