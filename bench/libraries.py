"""Each library's exact search at its best settings: `fit(rows)` returns `search(queries, k)`."""

import platform
from pathlib import Path


def _estimator(model, rows):
    model.fit(rows)
    return lambda queries, k: model.kneighbors(queries, k)[1]


def fastml(rows):
    from fastml import NearestNeighbors

    return _estimator(NearestNeighbors(), rows)


def scikit_learn(rows):
    from sklearn.neighbors import NearestNeighbors

    # With few columns it uses a tree, and only then does n_jobs help.
    return _estimator(NearestNeighbors(n_jobs=-1), rows)


def intelex(rows):
    from sklearnex.neighbors import NearestNeighbors

    return _estimator(NearestNeighbors(), rows)


def faiss(rows):
    from faiss import IndexFlatL2

    index = IndexFlatL2(rows.shape[1])
    index.add(rows)
    return lambda queries, k: index.search(queries, k)[1]


LIBRARIES = {"fastml": fastml, "scikit-learn": scikit_learn, "FAISS": faiss, "intelex": intelex}
MODULES = {
    "fastml": "fastml",
    "scikit-learn": "sklearn",
    "FAISS": "faiss",
    "intelex": "sklearnex",
    "LightGBM": "lightgbm",
    "XGBoost": "xgboost",
}


def environment_for(library):
    """Variables to set, or with None to unset, in the library's process."""
    variables = {"OPENBLAS_CORETYPE": None, "OPENBLAS_L2_SIZE": None}
    # FAISS's own OpenBLAS does not recognise recent AMD CPUs, and would run its slow kernels.
    is_linux = platform.system() == "Linux"
    if library == "FAISS" and is_linux and "avx512vl" in Path("/proc/cpuinfo").read_text():
        variables["OPENBLAS_CORETYPE"] = "SkylakeX"
    return variables
