"""The parts of a neighbour model as a file holds them. docs/model-files.md describes them."""

from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_choice, check_number
from fastml._base.input.numbers import kernel_dtype
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.types import Array, Floats
from fastml.neighbors._faiss import FaissIndex
from fastml.neighbors._metrics import NAMES, SCALES, Metric
from fastml.neighbors._scaling import Summary


def rows_state(rows: Array, origin: Floats | None) -> State:
    """With an origin, the rows are bytes that count up from it."""
    are_bits = origin is not None and bool(rows.max() <= 1)
    values = np.packbits(rows, axis=1) if are_bits else rows
    return {"values": values, "origin": origin, "are_bits": are_bits}


def restored_rows(state: State, width: int) -> Array:
    rows = fields.field(state, "values", np.ndarray)
    require(rows.ndim == 2 and rows.dtype in (np.uint8, np.float32, np.float64), "rows")
    if state["are_bits"]:
        require(rows.shape[1] == (width + 7) // 8, "rows")
        rows = np.unpackbits(rows, axis=1, count=width)
    require(rows.shape[1] == width, "rows")
    return decoded(rows, None if state["origin"] is None else fields.floats(state, "origin", width))


def decoded(rows: Array, origin: Floats | None) -> Array:
    if origin is not None:
        extremes = origin.min(), (origin + rows.max(axis=0)).max()
        narrowest = np.result_type(*(np.min_scalar_type(int(value)) for value in extremes))
        rows = rows + origin.astype(kernel_dtype(narrowest))
    return rows.astype(kernel_dtype(rows.dtype), copy=not rows.flags.aligned)


def metric_state(metric: Metric) -> State:
    names = "name", "p", "scale", "factors", "is_categorical"
    return {name: getattr(metric, name) for name in names}


def restored_metric(state: State, width: int) -> Metric:
    name, scale = state["name"], state["scale"]
    check_choice("metric", name, NAMES)
    check_choice("scale", scale, SCALES)
    factors = fields.weights(state, "factors", width)
    require(
        factors is None or name in ("euclidean", "manhattan", "chebyshev", "minkowski"), "factors"
    )
    require(scale is None or name not in ("hamming", "haversine"), "scale")
    flags = fields.array(state, "is_categorical", bool, width) if name == "gower" else None
    return Metric(name, check_number("p", state["p"], 0.01), scale, factors, flags)


def summary_state(summary: Summary | None) -> State | None:
    if summary is None:
        return None
    names = "count", "lows", "highs", "means_above_lows", "deviations"
    return {name: getattr(summary, name) for name in names} | {"dtype": summary.dtype.name}


def restored_summary(state: State | None, metric: Metric, width: int) -> Summary | None:
    if state is None:
        return None
    check_choice("dtype", state["dtype"], ("uint8", "float32", "float64"))
    require(metric.scale and fields.field(state, "count", int) > 0, "scaling")
    # A column without a known value has infinite ends.
    lows, highs = (fields.array(state, name, np.float64, width) for name in ("lows", "highs"))
    require(not np.isnan([lows, highs]).any(), "scaling")
    length = width if metric.scale == "standard" else 0
    means = fields.array(state, "means_above_lows", np.float64, length)
    deviations = fields.array(state, "deviations", np.float64, length)
    require(np.isfinite([means, deviations]).all(), "scaling")
    return Summary(state["count"], np.dtype(state["dtype"]), lows, highs, means, deviations)


def algorithm_state(algorithm: Any) -> Any:
    if not isinstance(algorithm, FaissIndex):
        return algorithm
    return {"factory": algorithm.factory, "overfetch": algorithm.overfetch, **algorithm.parameters}


def restored_algorithm(state: Any) -> Any:
    return FaissIndex(**state) if isinstance(state, dict) else state
