"""From an estimator's parameters to the one metric that they mean, and the columns it takes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal, get_args

import numpy as np

from fastml._base.estimator.parameters import check_choice, check_number
from fastml._base.input.columns import Coded, Column, Times
from fastml._base.input.encoders import Categorical, Encoder, Numeric, Time
from fastml._base.input.schema import Schema
from fastml._base.input.sparse import SparseRows, dense, is_sparse, stored_values
from fastml._base.input.tables import Table, as_table, check_shape
from fastml._base.types import Array, Cells, Data, Floats
from fastml._errors import InputError, Option, Row, Subject
from fastml.neighbors._reductions import (
    Whitening,
    centred,
    factors_of_variances,
    factors_of_weights,
)

type Scale = Literal["minmax", "standard"] | None
# The metrics of the kernels.
type KernelName = Literal[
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
    "jaccard",
    "nan_euclidean",
]
type ReducedName = Literal["correlation", "seuclidean", "mahalanobis"]
type SciPyName = Literal[
    "braycurtis",
    "canberra",
    "dice",
    "jensenshannon",
    "rogerstanimoto",
    "russellrao",
    "sokalsneath",
    "yule",
]
type MetricName = (
    KernelName
    | ReducedName
    | SciPyName
    | Literal["precomputed", "l2", "l1", "cityblock", "infinity", "p"]
    | Callable[..., float]
)

SCALES = (None, "minmax", "standard")
# The kernel's metric that each comes to, once the rows are `prepared`.
_REDUCTIONS = {"correlation": "cosine", "seuclidean": "euclidean", "mahalanobis": "euclidean"}
_KERNEL_NAMES, _SCIPY_NAMES = get_args(KernelName.__value__), get_args(SciPyName.__value__)
NAMES = (*_KERNEL_NAMES, *_REDUCTIONS, *_SCIPY_NAMES, "precomputed")
MINKOWSKIS = "euclidean", "manhattan", "chebyshev", "minkowski"
SCALABLE = *MINKOWSKIS, "sqeuclidean", "cosine", "inner_product"
WITH_GAPS = "gower", "nan_euclidean"
_SHIFTABLE = *MINKOWSKIS, *WITH_GAPS, "sqeuclidean", "seuclidean", "hamming", "haversine"
_DENSE_ONLY = *WITH_GAPS, "haversine", "correlation", "mahalanobis"
_ALIASES = {
    "l2": "euclidean",
    "l1": "manhattan",
    "cityblock": "manhattan",
    "infinity": "chebyshev",
    "p": "minkowski",
}
_SPELLINGS = (*NAMES, *_ALIASES)
_NAME_OF_POWER = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}
_PARAMETERS = {
    "minkowski": {"p", "w"},
    "gower": {"categorical_features"},
    "seuclidean": {"V"},
    "mahalanobis": {"V", "VI"},
}


@dataclass(frozen=True)
class Metric:
    name: str  # one of NAMES, or "callable"
    p: float = 2.0
    scale: str | None = None
    factors: Floats | None = None  # on each column's differences, beside any scaling
    is_categorical: Array | None = None  # for Gower distance, by column
    whitening: Whitening | None = None  # for Mahalanobis distance
    function: Any = None  # a callable with its parameters, or scikit-learn's DistanceMetric

    @cached_property
    def kernel(self) -> str | None:
        """What the kernels measure between `prepared` rows, if they can."""
        return self.name if self.name in _KERNEL_NAMES else _REDUCTIONS.get(self.name)

    @property
    def depends_on_origin(self) -> bool:
        """Whether all rows must stay where they are, and cannot be moved together."""
        return self.name not in _SHIFTABLE

    @cached_property
    def may_overflow(self) -> bool:
        """Whether an infinite distance is possible, and is an error."""
        is_weighted = self.scale is not None or self.factors is not None
        is_risky = self.name in ("sqeuclidean", "inner_product", "minkowski")
        return (is_weighted or is_risky) and self.name != "gower"

    @cached_property
    def allow_nan(self) -> bool:
        return self.name in WITH_GAPS

    @cached_property
    def takes_sparse(self) -> bool:
        return self.name not in _DENSE_ONLY and not (self.scale and self.depends_on_origin)

    def table_of(self, X: Data) -> Data:
        """A callable gets sparse rows as they came, and a stored distance of 0 is a distance."""
        if self.kernel or self.name in _SCIPY_NAMES or not is_sparse(X):
            return X
        check_shape(X.shape)
        return Table.of_sparse(SparseRows.of(X, keeps_zeros=self.name == "precomputed"))

    def prepared(self, cells: Cells, schema: Schema) -> Cells:
        """Encoded rows, as an index takes them."""
        if self.kernel == self.name and self.takes_sparse:
            return cells
        cells = cells if self.takes_sparse else dense(cells)
        self.check_rows(cells)
        if self.kernel != self.name:
            schema.check_values(cells, allow_nan=False)
        if self.name == "correlation":
            return centred(cells)
        return self.whitening.of(cells) if self.whitening else cells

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

    def check_rows(self, rows: Cells) -> None:
        if self.name == "precomputed" and (stored_values(rows) < 0).any():
            raise ValueError("Negative values in data are no distances, as 'precomputed' needs")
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
) -> tuple[Metric, Schema, Cells]:
    """The metric, the schema that it needs, and X encoded by that and prepared."""
    parameters = dict(parameters or {})
    metric = _named_metric(name, p, parameters, scale)
    chosen = parameters.get("categorical_features") if metric.name == "gower" else None
    table = as_table(metric.table_of(X))
    schema, rows = Schema.learn(table, metric.encoder_for, owner, chosen, keeps_float16=True)
    if isinstance(rows, SparseRows) and not metric.takes_sparse:
        with_scale = " with scale" if scale else ""
        raise ValueError(
            f"Metric {name!r}{with_scale} not valid for sparse input: pass X.toarray()"
        )
    if metric.name == "gower":
        metric = gower_for(schema)
    elif metric.name == "seuclidean":
        metric = replace(metric, factors=factors_of_variances(parameters.get("V"), schema.width))
    elif metric.name == "mahalanobis":
        metric = replace(metric, whitening=Whitening.learn(parameters, rows))
    elif metric.kernel and parameters.get("w") is not None:
        metric = replace(
            metric, factors=factors_of_weights(parameters["w"], metric.p, schema.width)
        )
    return metric, schema, metric.prepared(rows, schema)


def _named_metric(name: Any, p: Any, parameters: dict[str, Any], scale: Any) -> Metric:
    check_choice("scale", scale, SCALES)
    if callable(name) or hasattr(name, "pairwise"):
        metric = Metric("callable", function=partial(name, **parameters) if parameters else name)
    else:
        check_choice("metric", name, _SPELLINGS, " or a callable")
        name = _ALIASES.get(name, name)
        if parameters and (unknown := parameters.keys() - _PARAMETERS.get(name, set())):
            raise ValueError(f"metric_params has {unknown.pop()!r}, which {name!r} does not take")
        p = check_number("p", parameters.get("p", p), 0.01) if name == "minkowski" else 2.0
        metric = Metric(_NAME_OF_POWER.get(p, name) if name == "minkowski" else name, p, scale)
    if scale and metric.name not in SCALABLE:
        raise ValueError(f"scale must be None for {metric.name} distance, which has its own units")
    return metric


def gower_for(schema: Schema) -> Metric:
    is_categorical = np.zeros(schema.width, bool)
    is_categorical[schema.categorical_columns] = True
    return Metric("gower", scale="minmax", is_categorical=is_categorical)
