"""Saving and loading, and files that are not as they were saved."""

import copy
import json
import os
import random
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import fastml
from fastml import ModelFileError, reference
from fastml._kernels import native
from fastml.io._model_file import read_model_file, write_model_file
from tests.models.samples import KINDS, LABELS, MIXED, NUMBERS, answers, fitted
from tests.support import damages

each_sample = pytest.mark.parametrize("name", KINDS)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.fastml"


def test_every_kind_has_a_sample():
    assert set(KINDS.values()) == set(filter(fastml._loading.model_class, fastml.__all__))


@each_sample
def test_a_loaded_model_is_the_same_on_every_tier(monkeypatch, path, name):
    model = fitted(name)
    model.save(path)
    saved = path.read_bytes()
    for tier in native.supported_tiers():
        monkeypatch.setenv("FASTML_ISA", tier)
        loaded = fastml.load(path)
        assert answers(loaded, name) == answers(model, name)
        assert {each for each in vars(model) if each[0] != "_"} <= vars(loaded).keys()
        loaded.save(path)
        assert path.read_bytes() == saved


@each_sample
def test_files_of_format_version_1(name):
    folder = Path(__file__).parent / "version-1"
    expected = json.loads((folder / "answers.json").read_text())[name]
    said = answers(fastml.load(folder / f"{name}.fastml"), name)
    for method, values in expected.items():
        assert said[method] == [pytest.approx(x) if isinstance(x, float) else x for x in values]


@pytest.mark.parametrize("name", ["knn-scaled", "knn-cosine", "c45"])
def test_a_reference_model_loads_as_the_fast_one(path, name):
    fitted(name, reference).save(path)
    assert type(loaded := fastml.load(path)) is getattr(fastml, KINDS[name])
    assert answers(loaded, name)["predict"] == pytest.approx(answers(fitted(name), name)["predict"])


def test_a_loaded_model_takes_more_rows(path):
    first, rest = (slice(20), slice(20, None))
    fastml.KNeighborsClassifier(metric="gower").fit(MIXED[first], LABELS[first]).save(path)
    grown = fastml.load(path).partial_fit(MIXED[rest], LABELS[rest])
    whole = fastml.KNeighborsClassifier(metric="gower").fit(MIXED, LABELS)
    assert answers(grown, "knn-gower") == answers(whole, "knn-gower")


def test_simplified_rules_survive(path):
    (model := fitted("c45")).save(path)
    assert str(fastml.load(path).rules(True, X=MIXED, y=LABELS)) == str(model.rules(True))


def test_a_callable_is_refused_by_name_and_the_old_file_stays(path):
    path.write_text("old")
    with pytest.raises(ValueError, match="weights cannot be saved"):
        fastml.KNeighborsClassifier(weights=np.exp).fit(NUMBERS, LABELS).save(path)
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "not a fastml model"),
        (lambda data: data[:-1], "should have"),
        (lambda data: data + b"\0", "should have"),
        (lambda data: data[:-1] + b"\7", "checksum"),
        (lambda data: data.replace(b"Oslo", b"Bern"), "checksum"),
        (lambda data: data[:8] + b"\2" + data[9:], "version 2.*upgrade"),
        (lambda data: data[:12] + b"\xff" * 8 + data[20:], "does not fit"),
    ],
)
def test_what_is_wrong_is_named(path, change, message):
    fitted("cart").save(path)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ModelFileError, match=message):
        fastml.load(path)


def test_any_damage_is_refused(path):
    fitted("knn-gower").save(path)
    saved = path.read_bytes()
    for damaged in filter(saved.__ne__, damages(saved, 500)):
        path.write_bytes(damaged)
        with pytest.raises(ModelFileError):
            fastml.load(path)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def forge(contents, generator):
    """Changes one value, or one entry of an array."""
    everywhere = list(places(contents))
    arrays = [(node, key) for node, key in everywhere if getattr(node[key], "size", 0)]
    node, key = generator.choice(generator.choice([everywhere, arrays]))
    value, numbers = node[key], [-3, -2, -1, 0, 1, 2, 3, 39, 40, 2**31 - 1]
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "iuf" or not value.size:
        node[key] = generator.choice([None, True, "x", "gower", [], {}, 1.5, 10**30, *numbers])
    elif generator.random() < 0.2:
        node[key] = generator.choice([value[1:], value[:0], value[None], value.astype("i2")])
    else:
        numbers += [np.nan, np.inf, -np.inf, 1e308, 1e-320] * (value.dtype.kind == "f")
        value.flat[generator.randrange(value.size)] = np.array(generator.choice(numbers)).astype(
            value.dtype
        )


@each_sample
def test_forged_contents_with_right_checksums_never_crash(monkeypatch, path, name):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    fitted(name).save(path)
    original, generator, refused = read_model_file(path), random.Random(0), 0
    for _ in range(int(os.environ.get("FASTML_EXAMPLES", 150))):
        with warnings.catch_warnings(action="ignore"):
            forge(contents := copy.deepcopy(original), generator)
            write_model_file(path, contents)
            try:
                model = fastml.load(path)
            except ModelFileError:
                refused += 1
                continue
            # A changed name or parameter may no longer suit the rows.
            with suppress(ValueError, TypeError):
                answers(model, name)
    assert refused > 20
