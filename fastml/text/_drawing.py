"""Pictures of a dependency tree: arcs beside a column of words, or above a row of them."""

from typing import Any, NamedTuple

import numpy as np

from fastml._base.extras import import_extra
from fastml._base.lettering import display_width, fonts_for, printable, shortened

# The box-drawing character for each set of arms: up 1, down 2, left 4 and right 8.
_BOXES = " │││─╯╮┤─╰╭├─┴┬┼"
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_FONT_SIZE, _INCHES_PER_CHARACTER, _INCHES_PER_LEVEL = 10, 0.085, 0.28
_MAX_INCHES = 200


class Node(NamedTuple):
    text: str
    upos: str
    entity: str
    head: int  # from 1; the root has 0
    relation: str


def _levels(nodes: list[Node]) -> dict[int, int]:
    """The height of the arc into each word but the root: one more than any arc that it spans."""
    arcs = {i: sorted([i, node.head - 1]) for i, node in enumerate(nodes) if node.head}
    heights, levels = np.zeros(len(nodes), int), {}
    for word, (low, high) in sorted(arcs.items(), key=lambda arc: arc[1][1] - arc[1][0]):
        heights[low:high] = levels[word] = int(heights[low:high].max()) + 1
    return levels


def text_tree(nodes: list[Node]) -> str:
    levels = _levels(nodes)
    width = max(levels.values(), default=0) + 1
    arms = np.zeros((len(nodes), width), int)
    for word, level in levels.items():
        low, high = sorted([word, nodes[word].head - 1])
        column = width - 1 - level
        arms[low:high, column] |= _DOWN
        arms[low + 1 : high + 1, column] |= _UP
        arms[[low, high], column:] |= _RIGHT
        arms[[low, high], column + 1 :] |= _LEFT
    texts = [printable(node.text) for node in nodes]
    text_width, lines = max(display_width(shortened(text)) for text in texts), []
    upos_width = max(len(node.upos) for node in nodes)
    relation_width = max(len(node.relation) for node in nodes)
    for node, text, row in zip(nodes, texts, arms.tolist(), strict=True):
        arcs = "".join(_BOXES[cell] for cell in row) + (">" if node.head else "─")
        gap = " " * (text_width - display_width(text))
        tags = f"{node.upos:{upos_width}}  {node.relation:{relation_width}}  "
        tags += node.entity * (node.entity != "O")
        lines.append(f"{arcs} {text}{gap}  {printable(tags)}".rstrip())
    return "\n".join(lines)


def plot_tree(nodes: list[Node], ax: Any) -> Any:
    levels = _levels(nodes)
    top = max(levels.values(), default=0) + 1
    captions = [
        [shortened(printable(node.text)), node.upos, *[node.entity][: node.entity != "O"]]
        for node in nodes
    ]
    # A word is wide enough for the name of an arc to its neighbour.
    widths = np.array([max(*map(display_width, lines), 7) + 2 for lines in captions])
    places = np.cumsum(widths) - widths / 2
    if ax is None:
        size = np.array([widths.sum() * _INCHES_PER_CHARACTER, (top + 3.5) * _INCHES_PER_LEVEL])
        figure = import_extra("matplotlib.pyplot", "plot").figure(
            figsize=size.clip(max=_MAX_INCHES)
        )
        ax = figure.add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, widths.sum()), ylim=(-2.7, top + 0.8))
    ax.set_axis_off()

    fonts = fonts_for([node.text for node in nodes])
    style = {"ha": "center", "fontfamily": fonts, "parse_math": False}
    arrow = {"arrowstyle": "-|>", "color": "C0", "shrinkA": 0, "shrinkB": 0, "linewidth": 1}
    for word, (node, lines) in enumerate(zip(nodes, captions, strict=True)):
        x, level = places[word], levels.get(word, top)
        ax.text(x, -0.2, "\n".join(lines), va="top", fontsize=_FONT_SIZE, linespacing=1.5, **style)
        # An arc leaves its head a little to one side, clear of the arrow into the head.
        origin = places[node.head - 1] if node.head else x
        origin += np.sign(x - origin) * (0.9 + 1.8 * (1 - level / top))
        ax.plot([origin, origin, x], [0 if node.head else level, level, level], "C0", linewidth=1)
        ax.annotate("", (x, 0), (x, level), arrowprops=arrow)
        ax.text((x + origin) / 2, level + 0.12, node.relation, fontsize=_FONT_SIZE - 3, **style)
    return ax
