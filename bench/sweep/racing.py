"""Timing a case for fastml and its peers, each in its own process."""

import multiprocessing
import os
import signal
import warnings
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from time import perf_counter

import numpy as np

from bench.libraries import MODULES, environment_for
from bench.report import duration
from bench.sweep.features import FEATURES

# A peer is stopped once it has taken this many times as long as fastml, and a second more.
PATIENCE = 4


def measure(case, library, limit):
    """The best seconds of a few calls, and the start of the answer."""
    if case.threads:
        os.sched_setaffinity(0, list(os.sched_getaffinity(0))[: case.threads])
        import_module("threadpoolctl").threadpool_limits(case.threads)
    X, y, queries = case.data()
    job, times = FEATURES[case.feature].make(library, X, y, queries, case.threads), []
    while sum(times) < 0.3 or (len(times) < 3 and sum(times) < 2):
        signal.setitimer(signal.ITIMER_REAL, limit)
        start, result = perf_counter(), job()
        times.append(perf_counter() - start)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return min(times), np.ravel(
        result.predict(queries[:100]) if hasattr(result, "predict") else result
    )[:1000]


def measure_in_child(*arguments):
    """A fork has the imports already, and can be stopped."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        try:
            return child.submit(measure, *arguments).result()
        except BrokenProcessPool:
            return np.inf, None


def start(library, folder):
    os.chdir(folder)
    warnings.simplefilter("ignore")
    for name, value in environment_for(library).items():
        os.environ.update({name: value}) if value else os.environ.pop(name, None)
    import_module(MODULES.get(library, "scipy.sparse"))


@cache
def process_of(library, folder):
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start, (library, folder))


def race(case, folder):
    """The ratio, and a row for the table."""
    seconds, answer = (
        process_of("fastml", folder).submit(measure_in_child, case, "fastml", 0).result()
    )
    assert answer is not None, f"fastml crashed on {case}"
    best, winner, theirs = np.inf, "", None
    for peer in FEATURES[case.feature].peers:
        if peer in MODULES and not find_spec(MODULES[peer]):
            continue
        limit = 1 + min(best, PATIENCE * seconds)
        time, found = process_of(peer, folder).submit(measure_in_child, case, peer, limit).result()
        if time < best:
            best, winner, theirs = time, peer, found
    if not winner:
        return np.inf, [str(case), duration(seconds), "", "", f"over {PATIENCE}x", ""]
    same = np.isclose(answer.astype(float), theirs.astype(float), 1e-4).mean()
    return best / seconds, [
        str(case),
        duration(seconds),
        winner,
        duration(best),
        f"{best / seconds:.2f}x",
        f"{same:.0%}",
    ]
