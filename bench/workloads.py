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
    metric: str = "euclidean"
    radius: float | None = None
    algorithm: str = "auto"
    n_queries: int | None = None
    peers: tuple[str, ...] = ("scikit-learn", "FAISS", "intelex")

    def data(self):
        rows, queries = self.load()
        return [
            np.ascontiguousarray(part, self.dtype) for part in (rows, queries[: self.n_queries])
        ]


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

TREES = ("intelex", "pykdtree", "cKDTree")


def real(name, needs, load, *arguments, peers=("FAISS", *TREES)):
    return Workload(name, partial(load, *arguments), 5, needs, peers=peers)


TABLES = [
    real("Flights 267,346 x 25", datasets.FLIGHTS, datasets.flights),
    real("Covertype 74,370 x 54", datasets.COVERTYPE, datasets.covertype),
    real("Covertype, standardised", datasets.COVERTYPE, datasets.covertype, datasets.standardised),
    real("Housing 16,433 x 8", datasets.HOUSING, datasets.housing),
    real("Housing, unscaled", datasets.HOUSING, datasets.housing, np.asarray),
    real("Adult one-hot", datasets.ADULT, datasets.one_hot_table, "adult"),
    # pykdtree refuses so many columns, and cKDTree takes five minutes.
    real("FARS one-hot", datasets.FARS, datasets.one_hot_table, "fars", peers=("FAISS", "intelex")),
    real("Wine quality", datasets.WINE, datasets.wine),
    real("Letter", datasets.ARFF, datasets.arff, "letter"),
    real("Hypothyroid one-hot", datasets.ARFF, datasets.arff, "hypothyroid"),
]
FEW_DIMENSIONS = [
    generated("Gaussian", 500_000, 8, 19_200, peers=TREES),
    generated("Gaussian", 1_000_000, 3, 500_000, peers=TREES),
    Workload(
        "Cities 234,908 x 2", datasets.cities, needs=datasets.CITIES, dtype=np.float64, peers=TREES
    ),
]


def variants(base, name, radius):
    """Each radius holds about 50 rows."""
    return [
        replace(base, name=f"{name}, {label}", **options)
        for label, options in [
            ("cosine", {"metric": "cosine"}),
            ("inner product", {"metric": "inner_product", "peers": ("FAISS",)}),
            ("Manhattan", {"metric": "manhattan", "n_queries": 1000}),
            ("Chebyshev", {"metric": "chebyshev", "n_queries": 1000}),
            ("radius", {"radius": radius, "peers": ("scikit-learn", "FAISS")}),
            *((f"k = {k}", {"k": k}) for k in (1, 100, 1000)),
        ]
    ]


OTHER_SEARCHES = [
    *variants(GLOVE, "GloVe", 2.93),
    *variants(FASHION, "Fashion-MNIST", 980),
    generated(
        "Hamming",
        200_000,
        256,
        4800,
        datasets.bits,
        metric="hamming",
        dtype=np.uint8,
        peers=("FAISS",),
    ),
]

UNUSUAL = [
    generated("Heavy tails", 100_000, 64, 4800, datasets.heavy_tailed),
    generated("Outliers", 100_000, 64, 4800, datasets.with_outliers),
    generated("Uneven columns", 100_000, 64, 4800, datasets.uneven),
    generated("Sorted clusters", 100_000, 64, 4800, datasets.sorted_clusters),
    generated("Duplicates", 100_000, 64, 4800, datasets.repeated),
]

VARIED = [
    generated("Clustered", 100_000, 300, 4800, datasets.clustered),
    generated("Clustered", 1_000_000, 128, 5000, datasets.clustered, peers=("FAISS",)),
    replace(FASHION, name="Fashion-MNIST / 255", load=partial(datasets.fashion_mnist, 255)),
    *UNUSUAL,
    generated("Gaussian", 20_000, 2000, 1000),
    generated("Gaussian", 10_000, 32, 10_000),
    generated("Gaussian", 1000, 20, 1000),
    generated("Gaussian", 100, 20, 100),
    Workload(
        "MiniLM 60,000 x 384, cosine", datasets.minilm, needs=datasets.MINILM, metric="cosine"
    ),
    generated("One query, fitted,", 1_000_000, 128, 1, is_prefitted=True),
]
