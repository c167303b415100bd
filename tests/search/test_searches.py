"""The searches against the oracle, on shapes and settings chosen to reach every kernel path."""

import itertools
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fca_pandas as fca
from fca_pandas.context.cells import as_context
from fca_pandas.search import buffers, closed_sets
from fca_pandas.search._close_by_one import CLOSED, FREQUENT, MAXIMAL
from fca_pandas.search.buffers import Collector
from fca_pandas.search.closed_sets import ItemsetSearcher, Query
from fca_pandas.search.plan import Plan, pack
from tests import oracle
from tests.support import (
    LOGICS,
    count_of,
    oracle_of,
    random_table,
    rule_vectors,
    tables,
    vectors,
)

SHAPES = [(63, 9), (64, 9), (65, 9), (127, 10), (128, 10), (129, 10), (900, 12)]
SHAPES += [(5, 63), (5, 64), (5, 65), (4, 127), (4, 128), (4, 129)]


@pytest.fixture
def cramped(monkeypatch):
    """Kernels that return at every step, with buffers that are full at once."""
    monkeypatch.setattr(buffers, "QUOTA", 1)
    monkeypatch.setattr(buffers, "OUTPUT_SETS", 1)
    monkeypatch.setattr(buffers, "STACK_CELLS", 1)


def masks(column):
    return [sum(1 << label for label in cell) for cell in column]


def has_frequent_superset(itemset, rows, min_count):
    others = [row & ~itemset for row in rows if row & itemset == itemset]
    width = max(others).bit_length()
    return any(sum(row >> k & 1 for row in others) >= min_count for k in range(width))


def check_against_scaled_oracle(table, min_count):
    rows = masks(np.flatnonzero(row).tolist() for row in table.to_numpy())
    intents, pseudo = oracle.Scaled(oracle_of(table)).next_closure()
    counts = {x: sum(x & row == x for row in rows) for x in [*intents, *dict(pseudo)]}

    concepts = table.fca.concepts(min_count=min_count)
    wanted = sorted((x, counts[x]) for x in intents if counts[x] >= min_count)
    assert sorted(zip(masks(concepts.intent), concepts["count"], strict=True)) == wanted
    assert table.fca.count_concepts(min_count=min_count) == len(wanted)
    with mock.patch.object(closed_sets, "LEAST_HEIGHT", 0):
        assert table.fca.concepts(min_count=min_count).equals(concepts)
    frequent = [x for x in masks(concepts.intent) if x and counts[x]]
    maximal = table.fca.itemsets(min_count=max(min_count, 1), kind="maximal")
    assert list(zip(masks(maximal.itemset), maximal["count"], strict=True)) == [
        (x, counts[x]) for x in frequent if not has_frequent_superset(x, rows, max(min_count, 1))
    ]
    assert masks(concepts.extent) == [
        sum(1 << g for g, row in enumerate(rows) if x & row == x) for x in masks(concepts.intent)
    ]
    basis = table.fca.implications(min_count=min_count)
    found = zip(masks(basis.premise), masks(basis.conclusion), basis["count"], strict=True)
    assert sorted(found) == sorted(
        (p, c & ~p, counts[p]) for p, c in pseudo if counts[p] >= min_count
    )


@pytest.mark.parametrize("logic", LOGICS)
@given(table=tables(6, 4, max_steps=3), min_count=st.integers(0, 3))
def test_concepts_agree_with_brute_force(logic, table, min_count):
    context = oracle_of(table, logic)
    concepts = table.fca.concepts(min_count=min_count, logic=logic)
    intents = vectors(concepts.intent, table.columns)
    assert sorted(intents) == [b for b in context.intents() if count_of(context, b) >= min_count]
    assert vectors(concepts.extent, table.index) == [context.extent(b) for b in intents]
    assert concepts["count"].tolist() == [count_of(context, b) for b in intents]
    assert concepts["count"].is_monotonic_decreasing
    assert not any(oracle.leq(later, early) for early, later in itertools.combinations(intents, 2))


@pytest.mark.parametrize("logic", LOGICS)
@given(table=tables(6, 4, max_steps=3), min_count=st.integers(0, 3))
def test_basis_agrees_with_brute_force(logic, table, min_count):
    context = oracle_of(table, logic)
    basis = table.fca.implications(min_count=min_count, logic=logic).sort_values("premise")
    wanted = [rule for rule in context.basis() if count_of(context, rule[0]) >= min_count]
    assert rule_vectors(basis, table.columns) == wanted
    assert basis["count"].tolist() == [count_of(context, premise) for premise, _ in wanted]
    if len(table):
        shares = [count_of(context, conclusion) / len(table) for _, conclusion in wanted]
        assert basis.conclusion_support.tolist() == shares


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize(("density", "min_count"), [(0.15, 0), (0.5, 0), (0.5, 3), (0.8, 2)])
@pytest.mark.slow
def test_sizes_around_a_word(shape, density, min_count):
    check_against_scaled_oracle(random_table(*shape, density, seed=shape[0]), min_count)


@given(seed=st.integers(0, 10**6), min_count=st.sampled_from([0, 1, 2, 9, 40]))
def test_duplicate_rows_and_columns(seed, min_count):
    rng = np.random.default_rng(seed)
    cells = rng.random((rng.integers(1, 150), 9)) < rng.random(9)
    cells = np.repeat(cells, rng.geometric(0.4, len(cells)), axis=0)[:, rng.integers(0, 9, 12)]
    check_against_scaled_oracle(pd.DataFrame(rng.permutation(cells)), min_count)


@pytest.mark.parametrize("logic", LOGICS)
@given(table=tables(6, 4, max_steps=3), min_count=st.integers(0, 3))
def test_the_dual_search_finds_the_same(logic, table, min_count):
    direct = table.fca.concepts(min_count=min_count, logic=logic)
    with mock.patch.object(closed_sets, "transposing_pays_off", lambda _: True):
        turned = table.fca.concepts(min_count=min_count, logic=logic)
        assert table.fca.count_concepts(min_count=min_count, logic=logic) == len(direct)
    pd.testing.assert_frame_equal(
        *(frame.sort_values("intent", ignore_index=True) for frame in (direct, turned))
    )
    pairs = itertools.combinations(vectors(turned.intent, table.columns), 2)
    assert not any(oracle.leq(later, early) for early, later in pairs)


@pytest.mark.parametrize("logic", LOGICS)
@given(table=tables(7, 5, max_steps=3))
def test_the_step_for_one_word_finds_the_same(logic, table):
    with mock.patch.object(closed_sets, "LEAST_HEIGHT", 0):
        quick = table.fca.concepts(logic=logic)
    pd.testing.assert_frame_equal(quick, table.fca.concepts(logic=logic))


def test_maximal_sets_are_found_without_visiting_their_subsets():
    table = pd.DataFrame(~np.eye(60, dtype=bool))  # each of the 2 ** 60 sets is closed
    found = table.fca.itemsets(min_count=2, kind="maximal").itemset
    assert set(found) == set(map(frozenset, itertools.combinations(range(60), 58)))


@pytest.mark.parametrize("min_count", [0, 2])
def test_a_wide_table_has_the_concepts_of_its_transpose(min_count):
    table = random_table(40, 3000, 0.05)
    wide, tall = table.fca.concepts(min_count=min_count), table.T.fca.concepts()
    assert set(wide.intent) == set(tall.extent[tall.intent.fca.size() >= min_count])
    assert (wide["count"] == wide.extent.fca.size()).all()


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("min_count", [0, 4])
def test_tiny_buffers(threads, min_count):
    with fca.option_context(threads=threads):
        check_against_scaled_oracle(random_table(90, 13, 0.4), min_count)


@pytest.mark.parametrize("threads", [2, 3, 8])
def test_order_does_not_depend_on_threads(threads, monkeypatch):
    monkeypatch.setattr(buffers, "QUOTA", 50)
    table = random_table(700, 45, 0.25)
    with fca.option_context(threads=1):
        alone = table.fca.concepts()
    with fca.option_context(threads=threads):
        together = table.fca.concepts()
    assert len(alone) > 100_000
    assert (alone.intent == together.intent).all()
    assert alone["count"].equals(together["count"])


def listed(chunks):
    collect = Collector("sets", "", 0)
    for chunk in chunks:
        collect(chunk)
    (sets,), counts = collect.most_frequent_first(1)
    return list(zip(map(tuple, np.split(sets.codes, sets.offsets[1:-1])), counts, strict=False))


def search_with_splits(table, query, rng):
    searcher, branches, chunks = ItemsetSearcher(table, query), [query.whole(table)], []
    while branches:
        searcher.begin(branches.pop(rng.integers(len(branches))))
        while searcher.task:
            chunks.append(searcher.advance())
            if searcher.task and rng.random() < 0.3 and (branch := searcher.split()):
                branches.append(branch)
    return listed(filter(None, chunks))


@pytest.mark.parametrize("kind", [CLOSED, FREQUENT, MAXIMAL])
@pytest.mark.parametrize("seed", range(5))
def test_a_search_can_be_split_anywhere(kind, seed, request):
    table, chunks = pack(as_context(random_table(30, 11, 0.55, seed)), 2), []
    Plan(table, Query(kind)).run(chunks.append, "sets")
    request.getfixturevalue("cramped")
    assert search_with_splits(table, Query(kind), np.random.default_rng(seed)) == listed(chunks)


@pytest.mark.parametrize("kind", [CLOSED, FREQUENT, MAXIMAL])
@pytest.mark.parametrize("size", [1, 7, 50])
def test_a_search_can_be_taken_up_anywhere(kind, size):
    table, chunks = pack(as_context(random_table(30, 11, 0.55)), 2), []
    query, pieces = Query(kind), []
    Plan(table, query).run(chunks.append, "sets")
    branch = query.whole(table)
    while branch:
        searcher = ItemsetSearcher(table, query)
        pieces += [piece._replace(key=()) for piece in searcher.first(branch, size)]
        branch = searcher.rest()
    assert listed(pieces) == listed(chunks)


@given(table=tables(9, 6), min_count=st.integers(1, 3), max_depth=st.integers(1, 6))
def test_frequent_sets(table, min_count, max_depth):
    chunks, cells = [], table.to_numpy()
    packed = pack(as_context(table), min_count)
    Plan(packed, Query(FREQUENT, max_depth)).run(chunks.append, "sets")
    subsets = (itertools.combinations(range(cells.shape[1]), k + 1) for k in range(max_depth))
    counts = {x: cells[:, x].all(axis=1).sum() for x in itertools.chain(*subsets)}
    assert sorted(listed(chunks)) == sorted((x, c) for x, c in counts.items() if c >= min_count)


@pytest.mark.parametrize("logic", LOGICS)
@given(table=tables(6, 4, max_steps=2), data=st.data())
def test_a_basis_completes_its_background(logic, table, data):
    basis = table.fca.implications(logic=logic)
    known = np.array(data.draw(st.lists(st.booleans(), min_size=len(basis), max_size=len(basis))))
    rest = table.fca.implications(background=basis[known.astype(bool)], logic=logic)
    rules = rule_vectors(basis[known.astype(bool)], table.columns)
    rules += rule_vectors(rest, table.columns)
    context = oracle_of(table, logic)
    assert len(rules) == len(basis)
    assert all(oracle.rule_closure(rules, b) == context.closure(b) for b in context.all_sets())
