import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import fastml
from fastml import reference
from fastml._kernels import native

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("FASTML_EXAMPLES", 150)),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(params=[*native.supported_tiers(), "reference"])
def library(request, monkeypatch):
    """fastml on each tier that this CPU has, and the reference."""
    if request.param == "reference":
        return reference
    monkeypatch.setenv("FASTML_ISA", request.param)
    return fastml


@pytest.fixture(scope="session")
def data_folder():
    folder = Path(os.environ.get("FASTML_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data is absent; see docs/development.md")
    return folder


@pytest.fixture(scope="session")
def book_folder(data_folder):
    return data_folder / "book"


@pytest.fixture(scope="session")
def digits(book_folder):
    from fastml.book import load_digits

    with zipfile.ZipFile(book_folder / "digits.zip") as archive:
        return [
            load_digits(zipfile.Path(archive, f"{part}Digits/")) for part in ("training", "test")
        ]
