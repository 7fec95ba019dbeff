"""From a file of rows to a file of predictions, a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from fastml._base.errors import placing_rows
from fastml._base.estimator.predictors import Classifier, Predictor
from fastml._base.input.tables import Table
from fastml._base.input.values import as_list, plain_values
from fastml._base.progress import Progress, reporting
from fastml._base.types import Array
from fastml.batch._dask import on_cluster
from fastml.batch._models import class_labels, frozen_predictor
from fastml.batch._reading import Batch, read_batches
from fastml.io import FilePath, check_distinct, check_polars_usable
from fastml.io._writers import output_format, write_frames
from fastml.io.tables._source import Dialect


def predict_file(
    model: Predictor[Any],
    source: FilePath,
    destination: FilePath,
    *,
    proba: bool = False,
    keep: Sequence[str] = (),
    escape_formulas: bool = True,
    progress: Progress = None,
    scheduler: Any = None,
    **dialect: Any,
) -> int:
    """Predict every row of a file of any size, in order.

    Parameters
    ----------
    model : a fitted classifier or regressor
        Columns are read as this model's were.
    source : str or path-like
        Anything that `read_table` or `read_vectors` reads.
    destination : str or path-like
        .csv, .tsv (either may add .gz) or .parquet, with the column "prediction"; or .npy. It is
        replaced only once every row is written.
    proba : bool, default=False
        Add a column "probability_CLASS" for each class. An .npy file then holds these alone.
    keep : sequence of str, default=()
        Columns of the source to copy.
    escape_formulas : bool, default=True
        In CSV, put ' before text that a spreadsheet would run as a formula, and warn once.
    progress : bool or callable, optional
        True shows a bar. A callable is given the number of rows done.
    scheduler : address or distributed.Client, optional
        Predict on this Dask cluster. The files are read and written here.
    **dialect
        `encoding`, `separator`, `header`, `decimal` and `date_format`, as for `read_table`.

    Returns
    -------
    int
        The number of rows.
    """
    keep, is_array = (
        [keep] if isinstance(keep, str) else list(keep),
        output_format(destination) == ".npy",
    )
    check_distinct(destination, source)
    check_polars_usable()
    model = frozen_predictor(model)
    if proba and not isinstance(model, Classifier):
        raise ValueError(f"{type(model).__name__} gives no probabilities")
    if keep and is_array:
        raise ValueError("an .npy file cannot keep other columns: write CSV or Parquet")
    count = 0

    def frames() -> Iterator[pl.DataFrame]:
        nonlocal count
        batches = read_batches(source, model.schema_, dict.fromkeys(keep), Dialect(**dialect))
        for batch, answers in answered(model, source, batches, proba, scheduler, progress):
            count += len(answers)
            if clash := set(keep) & set(answers.columns):
                raise ValueError(
                    f"the column {clash.pop()!r} cannot be kept: the output has its own"
                )
            if is_array and proba:
                answers = answers.select(pl.selectors.starts_with("probability"))
            yield answers.select(*batch.others, *answers) if keep else answers

    with closing(frames()) as stream:  # type: ignore[type-var]
        write_frames(destination, stream, escape_formulas, _longest_label(model))
    return count


def answered(
    model: Predictor[Any],
    source: FilePath,
    batches: Iterator[Batch],
    proba: bool,
    scheduler: Any,
    progress: Progress,
) -> Iterator[tuple[Batch, pl.DataFrame]]:
    task = partial(_answers, proba=proba)
    if scheduler is None:
        jobs: Any = ((batch, partial(task, model, batch.X)) for batch in batches)
    else:
        jobs = on_cluster(scheduler, model, task, ((batch, batch.X) for batch in batches))
    with closing(jobs), reporting(progress, "rows") as report:
        for batch, result in jobs:
            with placing_rows(batch.place, source):
                answers = result()
            yield batch, answers
            report(len(answers), batch.share)


def _answers(model: Predictor[Any], X: Any, proba: bool) -> pl.DataFrame:
    classes = class_labels(model)
    if len(X) == 0:
        labels = [each[:1] for each in classes] or [np.zeros(1)] * model.n_outputs_
        shares: Any = [np.zeros((1, len(each))) for each in classes]
    else:
        # A file of vectors has no names, and is matched by position without a warning.
        rows = Table.by_position(X) if isinstance(X, np.ndarray) else X
        predicted, shares = (
            model.predict_with_proba(rows)
            if proba and isinstance(model, Classifier)
            else (model.predict(rows), None)
        )
        labels = list(predicted.reshape(len(X), -1).T)
        shares = shares if isinstance(shares, list) else [shares]

    suffixes = [f"_{number}" for number in range(1, len(labels) + 1)] if labels[1:] else [""]
    columns = {
        f"prediction{suffix}": _series(each) for suffix, each in zip(suffixes, labels, strict=True)
    }
    if proba:
        for suffix, of_output, matrix in zip(suffixes, classes, shares, strict=True):
            columns |= {
                f"probability{suffix}_{label}": pl.Series(column)
                for label, column in zip(as_list(of_output), matrix.T, strict=True)
            }
    return pl.DataFrame(columns).head(len(X))


def _series(labels: Array) -> pl.Series:
    if labels.dtype.kind in "biuf":
        return pl.Series(labels)
    return pl.Series(labels.tolist() if labels.dtype.kind == "U" else plain_values(as_list(labels)))


def _longest_label(model: Predictor[Any]) -> int:
    classes = class_labels(model)
    labels = [
        *(label for each in classes for label in each.tolist()),
        getattr(model, "outlier_label", None) or "",
    ]
    return max(len(str(label)) for label in labels)
