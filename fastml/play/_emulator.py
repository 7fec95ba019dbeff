"""The public emulator."""

import hashlib
from itertools import chain, islice
from pathlib import Path
from typing import Any

from fastml._base.estimator.parameters import check_count
from fastml._base.extras import import_extra
from fastml._base.types import Array
from fastml.io import FilePath, replacing
from fastml.play import _cores
from fastml.play._buttons import as_byte
from fastml.play._games import frames_of, replay
from fastml.play._movie import Movie

_DIGEST_BYTES = 16


class Emulator:
    """A game, running on a libretro core from power-on. Any number can run at once.

    Parameters
    ----------
    rom : str or path-like
        The game's file, such as a .nes.
    core : str, path-like or None, default=None
        A libretro core's library, which is a program and so must be trusted. None takes the one
        that the `play` extra has for the ROM's console: FCEUmm for the NES.

    Attributes
    ----------
    name : str
        The ROM's file name without its suffix.
    checksum : str
        The ROM's MD5 in hexadecimal, as FCEUX computes it.

    Examples
    --------
    >>> emulator = Emulator("game.nes")  # doctest: +SKIP
    >>> emulator.step("RA")  # doctest: +SKIP
    >>> len(emulator.ram)  # doctest: +SKIP
    2048
    """

    def __init__(self, rom: FilePath, core: FilePath | None = None) -> None:
        path = Path(rom).expanduser()
        with path.open("rb") as file:
            self._rom, self._file_name = file.read(_cores.MAX_ROM_BYTES + 1), path.name
        if len(self._rom) > _cores.MAX_ROM_BYTES:
            raise ValueError(f"{rom} exceeds a ROM's limit of {_cores.MAX_ROM_BYTES >> 20} MiB")
        _cores.check_rom(self._rom, path.name)
        self._library = None if core is None else Path(core).expanduser().absolute()
        if self._library and not self._library.is_file():
            raise FileNotFoundError(f"there is no core at {core}")
        self.name, self.checksum = path.stem, _cores.checksum_of(self._rom)
        self.power_on()

    @property
    def ram(self) -> Array:
        """A copy of the console's RAM, as bytes."""
        return self._core.ram().copy()

    @property
    def core(self) -> str:
        """The core's own name."""
        return self._core.name

    @property
    def frames_per_second(self) -> float:
        """The console's frame rate."""
        return self._core.frames_per_second

    def power_on(self) -> None:
        """Start again, exactly as a new emulator does."""
        library = self._library or _cores.default_core(self._rom, self._file_name)
        self._core = _cores.load(library, self._rom, self._file_name)

    def reset(self) -> None:
        """Press the console's reset button."""
        self._core.reset()

    def step(self, buttons: int | str = 0) -> None:
        """Run one frame.

        Parameters
        ----------
        buttons : int or str, default=0
            Those held: letters of "RLDUTSBA" (right, left, down, up, start, select, B, A), or a
            byte with those as its bits, from the highest. On a Genesis, A presses C.
        """
        self._core.step(as_byte(buttons))

    def state(self) -> bytes:
        """Save the whole state of the console.

        Returns
        -------
        bytes
            What `restore` takes.
        """
        state = self._core.state()
        return self._digest(state) + state

    def restore(self, state: bytes) -> None:
        """Return to a saved state.

        Parameters
        ----------
        state : bytes
            From `state`, of any emulator with this game and core.
        """
        # A core trusts a state, and a wrong one could crash it.
        if state[:_DIGEST_BYTES] != self._digest(state[_DIGEST_BYTES:]):
            raise ValueError("the state is damaged, or is of another game or core")
        self._core.restore(state[_DIGEST_BYTES:])

    def screen(self) -> Array:
        """Get the picture that the last `step` drew.

        Returns
        -------
        ndarray of uint8, of shape (height, width, 3)
            Red, green and blue. It is empty before the first step.
        """
        return self._core.screen()

    def replay(self, movie: Movie) -> None:
        """Play a whole movie from power-on.

        Parameters
        ----------
        movie : Movie
            A movie of this game.
        """
        replay(self, movie)

    def write_gif(self, movie: Movie, path: FilePath, *, every: int = 3) -> None:
        """Play a movie from power-on, and write what it shows as a GIF.

        Parameters
        ----------
        movie : Movie
            A movie of this game.
        path : str or path-like
            The file to write.
        every : int, default=3
            Take one frame in so many. Each lasts 50 ms, so more makes the GIF faster and smaller.
        """
        pillow = import_extra("PIL.Image", "play")
        frames = islice(frames_of(self, movie), 0, None, check_count("every", every))
        screens = (screen for _ in frames if (screen := self.screen()).size)
        if (first := next(screens, None)) is None:
            raise ValueError("the movie has no frames to show")
        # A console may change its resolution, and a GIF cannot.
        size = first.shape[1], first.shape[0]
        pictures = (
            pillow.fromarray(each).resize(size, pillow.NEAREST).quantize()
            for each in chain([first], screens)
        )
        with replacing(path) as file:
            next(pictures).save(
                file, "gif", save_all=True, append_images=pictures, duration=50, loop=0
            )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_core": self._core.state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.power_on()
        self._core.restore(state["_core"])

    def _digest(self, state: bytes) -> bytes:
        return hashlib.sha256(f"{self.checksum} {self.core}".encode() + state).digest()[
            :_DIGEST_BYTES
        ]
