"""Whether Polars can run in this process, which may be a forked child.

`fork` copies no threads, so a child would wait for ever on a pool that its parent had started.
"""

import os
import re
import sys
import threading
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

_PROCESS = Path("/proc/self")
_POOL_THREAD = re.compile(rb"polars-\d|async-executor")
_PF_FORKNOEXEC = 0x40  # Linux's flag of a process that has forked and not called exec
_PROBE_SECONDS = 5


class _Pool(Enum):
    USABLE = auto()
    LOST = auto()
    # Polars was loaded before a fork, but no thread of its pool was seen.
    UNKNOWN = auto()


def check_polars_usable() -> None:
    """Raise a RuntimeError where a call into Polars would hang."""
    if _pool is not _USABLE and (_pool is _Pool.LOST or not _probe_succeeds()):
        raise RuntimeError(
            "Polars cannot run in a process that was forked after Polars had started its threads. "
            'Start processes with the spawn method: multiprocessing.get_context("spawn")'
        )


def _probe_succeeds() -> bool:
    """Run a tiny job on a thread that can be abandoned."""
    global _probe
    if (probe := _probe) is None:
        probe = threading.Thread(target=_use_pool, daemon=True)
        probe.start()
        probe.join(_PROBE_SECONDS)
        _probe = probe
    return not probe.is_alive()


def _use_pool() -> None:
    global _pool
    import polars as pl

    # Between them, these wait on the pools for reading and for computing.
    pl.read_csv(b"a,b\n2,1\n1,2\n").sort("a", "b")
    _pool = _Pool.USABLE


def _has_pool_threads() -> bool:
    """False where the system does not list a process's threads."""
    for name in _PROCESS.glob("task/*/comm"):
        with suppress(OSError):  # the thread has ended
            if _POOL_THREAD.match(name.read_bytes()):
                return True
    return False


def _is_forked() -> bool:
    with suppress(OSError, ValueError, IndexError):
        flags = (_PROCESS / "stat").read_bytes().rpartition(b")")[2].split()[6]
        return bool(int(flags) & _PF_FORKNOEXEC)
    return False


def _before_fork() -> None:
    global _pool_of_child
    if _pool is _Pool.LOST or "polars" not in sys.modules:
        _pool_of_child = _pool
    else:
        _pool_of_child = _Pool.LOST if _has_pool_threads() else _Pool.UNKNOWN


def _after_fork_in_child() -> None:
    global _pool, _probe
    _pool, _probe = _pool_of_child, None


_USABLE = _Pool.USABLE  # a global is read faster than an enum's member
# A child may be the first to import fastml, in which case no hook saw the fork.
_pool = _pool_of_child = _Pool.UNKNOWN if "polars" in sys.modules and _is_forked() else _USABLE
_probe: threading.Thread | None = None

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork_in_child)
