"""The same values get the same answer, whichever container they were fitted and asked in."""

import dask
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastml
from tests.base.containers import KINDS, RETYPED, TYPED, tables

ROWS = 12
NOT_TEXT = tuple(kind for kind in KINDS if kind not in ("text", "category"))
CONTAINERS = TYPED | RETYPED

# Each learner, and the tables that it takes.
LEARNERS = {
    "cart": (fastml.DecisionTreeClassifier, {}),
    "cart regressor": (fastml.DecisionTreeRegressor, {}),
    "c45": (lambda: fastml.C45Classifier(min_cases=1, pruning=None), {}),
    "id3": (fastml.ID3Classifier, {}),
    "gower": (lambda: fastml.KNeighborsClassifier(2, metric="gower"), {}),
    "hamming": (lambda: fastml.KNeighborsRegressor(2, metric="hamming"), {"may_have_gaps": False}),
    "euclidean": (
        lambda: fastml.KNeighborsClassifier(2),
        {"kinds": NOT_TEXT, "may_have_gaps": False},
    ),
}

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


@pytest.fixture(autouse=True, scope="module")
def _dask_in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def answers(model, X):
    if hasattr(model, "kneighbors"):
        return np.hstack(model.kneighbors(X))
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)


@pytest.mark.parametrize("learner", LEARNERS)
@settings(max_examples=settings().max_examples // 6)
@given(data=st.data())
def test_fitted_in_one_container_and_asked_in_every_other(learner, data):
    make, limits = LEARNERS[learner]
    table = data.draw(tables(ROWS, **limits))
    y = data.draw(st.lists(st.integers(0, 2), min_size=ROWS - 3, max_size=ROWS - 3))
    container = TYPED[data.draw(st.sampled_from(list(TYPED)))]
    # The last rows may hold values that were not fitted.
    model = make().fit(container({name: cells[: len(y)] for name, cells in table.items()}), y)
    expected = answers(model, container(table))
    for name, other in CONTAINERS.items():
        if "duration" in table and name in ("polars text", "numpy bytes"):
            place = "'duration'" if model.schema_.names or "polars" in name else r"\d"
            # A tree that does not test the column of categories does not read it either.
            if learner != "id3" or list(table).index("duration") in model.tree_.feature:
                with pytest.raises(fastml.InputError, match=f"column {place}"):
                    answers(model, other(table))
        else:
            assert_array_equal(answers(model, other(table)), expected, name)


@pytest.mark.parametrize("learner", LEARNERS)
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_every_container_fits_the_same_model(learner, data, tmp_path_factory):
    make, limits = LEARNERS[learner]
    table = data.draw(tables(ROWS, **limits))
    y = data.draw(st.lists(st.integers(0, 2), min_size=ROWS, max_size=ROWS))
    X = TYPED["arrow"](table)
    model = make().fit(X, y)
    expected = answers(model, X)
    # pandas declares a dictionary's values, and their order may settle a tie.
    declaring = {"pandas", "pandas nullable", "dask"} if "category" in table else set()
    for name in TYPED.keys() - declaring:
        assert_array_equal(answers(make().fit(TYPED[name](table), y), X), expected, name)
    model.save(path := tmp_path_factory.getbasetemp() / "same.fastml")
    assert_array_equal(answers(fastml.load(path), X), expected)
