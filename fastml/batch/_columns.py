"""One column of a file, read as what the model's column was fitted as."""

import re
from collections.abc import Collection

import polars as pl

from fastml._base.input import values
from fastml._base.input.encoders import Categorical, Encoder, Numeric
from fastml.batch._categories import CategoryReader
from fastml.batch._durations import read_durations
from fastml.io.tables import Chunk, Converter
from fastml.io.tables._missing import without_placeholders

# What fastml.io calls each kind. The encoders themselves read any other from text.
_KINDS_IN_FILES = {
    values.NUMBERS: "integer",
    values.BOOLEANS: "boolean",
    values.DURATIONS: "duration",
    **dict.fromkeys([values.DATES, values.ZONED_DATES, values.ANY_DATES], "date"),
}
# As pandas writes a year, a quarter and a week. It writes other periods as dates.
_PERIODS = {"Y": r"^\d{4}$", "Q": r"^\d{4}Q[1-4]$", "W": r"^\d{4}-\d\d-\d\d/\d{4}-\d\d-\d\d$"}


class ColumnReader:
    """Without an encoder, it leaves the cells as the file has them.

    `source_type` is as in a schema, and `missing` has the marks that were given for gaps.
    """

    def __init__(
        self,
        converter: Converter,
        missing: Collection[str],
        name: str,
        encoder: Encoder | None,
        source_type: str = "",
    ) -> None:
        self.name, self.kind = name, _kind_in_files(encoder) if encoder else None
        # The shortest text for a narrow float is another number as a float64.
        is_narrow = source_type.startswith("float")
        self.float_type: pl.DataType = pl.Float32() if is_narrow else pl.Float64()
        self._converter, self._source_type, self._categories = converter, source_type, None
        if isinstance(encoder, Categorical) and self.kind == "text":
            self._categories = CategoryReader(name, encoder.vocabulary, missing)

    def read(self, chunk: Chunk) -> pl.Series:
        name, converter = self.name, self._converter
        if self.kind is None:
            return (chunk.frame if chunk.verbatim is None else chunk.verbatim)[name]
        if chunk.frame[name].dtype not in (pl.String, pl.Categorical, pl.Enum):
            cells = converter.cells(chunk, name)
            # If the file has typed them, the encoder reads them as it would a frame's column.
            return cells if chunk.verbatim is None else self._as_narrow_as_fitted(cells)
        if self._categories:
            return self._categories.read(chunk)
        if unit := re.match(r"period\[\d*([YQW])", self._source_type):
            chunk = self._with_period_starts(chunk, _PERIODS[unit[1]])
        if self.kind not in ("text", "duration"):
            return self._as_narrow_as_fitted(converter.convert(chunk, name, self.kind))
        cells = without_placeholders(converter.cells(chunk, name).cast(pl.String))
        return cells if self.kind == "text" else read_durations(chunk, name, cells)

    def _as_narrow_as_fitted(self, cells: pl.Series) -> pl.Series:
        if self.kind != "number" or self.float_type == pl.Float64:
            return cells
        if self._source_type == "float16":
            cells = cells.cast(pl.Float16)
        return cells if cells.dtype == pl.Float32 else cells.cast(pl.Float32)

    def _with_period_starts(self, chunk: Chunk, spelling: str) -> Chunk:
        """2020Q1 starts in 2019 if it is of a fiscal year, which only the frequency tells."""
        cells = chunk.frame[self.name].alias("").cast(pl.String)
        periods = cells.filter(cells.str.contains(spelling)).unique()
        if periods.is_empty():
            return chunk
        import pandas as pd

        starts = pd.PeriodIndex(periods.to_list(), dtype=self._source_type).start_time
        dated = cells.replace(periods, starts.strftime("%Y-%m-%d").tolist())
        return Chunk(dated.to_frame(self.name), chunk.place)


def _kind_in_files(encoder: Encoder) -> str:
    if isinstance(encoder, Numeric):
        return "number" if encoder.origin is None else "integer"
    kinds = encoder.vocabulary.kinds if isinstance(encoder, Categorical) else {encoder.kind}
    return _KINDS_IN_FILES.get(min(kinds), "text") if len(kinds) == 1 else "text"
