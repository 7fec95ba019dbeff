"""Polars in a forked child works, or fails with advice. It never hangs."""

import sys

import pytest

from tests.support import run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks a process with threads")

SCRIPT = """
import os, signal, sys
from pathlib import Path

Path("t.csv").write_text("a,b\\n" + "1,x\\n2,y\\n" * 500)
Path("v.txt").write_text("tea 1 2\\nmilk 3 4\\n")

def in_child(*statements):
    sys.stdout.flush()
    if pid := os.fork():
        assert os.waitpid(pid, 0)[1] == 0, "the child hung or crashed"
        return
    signal.alarm(30)
    for statement in statements:
        try:
            exec(statement, globals())
            print("works")
        except RuntimeError as error:
            print("refused" if "spawn" in str(error) else repr(error))
    sys.stdout.flush()
    os._exit(0)

READ = "import fastml; assert fastml.read_table('t.csv').shape == (1000, 2)"
"""


@pytest.fixture
def outcomes(tmp_path):
    return lambda *lines: run_python(code="\n".join([SCRIPT, *lines]), cwd=tmp_path).split()


@pytest.mark.parametrize("imports", ["fastml", "fastml, polars", "polars"])
def test_a_parent_that_started_no_pool(outcomes, imports):
    assert outcomes(f"import {imports}", "in_child(READ, READ)") == ["works"] * 2


def test_every_entry_is_refused_after_the_parent_read_a_table(outcomes):
    entries = [
        "fastml.read_table('t.csv')",
        "fastml.book.file2matrix('t.csv')",
        "fastml.ID3Classifier().fit(table, [0] * 1000)",
        "fastml.ID3Classifier().fit({'b': table['b']}, [0] * 1000)",
        "fastml.KNeighborsClassifier().fit([[0]] * 1000, table['b'])",
        "fastml.KNeighborsClassifier().fit([[0]] * 1000, labels)",
        "fastml.KNeighborsClassifier().fit([[0]] * 1000, [0] * 1000, table['a'])",
        "fastml.predict_file(fastml.ID3Classifier().fit([[1, 'x']], [0]), 't.csv', 'o.csv')",
        "fastml.WordVectors.read('v.txt')",
        "vectors.write('w.txt')",
        "vectors.embed(table['b'])",
        "fastml.Word2Vec().fit(table['b'])",
        "fastml.TagRecommender().fit(table['a'], table['a'], table['a'])",
        "fastml.io.write_frames('o.csv', iter([table]), True, 0)",
    ]
    without_polars = "vectors.write('w.bin'); fastml.WordVectors.read('w.bin').embed(['tea'])"
    assert outcomes(
        "import fastml.book; table = fastml.read_table('t.csv')",
        "import polars; labels = table['b'].cast(polars.Enum(['x', 'y']))",
        "vectors = fastml.WordVectors.read('v.txt')",
        "import fastml.io._forks; fastml.io._forks._PROBE_SECONDS = 99",  # longer than the alarm
        f"in_child(*{entries}, {without_polars!r}, 'in_child(READ)')",
        "exec(READ)",
    ) == ["refused"] * len(entries) + ["works", "refused", "works"]


@pytest.mark.parametrize("use", ["read_csv('t.csv')", "thread_pool_size()"])
@pytest.mark.parametrize(
    "blinding", ["", "import fastml.io._forks as forks; forks._PROCESS = Path('absent')"]
)
def test_a_pool_that_no_hook_saw_is_probed(outcomes, blinding, use):
    shorten = "import fastml.io._forks as forks; forks._PROBE_SECONDS = 0.3"
    assert outcomes(
        f"import polars; polars.{use}", blinding, f"in_child({shorten!r}, READ, READ)"
    ) == ["works", "refused", "refused"]
