"""Which of a model's categories a file's cell means."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property

import polars as pl

from fastml._base.input.values import plain_values
from fastml._base.input.vocabulary import Vocabulary
from fastml._errors import Option
from fastml.io.tables import Chunk
from fastml.io.tables._dates import DATE, IF_SERIAL, SERIAL
from fastml.io.tables._kinds import normalized
from fastml.io.tables._missing import PLACEHOLDERS, without_marks

# pandas writes a column of integers that has a gap as 11.0, 12.0...
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0")
# Programs write these for gaps, and in another letter case they are words: Na is sodium.
_WRITTEN_FOR_GAPS = ("NA", "NaN", "nan", "NaT")


class CategoryReader:
    """A cell that is spelt as a category is that one. Another may differ from one in its spaces,
    its Unicode form or, unless that tells some categories apart, its letter case."""

    def __init__(self, name: str, vocabulary: Vocabulary, missing: Collection[str]) -> None:
        self._name, self._vocabulary, self._missing = name, vocabulary, missing
        self._has_shown_quotes = self._has_filled_gaps = False

    def read(self, chunk: Chunk) -> pl.Series:
        is_delimited = chunk.verbatim is not None
        written = (chunk.frame if chunk.verbatim is None else chunk.verbatim)[self._name]
        written = written.alias("").cast(pl.String)
        marks = [mark for mark in self._missing if mark or not is_delimited]
        cells = without_marks(written, marks)
        respelt = {
            cell: meant
            for cell in self._vocabulary.unknown(cells.drop_nulls().unique().to_list())
            if (meant := self._meaning(chunk, cell, is_delimited)) != cell
        }
        cells = cells.replace(respelt) if respelt else cells
        if is_delimited and self._knows("") and self._takes_gaps_for_text(chunk, written):
            return cells.set(written.is_null(), "")
        return cells

    def _meaning(self, chunk: Chunk, cell: str, is_delimited: bool) -> str | None:
        text = cell.strip() if is_delimited else cell
        if text in self._missing:
            return None
        if self._knows(text):
            return text
        whole = _WHOLE_FLOAT.fullmatch(text)
        meant = self._by_key.get(self._key(whole[1] if whole else text))
        if is_delimited and text in _WRITTEN_FOR_GAPS and meant and meant not in PLACEHOLDERS:
            problem = f"may be a gap or the category {meant!r}: correct it, or pass "
            self._refuse(chunk, text, problem, Option("missing", [text]))
        if meant is not None:
            return meant
        if SERIAL.match(text) and self._are_dates:
            self._refuse(chunk, text, IF_SERIAL)
        return None if is_delimited and (not text or text in PLACEHOLDERS) else text

    def _takes_gaps_for_text(self, chunk: Chunk, written: pl.Series) -> bool:
        """pandas writes nothing for empty text. A writer that has quotes for it means a gap."""
        is_quoted = written.eq_missing("")
        if self._has_filled_gaps:
            problem = 'is "", so the empty cells above it may be gaps: if they are, pass '
            chunk.refuse(is_quoted, self._name, problem, Option("missing", [""]))
        self._has_shown_quotes |= is_quoted.any()
        fills_gaps = written.has_nulls() and not self._has_shown_quotes and "" not in self._missing
        self._has_filled_gaps |= fills_gaps
        return fills_gaps

    def _knows(self, text: str) -> bool:
        return not self._vocabulary.unknown([text])

    def _refuse(self, chunk: Chunk, text: str, *problem: object) -> None:
        chunk.refuse(
            chunk.frame[self._name].alias("").cast(pl.String) == text, self._name, *problem
        )

    @cached_property
    def _texts(self) -> list[str]:
        return [str(each) for each in plain_values(self._vocabulary.values) if each is not None]

    @cached_property
    def _are_dates(self) -> bool:
        return bool(self._texts) and all(map(DATE.match, self._texts))

    @cached_property
    def _key(self) -> Callable[[str], str]:
        """What spellings of one category have in common."""
        forms = set(map(normalized, self._texts))
        minds_case = len(set(map(str.casefold, forms))) < len(forms)
        return normalized if minds_case else lambda text: normalized(text).casefold()

    @cached_property
    def _by_key(self) -> dict[str, str]:
        """The categories whose key no other one has."""
        keys = list(map(self._key, self._texts))
        counts = Counter(keys)
        return {key: text for key, text in zip(keys, self._texts, strict=True) if counts[key] == 1}
