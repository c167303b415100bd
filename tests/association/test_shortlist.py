"""`top_rules`, on tables and on frames of rules."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fca_pandas as fca
from fca_pandas.association import shortlist
from fca_pandas.frames.measures import BOUNDED, Shares, compute
from tests.association.significance_definitions import (
    Table,
    attributes,
    planted,
    planted_tables,
    union,
)
from tests.support import benchmark_baskets, random_table, shared

wishes = st.fixed_dictionaries(
    {
        "k": st.sampled_from([1, 3, 20]),
        "by": st.sampled_from(["information", "leverage"]),
        "max_len": st.integers(2, 4),
        "max_per_item": st.sampled_from([1, 2, None]),
        "max_conclusion": st.integers(1, 2),
    }
)


@pytest.mark.slow
@given(planted_tables, wishes, st.sampled_from([1e-4, 0.45]))
def test_the_list_is_that_of_the_definition_wherever_the_search_starts(table, wishes, start):
    oracle = Table(table)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortlist, "_FIRST_SUPPORT", start)
        top = table.fca.top_rules(**wishes)
    found = oracle.rules_of(top)
    assert found == oracle.top_rules(**wishes)
    np.testing.assert_allclose(top.p_value, [oracle.p_value(*x) for x in found], 1e-8, 1e-290)
    assert top.information.tolist() == pytest.approx([oracle.information(*x) for x in found])
    pd.testing.assert_frame_equal(table.fca.score(top), top)


@pytest.mark.slow
@given(planted_tables, wishes, st.sampled_from(["all", "minmax"]))
def test_a_frame_of_all_rules_gives_the_list_of_its_table(table, wishes, kind):
    top = table.fca.rules(min_confidence=0, kind=kind).fca.top_rules(**wishes, context=table)
    pd.testing.assert_frame_equal(top.reset_index(drop=True), table.fca.top_rules(**wishes))


@pytest.mark.slow
@given(planted_tables, st.sampled_from(["premise", "conclusion", "exclude", "strength"]))
def test_constraints(table, name):
    oracle = Table(table)
    assume(len(set(table.a)) == len(oracle.degrees))
    full_a = (len(oracle.degrees) - 1, *[0] * (table.shape[1] - 1))

    def is_strong(rule):
        both, premise, conclusion = map(oracle.count, (union(*rule), *rule))
        lift = both * oracle.n / (premise * conclusion)
        return both >= 25 and both / premise >= 0.6 and lift >= 1.7

    arguments, wanted, free = {
        "premise": ({"premise": "a"}, lambda rule: rule[0][0] > 0, [0]),
        "conclusion": ({"conclusion": "a"}, lambda rule: rule[1] == full_a, [0]),
        "exclude": ({"exclude": "a"}, lambda rule: 0 not in attributes(*rule), []),
        "strength": ({"min_count": 25, "min_confidence": 0.6, "min_lift": 1.7}, is_strong, []),
    }[name]
    expected = oracle.top_rules(max_per_item=1, wanted=wanted, free=free)
    assert oracle.rules_of(table.fca.top_rules(max_per_item=1, **arguments)) == expected
    rules = table.fca.rules(min_confidence=0)
    top = rules.fca.top_rules(max_per_item=1, context=table, **arguments)
    assert oracle.rules_of(top) == expected


@pytest.mark.parametrize("by", BOUNDED)
def test_no_positive_rule_beats_the_bound_of_its_count(by):
    n = 40
    s, a, c = np.indices((n // 2 + 1, n, n)).reshape(3, -1)
    s, a, c = (x[(s <= a) & (s <= c) & (s * n > a * c)] / n for x in (s, a, c))
    scores, bounds = (compute(x, [by])[by] for x in (Shares(s, a, c), Shares(s, s, s)))
    assert (scores <= bounds + 1e-12).all()


def test_a_flag_in_a_graded_table_can_be_the_conclusion():
    table = pd.DataFrame({"fever": np.arange(500) % 5 / 4}).assign(flu=lambda t: t.fever >= 0.75)
    rules = table.fca.rules(min_confidence=0, conclusion="flu")
    top = table.fca.top_rules(conclusion="flu").fca.to_text()
    assert (top.premise + " → " + top.conclusion).tolist() == ["fever [0.75] → flu"]
    among = rules.fca.top_rules(conclusion="flu", context=table)
    assert among.p_value.tolist() == top.p_value.tolist()


def test_a_measure_without_a_bound_needs_a_threshold():
    table = planted(3, 400)
    with pytest.raises(ValueError, match="needs a min_count"):
        table.fca.top_rules(by="lift")
    oracle, top = Table(table), table.fca.top_rules(by="lift", min_count=1)
    assert oracle.rules_of(top) == oracle.top_rules(by="lift") != []


def test_a_frame_can_be_ranked_by_a_column_of_its_own():
    rules = planted(3, 400).fca.rules(min_confidence=0.3, kind="all")
    top = rules.assign(profit=rules.index % 7).fca.top_rules(by="profit", max_per_item=None)
    assert top.profit.is_monotonic_decreasing and top.profit.nunique() > 1
    assert top["count"].equals(rules["count"][top.index])


def test_a_rare_pair_is_found_among_frequent_noise():
    table = random_table(20_000, 12, 0.3).assign(x=np.arange(20_000) < 3, y=lambda t: t.x)
    (rule,) = table.fca.top_rules().itertuples()
    assert (rule.premise | rule.conclusion, rule.count) == ({"x", "y"}, 3)


@pytest.mark.slow
def test_shuffled_columns_give_an_empty_list_95_times_in_100():
    table, rng = fca.load_dataset("wine"), np.random.default_rng(0)
    assert len(table.fca.top_rules()) > 10
    shuffled = (pd.DataFrame(rng.permuted(table.to_numpy(), axis=0)) for _ in range(100))
    assert sum(one.fca.top_rules().empty for one in shuffled) >= 95


@pytest.mark.slow
def test_groceries():
    names = dict(enumerate(shared("benchmarks/groceries.items").read_text().splitlines()))
    table = benchmark_baskets("groceries").fca.to_frame()
    table = table.rename(columns=lambda item: names[item - table.columns.min()])
    top = table.fca.top_rules(6).fca.to_text()
    assert (top.premise + " → " + top.conclusion).tolist() == [
        "root vegetables → other vegetables",
        "root vegetables → whole milk",
        "other vegetables → whole milk",
        "pip fruit → tropical fruit",
        "tropical fruit → yogurt",
        "flour → sugar",
    ]


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (1, 1), (5, 3)])
def test_an_empty_list_has_the_usual_columns(shape):
    top, usual = random_table(*shape, 0.5).fca.top_rules(), planted(3).fca.top_rules()
    assert top.empty and top.dtypes.map(str).equals(usual.dtypes.map(str))


def test_too_many_itemsets_are_refused_with_advice(monkeypatch):
    table = random_table(300, 120, 0.5)
    monkeypatch.setattr(fca.options, "max_memory", 4 << 20)
    with pytest.raises(fca.ResultTooLargeError, match="higher min_count"):
        table.fca.top_rules()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"k": 0}, ValueError, "k must be"),
        ({"by": "beauty"}, ValueError, "by must be"),
        ({"max_len": 1}, ValueError, "max_len"),
        ({"max_len": None}, ValueError, "max_len"),
        ({"max_per_item": 0}, ValueError, "max_per_item"),
        ({"alpha": 0}, ValueError, "alpha"),
        ({"premise": "z"}, KeyError, "no attribute 'z'"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        planted(0).fca.top_rules(**arguments)
