"""Numpydoc entries that several docstrings share, written once."""

import re
from collections.abc import Callable, Mapping
from inspect import cleandoc
from typing import Any

_PLACEHOLDER = re.compile(r"^( *)\{(\w+)\}$", re.MULTILINE)


def with_entries[Documented: Callable[..., Any]](
    entries: Mapping[str, str],
) -> Callable[[Documented], Documented]:
    """A decorator that replaces each line `{name}` of a docstring with that entry."""

    def expanded(line: re.Match[str]) -> str:
        indent, name = line.groups()
        return indent + cleandoc(entries[name]).replace("\n", f"\n{indent}")

    def fill(documented: Documented) -> Documented:
        # Python drops docstrings under -OO.
        documented.__doc__ = documented.__doc__ and _PLACEHOLDER.sub(expanded, documented.__doc__)
        return documented

    return fill


# For every estimator of tables.
COMMON_ENTRIES = {
    "X": """
        X : array-like, frame or sparse matrix of shape (n_samples, n_features)
            The rows. If the model was fitted on a frame, columns are matched by name.""",
    "X_fit": """
        X : array-like, frame or sparse matrix of shape (n_samples, n_features)
            The training rows.""",
    "sample_weight": """
        sample_weight : array-like of shape (n_samples,), optional
            Each row's weight, 0 or more. By default they are all 1.""",
    "n_jobs": """
        n_jobs : int, optional
            The number of threads; by default, every usable core. -2 means all but one. Results do
            not depend on it.""",
    "self": """
        self
            The estimator itself.""",
    "column_attributes": """
        n_features_in_ : int
            The number of columns seen in `fit`.
        feature_names_in_ : ndarray of shape (n_features_in_,)
            Their names. It exists only if X was a frame whose names are all strings.
        schema_ : Schema
            What each column was fitted as, which decides how later rows are read.""",
    "target_attributes": """
        n_outputs_ : int
            The number of columns of y.
        target_name_ : str or None
            The name of y, if it was one column and had a name.""",
}
