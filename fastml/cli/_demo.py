"""fastml demo"""

from time import perf_counter

import numpy as np
from click import command

import fastml

ROWS, QUERIES, COLUMNS, CLASSES, K, CHECKED = 100_000, 5_000, 128, 10, 10, 10


@command
def demo() -> None:
    """Classify generated data, and print the accuracy and speed."""
    from fastml import reference

    random = np.random.default_rng(0)
    centres = 0.4 * random.standard_normal((CLASSES, COLUMNS), np.float32)
    labels = random.integers(0, CLASSES, ROWS + QUERIES)
    points = centres[labels] + random.standard_normal((ROWS + QUERIES, COLUMNS), np.float32)
    X, y, X_test, y_test = points[:ROWS], labels[:ROWS], points[ROWS:], labels[ROWS:]

    fastml.show_config()
    print(f"\nData      generated, not real: {CLASSES} overlapping Gaussian clouds")
    print(f"          {ROWS:,} rows x {COLUMNS} columns, {QUERIES:,} queries, k = {K}")

    start = perf_counter()
    model = fastml.KNeighborsClassifier(K).fit(X, y)
    fitted = perf_counter()
    accuracy = model.score(X_test, y_test)
    seconds = perf_counter() - fitted
    print(f"Fit       {fitted - start:.3f} s")
    print(f"Predict   {seconds:.3f} s, {QUERIES / seconds:,.0f} queries a second")
    print(f"Accuracy  {accuracy:.1%}")

    _, found = model.kneighbors(X_test[:CHECKED])
    _, expected = reference.NearestNeighbors(K).fit(X).kneighbors(X_test[:CHECKED])
    same = (found == expected).all(axis=1).sum()
    print(f"Exact     {same} of {CHECKED} checked queries have the NumPy reference's neighbours")
