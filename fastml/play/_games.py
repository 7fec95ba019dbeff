"""What learning and playing ask of an emulator, so that a game written in Python will do."""

from collections.abc import Iterator
from typing import Any, Protocol

from fastml._base.types import Array
from fastml.play._buttons import POWER, RESET
from fastml.play._movie import Movie

_PAL_RATE = 55


class Game(Protocol):
    """It must also pickle, and be deterministic. `Emulator` describes the members."""

    name: str
    checksum: str

    @property
    def core(self) -> str: ...
    @property
    def frames_per_second(self) -> float: ...
    @property
    def ram(self) -> Array: ...
    def power_on(self) -> None: ...
    def reset(self) -> None: ...
    def step(self, buttons: int) -> None: ...
    def state(self) -> bytes: ...
    def restore(self, state: bytes) -> None: ...


def header_of(game: Game) -> dict[str, Any]:
    is_pal = game.frames_per_second < _PAL_RATE
    return {"rom_name": game.name, "rom_checksum": game.checksum, "pal": is_pal}


def check_same_game(movie: Movie, game: Game, what: str = "the movie") -> None:
    if not isinstance(movie, Movie):
        raise TypeError(f"a Movie is needed, not {movie!r:.60}: see Movie.read")
    if movie.rom_checksum not in (None, game.checksum):
        raise ValueError(
            f"{what} is for another ROM: {movie.rom_name!r} with MD5 {movie.rom_checksum}, and not "
            f"{game.name!r} with {game.checksum}"
        )
    if movie.rom_checksum and movie.pal != header_of(game)["pal"]:
        raise ValueError(
            f"{what} is for {'PAL' if movie.pal else 'NTSC'} timing, but {game.core} runs "
            f"{game.name!r} at {game.frames_per_second:.0f} frames a second"
        )


def frames_of(game: Game, movie: Movie) -> Iterator[int]:
    """Plays the movie from power-on. After each frame it gives the number played."""
    check_same_game(movie, game)
    game.power_on()
    inputs = zip(movie.buttons.tolist(), movie.commands.tolist(), strict=True)
    for count, (buttons, command) in enumerate(inputs, 1):
        if command & POWER:
            game.power_on()
        elif command & RESET:
            game.reset()
        game.step(buttons)
        yield count


def replay(game: Game, movie: Movie) -> None:
    for _ in frames_of(game, movie):
        pass
