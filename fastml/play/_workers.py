"""Where a round's trials run: on this machine's threads, or on Dask's workers."""

import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fastml._base.cluster import connected, shipped
from fastml._kernels import play as kernels
from fastml.play._emulator import Emulator
from fastml.play._games import Game
from fastml.play._learning import Lesson

type Runner = Callable[[kernels.Round], list[kernels.Outcome]]


def native_copy(game: Game) -> kernels.Game:
    """A copy in the same state. A core then runs with no Python between its frames."""
    copy = pickle.loads(pickle.dumps(game))
    return copy._core if type(copy) is Emulator else kernels.PythonGame(copy)


@contextmanager
def runner(lesson: Lesson, game: Game, threads: int, scheduler: Any) -> Iterator[Runner]:
    if scheduler is None:
        rules = lesson.rules()
        games = [native_copy(game) for _ in range(min(threads, kernels.MUTANTS))]
        yield lambda trials: [rules.run(trials, games)]
        return
    with connected(scheduler) as client:
        submit = shipped(client, _Worker(lesson, game), _Worker.run)

        def run(trials: kernels.Round) -> list[kernels.Outcome]:
            # Left to itself, Dask would queue every part on the worker that has the lesson.
            places = [[each] for each, count in client.nthreads().items() for _ in range(count)]
            places = places or [[]]  # a cluster may have no workers yet
            futures = [
                submit(part, workers=place, allow_other_workers=True)
                for part, place in zip(trials.parts(len(places)), places, strict=False)
            ]
            return list(client.gather(futures))

        yield run


class _Worker:
    """A worker's copy of the lesson, and a game for each of its threads."""

    def __init__(self, lesson: Lesson, game: Game) -> None:
        self._lesson, self._game, self._own = lesson, game, threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Worker, (self._lesson, self._game)

    def run(self, trials: kernels.Round) -> kernels.Outcome:
        if not vars(self._own):
            self._own.rules, self._own.game = self._lesson.rules(), native_copy(self._game)
        outcome: kernels.Outcome = self._own.rules.run(trials, [self._own.game])
        return outcome
