"""Everyday pandas on set columns."""

import copy
import io
import json
import operator
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fca_pandas as fca
from fca_pandas.arrays import set_keys
from tests.support import random_table, vectors

CRISP = st.frozensets(st.sampled_from("abcd"))
GRADED = st.dictionaries(st.sampled_from("bcde"), st.sampled_from([1 / 3, 0.5, 1]))
COLUMNS = st.lists(CRISP, max_size=6) | st.lists(GRADED.map(fca.GradedSet), max_size=6)


@pytest.fixture(params=["planets", "table1"])
def table(request):
    return fca.load_dataset(request.param)


@pytest.fixture
def concepts(table):
    return table.fca.concepts()


def sets(cells):
    return pd.Series(cells, dtype=object).astype("set")


def plain(frame):
    return frame.copy().astype({"extent": object, "intent": object})


def rows(frame):
    return list(frame.astype(object).where(frame.notna(), None).itertuples())


SELECTIONS = {
    "query": lambda df: df.query("support > 0.3"),
    "mask": lambda df: df[df["count"] % 2 == 0],
    "sort": lambda df: df.sort_values("count", kind="stable"),
    "head": lambda df: df.head(3),
    "reverse": lambda df: df[::-1],
    "sample": lambda df: df.sample(20, replace=True, random_state=0),
    "nothing": lambda df: df.query("support > 2"),
    "reindex": lambda df: df.reindex([2, 99, 0]),
    "concat": lambda df: pd.concat([df.tail(2), df.head(3)]),
    "merge": lambda df: df.merge(df[["intent"]][::2], on="intent"),
    "groupby": lambda df: df.groupby("count").head(1),
    "drop_duplicates": lambda df: pd.concat([df, df]).drop_duplicates("intent", keep="last"),
    "copy": lambda df: df.copy(),
    "deepcopy": copy.deepcopy,
}


@pytest.mark.parametrize("verb", SELECTIONS.values(), ids=SELECTIONS)
def test_selecting_keeps_extents_pending_and_right(concepts, verb):
    selected = verb(concepts)
    repr(selected), selected._repr_html_(), selected.info(buf=io.StringIO())
    assert selected["extent"].array.pending
    assert concepts["extent"].array.pending
    assert selected.dtypes[:2].tolist() == concepts.dtypes[:2].tolist()
    assert rows(selected) == rows(verb(plain(concepts)))


def test_sorting_gives_the_listing_order(table, concepts):
    listed = vectors(concepts.sort_values("intent")["intent"], table.columns)
    assert listed == sorted(vectors(concepts["intent"], table.columns))
    by_two = concepts.sort_values(["count", "intent"], ascending=[True, False])
    keys = list(zip(-by_two["count"], vectors(by_two["intent"], table.columns)))
    assert keys == sorted(keys, reverse=True)


@pytest.mark.parametrize("how", ["inner", "left", "outer"])
def test_merge_across_universes(table, concepts, how):
    others = table.iloc[1:, ::-1].fca.concepts()
    merged = concepts.merge(others, on="intent", how=how)
    mine, theirs = set(concepts["intent"]), set(others["intent"])
    assert (
        set(merged["intent"]) == {"inner": mine & theirs, "left": mine, "outer": mine | theirs}[how]
    )
    counts = dict(zip(others["intent"], others["count"]))
    assert merged["count_y"].fillna(-1).tolist() == [counts.get(x, -1) for x in merged["intent"]]


def test_merge_tells_missing_from_empty():
    frame = pd.DataFrame({"key": sets([set(), None, {"a"}]), "n": range(3)})
    assert frame.merge(frame[::-1], on="key")["n_y"].tolist() == [0, 1, 2]


@given(COLUMNS, COLUMNS)
def test_equality_verbs_agree_with_python(left, right):
    both, cells = pd.concat([sets(left), sets(right)], ignore_index=True), left + right
    assert both.tolist() == cells
    assert both.drop_duplicates().tolist() == list(dict.fromkeys(cells))
    assert both.value_counts().to_dict() == {cell: cells.count(cell) for cell in cells}
    assert both.groupby(both).size().to_dict() == {cell: cells.count(cell) for cell in cells}
    for values in (right, sets(right)):
        assert sets(left).isin(values).tolist() == [cell in right for cell in left]
    hashes = [pd.util.hash_pandas_object(sets(x), index=False).tolist() for x in (left, right)]
    assert hashes[0] + hashes[1] == pd.util.hash_pandas_object(both, index=False).tolist()
    assert len({*hashes[0], *hashes[1]}) == len(set(cells))


@given(COLUMNS, COLUMNS)
def test_algebra_agrees_with_python(left, right):
    pairs = list(zip(left, right))
    a, b = sets(left)[: len(pairs)], sets(right)[: len(pairs)]
    for name in ("eq", "ne", "le", "lt", "ge", "gt", "or_", "and_", "sub"):
        operation = getattr(operator, name)
        assert operation(a, b).tolist() == [operation(*pair) for pair in pairs]
    for one in right[:1]:
        assert (sets(left) <= one).tolist() == [cell <= one for cell in left]
        assert sets(left).fca.union(one).tolist() == [cell | one for cell in left]
        assert sets(left).fca.intersection(one).tolist() == [cell & one for cell in left]
        assert sets(left).fca.difference(one).tolist() == [cell - one for cell in left]
    assert a.fca.size().tolist() == pytest.approx([fca.GradedSet(x).size for x, _ in pairs])


def test_column_methods_align_and_keep_missing_cells():
    left = pd.Series({"x": {"a"}, "y": None, "z": {"b"}})
    right = pd.Series({"z": {"c"}, "x": {"d"}, "y": {"e"}})
    assert left.fca.union(right).tolist() == [{"a", "d"}, pd.NA, {"b", "c"}]
    assert left.fca.size().isna().tolist() == [False, True, False]
    assert left.fca.contains("a").tolist() == [True, False, False]


def test_contains():
    column = sets([{"a": 0.5, "b": 1}, {"a": 1}, {}])
    assert column.fca.contains("a").tolist() == [True, True, False]
    assert column.fca.contains(["a", "b"]).tolist() == [True, False, False]
    assert column.fca.contains({"a": 0.6}).tolist() == [False, True, False]
    assert not column.fca.contains("typo").any()
    with pytest.raises(KeyError, match="no label 'typo'"):
        fca.load_dataset("planets").fca.concepts()["intent"].fca.contains("typo")


@pytest.mark.parametrize("other", ["ab", 4, None, ["a", 1, None]])
def test_no_set_equals_what_is_no_set(other):
    assert not (sets([{"a", "b"}, {3}, None]) == other).any()


@pytest.mark.parametrize("labels", [["a", "b"], [1, 2**60 + 1], [(1, 2), (1, 3)], [False, True]])
def test_explode(labels):
    exploded = sets([labels, [], None]).explode()
    assert exploded.index.tolist() == [0, 0, 1, 2]
    assert exploded[:2].tolist() == labels
    assert exploded[2:].isna().all()


def test_explode_gives_degrees_and_native_dtypes():
    assert sets([{"a": 0.5, "b": 1}]).explode().tolist() == [("a", 0.5), ("b", 1)]
    assert sets([[2, 1]]).explode().dtype == np.int64


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([["b", "a", "b"], [], ["c"]]),
        pd.Series([("b", "a"), frozenset(), {"c": 1, "a": 0}]),
        pd.Series([np.array(["b", "a"]), np.array([]), np.array(["c"])]),
        pd.Series([pd.array(["b", "a"]), pd.Index([]), {"c": 0}.keys()]),
        pd.Series([["b", "a"], [], ["c"]], dtype=pd.ArrowDtype(pa.list_(pa.string()))),
        pd.Series([["z"], ["b", "a"], [], ["c"]], dtype=pd.ArrowDtype(pa.list_(pa.string())))[1:],
        pd.Series(
            [{"z": 1}, {"b": 1, "a": 1}, {}, {"c": 1}],
            dtype=pd.ArrowDtype(pa.map_(pa.string(), pa.int8())),
        )[1:],
    ],
)
def test_cells_of_every_kind(column):
    assert column.astype("set").tolist() == [{"a", "b"}, set(), {"c"}]
    assert column.astype("set").dtype == fca.SetDtype("abc")


@pytest.mark.parametrize(
    ("cells", "error", "message"),
    [
        (["a,b"], TypeError, r"holds 'a,b'.*to_baskets"),
        ([[["a"]]], TypeError, "must be hashable"),
        ([["a"], ["b", None]], ValueError, "position 1 has a missing value"),
        ([{"a": 2}], ValueError, "'a' has 2, which is not a degree"),
        ([{"a": "high"}], ValueError, "'a' has 'high', which is not a degree"),
    ],
)
def test_bad_cells(cells, error, message):
    with pytest.raises(error, match=message):
        sets(cells)


def test_the_name_of_the_dtype_round_trips(concepts):
    for column in (concepts["intent"], concepts["intent"].tail(1), concepts["intent"].head(0)):
        name = column.dtype.name
        assert pd.api.types.pandas_dtype(name).name == name
        for converted in (column.astype(name), column.astype(object).astype(name)):
            assert converted.dtype.name == name
            assert converted.tolist() == column.tolist()


def test_new_labels_can_be_set_and_mapped_to(concepts):
    before = concepts.copy()
    concepts.at[0, "intent"] = {"new"}
    assert concepts["intent"].tolist() == [{"new"}, *before["intent"][1:]]
    assert concepts["intent"].fca.contains("new").sum() == 1
    assert concepts[["intent"]].T.iloc[0, 0] == {"new"}
    renamed = before["intent"].map(lambda cell: {label.swapcase() for label in cell})
    assert set(renamed.dtype.universe) == set(before["intent"].dtype.universe.str.swapcase())


def test_mapping_to_other_things(concepts):
    for column in (concepts["intent"], concepts["intent"].head(0)):
        assert (column.map(len) > 1).tolist() == [len(cell) > 1 for cell in column]
        assert column.apply(sorted).tolist() == [sorted(cell) for cell in column]


@pytest.mark.parametrize("dtype", [bool, float, "grade[2]", "boolean"])
def test_results_do_not_change_with_their_source(dtype):
    table = fca.load_dataset("planets").astype(dtype)
    concepts, expected = table.fca.concepts(), rows(table.fca.concepts())
    table.iloc[:, :] = table.iloc[::-1].to_numpy()
    table.index, table.columns = table.index.str.upper(), table.columns.str.upper()
    assert rows(concepts) == expected


def test_results_do_not_change_with_their_baskets():
    baskets = sets([{"a"}, {"a", "b"}])
    concepts = baskets.fca.concepts()
    baskets.iat[0] = {"b"}
    assert concepts["extent"].tolist() == [{0, 1}, {1}]


def test_huge_sets_print_without_becoming_python_sets():
    concepts = random_table(200_000, 6, 0.9).fca.concepts()
    with fca.option_context(max_memory=20_000_000):  # one extent as a frozenset takes half of it
        text, html = concepts.head(10).to_string(max_colwidth=50), concepts._repr_html_()
    assert "{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, … +199,989}" in text
    assert "… +199,989}" in html
    assert len(html) < 5000


def test_printing():
    column = sets([{"P4": 1, "P2": 0.5}, {"a": 0.33, "b": 1 / 3}, {"<b>\n"}, None])
    expected = ["{P2 [0.5], P4}", "{a [0.33], b [1/3]}", r"{<b>\n}", "<NA>"]
    assert [line.strip() for line in column.to_string(index=False).splitlines()] == expected
    assert repr(column.array).splitlines()[1] == f"[{', '.join(expected)}]"
    assert "&lt;b&gt;" in column.to_frame()._repr_html_()
    formatters = {0: lambda cell: type(cell).__name__}
    assert "GradedSet" in column.to_frame().to_string(formatters=formatters)


def test_text_exports_hold_every_member(concepts):
    read = pd.read_csv(io.StringIO(concepts.to_csv()))
    for text, cell in zip(read["extent"], concepts["extent"], strict=True):
        assert all(label in text for label in cell)
    loaded = json.loads(concepts["intent"].to_json(orient="values"))
    assert sets(loaded).tolist() == concepts["intent"].tolist()
    assert sets([range(100)]).astype(str)[0] == str(set(range(100)))


def test_describe(concepts):
    assert list(concepts.describe()) == ["count", "support"]
    twice = pd.concat([concepts, concepts.tail(1)])["intent"].describe()
    assert twice.tolist() == [len(concepts) + 1, len(concepts), concepts["intent"].iloc[-1], 2]


def test_graded_sets():
    half, whole = fca.GradedSet({"a": 0.5}), fca.GradedSet({"a": 1, "b": 0})
    assert half != {"a"} and half < whole == {"a"}
    assert hash(whole) == hash(frozenset("a"))
    assert (whole - half, half - whole) == ({"a"}, set())
    assert fca.GradedSet({"a": 0.1 + 0.2}) == fca.GradedSet({"a": np.float32(0.3)})
    assert pickle.loads(pickle.dumps(half)) == half
    assert np.array([half, whole]).tolist() == pd.Series([half, whole]).tolist() == [half, whole]
    assert pd.Series(half).to_dict() == pd.DataFrame([half]).iloc[0].to_dict() == {"a": 0.5}
    for degree in (2, "high", None):
        with pytest.raises(ValueError, match=r"'a' has .*, which is not a degree"):
            fca.GradedSet({"a": degree})


def test_isin_takes_lists_as_equality_does():
    sets = pd.Series([["a", "b"], ["b"], []], dtype="set")
    assert sets.isin([["b", "a"], (), "b"]).tolist() == [True, False, True]


def test_where_takes_one_set():
    sets = pd.Series([["a"], None, ["b"]], dtype="set")
    assert sets.where(sets.notna(), {"c", "d"}).tolist() == [{"a"}, {"c", "d"}, {"b"}]


def test_a_set_that_loc_took_apart_names_the_way_out():
    frame = pd.DataFrame({"sets": pd.array([["a"], ["b"]], "set"), "n": [1, 2]})
    with pytest.raises(TypeError, match=r"df\.at\[row, column\] = \{'c'\}"):
        frame.loc[0, "sets"] = {"c"}
    assert frame["sets"].tolist() == [{"a"}, {"b"}]


def test_columns_that_cannot_be_paired_say_why():
    sets = pd.Series([["a"], ["b"]], dtype="set")
    with pytest.raises(KeyError, match="the other column has no 1"):
        sets.fca.union(sets.head(1))
    with pytest.raises(ValueError, match="repeated: 0, 1. Rows are paired by label"):
        sets.fca.union(pd.concat([sets, sets]))


def test_columns_are_read_without_the_private_iterator_of_pandas(monkeypatch, table):
    mixed = table.astype({table.columns[0]: "grade[2]", table.columns[1]: "Sparse[float]"})
    expected = rows(mixed.fca.concepts())
    monkeypatch.delattr(pd.DataFrame, "_iter_column_arrays")
    concepts = mixed.fca.concepts()
    monkeypatch.undo()
    assert rows(concepts) == expected


def test_groups_are_refined_by_columns_too_many_for_one_key():
    columns = np.random.default_rng(0).choice([0, 1 << 20], (8, 500))
    numbers = set_keys.refine(np.zeros(500, np.int64), *columns)
    assert numbers.tolist() == pd.factorize(pd.Series(map(tuple, columns.T)))[0].tolist()
