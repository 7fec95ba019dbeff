"""Bad input gets an error that names the cause, and harms no fitted model."""

import numpy as np
import pytest
from scipy import sparse

import fastml

ROWS = np.arange(24.0).reshape(8, 3)
Y = [0, 1] * 4


@pytest.mark.parametrize(
    ("value", "word"),
    [(np.nan, "NaN"), (np.inf, "infinity"), (-np.inf, "infinity"), (2e300, "limit")],
)
@pytest.mark.parametrize("scale", [None, "standard"])
@pytest.mark.parametrize("step", [0, 1, 0.3], ids=["bits", "bytes", "floats"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_bad_cell_is_named(library, value, word, scale, step, order):
    rows = np.asarray(step * (np.arange(60_000.0) % 100).reshape(-1, 3), order=order)
    model = library.NearestNeighbors(scale=scale).fit(rows[:50])
    rows[19_001, 2] = value
    with pytest.raises(ValueError, match=f"{word}.* row 19001, column 2"):
        library.NearestNeighbors(scale=scale).fit(rows)
    with pytest.raises(ValueError, match=f"{word}.* row 19001, column 2"):
        model.kneighbors(rows)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (np.float32([[1, np.inf, 3]]), ValueError, "infinity at row 0, column 1"),
        ([], ValueError, "empty"),
        (np.empty((0, 3)), ValueError, "0 sample"),
        (np.empty((8, 0)), ValueError, "0 feature"),
        ([1, 2, 3], ValueError, "Reshape your data"),
        (np.ones((2, 2, 3)), ValueError, "is 3-D"),
        (7, ValueError, "is 0-D"),
        ([[1, 2, 3], [1, 2]], ValueError, "ragged: row 1 has 2 values and row 0 has 3"),
        (sparse.csr_array(ROWS * 1j), ValueError, "Complex"),
        (sparse.coo_array(ROWS[0]), ValueError, "2-D"),
        (ROWS * 1j, ValueError, "complex"),
        ([[1, 2, "12 kg"]], ValueError, "'12 kg' at row 0, column 2"),
        ([[1, None, 3]], ValueError, "missing value. at row 0, column 1"),
        ([[1, {}, 3]], TypeError, "{} at row 0, column 1"),
        ([[1, 10**400, 3]], ValueError, "row 0, column 1"),
        (np.ma.masked_equal(ROWS, 4), ValueError, "missing value. at row 1, column 1"),
    ],
)
def test_bad_rows(X, error, message):
    model = fastml.NearestNeighbors(1).fit(ROWS)
    for method in (model.fit, model.kneighbors):
        with pytest.raises(error, match=message):
            method(X)
    assert model.kneighbors(ROWS[3:4])[1].item() == 3


def test_wrong_width():
    with pytest.raises(ValueError, match=r"X has 2 features, but .* is expecting 3"):
        fastml.KNeighborsClassifier().fit(ROWS, Y).predict(ROWS[:, :2])


def test_too_many_neighbours():
    with pytest.raises(ValueError, match=r"n_neighbors = 9 .* n_samples_fit = 8$"):
        fastml.NearestNeighbors(9).fit(ROWS).kneighbors(ROWS)
    with pytest.raises(ValueError, match="not its own neighbour"):
        fastml.NearestNeighbors(8).fit(ROWS).kneighbors()
    with pytest.raises(ValueError, match="4 have a weight of zero"):
        fastml.KNeighborsRegressor(5).fit(ROWS, Y, sample_weight=Y).predict(ROWS)


@pytest.mark.parametrize("method", ["kneighbors", "predict", "predict_proba"])
def test_unfitted(method):
    with pytest.raises(fastml.NotFittedError, match="call fit first"):
        getattr(fastml.KNeighborsClassifier(), method)(ROWS)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_neighbors", 0),
        ("n_neighbors", 2.5),
        ("n_neighbors", True),
        ("weights", "nearest"),
        ("weights", np.ones(3)),
        ("tie_break", "random"),
        ("metric", "nearest"),
        ("metric", 2),
        ("p", 0),
        ("metric_params", {"w": 1}),
        ("algorithm", "fast"),
        ("scale", True),
        ("n_jobs", 0),
        ("class_weight", "even"),
        ("class_weight", {"zero": 2}),
        ("class_weight", {0: -1}),
        ("class_weight", {0: 0, 1: 0}),
        ("class_weight", [{0: 1}, {0: 1}]),
    ],
)
def test_bad_parameters(name, value):
    with pytest.raises(ValueError, match=f"^{name}"):
        fastml.KNeighborsClassifier(**{name: value}).fit(ROWS, Y)


@pytest.mark.parametrize(
    ("y", "sample_weight", "message"),
    [
        (None, None, "y is None"),
        (Y[:7], None, "8 rows and 7"),
        ([*Y[:7], np.nan], None, "NaN.* at row 7"),
        ([*Y[:7], 0.5], None, "continuous"),
        ([*"abababa", None], None, "None at row 7"),
        ([*"abababa", np.nan], None, "nan at row 7"),
        ([*"abababa", 1], None, "mixes text and numbers"),
        (Y, [1] * 7, r"shape \(7,\)"),
        (Y, [1] * 7 + [-1], "negative.* at row 7"),
        (Y, [1] * 7 + [np.nan], "NaN.* at row 7"),
        (Y, [0] * 8, "zero"),
    ],
)
def test_bad_labels_and_weights(y, sample_weight, message):
    model = fastml.KNeighborsClassifier(1).fit(-ROWS, Y)
    with pytest.raises(ValueError, match=message):
        model.fit(ROWS, y, sample_weight)
    assert model.predict(-ROWS).tolist() == Y


@pytest.mark.parametrize(
    ("function", "message"),
    [(np.sum, "shape"), (np.negative, "negative"), (np.zeros_like, "zero for every neighbour")],
)
def test_bad_weight_functions(function, message):
    with pytest.raises(ValueError, match=message):
        fastml.KNeighborsRegressor(weights=function).fit(ROWS, Y).predict(ROWS)


def test_scoring_against_labels_of_another_type():
    with pytest.raises(ValueError, match="y holds text such as 'no', but held numbers such as 0"):
        fastml.KNeighborsClassifier().fit(ROWS, Y).score(ROWS, ["no", "yes"] * 4)


def test_scaled_distances_that_overflow():
    model = fastml.NearestNeighbors(1, scale="minmax").fit(np.arange(99).reshape(-1, 1) * 1e-200)
    with pytest.raises(ValueError, match="row 1 of X is so far out"):
        model.kneighbors([[0], [1e200]])


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"metric": "haversine"}, [[1, 1], [59.9, 10.7]], r"row 1 .* latitude 59.9.* np.radians"),
        ({"metric": "haversine"}, [[1, 1, 1]] * 2, "needs 2 columns"),
        ({"metric": "haversine"}, [[1, 1], [1, np.inf]], "infinity at row 1, column 1"),
        ({"metric": "cosine"}, [[1, 1], [np.nan, 1]], "NaN .* row 1, column 0"),
        ({"metric": "hamming", "scale": "minmax"}, [[0], [1]], "scale must be None"),
        ({"metric": "inner_product", "weights": "distance"}, [[0], [1]], "distances of 0 or more"),
        ({"metric": "inner_product"}, [[1], [1e200]], "row 1 .* overflow"),
        ({"metric": "sqeuclidean"}, [[1], [1e200]], "row 0 .* overflow"),
        ({"metric": "cosine", "metric_params": {"w": [1]}}, [[0], [1]], "'w', which 'cosine'"),
    ],
)
def test_what_a_metric_cannot_take(library, options, X, message):
    with pytest.raises(ValueError, match=message):
        library.KNeighborsRegressor(2, **options).fit(X, [0, 1]).predict(X)
