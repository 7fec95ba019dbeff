"""Appending to an array in time proportional to what is added."""

import numpy as np

from fastml._base.types import Array


class _Room(bytearray):
    """Memory with space to spare behind the array that lies in it."""


def appended(array: Array, more: Array) -> Array:
    """`np.concatenate`, for arrays of one dtype. Append to any one array only once."""
    room, size = array.base, array.nbytes + more.nbytes
    has_room = isinstance(room, _Room) and len(room) >= size
    shape = len(array) + len(more), *array.shape[1:]
    joined: Array = np.ndarray(shape, array.dtype, room if has_room else _Room(2 * size))
    if not has_room:
        joined[: len(array)] = array
    joined[len(array) :] = more
    return joined
