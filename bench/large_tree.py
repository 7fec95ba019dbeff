"""The time and peak memory of a full-depth tree on millions of rows. Linux only."""

import resource
from time import perf_counter

import numpy as np

from fastml import DecisionTreeClassifier

if __name__ == "__main__":
    for rows in (10**6, 10**7):
        random = np.random.default_rng(0)
        X = random.standard_normal((rows, 28), np.float32)
        y = (X[:, 0] * X[:, 1] + X[:, 2] > 0) ^ (random.random(rows) < 0.05)
        start = perf_counter()
        tree = DecisionTreeClassifier().fit(X, y).tree_
        seconds = perf_counter() - start
        peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / X.nbytes
        path = tree.n_node_samples.sum() / rows
        print(f"{rows:,} rows: {seconds:.1f} s, mean path {path:.0f}, peak {peak:.2f}x the input")
