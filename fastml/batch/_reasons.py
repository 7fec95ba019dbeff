"""Why each row got its prediction, as one cell of text."""

from typing import Any

import numpy as np
import polars as pl

from fastml._base.types import Array
from fastml.batch._models import as_rows

# A radius may hold any number of rows.
_MAX_LISTED_IN_RADIUS = 10
# Estimates, for sizing batches. They include Python's own objects.
_BYTES_PER_CONDITION, _BYTES_PER_NEIGHBOR = 32, 128


def reasons_for(model: Any, X: Any) -> pl.Series:
    if hasattr(model, "tree_"):
        # Rows that end in one node share their conditions, so one row stands for them all.
        _, firsts, places = np.unique(model.apply(as_rows(X)), True, True)
        texts = ["; ".join(conditions) for conditions in model.explain(as_rows(X[firsts]))]
        return pl.Series(texts, dtype=pl.String).gather(places)
    if hasattr(model, "kneighbors"):
        return pl.Series(map(_listed, *model.kneighbors(as_rows(X)), strict=True), dtype=pl.String)
    return pl.Series(
        map(_within_radius, *model.radius_neighbors(as_rows(X)), strict=True), dtype=pl.String
    )


def reason_bytes(model: Any) -> int:
    """About how much memory one row's reasons take."""
    if hasattr(model, "n_estimators"):
        raise ValueError("a forest's vote has no short reasons: fit one tree or kNN for those")
    if hasattr(model, "tree_"):
        return int(_BYTES_PER_CONDITION * min(model.get_depth(), model.n_features_in_))
    if not hasattr(model, "kneighbors"):
        return _BYTES_PER_NEIGHBOR * _MAX_LISTED_IN_RADIUS
    return int(_BYTES_PER_NEIGHBOR * (getattr(model, "n_neighbors_", None) or model.n_neighbors))


def _listed(distances: Array, rows: Array) -> str:
    return "; ".join(map("row {} at {:.6g}".format, rows.tolist(), distances.tolist(), strict=True))


def _within_radius(distances: Array, rows: Array) -> str:
    if not len(rows):
        return "no row within the radius"
    more = len(rows) - _MAX_LISTED_IN_RADIUS
    listed = _listed(distances[:_MAX_LISTED_IN_RADIUS], rows[:_MAX_LISTED_IN_RADIUS])
    return f"{listed}; and {more} more" if more > 0 else listed
