"""Each library's exact search at its best settings.

`library(rows, workload)` fits, and returns a function from queries to the rows found for each.
"""

import platform
from pathlib import Path

import numpy as np


def _estimator(model, rows, workload):
    model.set_params(metric=workload.metric).fit(rows)
    if workload.radius:
        return lambda queries: model.radius_neighbors(queries, workload.radius)[1]
    return lambda queries: model.kneighbors(queries, workload.k)[1]


def fastml(rows, workload):
    from fastml import NearestNeighbors

    return _estimator(NearestNeighbors(algorithm=workload.algorithm), rows, workload)


def scikit_learn(rows, workload):
    from sklearn.neighbors import NearestNeighbors

    return _estimator(NearestNeighbors(n_jobs=-1), rows, workload)


def intelex(rows, workload):
    from sklearnex.neighbors import NearestNeighbors

    return _estimator(NearestNeighbors(), rows, workload)


def faiss(rows, workload):
    import faiss

    def prepared(matrix):
        if workload.metric == "cosine":
            matrix = matrix.copy()
            faiss.normalize_L2(matrix)
        return np.packbits(matrix, axis=1) if workload.metric == "hamming" else matrix

    if workload.metric == "hamming":
        index = faiss.IndexBinaryFlat(rows.shape[1])
    else:
        name = {"euclidean": "L2", "manhattan": "L1", "chebyshev": "Linf"}
        metric = getattr(faiss, f"METRIC_{name.get(workload.metric, 'INNER_PRODUCT')}")
        index = faiss.IndexFlat(rows.shape[1], metric)
    index.add(prepared(rows))

    def within(queries):
        starts, _, found = index.range_search(queries, workload.radius**2)
        return np.split(found, starts[1:-1].astype(int))

    return (
        within
        if workload.radius
        else lambda queries: index.search(prepared(queries), workload.k)[1]
    )


def pykdtree(rows, workload):
    from pykdtree.kdtree import KDTree

    tree = KDTree(rows)
    return lambda queries: tree.query(queries, workload.k)[1]


def ckdtree(rows, workload):
    from scipy.spatial import cKDTree

    tree = cKDTree(rows, balanced_tree=False)
    return lambda queries: tree.query(queries, workload.k, workers=-1)[1]


LIBRARIES = {
    "fastml": fastml,
    "scikit-learn": scikit_learn,
    "FAISS": faiss,
    "intelex": intelex,
    "pykdtree": pykdtree,
    "cKDTree": ckdtree,
}
MODULES = {
    "fastml": "fastml",
    "scikit-learn": "sklearn",
    "FAISS": "faiss",
    "intelex": "sklearnex",
    "pykdtree": "pykdtree",
    "LightGBM": "lightgbm",
    "XGBoost": "xgboost",
    "gensim": "gensim",
    "UDPipe": "ufal",
    "LTP": "ltp_extension",
    "sparse-dot-topn": "sparse_dot_topn",
}


def environment_for(library):
    """Variables to set, or with None to unset, in the library's process."""
    variables = {"OPENBLAS_CORETYPE": None, "OPENBLAS_L2_SIZE": None}
    # FAISS's own OpenBLAS does not recognise recent AMD CPUs, and would run its slow kernels.
    is_linux = platform.system() == "Linux"
    if library.startswith("FAISS") and is_linux and "avx512vl" in Path("/proc/cpuinfo").read_text():
        variables["OPENBLAS_CORETYPE"] = "SkylakeX"
    return variables
