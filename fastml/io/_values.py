"""Python's plain values as JSON. What JSON lacks becomes an object with one key, its tag."""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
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
# Fixed-width text gives each entry the room of the longest.
_MOST_CHARACTERS = 2**30


def to_json(value: Any, arrays: list[NDArray[Any]]) -> Any:
    """Arrays of numbers are added to `arrays`. Raises TypeError for what is not plain data."""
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
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and not key.startswith("$") for key in value):
            return {key: to_json(each, arrays) for key, each in value.items()}
        return {"$pairs": to_json([list(pair) for pair in value.items()], arrays)}
    for tag, (kind, write, _) in _SCALARS.items():
        if isinstance(value, kind):
            return {tag: write(value)}
    if hasattr(value, "to_list"):
        return to_json(value.to_list(), arrays)
    raise TypeError(f"a {type(value).__name__} is not plain data")


def from_json(value: Any, arrays: list[NDArray[Any]]) -> Any:
    if isinstance(value, list):
        return [from_json(each, arrays) for each in value]
    if not isinstance(value, dict):
        return value
    tag = next(iter(value), "")
    if not tag.startswith("$"):
        return {key: from_json(each, arrays) for key, each in value.items()}
    inner = from_json(value[tag], arrays)
    match tag:
        case "$array":
            return arrays[inner]
        case "$strings" if len(inner) * max(map(len, inner), default=0) <= _MOST_CHARACTERS:
            return np.array([str(each) for each in inner], str)
        case "$strings" | "$objects":
            return np.fromiter(inner, object, len(inner))
        case "$tuple":
            return tuple(inner)
        case "$pairs":
            return dict(inner)
    return _SCALARS[tag][2](inner)
