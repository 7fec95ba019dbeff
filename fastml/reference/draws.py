"""The grower's random numbers, so that both growers draw the same columns and splits."""

from collections.abc import Iterator
from itertools import islice

_MASK = 2**64 - 1


def split_mix(state: int) -> Iterator[int]:
    """Steele, Lea and Flood's SplitMix64."""
    while True:
        z = state = (state + 0x9E3779B97F4A7C15) & _MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & _MASK
        yield z ^ z >> 31


def child_seed(seed: int, branch: int) -> int:
    return next(split_mix(~seed + branch))


def shuffled_columns(seed: int, width: int) -> list[int]:
    """By Fisher and Yates, or for a wide table by a keyed permutation."""
    if width > 1024:
        return [j for j in _permutation(seed, (width - 1).bit_length()) if j < width]
    columns = list(range(width))
    for i, number in zip(range(width), split_mix(seed), strict=False):
        j = i + ((number >> 32) * (width - i) >> 32)
        columns[i], columns[j] = columns[j], columns[i]
    return columns


def _permutation(seed: int, bits: int) -> list[int]:
    numbers = list(range(2**bits))
    for key in islice(split_mix(seed), 3):
        numbers = [(x + key) * 0x9E3779B1 % 2**bits for x in numbers]
        numbers = [x ^ x >> (bits + 1) // 2 for x in numbers]
    return numbers


def column_stream(seed: int, column: int) -> Iterator[int]:
    return split_mix(seed ^ (column + 1) << 32)
