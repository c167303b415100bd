"""Cross tables as people type and save them come back equal, or are refused with good advice."""

import csv
import io
import itertools
import re
from typing import NamedTuple

import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import fca_pandas as fca

POND = pd.DataFrame(
    {"flies": [True, True, False], "swims": [False, True, False]}, ["heron", "duck", "007"]
)


def read(text, **options):
    return fca.read_context(io.StringIO(text), **options)


def contents(table):
    return [*map(str, table.index)], [*map(str, table.columns)], table.to_numpy(float).tolist()


@pytest.mark.parametrize(
    "text",
    [
        ",flies,swims\nheron,x,\nduck,X,×\n007,,",
        ",flies,swims\nheron,1,\nduck,1,1\n007,,",
        ",flies,swims\nheron,✓,-\nduck,✓,✓\n007,-,-",
        ",flies,swims\nheron,x,0\nduck,x,1\n007,,0",
        "bird;flies;swims\r\nheron;Yes;no\r\nduck;YES;yes\r\n007;No;no\r\n;;\r\n",
        "\ufeffsep=;\n;flies;swims\nheron;WAHR;FALSCH\nduck;1,0;100%\n007;0;0,0\n",
        'Pond life, 2024\n\n , "flies", swims,\nheron, TRUE, FALSE,\n\nduck, 1, 1,\n007, 0, 0,\n',
        "Pond life, 2024\n;flies;swims\nheron;1,0;0,0\nduck;1,0;1,0\n007;0,0;0,0\n",
        "Pond life\t\t\t\n\t\tflies\tswims\n\theron\tx\t\n\tduck\tx\tx\n\t007\t\t\n",
        "\n\nbird|flies|swims\n\nheron|1|0\n\nduck|1|1\n\n007|0|0\n",
        '"flies" "swims"\n"heron" 1 0\n"duck" 1 1\n"007" 0 0\n',
        "      flies swims\nheron  TRUE FALSE\nduck   TRUE  TRUE\n007   FALSE FALSE\n",
        '"flies","swims"\r"heron",1,0\r"duck",1,1\r"007",0,0\r',
        "bird,flies,swims\nheron,1,0,\nduck,1,1,\n007,0,0,\n",
    ],
)
def test_usual_files_need_no_arguments(text):
    assert_frame_equal(read(text), POND)


def test_degrees_and_tables_without_names():
    assert read(";warm;wet\nmay;0,5;1/3\njune;25 %;").to_numpy().tolist() == [
        [0.5, 1 / 3],
        [0.25, 0],
    ]
    assert_frame_equal(read(POND.to_csv(index=False)), POND.reset_index(drop=True))
    assert read("warm,wet\n0.5,1\n0.25,0").warm.tolist() == [0.5, 0.25]


@pytest.mark.parametrize("name", ["object", "id", "NB", "name"])
def test_no_heading_makes_a_column_of_cells_the_names(name):
    table = POND.rename(columns={"flies": name}).reset_index(drop=True)
    assert_frame_equal(read(table.astype(int).to_csv(index=False)), table)


def test_the_binary_csv_of_conexp_clj():
    assert contents(read("binary CSV\n1,0,0\n0,1,1\n")) == (
        ["0", "1"], ["0", "1", "2"], [[1, 0, 0], [0, 1, 1]],
    )  # fmt: skip


ADVISED = [
    ("wren,1,0\ncoot,0,1\nnewt,1,1", "header=False", "wren coot newt", "0 1", "10 01 11"),
    ("wren,,x\ncoot,x,\nnewt,x,x", "header=False", "wren coot newt", "0 1", "01 10 11"),
    ("wren,,\ncoot,x,\nnewt,x,x", "header=False", "wren coot newt", "0 1", "00 10 11"),
    ("1,0\n0,1\n1,1", "header=False", "0 1 2", "0 1", "10 01 11"),
    (",x\nx,x\nx,", "header=False", "0 1 2", "0 1", "01 11 10"),
    ("x,\n,x\nx,", "header=False", "0 1 2", "0 1", "10 01 10"),
    ("point,x,y\ng,1,0\nh,0,1", "header=True", "g h", "x y", "10 01"),
    ("mark,a\nx,1\n1,0", "row_names=True", "x 1", "a", "1 0"),
    ("id,a\n0,1\n1,0", "row_names=True", "0 1", "a", "1 0"),
    ("id,a\n0,1\n1,0", "row_names=False", "0 1", "id a", "01 10"),
    ("a\n1\n0", "row_names=False", "0 1", "a", "1 0"),
    (",a,b\ng,x,x\nh,x\ni", "blank=0", "g h i", "a b", "11 10 00"),
    (",a,b\ng,1,\nh,0,1", "blank=0", "g h", "a b", "10 01"),
    ("a,b\n,\nx,\n,\nx,x\n,", "blank=0", "0 1 2 3 4", "a b", "00 10 00 11 00"),
    (",a,b\ng,x,\n,,\nh,,", "blank=0", "g h", "a b", "10 00"),
    (",a,b\ng,x,\nh:i,,", "blank=0", "g h:i", "a b", "10 00"),
    ("order,tea,jam\nA7,3,0\nA8,0,1.5", "counts=True", "A7 A8", "tea jam", "10 01"),
    (",a;b\ng;h,1", "sep=','", "g;h", "a;b", "1"),
]


@pytest.mark.parametrize(("text", "advice", "objects", "attributes", "rows"), ADVISED)
def test_advice_gives_the_table(text, advice, objects, attributes, rows):
    with pytest.raises(ValueError, match=re.escape(advice)):
        read(text)
    name, value = advice.split("=")
    options = {name: {"True": True, "False": False, "0": 0, "','": ","}[value]}
    cells = [[*map(int, row)] for row in rows.split()]
    assert contents(read(text, **options)) == (objects.split(), attributes.split(), cells)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\ng,1,0\n\nh,1,maybe", "'b' holds 'maybe' in line 4.*scale"),
        (',a,b\n"g\ng",1,0\nh,1,maybe', "'b' holds 'maybe' in line 4"),
        (",a,b\ng,1,0\nTotal,3,1", "'a' holds '3' in line 3"),
        (",grade\ng,F\nh,F\ni,N", "'grade' holds"),
        ("a,b\n1,0\nmaybe,1\n1,1", "first column may hold names or cells"),
        (",a,b\ng,x,\nSource: a book", "Line 3 has fewer fields"),
        (",a,b\ng,x,\nh,,x\n,,\nSource: a book,,", "Line 5 may be a note"),
        (",a,b\ng,x,\nh,,x\nSource: a book,,", "Line 4 may be a note"),
        (",a,b\ng,x,\nh,,\nx means yes,,", "Line 4 may be a note"),
        (",a,b\ng,x,\n\nCounted,,\n\nChecked,,", "Line 4 may be a note"),
        (",a,b\ng,x,\n,,x", "Line 3 .* names no object"),
        (",a,b\ng,1,0\nh,1,0,1", "Line 3 has 4 fields, not 3"),
        (",a,,b\ng,1,1,0\nh,0,0,0", "Column 3 has cells but no name"),
        ("a,b,c,\n,,x,g\nx,x,,h", "Column 4 has cells but no name in line 1"),
        (',a\ng,1\n"h,0\n', "Line 3 has a quote"),
        ("a b\ng x \nh  x", "white space"),
        ("Pond life, 2024\nbird,a,b\ng,1,0", "skip="),
        ("café,tea\ntea", "read_transactions"),
        ("café,tea\ntea,", "read_transactions"),
        ("café,tea\ntea,milk", "read_transactions"),
        ("", "empty"),
    ],
)
def test_doubtful_files_are_refused(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ('"12\\", b"\n"12\\", b" 1', '12", b'),
        ('"12\\",b"\n"12\\",b",1', '12",b'),
        (',"a\\"\n"a\\",1', "a\\"),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_it_must(text, label):
    assert contents(read(text)) == ([label], [label], [[1]])


def test_numbers_beside_quantities_may_be_names():
    text = "order,tea,jam\n7,3,0\n8,0,1.5"
    with pytest.raises(ValueError, match="row_names=True"):
        read(text, counts=True)
    baskets = read(text, counts=True, row_names=True, baskets=True)
    assert baskets.to_dict() == {"7": {"tea"}, "8": {"jam"}}


def test_skip_is_final():
    assert contents(read("Pond life, 2024\nbird,a,b\ng,1,0", skip=1))[1] == ["a", "b"]
    assert contents(read("a\ng,1\nh,0", skip=0)) == (["g", "h"], ["a"], [[1], [0]])
    assert contents(read("g,,\n\nh,x,\n", header=False))[0] == ["g", "h"]


def test_options_that_do_not_suit_a_cross_table():
    with pytest.raises(ValueError, match="blank must be a degree"):
        read(",a\ng,", blank=2)
    with pytest.raises(ValueError, match="column labels are repeated: 'a'"):
        read(",a,a\ng,1,0", baskets=True)
    with pytest.raises(ValueError, match="'-2' in line 2, which is not a quantity"):
        read(",a\ng,-2", counts=True)


def test_a_workbook_with_a_cover_and_a_title(tmp_path):
    path = tmp_path / "pond.xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"Read me": ["first"]}).to_excel(writer, sheet_name="cover", index=False)
        POND.to_excel(writer, sheet_name="pond", startrow=2, startcol=1)
        writer.sheets["pond"]["A1"] = "Pond life"
        (~POND).to_excel(writer, sheet_name="other")
    assert_frame_equal(fca.read_context(path), POND)
    assert_frame_equal(fca.read_context(path, sheet="other"), ~POND)
    for cell, message in ("=1-0", "Line 4 has the formula =1-0"), ("#REF!", "in line 4"):
        book = openpyxl.load_workbook(path)
        book["pond"]["C4"] = cell
        book.save(path)
        with pytest.raises(ValueError, match=message):
            fca.read_context(path)


class Layout(NamedTuple):
    """One of the ways in which pandas and R's `write.table` and `write.csv` save a table."""

    writer: str
    index: bool
    header: bool
    quotes: bool
    sep: str
    cells: str

    def save(self, table):
        shown = {
            "numbers": table.astype(int),
            "bools": table,
            "crosses": table.map({True: "x", False: ""}.get),
        }[self.cells]
        if self.writer == "pandas":
            quoting = csv.QUOTE_ALL if self.quotes else csv.QUOTE_MINIMAL
            return shown.to_csv(sep=self.sep, index=self.index, header=self.header, quoting=quoting)
        corner = [""] * (self.index and self.writer == "write.csv")
        rows = [[*corner, *table.columns]] * self.header
        for name, row in zip(table.index, shown.to_numpy().tolist(), strict=True):
            rows.append([name] * self.index + row)
        return "".join(self.sep.join(map(self.spell, row)) + "\n" for row in rows)

    def spell(self, cell):
        if not isinstance(cell, str):
            return str(cell).upper()
        inner = '""' if self.writer == "write.csv" else '\\"'
        return '"' + cell.replace('"', inner) + '"'


LAYOUTS = [
    Layout(*choice)
    for choice in itertools.product(
        ["pandas", "write.csv", "write.table"],
        *[[True, False]] * 3,
        ",;\t ",
        ["numbers", "bools", "crosses"],
    )
    # R without quotes cannot save awkward labels, and white space cannot show a blank cell.
    if choice[3] or (choice[0] == "pandas" and choice[4] != " ")
]
PIECES = [*"abx01,;|'\"{#= \t\né", "NA", "007", "0.5", "sep=", "id", "object", "True"]
# Blanks at the ends of a label that has no quotes are padding, as the manual says.
LABELS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join).map(str.strip)


@st.composite
def saved_tables(draw):
    layout = draw(st.sampled_from(LAYOUTS))
    height, width = draw(st.integers(1, 4)), draw(st.integers(1, 3))
    index, columns = (
        draw(st.lists(LABELS.filter(bool), min_size=n, max_size=n, unique=True))
        if labelled
        else None
        for n, labelled in ((height, layout.index), (width, layout.header))
    )
    row = st.lists(st.booleans(), min_size=width, max_size=width)
    table = pd.DataFrame(draw(st.lists(row, min_size=height, max_size=height)), index, columns)
    return table, layout


def filled(text):
    """The lines without blank rows and margins."""
    return [*filter(None, (line.strip(',;\t "') for line in text.split("\n")))]


@given(saved_tables())
def test_a_table_comes_back_given_its_layout(saved):
    table, layout = saved
    assume(filled(layout.save(table)))
    options = {"sep": layout.sep, "header": layout.header, "row_names": layout.index}
    assert contents(read(layout.save(table), skip=0, blank=0, **options)) == contents(table)


@given(saved_tables())
def test_without_its_layout_it_is_equal_or_refused(saved):
    table, layout = saved
    text = layout.save(table)
    try:
        back = read(text)
    except ValueError:
        return
    if contents(back) != contents(table):
        assert any(filled(other.save(back)) == filled(text) for other in LAYOUTS), text


@settings(max_examples=15)
@given(st.data())
def test_a_sheet_comes_back_given_its_layout(data):
    table, layout = data.draw(saved_tables())
    table.to_excel(buffer := io.BytesIO(), index=layout.index, header=layout.header)
    assume(not any(str(label).startswith("=") for label in [*table.index, *table]))  # a formula
    options = {"skip": 0, "header": layout.header, "row_names": layout.index}
    assert contents(fca.read_context(io.BytesIO(buffer.getvalue()), **options)) == contents(table)


SALES = pd.DataFrame(
    {"order": [101 + i // 2 for i in range(20)], "item": ["tea", "jam", "rye", "tea", "jam"] * 4}
).assign(household=lambda sales: sales.order // 2, quantity=2)


def test_repeated_numbers_beside_quantities_may_be_names():
    text = "household,tea,jam\n1068,2,0\n1068,0,1\n906,1,1"
    with pytest.raises(ValueError, match="row_names=True"):
        read(text, counts=True)
    assert read(text, counts=True, row_names=True).columns.tolist() == ["tea", "jam"]
    assert read("tea,jam\n0,2\n0,1\n3,0", counts=True).columns.tolist() == ["tea", "jam"]


@pytest.mark.parametrize(
    ("pivot", "message"),
    [
        (pd.crosstab([SALES.household, SALES.order], SALES.item), "'order' may hold ids"),
        (pd.crosstab(SALES.order, SALES.item, margins=True), "'All' may hold totals"),
    ],
)
def test_ids_and_totals_are_no_quantities(pivot, message):
    with pytest.raises(ValueError, match=message):
        read(pivot.to_csv(), counts=True, row_names=True)


def test_the_name_of_an_index_is_no_object(tmp_path):
    pivot = SALES.groupby(["order", "item"])[["quantity"]].sum().unstack()
    pivot.to_excel(path := tmp_path / "sales.xlsx")
    with pytest.raises(ValueError, match="name of the index.*droplevel"):
        fca.read_context(path, counts=True, row_names=True, blank=0)
    pivot.droplevel(0, axis=1).to_excel(path)
    assert fca.read_context(path, counts=True, row_names=True).shape == (10, 3)


def test_ragged_baskets_name_the_other_reader():
    with pytest.raises(ValueError, match="read_transactions"):
        read("tea,jam\ntea\ntea,jam,rye,figs\n")
