"""fastml predict in a pipeline, as a process of its own."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import fastml

TABLE = pl.DataFrame({"sky": ["sun", "rain"], "note": ["\x1b[2J", "x"]})
ANSWERS = "prediction\nout\nin\n"


@pytest.fixture(autouse=True)
def files(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("t.csv")
    fastml.ID3Classifier().fit(TABLE[["sky"]], ["out", "in"]).save("m")


def run(line, stdout=subprocess.PIPE):
    command = [sys.executable, "-m", "fastml", *line.split()]
    options = {"stderr": subprocess.PIPE, "text": True, "timeout": 60}
    return subprocess.run(command, stdout=stdout, check=False, **options)


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_holds_only_the_rows(name):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        done = run(f"predict m t.csv -o {name}", log)
    assert Path("log").read_text() == f"earlier\n{ANSWERS}"
    assert done.stderr.startswith("Wrote 2 predictions to standard output")


def test_standard_output_may_not_be_the_input():
    with Path("t.csv").open("a") as table:
        assert "is the input" in run("predict m t.csv -o -", table).stderr
    assert pl.read_csv("t.csv").equals(TABLE)


@pytest.mark.parametrize("output", ["-", "out.csv"])
def test_a_closed_pipe_ends_quietly(output):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(f"predict m t.csv -o {output}", writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_control_codes_do_not_reach_a_terminal():
    screen, terminal = pty.openpty()
    assert run("predict m t.csv -o - --keep note", terminal).returncode == 0
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 1000)
    os.close(screen), os.close(terminal)
    assert shown.split() == [b"note,prediction", rb"\x1b[2J,out", b"x,in", b"$"]


def test_reasons_and_a_note_of_unseen_categories():
    Path("new.csv").write_text("sky\nsun\nfog\n")
    done = run("predict m new.csv -o - --reasons")
    assert done.stdout.splitlines()[:2] == ["prediction,reasons", "out,sky = sun"]
    assert done.stderr.splitlines()[0] == (
        "fastml: note: new.csv has categories that the model never saw: "
        "column 'sky' in 1 of 2 rows (new: 'fog'; known: 'rain', 'sun')"
    )
