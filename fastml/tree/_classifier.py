"""What the three tree classifiers share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastml._base.estimator.predictors import Classifier
from fastml._base.input.frames import as_declared
from fastml._base.input.targets import Labels
from fastml._base.input.weights import ClassWeight, apply_class_weight, read_sample_weight
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.types import Array, Data, Floats, RowNumbers
from fastml.tree._explainable import Explainable
from fastml.tree._rules import RuleSet
from fastml.tree._saving import restored_tree, tree_state
from fastml.tree._simplify import simplified
from fastml.tree._structure import Tree
from fastml.tree._training import Examples

# Rules are simplified on at most this many of the training rows, and this many cells.
_KEPT_ROWS, _KEPT_CELLS = 50_000, 2_000_000


class TreeClassifier(Explainable, Classifier):
    # Classes whose shares differ by no more are tied.
    _tie_tolerance = 0.0

    class_weight: ClassWeight
    classes_: Array
    # Rules are simplified from this, if pruning came with the fit.
    _unpruned: Tree | None = None

    def predict(self, X: Data) -> Array:
        """The label of each row."""
        cells = self._encode(X)
        nodes = self._descend(cells)
        winners = self._node_winners[nodes]
        if (blended := self._blended_rows(nodes)).size:
            winners[blended] = self._winners(self._blend(cells[blended]))
        labels: Array = self.classes_[winners]
        return labels

    def predict_proba(self, X: Data) -> Floats:
        """The classes' shares in each row's leaf, ordered as `classes_`."""
        cells = self._encode(X)
        nodes = self._descend(cells)
        shares = self.tree_.shares(nodes)
        if (blended := self._blended_rows(nodes)).size:
            shares[blended] = self._blend(cells[blended])
        return shares

    def predict_log_proba(self, X: Data) -> Floats:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def _learn_targets(
        self, y: Data, sample_weight: Data, rows: int
    ) -> tuple[Array, Floats | None]:
        labels = Labels.encode(y, rows)
        self._check_one_output(len(labels.classes))
        weights = apply_class_weight(
            self.class_weight, labels, read_sample_weight(sample_weight, rows)
        )
        self.classes_, codes = labels.classes[0], labels.codes[0]
        self.n_classes_ = len(self.classes_)
        # The order in which tied classes win.
        self._precedence = np.arange(self.n_classes_)
        if (declared := as_declared(y)) is not None:
            codes = self._use_declared_classes(declared.values, codes)
        return codes, weights

    def _use_declared_classes(self, declared: list[Any], codes: Array) -> Array:
        return codes

    def _encode_targets(self, y: Data, rows: int) -> Array:
        labels = Labels.encode(y, rows)
        self._check_one_output(len(labels.classes))
        code_of = {label: code for code, label in enumerate(self.classes_.tolist())}
        codes = np.array([code_of.get(label, -1) for label in labels.classes[0].tolist()])
        if (codes < 0).all():
            raise ValueError(
                f"y holds labels such as {labels.classes[0].item(0)!r}, and none is a class"
            )
        encoded: Array = codes[labels.codes[0]]
        return encoded

    def _adopt(self, tree: Tree) -> None:
        super()._adopt(tree)
        self._node_winners = self._node_answers(tree)

    def _state(self) -> State:
        unpruned = None if self._unpruned is None else tree_state(self._unpruned)
        own = {
            "classes": self.classes_,
            "precedence": self._precedence.astype(np.int64),
            "unpruned": unpruned,
        }
        return super()._state() | own

    def _restore(self, state: State) -> None:
        self.classes_ = fields.classes(state["classes"])
        count = self.n_classes_ = len(self.classes_)
        self._precedence = fields.array(state, "precedence", np.int64, count)
        fields.require((np.sort(self._precedence) == np.arange(count)).all(), "precedence")
        super()._restore(state)
        if state["unpruned"] is not None:
            self._unpruned = restored_tree(state["unpruned"], self._schema, count)

    def _winners(self, shares: Floats) -> Array:
        is_best = shares >= shares.max(axis=1, keepdims=True) - self._tie_tolerance
        winners: Array = self._precedence[is_best[:, self._precedence].argmax(axis=1)]
        return winners

    def _node_answers(self, tree: Tree) -> Array:
        return self._by_node(tree, lambda nodes: self._winners(tree.shares(nodes)))

    def _by_node(self, tree: Tree, of_nodes: Callable[[RowNumbers], Array]) -> Array:
        """In batches, since with many classes a copy of all the shares would be huge."""
        batches = np.array_split(np.arange(tree.node_count), tree.totals.size // 2**17 + 1)
        return np.concatenate([of_nodes(nodes) for nodes in batches if len(nodes)])

    def _losses(self, answers: Array, y: Array) -> Array:
        is_wrong: Array = answers != y
        return is_wrong

    def _blend(self, cells: Array) -> Floats:
        blend = np.zeros((len(cells), self.n_classes_))
        for rows, nodes, shares, are_ends in self._visits(self.tree_, self._walker(), cells):
            parts = self.tree_.shares(nodes[are_ends]) * shares[are_ends, None]
            np.add.at(blend, rows[are_ends], parts)
        return blend

    def _outcomes(self) -> tuple[Array, Floats]:
        tree, winners = self.tree_, self._node_winners
        confidences = self._by_node(
            tree, lambda nodes: tree.shares(nodes)[np.arange(len(nodes)), winners[nodes]]
        )
        return self.classes_[winners], confidences

    def _finish_fit(self, examples: Examples) -> None:
        count = min(len(examples), _KEPT_ROWS, max(_KEPT_CELLS // self._schema.width, 1000))
        self._cache()["examples"] = examples.sample(count)
        self._forget_levels_unused_by(self.tree_, self._unpruned or self.tree_)

    def _simplified_rules(self, X: Data, y: Data) -> RuleSet:
        if X is not None:
            cells = self._encode(X)
            examples = Examples(cells, self._encode_targets(y, len(cells)), None)
            examples = examples.take(examples.y >= 0)
        elif (examples := self._cache().get("examples")) is None:  # type: ignore[assignment]
            raise ValueError(
                "Simplifying needs the training rows, which a saved model does not keep: "
                "call rules(simplify=True, X=X, y=y)"
            )
        tree = self._unpruned or self.tree_
        confidence = getattr(self, "confidence", 0.25)
        winners = self._node_answers(tree)
        return simplified(tree, winners, self._schema, self.classes_, examples, confidence)
