"""Taking a model's parts from the contents of a file, which may hold anything."""

from typing import Any

import numpy as np

from fastml._base.input.arrays import is_usable
from fastml._base.types import Array, Floats

type State = dict[str, Any]


def require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"bad {what}")


def field[Type](state: State, name: str, kind: type[Type]) -> Type:
    value = state[name]
    require(isinstance(value, kind), name)
    return value  # type: ignore[no-any-return]


def array(state: State, name: str, dtype: Any, *shape: int | None) -> Array:
    """None stands for any length."""
    value = field(state, name, np.ndarray)
    require(value.dtype == dtype and value.ndim == len(shape), name)
    require(all(want in (None, size) for want, size in zip(shape, value.shape, strict=True)), name)
    return value


def floats(state: State, name: str, *shape: int | None, least: float = -np.inf) -> Floats:
    value = array(state, name, np.float64, *shape)
    require(is_usable(value).all() and (value >= least).all(), name)
    return value


def weights(state: State, name: str, length: int) -> Floats | None:
    return None if state[name] is None else floats(state, name, length, least=0)


def classes(value: Any) -> Array:
    """Sorted labels."""
    require(isinstance(value, np.ndarray) and value.ndim == 1 and len(value), "classes")
    are_labels = value.dtype != object or {list, dict, tuple, type(None)}.isdisjoint(
        map(type, value)
    )
    require(are_labels, "classes")
    require((value[1:] > value[:-1]).all(), "classes")
    return value  # type: ignore[no-any-return]
