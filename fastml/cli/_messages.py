"""Text for a terminal, where users' cells must not act as control codes."""

import re
import sys
from collections.abc import Sequence

from fastml._base.lettering import display_width

# The library's messages name its parameters.
_OPTIONS = {
    r"text_columns=\[(.*)\]": r"--text \1",
    r"\bheader=True\b": "--header",
    r"\bheader=False\b": "--no-header",
    r"\bescape_formulas=False\b": "--no-escape-formulas",
    r"\bdate_format=": "--date-format ",
    r"\b(encoding|separator|decimal)=": r"--\1 ",
}


def printable(text: object) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def note(message: str, kind: str = "note") -> None:
    for parameter, option in _OPTIONS.items():
        message = re.sub(parameter, option, message)
    print(f"fastml: {kind}: {printable(' '.join(message.split()))}", file=sys.stderr)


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
        lines.append("  ".join([first + gaps[0], *map(str.__add__, gaps[1:], rest)]))
    return "\n".join(lines)
