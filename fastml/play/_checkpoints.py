"""A search as a movie. A comment holds the plan, so that the movie alone is enough to resume."""

import hashlib
import re
from copy import copy
from typing import NamedTuple

import numpy as np

from fastml._base.types import Array
from fastml._kernels import play as kernels
from fastml.play._learning import Lesson
from fastml.play._movie import Movie

_COMMENT = re.compile(r"playfun (\w+) ([0-9]{1,9})((?: [0-9]{1,9})+)")


class Checkpoint(NamedTuple):
    """`settled` runs from power-on to the plan's start. `played` counts motifs."""

    settled: Movie
    played: int
    plan: list[int]

    def movie(self, lesson: Lesson, seed: int, frames: int) -> Movie:
        """What has been played, up to `frames` after the opening."""
        behind = lesson.motifs[self.plan[: min(self.played, kernels.MOTIFS_BEHIND)]]
        plan = " ".join(map(str, [_identity(lesson, seed), self.played, *self.plan]))
        whole = extended(self.settled, behind.ravel())
        return _cut(whole, len(lesson.opening) + frames, [f"core {lesson.core}", f"playfun {plan}"])


def checkpoint_of(movie: Movie, lesson: Lesson, seed: int) -> Checkpoint:
    found = next(filter(None, map(_COMMENT.fullmatch, movie.comments)), None)
    if not found:
        raise ValueError("the movie cannot be resumed, since Playfun did not write it")
    if found[1] != _identity(lesson, seed):
        raise ValueError("the movie cannot be resumed, since it has another model or seed")
    played = int(found[2])
    length = len(lesson.opening) + max(played - kernels.MOTIFS_BEHIND, 0) * kernels.MOTIF_FRAMES
    if len(movie) <= len(lesson.opening) + (played - 1) * kernels.MOTIF_FRAMES:
        raise ValueError("the movie cannot be resumed, since it has been cut short")
    return Checkpoint(_cut(movie, length, []), played, list(map(int, found[3].split())))


def extended(movie: Movie, buttons: Array) -> Movie:
    longer = copy(movie)
    longer.buttons = np.append(movie.buttons, buttons)
    longer.commands = np.pad(movie.commands, (0, len(buttons)))
    return longer


def _cut(movie: Movie, length: int, comments: list[str]) -> Movie:
    shorter = copy(movie)
    shorter.buttons, shorter.commands = movie.buttons[:length], movie.commands[:length]
    shorter.comments = comments
    return shorter


def _identity(lesson: Lesson, seed: int) -> str:
    parts = seed, lesson.objectives, lesson.weights.tolist(), lesson.chunks.tobytes()
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
