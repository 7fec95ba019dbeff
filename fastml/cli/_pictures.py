"""Saving a Matplotlib figure whole or not at all."""

from pathlib import Path
from typing import Any

from fastml.io import replacing


def save_picture(figure: Any, path: Path) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower() or "png")
