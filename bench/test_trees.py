"""CART beside scikit-learn and the fastest binned trees, and C4.5 beside J48 and C5.0."""

import re
import shutil
import subprocess
from functools import partial

import numpy as np
import pytest

from bench import datasets
from bench.conftest import REPORT

WEKA = "/usr/share/java/weka.jar"


def generated():
    from sklearn.datasets import make_classification

    X, y = make_classification(200_000, 28, n_informative=14, flip_y=0.05, random_state=0)
    return X.astype(np.float32), y


def fashion():
    return datasets.fashion_mnist()[0][:30_000], datasets.fashion_labels()[:30_000]


def tree_of(library, name="DecisionTreeClassifier", **options):
    if library == "intelex":
        from sklearnex.ensemble import RandomForestClassifier

        return RandomForestClassifier(1, bootstrap=False, max_features=None, **options)
    if library == "LightGBM":
        from lightgbm import LGBMClassifier

        depth = options["max_depth"]
        limits = {"max_depth": depth or -1, "num_leaves": 2 ** (depth or 14)}
        return LGBMClassifier(n_estimators=1, min_child_samples=1, verbose=-1, **limits)
    if library == "XGBoost":
        from xgboost import XGBClassifier

        limits = {"max_depth": options["max_depth"] or 0, "min_child_weight": 0, "reg_lambda": 0}
        return XGBClassifier(n_estimators=1, tree_method="hist", **limits)
    module = __import__("fastml" if library == "fastml" else "sklearn.tree", fromlist=[name])
    return getattr(module, name)(**options)


def cart_job(library, load, depth, variant):
    X, y = load()
    weights = np.random.default_rng(0).random(len(y)) + 0.5 if variant == "weighted" else None
    options = {"max_depth": depth} | ({"criterion": variant} if variant == "entropy" else {})
    options |= {"ccp_alpha": "cv"} if variant == "cv" else {}
    options |= {"criterion": "absolute_error"} if variant == "absolute" else {}
    if variant in ("regression", "absolute"):
        y, options["name"] = y + X[:, 0] * X[:, 1], "DecisionTreeRegressor"
    model = tree_of(library, **options)
    if variant == "predict":
        model.fit(X, y)
        return lambda: np.mean(model.predict(X)[:1000] == y[:1000])
    return lambda: model.fit(X, y, weights).score(X[:1000], y[:1000])


def judge(score):
    assert score > 0.5
    return f"score {score:.3f}"


@pytest.mark.parametrize("library", ["fastml", "scikit-learn", "intelex", "LightGBM", "XGBoost"])
@pytest.mark.parametrize("depth", [10, None])
@pytest.mark.parametrize("load", [generated, fashion])
def test_cart(race, load, depth, library):
    if load is fashion and library in ("LightGBM", "XGBoost"):
        pytest.skip("with ten classes, it grows ten trees")
    name = f"{load.__name__}, depth {depth or 'full'}"
    needs = datasets.FASHION if load is fashion else None
    race(
        "CART fit", name, library, cart_job, library, load, depth, "gini", judge=judge, needs=needs
    )


@pytest.mark.parametrize("library", ["fastml", "scikit-learn"])
@pytest.mark.parametrize(
    "variant", ["gini", "entropy", "weighted", "regression", "absolute", "cv", "predict"]
)
def test_cart_variants(race, variant, library):
    if (variant, library) == ("cv", "scikit-learn"):
        pytest.skip("it has no cross-validated pruning")
    depth = None if variant == "predict" else 10
    race("CART, other", variant, library, cart_job, library, generated, depth, variant, judge=judge)


def c45_job(name):
    from fastml import C45Classifier

    table = datasets.categorical_table(name)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    return lambda: C45Classifier().fit(X, y).get_n_leaves()


def j48(table, folder):
    kinds = (
        "{" + ",".join(column.cat.categories) + "}" if column.dtype == "category" else "real"
        for _, column in table.items()
    )
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(table, kinds, strict=True))
    rows = table.to_csv(header=False, index=False, na_rep="?")
    (folder / "table.arff").write_text(f"@relation r\n{header}@data\n{rows}")
    command = [
        "java",
        "-cp",
        WEKA,
        "weka.classifiers.trees.J48",
        "-no-cv",
        "-t",
        folder / "table.arff",
    ]
    return command, r"build model: ([\d.]+)"


def c50(table, folder):
    table.to_csv(folder / "table.csv", index=False, na_rep="NA")
    script = "t <- read.csv(commandArgs(TRUE), stringsAsFactors=TRUE); n <- ncol(t);"
    script += "cat(C50::C5.0(t[-n], t[[n]])$output)"
    return ["Rscript", "-e", script, folder / "table.csv"], r"Time: ([\d.]+)"


@pytest.mark.parametrize("name", ["adult", "fars", "covertype"])
def test_c45(race, tmp_path, name):
    """The other programs are run if installed, and report their own times."""
    leaves = partial(str.format, "{} leaves")
    race("C4.5 fit", name, "fastml", c45_job, name, judge=leaves, needs=datasets.COVERTYPE)
    table = datasets.categorical_table(name)
    table.columns = [f"c{j}" for j in range(table.shape[1])]
    for column in table.select_dtypes("category"):
        table[column] = table[column].cat.rename_categories(
            lambda value, c=table[column]: f"v{c.cat.categories.get_loc(value)}"
        )
    for program, prepare in [("J48", j48), ("C5.0", c50)]:
        command, pattern = prepare(table, tmp_path)
        if shutil.which(command[0]):
            output = subprocess.run(command, capture_output=True, text=True).stdout
            if seconds := re.search(pattern, output):
                REPORT.add("C4.5 fit", name, program, float(seconds[1]))
