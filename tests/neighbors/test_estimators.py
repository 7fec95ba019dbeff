"""Every estimator over metric x algorithm x label type, against the reference and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors as peer
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import fastml
from fastml import reference
from tests.neighbors.problems import METRICS, algorithms_for

RANDOM = np.random.default_rng(0)
ROWS, QUERIES = np.split(RANDOM.uniform(-1.5, 1.5, (330, 2)), [300])
CODES = (ROWS[:, 0] + RANDOM.normal(size=300)).astype(int) % 3
LABELS = {
    "text": np.array(["pear", "晴", "apple"])[CODES],
    "integers": CODES * 10 - 5,
    "booleans": CODES > 0,
    "two outputs": np.column_stack([CODES, CODES // 2]),
    "numbers": ROWS.sum(axis=1) + CODES,
}


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize(
    ("options", "algorithm"),
    [(options, algorithm) for options in METRICS for algorithm in algorithms_for(options)],
    ids=str,
)
def test_predictions_equal_the_reference(options, algorithm, kind):
    options = options | {"algorithm": algorithm}
    role = "Regressor" if kind == "numbers" else "Classifier"
    weights = "uniform" if options["metric"] == "inner_product" else "distance"
    radius = reference.NearestNeighbors(**options).fit(ROWS).kneighbors(QUERIES)[0].max() + 1e-9
    for name, size in [(f"KNeighbors{role}", 7), (f"RadiusNeighbors{role}", radius)]:
        ours, plain = (
            getattr(library, name)(size, weights=weights, **options).fit(
                ROWS, LABELS[kind], CODES + 1
            )
            for library in (fastml, reference)
        )
        if kind == "numbers":
            assert_allclose(ours.predict(QUERIES), plain.predict(QUERIES), rtol=1e-6)
            continue
        assert_array_equal(ours.predict(QUERIES), plain.predict(QUERIES))
        assert ours.predict(QUERIES).dtype == LABELS[kind].dtype
        assert_allclose(
            *(np.column_stack(each.predict_proba(QUERIES)) for each in (ours, plain)), atol=1e-6
        )


def gaussian_kernel(distances):
    return np.array([np.exp(-each) for each in distances], object)


@pytest.mark.filterwarnings("ignore:Outlier label")
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("outlier_label", ["most_frequent", "pear", "none"])
def test_radius_classifier_is_that_of_scikit_learn(library, weights, outlier_label):
    ours, theirs = (
        each.RadiusNeighborsClassifier(0.08, weights=weights, outlier_label=outlier_label).fit(
            ROWS, LABELS["text"]
        )
        for each in (library, peer)
    )
    assert min(map(len, ours.radius_neighbors(QUERIES, return_distance=False))) == 0
    assert_array_equal(ours.predict(QUERIES), theirs.predict(QUERIES))
    assert_allclose(ours.predict_proba(QUERIES), theirs.predict_proba(QUERIES))


@pytest.mark.parametrize("weights", ["uniform", "distance", gaussian_kernel])
def test_radius_regressor_is_that_of_scikit_learn(library, weights):
    ours, theirs = (
        each.RadiusNeighborsRegressor(0.5, weights=weights).fit(ROWS, LABELS["numbers"])
        for each in (library, peer)
    )
    assert_allclose(ours.predict(QUERIES), theirs.predict(QUERIES))
    with pytest.warns(UserWarning, match="1 rows of X, first row 1, have no neighbors"):
        assert np.isnan(ours.predict([[0, 0], [9, 9]])).tolist() == [False, True]


@pytest.mark.parametrize(
    ("outlier_label", "message"),
    [
        (None, "1 rows of X, first row 1"),
        (-1, "holds numbers.*held text"),
        (["a", "b"], "one label for each"),
    ],
)
def test_a_query_without_neighbours_needs_a_fitting_label(outlier_label, message):
    model = fastml.RadiusNeighborsClassifier(outlier_label=outlier_label).fit([[0]], ["a"])
    with pytest.raises(ValueError, match=message):
        model.predict([[0], [5]])


def test_the_radius_includes_its_boundary(library):
    model = library.NearestNeighbors(radius=5).fit([[3, 4], [0, 0], [5, 1], [0, 0], *[[9, 9]] * 20])
    distances, rows = model.radius_neighbors([[0, 0], [-9, 0]])
    assert [each.tolist() for each in (*distances, *rows)] == [[0, 0, 5], [], [1, 3, 0], []]
    assert model.radius_neighbors(radius=0, return_distance=False)[1].tolist() == [3]
    with pytest.raises(ValueError, match="radius must be a number from 0"):
        model.radius_neighbors(radius=-1)


@pytest.mark.parametrize("mode", ["connectivity", "distance"])
@pytest.mark.parametrize("include_self", [False, True, "auto"])
@pytest.mark.parametrize(
    ("name", "size"), [("kneighbors_graph", 4), ("radius_neighbors_graph", 0.2)]
)
def test_graphs_are_those_of_scikit_learn(mode, include_self, name, size):
    ours, theirs = (
        getattr(each, name)(ROWS, size, mode=mode, include_self=include_self, p=1)
        for each in (fastml, peer)
    )
    assert ours.nnz == theirs.nnz
    assert_allclose(ours.toarray(), theirs.toarray())


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("role", "kind"), [("Classifier", "text"), ("Regressor", "numbers")])
def test_scores_for_each_k_are_those_of_leaving_each_row_out(library, weights, role, kind):
    from sklearn.metrics import accuracy_score, r2_score

    X, y = ROWS[:25], LABELS[kind][:25]
    model = getattr(library, f"KNeighbors{role}CV")(4, weights=weights).fit(X, y)
    plain = [getattr(peer, f"KNeighbors{role}")(k, weights=weights) for k in (1, 2, 3, 4)]
    score = accuracy_score if role == "Classifier" else r2_score
    expected = [score(y, cross_val_predict(each, X, y, cv=LeaveOneOut())) for each in plain]
    assert_allclose(model.scores_, expected)
    assert model.n_neighbors_ == np.argmax(expected) + 1
    best = plain[model.n_neighbors_ - 1].fit(X, y)
    assert score(best.predict(QUERIES), model.predict(QUERIES)) == pytest.approx(1)


def test_choosing_k_stops_at_the_rows_there_are():
    model = fastml.KNeighborsClassifierCV().fit(ROWS[:6], CODES[:6], [1, 1, 1, 1, 1, 0])
    assert len(model.scores_) == 4
