"""Sample and class weights, joined into one weight for each row."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from fastml._base.input.arrays import as_array, as_floats
from fastml._base.input.classes import Classes
from fastml._base.input.vocabulary import UNSEEN
from fastml._base.types import Array, Data, Floats
from fastml._errors import InputError, Row, Subject

type ClassWeight = Literal["balanced"] | Mapping[Any, float] | Sequence[Mapping[Any, float]] | None


def read_sample_weight(sample_weight: Data, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = as_array(sample_weight, "sample_weight")
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    weights = as_floats(np.broadcast_to(weights, rows), "sample_weight")
    if weights.min() < 0:
        row = int(np.argmax(weights < 0))
        raise InputError(Subject("sample_weight"), f" is negative ({weights[row]:g}) at ", Row(row))
    return _not_all_zero(weights, "sample_weight")


def apply_class_weight(
    class_weight: ClassWeight,
    classes_by_output: list[Classes],
    outputs: list[Array],
    weights: Floats | None,
    balances_rows: bool = False,
) -> Floats | None:
    """`weights` times the weight of each row's class. `outputs` has each output's codes.

    "balanced" evens out the classes' weights or, with `balances_rows`, their numbers of rows.
    """
    if class_weight is None:
        return weights
    is_by_output = isinstance(class_weight, list | tuple)
    rules: Any = class_weight if is_by_output else [class_weight] * len(outputs)
    if len(rules) != len(outputs):
        raise ValueError(f"class_weight has {len(rules)} entries, but y has {len(outputs)} outputs")
    product = np.ones(len(outputs[0])) if weights is None else weights
    for rule, classes, codes in zip(rules, classes_by_output, outputs, strict=True):
        if isinstance(rule, Mapping):
            by_row = _look_up(rule, classes, codes)
        elif isinstance(rule, str) and rule == "balanced":
            totals = np.bincount(codes, None if balances_rows else weights)
            mean = totals.sum() / np.count_nonzero(totals)
            by_row = np.divide(mean, totals, out=np.zeros(len(totals)), where=totals > 0)[codes]
        else:
            raise ValueError(
                f"class_weight must be None, 'balanced', a dict or a list of dicts, not {rule!r}"
            )
        product = _not_all_zero(product * by_row, "class_weight")
    return product


def relative(weights: Floats | None) -> Floats | None:
    """Scaled below 1 by a power of two, so that no sum overflows."""
    return None if weights is None else np.ldexp(weights, -np.frexp(weights.max())[1])


def _look_up(class_weight: Mapping[Any, float], classes: Classes, codes: Array) -> Floats:
    """Each row's weight, in time that does not grow with the classes that are not named."""
    for label, weight in class_weight.items():
        if not isinstance(weight, int | float | np.number) or not 0 <= weight < np.inf:
            raise ValueError(f"class_weight of {label!r} must be 0 or more, not {weight!r}")
    named = classes.find(list(class_weight), "class_weight")
    # A fold of a cross-validation may lack a class, so a spare label alone is no mistake.
    if UNSEEN in named and len(set(named)) <= len(classes):
        label = list(class_weight)[named.index(UNSEEN)]
        raise ValueError(f"class_weight names {label!r}, which is not a class of y")
    order = np.argsort(named)
    keys = np.append(np.array(named, int)[order], len(classes))
    values = np.append(np.array(list(class_weight.values()), np.float64)[order], 1)
    places = np.searchsorted(keys, codes)
    weights: Floats = np.where(keys[places] == codes, values[places], 1)
    return weights


def _not_all_zero(weights: Floats, name: str) -> Floats:
    if not weights.any():
        raise ValueError(f"{name} leaves every row with a weight of zero")
    if np.isinf(weights).any():
        raise ValueError(f"{name} makes a row's weight overflow")
    return weights
