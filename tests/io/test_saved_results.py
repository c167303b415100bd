"""Rules and itemsets come back from a file as they were, or are refused with advice that works."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules, fpgrowth
from pandas.testing import assert_frame_equal

import fca_pandas as fca

PIECES = [*"abX.01,;|'\"\\{}[)(=- \né", "NA", "007", ", ", "} => {", "[1,2)", " [0.5]", "items"]
LABELS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
PLANETS = fca.load_dataset("planets")
fewer = settings(max_examples=settings().max_examples // 5)


def buffer(data):
    return io.BytesIO(data) if isinstance(data, bytes) else io.StringIO(data)


def set_columns(frame):
    return [name for name, dtype in frame.dtypes.items() if isinstance(dtype, fca.SetDtype)]


def cells(frame):
    """The frame with plain sets, since a file does not record the order of the labels."""
    return frame.astype(dict.fromkeys(set_columns(frame), object))


def sets_in(frame):
    return frame[set_columns(frame)].to_numpy().tolist()


@st.composite
def results(draw, empty_sets=False):
    """Some labels, and itemsets or rules of them as lists of lists."""
    labels = draw(st.lists(LABELS, min_size=1, max_size=4, unique=True))
    sets = st.lists(st.sampled_from(labels), min_size=0 if empty_sets else 1, unique=True)
    sides = draw(st.sampled_from([1, 2]))
    return labels, draw(st.lists(st.tuples(*[sets] * sides), min_size=1, max_size=4))


def mlxtend_table(rows, cell):
    names = ["itemsets"] if len(rows[0]) == 1 else ["antecedents", "consequents"]
    sets = {name: [cell(row[j]) for row in rows] for j, name in enumerate(names)}
    return pd.DataFrame({**sets, "support": 0.125, "length": 2, "note": "007"})


def as_sets(rows):
    return [[frozenset(side) for side in row] for row in rows]


def written(write):
    write(target := io.BytesIO())
    return target.getvalue()


CSV_OPTIONS = st.fixed_dictionaries(
    {
        "index": st.booleans(),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
        "sep": st.sampled_from(",;\t|"),
    }
)
SAVERS = {
    "decimal commas": (frozenset, lambda table: table.to_csv(sep=";", decimal=",")),
    "workbook": (frozenset, lambda table: written(table.to_excel)),
    "parquet": (list, lambda table: table.to_parquet()),
    "parquet of text": (lambda labels: str(set(labels)), lambda table: table.to_parquet()),
    "feather": (list, lambda table: written(table.to_feather)),
    "json lines": (frozenset, lambda table: table.to_json(orient="records", lines=True)),
    **{
        orient: (frozenset, lambda table, orient=orient: table.to_json(orient=orient))
        for orient in ("columns", "records", "index", "split", "table")
    },
}


def assert_mlxtend_table(back, rows):
    assert sets_in(back) == as_sets(rows)
    others = mlxtend_table(rows, list).iloc[:, -3:]
    assert_frame_equal(back.iloc[:, -3:], others, check_dtype=False)


@given(results(), st.sampled_from([frozenset, set, list, tuple, np.array]), CSV_OPTIONS)
def test_python_sets_in_any_csv(result, cell, options):
    text = mlxtend_table(result[1], cell).to_csv(**options)
    assert_mlxtend_table(fca.read_mlxtend(buffer(text)), result[1])


@pytest.mark.parametrize("name", SAVERS)
@fewer
@given(results())
def test_python_sets_in_other_formats(name, result):
    cell, save = SAVERS[name]
    assert_mlxtend_table(fca.read_mlxtend(buffer(save(mlxtend_table(result[1], cell)))), result[1])


def readings(text, labels, sep):
    """Every list of the labels that gives the text when it is joined, by brute force."""
    found = [[text]] if text in labels else []
    for label in labels:
        if text.startswith(label + sep):
            found += [[label, *rest] for rest in readings(text[len(label + sep) :], labels, sep)]
    return found


def check_joined(read, text, rows, labels, sep, reprint):
    """With its labels a file is read rightly; without, as some table that gives the same text."""
    sides = [sep.join(side) for row in rows for side in row]
    arrows = any("} => {" in label for label in labels)
    if not arrows and all(len(readings(side, labels, sep)) <= 1 for side in sides):
        assert sets_in(read(buffer(text), items=labels, item_sep=sep)) == as_sets(rows)
    try:
        back = sets_in(read(buffer(text)))
    except ValueError:
        assert any(re.search(r"[^\w .\"'\\=-]|^ |\d", label) for label in labels) or any(
            len(side) > 1 for row in rows for side in row
        )
        return
    for found, side in zip((x for row in back for x in row), sides, strict=True):
        assert not side or any(set(x) == found for s in reprint for x in readings(side, found, s))


@given(results(), st.sampled_from([",", ", "]), CSV_OPTIONS)
def test_joined_sets(result, sep, options):
    labels, rows = result
    table = mlxtend_table(rows, sep.join)
    if (
        table.iloc[:, 0].str.match(r"\s*[\[{(]").any()
        or table.iloc[:, -4].str.match(r"\s*[\[{(]").any()
    ):
        return  # a bracket may be the start of a set, which then gives the same text
    check_joined(fca.read_mlxtend, table.to_csv(**options), rows, labels, sep, [",", ", "])


@given(
    results(empty_sets=True),
    st.sampled_from([" ", ",", ";", "\t"]),
    st.sampled_from(['""', '\\"', None]),
    st.sampled_from(["none", "no corner", "corner"]),
    st.booleans(),
)
def test_as_r_writes(result, sep, inner_quote, row_names, separate):
    labels, rows = result
    if inner_quote != '""' and any(
        re.search(r'["\n{}]' if not inner_quote else r"\\", x) for x in labels
    ):
        return  # R's own reader cannot take these back either
    printed = [["{" + ",".join(side) + "}" for side in row] for row in rows]
    names = ["items"] if len(rows[0]) == 1 else ["LHS", "RHS"] if separate else ["rules"]

    def quoted(text):
        return text if inner_quote is None else '"' + text.replace('"', inner_quote) + '"'

    corner = [""] if row_names == "corner" and (inner_quote or sep != " ") else []
    lines = [map(quoted, [*corner, *names, "support"])]
    for number, row in enumerate(printed, 1):
        front = [] if row_names == "none" else [str(number)]
        lines.append([*map(quoted, [*front, *(row if separate else [" => ".join(row)])]), "0.5"])
    text = "".join(sep.join(line) + "\n" for line in lines)
    check_joined(fca.read_arules, text, rows, labels, ",", [","])


@st.composite
def mined(draw, degrees=(0, 1)):
    attributes, objects = (
        draw(st.lists(LABELS, min_size=1, max_size=3, unique=True)) for _ in "ab"
    )
    row = st.lists(st.sampled_from(degrees), min_size=len(attributes), max_size=len(attributes))
    index = draw(st.sampled_from([objects, None]))
    table = pd.DataFrame([draw(row) for _ in objects], index, attributes)
    found = [table.fca.concepts(), table.fca.implications()]
    if len(degrees) == 2:
        found += [table.fca.itemsets(min_count=1), table.fca.rules(min_confidence=0.5)]
    return draw(st.sampled_from(found)).assign(note="007", rank=2).iloc[::-1]


@given(mined() | mined((0, 1 / 3, 0.5, 1)), CSV_OPTIONS)
def test_our_own_frames(frame, options):
    back = fca.read_mlxtend(buffer(frame.to_csv(**options)))
    expected = frame if options["index"] else frame.reset_index(drop=True)
    assert back.columns.tolist() == frame.columns.tolist()
    assert len(back) == len(frame)
    if len(frame):
        assert_frame_equal(cells(back), cells(expected), check_exact=True, check_index_type=False)


@given(mined())
def test_what_to_arules_writes(frame):
    frame = frame.drop(columns="extent", errors="ignore").rename(columns={"intent": "itemset"})
    if "itemset" in frame.columns:
        frame = frame[frame.itemset.fca.size() > 0]
    back = fca.read_arules(buffer(written(frame.fca.to_arules)))
    assert back.columns.tolist() == frame.columns.tolist()
    if len(frame):
        assert_frame_equal(cells(back), cells(frame).reset_index(drop=True), check_exact=True)


@pytest.mark.parametrize("name", ["planets", "table1"])
def test_plain_text_of_our_own_frames(name):
    table = fca.load_dataset(name)
    for frame in table.fca.concepts(), table.fca.implications():
        for text in frame.fca.to_text().to_csv(), frame.to_csv():
            assert_frame_equal(
                cells(fca.read_mlxtend(buffer(text))), cells(frame), check_exact=True
            )
        other = frame.fca.to_text(sep=" | ").to_csv()
        assert sets_in(fca.read_mlxtend(buffer(other), item_sep=" | ")) == sets_in(frame)


def test_large_sets_and_labels_that_are_not_text():
    itemsets = [
        frozenset({("age", 3), 1.5}),
        frozenset({True, -7, pd.Timestamp("2024-01-02")}),
        frozenset(f"item {i}" for i in range(30_000)),
    ]
    text = pd.DataFrame({"support": 0.5, "itemsets": itemsets}).to_csv()
    assert fca.read_mlxtend(buffer(text)).itemset.tolist() == itemsets


def test_an_object_with_a_comma_shows_in_the_count():
    concepts = PLANETS.rename(index={"Mars": "Mars, red"}).fca.concepts()
    with pytest.raises(ValueError, match=r"to_text\(sep='\|'\) and pass item_sep='\|'"):
        fca.read_mlxtend(buffer(concepts.fca.to_text().to_csv()))
    back = fca.read_mlxtend(buffer(concepts.fca.to_text(sep="|").to_csv()), item_sep="|")
    assert sets_in(back) == sets_in(concepts)


def joined(rows, sep):
    return mlxtend_table(rows, sep.join).to_csv()


def in_braces(rows):
    printed = [" => ".join("{" + ",".join(side) + "}" for side in row) for row in rows]
    return pd.DataFrame({"rules" if len(rows[0]) == 2 else "items": printed}).to_csv(index=False)


NUTS = "nuts, salted"


@pytest.mark.parametrize(
    ("sep", "rows"),
    [
        (None, [(["price=1,000"], ["cheese"])]),
        (None, [(["1,5 l", "tea"], ["jam"])]),
        (None, [(["size (S,M)"], ["jam"])]),
        (None, [([NUTS], ["tea"])]),
        (None, [(["red,white"], ["tea"]), (["tea"], ["red,white"])]),
        (None, [(["tea"],), (["red,white"],), (["red,white", "tea"],)]),
        (", ", [(["tea"],), ([NUTS],), (["tea", NUTS],)]),
        (", ", [(["nuts"],), ([NUTS],), (["nuts, roasted"],)]),
        (", ", [([NUTS], ["tea"]), (["tea"], [NUTS])]),
        (",", [(["a", "b"],), (["c, d"],)]),
        (",", [(["a"],), (["b"],), ([NUTS],), (["a", "b"],), (["a", NUTS],)]),
    ],
)
def test_a_comma_that_may_be_in_a_label_is_refused_and_items_settle_it(sep, rows):
    read, text = (
        (fca.read_mlxtend, joined(rows, sep)) if sep else (fca.read_arules, in_braces(rows))
    )
    with pytest.raises(ValueError, match=r"In line \d.*items=.*item_sep=") as refusal:
        read(buffer(text))
    labels = {label for row in rows for side in row for label in side}
    assert sets_in(read(buffer(text), items=labels)) == as_sets(rows)
    advised = re.search("item_sep='(.*)'", str(refusal.value))[1]
    split = [[(sep or ",").join(side).split(advised) for side in row] for row in rows]
    assert sets_in(read(buffer(text), item_sep=advised)) == as_sets(split)


@pytest.mark.parametrize(
    ("sep", "rows"),
    [
        (None, [(["17", "204"], ["3"])]),
        (None, [(["a=1", "2nd"], ["x"]), (["2nd"], ["a=1"])]),
        (", ", [(["RED MUG "],), (["tea"],), (["tea", "RED MUG "],), (["RED MUG ", "tea"],)]),
        (", ", [(["a,b"],), (["c"],), (["d"],), (["c", "d"],), (["a,b", "c"],)]),
        (", ", [(["[a]"],), (["[b]"],), (["[a]", "[b]"],)]),
        (None, [(["age=[17,31)"], ["jam"]), (["age=[17,45)"], ["tea"])]),
        (", ", [(["age_(17, 31]", "tea"], ["jam"])]),
        (",", [(["age_(17, 31]", "tea"], ["jam"])]),
    ],
)
def test_commas_and_spaces_that_the_file_settles(sep, rows):
    read, text = (
        (fca.read_mlxtend, joined(rows, sep)) if sep else (fca.read_arules, in_braces(rows))
    )
    assert sets_in(read(buffer(text))) == as_sets(rows)


def test_another_separator_of_items_is_named():
    rows = [(["a"],), (["b"],), (["a", "b"],)]
    with pytest.raises(ValueError, match=r"item_sep=' \| '"):
        fca.read_mlxtend(buffer(joined(rows, " | ")))
    assert sets_in(fca.read_mlxtend(buffer(joined(rows, " | ")), item_sep=" | ")) == as_sets(rows)


def test_brackets_belong_to_labels_if_the_caller_says_so():
    rows = [(["(a)"],), (["(a)", "(b)"],)]
    assert sets_in(fca.read_mlxtend(buffer(joined(rows, "|")), item_sep="|")) == as_sets(rows)
    rows = [(["[a]"],), (["[b]"],)]
    back = fca.read_mlxtend(buffer(joined(rows, "|")), items=["[a]", "[b]"])
    assert sets_in(back) == as_sets(rows)


def test_a_repeated_itemset_is_read_on_request():
    text = 'items,support\n{a},0.5\n{b},0.5\n"{a,b}",0.4\n"{a,b}",0.2'
    with pytest.raises(ValueError, match="line 5.*print alike.*item_sep=','"):
        fca.read_arules(buffer(text))
    assert fca.read_arules(buffer(text), item_sep=",").support.tolist() == [0.5, 0.5, 0.4, 0.2]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (
            fca.read_mlxtend,
            "antecedants,consequents\n\"frozenset([u'a', u'b c'])\",frozenset([u'd'])",
        ),
        (fca.read_mlxtend, 'antecedent,consequent,confidence\n"[a, b c]",[d],1.0'),
        (fca.read_mlxtend, '{"antecedent":["a","b c"],"consequent":["d"],"lift":1.0}\n'),
        (fca.read_mlxtend, 'Rules, by lift\nAntecedents, Consequents\n\n"a, b c", d\n'),
        (fca.read_arules, '"","lhs","","rhs","lift"\n"[1]","{a, b c}","=>","{d}",2'),
        (fca.read_arules, '"lhs","","rhs","lift"\n"{a,b c}","=>","{d}",2'),
        (fca.read_arules, 'Rules, by lift\n"rules" "support"\n"7" "{a,b c} => {d}" 0.5'),
        (fca.read_arules, "LHS RHS support\n7 {a,b c} {d} 0.5"),
    ],
)
def test_other_spellings_and_layouts(read, text):
    rules = read(buffer(text))
    assert sets_in(rules) == [[{"a", "b c"}, {"d"}]]
    assert rules.index.tolist() == [0]


def test_itemsets_of_spark():
    table = pa.table({"items": [["a"], ["a", "b"]], "freq": [3, 2]})
    expected = {"itemset": [{"a"}, {"a", "b"}], "count": [3, 2], "support": [0.75, 0.5]}
    assert fca.from_mlxtend(table, n=4).to_dict("list") == expected
    text = 'items,freq\n[a],3\n"[a, b]",2\n[b],2'
    assert fca.read_mlxtend(buffer(text), n=4).head(2).to_dict("list") == expected


def test_a_title_decimal_commas_and_extra_columns():
    text = 'Our "best" sets, 2024\n\nItems;Support;extra;Count\n{a,b};0,25;007;1e+05\n;;;\n'
    expected = {"itemset": [{"a", "b"}], "count": [100_000], "support": [0.25], "extra": ["007"]}
    assert fca.read_arules(buffer(text)).to_dict("list") == expected
    for count in "1,000", "1.000", "5%":
        with pytest.raises(ValueError, match=f"line 4, '{count}' in column 'count'"):
            fca.read_arules(buffer(text.replace("1e+05", count)))
    assert fca.read_arules(buffer('items,support,cost\n{a},0.5,"1,000"')).cost[0] == "1,000"


@pytest.mark.parametrize(
    "cell", ["frozenset({a, b})", "(a, b)", "frozenset({print(1)})", "['a' ...]"]
)
def test_screen_output_and_code_are_refused(cell):
    with pytest.raises(ValueError, match="line 2.*not a set"):
        fca.read_mlxtend(buffer(f'support,itemsets\n0.5,"{cell}"\n'))


def test_measures_of_arules_cannot_pass_for_fresh_ones():
    text = '"rules","support","oddsRatio","RLD","table.n11","mine"\n"{far} => {moon}",0.1,7,2,3,4\n'
    rules = fca.read_arules(buffer(text))
    assert rules.columns[3:].tolist() == ["odds_ratio", "arules_RLD", "arules_table.n11", "mine"]
    assert PLANETS.fca.score(rules).odds_ratio[0] != 7
    assert written(rules.fca.to_arules).decode() == text


@pytest.mark.parametrize("extra", [{"note": "=1+1"}, {"@A1": 2}, {"note": pd.Categorical(["+A1"])}])
def test_to_arules_refuses_what_a_spreadsheet_would_run(extra):
    rules = pd.DataFrame({"premise": [{"=A1"}], "conclusion": [{"b"}], "change": "-5"})
    written(rules.fca.to_arules)  # a set starts with a brace
    with pytest.raises(ValueError, match="allow_formulas=True"):
        written(rules.assign(**extra).fca.to_arules)
    data = written(lambda file: rules.assign(**extra).fca.to_arules(file, allow_formulas=True))
    assert fca.read_arules(buffer(data)).iloc[0].tolist() == rules.assign(**extra).iloc[0].tolist()


@pytest.mark.parametrize(
    ("label", "rows"), [("a", 500_000), ("a" * 1000, 10_000)], ids=["many", "long"]
)
def test_parquet_that_unpacks_past_the_limit_is_refused(label, rows):
    members = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [label])
    table = pa.table({"itemsets": pa.ListArray.from_arrays(np.arange(rows + 1), members)})
    data = written(lambda file: pq.write_table(table, file, store_schema=False))
    assert len(data) < 20_000
    with fca.option_context(max_memory=1 << 20), pytest.raises(fca.ResultTooLargeError):
        fca.read_mlxtend(buffer(data))


@pytest.mark.filterwarnings("ignore::RuntimeWarning:mlxtend")
@pytest.mark.parametrize("sep", [",", ", "])
def test_joined_rules_of_the_real_mlxtend(sep):
    theirs = association_rules(fpgrowth(PLANETS, 0.2, use_colnames=True), min_threshold=0.3)
    text = theirs.assign(
        antecedents=theirs.antecedents.map(sep.join), consequents=theirs.consequents.map(sep.join)
    ).to_csv()
    assert_frame_equal(fca.read_mlxtend(buffer(text)).fca.to_mlxtend(), theirs, check_exact=True)


def test_named_levels_come_back_as_degrees_or_are_refused():
    pain = pd.Series(["mild", "severe"]).astype(fca.GradeDtype(["absent", "mild", "severe"]))
    concepts = pain.to_frame("pain").fca.concepts()
    assert sets_in(fca.read_mlxtend(buffer(concepts.to_csv()))) == sets_in(concepts)
    with pytest.raises(ValueError, match="name of a level.*to_csv alone"):
        fca.read_mlxtend(buffer(concepts.fca.to_text().to_csv()))


@pytest.mark.parametrize(
    ("sep", "rows"),
    [
        *((sep, [(["tea", "jam"],), (["tea", "milk"],)]) for sep in ("|", "; ", " + ")),
        (" & ", [(["tea"],), (["jam"],), (["tea", "jam"],)]),
        ("|", [(["tea"],), (["age (17, 30]"],), (["age (17, 30]", "tea"],)]),
    ],
)
def test_the_advised_separator_of_items_is_the_right_one(sep, rows):
    with pytest.raises(ValueError, match=re.escape(f"item_sep={sep!r}")):
        fca.read_mlxtend(buffer(joined(rows, sep)))
    assert sets_in(fca.read_mlxtend(buffer(joined(rows, sep)), item_sep=sep)) == as_sets(rows)
