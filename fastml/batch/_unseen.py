"""Counting the cells whose category a model never saw."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, cast

import numpy as np
import polars as pl

from fastml._base.input.columns import Column
from fastml._base.input.encoders import Categorical
from fastml._base.input.schema import Schema
from fastml._base.input.series import read_series
from fastml._base.input.values import plain
from fastml._base.input.vocabulary import UNSEEN
from fastml.batch._models import as_rows

_MAX_EXAMPLES, _MAX_CHARACTERS = 3, 40


class UnseenCategories:
    """It keeps a count and a few examples for each column, however many values are new."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        # A tree keeps no categories for a column that it does not test.
        self._encoders = {
            j: encoder
            for j, encoder in enumerate(schema.encoders)
            if isinstance(encoder, Categorical) and len(encoder.vocabulary)
        }
        self._counts = Counter[int]()
        self._examples = defaultdict[int, list[str]](list)

    def add(self, X: Any) -> None:
        if not (self._encoders and len(X)):
            return
        for j, column in self._suspects(X):
            coded = column.as_coded()
            codes = coded.codes[self._encoders[j].encode(coded) == UNSEEN]
            if len(codes):
                self._counts[j] += len(codes)
                new = (_shown(coded.values[code]) for code in np.unique(codes)[: _MAX_EXAMPLES + 1])
                distinct = dict.fromkeys([*self._examples[j], *new])
                self._examples[j] = list(distinct)[: _MAX_EXAMPLES + 1]

    def report(self, n_rows: int) -> str | None:
        if not self._counts:
            return None
        columns = "; ".join(self._describe(j, n_rows) for j in sorted(self._counts))
        return f"has categories that the model never saw: {columns}"

    def _suspects(self, X: Any) -> Iterator[tuple[int, Column]]:
        """The columns that may hold an unseen value. A frame's distinct values rule most out."""
        if not isinstance(X, pl.DataFrame) or self._schema.vector_lengths:
            columns = self._schema.columns(as_rows(X))
            yield from ((j, columns[j]) for j in self._encoders)
            return
        for j, encoder in self._encoders.items():
            name, cells = self._schema.labels[j], X.to_series(j).alias("")
            if (encoder.encode(_column(name, cells.unique())) == UNSEEN).any():
                yield j, _column(name, cells)

    def _describe(self, j: int, n_rows: int) -> str:
        name = repr(self._schema.labels[j]) if self._schema.names else j + 1
        known = (_shown(each) for each in self._encoders[j].vocabulary.values if each is not None)
        return (
            f"column {name} in {self._counts[j]:,} of {n_rows:,} rows "
            f"(new: {_some(self._examples[j])}; known: {_some(known)})"
        )


def _column(name: Hashable, cells: pl.Series) -> Column:
    return cast(Column, read_series(name, cells))


def _shown(value: Any) -> str:
    value = plain(value)
    return repr(value[:_MAX_CHARACTERS]) if isinstance(value, str) else str(value)


def _some(texts: Iterable[str]) -> str:
    first = list(islice(texts, _MAX_EXAMPLES + 1))
    return ", ".join(first[:_MAX_EXAMPLES]) + ", ..." * (len(first) > _MAX_EXAMPLES)
