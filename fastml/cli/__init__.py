"""The `fastml` command."""

import io
import signal
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from fastml import __version__
from fastml.cli._demo import demo
from fastml.cli._evaluate import evaluate
from fastml.cli._explain import explain
from fastml.cli._fit import fit
from fastml.cli._messages import note
from fastml.cli._predict import predict
from fastml.cli._recommend import recommend
from fastml.cli._words import words

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (fit, predict, evaluate, explain, recommend, demo):
    app.command()(command)
app.add_typer(words, name="words")


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Fast, exact nearest neighbours and decision trees, for files of any size.

    \b
      fastml fit train.csv --target species --model knn -o species.fastml
      fastml predict species.fastml new.csv -o labelled.csv
    """
    if version or context.invoked_subcommand is None:
        print(f"fastml {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> NoReturn:
    # As an exception, a polite kill also removes the unfinished output.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: note(str(message))
    try:
        sys.exit(app(prog_name="fastml", standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except OSError as error:
        problem = (
            f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
        )
        note(str(problem), "error")
    except (ValueError, TypeError, LookupError, ImportError, MemoryError) as error:
        note(str(error) or type(error).__name__, "error")
    except Exception as error:
        # Typer does not export the class of its usage errors.
        if not hasattr(error, "format_message"):
            raise
        note(f"{error.format_message()} See --help.", "error")
        sys.exit(2)
    sys.exit(1)
