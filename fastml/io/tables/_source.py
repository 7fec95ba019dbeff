"""What every table reader takes and gives."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from types import MappingProxyType
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fastml._errors import Col, InputError, Option

# A chunk's column of ARFF's instance weights, which is not among its source's names.
WEIGHTS = "\nweights"


class TableError(InputError):
    """What is wrong in a file. `naming` adds the file's name."""


@dataclass(frozen=True)
class Dialect:
    """`read_table` describes these. None means that the file shows it."""

    encoding: str = "utf-8"
    separator: str | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    missing: Collection[str] = ()
    quoting: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise InputError(Option("separator"), f" must be one ASCII character, not {mark!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(Option("decimal"), f" must be '.' or ',', not {self.decimal!r}")
        if self.quoting is not None and not isinstance(self.quoting, bool):
            raise InputError(Option("quoting"), f" must be True or False, not {self.quoting!r}")
        directives = re.findall("%(.?)", (self.date_format or "").replace("%%", ""))
        if len(set(directives) & set("aAbBcdfGHIjmMpSuUVwWxXyYzZ")) < len(directives):
            problem = f" must be a format for strptime, not {self.date_format!r}"
            raise InputError(Option("date_format"), problem)
        marks = [self.missing] if isinstance(self.missing, str | int | float) else self.missing
        object.__setattr__(self, "missing", tuple(str(mark).strip() for mark in marks))


@dataclass(frozen=True)
class HeaderHints:
    """What a model knows of its columns, which settles what a file leaves open."""

    names: Sequence[str] = ()
    categories: Collection[str] = ()
    decimal: str | None = None
    date_format: str | None = None


@dataclass(frozen=True)
class Chunk:
    frame: pl.DataFrame
    # Where one of its rows is in the file, such as "line 12".
    place: Callable[[int], str]
    # Delimited text with the spaces around its cells, and with "" for a pair of quotes.
    verbatim: pl.DataFrame | None = None

    @classmethod
    def joined(cls, chunks: Iterable[Chunk]) -> Chunk:
        """As one chunk, without the verbatim cells."""
        frames, places = zip(*((each.frame, each.place) for each in chunks), strict=True)
        starts = [0, *accumulate(map(len, frames))]

        def place(row: int) -> str:
            i = bisect_right(starts, row) - 1
            return str(places[i](row - starts[i]))

        return cls(pl.concat(frames), place)

    def without(self, is_left_out: NDArray[np.bool_]) -> Chunk:
        """The other rows, which keep their places."""
        if not is_left_out.any():
            return self
        rows, place = np.flatnonzero(~is_left_out), self.place
        verbatim = None if self.verbatim is None else self.verbatim[rows]
        return Chunk(self.frame[rows], lambda row: place(int(rows[row])), verbatim)

    def refuse(self, is_bad: pl.Series, name: str, *problem: object) -> None:
        """Raise an error about the first cell of a column that `is_bad` marks, if it marks any."""
        if is_bad.any():
            row = is_bad.arg_true()[0]
            cell = self.frame[name][row]
            raise TableError(f"{self.place(row)}, ", Col(name), f": {cell!r:.60} ", *problem)

    def check_read(self, name: str, cells: pl.Series, values: pl.Series, *problem: object) -> None:
        """Refuse a cell that has become no value."""
        if values.count() < cells.count():
            self.refuse(values.is_null() & cells.is_not_null(), name, *problem)


class Source(ABC):
    """An open table. The defaults are those of a format that declares little but its names."""

    names: list[str]
    share_read: Callable[[], float]
    has_header = True
    # Of delimited text, which alone has no way but a mark to say that a cell is missing.
    separator: str | None = None
    # The decimal mark, if the start of the file shows it.
    decimal: str | None = None
    # For text columns whose file declares them: a kind (see _kinds.py), or their categories.
    declared: Mapping[str, str | pl.Enum] = MappingProxyType({})
    date_formats: Mapping[str, str] = MappingProxyType({})
    # The columns that label the rows: pandas' index, or R's row names.
    index: Collection[str] = ()

    @abstractmethod
    def chunks(self, hints: dict[str, pl.DataType]) -> Iterator[Chunk]:
        """At least one chunk, with a row for each record. Delimited text is stripped, and null if
        empty. A column comes as text, in its file's own type, or perhaps as numbers that the type
        in `hints` can hold."""


def default_names(width: int) -> list[str]:
    return [f"column_{number}" for number in range(1, width + 1)]


def check_unique(names: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise TableError(f"two columns are named {repeated!r}")


def row_number(first: int, row: int) -> str:
    return f"row {first + row + 1}"
