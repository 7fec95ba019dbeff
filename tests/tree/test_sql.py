"""SQL and rules give `predict`'s answer, in real databases."""

import datetime as dt
from contextlib import closing

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastml import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    InputError,
)
from tests.tree.databases import ENGINES, LOOSE_TEXT, ZONE, Database

LEARNERS = [DecisionTreeClassifier, DecisionTreeRegressor, C45Classifier, ID3Classifier]
WORDS = [
    "a",
    "A",
    "a ",
    "á",
    "",
    "it's",
    "\\",
    "\\' OR 1=1 --",
    "%s",
    "晴",
    "🙂",
    "x\ny",
    "0",
    "00",
]
# Around the hour that the zone's clocks repeat.
TIMES = [
    dt.datetime(2024, 11, 3) + dt.timedelta(minutes=minutes, microseconds=extra)
    for minutes in (0, 220, 280, 1439)
    for extra in (0, 1, 500_000, 59_999_999)
]
FRACTIONS = [0.0, 0.1, 0.3, 1 / 3, 0.7, -2.2, 1e-7, 123456.789, 1e20, -1e-30]
VALUES = {
    "flag": pl.Series([False, True]),
    "bit": pl.Series([0, 1]),
    "count": pl.Series(range(-4, 9)),
    "id": pl.Series([2**62 + i for i in range(8)] + [-(2**62)]),
    "double": pl.Series([*FRACTIONS, 0.1 + 0.2, 1e200]),
    "single": pl.Series(FRACTIONS, dtype=pl.Float32),
    'a "b` c': pl.Series(WORDS),
    "day": pl.Series([dt.date(2031, 9, 26) + dt.timedelta(i) for i in range(16)]),
    "time": pl.Series(TIMES),
    "clock": pl.Series([each.time() for each in TIMES]),
    "zoned": pl.Series(TIMES).dt.replace_time_zone("UTC").dt.convert_time_zone(ZONE),
    "span": pl.Series([each - TIMES[6] for each in TIMES]),
}


@pytest.fixture(params=ENGINES)
def database(request):
    database = Database(request.param)
    with closing(database.connection):
        yield database


def generated(seed, names, n_classes, rows=300):
    """Rows to fit, their classes, and new rows, some of whose values fitting does not see."""
    random, columns, signal = np.random.default_rng(seed), {}, 0
    for name in names:
        values = VALUES[name].shuffle(seed)
        codes = random.integers(len(values), size=2 * rows)
        codes[:rows] %= max(len(values) - 2, 2)
        signal += random.permutation(len(values))[codes[:rows]] / len(values)
        column = values.gather(codes).scatter(np.flatnonzero(random.random(2 * rows) < 0.1), None)
        if column.dtype.is_float():
            column = column.scatter(np.flatnonzero(random.random(2 * rows) < 0.05), np.nan)
        columns[name] = column
    ranks = (signal + random.normal(0, 0.02, rows)).argsort().argsort()
    frame = pl.DataFrame(columns)
    return frame[:rows], ranks * n_classes // rows, frame[rows:]


def fitted(learner, X, y):
    if learner is DecisionTreeRegressor:
        return learner().fit(X, y / 7)
    options = {"pruning": None} if learner is C45Classifier else {}
    return learner(**options).fit(X, np.array(WORDS[::-1])[y + 2])


def assert_alike(database, model, X, dialect, **options):
    predictions = [row[0] for row in database.run(model.to_sql("t", dialect=dialect, **options))]
    assert predictions == model.predict(X).tolist()
    if hasattr(model, "classes_"):
        shares = database.run(model.to_sql("t", dialect=dialect, proba=True, **options))
        assert {type(share) for row in shares for share in row} == {float}
        assert_allclose(shares, model.predict_proba(X), atol=1e-13, rtol=0)


def dialects(database):
    return [database.engine] + [None] * (database.engine != "mysql")


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", VALUES)
def test_each_type_of_column(database, learner, name):
    X, y, X_new = generated(0, [name], 5)
    model = fitted(learner, X, y)
    assert model.get_n_leaves() > 1
    database.store(X_new)
    assert_alike(database, model, X_new, database.engine)
    if name == "zoned":
        with pytest.raises(InputError, match=r"'zoned'.* pass dialect=") as refusal:
            model.to_sql("t")
        assert refusal.value.option == "dialect"
    elif database.engine == "mysql":
        for sql in model.to_sql("t"), f"SELECT {model.to_sql()} FROM t":
            with pytest.raises(database.Error):
                database.run(sql)
    else:
        if name == "span":  # without a dialect, durations are seconds
            database.store(X_new.select(pl.Series("span", seconds(X_new["span"]))))
        assert_alike(database, model, X_new, None)


def seconds(durations):
    return [None if each is None else each.total_seconds() for each in durations]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seed", range(6))
def test_mixed_tables(database, learner, seed):
    names = np.random.default_rng(seed).permutation(list(VALUES))[:5].tolist()
    X, y, X_new = generated(seed, names, n_classes=2 + seed)
    model = fitted(learner, X, y)
    assert_array_equal(model.rules().predict(X_new), model.predict(X_new))
    database.store(X_new)
    for dialect in [database.engine] if {"zoned", "span"} & set(names) else dialects(database):
        assert_alike(database, model, X_new, dialect)


@pytest.mark.parametrize("n_classes", [2, 3, 4, 50])
def test_a_tied_blend_goes_to_the_first_declared_class(database, n_classes):
    labels = [f"c{i:02}" for i in range(n_classes)]
    X = pl.DataFrame({"x": labels * 3})
    model = C45Classifier().fit(X, X["x"].cast(pl.Enum(labels[1:] + labels[:1])))
    X_new = pl.DataFrame({"x": [None, "unseen", "c00"]})
    assert model.predict(X_new).tolist() == ["c01", "c01", "c00"]
    database.store(X_new)
    assert_alike(database, model, X_new, database.engine)


@pytest.mark.parametrize("n_classes", [2, 3, 4, 7])
def test_a_nearly_tied_blend(database, n_classes):
    random, winners = np.random.default_rng(0), set()
    labels = [f"c{i}" for i in range(n_classes)]
    X_new = pl.DataFrame({"x": [None, "c0"]})
    database.store(X_new)
    for step in np.repeat([1e-15, 1e-11, 1e-10, 5e-10, 1e-9, 1e-8], 6):
        weights = 10 * (1 + n_classes * step * random.integers(4, size=n_classes))
        model = C45Classifier().fit({"x": labels}, labels, sample_weight=weights)
        winner = model.predict(X_new)[0]
        assert winner == "c0" or step > 1e-15
        assert weights[labels.index(winner)] > weights.max() - 1e-9 * weights.sum()
        winners.add(winner)
        for dialect in dialects(database):
            assert_alike(database, model, X_new, dialect)
    assert len(winners) > 1


@pytest.mark.parametrize("learner", [C45Classifier, ID3Classifier])
@pytest.mark.parametrize("widths", [(pl.Float32, pl.Float64), (pl.Float64, pl.Float32)], ids=str)
def test_floats_are_compared_at_the_narrower_width(database, learner, widths):
    X = pl.DataFrame({"x": FRACTIONS * 4})
    model = learner().fit(X.cast(widths[0]), list(range(10)) * 4)
    database.store(X.cast(widths[1]))
    is_told = widths[1] == pl.Float32 and database.engine == "sqlite"
    for dialect in dialects(database):
        options = {"float32": ["x"]} if is_told else {}
        assert_alike(database, model, X.cast(widths[1]), dialect, **options)


@pytest.mark.parametrize("learner", [C45Classifier, ID3Classifier])
@pytest.mark.parametrize("value", [0.1, 1 - 1e-12, 2**24 + 3, 2**62 - 1, 3e38])
def test_a_cell_that_a_training_value_rounds_to(database, learner, value):
    X = pl.DataFrame({"x": [value // -2] + [value] * 3 + [value * 2] * 4})
    model = learner().fit(X, list("baaabbbb"))
    narrow = X[1:2].cast(pl.Float32)
    answers = {pl.Float32: "a", pl.Float64: "b"} | ({pl.Int64: "b"} if type(value) is int else {})
    if value == 2**62 - 1:
        answers[pl.Float64] = "a"
    for dtype, answer in answers.items():
        X_new = narrow.cast(dtype)
        assert model.predict(X_new).tolist() == [answer]
        database.store(X_new)
        options = {}
        if database.engine == "sqlite" and dtype.is_float():
            with pytest.raises(database.Error, match=r"x may hold float32: pass to_sql\(float32="):
                database.run(model.to_sql("t", dialect="sqlite"))
            options = {"float32": ["x"] * (dtype == pl.Float32)}
        for dialect in dialects(database):
            assert_alike(database, model, X_new, dialect, **options)


@pytest.mark.parametrize("sql_type", ["SMALLINT", "INTEGER", "BIGINT", "DECIMAL(9, 2)"])
def test_an_exact_type_is_not_taken_for_float32(database, sql_type):
    model = C45Classifier().fit({"x": [1 - 1e-12] * 2 + [2.0] * 2}, list("aabb"))
    database.store(pl.DataFrame({"x": [0, 1]}), x=sql_type)
    for dialect in dialects(database):
        assert database.run(model.to_sql("t", dialect=dialect)) == [("a",), ("b",)]


def test_literals_are_read_exactly(database):
    random = np.random.default_rng(0)
    X = pl.DataFrame({"x": random.normal(size=3000) * 10.0 ** random.integers(-20, 20, 3000)})
    model = DecisionTreeRegressor().fit(X, X["x"].rank() + random.random(3000))
    database.store(X)
    assert_alike(database, model, X, database.engine)


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, C45Classifier])
def test_cells_next_to_a_threshold(database, learner):
    random = np.random.default_rng(0)
    exponents = np.r_[-320:-290, -290:300:10, -10:20]
    for x in [0.0, 1.0], np.sort(random.normal(size=len(exponents)) * 10.0**exponents):
        model = learner().fit(
            pl.DataFrame({"x": np.repeat(x, 30)}), np.arange(30 * len(x)) // 30 % 2
        )
        cuts = model.tree_.threshold[~model.tree_.is_leaf]
        assert len(cuts) > 0.4 * len(x)
        X = pl.DataFrame(
            {"x": np.r_[np.nextafter(cuts, -np.inf), cuts, np.nextafter(cuts, np.inf)]}
        )
        database.store(X)
        for dialect in dialects(database):
            assert_alike(database, model, X, dialect)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_collation_changes_nothing(database, learner):
    X, y = pl.DataFrame({"w": WORDS[:4] * 5}), np.arange(20) % 4
    database.store(X, w=LOOSE_TEXT[database.engine])
    assert database.run("SELECT COUNT(*) FROM t WHERE w = 'A'")[0][0] > 5
    for dialect in dialects(database) if database.engine == "sqlite" else [database.engine]:
        assert_alike(database, fitted(learner, X, y), X, dialect)
    if database.engine in ("duckdb", "postgresql"):
        with pytest.raises(database.Error, match="this collation needs"):
            database.run(fitted(learner, X, y).to_sql("t"))


@pytest.mark.skipif("postgresql" not in ENGINES, reason="make test-sql runs it")
def test_another_date_style_needs_a_dialect():
    X, database = pl.DataFrame({"day": VALUES["day"]}), Database("postgresql")
    model = C45Classifier().fit(X, np.arange(16) // 8)
    with closing(database.connection):
        database.store(X)
        database.run("SET DateStyle = German")
        assert_alike(database, model, X, "postgresql")
        with pytest.raises(database.Error, match="this DateStyle needs"):
            database.run(model.to_sql("t"))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_nanoseconds(engine, learner):
    times = (10**18 + np.arange(24) // 2 * 333).astype("M8[ns]")
    X, database = pl.DataFrame({"x": times}), Database(engine)
    with closing(database.connection):
        database.store(X.cast(pl.String), x="TIMESTAMP_NS")
        for dialect in dialects(database):
            assert_alike(database, fitted(learner, X, np.arange(24) // 6), X, dialect)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", ["day", "time", "clock"])
def test_times_as_text(database, learner, name):
    X, y, X_new = generated(1, [name], 4)
    texts = [None if each is None else each.isoformat() for each in X_new[name]]
    database.store(pl.DataFrame({name: texts}))
    for dialect in dialects(database):
        assert_alike(database, fitted(learner, X, y), X_new, dialect)


def test_backslashes_under_other_settings(database):
    settings = {
        "mysql": "SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'",
        "postgresql": "SET standard_conforming_strings = off",
    }
    X = pl.DataFrame({"w": WORDS})
    database.store(X)
    database.run(settings.get(database.engine, "SELECT 1"))
    assert_alike(database, ID3Classifier().fit(X, X["w"]), X, database.engine)


def test_a_very_deep_tree(database):
    X = pl.DataFrame({"x": range(1500)})
    model = DecisionTreeClassifier().fit(X, np.arange(1500) % 2)
    assert model.get_depth() == 1499
    database.store(X[::7])
    for dialect in dialects(database):
        assert_alike(database, model, X[::7], dialect)


@pytest.mark.parametrize("kind", ["flag", "zoned", "time", "double"])
@pytest.mark.parametrize(("learner", "depth"), [(DecisionTreeClassifier, 10), (C45Classifier, 7)])
def test_a_full_tree_of_the_longest_tests(database, learner, depth, kind):
    rows = np.arange(2 ** (depth + 1)) // 2
    values = VALUES[kind][1:] if kind == "double" else VALUES[kind]
    X = pl.DataFrame({f"x{j}": values.gather(rows >> j & 1) for j in range(depth)})
    if learner is C45Classifier:
        model = learner(pruning=None, min_cases=1).fit(X, rows)
    else:
        model = learner().fit(X, np.bitwise_count(rows) % 2)
    assert model.get_n_leaves() == 2**depth
    X = X[:: 2**depth // 16 + 1].with_columns(pl.col("x0").shift(3), pl.col("x5").shift(-3))
    database.store(X)
    for dialect in [database.engine] if kind == "zoned" or depth == 7 else dialects(database):
        sql = model.to_sql("t", dialect=dialect)
        assert [row[0] for row in database.run(sql)] == model.predict(X).tolist()


@pytest.mark.parametrize("name", ["flag", "time", "zoned", "single", "double"])
@pytest.mark.parametrize("n_classes", [2, 5])
def test_a_large_blend_of_categories(database, name, n_classes):
    random = np.random.default_rng(0)
    X = pl.DataFrame({f"x{j}": VALUES[name].gather(random.integers(2, size=400)) for j in range(9)})
    model = C45Classifier(pruning=None, min_cases=1, categorical_features="all")
    model.fit(X, random.integers(n_classes, size=400))
    assert model.get_depth() == 9
    X = X[:12].with_columns(pl.col("x0").shift(6), pl.col("x5").shift(-8))
    database.store(X)
    for dialect in [database.engine] if name == "zoned" or n_classes > 2 else dialects(database):
        sql = model.to_sql("t", dialect=dialect)
        assert [row[0] for row in database.run(sql)] == model.predict(X).tolist()


def test_names_of_tables_and_results(database):
    X = pl.DataFrame({"x": [1, 9]})
    model = DecisionTreeClassifier().fit(X, ["low", "high"])
    for name, stored in [
        ("new rows", database.quoted("new rows")),
        ("sales.orders", "sales.orders"),
        (["sales", "v1.2"], f"sales.{database.quoted('v1.2')}"),
    ]:
        database.store(X, stored)
        for dialect in dialects(database):
            assert database.run(model.to_sql(name, dialect=dialect)) == [("low",), ("high",)]
            assert database.names == ["prediction"]
    columns = model.to_sql(dialect=database.engine, proba=True)
    assert database.run(f"SELECT x, {columns} FROM sales.orders") == [(1, 0, 1), (9, 1, 0)]
    assert database.names == ["x", "probability_high", "probability_low"]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", ["a", "*/*", "*/ */ 1", "/*/**", "/* /*/ --", "x\n`'\"y"])
def test_an_absent_column_is_an_error(database, learner, name):
    X = pl.DataFrame({name: [name, "other"] * 3})
    model = fitted(learner, X, np.arange(6) % 2)
    for dialect in dialects(database):
        for sql in (
            model.to_sql("t", dialect=dialect),
            f"SELECT {model.to_sql(dialect=dialect)} FROM t",
        ):
            database.store(X)
            assert [row[0] for row in database.run(sql)] == model.predict(X).tolist()
            database.store(X.rename({name: "b"}))
            with pytest.raises(database.Error, match=r"(?i)column"):
                database.run(sql)


def test_columns_named_true_and_false(database):
    X = pl.DataFrame({"x": [1, 9, None], "true": [0] * 3, "false": [1] * 3})
    database.store(X)
    for y in [True, False, True], [True, False, False]:
        for dialect in dialects(database):
            assert_alike(database, DecisionTreeClassifier().fit(X, y), X, dialect)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_lone_leaf(database, learner):
    X = pl.DataFrame({"x": [1, 1, None]})
    database.store(X)
    assert_alike(database, fitted(learner, X, np.ones(3, int)), X, database.engine)


def test_sqlite_refuses_a_zoned_time_that_it_cannot_read():
    X, database = pl.DataFrame({"x": VALUES["zoned"]}), Database("sqlite")
    with closing(database.connection):
        database.store(pl.DataFrame({"x": ["3 November"]}))
        with pytest.raises(database.Error, match="3 November"):
            database.run(C45Classifier().fit(X, np.arange(16) // 8).to_sql("t", dialect="sqlite"))


def test_text_grows_as_the_tree_does():
    random, sizes = np.random.default_rng(0), []
    for rows in (300, 10_000):
        model = DecisionTreeRegressor().fit(random.random((rows, 30)), random.random(rows))
        sizes.append(len(model.to_sql()) / model.get_n_leaves())
    assert sizes[1] < 1.2 * sizes[0]


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ({"x": [0, 1]}, {"dialect": "oracle"}, "dialect must be one of"),
        ({"x": [0, 1]}, {"table": "sales."}, "table must be a name"),
        ({"x": [0, 1]}, {"float32": ["y"]}, "list of the model's columns"),
        ({"x": [0, 1]}, {"float32": True}, "list of the model's columns"),
        ({"x": [0, 1]}, {"proba": True}, "needs a classifier"),
        ({"x": ["a\0b", "c\0d"]}, {}, "has a NUL"),
        ({"x": [0, 1], "X": [0, 0]}, {}, "only in letter case"),
        ({"x": ["a", 1.5]}, {}, "numbers and text"),
        ({"x": ["a" * 17_000_000, "b" * 17_000_000]}, {"dialect": "mysql"}, "limit of 16 MB"),
    ],
)
def test_refusals(X, options, message):
    model = DecisionTreeRegressor().fit(X, [0, 1])
    with pytest.raises(ValueError, match=message):
        model.to_sql(**options)


def test_a_blend_of_many_classes_needs_a_dialect():
    labels = [f"c{i}" for i in range(50)] * 3
    with pytest.raises(InputError, match=r"50 classes.* pass dialect="):
        C45Classifier().fit({"x": labels}, labels).to_sql()
