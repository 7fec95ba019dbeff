"""Reduced-error pruning, by a tree's losses on held-out rows."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from fastml._base.input.sparse import dense_blocks, stored_values
from fastml._base.types import Array, Cells
from fastml.tree._outcomes import Outcomes
from fastml.tree._structure import Tree
from fastml.tree._training import Samples

# Rows whose every visit is listed are taken in batches of about this many visits at most.
_VISITS_AT_ONCE = 2**22


def visits(tree: Tree, walker: Any, cells: Cells) -> Iterator[tuple[Array, ...]]:
    """`Walker.visits`, in batches."""
    may_spread = cells.dtype.kind == "f" and np.isnan(stored_values(cells)).any()
    step = max(1, _VISITS_AT_ONCE // (tree.node_count if may_spread else tree.depth[-1] + 1))
    for start, block in dense_blocks(cells):
        for first in range(0, len(block), step):
            rows, *rest = walker.visits(block[first : first + step])
            yield rows + start + first, *rest


def reduce_error(tree: Tree, samples: Samples, outcomes: Outcomes, kernels: ModuleType) -> Tree:
    """A new tree without the subtrees that lose no less than a leaf."""
    # Each node's loss as a leaf, and its loss on the rows that end there.
    as_leaf, own = np.zeros((2, tree.node_count))
    weights = samples.weights_or_ones()
    answers = [each.answers(part) for each, part in zip(outcomes, tree.by_output, strict=True)]
    for rows, nodes, shares, are_ends in visits(tree, kernels.Walker(tree), samples.cells):
        for outcome, by_node, y in zip(outcomes, answers, samples.y.T, strict=True):
            losses = outcome.losses(by_node[nodes], y[rows]) * shares * weights[rows]
            as_leaf += np.bincount(nodes, losses, tree.node_count)
            own += np.bincount(nodes, losses * are_ends, tree.node_count)
    slack = 1e-12 * as_leaf[0]
    below = kernels.least_losses(tree.parent, as_leaf, own, slack)
    return tree.cut(as_leaf <= below + slack)
