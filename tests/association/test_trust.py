"""No method trusts a measure that the frame contradicts, or takes a user's column for its own."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

import fca_pandas as fca
from fca_pandas.__main__ import main
from tests.support import baskets, random_table, tables

COMPARING = {
    "expand": lambda rules: rules.fca.expand(),
    "lossless": lambda rules: rules.fca.prune(),
    "subsumed": lambda rules: rules.fca.prune("subsumed"),
    "arules": lambda rules: rules.fca.prune("arules"),
    "recommend": lambda rules: rules.query("confidence == 1").fca.recommend({"a"}),
}


def rules_of(*texts):
    return pd.concat([baskets(text).fca.rules() for text in texts], ignore_index=True)


def pairs(rules):
    return set(zip(rules.premise, rules.conclusion, strict=True))


@pytest.mark.parametrize("method", COMPARING.values(), ids=COMPARING)
def test_rules_of_two_tables_are_refused(method):
    with pytest.raises(ValueError, match="several tables"):
        method(rules_of("ab×2, c×2", "bc×2, a×2, d"))


@pytest.mark.parametrize("dropped", [[], ["count"], ["support", "premise_support"]])
@pytest.mark.parametrize("other", ["bc×3, a", "bc, a×3", "bc, c, a×2"])
def test_two_tables_of_one_size_show_in_the_supports_of_their_sets(other, dropped):
    with pytest.raises(ValueError, match="several tables"):
        rules_of("ab×2, c×2", other).drop(columns=dropped).fca.expand()


@pytest.mark.parametrize("method", COMPARING.values(), ids=COMPARING)
def test_rounded_rules_are_refused_and_the_advice_mends_them(method):
    table = baskets("abc×15, ab×7, b×4, c×11")
    rules = table.fca.rules(min_confidence=0, kind="all")
    with pytest.raises(ValueError, match=r"rounded.*df.fca.score\(rules\)"):
        method(rules.round(2))
    pd.testing.assert_frame_equal(method(table.fca.score(rules.round(2))), method(rules))


@given(tables(max_steps=2), st.sampled_from(["minmax", "all", "luxenburger"]), st.data())
def test_the_rules_of_one_table_are_never_refused(table, kind, data):
    rules = table.fca.rules(min_confidence=0.3, kind=kind)
    rules = pd.concat([rules, table.fca.implications()], ignore_index=True)
    rules = rules.sample(frac=data.draw(st.sampled_from([0.3, 1])), random_state=0)
    single = rules.astype(dict.fromkeys(rules.select_dtypes(float), "float32"))
    for saved in (single, rules.round(10)):
        assert saved.fca.prune().index.equals(rules.fca.prune().index)
        assert pairs(saved.fca.expand()) == pairs(rules.fca.expand())
        assert len(saved.fca.measures()) == len(rules)


def test_a_rounded_lift_does_not_stand_in_for_the_support_of_the_conclusion(tmp_path):
    rules = baskets("ab×15, a×7, b×4, c×11").fca.rules(min_confidence=0).round(2)
    rules.fca.to_arules(tmp_path / "rules.csv")
    read = fca.read_arules(tmp_path / "rules.csv")
    assert read.conclusion_support.tolist() == rules.conclusion_support.tolist()


def test_a_confidence_that_was_rounded_up_is_not_chained():
    rules = baskets("ab×999, a, b, c×1000, cd×7").fca.rules().round(2)
    with pytest.raises(ValueError, match="rounded"):
        rules.query("confidence == 1").fca.closure({"a"})
    small = fca.load_dataset("planets").fca.implications().round(2)
    assert small.fca.closure({"far"}) == {"far", "moon"}
    assert "support" in small.fca.simplify()


@pytest.mark.parametrize("method", ["to_basis", "simplify"])
def test_rewriting_across_tables_drops_the_measures(method):
    rewritten = getattr(rules_of("ab×2, c×2", "bc×2, a×2, d").fca, method)()
    assert list(rewritten.columns) == ["premise", "conclusion"]


def test_each_rule_of_two_tables_gets_the_measures_of_its_own():
    texts = ("ab×2, c×2", "bc×2, a×2, d")
    apart = pd.concat([rules_of(text).fca.measures() for text in texts], ignore_index=True)
    pd.testing.assert_frame_equal(rules_of(*texts).fca.measures(), apart)


@pytest.mark.parametrize("method", ["closed", "maximal"])
def test_itemsets_of_two_tables_are_refused(method):
    first = baskets("a×2, c×2").fca.itemsets()
    second = baskets("bd×2, e×3").fca.itemsets()
    with pytest.raises(ValueError, match="different tables"):
        getattr(pd.concat([first, second]).fca, method)()


@pytest.mark.parametrize(
    "method",
    [
        lambda rules: rules.fca.expand(),
        lambda rules: rules.fca.simplify(),
        lambda rules: rules.fca.simplify(lambda frame: frame),
        lambda rules: rules.fca.to_basis(),
        lambda rules: rules.fca.residual({"far"}),
        lambda rules: rules.fca.filter(conclusion="moon", drop=True),
    ],
)
def test_rewriting_keeps_own_columns_and_drops_stale_measures(method):
    own = {"importance": 2.5, "coverage": "EU", "gini": "high"}
    basis = fca.load_dataset("planets").fca.implications(min_count=1)
    result = method(basis.assign(**own, leverage=0.1, arules_RLD=0.5))
    assert result[list(own)].drop_duplicates().to_dict("records") == [own]
    assert {"lift", "leverage", "arules_RLD"}.isdisjoint(result.columns)


def test_a_column_of_text_is_no_measure():
    rules = pd.DataFrame({"premise": [{"a"}], "conclusion": [{"b"}], "coverage": "EU"})
    assert rules.fca.closure({"a"}) == {"a", "b"}


def test_own_columns_are_never_overwritten():
    table = baskets("ab×2, a, c")
    rules = table.fca.rules(min_confidence=0)
    with pytest.raises(ValueError, match="'lift'.*Rename"):
        table.fca.score(rules.assign(lift="stairs"))
    with pytest.raises(ValueError, match="'gini'.*Rename"):
        rules.assign(gini="high").fca.measures()
    with pytest.raises(ValueError, match="'redundant'.*Rename"):
        rules.assign(redundant="ask").fca.prune(explain=True)
    explained = rules.fca.prune(explain=True)
    pd.testing.assert_frame_equal(explained.fca.prune(explain=True), explained)


@pytest.mark.parametrize("measure", ["fishers_exact_test", "fishersExactTest", "imbalance"])
@pytest.mark.parametrize("as_column", [False, True])
def test_pruning_knows_where_less_is_better(measure, as_column):
    rules = random_table(60, 5, 0.6).fca.rules(min_confidence=0, kind="all", conclusion=0)
    values = rules.fca.measures(measure).iloc[:, -1].round(12)
    expected = [
        i
        for i, premise in rules.premise.items()
        if not any(p < premise and values[j] <= values[i] for j, p in rules.premise.items())
    ]
    rules = rules.assign(**{measure: values}) if as_column else rules
    assert rules.fca.prune("arules", measure=measure).index.tolist() == expected


def test_pruning_by_a_p_value_needs_the_number_of_rows():
    rules = baskets("ab×2, a, c").fca.rules().drop(columns="count")
    with pytest.raises(ValueError, match="number of rows"):
        rules.fca.prune("arules", measure="fishers_exact_test")


def test_filtering_all_rules_finds_those_inside_a_longer_conclusion():
    table = baskets("abc×2, ab, c")
    for every in (
        table.fca.rules(min_confidence=0.6, kind="all"),
        table.fca.rules(min_confidence=0.6).fca.expand(),
    ):
        chosen = every.fca.filter(premise="c", not_conclusion="b").fca.prune()
        assert pairs(chosen) == {(frozenset(p), frozenset("a")) for p in ("c", "bc")}


@pytest.mark.parametrize(
    "method", ["concepts", "count_concepts", "iter_concepts", "implications", "itemsets", "rules"]
)
def test_the_integer_one_is_no_support(method):
    mine = getattr(baskets("ab, a").fca, method)
    for one in (1, pd.Series([1]).iloc[0]):
        with pytest.raises(ValueError, match=r"min_support=1\.0.*min_count=1"):
            mine(one)


def test_the_integer_one_is_no_support_for_itemsets_or_on_the_command_line(capsys):
    itemsets = baskets("ab, a").fca.itemsets()
    for frame in (itemsets, itemsets.drop(columns="count")):
        with pytest.raises(ValueError, match="min_count=1"):
            frame.fca.rules(1)
    assert main(["--min-support", "1"]) == 1
    assert "1.0 for all rows" in capsys.readouterr().err
    assert main(["--min-support=1.0"]) == 0


@pytest.mark.parametrize("dtype", [None, object, "str"])
def test_an_empty_frame_is_known_by_its_columns(dtype):
    rules = pd.DataFrame({"premise": [], "conclusion": []}, dtype=dtype)
    assert rules.fca.closure({"a"}) == {"a"}
    assert rules.fca.prune().empty
    assert rules.fca.expand().empty
    assert baskets("a").fca.score(rules).empty
    assert pd.DataFrame({"intent": []}, dtype=dtype).fca.covers().empty
    assert pd.DataFrame({"itemset": []}, dtype=dtype).fca.maximal().empty
    assert len(rules.astype(bool).fca.concepts()) == 1


@pytest.mark.parametrize("dtype", [int, float, object, "Int8", "grade"])
def test_a_table_may_have_columns_named_like_measures(dtype):
    table = pd.DataFrame({"support": [1, 1, 0], "confidence": [1, 0, 0]}).astype(dtype)
    assert table.fca.concepts()["count"].tolist() == [3, 2, 1]
    assert len(table.assign(itemsets=table.support).fca.concepts()) == 3


def test_shares_under_the_names_of_measures_must_be_declared_degrees():
    table = pd.DataFrame({"support": [0.5, 1], "confidence": [1, 0.5]})
    with pytest.raises(ValueError, match=r"only the measures.*astype\('grade'\)"):
        table.fca.concepts()
    assert len(table.astype("grade").fca.concepts()) == 4


def test_a_p_value_is_that_of_the_table_that_scored_the_rule():
    mined = baskets("abc×40, ab×20, d×100, ef×30")
    top = mined.fca.top_rules()
    pd.testing.assert_frame_equal(mined.fca.score(top), top)

    later = baskets("ab×8, a×2, b, d×9")
    rule = pd.DataFrame({"premise": [{"a"}, {"e"}], "conclusion": [{"b"}, {"f"}], "p_value": 1e-50})
    tail = fisher_exact([[8, 2], [1, 9]], alternative="greater").pvalue
    # Three attributes make six rules of two members, and their layer has half of alpha.
    assert later.fca.score(rule)["p_value"].tolist() == pytest.approx([12 * tail, 1])
    assert later.fca.score(rule.head(0))["p_value"].dtype == float
    assert later.fca.score(rule.assign(p_value="low"))["p_value"].tolist() == ["low"] * 2


@pytest.mark.parametrize("method", ["lossless", "significant"])
def test_explanations_do_not_outlast_the_measures_that_they_speak_of(method):
    table = baskets("abc×40, ab×20, d×100, ef×30")
    rules = table.fca.rules(min_confidence=0.5).assign(note="mine")
    explained = rules.fca.prune(method, explain=True)
    kept = [name for name in explained if name not in ("redundant", "explained_by", "reason")]
    for call in (
        baskets("ab, a, c").fca.score,
        lambda rules: rules.fca.prune("significant", alpha=1e-20),
        lambda rules: rules.fca.top_rules(),
    ):
        pd.testing.assert_frame_equal(call(explained), call(explained[kept]))
    assert table.fca.score(rules.assign(reason="mine"))["reason"].eq("mine").all()


def test_scored_dependencies_lose_their_explanations_too():
    table = pd.DataFrame({"zip": [1, 1, 2, 3], "city": list("aabb")})
    found = table.fca.dependencies()
    scored = table.fca.score(found.fca.prune(explain=True))
    pd.testing.assert_frame_equal(scored, table.fca.score(found))
