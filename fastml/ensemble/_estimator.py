"""The public face that all forests share."""

from abc import abstractmethod
from copy import copy
from dataclasses import replace
from types import ModuleType
from typing import Any, ClassVar, Self

import numpy as np

from fastml._base.errors import warn
from fastml._base.estimator.parameters import RandomState, check_count, check_limit, seed_of
from fastml._base.estimator.predictors import Predictor
from fastml._base.extras import import_extra
from fastml._base.input.alignment import aligned
from fastml._base.persistence.fields import State
from fastml._base.progress import Progress
from fastml._base.runtime import map_on_threads, thread_count
from fastml._base.types import Data, Floats, RowNumbers
from fastml.ensemble import _saving
from fastml.ensemble._bootstrap import Bootstrap
from fastml.ensemble._docstrings import documented
from fastml.ensemble._growing import ForestJob
from fastml.ensemble._model import ForestModel, Member
from fastml.ensemble._out_of_bag import Metric, scored
from fastml.ensemble._warm_start import check_continues
from fastml.tree import _kernels
from fastml.tree._cart import CartMixin
from fastml.tree._cart_growth import CartLimits, CartSettings
from fastml.tree._columns import for_midpoints, trimmed
from fastml.tree._descending import descend
from fastml.tree._sklearn import forest_to_sklearn
from fastml.tree._targets import Targets
from fastml.tree._totals import starts_of
from fastml.tree._training import TrainingSet


class ForestEstimator(Predictor[ForestModel]):
    # fastml.reference puts a NumPy twin in place of this.
    _kernels: ModuleType = _kernels
    _tree_type: ClassVar[type[CartMixin]]

    n_estimators: int
    bootstrap: bool
    oob_score: bool | Metric
    max_samples: float | None
    max_bins: int | None
    warm_start: bool
    verbose: int
    categorical_features: Any
    random_state: RandomState
    n_jobs: int | None

    @documented
    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        progress: Progress = None,
        scheduler: Any = None,
    ) -> Self:
        """Grow the trees.

        Parameters
        ----------
        {X_table}
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Each row's label or target.
        sample_weight : array-like of shape (n_samples,), optional
            Each row's weight, 0 or more. With `bootstrap`, it is the row's chance to be drawn.
        progress : bool or callable, optional
            True shows a bar on standard error. A function is called with the trees grown so far.
        scheduler : address or distributed.Client, optional
            Grow the trees on this Dask cluster. The forest is the same as without.

        Returns
        -------
        {self}
        """
        progress = bool(self.verbose) if progress is None else progress
        X, y, sample_weight = aligned(X=X, y=y, sample_weight=sample_weight)
        settings = for_midpoints, type(self).__name__, self.categorical_features
        training = TrainingSet.read(X, y, sample_weight, self._read_targets, *settings)
        self._fitted = self._learn(training, progress, scheduler)
        return self

    @documented
    def apply(self, X: Data) -> RowNumbers:
        """Find each row's leaf in each tree.

        Parameters
        ----------
        {X}

        Returns
        -------
        int64 ndarray of shape (n_samples, n_estimators)
            The leaves' numbers.
        """
        model = self._snapshot()
        cells, walkers = model.encode(X), model.walkers(self.n_jobs)[0]
        return np.array(
            map_on_threads(lambda each: descend(each, cells, 1), walkers, self.n_jobs)
        ).T

    @documented
    def decision_path(self, X: Data) -> tuple[Any, RowNumbers]:
        """Find the nodes that each row passes.

        Parameters
        ----------
        {X}

        Returns
        -------
        indicator : scipy.sparse.csr_matrix of shape (n_samples, n_nodes)
            1 where a row passes a node, with the trees side by side.
        n_nodes_ptr : ndarray of shape (n_estimators + 1,)
            Where each tree's nodes start, and where the last one's end.
        """
        model = self._snapshot()
        cells = model.encode(X)
        paths = [each.paths(cells, each.descend(cells, self.n_jobs)) for each in model.tree_models]
        joined = import_extra("scipy.sparse", "scipy").hstack(paths, format="csr")
        return joined, starts_of(np.array([each.shape[1] for each in paths]))

    def to_sklearn(self) -> Any:
        """Copy the forest into scikit-learn's class of the same name, for tools such as SHAP.

        Returns
        -------
        a fitted scikit-learn forest
            Like any of its own, it rounds its input to float32.

        Raises
        ------
        InputError
            For a column of categories or times, or one that float32 is too coarse for.
        """
        model = copy(self)  # which keeps one state while another thread fits
        return forest_to_sklearn(model, model.estimators_)

    @property
    def estimator_(self) -> Any:
        """An unfitted tree with the forest's parameters."""
        self._snapshot()
        return self._new_tree(None)

    @property
    def estimators_(self) -> list[Any]:
        """The trees, as fitted estimators."""
        model = self._snapshot()
        trees = [self._new_tree(member.seed) for member in model.members]
        for tree, fitted in zip(trees, model.tree_models, strict=True):
            tree._fitted = fitted
        return trees

    @property
    def estimators_samples_(self) -> list[RowNumbers]:
        """The rows that each tree drew, with their repeats. A saved model does not keep them."""
        members = self._snapshot().members
        if not all(member.bootstrap for member in members):
            raise AttributeError("estimators_samples_ needs bootstrap=True, and is not saved")
        counts = (each.bootstrap.counts_in_x(each.seed) for each in members if each.bootstrap)
        return [np.repeat(np.arange(len(each)), each) for each in counts]

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the decrease in impurity, averaged over the trees."""
        return self._snapshot().importances.copy()

    @property
    def oob_score_(self) -> float:
        """The score on the training rows, each predicted by the trees that did not draw it."""
        if (score := self._snapshot().oob_score) is None:
            raise AttributeError("oob_score_ needs a fit with oob_score=True")
        return score

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @abstractmethod
    def _read_targets(self, y: Data, sample_weight: Data, rows: int) -> Targets: ...

    @abstractmethod
    def _criterion(self) -> str:
        """As the kernels name it."""

    def _balances_each_draw(self) -> bool:
        return False

    def _new_tree(self, seed: int | None) -> Any:
        known = self._tree_type._defaults().keys() - {"class_weight"}
        shared = {name: value for name, value in self.get_params().items() if name in known}
        return self._tree_type(**shared | {"random_state": seed})

    def _out_of_bag_estimates(self, name: str) -> Floats:
        if (estimates := self._snapshot().oob_estimates) is None:
            raise AttributeError(f"{name} needs a fit with oob_score=True, and is not saved")
        return estimates

    def _learn(self, training: TrainingSet, progress: Progress, scheduler: Any) -> ForestModel:
        schema, outcomes = training.schema, training.targets.outcomes
        kind = self._criterion(), self._tree_type._defaults()["splitter"] == "random"
        settings = CartSettings.checked(CartLimits.of(self), *kind, schema, outcomes)
        # Drawing even all the columns keeps ties from going to the first one in every tree.
        settings = replace(settings, max_features=(drawn := settings.max_features or schema.width))
        bootstrap, max_bins = self._bootstrap(training), check_limit("max_bins", self.max_bins, 2)
        members, seeds = self._earlier_members_and_new_seeds(training)
        with training.growing(self._kernels, thread_count(self.n_jobs)) as grower:
            grower = replace(grower, max_bins=max_bins)
            job = ForestJob(grower, settings, bootstrap, self._balances_each_draw())
            trees = job.grow(seeds, scheduler, progress)
        members += tuple(Member(*each, bootstrap) for each in zip(trees, seeds, strict=True))
        schema = trimmed(
            schema, ((each.tree["feature"], each.tree["threshold"]) for each in members)
        )
        model = ForestModel(members, schema, outcomes, self._kernels, training.output_names, drawn)
        if not (self.oob_score and bootstrap):
            return model
        metric = self.oob_score if callable(self.oob_score) else None
        return scored(model, training, bootstrap, metric, self.n_jobs)

    def _bootstrap(self, training: TrainingSet) -> Bootstrap | None:
        for name in ("bootstrap", "warm_start", "oob_score"):
            value = getattr(self, name)
            if not isinstance(value, bool | np.bool) and not (
                name == "oob_score" and callable(value)
            ):
                raise ValueError(f"{name} must be True or False, not {value!r}")
        if self.bootstrap:
            return Bootstrap.of(training, self.max_samples)
        if self.oob_score:
            raise ValueError("Out of bag estimation only available if bootstrap=True")
        if self.max_samples is not None:
            raise ValueError("max_samples cannot be set if bootstrap=False")
        return None

    def _earlier_members_and_new_seeds(
        self, training: TrainingSet
    ) -> tuple[tuple[Member, ...], list[int]]:
        count = check_count("n_estimators", self.n_estimators)
        members: tuple[Member, ...] = ()
        if self.warm_start and (earlier := self._fitted):
            check_continues(earlier, training)
            members = earlier.members
        if count < len(members):
            raise ValueError(
                f"n_estimators={count} must be larger or equal to len(estimators_)={len(members)} "
                "when warm_start==True"
            )
        if count == len(members):
            warn("Warm-start fitting without increasing n_estimators does not fit new trees.")
        seeds = np.random.default_rng(seed_of(self.random_state)).integers(2**62, size=count)
        return members, seeds[len(members) :].tolist()

    def _state(self, fitted: ForestModel) -> State:
        return _saving.model_state(fitted)
