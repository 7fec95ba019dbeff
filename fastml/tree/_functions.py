"""scikit-learn's functions that show a tree. They hand it a copy, so their output is its own."""

from typing import Any

from fastml._base.estimator.docstrings import with_entries
from fastml._base.extras import import_extra
from fastml.tree._estimator import TreeEstimator
from fastml.tree._sklearn import tree_to_sklearn

_documented = with_entries(
    {
        "decision_tree": """
            decision_tree : a fitted tree
                A CART tree on columns of numbers, or one of scikit-learn's. The methods `plot`,
                `export_text` and `export_graphviz` show any other.""",
        "options": """
            **options
                Those of scikit-learn's function, such as `feature_names` and `max_depth`.""",
    }
)


@_documented
def plot_tree(decision_tree: Any, **options: Any) -> list[Any]:
    """Draw a tree as `sklearn.tree.plot_tree` does.

    Parameters
    ----------
    {decision_tree}
    {options}

    Returns
    -------
    list of matplotlib.text.Annotation
        The boxes of the nodes.
    """
    return list(_call("plot_tree", decision_tree, **options))


@_documented
def export_text(decision_tree: Any, **options: Any) -> str:
    """Write a tree as `sklearn.tree.export_text` does.

    Parameters
    ----------
    {decision_tree}
    {options}

    Returns
    -------
    str
        A line for each branch and leaf.
    """
    return str(_call("export_text", decision_tree, **options))


@_documented
def export_graphviz(decision_tree: Any, out_file: Any = None, **options: Any) -> str | None:
    """Write a tree as `sklearn.tree.export_graphviz` does.

    Parameters
    ----------
    {decision_tree}
    out_file : str or file, optional
        Where to write.
    {options}

    Returns
    -------
    str or None
        A graph in the DOT language, unless `out_file` is given.
    """
    text: str | None = _call("export_graphviz", decision_tree, out_file=out_file, **options)
    return text


def _call(name: str, tree: Any, **options: Any) -> Any:
    if isinstance(tree, TreeEstimator):
        tree = tree_to_sklearn(tree, predicts=False)
    # Where the name is defined, since a program may have put these functions in `sklearn.tree`.
    return getattr(import_extra("sklearn.tree._export", "sklearn"), name)(tree, **options)
