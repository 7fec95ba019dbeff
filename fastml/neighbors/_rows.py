"""The fitted rows of a neighbour model, and searching them for rows given in any container."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from fastml._base.estimator.parameters import check_count, check_number
from fastml._base.growing import GrowingArray
from fastml._base.input.arrays import as_array, as_real, row_and_column
from fastml._base.input.numbers import LARGE_INTEGER, as_float16_if_exact
from fastml._base.input.schema import Schema
from fastml._base.input.sparse import dense, stacked
from fastml._base.runtime import thread_count
from fastml._base.types import Cells, Data, Floats, RowNumbers
from fastml._errors import InputError, Row, Subject
from fastml._kernels.native import BadValueError
from fastml.neighbors._faiss import Algorithm, faiss_of
from fastml.neighbors._index import Index, NativeIndex, Searchable
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import Neighborhoods, Radius, radius_of, stacked_nearest
from fastml.neighbors._reencoding import widened_for, with_kinds_from
from fastml.neighbors._removals import Removals
from fastml.neighbors._selecting import searched_among

# Below this many cells, or query cells times rows, a job is not worth counting the cores for.
_SMALL_FIT, _SMALL_SEARCH = 5000, 100_000


class LeftOut(NamedTuple):
    """Rows of weight zero, which are kept only to be queries when X is None."""

    numbers: GrowingArray
    parts: tuple[Cells, ...]

    @classmethod
    def of(cls, numbers: RowNumbers, cells: Cells) -> LeftOut:
        return cls(GrowingArray(numbers), (cells,))

    def added(self, numbers: RowNumbers, cells: Cells) -> LeftOut:
        return LeftOut(self.numbers.appended(numbers), (*self.parts, cells))


@dataclass(frozen=True, eq=False)
class FittedRows:
    """Rows of weight zero are left out of the index, and the others keep their numbers.

    A search gives positions in the index, by which labels and weights are kept too. `numbers_of`
    turns those into the row numbers that the user knows. X=None makes each fitted row a query.
    """

    schema: Schema
    metric: Metric
    index: Index
    n_rows: int = 0  # with those that are left out or removed
    weights: GrowingArray | None = None
    # The number of each row in the index, unless that is its position.
    numbers: GrowingArray | None = None
    left_out: LeftOut | None = None
    # The columns that have had only missing cells, so that their kind is still open.
    unknown: tuple[int, ...] = ()
    # All the rows ever removed, and those of them that are still in the index.
    n_removed: int = 0
    removals: Removals | None = None

    def nearest(
        self, X: Data, k: Any, algorithm: Algorithm, n_jobs: int | None, among: Data = None
    ) -> tuple[Floats, RowNumbers]:
        """The distances and positions of the k nearest rows."""
        k = check_count("n_neighbors", k)
        return self.nearest_to(self.encode(X), k, algorithm, n_jobs, among)

    def nearest_to(
        self, queries: Cells, k: int, algorithm: Algorithm, n_jobs: int | None, among: Data = None
    ) -> tuple[Floats, RowNumbers]:
        """`nearest`, for queries that are already encoded."""
        index = self.index if among is None and not self.removals else searched_among(self, among)
        if k > index.n_rows - (queries is None):
            raise self._too_few_rows(k, index.n_rows, leaves_self_out=queries is None)
        goal = k, faiss_of(algorithm) if among is None else None
        distances, rows = self._search(index.nearest, queries, goal, n_jobs)
        if queries is None and (left_out := self._left_out_queries()):
            cells, order = left_out
            more = self._search(index.nearest, cells, goal, n_jobs)
            distances, rows = stacked_nearest([(distances, rows), more])
            distances, rows = distances[order], rows[order]
        if self.metric.may_overflow:
            ends = distances[:, 0 if self.metric.name == "inner_product" else -1]
            if np.isinf(ends).any():
                raise self._overflow(np.argmax(np.isinf(ends)))
        return distances, rows

    def within(self, X: Data, radius: Any, n_jobs: int | None, among: Data = None) -> Neighborhoods:
        """The distances and positions of the rows within a radius."""
        index = self.index if among is None and not self.removals else searched_among(self, among)
        queries = self.encode(X)
        count = self.n_rows - self.n_removed if queries is None else len(queries)
        radius = checked_radius(radius, self.metric.name, count)
        if queries is None and (left_out := self._left_out_queries()):
            cells, order = left_out
            places = np.split(np.argsort(order), [count - len(cells)])
            parts = [
                self._search(index.within, asked, (radius_of(radius, at),), n_jobs)
                for asked, at in zip((None, cells), places, strict=True)
            ]
            found = Neighborhoods.stacked(parts).reordered(order)
        else:
            found = self._search(index.within, queries, (radius,), n_jobs)
        if self.metric.may_overflow and (is_infinite := np.isinf(found.distances)).any():
            raise self._overflow(found.queries()[np.argmax(is_infinite)])
        return found

    @property
    def n_searched(self) -> int:
        return self.index.n_rows - (self.removals.count if self.removals else 0)

    def searched_positions(self) -> RowNumbers:
        """Those of the rows in the index that are not removed."""
        positions = np.arange(self.index.n_rows)
        return positions[~self.removals.holds(positions)] if self.removals else positions

    def indexed(self) -> FittedRows:
        """Only the rows in the index, numbered by their positions."""
        return FittedRows(self.schema, self.metric, self.index, self.index.n_rows, self.weights)

    def numbers_of(self, positions: RowNumbers) -> RowNumbers:
        return self.numbers.array[positions] if self.numbers else positions

    def encode(self, X: Data) -> Cells:
        if X is None:
            return None
        metric = self.metric
        return metric.prepared(self.schema.encode(metric.table_of(X)), self.schema)

    def check_may_change(self, method: str) -> None:
        if self.metric.name == "precomputed":
            raise ValueError(
                f"{method} would change the columns of precomputed distances: fit again"
            )
        if self.metric.scale and self.metric.depends_on_origin:
            raise ValueError(
                f"{method} cannot rescale earlier rows under the metric {self.metric.name!r}: "
                "scale the rows yourself, and pass scale=None"
            )

    def ready_for(self, X: Data, n_jobs: int | None) -> tuple[FittedRows, Cells]:
        """These rows under a schema that knows X's values too; and X encoded, for `added`."""
        self.check_may_change("partial_fit")
        # Matched once, since that may warn, or compute a Dask frame.
        is_plain = self.schema.names is None and self.schema.is_ready(X)
        table = X if is_plain else self.schema.match(self.metric.table_of(X))
        rows = with_kinds_from(self, table, n_jobs) if self.unknown else self
        schema, encoded = rows.schema.extended(table)
        is_wide = isinstance(encoded, np.ndarray) and encoded.dtype == np.float64
        if is_wide and np.count_nonzero(np.abs(encoded) >= LARGE_INTEGER):
            rows = widened_for(rows, table, n_jobs)
            schema, encoded = rows.schema.extended(table)
        if isinstance(encoded, np.ndarray) and schema.source_types[:1] == ("float16",):
            encoded = as_float16_if_exact(encoded)
        encoded = self.metric.prepared(encoded, schema)
        return rows if schema is rows.schema else replace(rows, schema=schema), encoded

    def added(self, encoded: Cells, weights: Floats | None, n_jobs: int | None) -> FittedRows:
        is_small = n_jobs is None and self.n_rows + len(encoded) < _SMALL_FIT / encoded.shape[1]
        threads = 1 if is_small else thread_count(n_jobs)
        is_kept = None if weights is None or weights.all() else weights > 0
        left_out = self.left_out
        if is_kept is not None:
            self.schema.check_values(encoded, self.metric.allow_nan)
            others = self.n_rows + np.flatnonzero(~is_kept), encoded[~is_kept]
            left_out = left_out.added(*others) if left_out else LeftOut.of(*others)
        try:
            index = self._index_with(encoded, is_kept, threads)
        except BadValueError:
            self.schema.check_values(encoded, self.metric.allow_nan)
            raise
        rows = self.with_index(index, len(encoded), weights, left_out)
        if not self.metric.allow_nan:
            return rows
        candidates = self.unknown if self.n_rows else range(self.schema.width)
        return replace(rows, unknown=unknown_columns(encoded, candidates))

    def with_index(
        self, index: Searchable, count: int, weights: Floats | None, left_out: LeftOut | None
    ) -> FittedRows:
        """Once `count` more rows with these weights, but for any of zero, are in `index`."""
        all_weights, numbers = self.weights, self.numbers
        if weights is not None or all_weights:
            all_weights = all_weights or GrowingArray(np.ones(self.index.n_rows))
            weights = np.ones(count) if weights is None else weights
            all_weights = all_weights.appended(weights[weights > 0])
        if numbers or (weights is not None and not weights.all()):
            kept = np.arange(count) if weights is None else np.flatnonzero(weights)
            numbers = (numbers or GrowingArray(np.arange(self.n_rows))).appended(self.n_rows + kept)
        # An estimator whose index is only Searchable asks no more of it.
        first = self.schema, self.metric, cast(Index, index), self.n_rows + count
        return FittedRows(*first, all_weights, numbers, left_out, (), self.n_removed, self.removals)

    def _index_with(self, encoded: Cells, is_kept: Any, threads: int) -> Index:
        kept = encoded if is_kept is None else encoded[is_kept]
        if self.metric.name != "precomputed":
            return self.index.added(kept, threads)
        if len(encoded) != encoded.shape[1]:
            raise ValueError(f"Precomputed distances must be square in fit, not {encoded.shape}")
        columns = np.arange(len(encoded)) if is_kept is None else np.flatnonzero(is_kept)
        return NativeIndex.of_distances(kept, self.metric, columns)

    def _left_out_queries(self) -> tuple[Cells, RowNumbers] | None:
        """Any rows of weight zero, and the order that puts them back among the others."""
        if not (count := self.n_rows - self.n_removed - self.n_searched):
            return None
        if not self.left_out or len(self.left_out.numbers.array) != count:
            raise ValueError(
                "X=None makes every fitted row a query, but a saved model does not keep the rows "
                "of weight zero: pass the rows as X"
            )
        numbers = np.append(self.numbers_of(self.searched_positions()), self.left_out.numbers.array)
        return stacked(self.left_out.parts), np.argsort(numbers)

    def _search[Result](
        self,
        method: Callable[..., Result],
        queries: Cells,
        goal: tuple[Any, ...],
        n_jobs: int | None,
    ) -> Result:
        is_small = queries is not None and queries.size * self.n_rows < _SMALL_SEARCH
        try:
            return method(queries, *goal, 1 if is_small else thread_count(n_jobs))
        except BadValueError:
            if queries is not None:
                self.schema.check_values(queries, self.metric.allow_nan)
            raise

    def _too_few_rows(self, k: int, searched: int, leaves_self_out: bool) -> ValueError:
        message = (
            f"n_neighbors = {k} is more than there are rows to find: n_samples_fit = {self.n_rows}"
        )
        lacking = {
            "have a weight of zero": self.n_rows - self.n_removed - self.n_searched,
            "were removed": self.n_removed,
            "are not in among": self.n_searched - searched,
        }
        message += "".join(f", of which {count} {why}" for why, count in lacking.items() if count)
        if leaves_self_out:
            message += ", and a row is not its own neighbour"
        return ValueError(message)

    def _overflow(self, query: Any) -> InputError:
        kind = "scaled distances" if self.metric.scale else "distances"
        return InputError(
            Row(int(query)), " of ", Subject(), f" is so far out that its {kind} overflow"
        )


def unknown_columns(cells: Cells, candidates: Iterable[int]) -> tuple[int, ...]:
    """Those whose every cell is missing."""
    first = dense(cells[:1])[0].tolist()
    return tuple(j for j in candidates if first[j] != first[j] and np.isnan(cells[:, j]).all())


def checked_radius(radius: Any, metric: Any, queries: int | None = None) -> Radius:
    least = -np.inf if metric == "inner_product" else 0
    if not np.ndim(radius):
        return check_number("radius", radius, least)
    radii = as_real(as_array(radius, "radius"), "radius", row_and_column).astype(np.float64)
    if radii.ndim != 1 or queries not in (None, len(radii)) or not (radii >= least).all():
        raise ValueError(f"radius must be a number from {least:g} up, or one for each query")
    return radii
