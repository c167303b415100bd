import io
import itertools
import re
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fca_pandas as fca
from tests.plotting import pictures
from tests.support import (
    LOGICS,
    baskets,
    contranominal,
    random_table,
    reference_table,
    run_python,
    tables,
)

plt = pytest.importorskip("matplotlib.pyplot")
pytest.importorskip("pygraphviz")

CXT = (
    "animals_en bodiesofwater_de bodiesofwater_en driveconcepts_de driveconcepts_en "
    "famous_animals_en livingbeings_de missmarple_en music_en newzealand_en officesupplies_de"
)
REFERENCE = ["southern_women.csv", "countries8.csv", *(f"cxt/{x}.cxt" for x in CXT.split())]


@pytest.fixture
def planets():
    return fca.load_dataset("planets").fca.concepts()


def brute_force_covers(concepts):
    intents = concepts["intent"].tolist()
    above = {(a, b) for (a, x), (b, y) in itertools.permutations(enumerate(intents), 2) if x < y}
    return {
        (a, b)
        for a, b in above
        if not any((a, c) in above and (c, b) in above for c in range(len(intents)))
    }


def check(concepts, **style):
    ax, n = concepts.fca.plot(**style), len(concepts)
    assert sorted(pictures.edges(ax, n)) == sorted(brute_force_covers(concepts))
    assert pictures.nodes_on_foreign_edges(ax, n) == []
    assert pictures.collisions(ax) == []
    plt.close(ax.figure)


@pytest.mark.parametrize("name", REFERENCE)
@pytest.mark.slow
def test_published_tables_are_drawn_without_collisions(name):
    check(reference_table(name).fca.concepts())


@settings(max_examples=settings().max_examples // 4)
@given(tables(6, 5, 2), st.sampled_from(LOGICS), st.sampled_from(["reduced", "full"]), st.randoms())
def test_any_selection_of_concepts_is_drawn_without_collisions(table, logic, labels, random):
    concepts = table.fca.concepts(logic=logic)
    rows = random.sample(range(len(concepts)), random.randint(1, min(len(concepts), 40)))
    check(concepts.iloc[rows], labels=labels, size="count")


@pytest.mark.parametrize(
    ("make", "style"),
    [
        (lambda: random_table(14, 10, 0.45).fca.concepts(), {"labels": "full"}),
        (lambda: contranominal(6).fca.concepts(), {"size": "support"}),
        (lambda: fca.load_dataset("wine").fca.concepts(min_count=46), {}),
        (lambda: random_table(30, 14, 0.45).fca.concepts().head(200), {"labels": None}),
        (lambda: pd.DataFrame(np.tri(40, dtype=bool)).fca.concepts(), {}),
        (lambda: pd.DataFrame(np.eye(60, dtype=bool)).fca.concepts(), {}),
    ],
    ids=["full", "cube", "iceberg", "large", "chain", "antichain"],
)
@pytest.mark.slow
def test_hard_shapes(make, style):
    check(make(), **style)


@pytest.mark.parametrize("inches", [(3, 2.5), (12, 9)])
def test_axes_of_any_size_keep_the_promises(planets, inches):
    ax = plt.subplots(figsize=inches, dpi=200)[1]
    assert planets.fca.plot(ax=ax) is ax
    ax.figure.tight_layout()
    assert pictures.collisions(ax) == pictures.nodes_on_foreign_edges(ax, 12) == []


def test_axes_too_small_for_text_still_draw(planets):
    ax = planets.fca.plot(ax=plt.subplots(figsize=(0.5, 0.5), dpi=20)[1])
    ax.figure.savefig(io.BytesIO(), format="png")
    assert len(pictures.edges(ax, 12)) == 18


def test_unconnected_concepts_stay_together(planets):
    assert planets.query("count == 2").fca.plot(legend=False).figure.get_figwidth() < 6


def test_fontsize_sets_the_size_of_the_figure(planets):
    ax = planets.fca.plot(fontsize=14)
    ax.figure.draw_without_rendering()
    assert ax.texts[0].get_fontsize() == pytest.approx(14, rel=0.02)


def test_reduced_labels_stand_above_and_below_their_nodes():
    concepts = baskets("bc, ac, ab").set_axis(list("xyz")).fca.concepts()
    ax = concepts.fca.plot(legend=False)
    centres, _ = pictures.nodes(ax, 8)
    assert len(pictures.edges(ax, 8)) == 12
    assert sorted(pictures.texts(ax)) == list("abcxyz")
    for text in ax.texts:
        middle = text.get_window_extent().get_points().mean(axis=0)
        v = np.linalg.norm(centres - middle, axis=1).argmin()
        side = "intent" if middle[1] > centres[v, 1] else "extent"
        assert concepts[side].iloc[v] == {text.get_text()}


def test_full_labels_and_the_legend(planets):
    ax = planets.fca.plot(labels="full", legend=False)
    assert " ".join(pictures.texts(ax)).count("Pluto") == planets.extent.fca.contains("Pluto").sum()
    legend = [text for text in pictures.texts(planets.fca.plot()) if "a node" in text]
    assert [text.split(",")[0] for text in legend] == [
        "Above a node: attributes",
        "Below a node: objects",
    ]
    assert pictures.texts(planets.fca.plot(labels=None)) == []


def test_graded_labels_have_their_degrees():
    ax = fca.load_dataset("table1").fca.concepts().fca.plot()
    assert {"P1 [0.5]", "P1", "P3 [0.5]"} <= set(pictures.texts(ax, "attribute"))


def test_long_lists_are_shortened_and_say_by_how_much():
    concepts = pd.DataFrame(True, ["x"], [f"name{i}" for i in range(500)]).fca.concepts()
    lines = pictures.texts(concepts.fca.plot(legend=False), "attribute")
    assert len(lines) == 4
    assert lines[-1].endswith(f"… +{500 - ' '.join(lines).count('name')}")
    lines = pictures.texts(concepts.fca.plot(legend=False, max_lines=None), "attribute")
    assert " ".join(lines).count("name") == 500


def test_many_objects_are_counted():
    concepts = baskets("ab×3000, a×1000").fca.concepts()
    assert pictures.texts(concepts.fca.plot(legend=False), "note") == ["4,000", "3,000"]
    shares = concepts.fca.plot(objects="support", legend=False)
    assert pictures.texts(shares, "note") == ["100%", "75%"]


def test_plain_sets_with_any_index():
    frame = pd.DataFrame({"intent": [set(), {1}, {1, (2, 3)}]}, ["top", ("a", 1), 7])
    ax = frame.fca.plot(highlight=[("a", 1)], legend=False)
    assert pictures.texts(ax) == ["1", "(2, 3)"]
    assert list(pictures.collection(ax, "nodes").get_linewidth()).index(1.8) == 1


def test_color_and_size_follow_the_rows_of_a_resorted_frame(planets):
    shuffled = planets.sample(frac=1, random_state=0)
    ax = shuffled.fca.plot(color=planets["support"], size="count", cmap="gray")
    _, radii = pictures.nodes(ax, 12)
    greys = ax.collections[2].get_facecolor()[:12, 0]
    assert greys == pytest.approx(shuffled["support"], abs=0.01)
    assert np.corrcoef(radii**2, shuffled["count"])[0, 1] == pytest.approx(1)


def test_categories_and_missing_values_are_in_the_key(planets):
    kinds = pd.Series(["_big"] * 5 + ["$small$"] * 6 + [None], name="kind")
    assert pictures.texts(planets.fca.plot(color=kinds), "note") == [
        "kind:",
        "_big",
        "$small$",
        "missing",
    ]
    stability = pd.Series([np.inf, np.nan, *range(10)])
    assert (
        pictures.texts(planets.fca.plot(color=stability, size=stability), "note").count("missing")
        == 1
    )


def test_highlighting_in_every_form(planets):
    mask = planets.intent >= {"far"}
    for given_ in (mask, mask.tolist(), planets[mask], iter(planets.index[mask])):
        ax = planets.fca.plot(highlight=given_, legend=False)
        assert ((pictures.collection(ax, "nodes").get_linewidth() > np.ones(12)) == mask).all()
        thick = np.greater(pictures.collection(ax, "edges").get_linewidth(), 1)
        assert thick.sum() == len(brute_force_covers(planets[mask]))
    for one in (3, {3}, planets.loc[3], planets.loc[3].rename(0)):
        widths = pictures.collection(planets.fca.plot(highlight=one), "nodes").get_linewidth()
        assert np.flatnonzero(np.greater(widths, 1)).tolist() == [3]


def test_awkward_labels_stay_text_in_svg():
    table = pictures.awkward_table()
    svg = io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        table.fca.concepts().fca.plot().figure.savefig(svg, format="svg")
    elements = list(ET.fromstring(svg.getvalue()).iter())
    assert {*table.index, *table.columns} <= {element.text for element in elements}
    assert not any(element.tag.endswith("script") for element in elements)


def test_days_are_written_without_a_time():
    table = pd.DataFrame({"rain": [True, False]}, pd.date_range("2024-03-01", periods=2))
    texts = pictures.texts(table.fca.concepts().fca.plot(legend=False), "object")
    assert sorted(texts) == ["2024-03-01", "2024-03-02"]


def grid(*lengths):
    """The product of chains of these lengths."""
    points = np.array(list(itertools.product(*map(range, lengths))))
    columns = {
        f"{'abc'[axis]}{level}": points[:, axis] >= level
        for axis, length in enumerate(lengths)
        for level in range(1, length)
    }
    return pd.DataFrame(columns)


def crossings_and_vectors(table, seed=0):
    concepts = table.fca.concepts()
    pos, covers = concepts.fca.layout(seed=seed), concepts.fca.covers()
    segments = list(zip(pos.loc[covers.upper].values, pos.loc[covers.lower].values, strict=True))

    def separates(a, b, c, d):
        return np.linalg.det([b - a, c - a]) * np.linalg.det([b - a, d - a]) < -1e-3

    pairs = itertools.combinations(segments, 2)
    crossings = sum(separates(*p, *q) and separates(*q, *p) for p, q in pairs)
    return crossings, len({tuple((a - b).round(3)) for a, b in segments})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("table", "crossings", "vectors"),
    [
        (grid(12), 0, 1),
        (grid(4, 3), 0, 2),
        (grid(7, 6), 0, 2),
        (grid(3, 3, 2), 8, 3),
        (contranominal(3), 2, 3),
        (contranominal(4), 20, 4),
    ],
)
def test_equal_steps_are_equal_vectors(table, crossings, vectors, seed):
    assert crossings_and_vectors(table, seed) == (crossings, vectors)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "dimdraw"),
    [("livingbeings_en", 5), ("triangles", 5), ("driveconcepts_en", 36), ("tealady", 153)],
)
def test_no_more_crossings_than_dimdraw(name, dimdraw):
    assert crossings_and_vectors(reference_table(f"cxt/{name}.cxt"))[0] <= dimdraw


def test_the_pentagon_is_no_kite():
    pos = baskets("a, ab, c").fca.concepts().pipe(lambda c: c.fca.layout().set_index(c.intent))
    at = {"".join(sorted(intent)): xy for intent, xy in zip(pos.index, pos.values, strict=True)}
    top, a, ab, c, bottom = (at[name] for name in ("", "a", "ab", "c", "abc"))
    assert top[0] == bottom[0] and a[0] == ab[0]
    assert (a[0] - top[0]) * (c[0] - top[0]) < 0
    assert c[1] == (top[1] + bottom[1]) / 2 == (a[1] + ab[1]) / 2


def test_labels_side_by_side_do_not_read_as_one():
    ax = fca.load_dataset("wine").fca.concepts(min_count=46).fca.plot(legend=False)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    beside = [
        (p, q) for p, q in itertools.permutations(boxes, 2) if abs(p.y0 - q.y0) < p.height / 2
    ]
    narrowest = min(q.x0 - p.x1 for p, q in beside if p.x0 < q.x0)
    assert narrowest * 72 / ax.figure.dpi > ax.texts[0].get_fontsize()


def test_the_same_frame_gives_the_same_picture(planets):
    assert planets.fca.to_tikz() == planets.fca.to_tikz()


@pytest.mark.parametrize(
    ("style", "error", "message"),
    [
        ({"color": "red"}, KeyError, "color='red' is not a column"),
        ({"size": "intent"}, TypeError, "size= needs numbers"),
        ({"size": [1, 2]}, ValueError, "2 values for 12 rows"),
        ({"color": pd.Series([1])}, ValueError, "has no row 1, 2"),
        ({"highlight": "far"}, KeyError, "contains"),
        ({"labels": "all"}, ValueError, "'reduced', 'full' or None"),
        ({"max_lines": 0}, ValueError, "max_lines must be a whole number above 0"),
        ({"max_lines": 1.5}, ValueError, "max_lines must be a whole number"),
        ({"fontsize": 0}, ValueError, "fontsize must be a number of points above 0"),
        ({"max_concepts": 11}, fca.ResultTooLargeError, "12 concepts are too many.*min_support"),
    ],
)
def test_bad_arguments(planets, style, error, message):
    with pytest.raises(error, match=message):
        planets.fca.plot(**style)
    assert not plt.get_fignums()


def test_too_many_or_no_concepts(planets):
    concepts = contranominal(16).fca.concepts()
    with pytest.raises(fca.ResultTooLargeError, match="65,536 concepts.*browse"):
        concepts.fca.plot()
    assert concepts["extent"].array.pending
    with pytest.raises(ValueError, match="no concepts"):
        planets.head(0).fca.plot()


@pytest.mark.slow
def test_drawing_is_optional():
    run_python(
        """
        import sys, pytest
        optional = ["matplotlib", "pygraphviz", "anywidget"]
        assert not set(optional) & set(sys.modules)
        sys.modules.update(dict.fromkeys(optional))
        planets = fca.load_dataset("planets")
        concepts, rules = planets.fca.concepts(), planets.fca.implications()
        assert concepts.fca.to_latex()
        for call in (planets.fca.plot, concepts.fca.plot, concepts.fca.to_tikz, rules.fca.plot):
            with pytest.raises(ImportError, match=r"pip install .*\\[plot\\]"):
                call()
        with pytest.raises(ImportError, match=r"pip install .*\\[browse\\]"):
            planets.fca.browse()
        """
    )


@pytest.mark.parametrize("style", [{}, {"labels": "full", "size": "count", "seed": 3}])
def test_the_layout_gives_the_same_picture_again(planets, style):
    concepts = planets.sample(frac=1, random_state=0)
    pos = concepts.fca.layout(**style)
    assert list(pos) == ["x", "y"] and pos.index.equals(concepts.index)
    expected = concepts.fca.to_tikz(**style)
    assert concepts.fca.to_tikz(pos=pos.sort_index(), **style) == expected
    assert (
        concepts.fca.to_tikz(pos=dict(zip(pos.index, pos.to_numpy(), strict=True)), **style)
        == expected
    )


@pytest.mark.parametrize("unit", [1, 1e-9, 60, 1e12])
def test_given_positions_keep_their_shape_in_any_unit(unit):
    concepts = contranominal(2).fca.concepts()
    shape = np.array([(0, 2), (-1, 1), (2, 1.5), (0, 0)])
    pos = pd.DataFrame(unit * shape, columns=["x", "y"])
    check(concepts, pos=pos)
    centres, _ = pictures.nodes(concepts.fca.plot(pos=pos), 4)
    centres -= centres[3]
    assert 2 * centres / centres[0, 1] == pytest.approx(shape, abs=1e-6)


def test_a_part_is_drawn_at_the_positions_of_the_whole(planets):
    pos, part = planets.fca.layout(), planets.query("count > 2")
    paths = pictures.collection(part.fca.plot(pos=pos, labels=None), "nodes").get_paths()
    drawn = [path.get_extents().get_points().mean(axis=0) for path in paths]
    assert np.allclose(drawn, pos.loc[part.index])


def test_a_node_on_a_foreign_edge_is_drawn_with_a_warning():
    pos = {0: (0, 3), 1: (0, 2), 2: (0, 1), 3: (0, 0)}
    with pytest.warns(UserWarning, match="not its own") as caught:
        contranominal(2).fca.concepts().fca.plot(pos=pos)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda pos: pos.assign(y=-pos.y), ValueError, "18 of the edges upside down.*Row 0 .* 1"),
        (lambda pos: pos.assign(y=0), ValueError, "upside down or level"),
        (lambda pos: pos.drop(5), ValueError, "no row 5"),
        (lambda pos: pos.assign(x=pos.x.drop(5)), ValueError, "no finite position for the rows 5"),
        (lambda pos: pos.assign(x="left"), TypeError, "needs numbers"),
        (lambda pos: pos[["x"]], TypeError, "columns x and y"),
        (lambda pos: pos.to_numpy(), TypeError, "columns x and y"),
        (lambda pos: {0: (1, 2, 3)}, ValueError, "a pair"),
        (lambda pos: pos.assign(x=0), ValueError, "on top of each other"),
    ],
)
def test_bad_positions(planets, change, error, message):
    pos = pd.DataFrame({"x": planets.index, "y": -planets["intent"].map(len).astype(int)})
    with pytest.raises(error, match=message):
        planets.fca.plot(pos=change(pos))
    assert not plt.get_fignums()


def test_tikz_writes_each_position_once(planets):
    lines = planets.tail(11).fca.to_tikz(legend=False).splitlines()
    names = [line.split()[1] for line in lines if line.startswith(r"\coordinate")]
    assert names == [f"(c{label})" for label in range(1, 12)]
    drawn = [line for line in lines if line.startswith((r"\path", r"\node"))]
    assert drawn and all(re.search(r"[(\]]c\d+\)", line) for line in drawn)
