"""How well a model predicts a file's labels, gathered a batch at a time."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fastml._base.estimator.predictors import Predictor
from fastml._base.input.encoders import Categorical, Numeric
from fastml._base.input.values import as_datetime, as_list, kind_of, plain_values
from fastml._base.input.vocabulary import UNSEEN, Vocabulary
from fastml._base.progress import Progress
from fastml._errors import Col, InputError
from fastml.batch._answers import Answers
from fastml.batch._auc import RocCounts
from fastml.batch._files import answered
from fastml.batch._models import class_labels, frozen_predictor
from fastml.batch._reading import read_batches
from fastml.io import FilePath
from fastml.io.tables import Dialect

# Each class's ROC curve takes a megabyte, and its probabilities a column of every batch.
_MAX_CLASSES_FOR_AUC = 100


class Confusion:
    """Rows by (true label, predicted label). A label that is a class is as it was fitted."""

    def __init__(self, classes: list[Any], target: str) -> None:
        self.counts = Counter[tuple[Any, Any]]()
        self._classes, self._target = Vocabulary(classes), target
        self.roc = RocCounts(len(classes)) if len(classes) <= _MAX_CLASSES_FOR_AUC else None

    def add(self, truth: pl.Series, answers: pl.DataFrame) -> None:
        pairs = pl.DataFrame({"truth": truth, "predicted": answers["prediction"]})
        for true, guess, count in pairs.group_by(pl.all()).len().iter_rows():
            self.counts[self._as_fitted(true), self._as_fitted(guess)] += count
        if self.roc:
            labels = truth.unique()
            codes = truth.replace_strict(labels, [self._code_of(each) for each in labels])
            self.roc.add(codes.to_numpy(), answers[:, -len(self._classes) :].to_numpy())

    def labels(self) -> list[Any]:
        labels = {label for pair in self.counts for label in pair}
        return sorted(labels, key=lambda label: (kind_of(label), as_datetime(label)))

    def areas(self) -> dict[Any, float]:
        """The AUC of each class that some rows have and others lack."""
        areas = self.roc.areas().tolist() if self.roc else []
        return {self._classes[code]: area for code, area in enumerate(areas) if area == area}

    def _code_of(self, label: Any) -> int:
        with suppress(InputError):
            return self._classes.find([label], None, (Col(self._target),))[0]
        return UNSEEN

    def _as_fitted(self, label: Any) -> Any:
        return label if (code := self._code_of(label)) == UNSEEN else self._classes[code]


@dataclass
class Errors:
    count: int = 0
    absolute: float = 0
    squared: float = 0
    largest: float = 0
    mean: float = 0
    spread: float = 0  # the targets' summed squares about their mean

    def add(self, truth: pl.Series, answers: pl.DataFrame) -> None:
        targets = truth.to_numpy().astype(float)
        errors, count = (
            np.abs(targets - answers["prediction"].to_numpy()),
            self.count + len(targets),
        )
        self.absolute += errors.sum()
        self.squared += errors @ errors
        self.largest = np.maximum(self.largest, errors.max())
        shift = targets.mean() - self.mean
        self.spread += len(targets) * (targets.var() + shift**2 * self.count / count)
        self.mean += shift * len(targets) / count
        self.count = count


def evaluate_file(
    model: Predictor[Any], source: FilePath, target: str, dialect: Dialect, progress: Progress
) -> Confusion | Errors:
    model = frozen_predictor(model)
    if model.n_outputs_ > 1:
        raise ValueError("a model with several outputs cannot be evaluated against one column")
    classes = [label for each in class_labels(model) for label in plain_values(as_list(each))]
    result = Confusion(classes, target) if classes else Errors()
    needs_proba = isinstance(result, Confusion) and result.roc is not None
    reading = Categorical(Vocabulary(classes)) if classes else Numeric()
    records = read_batches(source, model.schema_, {target: reading}, dialect)
    # A row with neither a label nor a value is no example, here as in fitting.
    batches = (
        each.without(each.is_empty & each.others[target].is_null().to_numpy()) for each in records
    )
    is_empty = True
    for batch, answers in answered(Answers(model, needs_proba), model, source, batches, progress):
        truth = batch.others[target]
        if truth.has_nulls():
            raise ValueError(
                f"{source}: {batch.place(truth.is_null().arg_true()[0])} has no {target!r}"
            )
        if len(truth):
            is_empty = False
            result.add(truth, answers)
    if is_empty:
        raise ValueError(f"{source} has no rows")
    if isinstance(result, Confusion) and set(classes).isdisjoint(
        truths := [true for true, _ in result.counts]
    ):
        raise ValueError(
            f"{source} has labels such as {min(truths)!r:.40}, and none is one of the "
            f"model's, such as {classes[0]!r:.40}"
        )
    return result
