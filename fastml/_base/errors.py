"""The error for a model that is used before it is fitted."""

import sys
from functools import cache
from typing import Any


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
