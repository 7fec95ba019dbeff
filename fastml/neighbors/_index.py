"""A model's rows, scaled and searchable, in segments so that more can be added cheaply."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Protocol

import numpy as np

from fastml._base.input.sparse import stacked
from fastml._base.persistence.fields import State
from fastml._base.types import Cells, Floats, RowNumbers
from fastml.io._mapping import extent_of
from fastml.neighbors._faiss import Algorithm, FaissIndex, faiss_of
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import (
    Neighborhoods,
    Radius,
    nearest_of_all,
    radius_of,
    stacked_nearest,
)
from fastml.neighbors._pairwise import PairwiseSegment
from fastml.neighbors._scaling import Summary, column_weights
from fastml.neighbors._segments import DenseSegment, Segment, segment_of

# Each segment is this many times as long as the next. So there are few, and a row is indexed anew
# a logarithmic number of times.
_GROWTH, _MIN_SEGMENT_ROWS = 4, 128


class Searchable(Protocol):
    """The k-nearest search, which is all that shards on other machines offer.

    With None for the queries, each row searches among the others. Methods raise BadValueError for
    a value that they cannot take.
    """

    @property
    def n_rows(self) -> int: ...

    @property
    def nbytes(self) -> int: ...

    @property
    def algorithm(self) -> str: ...

    def nearest(
        self, queries: Cells, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        """Without `faiss`, the search is exact whatever the algorithm."""

    def contents(self) -> tuple[list[State], Summary | None]:
        """The rows in `packed` parts, and any summary that `NativeIndex.of` needs."""


class Index(Searchable, Protocol):
    """What an estimator searches. Its answers never change: `added` returns another index."""

    def __init__(self, metric: Metric, algorithm: Algorithm) -> None: ...

    @property
    def is_mapped(self) -> bool: ...

    def added(self, rows: Cells, threads: int) -> Index: ...

    def emptied(self, metric: Metric) -> Index:
        """An index of the same kind with no rows, for this metric."""

    def within(self, queries: Cells, radius: Radius, threads: int) -> Neighborhoods: ...

    def subset(self, positions: RowNumbers, threads: int) -> Index:
        """An exact index of the rows at these rising positions, at the same distances as here."""

    def refitted(self, positions: RowNumbers, threads: int) -> Index:
        """The index that the rows at these rising positions would have got alone."""

    def own_queries(self, positions: RowNumbers) -> tuple[Index, Cells]:
        """An index of the same rows, and those at the positions as queries for it."""


class NativeIndex:
    """The search of all but the reference."""

    def __init__(self, metric: Metric, algorithm: Algorithm) -> None:
        self._metric, self._algorithm = metric, algorithm
        self._summary: Summary | None = None
        self.n_rows = 0
        # The segments, and the column weights that all but the last of them have yet to take.
        # Rescaling waits for a query, or else a run of `partial_fit` would index old rows again
        # whenever one rare column's spread moved.
        self._layout: tuple[tuple[Segment, ...], Floats | None] = (), None

    @classmethod
    def of(
        cls,
        parts: Sequence[Cells],
        metric: Metric,
        summary: Summary | None,
        algorithm: Algorithm,
        threads: int,
    ) -> NativeIndex:
        """Of rows as they are stored, scaled by a summary that is already known."""
        weights = column_weights(metric, summary)
        runs = parts if any(map(extent_of, parts)) else [stacked(parts)]
        segments = [
            segment_of(rows, metric, weights, _later(algorithm) if i else algorithm, threads)
            for i, rows in enumerate(runs)
        ]
        return cls(metric, algorithm)._holding(segments, summary)

    @classmethod
    def of_distances(cls, rows: Cells, metric: Metric, columns: RowNumbers) -> NativeIndex:
        """Under "precomputed". `columns` has each row's place in a query."""
        return cls(metric, "brute")._holding([PairwiseSegment(rows, metric, columns)], None)

    @property
    def segments(self) -> tuple[Segment, ...]:
        return self._layout[0]

    @property
    def nbytes(self) -> int:
        return sum(segment.nbytes for segment in self.segments)

    @property
    def is_mapped(self) -> bool:
        return self.segments[0].is_mapped

    @property
    def algorithm(self) -> str:
        if faiss_of(self._algorithm):
            return "faiss"
        return "kd_tree" if self.segments[0].has_tree else "brute"

    def contents(self) -> tuple[list[State], Summary | None]:
        return [each.packed() for each in self.segments], self._summary

    def emptied(self, metric: Metric) -> NativeIndex:
        return NativeIndex(metric, self._algorithm)

    def subset(self, positions: RowNumbers, threads: int) -> NativeIndex:
        rows, first = self._rows(positions), self.segments[0]
        if isinstance(first, PairwiseSegment) and first.columns is not None:
            return NativeIndex.of_distances(rows, self._metric, first.columns[positions])
        return NativeIndex.of([rows], self._metric, self._summary, "auto", threads)

    def refitted(self, positions: RowNumbers, threads: int) -> NativeIndex:
        rows, metric = self._rows(positions), self._metric
        summary = Summary.of(rows, metric, threads) if metric.scale else None
        return NativeIndex.of([rows], metric, summary, self._algorithm, threads)

    def own_queries(self, positions: RowNumbers) -> tuple[NativeIndex, Cells]:
        index = copy(self)
        if self._metric.depends_on_origin:
            index._summary = None  # the stored rows are scaled already
        return index, self._rows(positions)

    def added(self, rows: Cells, threads: int) -> NativeIndex:
        metric, summary, kept = self._metric, self._summary, list(self.segments)
        if metric.scale:
            more = Summary.of(rows, metric, threads)
            summary = summary + more if summary else more
        weights, parts = column_weights(metric, summary), [as_stored(rows, metric, summary)]
        while kept and not kept[-1].is_mapped:
            if kept[-1].n_rows >= max(_GROWTH * sum(map(len, parts)), _MIN_SEGMENT_ROWS):
                break
            parts.insert(0, kept.pop().rows())
        algorithm = _later(self._algorithm) if kept else self._algorithm
        last = segment_of(stacked(parts), metric, weights, algorithm, threads)
        if isinstance(last, DenseSegment) and last.proposer:
            last.proposer.prepare(threads)
        return self._holding([*kept, last], summary, weights if kept and metric.scale else None)

    def nearest(
        self,
        queries: Cells,
        k: int,
        faiss: FaissIndex | None,
        threads: int,
        near_enough: Floats | None = None,
    ) -> tuple[Floats, RowNumbers]:
        """Any k rows that are nearer than a query's `near_enough` may stand in for the nearest."""
        queries = None if queries is None else as_stored(queries, self._metric, self._summary)
        segments = self._rescaled_segments(threads)
        if len(segments) == 1:
            return segments[0].nearest(queries, k, faiss, threads, near_enough)
        results = []
        for _, searches in _searches(segments, queries):
            found = []
            for segment, first_row, asked in searches:
                if (most := min(k, segment.n_rows - (asked is None))) > 0:
                    distances, rows = segment.nearest(asked, most, faiss, threads, near_enough)
                    found.append((distances, rows + first_row))
            results.append(nearest_of_all(found, k))
        return stacked_nearest(results)

    def within(self, queries: Cells, radius: Radius, threads: int) -> Neighborhoods:
        queries = None if queries is None else as_stored(queries, self._metric, self._summary)
        segments = self._rescaled_segments(threads)
        if len(segments) == 1:
            return segments[0].within(queries, radius, threads)
        results = []
        for batch, searches in _searches(segments, queries):
            found = []
            for segment, first_row, asked in searches:
                near = segment.within(asked, radius_of(radius, batch), threads)
                found.append(near._replace(rows=near.rows + first_row))
            results.append(Neighborhoods.joined(found))
        return Neighborhoods.stacked(results)

    def _holding(
        self, segments: Sequence[Segment], summary: Summary | None, weights: Floats | None = None
    ) -> NativeIndex:
        index = NativeIndex(self._metric, self._algorithm)
        index._summary, index._layout = summary, (tuple(segments), weights)
        index.n_rows = sum([each.n_rows for each in segments])
        return index

    def _rows(self, positions: RowNumbers) -> Cells:
        parts, first = [], 0
        for segment in self.segments:
            start, end = np.searchsorted(positions, [first, first + segment.n_rows])
            if start < end:
                parts.append(segment.rows(positions[start:end] - first))
            first += segment.n_rows
        return stacked(parts)

    def _rescaled_segments(self, threads: int) -> tuple[Segment, ...]:
        segments, weights = self._layout
        if weights is not None:
            segments = (*(each.reweighed(weights, threads) for each in segments[:-1]), segments[-1])
            self._layout = segments, None
        return segments


def _later(algorithm: Algorithm) -> Algorithm:
    """For a segment after the first, which may be too short to train FAISS on."""
    return "auto" if faiss_of(algorithm) else algorithm


def _searches(
    segments: Sequence[Segment], queries: Cells
) -> Iterator[tuple[slice, list[tuple[Segment, int, Cells]]]]:
    """For each batch of the queries: every segment, its first row, and what to ask of it."""
    firsts = np.cumsum([0, *(segment.n_rows for segment in segments)]).tolist()
    if queries is not None:
        yield slice(None), [(*each, queries) for each in zip(segments, firsts, strict=False)]
        return
    for home, start in zip(segments, firsts, strict=False):
        rows, pairs = home.rows(), zip(segments, firsts, strict=False)
        searches = [(each, first, None if each is home else rows) for each, first in pairs]
        yield slice(start, start + home.n_rows), searches


def as_stored(rows: Cells, metric: Metric, summary: Summary | None) -> Cells:
    """Scaled, for cosine and inner product. Other metrics weigh differences, which rounds less."""
    return summary.scaled(rows) if summary and metric.depends_on_origin else rows
