"""A tree in the least memory: as the grower gives it, a forest keeps it, and a file holds it.

`Tree` describes most of the arrays. Here the links and the places in lists are left to be counted,
tests have entries only for the nodes that have children, and an array may be of any dtype that
holds its values.
"""

import numpy as np

from fastml._base.types import Array
from fastml.tree._structure import STOP, Tree
from fastml.tree._totals import Totals, ranges, starts_of

type PackedTree = dict[str, Array]

BY_NODE = {
    "n_children": np.int32,
    "n_node_samples": np.int64,
    "weighted_n_node_samples": np.float64,
    "impurity": np.float64,
}
# With what a leaf has.
BY_TEST: dict[str, np.number] = {
    "feature": np.int32(-1),
    "threshold": np.float64(np.nan),
    "missing_branch": np.int32(STOP),
    "unseen_branch": np.int32(STOP),
    "n_listed": np.int32(0),
}


def unpacked(packed: PackedTree, n_classes: Array, is_regression: bool) -> Tree:
    arrays: PackedTree = {name: packed[name].astype(to, copy=False) for name, to in BY_NODE.items()}
    inner = np.flatnonzero(arrays["n_children"])
    for name, of_leaf in BY_TEST.items():
        arrays[name] = np.full(len(arrays["n_children"]), of_leaf)
        arrays[name][inner] = packed[name]
    if is_regression:
        columns = np.tile(np.arange(len(n_classes), dtype=np.int32), len(arrays["feature"]))
        counts = np.full(len(arrays["feature"]), len(n_classes))
    else:
        columns, counts = packed["total_columns"].astype(np.int32, copy=False), packed["n_totals"]
    values = packed["total_values"].astype(np.float64, copy=False)
    return Tree(
        **arrays,
        first_child=(1 + starts_of(arrays["n_children"])[:-1]).astype(np.int32),
        first_listed=starts_of(arrays["n_listed"])[:-1].astype(np.int32),
        listed=packed["listed"].astype(np.int32, copy=False),
        sparse_totals=Totals.counted(counts, columns, values, int(n_classes.sum())),
        n_classes=n_classes,
        is_regression=is_regression,
        n_features=0,
    )


def packed(tree: Tree) -> PackedTree:
    inner, totals = np.flatnonzero(tree.n_children), tree.sparse_totals
    arrays = {name: getattr(tree, name) for name in BY_NODE}
    arrays |= {name: getattr(tree, name)[inner] for name in BY_TEST}
    arrays["listed"] = tree.listed[ranges(tree.first_listed[inner], arrays["n_listed"])]
    arrays |= {"n_totals": totals.counts, "total_columns": totals.columns}
    return narrowed(arrays | {"total_values": totals.values}, tree.is_regression)


def narrowed(packed: PackedTree, is_regression: bool) -> PackedTree:
    """Each array in its narrowest dtype. In regression, every node has a total for each output."""
    implied = ("n_totals", "total_columns") if is_regression else ()
    return {name: _narrowest(packed[name]) for name in sorted(packed) if name not in implied}


def _narrowest(array: Array) -> Array:
    if array.dtype.kind == "f":
        with np.errstate(over="ignore", under="ignore"):
            narrow = array.astype(np.float32)
        # NaN is the threshold of every test of categories.
        return narrow if ((narrow == array) | (array != array)).all() else array.copy()
    # Signed, since a branch may be STOP or BLEND.
    return array.astype(np.min_scalar_type(-1 - int(array.max(initial=0))))
