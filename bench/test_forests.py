"""Random forests of 100 trees. A fifth of each table is held out, for prediction and accuracy."""

import pickle
from importlib import import_module

import numpy as np
import pytest

from bench import datasets
from bench.test_trees import fashion, generated

WORKLOADS = {
    "Generated": (generated, None),
    "Covertype": (datasets.labelled_covertype, datasets.COVERTYPE),
    "Fashion-MNIST": (fashion, datasets.FASHION),
    "Flights": (datasets.late_flights, datasets.FLIGHTS),
}
MODULES = {"fastml": "fastml", "intelex": "sklearnex.ensemble", "scikit-learn": "sklearn.ensemble"}


def parts(workload, library):
    """The peers get the codes of categories."""
    X, y = WORKLOADS[workload][0]()
    if library != "fastml" and hasattr(X, "columns"):
        X = X.apply(lambda each: each.cat.codes if each.dtype == "category" else each)
        X = X.to_numpy(np.float32)
    y, count = np.asarray(y), len(y) * 4 // 5
    return X[:count], y[:count], X[count:], y[count:]


def forest_of(library):
    return import_module(MODULES[library]).RandomForestClassifier(n_jobs=-1, random_state=0)


class Scored:
    """Leaves the worker as a remark, so that scoring is no part of the time."""

    def __init__(self, model, X, y):
        self.model, self.X, self.y = model, X, y

    def __reduce__(self):
        size = len(pickle.dumps(self.model)) / 1e6
        return str, (f"accuracy {self.model.score(self.X, self.y):.4f}, {size:.0f} MB",)


def fit_job(workload, library):
    X, y, *held_out = parts(workload, library)
    return lambda: Scored(forest_of(library).fit(X, y), *held_out)


def predict_job(workload, library):
    X, y, X_test, y_test = parts(workload, library)
    model = forest_of(library).fit(X, y)
    return lambda: f"accuracy {np.mean(model.predict(X_test) == y_test):.4f}"


@pytest.mark.parametrize("library", MODULES)
@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("job", [fit_job, predict_job], ids=["fit", "predict"])
def test_forest(race, job, workload, library):
    def judge(remark):
        assert float(remark.split()[1].rstrip(",")) > 0.7
        return remark

    section = "Forest fit" if job is fit_job else "Forest predict"
    race(
        section,
        workload,
        library,
        job,
        workload,
        library,
        judge=judge,
        needs=WORKLOADS[workload][1],
    )
