"""Finding a ROM's core, and loading a private copy of it."""

import hashlib
import json
import os
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from fastml._kernels import play as kernels

MAX_ROM_BYTES = 2**28
_INES_MAGIC, _INES_HEADER_BYTES, _TRAINER_BYTES = b"NES\x1a", 16, 512
_NES_RAM_BYTES = 2048


def checksum_of(rom: bytes) -> str:
    """FCEUX's: the MD5 of a NES game's program and graphics, without the file's header."""
    start, size = _ines_layout(rom) or (0, len(rom))
    return hashlib.md5(rom[start : start + size], usedforsecurity=False).hexdigest()


def check_rom(rom: bytes, name: str) -> None:
    """Cores trust their files, and the Genesis one runs any bytes at all."""
    suffix, layout = Path(name).suffix.lower(), _ines_layout(rom)
    if not rom:
        problem = "it is empty"
    elif suffix == ".nes" and not layout:
        problem = "it has no iNES header"
    elif layout and not 0 < layout[1] <= len(rom) - layout[0]:
        problem = f"its header promises {layout[1]:,} bytes, and it has {len(rom) - layout[0]:,}"
    elif suffix == ".md" and b"SEGA" not in rom[0x100:0x110]:
        problem = "it has no Genesis header"
    else:
        return
    raise ValueError(f"{name} is not a ROM: {problem}")


def _ines_layout(rom: bytes) -> tuple[int, int] | None:
    """Where a NES file's program starts, and its size with the graphics."""
    if not rom.startswith(_INES_MAGIC) or len(rom) < _INES_HEADER_BYTES:
        return None
    return _INES_HEADER_BYTES + _TRAINER_BYTES * bool(rom[6] & 4), (2 * rom[4] + rom[5]) << 13


def default_core(rom: bytes, name: str) -> Path:
    """The core in stable-retro's wheel for this kind of file."""
    # Importing stable-retro would load its window system, and only its files are needed.
    if not (spec := find_spec("stable_retro")):
        raise ImportError(
            "There is no emulator core. In fastml's checkout, run: pip install '.[play]', or name "
            "a libretro core with core= or --core"
        )
    folder = Path(str(spec.origin)).with_name("cores")
    suffix = "nes" if _ines_layout(rom) else Path(name).suffix.lower()[1:]
    for description in sorted(folder.glob("*.json")):
        for console in json.loads(description.read_bytes()).values():
            # To the arcade core a .zip is a ROM, but here it is likelier to hold one.
            if suffix in console["ext"] and suffix != "zip":
                return next(folder.glob(f"{console['lib']}_libretro.*"))
    raise ValueError(
        f"{name} is not a ROM of a known console, such as .nes or .md: unpack it, or name its "
        "core with core= or --core"
    )


def load(core: Path, rom: bytes, name: str) -> kernels.Core:
    """The game at power-on."""
    folder = Path(tempfile.mkdtemp(prefix="fastml-core-"))
    try:
        library = Path(shutil.copyfile(core, folder / f"core{core.suffix}"))
        (rom_path := folder / f"game{Path(name).suffix}").write_bytes(rom)
        loaded = kernels.Core(os.fsencode(library), os.fsencode(rom_path), rom, os.fsencode(folder))
    except ValueError as error:
        raise ValueError(f"{name} cannot run on {core}: {error}") from None
    finally:
        # A loaded library needs no file, so even a kill leaves nothing behind.
        shutil.rmtree(folder)
    if not len(ram := loaded.ram()):
        raise ValueError(f"{core} does not show the game's RAM")
    if _ines_layout(rom):
        # A game may read RAM before it writes any, so it starts as it does in FCEUX.
        ram[:_NES_RAM_BYTES] = np.where(np.arange(len(ram[:_NES_RAM_BYTES])) & 4, 255, 0)
    return loaded
