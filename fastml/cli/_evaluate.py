"""fastml evaluate"""

import math
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command, option

import fastml
from fastml._base.extras import import_extra
from fastml._base.lettering import fonts_for, printable, shortened
from fastml.cli import _options
from fastml.cli._messages import table
from fastml.cli._pictures import save_picture
from fastml.io import check_distinct

if TYPE_CHECKING:
    from fastml.batch._evaluation import Confusion, Errors

_MAX_CLASSES_AS_TEXT, _MAX_CLASSES_DRAWN = 30, 100


@command
@_options.model_file
@argument("data", type=Path, help="A table of any size, with the true values.")
@option("--target", metavar="COLUMN", help="By default, the one that the model was fitted to.")
@option(
    "--plot", type=Path, metavar="FILE", help="Draw the confusion matrix as .png, .svg or .pdf."
)
@_options.dialect
def evaluate(
    model: Path, data: Path, target: str | None, plot: Path | None, **dialect: Any
) -> None:
    """Compare a model's predictions with the true values in a file."""
    from fastml.batch._evaluation import Confusion, evaluate_file
    from fastml.io.tables import Dialect

    estimator = fastml.load(model)
    if not (target := target or getattr(estimator, "target_name_", None)):
        raise ValueError("the model does not know the name of its target: pass --target")
    if plot:
        check_distinct(plot, model, data)
        if not hasattr(estimator, "classes_"):
            raise ValueError("--plot draws a confusion matrix, which a regressor does not have")
    result = evaluate_file(estimator, data, target, Dialect(**dialect), sys.stderr.isatty())
    print(_classes_report(result) if isinstance(result, Confusion) else _errors_report(result))
    if plot and isinstance(result, Confusion):
        save_picture(_draw(result), plot)


def _errors_report(errors: Errors) -> str:
    r_squared = 1 - errors.squared / errors.spread if errors.spread else math.nan
    figures = {
        "Mean absolute error": errors.absolute / errors.count,
        "Root mean squared error": math.sqrt(errors.squared / errors.count),
        "Largest error": errors.largest,
        "R squared": r_squared,
        "Root mean squared error of always guessing the mean": math.sqrt(
            errors.spread / errors.count
        ),
    }
    return table(
        [("Rows", f"{errors.count:,}"), *((name, f"{x:.6g}") for name, x in figures.items())]
    )


def _classes_report(confusion: Confusion) -> str:
    counts, labels, areas = confusion.counts, confusion.labels(), confusion.areas()
    actual, predicted = Counter[Any](), Counter[Any]()
    for (true, guess), count in counts.items():
        actual[true] += count
        predicted[guess] += count

    def share(part: int, whole: int) -> str:
        return f"{part / whole:.3f}" if whole else "-"

    by_class: list[tuple[Any, ...]] = [("Class", "Precision", "Recall", "F1", "AUC", "Rows")]
    for label in labels:
        right, rows, guesses = counts[label, label], actual[label], predicted[label]
        by_class.append(
            (
                label,
                share(right, guesses),
                share(right, rows),
                share(2 * right, rows + guesses),
                f"{areas[label]:.3f}" if label in areas else "-",
                f"{rows:,}",
            )
        )
    right, total = sum(counts[label, label] for label in labels), counts.total()
    commonest = max(labels, key=actual.__getitem__)
    summary = [
        f"Accuracy {right / total:.2%} ({right:,} of {total:,} rows)",
        printable(f"Always guessing {commonest!r} gives {actual[commonest] / total:.2%}"),
    ]
    if areas:
        summary.append(f"AUC {sum(areas.values()) / len(areas):.3f}, the mean over the classes")
    parts = ["\n".join(summary), table(by_class)]
    if len(labels) <= _MAX_CLASSES_AS_TEXT:
        matrix = [(true, *(f"{counts[true, guess]:,}" for guess in labels)) for true in labels]
        parts.append(table([("True \\ predicted", *labels), *matrix]))
    return "\n\n".join(parts)


def _draw(confusion: Confusion) -> Any:
    labels = confusion.labels()
    if len(labels) > _MAX_CLASSES_DRAWN:
        raise ValueError(
            f"{len(labels)} classes are too many to draw, the limit being {_MAX_CLASSES_DRAWN}"
        )
    matrix = [[confusion.counts[true, guess] for guess in labels] for true in labels]
    shares = [[count / (sum(row) or 1) for count in row] for row in matrix]
    texts = [shortened(printable(label)) for label in labels]
    side = 2.5 + 0.6 * len(labels) + 0.08 * max(map(len, texts))
    figure = import_extra("matplotlib.figure", "plot").Figure((side, side), layout="constrained")
    axes = figure.add_subplot(xlabel="Predicted", ylabel="True")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    style = {"fontfamily": fonts_for(texts), "parse_math": False}
    axes.set_xticks(
        range(len(labels)), texts, rotation=45, ha="right", rotation_mode="anchor", **style
    )
    axes.set_yticks(range(len(labels)), texts, **style)
    for i, row in enumerate(matrix):
        for j, count in enumerate(row):
            if count:
                colour = "white" if shares[i][j] > 0.5 else "black"
                axes.text(j, i, f"{count:,}", ha="center", va="center", color=colour, size=8)
    return figure
