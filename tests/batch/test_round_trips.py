"""A table that pandas or Polars wrote gets from predict_file what it gets from predict."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastml
from tests.base import test_containers
from tests.base.containers import nullable, tables

ROWS, FITTED = 12, 8
CASES = {"ash", "Ash"}
WITHOUT_GAPS = {"kinds": test_containers.NOT_TEXT, "may_have_gaps": False}
LEARNERS = test_containers.LEARNERS | {
    "radius": (lambda: fastml.RadiusNeighborsClassifier(1, outlier_label=-1), WITHOUT_GAPS),
    "radius regressor": (lambda: fastml.RadiusNeighborsRegressor(1e30), WITHOUT_GAPS),
    "chosen k": (lambda: fastml.KNeighborsClassifierCV(3), WITHOUT_GAPS),
    "chosen k regressor": (lambda: fastml.KNeighborsRegressorCV(3), WITHOUT_GAPS),
}
WRITERS = {
    "pandas.csv": lambda table, path: nullable(table).to_csv(path, index=False),
    "pandas.tsv": lambda table, path: nullable(table).to_csv(path, sep="\t", index=False),
    "pandas.parquet": lambda table, path: nullable(table).to_parquet(path),
    "polars.csv": lambda table, path: in_polars_for_text(table).write_csv(path),
    "polars.tsv": lambda table, path: in_polars_for_text(table).write_csv(path, separator="\t"),
    "polars.parquet": lambda table, path: in_polars(table).write_parquet(path),
}


def in_polars(table):
    return pl.from_arrow(pa.table(table))


def in_polars_for_text(table):
    """Polars writes a duration only once it is text."""
    return in_polars(table).with_columns(pl.col(pl.Duration).dt.to_string("iso"))


def texts_of(table):
    return {name: table[name].to_pylist() for name in table.keys() & {"text", "category"}}


def has_lost_its_gaps(table, name):
    """pandas writes the same empty cell for "" and for a missing value."""
    is_pandas_text = name in ("pandas.csv", "pandas.tsv")
    return is_pandas_text and any(
        "" in cells[:FITTED] and None in cells for cells in texts_of(table).values()
    )


def as_meant(table, name):
    """A new category is a known one in another letter case, and a new "" in text is a gap."""
    meant = dict(table)
    for column, cells in texts_of(table).items():
        known = set(cells[:FITTED])
        respelt = {cell: cell.swapcase()[0] + "sh" for cell in CASES - known if CASES & known}
        if "" not in known and not name.endswith("parquet"):
            respelt[""] = None
        meant[column] = pa.array([respelt.get(cell, cell) for cell in cells], pa.string())
    return pa.table(meant)


def from_file(model, path, **options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(never saw|no value for the model)")
        fastml.predict_file(model, path, path.with_name("out.parquet"), **options)
    return pl.read_parquet(path.with_name("out.parquet"))


@pytest.mark.parametrize("learner", LEARNERS)
@settings(max_examples=max(settings().max_examples // 10, 1))
@given(data=st.data())
def test_a_file_gets_the_answers_of_its_table(learner, data, tmp_path_factory):
    make, limits = LEARNERS[learner]
    table = data.draw(tables(ROWS, **limits))
    folder = tmp_path_factory.mktemp("trip")
    # The later rows may hold values that the model never saw.
    model = make().fit(pa.table(table)[:FITTED], [0, 1, 2, 3] * 2)
    for name, write in WRITERS.items():
        if has_lost_its_gaps(table, name):
            continue
        write({"id": pa.array(range(ROWS)), **table}, folder / name)
        meant = as_meant(table, name)
        # A new "" has become a gap, which some learners refuse.
        if limits.get("may_have_gaps", True) or not any(column.null_count for column in meant):
            written = from_file(model, folder / name, keep="id").cast({"id": int})
            assert written.rows() == list(enumerate(model.predict(meant).tolist())), name


@pytest.mark.parametrize("learner", ["cart", "c45", "id3", "gower", "euclidean"])
@pytest.mark.parametrize("frequency", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-WED", "D", "h"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_periods_come_back(learner, frequency, suffix, tmp_path):
    X = pd.DataFrame({"when": pd.period_range("2019-11-05", periods=6, freq=frequency)})
    LEARNERS[learner][0]().fit(X, range(6)).save(tmp_path / "model")
    model = fastml.load(tmp_path / "model")
    getattr(X, f"to_{suffix}")(tmp_path / f"in.{suffix}", index=False)
    written = from_file(model, tmp_path / f"in.{suffix}")
    assert written["prediction"].to_list() == model.predict(X).tolist()
    assert written["prediction"].n_unique() > 2


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("others", [{}, {"n": [1, 1, 1]}])
@pytest.mark.parametrize("decimal", ".,")
def test_narrow_floats_come_back_at_no_distance(dtype, others, decimal, tmp_path):
    X = pd.DataFrame({"x": np.array([0.1, 0.7, 3.3], dtype), **others})
    fastml.RadiusNeighborsClassifier(1e-12, outlier_label=0).fit(X, [1, 2, 3]).save(tmp_path / "m")
    X.to_csv(tmp_path / "in.csv", sep=";", decimal=decimal, index=False)
    written = from_file(fastml.load(tmp_path / "m"), tmp_path / "in.csv", separator=";")
    assert written["prediction"].to_list() == [1, 2, 3]
