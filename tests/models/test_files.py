"""Saving and loading, and files that are not as they were saved."""

import copy
import hashlib
import json
import os
import pickle
import random
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastml
from fastml import ModelFileError, reference
from fastml._kernels import native
from fastml.io._model_file import VERSION, read_model_file, write_model_file
from tests.models.samples import KINDS, LABELS, MIXED, NUMBERS, answers, fitted
from tests.support import damages, run_python

each_sample = pytest.mark.parametrize("name", KINDS)


FOLDER = Path(__file__).parent


def short_name(file):
    return f"{file.parent.name}/{file.stem}"


def attributes(model):
    public = {name for name in dir(model) if name[0] != "_"} - {"estimators_samples_"}
    return {name for name in public if hasattr(model, name)}


def saved_bytes(model):
    with tempfile.TemporaryDirectory() as folder:
        model.save(file := Path(folder, "model.fastml"))
        return file.read_bytes()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.fastml"


def test_every_kind_has_a_sample():
    names = [*fastml.__all__, *fastml.text.__all__, *fastml.play.__all__]
    assert set(KINDS.values()) == set(filter(fastml._loading.model_class, names))


@each_sample
def test_a_loaded_model_is_the_same_on_every_tier(monkeypatch, path, name):
    model = fitted(name)
    model.save(path)
    saved = path.read_bytes()
    for tier in native.supported_tiers():
        monkeypatch.setenv("FASTML_ISA", tier)
        loaded = fastml.load(path)
        assert answers(loaded, name) == answers(model, name)
        assert attributes(loaded) == attributes(model)
        loaded.save(path)
        assert path.read_bytes() == saved


@pytest.mark.parametrize("file", sorted(FOLDER.glob("version-*/*.fastml")), ids=short_name)
def test_files_of_every_version_give_their_answers(path, file):
    expected = json.loads(file.with_name("answers.json").read_text())[file.stem]
    fastml.load(file).save(path)
    for model in map(fastml.load, (file, path)):
        said = answers(model, file.stem)
        for method, values in expected.items():
            assert said[method] == [pytest.approx(x) if isinstance(x, float) else x for x in values]


def test_the_current_version_has_a_file_of_each_sample():
    assert {file.stem for file in FOLDER.glob(f"version-{VERSION}/*.fastml")} == KINDS.keys()


@pytest.mark.parametrize("name", ["cart", "c45", "id3", "knn-gower"])
def test_version_1_takes_dates_with_or_without_a_zone(path, name):
    fastml.load(FOLDER / "version-1" / f"{name}.fastml").save(path)
    zoned = MIXED.assign(day=MIXED["day"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    model = fastml.load(path)
    assert_array_equal(model.predict_proba(zoned), model.predict_proba(MIXED))


def test_version_1_keeps_what_later_files_leave_out():
    model = fastml.load(FOLDER / "version-1" / "knn-scaled.fastml")
    assert_array_equal(model.kneighbors()[1], fitted("knn-scaled").kneighbors()[1])
    assert model.target_name_ == "fruit"
    tree = fastml.load(FOLDER / "version-1" / "c45.fastml")
    assert "kiwi" in tree.classes_
    assert tree._fitted.unpruned.node_count > tree.tree_.node_count


def test_arrays_are_aligned(path):
    rows = np.random.default_rng(0).random((33, 3))
    fastml.KNeighborsRegressor().fit(rows, rows[:, 0]).save(path)
    for array in rows, rows[:, 0]:
        assert path.read_bytes().index(array.tobytes()) % 64 == 0


PRIVATE = {
    "x": np.arange(100.0),
    "email": [f"user{i % 50}@corp.example" for i in range(100)],
    "born": np.datetime64("1980-01-01") + (np.arange(100) * 37 % 100).astype("m8[D]"),
}


@pytest.mark.parametrize("write", [pickle.dumps, saved_bytes])
def test_a_tree_holds_no_value_of_a_column_that_it_does_not_test(write):
    y = PRIVATE["x"] >= 50
    for model in fastml.DecisionTreeClassifier(), fastml.C45Classifier():
        assert b"corp.example" not in write(model.fit(PRIVATE, y))
    # Pruning removes the test, and the values go with it.
    X, y = {"email": PRIVATE["email"]}, np.arange(100) % 2
    for model in fastml.DecisionTreeClassifier(), fastml.ID3Classifier():
        assert b"corp.example" in write(model.fit(X, y))
        assert b"corp.example" not in write(model.prune(X, np.zeros(100)))
    weighted = fastml.ID3Classifier().fit(X, y, np.arange(100) % 50 != 7)
    assert b"user7@" not in write(weighted)


def test_a_file_holds_nothing_of_the_rows_of_weight_zero(path):
    X = {"x": [0.25, 1234.5678, 0.75, 0.5], "name": ["ann", "secret", "bo", "cy"]}
    model = fastml.KNeighborsRegressor(2, metric="gower").fit(X, [1, 8765.4321, 3, 4], [1, 0, 2, 1])
    model.save(path)
    for trace in b"secret", np.float64(1234.5678).tobytes(), np.float64(8765.4321).tobytes():
        assert trace not in path.read_bytes()
    loaded = fastml.load(path)
    assert_array_equal(loaded.kneighbors(X), model.kneighbors(X))
    assert_array_equal(loaded.predict(X), model.predict(X))
    assert loaded.partial_fit({"x": [9], "name": ["di"]}, [5]).n_samples_fit_ == 5
    assert loaded.kneighbors({"x": 9, "name": "di"}, 1)[1].item() == 4
    with pytest.raises(ValueError, match="does not keep the rows of weight zero"):
        loaded.kneighbors()


def rewritten(file, change):
    """The file with its manifest changed, and a checksum to match."""
    data = file.read_bytes()
    length = int.from_bytes(data[12:20], "little")
    change((manifest := json.loads(data[20 : 20 + length]))["model"])
    text = json.dumps(manifest).encode()
    front = data[:12] + len(text).to_bytes(8, "little") + text
    return front + hashlib.sha256(front).digest() + data[52 + length :]


LONG_LABELS = {"$strings": [f"{i:04}" for i in range(4095)] + ["z" * 65536]}


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory from /proc")
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("radius", lambda model: model["state"]["labels"][0].update(classes=LONG_LABELS)),
        ("radius", lambda model: model["state"].update(rows=model["state"]["rows"] * 20_000)),
        ("search-bits", lambda model: model["state"]["schema"].update(width=2**31)),
        ("cart", lambda model: model["state"]["schema"].update(width=2**31)),
        (
            "search-faiss",
            lambda model: model["parameters"]["algorithm"].update(factory="HNSW4000000"),
        ),
        (
            "knn-gower",
            lambda model: model["state"]["schema"]["categories"]["$pairs"][0][1].append(
                {"$decimal": "1e999999999"}
            ),
        ),
    ],
    ids=["long labels", "one array many times", "width", "tree's width", "graph", "decimal"],
)
def test_a_small_file_takes_little_memory(path, name, change):
    path.write_bytes(rewritten(FOLDER / "version-1" / f"{name}.fastml", change))
    output = run_python(
        path,
        code="""
        import contextlib, re, sys, fastml
        with contextlib.suppress(fastml.ModelFileError):
            fastml.load(sys.argv[1])
        print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        """,
    )
    assert int(output) < 200_000  # kB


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


@pytest.mark.parametrize("name", ["c45", "cart"])
def test_simplified_rules_survive(path, name):
    (model := fitted(name)).save(path)
    assert str(fastml.load(path).rules(True, X=MIXED, y=LABELS)) == str(model.rules(True))


def test_an_empty_array_cannot_be_long(path):
    write_model_file(path, {"$tuple": np.empty((10**9, 0))})
    with pytest.raises(ModelFileError, match="an array is too long"):
        fastml.load(path)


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
        (lambda data: data[:8] + b"\3" + data[9:], "version 3.*upgrade"),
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
    original, generator, refused = read_model_file(path)[1], random.Random(0), 0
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
