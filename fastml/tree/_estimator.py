"""What all tree estimators share: fitting, walking and reduced-error pruning."""

from abc import abstractmethod
from collections.abc import Iterator
from types import ModuleType
from typing import Any, Self

import numpy as np

from fastml._base.errors import warn_of_column_vector
from fastml._base.estimator.parameters import check_count
from fastml._base.estimator.predictors import Predictor
from fastml._base.extras import import_extra
from fastml._base.persistence.fields import State, require
from fastml._base.runtime import map_on_threads, thread_count
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml._kernels.native import BadValueError
from fastml.tree import _kernels, _saving
from fastml.tree._features import Levels
from fastml.tree._schema import TreeSchema
from fastml.tree._structure import BLEND, Tree
from fastml.tree._training import Examples, GrowthOptions

# Rows whose every visit is listed are taken in batches of about this many visits at most.
_VISITS_AT_ONCE = 2**22
_ROWS_A_THREAD = 12_000


class TreeEstimator(Predictor):
    _kernels: ModuleType = _kernels
    _takes_many_outputs = False
    _always_reaches_a_leaf = False

    _schema: TreeSchema
    categorical_features: Any
    n_jobs: int | None
    tree_: Tree
    n_outputs_: int

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Grow the tree. X may hold numbers, text, categories, dates and missing cells."""
        # Learning happens on a copy, so that a failure leaves the last fit whole.
        fresh = type(self)(**self.get_params())
        fresh._schema, cells = TreeSchema.learn(X, self._categorical_features())
        examples = Examples(cells, *fresh._learn_targets(y, sample_weight, len(cells)))
        if len(y.shape if hasattr(y, "shape") else np.asarray(y).shape) == 2:
            warn_of_column_vector()
        if examples.weights is not None and not examples.weights.all():
            examples = examples.take(examples.weights > 0)
        try:
            tree = fresh._learn(examples)
        except BadValueError:
            fresh._schema.check_values(cells)
            raise
        fresh._adopt(tree)
        fresh._finish_fit(examples)
        fresh._remember_target(y)
        vars(self).update(vars(fresh))
        return self

    def prune(self, X_valid: Data, y_valid: Data) -> Self:
        """Cut back every subtree that does no better than a leaf on these held-out rows."""
        cells = self._encode(X_valid)
        examples = Examples(cells, self._encode_targets(y_valid, len(cells)), None)
        self._adopt(self._reduce_error(self.tree_, examples))
        return self

    def apply(self, X: Data) -> RowNumbers:
        """The node where each row ends: a leaf, unless ID3 or C4.5 has no one branch for it."""
        return self._descend(self._encode(X))

    def decision_path(self, X: Data, check_input: bool = True) -> Any:
        """A SciPy sparse matrix that marks the nodes which each row passes."""
        cells, sparse = self._encode(X), import_extra("scipy.sparse", "scipy")
        ends, shape = self._descend(cells), (len(cells), self.tree_.node_count)
        if self._blended_rows(ends).size:
            rows, nodes, _, _ = self._walker().visits(cells)
            return sparse.csr_matrix((np.ones(len(rows), int), (rows, nodes)), shape)
        nodes, starts = self.tree_.paths_to(ends)
        return sparse.csr_matrix((np.ones(len(nodes), int), nodes, starts), shape)

    def get_depth(self) -> int:
        """The most tests that any row meets."""
        self._check_fitted()
        return int(self.tree_.depth[-1])

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        self._check_fitted()
        return int(self.tree_.is_leaf.sum())

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the decrease in impurity."""
        self._check_fitted()
        tree, risk = self.tree_, self.tree_.risk
        decrease = risk - np.bincount(tree.parent[1:], risk[1:], tree.node_count)
        inner = ~tree.is_leaf
        sums = np.bincount(tree.feature[inner], decrease[inner].clip(0), self._schema.width)
        shares: Floats = sums / (sums.sum() or 1.0)
        return shares

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_transient": {}} if "_transient" in vars(self) else vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @abstractmethod
    def _learn_targets(
        self, y: Data, sample_weight: Data, rows: int
    ) -> tuple[Array, Floats | None]:
        """The encoded y, and each row's weight."""

    @abstractmethod
    def _encode_targets(self, y: Data, rows: int) -> Array: ...

    @abstractmethod
    def _learn(self, examples: Examples) -> Tree: ...

    @abstractmethod
    def _node_answers(self, tree: Tree) -> Array:
        """What each node predicts, encoded as y is."""

    @abstractmethod
    def _losses(self, answers: Array, y: Array) -> Array: ...

    def _state(self) -> State:
        features = [_saving.feature_state(each) for each in self._schema.features]
        schema = self._schema.state() | {"features": features}
        return super()._state() | {"schema": schema, "tree": _saving.tree_state(self.tree_)}

    def _restore(self, state: State) -> None:
        super()._restore(state)
        schema = TreeSchema(*TreeSchema._restored_shape(state["schema"]))
        schema.features = [_saving.restored_feature(each) for each in state["schema"]["features"]]
        require(len(schema.features) == schema.width, "columns")
        self._schema = schema
        self._adopt(
            _saving.restored_tree(state["tree"], schema, len(getattr(self, "classes_", ())))
        )

    def _check_one_output(self, outputs: int) -> None:
        if outputs != 1:
            raise ValueError(f"y has {outputs} columns, but multi-output trees are not supported")

    def _categorical_features(self) -> Any:
        return self.categorical_features

    def _grow(self, examples: Examples, options: GrowthOptions) -> Tree:
        n_classes = len(getattr(self, "classes_", ()))
        labels, targets = (examples.y, None) if n_classes else (None, examples.y)
        data = examples.cells, self._schema.n_categories(), labels, n_classes, targets
        threads = thread_count(self.n_jobs)
        arrays = self._kernels.grow_tree(*data, examples.weights, options, threads)
        return Tree(**arrays, is_regression=not n_classes)

    def _adopt(self, tree: Tree) -> None:
        self.tree_, self.n_outputs_ = tree, 1
        self._cache().pop("walker", None)

    def _finish_fit(self, examples: Examples) -> None:
        self._forget_levels_unused_by(self.tree_)

    def _forget_levels_unused_by(self, *trees: Tree) -> None:
        for j, feature in enumerate(self._schema.features):
            if isinstance(feature, Levels):
                feature.keep_only(np.concatenate([t.threshold[t.feature == j] for t in trees]))

    def _cache(self) -> dict[str, Any]:
        """What is never pickled."""
        cache: dict[str, Any] = vars(self).setdefault("_transient", {})
        return cache

    def _walker(self) -> Any:
        cache = self._cache()
        if "walker" not in cache:
            cache["walker"] = self._kernels.Walker(self.tree_)
        return cache["walker"]

    def _encode(self, X: Data) -> Array:
        self._check_fitted()
        return self._schema.encode(X, type(self).__name__)

    def _descend(self, cells: Array) -> RowNumbers:
        descend = self._walker().descend
        if len(cells) < 2 * _ROWS_A_THREAD:
            ends: RowNumbers = descend(cells)
            return ends
        parts = np.array_split(cells, len(cells) // _ROWS_A_THREAD)
        return np.concatenate(map_on_threads(descend, parts, self.n_jobs))

    def _blended_rows(self, ends: RowNumbers) -> Array:
        if self.tree_.missing_branch[0] != BLEND:
            return ends[:0]
        return np.flatnonzero(self.tree_.n_children[ends])

    def _visits(self, tree: Tree, walker: Any, cells: Array) -> Iterator[tuple[Array, ...]]:
        may_spread = cells.dtype.kind == "f" and np.isnan(cells).any()
        step = max(1, _VISITS_AT_ONCE // (tree.node_count if may_spread else tree.depth[-1] + 1))
        for first in range(0, len(cells), step):
            rows, *rest = walker.visits(cells[first : first + step])
            yield rows + first, *rest

    def _node_losses(self, tree: Tree, examples: Examples) -> tuple[Floats, Floats]:
        """Each node's loss as a leaf, and its loss on the rows that end there."""
        as_leaf, own = np.zeros((2, tree.node_count))
        weights, walker = examples.weights_or_ones(), self._kernels.Walker(tree)
        answers = self._node_answers(tree)
        for rows, nodes, shares, are_ends in self._visits(tree, walker, examples.cells):
            losses = self._losses(answers[nodes], examples.y[rows]) * shares * weights[rows]
            as_leaf += np.bincount(nodes, losses, tree.node_count)
            own += np.bincount(nodes, losses * are_ends, tree.node_count)
        return as_leaf, own

    def _reduce_error(self, tree: Tree, examples: Examples) -> Tree:
        as_leaf, own = self._node_losses(tree, examples)
        slack = 1e-12 * as_leaf[0]
        below = self._kernels.least_losses(tree.parent, as_leaf, own, slack)
        return tree.cut(as_leaf <= below + slack)


def check_limit(name: str, value: Any, least: int = 1) -> int | None:
    return None if value is None else min(check_count(name, value, least), 2**62)
