"""The estimators among scikit-learn's tools."""

import pickle

import numpy as np
import pytest
from sklearn import exceptions
from sklearn import neighbors as peer
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import fastml
from fastml import reference

RADIUS_VOTERS = "RadiusNeighborsClassifier", "RadiusNeighborsRegressor"
EXPECTED_FAILURES = {
    f"check_sample_weight_equivalence_on_{form}_data": (
        "a weight multiplies a row's vote, but a repeated row would fill more of the k places"
    )
    for form in ("dense", "sparse")
}


@pytest.mark.filterwarnings("ignore:.*does not inherit from", "ignore:More than 5 rows are equal")
@pytest.mark.parametrize(
    ("module", "name"),
    [(fastml, name) for name in reference.__all__ if name != "TagRecommender"]
    + [(fastml, name) for name in fastml.__all__ if name.endswith(("Transformer", "Factor"))]
    + [(reference, name) for name in reference.__all__ if "Neighbors" in name],
)
def test_check_estimator(module, name):
    # The checks fit on columns of up to 300 distinct numbers.
    options = {"max_categories": None} if name == "ID3Classifier" else {}
    # Some checks predict far from the fitted rows, which a radius of 1 makes an error or a warning.
    options |= {"radius": np.inf, "weights": "distance"} if name in RADIUS_VOTERS else {}
    options |= {"n_neighbors": 5} if name == "LocalOutlierFactor" else {}
    expected = EXPECTED_FAILURES if name.startswith("KNeighbors") else {}
    options |= {"n_estimators": 5} if name in fastml.ensemble.__all__ else {}
    if name.startswith("RandomForest"):
        expected = dict.fromkeys(EXPECTED_FAILURES, "as in scikit-learn, it holds only on average")
    results = check_estimator(
        getattr(module, name)(**options), expected_failed_checks=expected, on_skip=None
    )
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize("name", ["KNeighborsClassifier", "KNeighborsRegressor"])
def test_grid_search_over_a_pipeline(name):
    X, y = load_wine(return_X_y=True, as_frame=True)
    step = name.lower()
    grid = {f"{step}__n_neighbors": [1, 4, 9], f"{step}__weights": ["uniform", "distance"]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), getattr(module, name)()), grid).fit(X, y)
        for module in (fastml, peer)
    )
    assert ours.best_params_ == theirs.best_params_
    np.testing.assert_allclose(
        *(search.cv_results_["mean_test_score"] for search in (ours, theirs))
    )


def test_bagging():
    X, y = load_wine(return_X_y=True)
    model = BaggingClassifier(fastml.KNeighborsClassifier(scale="standard"), random_state=0)
    assert model.fit(X, y).score(X, y) > 0.9


def test_parameters():
    model = fastml.KNeighborsClassifier(3).set_params(scale="minmax")
    assert repr(clone(model)) == "KNeighborsClassifier(n_neighbors=3, scale='minmax')"
    with pytest.raises(ValueError, match="Invalid parameter 'k'"):
        model.set_params(n_neighbors=1, k=1)
    assert model.n_neighbors == 3


def test_not_fitted_is_also_scikit_learns_error():
    with pytest.raises(exceptions.NotFittedError) as caught:
        fastml.NearestNeighbors().kneighbors()
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), fastml.NotFittedError)
