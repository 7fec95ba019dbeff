"""Reading a table from a file of any supported format."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

import polars as pl

from fastml._errors import InputError, Option
from fastml.io._forks import check_polars_usable
from fastml.io._piped_input import recognised
from fastml.io._streams import TextBlocks, format_of
from fastml.io._text import Location
from fastml.io.tables._arff import Arff
from fastml.io.tables._delimited import Delimited
from fastml.io.tables._excel import sheet_as_csv
from fastml.io.tables._kinds import Converter, normalized
from fastml.io.tables._missing import is_empty_row, without_marks
from fastml.io.tables._parquet import Parquet, is_parquet
from fastml.io.tables._source import (
    WEIGHTS,
    Chunk,
    Dialect,
    HeaderHints,
    Source,
    TableError,
    check_unique,
)
from fastml.io.tables._totals import without_total


@dataclass(frozen=True, kw_only=True)
class WholeTable(Chunk):
    # It has seen every cell, so it knows the file's decimal mark and date format.
    converter: Converter
    index: Collection[str]  # as in Source
    weights: pl.Series | None  # ARFF's, unless all are 1


def read_table(
    path: Location,
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    date_format: str | None = None,
    text_columns: Collection[str] = (),
    missing: Collection[str] = (),
    quoting: bool | None = None,
    sheet: str | None = None,
) -> pl.DataFrame:
    """Read CSV, TSV, ARFF, Parquet or Excel into a Polars frame.

    The file itself shows all but its encoding. Where it is ambiguous, an error names the line and
    the option to pass.

    Parameters
    ----------
    path : str, path-like or zipfile.Path
        The file, a folder of Parquet parts, or "-" for standard input. Its suffix, or a pipe's
        first bytes, pick Parquet, ARFF or .xlsx. Any other is delimited text. Text may be gzipped.
    encoding : str, default="utf-8"
        The encoding of a text file.
    separator : str or None, default=None
        The character between cells. None recognises tabs, semicolons, bars, commas and spaces.
    header : bool or None, default=None
        Whether a row names the columns. If none does, they are column_1, column_2 and so on.
    decimal : {".", ","} or None, default=None
        The decimal mark. None takes the one that the numbers show.
    date_format : str or None, default=None
        A format for `strptime`, such as "%d/%m/%Y", to try before the common ones.
    text_columns : collection of str, default=()
        The names of columns to keep as text, whatever they hold.
    missing : collection of str, default=()
        More marks for a missing cell, such as "Unknown" or "-999". They apply to every column.
    quoting : bool or None, default=None
        Whether double quotes enclose cells. None takes it that they do, unless the file leaves
        doubt. False reads them as plain characters.
    sheet : str or None, default=None
        The name of the sheet to read, if a workbook has several with cells.

    Returns
    -------
    polars.DataFrame
        The table, with null for missing cells. Times with a zone are in UTC, and others are naive.
    """
    dialect = Dialect(encoding, separator, header, decimal, date_format, missing, quoting, sheet)
    table = read_whole(path, dialect, text_columns)
    if table.weights is not None:
        warnings.warn(f"{path} has instance weights, which the frame leaves out", stacklevel=2)
    return table.frame


def read_whole(
    path: Location,
    dialect: Dialect,
    text_columns: Collection[str] = (),
    drop: Collection[str] = (),
    *,
    skips_gaps: bool = False,
) -> WholeTable:
    """The table without empty lines. `skips_gaps` also skips rows of nothing but missing marks."""
    text_columns = [text_columns] if isinstance(text_columns, str) else text_columns
    with naming(path):
        source = open_table(path, dialect, HeaderHints())
        texts, dropped = (find_columns(source.names, each) for each in (text_columns, drop))
        # With a date format, digits may be a date.
        if isinstance(source, Delimited) and not dialect.date_format:
            whole = source.whole([*texts, *dropped])
        else:
            whole = Chunk.joined(source.chunks({}))
        if skips_gaps or source.separator:
            marks = dialect.missing if skips_gaps else None
            whole = whole.without(is_empty_row(whole.frame[source.names], marks))
        (whole,) = without_total(iter([whole]), source, source.names, path)
        converter = Converter(source, dialect, HeaderHints())
        columns = []
        for name in source.names:
            if name in dropped:
                continue
            if name in texts:
                columns.append(converter.as_text(whole, name))
            elif kind := source.declared.get(name):
                columns.append(converter.convert(whole, name, kind))
            elif isinstance(source, Parquet):
                columns.append(_in_utc(without_marks(whole.frame[name], dialect.missing)))
            else:
                columns.append(converter.infer(whole, name))
    weights = whole.frame.get_column(WEIGHTS, default=None)
    weights = None if weights is None or (weights == 1).all() else weights
    frame = pl.DataFrame(columns)
    return WholeTable(frame, whole.place, converter=converter, index=source.index, weights=weights)


def read_as_text(path: Location, dialect: Dialect, columns: Sequence[str] | None) -> Chunk:
    """Read columns as exact text, as ids need even where they look like numbers."""
    with naming(path):
        source = open_table(path, dialect, hints := HeaderHints(columns or ()))
        names = find_columns(source.names, columns or source.names)
        check_unique(names)
        whole, converter = Chunk.joined(source.chunks({})), Converter(source, dialect, hints)
        whole = whole.without(is_empty_row(whole.frame[source.names], dialect.missing))
        return Chunk(pl.DataFrame([converter.as_ids(whole, name) for name in names]), whole.place)


def open_table(path: Location, dialect: Dialect, hints: HeaderHints) -> Source:
    check_polars_usable()
    path = recognised(path)
    suffix = format_of(path)
    if suffix in (".xlsx", ".xlsm"):
        as_written = replace(dialect, separator=",", decimal=".", quoting=True)
        return Delimited([sheet_as_csv(path, dialect.sheet)], lambda: 1.0, as_written, hints)
    if dialect.sheet is not None:
        raise TableError("only an .xlsx file takes ", Option("sheet"))
    if is_parquet(path):
        return Parquet(path)
    if suffix == ".arff":
        return Arff(path, dialect)
    if suffix in (".xls", ".ods", ".json", ".zip", ".npy", ".arrow", ".fastml"):
        raise TableError(f"{suffix} is not a table that fastml reads: save it as CSV or Parquet")
    text = TextBlocks(path, dialect.encoding)
    return Delimited(text, text.share_read, dialect, hints)


def _folded(text: str) -> str:
    return normalized(text).casefold()


def find_columns(names: Collection[str], wanted: Collection[str]) -> list[str]:
    """The name in the file of each wanted column, which may differ in letter case."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(_folded(name), []).append(name)
    exact, claimed = set(names), set(wanted)
    matches = {
        name: [name]
        if name in exact
        else [each for each in alike.get(_folded(name), ()) if each not in claimed]
        for name in wanted
    }
    if missing := [name for name, found in matches.items() if len(found) != 1]:
        unclaimed = {key: each[0] for key, each in alike.items() if each[0] not in claimed}
        close = get_close_matches(_folded(missing[0]), unclaimed, 1)
        guess = f" (did you mean {unclaimed[close[0]]!r:.40}?)" if close else ""
        raise TableError(
            f"there is no column {_some(missing)}{guess}; the columns are {_some(names)}"
        )
    return [matches[name][0] for name in wanted]


def _in_utc(column: pl.Series) -> pl.Series:
    is_zoned = isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone
    return column.dt.convert_time_zone("UTC") if is_zoned else column


def _some(names: Collection[str]) -> str:
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return ", ".join(f"{name!r:.40}" for name in list(names)[:8]) + more


@contextmanager
def naming(path: Location) -> Iterator[None]:
    """Puts the file's name before a TableError's message, once."""
    try:
        yield
    except TableError as error:
        raise InputError(f"{path}: ", *error.args) from None
