import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastml._kernels import play as kernels
from fastml.play import Learnfun, Movie
from fastml.play._learning import opening_length
from fastml.reference import play as reference
from tests.play import platformer
from tests.play.platformer import Platformer, demonstration


@given(st.integers(0, 150), st.integers(0, 12), st.integers(0, 2**64 - 1))
def test_orderings_are_the_references_and_never_fall(rows, width, seed):
    random = np.random.default_rng(seed)
    rises = random.random((rows, 1)) ** 3 > random.random((rows, width)) * random.integers(
        1, 9, width
    )
    memories = (rises.cumsum(axis=0) * 50 % random.choice([101, 256, 256], width)).astype(np.uint8)
    found = kernels.orderings(memories, 4, seed)
    assert found == reference.orderings(memories, 4, seed)
    for ordering in found:
        values = memories[:, ordering].tolist()
        assert values == sorted(values)


@given(st.integers(0, 2**32))
def test_the_vote_is_the_references(seed):
    random = np.random.default_rng(seed)
    objectives = [random.permutation(6)[: random.integers(7)].tolist() for _ in range(5)]
    weights, (one, other) = (
        random.random(5).tolist(),
        random.choice([0, 1, 200], (2, 6)).astype("u1"),
    )
    rules = kernels.Rules(range(6), objectives, weights, np.zeros(20, np.uint8))
    expected = reference.vote(objectives, weights, one, other)
    assert rules.vote(one.tobytes(), other.tobytes()) == pytest.approx(expected)


def test_it_learns_the_level_and_the_position_and_not_the_clock(learnt):
    assert learnt.objectives_[0] == [platformer.LEVEL, platformer.PAGE, platformer.OFFSET]
    assert learnt.weights_[0] > 0.5
    assert learnt.weights_.sum() == pytest.approx(1)
    assert not any(platformer.CLOCK_HIGH in each for each in learnt.objectives_)
    assert learnt.motif_weights_.sum() == 67
    assert not (learnt.motifs_ & platformer.START).any()
    assert learnt.motifs_[0].tolist() == [platformer.RIGHT] * 10


def test_the_opening_holds_the_menus_and_resets():
    play = ["R"] * 200
    assert opening_length(Movie(["", "T", "D", "T", "", *play, "T", *play])) == 5
    assert opening_length(Movie(["", "", *play])) == 2
    assert opening_length(Movie(play, np.arange(200) == 90)) == 91


def test_movies_that_teach_nothing():
    for movie, message in [
        (Movie([]), "0 frames of play"),
        (Movie(["R"] * 2**17), "131,072 frames of play"),
        (Movie(["L"] * 300), "nothing in memory rises"),
        (Movie(demonstration().buttons, rom_name="Other", rom_checksum="02" * 16), "ROM: 'Other'"),
        (Movie(demonstration().buttons, rom_checksum=Platformer.checksum, pal=True), "PAL timing"),
        ("demo.fm2", "see Movie.read"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            Learnfun().fit(Platformer(), movie)


def test_the_plot(learnt):
    from matplotlib.figure import Figure

    (line,) = learnt.plot(1, Figure().subplots()).lines
    assert line.get_label().endswith("0x3 0x4 0x5")
    assert line.get_ydata()[0] < 0.1 < 0.9 < line.get_ydata()[-1]
