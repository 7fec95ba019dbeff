"""Each metric by its definition: the distance from one query to every row."""

import numpy as np

from fastml._base.types import Array, Floats
from fastml.neighbors._metrics import Metric


def distances(metric: Metric, rows: Floats, query: Floats, units: Floats) -> Floats:
    """`units` divide each column's differences."""
    gaps = np.abs(rows - query) / units
    result: Floats
    match metric.kernel:
        case "euclidean":
            result = lengths(gaps)
        case "sqeuclidean":
            result = (gaps**2).sum(axis=1)
        case "manhattan":
            result = gaps.sum(axis=1)
        case "chebyshev":
            result = gaps.max(axis=1)
        case "minkowski":
            result = minkowski_lengths(gaps, metric.p)
        case "cosine":
            result = cosine(near_one(rows)[0], near_one(query[None])[0][0])
        case "inner_product":
            products = (rows * query).sum(axis=1)
            result = np.where(np.isfinite(products), 0 - products, -np.inf)
        case "hamming":
            result = (rows != query).mean(axis=1)
        case "haversine":
            result = haversine(rows, query)
        case "jaccard":
            either, one = (rows != 0) | (query != 0), (rows != 0) ^ (query != 0)
            result = one.sum(axis=1) / either.sum(axis=1).clip(1)
        case "nan_euclidean":
            shared = (~np.isnan(gaps)).sum(axis=1)
            known = lengths(np.where(np.isnan(gaps), 0, gaps))
            result = np.where(shared > 0, known * np.sqrt(len(query) / shared), np.inf)
        case _:
            # Gower: the mean over the columns that both sides have.
            assert metric.is_categorical is not None
            terms = np.where(metric.is_categorical, np.sign(np.abs(rows - query)), gaps)
            shared = (~np.isnan(terms)).sum(axis=1)
            result = np.where(shared > 0, np.nansum(terms, axis=1) / shared, np.inf)
    return result


def near_one(vectors: Floats) -> tuple[Floats, Array]:
    """Each vector in units of a power of two that keeps its squares in range, and that power."""
    _, exponents = np.frexp(np.abs(vectors).max(axis=1))
    return np.ldexp(vectors, -exponents[:, None]), exponents


def lengths(vectors: Floats) -> Floats:
    scaled, exponents = near_one(vectors)
    result: Floats = np.ldexp(np.sqrt((scaled**2).sum(axis=1)), exponents)
    return result


def minkowski_lengths(gaps: Floats, p: float) -> Floats:
    totals, largest = (gaps**p).sum(axis=1), gaps.max(axis=1)
    rescaled = largest * ((gaps / largest[:, None]) ** p).sum(axis=1) ** (1 / p)
    is_in_range = (totals > 1e-250) & (totals < 1e300)
    result: Floats = np.where(is_in_range, totals ** (1 / p), np.fmax(rescaled, largest))
    return result


def cosine(rows: Floats, query: Floats) -> Floats:
    """A zero vector is at distance 1 from everything."""
    sizes = np.sqrt((rows**2).sum(axis=1) * (query**2).sum())
    return np.where(sizes > 0, (1 - (rows * query).sum(axis=1) / sizes).clip(0, 2), 1)


def haversine(rows: Floats, query: Floats) -> Floats:
    norths, north = (each.clip(-np.pi / 2, np.pi / 2) for each in (rows[:, 0], query[0]))
    across = np.sin((query[1] - rows[:, 1]) / 2) * np.sqrt(np.cos(north) * np.cos(norths))
    angles: Floats = 2 * np.arcsin(np.hypot(np.sin((north - norths) / 2), across).clip(max=1))
    return angles
