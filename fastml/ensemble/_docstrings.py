"""The numpydoc entries that the forests share."""

from inspect import cleandoc

from fastml._base.estimator.docstrings import with_entries
from fastml.tree._docstrings import TREE_ENTRIES


def _joined(*entries: str) -> str:
    """Each is the name of a tree's entry, or the text of a new one."""
    return "\n" + "\n".join(cleandoc(TREE_ENTRIES.get(each, each)) for each in entries)


def _bootstrap(default: bool) -> str:
    return f"""
        bootstrap : bool, default={default}
            Whether each tree draws its rows with replacement. Otherwise it gets them all."""


documented = with_entries(
    TREE_ENTRIES
    | {
        "n_estimators": """
            n_estimators : int, default=100
                The number of trees.""",
        "with_bootstrap": _bootstrap(True),
        "without_bootstrap": _bootstrap(False),
        "fitting": _joined(
            """
            oob_score : bool or callable, default=False
                Score the forest on the rows that each tree did not draw: by accuracy or R², or by
                a function of y and the predictions.""",
            "n_jobs",
            "random_state",
            """
            verbose : int, default=0
                Any other number shows a progress bar, unless `fit` is given `progress`.
            warm_start : bool, default=False
                Keep the trees of the last fit, and add more up to `n_estimators`.""",
        ),
        "class_weight": """
            class_weight : {"balanced", "balanced_subsample"}, dict or list of dicts, optional
                Multiplies the weight of each class's rows. "balanced" gives the classes equal total
                weight, and "balanced_subsample" does so in each tree's draw.""",
        "last_parameters": _joined(
            "ccp_alpha",
            """
            max_samples : int or float, optional
                The number of rows that each tree draws; by default, as many as X has. A float is a
                share of the total weight.""",
            "monotonic_cst",
            """
            max_bins : int or None, default=256
                A numeric column of more values is cut, once, into this many bins of about equal
                size. None keeps every value, and is slower.""",
            "categorical_features",
            "category_penalty",
        ),
        "oob_decision_function": """
            oob_decision_function_ : ndarray of shape (n_samples, n_classes_)
                With `oob_score`, each training row's probabilities by the trees that did not draw
                it. Several outputs lie along a third axis.""",
        "oob_prediction": """
            oob_prediction_ : ndarray of shape (n_samples,) or (n_samples, n_outputs_)
                With `oob_score`, each training row's prediction by the trees that did not draw
                it.""",
        "forest_attributes": _joined(
            """
            estimator_ : estimator
                An unfitted tree with the forest's parameters.
            estimators_ : list of estimators
                The trees. They take about three times the forest's memory once they are asked for.
            estimators_samples_ : list of ndarrays
                With `bootstrap`, the rows that each tree drew.
            feature_importances_ : ndarray of shape (n_features_in_,)
                Each column's share of the decrease in impurity, averaged over the trees.
            oob_score_ : float
                With `oob_score`, the out-of-bag score.""",
            "target_attributes",
            "column_attributes",
        ),
    }
)
