"""Each feature as a job: `make(library, X, y, queries, threads)` returns the call to time.

A call gives an array, or a model whose predictions stand for it, so that answers can be compared.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from bench.libraries import LIBRARIES
from bench.test_tags import CONTESTANTS
from bench.test_trees import tree_of
from bench.workloads import Workload

NEIGHBORS = {
    "fastml": "fastml",
    "scikit-learn": "sklearn.neighbors",
    "intelex": "sklearnex.neighbors",
}
ESTIMATORS, PLAIN = ("intelex", "scikit-learn"), ("scikit-learn",)
# Trees that are only read are fitted to this many rows at most.
FITTED_ROWS = 20_000

SCRIPT = """
import sys, pandas as pd, sklearn.neighbors, sklearn.tree
table = pd.read_csv("train.csv")
model = eval(sys.argv[1])().fit(table.drop(columns="y"), table["y"])
pd.DataFrame({"prediction": model.predict(pd.read_csv("new.csv"))}).to_csv("out.csv", index=False)
"""


@dataclass(frozen=True)
class Feature:
    make: Callable
    peers: tuple[str, ...]
    most_rows: int = 10**6


def vote(library, X, y, queries, threads, kind="Classifier", method="predict", **options):
    model = getattr(import_module(NEIGHBORS[library]), f"KNeighbors{kind}")(
        n_jobs=threads or -1, **options
    )
    return lambda: getattr(model.fit(X, y), method)(queries)


def scaled(library, X, y, queries, threads):
    if library == "fastml":
        return vote(library, X, y, queries, threads, scale="standard")
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    return lambda: vote(library, scaler.fit_transform(X), y, scaler.transform(queries), threads)()


def search(library, X, y, queries, threads, **options):
    workload = Workload("", None, **options)
    if workload.radius:
        return lambda: [len(each) for each in LIBRARIES[library](X, workload)(queries)]
    return lambda: LIBRARIES[library](X, workload)(queries)


def vote_within(library, X, y, queries, threads):
    kind = import_module(NEIGHBORS[library]).RadiusNeighborsClassifier
    model = kind(5.0, outlier_label="most_frequent", n_jobs=-1)
    return lambda: model.fit(X, y).predict(queries)


def search_own_rows(library, X, y, queries, threads, prepare=np.asarray, **options):
    model, rows = (
        import_module(NEIGHBORS[library]).NearestNeighbors(n_jobs=-1, **options),
        prepare(X),
    )
    return lambda: model.fit(rows).kneighbors()[0]


def graph(library, X, y, queries, threads):
    model = import_module(NEIGHBORS[library]).NearestNeighbors(n_jobs=-1)
    return lambda: model.fit(X).kneighbors_graph(queries).indices


def choose_k(library, X, y, queries, threads):
    if library == "fastml":
        return lambda: import_module("fastml").KNeighborsClassifierCV(10).fit(X, y)
    from sklearn.model_selection import GridSearchCV

    model = import_module(NEIGHBORS[library]).KNeighborsClassifier()
    return lambda: GridSearchCV(model, {"n_neighbors": range(1, 11)}).fit(X, y)


def add_rows(library, X, y, queries, threads):
    """In ten parts, with a search after each."""

    def job():
        is_faiss = library == "FAISS"
        index = (
            import_module("faiss").IndexFlatL2(32)
            if is_faiss
            else import_module("fastml").NearestNeighbors()
        )
        for rows, asked in zip(np.split(X, 10), np.split(queries, 10), strict=True):
            index.add(rows) if is_faiss else index.partial_fit(rows)
            found = (index.search if is_faiss else index.kneighbors)(asked, 5)[1]
        return found

    return job


def grow(library, X, y, queries, threads, name="DecisionTreeClassifier", **options):
    X = X.round() if name == "ID3Classifier" else X
    if library != "fastml" and name in ("C45Classifier", "ID3Classifier"):
        name, options = "DecisionTreeClassifier", {"criterion": "entropy"}
    model = tree_of(
        library, name, **options | ({} if library == "scikit-learn" else {"n_jobs": threads or -1})
    )
    return lambda: model.fit(X, y)


def pruning_path(library, X, y, queries, threads):
    return lambda: tree_of(library).cost_complexity_pruning_path(X, y).impurities[-1:]


def read_tree(library, X, y, queries, threads, method):
    model = tree_of(library).fit(X[:FITTED_ROWS], y[:FITTED_ROWS])
    if method.startswith("export"):
        export = partial(getattr(import_module("sklearn.tree"), method), model, max_depth=1000)
        return lambda: [(getattr(model, method) if library == "fastml" else export)() != ""]
    if method == "decision_path":
        return lambda: np.diff(model.decision_path(X).indptr)
    return lambda: getattr(model, method)(X)


def save_and_load(library, X, y, queries, threads, is_tree):
    kind = (
        partial(tree_of, library)
        if is_tree
        else import_module(NEIGHBORS[library]).KNeighborsClassifier
    )
    model, path = kind().fit(X, y), Path("model")
    if library == "fastml":
        return lambda: model.save(path) or import_module("fastml").load(path)
    return lambda: path.write_bytes(pickle.dumps(model)) and pickle.loads(path.read_bytes())


def command(library, X, y, queries, threads, model):
    """Fit and predict, from CSV files to one."""
    import polars as pl

    pl.DataFrame(X).with_columns(y=y).write_csv("train.csv")
    pl.DataFrame(queries).write_csv("new.csv")
    names = {
        "knn": "sklearn.neighbors.KNeighborsClassifier",
        "cart": "sklearn.tree.DecisionTreeClassifier",
    }
    lines = [
        f"fit train.csv --target y --model {model} -o model",
        "predict model new.csv -o out.csv",
    ]
    calls = (
        [["-m", "fastml", *line.split()] for line in lines]
        if library == "fastml"
        else [["-c", SCRIPT, names[model]]]
    )

    def job():
        for arguments in calls:
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        return np.loadtxt("out.csv", skiprows=1)

    return job


def read_csv(library, X, y, queries, threads):
    import_module("polars").DataFrame(X).with_columns(y=y).write_csv("table.csv")
    if library == "fastml":
        return lambda: import_module("fastml").read_table("table.csv")["y"].to_numpy()
    options = {"engine": "pyarrow"} if library == "pandas" else {}
    return lambda: import_module(library.lower()).read_csv("table.csv", **options)["y"].to_numpy()


def zipf(count, kinds, seed):
    return (kinds ** np.random.default_rng(seed).random(count)).astype(int)


def learn_words(library, X, y, queries, threads):
    """A row is a word here."""
    sentences = zipf(len(X), len(X) // 10, 0).astype(str).reshape(-1, 20).tolist()
    if library == "fastml":
        return lambda: [len(import_module("fastml").Word2Vec().fit(sentences).vectors_)]
    learn = partial(import_module("gensim.models").Word2Vec, sg=1, sample=1e-4, alpha=0.05)
    return lambda: [len(learn(sentences).wv)]


def use_words(library, X, y, queries, threads, task):
    """A row is a word's vector."""
    words, is_ours = [f"w{i}" for i in range(len(X))], library == "fastml"
    if is_ours:
        vectors = import_module("fastml").WordVectors(words, X)
        write, read, embed = vectors.write, vectors.read, vectors.embed
    else:
        vectors = import_module("gensim.models").KeyedVectors(X.shape[1])
        vectors.add_vectors(words, X)
        write, read = vectors.save_word2vec_format, vectors.load_word2vec_format

        def embed(texts):
            return [vectors.get_mean_vector(text, pre_normalize=False) for text in texts]

    texts = np.reshape(words, (-1, 20)).tolist()
    return {
        "most_similar": lambda: [vectors.most_similar(word)[0][1] for word in words[:20]],
        "embed": lambda: embed(texts),
        "write and read": lambda: write("words.txt") or read("words.txt")["w0"],
    }[task]


def recommend(library, X, y, queries, threads, **options):
    """A row is a triple."""
    triples = [zipf(len(X), 5 + len(X) // share, share) for share in (100, 20, 200)]
    return lambda: np.concatenate(CONTESTANTS[library](*triples, np.unique(triples[0]), **options))


SEARCHERS = ("FAISS", "intelex", "scikit-learn")
FEATURES = {
    "kNN classify": Feature(vote, ESTIMATORS),
    "kNN probabilities": Feature(
        partial(vote, method="predict_proba", weights="distance"), ESTIMATORS
    ),
    "kNN regress": Feature(partial(vote, kind="Regressor"), ESTIMATORS),
    "kNN scaled": Feature(scaled, ESTIMATORS),
    **{
        f"Search, {metric}": Feature(partial(search, metric=metric), SEARCHERS)
        for metric in ("euclidean", "cosine", "manhattan", "chebyshev")
    },
    "Search, inner product": Feature(partial(search, metric="inner_product"), ("FAISS",)),
    "Search, radius": Feature(partial(search, radius=4.5), ("FAISS", "scikit-learn")),
    "Own rows": Feature(search_own_rows, ESTIMATORS, 10_000),
    "Own rows, p = 3": Feature(partial(search_own_rows, p=3), ESTIMATORS, 10_000),
    "Own rows, Hamming": Feature(
        partial(search_own_rows, prepare=np.round, metric="hamming"), PLAIN, 10_000
    ),
    "Own rows, haversine": Feature(
        partial(search_own_rows, prepare=lambda X: np.tanh(X[:, :2]), metric="haversine"), PLAIN
    ),
    "Radius classify": Feature(vote_within, PLAIN),
    "Neighbour graph": Feature(graph, ESTIMATORS),
    "Choosing k": Feature(choose_k, ESTIMATORS, 10_000),
    "Adding rows": Feature(add_rows, ("FAISS",)),
    "kNN save and load": Feature(partial(save_and_load, is_tree=False), PLAIN),
    "kNN command": Feature(partial(command, model="knn"), PLAIN),
    "CART fit": Feature(grow, ESTIMATORS),
    "CART to depth 12": Feature(partial(grow, max_depth=12), ESTIMATORS),
    "CART entropy": Feature(partial(grow, criterion="entropy"), PLAIN),
    "CART regress": Feature(partial(grow, name="DecisionTreeRegressor"), PLAIN),
    "C4.5 fit": Feature(partial(grow, name="C45Classifier"), PLAIN),
    "ID3 fit": Feature(partial(grow, name="ID3Classifier"), PLAIN),
    "CART pruning path": Feature(pruning_path, PLAIN),
    **{
        f"CART {method}": Feature(partial(read_tree, method=method), PLAIN)
        for method in (
            "predict",
            "predict_proba",
            "decision_path",
            "export_text",
            "export_graphviz",
        )
    },
    "CART save and load": Feature(partial(save_and_load, is_tree=True), PLAIN, 10_000),
    "CART command": Feature(partial(command, model="cart"), PLAIN),
    "read_table": Feature(read_csv, ("Polars", "pandas")),
    **{
        f"Words, {task}": Feature(partial(use_words, task=task), ("gensim",))
        for task in ("most_similar", "embed", "write and read")
    },
    "Word2Vec": Feature(learn_words, ("gensim",)),
    "Tags": Feature(recommend, ("sparse-dot-topn", "SciPy")),
    "Tags, expanded": Feature(partial(recommend, expand_tags=40), ("sparse-dot-topn", "SciPy")),
}
