"""Trees as people read them: booleans, zones, long sets, colours and HTML."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure

import fastml

Y = list("aaabbb")
WINTER = pd.to_datetime(["2031-01-05 09:30"] * 3 + ["2031-07-05 00:00"] * 3)


@pytest.mark.parametrize("make", [fastml.DecisionTreeClassifier, fastml.C45Classifier])
@pytest.mark.parametrize("hold", [pd.DataFrame, pl.DataFrame, dict])
def test_booleans_are_shown_as_booleans(make, hold, tmp_path):
    make().fit(hold({"n": [0.5] * 6, "paid": [False] * 3 + [True] * 3}), Y).save(tmp_path / "m")
    model = fastml.load(tmp_path / "m")
    assert (
        model.export_text().replace(" or missing", "") == "paid = False: a (3)\npaid = True: b (3)"
    )
    assert model.explain({"n": 1, "paid": False}) == [["paid = False"]]
    assert model.to_dict()["nodes"][2]["condition"]["tests"] == [{"operator": "=", "value": True}]


@pytest.mark.parametrize(
    ("zone", "shown"),
    [
        ("Europe/Oslo", "2031-01-05T09:30+01:00"),
        ("America/St_Johns", "2031-01-05T09:30-03:30"),
        (3600, "2031-01-05T08:30+00:00"),
    ],
)
def test_dates_are_shown_in_their_zone(zone, shown, tmp_path):
    fastml.C45Classifier().fit({"at": pd.Series(WINTER.tz_localize(zone))}, Y).save(tmp_path / "m")
    model = fastml.load(tmp_path / "m")
    assert model.export_text().startswith(f"at <= {shown}: a")
    assert str(model.rules()[0]).startswith(f"if at <= {shown} then a")
    assert shown in json.dumps(model.to_dict())


def test_text_is_exact_unless_a_precision_is_given():
    X = {"c": [f"v{i:02}" for i in range(20)], "at": WINTER[:1].repeat(20)}
    model = fastml.DecisionTreeRegressor().fit(X, (np.arange(20) < 9) / 3)
    assert (
        "{v00, v01, v02, v03, v04, v05, v06, v07, v08}: 0.3333333333333333" in model.export_text()
    )
    assert "c in {v00, v01, ... 9 in all}: 0.33 (9)" in model.export_text(precision=2)


def boxes(model):
    texts = model.plot(Figure().add_subplot()).texts
    return {
        each.get_text(): box.get_facecolor() for each in texts if (box := each.get_bbox_patch())
    }


def test_colour_follows_class_and_purity():
    found = boxes(
        fastml.DecisionTreeClassifier().fit([[0], [0], [1], [1], [1], [1]], list("aabbba"))
    )
    root, pure, mixed = (
        found[text]
        for text in ("x0\nn = 6: 50% a, 50% b", "a\nn = 2: 100% a", "b\nn = 4: 75% b, 25% a")
    )
    assert root[3] < mixed[3] < pure[3]
    assert root[:3] == pure[:3] != mixed[:3]


def test_colour_follows_value():
    found = boxes(fastml.DecisionTreeRegressor().fit([[0], [1]], [1, 4]))
    assert found["1\nn = 1"][3] < found["x0\nn = 2, value 2.5"][3] < found["4\nn = 1"][3]


def test_html_is_short_and_keeps_text_as_text():
    model = fastml.ID3Classifier()
    assert model._repr_html_() is None
    html = model.fit({"<i>": ["<script>", "x"]}, ["<u>", "&"])._repr_html_()
    assert "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<script>", "<i>", "<u>"))
    wide = model.fit([[f"v{i}"] for i in range(2000)], np.arange(2000) % 2)
    assert "2,000 leaves" in wide._repr_html_()
    assert len(wide._repr_html_()) < 1000
