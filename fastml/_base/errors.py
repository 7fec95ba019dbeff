"""Errors and warnings: scikit-learn's own where it is loaded, and placed where the user is."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any

from fastml._errors import InputError, Row, Subject, restated


class NotFittedError(ValueError, AttributeError):
    """The estimator has not been fitted. If scikit-learn is loaded, it is that library's too."""

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted_error, self.args


def not_fitted_error(message: str) -> NotFittedError:
    theirs = sys.modules.get("sklearn.exceptions")
    return (_joined_with(theirs.NotFittedError) if theirs else NotFittedError)(message)


@cache
def _joined_with(other: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, other), {"__module__": "fastml"})


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """The warning points at the line that called fastml."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("fastml."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_of_column_vector() -> None:
    theirs = sys.modules.get("sklearn.exceptions")
    message = "A column-vector y was passed when a 1d array was expected: it is taken as a vector"
    warn(message, theirs.DataConversionWarning if theirs else UserWarning)


@contextmanager
def placing_rows(place: Callable[[int], object], file: object = None) -> Iterator[None]:
    """Errors name a row of X. Where X is part of something larger, this names its place in that."""
    try:
        yield
    except InputError as error:
        placed = restated(error, Row, lambda row: place(row.number))
        if file and Subject() in error.args:
            placed = restated(placed, Subject, lambda each: file if each == Subject() else each)
        elif file:
            placed = type(placed)(f"{file}: ", *placed.args)
        raise placed from None
