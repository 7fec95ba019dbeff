"""fastml fit"""

import sys
from collections.abc import Collection
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from click import IntRange, argument, command, option

import fastml
from fastml._base.errors import placing_rows
from fastml._base.lettering import printable
from fastml.cli import _options
from fastml.cli._messages import note
from fastml.io import check_distinct, check_may_replace_with_model

if TYPE_CHECKING:
    import polars as pl

# The classifier, and the regressor.
_MODELS: dict[str, tuple[str, str | None]] = {
    "knn": ("KNeighborsClassifier", "KNeighborsRegressor"),
    "cart": ("DecisionTreeClassifier", "DecisionTreeRegressor"),
    "forest": ("RandomForestClassifier", "RandomForestRegressor"),
    "c45": ("C45Classifier", None),
    "id3": ("ID3Classifier", None),
}
_MANY_CLASSES = 200


@command
@argument("train", type=Path, help="CSV, TSV, ARFF, Parquet or .xlsx. - is standard input.")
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
    help="Nearest neighbours, a kind of tree, or a random forest.",
)
@option("--regress", is_flag=True, help="Predict a quantity, not a class.")
@_options.columns("--drop", "Leave a column out.")
@_options.columns("--use", "Keep a column that looks like a row id.")
@option(
    "--cv",
    "folds",
    type=IntRange(0),
    metavar="FOLDS",
    help="Score by cross-validation on all rows, not on a sample. 0 gives no score.",
)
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
    use: tuple[str, ...],
    folds: int | None,
    parameters: dict[str, Any],
    text: tuple[str, ...],
    **dialect: Any,
) -> None:
    """Fit a model to a table, score it on rows that it has not seen, and save it.

    Parameters are as in Python: --set n_neighbors=3 --set scale=minmax
    kNN chooses those two itself unless they are set, and cart how far to prune, as ccp_alpha.
    """
    from fastml.cli import _validation
    from fastml.cli._columns import describe_columns
    from fastml.cli._training_table import read_training_table
    from fastml.io.tables import find_columns, naming

    start, kind = perf_counter(), _MODELS[model][regress]
    if kind is None:
        raise ValueError(f"{model} only classifies: with --regress, use knn, cart or forest")
    if folds == 1:
        raise ValueError("--cv needs 2 folds or more, or 0 for no score")
    check_distinct(output, train)
    check_may_replace_with_model(output)
    defaults = {"ccp_alpha": "cv"} if model == "cart" else {}
    estimator = getattr(fastml, kind)(**defaults).set_params(**parameters)
    table = read_training_table(train, target, text, drop, dialect)
    X, y, target = table.X, table.y, table.y.name
    if y.has_nulls():
        raise ValueError(f"{train}: {table.place(y.is_null().arg_true()[0])} has no {target!r}")
    if not regress:
        _check_classes(y)
    with naming(train):
        X = _without_ids(X, find_columns(X.columns, use), parameters)
    data, estimate = _validation.Examples(X, y, table.weights), None
    fixed = parameters.keys() if model == "knn" else None

    with placing_rows(table.place, train):
        if fixed is not None:
            _choose_metric(estimator, X, fixed)
            if folds is None or not {"n_neighbors", "scale"} <= fixed:
                estimate = _validation.tune_knn(estimator, data, fixed)
        shows_bar = {"progress": True} if model == "forest" and sys.stderr.isatty() else {}
        estimator.fit(table.for_fit(X), y, sample_weight=table.weights, **shows_bar)
    if folds:
        estimate = _validation.cross_validated(estimator, data, folds, fixed)
    elif folds is None and fixed is None:
        estimate = _validation.held_out(estimator, data)
    estimator.save(output)

    print(describe_columns(X, estimator.schema_), end="\n\n")
    if folds != 0:
        score = estimate and _validation.describe(estimate, data, regress)
        print(printable(score or "There are too few rows to score the model on."))
    shape, seconds = f"{X.height:,} rows and {X.width:,} columns", perf_counter() - start
    print(
        printable(f"Fitted {estimator!r} to {shape} in {seconds:.1f} s, and saved it as {output}")
    )


def _check_classes(y: pl.Series) -> None:
    if y.dtype.is_float() and (y != y.round()).any():
        raise ValueError(f"{y.name!r} holds fractions: pass --regress to predict it as a quantity")
    if y.dtype.is_numeric() and y.n_unique() > max(_MANY_CLASSES, len(y) / 10):
        raise ValueError(
            f"{y.name!r} holds {y.n_unique():,} different numbers: pass --regress to predict it as "
            f"a quantity, or --text {y.name!r} if they are classes"
        )


def _without_ids(X: pl.DataFrame, used: list[str], parameters: dict[str, Any]) -> pl.DataFrame:
    from fastml.cli._columns import looks_like_id

    ids = [each.name for each in X if each.name not in used and looks_like_id(each)]
    # These parameters may count columns, so none may go without the user's word.
    must_stay = len(ids) == X.width or parameters.keys() & {"categorical_features", "metric_params"}
    for name in ids:
        outcome = (
            f": consider --drop {name!r}"
            if must_stay
            else f", so it is left out: --use {name!r} keeps it"
        )
        note(f"column {name!r} looks like a row id{outcome}")
    return X if must_stay else X[:, [j for j, name in enumerate(X.columns) if name not in ids]]


def _choose_metric(estimator: Any, X: pl.DataFrame, fixed: Collection[str]) -> None:
    from fastml.cli._columns import needs_gower

    if "metric" not in fixed and "p" not in fixed and any(map(needs_gower, X)):
        note(
            "the table has text or missing cells, so the metric is gower, which scales each column"
        )
        estimator.metric = "gower"
        if estimator.scale == "minmax":
            estimator.scale = None
