"""From columns of text to columns of one kind each, whether inferred or known.

The kinds are "number", "integer", "boolean", "date" and "text". A "number" is a float. An
"integer" is one too, unless all its cells are whole.
"""

import re
import unicodedata
from collections import Counter

import polars as pl

from fastml._errors import Option
from fastml.io.tables._dates import DATE, IF_SERIAL, SERIAL, DateReader, parse_format
from fastml.io.tables._missing import without_marks, without_placeholders
from fastml.io.tables._numbers import AMBIGUOUS, decimal_mark_of, in_plain_digits, is_number
from fastml.io.tables._source import Chunk, Dialect, HeaderHints, Source

# A column with more than this share of numbers or dates, but not only them, has mistakes.
_MAX_SHARE_IN_TEXT = 0.95
# So has one with many different numbers or dates, and only a few different words.
_MANY_VALUES, _FEW_WORDS = 20, 5
_BOOLEANS = {"true": "1", "false": "0"}


class Converter:
    """Converts one file's chunks, and remembers the conventions that earlier cells showed."""

    def __init__(self, source: Source, dialect: Dialect, fitted: HeaderHints) -> None:
        self._source, self._dialect, self._decimal = source, dialect, source.decimal
        self.dates = DateReader(dialect.date_format, fitted.date_format)
        # Commas between cells speak against decimal commas, whatever the model's file had.
        has_commas = source.separator == "," and len(source.names) > 1
        self._fitted_decimal = None if has_commas and fitted.decimal == "," else fitted.decimal
        self._with_decimal_commas: set[str] = set()  # the columns that have shown one

    @property
    def decimal(self) -> str | None:
        """The decimal mark, if it has been given or shown."""
        return None if self._decimal == AMBIGUOUS else self._decimal

    def infer(self, chunk: Chunk, name: str) -> pl.Series:
        cells = self.cells(chunk, name)
        if cells.dtype != pl.String or cells.count() == 0:
            return cells.alias(name)
        # A sample rules out most kinds without a pass over the column.
        sample = cells.gather_every(len(cells) // 300 + 1).unique()
        # Numbers may be too rare for the sample where most cells are a few marks.
        sample = without_placeholders(cells.unique() if len(sample) <= _MANY_VALUES else sample)
        tests = {"date": self._is_date, "integer": is_number, "boolean": _is_boolean}
        for kind, test in tests.items():
            if not test(sample).any():
                continue
            passes = test(known := without_placeholders(cells))
            if kind == "integer" and _are_codes(known):
                continue
            if passes.sum() < known.count():
                _check_is_text(chunk, name, known, passes, kind)
                continue
            if kind == "integer" and not self._dialect.decimal:
                _check_are_no_codes(chunk, name, known)
            return self._converted(chunk, name, known, kind)
        if _are_amounts(sample):
            problem = "has a unit: remove the units, or pass ", Option("text_columns", [name])
            chunk.refuse(cells.is_not_null(), name, *problem)
        return self.as_text(chunk, name)

    def as_text(self, chunk: Chunk, name: str) -> pl.Series:
        """In delimited text "?" is missing, and spellings that look the same become one."""
        cells = self.cells(chunk, name).cast(pl.String)
        if self._source.separator:
            cells = _in_one_spelling(without_marks(cells, ["?"]))
        return cells.alias(name)

    def as_ids(self, chunk: Chunk, name: str) -> pl.Series:
        """As text, but placeholders among nothing but numbers are missing."""
        cells = self.as_text(chunk, name)
        known = without_placeholders(cells.alias("")).alias(name)
        has_marks = self._source.separator and 0 < known.count() < cells.count()
        return known if has_marks and is_number(known.alias("")).sum() == known.count() else cells

    def convert(self, chunk: Chunk, name: str, kind: str | pl.Enum) -> pl.Series:
        cells = self.cells(chunk, name)
        if kind == "text":
            return cells.cast(pl.String).alias(name)
        if isinstance(kind, pl.Enum):
            declared = cells.cast(kind, strict=False)
            chunk.check_read(name, cells, declared, "is not among the declared values")
            return declared.alias(name)
        if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return cells.alias(name)
        return self._converted(chunk, name, without_placeholders(cells.cast(pl.String)), kind)

    def cells(self, chunk: Chunk, name: str) -> pl.Series:
        """In the file's own type, with null for each of the given missing marks."""
        # The cells go nameless, since Polars takes a name such as ^b$ for a pattern.
        return without_marks(chunk.frame[name].alias(""), self._dialect.missing)

    def _converted(self, chunk: Chunk, name: str, cells: pl.Series, kind: str) -> pl.Series:
        if kind == "date":
            declared = self._source.date_formats.get(name)
            return self.dates.read(chunk, name, cells, declared).alias(name)
        numbers = _narrowest(self._digits(chunk, name, cells), kind)
        return without_marks(numbers, self._dialect.missing).alias(name)

    def _digits(self, chunk: Chunk, name: str, cells: pl.Series) -> pl.Series:
        """Numbers and booleans, as a program would write them."""
        self._settle_decimal(chunk, name, cells)
        digits = in_plain_digits(cells, "," if self._decimal == "," else ".")
        if digits.count() == cells.count():
            return digits
        problem = f"lacks the others' decimal mark {self._decimal!r}: fix it, or pass "
        options = Option("decimal"), " or ", Option("text_columns", [name])
        chunk.refuse(digits.is_null() & is_number(cells), name, problem, *options)
        problem = "is a date among numbers: if those are Excel's serial numbers, format all alike"
        chunk.refuse(digits.is_null() & cells.str.contains(DATE.pattern), name, problem)
        digits = digits.fill_null(cells.str.to_lowercase().replace_strict(_BOOLEANS, default=None))
        advice = "is not a number: correct it, or pass ", Option("missing"), " for a gap"
        chunk.check_read(name, cells, digits, *advice)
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
            chunk.refuse(is_marked, name, "may mark decimals or thousands: pass ", *marks)
        self._decimal = mark
        self._with_decimal_commas.add(name)

    def _is_date(self, cells: pl.Series) -> pl.Series:
        is_as_given = parse_format(cells, self._dialect.date_format).is_not_null()
        return is_as_given | cells.str.contains(DATE.pattern).fill_null(False)


def _narrowest(digits: pl.Series, kind: str) -> pl.Series:
    for whole_type in (pl.Int64, pl.UInt64) if kind != "number" else ():
        if (whole := digits.cast(whole_type, strict=False)).count() == digits.count():
            is_boolean = kind == "boolean" and whole.is_in([0, 1]).all()
            return whole.cast(pl.Boolean) if is_boolean else whole
    return digits.cast(pl.Float64).fill_nan(None)


def normalized(text: str) -> str:
    """In Unicode's composed form, with plain spaces for no-break ones, and none around it."""
    return re.sub("[\u00a0\u2007\u202f]", " ", unicodedata.normalize("NFC", text)).strip()


def _in_one_spelling(cells: pl.Series) -> pl.Series:
    """Only text that has several spellings changes, so other readers give the same categories."""
    unusual = cells.filter(cells.str.len_bytes() != cells.str.len_chars()).unique()
    normal = {cell: form for cell in unusual if (form := normalized(cell)) != cell}
    if not normal:
        return cells
    counts = Counter(normal.get(cell, cell) for cell in cells.unique())
    return cells.replace({cell: form for cell, form in normal.items() if counts[form] > 1})


def _check_is_text(chunk: Chunk, name: str, cells: pl.Series, passes: pl.Series, kind: str) -> None:
    """Refuse a column of numbers or dates in which some cells are not."""
    is_word = cells.is_not_null() & ~passes
    words, values = cells.filter(is_word).unique(maintain_order=True), cells.filter(passes)
    are_few, are_rare = len(words) <= _FEW_WORDS, len(values) > _MAX_SHARE_IN_TEXT * cells.count()
    count = values.n_unique()
    are_varied = count > _MANY_VALUES or count > max(_FEW_WORDS, 0.75 * len(values))
    as_text = Option("text_columns", [name])
    if kind == "date" and words.str.contains(SERIAL.pattern).all():
        chunk.refuse(is_word, name, IF_SERIAL, ", or pass ", as_text)
    if are_few and (is_word.sum() > len(words) if are_rare else are_varied):
        advice = "pass ", Option("missing", words.to_list()), " for gaps, or ", as_text
        chunk.refuse(is_word, name, "is unlike the rest: ", *advice)
    if are_rare:
        chunk.refuse(is_word, name, "is unlike the rest: correct it, or pass ", as_text)


def _check_are_no_codes(chunk: Chunk, name: str, cells: pl.Series) -> None:
    """Refuse numbers that no program writes, and codes do: 038.9, 1E3, or +44 beside 44."""
    is_odd = cells.str.contains(r"^0\d+[.,]\d")
    is_power = cells.str.contains(r"^(\d+E|\d\d+e)\d+$")
    if is_power.any() and not cells.str.contains("[-.,]").any():
        is_odd |= is_power
    if (has_plus := cells.str.contains(r"^\+[1-9]\d{2,}$")).any():
        is_odd |= has_plus & cells.str.slice(1).is_in(cells.implode())
    options = Option("text_columns", [name]), " for codes, or ", Option("decimal")
    problem = "may be a code or a number: pass ", *options, " with the numbers' mark"
    chunk.refuse(is_odd, name, *problem)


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
    if cells.filter(cells.str.starts_with("0")).str.contains(r"^0\d+$").any():
        return True
    long = cells.filter(cells.str.len_bytes() > 19)
    return long.filter(long.str.contains(r"^\d+$")).cast(pl.UInt64, strict=False).has_nulls()
