"""A pad's eight buttons, as the bits of a byte."""

from typing import Any

from fastml._base.estimator.parameters import is_integer

# From the highest bit, as FM2 writes them. T is Start and S is Select.
LETTERS = "RLDUTSBA"
START, SELECT = 8, 4
# A frame's commands, as FM2 numbers them.
RESET, POWER = 1, 2


def as_byte(buttons: Any) -> int:
    if is_integer(buttons) and 0 <= buttons < 256:
        return int(buttons)
    if isinstance(buttons, str) and set(buttons.upper()) <= set(f"{LETTERS}. "):
        return sum(128 >> i for i, letter in enumerate(LETTERS) if letter in buttons.upper())
    raise ValueError(f"buttons must be letters of {LETTERS} or from 0 to 255, not {buttons!r:.40}")


def as_letters(byte: int) -> str:
    return "".join(letter if byte & 128 >> i else "." for i, letter in enumerate(LETTERS))
