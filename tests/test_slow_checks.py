"""The rule by which a slow check may be skipped."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from tests.conftest import ROOT
from tests.slow_checks import CALLERS, CHECKS, Check, is_due, matches, run, source_files

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

CHECK = Check(("true",), ("cpp/*",), names=("fastml/*",), mentions=(CALLERS,))


@pytest.fixture
def root(tmp_path):
    """A checkout in which CHECK has passed."""
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for folder in ("cpp/core", "fastml"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / ".gitignore").write_text("*.so")
    (tmp_path / "cpp/core/a.h").write_text("a")
    (tmp_path / "fastml/plain.py").write_text("a")
    (tmp_path / "fastml/caller.py").write_text("import fastml._kernels")
    assert is_due("check", CHECK, tmp_path)
    assert run("check", CHECK, tmp_path) == 0
    return tmp_path


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("git add --all", False),
        ("echo b >> fastml/plain.py", False),
        ("touch cpp/core/a.h notes.md fastml/built.so", False),
        ("echo b >> cpp/core/a.h", True),
        ("mv cpp/core/a.h cpp/core/b.h", True),
        ("git add --all && rm cpp/core/a.h", True),
        ("touch cpp/new.h", True),
        ("touch fastml/new.py", True),
        ("echo b >> fastml/caller.py", True),
        ("echo import fastml._kernels >> fastml/plain.py", True),
    ],
)
def test_a_check_is_due_when_what_it_covers_changes(root, change, expected):
    subprocess.run(change, shell=True, cwd=root, check=True)
    assert is_due("check", CHECK, root) == expected


def test_a_failure_withdraws_an_earlier_pass(root):
    assert run("check", replace(CHECK, command=("false",)), root) == 1
    assert is_due("check", CHECK, root)


def test_a_pass_does_not_count_if_files_changed_meanwhile(root):
    editing = replace(CHECK, command=("sh", "-c", "echo b > cpp/core/a.h"))
    assert run("check", editing, root) == 0
    assert is_due("check", editing, root)
    (root / "cpp/core/a.h").write_text("a")
    assert is_due("check", editing, root)


def test_a_pass_without_the_real_data_does_not_count_with_it(root, monkeypatch):
    monkeypatch.setenv("FASTML_DATA", str(root / "data"))
    run("check", CHECK, root)
    assert not is_due("check", CHECK, root)
    (root / "data").mkdir()
    assert is_due("check", CHECK, root)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a checkout")
@pytest.mark.parametrize("name", CHECKS)
def test_no_covered_file_has_moved_away(name):
    files, check = source_files(ROOT), CHECKS[name]
    for pattern in (check.command[0], *check.contents, *check.names):
        assert any(matches(file, (pattern,)) for file in files), pattern
