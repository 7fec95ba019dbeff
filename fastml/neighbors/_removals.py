"""The rows that have been removed from a model, but still lie in its index."""

import numpy as np

from fastml._base.types import Array, Flags, RowNumbers

_NEVER = np.iinfo(np.int32).max


class Removals:
    """An immutable set of positions, to which more are added in time proportional to those.

    Each position has the size that the set had before it joined. So later sets can share the array.
    """

    def __init__(self, turns: Array | None = None, count: int = 0) -> None:
        # The last entry stands for all the positions beyond.
        self._turns = np.full(1, _NEVER, np.int32) if turns is None else turns
        self.count, self._may_write = count, True

    def holds(self, positions: RowNumbers) -> Flags:
        return self._turns.take(positions, mode="clip") < self.count

    def including(self, positions: RowNumbers) -> Removals:
        """With these too, which rise and are all new."""
        # Only the first caller may write into the array. Popping the flag is atomic.
        turns, size = self._turns, int(positions[-1]) + 2
        if not vars(self).pop("_may_write", False) or len(turns) < size:
            turns = np.full(len(turns) if len(turns) >= size else 2 * size, _NEVER, np.int32)
            turns[np.flatnonzero(self._turns < self.count)] = 0
        turns[positions] = self.count
        return Removals(turns, self.count + len(positions))
