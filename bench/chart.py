"""Draws ratios from the tables of docs/benchmarks.md: python -m bench.chart"""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
# By the first cell of a table's heading.
GROUPS = {
    "Real tables": "kNN, real tables",
    "Headline": "kNN, vectors",
    "Few dimensions": "kNN, few dimensions",
    "CART fit": "CART",
    "Forest fit": "Random forest, fit",
    "Words": "Word vectors",
}


def ratios(heading):
    page = (DOCS / "benchmarks.md").read_text("utf-8")
    table = re.search(rf"^\| {heading} .*?\n\n", page, re.MULTILINE | re.DOTALL)[0]
    rows = re.findall(r"^\| (?!Geometric)(.+?) +\|.* ([\d.]+)x +\|$", table, re.MULTILINE)
    return [(name, float(ratio)) for name, ratio in rows]


if __name__ == "__main__":
    figure = Figure((8, 9), layout="constrained")
    ax, names = figure.subplots(), []
    for heading, label in GROUPS.items():
        some, values = zip(*ratios(heading), strict=True)
        places = range(len(names), len(names) + len(some))
        bars = ax.barh(places, [value - 1 for value in values], left=1, label=label)
        ax.bar_label(bars, [f"{value:.1f}x" for value in values], padding=3)
        names += some
    ax.set(xscale="log", xlabel="Times as fast as the fastest other library", xlim=(1, 64))
    ax.set_xticks([1, 2, 4, 8, 16, 32], ["1", "2", "4", "8", "16", "32"])
    ax.set_yticks(range(len(names)), names)
    ax.invert_yaxis()
    ax.minorticks_off()
    ax.legend(loc="center right")
    figure.savefig(DOCS / "ratios.png")
