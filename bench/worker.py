"""Runs a job in a process of its own, since one library's threads can slow another's."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from time import perf_counter

_job = None
_answer = None


def _prepare(make_job, arguments):
    """Warms the job up, and returns about how long it takes."""
    global _job
    _job = make_job(*arguments)
    seconds = _run(1)
    return _run(1) if seconds < 1 else seconds


def _run(repeats):
    global _answer
    start = perf_counter()
    for _ in range(repeats):
        _answer = _job()
    return perf_counter() - start


def _last_answer():
    return _answer


def time_in_worker(benchmark, make_job, *arguments):
    """The best seconds for one call of `make_job(*arguments)`'s result, and what it returns."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds = pool.submit(_prepare, make_job, arguments).result()
        if seconds > 10:
            # A warm-up changes nothing for so long a job, so it is the one run.
            return seconds, pool.submit(_last_answer).result()
        # A short job is repeated, so that the message to the worker is no part of its time.
        repeats = max(1, int(0.2 / seconds))
        benchmark.extra_info["calls in a round"] = repeats
        benchmark.pedantic(
            lambda: pool.submit(_run, repeats).result(),
            rounds=1 if seconds > 5 else 3 if seconds > 1 else 5,
        )
        return benchmark.stats["min"] / repeats, pool.submit(_last_answer).result()
