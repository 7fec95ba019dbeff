from pathlib import Path

import pytest
from PIL import Image

from fastml.play import Movie
from tests.play import games
from tests.play.games import PONG


@pytest.mark.skipif(not (games.RETRO and PONG.exists()), reason="it needs the play extra and efp")
def test_from_a_recording_to_a_gif(run):
    Movie(games.pong_demonstration().buttons[:300]).write("demo.fm2")
    assert "objectives" in run(f"play learn {PONG} demo.fm2 -o m --plot m.png").out
    assert Path("m.png").read_bytes().startswith(b"\x89PNG")
    assert "Wrote 30 frames" in run(f"play run {PONG} m --frames 10 -o out.fm2").out
    assert "--resume" in run(f"play run {PONG} m --frames 10 -o demo.fm2", 1).err
    assert "Wrote 40 frames" in run(f"play run {PONG} m --frames 20 -o out.fm2 --resume").out
    run(f"play show {PONG} demo.fm2 -o out.gif")
    with Image.open("out.gif") as gif:
        assert (gif.width, gif.n_frames > 5) == (240, True)

    other = PONG.with_name("efpbw.nes")
    assert "another ROM: 'efp'" in run(f"play show {other} out.fm2 -o out.gif", 1).err
    assert "t.csv is not an FM2 movie" in run(f"play learn {PONG} t.csv -o m", 1).err
    assert "t.csv is not a ROM" in run("play learn t.csv demo.fm2 -o m", 1).err
