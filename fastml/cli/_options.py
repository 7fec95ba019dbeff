"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated, TypeAlias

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
