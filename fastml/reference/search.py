"""Nearest neighbours by definition: measure the distance to every row, and sort."""

import numpy as np

from fastml._base.arrays import is_usable
from fastml._base.numbers import relative_noise
from fastml._base.types import Array, Flags, Floats, RowNumbers
from fastml._native import BadValueError


class PlainIndex:
    def __init__(
        self, rows: Array, scale: str | None, is_left_out: Flags | None, threads: int
    ) -> None:
        self.rows = checked(rows)
        self.candidates = np.arange(len(rows))
        if is_left_out is not None:
            self.candidates = self.candidates[~is_left_out]
        self.spreads = spreads(rows[self.candidates], scale)
        self.nbytes = self.rows.nbytes

    def nearest(self, queries: Array | None, k: int, threads: int) -> tuple[Floats, RowNumbers]:
        distances, neighbors = [], []
        for i, query in enumerate(self.rows if queries is None else checked(queries)):
            others = self.candidates[self.candidates != i] if queries is None else self.candidates
            with np.errstate(over="ignore"):
                distance = lengths((self.rows[others] - query) / self.spreads)
            # A stable sort leaves rows at one distance in their first order.
            nearest = np.argsort(distance, kind="stable")[:k]
            distances.append(distance[nearest])
            neighbors.append(others[nearest])
        return np.array(distances), np.array(neighbors)


def lengths(vectors: Floats) -> Floats:
    """sqrt(sum(x²)) of each row, in units of a power of two that keeps the squares in range."""
    _, exponents = np.frexp(np.abs(vectors).max(axis=1))
    squares = np.ldexp(vectors, -exponents[:, None]) ** 2
    result: Floats = np.ldexp(np.sqrt(squares.sum(axis=1)), exponents)
    return result


def spreads(rows: Array, scale: str | None) -> Floats:
    """What each column's differences are divided by."""
    if scale is None:
        return np.ones(rows.shape[1])
    noise = relative_noise(rows.dtype)
    rows = rows.astype(np.float64)
    shifted = rows - rows.min(axis=0)
    ranges = shifted.max(axis=0)
    deviations = lengths((shifted - shifted.mean(axis=0)).T) / np.sqrt(len(rows))
    # A column that varies in its last bits alone is constant. Infinity takes it out of distances.
    is_constant = ranges <= noise * np.abs(rows).max(axis=0)
    return np.where(is_constant, np.inf, ranges if scale == "minmax" else deviations)


def checked(rows: Array) -> Floats:
    if not is_usable(rows).all():
        raise BadValueError
    return rows.astype(np.float64)
