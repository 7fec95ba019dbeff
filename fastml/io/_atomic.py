"""Writing a file whole or not at all, and never over one that should stay."""

import errno
import os
import signal
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fastml.io._pipes import FilePath as FilePath
from fastml.io._pipes import is_stream, streaming

# By default these end Python at once, with no `finally` block run.
_FATAL_SIGNALS = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]


@contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """A hidden file beside `path`, which takes its name only if the block succeeds.

    A pipe, a device or "-" is written straight.
    """
    if is_stream(path):
        with streaming(path) as stream:
            yield stream
        return
    target = _replaceable(path)
    draft = target.with_name(f".{target.name[:60]}.{os.urandom(4).hex()}.part")
    with _temporary(draft):
        with draft.open("xb") as file:
            if target.exists():
                _copy_access(target.stat(), draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def check_distinct(output: FilePath, *inputs: FilePath) -> None:
    """Refuse an output that is one of the inputs, also through a link or another spelling."""
    written = _regular_file(output, descriptor=1)
    for each in inputs:
        read = _regular_file(each, descriptor=0)
        if written and read and os.path.samestat(written, read):
            raise ValueError(f"the output {output} is the input {each}: choose another name")


def check_may_replace_with_model(path: FilePath) -> None:
    """Refuse to save a model over anything but a model or an empty file, such as a table."""
    from fastml.io._model_file import is_model_file

    if is_stream(path):
        return
    target = _replaceable(path)
    if target.exists() and target.stat().st_size and not is_model_file(target):
        raise ValueError(
            f"{path} exists and is not a fastml model file: choose another name, or remove it"
        )


def _regular_file(path: FilePath, descriptor: int) -> os.stat_result | None:
    """None for a pipe, or for no file. "-" stands for the descriptor, which may be a file's."""
    try:
        status = os.fstat(descriptor) if os.fspath(path) == "-" else Path(path).expanduser().stat()
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _replaceable(path: FilePath) -> Path:
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: its folder does not exist")
    if not target.exists():
        return target
    if not target.is_file():
        raise ValueError(f"{path} is not a regular file, so it cannot be replaced")
    # A rename ignores the file's own permissions, and `access` lets root write anything.
    if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is write-protected", os.fspath(path))
    return target


def _copy_access(old: os.stat_result, draft: Path) -> None:
    """The mode and, as far as this user may set them, the group and the owner."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    draft.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def _temporary(draft: Path) -> Iterator[None]:
    """Remove the file after the block, or before a signal ends the process as it would have."""
    process = os.getpid()

    def remove_and_end(number: int, _: object) -> None:
        if os.getpid() == process:  # a forked child inherits the handler
            draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # The program's own handlers stay, and so does nohup.
    unhandled = [each for each in _FATAL_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]
    try:
        with suppress(ValueError):  # only the main thread may set a handler
            for number in unhandled:
                signal.signal(number, remove_and_end)
        yield
    finally:
        draft.unlink(missing_ok=True)
        for number in unhandled:
            if signal.getsignal(number) is remove_and_end:
                signal.signal(number, signal.SIG_DFL)
