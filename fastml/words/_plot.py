"""Words on a plane."""

from typing import Any

import numpy as np

from fastml._base.extras import import_extra
from fastml._base.lettering import fonts_for, shortened
from fastml._base.types import Floats


def plot(words: list[str], vectors: Floats, ax: Any) -> Any:
    if not words:
        raise ValueError("there are no words to draw")
    left, strengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = np.pad(left * strengths, [(0, 0), (0, 1)])[:, :2]
    if ax is None:
        _, ax = import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")
    ax.scatter(*points.T, s=12)
    style = {"fontfamily": fonts_for(words), "parse_math": False, "textcoords": "offset points"}
    for word, point in zip(words, points, strict=True):
        ax.annotate(shortened(word), point, (4, 3), **style)
    ax.margins(0.15)
    ax.set(xlabel="First principal axis", ylabel="Second principal axis", xticks=[], yticks=[])
    return ax
