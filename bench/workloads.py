"""The searches that are timed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from bench import datasets
from bench.datasets import gaussian


@dataclass(frozen=True)
class Workload:
    name: str
    load: Callable
    k: int = 10
    needs: Path | None = None
    dtype: type = np.float32
    # Time the queries alone, and not the fit.
    is_prefitted: bool = False

    def data(self):
        return [np.ascontiguousarray(part, self.dtype) for part in self.load()]


def generated(name, rows, columns, queries, *reshape, **options):
    load = partial(gaussian, rows, columns, queries, *reshape)
    return Workload(f"{name} {rows:,} x {columns}", load, **options)


FASHION = Workload("Fashion-MNIST 60,000 x 784", datasets.fashion_mnist, needs=datasets.FASHION)
GLOVE = Workload("GloVe 195,200 x 50", datasets.glove, needs=datasets.GLOVE)

HEADLINE = [
    FASHION,
    GLOVE,
    generated("Gaussian", 100_000, 384, 4800),
    generated("Gaussian", 200_000, 128, 4800),
    generated("Gaussian", 200_000, 16, 9600),
]

VARIED = [
    *(replace(GLOVE, name=f"GloVe, k = {k}", k=k) for k in (1, 100, 1000)),
    *(
        Workload(name, partial(datasets.table, path, 4800), needs=path)
        for name, path in [
            ("Covertype", datasets.COVERTYPE),
            ("Housing, unscaled", datasets.HOUSING),
        ]
    ),
    generated("Heavy tails", 100_000, 64, 4800, datasets.heavy_tailed),
    generated("Outliers", 100_000, 64, 4800, datasets.with_outliers),
    generated("Uneven columns", 100_000, 64, 4800, datasets.uneven),
    generated("Sorted clusters", 100_000, 64, 4800, datasets.sorted_clusters),
    generated("Duplicates", 100_000, 64, 4800, datasets.repeated),
    generated("Gaussian", 20_000, 2000, 1000),
    generated("Gaussian", 10_000, 32, 10_000),
    generated("Gaussian", 1000, 20, 1000),
    generated("Gaussian", 100, 20, 100),
    generated("One query, fitted,", 1_000_000, 128, 1, is_prefitted=True),
]
