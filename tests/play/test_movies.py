import base64
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastml import InputError
from fastml.play import Movie
from tests.support import damages

DIGEST = bytes(range(16))
HEADER = f"""version 3
emuVersion 22020
rerecordCount 12
palFlag 0
romFilename Some Game (U)
romChecksum base64:{base64.b64encode(DIGEST).decode()}
guid 452DE2C3-EF43-2FA9-77AC-0677FC51543B
fourscore 0
port0 1
port1 1
port2 0
comment author Bo
"""
FRAMES = "|1|........|........||\n|0|R......A|........||\n|0|  x T   |        ||\n"
EXPECTED = Movie(
    ["", "RA", "DT"],
    [1, 0, 0],
    rom_name="Some Game (U)",
    rom_checksum=DIGEST.hex(),
    comments=["author Bo"],
)


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "a.fm2").write_bytes(data if isinstance(data, bytes) else data.encode())
        return Movie.read(tmp_path / "a.fm2")

    return read


@pytest.mark.parametrize(
    "data",
    [
        HEADER + FRAMES,
        "\ufeff" + (HEADER + "\n" + FRAMES + "\n").replace("\n", " \r\n"),
        (HEADER + FRAMES).replace("\n", "\r"),
        HEADER.replace("romChecksum ", f"romChecksum 0x{DIGEST.hex()}\nother ") + FRAMES.strip(),
        HEADER + "length 3\n" + FRAMES + "a TAS editor's project",
        HEADER.encode() + b"binary 1\n|\1\0\0\0\x81\0\0\x28\0",
    ],
    ids=["plain", "Windows", "old Mac", "hexadecimal", "length", "binary"],
)
def test_reading(read, data):
    assert read(data) == EXPECTED
    assert EXPECTED.buttons.tolist() == [0, 129, 40]


@given(st.lists(st.tuples(st.integers(0, 255), st.integers(0, 2))), st.text(max_size=20))
def test_round_trip(tmp_path_factory, frames, text):
    buttons, commands = np.reshape(frames, (-1, 2)).astype(int).T
    movie = Movie(buttons, commands, rom_name=text, pal=True, comments=[f"a {text}\n|0|"])
    movie.write(path := tmp_path_factory.getbasetemp() / "trip.fm2")
    assert Movie.read(path) == movie
    assert Movie.read(path).buttons.tolist() == buttons.tolist()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "not an FM2 movie"),
        (HEADER + "savestate base64:AAAA\n" + FRAMES, "starts from a saved state"),
        (HEADER + "fourscore 1\n", "four pads"),
        (HEADER + "port1 2\n", "Zapper"),
        (HEADER + "romChecksum base64:AA\n", "no MD5"),
        (HEADER + FRAMES + "|0|R..", "line 16: '|0|R..' is not like"),
        (HEADER + FRAMES + "|0|........|R.......||", "frame 3, presses the second pad"),
        (HEADER + "|16|........|||", "frame 0, has a command"),
    ],
)
def test_what_is_refused(read, data, message):
    with pytest.raises(InputError, match=message.replace("|", r"\|")):
        read(data)


def test_damage_is_read_or_refused(read):
    count = 0
    for data in damages((HEADER + FRAMES).encode(), 300):
        with suppress(InputError):
            count += len(read(data)) < 9
    assert 50 < count < 280


def test_bad_arguments():
    for arguments in [["X"]], [[256]], ["RA"], [[1], [0, 0]], [[1], [9]]:
        with pytest.raises((ValueError, TypeError), match=r"buttons|commands"):
            Movie(*arguments)
