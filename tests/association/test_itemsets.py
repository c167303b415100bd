import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, fpgrowth, fpmax

import fca_pandas as fca
from fca_pandas.association.itemsets import itemsets
from fca_pandas.context.cells import as_context
from tests.association import definitions
from tests.association.definitions import listed_itemsets, named
from tests.support import baskets, benchmark_baskets, contranominal, random_table, tables

KINDS = ("frequent", "closed", "maximal", "generators")
any_table = tables() | tables(max_columns=3, max_steps=4)
lengths = st.none() | st.integers(1, 3)


@pytest.mark.parametrize("kind", KINDS)
@given(table=any_table, min_count=st.integers(0, 3), max_len=lengths)
def test_itemsets_are_as_defined(kind, table, min_count, max_len):
    found = table.fca.itemsets(min_count=min_count, kind=kind, max_len=max_len)
    assert listed_itemsets(found, table) == definitions.itemsets(table, min_count, kind, max_len)
    assert found["count"].is_monotonic_decreasing


@pytest.mark.parametrize(("kind", "miner"), [("frequent", apriori), ("maximal", fpmax)])
@given(seed=st.integers(0, 999), max_len=lengths)
def test_mlxtend_finds_the_same(kind, miner, seed, max_len):
    table = random_table(32, 7, 0.55, seed)
    theirs = miner(table, 0.125, use_colnames=True)  # with max_len, fpmax lists non-maximal sets
    theirs = theirs[theirs.itemsets.map(len) <= (max_len or 7)]
    ours = table.fca.itemsets(0.125, kind=kind, max_len=max_len)
    assert dict(zip(ours.itemset, ours.support)) == dict(zip(theirs.itemsets, theirs.support))


@pytest.mark.parametrize(
    ("kind", "expected"), [("frequent", 574_431), ("closed", 4_885), ("maximal", 547)]
)
def test_published_numbers_of_mushroom_itemsets(kind, expected):
    assert len(benchmark_baskets("mushroom").fca.itemsets(0.1, kind=kind)) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_the_order_does_not_depend_on_threads(kind):
    table = random_table(300, 24, 0.5)
    with fca.option_context(threads=1):
        alone = table.fca.itemsets(min_count=6, kind=kind)
    with fca.option_context(threads=3):
        pd.testing.assert_frame_equal(table.fca.itemsets(min_count=6, kind=kind), alone)


@pytest.mark.parametrize("kind", KINDS)
def test_weights_count_like_repeated_rows(kind):
    table, weights = random_table(9, 5, 0.6), np.arange(1, 10)
    context = as_context(table).under("at_least")
    context.weights = weights
    repeated = table.loc[table.index.repeat(weights)].reset_index(drop=True)
    expected = repeated.fca.itemsets(min_count=8, kind=kind)["count"]
    assert itemsets(context, 8, kind, None).counts.tolist() == expected.tolist()


def test_a_wide_table():
    table = random_table(6, 400, 0.5)
    closed, concepts = table.fca.itemsets(kind="closed"), table.fca.concepts(min_count=1)
    assert set(closed.itemset) == set(concepts.intent) - {frozenset()}
    short = table.fca.itemsets(kind="closed", max_len=30)
    assert set(short.itemset) == {cell for cell in closed.itemset if len(cell) <= 30}


def test_a_support_on_the_threshold_is_kept():
    assert named(baskets("ab×7, c×93").fca.itemsets(0.07)) == {"c": 93, "a": 7, "b": 7, "ab": 7}


@pytest.mark.parametrize("kind", KINDS)
def test_too_many_itemsets_are_refused(kind):
    with fca.option_context(max_memory=2**22), pytest.raises(fca.ResultTooLargeError):
        contranominal(40).fca.itemsets(min_count=20, kind=kind)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "free"}, "kind must be"),
        ({"max_len": 0}, "max_len"),
        ({"max_len": 1.5}, "max_len"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        baskets("ab").fca.itemsets(**arguments)


# From an itemset table alone


@given(any_table, st.integers(1, 3), st.randoms())
def test_closed_and_maximal_are_relative_to_the_rows(table, min_count, random):
    frequent = table.fca.itemsets(min_count=min_count)
    for kind in ("closed", "maximal"):
        condensed = getattr(frequent.fca, kind)()
        assert listed_itemsets(condensed, table) == definitions.itemsets(table, min_count, kind)
    some = frequent.iloc[random.sample(range(len(frequent)), len(frequent) // 2)]
    held = listed_itemsets(some, table)
    above = {x: [held[y] for y in held if definitions.below(x, y)] for x in held}
    longest = int(some.itemset.array.sets.lengths.max(initial=1))
    short = [x for x in held if definitions.size(x) < longest]
    if longest > 1:
        closed, maximal = (
            some.fca.closed(max_len=longest - 1),
            some.fca.maximal(max_len=longest - 1),
        )
        assert list(listed_itemsets(closed, table)) == [x for x in short if held[x] not in above[x]]
        assert list(listed_itemsets(maximal, table)) == [x for x in short if not above[x]]


@given(any_table, st.integers(0, 3), lengths, st.sampled_from(["goedel", "at_least"]))
def test_closed_sets_and_concepts_expand_to_the_frequent_sets(table, min_count, max_len, logic):
    expected = definitions.itemsets(table, min_count, max_len=max_len)
    closed = table.fca.itemsets(min_count=min_count, kind="closed")
    for frame in (closed[::-1], table.fca.concepts(min_count=min_count, logic=logic)):
        expanded = frame.fca.expand(given="closed", max_len=max_len)
        assert listed_itemsets(expanded, table) == expected
        assert expanded["count"].is_monotonic_decreasing
        assert np.array_equal(expanded.support, expanded["count"] / max(len(table), 1))


def test_typed_closed_sets_expand():
    closed = pd.DataFrame({"itemset": [{"a"}, {"a", "b"}], "count": [3, 2]})
    assert named(closed.fca.expand(given="closed")) == {"a": 3, "b": 2, "ab": 2}


@pytest.mark.parametrize("method", ["expand", "rules"])
def test_incomplete_tables_are_refused(method):
    with pytest.raises(ValueError, match=r'lacks \{[ab]\}.*given="closed"'):
        getattr(pd.DataFrame({"itemset": [{"a", "b"}], "count": [2]}).fca, method)()
    maximal = baskets("ab×3, ac×2").fca.itemsets(kind="maximal")
    with pytest.raises(ValueError, match=r"not all the closed sets: \{a\}"):
        getattr(maximal.fca, method)(given="closed")


def test_a_length_limit_that_cut_closed_sets_short():
    table = baskets("abcd×3, a, e").fca.to_frame()
    cut = fca.from_mlxtend(fpgrowth(table, 0.2, use_colnames=True, max_len=2))
    for kind in ("closed", "maximal"):
        with pytest.raises(ValueError, match=rf"cut short.*{kind}\(max_len=1\)"):
            getattr(cut.fca, kind)()
        assert sum(len(cell) == 2 for cell in getattr(cut.fca, kind)(relative=True).itemset) == 6
        certain = getattr(cut.fca, kind)(max_len=1)
        assert set(certain.itemset) == set(table.fca.itemsets(kind=kind, max_len=1).itemset)
    for kind in ("minmax", "luxenburger"):
        with pytest.raises(ValueError, match="pass max_len=2"):
            cut.fca.rules(kind=kind)
    for kind in ("minmax", "all"):
        expected = table.fca.rules(kind=kind, max_len=2)
        assert definitions.claims(cut.fca.rules(kind=kind, max_len=2)) == definitions.claims(
            expected
        )


@given(any_table, st.integers(1, 3))
def test_sets_that_are_closed_within_a_length_limit_expand(table, max_len):
    cut = table.fca.itemsets(max_len=max_len)
    expanded = cut.fca.closed(relative=True).fca.expand(given="closed", max_len=max_len)
    assert listed_itemsets(expanded, table) == listed_itemsets(cut, table)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("method", ["closed", "expand", "rules"])
def test_supports_over_different_rows_are_refused(method):
    table = pd.DataFrame({"a": [1, np.nan, np.nan, np.nan], "b": [1, np.nan, np.nan, 0]})
    frequent = fca.from_mlxtend(fpgrowth(table, 0.1, null_values=True, use_colnames=True))
    with pytest.raises(ValueError, match="null_values"):
        getattr(frequent.fca, method)()


def test_repeated_sets_must_agree():
    frequent = baskets("ab, a").fca.itemsets()
    twice = pd.concat([frequent, frequent])
    assert len(twice.fca.closed()) == 4
    assert named(twice.fca.expand()) == named(frequent)
    with pytest.raises(ValueError, match="different supports"):
        pd.concat([frequent, baskets("ab×2").fca.itemsets()]).fca.closed()


def test_sets_without_usable_supports():
    sets = pd.DataFrame({"itemset": [{"a"}, {"a", "b", "c"}]})
    assert sets.fca.maximal().index.tolist() == [1]
    with pytest.raises(ValueError, match="'count' or 'support'"):
        sets.fca.closed()
    with pytest.raises(ValueError, match="Row 1 has the support nan"):
        sets.assign(support=[0.5, None]).fca.closed()
    with pytest.raises(ValueError, match="holds numbers"):
        sets.assign(support=["half", "all"]).fca.closed()


@pytest.mark.parametrize("method", ["expand", "rules"])
def test_counts_and_supports_must_tell_one_number_of_rows(method):
    frequent = baskets("ab×15, a×7, c×15").fca.itemsets()
    for frame in (frequent.round(1), pd.concat([frequent, baskets("xy, x").fca.itemsets()])):
        with pytest.raises(ValueError, match="rounded or edited.*different tables"):
            getattr(frame.fca, method)()
    assert len(frequent.round(1).fca.closed()) == 3
    single = getattr(frequent.astype({"support": "float32"}).fca, method)()
    pd.testing.assert_frame_equal(single, getattr(frequent.fca, method)())


def test_expand_keeps_own_cells_and_invents_none():
    closed = pd.DataFrame(
        {"itemset": [{"a", "b"}, {"a"}, {"a"}], "count": [2, 3, 3], "shelf": ["top", "low", "mid"]},
        index=[7, 7, 5],
    ).assign(code=[2**60 + 1, 5, 6], seen=[True, False, True])
    expanded = closed.fca.expand(given="closed")
    assert expanded["itemset"].tolist() == [{"a"}, {"b"}, {"a", "b"}]
    assert expanded["shelf"].fillna("").tolist() == ["low", "", "top"]
    assert expanded["code"].tolist() == [5, pd.NA, 2**60 + 1]
    assert expanded["seen"].tolist() == [False, pd.NA, True]
    assert list(closed.head(0).fca.expand().columns) == list(closed.columns)

    frequent = baskets("ab×2, a, c").fca.itemsets().assign(place=range(4))
    pd.testing.assert_frame_equal(frequent.fca.expand(), frequent)
    concepts = baskets("ab×2, a, c").fca.concepts().assign(note="mine")
    assert list(concepts.fca.expand("closed").columns) == ["itemset", "count", "support", "note"]
