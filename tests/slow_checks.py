"""Runs the checks that need their own builds or servers, and knows which of them are due.

A check that passes writes a digest of the files that it covers to .ci/passed/, which is committed.
It is due whenever their digest is another, so the rule needs neither history nor a cache.

    python -m tests.slow_checks due
    python -m tests.slow_checks run sanitize
"""

import hashlib
import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Check:
    """In a pattern of paths, * also matches a slash."""

    command: tuple[str, ...]
    contents: tuple[str, ...]  # files that it covers, besides its script and this file
    names: tuple[str, ...] = ()  # files of which only the path matters
    mentions: tuple[tuple[str, bytes], ...] = ()  # files that it covers if they hold this text

    def digest(self, root: Path) -> str:
        contents = (self.command[0], "tests/slow_checks.py", *self.contents)
        digest = hashlib.sha256(environment(root).encode())
        for name in source_files(root):
            data = (root / name).read_bytes()
            mentioning = tuple(pattern for pattern, text in self.mentions if text in data)
            if matches(name, contents + mentioning):
                digest.update(f"{name}\0{len(data)}\0".encode() + data)
            elif matches(name, self.names):
                digest.update(f"{name}\0\0".encode())
        return digest.hexdigest()


KERNELS = ("CMakeLists.txt", "cpp/*", "src/*")
# The kernels trust the arrays that they are given, so a change to a caller can also corrupt memory.
CALLERS = ("fastml/*.py", b"_kernels")
CHECKS = {
    "test-installs": Check(
        ("tests/check_installs.sh",),
        (
            *("pyproject.toml", "setup.py", "MANIFEST.in", "*CMakeLists.txt", ".gitignore"),
            *("fastml/__init__.py", "fastml/_kernels/__init__.py", "fastml/cli/__init__.py"),
            *("fastml/book.py", "tests/compile_once.sh"),
        ),
        names=("fastml/*", "cpp/*", "src/*", "README.md", "LICENSE"),
    ),
    "test-sql": Check(
        ("tests/tree/check_sql.sh",),
        (
            *("fastml/tree/_sql/*", "fastml/tree/_conditions.py", "fastml/_base/input/encoders.py"),
            *("tests/tree/test_sql.py", "tests/tree/databases.py"),
        ),
    ),
    "test-tiers": Check(
        ("tests/native/check_tiers.sh",),
        (
            *KERNELS,
            *("tests/native/*.cpp", "tests/native/*.h", "tests/native/CMakeLists.txt"),
            *("tests/native/emulated/*", "tests/neighbors/test_hard_cases.py"),
        ),
    ),
    "sanitize": Check(
        ("tests/native/check_sanitizers.sh", "address"), KERNELS, mentions=(CALLERS,)
    ),
    "sanitize-threads": Check(
        ("tests/native/check_sanitizers.sh", "threads"),
        (*KERNELS, "tests/native/thread_suppressions.txt", "tests/neighbors/test_concurrency.py"),
        mentions=(CALLERS, ("tests/*/test_*.py", b"thread")),
    ),
}


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def source_files(root: Path) -> list[str]:
    """What `git add --all` would commit."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=root, text=True).split("\0")
    return sorted({name for name in names if (root / name).is_file()})


def environment(root: Path) -> str:
    """A pass vouches for no other architecture or compiler, nor for data that was absent."""
    compiler = subprocess.check_output(["c++", "-dumpversion"], text=True).strip()
    has_data = Path(os.environ.get("FASTML_DATA", root.parent / "shared" / "data")).is_dir()
    return f"{platform.system()} {platform.machine()} {compiler} {has_data}"


def stamp(name: str, root: Path) -> Path:
    return root / ".ci" / "passed" / name


def is_due(name: str, check: Check, root: Path) -> bool:
    """After a merge, a stamp may hold a digest from each side."""
    passed = stamp(name, root).read_text().split() if stamp(name, root).exists() else []
    return check.digest(root) not in passed


def run(name: str, check: Check, root: Path) -> int:
    """Returns the check's exit status."""
    before = check.digest(root)
    stamp(name, root).unlink(missing_ok=True)
    # These variables could make a check run fewer tests, examples or tiers than its stamp claims.
    narrowing = ("PYTEST_ADDOPTS", "FASTML_EXAMPLES", "FASTML_ISA")
    variables = {key: value for key, value in os.environ.items() if key not in narrowing}
    status = subprocess.call(check.command, cwd=root, env=variables)
    if status == 0 and check.digest(root) == before:
        stamp(name, root).parent.mkdir(parents=True, exist_ok=True)
        stamp(name, root).write_text(before + "\n")
    elif status == 0:
        print(f"{name} is still due: its files changed while it ran", file=sys.stderr)
    return status


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["due"]:
            print(*(name for name, check in CHECKS.items() if is_due(name, check, ROOT)))
        case ["run", name] if name in CHECKS:
            sys.exit(run(name, CHECKS[name], ROOT))
        case _:
            sys.exit(__doc__)
