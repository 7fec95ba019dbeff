"""pandas, Polars and Arrow frames, read through narwhals."""

import datetime
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.input.categories import MISSING, Coded
from fastml._base.types import Array, Data

_WITHIN_FLOAT64 = {"Float64", "Int32"}


def may_be_frame(data: Data) -> bool:
    """It imports nothing."""
    return hasattr(type(data), "columns")


def as_frame(data: Data) -> "Frame | None":
    if not may_be_frame(data):
        return None
    import narwhals.stable.v2 as nw

    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("X is a lazy frame: collect or compute it first")
    return Frame(frame) if isinstance(frame, nw.DataFrame) else None


class Frame:
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.names: tuple[Hashable, ...] = tuple(frame.columns)
        self.shape: tuple[int, int] = frame.shape

    def select(self, names: Sequence[Hashable]) -> "Frame":
        """The named columns, in that order."""
        if names == self.names:
            return self
        positions = {name: i for i, name in enumerate(self.names)}
        # A file or a Polars frame can only spell out a name such as 0.
        positions |= {
            name: positions[str(name)]
            for name in names
            if name not in positions and str(name) in positions
        }
        missing = [name for name in names if name not in positions]
        if missing:
            more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
            listed = ", ".join(map(repr, missing[:5]))
            raise ValueError(f"X lacks columns that the model was fitted on: {listed}{more}")
        return Frame(self._frame[:, [positions[name] for name in names]])

    def cells(self) -> Array | list[Array]:
        """One matrix if the columns have one numeric type, or else an array for each column."""
        matrix = self.matrix()
        return [self._numbers(name) for name in self.names] if matrix is None else matrix

    def matrix(self) -> Array | None:
        """The cells, if the columns have one numeric type or, in Polars, all fit in float64."""
        native = self._frame.to_native()
        types = set(native.dtypes if hasattr(type(native), "dtypes") else native.schema.types)
        is_uniform = len(types) == 1 and self._first_dtype.is_numeric()
        if is_uniform or (
            self._frame.implementation.is_polars() and set(map(str, types)) <= _WITHIN_FLOAT64
        ):
            # narwhals would look at each of pandas' columns in turn.
            is_numpy = all(isinstance(each, np.dtype) for each in types)
            matrix: Array = (native if is_numpy else self._frame).to_numpy()
            return matrix
        return None

    def column(self, name: Hashable) -> Array | Coded:
        return _read_column(self._frame.get_column(name))

    def has_gaps_in_integers(self) -> bool:
        """Whether `matrix` would round large integers, to make room for NaN."""
        dtype = self._first_dtype
        is_wide = dtype.is_integer() and str(dtype) != "Int32"
        return bool(is_wide and any(self._frame.null_count().row(0)))

    @cached_property
    def _first_dtype(self) -> Any:
        return self._frame.get_column(self.names[0]).dtype

    def _numbers(self, name: Hashable) -> Array:
        column = self.column(name)
        if isinstance(column, Coded):
            kind = type(self._frame.get_column(name).dtype).__name__
            raise ValueError(
                f"column {name!r} of X holds {kind} values, not numbers: encode it or drop it"
            )
        return column


def as_declared(series: Data) -> Coded | None:
    """A pandas categorical or a Polars enum, with its values in their declared order."""
    categories: Any = getattr(getattr(series, "dtype", None), "categories", None)
    if not hasattr(categories, "to_list"):
        return None
    if hasattr(series, "to_physical"):
        codes = series.to_physical().cast(int).fill_null(MISSING).to_numpy()
    else:
        codes = (series.array if hasattr(series, "array") else series).codes
    return Coded(codes, categories.to_list())


def _read_column(column: Any) -> Array | Coded:
    import narwhals.stable.v2 as nw

    native, dtype = column.to_native(), column.dtype
    if dtype.is_nested():
        raise ValueError(f"column {column.name!r} of X holds {type(dtype).__name__} values")
    if (declared := as_declared(native)) is not None:
        return declared
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        if column.implementation.is_pyarrow() or str(native.dtype) == "object":
            return Coded.of(column.to_numpy())
        texts = column.cast(nw.String) if column.implementation.is_polars() else column
        return _read_column(texts.cast(nw.Enum(sorted(texts.drop_nulls().unique().to_list()))))
    values = column.to_numpy()
    if dtype.is_integer() and values.dtype.kind not in "iu":
        # Making room for NaN has rounded the large ones.
        values = column.fill_null(0).to_numpy().astype(object)
    if values.dtype != object:
        return np.asarray(values)
    # A missing cell may be None, NaN or pandas' NA, and pandas keeps plain dates as objects.
    objects = np.array(values)
    objects[column.is_null().to_numpy()] = None
    are_dates = set(map(type, objects)) - {type(None)} == {datetime.date}
    return objects.astype("M8[D]") if are_dates else objects
