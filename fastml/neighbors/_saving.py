"""What the file of a neighbour model holds. docs/model-files.md describes the fields."""

from dataclasses import replace
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_choice, check_count, check_number
from fastml._base.growing import GrowingArray
from fastml._base.input.arrays import is_usable
from fastml._base.input.classes import Classes
from fastml._base.input.encoders import Categorical, Ordinal
from fastml._base.input.schema import Schema
from fastml._base.input.sparse import SparseRows, stacked, stored_values
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.persistence.schemas import restored_names, restored_schema, schema_state
from fastml._base.types import Cells, RowNumbers
from fastml.neighbors._densities import Densities
from fastml.neighbors._faiss import Algorithm, FaissIndex
from fastml.neighbors._index import NativeIndex, as_stored
from fastml.neighbors._metrics import MINKOWSKIS, NAMES, SCALABLE, SCALES, Metric, gower_for
from fastml.neighbors._model import NeighborModel
from fastml.neighbors._packing import DTYPES, unpacked
from fastml.neighbors._reductions import Whitening
from fastml.neighbors._reencoding import without_absent_categories
from fastml.neighbors._rows import FittedRows, LeftOut, unknown_columns
from fastml.neighbors._scaling import Summary
from fastml.neighbors._voting import ClassVoter, MeanVoter

_SUMMARY_FIELDS = "count", "lows", "highs", "means_above_lows", "deviations"


def model_state(model: NeighborModel) -> State:
    """Nothing of the rows of weight zero is written, not even their categories."""
    rows, voter = model.rows, model.voter
    parts, summary = rows.index.contents()
    state = {
        "schema": schema_state(without_absent_categories(rows.schema, parts)),
        "metric": {name: getattr(rows.metric, name) for name in ("name", "p", "scale", "factors")},
        "whitening": rows.metric.whitening and rows.metric.whitening._asdict(),
        "scaling": summary and _summary_state(summary),
        "rows": parts,
        "n_rows": rows.n_rows,
        "n_removed": rows.n_removed,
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
    elif isinstance(voter, Densities):
        state["densities"] = voter._asdict()
    return state if model.scores is None else state | {"scores": model.scores}


def restored_model(
    state: State, parts: tuple[str, ...], algorithm: Algorithm, threads: int, owner: str
) -> NeighborModel:
    """`parts` says which of "labels", "targets", "densities" and "scores" the estimator needs."""
    rows = _restored_rows(state, algorithm, threads, owner)
    count = rows.index.n_rows
    voter: ClassVoter | MeanVoter | Densities | None = None
    if "labels" in parts:
        voter = _restored_labels(state["labels"], count)
    elif "targets" in parts:
        targets = fields.floats(state, "targets", count, None)
        is_flat = fields.field(state, "has_flat_targets", bool)
        require(targets.size, "targets")
        voter = MeanVoter(GrowingArray(targets), is_flat)
    elif "densities" in parts:
        voter = _restored_densities(state["densities"], count)
    scores = fields.array(state, "scores", np.float64, None) if "scores" in parts else None
    return NeighborModel(rows, voter, restored_names(state["output_names"]), scores)


def algorithm_state(algorithm: Any) -> Any:
    if not isinstance(algorithm, FaissIndex):
        return algorithm
    return {"factory": algorithm.factory, "overfetch": algorithm.overfetch, **algorithm.parameters}


def restored_algorithm(state: Any) -> Any:
    return FaissIndex(**state) if isinstance(state, dict) else state


def _restored_rows(state: State, algorithm: Algorithm, threads: int, owner: str) -> FittedRows:
    schema = restored_schema(state["schema"], owner)
    require(not any(isinstance(each, Ordinal) for each in schema.distinct_encoders), "columns")
    metric = _restored_metric(state["metric"], state.get("whitening"), schema)
    # The parts stay apart, since they may be mapped.
    parts = [unpacked([each], schema.width) for each in state["rows"]]
    unknown = tuple(range(schema.width) if metric.allow_nan else ())
    for cells in parts:
        _check_cells(cells, schema, metric)
        unknown = unknown and unknown_columns(cells, unknown)
    count, n_rows = sum(map(len, parts)), fields.field(state, "n_rows", int)
    n_removed, numbers = check_count("n_removed", state.get("n_removed", 0), 0), None
    require(count > 0 and count + n_removed <= n_rows < 2**62, "n_rows")
    if count < n_rows:
        numbers = fields.array(state, "row_numbers", np.int64, count)
        is_rising = numbers[0] >= 0 and (numbers[1:] > numbers[:-1]).all() and numbers[-1] < n_rows
        require(is_rising, "row_numbers")

    summary = _restored_summary(state["scaling"], metric, schema.width)
    if metric.scale and not summary:
        # The reference saves its rows unscaled.
        summary = Summary.of(cells := stacked(parts), metric, threads)
        parts = [as_stored(cells, metric, summary)]
    if metric.name == "precomputed":
        require(n_rows == schema.width, "n_rows")
        columns = np.arange(count) if numbers is None else numbers
        index = NativeIndex.of_distances(stacked(parts), metric, columns)
    else:
        index = NativeIndex.of(parts, metric, summary, algorithm, threads)

    rows = FittedRows(schema, metric, index, n_rows, unknown=unknown, n_removed=n_removed)
    if state["row_weights"] is not None:
        weights = fields.floats(state, "row_weights", count, least=5e-324)
        rows = replace(rows, weights=GrowingArray(weights))
    if numbers is None:
        return rows
    return replace(rows, numbers=GrowingArray(numbers), left_out=_left_out(state, rows, numbers))


def _check_cells(cells: Cells, schema: Schema, metric: Metric) -> None:
    """What the kernels do not check for themselves."""
    if isinstance(cells, SparseRows):
        require(metric.takes_sparse and (metric.name == "precomputed" or cells.data.all()), "rows")
    require(metric.kernel or is_usable(stored_values(cells)).all(), "rows")
    metric.check_rows(cells)
    for j, encoder in enumerate(schema.encoders if schema.categorical_columns else ()):
        if isinstance(encoder, Categorical):
            require(not (cells[:, j] >= len(encoder.vocabulary)).any(), "categories")


def _left_out(state: State, rows: FittedRows, numbers: RowNumbers) -> LeftOut | None:
    """Only a model that is migrated from version 1 has its rows of weight zero."""
    if "left_out" not in state:
        return None
    cells = unpacked(state["left_out"], rows.schema.width)
    require(is_usable(cells, rows.metric.allow_nan).all(), "rows")
    require(len(cells) + len(numbers) == rows.n_rows, "n_rows")
    return LeftOut.of(np.setdiff1d(np.arange(rows.n_rows), numbers), cells)


def _restored_labels(outputs: list[State], count: int) -> ClassVoter:
    classes = [Classes(fields.classes(each["classes"])) for each in outputs]
    codes = [fields.array(each, "codes", np.int32, count) for each in outputs]
    pairs = zip(classes, codes, strict=True)
    require(codes and all(0 <= c.min() <= c.max() < len(known) for known, c in pairs), "labels")
    return ClassVoter(classes, list(map(GrowingArray, codes)))


def _restored_densities(state: State, count: int) -> Densities:
    k = check_count("k", state["k"])
    radii, densities, scores = (
        fields.array(state, name, np.float64, count) for name in ("radii", "densities", "scores")
    )
    require(k < count, "densities")
    return Densities(k, radii, densities, scores, fields.field(state, "offset", float))


def _restored_metric(state: State, whitening: State | None, schema: Schema) -> Metric:
    name, scale = state["name"], state["scale"]
    check_choice("metric", name, NAMES)
    check_choice("scale", scale, SCALES)
    if name == "gower":
        return gower_for(schema)
    factors = fields.weights(state, "factors", schema.width)
    require(
        name != "seuclidean" if factors is None else name in (*MINKOWSKIS, "seuclidean"), "factors"
    )
    require(scale is None or name in SCALABLE, "scale")
    require((name == "mahalanobis") == bool(whitening), "whitening")
    metric = Metric(name, check_number("p", state["p"], 0.01), scale, factors)
    if not whitening:
        return metric
    centre = fields.floats(whitening, "centre", schema.width)
    matrix = fields.floats(whitening, "matrix", schema.width, schema.width)
    return replace(metric, whitening=Whitening(centre, matrix))


def _summary_state(summary: Summary) -> State:
    state = {name: getattr(summary, name) for name in _SUMMARY_FIELDS}
    return state | {"dtype": summary.dtype.name}


def _restored_summary(state: State | None, metric: Metric, width: int) -> Summary | None:
    if state is None:
        return None
    check_choice("dtype", state["dtype"], DTYPES)
    require(metric.scale and fields.field(state, "count", int) > 0, "scaling")
    # A column without a known value has infinite ends.
    lows, highs = (fields.array(state, name, np.float64, width) for name in ("lows", "highs"))
    require(not np.isnan(np.stack([lows, highs])).any(), "scaling")
    length = width if metric.scale == "standard" else 0
    means = fields.array(state, "means_above_lows", np.float64, length)
    deviations = fields.array(state, "deviations", np.float64, length)
    require(np.isfinite(np.stack([means, deviations])).all(), "scaling")
    return Summary(state["count"], np.dtype(state["dtype"]), lows, highs, means, deviations)
