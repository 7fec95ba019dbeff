"""Searching some of GloVe's rows. Each library has fitted all of them beforehand."""

import numpy as np
import pytest

from bench import datasets

K = 10


def case(share, count):
    rows, queries = datasets.glove()
    return rows, queries[:count], np.random.default_rng(0).random(len(rows)) < share


def filter_job(contestant, share, count):
    rows, queries, mask = case(share, count)
    if contestant == "fastml":
        from fastml import NearestNeighbors

        model = NearestNeighbors(K).fit(rows)
        return lambda: model.kneighbors(queries, among=mask)[1]
    import faiss

    if contestant == "FAISS, the kept rows":
        return lambda: np.flatnonzero(mask)[faiss.knn(queries, rows[mask], K)[1]]
    (index := faiss.IndexFlatL2(rows.shape[1])).add(rows)

    def search():
        selector = faiss.IDSelectorBitmap(bits := np.packbits(mask, bitorder="little"))
        found = index.search(queries, K, params=faiss.SearchParameters(sel=selector))[1]
        del bits  # which the selector only points to
        return found

    return search


@pytest.mark.parametrize("contestant", ["fastml", "FAISS, a selector", "FAISS, the kept rows"])
@pytest.mark.parametrize("share", [0.5, 0.05, 0.001])
@pytest.mark.parametrize("count", [4800, 1])
def test_among(race, count, share, contestant):
    def judge(found):
        rows, queries, mask = case(share, count)
        distances = np.linalg.norm(rows[mask] - queries[0], axis=1)
        assert set(found[0]) == set(np.flatnonzero(mask)[np.argsort(distances)[:K]])

    workload, job = f"{count} queries, {share:.1%} kept", (filter_job, contestant, share, count)
    race("Filtered search", workload, contestant, *job, judge=judge, needs=datasets.GLOVE)
