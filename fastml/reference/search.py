"""Nearest neighbours by definition: measure the distance to every row, and sort."""

from collections.abc import Iterator, Sequence

import numpy as np

from fastml._base.input.arrays import is_usable
from fastml._base.input.numbers import relative_noise
from fastml._base.input.sparse import dense
from fastml._base.persistence.fields import State
from fastml._base.types import Array, Cells, Floats, RowNumbers
from fastml._kernels.native import BadValueError
from fastml.neighbors._faiss import Algorithm, FaissIndex
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import Neighborhoods, Radius
from fastml.neighbors._packing import packed
from fastml.reference.distances import distances, lengths


class PlainIndex:
    algorithm, is_mapped = "brute", False

    def __init__(
        self,
        metric: Metric,
        algorithm: Algorithm,
        batches: Sequence[Array] = (),
        scaled_by: Sequence[Array] = (),
    ) -> None:
        self.metric, self.batches, self.scaled_by = metric, batches, scaled_by or batches

    @property
    def n_rows(self) -> int:
        return sum(map(len, self.batches))

    @property
    def nbytes(self) -> int:
        return sum(batch.nbytes for batch in self.batches)

    def added(self, rows: Array, threads: int) -> PlainIndex:
        return PlainIndex(self.metric, "brute", (*self.batches, self.check(rows).copy()))

    def emptied(self, metric: Metric) -> PlainIndex:
        return PlainIndex(metric, "brute")

    def subset(self, positions: RowNumbers, threads: int) -> PlainIndex:
        return PlainIndex(self.metric, "brute", [self.own_queries(positions)[1]], self.scaled_by)

    def refitted(self, positions: RowNumbers, threads: int) -> PlainIndex:
        return PlainIndex(self.metric, "brute", [self.own_queries(positions)[1]])

    def own_queries(self, positions: RowNumbers) -> tuple[PlainIndex, Array]:
        return self, np.concatenate(self.batches)[positions]

    def nearest(
        self, queries: Array | None, k: int, faiss: FaissIndex | None, threads: int
    ) -> tuple[Floats, RowNumbers]:
        found = [(distance[:k], rows[:k]) for distance, rows in self.rankings(queries)]
        distance, rows = map(np.array, zip(*found, strict=True))
        return distance, rows

    def within(self, queries: Array | None, radius: Radius, threads: int) -> Neighborhoods:
        radii = np.broadcast_to(radius, self.n_rows if queries is None else len(queries))
        found = [
            (each[each <= limit], rows[each <= limit])
            for limit, (each, rows) in zip(radii, self.rankings(queries), strict=True)
        ]
        distance, rows = map(np.concatenate, zip(*found, strict=True))
        return Neighborhoods(distance, rows, np.cumsum([0, *(len(each) for each, _ in found)]))

    def contents(self) -> tuple[list[State], None]:
        return [packed(batch) for batch in self.batches], None

    def rankings(self, queries: Array | None) -> Iterator[tuple[Floats, RowNumbers]]:
        """For each query, every row's distance and number, nearest first."""
        metric, rows = self.metric, np.concatenate(self.batches)
        asked = rows if queries is None else self.check(queries)
        with np.errstate(all="ignore"):
            lows, means, units = scaling(np.concatenate(self.scaled_by), metric.scale)
            units = units if metric.factors is None else units / metric.factors
            rows, asked = rows.astype(np.float64), asked.astype(np.float64)
            if metric.depends_on_origin:
                rows, asked = ((each - lows - means) / units for each in (rows, asked))
        for i, query in enumerate(asked):
            others = np.arange(len(rows))
            others = others[others != i] if queries is None else others
            with np.errstate(all="ignore"):
                distance = distances(metric, rows[others], query, units)
            # A stable sort leaves rows at one distance in their first order.
            order = np.argsort(distance, kind="stable")
            yield distance[order], others[order]

    def check(self, cells: Cells) -> Array:
        rows = dense(cells)
        if not is_usable(rows, self.metric.allow_nan).all():
            raise BadValueError
        return rows


def scaling(rows: Array, scale: str | None) -> tuple[Floats, Floats, Floats]:
    """A scaled value is (value - low - mean) / unit."""
    zeros = np.zeros(rows.shape[1])
    if scale is None:
        return zeros, zeros, zeros + 1
    noise = relative_noise(rows.dtype)
    rows = rows.astype(np.float64)
    lows = np.fmin.reduce(rows)
    ranges, means = np.fmax.reduce(rows - lows), (rows - lows).mean(axis=0)
    deviations = lengths((rows - lows - means).T) / np.sqrt(len(rows))
    # A column that varies in its last bits alone is constant. Infinity takes it out of distances.
    varies = ranges > noise * np.fmax.reduce(np.abs(rows))
    means, spreads = (means, deviations) if scale == "standard" else (zeros, ranges)
    return lows, means, np.where(varies, spreads, np.inf)
