"""The numpydoc entries that the tree estimators share."""

from fastml._base.estimator.docstrings import COMMON_ENTRIES, with_entries

_TREE_ATTRIBUTES = """
        tree_ : Tree
            The nodes, as flat arrays.
        feature_importances_ : ndarray of shape (n_features_in_,)
            Each column's share of the decrease in impurity.
        is_categorical_ : ndarray of shape (n_features_in_,) or None
            Whether each column holds categories, or None if none does."""


def _max_features(default: str) -> str:
    return f"""
        max_features : int, float, {{"sqrt", "log2"}} or None, default={default}
            The number of columns drawn at random for each split, among those that vary in the node.
            A float is a share of the columns, and None is all of them."""


TREE_ENTRIES = COMMON_ENTRIES | {
    "tree_attributes": _TREE_ATTRIBUTES
    + COMMON_ENTRIES["target_attributes"]
    + COMMON_ENTRIES["column_attributes"],
    "check_input": """
        check_input : bool, default=True
            Accepted as in scikit-learn. Input is always checked.""",
    "class_attributes": """
        classes_ : ndarray of shape (n_classes_,), or a list of them
            The sorted labels; for several outputs, each one's.
        n_classes_ : int or ndarray
            The number of classes; for several outputs, each one's.""",
    "cart_attributes": """
        ccp_alpha_ : float
            The alpha that the tree was pruned with.
        max_features_ : int
            The number of columns that `max_features` came to.""",
    "class_criterion": """
        criterion : {"gini", "entropy", "log_loss"}, default="gini"
            The impurity that splits reduce. "log_loss" is another name for "entropy".""",
    "value_criterion": """
        criterion : str, default="squared_error"
            The loss that splits reduce: "squared_error", "absolute_error" or "poisson".
            "friedman_mse" chooses the same splits as "squared_error".""",
    "splitter": """
        splitter : {"best", "random"}, default="best"
            Whether each column offers its best split, or one at random.""",
    "max_depth": """
        max_depth : int, optional
            The greatest depth of a tree. By default there is no limit.""",
    "leaf_limits": """
        min_samples_split : int or float, default=2
            The fewest rows in a node that may be split. A float is a share of all the rows.
        min_samples_leaf : int or float, default=1
            The fewest rows in a leaf. A float is a share of all the rows.
        min_weight_fraction_leaf : float, default=0.0
            The least share of the total weight in a leaf.""",
    "max_features": _max_features("None"),
    "max_features_sqrt": _max_features('"sqrt"'),
    "max_features_all": _max_features("1.0"),
    "random_state": """
        random_state : int, RandomState or Generator, optional
            Seeds all that is drawn at random. None means 0, so a model is the same every time.""",
    "growth_limits": """
        max_leaf_nodes : int, optional
            Grow the best splits first, up to this many leaves.
        min_impurity_decrease : float, default=0.0
            The least decrease in impurity, times the node's share, that a split needs.""",
    "class_weight": """
        class_weight : "balanced", dict or list of dicts, optional
            Multiplies the weight of each class's rows. "balanced" is the inverse of each class's
            number of rows. A list has a dict for each output.""",
    "ccp_alpha": """
        ccp_alpha : float or "cv", default=0.0
            The cost of a leaf in cost-complexity pruning. "cv" chooses it by five-fold
            cross-validation, of the Brier score for classes.""",
    "monotonic_cst": """
        monotonic_cst : array-like of shape (n_features,) or dict, optional
            For each column, 1 if the prediction may only rise with it, -1 if it may only fall, or
            0. A dict names the columns. For two classes, it holds for the second's probability.""",
    "categorical_features": """
        categorical_features : column names or numbers, or a mask, optional
            Columns to treat as categories, besides those of text or a categorical type.""",
    "category_penalty": """
        category_penalty : float, default=1.0
            The best split of a column's categories must gain more than this many times what chance
            gives that many categories. 0 lets a column of noise take over a tree.""",
    "X_table": """
        X : array-like or frame of shape (n_samples, n_features)
            The training rows. They may hold numbers, text, categories, dates and missing cells.""",
    "y": """
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Each row's label or target. ID3 and C4.5 take one output.""",
    "predicted_labels": """
        labels : ndarray of shape (n_samples,) or (n_samples, n_outputs_)
            The class with the greatest probability.""",
    "probabilities": """
        probabilities : ndarray of shape (n_samples, n_classes_), or a list of them
            The classes' shares in each row's leaf, ordered as `classes_`. A forest gives the mean
            over its trees.""",
}
documented = with_entries(TREE_ENTRIES)
