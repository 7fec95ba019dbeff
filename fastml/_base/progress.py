"""Telling the caller, or a terminal, how far a long job has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any

type Progress = bool | Callable[[int], Any] | None


@contextmanager
def reporting(progress: Progress, unit: str) -> Iterator[Callable[[int, float], None]]:
    """Gives a function to call with each batch's size, and the share of the job then done."""
    start, done = perf_counter(), 0
    with ExitStack() as stack:
        if progress is True:
            from rich import console
            from rich import progress as rich

            columns = (
                rich.BarColumn(),
                rich.TaskProgressColumn(),
                "{task.description}",
                rich.TimeRemainingColumn(),
            )
            # Rich would move what the program prints to the terminal, even from a file or a pipe.
            may_move = sys.stdout is not None and sys.stdout.isatty()
            terminal = console.Console(stderr=True)
            bar = stack.enter_context(
                rich.Progress(*columns, console=terminal, redirect_stdout=may_move)
            )
            task = bar.add_task("", total=1)

        def report(size: int, share: float) -> None:
            nonlocal done
            done += size
            if progress is True:
                text = f"{done:,} {unit}, {done / (perf_counter() - start):,.0f} {unit} a second"
                bar.update(task, completed=share, description=text)
            elif progress:
                progress(done)

        yield report
