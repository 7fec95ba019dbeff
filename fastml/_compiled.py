"""Lets `import fastml` work in a checkout, whose source folder hides the installed package."""

import sys
from collections.abc import MutableSequence
from importlib.machinery import PathFinder
from pathlib import Path


def find_compiled_modules(package_path: MutableSequence[str]) -> None:
    """Add the installed package's folder to `package_path` if only it has the kernels."""
    if PathFinder.find_spec("_native", package_path):
        return
    for entry in sys.path:
        installed = str(Path(entry, "fastml"))
        if PathFinder.find_spec("_native", [installed]):
            package_path.append(installed)
            return
    raise ImportError(
        "fastml's kernels are not built for this Python. Build them with: "
        f"{sys.executable} -m pip install -e {Path(package_path[0]).parent}"
    )
