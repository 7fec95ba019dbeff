"""fastml explain"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from click import IntRange, UsageError, command, option

import fastml
from fastml._base.lettering import printable
from fastml._errors import InputError, Option, restated
from fastml.cli import _options
from fastml.cli._messages import table
from fastml.cli._pictures import save_picture
from fastml.cli._piping import standard_output
from fastml.io import check_distinct, replacing

_FORM_OF_SUFFIX = {
    ".dot": "dot",
    ".json": "json",
    ".sql": "sql",
    ".png": "png",
    ".svg": "png",
    ".pdf": "png",
}
_FORMS_OF_FLAG = {
    "--max-depth": ("summary", "rules", "text", "dot", "png"),
    "--dialect": ("sql",),
    "--float32": ("sql",),
    "--data": ("summary", "rules"),
}


@command
@_options.model_file
@option(
    "--format",
    "form",
    type=_options.one_of("summary", "rules", "importances", "text", "dot", "json", "sql", "png"),
    help="By default a summary of rules and importances, unless the output's name says.",
)
@option("--max-depth", type=IntRange(0), metavar="N", help="Show no deeper nodes.")
@option(
    "--dialect",
    "sql_dialect",
    type=_options.one_of("postgresql", "duckdb", "sqlite", "mysql"),
    help="Write SQL for this database.",
)
@option("--float32", metavar="A,B", help="For SQLite, the columns stored from float32, or ''.")
@option("--data", type=Path, metavar="FILE", help="Simplify the rules on these labelled rows.")
@option("--target", metavar="COLUMN", help="Their labels. By default, the column that was fitted.")
@_options.output(
    "FILE",
    "- is standard output. By default text is printed, and a picture goes beside the model.",
    required=False,
)
@_options.dialect
def explain(
    model: Path,
    form: str | None,
    max_depth: int | None,
    sql_dialect: str | None,
    float32: str | None,
    data: Path | None,
    target: str | None,
    output: Path | None,
    **file_dialect: Any,
) -> None:
    """Show a tree as rules, importances, text, Graphviz, JSON, SQL or a picture.

    A forest shows its importances.
    """
    tree: Any = fastml.load(model)
    if not hasattr(tree, "tree_"):
        has_importances = hasattr(tree, "feature_importances_")
        if not has_importances or sql_dialect or form not in (None, "summary", "importances"):
            advice = ": a forest has --format importances" * has_importances
            raise ValueError(
                f"{model} holds a {type(tree).__name__}, and only trees have rules to show{advice}"
            )
        form = "importances"
    is_printed = output is None or str(output) == "-"
    default = "sql" if sql_dialect else "summary" if is_printed else "rules"
    form = form or _FORM_OF_SUFFIX.get(output.suffix.lower() if output else "", default)
    for flag, value in zip(_FORMS_OF_FLAG, (max_depth, sql_dialect, float32, data), strict=True):
        if value is not None and form not in _FORMS_OF_FLAG[flag]:
            raise UsageError(f"{flag} does not apply to --format {form}.")
    if target and not data:
        raise UsageError("--target needs --data.")
    if form == "png" and output is None:
        output, is_printed = model.with_name(f"{model.name}.png"), False
    path = None if is_printed else output
    if path:
        check_distinct(path, model, *[data] if data else [])
    if form == "png":
        _draw(tree, max_depth, path)
        return

    def rules() -> str:
        rows = _labelled_rows(tree, data, target, file_dialect) if data else {}
        return str(tree.rules(simplify=bool(data), max_depth=max_depth, **rows))

    writers: dict[str, Callable[[], str]] = {
        "summary": lambda: f"{rules()}\n\n{_importances(tree)}",
        "rules": rules,
        "importances": lambda: _importances(tree),
        "text": lambda: tree.export_text(max_depth),
        "dot": lambda: tree.export_graphviz(max_depth),
        "json": lambda: json.dumps(tree.to_dict(), indent=1),
        "sql": lambda: _sql(tree, sql_dialect, float32),
    }
    text = writers[form]()
    if path:
        with replacing(path) as file:
            file.write(f"{text}\n".encode())
    elif standard_output().isatty():
        print("\n".join(map(printable, text.split("\n"))), file=standard_output())
    else:
        # SQL must keep its literals exact, whatever the locale's encoding.
        standard_output().buffer.write(f"{text}\n".encode())


def _draw(tree: Any, max_depth: int | None, path: Path | None) -> None:
    if path:
        save_picture(tree.plot(max_depth=max_depth).figure, path)
        print(printable(f"Drew the tree in {path}"))
    elif standard_output().isatty():
        raise ValueError("a terminal cannot show a PNG: redirect the output, or pass -o FILE")
    else:
        tree.plot(max_depth=max_depth).figure.savefig(standard_output().buffer, format="png")


def _importances(tree: Any) -> str:
    """Of the columns that count, the greatest first."""
    schema, shares = tree.schema_, tree.feature_importances_.tolist()
    names = schema.labels if schema.names else [f"x{j}" for j in schema.labels]
    ranked = sorted(zip(names, shares, strict=True), key=lambda pair: -pair[1])
    return table([("Column", "Importance"), *((name, f"{x:.3f}") for name, x in ranked if x)])


def _sql(tree: Any, dialect: str | None, float32: str | None) -> str:
    narrow = None if float32 is None else list(filter(None, float32.split(",")))
    try:
        sql: str = tree.to_sql(dialect=dialect, float32=narrow)
    except InputError as error:
        raise restated(error, Option, lambda it: f"--{it.name} {it.value or 'NAME'}") from None
    return sql


def _labelled_rows(
    tree: Any, data: Path, target: str | None, file_dialect: dict[str, Any]
) -> dict[str, Any]:
    """X and y, each read as it was fitted."""
    import polars as pl

    from fastml._base.input.encoders import Categorical
    from fastml._base.input.vocabulary import Vocabulary
    from fastml.batch._reading import read_batches
    from fastml.io.tables import Dialect

    if not hasattr(tree, "classes_"):
        raise ValueError("--data simplifies rules, which needs a classifier")
    if not (target := target or tree.target_name_):
        raise ValueError("the model does not know the name of its target: pass --target")
    labels = Categorical(Vocabulary(list(tree.classes_)))
    batches = list(read_batches(data, tree.schema_, {target: labels}, Dialect(**file_dialect)))
    X = pl.concat([batch.X for batch in batches], how="vertical_relaxed")
    y = pl.concat([batch.others for batch in batches], how="vertical_relaxed")[target]
    if y.null_count() == len(y):
        raise ValueError(f"{data} has no labels in column {target!r}")
    return {"X": X.filter(y.is_not_null()), "y": y.drop_nulls()}
