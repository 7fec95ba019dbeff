"""The public learner."""

from typing import Any, Self

import numpy as np

from fastml._base.estimator.model import Model
from fastml._base.estimator.parameters import check_count, seed_of
from fastml._base.extras import import_extra
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.progress import Progress, reporting
from fastml._base.types import Array, Floats
from fastml._kernels import play as kernels
from fastml.play._games import Game, check_same_game
from fastml.play._learning import Lesson, learn
from fastml.play._movie import Movie

_SHOWN_ADDRESSES = 4


class Learnfun(Model[Lesson]):
    """Learns what progress means in a game, from one recording of it.

    An objective is a list of RAM addresses whose bytes, compared in order, rose as the recording
    went on: a world, then a level, then a position.

    Parameters
    ----------
    random_state : int, Generator, RandomState or None, default=0
        Seeds the choice of objectives. None means 0.

    Attributes
    ----------
    objectives_ : list of list of int
        Each objective's addresses, the most significant first. The heaviest objective is first.
    weights_ : ndarray of shape (n_objectives,)
        They add up to 1. An objective weighs more if it rose through the recording, and if it
        prefers the recording to idle and random play.
    motifs_ : ndarray of shape (n_motifs, 10)
        The distinct runs of ten inputs in the recording, the commonest first.
    motif_weights_ : ndarray of shape (n_motifs,)
        How often each appears.

    Examples
    --------
    >>> learnt = Learnfun().fit(Emulator("game.nes"), Movie.read("demo.fm2"))  # doctest: +SKIP
    """

    def __init__(self, random_state: Any = 0) -> None:
        self.random_state = random_state

    @property
    def objectives_(self) -> list[list[int]]:
        """Each objective's addresses."""
        return [list(each) for each in self._snapshot().objectives]

    @property
    def weights_(self) -> Floats:
        """Each objective's weight."""
        return self._snapshot().weights.copy()

    @property
    def motifs_(self) -> Array:
        """The distinct runs of ten inputs."""
        return self._counted_motifs()[0]

    @property
    def motif_weights_(self) -> Array:
        """How often each motif appears."""
        return self._counted_motifs()[1]

    def fit(self, emulator: Game, movie: Movie, *, progress: Progress = None) -> Self:
        """Replay a recording, and learn from the game's memory.

        Parameters
        ----------
        emulator : Emulator
            The game. It is restarted, and left in no particular state.
        movie : Movie
            From power-on, with 100 to 65,536 frames of play after the menus. It should show every
            kind of progress, such as the end of a level.
        progress : bool, callable or None, default=None
            True shows a bar. A callable is given the number of frames emulated.

        Returns
        -------
        self
            The fitted model.
        """
        check_same_game(movie, emulator)
        with reporting(progress, "frames") as report:
            self._fitted = learn(emulator, movie, seed_of(self.random_state), report)
        return self

    def plot(self, n_objectives: int = 8, ax: Any = None) -> Any:
        """Draw how the heaviest objectives rose through the recording. It needs the `plot` extra.

        Parameters
        ----------
        n_objectives : int, default=8
            How many to draw.
        ax : matplotlib.axes.Axes or None, default=None
            Where to draw. None makes a figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        lesson, count = self._snapshot(), check_count("n_objectives", n_objectives)
        if ax is None:
            _, ax = import_extra("matplotlib.pyplot", "plot").subplots(figsize=(8, 5))
        frames = len(lesson.opening) + np.linspace(0, lesson.chunks.size, lesson.curves.shape[1])
        for objective, weight, curve in zip(
            lesson.objectives[:count], lesson.weights, lesson.curves, strict=False
        ):
            addresses = " ".join(f"{address:#x}" for address in objective[:_SHOWN_ADDRESSES])
            more = " …" * (len(objective) > _SHOWN_ADDRESSES)
            ax.plot(frames, curve / 255, label=f"{weight:.1%}: {addresses}{more}")
        ax.set(xlabel="Frame of the recording", ylabel="Rank among the objective's values")
        ax.legend(title="Weight and addresses", fontsize="small")
        return ax

    def _counted_motifs(self) -> tuple[Array, Array]:
        motifs, counts = np.unique(self._snapshot().chunks, axis=0, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return motifs[order], counts[order]

    def _state(self, fitted: Lesson) -> State:
        return vars(fitted) | {"opening": vars(fitted.opening)}

    def _restore(self, state: State) -> Lesson:
        objectives = fields.field(state, "objectives", list)
        addresses = [address for objective in objectives for address in objective]
        require(
            addresses and all(type(a) is int and 0 <= a < 2**31 for a in addresses), "objectives"
        )
        chunks = fields.array(state, "chunks", np.uint8, None, kernels.MOTIF_FRAMES)
        require(len(chunks), "chunks")
        for name, kind in ("rom_name", str), ("rom_checksum", str), ("pal", bool):
            fields.field(state["opening"], name, kind)
        return Lesson(
            objectives,
            fields.floats(state, "weights", len(objectives), least=0),
            fields.array(state, "curves", np.uint8, len(objectives), None),
            Movie(**state["opening"]),
            chunks,
            fields.field(state, "core", str),
        )
