"""Each strategy, forced, against the exhaustive one; and the bound that each relies on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fastml import NearestNeighbors
from fastml._kernels import native
from tests.neighbors import tracing
from tests.neighbors.problems import (
    INTEGER_KINDS,
    METRICS,
    REAL_KINDS,
    assert_same,
    bits,
    gaussian,
    pixels,
    problems,
    suited,
)
from tests.neighbors.test_projection import decaying

ALGORITHM_FOR = {"packets": "kd_tree", "tree": "kd_tree", "codes": "brute", "floats": "brute"}


@pytest.fixture(params=native.supported_tiers())
def tier(request, monkeypatch):
    monkeypatch.setenv("FASTML_ISA", request.param)


@pytest.mark.parametrize("strategy", ALGORITHM_FOR)
@given(problems(REAL_KINDS + INTEGER_KINDS), st.sampled_from(METRICS))
def test_a_forced_strategy_changes_no_bit(strategy, problem, options):
    rows, queries = suited(problem, options)
    model = NearestNeighbors(algorithm=ALGORITHM_FOR[strategy], **options).fit(rows)
    expected, plain = tracing.nearest(model, queries, problem.k, "exhaustive")
    found, trace = tracing.nearest(model, queries, problem.k, strategy)
    assert_same(found, expected)
    assert plain.queries == {"exhaustive": len(queries)}
    assert trace.queries.keys() <= {strategy, "exhaustive"}

    radius = expected[0][0, -1]
    expected, found = (
        tracing.within(model, queries, radius, s)[0] for s in ("exhaustive", strategy)
    )
    for part, expected_part in zip(found, expected, strict=True):
        assert_array_equal(part, expected_part)


def with_gaps(random, shape):
    return np.where(random.random(shape) < 0.02, np.nan, random.random(shape))


def many_values(random, shape):
    return random.integers(0, 6, shape) * 1000.5


def tiny_spread(random, shape):
    """In two clusters, so far apart that float32 cannot tell the rows of either apart."""
    return gaussian(random, shape) + 1e10 * random.integers(0, 2, (shape[0], 1))


def pixels_over_255(random, shape):
    return (128 + 300 * decaying(random, shape)).clip(0, 255).round() / 255


# The strategy, the data, its columns, the options, and the most of the rows that may be reranked.
BOUNDS = {
    "bytes": ("codes", gaussian, 40, {}, 0.02),
    "lossless bytes": ("codes", pixels, 40, {}, 0.002),
    "bytes, Manhattan": ("codes", gaussian, 40, {"metric": "manhattan"}, 0.02),
    "bytes, Chebyshev": ("codes", gaussian, 40, {"metric": "chebyshev"}, 0.02),
    "bytes, inner product": ("codes", gaussian, 40, {"metric": "inner_product"}, 0.02),
    "bytes, cosine": ("codes", gaussian, 40, {"metric": "cosine"}, 0.02),
    "hashes": ("codes", many_values, 40, {"metric": "hamming"}, 0.02),
    "bits": ("codes", bits, 200, {}, 0),
    "second look": ("codes", pixels_over_255, 130, {}, 0.004),
    "second look alone": ("second_look", pixels_over_255, 130, {}, 0.01),
    "floats": ("floats", gaussian, 40, {}, 0.01),
    "floats, power": ("floats", gaussian, 10, {"p": 3}, 0.02),
    "floats, Gower": ("floats", with_gaps, 10, {"metric": "gower"}, 0.02),
    "principal axes": ("projection", decaying, 120, {}, 0.05),
    "boxes": ("tree", gaussian, 5, {}, 0.001),
    "boxes, far from the centre": ("tree", tiny_spread, 5, {}, 0.002),
    "boxes, Manhattan": ("tree", gaussian, 5, {"metric": "manhattan"}, 0.001),
    "boxes, Chebyshev": ("tree", gaussian, 5, {"metric": "chebyshev"}, 0.001),
    "boxes, cosine": ("tree", gaussian, 5, {"metric": "cosine"}, 0.001),
    "boxes, power": ("tree", gaussian, 5, {"p": 3}, 0.004),
    "boxes, power below 1": ("tree", gaussian, 5, {"p": 0.5}, 0.01),
    "boxes, Hamming": ("tree", many_values, 8, {"metric": "hamming"}, 0.02),
    "boxes, Gower": ("tree", with_gaps, 6, {"metric": "gower"}, 0.02),
}


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize("case", BOUNDS.values(), ids=BOUNDS)
def test_a_bound_passes_the_rows_on_its_edge_and_dismisses_most(case):
    strategy, kind, columns, options, most = case
    rows, queries = np.split(kind(np.random.default_rng(0), (8040, columns)), [8000])
    model = NearestNeighbors(algorithm=ALGORITHM_FOR.get(strategy, "brute"), **options).fit(rows)
    expected, plain = tracing.nearest(model, queries, 5, "exhaustive")
    found, trace = tracing.nearest(model, queries, 5, strategy)
    assert_same(found, expected)
    assert plain.exact_distances == plain.hits_reranked > 0.9 * len(rows) * len(queries)
    assert trace.queries == {strategy: len(queries)}
    assert trace.exact_distances <= most * len(rows) * len(queries)

    # The fifth row lies exactly on the radius, where any error in a bound would lose it.
    for query, distances, nearest in zip(queries, *expected, strict=True):
        (_, inside, _), trace = tracing.within(model, query[None], distances[-1], strategy)
        assert trace.queries == {strategy: 1}
        assert_array_equal(inside[:5], nearest)


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize("p", [1, 2, np.inf])
@pytest.mark.parametrize("columns", [1, 2, 3, 4])
def test_packets_finish_most_dense_queries(p, columns):
    rows = gaussian(np.random.default_rng(0), (2000, columns))
    model = NearestNeighbors(p=p).fit(rows)
    found, trace = tracing.nearest(model, None, 5)
    assert_same(found, tracing.nearest(model, None, 5, "exhaustive")[0])
    assert trace.queries["packets"] > 0.8 * len(rows)


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_an_early_stop_gives_any_rows_that_are_near_enough(metric):
    rows, queries = np.split(gaussian(np.random.default_rng(0), (8100, 12)), [8000])
    model = NearestNeighbors(metric=metric, algorithm="brute").fit(rows)
    distances, ranking = model.kneighbors(queries, 800)
    # The first half of the queries have 799 rows that are nearer, and the others only 4.
    near_enough = np.append(distances[:50, -1], distances[50:, 4])
    trace = native.Trace()
    found = tracing.native_index(model).nearest(queries, 5, 2, None, None, near_enough, trace)
    assert trace.queries["early_stop"] == 50
    assert trace.rows_screened < 0.6 * len(rows) * len(queries)
    assert all(set(found[1][i]) < set(ranking[i, :-1]) for i in range(50))
    assert_array_equal(found[1][50:], ranking[50:, :5])


def test_an_unknown_strategy_is_refused():
    with pytest.raises(ValueError, match="unknown name: guess"):
        native.Trace("guess")
