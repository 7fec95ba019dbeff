"""The tools around scikit-learn, each the real one."""

import importlib.metadata

import numpy as np
import pandas as pd
import pytest
import sklearn
import sklearn.neighbors
import sklearn.tree
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_diabetes, load_wine, make_blobs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.manifold import TSNE, Isomap
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import fastml

X, y = load_wine(return_X_y=True)
BLOBS = make_blobs(300, 4, random_state=0)[0]
CONVERTIBLE = [
    fastml.DecisionTreeClassifier(ccp_alpha="cv"),
    fastml.DecisionTreeRegressor(),
    fastml.ExtraTreeClassifier(),
    fastml.RandomForestClassifier(7),
    fastml.ExtraTreesRegressor(7),
]


def outputs(model, rows):
    return getattr(model, "predict_proba", model.predict)(rows)


@pytest.mark.parametrize("model", CONVERTIBLE, ids=repr)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n_outputs", [1, 2])
def test_to_sklearn(model, dtype, n_outputs):
    frame = (
        pd.DataFrame(X.astype(dtype))
        .add_prefix("c")
        .mask(np.random.default_rng(0).random(X.shape) < 0.1)
    )
    targets = np.c_[y, y % 2] * 10 if n_outputs == 2 else y * 10
    converted = model.fit(frame[::2], targets[::2]).to_sklearn()
    assert type(converted).__module__.startswith("sklearn.")
    np.testing.assert_array_equal(converted.apply(frame), model.apply(frame))
    np.testing.assert_allclose(converted.predict(frame), model.predict(frame))
    np.testing.assert_allclose(
        np.hstack(outputs(converted, frame)), np.hstack(outputs(model, frame))
    )
    np.testing.assert_allclose(
        converted.feature_importances_, model.feature_importances_, atol=1e-12
    )
    sklearn.clone(converted).fit(X, y)


@pytest.mark.parametrize(
    ("model", "cells", "message"),
    [
        (fastml.C45Classifier(), [1, 2, 3, 4], "no C45Classifier"),
        (fastml.RandomForestClassifier(2), list("aabb"), "'c' holds categories"),
        (fastml.DecisionTreeClassifier(), pd.date_range("2020", periods=4), "'c' holds times"),
        (fastml.DecisionTreeClassifier(), 1.7e9 + np.arange(4), "'c' is cut at 1700000001.5"),
    ],
)
def test_what_cannot_be_converted_is_named(model, cells, message):
    with pytest.raises(fastml.InputError, match=message):
        model.fit(pd.DataFrame({"c": cells}), [0, 0, 1, 1]).to_sklearn()


def test_the_functions_that_show_a_tree():
    rows, labels = [[0, 5], [1, 5], [2, 5]], list("abb")
    ours, theirs = (
        each.DecisionTreeClassifier().fit(rows, labels) for each in (fastml, sklearn.tree)
    )
    for name in "export_text", "export_graphviz":
        expected = getattr(sklearn.tree, name)(theirs, feature_names=["u", "v"])
        for tree in ours, theirs:
            assert getattr(fastml.tree, name)(tree, feature_names=["u", "v"]) == expected
    axes = pytest.importorskip("matplotlib.figure").Figure().add_subplot()
    pytest.importorskip("matplotlib.backends.backend_agg").FigureCanvasAgg(axes.figure)
    assert fastml.tree.plot_tree(ours, ax=axes)[0].get_text().startswith("x[0] <= 0.5")
    for name in "max_depth", "n_leaves", "n_features", "n_outputs", "max_n_classes":
        assert getattr(ours.tree_, name) == getattr(theirs.tree_, name)


@pytest.mark.parametrize("model", CONVERTIBLE, ids=repr)
def test_shap(model):
    shap = pytest.importorskip("shap")
    explainer = shap.TreeExplainer(model.fit(X, y).to_sklearn())
    total = explainer.shap_values(X).sum(axis=1) + explainer.expected_value
    np.testing.assert_allclose(total, outputs(model, X), atol=1e-9)


@pytest.mark.parametrize("model", CONVERTIBLE, ids=repr)
def test_onnx(model):
    runtime, skl2onnx = pytest.importorskip("onnxruntime"), pytest.importorskip("skl2onnx")
    rows = X.astype(np.float32)
    graph = skl2onnx.to_onnx(model.fit(rows[::2], y[::2]).to_sklearn(), rows[:1])
    predicted = runtime.InferenceSession(graph.SerializeToString()).run(None, {"X": rows})[0]
    np.testing.assert_allclose(predicted.ravel(), model.predict(rows), atol=1e-6)


def test_smote():
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE
    ours = smote(k_neighbors=fastml.NearestNeighbors(6), random_state=0).fit_resample(X, y)
    np.testing.assert_allclose(ours[0], smote(random_state=0).fit_resample(X, y)[0])


@pytest.mark.parametrize("model", [fastml.KNeighborsClassifier(1), *CONVERTIBLE[2:4]], ids=repr)
def test_the_textbook_sparse_pipelines(model):
    codes = np.arange(900)[:, None] % [450, 3]
    texts = [f"w{a} and x{a}" for a, _ in codes]
    for encoder, rows in (OneHotEncoder(), codes), (TfidfVectorizer(), texts):
        assert make_pipeline(encoder, model).fit(rows, codes[:, 1]).score(rows, codes[:, 1]) > 0.9


@pytest.mark.parametrize(
    ("name", "options", "consumer"),
    [
        ("RadiusNeighborsTransformer", {"radius": 1.2}, DBSCAN(1.2, metric="precomputed")),
        (
            "KNeighborsTransformer",
            {"n_neighbors": 110},
            Isomap(n_neighbors=110, metric="precomputed", eigen_solver="dense"),
        ),
        (
            "KNeighborsTransformer",
            {"n_neighbors": 16},
            TSNE(
                perplexity=5,
                metric="precomputed",
                init="random",
                random_state=0,
                max_iter=250,
                n_jobs=1,
            ),
        ),
    ],
)
def test_estimators_that_take_a_graph(name, options, consumer):
    rows = BLOBS.round(1)  # so that both libraries' distances have the same bits
    rows = rows * 8 // 1 / 8 + np.arange(300)[:, None] / 2**16
    ours, theirs = (
        getattr(pipeline, "fit_predict" if isinstance(consumer, DBSCAN) else "fit_transform")(rows)
        for each in (fastml, sklearn.neighbors)
        for pipeline in [make_pipeline(getattr(each, name)(**options), consumer)]
    )
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-6)


@pytest.mark.parametrize("contamination", ["auto", 0.1])
def test_outlier_factors_are_scikit_learns(contamination, tmp_path):
    rows, new = np.split(load_diabetes().data, [400])
    ours, theirs = (
        each.LocalOutlierFactor(contamination=contamination) for each in (fastml, sklearn.neighbors)
    )
    np.testing.assert_array_equal(ours.fit_predict(rows), theirs.fit_predict(rows))
    np.testing.assert_allclose(ours.negative_outlier_factor_, theirs.negative_outlier_factor_)
    assert not hasattr(ours, "predict")
    ours.set_params(novelty=True).save(tmp_path / "model")
    expected = theirs.set_params(novelty=True).decision_function(new)
    np.testing.assert_allclose(fastml.load(tmp_path / "model").decision_function(new), expected)


@pytest.mark.parametrize("kind", [fastml.KNeighborsClassifier, fastml.DecisionTreeClassifier])
def test_metadata_routing(kind):
    weights = (y == 0) + 0.01
    with pytest.raises(RuntimeError, match="enable_metadata_routing"):
        kind().set_fit_request(sample_weight=True)
    with sklearn.config_context(enable_metadata_routing=True):
        assert make_pipeline(StandardScaler(), kind()).fit(X, y).score(X, y) > 0.9
        with pytest.raises(sklearn.exceptions.UnsetMetadataPassedError):
            cross_validate(kind(), X, y, params={"sample_weight": weights})
        model = kind().set_fit_request(sample_weight="w").set_score_request(sample_weight=False)
        search = GridSearchCV(model, {"n_jobs": [1]}).fit(X[::2], y[::2], w=weights[::2])
    expected = kind().fit(X[::2], y[::2], weights[::2]).predict_proba(X)
    np.testing.assert_array_equal(search.predict_proba(X), expected)


def test_the_distribution_has_a_name_of_its_own():
    assert importlib.metadata.version("fastml-kernels") == fastml.__version__
