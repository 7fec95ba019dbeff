"""From columns of text to columns of one kind each, whether inferred or known.

The kinds are "number", "integer", "boolean", "date", "duration" and "text". A "number" is a float.
An "integer" is one too, unless all its cells are whole.
"""

import re

import polars as pl

from fastml._errors import Option
from fastml.io.tables._dates import Dates, is_date, parse_dates, parse_format
from fastml.io.tables._numbers import (
    AMBIGUOUS,
    NOT_AVAILABLE,
    decimal_mark_of,
    in_plain_digits,
    is_number,
)
from fastml.io.tables._source import Chunk

# A column with more than this share of numbers or dates, but not only them, has mistakes.
_MAX_SHARE_IN_TEXT = 0.95
_BOOLEANS = {"true": "1", "false": "0"}


class Converter:
    """Converts one file's chunks, and remembers the conventions that earlier cells showed."""

    def __init__(self, decimal: str | None, date_format: str | None) -> None:
        self._decimal, self._date_format = decimal, date_format
        self._is_day_first: bool | None = None
        self._is_zoned: dict[str, bool] = {}  # for each column that has shown a date

    def infer(self, chunk: Chunk, name: str) -> pl.Series:
        cells = chunk.frame[name]
        if cells.dtype != pl.String or cells.count() == 0:
            return cells
        # A sample rules out most kinds without a pass over the column.
        sample = cells.gather_every(len(cells) // 300 + 1)
        tests = {"date": self._is_date, "integer": is_number, "boolean": _is_boolean}
        for kind, test in tests.items():
            if 2 * test(known := _na_to_null(sample)).sum() < known.count():
                continue
            passes = test(known := _na_to_null(cells))
            if not passes.any() or (kind == "integer" and _are_codes(known)):
                continue
            if passes.sum() == known.count():
                return self._convert(chunk, name, known, kind)
            if passes.sum() > _MAX_SHARE_IN_TEXT * known.count():
                problem = "is unlike the rest: correct it, or pass ", Option("text_columns", [name])
                raise chunk.cell_error(known.is_not_null() & ~passes, name, *problem)
        if _are_amounts(sample):
            problem = "has a unit: remove the units, or pass ", Option("text_columns", [name])
            raise chunk.cell_error(cells.is_not_null(), name, *problem)
        return cells

    def convert(self, chunk: Chunk, name: str, kind: str | pl.Enum) -> pl.Series:
        cells = chunk.frame[name]
        is_text = cells.dtype in (pl.String, pl.Categorical, pl.Enum)
        if kind == "text":
            return cells.cast(pl.String)
        if isinstance(kind, pl.Enum):
            declared = cells.cast(kind, strict=False)
            return _checked(chunk, name, cells, declared, "is not among the declared values")
        return (
            self._convert(chunk, name, _na_to_null(cells.cast(pl.String)), kind)
            if is_text
            else cells
        )

    def _convert(self, chunk: Chunk, name: str, cells: pl.Series, kind: str) -> pl.Series:
        if kind == "date":
            dates = self._dates(chunk, name, cells)
            problem = "is not a date in a known spelling: pass ", Option("date_format")
            instants = _checked(chunk, name, cells, dates.instants, *problem)
            return self._with_zone(chunk, name, instants, dates.is_zoned)
        if kind == "duration":
            nothing = cells.clear(len(cells)).cast(pl.Duration)
            return _checked(chunk, name, cells, nothing, "is text, but durations come from Parquet")
        digits = self._digits(chunk, name, cells)
        if digits.count() < cells.count():
            truths = cells.str.to_lowercase().replace_strict(_BOOLEANS, default=None)
            digits = _checked(chunk, name, cells, digits.fill_null(truths), "is not a number")
        if kind != "number":
            for whole_type in (pl.Int64, pl.UInt64):
                if (whole := digits.cast(whole_type, strict=False)).count() == digits.count():
                    return (
                        whole.cast(pl.Boolean)
                        if kind == "boolean" and whole.is_in([0, 1]).all()
                        else whole
                    )
        return digits.cast(pl.Float64).fill_nan(None)

    def _digits(self, chunk: Chunk, name: str, cells: pl.Series) -> pl.Series:
        if (
            self._decimal in (None, AMBIGUOUS)
            and (is_marked := cells.str.contains("[.,]") & is_number(cells)).any()
        ):
            self._decimal = decimal_mark_of(
                cells.filter(is_marked).unique(maintain_order=True)[:10_000],
                self._decimal == AMBIGUOUS,
            )
            if self._decimal is None:
                marks = Option("decimal", ","), " or ", Option("decimal", ".")
                raise chunk.cell_error(
                    is_marked, name, "may mark decimals or thousands: pass ", *marks
                )
        digits = in_plain_digits(cells, "," if self._decimal == "," else ".").alias(name)
        if (
            digits.count() < cells.count()
            and (is_other := digits.is_null() & is_number(cells)).any()
        ):
            problem = f"lacks the others' decimal mark {self._decimal!r}: fix it, or pass "
            raise chunk.cell_error(is_other, name, problem, Option("decimal"))
        return digits

    def _is_date(self, cells: pl.Series) -> pl.Series:
        is_as_given = (
            parse_format(cells, self._date_format).instants.is_not_null()
            if self._date_format
            else False
        )
        return is_date(cells) | is_as_given

    def _dates(self, chunk: Chunk, name: str, cells: pl.Series) -> Dates:
        given = parse_format(cells, self._date_format) if self._date_format else None
        if given is not None and given.instants.count() == cells.count():
            return given
        if self._is_day_first is None and self._date_format:
            self._is_day_first = self._date_format.find("%d") < self._date_format.find("%m")
        dates = parse_dates(cells, bool(self._is_day_first))
        if self._is_day_first is None and cells.str.contains(r"^\d\d?[-/]\d").any():
            day_first = parse_dates(cells, True)
            if day_first.instants.count() != dates.instants.count():
                self._is_day_first = day_first.instants.count() > dates.instants.count()
                dates = day_first if self._is_day_first else dates
            elif (differs := day_first.instants.ne_missing(dates.instants)).any():
                advice = "pass ", Option("date_format", "%d/%m/%Y"), " or the like"
                raise chunk.cell_error(
                    differs, name, "may have its day or its month first: ", *advice
                )
        return dates if given is None else given.filled_from(dates)

    def _with_zone(
        self, chunk: Chunk, name: str, instants: pl.Series, is_zoned: pl.Series
    ) -> pl.Series:
        """A column's first date settles whether it is zoned, for this chunk and later ones."""
        if instants.count():
            is_present = instants.is_not_null()
            has_zones = self._is_zoned.setdefault(name, is_zoned[is_present.arg_max() or 0])
            if (differs := is_present & (is_zoned != has_zones)).any():
                raise chunk.cell_error(
                    differs,
                    name,
                    f"has {'no' if has_zones else 'a'} time zone, unlike the dates above it: "
                    "give a zone to all of them or to none",
                )
        return instants.dt.replace_time_zone("UTC") if self._is_zoned.get(name) else instants


def _na_to_null(cells: pl.Series) -> pl.Series:
    """The cells, with null for NA and its like."""
    may_be = cells.str.len_bytes().is_between(2, 4)
    if not cells.filter(may_be).unique().str.to_lowercase().is_in(NOT_AVAILABLE).any():
        return cells
    return cells.set(cells.str.to_lowercase().is_in(NOT_AVAILABLE).fill_null(False), None)


def _is_boolean(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().is_in(list(_BOOLEANS)).fill_null(False)


def _are_amounts(cells: pl.Series) -> bool:
    """Many different numbers with one unit, such as $5.20 or 12 kg. A few may be categories."""
    units = cells.drop_nulls().str.replace(r"-?\d([\d.,]*\d)?", "#").unique()
    is_unit = len(units) == 1 and re.fullmatch(
        r"[$€£¥] ?#|#( ?[$€£%]| \S{1,4}|[kcm]?[gm])", units[0]
    )
    return bool(is_unit) and cells.n_unique() > 20


def _are_codes(cells: pl.Series) -> bool:
    """Digits that a number would not keep: 007, or more than 64 bits of them."""
    if (cells.str.starts_with("0") & (cells.str.len_bytes() > 1)).any() and cells.str.contains(
        r"^0\d+$"
    ).any():
        return True
    long = cells.filter(cells.str.len_bytes() > 19)
    return long.filter(long.str.contains(r"^\d+$")).cast(pl.UInt64, strict=False).has_nulls()


def _checked(
    chunk: Chunk, name: str, cells: pl.Series, converted: pl.Series, *problem: object
) -> pl.Series:
    if converted.count() < cells.count():
        raise chunk.cell_error(converted.is_null() & cells.is_not_null(), name, *problem)
    return converted.alias(name)
