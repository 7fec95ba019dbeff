"""Which instruction set, and how many threads, the kernels use."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import cache

from fastml._base import cgroups
from fastml._base.dask_environment import is_thread_limit_from_nanny
from fastml._base.estimator.parameters import is_integer
from fastml._kernels import native
from fastml._version import __version__

_TIERS = native.supported_tiers()
_MAX_THREADS = 1024


# Libraries whose thread pools do not survive a fork, if this process inherited them.
_inherited: set[str] = set()
os.register_at_fork(after_in_child=lambda: _inherited.update({"faiss"} & sys.modules.keys()))


def was_loaded_before_fork(library: str) -> bool:
    return library in _inherited


def tier() -> str:
    """The tier that FASTML_ISA names, or else the fastest that this CPU has."""
    name = os.environ.get("FASTML_ISA", "").strip().lower() or _TIERS[-1]
    if name not in _TIERS:
        raise ValueError(f"FASTML_ISA is {name!r}, but this CPU has only {', '.join(_TIERS)}")
    return name


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every usable core, -2 all but one, and so on."""
    if n_jobs is None:
        return _usable_cores()
    if not is_integer(n_jobs) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}")
    wanted = int(n_jobs) if n_jobs > 0 else _usable_cores() + 1 + int(n_jobs)
    return min(max(wanted, 1), _MAX_THREADS)


def map_on_threads[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None
) -> list[Result]:
    """`map` on up to `n_jobs` threads, for work that releases the GIL."""
    threads = min(thread_count(n_jobs), len(items))
    if threads < 2:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def _usable_cores() -> int:
    """The fewest that the CPU affinity, a cgroup's quota and OMP_NUM_THREADS allow."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    # joblib and Dask set this in their workers.
    setting = os.environ.get("OMP_NUM_THREADS", "")
    limit = _thread_limit("" if setting == "1" and is_thread_limit_from_nanny() else setting)
    return cores if cores < limit else limit


@cache
def _thread_limit(omp_num_threads: str) -> int:
    # OMP_NUM_THREADS may list a count for each level of nesting.
    first = omp_num_threads.partition(",")[0].strip()
    limits = int(first) if first.isdecimal() else None, _cpu_quota()
    return min(filter(None, limits), default=sys.maxsize)


@cache
def _cpu_quota() -> int | None:
    return cgroups.cpu_quota()


def show_config() -> None:
    """Print the version, the instruction-set tier in use and the default number of threads.

    The number of threads follows the CPU affinity, any cgroup's CPU quota, and OMP_NUM_THREADS.
    """
    print(f"fastml {__version__}")
    print(f"tier: {tier()} (this CPU has {', '.join(_TIERS)})")
    print(f"threads: {thread_count(None)}")
