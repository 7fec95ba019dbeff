"""A tree's losses on held-out rows, and reduced-error pruning by them."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from fastml._base.types import Array, Floats
from fastml.tree._outcomes import Outcome
from fastml.tree._structure import Tree
from fastml.tree._training import Samples

# Rows whose every visit is listed are taken in batches of about this many visits at most.
_VISITS_AT_ONCE = 2**22


def visits(tree: Tree, walker: Any, cells: Array) -> Iterator[tuple[Array, ...]]:
    """`Walker.visits`, in batches."""
    may_spread = cells.dtype.kind == "f" and np.isnan(cells).any()
    step = max(1, _VISITS_AT_ONCE // (tree.node_count if may_spread else tree.depth[-1] + 1))
    for first in range(0, len(cells), step):
        rows, *rest = walker.visits(cells[first : first + step])
        yield rows + first, *rest


def node_losses(
    tree: Tree, samples: Samples, outcome: Outcome, kernels: ModuleType
) -> tuple[Floats, Floats]:
    """Each node's loss as a leaf, and its loss on the rows that end there."""
    as_leaf, own = np.zeros((2, tree.node_count))
    weights, answers = samples.weights_or_ones(), outcome.answers(tree)
    for rows, nodes, shares, are_ends in visits(tree, kernels.Walker(tree), samples.cells):
        losses = outcome.losses(answers[nodes], samples.y[rows]) * shares * weights[rows]
        as_leaf += np.bincount(nodes, losses, tree.node_count)
        own += np.bincount(nodes, losses * are_ends, tree.node_count)
    return as_leaf, own


def reduce_error(tree: Tree, samples: Samples, outcome: Outcome, kernels: ModuleType) -> Tree:
    """A new tree without the subtrees that lose no less than a leaf."""
    as_leaf, own = node_losses(tree, samples, outcome, kernels)
    slack = 1e-12 * as_leaf[0]
    below = kernels.least_losses(tree.parent, as_leaf, own, slack)
    return tree.cut(as_leaf <= below + slack)
