"""fastml play"""

import sys
from pathlib import Path
from time import perf_counter

from click import Group, IntRange, argument, option

import fastml
from fastml._base.lettering import printable
from fastml.cli import _options
from fastml.cli._pictures import save_picture
from fastml.io import check_distinct, check_may_replace_with_model

play = Group("play", help="Learn a game from one recording, and play it.", no_args_is_help=False)
_rom = argument("rom", type=Path, help="The game, such as a .nes file.")
_core = option("--core", type=Path, metavar="FILE", help="A libretro core, in place of the usual.")
_seed = option("--seed", type=IntRange(0), default=0, help="Seeds the random choices.")


@play.command
@_rom
@argument("demo", type=Path, help="An FM2 recording from power-on.")
@_options.output("MODEL", "The file to write.")
@option("--plot", type=Path, metavar="PICTURE", help="Draw the objectives: .png, .svg or .pdf.")
@_seed
@_core
def learn(
    rom: Path, demo: Path, output: Path, plot: Path | None, seed: int, core: Path | None
) -> None:
    """Learn what progress means, from a recording."""
    start = perf_counter()
    for written in filter(None, [output, plot]):
        check_distinct(written, rom, demo)
    check_may_replace_with_model(output)
    emulator, movie = fastml.play.Emulator(rom, core), fastml.play.Movie.read(demo)
    learnt = fastml.play.Learnfun(seed).fit(emulator, movie, progress=sys.stderr.isatty())
    learnt.save(output)
    if plot:
        save_picture(learnt.plot().figure, plot)
    found = f"{len(learnt.objectives_)} objectives and {len(learnt.motifs_)} motifs"
    print(printable(f"Wrote {found} to {output} in {perf_counter() - start:.1f} s"))


@play.command
@_rom
@argument("model", type=Path, help="A file that learn wrote.")
@option("--frames", type=IntRange(1), required=True, help="How many to play. A second has 60.")
@_options.output("OUT.fm2", "The movie, which is written as it grows.")
@_seed
@option("--resume", is_flag=True, help="Go on from the movie, after a stop or for more frames.")
@option("--scheduler", metavar="ADDRESS", help="Search on this Dask cluster.")
@_core
def run(
    rom: Path,
    model: Path,
    frames: int,
    output: Path,
    seed: int,
    resume: bool,
    scheduler: str | None,
    core: Path | None,
) -> None:
    """Play the game, and write the movie."""
    start = perf_counter()
    check_distinct(output, rom, model)
    # The file may be the recording itself, or hours of search.
    if not resume and output.is_file() and output.stat().st_size:
        raise ValueError(f"{output} exists: go on with --resume, choose another name, or remove it")
    if not isinstance(learnt := fastml.load(model), fastml.play.Learnfun):
        raise ValueError(f"{model} holds a {type(learnt).__name__}, not a model of a game")
    emulator, player = fastml.play.Emulator(rom, core), fastml.play.Playfun(learnt, None, seed)
    movie = player.play(
        emulator, frames, scheduler, sys.stderr.isatty(), output=output, resume=resume
    )
    print(printable(f"Wrote {len(movie):,} frames to {output} in {perf_counter() - start:.1f} s"))


@play.command
@_rom
@argument("movie", type=Path, help="An FM2 file.")
@_options.output("OUT.gif", "The file to write.")
@option("--every", type=IntRange(1), default=3, help="Show one frame in so many, for 50 ms.")
@_core
def show(rom: Path, movie: Path, output: Path, every: int, core: Path | None) -> None:
    """Make a GIF of a movie."""
    check_distinct(output, rom, movie)
    fastml.play.Emulator(rom, core).write_gif(fastml.play.Movie.read(movie), output, every=every)
    print(printable(f"Wrote {output}"))
