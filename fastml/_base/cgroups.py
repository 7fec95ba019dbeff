"""The CPU quota that Linux's control groups give this process, as in a container."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath


def cpu_quota(process: Path = Path("/proc/self")) -> int | None:
    """The tightest quota of the process's groups and their ancestors, rounded up to whole cores."""
    try:
        return min(filter(None, map(_quota_of, _group_folders(process))), default=None)
    except OSError, ValueError:  # not Linux, or files of an unknown form
        return None


def _group_folders(process: Path) -> Iterator[Path]:
    """The folders of the process's CPU groups, and of each ancestor that is mounted."""
    # Version 1 lists a hierarchy's controllers. Version 2 has one hierarchy, and lists none.
    groups = {
        controller: PurePosixPath(path)
        for _, controllers, path in (line.split(":", 2) for line in _lines(process / "cgroup"))
        for controller in controllers.split(",")
    }
    for line in _lines(process / "mountinfo"):
        mount, _, source = line.partition(" - ")
        kind, *_, options = source.split(" ")
        has_cpu = kind == "cgroup2" or (kind == "cgroup" and "cpu" in options.split(","))
        if not has_cpu or (group := groups.get("" if kind == "cgroup2" else "cpu")) is None:
            continue
        root, mount_point = map(_unescaped, mount.split(" ")[3:5])
        # A container may see only its own group, under a path that names the host's.
        is_inside = group.is_relative_to(root) and ".." not in group.parts
        inner = group.relative_to(root) if is_inside else PurePosixPath()
        yield from (Path(mount_point, each) for each in (inner, *inner.parents))


def _quota_of(folder: Path) -> int | None:
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        # A group without a quota has no such file, or has "max" or -1 in it.
        with suppress(OSError, ValueError):
            quota, period = map(
                int, " ".join((folder / name).read_text() for name in names).split()
            )
            if quota > 0 and period > 0:
                return -(-quota // period)
    return None


def _lines(path: Path) -> list[str]:
    return path.read_text(errors="surrogateescape").splitlines()


def _unescaped(field: str) -> str:
    """mountinfo writes spaces and the like as octal escapes."""
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), field)
