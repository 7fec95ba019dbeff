import os

import pytest

import fastml
from fastml._base.runtime import thread_count


def test_show_config(monkeypatch, capsys):
    monkeypatch.setenv("FASTML_ISA", "baseline")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    fastml.show_config()
    version, tier, threads = capsys.readouterr().out.splitlines()
    assert version == f"fastml {fastml.__version__}"
    assert tier.startswith("tier: baseline")
    assert threads == "threads: 1"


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
def test_thread_count(monkeypatch, n_jobs, cap, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", cap)
    assert thread_count(n_jobs) == expected
