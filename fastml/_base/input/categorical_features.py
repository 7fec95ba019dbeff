"""The columns that the caller names as categories."""

from typing import Any

import numpy as np

from fastml._base.estimator.parameters import is_integer
from fastml._base.input.columns import Coded, Column
from fastml._errors import Col, InputError, Option


def with_categories(columns: list[Column], categorical_features: Any) -> list[Column]:
    """`categorical_features` is None, "all", a mask, or column names or numbers."""
    columns = list(columns)
    for j, is_by_position in _chosen(categorical_features, columns).items():
        columns[j] = coded = columns[j].as_coded()
        if is_by_position:
            _check_not_quantities(coded)
    return columns


def _chosen(categorical_features: Any, columns: list[Column]) -> dict[int, bool]:
    """The position of each column that is named, and whether it was named by its position."""
    chosen, width = categorical_features, len(columns)
    # Text and declared categories always are categories, which scikit-learn calls "from_dtype".
    if isinstance(chosen, str) and chosen == "from_dtype":
        return {}
    if chosen is None or (isinstance(chosen, str) and chosen == "all"):
        return {} if chosen is None else dict.fromkeys(range(width), False)
    chosen = [chosen] if isinstance(chosen, str) or is_integer(chosen) else list(chosen)
    if chosen and all(isinstance(each, bool | np.bool) for each in chosen):
        if len(chosen) != width:
            raise ValueError(f"categorical_features has {len(chosen)} flags for {width} columns")
        return dict.fromkeys(np.flatnonzero(chosen).tolist(), True)
    position_of = {column.name: j for j, column in enumerate(columns)}
    for each in chosen:
        if each not in position_of and not (is_integer(each) and 0 <= each < width):
            raise ValueError(f"categorical_features has {each!r}, which is not a column of X")
    return {position_of.get(each, each): is_integer(each) for each in chosen}


def _check_not_quantities(column: Coded) -> None:
    """Refuse measurements, which land in a categorical position when an ensemble draws columns."""
    if not column.float_type or column.is_declared:
        return
    fractions = sum(value % 1 != 0 for value in column.values)
    if fractions > max(np.count_nonzero(column.codes >= 0) / 2, 2):
        raise InputError(
            *(Option("categorical_features"), " has the position of ", Col(column.name)),
            f", but that holds {fractions:,} different fractions, which are no categories. If a "
            "pipeline or an ensemble moves the columns, give the categories as text",
        )
