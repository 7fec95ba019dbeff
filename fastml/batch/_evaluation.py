"""How well a model predicts a file's labels, gathered a batch at a time."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from fastml._base.estimator.predictors import Predictor
from fastml._base.input.encoders import Categorical, Numeric
from fastml._base.input.values import as_datetime, as_list, kind_of, plain_values
from fastml._base.input.vocabulary import UNSEEN, Vocabulary
from fastml._base.progress import Progress
from fastml._errors import Col, InputError
from fastml.batch._files import answered
from fastml.batch._models import class_labels, frozen_predictor
from fastml.batch._reading import read_batches
from fastml.io import FilePath
from fastml.io.tables._source import Dialect


@dataclass
class Confusion:
    # By (true label, predicted label).
    counts: Counter[tuple[Any, Any]] = field(default_factory=Counter)

    def add(self, truth: pl.Series, predicted: pl.Series) -> None:
        pairs = pl.DataFrame({"truth": truth, "predicted": predicted}).group_by(pl.all()).len()
        self.counts.update({(true, guess): count for true, guess, count in pairs.iter_rows()})

    def in_terms_of(self, classes: Vocabulary, target: str) -> "Confusion":
        """With each label that is a class in the type that was fitted."""
        labels = list({label for pair in self.counts for label in pair})
        fitted = {label: label for label in labels}
        for label in labels:
            with suppress(InputError):
                (code,) = classes.find([label], None, (Col(target),))
                fitted[label] = label if code == UNSEEN else classes[code]
        counts = Counter[tuple[Any, Any]]()
        for (true, guess), count in self.counts.items():
            counts[fitted[true], fitted[guess]] += count
        return Confusion(counts)

    def labels(self) -> list[Any]:
        labels = {label for pair in self.counts for label in pair}
        return sorted(labels, key=lambda label: (kind_of(label), as_datetime(label)))


@dataclass
class Errors:
    count: int = 0
    absolute: float = 0
    squared: float = 0
    largest: float = 0
    mean: float = 0
    spread: float = 0  # the targets' summed squares about their mean

    def add(self, truth: pl.Series, predicted: pl.Series) -> None:
        targets = truth.to_numpy().astype(float)
        errors, count = np.abs(targets - predicted.to_numpy()), self.count + len(targets)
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
    result = Confusion() if classes else Errors()
    reading = Categorical(Vocabulary(classes)) if classes else Numeric()
    batches, is_empty = read_batches(source, model.schema_, {target: reading}, dialect), True
    for batch, answers in answered(model, source, batches, False, None, progress):
        truth = batch.others[target]
        if truth.has_nulls():
            raise ValueError(
                f"{source}: {batch.place(truth.is_null().arg_true()[0])} has no {target!r}"
            )
        if len(truth):
            is_empty = False
            result.add(truth, answers["prediction"])
    if is_empty:
        raise ValueError(f"{source} has no rows")
    if isinstance(result, Confusion):
        result = result.in_terms_of(Vocabulary(classes), target)
    if isinstance(result, Confusion) and set(classes).isdisjoint(
        truths := [true for true, _ in result.counts]
    ):
        raise ValueError(
            f"{source} has labels such as {min(truths)!r:.40}, and none is one of the "
            f"model's, such as {classes[0]!r:.40}"
        )
    return result
