"""How well Playfun plays, over ten seeds: python -m bench.play [GAME]

Every player gets as many frames after the menus as the scripted demonstration has. The movies are
kept in build/play/.
"""

import sys
from pathlib import Path
from statistics import median

import numpy as np

from bench.report import markdown
from fastml.play import Emulator, Learnfun, Movie, Playfun
from tests.play.games import GAMES

FOLDER = Path(__file__).parents[1] / "build" / "play"
SEEDS = range(10)


def rows(name):
    rom, demonstration, judge = GAMES[name]
    emulator, shown = Emulator(rom), demonstration()
    scores = {"Random buttons": [], "Random motifs": [], "Playfun": []}
    for seed in SEEDS:
        learnt, random = Learnfun(seed).fit(emulator, shown), np.random.default_rng(seed)
        opening, chunks = learnt._fitted.opening.buttons, learnt._fitted.chunks
        frames, output = len(shown) - len(opening), FOLDER / f"{name} {seed}.fm2"
        # Random buttons leave out Start and Select, which would only pause.
        buttons = (random.integers(256, size=len(chunks)) & 0xF3).repeat(10)
        # Airstriker's last menu follows the opening, and random buttons would get lost in it.
        buttons[:30] = chunks.ravel()[:30]
        movies = [
            Movie([*opening, *buttons]),
            Movie([*opening, *random.choice(chunks, len(chunks)).ravel()]),
            Playfun(learnt, random_state=seed).play(emulator, frames, output=output),
        ]
        for found, movie in zip(scores.values(), movies, strict=True):
            found.append(judge(emulator, movie))
        print(name, seed, *(found[-1] for found in scores.values()), file=sys.stderr)
    cells = (f"{median(each):g} ({min(each)} to {max(each)})" for each in scores.values())
    return [["", "Demonstration", *scores], [name, str(judge(emulator, shown)), *cells]]


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    tables = list(map(rows, sys.argv[1:] or GAMES))
    print(*markdown([tables[0][0], *(table[1] for table in tables)]), sep="\n")
