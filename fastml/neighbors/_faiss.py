"""FAISS as a source of candidates, which the exact routine then reranks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.extras import import_extra
from fastml._base.runtime import was_loaded_before_fork
from fastml._base.types import Array, Floats, RowNumbers
from fastml._kernels.native import Index
from fastml.neighbors._metrics import WITH_GAPS, Metric

_METRIC_OF_NORM = {"l2": "L2", "l1": "L1", "max": "Linf", "dot": "INNER_PRODUCT", "power": "Lp"}
_OF_ANY_NORM = re.compile(r"Flat|HNSW\d*([,_]Flat)?|IVF\d+,Flat")
# FAISS squares coordinates in float32. Clipping moves no two points apart.
_LARGEST_COORDINATE = 1e15


@dataclass(init=False, repr=False)
class FaissIndex:
    """A FAISS index to search with, as an estimator's `algorithm`.

    Distances are always true, and k real rows are always found. With any index but "Flat", some of
    the nearest rows may be missed: `measure_recall` tells how many.

    Parameters
    ----------
    factory : str, default="Flat"
        Any FAISS factory string, such as "IVF1024,Flat", "HNSW32" or "IVF1024,PQ16".
    overfetch : int, optional
        FAISS proposes this many candidates for each neighbour wanted. By default 10 for a product
        quantiser, and otherwise 2.
    **parameters
        FAISS's search parameters, such as `nprobe` or `efSearch`. Their values, and `overfetch`,
        may be changed through `set_params` without fitting again.

    Attributes
    ----------
    factory : str
        As given.
    overfetch : int or None
        As given.
    parameters : dict
        The search parameters, by name.

    Examples
    --------
    >>> FaissIndex("IVF1024,Flat", nprobe=16)
    FaissIndex('IVF1024,Flat', nprobe=16)
    """

    factory: str
    overfetch: int | None
    parameters: dict[str, float]

    def __init__(
        self, factory: str = "Flat", *, overfetch: int | None = None, **parameters: float
    ) -> None:
        if not isinstance(factory, str):
            raise TypeError(f"factory must be a string such as 'IVF1024,Flat', not {factory!r}")
        self.factory, self.parameters = factory.strip(), parameters
        self.overfetch = None if overfetch is None else check_count("overfetch", overfetch)

    def __repr__(self) -> str:
        named = self.parameters | ({"overfetch": self.overfetch} if self.overfetch else {})
        return (
            f"FaissIndex({', '.join([repr(self.factory), *map('%s=%r'.__mod__, named.items())])})"
        )


type Algorithm = Literal["auto", "brute", "kd_tree", "ball_tree", "faiss"] | FaissIndex


def faiss_of(algorithm: Algorithm) -> FaissIndex | None:
    if isinstance(algorithm, FaissIndex):
        return algorithm
    return FaissIndex() if algorithm == "faiss" else None


def serves(settings: FaissIndex, metric: Metric) -> bool:
    if metric.kernel in (None, "hamming", *WITH_GAPS):
        return False
    # Most indexes train, quantize or transform as if distance were Euclidean.
    is_other_norm = metric.kernel in ("manhattan", "chebyshev", "minkowski")
    return not is_other_norm or bool(_OF_ANY_NORM.fullmatch(settings.factory))


def check_serves(algorithm: Algorithm, metric: Metric) -> None:
    if (settings := faiss_of(algorithm)) and not serves(settings, metric):
        others = "'Flat', 'HNSW32', 'IVF64,Flat' or " if serves(FaissIndex(), metric) else ""
        raise ValueError(
            f"FAISS has no {metric.name.capitalize()} distance in {settings!r}: "
            f"use {others}algorithm='auto'"
        )


class Proposer:
    """A FAISS index over the points of a native one.

    It is built by `prepare` or by the first search, never by loading: a short factory string in a
    model file could ask for any amount of memory.
    """

    def __init__(self, native: Index, settings: FaissIndex, p: float) -> None:
        self._native, self._settings, self._p = native, settings, p
        # The index, and the search parameters that it has. They are replaced together.
        self._tuned: tuple[Any, FaissIndex] | None = None

    def prepare(self, threads: int) -> tuple[Any, FaissIndex]:
        if tuned := self._tuned:
            return tuned
        points = _clipped(self._native.float_rows(threads))
        with self._calling(threads) as faiss:
            metric = getattr(faiss, f"METRIC_{_METRIC_OF_NORM[self._native.norm]}")
            index = faiss.index_factory(points.shape[1], self._settings.factory, metric)
            for part in "storage", "quantizer":
                (getattr(index, part, None) or index).metric_arg = index.metric_arg = self._p
            _tune(faiss, index, self._settings)
            index.train(points)
            index.add(points)
        tuned = self._tuned = index, self._settings
        return tuned

    def propose(
        self, queries: Array | None, k: int, wanted: FaissIndex, threads: int
    ) -> tuple[RowNumbers, Floats | None]:
        """The candidates and, from the flat index, the total that no other row falls below."""
        index, settings = self.prepare(threads)
        points = _clipped(self._native.float_queries(queries, threads))
        is_flat = settings.factory == "Flat"
        is_alike = (
            wanted.factory == settings.factory
            and wanted.parameters.keys() == settings.parameters.keys()
        )
        with self._calling(threads) as faiss:
            if is_alike and wanted.parameters != settings.parameters:
                # A copy is tuned, since another thread may be searching the index.
                index = faiss.deserialize_index(faiss.serialize_index(index))
                _tune(faiss, index, wanted)
                self._tuned = index, wanted
            overfetch = (wanted if is_alike else settings).overfetch
            count = k * (overfetch or (10 if "PQ" in settings.factory else 2))
            count += (queries is None) + 8 * is_flat
            totals, slots = index.search(points, min(count, index.ntotal))
        floors = totals[:, -1] * (-1.0 if self._native.norm == "dot" else 1.0)
        return slots, floors if is_flat else None

    @contextmanager
    def _calling(self, threads: int) -> Iterator[Any]:
        faiss = import_extra("faiss", "faiss")
        before = faiss.omp_get_max_threads()
        # OpenMP's pool does not survive a fork, and the child would wait for it for ever.
        faiss.omp_set_num_threads(1 if was_loaded_before_fork("faiss") else threads)
        try:
            yield faiss
        except RuntimeError as error:
            reason = re.sub(r"^Error in .*:\d+: (Error: '.*' failed: )?", "", str(error))
            raise ValueError(f"FAISS cannot use {self._settings!r}: {reason}") from None
        finally:
            faiss.omp_set_num_threads(before)


def _tune(faiss: Any, index: Any, settings: FaissIndex) -> None:
    for name, value in settings.parameters.items():
        faiss.ParameterSpace().set_index_parameter(index, name, float(value))


def _clipped(points: Array) -> Array:
    """In place. The NaN of a zero query under cosine goes too: the native search answers it."""
    np.fmin(points, _LARGEST_COORDINATE, out=points)
    clipped: Array = np.fmax(points, -_LARGEST_COORDINATE, out=points)
    return clipped
