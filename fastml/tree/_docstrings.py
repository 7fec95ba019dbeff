"""The numpydoc entries that the tree estimators share."""

from fastml._base.estimator.docstrings import COMMON_ENTRIES, with_entries

_TREE_ATTRIBUTES = """
        tree_ : Tree
            The nodes, as flat arrays.
        feature_importances_ : ndarray of shape (n_features_in_,)
            Each column's share of the decrease in impurity."""

documented = with_entries(
    COMMON_ENTRIES
    | {
        "tree_attributes": _TREE_ATTRIBUTES
        + COMMON_ENTRIES["target_attributes"]
        + COMMON_ENTRIES["column_attributes"],
        "class_attributes": """
            classes_ : ndarray of shape (n_classes_,)
                The sorted labels.
            n_classes_ : int
                The number of classes.""",
        "cart_attributes": """
            ccp_alpha_ : float
                The alpha that the tree was pruned with.
            max_features_ : int
                The number of columns that `max_features` came to.""",
        "splitter": """
            splitter : "best", default="best"
                Accepted as in scikit-learn. "random" is refused.""",
        "max_depth": """
            max_depth : int, optional
                The greatest depth of the tree. By default there is no limit.""",
        "cart_limits": """
            min_samples_split : int or float, default=2
                The fewest rows in a node that may be split. A float is a share of all the rows.
            min_samples_leaf : int or float, default=1
                The fewest rows in a leaf. A float is a share of all the rows.
            min_weight_fraction_leaf : float, default=0.0
                The least share of the total weight in a leaf.
            max_features : int, float or {"sqrt", "log2"}, optional
                The number of columns drawn at random for each split. A float is a share of the
                columns. By default all are tried.
            random_state : int, RandomState or Generator, optional
                Draws the columns for `max_features`, and the folds for `ccp_alpha="cv"`. None means
                0, so a tree is the same every time.
            max_leaf_nodes : int, optional
                Grow the best splits first, up to this many leaves.
            min_impurity_decrease : float, default=0.0
                The least decrease in impurity, times the node's share, that a split needs.""",
        "class_weight": """
            class_weight : "balanced" or dict, optional
                Multiplies the weight of each class's rows. "balanced" gives the classes equal total
                weight.""",
        "ccp_alpha": """
            ccp_alpha : float or "cv", default=0.0
                The cost of a leaf in cost-complexity pruning. "cv" chooses it by five-fold
                cross-validation.""",
        "monotonic_cst": """
            monotonic_cst : None
                Accepted as in scikit-learn. Any constraint is refused.""",
        "categorical_features": """
            categorical_features : column names or numbers, or a mask, optional
                Columns to treat as categories, besides those of text or a categorical type.""",
        "y": """
            y : array-like of shape (n_samples,)
                Each row's label or target.""",
        "predicted_labels": """
            labels : ndarray of shape (n_samples,)
                The heaviest class in each row's leaf.""",
        "probabilities": """
            probabilities : ndarray of shape (n_samples, n_classes_)
                The classes' shares in each row's leaf, ordered as `classes_`.""",
    }
)
