"""What each node of a tree predicts from, stored sparsely."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fastml._base.types import Array, Floats, RowNumbers
from fastml._kernels.walk import NodeValues


@dataclass(frozen=True, eq=False)
class Totals:
    """Compressed sparse rows, one for each node: its classes' weights, or its predictions.

    A leaf has few of a thousand classes, and pays only for those.
    """

    starts: RowNumbers
    columns: Array  # int32, rising within a node
    values: Floats
    width: int

    @classmethod
    def counted(cls, counts: Array, columns: Array, values: Floats, width: int) -> Totals:
        return cls(starts_of(counts), columns, values, width)

    @property
    def counts(self) -> RowNumbers:
        return np.diff(self.starts)

    def by_entry(self, by_node: Array) -> Array:
        return np.repeat(by_node, self.counts)

    def reduced(self, by_entry: Array, function: np.ufunc) -> Array:
        """For each node, `function` over its entries, or 0 if it has none."""
        result = np.zeros(len(self.starts) - 1, by_entry.dtype)
        is_filled = self.counts > 0
        result[is_filled] = function.reduceat(by_entry, self.starts[:-1][is_filled])
        return result

    def summed(self, by_entry: Floats) -> Floats:
        return self.reduced(by_entry, np.add)

    def dense(self, nodes: RowNumbers) -> Floats:
        """The nodes must be in range."""
        return self.reader.of(nodes)

    @cached_property
    def reader(self) -> NodeValues:
        return NodeValues(self)

    def take(self, nodes: RowNumbers) -> Totals:
        counts = self.counts[nodes]
        entries = ranges(self.starts[nodes], counts)
        return Totals.counted(counts, self.columns[entries], self.values[entries], self.width)

    def where(self, is_kept: Array) -> Totals:
        """Only the marked entries."""
        starts = starts_of(is_kept)[self.starts]
        return Totals(starts, self.columns[is_kept], self.values[is_kept], self.width)

    def split(self, widths: Array) -> list[Totals]:
        """Into runs of columns."""
        n_nodes, firsts = len(self.starts) - 1, starts_of(widths)
        parts = np.searchsorted(firsts, self.columns, "right") - 1
        order = np.argsort(parts, kind="stable")
        nodes = self.by_entry(np.arange(n_nodes))
        columns = (self.columns - firsts[parts]).astype(np.int32)
        bounds = np.searchsorted(parts[order], np.arange(1, len(widths)))
        return [
            Totals.counted(
                np.bincount(nodes[own], minlength=n_nodes), columns[own], self.values[own], width
            )
            for own, width in zip(np.split(order, bounds), widths.tolist(), strict=True)
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return Totals, (self.starts, self.columns, self.values, self.width)


def starts_of(counts: Array) -> RowNumbers:
    """Where each of some runs starts, and where the last ends."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def ranges(firsts: Array, counts: Array) -> RowNumbers:
    """One `range(first, first + count)` after another."""
    starts = starts_of(counts)
    places: RowNumbers = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], counts)
    return places
