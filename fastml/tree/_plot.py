"""A tree as a picture. It grows sideways, a leaf to a line, so that labels never overlap."""

from collections import defaultdict
from typing import Any

from fastml._base.extras import import_extra
from fastml._base.lettering import display_width, fonts_for, shortened
from fastml.tree._exports import Node

_MOST_LEAVES = 1000
_POINTS, _INCHES_A_LETTER, _INCHES_A_LINE = 9, 0.078, 0.3


def plot(nodes: list[Node], ax: Any) -> Any:
    leaves = [node for node in nodes if node.tested is None]
    if len(leaves) > _MOST_LEAVES:
        raise ValueError(
            f"{len(leaves)} leaves are too many to draw, the limit being {_MOST_LEAVES}"
        )
    answers = {node.number: shortened(node.answer()) for node in nodes}
    labels = {node.number: shortened(node.label()) for node in nodes}

    # In letters across and lines down. A node is level with the middle of its children.
    left, right, line = {}, {-1: 0.0}, {leaf.number: float(i) for i, leaf in enumerate(leaves)}
    longest: dict[int, int] = defaultdict(int)
    for node in nodes:
        longest[node.parent] = max(longest[node.parent], display_width(answers[node.number]))
    for node in nodes:
        left[node.number] = right[node.parent] + (longest[node.parent] + 4 if node.condition else 1)
        right[node.number] = left[node.number] + display_width(labels[node.number]) + 1
    below: dict[int, list[float]] = defaultdict(list)
    for node in reversed(nodes):
        if node.tested is not None:
            line[node.number] = (below[node.number][0] + below[node.number][-1]) / 2
        below[node.parent].append(line[node.number])

    width = max(right.values()) + 1
    if ax is None:
        size = min(width * _INCHES_A_LETTER, 300), (len(leaves) + 0.5) * _INCHES_A_LINE
        ax = import_extra("matplotlib.pyplot", "plot").figure(figsize=size).add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, width), ylim=(len(leaves) - 0.3, -0.8))
    ax.set_axis_off()
    style = {
        "fontsize": _POINTS,
        "family": fonts_for([*labels.values(), *answers.values()]),
        "parse_math": False,
    }
    classes = sorted({leaf.rule.prediction for leaf in leaves if leaf.rule.confidence is not None})
    for node in nodes:
        x, y = left[node.number], line[node.number]
        is_class = node.tested is None and classes
        colour = f"C{classes.index(node.rule.prediction) % 10}" if is_class else "grey"
        box = {"boxstyle": "round", "facecolor": (colour, 0.25), "edgecolor": colour}
        ax.text(x, y, labels[node.number], va="center", bbox=box, **style)
        if node.condition:
            fork, top = right[node.parent] + 0.5, line[node.parent]
            ax.plot([fork - 1, fork, fork, x - 0.5], [top, top, y, y], color="grey", linewidth=0.8)
            ax.text(fork + 1, y - 0.05, answers[node.number], va="bottom", **style)
    return ax
