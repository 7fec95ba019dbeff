from collections.abc import Sequence

from fastml._base.types import Array

MOTIF_FRAMES: int
MOTIFS_BEHIND: int
MUTANTS: int

def orderings(memories: Array, count: int, seed: int, /) -> list[list[int]]:
    """Random lists of columns, by which no row is below the one before it."""

class Game: ...

class PythonGame(Game):
    def __init__(self, game: object, /) -> None: ...

class Core(Game):
    """See cpp/play/core.h."""

    def __init__(self, library: bytes, rom_path: bytes, rom: bytes, folder: bytes, /) -> None: ...
    @property
    def name(self) -> str: ...
    @property
    def frames_per_second(self) -> float: ...
    def step(self, buttons: int, /) -> None: ...
    def reset(self) -> None: ...
    def ram(self) -> Array:
        """The core's own bytes, not a copy."""

    def state(self) -> bytes: ...
    def restore(self, state: bytes, /) -> None: ...
    def screen(self) -> Array: ...

class Round:
    def parts(self, count: int, /) -> list[Round]: ...

class Outcome: ...

class Rules:
    """See cpp/play/rules.h."""

    def __init__(
        self,
        addresses: Sequence[int],
        objectives: Sequence[Sequence[int]],
        weights: Sequence[float],
        motifs: Array,
        /,
    ) -> None: ...
    def vote(self, one: bytes, other: bytes, /) -> float: ...
    def run(self, round: Round, games: Sequence[Game], /) -> Outcome:
        """Emulate the round's trials, with a thread for each game."""

class Search:
    """See cpp/play/search.h."""

    def __init__(
        self, rules: Rules, game: Game, seed: int, played: int, plan: Sequence[int], /
    ) -> None: ...
    def propose(self) -> Round: ...
    def advance(self, round: Round, outcomes: Sequence[Outcome], game: Game, /) -> None:
        """The outcomes, one for each part of the round, are left empty."""

    @property
    def played(self) -> int: ...
    @property
    def plan(self) -> list[int]: ...
    @property
    def settled(self) -> list[int]: ...
    @property
    def behind(self) -> int: ...
    @property
    def memory(self) -> bytes:
        """The objectives' bytes after the last motif played."""

    @property
    def effort(self) -> tuple[int, float]:
        """The frames emulated, and the seconds that they took."""
