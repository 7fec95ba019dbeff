"""Text files, on disk or in a zip archive."""

import os
from importlib.resources.abc import Traversable
from pathlib import Path

from fastml._errors import InputError, Option

type Location = str | os.PathLike[str] | Traversable


def as_path(location: Location) -> Traversable:
    return Path(location).expanduser() if isinstance(location, str | os.PathLike) else location


def read_text(location: Location, encoding: str) -> str:
    try:
        return as_path(location).read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise wrong_encoding(location, encoding, error) from None


def wrong_encoding(location: Location, encoding: str, error: UnicodeError) -> InputError:
    return InputError(
        f"{location} is not {encoding} text ({getattr(error, 'reason', error)}): pass its own "
        "encoding, such as ",
        Option("encoding", "gbk"),
        ", ",
        Option("encoding", "cp1252"),
        " or, for Excel's Unicode Text, ",
        Option("encoding", "utf-16"),
        ", or save it as UTF-8",
    )
