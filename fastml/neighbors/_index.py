"""A model's rows, scaled and searchable, in segments so that more can be added cheaply."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count, tier
from fastml._base.types import Array, Floats, RowNumbers
from fastml._kernels import native
from fastml.neighbors._faiss import Algorithm, FaissIndex, Proposer, faiss_of
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._packing import decoded, packed, unpacked
from fastml.neighbors._scaling import Summary, column_weights

# Each segment is this many times as long as the next. So there are few, and a row is indexed anew
# a logarithmic number of times.
_GROWTH, _MIN_SEGMENT_ROWS = 4, 128
# Past this change in a column's scale, a segment's screens are made again.
_MAX_DISTORTION = 1.03


class Searchable(Protocol):
    """The k-nearest search, which is all that shards on other machines offer.

    With no queries, each row searches among the others. Methods raise BadValueError for a value
    that they cannot take.
    """

    @property
    def n_rows(self) -> int: ...

    @property
    def nbytes(self) -> int: ...

    @property
    def algorithm(self) -> str: ...

    def nearest(
        self, queries: Array | None, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        """Without `faiss`, the search is exact whatever the algorithm."""

    def contents(self) -> tuple[list[State], Summary | None]:
        """The rows in `packed` parts, and any summary that `NativeIndex.of` needs."""


class Index(Searchable, Protocol):
    """What an estimator searches. Its answers never change: `added` returns another index."""

    def __init__(self, metric: Metric, algorithm: Algorithm) -> None: ...

    def added(self, rows: Array, threads: int) -> Index: ...

    def emptied(self, metric: Metric) -> Index:
        """An index of the same kind with no rows, for this metric."""

    def within(self, queries: Array | None, radius: float, threads: int) -> Neighborhoods: ...


class Segment:
    """One native index, over a run of a model's rows."""

    def __init__(
        self,
        rows: Array,
        metric: Metric,
        weights: Floats | None,
        algorithm: Algorithm,
        threads: int,
    ) -> None:
        self.n_rows, self._metric, self._algorithm = len(rows), metric, algorithm
        self._screen_weights = self._weights = weights
        # Any two categories differ by 1.
        caps = None if metric.is_categorical is None else np.where(metric.is_categorical, 1, np.inf)
        layout = str(algorithm) if algorithm in ("brute", "kd_tree") else "auto"
        self.native = native.Index(
            rows, metric.name, metric.p, weights, caps, layout, None, tier(), threads
        )
        faiss = faiss_of(algorithm)
        self.proposer = Proposer(self.native, faiss, metric.p) if faiss else None

    def nearest(
        self,
        queries: Array | None,
        k: int,
        faiss: FaissIndex | None,
        threads: int,
        near_enough: Floats | None = None,
    ) -> tuple[Floats, RowNumbers]:
        if self.proposer is None or faiss is None:
            return self.native.nearest(queries, k, threads, None, None, near_enough)
        proposals = self.proposer.propose(queries, k, faiss, threads)
        return self.native.nearest(queries, k, threads, *proposals)

    def reweighed(self, weights: Floats, threads: int) -> Segment:
        """The same rows under other weights on their columns."""
        assert self._screen_weights is not None
        is_changed = weights != self._screen_weights
        low, high = np.sort([weights, self._screen_weights], axis=0)[:, is_changed]
        with np.errstate(divide="ignore", over="ignore"):
            distortion = float(np.max(high / low, initial=1))
        if distortion > _MAX_DISTORTION:
            return Segment(self.rows(), self._metric, weights, self._algorithm, threads)
        segment = object.__new__(Segment)
        vars(segment).update(vars(self))
        segment.native, segment._weights = self.native.reweighed(weights, distortion), weights
        return segment

    def rows(self, positions: RowNumbers | None = None) -> Array:
        return decoded(*self.native.stored_rows(positions))

    # The native layout depends on the CPU, so a pickle holds the rows, and builds the index again.

    def __getstate__(self) -> dict[str, Any]:
        rows, origin = self.native.stored_rows()
        settings = self._metric, self._weights, self._algorithm
        return {"rows": packed(rows, origin), "width": rows.shape[1], "settings": settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        rows = unpacked([state["rows"]], state["width"])
        metric, weights, algorithm = state["settings"]
        Segment.__init__(self, rows, metric, weights, algorithm, thread_count(None))


class NativeIndex:
    """The compiled search."""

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
        rows: Array,
        metric: Metric,
        summary: Summary | None,
        algorithm: Algorithm,
        threads: int,
    ) -> NativeIndex:
        """Of rows as they are stored, scaled by a summary that is already known."""
        index = cls(metric, algorithm)
        segment = Segment(rows, metric, column_weights(metric, summary), algorithm, threads)
        index._summary, index.n_rows, index._layout = summary, len(rows), ((segment,), None)
        return index

    @property
    def segments(self) -> tuple[Segment, ...]:
        return self._layout[0]

    @property
    def nbytes(self) -> int:
        return sum(segment.native.nbytes for segment in self.segments)

    @property
    def algorithm(self) -> str:
        if faiss_of(self._algorithm):
            return "faiss"
        return "kd_tree" if self.segments[0].native.has_tree else "brute"

    def contents(self) -> tuple[list[State], Summary | None]:
        return [packed(*each.native.stored_rows()) for each in self.segments], self._summary

    def emptied(self, metric: Metric) -> NativeIndex:
        return NativeIndex(metric, self._algorithm)

    def subset(self, positions: RowNumbers, threads: int) -> NativeIndex:
        """An index of the rows at these rising positions, at the same distances from any query."""
        parts, first = [], 0
        for segment in self.segments:
            start, end = np.searchsorted(positions, [first, first + segment.n_rows])
            parts.append(segment.rows(positions[start:end] - first))
            first += segment.n_rows
        return NativeIndex.of(np.concatenate(parts), self._metric, self._summary, "auto", threads)

    def added(self, rows: Array, threads: int) -> NativeIndex:
        metric, summary, kept = self._metric, self._summary, list(self.segments)
        if metric.scale:
            more = Summary.of(rows, metric, threads)
            summary = summary + more if summary else more
        weights, parts = column_weights(metric, summary), [as_stored(rows, metric, summary)]
        while kept and kept[-1].n_rows < max(_GROWTH * sum(map(len, parts)), _MIN_SEGMENT_ROWS):
            parts.insert(0, kept.pop().rows())
        # Later segments may be too short to train FAISS on.
        algorithm = "auto" if kept and faiss_of(self._algorithm) else self._algorithm
        merged = np.concatenate(parts) if parts[1:] else parts[0]
        last = Segment(merged, metric, weights, algorithm, threads)
        if last.proposer:
            last.proposer.prepare(threads)

        index = NativeIndex(metric, self._algorithm)
        index._summary, index.n_rows = summary, self.n_rows + len(rows)
        index._layout = (*kept, last), weights if kept and metric.scale else None
        return index

    def nearest(
        self,
        queries: Array | None,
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
        for searches in _searches(segments, queries):
            found = []
            for segment, first_row, asked in searches:
                if (most := min(k, segment.n_rows - (asked is None))) > 0:
                    distances, rows = segment.nearest(asked, most, faiss, threads, near_enough)
                    found.append((distances, rows + first_row))
            results.append(nearest_of_all(found, k))
        distances, rows = map(np.vstack, zip(*results, strict=True))
        return distances, rows

    def within(self, queries: Array | None, radius: float, threads: int) -> Neighborhoods:
        queries = None if queries is None else as_stored(queries, self._metric, self._summary)
        segments = self._rescaled_segments(threads)
        if len(segments) == 1:
            return Neighborhoods(*segments[0].native.within(queries, radius, threads))
        results = []
        for searches in _searches(segments, queries):
            found = []
            for segment, first_row, asked in searches:
                distances, rows, starts = segment.native.within(asked, radius, threads)
                found.append(Neighborhoods(distances, rows + first_row, starts))
            results.append(Neighborhoods.joined(found))
        return Neighborhoods.stacked(results)

    def _rescaled_segments(self, threads: int) -> tuple[Segment, ...]:
        segments, weights = self._layout
        if weights is not None:
            segments = (*(each.reweighed(weights, threads) for each in segments[:-1]), segments[-1])
            self._layout = segments, None
        return segments


def _searches(
    segments: Sequence[Segment], queries: Array | None
) -> Iterator[list[tuple[Segment, int, Array | None]]]:
    """For each batch of queries: every segment, its first row, and what to ask of it."""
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
    """Scaled, for cosine and inner product. Other metrics weigh differences, which rounds less."""
    return summary.scaled(rows) if summary and metric.depends_on_origin else rows
