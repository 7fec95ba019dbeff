"""The arguments that several commands take."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from typer import Argument, Option

ModelFile: TypeAlias = Annotated[Path, Argument(help="A file that fit, or a model's save, wrote.")]
Encoding: TypeAlias = Annotated[
    str, Option(metavar="NAME", help="Of a text file, such as gbk or cp1252.")
]
Separator: TypeAlias = Annotated[
    str | None,
    Option(
        metavar="CHARACTER",
        help="Between cells; \\t is a tab. By default the file shows it.",
        callback=lambda mark: mark and mark.replace("\\t", "\t"),
    ),
]
Header: TypeAlias = Annotated[
    bool | None, Option("--header/--no-header", help="Whether a row names the columns.")
]
Decimal: TypeAlias = Annotated[str | None, Option(metavar="MARK", help="The decimal mark: . or ,")]
DateFormat: TypeAlias = Annotated[
    str | None, Option(metavar="FORMAT", help="As for strptime, such as %d/%m/%Y.")
]
EscapeFormulas: TypeAlias = Annotated[
    bool, Option(help="Put ' before text that a spreadsheet would run.")
]
Settings: TypeAlias = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="NAME=VALUE", help="A parameter of the model's class. May be repeated."
    ),
]


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    return dict(map(_setting, settings or ()))


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise ValueError(f"--set takes NAME=VALUE, not {text!r}")
    words = {"true": True, "false": False, "none": None, "inf": float("inf")}
    with suppress(ValueError, SyntaxError):
        return name, ast.literal_eval(value)
    return name, words.get(value.lower(), value)
