"""Tables of numbers, categories, dates and missing cells."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

PEOPLE = {
    "age": [20, 40, None, 60],
    "town": ["Oslo", "Bern", "Oslo", None],
    "owner": [True, False, True, None],
    "seen": list(np.array(["2020-01-01", "2020-01-11", "NaT", "2020-01-05"], "M8[us]").tolist()),
}


@pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, lambda d: pl.DataFrame(d).to_arrow()]
)
def test_the_mean_over_the_columns_that_both_have(library, frame):
    model = library.NearestNeighbors(4, metric="gower").fit(frame(PEOPLE))
    query = {
        "town": ["Oslo", "Rome"],
        "age": [30, None],
        "owner": [False, None],
        "seen": [None, None],
    }
    distances, rows = model.kneighbors(frame(query))
    assert rows.tolist() == [[0, 1, 2, 3], [0, 1, 2, 3]]
    assert_allclose(distances, [[1.25 / 3, 1.25 / 3, 1 / 2, 3 / 4], [1, 1, 1, np.inf]])
    assert model.kneighbors(frame(PEOPLE)[:1], 2)[0].tolist() == [[0, 0]]


def test_codes_can_be_named_as_categories(library):
    X = [[1, 0.0], [2, 0.0], [9, 1.0]]
    model = library.NearestNeighbors(3, metric="gower", metric_params={"categorical_features": [0]})
    assert model.fit(X).kneighbors([[2, 0.5]])[0].tolist() == [[0.25, 0.75, 0.75]]


@pytest.mark.parametrize("weights", ["uniform", "distance", np.ones_like, np.reciprocal])
def test_a_row_that_shares_no_column_gets_no_vote(library, weights):
    X = [[1, None, None], [None, 5, None], [None, 6, None]]
    queries = [[2, None, None], [None, None, 3], [None, None, None]]
    model = library.KNeighborsClassifier(3, metric="gower", weights=weights).fit(X, list("abb"))
    # With no voter at all, every row has a say.
    assert model.predict(queries).tolist() == ["a", "b", "b"]
    assert_allclose(model.predict_proba(queries), [[1, 0], [1 / 3, 2 / 3], [1 / 3, 2 / 3]])
    model = library.KNeighborsRegressor(3, metric="gower", weights=weights).fit(X, [3, 6, 9])
    assert model.predict(queries).tolist() == [3, 6, 6]


def test_hamming_distance_takes_text(library):
    model = library.NearestNeighbors(2, metric="hamming").fit([list("cat"), list("cow")])
    assert_allclose(model.kneighbors([list("how")])[0], [[1 / 3, 1]])
    with pytest.raises(ValueError, match=r"missing value\) at row 0, column 1"):
        model.kneighbors([["c", None, "t"]])


def test_infinity_is_named(library):
    with pytest.raises(ValueError, match="infinity at row 1, column 'x'"):
        library.NearestNeighbors(metric="gower").fit(pd.DataFrame({"x": [None, np.inf], "y": "a"}))
