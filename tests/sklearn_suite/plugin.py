"""A pytest plugin that runs scikit-learn's own tests with fastml's classes in place of its own.

`make test-sklearn` passes if enough of the tests that run fastml's code pass, and each of the
others is in `expected_failures.py`.
"""

import sys
from collections import Counter
from pathlib import Path

import pytest
import sklearn.cluster
import sklearn.ensemble
import sklearn.manifold
import sklearn.neighbors
import sklearn.tree

import fastml.neighbors
import fastml.tree
from tests.sklearn_suite.expected_failures import REASON_OF

LEAST_SHARE = 0.85
PACKAGE = str(Path(fastml.__file__).parent)

# scikit-learn's ensembles and the like are imported already, and keep its own classes.
for theirs, ours in (sklearn.neighbors, fastml.neighbors), (sklearn.tree, fastml.tree):
    for name in set(theirs.__all__) & set(ours.__all__):
        setattr(theirs, name, getattr(ours, name))

touching, outcomes = set(), {}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    def note(code, _):
        if code.co_filename.startswith(PACKAGE):
            touching.add(item.nodeid)
        return sys.monitoring.DISABLE

    tool, start = sys.monitoring.PROFILER_ID, sys.monitoring.events.PY_START
    sys.monitoring.use_tool_id(tool, "fastml")
    sys.monitoring.register_callback(tool, start, note)
    sys.monitoring.set_events(tool, start)
    sys.monitoring.restart_events()
    try:
        return (yield)
    finally:
        sys.monitoring.free_tool_id(tool)


def pytest_runtest_logreport(report):
    if report.failed or (report.when == "call" and report.passed and report.nodeid in touching):
        outcomes[report.nodeid.rpartition("::")[2]] = report.passed


def verdict():
    """The lines of the summary, and whether the run passes."""
    failed = Counter(name.partition("[")[0] for name, passed in outcomes.items() if not passed)
    reasons = Counter()
    for test, count in failed.items():
        reasons[REASON_OF.get(test, f"UNEXPECTED: {test}")] += count
    passed = sum(outcomes.values())
    stale = [f"NO LONGER FAILS: {test}" for test in REASON_OF if test not in failed]
    lines = [f"{count:5}  {reason}" for reason, count in reasons.most_common()]
    lines += [*stale, f"{passed} of the {len(outcomes)} tests that touch fastml pass"]
    return lines, failed.keys() == REASON_OF.keys() and passed >= LEAST_SHARE * len(outcomes)


def pytest_sessionfinish(session):
    if session.exitstatus == pytest.ExitCode.TESTS_FAILED and verdict()[1]:
        session.exitstatus = pytest.ExitCode.OK


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line("\n".join(verdict()[0]))
