"""fastml predict"""

import sys
from pathlib import Path
from time import perf_counter
from typing import Annotated

from typer import Argument, Option

import fastml
from fastml.cli._messages import printable
from fastml.cli._options import (
    DateFormat,
    Decimal,
    Encoding,
    EscapeFormulas,
    Header,
    ModelFile,
    Separator,
)
from fastml.io._atomic import check_distinct


def predict(
    model: ModelFile,
    data: Annotated[
        Path,
        Argument(help="A table of any size, or .npy, .fvecs, .bvecs, .ivecs or IDX."),
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help=".csv, .tsv (either may add .gz), .parquet or .npy.",
        ),
    ],
    proba: Annotated[bool, Option("--proba", help="Add each class's probability.")] = False,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Copy a column to the output. May be repeated."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Predict on this Dask cluster.")
    ] = None,
    escape_formulas: EscapeFormulas = True,
    encoding: Encoding = "utf-8",
    separator: Separator = None,
    header: Header = None,
    decimal: Decimal = None,
    date_format: DateFormat = None,
) -> None:
    """Write a column "prediction" for the rows of a file, in their order."""
    start = perf_counter()
    check_distinct(output, model)
    count = fastml.predict_file(
        fastml.load(model),
        data,
        output,
        proba=proba,
        keep=keep or (),
        escape_formulas=escape_formulas,
        progress=sys.stderr.isatty(),
        scheduler=scheduler,
        encoding=encoding,
        separator=separator,
        header=header,
        decimal=decimal,
        date_format=date_format,
    )
    print(printable(f"Wrote {count:,} predictions to {output} in {perf_counter() - start:.1f} s"))
