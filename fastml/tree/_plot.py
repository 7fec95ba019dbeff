"""A tree as a picture. It grows sideways, a leaf to a line, so that labels never overlap."""

from collections import defaultdict
from typing import Any

from fastml._base.extras import import_extra
from fastml._base.lettering import display_width, fonts_for, shortened
from fastml.tree._captions import Caption
from fastml.tree._exports import Outline

_POINTS, _INCHES_A_LETTER, _INCHES_A_LINE = 9, 0.078, 0.5


def plot(outline: Outline, captions: list[Caption], ax: Any) -> Any:
    nodes, parents, are_leaves = outline.order, outline.parents, outline.are_leaves
    leaves = [node for node in nodes if are_leaves[node]]
    answers = list(map(shortened, outline.answers))
    labels = [f"{caption.title}\n{caption.details}" for caption in captions]

    # In letters across and lines down. A node is level with the middle of its children.
    left, right, line = {}, {-1: 0.0}, {leaf: float(i) for i, leaf in enumerate(leaves)}
    longest: dict[int, int] = defaultdict(int)
    for node in nodes:
        longest[parents[node]] = max(longest[parents[node]], display_width(answers[node]))
    for node in nodes:
        left[node] = right[parents[node]] + (longest[parents[node]] + 4 if node else 1)
        right[node] = left[node] + max(map(display_width, captions[node][:2])) + 1
    below: dict[int, list[float]] = defaultdict(list)
    for node in reversed(nodes):
        if not are_leaves[node]:
            line[node] = (below[node][0] + below[node][-1]) / 2
        below[parents[node]].append(line[node])

    width = max(right.values()) + 1
    if ax is None:
        size = min(width * _INCHES_A_LETTER, 300), (len(leaves) + 0.5) * _INCHES_A_LINE
        ax = import_extra("matplotlib.pyplot", "plot").figure(figsize=size).add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, width), ylim=(len(leaves) - 0.25, -0.75))
    ax.set_axis_off()
    style = {
        "fontsize": _POINTS,
        "family": fonts_for([*labels, *answers]),
        "parse_math": False,
    }
    for node in nodes:
        x, y = left[node], line[node]
        _, _, colour, opacity = captions[node]
        box = {"boxstyle": "round", "facecolor": (colour, opacity), "edgecolor": colour}
        ax.text(x, y, labels[node], va="center", bbox=box, **style)
        if node:
            fork, top = right[parents[node]] + 0.5, line[parents[node]]
            ax.plot([fork - 1, fork, fork, x - 0.5], [top, top, y, y], color="grey", linewidth=0.8)
            ax.text(fork + 1, y - 0.05, answers[node], va="bottom", **style)
    return ax
