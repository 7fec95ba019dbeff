"""Seeded search problems, of the kinds that strain a screen, and how to compare answers."""

from dataclasses import dataclass, field

import numpy as np
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal


def gaussian(random, shape):
    return random.standard_normal(shape)


def heavy_tails(random, shape):
    return random.standard_cauchy(shape).clip(-1e6, 1e6)


def outliers(random, shape):
    return gaussian(random, shape) * np.where(random.random((shape[0], 1)) < 0.05, 1e5, 1)


def uneven_columns(random, shape):
    return gaussian(random, shape) * 10 ** random.uniform(-4, 4, shape[1])


def far_clusters(random, shape):
    return gaussian(random, shape) + 1e6 * random.integers(0, 3, (shape[0], 1))


def duplicates(random, shape):
    return gaussian(random, (12, shape[1]))[random.integers(0, 12, shape[0])]


def near_duplicates(random, shape):
    return duplicates(random, shape) + 1e-6 * gaussian(random, shape)


def sorted_rows(random, shape):
    return np.sort(gaussian(random, shape), axis=0)


def sparse(random, shape):
    return gaussian(random, shape) * (random.random(shape) < 0.05)


def bits(random, shape):
    return random.integers(0, 2, shape)


def few_values(random, shape):
    return random.integers(0, 4, shape)


def pixels(random, shape):
    return random.integers(0, 256, shape)


def black_and_white(random, shape):
    return 255 * bits(random, shape)


def wide_integers(random, shape):
    return random.integers(-1000, 1000, shape)


REAL_KINDS = [
    gaussian,
    heavy_tails,
    outliers,
    uneven_columns,
    far_clusters,
    duplicates,
    near_duplicates,
    sorted_rows,
    sparse,
]
INTEGER_KINDS = [bits, few_values, pixels, black_and_white, wide_integers]


@dataclass
class Problem:
    description: str
    k: int
    rows: np.ndarray = field(repr=False)
    queries: np.ndarray = field(repr=False)


@st.composite
def problems(draw, kinds):
    # Hypothesis picks the seed alone: its own choices would favour the smallest shapes.
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    kind = random.choice(kinds)
    n_rows = random.choice([1, 2, 17, 63, 64, 65, 300, 1000, 5000], p=[0.04] * 5 + [0.2] * 4)
    n_columns = random.choice([1, 2, 3, 4, 7, 16, 33, 64, 65, 130, 300 if n_rows > 1000 else 1030])
    n_queries = random.choice([1, 2, 7, 20])
    data = kind(random, (n_rows + n_queries, n_columns))

    if kind in INTEGER_KINDS:
        offset = random.choice([0, 0, -7, 10**6, 2**45])
        data = data + offset
        types = [np.int64, np.float64, np.min_scalar_type(-np.abs(data).max() - 1)]
        types += [np.float32] * int(offset < 2**24) + [np.min_scalar_type(data.max())] * int(
            offset >= 0
        )
        dtype = random.choice(types)
    else:
        dtype = random.choice([np.float32, np.float64])
        exponent = 25 if dtype is np.float32 else 280
        offset = random.choice([0, 0, 1e3, 1e6])
        data = (data + offset) * 10.0 ** random.choice([0, 0, -exponent, exponent])
    data = data.astype(dtype, order=random.choice(["C", "F"]))

    rows, queries = data[:n_rows], data[n_rows:]
    twist = random.choice(["none", "none", "fitted rows", "far away", "off the grid"])
    if twist == "fitted rows":
        queries = rows[:n_queries]
    elif twist == "far away":
        queries = queries * np.float64(-3) + (300 if kind in INTEGER_KINDS else 0)
    elif twist == "off the grid":
        queries = queries + (0.25 if kind in INTEGER_KINDS else 0) * bits(random, queries.shape)
    k = int(min(n_rows, random.choice([1, 2, 5, 10, 10, 70, 400])))
    description = f"{kind.__name__} {rows.shape} {rows.dtype}, offset {offset}, queries: {twist}"
    return Problem(description, k, rows, queries)


METRICS = [
    *(
        {"metric": name}
        for name in [
            "euclidean",
            "sqeuclidean",
            "manhattan",
            "chebyshev",
            "cosine",
            "inner_product",
        ]
    ),
    *({"metric": name} for name in ("hamming", "haversine", "gower")),
    *({"metric": "minkowski", "p": p} for p in (0.5, 1.5, 3, 40)),
    {"metric": "manhattan", "scale": "standard"},
    {"metric": "chebyshev", "scale": "minmax"},
]


def algorithms_for(options):
    """The exact ones."""
    return ["brute", "kd_tree"] + ["faiss"] * (options["metric"] not in ("hamming", "gower"))


def suited(problem, options):
    """The problem's rows and queries, changed into what the metric takes."""
    data, metric = [problem.rows, problem.queries], options["metric"]
    if metric == "haversine":
        data = [np.sin(each[:, [0, -1]]) * np.float32([np.pi / 2, np.pi]) for each in data]
    elif metric == "gower":
        random = np.random.default_rng(problem.k)
        data = [np.where(random.random(each.shape) < 0.2, np.nan, each) for each in data]
    elif metric in ("sqeuclidean", "inner_product") and np.abs(data[0], dtype=float).max() > 1e100:
        data = [each * 1e-160 for each in data]
    return data


def assert_same(result, expected):
    assert_array_equal(result[1], expected[1])
    assert_array_equal(result[0], expected[0])


def assert_agrees(result, ranking, atol=0):
    """`ranking` is the reference's for all rows. Rows within 1e-12 of each other may swap."""
    (distances, rows), (all_distances, all_rows) = result, ranking
    assert_allclose(distances, all_distances[:, : rows.shape[1]], rtol=1e-12, atol=atol)
    for query in range(len(rows)):
        distance_of = dict(zip(all_rows[query], all_distances[query], strict=True))
        assert_allclose(
            distances[query], [distance_of[row] for row in rows[query]], rtol=1e-12, atol=atol
        )
        pairs = list(zip(distances[query], rows[query], strict=True))
        assert pairs == sorted(set(pairs))
