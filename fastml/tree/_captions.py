"""What a picture of a tree writes in each node, and the colour that it gives it."""

from typing import NamedTuple

import numpy as np

from fastml._base.input.values import as_list
from fastml._base.lettering import shortened
from fastml.tree._conditions import rounded, show
from fastml.tree._exports import Outline
from fastml.tree._model import TreeModel

_MAX_LEAVES, _MAX_CLASSES_LISTED = 1000, 2
# Okabe and Ito's colours, which people with any common colour blindness tell apart.
_COLOURS = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#f0e442"
# Even the strongest fill leaves black text easy to read.
_MIN_OPACITY, _MAX_OPACITY = 0.05, 0.6


class Caption(NamedTuple):
    title: str  # the column that the node tests, or a leaf's prediction
    details: str  # its weight, and its classes' shares or its value
    colour: str  # of its class
    opacity: float  # rises with its purity, or with its value


def captioned(
    model: TreeModel, max_depth: int | None, precision: int | None, max_leaves: int = _MAX_LEAVES
) -> tuple[Outline, list[Caption]]:
    top = model.cut_at(max_depth)
    tree = top.tree
    if (leaves := int(tree.is_leaf.sum())) > max_leaves:
        raise ValueError(
            f"{leaves} leaves are too many to draw, the limit being {max_leaves}: pass max_depth"
        )
    outline, summaries = model.outline(max_depth, precision), top.summaries()
    if model.n_outputs > 1:
        strengths, hues, extras = (
            np.zeros(tree.node_count),
            [0] * tree.node_count,
            [""] * tree.node_count,
        )
    elif tree.is_regression:
        values = top.answers
        strengths = (values - values.min()) / (np.ptp(values) or 1)
        hues = [0] * tree.node_count
        extras = [f", value {show(rounded(value, precision))}" for value in values.tolist()]
    else:
        shares = tree.shares(np.arange(tree.node_count))
        labels = [shortened(show(label)) for label in as_list(model.majority.classes.labels)]
        hues = model.majority.winners(shares).tolist()
        chance = 1 / shares.shape[1]
        strengths = (shares.max(axis=1) - chance) / (1 - chance or 1)
        extras = [_listed(row, labels) for row in shares]

    captions = []
    for node, (prediction, weight, _) in enumerate(summaries):
        title, is_leaf = outline.labels[node], outline.are_leaves[node]
        if is_leaf:
            title = show(rounded(prediction, precision)) + " ..." * title.endswith(" ...")
        extra = "" if is_leaf and tree.is_regression else extras[node]
        opacity = _MIN_OPACITY + (_MAX_OPACITY - _MIN_OPACITY) * float(strengths[node])
        details = f"n = {round(weight, 1):,}".removesuffix(".0") + extra
        captions.append(
            Caption(shortened(title), details, _COLOURS[hues[node] % len(_COLOURS)], opacity)
        )
    return outline, captions


def _listed(shares: np.ndarray, labels: list[str]) -> str:
    """The largest shares."""
    largest = np.argsort(-shares, kind="stable")[:_MAX_CLASSES_LISTED]
    return ": " + ", ".join(f"{shares[i]:.0%} {labels[i]}" for i in largest if shares[i] > 0)
