"""A recommender is the old model or the new one, and never a mixture."""

import copy
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

from fastml import TagRecommender, load

OLD = ["ann", "bo", "bo"], ["Up", "Up", "Cars"], ["pixar"] * 3
NEW = ["bo", "bo", "bo", "ann", "cy"], ["Heat", "Cars", "Up", "Up", "Cars"], [*"xyyyx"]
QUERIES = [
    lambda model: model.recommend_many(["ann", "new", "bo"]),
    lambda model: model.explain("ann", "Cars"),
    lambda model: model.suggest_tags("ann", "Cars"),
    lambda model: model.users_,
]


def fitted(triples):
    return TagRecommender(expand_tags=2).fit(*triples)


def answers(model):
    return [query(model) for query in QUERIES]


def at_each_call(action, interruption, returns_too=False):
    """The results of `action` on an old model, interrupted at each of its calls in turn."""
    for chosen in count():
        model, calls = fitted(OLD), count()

        def trace(frame, *_, model=model, calls=calls, chosen=chosen):
            if frame.f_globals["__name__"].startswith("fastml") and next(calls) == chosen:
                interruption(model)
            frame.f_trace_lines = False
            return trace if returns_too else None

        previous = sys.gettrace()
        sys.settrace(trace)
        try:
            result = action(model)
        finally:
            sys.settrace(previous)
        if next(calls) <= chosen:
            return
        yield result


@pytest.mark.parametrize("query", QUERIES)
def test_a_fit_during_a_query(query):
    # A query may call nothing after it has taken its snapshot.
    results = at_each_call(query, lambda model: model.fit(*NEW), returns_too=True)
    assert set(map(repr, results)) == {repr(query(fitted(each))) for each in (OLD, NEW)}


def test_queries_during_a_fit():
    during = []
    after = at_each_call(lambda model: model.fit(*NEW), lambda model: during.append(answers(model)))
    assert {repr(answers(model)) for model in after} == {repr(answers(fitted(NEW)))}
    assert set(map(repr, during)) == {repr(answers(fitted(OLD)))}


def test_a_shallow_copy_is_fitted_apart():
    model = fitted(OLD)
    before = answers(model)
    assert answers(copy.copy(model).fit(*NEW)) != before
    assert answers(model) == before


def test_threads_fill_the_caches_together():
    columns = np.random.default_rng(0).zipf(1.2, (3, 5000)) % 200
    shared, alone = (TagRecommender(expand_tags=30).fit(*columns) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.recommend, range(200))) == alone.recommend_many(range(200))


def test_a_file_holds_the_weighting_that_was_fitted(tmp_path):
    model = fitted(NEW).set_params(weighting="count")
    model.save(tmp_path / "model")
    assert answers(load(tmp_path / "model")) == answers(fitted(NEW))
