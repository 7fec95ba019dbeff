"""Telling a user's OMP_NUM_THREADS=1 from the one that a local Dask cluster leaves behind.

Before it starts a worker, Dask's nanny adds the variables below to its own process's `os.environ`,
unless they are set, and never removes them. `os.environ` keeps the order in which variables were
added, which shows whether OMP_NUM_THREADS came with the others.
"""

import os
import sys
from functools import lru_cache
from pathlib import Path

_BEFORE, _NAME = "MALLOC_TRIM_THRESHOLD_", "OMP_NUM_THREADS"
_AFTER = ("MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED")

_WAS_SET_BEFORE_DASK = _NAME in os.environ and "distributed.nanny" not in sys.modules


def is_thread_limit_from_nanny() -> bool:
    """Whether a nanny in this process added OMP_NUM_THREADS, which is meant for its workers."""
    return "distributed.nanny" in sys.modules and _is_from_nanny(len(os.environ))


@lru_cache(1)
def _is_from_nanny(n_variables: int) -> bool:
    """The argument only makes the answer lapse when the environment grows or shrinks."""
    names = [*os.environ, ""]
    if _WAS_SET_BEFORE_DASK or not {_BEFORE, _NAME, *_AFTER} <= set(names):
        return False
    before, at = names.index(_BEFORE), names.index(_NAME)
    is_in_order = at == before + 1 or (at > before and names[at + 1] in _AFTER)
    return is_in_order and not _is_inherited()


def _is_inherited() -> bool:
    """Whether the variable came from a parent process, as it does in a worker."""
    import multiprocessing

    # A worker that was forked, or that has changed its title, does not show it in /proc.
    if multiprocessing.current_process().name.startswith("Dask Worker"):
        return True
    try:
        return f"\0{_NAME}=".encode() in b"\0" + Path("/proc/self/environ").read_bytes()
    except OSError:
        return multiprocessing.parent_process() is not None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_is_from_nanny.cache_clear)
