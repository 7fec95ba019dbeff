"""What the three tree classifiers share."""

from dataclasses import replace

from fastml._base.input.alignment import aligned
from fastml._base.input.weights import ClassWeight
from fastml._base.types import Data
from fastml.tree._columns import checked_cells
from fastml.tree._estimator import TreeEstimator
from fastml.tree._model import TreeModel
from fastml.tree._outcomes import encoded
from fastml.tree._predictors import LeafClassifier
from fastml.tree._rules import RuleSet
from fastml.tree._simplify import simplified
from fastml.tree._targets import Targets, read_classes
from fastml.tree._training import Samples

# Rules are simplified on at most this many of the training rows, and this many cells.
_KEPT_ROWS, _KEPT_CELLS = 50_000, 2_000_000


class TreeClassifier(TreeEstimator, LeafClassifier[TreeModel]):
    class_weight: ClassWeight

    def _read_targets(self, y: Data, sample_weight: Data, rows: int) -> Targets:
        targets = read_classes(y, sample_weight, rows)
        if (outputs := len(targets.outcomes)) > 1 and not self._takes_many_outputs:
            raise ValueError(
                f"y has {outputs} columns, but of the classifiers only DecisionTreeClassifier and "
                "forests are multi-output trees"
            )
        return targets.weighed(self.class_weight, balances_rows=True)

    def _simplified_rules(
        self, model: TreeModel, X: Data, y: Data, max_depth: int | None
    ) -> RuleSet:
        if model.n_outputs > 1:
            raise ValueError("simplify=True needs a tree with one output")
        samples = model.samples
        if X is not None:
            X, y = aligned(X=X, y=y)
            model = self._with_unpruned(model, X, y)
            # The cost of a condition depends on every column's values, tested or not.
            cells = checked_cells(model.schema, model.schema.extended(X)[1])
            samples = Samples(cells, encoded(model.outcomes, y, len(cells), None), None)
            samples = samples.take(samples.y[:, 0] >= 0)
        elif samples is None:
            raise ValueError(
                "Simplifying needs the training rows, which a saved model or a forest does not "
                "keep: call rules(simplify=True, X=X, y=y)"
            )
        tree = replace(model, tree=model.unpruned or model.tree).cut_at(max_depth).tree
        return simplified(tree, model.majority, model.schema, samples, self._rule_confidence())

    def _with_unpruned(self, model: TreeModel, X: Data, y: Data) -> TreeModel:
        return model

    def _rule_confidence(self) -> float:
        return 0.25


def sample_for_rules(samples: Samples) -> Samples:
    rows, width = samples.cells.shape
    return samples.sample(min(rows, _KEPT_ROWS, max(_KEPT_CELLS // width, 1000)))
