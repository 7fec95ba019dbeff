"""Sample and class weights, joined into one weight for each row."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from fastml._base.input.arrays import as_array, as_floats
from fastml._base.input.targets import Labels
from fastml._base.types import Array, Data, Floats

ClassWeight: TypeAlias = str | Mapping[Any, float] | Sequence[Mapping[Any, float]] | None


def read_sample_weight(sample_weight: Data, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = as_array(sample_weight, "sample_weight")
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    weights = as_floats(np.broadcast_to(weights, rows), "sample_weight")
    if weights.min() < 0:
        row = np.argmax(weights < 0)
        raise ValueError(f"sample_weight is negative ({weights[row]:g}) at row {row}")
    return _not_all_zero(weights, "sample_weight")


def apply_class_weight(
    class_weight: ClassWeight, labels: Labels, weights: Floats | None
) -> Floats | None:
    """`weights` times the weight of each row's class, in every output."""
    if class_weight is None:
        return weights
    outputs = len(labels.classes)
    rules = class_weight if isinstance(class_weight, list | tuple) else [class_weight] * outputs
    if len(rules) != outputs:
        raise ValueError(f"class_weight has {len(rules)} entries, but y has {outputs} outputs")
    product = np.ones(len(labels.codes[0])) if weights is None else weights
    for rule, classes, codes in zip(rules, labels.classes, labels.codes, strict=True):
        if isinstance(rule, Mapping):
            by_class = _look_up(rule, classes)
        elif isinstance(rule, str) and rule == "balanced":
            totals = np.bincount(codes, weights)
            by_class = np.divide(
                totals.sum() / np.count_nonzero(totals),
                totals,
                out=np.zeros(len(totals)),
                where=totals > 0,
            )
        else:
            raise ValueError(
                f"class_weight must be None, 'balanced', a dict or a list of dicts, not {rule!r}"
            )
        product = _not_all_zero(product * by_class[codes], "class_weight")
    return product


def relative(weights: Floats | None) -> Floats | None:
    """Scaled below 1 by a power of two, so that no sum overflows."""
    return None if weights is None else np.ldexp(weights, -np.frexp(weights.max())[1])


def _look_up(class_weight: Mapping[Any, float], classes: Array) -> Floats:
    known = dict.fromkeys(classes.tolist())
    unknown = [label for label in class_weight if label not in known]
    # A fold of a cross-validation may lack a class, so a spare label alone is no mistake.
    if unknown and any(label not in class_weight for label in known):
        raise ValueError(f"class_weight names {unknown[0]!r}, which is not a class of y")
    for label, weight in class_weight.items():
        if not isinstance(weight, int | float | np.number) or not 0 <= weight < np.inf:
            raise ValueError(f"class_weight of {label!r} must be 0 or more, not {weight!r}")
    return np.array([class_weight.get(label, 1) for label in known], np.float64)


def _not_all_zero(weights: Floats, name: str) -> Floats:
    if not weights.any():
        raise ValueError(f"{name} leaves every row with a weight of zero")
    if np.isinf(weights).any():
        raise ValueError(f"{name} makes a row's weight overflow")
    return weights
