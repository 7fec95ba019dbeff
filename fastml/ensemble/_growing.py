"""Growing a forest's trees, on threads or on Dask's workers. Each depends on its seed alone."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from fastml._base.cluster import on_cluster
from fastml._base.progress import Progress, reporting
from fastml.ensemble._bootstrap import Bootstrap
from fastml.tree._cart_growth import CartJob, CartSettings
from fastml.tree._packing import PackedTree, narrowed, packed
from fastml.tree._targets import Targets
from fastml.tree._training import Grower

# Narrowing a smaller tree takes as long as growing it. With fewer rows, threads wait for the GIL.
_MIN_NODES_TO_NARROW, _MIN_ROWS_FOR_THREADS = 200, 200


@dataclass(frozen=True)
class ForestJob:
    grower: Grower
    settings: CartSettings
    bootstrap: Bootstrap | None
    balances_each_draw: bool

    def grow(self, seeds: Sequence[int], scheduler: Any, progress: Progress) -> list[PackedTree]:
        # Ranking here refuses a bad cell before any work goes out.
        _ = self.grower.ranked
        source = (
            self._on_threads(seeds) if scheduler is None else self._on_cluster(seeds, scheduler)
        )
        trees = []
        with closing(source), reporting(progress, "trees") as report:
            for tree in source:
                trees.append(tree)
                report(1, len(trees) / len(seeds))
        return trees

    def grow_tree(
        self, seed: int, threads: int = 1, check: Callable[[], object] | None = None
    ) -> PackedTree:
        grower, weights = self.grower, self.grower.samples.weights
        if self.bootstrap:
            weights = self.bootstrap.counts(seed).astype(np.float64)
        if self.balances_each_draw:
            weights = (
                Targets(grower.outcomes, grower.samples.y, weights).weighed("balanced").weights
            )
        job = CartJob(grower, self.settings, seed, weights, threads, check)
        if self.settings.prunes:
            return packed(job.grow()[0])
        tree = job.grow_unpruned()
        is_small = len(tree["n_children"]) < _MIN_NODES_TO_NARROW
        return tree if is_small else narrowed(tree, grower.is_regression)

    def _on_threads(self, seeds: Sequence[int]) -> Generator[PackedTree]:
        # Only the main thread sees Ctrl-C, so the others look at this.
        has_ended = Event()

        def check() -> None:
            if has_ended.is_set():
                raise CancelledError

        threads = min(self.grower.threads, len(seeds))
        if threads <= 1 or len(self.grower.samples) < _MIN_ROWS_FOR_THREADS:
            yield from (self.grow_tree(seed, self.grower.threads) for seed in seeds)
            return
        with ThreadPoolExecutor(threads) as pool:
            try:
                each = self.grower.threads // threads
                yield from pool.map(lambda seed: self.grow_tree(seed, each, check), seeds)
            finally:
                has_ended.set()

    def _on_cluster(self, seeds: Sequence[int], scheduler: Any) -> Generator[PackedTree]:
        tasks = on_cluster(scheduler, self, ForestJob.grow_tree, enumerate(seeds))
        with closing(tasks):
            yield from (result() for _, result in tasks)
