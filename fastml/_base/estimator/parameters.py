"""Checks of parameter values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

# In quotes, since importing numpy.random would slow every start.
type RandomState = int | np.random.RandomState | np.random.Generator | None


def is_integer(value: object) -> bool:
    return type(value) is int or (isinstance(value, int | np.integer) and type(value) is not bool)


def check_count(name: str, value: Any, least: int = 1) -> int:
    if not is_integer(value) or value < least:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)


def check_limit(name: str, value: Any, least: int = 1) -> int | None:
    """None means no limit."""
    return None if value is None else min(check_count(name, value, least), 2**62)


def check_number(name: str, value: Any, low: float, high: float = np.inf) -> float:
    if not isinstance(value, int | float | np.integer | np.floating) or not low <= value <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def check_choice(name: str, value: object, choices: Sequence[str | None], also: str = "") -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}{also}, not {value!r}")


def seed_of(random_state: Any) -> int:
    """None means 0: a model is the same every time unless the caller asks otherwise."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return check_count("random_state", 0 if random_state is None else random_state, 0) % 2**64
