"""Rows whose cells are all missing, which keep their place in the output."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from fastml._base.errors import placing_rows
from fastml._base.estimator.predictors import Predictor
from fastml._base.types import Flags
from fastml._errors import Row


def find_empty_rows(X: Any) -> Flags:
    """The first column usually settles it."""
    is_empty = np.ones(len(X), bool)
    for j in range(X.shape[1]):
        is_empty &= _are_missing(X[:, j])
        if not is_empty.any():
            break
    return is_empty


def skipping_empty_rows(
    answer: Callable[[Predictor[Any], Any], pl.DataFrame], model: Predictor[Any], X: Any
) -> pl.DataFrame:
    """`answer(model, X)`, with nulls for the empty rows, which the model does not see."""
    is_empty = find_empty_rows(X)
    if not is_empty.any():
        return answer(model, X)
    filled = np.flatnonzero(~is_empty)
    with placing_rows(lambda row: Row(int(filled[row]))):
        answers = answer(model, X[filled])
    places = pl.Series(np.cumsum(~is_empty) - 1).set(pl.Series(is_empty), None)
    return answers.select(pl.all().gather(places))


def _are_missing(cells: Any) -> Flags:
    if isinstance(cells, np.ndarray):
        return np.asarray(cells != cells)
    if cells.dtype.is_float():
        return np.asarray(np.isnan(cells.to_numpy()))
    return np.asarray(cells.is_null().to_numpy() if cells.has_nulls() else False)
