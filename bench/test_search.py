"""Fit and query, beside the fastest libraries that can do the same."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pytest

from bench.datasets import FLIGHTS, raw_flights, two_points
from bench.libraries import LIBRARIES
from bench.workloads import (
    FEW_DIMENSIONS,
    HEADLINE,
    OTHER_SEARCHES,
    TABLES,
    UNUSUAL,
    VARIED,
    generated,
)
from fastml.neighbors._metrics import Metric
from fastml.reference.distances import distances

CHECKED_QUERIES = 16


def search_job(library, workload):
    rows, queries = workload.data()
    if workload.is_prefitted:
        return partial(LIBRARIES[library](rows, workload), queries)
    return lambda: LIBRARIES[library](rows, workload)(queries)


@lru_cache(1)
def right_answers(workload):
    """For some queries: every row's distance, by the reference."""
    rows, queries = (part.astype(float) for part in workload.data())
    checked = np.unique(np.linspace(0, len(queries) - 1, CHECKED_QUERIES).astype(int))
    return {i: distances(Metric(workload.metric), rows, queries[i], 1) for i in checked}


def judge_search(library, workload, found):
    """Any row as near as the last true one counts as right. Only fastml must be perfect."""
    right = wanted = returned = 0
    for i, to_all in right_answers(workload).items():
        limit = workload.radius or np.partition(to_all, workload.k - 1)[workload.k - 1]
        right += np.sum(to_all[np.unique(found[i])] <= limit + 1e-12 * abs(limit))
        wanted += np.sum(to_all <= limit) if workload.radius else workload.k
        returned += len(found[i])
    assert right == wanted == returned or library != "fastml"
    return f"recall {right / wanted:.3f}" if right < wanted else ""


@pytest.fixture
def race_search(race):
    def run(section, workload, library, contestant=None):
        judge = partial(judge_search, library, workload)
        job = search_job, library, workload
        race(section, workload.name, contestant or library, *job, judge=judge, needs=workload.needs)

    return run


def each_with_peers(workloads):
    pairs = [(each, library) for each in workloads for library in ("fastml", *each.peers)]
    return pytest.mark.parametrize(
        ("workload", "library"), pairs, ids=lambda x: getattr(x, "name", x)
    )


def each(workloads):
    return pytest.mark.parametrize("workload", workloads, ids=lambda workload: workload.name)


@each_with_peers(TABLES)
def test_tables(race_search, workload, library):
    race_search("Real tables", workload, library)


@each_with_peers(HEADLINE)
def test_headline(race_search, workload, library):
    race_search("Headline", workload, library)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@each(HEADLINE)
def test_float64(race_search, workload, dtype):
    race_search("Input type", replace(workload, dtype=np.dtype(dtype).type), "fastml", dtype)


@pytest.mark.parametrize("rows", ["distinct", "two points"])
def test_duplicates(race_search, rows):
    reshape = [] if rows == "distinct" else [two_points]
    race_search("Rows", generated("Plane,", 200_000, 2, 10_000, *reshape), "fastml", rows)


@each_with_peers(VARIED)
def test_varied(race_search, workload, library):
    race_search("Other data", workload, library)


@each_with_peers(FEW_DIMENSIONS)
def test_few_dimensions(race_search, workload, library):
    race_search("Few dimensions", workload, library)


@each_with_peers(OTHER_SEARCHES)
def test_other_searches(race_search, workload, library):
    race_search("Other searches", workload, library)


GAUSSIAN = [generated("Gaussian", 200_000, width, 9600) for width in (2, 4, 6, 8, 9, 10, 12, 16)]


@pytest.mark.parametrize("algorithm", ["auto", "brute", "kd_tree"])
@each([*TABLES, *GAUSSIAN, *UNUSUAL])
def test_auto(race_search, workload, algorithm):
    race_search("Algorithm", replace(workload, algorithm=algorithm), "fastml", algorithm)


def gower_job(algorithm):
    from fastml import NearestNeighbors

    rows, queries = raw_flights()
    search = NearestNeighbors(metric="gower", algorithm=algorithm)
    return lambda: search.fit(rows).kneighbors(queries)[0].mean()


@pytest.mark.parametrize("algorithm", ["auto", "brute"])
def test_gower(race, algorithm):
    job = gower_job, algorithm
    race("Gower", "Flights, raw", algorithm, *job, judge="mean {:.6f}".format, needs=FLIGHTS)
