"""A recording of a game's inputs."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np

from fastml.io import FilePath, replacing
from fastml.play import _fm2
from fastml.play._buttons import POWER, RESET, as_byte


class Movie:
    """The buttons held in each frame, from power-on. `len(movie)` is the number of frames.

    Parameters
    ----------
    buttons : iterable of int or str
        For each frame, letters of "RLDUTSBA" (right, left, down, up, start, select, B, A), or a
        byte with those as its bits, from the highest.
    commands : array-like of int or None, default=None
        For each frame: 1 resets the console before it, 2 cycles the power, and 0 does neither.
    rom_name : str, default=""
        The game's name.
    rom_checksum : str or None, default=None
        The game's `Emulator.checksum`. The movie is refused for any other game. None fits all.
    pal : bool, default=False
        Whether it was made at 50 frames a second, and not 60.
    comments : iterable of str, default=()
        Notes of one line each.

    Attributes
    ----------
    buttons, commands : ndarray of uint8
        A byte for each frame.

    Examples
    --------
    >>> Movie(["", "T", "RA"]).buttons.tolist()
    [0, 8, 129]
    """

    def __init__(
        self,
        buttons: Iterable[int | str],
        commands: Any = None,
        *,
        rom_name: str = "",
        rom_checksum: str | None = None,
        pal: bool = False,
        comments: Iterable[str] = (),
    ) -> None:
        if isinstance(buttons, str):
            raise TypeError("buttons must have an item for each frame, and not be one string")
        self.buttons = np.array(list(map(as_byte, buttons)), np.uint8)
        given = np.zeros_like(self.buttons) if commands is None else np.asarray(commands)
        if (
            given.shape != self.buttons.shape
            or not np.isin(given, range(1 + (RESET | POWER))).all()
        ):
            raise ValueError("commands must have 0, 1 or 2 for each frame")
        if not re.fullmatch("[0-9a-f]{32}", "0" * 32 if rom_checksum is None else rom_checksum):
            raise ValueError(
                f"rom_checksum must be an Emulator's checksum, not {rom_checksum!r:.60}"
            )
        self.commands = given.astype(np.uint8)
        self.rom_name, self.rom_checksum, self.pal = rom_name, rom_checksum, pal
        self.comments = [comments] if isinstance(comments, str) else list(comments)

    @classmethod
    def read(cls, path: FilePath) -> Self:
        """Read an FM2 file, as FCEUX writes it in text or in binary.

        Parameters
        ----------
        path : str or path-like
            The file.

        Returns
        -------
        Movie
            Its frames and its header.

        Raises
        ------
        InputError
            If it is malformed, starts from a saved state, or uses more than the first pad.
        """
        buttons, commands, header = _fm2.parse(Path(path).expanduser().read_bytes(), path)
        return cls(buttons, commands, **header)

    def write(self, path: FilePath) -> None:
        """Write an FM2 file, which FCEUX plays.

        Parameters
        ----------
        path : str or path-like
            The file to write. An existing one is replaced only once the new one is whole.
        """
        with replacing(path) as file:
            file.write(self._formatted())

    def __len__(self) -> int:
        return len(self.buttons)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Movie) and self._formatted() == other._formatted()

    def __repr__(self) -> str:
        return f"<Movie of {len(self):,} frames for {self.rom_name or 'any game'}>"

    def _formatted(self) -> bytes:
        return _fm2.formatted(_fm2.Contents(self.buttons, self.commands, vars(self)))
