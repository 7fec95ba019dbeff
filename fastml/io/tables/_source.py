"""What every table reader takes and gives."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, Protocol

import polars as pl

from fastml._errors import Col, InputError, Option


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

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise InputError(Option("separator"), f" must be one ASCII character, not {mark!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(Option("decimal"), f" must be '.' or ',', not {self.decimal!r}")


@dataclass(frozen=True)
class HeaderHints:
    """What a model knows of its columns, which tells a header from a row."""

    names: Collection[str] = ()
    categories: Collection[str] = ()


@dataclass(frozen=True)
class Chunk:
    frame: pl.DataFrame
    # Where one of its rows is in the file, such as "line 12".
    place: Callable[[int], str]

    @classmethod
    def joined(cls, chunks: Sequence["Chunk"]) -> "Chunk":
        starts = [0, *accumulate(len(chunk.frame) for chunk in chunks)]
        places = [chunk.place for chunk in chunks]

        def place(row: int) -> str:
            i = bisect_right(starts, row) - 1
            return places[i](row - starts[i])

        return cls(pl.concat([chunk.frame for chunk in chunks]), place)

    def cell_error(self, is_bad: pl.Series, name: str, *problem: object) -> TableError:
        """An error about the first cell of a column that `is_bad` marks."""
        row = is_bad.arg_true()[0]
        cell = self.frame[name][row]
        return TableError(f"{self.place(row)}, ", Col(name), f": {cell!r:.60} ", *problem)


class Source(Protocol):
    names: list[str]
    has_header: bool
    # The decimal mark, if the start of the file shows it.
    decimal: str | None
    # For text columns whose file declares them: a kind (see _kinds.py), or their categories.
    declared: dict[str, str | pl.Enum]

    def share_read(self) -> float: ...

    def chunks(self, hints: dict[str, pl.DataType]) -> Iterator[Chunk]:
        """At least one chunk. A cell of text is stripped, and null if missing. A column comes as
        text, in its file's own type, or perhaps as numbers that the type in `hints` can hold."""


def default_names(width: int) -> list[str]:
    return [f"column_{number}" for number in range(1, width + 1)]


def check_unique(names: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise TableError(f"two columns are named {repeated!r}")


def row_number(first: int, row: int) -> str:
    return f"row {first + row + 1}"
