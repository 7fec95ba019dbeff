"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """A hidden file beside `path`, which takes its name only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is not a regular file, so it cannot be replaced")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: its folder does not exist")
    draft = target.with_name(f".{target.name[:60]}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_distinct(output: FilePath, *inputs: FilePath) -> None:
    """Refuse an output that is one of the inputs, also through a link or another spelling."""
    target = Path(output).expanduser()
    for each in inputs:
        if target.exists() and target.samefile(Path(each).expanduser()):
            raise ValueError(f"the output {output} is the input {each}: choose another name")
