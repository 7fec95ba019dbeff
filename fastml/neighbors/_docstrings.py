"""The numpydoc entries that the neighbour estimators share."""

from fastml._base.estimator.docstrings import COMMON_ENTRIES, with_entries

_SEARCH_PARAMETERS = """
        metric : str or callable, default="minkowski"
            "euclidean" ("l2"), "sqeuclidean", "manhattan" ("l1"), "chebyshev", "minkowski",
            "seuclidean", "mahalanobis", "cosine", "correlation", "inner_product" (the distance is
            minus the product), "hamming" (the share of columns that differ), "jaccard", "haversine"
            (latitude and longitude in radians), "nan_euclidean" or "gower" (numbers, categories and
            missing cells). "precomputed" takes distances in place of rows. SciPy's other metrics,
            and a function of two rows, measure every pair and are slow.
        p : float, default=2
            The power of "minkowski": 1 is Manhattan, 2 Euclidean and infinity Chebyshev.
        metric_params : dict, optional
            "w", a weight for each column, for "minkowski". "categorical_features", the names or
            numbers of columns that hold codes, for "gower". "V", the variances, for "seuclidean".
            "V", the covariance, or its inverse "VI", for "mahalanobis". Keywords for a callable.
        algorithm : {"auto", "brute", "kd_tree", "ball_tree", "faiss"} or FaissIndex, default="auto"
            All the names give the same exact results, and "auto" (or "ball_tree") picks a scan or a
            kd-tree by the data. Only a `FaissIndex` can be approximate.
        leaf_size : int, default=30
            Accepted as in scikit-learn, and unused.
        scale : {"minmax", "standard"}, optional
            Divide each column by its range or standard deviation among the fitted rows. A constant
            column then adds nothing to a distance."""

_SEARCH_ATTRIBUTES = """
        n_samples_fit_ : int
            The number of fitted rows, with any that have no weight or were removed.
        algorithm_ : str
            What searches the rows: "brute", "kd_tree" or "faiss".
        effective_metric_ : str or callable
            The metric's name, with aliases and Minkowski's special cases resolved.
        effective_metric_params_ : dict
            `metric_params`, with `p` if the metric is "minkowski".
        nbytes_ : int
            The memory that the fitted rows take."""

documented = with_entries(
    COMMON_ENTRIES
    | {
        "search_parameters": _SEARCH_PARAMETERS + COMMON_ENTRIES["n_jobs"],
        "search_attributes": _SEARCH_ATTRIBUTES + COMMON_ENTRIES["column_attributes"],
        "n_neighbors": """
            n_neighbors : int, default=5
                The number of neighbours, k.""",
        "max_neighbors": """
            max_neighbors : int, default=30
                Every k up to this is tried, as far as there are rows.""",
        "radius": """
            radius : float, default=1.0
                The greatest distance of a neighbour.""",
        "weights": """
            weights : {"uniform", "distance"} or callable, default="uniform"
                "distance" weighs a vote by 1 / distance, and exact matches take the whole vote. A
                callable maps the distances to weights: a matrix for k neighbours, or an array of
                arrays for a radius.""",
        "tie_break": """
            tie_break : {"first_class", "nearest"}, default="first_class"
                Which of several classes with equal votes wins: the first in `classes_`, as in
                scikit-learn, or the one with the nearest member.""",
        "class_weight": """
            class_weight : "balanced", dict or list of dicts, optional
                Multiplies the votes of each class. "balanced" gives the classes equal total weight.
                A list has a dict for each output.""",
        "classes_": """
            classes_ : ndarray of shape (n_classes,), or a list of them for several outputs
                The sorted labels.
            outputs_2d_ : bool
                Whether y had several columns.""",
        "n_neighbors_": """
            n_neighbors_ : int
                The least k with the best score. Rows added by `partial_fit` do not change it.""",
        "queries": """
            X : array-like, frame or sparse matrix of shape (n_queries, n_features), or None
                The queries. With None, each fitted row is one, and is not its own neighbour.""",
        "query_k": """
            n_neighbors : int, optional
                The number of neighbours. By default, the estimator's.""",
        "query_radius": """
            radius : float or array-like of shape (n_queries,), optional
                The greatest distance, which is included. By default, the estimator's.""",
        "among": """
            among : array-like of ints, or boolean mask of shape (n_samples_fit_,), optional
                The only fitted rows that may be found. The search is then always exact.""",
        "unused_y": """
            y : None
                Accepted as in scikit-learn, and unused.""",
        "return_distance": """
            return_distance : bool, default=True
                Whether to return the distances too.""",
        "sort_results": """
            sort_results : bool, default=False
                Accepted as in scikit-learn. Results are always sorted.""",
        "mode": """
            mode : {"connectivity", "distance"}, default="connectivity"
                Whether an entry is 1, or the distance.""",
        "graph": """
            scipy.sparse.csr_matrix of shape (n_queries, n_samples_fit)
                A row for each query, with an entry for each of its neighbours.""",
        "vote_weight": """
            sample_weight : array-like of shape (n_samples,), optional
                Multiplies each row's vote. Rows of weight zero are never neighbours.""",
        "labels": """
            y : array-like of shape (n_samples,) or (n_samples, n_outputs)
                Each row's label.""",
        "targets": """
            y : array-like of shape (n_samples,) or (n_samples, n_outputs)
                Each row's target.""",
        "predicted_labels": """
            labels : ndarray of shape (n_queries,) or (n_queries, n_outputs)
                The class with the most votes for each query.""",
        "probabilities": """
            probabilities : ndarray of shape (n_queries, n_classes)
                Each class's share of the votes, ordered as `classes_`. For several outputs, a list
                of such arrays.""",
    }
)
