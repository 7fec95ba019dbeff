"""The `fastml` command."""

import atexit
import gc
import io
import signal
import sys
import warnings
from typing import NoReturn

import click

from fastml import __version__
from fastml.cli._demo import demo
from fastml.cli._evaluate import evaluate
from fastml.cli._explain import explain
from fastml.cli._fit import fit
from fastml.cli._messages import note
from fastml.cli._piping import pipeable
from fastml.cli._play import play
from fastml.cli._predict import predict
from fastml.cli._recommend import recommend
from fastml.cli._text import text
from fastml.cli._words import words


@click.group(
    commands=list(
        map(pipeable, [fit, predict, evaluate, explain, recommend, words, text, play, demo])
    ),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, message="fastml %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """Fast, exact nearest neighbours and decision trees, for files of any size.

    \b
      fastml fit train.csv --target species --model knn -o species.fastml
      fastml predict species.fastml new.csv -o labelled.csv
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> NoReturn:
    # Garbage collection over the libraries' objects would take a sixth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # SIGTERM raises SystemExit, so that unfinished output is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: note(message)
    try:
        sys.exit(app(prog_name="fastml", standalone_mode=False))
    except click.Abort:
        sys.exit(130)
    except OSError as error:
        problem = (
            f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
        )
        note(str(problem), "error")
    except (ValueError, TypeError, LookupError, ImportError, MemoryError) as error:
        note(error if str(error) else type(error).__name__, "error")
    except click.UsageError as error:
        note(f"{error.format_message()} See --help.", "error")
        sys.exit(2)
    sys.exit(1)
