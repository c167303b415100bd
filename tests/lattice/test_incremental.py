"""Adding rows to a lattice gives what mining gives."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fca_pandas as fca
from fca_pandas.lattice import concepts as mining
from tests.support import LOGICS, baskets, random_table, tables


def assert_same(updated, mined):
    """Equal but for the order of ties, and no concept before a more general one."""
    assert updated["count"].tolist() == mined["count"].tolist()
    covers = updated.fca.covers()
    assert (covers.upper < covers.lower).all()
    left, right = (x.sort_values("intent", ignore_index=True) for x in (updated, mined))
    pd.testing.assert_frame_equal(left, right)


def without_mining():
    return mock.patch.object(mining, "mine_concepts", side_effect=AssertionError("mined again"))


@settings(max_examples=3 * settings().max_examples)
@given(
    tables(max_steps=3),
    st.sampled_from(LOGICS),
    st.integers(0, 3),
    st.sampled_from([{}, {"min_count": 2}, {"min_support": 0.4}]),
    st.sampled_from([None, 6]),
)
def test_incremental_equals_batch(table, logic, n_new, threshold, chain):
    old, rows = table.iloc[: max(len(table) - n_new, 0)], table.tail(n_new)
    options = {"logic": logic, "chain": chain, **threshold}
    before = old.fca.concepts(**options)
    with mock.patch.object(mining, "_COST_OF_A_CONCEPT", 10**9):
        updated = old.fca.add_objects(before.iloc[::-1], rows, given="complete", **options)
    assert_same(updated, table.fca.concepts(**options))


@pytest.mark.parametrize("logic", [None, *LOGICS])
def test_row_after_row_needs_no_mining(logic, monkeypatch):
    monkeypatch.setattr(mining, "_COST_OF_A_CONCEPT", 10**9)
    cells = np.random.default_rng(0).integers(0, 3, (16, 6))
    table = pd.DataFrame(cells / 2 if logic else cells > 0)
    concepts = table.head(8).fca.concepts(logic=logic)
    with without_mining():
        for n in range(8, 16):
            concepts = table.head(n).fca.add_objects(concepts, table.loc[n], given="complete")
    assert_same(concepts, table.fca.concepts(logic=logic))


@pytest.mark.parametrize("n_new", [2, 64, 65])
def test_many_rows_at_once(n_new, monkeypatch):
    monkeypatch.setattr(mining, "_COST_OF_A_CONCEPT", 10**9)
    table = random_table(200, 30, 0.25)
    old = table.iloc[:-n_new]
    updated = old.fca.add_objects(old.fca.concepts(), table.tail(n_new), given="complete")
    assert_same(updated, table.fca.concepts())


def overwrite_a_count(concepts):
    concepts.loc[7, "count"] = 1
    return concepts


@pytest.mark.parametrize(
    "change",
    [
        lambda c: c.drop(9),
        lambda c: c.head(20),
        lambda c: pd.concat([c, c.tail(1)], ignore_index=True),
        lambda c: c.iloc[::-1],
        lambda c: c.iloc[[0, *range(len(c) - 1)]],
        lambda c: c.astype({"extent": object, "intent": object}),
        lambda c: c[["intent"]],
        lambda c: c.assign(count=c["count"] * 2),
        lambda c: c.assign(intent=c.intent.array[::-1]),
        lambda c: random_table(29, 8, 0.4, seed=1).fca.concepts(),
        lambda c: random_table(30, 8, 0.4).head(29).fca.concepts(min_count=3),
        overwrite_a_count,
        lambda c: c.assign(count=c["count"] // 2, support=c["count"] // 2 / 29),
    ],
)
@pytest.mark.parametrize("read_extents", [False, True])
def test_a_frame_that_is_not_the_lattice_is_not_trusted(change, read_extents):
    table = random_table(30, 8, 0.4)
    old = table.head(29)
    concepts = old.fca.concepts()
    if read_extents:
        concepts.extent.tolist()
    updated = old.fca.add_objects(change(concepts), table.tail(1))
    assert_same(updated, table.fca.concepts())


@pytest.mark.parametrize("change", [overwrite_a_count, lambda c: c[["intent"]]])
def test_a_frame_said_to_be_complete_needs_counts_that_fit(change):
    table = random_table(30, 8, 0.4)
    old = table.head(29)
    with pytest.raises(ValueError, match="Leave out given"):
        old.fca.add_objects(change(old.fca.concepts()), table.tail(1), given="complete")


def test_forms_of_the_new_rows():
    planets = fca.load_dataset("planets")
    old, pluto = planets.drop("Pluto"), planets.loc[["Pluto"]]
    before = old.fca.concepts().assign(note="mine")
    for rows in [
        pluto.iloc[:, ::-1],
        pluto.astype(int),
        planets.loc["Pluto"],
        pd.Series({"Pluto": ["small", "far", "moon"]}),
    ]:
        with without_mining():
            updated = old.fca.add_objects(before, rows, given="complete")
        assert updated.pop("note").count() == 9
        assert_same(updated, planets.fca.concepts())
    assert len(before) == 9


@pytest.mark.parametrize("given", [None, "complete"])
@pytest.mark.parametrize("name", ["planets", "table1"])
def test_own_columns_stay_with_their_intents(name, given):
    table = fca.load_dataset(name)
    old = table.iloc[:-1]
    before = old.fca.concepts()
    before["text"] = before.intent.astype(str)
    before["key"] = 2**60 + np.arange(len(before))  # which a float would round
    before["kind"] = pd.Categorical(["old"] * len(before))
    updated = old.fca.add_objects(before.iloc[::-1], table.tail(1), given=given)
    assert updated.columns.equals(before.columns)
    assert_same(updated.iloc[:, :4], table.fca.concepts())
    kept = updated.dropna(subset=["text", "key", "kind"], how="all").sort_values("key")
    assert len(updated) > len(kept)
    assert kept.intent.tolist() == before.intent.tolist()
    assert kept.iloc[:, 4:].to_dict("list") == before.iloc[:, 4:].to_dict("list")
    assert updated["kind"].dtype == before["kind"].dtype


def test_measures_that_new_rows_make_stale_are_dropped():
    planets = fca.load_dataset("planets")
    old = planets.drop("Pluto")
    before = old.fca.concepts()
    before = before.join([old.fca.stability(before), old.fca.probability(before)])
    updated = old.fca.add_objects(before.assign(delta="a river"), planets.tail(1))
    assert updated.columns.tolist() == ["extent", "intent", "count", "support", "delta"]


def test_baskets_may_bring_new_items():
    old = baskets("ab, ac")
    updated = old.fca.add_objects(
        old.fca.concepts(), baskets("az"), given="complete", ignore_index=True
    )
    assert_same(updated, baskets("ab, ac, az").fca.concepts())


def test_bad_rows():
    planets = fca.load_dataset("planets")
    concepts, add = planets.fca.concepts(), planets.fca.add_objects
    ceres = planets.loc[["Pluto"]].set_axis(["Ceres"])
    with pytest.raises(ValueError, match="already has the row 'Pluto'.*ignore_index"):
        add(concepts, planets.tail(1))
    with pytest.raises(KeyError, match="no column 'rings'"):
        add(concepts, ceres.assign(rings=False))
    with pytest.raises(ValueError, match="lack the column 'moon'"):
        add(concepts, ceres.drop(columns="moon"))
    with pytest.raises(TypeError, match="DataFrame or a Series, not list"):
        add(concepts, ["small"])


def test_labels_are_dropped_and_own_objects_stay_objects():
    planets = fca.load_dataset("planets")
    old = planets[:8].fca.concepts()
    old = old.join(old.fca.labels()).assign(note=pd.Series("seen", old.index, object))
    new = planets[:8].fca.add_objects(old, planets[8:])
    assert new.columns.tolist() == ["extent", "intent", "count", "support", "note"]
    assert new["note"].dtype == object
    assert set(new["intent"][new["note"].notna()]) == set(old["intent"])
