"""pandas, Polars and Arrow frames, read through narwhals."""

import datetime
from collections.abc import Hashable, Sequence
from typing import Any

from fastml._base.types import Array, Data


def as_frame(data: Data) -> "Frame | None":
    if not hasattr(type(data), "columns"):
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
        missing = [name for name in names if name not in positions]
        if missing:
            more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
            listed = ", ".join(map(repr, missing[:5]))
            raise ValueError(f"X lacks columns that the model was fitted on: {listed}{more}")
        return Frame(self._frame[:, [positions[name] for name in names]])

    def cells(self) -> Array | list[Array]:
        """One matrix if the columns have one numeric type, or else an array for each column."""
        native = self._frame.to_native()
        types = set(native.dtypes if hasattr(native, "dtypes") else native.schema.types)
        if len(types) == 1 and self._frame.get_column(self.names[0]).dtype.is_numeric():
            matrix: Array = self._frame.to_numpy()
            return matrix
        return [_values_of(self._frame.get_column(name)) for name in self.names]


def _values_of(column: Any) -> Array:
    import narwhals.stable.v2 as nw

    dtype = column.dtype
    if dtype in (nw.String, nw.Categorical, nw.Enum) or dtype.is_nested():
        raise ValueError(
            f"column {column.name!r} of X holds {type(dtype).__name__} values, not numbers: "
            "encode it or drop it"
        )
    values: Array = column.to_numpy()
    if values.dtype != object:
        return values
    # A missing cell may be None, NaN or pandas' NA, and pandas keeps plain dates as objects.
    values = values.copy()
    values[column.is_null().to_numpy()] = None
    are_dates = set(map(type, values)) - {type(None)} == {datetime.date}
    return values.astype("M8[D]") if are_dates else values
