"""Optional libraries, imported on first use."""

from importlib import import_module
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This needs {error.name}. In fastml's checkout, run: pip install '.[{extra}]'"
        ) from error
