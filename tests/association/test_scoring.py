import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules
from scipy.stats import hypergeom

import fca_pandas as fca
from fca_pandas.association.scoring import count_rules, scored
from fca_pandas.context.cells import as_context
from fca_pandas.frames.measures import FORMULAS, MLXTEND, NEED_ROWS, Shares, compute
from fca_pandas.frames.schema import MEASURES
from tests.support import baskets, random_table, tables

A_TO_B = pd.DataFrame({"premise": [{"a"}], "conclusion": [{"b"}]})


def having(table, cell):
    """The plain pandas mask of the rows that have at least this."""
    degrees = pd.Series(dict(fca.GradedSet(cell)), dtype=float)
    return table[degrees.index].astype(float).ge(degrees).all(axis=1)


@given(tables(max_steps=4), st.data())
def test_scores_and_counterexamples_agree_with_masks(table, data):
    if table.empty:
        return
    cells = st.dictionaries(
        st.sampled_from(list(table)), st.sampled_from([0.3, 0.5, 1]), max_size=2
    )
    pairs = data.draw(st.lists(st.tuples(cells, cells), min_size=1, max_size=5))
    rules = pd.DataFrame(pairs, columns=["premise", "conclusion"]).rename(lambda i: f"r{i}")
    scores, broken = table.fca.score(rules), table.fca.counterexamples(rules)
    for label, (premise, conclusion) in zip(rules.index, pairs):
        fires, holds = having(table, premise), having(table, conclusion)
        assert scores.at[label, "count"] == (fires & holds).sum()
        assert scores.at[label, "premise_support"] == fires.mean()
        assert scores.at[label, "conclusion_support"] == holds.mean()
        assert np.isnan(scores.at[label, "confidence"]) == (not fires.any())
        assert broken[label] == set(table.index[fires & ~holds])


def test_rows_behind_a_rule():
    table = baskets("ab, a, b, c")
    assert table.fca.extent(A_TO_B.premise)[0] == {0, 1}
    assert table.fca.counterexamples(A_TO_B)[0] == {1}


def test_scoring_mined_rules_on_their_table_changes_nothing():
    table = random_table(50, 6, 0.6)
    rules = table.fca.rules(0.1, min_confidence=0.5).fca.measures()
    pd.testing.assert_frame_equal(table.fca.score(rules), rules)


def test_score_renews_its_own_measures_and_keeps_all_else():
    own = {"importance": 2.5, "boost": 0.3, "coverage": "EU", "gini": "high", "Cosine": 9.0}
    rules = A_TO_B.assign(leverage=9.0, odds_ratio=9, arules_RLD=9.0, **own)
    scores = baskets("ab×2, a, b, c×4").fca.score(rules).iloc[0]
    assert scores[["leverage", "odds_ratio", "arules_RLD"]].tolist() == [7 / 64, 8, 9]
    assert scores[list(own)].to_dict() == own


def test_an_unknown_item():
    table = baskets("a, ac")
    scores = table.fca.score(A_TO_B).iloc[0]
    assert (scores["count"], scores.confidence, scores.conclusion_support) == (0, 0, 0)
    assert table.fca.counterexamples(A_TO_B)[0] == {0, 1}
    with pytest.raises(KeyError, match="no attribute 'b'.*column of False"):
        table.fca.to_frame().fca.score(A_TO_B)


def test_counts_add_up_over_parts():
    table = random_table(40, 5, 0.5)
    rules = table.fca.rules(min_confidence=0.5)
    counts = sum(count_rules(as_context(part), rules, False) for part in (table[:9], table[9:]))
    pd.testing.assert_frame_equal(scored(rules, counts, 40), rules)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(st.integers(0, 999), st.integers(5, 30))
def test_the_twelve_measures_are_those_of_mlxtend(seed, height):
    table = random_table(height, 5, 0.7, seed).rename(columns=str).assign(always=True)
    theirs = association_rules(apriori(table, 0.1, use_colnames=True), min_threshold=0)
    ours = table.fca.score(fca.from_mlxtend(theirs)[["premise", "conclusion"]]).fca.measures()
    np.testing.assert_allclose(ours[list(MLXTEND)], theirs.iloc[:, 2:], atol=1e-12)


@given(st.lists(st.integers(0, 3) | st.integers(0, 3000), min_size=4, max_size=4))
def test_fishers_p_value_is_the_hypergeometric_tail(cells):
    both, only_premise, only_conclusion, _ = cells
    if n := sum(cells):
        counts = np.array([[both], [both + only_premise], [both + only_conclusion]])
        (ours,) = compute(Shares(*counts / n, n=n), ["fishers_exact_test"]).values()
        assert ours == pytest.approx(hypergeom.sf(both - 1, n, *counts[1:]), rel=1e-9, abs=1e-300)


def test_measures_follow_from_support_confidence_and_lift():
    full = random_table(50, 5, 0.6).fca.rules(0.1, min_confidence=0.5).fca.measures()
    few = full[["premise", "conclusion", "support", "confidence", "lift"]]
    assert set(full) - set(few.fca.measures()) == {"count", *NEED_ROWS}
    np.testing.assert_allclose(
        few.fca.measures(n=50)[list(FORMULAS)], full[list(FORMULAS)], atol=1e-12
    )


def test_an_implication_keeps_its_confidence_at_support_zero():
    basis = baskets("a, b, c").fca.implications().fca.measures()
    assert (basis.support == 0).all() and (basis.confidence == 1).all()
    assert np.isinf(basis.conviction).all()


def test_chosen_measures_and_refusals():
    rules = baskets("ab×2, a, c").fca.rules()
    assert list(rules.fca.measures("oddsRatio").columns[2:]) == [*MEASURES, "odds_ratio"]
    with pytest.raises(ValueError, match="no measure 'beauty'"):
        rules.fca.measures(["lift", "beauty"])
    with pytest.raises(ValueError, match=r"measures\(n="):
        rules.drop(columns="count").fca.measures("fishers_exact_test")
    for frame, n in ((rules, 8), (rules.drop(columns="count"), 5)):
        with pytest.raises(ValueError, match=f"does not fit n={n}"):
            frame.fca.measures(n=n)
    with pytest.raises(ValueError, match=r"no column 'support'.*score"):
        A_TO_B.fca.measures()
    with pytest.raises(ValueError, match="null_values"):
        rules.assign(representativity=0.5).fca.measures()


def test_no_measure_is_computed_from_rounded_ones():
    rounded = baskets("ab×15, a×7, b×4, c×11").fca.rules(min_confidence=0).round(2)
    for rules in (rounded, rounded.drop(columns="count")):
        with pytest.raises(ValueError, match="rounded"):
            rules.fca.measures()
        with pytest.raises(ValueError, match="rounded"):
            rules.fca.to_mlxtend()


@pytest.mark.parametrize("name", ["support", "confidence"])
@pytest.mark.parametrize("method", ["measures", "prune", "expand", "to_basis"])
def test_percentages_are_refused(method, name):
    rules = baskets("ab, a, b").fca.rules(min_confidence=0)
    with pytest.raises(ValueError, match="percentages"):
        getattr(rules.assign(**{name: 100 * rules[name]}).fca, method)()


@pytest.mark.parametrize("method", ["score", "counterexamples"])
def test_item_numbers_that_were_read_as_text_are_refused(method):
    rules = pd.DataFrame({"premise": [{"1"}], "conclusion": [{"2"}]})
    with pytest.raises(ValueError, match=r"such as '1' as text.*str\(\)"):
        getattr(pd.Series([[1, 2], [1]]).fca, method)(rules)


def test_only_our_own_explanations_are_dropped():
    planets = fca.load_dataset("planets")
    rules = planets.fca.rules(min_count=2)
    noted = rules.assign(redundant=False, reason="my note")
    assert planets.fca.score(noted)["reason"].eq("my note").all()
    explained = rules.fca.prune(explain=True)
    for frame in explained.convert_dtypes(), explained.drop(columns="redundant"):
        assert planets.fca.score(frame).columns.equals(rules.columns)
