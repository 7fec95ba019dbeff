"""The columns that a model's answers fill."""

from typing import Any

import numpy as np
import polars as pl

from fastml._base.estimator.predictors import Classifier, Predictor
from fastml._base.input.values import as_list
from fastml.batch._labels import LabelColumn
from fastml.batch._models import as_rows, class_labels, possible_labels
from fastml.batch._reasons import reason_bytes, reasons_for
from fastml.tree import C45Classifier

_BYTES_PER_BATCH = 2**24


class Answers:
    """Called with a model and rows, it gives a frame of `schema`, whatever the rows are.

    It does not hold the model, which goes to Dask's workers apart from the tasks. With `is_matrix`,
    all outputs share one type.
    """

    def __init__(
        self, model: Predictor[Any], proba: bool, reasons: bool = False, is_matrix: bool = False
    ) -> None:
        if proba and not isinstance(model, Classifier):
            raise ValueError(f"{type(model).__name__} gives no probabilities")
        self._proba, self._reasons = proba, reasons
        by_output, classes = possible_labels(model), class_labels(model)
        if is_matrix:
            self._labels = [LabelColumn([a for each in by_output for a in each])] * len(by_output)
        else:
            self._labels = list(map(LabelColumn, by_output))
        self.text_width = max(column.text_width for column in set(self._labels))

        suffixes = [f"_{j + 1}" for j in range(len(by_output))] if by_output[1:] else [""]
        self.schema: dict[str, pl.DataType] = {
            f"prediction{suffix}": column.dtype
            for suffix, column in zip(suffixes, self._labels, strict=True)
        }
        if proba:
            for suffix, labels in zip(suffixes, classes, strict=True):
                names = _spelt_apart(labels)
                self.schema |= {f"probability{suffix}_{name}": pl.Float64() for name in names}
        if reasons:
            self.schema["reasons"] = pl.String()

        # NumPy takes four bytes for each character of a label.
        row_bytes = len(by_output) * max(8, 4 * self.text_width)
        # C4.5 works out each class's share for a row with a missing cell, asked or not.
        if proba or isinstance(model, C45Classifier):
            row_bytes += 8 * sum(map(len, classes))
        if reasons:
            row_bytes += reason_bytes(model)
        self.max_rows = _BYTES_PER_BATCH // row_bytes + 1

    def __call__(self, model: Predictor[Any], X: Any) -> pl.DataFrame:
        if len(X) == 0:
            return pl.DataFrame(schema=self.schema)
        matrices: list[Any] = []
        if self._proba and isinstance(model, Classifier):
            predicted, shares = model.predict_with_proba(as_rows(X))
            matrices = shares if isinstance(shares, list) else [shares]
        else:
            predicted = model.predict(as_rows(X))
        columns = list(
            map(LabelColumn.of, self._labels, predicted.reshape(len(X), -1).T, strict=True)
        )
        columns += [pl.Series(column) for each in matrices for column in np.asfortranarray(each).T]
        if self._reasons:
            columns.append(reasons_for(model, X))
        return pl.DataFrame(dict(zip(self.schema, columns, strict=True)))


def _spelt_apart(labels: Any) -> list[str]:
    """Times that differ only in their nanoseconds are spelt with those."""
    names = list(map(str, as_list(labels)))
    return names if len(set(names)) == len(names) else list(map(str, labels))
