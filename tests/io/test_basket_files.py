"""A file of baskets is read rightly, or refused with advice that reads it rightly."""

import csv
import io
import re
import shutil
import subprocess
import warnings

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fca_pandas as fca

BASKETS = [{"oat milk", "tea", "jam"}, {"tea"}, {"jam", "tea"}]
LINES = "oat milk,tea,jam\ntea\njam,tea\n"
PAIRS = "1,oat milk\n2,tea\n1,tea\n3,jam\n1,jam\n3,tea\n"
NAMED_PAIRS = PAIRS.replace("1", "Ann").replace("2", "Bob").replace("3", "Cy")
NAMES = [first + last for first in "BDJ" for last in "aeio"]
PADDED = pd.DataFrame([["oat milk", "tea", "jam"], ["tea", None, None], ["jam", "tea", None]])
SIZED = "Item(s),Item 1,Item 2,Item 3\n3,oat milk,tea,jam\n1,tea,,\n2,jam,tea,\n"
NUMBERS = [{"11", "26", "36"}, {"26"}, {"36", "26"}]
SINGLE = {"format": "single"}
HEADER, IDS, TITLE = {"header": True}, {"id_column": 0}, {"skip": 1, "header": False}
COMMAS = {"item_sep": ","}


def read(text, **options):
    return fca.read_transactions(io.StringIO(text), **options)


def padded(baskets):
    return pd.DataFrame([dict(enumerate(sorted(basket))) for basket in baskets])


def follow_advice(text, layout, **options):
    """Read a file that is refused, passing only those parts of its layout that a refusal names."""
    with pytest.raises(ValueError):
        read(text, **options)
    while True:
        try:
            return read(text, **options)
        except ValueError as refusal:
            named = {name: x for name, x in layout.items() if f"{name}=" in str(refusal)}
            assert options | named != options, refusal
            options |= named


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LINES, {}),
        (LINES.replace(",", " ; "), {}),
        (LINES.replace(",", "\t"), {}),
        ("sep=;\n" + LINES.replace(",", ";"), {}),
        ("oat milk,tea,jam\ntea,,\njam,tea,\n", {}),
        ('"oat milk","tea","jam"\n"tea",NA,NA\n"jam","tea",NA\n', {}),
        ('"oat milk":"tea":"jam"\n"tea"\n"jam":"tea"\n', {}),
        ("1;oat milk;tea;jam\n\n2;tea;\n3;jam;tea", {"id_column": 0}),
        (
            "Sales, May\nOrder ID;a\n1; oat milk ;tea;jam\n2;tea\n3;jam;tea",
            {"id_column": "order_id"},
        ),
        ("n,a,b,c\n3,oat milk,tea,jam\n1,tea,,\n2,jam,tea,\n", {"ignore_columns": "n"}),
        (PAIRS, SINGLE),
        ("order,item\n" + PAIRS, SINGLE),
        (re.sub(r"[^,\n]+", r'"\g<0>"', "customer,item\n" + PAIRS), SINGLE),
        ("Member_number,itemDescription\n" + PAIRS, SINGLE),
        (("Sales,\n,\norder,item\n" + PAIRS).replace("\n", ",\n"), SINGLE),
        ("Sales\nOrder ID,Product\n" + PAIRS, SINGLE),
        (PAIRS.replace("\n", ",\n"), SINGLE),
        ("Sales of May\n\n" + PAIRS, SINGLE),
        ("Sales,\n,\nid,item\n" + PAIRS, SINGLE | {"header": True}),
        ("Sales\nid,item\n" + PAIRS, SINGLE | {"id_column": "id"}),
        ('"oat milk, tea,jam"\ntea\n"jam,tea"\n', {"item_sep": ","}),
        ("n;all\n7;oat milk|tea|jam\n7;tea\n8;jam|tea\n", {"item_column": "all", "item_sep": "|"}),
    ],
)
def test_ordinary_files_open(text, options):
    assert read(text, **options).tolist() == BASKETS


@pytest.mark.parametrize(
    ("text", "options", "layout"),
    [
        (PADDED.to_csv(), {}, HEADER | IDS),
        (PADDED.to_csv(index=False), {}, HEADER),
        (PADDED.to_csv(header=False), {}, IDS),
        (PADDED.to_csv(sep=";", na_rep="?"), {}, HEADER | IDS | {"na_values": "?"}),
        (PADDED.to_csv(quoting=csv.QUOTE_ALL), {}, HEADER | IDS),
        (PADDED.to_csv(quoting=csv.QUOTE_ALL, na_rep="?"), HEADER | IDS, {"na_values": "?"}),
        (PADDED.set_axis([3, 8, 20]).to_csv(header=False), {}, IDS),
        (PADDED.set_axis(["Ann", "Bob", "Cy"]).to_csv(), {}, HEADER | IDS),
        (PADDED.set_axis(["T1", "T2", "T10"]).rename_axis("till").to_csv(), {}, HEADER | IDS),
        (PADDED.assign(size=[3, 1, 2]).to_csv(), {}, HEADER | IDS | {"ignore_columns": 4}),
        (PADDED.reset_index().to_csv(), {}, HEADER | IDS | {"ignore_columns": 1}),
        (SIZED, {}, HEADER | {"ignore_columns": 0}),
        (SIZED, {"skip": 1}, {"ignore_columns": 0}),
        ("Kunde;Ware\nAnn;oat milk;tea;jam\nBob;tea\nCy;jam;tea\n", IDS, HEADER),
        (
            "id,size,0,1,2\n70,3,oat milk,tea,jam\n72,1,tea,,\n75,2,jam,tea,\n",
            {},
            HEADER | IDS | {"ignore_columns": 1},
        ),
        (
            "member,day,item\n" + re.sub(r"\d", r"\g<0>,2\g<0>-07", PAIRS),
            {},
            HEADER | SINGLE | {"id_column": [0, 1], "item_column": 2},
        ),
        ("Sales\n" + LINES, {}, TITLE),
        ("Corner shop\nSales of May\n" + LINES, {}, TITLE | {"skip": 2}),
        ("Sales, May,\n,,\n" + LINES, {}, TITLE | {"skip": 2}),
        ("Sales\n\nfirst,second,third\n" + LINES, {}, HEADER | {"skip": 2}),
        ("# till 2; tea\n# May\n" + LINES, {}, TITLE | {"skip": 2}),
        (PAIRS, {}, SINGLE),
        (re.sub(r"\d", r"T\g<0>", PAIRS), {}, SINGLE),
        (
            pd.read_csv(io.StringIO(PAIRS), names=["order", "item"]).to_csv(),
            {},
            HEADER | SINGLE | {"id_column": 1, "item_column": 2},
        ),
        ("email,product\n" + PAIRS, SINGLE, HEADER),
        ("email,product\n" + PAIRS, {}, HEADER | SINGLE),
        ("0,1\n" + PAIRS, SINGLE, HEADER),
        ("item,order\n" + re.sub("(.),(.+)", r"\2,\1", PAIRS), SINGLE, HEADER),
        ("col1,col2\n" + PAIRS, SINGLE, HEADER),
        ("Sales\nshopper,article\n" + PAIRS, SINGLE, HEADER | {"skip": 1}),
        ("Sales,\n,\n" + PAIRS, SINGLE, TITLE | {"skip": 2}),
        (re.sub(r"[^,\n]+", r'"\g<0>"', "id,sku\n" + PAIRS), SINGLE, HEADER),
        (re.sub(r"[^,\n]+", r'"\g<0>"', "who,what\n" + NAMED_PAIRS), SINGLE, HEADER),
        ("order,item\nno.,name\n" + PAIRS, SINGLE, TITLE | {"skip": 2}),
        ("till,sku\n-,text\n" + PAIRS, SINGLE | HEADER, TITLE | {"skip": 2}),
        ('"oat milk,tea,jam"\ntea\n"jam,tea"\n', {}, COMMAS),
        ('"oat milk,tea,jam"\n"tea"\n"jam,tea"\n', {}, COMMAS),
        ('items\n"oat milk,tea,jam"\ntea\n"jam,tea"\n', {}, HEADER | COMMAS),
        ('id,items\n1,"oat milk, tea, jam"\n2,tea\n3,"jam, tea"\n', {}, HEADER | IDS | COMMAS),
        ('1,"oat milk, tea, jam"\n2,tea\n3,"jam, tea"\n', SINGLE, COMMAS),
    ],
)
def test_the_advice_of_a_refusal_gives_the_baskets(text, options, layout):
    assert follow_advice(text, layout, **options).tolist() == BASKETS


@pytest.mark.parametrize(
    ("text", "options", "layout"),
    [
        ("TID,item\n0,11 26 36\n1,26\n2,36 26\n", IDS, HEADER | {"item_sep": " "}),
        ("TID,item\n0,11 26 36\n1,26\n2,36 26\n", {}, HEADER | IDS | {"item_sep": " "}),
        (
            "@CONVERTED_FROM_TEXT\n@ITEM=11=oat milk\n@ITEM=26=soy milk\n11 26 36\n26\n36 26\n",
            {},
            TITLE | {"skip": 3},
        ),
        (",0,1,2\n0,11,26,36\n1,26,,\n2,36,26,\n", {}, HEADER | IDS),
        ("3,11,26,36\n1,26\n2,36,26\n", {}, {"ignore_columns": 0}),
    ],
)
def test_the_advice_for_numbered_items(text, options, layout):
    assert follow_advice(text, layout, **options).tolist() == NUMBERS


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_names_before_the_items_are_not_taken_for_items(quoting):
    text = padded(BASKETS * 4).set_axis(NAMES).to_csv(header=False, quoting=quoting)
    assert follow_advice(text, IDS).to_dict() == dict(zip(NAMES, BASKETS * 4))


def test_a_long_table_with_names_is_not_taken_for_baskets_of_two():
    text = "".join(f"{name},{x}\n" for name, basket in zip(NAMES, BASKETS * 4) for x in basket)
    assert follow_advice(text, SINGLE).tolist() == BASKETS * 4


def test_names_after_the_items_are_not_taken_for_items():
    text = padded(BASKETS * 4).assign(name=NAMES).to_csv(index=False)
    assert follow_advice(text, HEADER | {"id_column": 3}).to_dict() == dict(zip(NAMES, BASKETS * 4))


def test_scaled_labels_keep_to_their_columns_without_a_doubt():
    baskets = [[f"town={town}", f"sex={sex}"] for town in "abcdefghij" for sex in "fm"]
    assert read("\n".join(map(",".join, baskets))).tolist() == list(map(set, baskets))


def test_a_quoted_header_above_full_rows_is_not_taken_for_a_basket():
    text = '"V1","V2"\n"jam","tea"\n"tea","rye"\n'
    assert follow_advice(text, HEADER).tolist() == [{"jam", "tea"}, {"tea", "rye"}]


def test_a_title_is_noticed_among_rare_baskets():
    lines = [f"rare{i}" if i % 30 == 0 else "tea,milk" for i in range(300)]
    text = "\n".join(["Sales of May", *lines])
    assert follow_advice(text, TITLE).tolist() == [set(line.split(",")) for line in lines]


def test_a_header_in_the_last_of_the_lines_that_are_searched():
    text = "remark\n" * 49 + "order,item\n" + PAIRS
    assert read(text, **SINGLE, id_column="order").tolist() == BASKETS


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b;c\n", {}, "sep=',' or sep=';'"),
        ("a,b\na,c\td\n", {}, "Both"),
        ("whole milk\nrye bread\n", {}, "sep=' ' .* or sep=','"),
        ("tea,jam\n1,0\n1,1\n", {}, r"read_context\(path, baskets=True"),
        (",tea,jam\nAnn,True,False\nBob,False,True\n", {}, "read_context"),
        ("1 0 1\n0 1 1\n", {}, "read_context"),
        ("a,b,c,d\ny,n,y,y\nn,n,y,n\nn,y,y,n\n", {}, "read_context"),
        ("id,tea,jam,rye\n1,2,,5\n2,,3,\n", {"id_column": "id"}, "counts=True"),
        ("a,b,c\nyes,no,no\nno,yes,no\nyes,yes,no", {}, "read_context"),
        ("0\ntea\njam\n", {}, "may be a title or a header"),
        ("7,8.0\n8,\n", {}, "float_format"),
        (pd.Series([["a", "b"], ["a"]]).to_csv(), SINGLE | HEADER, "a list as Python prints it"),
        ("1,a\n2,nuts, salted\n", SINGLE, "Line 2 is not one id and one item"),
        ("1,a\n2\n", SINGLE, "Line 2 lacks a field"),
        ("1,a\n,b\n1,b\n", SINGLE, "Line 2 has no id"),
        ("a,b\n", {"id_column": "order"}, "no column 'order'"),
        ("a,b\norder,c\n1,d\n", {"id_column": "order", "skip": 0}, "no column 'order'"),
        ("a,a,b\n1,2,3\n", {"id_column": "a"}, "more than one column 'a'"),
        ("a,b\n", {"id_column": "a", "header": False}, "by position"),
        ("a,b\n", {"item_column": 1}, "format='single' .* item_sep="),
        ("a,b\n", {"skip": -1}, "skip must be"),
        ("a,b\n", {"sep": ", "}, "sep must be one"),
        ("a,b\n", {"format": "long"}, "'basket' or 'single'"),
    ],
)
def test_other_refusals_name_the_cause(text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ("caviar\ntea,milk\ntea\n", {"header": False}, {"caviar"}),
        ("guest,caviar\nu1,tea\nu2,milk\n", SINGLE | {"header": False}, {"caviar"}),
        ("1,\n\n2,tea\n3,milk\n", SINGLE | {"header": False}, set()),
        ("1,\n\n2,tea\n3,milk\n", SINGLE, set()),
        ("whole milk\noat milk\n", {"sep": ","}, {"whole milk"}),
        ("whole milk\noat milk\n", {"sep": " "}, {"whole", "milk"}),
        ('"tea,milk"\n"tea,jam"\n', {"item_sep": False}, {"tea,milk"}),
        ("1,tea\n2,tea\n3,jam\n", {"ignore_columns": []}, {"1", "tea"}),
        ("a,NA,NA\na,b,c\n", {"na_values": []}, {"a", "NA"}),
        ("order,item\nguest,caviar\n1,tea\n2,jam\n", SINGLE | {"skip": 0}, {"caviar"}),
        ("age=1,sex=f\nage=2,sex=f\nage=1,sex=m\n", {}, {"age=1", "sex=f"}),
        ("order,item\n1,tea\n", SINGLE | {"header": False}, {"item"}),
        ("sep=,\ntea\n", {"skip": 0, "header": False}, {"sep="}),
        ("sep=a\n", {}, {"sep=a"}),
        ("sep=;\n", {"sep": ",", "item_sep": False}, {"sep=;"}),
        ("[1,2)\n", {"item_sep": False}, {"[1", "2)"}),
        ("items\n{a}\n", {"header": True, "item_sep": False}, {"{a}"}),
        ('"items",""\n"{jam,tea}","t1"\n', {}, {"jam", "tea"}),
        ("tea,milk\nbread,jam\n", {}, {"tea", "milk"}),
        ("I1,I2,I5\nI2,I4\nI2,I3\n", {}, {"I1", "I2", "I5"}),
        ("0 1 2\n1 3 4\n2 3 4\n", {}, {"0", "1", "2"}),
        ('"12" pizza" "tea"', {}, {'12" pizza', "tea"}),
        ('12" pizza,tea', {}, {'12" pizza', "tea"}),
        ('"12\\" pizza"\t"tea"', {}, {'12" pizza', "tea"}),
    ],
)
def test_the_first_basket_is_kept(text, options, first):
    assert read(text, **options).iloc[0] == first


@pytest.mark.parametrize("fill", [0, None])
@pytest.mark.parametrize("quantity", [1, 3])
def test_the_advice_for_a_pivot_gives_the_baskets(fill, quantity):
    pivot = pd.Series(BASKETS, ["o1", "o2", "o3"]).fca.to_frame() * quantity
    text = pivot.where(pivot > 0, fill).to_csv()
    with pytest.raises(ValueError, match=r"read_context\(path, baskets=True.*counts=True"):
        read(text)
    counts = quantity > 1
    assert fca.read_context(io.StringIO(text), baskets=True, counts=counts).tolist() == BASKETS


@pytest.mark.parametrize("format", ["basket", "single"])
def test_an_empty_file_has_no_baskets(format):
    assert read("", format=format).empty
    assert read("id,item\n", format=format, id_column="id").empty
    assert read("id,item\n", format="single").empty


def test_several_columns_of_ids():
    text = "member,day,item\n7,mo,tea\n3,mo,tea\n7,tu,jam\n7,mo,jam\n"
    baskets = read(text, format="single", id_column=["member", "day"])
    assert baskets.index.names == ["member", "day"]
    expected = [(("7", "mo"), {"tea", "jam"}), (("3", "mo"), {"tea"}), (("7", "tu"), {"jam"})]
    assert list(baskets.items()) == expected
    assert read(text, id_column=["member", "day"], ignore_columns=[]).index[3] == ("7", "mo")


def test_spaces_may_first_occur_far_down():
    assert read("7\n" * 5000 + "7 8\n").iloc[-1] == {"7", "8"}


def test_rows_of_flags_are_no_item_numbers():
    with pytest.raises(ValueError, match="format='csv', header=False, row_names=False"):
        fca.read_context(io.StringIO("1 0 1\n0 1 1\n"), "fimi")


def test_workbooks(tmp_path):
    PADDED.to_excel(path := tmp_path / "baskets.xlsx")
    with pytest.raises(ValueError, match="header=True.*id_column="):
        fca.read_transactions(path)
    assert fca.read_transactions(path, header=True, id_column=0).tolist() == BASKETS


@pytest.mark.parametrize("label", ["=1+1", "+A1", "-1+1", "@A1"])
def test_formulas_are_written_only_on_request(label):
    for baskets in pd.Series([[label]]), pd.Series([["-5"]], [label]):
        with pytest.raises(ValueError, match="allow_formulas=True"):
            baskets.fca.to_transactions(out := io.StringIO(), ids=True)
        baskets.fca.to_transactions(out, ids=True, allow_formulas=True)
        assert read(out.getvalue(), id_column=0).iloc[0] == set(baskets.iloc[0])


PIECES = [*"abX.01,;:|'\"\\{}[)#=@ \t\né", "NA", "007", "sep=", "items", "id"]
LABELS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
SEPARATORS = st.sampled_from(",;\t|")


@st.composite
def random_baskets(draw, labels=LABELS):
    items = st.sampled_from(draw(st.lists(labels, min_size=1, max_size=5)))
    return draw(st.lists(st.frozensets(items, max_size=4), min_size=1, max_size=6).filter(any))


def baskets_in_cells(text, sep, long, header):
    """The baskets of the table that `csv` finds, which is one that gives these very bytes."""
    rows = list(csv.reader(io.StringIO(text), delimiter=sep))[header:]
    rows = [[cell.strip() for cell in row] for row in rows]  # without quotes, blanks are padding
    if not long:
        return [set(row) - {""} for row in rows]
    ids = dict.fromkeys(row[0] for row in rows if any(row))
    return [{x for row in rows if row[0] == key for x in row[1:] if x} for key in ids]


def assert_equal_or_refused(text, expected, long):
    """Without arguments, only a file that other baskets give too may be read as those."""
    try:
        found = read(text, **SINGLE if long else {}).tolist()
    except ValueError:
        return
    has_hint = re.match(r"sep=\W\n", text) is not None  # as Excel names the separator
    separators = text[4] if has_hint else ",;\t| "
    readings = [baskets_in_cells(text, sep, long, has_hint) for sep in separators]
    assert found == expected or found in readings


@given(random_baskets(), st.sampled_from(["basket", "ids", "single"]), SEPARATORS | st.just(" "))
def test_what_we_write_opens(baskets, form, sep):
    format, ids = "single" if form == "single" else "basket", form == "ids"
    with warnings.catch_warnings(action="ignore"):
        pd.Series(baskets).fca.to_transactions(
            out := io.StringIO(), format, sep, ids=ids, allow_formulas=True
        )
    expected = {str(i): x for i, x in enumerate(baskets) if x or form != "single"}
    back = read(out.getvalue(), format=format, id_column=0 if ids else None)
    assert back.rename(str).to_dict() == expected


LOOKALIKES = {
    "joined items": pd.Series([{"tea,milk"}, {"tea,jam"}], ["a", "b"]),
    "row numbers": pd.Series([{"0", "tea"}, {"1", "tea"}, {"2", "jam"}], ["a", "b", "c"]),
    "a header": pd.Series([{"item"}, {"tea"}, {"jam"}], ["order", "1", "2"]),
}


@pytest.mark.parametrize("sep", ",;: \t")
@pytest.mark.parametrize("name", LOOKALIKES)
def test_our_files_open_whatever_they_look_like(name, sep):
    baskets = LOOKALIKES[name]
    for format, ids in ("basket", False), ("basket", True), ("single", False):
        baskets.fca.to_transactions(out := io.StringIO(), format, sep, ids=ids)
        back = read(out.getvalue(), format=format, id_column=0 if ids else None)
        assert back.tolist() == baskets.tolist()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_arules_reads_lines_that_end_in_a_separator(tmp_path):
    for format in "basket", "single":
        LOOKALIKES["joined items"].fca.to_transactions(tmp_path / format, format)
        assert (tmp_path / format).read_text().endswith(",\n")
    script = """
        if (!requireNamespace("arules", quietly = TRUE)) quit(status = 7)
        a <- arules::read.transactions("basket", sep = ",")
        b <- arules::read.transactions("single", "single", sep = ",", cols = 1:2)
        for (t in list(a, b)) writeLines(unlist(methods::as(t, "list")))
    """
    run = subprocess.run(
        ["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    if run.returncode == 7:
        pytest.skip("needs arules")
    assert run.stdout.split() == ["tea,milk", "tea,jam"] * 2, run.stderr


@given(
    # Without quotes, blanks around a cell are no part of it. A backslash before a quote is R's.
    random_baskets(LABELS.filter(lambda x: x == x.strip() and '\\"' not in x + '"')),
    st.booleans(),
    st.booleans(),
    st.booleans(),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
    SEPARATORS,
)
def test_what_pandas_writes(baskets, long, index, header, quoting, sep):
    layout = {"sep": sep, "header": header, "item_sep": False, "na_values": []}
    if long:
        pairs = [(f"t{i}", item) for i, basket in enumerate(baskets) for item in sorted(basket)]
        frame, baskets = pd.DataFrame(pairs), list(filter(None, baskets))
        layout |= SINGLE | {"id_column": int(index), "item_column": index + 1}
    else:
        frame = padded(baskets)
        layout |= {"id_column": 0 if index else None, "ignore_columns": []}
    text = frame.to_csv(sep=sep, index=index, header=header, quoting=quoting)
    assert read(text, **layout).tolist() == baskets
    assert_equal_or_refused(text, baskets, long)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_what_r_writes(tmp_path):
    labels = ['12" pizza', "nuts, salted", "007", "baker's; yeast", "tea"]
    baskets = [{labels[j] for j in range(5) if i >> j & 1} for i in (19, 16, 31, 22, 9, 16)]
    padded(baskets).to_csv(tmp_path / "in.csv", index=False)
    script = """
        d <- read.csv("in.csv", colClasses = "character", na.strings = "")
        for (w in c("write.csv", "write.csv2", "write.table")) for (r in c(TRUE, FALSE))
            for (na in c("NA", "")[1:(1 + (w != "write.table"))])
                get(w)(d, paste(w, r, na, "out", sep = "_"), row.names = r, na = na)
    """
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True, timeout=60)
    paths = list(tmp_path.glob("*_out"))
    assert len(paths) == 10
    for path in paths:
        layout = {"header": True} | ({"id_column": 0} if "TRUE" in path.name else {})
        assert follow_advice(path.read_text(), layout).tolist() == baskets
        assert fca.read_transactions(path, **layout).tolist() == baskets


@pytest.mark.parametrize("name", ["t.tsv", "t.dat", "t.txt.gz", "t"])
@pytest.mark.parametrize("sep", [None, ";", " "])
def test_our_files_open_under_any_name(tmp_path, name, sep):
    pd.Series(BASKETS).fca.to_transactions(tmp_path / name, sep=sep)
    assert fca.read_transactions(tmp_path / name).tolist() == BASKETS


def test_a_title_is_not_taken_for_the_header():
    text = "Sales\n" + PADDED.add_prefix("Item ").to_csv(index=False)
    assert follow_advice(text, {"skip": 1}, header=True).tolist() == BASKETS
    assert read("items\n" + LINES, header=True).tolist() == BASKETS


def test_a_long_table_is_not_left_in_pieces():
    assert follow_advice("order,item\n" + PAIRS, SINGLE, id_column="order").tolist() == BASKETS
    assert len(read(PAIRS, id_column=0, ignore_columns=[], item_sep=False)) == 6


def test_numbered_lines_of_numbers():
    text = "".join(f"{i} {' '.join(basket)}\n" for i, basket in enumerate(NUMBERS * 3, 1))
    assert follow_advice(text, IDS).tolist() == NUMBERS * 3


def test_joined_numbers_are_no_decimals():
    text = "order,items\n1,11;26;36\n2,26\n3,36;26\n"
    assert read(text, id_column="order", item_column="items", item_sep=";").tolist() == NUMBERS


@pytest.mark.parametrize("cell", [list, set, frozenset])
def test_a_column_of_python_sets(cell):
    baskets = [*BASKETS, {"nuts, salted", "baker's"}, set()]
    column = pd.Series(map(cell, baskets), name="goods")
    assert follow_advice(column.to_csv(), HEADER | IDS).tolist() == baskets
    assert follow_advice(column.to_csv(index=False), HEADER).tolist() == baskets
    assert read(column.to_csv(), item_column="goods", item_sep=",").tolist() == baskets


def test_a_column_beyond_the_padding():
    text = PADDED.assign(day="Monday").to_csv(index=False, header=False)
    assert follow_advice(text, {"ignore_columns": 3}).tolist() == BASKETS


@given(random_baskets(), st.booleans(), SEPARATORS)
def test_our_baskets_after_a_plain_to_csv(baskets, index, sep):
    text = pd.Series(baskets).fca.to_baskets().to_csv(index=index, sep=sep)
    layout = {"sep": sep, "header": True, "skip": 0, "ignore_columns": [], "na_values": []}
    assert read(text, id_column=0 if index else None, **layout).tolist() == baskets


def test_a_long_table_beside_a_margin():
    text = re.sub("(?m)^(?=.)", ",", PAIRS)
    assert read(text, format="single", header=False).tolist() == BASKETS
