"""From an estimator's parameters to the one metric that they mean, and the columns it takes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from fastml._base.estimator.parameters import check_choice, check_number
from fastml._base.input.arrays import as_array, as_floats
from fastml._base.input.columns import Coded, Column, Times
from fastml._base.input.encoders import Categorical, Encoder, Numeric, Time
from fastml._base.input.schema import Schema
from fastml._base.input.tables import as_table
from fastml._base.types import Array, Data, Floats
from fastml._errors import InputError, Option, Row, Subject

type Scale = Literal["minmax", "standard"] | None
type CanonicalName = Literal[
    "euclidean",
    "sqeuclidean",
    "manhattan",
    "chebyshev",
    "minkowski",
    "cosine",
    "inner_product",
    "hamming",
    "haversine",
    "gower",
]
type MetricName = CanonicalName | Literal["l2", "l1", "cityblock", "infinity", "p"]

SCALES = (None, "minmax", "standard")
NAMES = get_args(CanonicalName.__value__)
_ALIASES = {
    "l2": "euclidean",
    "l1": "manhattan",
    "cityblock": "manhattan",
    "infinity": "chebyshev",
    "p": "minkowski",
}
_SPELLINGS = (*NAMES, *_ALIASES)
_NAME_OF_POWER = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}
_PARAMETERS = {"minkowski": {"p", "w"}, "gower": {"categorical_features"}}


@dataclass(frozen=True)
class Metric:
    name: str
    p: float = 2.0
    scale: str | None = None
    factors: Floats | None = None  # on each column's differences, beside any scaling
    is_categorical: Array | None = None  # for Gower distance, by column

    @property
    def depends_on_origin(self) -> bool:
        """Whether moving all rows together changes their distances."""
        return self.name in ("cosine", "inner_product")

    @cached_property
    def may_overflow(self) -> bool:
        """Whether an infinite distance is possible, and is an error."""
        is_weighted = self.scale is not None or self.factors is not None
        is_risky = self.name in ("sqeuclidean", "inner_product", "minkowski")
        return (is_weighted or is_risky) and self.name != "gower"

    @property
    def allow_nan(self) -> bool:
        return self.name == "gower"

    def encoder_for(self, column: Column) -> Encoder:
        """Text must spell numbers, unless the metric compares categories."""
        may_shift = bool(self.scale) or not self.depends_on_origin
        if isinstance(column, Times):
            return Time.centred(column) if may_shift else Time(column.kind)
        if isinstance(column, Coded) and self.name in ("hamming", "gower"):
            return Categorical.of(column)
        try:
            numbers = column.as_numbers()
        except InputError as error:
            advice = ": encode it, drop it, or pass ", Option("metric", "gower")
            raise InputError(*error.args, *advice) from None
        if self.name == "hamming" and numbers.are_large_integers:
            # No origin keeps them all apart if they span more than 2**53.
            return Categorical.of(numbers.as_coded())
        return Numeric.centred(numbers) if may_shift else Numeric()

    def check_rows(self, rows: Array) -> None:
        if self.name != "haversine":
            return
        if rows.shape[1] != 2:
            raise ValueError(
                f"haversine distance needs 2 columns, latitude and longitude, not {rows.shape[1]}"
            )
        for angles, name, limit in zip(rows.T, ("latitude", "longitude"), (0.5, 2), strict=True):
            # NaN and infinity have their own error.
            is_beyond = (np.abs(angles) > limit * np.pi * (1 + 1e-7)) & np.isfinite(angles)
            if is_beyond.any():
                row = int(np.argmax(is_beyond))
                raise InputError(
                    *(Row(row), " of ", Subject(), f" has the {name} {angles[row]:g}, but "),
                    "haversine distance takes latitude and longitude in radians: "
                    "pass np.radians(X)",
                )


def learn_metric(
    X: Data, name: Any, p: Any, parameters: dict[str, Any] | None, scale: Any, owner: str
) -> tuple[Metric, Schema, Array]:
    """The metric, the schema that it needs, and X encoded by that."""
    check_choice("metric", name, _SPELLINGS)
    check_choice("scale", scale, SCALES)
    name, parameters = _ALIASES.get(name, name), dict(parameters or {})
    if parameters and (unknown := parameters.keys() - _PARAMETERS.get(name, set())):
        raise ValueError(f"metric_params has {unknown.pop()!r}, which {name!r} does not take")
    if scale and name in ("hamming", "haversine", "gower"):
        raise ValueError(f"scale must be None for {name} distance, which has its own units")

    if name == "minkowski":
        p = check_number("p", parameters.get("p", p), 0.01)
        metric = Metric(_NAME_OF_POWER.get(p, name), p, scale)
    else:
        metric = Metric(name, scale=scale)
    chosen = parameters.get("categorical_features")
    schema, rows = Schema.learn(as_table(X), metric.encoder_for, owner, chosen)
    if name == "gower":
        metric = gower_for(schema)
    elif parameters.get("w") is not None:
        metric = replace(metric, factors=_factors(parameters["w"], p, schema.width))
    metric.check_rows(rows)
    return metric, schema, rows


def gower_for(schema: Schema) -> Metric:
    is_categorical = np.zeros(schema.width, bool)
    is_categorical[schema.categorical_columns] = True
    return Metric("gower", scale="minmax", is_categorical=is_categorical)


def _factors(w: Data, p: float, width: int) -> Floats:
    """`w` weighs the powers of the differences, as in SciPy."""
    weights = as_floats(as_array(w, "w"), "w")
    if weights.shape != (width,) or weights.min() < 0:
        raise ValueError(f"metric_params['w'] must hold {width} weights, none of them negative")
    with np.errstate(over="ignore"):
        return np.where(weights > 0, weights ** (1 / p), 0)
