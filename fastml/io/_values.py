"""Python's plain values as JSON. What JSON lacks becomes an object with one key, its tag."""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from importlib import import_module
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

# Each tag's type, and how a value becomes JSON and comes back. A datetime is also a date.
_SCALARS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "$float": (float, repr, float),
    "$bytes": (bytes, bytes.hex, bytes.fromhex),
    "$uuid": (UUID, str, UUID),
    "$decimal": (Decimal, str, Decimal),
    "$datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "$date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "$time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "$duration": (
        dt.timedelta,
        lambda span: span // dt.timedelta(microseconds=1),
        lambda count: dt.timedelta(microseconds=count),
    ),
}
_JSON_TYPES = frozenset([str, int, bool, type(None)])
# Fixed-width text gives each entry the room of the longest. Past this many times its own
# characters, and this many more, it is read as objects instead.
_MAX_PADDING, _FREE_CHARACTERS = 16, 2**18


def to_json(value: Any, arrays: list[NDArray[Any]]) -> Any:
    """Arrays of numbers are added to `arrays`. Raises TypeError for what is not plain data."""
    if type(value) in _JSON_TYPES:
        return value
    if type(value) is list and _JSON_TYPES.issuperset(map(type, value)):
        return value
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and key[:1] != "$" for key in value):
            return {key: to_json(each, arrays) for key, each in value.items()}
        return {"$pairs": to_json([list(pair) for pair in value.items()], arrays)}
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]")  # nanoseconds would become an integer
    if isinstance(value, np.generic):
        value = value.item()
    if (
        value is None
        or isinstance(value, str | int)
        or (type(value) is float and math.isfinite(value))
    ):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufMm":
        arrays.append(value)
        return {"$array": len(arrays) - 1}
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return {
            "$strings" if value.dtype.kind == "U" else "$objects": to_json(value.tolist(), arrays)
        }
    if isinstance(value, list | tuple | range):
        items = [to_json(each, arrays) for each in value]
        return {"$tuple": items} if isinstance(value, tuple) else items
    for tag, (kind, write, _) in _SCALARS.items():
        if isinstance(value, kind):
            return {tag: write(value)}
    # Classes come back as they were given, so these two of pandas' types are kept.
    if type(value).__name__ == "Interval":
        return {"$interval": to_json([value.left, value.right, value.closed], arrays)}
    if type(value).__name__ == "Period":
        return {"$period": [value.ordinal, value.freqstr]}
    if hasattr(value, "to_list"):
        return to_json(value.to_list(), arrays)
    raise TypeError(f"a {type(value).__name__} is not plain data")


def from_json(value: Any, arrays: dict[int, NDArray[Any]]) -> Any:
    """Each array is taken out of `arrays`, so that a small file cannot use one many times."""
    if type(value) in _JSON_TYPES:
        return value
    if isinstance(value, list):
        is_plain = _JSON_TYPES.issuperset(map(type, value))
        return value if is_plain else [from_json(each, arrays) for each in value]
    if not isinstance(value, dict):
        return value
    tag = next(iter(value), "")
    if not tag.startswith("$"):
        return {key: from_json(each, arrays) for key, each in value.items()}
    inner = from_json(value[tag], arrays)
    match tag:
        case "$array":
            return arrays.pop(inner)
        case "$strings" if _pads_little([len(str(each)) for each in inner]):
            return np.array([str(each) for each in inner], str)
        case "$strings" | "$objects":
            return np.fromiter(inner, object, len(inner))
        case "$tuple":
            return tuple(inner)
        case "$pairs":
            return dict(inner)
        case "$interval":
            pandas, (*ends, closed) = import_module("pandas"), inner
            # pandas takes times only in its own types, and both ends in one zone.
            ends = [end.astimezone(dt.UTC) if getattr(end, "tzinfo", None) else end for end in ends]
            return pandas.Interval(*pandas.Index(ends).tolist(), closed)
        case "$period":
            return import_module("pandas").Period(ordinal=inner[0], freq=inner[1])
    return _SCALARS[tag][2](inner)


def _pads_little(lengths: list[int]) -> bool:
    padded = len(lengths) * max(lengths, default=0)
    return padded <= _MAX_PADDING * sum(lengths) + _FREE_CHARACTERS
