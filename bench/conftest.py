from importlib.util import find_spec

import pytest

import fastml
from bench.libraries import MODULES, environment_for
from bench.report import Report
from bench.worker import time_in_worker

REPORT = Report()


def pytest_configure(config):
    # Long jobs are timed once, by the worker alone.
    config.addinivalue_line("filterwarnings", "ignore:Benchmark fixture was not used")


@pytest.fixture
def race(benchmark, monkeypatch):
    """Times a contestant for the report. `judge(answer)` asserts, or returns a remark."""

    def run(section, workload, contestant, make_job, *arguments, judge, needs=None):
        if needs and not needs.exists():
            pytest.skip(f"{needs.name} is absent; see docs/development.md")
        if contestant in MODULES and not find_spec(MODULES[contestant]):
            pytest.skip(f"{contestant} is not installed")
        for name, value in environment_for(contestant).items():
            monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name, raising=False)
        benchmark.group = section
        seconds, answer = time_in_worker(benchmark, make_job, *arguments)
        REPORT.add(section, workload, contestant, seconds, judge(answer) or "")

    return run


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("ratios: the fastest other column over the first")
    fastml.show_config()
    for line in ["", *REPORT.lines()]:
        terminalreporter.write_line(line)
