import re

from tests.conftest import ROOT
from tests.support import run_python
from tests.text import toy

EXAMPLES = ROOT / "examples"


def test_four_points():
    assert "[0, 0] is class B" in run_python(EXAMPLES / "four_points.py")


def test_dating(book_folder, tmp_path):
    output = run_python(EXAMPLES / "dating.py", book_folder, "--plot", tmp_path / "plot.png")
    assert "5 errors in 100" in output
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_digits(book_folder):
    assert "12 errors in 946" in run_python(EXAMPLES / "digits.py", book_folder)


def test_trees(data_folder):
    output = run_python(EXAMPLES / "trees.py", data_folder)
    assert "Lenses: 9 leaves" in output
    assert float(re.search(r"Titanic: ([\d.]+)%", output)[1]) > 75


def test_words(tmp_path):
    (tmp_path / "corpus.txt").write_text("a b c d e f\nu v w x y z\n" * 5000)
    output = run_python(EXAMPLES / "words.py", "corpus.txt", "a", "--plot", "a.png", cwd=tmp_path)
    assert re.fullmatch(r"a: (\w, ){4}\w\n", output)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_tags(data_folder):
    assert "because of: superhero" in run_python(
        EXAMPLES / "tags.py", data_folder / "tags" / "tags.csv"
    )


def test_text(tmp_path):
    (tmp_path / "text").write_text(toy.TEXT)
    output = run_python(EXAMPLES / "text.py", toy.write(tmp_path)[0], tmp_path / "text")
    assert output == "Anna | saw | boat\nBo | like | cat\n"
