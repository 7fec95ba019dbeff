"""fastml fit"""

import re
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from click import argument, command, option

import fastml
from fastml._base.errors import placing_rows
from fastml.cli import _options
from fastml.cli._messages import note, printable
from fastml.io import check_distinct

if TYPE_CHECKING:
    import polars as pl

# The classifier, and the regressor.
_MODELS: dict[str, tuple[str, str | None]] = {
    "knn": ("KNeighborsClassifier", "KNeighborsRegressor"),
    "cart": ("DecisionTreeClassifier", "DecisionTreeRegressor"),
    "c45": ("C45Classifier", None),
    "id3": ("ID3Classifier", None),
}
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|row|uuid)$)|[a-z]I[dD]$|编号|序号")
_MIN_ROWS_FOR_IDS, _MANY_CLASSES = 10, 200


@command
@argument("train", type=Path, help="CSV, TSV, ARFF or Parquet; text may be gzipped.")
@option(
    "--target",
    metavar="COLUMN",
    required=True,
    help="The column to predict. Without a header, columns are column_1, column_2 and so on.",
)
@_options.output("MODEL", "The file to write.")
@option(
    "--model",
    type=_options.one_of(*_MODELS),
    default="knn",
    help="Nearest neighbours, or a kind of tree.",
)
@option("--regress", is_flag=True, help="Predict a quantity, not a class.")
@_options.columns("--drop", "Leave a column out.")
@_options.settings
@_options.columns("--text", "Read a column as categories.")
@_options.dialect
def fit(
    train: Path,
    target: str,
    output: Path,
    model: str,
    regress: bool,
    drop: tuple[str, ...],
    parameters: dict[str, Any],
    text: tuple[str, ...],
    **dialect: Any,
) -> None:
    """Fit a model to a table, and save it.

    Parameters are as in Python: --set n_neighbors=3 --set scale=minmax
    """
    from fastml.cli._training_table import read_training_table

    start, kind = perf_counter(), _MODELS[model][regress]
    if kind is None:
        raise ValueError(f"{model} only classifies: with --regress, use knn or cart")
    check_distinct(output, train)
    estimator = getattr(fastml, kind)().set_params(**parameters)
    table = read_training_table(train, target, text, drop, dialect)
    X, y, target = table.X, table.y, table.y.name
    if y.has_nulls():
        raise ValueError(f"{train}: {table.place(y.is_null().arg_true()[0])} has no {target!r}")
    if y.dtype.is_float() and not regress and (y != y.round()).any():
        raise ValueError(f"{target!r} holds fractions: pass --regress to predict it as a quantity")
    if y.dtype.is_numeric() and not regress and y.n_unique() > max(_MANY_CLASSES, len(y) / 10):
        raise ValueError(
            f"{target!r} holds {y.n_unique():,} different numbers: pass --regress to predict it as "
            f"a quantity, or --text {target!r} if they are classes"
        )

    for column in filter(_looks_like_id, X):
        note(
            f"column {column.name!r} looks like a row id, which predicts nothing: "
            f"consider --drop {column.name!r}"
        )
    if model == "knn" and not parameters.keys() & {"metric", "p"} and not all(map(_is_plain, X)):
        note(
            "the table has text or missing cells, so the metric is gower, which scales each column"
        )
        estimator.metric = "gower"
        if estimator.scale == "minmax":
            estimator.scale = None
    with placing_rows(table.place, train):
        estimator.fit(table.for_fit(X), y, sample_weight=table.weights)
    estimator.save(output)
    shape, seconds = f"{X.height:,} rows and {X.width:,} columns", perf_counter() - start
    print(
        printable(f"Fitted {estimator!r} to {shape} in {seconds:.1f} s, and saved it as {output}")
    )


def _is_plain(column: "pl.Series") -> bool:
    is_number = (
        column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype.to_python() is bool
    )
    return is_number and not column.has_nulls()


def _looks_like_id(column: "pl.Series") -> bool:
    """Whether its cells are distinct, and are text, row counts or integers named as ids."""
    is_text = column.dtype.to_python() is str
    if len(column) < _MIN_ROWS_FOR_IDS or not (is_text or column.dtype.is_integer()):
        return False
    if column.head(1000).is_duplicated().any() or column.n_unique() < len(column):
        return False
    if is_text or _ID_NAME.search(column.name):
        return True
    numbers = column.drop_nulls().to_numpy()
    return int(numbers.max()) - int(numbers.min()) < 2 * len(column)
