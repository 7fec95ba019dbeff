"""From a demonstration to what the search needs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fastml._base.types import Array, Floats
from fastml._kernels import play as kernels
from fastml.play._buttons import SELECT, START
from fastml.play._games import Game, frames_of, header_of
from fastml.play._movie import Movie
from fastml.play._objectives import find_orderings, ranks_of, weight_of

type Report = Callable[[int, float], None]

MAX_FRAMES, _MIN_FRAMES = 2**16, 100
_LONGEST_MENU = 1800
# Aimless play starts from so many places in the demonstration, and goes on for so many frames.
_DEPARTURES, _AIMLESS_FRAMES = 12, 400
_CURVE_POINTS = 200


@dataclass(frozen=True)
class Lesson:
    """`opening` leads from power-on through the menus, and `chunks` has the rest of the
    demonstration, a motif in each row. `curves` has each objective's rank through it, in 255ths."""

    objectives: list[list[int]]
    weights: Floats
    curves: Array
    opening: Movie
    chunks: Array
    core: str

    @property
    def addresses(self) -> list[int]:
        return sorted({address for objective in self.objectives for address in objective})

    @property
    def motifs(self) -> Array:
        """The chunks, and one that presses Start."""
        press = np.arange(kernels.MOTIF_FRAMES) < kernels.MOTIF_FRAMES // 2
        return np.vstack([self.chunks, START * press]).astype(np.uint8)

    def rules(self) -> kernels.Rules:
        place_of = {address: place for place, address in enumerate(self.addresses)}
        objectives = [[place_of[address] for address in each] for each in self.objectives]
        return kernels.Rules(list(place_of), objectives, self.weights.tolist(), self.motifs)


def opening_length(movie: Movie) -> int:
    """Play begins at the first button after the last early Start or Select, and after any reset."""
    is_menu = movie.buttons & (START | SELECT) != 0
    is_menu[min(len(movie) // 3, _LONGEST_MENU) :] = False
    menu_end = max(np.flatnonzero(is_menu | (movie.commands != 0)), default=-1) + 1
    presses = np.flatnonzero(movie.buttons[menu_end:] & ~np.uint8(START | SELECT))
    return int(menu_end + presses[0]) if len(presses) else len(movie)


def learn(game: Game, movie: Movie, seed: int, report: Report) -> Lesson:
    start = opening_length(movie)
    if not _MIN_FRAMES <= (length := len(movie) - start) <= MAX_FRAMES:
        raise ValueError(
            f"the movie has {length:,} frames of play after its menus and resets, and from "
            f"{_MIN_FRAMES} to {MAX_FRAMES:,} are needed"
        )
    size = kernels.MOTIF_FRAMES
    chunks = movie.buttons[start : start + length // size * size].reshape(-1, size)
    departures = np.unique(
        np.linspace(0, max(length - _AIMLESS_FRAMES, length // 2), _DEPARTURES).astype(int)
    )
    addresses, memories, states = _memories(game, movie, start, departures.tolist(), report)

    times, runs = _aimless_runs(
        game, dict(zip(departures.tolist(), states, strict=True)), chunks, addresses, seed, report
    )
    shown, aimless = memories[np.concatenate(times)], np.concatenate(runs)
    # A clock ticks in most runs, whatever is pressed. It would make any objective seem to rise.
    ticks = np.mean([(run != run[0]).any(axis=0) for run in runs], axis=0) > 0.75
    is_clock = ticks & (shown == aimless).all(axis=0)
    pairs = shown[:, ~is_clock], aimless[:, ~is_clock]
    addresses, memories = addresses[~is_clock], memories[:, ~is_clock]

    orderings = find_orderings(memories, seed)
    weights = np.array([weight_of(each, memories, *pairs) for each in orderings])
    if not weights.any():
        raise ValueError(
            "nothing in memory rises more in the movie than in idle or random play: record one "
            "that makes progress, and check with `fastml play show` that it replays"
        )
    best = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    points = np.linspace(0, length - 1, _CURVE_POINTS).astype(int)
    curves = np.array([255 * ranks_of(memories, orderings[i])[points] for i in best], np.uint8)
    opening = Movie(movie.buttons[:start], movie.commands[:start], **header_of(game))
    objectives = [addresses[orderings[i]].tolist() for i in best]
    return Lesson(objectives, weights[best] / weights.sum(), curves, opening, chunks, game.core)


def _aimless_runs(
    game: Game, states: dict[int, bytes], chunks: Array, addresses: Array, seed: int, report: Report
) -> tuple[list[Array], list[Array]]:
    """From the state at each frame, one run idles and two play random motifs. For each run, this
    gives the frames at which its motifs end, and the bytes at the addresses then."""
    random, size, times, runs = np.random.default_rng(seed), kernels.MOTIF_FRAMES, [], []
    for number, (departure, state) in enumerate(states.items(), 1):
        count = min(_AIMLESS_FRAMES, chunks.size - 1 - departure) // size
        for inputs in np.zeros((count, size), int), *random.choice(chunks, (2, count)):
            game.restore(state)
            run = []
            for motif in inputs.tolist():
                for buttons in motif:
                    game.step(buttons)
                run.append(game.ram[addresses])
            times.append(departure + size * np.arange(1, count + 1))
            runs.append(np.array(run))
        report(3 * count * size, 0.3 + 0.7 * number / len(states))
    return times, runs


def _memories(
    game: Game, movie: Movie, start: int, departures: list[int], report: Report
) -> tuple[Array, Array, list[bytes]]:
    """The addresses that change in play, their bytes after each frame, and the state at each
    departure. The movie runs twice, so that the other addresses take no memory."""
    first, changes = None, None
    for count in frames_of(game, movie):
        if count > start:
            first = game.ram.copy() if first is None else first
            changes = game.ram != first if changes is None else changes | (game.ram != first)
        report(1, 0.15 * count / len(movie))
    addresses = np.flatnonzero(np.asarray(changes))
    memories, states = np.empty((len(movie) - start, len(addresses)), np.uint8), []
    for count in frames_of(game, movie):
        if (frame := count - 1 - start) >= 0:
            memories[frame] = game.ram[addresses]
            states += [game.state()] if frame in departures else []
        report(1, 0.15 + 0.15 * count / len(movie))
    return addresses, memories, states
