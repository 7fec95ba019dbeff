import sys
import warnings
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from fastml import cli

STEPS = np.arange(60)
TABLE = pl.DataFrame(
    {
        "ticket": STEPS + 100,
        "size": STEPS % 20 / 2,
        "sky": np.array(["sun", "rain", "\x1b[2J"])[STEPS % 3],
        "fruit": np.where(STEPS % 20 > 8, "pear", "晴"),
    }
)


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    monkeypatch.setattr(cli.gc, "set_threshold", lambda *_: None)
    TABLE.write_csv("t.csv")

    def command(line, status=0):
        monkeypatch.setattr(sys, "argv", ["fastml", *line.split()])
        with warnings.catch_warnings(action="default"), pytest.raises(SystemExit) as stop:
            cli.main()
        output = SimpleNamespace(**capsys.readouterr()._asdict())
        assert (stop.value.code or 0) == status, output.err
        return output

    return command
