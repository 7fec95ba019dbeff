"""Fit and query, beside scikit-learn, FAISS and scikit-learn-intelex."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pytest

from bench.datasets import two_points
from bench.libraries import LIBRARIES
from bench.workloads import HEADLINE, VARIED, generated
from fastml import reference

CHECKED_QUERIES = 16


def search_job(library, workload):
    rows, queries = workload.data()
    if workload.is_prefitted:
        return partial(LIBRARIES[library](rows), queries, workload.k)
    return lambda: LIBRARIES[library](rows)(queries, workload.k)


@lru_cache(1)
def right_answers(workload):
    rows, queries = workload.data()
    checked = np.unique(np.linspace(0, len(queries) - 1, CHECKED_QUERIES).astype(int))
    distances, _ = reference.NearestNeighbors(workload.k).fit(rows).kneighbors(queries[checked])
    return rows, queries[checked].astype(float), checked, distances[:, -1:]


def judge_search(library, workload, found):
    """Any row as near as the reference's k-th counts as right. Only fastml must be perfect."""
    rows, queries, checked, radii = right_answers(workload)
    distances = np.linalg.norm(rows[found[checked]] - queries[:, None], axis=2)
    recall = np.mean(distances <= radii * (1 + 1e-12))
    assert recall == 1 or library != "fastml"
    return f"recall {recall:.3f}" if recall < 1 else ""


@pytest.fixture
def race_search(race):
    def run(section, workload, library, contestant=None):
        judge = partial(judge_search, library, workload)
        job = search_job, library, workload
        race(section, workload.name, contestant or library, *job, judge=judge, needs=workload.needs)

    return run


def each(workloads):
    return pytest.mark.parametrize("workload", workloads, ids=lambda workload: workload.name)


@pytest.mark.parametrize("library", LIBRARIES)
@each(HEADLINE)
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


@pytest.mark.parametrize("library", LIBRARIES)
@each(VARIED)
def test_varied(race_search, workload, library):
    race_search("Other data", workload, library)
