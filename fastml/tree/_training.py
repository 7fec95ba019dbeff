"""Encoded training data, and how a tree is to be grown from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from fastml._base.errors import placing_rows, warn_of_column_vector
from fastml._base.input.schema import Pick, Schema
from fastml._base.input.tables import Names, Table, as_table
from fastml._base.input.targets import output_names
from fastml._base.runtime import tier
from fastml._base.types import Array, Cells, Data, Floats, RowNumbers
from fastml._errors import Row
from fastml._kernels.native import BadValueError
from fastml.tree._columns import category_counts, ordered_columns
from fastml.tree._outcomes import Outcomes, class_counts, majorities
from fastml.tree._packing import PackedTree, unpacked
from fastml.tree._structure import Tree
from fastml.tree._targets import Targets


@dataclass(frozen=True)
class Samples:
    cells: Cells
    y: Array  # class codes or targets, with a column for each output
    weights: Floats | None
    # In a sample, the weight of all the rows over that of these.
    scale: float | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Array) -> Samples:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, cells=self.cells[rows], y=self.y[rows], weights=weights)

    def sample(self, count: int) -> Samples:
        """A copy of `count` rows, the same ones every time."""
        if count == len(self):
            return replace(self, cells=self.cells.copy("K"))
        kept = self.take(np.sort(np.random.default_rng(0).choice(len(self), count, replace=False)))
        total = len(self) if self.weights is None else self.weights.sum()
        return replace(kept, scale=float(total / kept.weights_or_ones().sum()))

    def weights_or_ones(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def folds(self, count: int, seed: int) -> Array:
        """Each row's fold, or -1 without weight. Dealing rows in order of y makes folds alike."""
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(self.weights_or_ones()))
        dealt = shuffled[np.argsort(self.y[shuffled, 0], kind="stable")]
        folds = np.full(len(self), -1)
        folds[dealt] = np.arange(len(dealt)) % count
        return folds


@dataclass(frozen=True)
class TrainingSet:
    """X and y as they were given, and those of their rows that have a weight."""

    table: Table
    targets: Targets
    output_names: Names | None
    kept: RowNumbers | None  # None if all rows are
    schema: Schema
    samples: Samples

    @classmethod
    def read(
        cls,
        X: Data,
        y: Data,
        sample_weight: Data,
        read_targets: Callable[[Data, Data, int], Targets],
        pick: Pick,
        owner: str,
        categorical_features: Any,
    ) -> TrainingSet:
        """X, y and the weights must be `aligned`."""
        table = as_table(X)
        _, codes, weights = targets = read_targets(y, sample_weight, table.shape[0])
        if (
            codes.shape[1] == 1
            and len(y.shape if hasattr(y, "shape") else np.asarray(y).shape) == 2
        ):
            warn_of_column_vector()
        # Rows of weight zero play no part, and leave none of their values in the schema.
        kept = None
        if weights is not None and not weights.all():
            kept = np.flatnonzero(weights)
            codes, weights = codes[kept], weights[kept]
        schema, cells = Schema.learn(table, pick, owner, categorical_features, rows=kept)
        return cls(table, targets, output_names(y), kept, schema, Samples(cells, codes, weights))

    @contextmanager
    def growing(self, kernels: ModuleType, threads: int) -> Iterator[Grower]:
        """Names the cell that the grower refuses, if it does."""
        schema, kept = self.schema, self.kept
        columns = category_counts(schema), ordered_columns(schema)
        try:
            yield Grower(self.samples, *columns, self.targets.outcomes, kernels, threads)
        except BadValueError:
            with placing_rows(lambda row: Row(row if kept is None else int(kept[row]))):
                schema.check_values(self.samples.cells, allow_nan=True)
            raise


@dataclass(frozen=True)
class GrowthOptions:
    """cpp/tree/problem.h describes them. None means no limit."""

    learner: str
    criterion: str = "entropy"
    max_depth: int | None = None
    max_leaves: int | None = None
    max_features: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_leaf_weight: float = 0
    min_gain: float = 0
    category_penalty: float = 1
    monotonic: Array | None = None
    seed: int = 0


@dataclass(frozen=True)
class Grower:
    """Grows any number of trees from the same rows, which it ranks only once."""

    samples: Samples
    n_categories: Array  # by column; 0 for numbers
    is_ordered: Array
    outcomes: Outcomes
    kernels: ModuleType  # `_kernels`, or its twin in NumPy
    threads: int
    max_bins: int | None = None
    # C4.5's thresholds are training values, and it counts the classes that y declares.
    keeps_values: bool = False
    n_absent_classes: int = 0

    @property
    def is_regression(self) -> bool:
        return not majorities(self.outcomes)

    @cached_property
    def ranked(self) -> Any:
        columns = self.n_categories, self.is_ordered, self.max_bins, self.keeps_values
        return self.kernels.RankedColumns(self.samples.cells, *columns, self.threads)

    def grow(self, options: GrowthOptions) -> Tree:
        return self.unpacked(self.grow_packed(options, self.samples.weights, self.threads))

    def grow_packed(
        self,
        options: GrowthOptions,
        weights: Floats | None,
        threads: int,
        check: Callable[[], object] | None = None,
    ) -> PackedTree:
        """A row of weight zero plays no part. `check` may raise, to stop the work."""
        y, n_classes = self._numbered_targets
        tree: PackedTree = self.ranked.grow(y, n_classes, weights, options, tier(), threads, check)
        return tree

    def unpacked(self, tree: PackedTree) -> Tree:
        return unpacked(tree, class_counts(self.outcomes), self.is_regression)

    @cached_property
    def _numbered_targets(self) -> tuple[Array, int]:
        """Each output's classes are numbered after those of the one before."""
        if self.is_regression:
            return np.ascontiguousarray(self.samples.y), 0
        counts = class_counts(self.outcomes)
        codes = (self.samples.y + (np.cumsum(counts) - counts).astype(np.int32)).astype(
            np.int32, "C"
        )
        return codes, int(counts.sum()) + self.n_absent_classes

    def __reduce__(self) -> tuple[Any, ...]:
        return pickled_by_fields(self)


def pickled_by_fields(instance: Any) -> tuple[Any, ...]:
    """`__reduce__` for a dataclass with `kernels`: without its caches, and the module by name."""
    values = {field.name: getattr(instance, field.name) for field in fields(instance)}
    return _unpickled, (type(instance), values | {"kernels": instance.kernels.__name__})


def _unpickled(kind: type, values: dict[str, Any]) -> Any:
    return kind(**values | {"kernels": import_module(values["kernels"])})
