"""The top of a tree as HTML, for notebooks."""

from html import escape

import numpy as np

from fastml.tree._captions import captioned
from fastml.tree._model import TreeModel

_MAX_DEPTH, _MAX_NODES = 3, 60


def to_html(model: TreeModel, heading: str) -> str:
    """As many levels as keep it short, a line for each node."""
    tree = model.tree
    counts = np.cumsum(np.bincount(tree.depth))
    depth = min(_MAX_DEPTH, int(np.searchsorted(counts, _MAX_NODES, "right")) - 1)
    outline, captions = captioned(model, depth, precision=3)
    size = f"{tree.is_leaf.sum():,} leaves, depth {tree.depth[-1]}"
    lines = [f"<p><code>{escape(heading)}</code>: {size}</p>"]
    for node in outline.order:
        title, details, colour, opacity = captions[node]
        test = f"{outline.labels[outline.parents[node]]} {outline.answers[node]}" if node else "All"
        outcome = f" &rarr; <b>{escape(title)}</b>" if outline.are_leaves[node] else ""
        lines.append(
            f'<div style="margin: 2px 0 2px {2 * outline.depths[node]}em; padding: 0 0.4em; '
            f'width: fit-content; background: {colour}{round(255 * opacity):02x}">'
            f"{escape(test)}{outcome} <small>{escape(details)}</small></div>"
        )
    # Notebooks would typeset text between two dollar signs as a formula.
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(lines) + "</div>"
