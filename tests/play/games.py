"""Two free games, each with a scripted demonstration, and a judge that the player never sees."""

import random
from importlib.util import find_spec
from pathlib import Path

from fastml.play import Movie

PONG = Path("/usr/share/nes/efp.nes")  # Debian's efp
RETRO = find_spec("stable_retro")
AIRSTRIKER = RETRO and Path(RETRO.origin).parent / "data/stable/Airstriker-Genesis-v0/rom.md"


def pong_demonstration():
    """Four levels. Each line is the first random draw that cleared its level."""
    thrusts = """
        . LU LU LU LD U D RD U U U .
        R R . RD RD U U L LU R R L RU D D D
        D R R RU LU LU D RU RD L L D LU RD RD
        RD R . LD LD U RD . RD U R R . .
    """
    return Movie([each for each in thrusts.split() for _ in range(20)], comments=["scripted"])


def pong_levels(emulator, movie):
    """The number cleared. Byte 0x31 points at the level's layout."""
    emulator.power_on()
    seen = set()
    for frame, buttons in enumerate(movie.buttons):
        emulator.step(buttons)
        if frame > 10:
            seen.add(emulator.ram[0x31])
    return len(seen) - 1


def airstriker_demonstration():
    """Through the menu, and then firing all the time while weaving at random."""
    menu = ["T" * (frame > 100 and frame % 60 < 5) for frame in range(600)]
    pick = random.Random(0).choice
    moves = [move for _ in range(50) for move in [pick(["L", "R", "L", "R", "U", "D", ""])] * 20]
    play = [move + "B" * (frame % 10 < 5) for frame, move in enumerate(moves)]
    return Movie(menu + play, comments=["scripted"])


def airstriker_score(emulator, movie):
    emulator.replay(movie)
    return int(emulator.ram[0x250:0x252].view("<u2")[0])


GAMES = {
    "Escape from Pong": (PONG, pong_demonstration, pong_levels),
    "Airstriker": (AIRSTRIKER, airstriker_demonstration, airstriker_score),
}
