"""The errors and warnings that are also scikit-learn's, if it is loaded."""

import sys
import warnings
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
