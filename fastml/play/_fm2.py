"""FCEUX's movie format: lines of a key and a value, then a line for each frame."""

import base64
import re
import uuid
from typing import Any, NamedTuple

import numpy as np

from fastml._base.types import Array
from fastml._errors import InputError
from fastml.play._buttons import POWER, RESET, as_letters

_FIRST_FRAME = re.compile(rb"(?<![^\r\n])[ \t]*\|")
_FRAME = re.compile(r"\| *(\d{1,9})\|([^|]{8})\|([^|]{8})?\|\|?")
_UNSUPPORTED = {
    "savestate": "starts from a saved state: record it from power-on",
    "saveram": "starts from a saved game: record it from power-on, without one",
    "fourscore": "uses four pads, and only one is supported",
    "port2": "uses the expansion port, and only a pad is supported",
    "fds": "is for the Famicom Disk System, which is not supported",
}


class Contents(NamedTuple):
    buttons: Array
    commands: Array
    header: dict[str, Any]  # Movie's other parameters


def parse(data: bytes, path: object) -> Contents:
    data = data.removeprefix(b"\xef\xbb\xbf")
    first = _FIRST_FRAME.search(data)
    head, body = (data[: first.start()], data[first.start() :]) if first else (data, b"")
    # FCEUX writes a ROM's name in the system's own encoding.
    pairs = [[*line.decode(errors="replace").split(None, 1), "", ""] for line in head.splitlines()]
    keys = {key.lower(): value.strip() for key, value, *_ in pairs}
    if keys.get("version") != "3":
        raise InputError(f"{path} is not an FM2 movie: it has no line 'version 3'")
    for key, problem in _UNSUPPORTED.items():
        if keys.get(key, "0") not in ("0", ""):
            raise InputError(f"{path} {problem}")
    if keys.get("port0", "1") != "1" or keys.get("port1", "0") not in ("0", "1"):
        raise InputError(
            f"{path} uses a Zapper or lacks the first pad, and only a pad is supported"
        )

    # The TAS editor puts its project after the frames, and says how many there are.
    stated = re.fullmatch(r"[0-9]{1,10}", keys.get("length", ""))
    length = int(stated[0]) if stated else None
    if keys.get("binary", "0") == "0":
        frames = _text_frames(body, len(pairs) + 1, length, path)
    else:
        width = 2 + (keys.get("port1") == "1")
        cells = np.frombuffer(body[1:], np.uint8)
        records = cells[: len(cells) // width * width].reshape(-1, width)
        frames = np.pad(records, [(0, 0), (0, 3 - width)])
    commands, buttons, second = frames[:length].T
    for is_bad, problem in [
        (second != 0, "presses the second pad, and only the first is supported"),
        (commands > RESET | POWER, "has a command other than reset and power"),
    ]:
        if is_bad.any():
            raise InputError(f"{path}, frame {is_bad.argmax()}, {problem}")
    header = {
        "rom_name": keys.get("romfilename", ""),
        "rom_checksum": _checksum(keys.get("romchecksum", ""), path),
        "pal": keys.get("palflag", "0") != "0",
        "comments": [value.strip() for key, value, *_ in pairs if key.lower() == "comment"],
    }
    return Contents(buttons, commands, header)


def _text_frames(body: bytes, first_line: int, length: int | None, path: object) -> Array:
    frames: list[list[int]] = []
    for number, raw in enumerate(body.splitlines(), first_line):
        if len(frames) == length:
            break
        if not (line := raw.decode("latin-1").strip()):
            continue
        if not (cells := _FRAME.fullmatch(line)):
            raise InputError(f"{path}, line {number}: {line!r:.40} is not like |0|R......A|||")
        frames.append([int(cells[1]), _pad(cells[2]), _pad(cells[3] or "")])
    return np.array(frames, np.int64).reshape(-1, 3)


def _pad(cell: str) -> int:
    return sum(128 >> i for i, letter in enumerate(cell) if letter not in ". ")


def _checksum(text: str, path: object) -> str | None:
    try:
        is_base64 = text.startswith("base64:")
        digest = base64.b64decode(text[7:]) if is_base64 else bytes.fromhex(text.removeprefix("0x"))
    except ValueError:
        digest = b"?"
    if len(digest) not in (0, 16):
        raise InputError(f"{path} has a romChecksum that is no MD5: {text!r:.60}")
    return digest.hex() or None


def formatted(contents: Contents) -> bytes:
    buttons, commands, header = contents
    checksum = bytes.fromhex(header["rom_checksum"] or "")
    keys = [
        ("version", 3),
        ("emuVersion", 20605),
        ("rerecordCount", 0),
        ("palFlag", int(header["pal"])),
        ("romFilename", header["rom_name"]),
        *[("romChecksum", f"base64:{base64.b64encode(checksum).decode()}")] * bool(checksum),
        # The same inputs make the same file.
        ("guid", str(uuid.uuid5(uuid.NAMESPACE_OID, checksum + buttons.tobytes())).upper()),
        *{"fourscore": 0, "microphone": 0, "port0": 1, "port1": 0, "port2": 0}.items(),
        *(("comment", comment) for comment in header["comments"]),
    ]
    pads = list(map(as_letters, range(256)))
    lines = [f"{key} {' '.join(str(value).split())}" for key, value in keys]
    lines += (
        f"|{c}|{pads[b]}|||" for c, b in zip(commands.tolist(), buttons.tolist(), strict=True)
    )
    return "\n".join([*lines, ""]).encode(errors="replace")
