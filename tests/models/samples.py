"""A small model of each kind, fitted to generated data.

`python -m tests.models.samples FOLDER` saves them with their answers. Do that once for each new
format version, and never for an old one.
"""

import datetime
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import fastml
from fastml._loading import model_class
from tests.play.platformer import Platformer, demonstration
from tests.text import toy

STEPS = np.arange(40)
NUMBERS = pd.DataFrame({"a": STEPS * 7 % 11 / 4, "b": STEPS * 5 % 13 + 2**60, "c": STEPS % 3})
MIXED = NUMBERS.assign(
    a=NUMBERS["a"].mask(STEPS % 9 == 0),
    town=np.array(["Oslo", "晴", "it's", None])[STEPS * 3 // 7 % 4],
    day=np.datetime64("2024-01-01") + (STEPS * 17 % 29).astype("m8[D]"),
)
TYPED = pd.DataFrame(
    {
        "narrow": (STEPS * 3 % 7 / 10).astype(np.float32),
        "zoned": pd.date_range("2024", periods=40, freq="5h", tz="Asia/Tokyo")[STEPS * 9 % 40],
        "clock": [datetime.time(step * 5 % 24) for step in STEPS],
        "band": pd.cut(STEPS % 11, [-1, 3, 7, 10]),
        "vector": list(np.column_stack([STEPS % 2, STEPS % 5])),
    }
)
BITS = STEPS[:, None] >> np.arange(6) & 1
NOISE = np.sin(np.outer(STEPS + 1, np.arange(1, 7)) ** 1.5)
WIDE = sparse.csr_array(
    (STEPS.repeat(2) % 7 + 1.0, (STEPS.repeat(2), np.arange(80) ** 2 % 23 * 80))
)
LABELS = pd.Series(
    np.array(["pear", "fig", "=1+1"])[(STEPS % 11 // 4 + STEPS % 3 // 2) % 3], name="fruit"
)
TARGETS = STEPS % 7 * 1.5
TWO_OUTPUTS = np.column_stack([STEPS % 2, STEPS % 3])

# The estimator, its parameters, X and y.
SAMPLES = {
    "search-bits": ("NearestNeighbors", {"metric": "hamming"}, BITS, None),
    "search-faiss": (
        "NearestNeighbors",
        {"algorithm": fastml.FaissIndex("Flat", overfetch=3)},
        NUMBERS,
        None,
    ),
    "knn-scaled": (
        "KNeighborsClassifier",
        {"scale": "standard", "class_weight": {"fig": 0, "pear": 2}},
        NUMBERS,
        LABELS,
    ),
    "knn-gower": (
        "KNeighborsClassifier",
        {"metric": "gower", "weights": "distance"},
        MIXED,
        LABELS,
    ),
    "knn-cosine": (
        "KNeighborsRegressor",
        {"metric": "cosine", "scale": "minmax"},
        NUMBERS,
        TWO_OUTPUTS,
    ),
    "knn-cv": ("KNeighborsClassifierCV", {"max_neighbors": 4, "p": np.inf}, BITS, TWO_OUTPUTS),
    "knn-cv-regressor": (
        "KNeighborsRegressorCV",
        {"metric_params": {"w": np.arange(6.0)}},
        BITS,
        TARGETS,
    ),
    "radius": (
        "RadiusNeighborsClassifier",
        {"radius": 3, "outlier_label": False},
        NUMBERS,
        STEPS % 3 > 0,
    ),
    "radius-regressor": ("RadiusNeighborsRegressor", {"radius": 2}, BITS * 9 - 4, TARGETS),
    "cart": ("DecisionTreeClassifier", {}, MIXED, LABELS),
    "cart-regressor": ("DecisionTreeRegressor", {"ccp_alpha": 0.1}, MIXED, TARGETS),
    "c45": (
        "C45Classifier",
        {"min_cases": 1},
        MIXED,
        LABELS.astype(pd.CategoricalDtype(["pear", "fig", "=1+1", "kiwi"])),
    ),
    "id3": ("ID3Classifier", {}, MIXED[["c", "town", "day"]], LABELS),
    # Since version 2.
    "c45-typed": ("C45Classifier", {"min_cases": 1, "pruning": None}, TYPED, LABELS),
    "cart-outputs": ("DecisionTreeClassifier", {"max_depth": 3}, MIXED, TWO_OUTPUTS),
    "extra-tree": ("ExtraTreeClassifier", {"max_depth": 3}, MIXED, LABELS),
    "extra-tree-regressor": ("ExtraTreeRegressor", {"monotonic_cst": {"a": 1}}, MIXED, TARGETS),
    "forest": ("RandomForestClassifier", {"n_estimators": 2, "max_depth": 3}, MIXED, LABELS),
    "forest-regressor": (
        "RandomForestRegressor",
        {"n_estimators": 2, "max_depth": 2},
        MIXED,
        TWO_OUTPUTS,
    ),
    "extra-trees": (
        "ExtraTreesClassifier",
        {"n_estimators": 2, "max_depth": 2},
        MIXED,
        TWO_OUTPUTS,
    ),
    "extra-trees-regressor": (
        "ExtraTreesRegressor",
        {"n_estimators": 2, "max_depth": 2},
        BITS,
        TARGETS,
    ),
    "knn-sparse": ("KNeighborsClassifier", {"metric": "cosine"}, WIDE, LABELS),
    "outliers": (
        "LocalOutlierFactor",
        {"n_neighbors": 3, "novelty": True},
        BITS.astype(np.float16),
        None,
    ),
    "graph": (
        "KNeighborsTransformer",
        {"metric": "mahalanobis", "metric_params": {"V": np.eye(6) + 1}},
        NOISE,
        None,
    ),
    "radius-graph": (
        "RadiusNeighborsTransformer",
        {"metric": "precomputed"},
        abs(STEPS - STEPS[:, None]) / 2,
        None,
    ),
    "knn-typed": ("KNeighborsRegressor", {"metric": "gower"}, TYPED, NUMBERS[["a", "c"]]),
}


SENTENCES = [[f"w{(i * j + j) % 11}" for j in range(6)] for i in STEPS]
# Models of other things than rows: the class, and what makes one of it.
OTHERS = {
    "vectors": ("WordVectors", lambda kind: kind(["ice cream", "晴", "=1"], BITS[5:8] / 3)),
    "word2vec": ("Word2Vec", lambda kind: kind(4, sample=0, n_jobs=1).fit(SENTENCES)),
    "cooccurrence": ("CooccurrenceEmbedding", lambda kind: kind(3).fit(SENTENCES)),
    "tags": (
        "TagRecommender",
        lambda kind: kind("tfidf++", expand_tags=3).fit(STEPS % 13, STEPS * 3 % 17 * 0.5, LABELS),
    ),
    "learnfun": ("Learnfun", lambda kind: kind().fit(Platformer(), demonstration())),
    "analyzer": ("Analyzer", lambda kind: toy.fitted(kind(), 6).add_words(["old boat"])),
}
KINDS = {name: kind for name, (kind, *_) in (SAMPLES | OTHERS).items()}


def fitted(name, library=fastml):
    if name in OTHERS:
        return OTHERS[name][1](getattr(library, KINDS[name], None) or model_class(KINDS[name]))
    kind, parameters, X, y = SAMPLES[name]
    return getattr(library, kind)(**parameters).fit(X, y)


def flat(lists):
    return [cell for pairs in lists for pair in pairs for cell in pair]


def answers(model, name):
    """All that the model says of its own rows, as flat lists."""
    if name == "tags":
        lists = [*model.recommend_many([*model.users_, 999]), model.suggest_tags(0, 1.5)]
        return {"repr": [repr(model)], "lists": flat(lists)}
    if name == "learnfun":
        movie = fastml.play.Playfun(model, 1).play(Platformer(), 1)
        learnt = (
            *flat([model.objectives_]),
            *model.weights_.tolist(),
            *model.motifs_.ravel().tolist(),
        )
        return {
            "repr": [repr(model)],
            "learnt": list(learnt),
            "opening": movie.buttons[:-1].tolist(),
        }
    if name == "analyzer":
        return {"repr": [repr(model)], "words": flat(model.analyze(toy.TEXT))}
    if name in OTHERS:
        vectors = getattr(model, "vectors_", model)
        return {"repr": [repr(model)], "lists": flat(vectors.most_similar_many(vectors.words[:3]))}
    X, said = SAMPLES[name][2], {"repr": [repr(model)]}
    for method in ("predict", "predict_proba", "kneighbors", "explain"):
        if hasattr(model, method):
            parts = getattr(model, method)(X)
            said[method] = [cell for part in parts for cell in np.ravel(part).tolist()]
    if hasattr(model, "transform"):
        said["transform"] = model.transform(X).data.tolist()
    return said


if __name__ == "__main__":
    folder, models = Path(sys.argv[1]), {name: fitted(name) for name in KINDS}
    for name, model in models.items():
        model.save(folder / f"{name}.fastml")
    lines = (f'"{name}": {json.dumps(answers(model, name))}' for name, model in models.items())
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
