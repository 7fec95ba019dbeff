"""A model's rows, scaled and searchable, in segments so that more can be added cheaply."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from fastml._base.persistence.fields import State
from fastml._base.types import Array, Flags, Floats, RowNumbers
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._saving import rows_state
from fastml.neighbors._scaling import Summary, column_weights
from fastml.neighbors._segment import Segment

# Each segment is this many times as long as the next. So there are few, and a row is indexed anew
# a logarithmic number of times.
_GROWTH, _SHORTEST = 4, 128
# Past this change in a column's scale, a segment's screens are made again.
_MOST_DISTORTION = 1.03


class Index(Protocol):
    """What an estimator searches. Methods raise BadValueError for a value that they cannot take.

    With no queries, each row searches among the others.
    """

    def __init__(self, metric: Metric, algorithm: str | FaissIndex) -> None: ...

    @property
    def nbytes(self) -> int: ...

    @property
    def algorithm(self) -> str: ...

    def add(self, rows: Array, is_left_out: Flags | None, threads: int) -> None:
        """A failure changes nothing."""

    def nearest(
        self, queries: Array | None, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        """Without `faiss`, the search is exact whatever the algorithm."""

    def within(self, queries: Array | None, radius: float, threads: int) -> Neighborhoods: ...

    def contents(self) -> tuple[list[State], Summary | None]:
        """The rows in parts, each a `rows_state`, and any summary that `NativeIndex.of` needs."""


class NativeIndex:
    def __init__(self, metric: Metric, algorithm: str | FaissIndex) -> None:
        self._metric, self._algorithm = metric, algorithm
        self._summary: Summary | None = None
        self._segments: list[Segment] = []

    @classmethod
    def of(
        cls,
        rows: Array,
        is_left_out: Flags | None,
        metric: Metric,
        summary: Summary | None,
        algorithm: str | FaissIndex,
        threads: int,
    ) -> "NativeIndex":
        """Of rows as they are stored, scaled by the summary if there is one."""
        index = cls(metric, algorithm)
        if summary is None:
            index.add(rows, is_left_out, threads)
        else:
            weights = column_weights(metric, summary)
            index._segments = [Segment(rows, is_left_out, metric, weights, algorithm, threads)]
            index._summary = summary
        return index

    def contents(self) -> tuple[list[State], Summary | None]:
        return [rows_state(*each.native.stored_rows()) for each in self._segments], self._summary

    @property
    def nbytes(self) -> int:
        return sum(segment.native.nbytes for segment in self._segments)

    @property
    def algorithm(self) -> str:
        if isinstance(self._algorithm, FaissIndex):
            return "faiss"
        return "kd_tree" if self._segments[0].native.has_tree else "brute"

    def add(self, rows: Array, is_left_out: Flags | None, threads: int) -> None:
        metric, summary, kept = self._metric, self._summary, list(self._segments)
        if metric.scale:
            added = Summary.of(rows if is_left_out is None else rows[~is_left_out], metric, threads)
            summary = summary + added if summary else added
        weights = column_weights(metric, summary)
        rows = as_stored(rows, metric, summary)

        merged: list[Segment] = []
        count = len(rows)
        is_stale = [weights is not None and s.distortion(weights) > _MOST_DISTORTION for s in kept]
        while kept and (kept[-1].n_rows < max(_GROWTH * count, _SHORTEST) or any(is_stale)):
            merged.insert(0, kept.pop())
            is_stale.pop()
            count += merged[0].n_rows
        if merged:
            flags = np.zeros(len(rows), bool) if is_left_out is None else is_left_out
            flags = np.concatenate([*(segment.left_out() for segment in merged), flags])
            is_left_out = flags if flags.any() else None
            rows = np.concatenate([*(segment.rows() for segment in merged), rows])

        # Later segments may be too short to train FAISS on.
        algorithm = "auto" if kept and isinstance(self._algorithm, FaissIndex) else self._algorithm
        last = Segment(rows, is_left_out, metric, weights, algorithm, threads)
        if weights is not None:
            for segment in kept:
                segment.reweigh(weights)
        self._segments, self._summary = [*kept, last], summary

    def nearest(
        self, queries: Array | None, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        queries = None if queries is None else as_stored(queries, self._metric, self._summary)
        if len(self._segments) == 1:
            return self._segments[0].nearest(queries, k, faiss, threads)
        results = []
        for asks in self._asks(queries):
            found = []
            for segment, first_row, asked in asks:
                if (most := min(k, segment.n_searched - (asked is None))) > 0:
                    distances, rows = segment.nearest(asked, most, faiss, threads)
                    found.append((distances, rows + first_row))
            results.append(nearest_of_all(found, k))
        distances, rows = map(np.vstack, zip(*results, strict=True))
        return distances, rows

    def within(self, queries: Array | None, radius: float, threads: int) -> Neighborhoods:
        queries = None if queries is None else as_stored(queries, self._metric, self._summary)
        if len(self._segments) == 1:
            return Neighborhoods(*self._segments[0].native.within(queries, radius, threads))
        results = []
        for asks in self._asks(queries):
            found = []
            for segment, first_row, asked in asks:
                distances, rows, starts = segment.native.within(asked, radius, threads)
                found.append(Neighborhoods(distances, rows + first_row, starts))
            results.append(Neighborhoods.joined(found))
        return Neighborhoods.stacked(results)

    def _asks(self, queries: Array | None) -> Iterator[list[tuple[Segment, int, Array | None]]]:
        """For each batch of queries: every segment, its first row, and what to ask of it."""
        segments = self._segments
        first_rows = np.cumsum([0, *(segment.n_rows for segment in segments[:-1])]).tolist()
        batches = [(None, queries)] if queries is not None else ((s, s.rows()) for s in segments)
        for home, batch in batches:
            yield [
                (segment, first_row, None if segment is home else batch)
                for segment, first_row in zip(segments, first_rows, strict=True)
            ]


def nearest_of_all(found: Sequence[tuple[Floats, RowNumbers]], k: int) -> tuple[Floats, RowNumbers]:
    """From the nearest in each of several parts, whose row numbers rise."""
    distances, rows = map(np.hstack, zip(*found, strict=True))
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, order, 1), np.take_along_axis(rows, order, 1)


def as_stored(rows: Array, metric: Metric, summary: Summary | None) -> Array:
    """Other metrics are scaled by weights on their differences, which rounds less."""
    return summary.scaled(rows) if summary and metric.depends_on_origin else rows
