"""The public face that all tree estimators share. `TreeModel` does the work."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any, Self

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.estimator.predictors import Predictor
from fastml._base.input.alignment import aligned
from fastml._base.input.columns import Column
from fastml._base.input.encoders import Encoder
from fastml._base.input.schema import Schema
from fastml._base.persistence.fields import State
from fastml._base.runtime import thread_count
from fastml._base.types import Data, Flags, Floats, RowNumbers
from fastml.tree import _exports, _kernels, _saving
from fastml.tree._captions import captioned
from fastml.tree._columns import for_midpoints, trimmed
from fastml.tree._docstrings import documented
from fastml.tree._html import to_html
from fastml.tree._model import TreeModel, tests_of
from fastml.tree._plot import plot
from fastml.tree._rules import RuleSet
from fastml.tree._sklearn import tree_to_sklearn
from fastml.tree._sql.dialects import DialectName
from fastml.tree._sql.statement import to_sql
from fastml.tree._structure import Tree
from fastml.tree._targets import Targets
from fastml.tree._training import Grower, TrainingSet


class TreeEstimator(Predictor[TreeModel]):
    # fastml.reference puts a NumPy twin in place of this.
    _kernels: ModuleType = _kernels
    _takes_many_outputs = False

    categorical_features: Any
    n_jobs: int | None

    @documented
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Grow the tree.

        Parameters
        ----------
        {X_table}
        {y}
        {sample_weight}

        Returns
        -------
        {self}
        """
        self._fitted = self._learn(X, y, sample_weight)
        return self

    @documented
    def prune(self, X_valid: Data, y_valid: Data) -> Self:
        """Cut back every subtree that does no better than a leaf on held-out rows.

        Parameters
        ----------
        X_valid : array-like or frame of shape (n_samples, n_features)
            Rows that the tree was not fitted on.
        y_valid : array-like of shape (n_samples,)
            Their labels or targets.

        Returns
        -------
        {self}
        """
        X_valid, y_valid = aligned(X_valid=X_valid, y_valid=y_valid)
        return self._update(lambda model: (model or self._snapshot()).pruned(X_valid, y_valid))

    @documented
    def apply(self, X: Data, check_input: bool = True) -> RowNumbers:
        """Find the node where each row ends.

        Parameters
        ----------
        {X}
        {check_input}

        Returns
        -------
        int64 ndarray of shape (n_samples,)
            A leaf, unless ID3 or C4.5 has no one branch for the row.
        """
        model = self._snapshot()
        return model.descend(model.encode(X), self.n_jobs)

    @documented
    def decision_path(self, X: Data, check_input: bool = True) -> Any:
        """Find the nodes that each row passes.

        Parameters
        ----------
        {X}
        {check_input}

        Returns
        -------
        scipy.sparse.csr_matrix of shape (n_samples, n_nodes)
            1 where a row passes a node.
        """
        model = self._snapshot()
        cells = model.encode(X)
        return model.paths(cells, model.descend(cells, self.n_jobs))

    @documented
    def explain(self, X: Data) -> list[list[str]]:
        """Say why each row gets its prediction.

        Parameters
        ----------
        {X}

        Returns
        -------
        list of lists of str
            For each row, the conditions that decided it.
        """
        model = self._snapshot()
        return model.reasons(model.descend(model.encode(X), self.n_jobs))

    def rules(
        self,
        simplify: bool = False,
        *,
        X: Data = None,
        y: Data = None,
        max_depth: int | None = None,
    ) -> RuleSet:
        """Turn the tree into rules.

        Parameters
        ----------
        simplify : bool, default=False
            Make a classifier's shorter, ordered list, by Quinlan's C4.5rules.
        X : array-like or frame of shape (n_samples, n_features), optional
            The rows to simplify on. By default, a sample of the training rows, which a saved model
            does not keep.
        y : array-like of shape (n_samples,), optional
            The labels of X.
        max_depth : int, optional
            Take the nodes of this depth for leaves.

        Returns
        -------
        RuleSet
            Unless simplified, it has a rule for each leaf.
        """
        model = self._snapshot()
        if simplify:
            return self._simplified_rules(model, X, y, max_depth)
        return model.cut_at(max_depth).rules()

    def export_text(self, max_depth: int | None = None, precision: int | None = None) -> str:
        """Write the tree as indented text.

        Parameters
        ----------
        max_depth : int, optional
            Show no deeper nodes. A leaf that stands for a subtree ends in "...".
        precision : int, optional
            Round numbers and shorten long sets of categories, as `plot` does. By default the text
            is exact.

        Returns
        -------
        str
            A line for each branch. A leaf shows its weight and, after a slash, its errors.
        """
        return _exports.to_text(self._snapshot().outline(max_depth, _checked_precision(precision)))

    def export_graphviz(self, max_depth: int | None = None) -> str:
        """Write the tree for Graphviz.

        Parameters
        ----------
        max_depth : int, optional
            Show no deeper nodes. A leaf that stands for a subtree ends in "...".

        Returns
        -------
        str
            A graph in the DOT language.
        """
        return _exports.to_dot(self._snapshot().outline(max_depth))

    def to_dict(self) -> dict[str, Any]:
        """Describe the tree in plain data.

        Returns
        -------
        dict
            "columns" and a flat list of "nodes", ready for `json.dumps`.
        """
        model = self._snapshot()
        return _exports.to_dict(model.tree, model.features, model.summaries())

    def to_sql(
        self,
        table: str | Sequence[str] | None = None,
        *,
        dialect: DialectName | None = None,
        proba: bool = False,
        float32: Sequence[str] | None = None,
    ) -> str:
        """Write the prediction in SQL.

        Parameters
        ----------
        table : str or sequence of str, optional
            A table to select from, such as "sales.orders". If a part of its name holds a dot, pass
            a list of the parts.
        dialect : {"postgresql", "duckdb", "sqlite", "mysql"}, optional
            By default, SQL that suits the first three alike. If the tree has none, an `InputError`
            asks for a dialect.
        proba : bool, default=False
            Give a column for the probability of each class, in place of the prediction.
        float32 : sequence of str, optional
            The columns whose cells were float32 when they were stored. Only SQLite needs this,
            since it stores every float as float64.

        Returns
        -------
        str
            An expression or, with `proba` or several outputs, a list of named ones. Given a table,
            a whole SELECT.
        """
        return to_sql(self._snapshot(), table, dialect, proba, float32)

    def to_sklearn(self) -> Any:
        """Copy a CART tree into scikit-learn's class of the same name, for tools such as SHAP.

        Returns
        -------
        a fitted scikit-learn tree
            Its nodes keep their numbers. Like any of its own, it rounds its input to float32.

        Raises
        ------
        InputError
            For ID3 and C4.5; a column of categories or times; or one too fine for float32.
        """
        return tree_to_sklearn(self)

    def plot(self, ax: Any = None, max_depth: int | None = None, precision: int | None = 3) -> Any:
        """Draw the tree with Matplotlib.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure that is sized to fit.
        max_depth : int, optional
            Show no deeper nodes. A leaf that stands for a subtree ends in "...".
        precision : int or None, default=3
            The decimals of thresholds and values; below 1, their significant digits. Long sets of
            categories show their first few and their size. None is exact.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        return plot(*captioned(self._snapshot(), max_depth, _checked_precision(precision)), ax)

    def get_depth(self) -> int:
        """Get the depth of the tree.

        Returns
        -------
        int
            The number of tests between the root and the deepest leaf.
        """
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """Count the leaves of the tree.

        Returns
        -------
        int
            The number of leaves.
        """
        return self.tree_.n_leaves

    @property
    def tree_(self) -> Tree:
        """The nodes, as flat arrays."""
        return self._snapshot().public_tree

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the decrease in impurity."""
        return self.tree_.importances(self.n_features_in_)

    @property
    def is_categorical_(self) -> Flags | None:
        """Whether each column holds categories, or None if none does."""
        schema = self.schema_
        columns = schema.categorical_columns
        return np.isin(np.arange(schema.width), columns) if columns else None

    def _repr_html_(self) -> str | None:
        """None makes a notebook show the plain repr."""
        return to_html(model, repr(self)) if (model := self._fitted) else None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @abstractmethod
    def _read_targets(self, y: Data, sample_weight: Data, rows: int) -> Targets: ...

    @abstractmethod
    def _grow(self, grower: Grower, schema: Schema, y: Data) -> TreeModel: ...

    def _encoder_for(self, column: Column) -> Encoder:
        return for_midpoints(column)

    def _categorical_features(self) -> Any:
        return self.categorical_features

    def _simplified_rules(
        self, model: TreeModel, X: Data, y: Data, max_depth: int | None
    ) -> RuleSet:
        raise ValueError("simplify=True needs a classifier")

    def _learn(self, X: Data, y: Data, sample_weight: Data) -> TreeModel:
        X, y, sample_weight = aligned(X=X, y=y, sample_weight=sample_weight)
        settings = self._encoder_for, type(self).__name__, self._categorical_features()
        training = TrainingSet.read(X, y, sample_weight, self._read_targets, *settings)
        with training.growing(self._kernels, thread_count(self.n_jobs)) as grower:
            model = self._grow(grower, training.schema, y)
        trees = model.tree, model.unpruned or model.tree
        schema = trimmed(training.schema, map(tests_of, trees))
        return replace(model, schema=schema, output_names=training.output_names)

    def _state(self, fitted: TreeModel) -> State:
        return _saving.model_state(fitted)


def _checked_precision(precision: int | None) -> int | None:
    return None if precision is None else check_count("precision", precision, 0)
