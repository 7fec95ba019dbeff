"""The cost of Playfun's search, and its gain from a second worker."""

from contextlib import nullcontext
from time import perf_counter

import pytest

from bench.conftest import REPORT
from fastml.play import Emulator, Learnfun, Playfun
from tests.play.games import GAMES

FRAMES = 300


@pytest.mark.parametrize("name", GAMES)
def test_search(name):
    from distributed import Client

    rom, demonstration, _ = GAMES[name]
    if not (rom and rom.exists()):
        pytest.skip(f"{name} is not installed; see docs/development.md")
    emulator, movies = Emulator(rom), []
    learnt = Learnfun().fit(emulator, demonstration())
    for workers, count in ("Two threads", 2), ("One thread", 1), ("Two Dask workers", 2):
        player, is_dask = Playfun(learnt, count), "Dask" in workers
        cluster = {"n_workers": count, "threads_per_worker": 1, "dashboard_address": None}
        with Client(**cluster) if is_dask else nullcontext() as client:
            if client:
                player.play(emulator, 10, client)  # the workers import fastml
            start = perf_counter()
            movies.append(player.play(emulator, FRAMES, client))
            seconds = perf_counter() - start
        share, cost = player.emulator_seconds_ / seconds / count, player.emulated_frames_ / FRAMES
        remark = f"{share:.0%} in the core" + f"; {cost:.0f} emulated for one" * (count == 1)
        REPORT.add(f"Playing {FRAMES} frames", name, workers, seconds, remark)
    assert movies[0] == movies[1] == movies[2]
