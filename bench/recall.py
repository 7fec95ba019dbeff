"""Plots recall against speed for FAISS's approximate indexes, beside fastml's exact search.

python -m bench.recall docs/recall.png
"""

import sys
from time import perf_counter

import faiss
import numpy as np
from matplotlib.figure import Figure

from bench.workloads import FASHION, GLOVE
from fastml import NearestNeighbors

SWEEPS = {
    "IVF1024,Flat": ("nprobe", [1, 2, 4, 8, 16, 32, 64, 128, 256]),
    "HNSW32": ("efSearch", [10, 16, 32, 64, 128, 256, 512]),
}


def timed(function, *arguments):
    start = perf_counter()
    result = function(*arguments)
    return perf_counter() - start, result


def build(factory, rows):
    index = faiss.index_factory(rows.shape[1], factory)
    index.train(rows)
    index.add(rows)
    return index


def best_time(function, *arguments):
    return min((timed(function, *arguments) for _ in range(3)), key=lambda run: run[0])


def plot(axes, workload):
    rows, queries = workload.data()
    fit_seconds, model = timed(NearestNeighbors(workload.k).fit, rows)
    first_seconds, _ = timed(model.kneighbors, queries)
    seconds, (_, exact) = best_time(model.kneighbors, queries)
    # The first large batch may also make the screen on principal axes.
    label = f"fastml, exact (built in {fit_seconds + max(first_seconds - seconds, 0):.2f} s)"
    axes.plot(1, len(queries) / seconds, "k*", markersize=14, label=label)
    axes.axhline(len(queries) / seconds, color="black", linestyle=":", linewidth=1)
    print(workload.name, label, f"{len(queries) / seconds:,.0f} a second")

    for factory, (parameter, values) in SWEEPS.items():
        build_seconds, index = timed(build, factory, rows)
        label, points = f"FAISS {factory} (built in {build_seconds:.1f} s)", []
        for value in values:
            faiss.ParameterSpace().set_index_parameter(index, parameter, value)
            seconds, (_, found) = best_time(index.search, queries, workload.k)
            recall = (found[:, :, None] == exact[:, None]).any(axis=2).mean()
            points.append((recall, len(queries) / seconds))
            print(f"  {label} {parameter}={value}: {recall:.4f}, {points[-1][1]:,.0f} a second")
        axes.plot(*np.transpose(points), "o-", label=label)
    axes.set(title=workload.name, xlabel=f"Recall of the {workload.k} nearest", yscale="log")
    axes.grid(alpha=0.3, which="both")
    axes.legend(loc="lower left")


if __name__ == "__main__":
    figure = Figure((11, 4.2), layout="constrained")
    panels = figure.subplots(1, 2)
    for panel, workload in zip(panels, (GLOVE, FASHION), strict=True):
        plot(panel, workload)
    panels[0].set_ylabel("Queries a second")
    figure.savefig(sys.argv[1], dpi=90)
