"""The table of ratios."""

from collections import defaultdict
from statistics import geometric_mean


class Report:
    def __init__(self):
        # section -> workload -> contestant -> (seconds, remark)
        self._sections = defaultdict(lambda: defaultdict(dict))

    def add(self, section, workload, contestant, seconds, remark=""):
        self._sections[section][workload][contestant] = seconds, remark

    def lines(self):
        """A Markdown table for each section. The ratio is the best other time to the first."""
        for section, workloads in self._sections.items():
            contestants = list({name: None for times in workloads.values() for name in times})
            first, *others = contestants
            table, ratios = [[section, *contestants, "ratio"]], []
            for workload, times in workloads.items():
                cells = [_cell(*times[name]) if name in times else "" for name in contestants]
                rivals = [times[name][0] for name in others if name in times]
                ratio = min(rivals) / times[first][0] if rivals and first in times else None
                ratios += [ratio] if ratio else []
                table.append([workload, *cells, f"{ratio:.2f}x" if ratio else ""])
            if len(ratios) > 4:
                blanks = [""] * len(contestants)
                table.append(["Geometric mean", *blanks, f"{geometric_mean(ratios):.2f}x"])
            yield from markdown(table)
            yield ""


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def _cell(seconds, remark):
    return f"{duration(seconds)} ({remark})" if remark else duration(seconds)


def markdown(table):
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in [table[0], ["-" * width for width in widths], *table[1:]]:
        yield "| " + " | ".join(map(str.ljust, row, widths, strict=True)) + " |"
