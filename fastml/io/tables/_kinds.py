"""From columns of text to columns of one kind each, whether inferred or known.

The kinds are "number", "integer", "boolean", "date", "duration" and "text". A "number" is a float.
An "integer" is one too, unless all its cells are whole.
"""

import re
from collections.abc import Callable

import polars as pl

from fastml._errors import Option
from fastml.io.tables._dates import (
    Dates,
    century_earlier,
    is_date,
    is_years_ahead,
    parse_dates,
    parse_format,
    with_nanoseconds,
)
from fastml.io.tables._missing import without_marks, without_placeholders
from fastml.io.tables._numbers import AMBIGUOUS, decimal_mark_of, in_plain_digits, is_number
from fastml.io.tables._source import Chunk, Dialect, Source

# A column with more than this share of numbers or dates, but not only them, has mistakes.
_MAX_SHARE_IN_TEXT = 0.95
# So has one with many different numbers or dates, and only a few different words.
_MANY_VALUES, _FEW_WORDS = 20, 5
_BOOLEANS = {"true": "1", "false": "0"}
NO_BREAK_SPACES = "[\u00a0\u2007\u202f]"


class Converter:
    """Converts one file's chunks, and remembers the conventions that earlier cells showed.

    `fitted_decimal` is the decimal mark of a model's own file. It settles what this one does not.
    """

    def __init__(self, source: Source, dialect: Dialect, fitted_decimal: str | None = None) -> None:
        self._source, self._dialect = source, dialect
        # Commas between cells speak against decimal commas, whatever the model's file had.
        has_commas = source.separator == "," and len(source.names) > 1
        self._fitted_decimal = None if has_commas and fitted_decimal == "," else fitted_decimal
        self._decimal, self._date_format = source.decimal, dialect.date_format
        self._with_decimal_commas: set[str] = set()  # the columns that have shown one
        self._is_day_first: bool | None = None
        self._is_zoned: dict[str, bool] = {}  # for each column that has shown a date

    @property
    def decimal(self) -> str | None:
        """The decimal mark, if it has been given or shown."""
        return None if self._decimal == AMBIGUOUS else self._decimal

    def infer(self, chunk: Chunk, name: str) -> pl.Series:
        cells = self.cells(chunk, name)
        if cells.dtype != pl.String or cells.count() == 0:
            return cells.alias(name)
        # A sample rules out most kinds without a pass over the column.
        sample = cells.gather_every(len(cells) // 300 + 1)
        # Numbers may be too rare for the sample where most cells are a few marks.
        distinct = (cells if sample.n_unique() <= _MANY_VALUES else sample).unique()
        sample, distinct = without_placeholders(sample), without_placeholders(distinct)
        tests = {"date": self._is_date, "integer": is_number, "boolean": _is_boolean}
        for kind, test in tests.items():
            if not _may_pass(test, sample, distinct):
                continue
            passes = test(known := without_placeholders(cells))
            if not passes.any() or (kind == "integer" and _are_codes(known)):
                continue
            if passes.sum() < known.count():
                _check_is_text(chunk, name, known, passes)
                continue
            if kind == "integer" and not self._dialect.decimal:
                _check_are_no_codes(chunk, name, known)
            return self._converted(chunk, name, known, kind)
        if _are_amounts(sample):
            problem = "has a unit: remove the units, or pass ", Option("text_columns", [name])
            raise chunk.cell_error(cells.is_not_null(), name, *problem)
        return self.as_text(chunk, name)

    def as_text(self, chunk: Chunk, name: str) -> pl.Series:
        """In delimited text "?" is missing, and spellings that look the same become one."""
        cells = self.cells(chunk, name).cast(pl.String)
        if self._source.separator:
            cells = _in_one_spelling(without_marks(cells, ["?"]))
        return cells.alias(name)

    def convert(self, chunk: Chunk, name: str, kind: str | pl.Enum) -> pl.Series:
        cells = self.cells(chunk, name)
        if kind == "text":
            return cells.cast(pl.String).alias(name)
        if isinstance(kind, pl.Enum):
            declared = cells.cast(kind, strict=False)
            return _checked(chunk, name, cells, declared, "is not among the declared values").alias(
                name
            )
        if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return cells.alias(name)
        return self._converted(chunk, name, without_placeholders(cells.cast(pl.String)), kind)

    def cells(self, chunk: Chunk, name: str) -> pl.Series:
        """In the file's own type, with null for each of the given missing marks."""
        # The cells go nameless, since Polars takes a name such as ^b$ for a pattern.
        return without_marks(chunk.frame[name].alias(""), self._dialect.missing)

    def _converted(self, chunk: Chunk, name: str, cells: pl.Series, kind: str) -> pl.Series:
        converted = self._convert(chunk, name, cells, kind)
        return without_marks(converted, self._dialect.missing).alias(name)

    def _convert(self, chunk: Chunk, name: str, cells: pl.Series, kind: str) -> pl.Series:
        if kind == "date":
            dates = self._dates(chunk, name, cells)
            problem = "is not a date in a known spelling: pass ", Option("date_format")
            instants = _checked(chunk, name, cells, dates.instants, *problem)
            instants = with_nanoseconds(instants, cells)
            return self._with_zone(chunk, name, instants, dates.is_zoned)
        if kind == "duration":
            nothing = cells.clear(len(cells)).cast(pl.Duration)
            return _checked(chunk, name, cells, nothing, "is text, but durations come from Parquet")
        digits = self._digits(chunk, name, cells)
        if digits.count() < cells.count():
            truths = cells.str.to_lowercase().replace_strict(_BOOLEANS, default=None)
            advice = "is not a number: correct it, or pass ", Option("missing"), " for a gap"
            digits = _checked(chunk, name, cells, digits.fill_null(truths), *advice)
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
        self._settle_decimal(chunk, name, cells)
        digits = in_plain_digits(cells, "," if self._decimal == "," else ".")
        if (
            digits.count() < cells.count()
            and (is_other := digits.is_null() & is_number(cells)).any()
        ):
            problem = f"lacks the others' decimal mark {self._decimal!r}: fix it, or pass "
            options = Option("decimal"), " or ", Option("text_columns", [name])
            raise chunk.cell_error(is_other, name, problem, *options)
        return digits

    def _settle_decimal(self, chunk: Chunk, name: str, cells: pl.Series) -> None:
        # Among commas, another column's "1,2" may be a list, so each column must show its own mark.
        needs_proof = (
            self._decimal == self._source.separator == ","
            and not self._dialect.decimal
            and name not in self._with_decimal_commas
        )
        if self.decimal and not needs_proof:
            return
        if not (is_marked := cells.str.contains("[.,]") & is_number(cells)).any():
            return
        examples = cells.filter(is_marked).unique(maintain_order=True)[:10_000]
        mark = decimal_mark_of(examples, self._decimal is not None) or self._fitted_decimal
        if mark is None or (needs_proof and mark != ","):
            marks = Option("decimal", ","), " or ", Option("decimal", ".")
            raise chunk.cell_error(is_marked, name, "may mark decimals or thousands: pass ", *marks)
        self._decimal = mark
        self._with_decimal_commas.add(name)

    def _is_date(self, cells: pl.Series) -> pl.Series:
        is_as_given = (
            parse_format(cells, self._date_format).instants.is_not_null()
            if self._date_format
            else False
        )
        return is_date(cells) | is_as_given

    def _dates(self, chunk: Chunk, name: str, cells: pl.Series) -> Dates:
        if pattern := self._source.date_formats.get(name):
            instants, is_zoned = parse_format(cells, pattern)
            if "%y" in pattern:  # Java, whose patterns ARFF has, looks up to 20 years ahead
                instants = century_earlier(instants, is_years_ahead(instants, 20))
            return Dates(_checked(chunk, name, cells, instants, "is not as declared"), is_zoned)
        given = parse_format(cells, self._date_format) if self._date_format else None
        if given is not None and given.instants.count() == cells.count():
            return given
        if self._is_day_first is None and self._date_format:
            self._is_day_first = self._date_format.find("%d") < self._date_format.find("%m")
        # A month, as pandas writes a period, stands for its first day.
        cells = cells.str.replace(r"^(\d{4}-\d\d)$", "${1}-01")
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
        is_far = is_years_ahead(dates.instants, 10)
        if given is not None:
            is_far &= given.instants.is_null()
        if is_far.any() and (is_far := is_far & ~cells.str.contains(r"^[^:]*\d{4}")).any():
            problem = "may be of this century or the last: write the year in full, or pass "
            raise chunk.cell_error(is_far, name, problem, Option("date_format"), " for this one")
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


def _normalized(cells: pl.Series) -> pl.Series:
    """In Unicode's composed form, with plain spaces for no-break ones."""
    return cells.str.normalize("NFC").str.replace_all(NO_BREAK_SPACES, " ")


def _in_one_spelling(cells: pl.Series) -> pl.Series:
    """Only text that has several spellings changes, so other readers give the same categories."""
    unusual = cells.filter(cells.str.len_bytes() != cells.str.len_chars()).unique()
    if (_normalized(unusual) == unusual).all():
        return cells
    distinct = cells.drop_nulls().unique()
    normal = _normalized(distinct)
    has_twin = normal.is_duplicated()
    return cells.replace(distinct.filter(has_twin), normal.filter(has_twin))


def _may_pass(
    test: Callable[[pl.Series], pl.Series], sample: pl.Series, distinct: pl.Series
) -> bool:
    """Whether the column is mostly of the test's kind, or is so but for a few words."""
    passed = int(test(distinct).sum())
    if not passed:
        return False
    return distinct.count() - passed <= _FEW_WORDS or 2 * test(sample).sum() >= sample.count()


def _check_is_text(chunk: Chunk, name: str, cells: pl.Series, passes: pl.Series) -> None:
    """Refuse a column of numbers or dates in which some cells are not."""
    is_word = cells.is_not_null() & ~passes
    words, values = cells.filter(is_word).unique(maintain_order=True), cells.filter(passes)
    are_few, are_rare = len(words) <= _FEW_WORDS, len(values) > _MAX_SHARE_IN_TEXT * cells.count()
    count = values.n_unique()
    are_varied = count > _MANY_VALUES or count > max(_FEW_WORDS, 0.75 * len(values))
    as_text = Option("text_columns", [name])
    if are_few and (is_word.sum() > len(words) if are_rare else are_varied):
        advice = "pass ", Option("missing", words.to_list()), " for gaps, or ", as_text
        raise chunk.cell_error(is_word, name, "is unlike the rest: ", *advice)
    if are_rare:
        raise chunk.cell_error(is_word, name, "is unlike the rest: correct it, or pass ", as_text)


def _check_are_no_codes(chunk: Chunk, name: str, cells: pl.Series) -> None:
    """Refuse numbers that no program writes, and codes do: 038.9, 1E3, or +44 beside 44."""
    is_odd = cells.str.contains(r"^0\d+[.,]\d")
    is_power = cells.str.contains(r"^(\d+E|\d\d+e)\d+$")
    if is_power.any() and not cells.str.contains("[-.,]").any():
        is_odd |= is_power
    if (has_plus := cells.str.contains(r"^\+[1-9]\d{2,}$")).any():
        is_odd |= has_plus & cells.str.slice(1).is_in(cells.implode())
    if is_odd.any():
        options = Option("text_columns", [name]), " for codes, or ", Option("decimal")
        problem = "may be a code or a number: pass ", *options, " with the numbers' mark"
        raise chunk.cell_error(is_odd, name, *problem)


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
    return converted
