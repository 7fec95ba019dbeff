"""Some of a model's rows, by the user's numbers: to search among them, or to remove them."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from fastml._base.growing import GrowingArray
from fastml._base.input.arrays import as_array
from fastml._base.input.sparse import stacked
from fastml._base.types import Array, Data, Flags, RowNumbers
from fastml.neighbors._filtered import FilteredIndex
from fastml.neighbors._index import Index
from fastml.neighbors._packing import packed
from fastml.neighbors._reencoding import without_absent_categories
from fastml.neighbors._removals import Removals

if TYPE_CHECKING:
    from fastml.neighbors._rows import FittedRows

# An index is built again once this share of its rows is removed, which amortises that.
_MAX_REMOVED_SHARE = 0.25


def searched_among(rows: FittedRows, among: Data) -> Index:
    """The index without its removed rows, nor any that `among` leaves out."""
    index, removals = _changeable_index(rows, "among"), rows.removals or Removals()
    # A mapped index counts only its codes, and a copy of its rows would add their floats.
    row_bytes = index.nbytes / index.n_rows * (5 if index.is_mapped else 1)
    filtered = partial(
        FilteredIndex, index, rows.searched_positions, row_bytes, bool(rows.metric.kernel)
    )
    if among is None:
        return cast(Index, filtered(rows.n_searched, lambda positions: ~removals.holds(positions)))
    mask = _mask_of(rows, _read(among, rows.n_rows, "among"))
    if removals.count:
        mask = mask & ~removals.holds(np.arange(len(mask)))
    return cast(Index, filtered(int(np.count_nonzero(mask)), mask.take, mask))


def without(rows: FittedRows, chosen: Data) -> tuple[FittedRows, RowNumbers]:
    """With the chosen rows marked, for `compacted` to drop; and the positions that are newly so."""
    _changeable_index(rows, "remove")
    rows.check_may_change("remove")
    numbers = _read(chosen, rows.n_rows, "rows")
    numbers = np.flatnonzero(numbers) if numbers.dtype == bool else np.unique(numbers)
    positions, removals = _positions_of(rows, numbers), rows.removals or Removals()
    if (left_out := rows.left_out) and len(positions) < len(numbers):
        stays = ~np.isin(left_out.numbers.array, numbers)
        rest = left_out.of(left_out.numbers.array[stays], stacked(left_out.parts)[stays])
        n_removed = rows.n_removed + int(np.count_nonzero(~stays))
        rows = replace(rows, left_out=rest if stays.any() else None, n_removed=n_removed)
    positions = positions[~removals.holds(positions)]
    if len(positions) == rows.n_searched:
        raise ValueError("remove would leave no row to search: fit the model again instead")
    if len(positions):
        n_removed = rows.n_removed + len(positions)
        rows = replace(rows, removals=removals.including(positions), n_removed=n_removed)
    return rows, positions


def needs_compacting(rows: FittedRows) -> bool:
    """A scale must forget the removed rows at once. Mapped rows cost no memory where they are."""
    count = rows.removals.count if rows.removals else 0
    is_bloated = count > _MAX_REMOVED_SHARE * rows.index.n_rows and not rows.index.is_mapped
    return is_bloated or bool(count and rows.metric.scale)


def compacted(rows: FittedRows, kept: RowNumbers, threads: int) -> FittedRows:
    """With only these positions, which are those not removed, left in the index."""
    index, schema = rows.index.refitted(kept, threads), rows.schema
    if schema.categorical_columns:
        left_out = map(packed, rows.left_out.parts) if rows.left_out else ()
        schema = without_absent_categories(schema, [*index.contents()[0], *left_out])
    return replace(
        rows,
        schema=schema,
        index=index,
        weights=rows.weights and GrowingArray(rows.weights.array[kept]),
        numbers=GrowingArray(rows.numbers_of(kept)),
        removals=None,
    )


def _changeable_index(rows: FittedRows, use: str) -> Index:
    if not hasattr(rows.index, "subset"):
        raise ValueError(f"{use} needs the rows on this machine: save the model, and load it")
    return rows.index


def _read(chosen: Data, n_rows: int, name: str) -> Array:
    """A mask, or row numbers."""
    array = np.atleast_1d(
        as_array(list(chosen) if isinstance(chosen, set | frozenset) else chosen, name)
    )
    if array.dtype == bool and array.shape == (n_rows,):
        return array
    if array.ndim > 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(
            f"{name} must be row numbers, or a mask of {n_rows} booleans, but has the shape "
            f"{array.shape} and the type {array.dtype}"
        )
    if array.size and not 0 <= array.min() <= array.max() < n_rows:
        bad = array[(array < 0) | (array >= n_rows)][0]
        raise ValueError(f"{name} has {bad}, but the rows are numbered from 0 to {n_rows - 1}")
    return array.astype(np.int64, copy=False)


def _positions_of(rows: FittedRows, numbers: RowNumbers) -> RowNumbers:
    """Of those that are in the index."""
    if not rows.numbers:
        return numbers
    positions = np.searchsorted(rows.numbers.array, numbers)
    return positions[rows.numbers.array.take(positions, mode="clip") == numbers]


def _mask_of(rows: FittedRows, chosen: Array) -> Flags:
    """By position."""
    if chosen.dtype == bool:
        return chosen[rows.numbers.array] if rows.numbers else chosen
    mask = np.zeros(rows.index.n_rows, bool)
    mask[_positions_of(rows, chosen)] = True
    return mask
