"""The compiled modules, each beside the stub that describes it.

In a checkout, this source folder hides the installed package, so the modules are looked for there.
"""

import sys
from importlib.machinery import PathFinder
from pathlib import Path


def _installed_folder() -> str:
    for entry in sys.path:
        folder = str(Path(entry, "fastml", "_kernels"))
        if PathFinder.find_spec("native", [folder]):
            return folder
    raise ImportError(
        "fastml's kernels are not built for this Python. Build them with: "
        f"{sys.executable} -m pip install -e {Path(__file__).parents[2]}"
    )


if not PathFinder.find_spec("native", __path__):
    __path__.append(_installed_folder())
