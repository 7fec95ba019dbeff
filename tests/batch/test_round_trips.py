"""A table that pandas or Polars wrote gets from predict_file what it gets from predict."""

import warnings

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
    "polars.csv": lambda table, path: in_polars(table).write_csv(path),
    "polars.tsv": lambda table, path: in_polars(table).write_csv(path, separator="\t"),
    "polars.parquet": lambda table, path: in_polars(table).write_parquet(path),
}


def in_polars(table):
    return pl.from_arrow(pa.table(table))


def can_be_read_back(table, name, learner):
    texts = [column.to_pylist() for column in map(table.get, table.keys() & {"text", "category"})]
    # The reader takes a new category for a known one in another letter case.
    if any(CASES.issubset(cells) and not CASES.issubset(cells[:FITTED]) for cells in texts):
        return False
    if name.endswith("parquet"):
        return True
    # CART and distances do not remember a float's width, so text is read as float64.
    if "float32" in table and learner not in ("c45", "id3"):
        return False
    # From text, it takes no durations, and cannot tell "" from a missing cell.
    return not (any("" in cells for cells in texts) or "duration" in table)


@pytest.mark.parametrize("learner", LEARNERS)
@settings(max_examples=max(settings().max_examples // 10, 1))
@given(data=st.data())
def test_a_file_gets_the_answers_of_its_table(learner, data, tmp_path_factory):
    make, limits = LEARNERS[learner]
    table = data.draw(tables(ROWS, **limits))
    folder = tmp_path_factory.mktemp("trip")
    # The later rows may hold values that the model never saw.
    model = make().fit(pa.table(table)[:FITTED], [0, 1, 2, 3] * 2)
    expected = list(enumerate(model.predict(pa.table(table)).tolist()))
    for name, write in WRITERS.items():
        if can_be_read_back(table, name, learner):
            write({"id": pa.array(range(ROWS)), **table}, folder / name)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*(never saw|no value for the model)")
                fastml.predict_file(model, folder / name, folder / "out.parquet", keep="id")
            written = pl.read_parquet(folder / "out.parquet").cast({"id": int})
            assert written.rows() == expected, name
