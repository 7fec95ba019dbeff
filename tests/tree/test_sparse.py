"""A sparse table grows the tree that its dense form does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import fastml
from fastml import reference
from fastml._base.input.sparse import SparseRows
from tests.neighbors.test_sparse import words
from tests.support import FEW_EXAMPLES

MODELS = [
    fastml.DecisionTreeClassifier(),
    fastml.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=3, max_features=0.2),
    fastml.DecisionTreeClassifier(max_leaf_nodes=9, ccp_alpha="cv"),
    *(
        fastml.DecisionTreeRegressor(criterion=each)
        for each in ("squared_error", "absolute_error", "poisson")
    ),
    fastml.ExtraTreeClassifier(),
    fastml.RandomForestClassifier(3, max_bins=6),
    fastml.ExtraTreesRegressor(2, max_bins=20),
    fastml.C45Classifier(),
    fastml.C45Classifier(pruning="reduced_error"),
    fastml.ID3Classifier(max_categories=None),
]


@pytest.fixture(autouse=True, scope="module")
def stays_sparse():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SparseRows, "is_better_dense", False)
        yield


def assert_same_trees(found, expected):
    for ours, theirs in zip(
        *(getattr(each, "estimators_", [each]) for each in (found, expected)), strict=True
    ):
        for name in ("feature", "threshold", "n_node_samples", "missing_branch", "listed"):
            np.testing.assert_array_equal(getattr(ours.tree_, name), getattr(theirs.tree_, name))
        np.testing.assert_allclose(ours.tree_.value, theirs.tree_.value, atol=1e-12)


@pytest.mark.parametrize("model", MODELS, ids=repr)
@FEW_EXAMPLES
@given(
    seed=st.integers(0, 2**32),
    width=st.sampled_from([4, 40, 1100]),
    kind=st.sampled_from(["fractions", "signed", "counts"]),
    dtype=st.sampled_from([np.float32, np.float64]),
    is_weighted=st.booleans(),
    has_gaps=st.booleans(),
)
def test_the_dense_tree(model, seed, width, kind, dtype, is_weighted, has_gaps):
    random = np.random.default_rng(seed)
    width = min(width, 40) if isinstance(model, fastml.ID3Classifier) else width
    X = words(random, 160, width, kind).astype(dtype)
    y = (X.sum(axis=1) > 1) + random.integers(0, 2, len(X))
    X[(random.random(X.shape) < 0.1 * has_gaps) & (X != 0)] = np.nan
    weights = random.integers(0, 9, 120) / 3 if is_weighted else None
    found, expected = (
        type(model)(**model.get_params()).fit(each, y[:120], weights)
        for each in (sparse.csc_array(X[:120]), X[:120])
    )
    assert_same_trees(found, expected)
    np.testing.assert_array_equal(found.apply(sparse.csr_array(X)), expected.apply(X))
    np.testing.assert_allclose(found.predict(sparse.csr_array(X)), expected.predict(X))


def test_rows_of_few_values_in_a_deep_tree():
    random = np.random.default_rng(0)
    X, queries = (
        sparse.random_array((400, 300), density=0.008, format="csr", rng=random) for _ in range(2)
    )
    model = fastml.DecisionTreeRegressor().fit(X, random.random(400))
    assert model.get_depth() > 100  # long enough for a row to skip tests by the hash table
    for rows in (X, queries):
        np.testing.assert_array_equal(model.apply(rows), model.apply(rows.toarray()))


def test_a_wide_table_draws_the_references_columns():
    random = np.random.default_rng(0)
    X, y = random.random((30, 1100)), random.integers(0, 2, 30)
    trees = (each.DecisionTreeClassifier(max_features=3).fit(X, y) for each in (fastml, reference))
    assert_same_trees(*trees)


def test_all_that_reads_rows_takes_sparse_ones():
    random = np.random.default_rng(0)
    X = words(random, 300, 30, "counts") * random.choice([-1, 1], 30)
    y = X.sum(axis=1) > 0
    options = {"categorical_features": list(range(0, 30, 2))}
    found, expected = (
        fastml.DecisionTreeClassifier(**options).fit(each[:200], y[:200]).prune(each[200:], y[200:])
        for each in (sparse.csr_array(X), X)
    )
    assert_same_trees(found, expected)
    assert found.explain(sparse.csr_array(X)) == expected.explain(X)
    assert (found.decision_path(sparse.csr_array(X)) != expected.decision_path(X)).nnz == 0
    assert str(found.rules(simplify=True)) == str(expected.rules(simplify=True))
    np.testing.assert_array_equal(found.rules().predict(sparse.csr_array(X)), expected.predict(X))
    forest = fastml.RandomForestClassifier(30, oob_score=True)
    assert forest.fit(sparse.csr_array(X), y).oob_score_ == forest.fit(X, y).oob_score_
