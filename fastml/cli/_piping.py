"""How a command behaves in a pipeline."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from click import Command, Group, get_current_context

from fastml.io import is_standard_output

# The options that name a file to write.
_OUTPUTS = "output", "plot", "save"
_STATUS_OF_SIGPIPE = 141


def standard_output() -> TextIO:
    """Where a command's result goes, even while its messages go to standard error."""
    stream: TextIO = get_current_context().meta[__name__]
    return stream


def shows_bar(output: Path) -> bool:
    """Whether to show progress while writing results to `output`."""
    # On a terminal, the bar would draw over the results.
    return sys.stderr.isatty() and not (is_standard_output(output) and os.isatty(1))


def pipeable(command: Command) -> Command:
    """Its messages go to standard error if a file goes to standard output, and a closed pipe ends
    it quietly."""
    if isinstance(command, Group):
        for each in command.commands.values():
            pipeable(each)
    if (callback := command.callback) is None:
        return command

    def run(**options: Any) -> None:
        is_taken = any(is_standard_output(options.get(name) or "") for name in _OUTPUTS)
        get_current_context().meta[__name__] = sys.stdout
        try:
            with redirect_stdout(sys.stderr if is_taken else sys.stdout):
                callback(**options)
            if sys.stdout:
                sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes standard output again as it exits, and would report that failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            sys.exit(_STATUS_OF_SIGPIPE)

    command.callback = run
    return command
