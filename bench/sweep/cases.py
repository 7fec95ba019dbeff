"""What is swept: a feature, on one shape of data, through one interface, at one size."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np

from bench import datasets
from bench.sweep.features import FEATURES

SIZES = (100, 10_000, 1_000_000)
MOST_CELLS, MOST_QUERIES = 10**8, 2000

SHAPES = {
    "heavy tails": {"reshape": datasets.heavy_tailed},
    "uneven columns": {"reshape": datasets.uneven},
    "sorted rows": {"reshape": datasets.sorted_clusters},
    "duplicates": {"reshape": datasets.repeated},
    "3 columns": {"columns": 3},
    "2,000 columns": {"columns": 2000},
    "1,000 classes": {"classes": 1000},
    "string labels": {"label_type": "U8"},
    "Fortran order": {"order": "F"},
    "one thread": {},
}


@dataclass(frozen=True)
class Case:
    feature: str
    rows: int
    shape: str = ""
    interface: str = ""

    def __str__(self):
        return ", ".join(filter(None, [self.feature, self.shape, self.interface, f"{self.rows:,}"]))

    @property
    def threads(self):
        return 1 if self.shape == "one thread" else None

    def data(self):
        """The rows, their labels and the queries."""
        X, y, queries = generate(self.rows, **SHAPES.get(self.shape, {}))
        if self.interface:
            library, names = import_module(self.interface), [f"x{j}" for j in range(X.shape[1])]
            X, queries = (
                library.DataFrame(dict(zip(names, each.T, strict=True))) for each in (X, queries)
            )
            y = library.Series(y)
        return X, y, queries


def generate(rows, columns=32, reshape=None, classes=3, label_type=int, order="C"):
    """A noisy function of three columns, cut into classes of one size, gives the labels."""
    X, queries = datasets.gaussian(rows, columns, min(rows, MOST_QUERIES), *filter(None, [reshape]))
    a, b, c = (X[:, :3] / X[:, :3].std(axis=0)).T
    ranks = (a + b * c + np.random.default_rng(2).normal(0, 0.3, rows)).argsort().argsort()
    y = (ranks * min(classes, rows // 4) // rows).astype(label_type)
    return np.asarray(X, order=order), y, np.asarray(queries, order=order)


def all_cases():
    for rows in SIZES:
        yield from (Case(name, rows) for name, each in FEATURES.items() if rows <= each.most_rows)
        for name in ("kNN classify", "CART fit", "CART predict"):
            yield from (Case(name, rows, interface=each) for each in ("pandas", "polars"))
        for shape, options in SHAPES.items():
            if rows * options.get("columns", 32) <= MOST_CELLS:
                # In any library, a full tree of so many rows and classes takes over 10 GB.
                tree = (
                    "CART to depth 12"
                    if rows * options.get("classes", 1) > MOST_CELLS
                    else "CART fit"
                )
                yield from (Case(name, rows, shape) for name in ("kNN classify", tree))
