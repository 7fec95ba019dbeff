"""Reading a table from a file of any supported format."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import polars as pl

from fastml._errors import InputError
from fastml.io._forks import check_polars_usable
from fastml.io._streams import format_of
from fastml.io._text import Location
from fastml.io.tables._arff import Arff
from fastml.io.tables._delimited import Delimited
from fastml.io.tables._kinds import Converter
from fastml.io.tables._parquet import Parquet
from fastml.io.tables._source import Chunk, Dialect, HeaderHints, Source, TableError, check_unique


def read_table(
    path: Location,
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    date_format: str | None = None,
    text_columns: Collection[str] = (),
) -> pl.DataFrame:
    """Read CSV, TSV, ARFF or Parquet into a Polars frame.

    The file itself shows all but its encoding. Where it is ambiguous, an error names the line and
    the option to pass.

    Parameters
    ----------
    path : str, path-like or zipfile.Path
        The file. Its suffix picks Parquet or ARFF, and any other is delimited text. Text may be
        gzipped.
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

    Returns
    -------
    polars.DataFrame
        The table, with null for missing cells. Times with a zone are in UTC, and others are naive.
    """
    dialect = Dialect(encoding, separator, header, decimal, date_format)
    return read_whole(path, dialect, text_columns).frame


def read_whole(
    path: Location, dialect: Dialect, text_columns: Collection[str] = (), drop: Collection[str] = ()
) -> Chunk:
    text_columns = [text_columns] if isinstance(text_columns, str) else text_columns
    with naming(path):
        source = open_table(path, dialect, HeaderHints())
        texts, dropped = (find_columns(source.names, each) for each in (text_columns, drop))
        # With a date format, digits may be a date.
        if isinstance(source, Delimited) and not dialect.date_format:
            whole = source.whole([*texts, *dropped])
        else:
            whole = Chunk.joined(list(source.chunks({})))
        converter = Converter(source.decimal, dialect.date_format)
        columns = []
        for name in source.names:
            if name in dropped:
                continue
            if kind := "text" if name in texts else source.declared.get(name):
                columns.append(converter.convert(whole, name, kind))
            elif isinstance(source, Parquet):
                columns.append(_in_utc(whole.frame[name]))
            else:
                columns.append(converter.infer(whole, name))
        return Chunk(pl.DataFrame(columns), whole.place)


def read_as_text(path: Location, dialect: Dialect, columns: Sequence[str] | None) -> Chunk:
    """Read columns as exact text, as ids need even where they look like numbers."""
    with naming(path):
        source = open_table(path, dialect, HeaderHints(columns or ()))
        names = find_columns(source.names, columns or source.names)
        check_unique(names)
        whole = Chunk.joined(list(source.chunks({})))
        return Chunk(whole.frame[names].cast(pl.String), whole.place)


def open_table(path: Location, dialect: Dialect, hints: HeaderHints) -> Source:
    check_polars_usable()
    match format_of(path):
        case ".parquet" | ".pq":
            return Parquet(path)
        case ".arff":
            return Arff(path, dialect)
        case ".xlsx" | ".xls" | ".ods" | ".json" | ".zip" | ".npy" as suffix:
            raise TableError(
                f"{suffix} is not a table that fastml reads: save it as CSV or Parquet"
            )
    return Delimited(path, dialect, hints)


def find_columns(names: Collection[str], wanted: Collection[str]) -> list[str]:
    """The name in the file of each wanted column, which may differ in letter case."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(name.strip().casefold(), []).append(name)
    exact, claimed = set(names), set(wanted)
    matches = {
        name: [name]
        if name in exact
        else [each for each in alike.get(name.strip().casefold(), ()) if each not in claimed]
        for name in wanted
    }
    if missing := [name for name, found in matches.items() if len(found) != 1]:
        raise TableError(f"there is no column {_some(missing)}; the columns are {_some(names)}")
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
