"""The public player."""

import warnings
from pathlib import Path
from time import monotonic
from typing import Any

from fastml._base.estimator.parameters import check_count, seed_of
from fastml._base.progress import Progress, reporting
from fastml._base.runtime import thread_count
from fastml._kernels import play as kernels
from fastml.io import FilePath, is_stream
from fastml.play._checkpoints import Checkpoint, checkpoint_of, extended
from fastml.play._games import Game, check_same_game, frames_of, replay
from fastml.play._learnfun import Learnfun
from fastml.play._learning import Lesson
from fastml.play._movie import Movie
from fastml.play._workers import native_copy, runner

_SECONDS_BETWEEN_WRITES = 2


class Playfun:
    """Plays a game, by searching for inputs that raise the objectives that `Learnfun` found.

    It keeps a plan of the next 320 frames. For each ten frames played it tries twelve mutants of
    the plan, and now and then it goes back up to 600 frames to try another way.

    Parameters
    ----------
    learnt : Learnfun
        A fitted model of the game.
    n_jobs : int or None, default=None
        The number of threads, of which twelve can be busy. None and -1 mean every usable core, -2
        all but one, and so on. It does not change the movie.
    random_state : int, Generator, RandomState or None, default=0
        Seeds the search. None means 0.

    Attributes
    ----------
    emulated_frames_ : int
        The frames that the last `play` emulated in its search.
    emulator_seconds_ : float
        The time that they took inside the core, over all threads.

    Examples
    --------
    >>> movie = Playfun(learnt).play(Emulator("game.nes"), 3600)  # doctest: +SKIP
    >>> movie.write("played.fm2")  # doctest: +SKIP
    """

    def __init__(self, learnt: Learnfun, n_jobs: int | None = None, random_state: Any = 0) -> None:
        self.learnt, self.n_jobs, self.random_state = learnt, n_jobs, random_state

    def play(
        self,
        emulator: Game,
        frames: int,
        scheduler: Any = None,
        progress: Progress = None,
        *,
        output: FilePath | None = None,
        resume: bool = False,
    ) -> Movie:
        """Play from power-on, through the recording's menus and onwards.

        Parameters
        ----------
        emulator : Emulator
            The game that was learnt. It is left at the movie's end.
        frames : int
            How many to play after the menus. A second has 60.
        scheduler : str, distributed.Client or None, default=None
            Run the mutants on this Dask cluster, whose workers need fastml and the core. It does
            not change the movie.
        progress : bool, callable or None, default=None
            True shows a bar. A callable is given the number of frames played.
        output : str, path-like or None, default=None
            An FM2 file to write every two seconds, on Ctrl-C, and at the end.
        resume : bool, default=False
            Go on from `output` if it exists. The movie is then the same as if nothing had stopped
            it. The model and the seed must be the same, and `frames` may be more.

        Returns
        -------
        Movie
            The recording's menu presses, and then the frames played.
        """
        if not isinstance(self.learnt, Learnfun):
            raise TypeError(f"learnt must be a Learnfun, not a {type(self.learnt).__name__}")
        lesson, seed = self.learnt._snapshot(), seed_of(self.random_state)
        frames, threads = check_count("frames", frames), thread_count(self.n_jobs)
        check_same_game(lesson.opening, emulator, "the model")
        if emulator.core != lesson.core:
            raise ValueError(f"the model was learnt on {lesson.core}, and not on {emulator.core}")
        start = _start(lesson, seed, frames, output, resume)
        replay(emulator, start.settled)
        game = native_copy(emulator)
        search = kernels.Search(lesson.rules(), game, seed, start.played, start.plan)

        def movie(length: int = frames) -> Movie:
            settled = extended(start.settled, lesson.motifs[search.settled].ravel())
            return Checkpoint(settled, search.played, search.plan).movie(lesson, seed, length)

        # A pipe cannot be written again, so it gets the last movie alone.
        draft = None if output is None or is_stream(output) else output
        size, written = kernels.MOTIF_FRAMES, -float("inf")
        with (
            runner(lesson, emulator, threads, scheduler) as run,
            reporting(progress, "frames") as report,
        ):
            try:
                report(min(search.played * size, frames), search.played * size / frames)
                while (left := frames - search.played * size) > 0:
                    if draft is not None and monotonic() > written + _SECONDS_BETWEEN_WRITES:
                        movie().write(draft)
                        written = monotonic()
                    trials = search.propose()
                    search.advance(trials, run(trials), game)
                    report(min(left, size), search.played * size / frames)
            finally:
                if output is not None:
                    movie().write(output)
        self.emulated_frames_, self.emulator_seconds_ = search.effort
        _check_replay(emulator, movie(search.played * size), len(movie()), lesson, search.memory)
        return movie()


def _start(
    lesson: Lesson, seed: int, frames: int, output: FilePath | None, resume: bool
) -> Checkpoint:
    if resume and output is None:
        raise ValueError("resume needs the output to go on from")
    if output is None or not (resume and Path(output).expanduser().exists()):
        return Checkpoint(lesson.opening, 0, [])
    movie = Movie.read(output)
    checkpoint = checkpoint_of(movie, lesson, seed)
    if (played := len(movie) - len(lesson.opening)) > frames:
        raise ValueError(
            f"{output} has {played:,} frames played already, so {frames:,} would cut it"
        )
    return checkpoint


def _check_replay(game: Game, movie: Movie, end: int, lesson: Lesson, memory: bytes) -> None:
    """Runs the movie without the saved states that the search trusts, and stops at `end`."""
    for count in frames_of(game, movie):
        if count == end:
            state = game.state()
    if game.ram[lesson.addresses].tobytes() != memory:
        warnings.warn(
            f"{game.core} does not restore its states exactly, so the movie plays otherwise than "
            "the search saw: try another core",
            stacklevel=3,
        )
    game.restore(state)
