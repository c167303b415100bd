"""The memory limit holds for real peaks, on any number of threads and in any order of items."""

import sys
import threading
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fca_pandas as fca
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.limits import Budget
from fca_pandas.runtime.parallel import batch_bytes, check_batch, in_batches
from fca_pandas.search import closed_sets
from fca_pandas.search.buffers import Collector, Found
from tests.support import peak_bytes, random_table, tables

LIMIT = 2**24


def assert_refused_in_time(call, threads=1):
    """The call is refused, and holds little more than the limit until then."""

    def refused():
        with pytest.raises(fca.ResultTooLargeError):
            call()

    with fca.option_context(max_memory=LIMIT, threads=threads):
        refused()  # loading kernels takes memory too
        assert peak_bytes(refused) < 1.5 * LIMIT


def cheap_then_costly(cheap, costly):
    return pd.Series([cheap, costly]).astype("set").repeat([50_000, 3_000]).reset_index(drop=True)


@pytest.fixture(scope="module")
def diagonal():
    """Basket i is {i}. A set of two labels has no object, and so all 20,000 labels as closure."""
    return pd.Series([[i] for i in range(20_000)]).astype("set")


def test_a_budget_loses_nothing_between_threads():
    def spend():
        for _ in range(5_000):
            budget.spend(3, 1)

    budget, interval = Budget("items", "Ask for less"), sys.getswitchinterval()
    threads = [threading.Thread(target=spend) for _ in range(4)]
    sys.setswitchinterval(1e-6)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert (budget.items, budget.nbytes) == (20_000, 60_000)


@pytest.mark.parametrize("threads", [1, 4])
def test_a_batch_that_needs_too_much_is_divided(threads):
    def work(start, stop):
        check_batch(costs[start:stop].sum(), "An item", "Ask for less")
        assert stop - start == 1 or costs[start:stop].sum() <= batch_bytes()
        return np.arange(start, stop)

    costs = np.repeat([1, LIMIT // 100, LIMIT, 1], [5_000, 200, 1, 5_000])
    with fca.option_context(max_memory=LIMIT, threads=threads):
        assert np.concatenate(in_batches(work, len(costs), "items")).tolist() == [*range(10_201)]
        costs[7_000] = LIMIT + 1
        with pytest.raises(fca.ResultTooLargeError, match="An item would take"):
            in_batches(work, len(costs), "items")


@pytest.mark.parametrize("threads", [1, 4])
def test_costly_closures_in_a_table_after_cheap_ones(diagonal, threads):
    cases = cheap_then_costly({0}, {0, 1})
    assert_refused_in_time(lambda: diagonal.fca.closure(cases), threads)


@pytest.mark.parametrize("threads", [1, 4])
def test_costly_closures_under_rules_after_cheap_ones(threads):
    rules = pd.DataFrame({"premise": [{0}], "conclusion": [set(range(20_000))]}).astype("set")
    cases = cheap_then_costly({1}, {0})
    assert_refused_in_time(lambda: rules.fca.closure(cases), threads)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.slow
def test_large_extents_on_the_way_to_small_closures_are_no_obstacle(diagonal, threads):
    cases = cheap_then_costly({0}, set()).tail(21_000)

    assert diagonal.fca.closure(cases).fca.size().tolist() == [1] * 18_000 + [0] * 3_000
    with fca.option_context(max_memory=LIMIT, threads=threads):
        assert peak_bytes(lambda: diagonal.fca.closure(cases)) < LIMIT


def test_costly_counterexamples_after_cheap_ones(diagonal):
    rules = pd.DataFrame({"premise": cheap_then_costly({0}, set())}).tail(10_000)
    rules["conclusion"] = rules.premise.fca.union({1})
    assert_refused_in_time(lambda: diagonal.fca.counterexamples(rules), threads=4)


def test_one_long_set_is_not_copied_into_every_row_unchecked(diagonal):
    everything = set(range(2_000))
    premises = diagonal.head(1).repeat(20_000).reset_index(drop=True)
    rules = pd.DataFrame({"premise": premises, "conclusion": premises.fca.union({1})})
    rules.loc[len(rules)] = {"premise": {1}, "conclusion": everything}
    assert_refused_in_time(rules.fca.to_basis)
    assert_refused_in_time(lambda: diagonal.fca.union(everything))


def test_the_bottom_is_compared_with_other_concepts_a_few_at_a_time():
    concepts = pd.Series([[i] for i in range(4_000)]).astype("set").fca.concepts()
    expected = concepts.fca.similarity(4_001)
    with fca.option_context(max_memory=LIMIT):
        assert peak_bytes(lambda: concepts.fca.similarity(4_001)) < LIMIT
        assert concepts.fca.similarity(4_001).equals(expected)


def test_long_intents_are_counted_a_few_at_a_time():
    table = random_table(12, 8_000, 0.8)
    with fca.option_context(max_memory=2**22):
        assert table.fca.count_concepts(min_count=2) == 2**12 - 13


def test_a_graph_counts_the_python_sets_of_all_its_nodes():
    concepts = random_table(20_000, 7, 0.8).fca.concepts()
    assert_refused_in_time(concepts.fca.to_networkx)


def test_sorting_few_results_of_very_many_rows_takes_little_memory():
    def sort():
        collect = Collector("concepts", "Ask for less", other_columns=2)
        collect(Found((0,), (Sets.singletons([0, 1, 2]),), np.array([5, 10**8, 5])))
        (sets,), counts = collect.most_frequent_first(1)
        assert (sets.codes.tolist(), counts.tolist()) == ([1, 0, 2], [10**8, 5, 5])

    sort()
    assert peak_bytes(sort) < 2**20


def test_more_rows_than_can_be_numbered_are_refused():
    with pytest.raises(ValueError, match="at most 2,147,483,647 rows"):
        pd.DataFrame(index=range(2**31)).fca.concepts()


def test_a_sparse_table_is_not_made_dense_for_its_dependencies():
    baskets = pd.Series([[i % 500] for i in range(30_000)]).astype("set")
    assert_refused_in_time(baskets.fca.dependencies)
    assert_refused_in_time(baskets.fca.to_frame(sparse=True).fca.dependencies)


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.slow
def test_a_length_limit_helps_on_either_side_of_a_width(kind):
    table = random_table(100, 400, 0.4)
    with fca.option_context(max_memory=LIMIT):
        wide = table.fca.itemsets(min_count=3, kind=kind, max_len=2)
    cells = table.to_numpy(np.float32)
    left, right = np.triu_indices(400)
    shared = (cells[:, left] * cells[:, right]).T @ cells
    counts, sizes = shared.max(axis=1), 1 + (left != right)
    floor = counts[:, None] if kind == "closed" else 3
    wanted = (counts >= 3) & ((shared >= floor).sum(axis=1) == sizes)
    assert set(wide.itemset) == set(map(frozenset, zip(left[wanted], right[wanted])))


def test_a_length_limit_does_not_slow_down_a_very_wide_table():
    table = random_table(8, 4_000, 0.1)
    with mock.patch.object(
        closed_sets.Dual, "__call__", autospec=True, side_effect=closed_sets.Dual.__call__
    ):
        table.fca.itemsets(min_count=1, kind="closed", max_len=5)
        assert closed_sets.Dual.__call__.called


@given(tables(max_steps=3), st.sampled_from(["closed", "maximal"]), st.integers(1, 3))
def test_a_length_limit_only_leaves_out_the_longer_sets(table, kind, max_len):
    every = table.fca.itemsets(min_count=2, kind=kind).itemset
    with mock.patch.object(closed_sets, "transposing_pays_off", lambda _: True):
        short = table.fca.itemsets(min_count=2, kind=kind, max_len=max_len).itemset
    assert set(short) == {cell for cell in every if len(cell) <= max_len}


@pytest.mark.parametrize("with_table", [True, False])
def test_the_parents_of_long_conclusions_are_measured_first(with_table):
    table = pd.Series([set(range(1000))] * 50 + [{-1}] * 50).astype("set")
    rules = table.fca.score([({i}, set(range(1000)) - {i}) for i in range(10)])

    def refused():
        with pytest.raises(fca.ResultTooLargeError, match="999 members"):
            rules.fca.prune("significant", context=table if with_table else None)

    with fca.option_context(max_memory=2**23):
        refused()  # loading kernels takes memory too
        assert peak_bytes(refused) < 2**23
