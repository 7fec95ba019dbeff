import shutil

import numpy as np
import pytest

from fastml import load
from fastml.play import Learnfun, Movie, Playfun, _playfun
from tests.play import platformer
from tests.play.platformer import RIGHT, START, A, Platformer, demonstration, distance_of


@pytest.mark.parametrize("seed", range(3))
def test_it_outplays_the_demonstration(learnt, seed):
    game, player = Platformer(), Playfun(learnt, 1, seed)
    movie = player.play(game, 1345)
    assert len(movie) == 30 + 1345
    assert list(movie.buttons[:30]) == list(demonstration().buttons[:30])
    # That is twice the demonstration's time, and nearly three times its distance.
    assert game.distance == distance_of(movie) > 2.7 * distance_of(demonstration())
    assert game.bytes[platformer.MODE] == platformer.PLAYING
    assert player.emulated_frames_ <= 250 * 1345


class Corridor:
    """A door stops the walk, unless a key was fetched long before. Fetching it loses time."""

    name, checksum, core, frames_per_second = "corridor", "02" * 16, "Python", 60
    door, waits_for_start = 560, False

    def power_on(self):
        self.x = self.key = 0

    @property
    def ram(self):
        return np.array(divmod(self.x, 256), np.uint8)

    def state(self):
        return np.array([self.x, self.key]).tobytes()

    def restore(self, state):
        self.x, self.key = np.frombuffer(state, int).tolist()

    def step(self, buttons):
        if self.waits_for_start:
            self.key |= self.x == self.door and buttons == START
        else:
            self.key |= self.x < 250 and buttons == A
        self.x += buttons == RIGHT and (self.x < self.door or self.key)


@pytest.mark.parametrize("waits_for_start", [False, True], ids=["backtracks", "presses Start"])
def test_it_gets_past_a_dead_end(waits_for_start):
    game = Corridor()
    game.waits_for_start = waits_for_start
    learnt = Learnfun().fit(game, Movie(([RIGHT] * 50 + [A] * 10) * 9))
    ends = []
    for seed in range(8):
        Playfun(learnt, 1, seed).play(game, 1200)
        ends.append(game.x)
    assert np.count_nonzero(np.array(ends) > game.door + 200) >= (8 if waits_for_start else 6)


def test_threads_change_nothing(learnt, tmp_path):
    learnt.save(tmp_path / "model")
    first = Playfun(learnt, 1).play(Platformer(), 300)
    assert Playfun(load(tmp_path / "model"), 3).play(Platformer(), 300) == first
    assert Playfun(learnt, 1, 1).play(Platformer(), 300) != first


def test_dask_changes_nothing(learnt):
    from distributed import Client

    with Client(
        n_workers=2, threads_per_worker=2, processes=False, dashboard_address=None
    ) as client:
        movie = Playfun(learnt).play(Platformer(), 100, client)
    assert movie == Playfun(learnt, 1).play(Platformer(), 100)


@pytest.mark.parametrize("stop", [0, 95, 700])
def test_resuming_gives_the_same_movie(learnt, monkeypatch, tmp_path, stop):
    monkeypatch.setattr(_playfun, "_SECONDS_BETWEEN_WRITES", 0)
    monkeypatch.setattr("os.fsync", lambda _: None)
    stopped, killed, short = (tmp_path / name for name in ("stopped", "killed", "short"))

    def interrupt(frames):
        if frames > stop:
            shutil.copy(stopped, killed)
            raise KeyboardInterrupt

    player = Playfun(learnt, 1)
    with pytest.raises(KeyboardInterrupt):
        player.play(Platformer(), 800, progress=interrupt, output=stopped)
    assert len(Movie.read(killed)) < len(Movie.read(stopped)) < 800
    player.play(Platformer(), stop + 1, output=short, resume=True)
    whole = player.play(Platformer(), 800)
    for path in stopped, killed, short:
        assert player.play(Platformer(), 800, output=path, resume=True) == whole == Movie.read(path)


def test_a_wrong_resume_loses_nothing(learnt, tmp_path):
    Playfun(learnt).play(Platformer(), 100, output=(path := tmp_path / "out"))
    text = path.read_text()
    for seed, frames, changed, message in [
        (1, 200, text, "another model or seed"),
        (0, 50, text, "would cut it"),
        (0, 200, text.replace("comment playfun", "comment"), "did not write it"),
        (0, 200, text[: text.index("|")], "cut short"),
        (0, 200, text.replace("\n|", " 999\n|", 1), "damaged"),
    ]:
        path.write_text(changed)
        with pytest.raises(ValueError, match=message):
            Playfun(learnt, 1, seed).play(Platformer(), frames, output=path, resume=True)
        assert path.read_text() == changed


class Forgetful(Platformer):
    def restore(self, state):
        super().restore(state)
        self.bytes[platformer.LEVEL] += 1


def test_inexact_states_and_other_games(learnt):
    with pytest.warns(UserWarning, match="does not restore its states exactly"):
        Playfun(learnt, 1).play(Forgetful(), 50)
    with pytest.raises(ValueError, match="the model is for another ROM: 'platformer'"):
        Playfun(learnt).play(Corridor(), 50)
