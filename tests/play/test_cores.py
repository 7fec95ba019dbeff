"""Real cores, on two free games."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

from fastml._kernels import play as kernels
from fastml.play import Emulator, Learnfun, Movie, Playfun
from tests.play import games
from tests.play.games import GAMES, PONG

NESTOPIA = next(Path("/usr/lib").glob("*/libretro/nestopia_libretro.so"), None)
pytestmark = pytest.mark.skipif(not games.RETRO, reason="the play extra is not installed")
needs_pong = pytest.mark.skipif(not PONG.exists(), reason="Debian's efp is not installed")


@pytest.mark.parametrize("name", [pytest.param("Escape from Pong", marks=needs_pong), "Airstriker"])
def test_a_played_movie_replays_in_a_fresh_emulator(name, tmp_path):
    rom, demonstration, judge = GAMES[name]
    emulator, fresh = Emulator(rom), Emulator(rom)
    assert judge(emulator, demonstration()) == {"Escape from Pong": 4, "Airstriker": 140}[name]
    learnt = Learnfun().fit(emulator, Movie(demonstration().buttons[:-660]))
    Playfun(learnt, 2).play(emulator, 25, output=tmp_path / "out.fm2")
    fresh.replay(movie := Movie.read(tmp_path / "out.fm2"))
    assert emulator.ram.any()
    assert (fresh.ram == emulator.ram).all()
    assert Playfun(learnt, 1).play(fresh, 25) == movie


@needs_pong
@pytest.mark.parametrize("core", [None, NESTOPIA])
def test_emulators_are_apart_and_restore_exactly(core):
    one, other = Emulator(PONG, core), Emulator(PONG, core)
    assert (len(one.ram), one.screen().size, round(one.frames_per_second)) == (2048, 0, 60)
    one.replay(Movie(["R"] * 100))
    state, copy = one.state(), pickle.loads(pickle.dumps(one))
    assert (one.ram != other.ram).any()
    other.restore(state)
    for emulator in one, other, copy:
        for _ in range(30):
            emulator.step("lu")
    assert one.ram.tobytes() == other.ram.tobytes() == copy.ram.tobytes()
    # The court is black, with white walls.
    assert one.screen().shape in [(224, 240, 3), (224, 256, 3)]
    assert np.median(one.screen()) < 20 < 220 < one.screen()[100, -2].min()
    with pytest.raises(ValueError, match="state is damaged"):
        one.restore(state[:-1])


@needs_pong
def test_commands_and_checksum():
    emulator = Emulator(PONG)
    assert emulator.checksum == "c723dfeeb7f274b79ecf83e22e8e65a8"
    rams = []
    for movie in (
        Movie(["R"] * 100),
        Movie(["R"] * 130, 2 * (np.arange(130) == 30)),
        Movie(["R"] * 130),
    ):
        emulator.replay(movie)
        rams.append(emulator.ram.tobytes())
    assert rams[0] == rams[1] != rams[2]


def test_errors_name_their_cause(tmp_path, monkeypatch):
    header = b"NES\x1a\1\1" + bytes(10)
    for name, data, message in [
        ("a.nes", b"", "it is empty"),
        ("a.nes", b"some text", "no iNES header"),
        ("a.nes", header + bytes(100), "promises 24,576 bytes"),
        ("README.md", b"# A title" * 100, "no Genesis header"),
        ("a.zip", b"PK", "not a ROM of a known console"),
    ]:
        (tmp_path / name).write_bytes(data)
        with pytest.raises(ValueError, match=message):
            Emulator(tmp_path / name)
    nes_core = Path(games.RETRO.origin).with_name("cores") / "fceumm_libretro.so"
    for core, message in [
        (tmp_path / "absent.so", "there is no core at"),
        (tmp_path / "README.md", "no library that loads"),
        (kernels.__file__, "lacks retro_api_version"),
        (nes_core, "no ROM that FCEUmm can run"),
    ]:
        with pytest.raises((ValueError, OSError), match=message):
            Emulator(games.AIRSTRIKER, core)
    monkeypatch.setitem(sys.modules, "stable_retro", None)
    with pytest.raises(ImportError, match=r"pip install '.\[play\]'"):
        Emulator(games.AIRSTRIKER)
