"""From a CSV file of a million rows to a CSV file of predictions."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from bench import datasets

TRAINING_ROWS, ROWS, FLOAT_ROWS = 50_000, 1_000_000, 1_300_003


def training():
    table = pl.read_csv(datasets.COVERTYPE, infer_schema_length=None)[:TRAINING_ROWS]
    return table[:, :-1], table[:, -1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not datasets.COVERTYPE.exists():
        pytest.skip("covertype is absent; see docs/development.md")
    rest = pl.read_csv(datasets.COVERTYPE, infer_schema_length=None)[TRAINING_ROWS:]
    rows, folder = (
        rest.sample(ROWS, with_replacement=True, seed=0),
        tmp_path_factory.mktemp("files"),
    )
    rows[:, :-1].write_csv(folder / "in.csv")
    np.save(folder / "truth.npy", rows[:, -1].to_numpy())
    return folder


def file_job(contestant, model_name, folder):
    source, output = folder / "in.csv", folder / "out.csv"
    X, y = training()
    if contestant == "Polars, copying a column":
        return lambda: pl.read_csv(source, schema=X.schema)[:, -1:].write_csv(output)
    if contestant.startswith("fastml"):
        import fastml

        model = getattr(fastml, model_name)().fit(X, y)
        model.save(folder / "model")
        if contestant == "fastml":
            return lambda: fastml.predict_file(model, source, output)
        command = [
            sys.executable,
            "-m",
            "fastml",
            "predict",
            folder / "model",
            source,
            "-o",
            output,
        ]
        return lambda: subprocess.run(command, check=True, capture_output=True).returncode

    import pandas as pd
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.tree import DecisionTreeClassifier

    model = KNeighborsClassifier() if "Neighbors" in model_name else DecisionTreeClassifier()
    model.fit(X.to_pandas(), y.to_numpy())
    return lambda: pd.DataFrame({"prediction": model.predict(pd.read_csv(source))}).to_csv(
        output, index=False
    )


@pytest.mark.parametrize(
    ("model_name", "contestant"),
    [
        *(("KNeighborsClassifier", each) for each in ("fastml", "pandas + scikit-learn")),
        *(
            ("DecisionTreeClassifier", each)
            for each in (
                "fastml",
                "pandas + scikit-learn",
                "Polars, copying a column",
                "fastml predict",
            )
        ),
    ],
)
def test_csv_to_csv(race, folder, model_name, contestant):
    def judge(_):
        written = pl.read_csv(folder / "out.csv")
        assert len(written) == ROWS
        if written.columns == ["prediction"]:
            is_right = written.to_numpy().ravel() == np.load(folder / "truth.npy")
            return f"accuracy {is_right.mean():.3f}"
        return ""

    race(
        "CSV to CSV", model_name, contestant, file_job, contestant, model_name, folder, judge=judge
    )


@pytest.fixture(scope="module")
def float_folder(tmp_path_factory):
    """13 columns of floats and 6 of integers, and a tree that predicts text from them."""
    import fastml

    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("floats")
    count = TRAINING_ROWS + FLOAT_ROWS
    X = pl.DataFrame(
        {f"f{j}": random.normal(size=count).round(4) for j in range(13)}
        | {f"i{j}": random.integers(0, 1000, count) for j in range(6)}
    )
    score = (X["f0"] + X["f1"] * X["f2"] + X["i0"] / 500).to_numpy() + random.normal(0, 0.3, count)
    y = pl.Series(["low", "middle", "high", "extreme"])[np.digitize(score, [0, 1, 2])]
    fastml.DecisionTreeClassifier().fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS]).save(folder / "model")
    X[TRAINING_ROWS:].write_csv(folder / "in.csv")
    return folder


def float_job(contestant, folder):
    source, output = folder / "in.csv", folder / "out.csv"
    if contestant != "fastml":
        schema = pl.scan_csv(source).collect_schema()
        return lambda: pl.read_csv(source, schema=schema)[:, -1:].write_csv(output)
    import fastml

    model = fastml.load(folder / "model")
    return lambda: fastml.predict_file(model, source, output)


@pytest.mark.parametrize("contestant", ["fastml", "Polars, copying a column"])
def test_floats_to_text_labels(race, float_folder, contestant):
    def judge(_):
        assert len(pl.read_csv(float_folder / "out.csv")) == FLOAT_ROWS

    workload = "DecisionTreeClassifier, floats"
    race("CSV to CSV", workload, contestant, float_job, contestant, float_folder, judge=judge)
