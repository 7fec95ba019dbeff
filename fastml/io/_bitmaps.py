"""Pictures typed as lines of 0 and 1."""

import re

import numpy as np
from numpy.typing import NDArray

from fastml.io._text import Location, read_text

_NO_SEPARATORS = str.maketrans("", "", " \t,;")
_NOT_A_BIT = re.compile("[^01]")


def read_bitmap(path: Location, side: int, encoding: str) -> NDArray[np.uint8]:
    """A square of `side` lines. Empty lines, and separators between the digits, are ignored."""
    lines = read_text(path, encoding).translate(_NO_SEPARATORS).splitlines()
    bits = "".join(lines)
    if _NOT_A_BIT.search(bits) or not set(map(len, lines)) <= {0, side}:
        for number, line in enumerate(lines, 1):
            if odd := _NOT_A_BIT.search(line):
                raise ValueError(f"{path}, line {number}: {odd[0]!r} is not 0 or 1")
            if len(line) not in (0, side):
                raise ValueError(f"{path}, line {number}: {len(line)} digits, not {side}")
    if len(bits) != side * side:
        raise ValueError(f"{path} has {len(bits) // side} lines of digits, not {side}")
    return (np.frombuffer(bits.encode(), np.uint8) - np.uint8(ord("0"))).reshape(side, side)
