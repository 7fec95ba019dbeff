"""The arguments that several commands take."""

import ast
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from click import Choice, argument, option

Command = Callable[..., None]

model_file = argument("model", type=Path, help="A file that fit, or a model's save, wrote.")
encoding = option(
    "--encoding", metavar="NAME", default="utf-8", help="Of a text file, such as gbk or cp1252."
)
separator = option(
    "--separator",
    metavar="CHARACTER",
    help="Between cells; \\t is a tab. By default the file shows it.",
    callback=lambda _context, _option, mark: mark and mark.replace("\\t", "\t"),
)
header = option("--header/--no-header", default=None, help="Whether a row names the columns.")
decimal = option("--decimal", metavar="MARK", help="The decimal mark: . or ,")
date_format = option("--date-format", metavar="FORMAT", help="As for strptime, such as %d/%m/%Y.")
missing = option(
    "--missing", metavar="MARK", multiple=True, help="A cell that is missing. May be repeated."
)
quoting = option("--quoting/--no-quoting", default=None, help="Whether quotes enclose cells.")
sheet = option("--sheet", metavar="NAME", help="Of an .xlsx file that has several.")
escape_formulas = option(
    "--escape-formulas/--no-escape-formulas",
    default=True,
    help="Put ' before text that a spreadsheet would run.",
)
settings = option(
    "--set",
    "parameters",
    metavar="NAME=VALUE",
    multiple=True,
    help="A parameter of the model's class. May be repeated.",
    callback=lambda _context, _option, texts: dict(map(_setting, texts)),
)


def dialect(command: Command) -> Command:
    """An option for each field of a Dialect."""
    return encoding(separator(header(decimal(date_format(missing(quoting(sheet(command))))))))


def output(metavar: str, help: str, required: bool = True) -> Callable[[Command], Command]:
    return option("--output", "-o", type=Path, metavar=metavar, required=required, help=help)


def columns(name: str, help: str) -> Callable[[Command], Command]:
    return option(name, metavar="COLUMN", multiple=True, help=f"{help} May be repeated.")


def one_of(*choices: str) -> Choice[str]:
    return Choice(choices, case_sensitive=False)


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise ValueError(f"--set takes NAME=VALUE, not {text!r}")
    words = {"true": True, "false": False, "none": None, "inf": float("inf")}
    with suppress(ValueError, SyntaxError):
        return name, ast.literal_eval(value)
    return name, words.get(value.lower(), value)
