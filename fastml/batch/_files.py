"""From a file of rows to a file of predictions, a batch at a time."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from fastml._base.cluster import on_cluster
from fastml._base.errors import placing_rows, warn
from fastml._base.estimator.predictors import Predictor
from fastml._base.progress import Progress, reporting
from fastml.batch._answers import Answers
from fastml.batch._models import allows_nan, frozen_predictor
from fastml.batch._reading import Batch, read_batches
from fastml.batch._unseen import UnseenCategories
from fastml.io import FilePath, check_distinct, check_polars_usable
from fastml.io._writers import output_format, write_frames
from fastml.io.tables._source import Dialect


def predict_file(
    model: Predictor[Any],
    source: FilePath,
    destination: FilePath,
    *,
    proba: bool = False,
    reasons: bool = False,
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
        replaced only once every row is written. A pipe is written straight, and "-" is standard
        output, as CSV.
    proba : bool, default=False
        Add a column "probability_CLASS" for each class. An .npy file then holds these alone.
    reasons : bool, default=False
        Add a column "reasons": a tree's conditions, as `explain` gives them, or the numbers and
        distances of the nearest training rows.
    keep : sequence of str, default=()
        Columns of the source to copy.
    escape_formulas : bool, default=True
        In CSV, put ' before text that a spreadsheet would run as a formula, and warn once.
    progress : bool or callable, optional
        True shows a bar. A callable is given the number of rows done.
    scheduler : address or distributed.Client, optional
        Predict on this Dask cluster. The files are read and written here.
    **dialect
        How the source is spelt, such as `encoding` and `separator`, as for `read_table`.

    Returns
    -------
    int
        The number of rows.

    Warns
    -----
    UserWarning
        With the count of rows whose cells are all missing, and with each column's count of
        categories that the model never saw.
    """
    keep = [keep] if isinstance(keep, str) else list(keep)
    is_array = output_format(destination) == ".npy"
    check_distinct(destination, source)
    check_polars_usable()
    model = frozen_predictor(model)
    if is_array and (keep or reasons):
        extra = "keep other columns" if keep else "hold reasons"
        raise ValueError(f"an .npy file cannot {extra}: write CSV or Parquet")
    answers = Answers(model, proba, reasons, is_array)
    if clash := [name for name in keep if name in answers.schema]:
        raise ValueError(f"the column {clash[0]!r} cannot be kept: the output has its own")
    tally = _Tally(model, source)

    def frames() -> Generator[pl.DataFrame]:
        read = read_batches(source, model.schema_, dict.fromkeys(keep), Dialect(**dialect))
        run = answered(answers, model, source, read, progress, scheduler, not allows_nan(model))
        with closing(read), closing(run):
            for batch, frame in run:
                tally.add(batch)
                if is_array and proba:
                    frame = frame[:, model.n_outputs_ :]
                elif is_array:
                    _check_fits_array(frame.to_series(), source, batch)
                yield batch.others.hstack(frame) if keep else frame

    with closing(frames()) as stream:
        write_frames(destination, stream, escape_formulas, answers.text_width)
    tally.warn()
    return tally.n_rows


def answered(
    answers: Answers,
    model: Predictor[Any],
    source: FilePath,
    batches: Iterator[Batch],
    progress: Progress,
    scheduler: Any = None,
    skips_empty_rows: bool = False,
) -> Generator[tuple[Batch, pl.DataFrame]]:
    """The rows, in batches whose answers are of bounded size, each with those answers.

    A skipped row keeps its place, with nulls for its answers.
    """
    pairs = (
        (batch, batch.without(batch.is_empty) if skips_empty_rows else batch)
        for batch in _at_most(answers.max_rows, batches)
    )
    if scheduler is None:
        jobs: Any = ((pair, partial(answers, model, pair[1].X)) for pair in pairs)
    else:
        jobs = on_cluster(scheduler, model, answers, ((pair, pair[1].X) for pair in pairs))
    with closing(jobs), reporting(progress, "rows") as report:
        for (batch, asked), result in jobs:
            with placing_rows(asked.place, source):
                frame = result()
            if asked is not batch:
                rows = pl.Series(np.cumsum(~batch.is_empty) - 1)
                frame = frame.select(pl.all().gather(rows.set(pl.Series(batch.is_empty), None)))
            yield batch, frame
            report(len(frame), batch.share)


class _Tally:
    """What the user should know of the rows, once all are written."""

    def __init__(self, model: Predictor[Any], source: FilePath) -> None:
        self._source, self._allows_nan = source, allows_nan(model)
        self._unseen = UnseenCategories(model.schema_)
        self.n_rows, self._n_empty, self._first_empty = 0, 0, ""

    def add(self, batch: Batch) -> None:
        self.n_rows += len(batch.X)
        self._unseen.add(batch.X)
        if (is_empty := batch.is_empty).any():
            self._n_empty += int(is_empty.sum())
            self._first_empty = self._first_empty or batch.place(int(is_empty.argmax()))

    def warn(self) -> None:
        if self._n_empty:
            outcome = (
                "the model's answer for missing values"
                if self._allows_nan
                else "an empty prediction, since the model takes no missing values"
            )
            warn(
                f"{self._source} has no value for the model in {self._n_empty:,} of "
                f"{self.n_rows:,} rows, first at {self._first_empty}: each got {outcome}"
            )
        if unseen := self._unseen.report(self.n_rows):
            warn(f"{self._source} {unseen}")


def _at_most(size: int, batches: Iterator[Batch]) -> Iterator[Batch]:
    """The reader sizes batches by their input, and a few bytes of that may have a large answer."""
    share = 0.0
    for batch in batches:
        total = len(batch.X)
        if total <= size:
            yield batch
        else:
            for first in range(0, total, size):
                end = min(first + size, total)
                part = batch.take(range(first, end))
                yield part._replace(share=share + (batch.share - share) * end / total)
        share = batch.share


def _check_fits_array(labels: pl.Series, source: FilePath, batch: Batch) -> None:
    """NumPy has NaN, NaT and "" for an empty cell, but nothing among integers or booleans."""
    if labels.has_nulls() and (labels.dtype.is_integer() or labels.dtype == pl.Boolean):
        raise ValueError(
            f"{source}: {batch.place(labels.is_null().arg_true()[0])} gets an empty prediction, "
            "which an .npy file of integers or booleans cannot hold: write CSV or Parquet"
        )
