"""Predicted labels as a Polars column, whose type is fixed before the first batch."""

import datetime as dt
from typing import Any

import numpy as np
import polars as pl

from fastml._base.input.classes import in_one_dtype
from fastml._base.input.values import as_datetime, as_list, is_missing, kind_of, plain_values
from fastml._base.types import Array


class LabelColumn:
    """`possible` holds every label that can be predicted. Those of mixed kinds become text."""

    def __init__(self, possible: list[Array]) -> None:
        labels = np.concatenate(in_one_dtype(possible))
        self._labels = labels if labels.dtype == object else np.unique(labels)
        self._cells = _series(self._labels)
        self._code_of = {label: code for code, label in enumerate(as_list(self._labels))}
        self._telling_place = _telling_place(self._labels)

    @property
    def dtype(self) -> pl.DataType:
        return self._cells.dtype

    @property
    def text_width(self) -> int:
        """The characters of the longest label."""
        if self.dtype == pl.Duration:
            return 0
        return int(self._cells.cast(pl.String).str.len_chars().fill_null(0).to_numpy().max())

    def of(self, predicted: Array) -> pl.Series:
        """A batch's dtype varies: it is wider if the batch holds an outlier."""
        labels, kind = self._labels, self._labels.dtype.kind
        if kind in "biuf":
            return pl.Series(predicted.astype(labels.dtype, copy=False))
        if self._telling_place is not None and predicted.dtype == labels.dtype:
            # Looking up one character is several times as fast as comparing text.
            known, asked = (
                _characters(each)[:, self._telling_place] for each in (labels, predicted)
            )
            code_of = np.zeros(known.max() + 1, np.uint32)
            code_of[known] = np.arange(len(known))
            return self._cells.gather(code_of.take(asked))
        if kind == predicted.dtype.kind != "O":
            return self._cells.gather(np.searchsorted(labels, predicted))
        cells = as_list(predicted)
        try:
            codes = np.fromiter(map(self._code_of.__getitem__, cells), np.uint32, len(cells))
        except KeyError:  # NaN, as an outlier label, does not equal itself
            found = [None if is_missing(cell) else self._code_of[cell] for cell in cells]
            return self._cells.gather(pl.Series(found, dtype=pl.UInt32))
        return self._cells.gather(codes)


def _characters(texts: Array) -> Array:
    return texts[:, None].view(np.uint32)


def _telling_place(labels: Array) -> int | None:
    """A place at which every label has a different character, if they are text and there is one."""
    if labels.dtype.kind != "U":
        return None
    places = enumerate(_characters(labels).T)
    return next((j for j, each in places if len(np.unique(each)) == len(labels)), None)


def _series(labels: Array) -> pl.Series:
    if labels.dtype.kind in "biuf" or labels.dtype == "M8[D]" or _has_nanoseconds(labels):
        return pl.Series(labels)
    values: list[Any] = [None if is_missing(v) else v for v in plain_values(as_list(labels))]
    known = [value for value in values if value is not None]
    types = set(map(type, known))
    if types == {dt.date, dt.datetime} and len(set(map(kind_of, known))) == 1:
        return pl.Series(list(map(as_datetime, values)))
    if types == {int} and not -(2**63) <= min(known) <= max(known) < 2**63:
        if min(known) >= 0 and max(known) < 2**64:
            return pl.Series(values, dtype=pl.UInt64)
    elif types == {int, float} and all(abs(value) <= 2**53 for value in known):
        return pl.Series(values, dtype=pl.Float64)
    elif len(types) == len(set(map(kind_of, known))) == 1:
        return pl.Series(values)
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _has_nanoseconds(labels: Array) -> bool:
    """Python's own times would drop them."""
    kind = labels.dtype.kind
    if kind not in "Mm" or np.datetime_data(labels.dtype)[0] != "ns":
        return False
    return not np.array_equal(labels, labels.astype(f"{kind}8[us]"), equal_nan=True)
