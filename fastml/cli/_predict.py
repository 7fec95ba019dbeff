"""fastml predict"""

from pathlib import Path
from time import perf_counter
from typing import Any

from click import argument, command, option

import fastml
from fastml._base.lettering import printable
from fastml.cli import _options
from fastml.cli._piping import shows_bar
from fastml.io import check_distinct, is_standard_output


@command
@_options.model_file
@argument("data", type=Path, help="A table of any size, or .npy, .fvecs, .bvecs, .ivecs or IDX.")
@_options.output("OUT", ".csv, .tsv (either may add .gz), .parquet or .npy; - is standard output.")
@option("--proba", is_flag=True, help="Add each class's probability.")
@option("--reasons", is_flag=True, help="Add a tree's conditions, or the nearest training rows.")
@_options.columns("--keep", "Copy a column to the output.")
@option("--scheduler", metavar="ADDRESS", help="Predict on this Dask cluster.")
@_options.escape_formulas
@_options.dialect
def predict(model: Path, data: Path, output: Path, **options: Any) -> None:
    """Write a column "prediction" for the rows of a file."""
    start = perf_counter()
    check_distinct(output, model)
    progress = shows_bar(output)
    count = fastml.predict_file(fastml.load(model), data, output, progress=progress, **options)
    where = "standard output" if is_standard_output(output) else output
    print(printable(f"Wrote {count:,} predictions to {where} in {perf_counter() - start:.1f} s"))
