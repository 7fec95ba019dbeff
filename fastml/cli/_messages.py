"""Text for a terminal, where users' cells must not act as control codes."""

import sys
from collections.abc import Sequence

from fastml._base.lettering import display_width, printable
from fastml._errors import Option, restated

# The flag for each of the library's parameters that has one.
_FLAGS = {
    "date_format": "date-format",
    "decimal": "decimal",
    "encoding": "encoding",
    "escape_formulas": "escape-formulas",
    "header": "header",
    "missing": "missing",
    "quoting": "quoting",
    "separator": "separator",
    "sheet": "sheet",
    "text_columns": "text",
}


def note(message: object, kind: str = "note") -> None:
    """Print one line on standard error. An error or a warning names flags for parameters."""
    if isinstance(message, Exception) and any(isinstance(part, Option) for part in message.args):
        message = restated(message, Option, _as_flag)
    print(f"fastml: {kind}: {printable(' '.join(str(message).split()))}", file=sys.stderr)


def _as_flag(option: Option) -> object:
    if (flag := _FLAGS.get(option.name)) is None:
        return option
    match option.value:
        case None | True:
            return f"--{flag}"
        case False:
            return f"--no-{flag}"
        case list(values):
            return " ".join(f"--{flag} {value!r}" for value in values)
    return f"--{flag} {option.value!r}"


def table(rows: Sequence[Sequence[object]]) -> str:
    """The first column is flush left, and the others right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for first, *rest in cells:
        gaps = [
            " " * (width - display_width(cell))
            for width, cell in zip(widths, [first, *rest], strict=True)
        ]
        lines.append("  ".join([first + gaps[0], *map(str.__add__, gaps[1:], rest, strict=True)]))
    return "\n".join(lines)
