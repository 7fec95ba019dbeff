import os
from unittest.mock import Mock

import pytest

import fastml
from fastml._base import cgroups, runtime
from fastml._base.runtime import thread_count
from tests.support import run_python


@pytest.fixture
def quota(monkeypatch):
    """Eight cores, and a stand-in for reading the cgroups' files."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(cgroups, "cpu_quota", read := Mock(return_value=None))
    caches = runtime._cpu_quota, runtime._thread_limit
    for each in caches:
        each.cache_clear()
    yield read
    for each in caches:
        each.cache_clear()


def test_show_config(monkeypatch, capsys, quota):
    monkeypatch.setenv("FASTML_ISA", "baseline")
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    fastml.show_config()
    version, tier, threads = capsys.readouterr().out.splitlines()
    assert version == f"fastml {fastml.__version__}"
    assert tier.startswith("tier: baseline")
    assert threads == "threads: 3"


def test_an_unknown_tier(monkeypatch):
    monkeypatch.setenv("FASTML_ISA", "mmx")
    with pytest.raises(ValueError, match="'mmx', but this CPU has only baseline"):
        fastml.NearestNeighbors().fit([[0]])


@pytest.mark.parametrize(
    ("n_jobs", "cap", "expected"),
    [
        (None, "", 8),
        (None, "3,1", 3),
        (None, "99", 8),
        (None, "0", 8),
        (-2, "", 7),
        (-99, "", 1),
        (5, "2", 5),
    ],
)
def test_thread_count(monkeypatch, quota, n_jobs, cap, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", cap)
    assert thread_count(n_jobs) == expected


def test_a_quota_limits_the_default_and_is_read_once(monkeypatch, quota):
    quota.return_value = 3
    for cap, counts in [("", [3, 2, 5]), ("2", [2, 1, 5]), ("6", [3, 2, 5])]:
        monkeypatch.setenv("OMP_NUM_THREADS", cap)
        assert list(map(thread_count, [None, -2, 5])) == counts
    assert quota.call_count == 1


V1, V2 = "cgroup cgroup rw,cpu,cpuacct", "cgroup2 cgroup2 rw"


@pytest.mark.parametrize(
    ("groups", "root", "mount", "quotas", "expected"),
    [
        ("0::/", "/", V2, {".": "200000 100000"}, 2),
        ("0::/", "/", V2, {".": "max 100000"}, None),
        ("0::/a/b", "/", V2, {"a/b": "150000 100000", "c": "1 100000"}, 2),
        ("0::/a/b", "/", V2, {"a/b": "max 100000", "a": "30000 10000", ".": "40000 10000"}, 3),
        ("0::/a:b", "/", V2, {"a:b": "1000 100000"}, 1),
        ("0::/a", "/", V2, {"a": "nonsense", ".": "5 0"}, None),
        (
            "3:cpuset:/c\n2:cpu,cpuacct:/a/b\n0::/c",
            "/",
            V1,
            {"a/b": "-1 9", "a": "36 9", "c": "1 9"},
            4,
        ),
        ("2:cpu,cpuacct:/docker/x/a", "/docker/x", V1, {"a": "2 1", ".": "3 1"}, 2),
        ("2:cpu,cpuacct:/", "/docker/x", V1, {".": "3 1"}, 3),
        ("2:cpu:/", "/", "cgroup cgroup rw,cpuset", {".": "3 1"}, None),
        ("nonsense", "/", V2, {".": "3 1"}, None),
    ],
)
def test_cgroup_quotas(tmp_path, groups, root, mount, quotas, expected):
    top = tmp_path / "control groups"
    for name, text in quotas.items():
        (top / name).mkdir(parents=True, exist_ok=True)
        files = {"cpu.max": text}
        if mount != V2:
            files = dict(zip(["cpu.cfs_quota_us", "cpu.cfs_period_us"], text.split(), strict=True))
        for file, contents in files.items():
            (top / name / file).write_text(f"{contents}\n")
    point = str(top).replace(" ", r"\040")
    (tmp_path / "cgroup").write_text(f"{groups}\n")
    (tmp_path / "mountinfo").write_text(
        f"1 0 8:1 / / rw - ext4 /dev/sda rw\n2 1 0:9 {root} {point} rw shared:4 - {mount}\n"
    )
    assert cgroups.cpu_quota(tmp_path) == expected
    assert cgroups.cpu_quota(tmp_path / "absent") is None


CLUSTER = """
import os, distributed, joblib

def threads():
    import os, distributed
    from unittest.mock import patch
    from fastml._base import cgroups, runtime
    with patch.object(os, "sched_getaffinity", lambda _: range(8), create=True):
        with patch.object(cgroups, "cpu_quota", lambda: None):
            return runtime.thread_count(None)

{before}
with distributed.Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as client:
    assert os.environ["OMP_NUM_THREADS"] == "1"
    print(threads(), client.submit(threads).result())
print(threads(), *joblib.Parallel(2)([joblib.delayed(threads)()]))
os.environ["OMP_NUM_THREADS"] = "3"
print(threads())
"""


@pytest.mark.parametrize(
    ("inherited", "before", "expected"),
    [
        ({}, "", 8),
        ({"MALLOC_TRIM_THRESHOLD_": "0", "MKL_NUM_THREADS": "2"}, "threads()", 8),
        ({}, "os.environ['OMP_NUM_THREADS'] = '1'", 1),
        ({"MALLOC_TRIM_THRESHOLD_": "0", "OMP_NUM_THREADS": "1"}, "", 1),
    ],
)
def test_a_local_dask_cluster_limits_only_its_workers(inherited, before, expected):
    ours = ("_NUM_THREADS", "MALLOC_TRIM_THRESHOLD_", "PYTHONHASHSEED")
    environment = {name: value for name, value in os.environ.items() if not name.endswith(ours)}
    counts = run_python(code=CLUSTER.format(before=before), env=environment | inherited).split()
    assert list(map(int, counts)) == [expected, 1, expected, 1, 3]
