"""Appending to an array in time proportional to what is added."""

from typing import Any

import numpy as np

from fastml._base.types import Array


class GrowingArray:
    """An immutable `array`, which may lie at the start of a buffer with room for more rows."""

    def __init__(self, array: Array, buffer: Array | None = None) -> None:
        self.array, self._buffer = array, buffer

    def __reduce__(self) -> tuple[Any, ...]:
        return GrowingArray, (self.array,)

    def appended(self, more: Array) -> GrowingArray:
        """As `np.concatenate`. This array stays as it is."""
        # Only the first caller may write into the room. Popping the buffer is atomic.
        buffer = vars(self).pop("_buffer", None)
        start, end = len(self.array), len(self.array) + len(more)
        dtype = np.result_type(self.array, more)
        if buffer is None or len(buffer) < end or buffer.dtype != dtype:
            buffer = np.empty((2 * end, *more.shape[1:]), dtype)
            buffer[:start] = self.array
        buffer[start:end] = more
        return GrowingArray(buffer[:end], buffer)
