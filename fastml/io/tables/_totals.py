"""The row of totals with which a spreadsheet often ends."""

import math
import re
import warnings
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from fastml.io._text import Location
from fastml.io.tables._missing import is_empty_row
from fastml.io.tables._numbers import AMBIGUOUS, in_plain_digits
from fastml.io.tables._source import Chunk, Source

_LABEL = re.compile(
    r"((grand |overall )?totals?|totale|totaal|sum|summe|gesamt|итого|[合总總][计計])\b.{0,20}",
    re.IGNORECASE,
)
# A spreadsheet sums its cells before it rounds them for display.
_TOLERANCE = 0.005


def without_total(
    chunks: Iterator[Chunk], source: Source, summed: Collection[str], path: Location
) -> Iterator[Chunk]:
    """The chunks, less a last row that is labelled as a total and holds sums of those columns."""
    if not source.separator or not summed:
        yield from chunks
        return
    mark = "," if source.decimal in (",", AMBIGUOUS) else "."
    sums, last = dict.fromkeys(summed, 0.0), next(chunks)
    for chunk in chunks:
        yield last
        sums = {name: total + _sum(last.frame[name], mark) for name, total in sums.items()}
        last = chunk
    for row in np.flatnonzero(~is_empty_row(last.frame))[-1:].tolist():
        if _is_total(last.frame[: row + 1], sums, mark):
            warnings.warn(f"{path}, {last.place(row)}: the row of totals is left out", stacklevel=2)
            last = last.without(np.arange(len(last.frame)) == row)
    yield last


def _is_total(frame: pl.DataFrame, earlier_sums: dict[str, float], mark: str) -> bool:
    """Whether the last row alone has the label, and at least half of its numbers are sums."""
    labels = [
        column.alias("")
        for column in frame
        if column.dtype == pl.String and _LABEL.fullmatch(column[-1] or "")
    ]
    if not any((column == column[-1]).sum() == 1 for column in labels):
        return False
    are_sums = [
        math.isclose(total, earlier + _sum(frame[name][:-1], mark), rel_tol=_TOLERANCE)
        for name, earlier in earlier_sums.items()
        if (total := _sum(frame[name][-1:], mark))
    ]
    return any(are_sums) and 2 * sum(are_sums) >= len(are_sums)


def _sum(cells: pl.Series, mark: str) -> float:
    """Of the cells that are numbers."""
    if cells.dtype == pl.String:
        cells = in_plain_digits(cells.alias(""), mark)
    numbers = cells.cast(pl.Float64, strict=False)
    total = float(numbers.sum())
    return float(numbers.fill_nan(None).sum()) if math.isnan(total) else total
