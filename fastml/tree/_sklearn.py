"""CART trees and forests as scikit-learn's own, which is all that many tools can read."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastml._base.extras import import_extra
from fastml._base.input.encoders import Categorical, Numeric
from fastml._base.input.schema import Schema
from fastml._errors import Col, InputError
from fastml.tree._model import TreeModel, tests_of
from fastml.tree._structure import Tree

# A column whose thresholds all lie within so many steps of float32 varies too finely for it.
_MIN_FLOAT32_STEPS = 16


def tree_to_sklearn(estimator: Any, predicts: bool = True) -> Any:
    """A tree that will only be shown need not suit float32."""
    model: TreeModel = estimator._snapshot()
    if not model.is_cart:
        raise InputError(
            f"scikit-learn has no {type(estimator).__name__}, whose nodes may have many branches "
            "and blend them: use the tree's own plot(), export_text() or export_graphviz()"
        )
    _check_columns(model.schema)
    if predicts:
        _check_float32(model.schema, [model.tree])
    return _converted_tree(estimator, model, predicts)


def forest_to_sklearn(forest: Any, trees: Sequence[Any]) -> Any:
    models: list[TreeModel] = [each._snapshot() for each in trees]
    _check_columns(models[0].schema)
    _check_float32(models[0].schema, [each.tree for each in models])
    converted = _twin("sklearn.ensemble._forest", forest, models[0])
    converted.estimators_ = list(map(_converted_tree, trees, models, strict=True))
    converted.estimator_ = converted.estimator
    for tree in converted.estimators_:
        # The trees of scikit-learn's forests are given bare arrays, and predict classes' numbers.
        vars(tree).pop("feature_names_in_", None)
        if numbers := [np.arange(len(each), dtype=float) for each in models[0].classes_by_output]:
            tree.classes_ = numbers if numbers[1:] else numbers[0]
    return converted


def _twin(module: str, estimator: Any, model: TreeModel) -> Any:
    """scikit-learn's estimator of that name, with all but its nodes.

    `module` defines it, since a program may have put fastml's classes in the public one.
    """
    kind = getattr(import_extra(module, "sklearn"), estimator._saved_kind())
    known = kind().get_params().keys() - {"categorical_features"}
    given = {name: value for name, value in estimator.get_params().items() if name in known}
    if isinstance(given["ccp_alpha"], str):
        given["ccp_alpha"] = model.ccp_alpha
    if not isinstance(seed := given["random_state"], np.random.RandomState | None):
        given["random_state"] = None if isinstance(seed, np.random.Generator) else seed % 2**32
    twin = kind(**given)
    for name in ("n_features_in_", "feature_names_in_", "n_outputs_", "classes_", "n_classes_"):
        if hasattr(estimator, name):
            setattr(twin, name, getattr(estimator, name))
    twin.is_categorical_ = twin._preprocessor = twin._categorical_encoder = None
    return twin


def _converted_tree(estimator: Any, model: TreeModel, predicts: bool = True) -> Any:
    converted, tree = _twin("sklearn.tree._classes", estimator, model), model.public_tree
    private = import_extra("sklearn.tree._tree", "sklearn")
    # Rounded as the input will be, a threshold keeps a value that equals it on its left.
    thresholds = tree.threshold.astype(np.float32) if predicts else tree.threshold
    nodes = np.zeros(tree.node_count, private.NODE_DTYPE)
    nodes["left_child"], nodes["right_child"] = tree.children_left, tree.children_right
    nodes["feature"], nodes["threshold"] = tree.feature, thresholds
    for name in ("impurity", "n_node_samples", "weighted_n_node_samples", "missing_go_to_left"):
        nodes[name] = getattr(tree, name)
    nodes["split_kind"] = tree.split_kind
    no_categories = np.full(tree.n_features, -1, np.intp)
    shape = tree.n_features, tree.n_classes.astype(np.intp), tree.n_outputs, no_categories
    converted.tree_, converted.max_features_ = private.Tree(*shape), estimator.max_features_
    sizes = {"max_depth": tree.max_depth, "node_count": tree.node_count}
    converted.tree_.__setstate__(sizes | {"nodes": nodes, "values": tree.value})
    return converted


def _check_columns(schema: Schema) -> None:
    if all(isinstance(each, Numeric) for each in schema.distinct_encoders):
        return
    for label, encoder in zip(schema.labels, schema.encoders, strict=True):
        if not isinstance(encoder, Numeric):
            kind = "categories" if isinstance(encoder, Categorical) else "times or huge integers"
            raise InputError(
                *(
                    Col(label),
                    f" holds {kind}, which cannot be converted for scikit-learn: encode ",
                ),
                "it as numbers before fit, or use the tree's own plot() or export_text()",
            )


def _check_float32(schema: Schema, trees: Sequence[Tree]) -> None:
    if all(schema.source_types or [""]):  # it was fitted on narrow floats
        return
    columns, thresholds = map(np.concatenate, zip(*map(tests_of, trees), strict=True))
    columns, thresholds = columns[np.isfinite(thresholds)], thresholds[np.isfinite(thresholds)]
    lows, highs = np.full(schema.width, np.inf), np.full(schema.width, -np.inf)
    np.minimum.at(lows, columns, thresholds)
    np.maximum.at(highs, columns, thresholds)
    sizes, spans, limits = np.maximum(-lows, highs), highs - lows, np.finfo(np.float32)
    # One threshold tells nothing of the column's steps, unless even whole numbers round there.
    is_telling = (spans > 0) | (sizes > 2**24)
    is_too_fine = is_telling & (spans < _MIN_FLOAT32_STEPS * limits.eps * sizes)
    for j in np.flatnonzero(is_too_fine | (sizes > limits.max))[:1]:
        raise InputError(
            *(Col(schema.labels[j]), f" is cut at {float(highs[j])!r}, where scikit-learn's "),
            "float32 may be too coarse: centre or scale the column, or fit on float32",
        )
