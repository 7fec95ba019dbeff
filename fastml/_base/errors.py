"""The errors and warnings that are also scikit-learn's, if it is loaded."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


class NotFittedError(ValueError, AttributeError):
    """The estimator has not been fitted. If scikit-learn is loaded, it is that library's too."""

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted_error, self.args


def not_fitted_error(message: str) -> NotFittedError:
    theirs = sys.modules.get("sklearn.exceptions")
    return (_joined_with(theirs.NotFittedError) if theirs else NotFittedError)(message)


def warn_of_column_vector() -> None:
    theirs = sys.modules.get("sklearn.exceptions")
    message = "A column-vector y was passed when a 1d array was expected: it is taken as a vector"
    warnings.warn(message, theirs.DataConversionWarning if theirs else UserWarning, stacklevel=3)


@cache
def _joined_with(other: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, other), {"__module__": "fastml"})


@contextmanager
def placing_rows(place: Callable[[int], str], file: object = None) -> Iterator[None]:
    """Errors name a row of X. Where X is part of something larger, this names its place in that."""
    try:
        yield
    except ValueError as error:
        placed = re.sub(r"\brow (\d+)( of X)?", lambda row: place(int(row[1])), str(error), count=1)
        if placed == str(error):
            raise
        if file:
            placed = f"{file}{placed[1:]}" if placed.startswith("X ") else f"{file}: {placed}"
        raise ValueError(placed) from None
