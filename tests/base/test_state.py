"""Whatever happens during a change, a model is the old one or the new one, whole."""

import copy
import itertools
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import fastml

PACKAGE = str(Path(fastml.__file__).parent)
RANDOM = np.random.default_rng(0)


def batch(rows, first_class=0):
    """Numbers and towns whose range, classes and categories depend on `first_class`."""
    y = first_class + np.arange(rows) % 3
    numbers = RANDOM.normal(size=rows) + y
    return (
        {"x": numbers, "town": [f"town {label}" for label in y]},
        y,
        RANDOM.integers(3, size=rows),
    )


def numeric(data):
    return np.column_stack([data[0]["x"], data[1]]), *data[1:]


FIRST, EARLIER, SECOND, THIRD = batch(600), batch(6), batch(12, -2), batch(9, 4)
QUERIES = batch(30, -1)


def gower():
    model = fastml.KNeighborsClassifier(3, metric="gower").fit(*FIRST)
    return model.partial_fit(*EARLIER[:2])


def scaled():
    model = fastml.KNeighborsRegressor(3, scale="standard").fit(*numeric(FIRST))
    return model.partial_fit(*numeric(EARLIER))


def overgrown():
    return fastml.DecisionTreeClassifier().fit(FIRST[0], FIRST[2])


def triples(data):
    return data[1], data[2], data[0]["town"]


# How to make a model, and how to change it by a batch.
CHANGES = {
    "kNN fit": (gower, lambda model, data: model.fit(*data)),
    "kNN partial_fit": (gower, lambda model, data: model.partial_fit(*data[:2], None, data[2])),
    "scaled partial_fit": (scaled, lambda model, data: model.partial_fit(*numeric(data))),
    "choosing k": (
        lambda: fastml.KNeighborsClassifierCV(2).fit(*numeric(EARLIER)[:2]),
        lambda model, data: model.fit(*numeric(data)[:2]),
    ),
    "CART fit": (overgrown, lambda model, data: model.fit(*data)),
    "C4.5 fit": (
        lambda: fastml.C45Classifier().fit(*FIRST),
        lambda model, data: model.fit(*data[:2]),
    ),
    "prune": (overgrown, lambda model, data: model.prune(data[0], data[2])),
    "tags": (
        lambda: fastml.TagRecommender().fit(*triples(FIRST)),
        lambda model, data: model.fit(*triples(data)),
    ),
}


def ask(model):
    """The result of one query, which must come from one state."""
    if isinstance(model, fastml.TagRecommender):
        return model.recommend_many([0, 1, -2, 5], exclude_seen=False)
    X = QUERIES[0] if model.schema_.names else numeric(QUERIES)[0]
    if hasattr(model, "classes_"):
        return [each.tolist() for each in model.predict_with_proba(X)]
    return model.predict(X).tolist()


def describe(model):
    names = "classes_", "n_samples_fit_", "n_neighbors_", "feature_importances_", "users_"
    return ask(model), [np.asarray(getattr(model, name, None)).tolist() for name in names]


def is_interrupted(step, function, *arguments):
    """Calls the function, with Ctrl-C before that many lines of fastml have run."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if event == "line" and next(lines) == step:
            raise KeyboardInterrupt
        return trace if frame.f_code.co_filename.startswith(PACKAGE) else None

    sys.settrace(trace)
    try:
        # A line that ends a `with np.errstate` may be the one that is cut short.
        with np.errstate():
            function(*arguments)
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


@pytest.mark.parametrize("name", CHANGES)
def test_an_interrupt_at_each_step(name):
    make, change = CHANGES[name]
    old, new = describe(make()), describe(change(make(), SECOND))
    afterwards = [describe(change(each, THIRD)) for each in (make(), change(make(), SECOND))]
    assert old != new
    outcomes = []
    for step in itertools.count():
        model = make()
        was_interrupted = is_interrupted(step, change, model, SECOND)
        outcomes.append([old, new].index(describe(model)))
        assert describe(change(model, THIRD)) == afterwards[outcomes[-1]]
        if not was_interrupted:
            break
    assert step > 100
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


def test_an_interrupt_of_the_query_that_rescales():
    expected = ask(scaled().partial_fit(*numeric(SECOND)))
    for step in itertools.count():
        model = scaled().partial_fit(*numeric(SECOND))
        was_interrupted = is_interrupted(step, ask, model)
        assert ask(model) == expected
        if not was_interrupted:
            break
    assert step > 100


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize("name", CHANGES)
def test_a_copy_and_its_original_change_apart(name, duplicate):
    make, change = CHANGES[name]
    original = make()
    twin = change(duplicate(original), SECOND)
    assert describe(original) == describe(make())
    assert describe(change(original, THIRD)) == describe(change(make(), THIRD))
    assert describe(twin) == describe(change(make(), SECOND))
    assert describe(pickle.loads(pickle.dumps(twin))) == describe(twin)


@pytest.fixture
def _frequent_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


@pytest.mark.usefixtures("_frequent_switches")
@pytest.mark.parametrize("name", CHANGES)
def test_queries_in_other_threads_see_whole_models(name):
    make, change = CHANGES[name]
    batches, model = [SECOND, THIRD, FIRST] * 5, make()
    valid = [ask(model), *(ask(change(model, data)) for data in batches)]
    model, is_done, seen = make(), threading.Event(), []

    def keep_asking():
        while not is_done.is_set():
            seen.append(valid.index(ask(model)))

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(keep_asking) for _ in range(3)]
        try:
            for data in batches:
                # Each state is asked about before the next replaces it.
                enough = len(seen) + 4
                while len(seen) < enough and not any(reader.done() for reader in readers):
                    time.sleep(0.001)
                change(model, data)
        finally:
            is_done.set()
    assert [reader.exception() for reader in readers] == [None] * 3
    assert len(set(seen)) > 1


def test_threads_search_long_while_the_scale_is_replaced():
    rows = np.vstack([np.zeros(16), np.ones(16), RANDOM.random((5000, 16))])
    model = fastml.NearestNeighbors(1, scale="minmax", n_jobs=2).fit(rows)
    queries = RANDOM.random((500, 16))
    expected = model.kneighbors(queries)[0]
    with ThreadPoolExecutor(2) as pool:
        results = [pool.submit(model.kneighbors, queries) for _ in range(10)]
        while not results[-1].done():
            # A copy of a row changes neither the scale nor a distance.
            model.partial_fit(rows[:1]).kneighbors(queries[:1])
    assert all(np.array_equal(result.result()[0], expected) for result in results)


@pytest.mark.usefixtures("_frequent_switches")
def test_threads_that_add_rows_lose_none():
    model = fastml.KNeighborsClassifier(1, metric="hamming")
    names = [f"name {i}" for i in range(200)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: model.partial_fit([[name]], [name]), names))
    assert model.n_samples_fit_ == len(names)
    assert model.predict([[name] for name in names]).tolist() == names
