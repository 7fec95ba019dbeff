"""Keeping each row beside its own label and weight, when they come as separate arguments."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastml._base.errors import warn
from fastml._base.types import Data

_PLAIN_TYPES = frozenset([np.ndarray, list, type(None)])


def aligned(**arguments: Data) -> tuple[Data, ...]:
    """The arguments in memory, once it is clear that their rows may be paired by position."""
    if _PLAIN_TYPES.issuperset(map(type, arguments.values())):
        return tuple(arguments.values())
    values = materialized(*arguments.values())
    named = dict(zip(arguments, values, strict=True))
    if isinstance(X := named.get("X"), Mapping):
        named = {f"X[{name!r}]": column for name, column in X.items()} | named
    indexed = [(name, value) for name, value in named.items() if hasattr(value, "iloc")]
    for name, value in indexed[1:]:
        _check_order(*indexed[0], name, value)
    return values


def has_plain_index(data: Any) -> bool:
    """Whether a pandas object's index is 0, 1, 2..."""
    index = data.index
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def materialized(*arguments: Data) -> tuple[Data, ...]:
    """With Dask's collections computed, all in one pass."""
    if "dask" not in sys.modules or not any(map(is_dask, arguments)):
        return arguments
    lazy = [delayed_blocks(each) for each in arguments if is_dask(each)]
    wholes = map(concatenated, sys.modules["dask"].compute(*lazy))
    return tuple(next(wholes) if is_dask(each) else each for each in arguments)


def is_dask(data: Data) -> bool:
    return hasattr(type(data), "__dask_graph__") and hasattr(data, "to_delayed")


def delayed_blocks(collection: Any) -> list[Any]:
    """A Dask array's or frame's blocks of whole rows.

    They are not optimised. That would give X and y a shuffle each, and a shuffle may order its rows
    anew every time that it runs.
    """
    if hasattr(collection, "map_partitions"):
        return list(collection.to_delayed(optimize_graph=False))
    whole_rows = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
    return list(whole_rows.to_delayed(optimize_graph=False).ravel())


def concatenated(blocks: list[Any]) -> Any:
    if hasattr(blocks[0], "iloc"):
        # Unlike pandas' own, this keeps a categorical whose blocks have different categories.
        return sys.modules["dask.dataframe.dispatch"].concat(blocks, uniform=True)
    library: Any = np.ma if hasattr(blocks[0], "mask") else np
    return library.concatenate(blocks)


def _check_order(first_name: str, first: Any, name: str, other: Any) -> None:
    index, other_index = first.index, other.index
    if index.equals(other_index) or len(index) != len(other_index):
        return
    if index.nlevels != other_index.nlevels:
        return
    if not (index.isin(other_index).all() and other_index.isin(index).all()):
        return
    if index.tolist() == other_index.tolist():  # the same order in another dtype
        return
    message = (
        f"{name} has the index of {first_name} in another order. Pass "
        f"{name}.loc[{first_name}.index] to pair the rows by index, or {name}.to_numpy() to pair "
        "them by position"
    )
    if not (has_plain_index(first) or has_plain_index(other)):
        raise ValueError(message)
    warn(f"{message}, as is done now")
