"""Local outlier factors of every row, with 20 neighbours."""

from functools import cache
from importlib import import_module

import numpy as np
import pytest

from bench import datasets
from bench.libraries import MODULES

TABLES = {
    "GloVe": (lambda: datasets.glove()[0][:100_000], datasets.GLOVE),
    "Covertype": (lambda: datasets.covertype()[0], datasets.COVERTYPE),
}


def outlier_job(library, table):
    rows = TABLES[table][0]()
    model = import_module(f"{MODULES[library]}.neighbors").LocalOutlierFactor(n_jobs=-1)
    return lambda: model.fit(rows).negative_outlier_factor_


@cache
def our_scores(table):
    return outlier_job("fastml", table)()


@pytest.mark.parametrize("library", ["fastml", "intelex", "scikit-learn"])
@pytest.mark.parametrize("table", TABLES)
def test_outliers(race, table, library):
    def judge(scores):
        # The peers measure in float32, and so may take another row of a near tie.
        share = np.isclose(scores, our_scores(table), rtol=1e-4).mean()
        assert share > 0.9
        return "" if library == "fastml" else f"{share:.2%} agree"

    race(
        "Outlier factors",
        table,
        library,
        outlier_job,
        library,
        table,
        judge=judge,
        needs=TABLES[table][1],
    )
