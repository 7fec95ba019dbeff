from copy import copy

import pytest

from fastml.text import Analyzer
from tests.text import toy


@pytest.fixture(scope="session")
def trained():
    return toy.fitted(Analyzer())


@pytest.fixture
def analyzer(trained):
    return copy(trained)
