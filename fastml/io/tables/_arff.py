"""Weka's ARFF, in which a quoted '?' is a value and a bare one is missing."""

import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from fastml.io._streams import TextBlocks
from fastml.io._text import Location
from fastml.io.tables._records import whole_records
from fastml.io.tables._source import WEIGHTS, Chunk, Dialect, Source, TableError, check_unique

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[^\s,{}'"%][^\s,{}%]*+|[{}'"]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_KINDS = {
    "numeric": "number",
    "real": "number",
    "integer": "integer",
    "string": "text",
    "date": "date",
}
# The letters of Java's SimpleDateFormat, as strptime's directives, by run or else by letter.
_DIRECTIVES = {
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S"},
    **{"SSS": "%f", "SSSSSS": "%f", "Z": "%z", "X": "%z", "z": "%Z"},
}
_CELLS_AT_ONCE = 1_000_000


class Arff(Source):
    decimal = "."

    def __init__(self, path: Location, dialect: Dialect) -> None:
        text = TextBlocks(path, dialect.encoding)
        self._lines, self.share_read = _tokenised_lines(text), text.share_read
        self.date_formats: dict[str, str] = {}
        self.names: list[str] = []
        self.declared: dict[str, str | pl.Enum] = {}
        for line, (keyword, *rest) in self._lines:
            if keyword.lower() == "@data" and self.names:
                check_unique(self.names)
                return
            if keyword.lower() == "@attribute" and len(rest) > 1:
                self.names.append(_unquoted(rest[0]))
                self.declared[self.names[-1]] = _declaration(line, rest[1:])
                if rest[1].lower() == "date" and rest[2:]:
                    self.date_formats[self.names[-1]] = _date_format(line, rest[2:])
            elif keyword.lower() != "@relation":
                raise TableError(f"line {line}: expected @attribute NAME TYPE, not {keyword!r:.40}")
        raise TableError("the file ends before its @data line")

    def chunks(self, hints: dict[str, pl.DataType]) -> Iterator[Chunk]:
        size, schema = _CELLS_AT_ONCE // len(self.names) + 1, dict.fromkeys(self.names, pl.String)
        # The values of the cells that a sparse row leaves out.
        kinds = self.declared.values()
        zeros = [kind.categories[0] if isinstance(kind, pl.Enum) else "0" for kind in kinds]
        while True:
            lines = list(islice(self._lines, size))
            weights = [_pop_weight(line, tokens) for line, tokens in lines]
            rows = [_cells(line, tokens, zeros) for line, tokens in lines]
            frame = pl.DataFrame(rows, schema, orient="row")
            place = [f"line {line}" for line, _ in lines].__getitem__
            yield Chunk(frame.with_columns(pl.Series(WEIGHTS, weights, pl.Float64)), place)
            if len(lines) < size:
                return


def _tokenised_lines(pieces: TextBlocks) -> Iterator[tuple[int, list[str]]]:
    for block in whole_records(pieces, 1, None):
        for line, text in enumerate(block.text.decode().split("\n"), block.first_line):
            tokens = []
            for match in _TOKEN.finditer(text):
                if match[0] in "'\"":
                    raise TableError(f"line {line} opens a quote that is never closed")
                if match[0][0] != "%":
                    tokens.append(match[0])
            if tokens:
                yield line, tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _declaration(line: int, tokens: list[str]) -> str | pl.Enum:
    if tokens[0] == "{" and tokens[-1] == "}" and len(tokens) > 2:
        return pl.Enum(list(dict.fromkeys(map(_unquoted, tokens[1:-1]))))
    if tokens[0].lower() not in _KINDS:
        raise TableError(
            f"line {line}: the type must be {', '.join(_KINDS)} or {{values}}, "
            f"not {tokens[0]!r:.40}"
        )
    return _KINDS[tokens[0].lower()]


def _date_format(line: int, tokens: list[str]) -> str:
    """A Java date pattern, as a format for strptime."""
    pattern, used = " ".join(map(_unquoted, tokens)), set()

    def translated(match: re.Match[str]) -> str:
        if not match[1]:
            return (match[0].strip("'") or "'").replace("%", "%%")
        directive = _DIRECTIVES.get(match[0]) or _DIRECTIVES.get(match[1])
        if directive is None or directive in used:
            raise TableError(f"line {line}: {match[0]!r} in a date pattern is not supported")
        used.add(directive)
        return directive

    return re.sub(r"([a-zA-Z])\1*|'[^']*'|%", translated, pattern)


def _pop_weight(line: int, tokens: list[str]) -> float:
    """Take an instance weight, such as {2.5}, from the end of a row."""
    if len(tokens) < 4 or (tokens[-3], tokens[-1]) != ("{", "}"):
        return 1.0
    weight = tokens[-2]
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", weight):
        raise TableError(f"line {line}: a weight must be a number from 0 up, not {weight!r:.40}")
    del tokens[-3:]
    return float(weight)


def _cells(line: int, tokens: list[str], zeros: list[str]) -> list[str | None]:
    values = [None if token == "?" else _unquoted(token) for token in tokens]
    if tokens[0] != "{":
        if len(values) != len(zeros):
            raise TableError(
                f"line {line} has {len(values)} cells, but the table has {len(zeros)} columns"
            )
        return values
    positions, cells = tokens[1:-1:2], list[str | None](zeros)
    are_right = all(
        re.fullmatch("[0-9]{1,9}", each) and int(each) < len(zeros) for each in positions
    )
    if tokens[-1] != "}" or len(tokens) % 2 or not are_right:
        raise TableError(
            f"line {line}: a sparse row must be {{column value, ...}}, counting from 0"
        )
    for position, value in zip(positions, values[2:-1:2], strict=True):
        cells[int(position)] = value
    return cells
