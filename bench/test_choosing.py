"""Choosing k from 1 to 30, beside scikit-learn's five-fold grid search."""

import numpy as np
import pytest

from bench import datasets

ROWS = 20_000


def glove():
    """GloVe has no labels, so a noisy function of the vectors stands in."""
    X = datasets.glove()[0][:ROWS]
    return X, (X[:, :5] + np.random.default_rng(0).normal(0, 0.3, (ROWS, 5))).argmax(axis=1)


def fashion():
    return datasets.fashion_mnist()[0][:ROWS], datasets.fashion_labels()[:ROWS]


def choosing_job(library, load):
    X, y = load()
    if library == "fastml":
        from fastml import KNeighborsClassifierCV

        return lambda: KNeighborsClassifierCV(30).fit(X, y).scores_

    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier

    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": range(1, 31)}, cv=5)
    return lambda: search.fit(X, y).cv_results_["mean_test_score"]


def judge(scores):
    assert len(scores) == 30
    assert scores.max() > 0.5
    return f"k = {scores.argmax() + 1}, accuracy {scores.max():.3f}"


@pytest.mark.parametrize("library", ["fastml", "scikit-learn"])
@pytest.mark.parametrize("load", [glove, fashion])
def test_choosing_k(race, load, library):
    needs = datasets.GLOVE if load is glove else datasets.FASHION
    race(
        "Choosing k", load.__name__, library, choosing_job, library, load, judge=judge, needs=needs
    )
