"""The fitted rows of a neighbour model, and searching them for rows given in any container."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from fastml._base.estimator.parameters import check_count, check_number
from fastml._base.growing import GrowingArray
from fastml._base.input.numbers import LARGE_INTEGER
from fastml._base.input.schema import Schema
from fastml._base.runtime import thread_count
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml._errors import InputError, Row, Subject
from fastml._kernels.native import BadValueError
from fastml.neighbors._faiss import Algorithm, faiss_of
from fastml.neighbors._index import Index, Searchable
from fastml.neighbors._metrics import Metric
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._reencoding import widened_for, with_kinds_from

# Below this many cells, or query cells times rows, a job is not worth counting the cores for.
_SMALL_FIT, _SMALL_SEARCH = 5000, 100_000


@dataclass(frozen=True, eq=False)
class FittedRows:
    """Rows of weight zero are left out of the index, and the others keep their numbers.

    A search gives positions in the index, by which labels and weights are kept too. `numbers_of`
    turns those into the row numbers that the user knows. X=None makes each fitted row a query.
    """

    schema: Schema
    metric: Metric
    index: Index
    n_rows: int = 0
    weights: GrowingArray | None = None
    # If rows are left out: the number of each row in the index, and the others, for X=None.
    numbers: GrowingArray | None = None
    left_out: GrowingArray | None = None
    # The columns that have had only missing cells, so that their kind is still open.
    unknown: tuple[int, ...] = ()

    def nearest(
        self, X: Data, k: Any, algorithm: Algorithm, n_jobs: int | None
    ) -> tuple[Floats, RowNumbers]:
        """The distances and positions of the k nearest rows."""
        return self.nearest_to(self.encode(X), check_count("n_neighbors", k), algorithm, n_jobs)

    def nearest_to(
        self, queries: Array | None, k: int, algorithm: Algorithm, n_jobs: int | None
    ) -> tuple[Floats, RowNumbers]:
        """`nearest`, for queries that are already encoded."""
        if k > self.index.n_rows - (queries is None):
            raise self._too_few_rows(k, leaves_self_out=queries is None)
        goal = k, faiss_of(algorithm)
        distances, rows = self._search(self.index.nearest, queries, goal, n_jobs)
        if queries is None and self.numbers:
            left_out, order = self._left_out_queries()
            more = self._search(self.index.nearest, left_out, goal, n_jobs)
            distances, rows = np.vstack([distances, more[0]]), np.vstack([rows, more[1]])
            distances, rows = distances[order], rows[order]
        if self.metric.may_overflow:
            ends = distances[:, 0 if self.metric.name == "inner_product" else -1]
            if np.isinf(ends).any():
                raise self._overflow(np.argmax(np.isinf(ends)))
        return distances, rows

    def within(self, X: Data, radius: Any, n_jobs: int | None) -> Neighborhoods:
        """The distances and positions of the rows within a radius."""
        queries, goal = self.encode(X), (checked_radius(radius, self.metric.name),)
        found = self._search(self.index.within, queries, goal, n_jobs)
        if queries is None and self.numbers:
            left_out, order = self._left_out_queries()
            more = self._search(self.index.within, left_out, goal, n_jobs)
            found = Neighborhoods.stacked([found, more]).reordered(order)
        if self.metric.may_overflow and (is_infinite := np.isinf(found.distances)).any():
            raise self._overflow(found.queries()[np.argmax(is_infinite)])
        return found

    def indexed(self) -> FittedRows:
        """Only the rows in the index, numbered by their positions."""
        return FittedRows(self.schema, self.metric, self.index, self.index.n_rows, self.weights)

    def numbers_of(self, positions: RowNumbers) -> RowNumbers:
        return self.numbers.array[positions] if self.numbers else positions

    def encode(self, X: Data) -> Array | None:
        if X is None:
            return None
        queries = self.schema.encode(X)
        self.metric.check_rows(queries)
        return queries

    def ready_for(self, X: Data, n_jobs: int | None) -> tuple[FittedRows, Array]:
        """These rows under a schema that knows X's values too; and X encoded, for `added`."""
        if self.metric.scale and self.metric.depends_on_origin:
            raise ValueError(
                f"partial_fit cannot rescale earlier rows under the metric {self.metric.name!r}: "
                "scale the rows yourself, and pass scale=None"
            )
        # Matched once, since that may warn, or compute a Dask frame.
        is_plain = self.schema.names is None and self.schema.is_ready(X)
        table = X if is_plain else self.schema.match(X)
        rows = with_kinds_from(self, table, n_jobs) if self.unknown else self
        schema, encoded = rows.schema.extended(table)
        if encoded.dtype == np.float64 and np.count_nonzero(np.abs(encoded) >= LARGE_INTEGER):
            rows = widened_for(rows, table, n_jobs)
            schema, encoded = rows.schema.extended(table)
        self.metric.check_rows(encoded)
        return rows if schema is rows.schema else replace(rows, schema=schema), encoded

    def added(self, encoded: Array, weights: Floats | None, n_jobs: int | None) -> FittedRows:
        is_small = n_jobs is None and self.n_rows + len(encoded) < _SMALL_FIT / encoded.shape[1]
        threads = 1 if is_small else thread_count(n_jobs)
        is_kept = None if weights is None or weights.all() else weights > 0
        if is_kept is not None:
            self.schema.check_values(encoded, self.metric.allow_nan)
        try:
            index = self.index.added(encoded if is_kept is None else encoded[is_kept], threads)
        except BadValueError:
            self.schema.check_values(encoded, self.metric.allow_nan)
            raise
        left_out = self.left_out
        if is_kept is not None:
            others = encoded[~is_kept]
            left_out = left_out.appended(others) if left_out else GrowingArray(others)
        rows = self.with_index(index, len(encoded), weights, left_out)
        if not self.metric.allow_nan:
            return rows
        candidates = self.unknown if self.n_rows else range(self.schema.width)
        return replace(rows, unknown=unknown_columns(encoded, candidates))

    def with_index(
        self, index: Searchable, count: int, weights: Floats | None, left_out: GrowingArray | None
    ) -> FittedRows:
        """Once `count` more rows with these weights, but for any of zero, are in `index`."""
        all_weights, numbers = self.weights, self.numbers
        if weights is not None or all_weights:
            all_weights = all_weights or GrowingArray(np.ones(self.index.n_rows))
            weights = np.ones(count) if weights is None else weights
            all_weights = all_weights.appended(weights[weights > 0])
        if weights is not None and (numbers or not weights.all()):
            numbers = numbers or GrowingArray(np.arange(self.n_rows))
            numbers = numbers.appended(self.n_rows + np.flatnonzero(weights))
        n_rows = self.n_rows + count
        # An estimator whose index is only Searchable neither adds rows nor searches a radius.
        whole = cast(Index, index)
        return FittedRows(self.schema, self.metric, whole, n_rows, all_weights, numbers, left_out)

    def _left_out_queries(self) -> tuple[Array, RowNumbers]:
        """The rows of weight zero, and the order that puts them back among the others."""
        assert self.numbers
        if not self.left_out or len(self.left_out.array) + self.index.n_rows != self.n_rows:
            raise ValueError(
                "X=None makes every fitted row a query, but a saved model does not keep the rows "
                "of weight zero: pass the rows as X"
            )
        others = np.setdiff1d(np.arange(self.n_rows), self.numbers.array, assume_unique=True)
        return self.left_out.array, np.argsort(np.append(self.numbers.array, others))

    def _search[Result](
        self,
        method: Callable[..., Result],
        queries: Array | None,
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

    def _too_few_rows(self, k: int, leaves_self_out: bool) -> ValueError:
        message = (
            f"n_neighbors = {k} is more than there are rows to find: n_samples_fit = {self.n_rows}"
        )
        if self.numbers:
            message += f", of which {self.n_rows - self.index.n_rows} have a weight of zero"
        if leaves_self_out:
            message += ", and a row is not its own neighbour"
        return ValueError(message)

    def _overflow(self, query: Any) -> InputError:
        kind = "scaled distances" if self.metric.scale else "distances"
        return InputError(
            Row(int(query)), " of ", Subject(), f" is so far out that its {kind} overflow"
        )


def unknown_columns(cells: Array, candidates: Iterable[int]) -> tuple[int, ...]:
    """Those whose every cell is missing."""
    first = cells[0].tolist()
    return tuple(j for j in candidates if first[j] != first[j] and np.isnan(cells[:, j]).all())


def checked_radius(radius: Any, metric: str) -> float:
    return check_number("radius", radius, -np.inf if metric == "inner_product" else 0)
