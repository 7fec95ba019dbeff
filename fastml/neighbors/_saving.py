"""What the file of a neighbour model holds. docs/model-files.md describes the fields."""

from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_choice, check_number
from fastml._base.growing import GrowingArray
from fastml._base.input.arrays import is_usable
from fastml._base.input.classes import Classes
from fastml._base.input.encoders import Categorical, Ordinal
from fastml._base.input.schema import Schema
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.persistence.schemas import restored_names, restored_schema, schema_state
from fastml.neighbors._faiss import Algorithm, FaissIndex
from fastml.neighbors._index import NativeIndex, as_stored
from fastml.neighbors._metrics import NAMES, SCALES, Metric, gower_for
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._packing import unpacked
from fastml.neighbors._rows import FittedRows, unknown_columns
from fastml.neighbors._scaling import Summary
from fastml.neighbors._voting import ClassVoter, MeanVoter

_SUMMARY_FIELDS = "count", "lows", "highs", "means_above_lows", "deviations"


def model_state(model: NeighborModel) -> State:
    """Nothing of the rows of weight zero is written, not even their categories."""
    rows, voter = model.rows, model.voter
    parts, summary = rows.index.contents()
    state = {
        "schema": schema_state(_without_absent_categories(rows.schema, parts)),
        "metric": {name: getattr(rows.metric, name) for name in ("name", "p", "scale", "factors")},
        "scaling": summary and _summary_state(summary),
        "rows": parts,
        "n_rows": rows.n_rows,
        "row_numbers": rows.numbers and rows.numbers.array,
        "row_weights": rows.weights and rows.weights.array,
        "output_names": model.output_names,
    }
    if isinstance(voter, ClassVoter):
        state["labels"] = [
            {"classes": classes.sorted, "codes": classes.ranks[codes.array]}
            for classes, codes in zip(voter.classes, voter.codes, strict=True)
        ]
    elif isinstance(voter, MeanVoter):
        state |= {"targets": voter.targets.array, "has_flat_targets": voter.is_flat}
    return state if model.scores is None else state | {"scores": model.scores}


def restored_model(
    state: State, parts: tuple[str, ...], algorithm: Algorithm, threads: int, owner: str
) -> NeighborModel:
    """`parts` says which of "labels", "targets" and "scores" the estimator needs."""
    rows = _restored_rows(state, algorithm, threads, owner)
    count = rows.index.n_rows
    voter: ClassVoter | MeanVoter | None = None
    if "labels" in parts:
        voter = _restored_labels(state["labels"], count)
    elif "targets" in parts:
        targets = fields.floats(state, "targets", count, None)
        is_flat = fields.field(state, "has_flat_targets", bool)
        require(targets.size, "targets")
        voter = MeanVoter(GrowingArray(targets), is_flat)
    scores = fields.array(state, "scores", np.float64, None) if "scores" in parts else None
    return NeighborModel(rows, voter, restored_names(state["output_names"]), scores)


def algorithm_state(algorithm: Any) -> Any:
    if not isinstance(algorithm, FaissIndex):
        return algorithm
    return {"factory": algorithm.factory, "overfetch": algorithm.overfetch, **algorithm.parameters}


def restored_algorithm(state: Any) -> Any:
    return FaissIndex(**state) if isinstance(state, dict) else state


def _without_absent_categories(schema: Schema, parts: list[State]) -> Schema:
    if not schema.categorical_columns:
        return schema
    cells, encoders = unpacked(parts, schema.width), list(schema.encoders)
    for j, encoder in enumerate(schema.encoders):
        if isinstance(encoder, Categorical):
            codes = cells[:, j]
            encoders[j] = encoder.keeping(np.bincount(codes[codes >= 0].astype(int)).nonzero()[0])
    return schema.with_encoders(encoders)


def _restored_rows(state: State, algorithm: Algorithm, threads: int, owner: str) -> FittedRows:
    schema = restored_schema(state["schema"], owner)
    require(not any(isinstance(each, Ordinal) for each in schema.distinct_encoders), "columns")
    cells, metric = unpacked(state["rows"], schema.width), _restored_metric(state["metric"], schema)
    metric.check_rows(cells)
    for j, encoder in enumerate(schema.encoders if schema.categorical_columns else ()):
        if isinstance(encoder, Categorical):
            require(not (cells[:, j] >= len(encoder.vocabulary)).any(), "categories")
    summary = _restored_summary(state["scaling"], metric, schema.width)
    if metric.scale and not summary:
        # The reference saves its rows unscaled.
        summary = Summary.of(cells, metric, threads)
        cells = as_stored(cells, metric, summary)
    index = NativeIndex.of(cells, metric, summary, algorithm, threads)

    unknown = unknown_columns(cells, range(schema.width)) if metric.allow_nan else ()
    n_rows, weights = fields.field(state, "n_rows", int), None
    if state["row_weights"] is not None:
        weights = GrowingArray(fields.floats(state, "row_weights", len(cells), least=5e-324))
    if state["row_numbers"] is None:
        require(n_rows == len(cells), "n_rows")
        return FittedRows(schema, metric, index, n_rows, weights, unknown=unknown)
    numbers = fields.array(state, "row_numbers", np.int64, len(cells))
    is_rising = numbers[0] >= 0 and (numbers[1:] > numbers[:-1]).all() and numbers[-1] < n_rows
    require(weights and is_rising and len(cells) < n_rows < 2**62, "row_numbers")
    # Only a model that is migrated from version 1 has its rows of weight zero.
    left_out = None
    if "left_out" in state:
        left_out = GrowingArray(unpacked(state["left_out"], schema.width))
        require(is_usable(left_out.array, metric.allow_nan).all(), "rows")
    return FittedRows(
        schema, metric, index, n_rows, weights, GrowingArray(numbers), left_out, unknown
    )


def _restored_labels(outputs: list[State], count: int) -> ClassVoter:
    classes = [Classes(fields.classes(each["classes"])) for each in outputs]
    codes = [fields.array(each, "codes", np.int32, count) for each in outputs]
    pairs = zip(classes, codes, strict=True)
    require(codes and all(0 <= c.min() <= c.max() < len(known) for known, c in pairs), "labels")
    return ClassVoter(classes, list(map(GrowingArray, codes)))


def _restored_metric(state: State, schema: Schema) -> Metric:
    name, scale = state["name"], state["scale"]
    check_choice("metric", name, NAMES)
    check_choice("scale", scale, SCALES)
    if name == "gower":
        return gower_for(schema)
    factors = fields.weights(state, "factors", schema.width)
    is_minkowski = name in ("euclidean", "manhattan", "chebyshev", "minkowski")
    require(factors is None or is_minkowski, "factors")
    require(scale is None or name not in ("hamming", "haversine"), "scale")
    return Metric(name, check_number("p", state["p"], 0.01), scale, factors)


def _summary_state(summary: Summary) -> State:
    state = {name: getattr(summary, name) for name in _SUMMARY_FIELDS}
    return state | {"dtype": summary.dtype.name}


def _restored_summary(state: State | None, metric: Metric, width: int) -> Summary | None:
    if state is None:
        return None
    check_choice("dtype", state["dtype"], ("uint8", "float32", "float64"))
    require(metric.scale and fields.field(state, "count", int) > 0, "scaling")
    # A column without a known value has infinite ends.
    lows, highs = (fields.array(state, name, np.float64, width) for name in ("lows", "highs"))
    require(not np.isnan(np.stack([lows, highs])).any(), "scaling")
    length = width if metric.scale == "standard" else 0
    means = fields.array(state, "means_above_lows", np.float64, length)
    deviations = fields.array(state, "deviations", np.float64, length)
    require(np.isfinite(np.stack([means, deviations])).all(), "scaling")
    return Summary(state["count"], np.dtype(state["dtype"]), lows, highs, means, deviations)
