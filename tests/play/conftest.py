import pytest

from fastml.play import Learnfun
from tests.play.platformer import Platformer, demonstration


@pytest.fixture(scope="session")
def learnt():
    return Learnfun().fit(Platformer(), demonstration())
