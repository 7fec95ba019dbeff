"""Words on a plane."""

from typing import Any

import numpy as np

from fastml._base.extras import import_extra
from fastml._base.lettering import display_width, fonts_for, shortened
from fastml._base.types import Floats

_SIZE = 9
_ROWS = sorted(range(-5, 6), key=abs)


def plot(words: list[str], vectors: Floats, ax: Any) -> Any:
    if not words:
        raise ValueError("there are no words to draw")
    left, strengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = np.pad(left * strengths, [(0, 0), (0, 1)])[:, :2]
    if ax is None:
        _, ax = import_extra("matplotlib.pyplot", "plot").subplots(figsize=(8, 6))
    ax.scatter(*points.T, s=12)
    ax.margins(0.15)
    ax.set(xlabel="First principal axis", ylabel="Second principal axis", xticks=[], yticks=[])
    _label(ax, words, points)
    return ax


def _label(ax: Any, words: list[str], points: Floats) -> None:
    """Each word takes the nearest place beside its point that no earlier word has."""
    ax.autoscale_view()
    style = {"fontfamily": fonts_for(words), "fontsize": _SIZE, "parse_math": False}
    style["textcoords"] = "offset points"
    taken = np.zeros((0, 4))
    places = ax.transData.transform(points) * 72 / ax.figure.dpi
    for word, point, (x, y) in zip(map(shortened, words), points, places, strict=True):
        size = np.array([0.62 * display_width(word), 1.1]) * _SIZE
        offsets = [(dx, row * size[1] - 3) for row in _ROWS for dx in (5, -5 - size[0])]
        lows = np.add(offsets, (x, y))[:, None]
        clashes = ((lows < taken[:, 2:]) & (lows + size > taken[:, :2])).all(axis=2).sum(axis=1)
        best = clashes.argmin()
        taken = np.vstack([taken, np.append(lows[best], lows[best] + size)])
        line = {"arrowstyle": "-", "color": "0.7", "linewidth": 0.5} if best > 1 else None
        ax.annotate(word, point, offsets[best], arrowprops=line, **style)
