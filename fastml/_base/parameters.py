"""Checks of parameter values."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def check_count(name: str, value: Any) -> int:
    if not is_integer(value) or value < 1:
        raise ValueError(f"{name} must be an integer of at least 1, not {value!r}")
    return int(value)


def check_choice(name: str, value: object, choices: Sequence[str | None], also: str = "") -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}{also}, not {value!r}")
