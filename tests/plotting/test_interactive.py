"""The interactive pictures as Python sees them. `set_state` is what the page calls."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import fca_pandas as fca
from fca_pandas.plotting.diagram import Style, diagram

for module in ("anywidget", "pygraphviz"):
    pytest.importorskip(module)


@pytest.fixture
def concepts():
    return fca.load_dataset("planets").fca.concepts()


def saved_state(picture):
    picture.save(buffer := io.StringIO())
    text = re.search('id="state">(.*?)</script>', buffer.getvalue())[1]
    return json.loads(text, parse_constant=pytest.fail)  # JavaScript reads no NaN


def test_selection_can_be_set_read_and_observed(concepts):
    picture, seen = concepts[::-1].fca.plot(interactive=True), []
    picture.observe(lambda change: seen.append(change.new), "selection")
    assert picture.selected.empty and picture.extent.empty
    picture.set_state({"_selected": [0]})
    picture.selection = concepts.index[concepts.intent == {"far", "moon"}]
    assert picture.extent.tolist() == ["Jupiter", "Saturn", "Uranus", "Neptune", "Pluto"]
    assert seen == [[11], [3]] and picture.selected.equals(concepts.loc[[3]])
    with pytest.raises(KeyError, match="no row 99"):
        picture.selection = [2, 99]
    with pytest.raises(TypeError, match="index labels"):
        picture.selection = concepts["count"] > 4
    assert saved_state(picture)["_selected"] == [8]


def test_a_click_tells_rows_with_one_label_apart():
    rules = fca.load_dataset("planets").fca.rules(min_count=2)
    picture = rules.set_axis(["a"] * len(rules)).fca.plot(interactive=True)
    picture.set_state({"_selected": [1]})
    assert picture.selection == ["a"] and picture.selected.premise.tolist() == [rules.premise[1]]


@pytest.mark.filterwarnings("ignore:With these positions")
@pytest.mark.parametrize("squeeze", [1, 0.45])
def test_the_page_shows_what_plot_draws_from_pos(concepts, squeeze):
    picture = concepts.fca.plot(interactive=True)
    assert picture.pos.equals(concepts.fca.layout())
    xy = picture.pos.to_numpy() * squeeze
    xy[3, 0] -= 9
    picture.set_state({"_xy": xy.tolist()})
    scene, look = diagram(concepts, Style(), picture.pos), saved_state(picture)["_look"]
    assert (look["scale"] < 0.99) == (squeeze < 1)
    on_page = {
        label["text"]: xy[i] / look["scale"] + label["at"]
        for i, node in enumerate(look["nodes"])
        for label in node["labels"]
    }
    for caption in (x for x in scene.captions if x.disc is not None):
        for line, anchor in zip(caption.lines, caption.anchors()):
            assert on_page.pop(line) == pytest.approx(anchor, abs=0.01)
    assert on_page == {}


def test_bad_positions_are_refused_or_remarked_on():
    concepts = pd.DataFrame(np.eye(2)).fca.concepts()
    picture = concepts.fca.plot(interactive=True)
    with pytest.raises(ValueError, match="upside down"):
        picture.pos = -picture.pos
    picture.set_state({"_xy": [[0, 100], [0, 70], [0, 30], [0, 0]]})
    assert "lies on an edge" in picture._look["remark"]


def test_graded_single_and_bare_concepts(concepts):
    graded = fca.load_dataset("table1").fca.concepts()
    nodes = saved_state(graded.fca.plot(interactive=True))["_content"]["concepts"]
    assert nodes[0]["intent"] == ["P2 [0.5]", "P4 [0.5]"]
    assert [node["count"] for node in nodes] == graded["count"].tolist()
    for columns, count in [(["intent"], None), (["intent", "count"], 9)]:
        state = saved_state(concepts[columns].head(1).fca.plot(interactive=True))
        assert state["_content"]["concepts"][0]["count"] == count


def test_each_rule_is_in_one_dot_or_counted_as_missing():
    rules = pd.DataFrame(
        {
            "premise": [{"a"}, {"b"}, {"c"}, {"d"}],
            "conclusion": [{"z"}] * 4,
            "support": [0.5, 0.5, np.nan, 0.25],
            "confidence": [0.99999, 0.99999, 1, 1],
            "lift": [1, np.inf, 2, np.nan],
        }
    )
    content = saved_state(rules.fca.plot(interactive=True))["_content"]
    assert content["title"] == "3 rules in 2 dots; 1 more lack a value on an axis"
    assert [(dot["rows"], dot["where"]) for dot in content["dots"]] == [
        ([3], "support 0.25, confidence 1"),
        ([1, 0], "support 0.5, confidence 0.99999"),
    ]
    assert (content["rules"][1], content["measures"][1]) == ("{b} → {z}", "row 1, lift inf")


def test_the_key_takes_values_that_differ_by_a_rounding_error_as_one():
    rules = fca.load_dataset("planets").fca.rules(min_count=2).head(3)
    picture = rules.fca.plot(interactive=True, color=[0.1 + 0.2, 0.3, 9 / 7])
    assert [entry["text"] for entry in picture._content["key"][0]] == ["0.3", "1.29"]


def test_refusals(concepts):
    rules = fca.load_dataset("planets").fca.rules(min_count=1)
    for frame, keywords, error, message in [
        (concepts, {"fontsize": 20}, ValueError, "fontsize="),
        (concepts, {"max_concepts": 5}, fca.ResultTooLargeError, "max_concepts"),
        (rules, {"kind": "graph"}, ValueError, "kind="),
        (rules, {"max_rules": 2}, fca.ResultTooLargeError, "max_rules"),
        (rules[:0], {}, ValueError, "no rules"),
    ]:
        with pytest.raises(error, match=message):
            frame.fca.plot(interactive=True, **keywords)
