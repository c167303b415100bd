"""LaTeX tables and TikZ pictures, compiled by a real LaTeX where there is one."""

import re
import string

import numpy as np
import pandas as pd
import pytest

import fca_pandas as fca
from tests.plotting.pictures import AWKWARD, awkward_table
from tests.support import random_table


def document(*fragments):
    """Fragments under the packages that they ask for. In T1, every sign can be read back."""
    packages = sorted({fragment.splitlines()[0].removeprefix("% Needs ") for fragment in fragments})
    head = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\pdfpagewidth=60cm",
        *packages,
    ]
    return "\n\n".join([*head, r"\begin{document}", *fragments, r"\end{document}"])


def squeezed(text):
    return re.sub(r"\s", "", text)


def test_awkward_labels_are_printed_as_they_are(typeset):
    table = awkward_table()
    for fragment in (table.fca.to_latex(), table.fca.concepts().fca.to_latex()):
        page = squeezed(typeset(document(fragment)))
        assert all(squeezed(label) in page for label in table.index)
    rules = pd.DataFrame({"premise": [{x} for x in AWKWARD], "conclusion": [{"z"}] * len(AWKWARD)})
    page = squeezed(typeset(document(rules.fca.to_latex(caption="100% of a_b", label="tab:a_b"))))
    assert all(squeezed(f"{{{label}}}⇒{{z}}") in page for label in AWKWARD)
    assert "Table1:100%ofa_b" in page


def test_any_sign_compiles_in_the_default_encoding(typeset):
    labels = [*string.punctuation, "a--b", "x\n\ny", "größe≥3", "α×β→∞", ("t", 1), r"\input{x}"]
    table = pd.DataFrame({"m": True}, pd.Index(labels, tupleize_cols=False))
    page = typeset(table.fca.to_latex(standalone=True))
    assert page.count("×") == len(labels) + 1
    assert "a--b" in page and "input{x}" in page


def test_tikz_draws_the_diagram(typeset):
    pytest.importorskip("pygraphviz")
    table = awkward_table()
    concepts = table.fca.concepts()
    picture = concepts.fca.to_tikz(legend=False)
    assert picture.count(r"\path[fca edge]") == 2 * len(AWKWARD)
    assert picture.count(r"\path[fca node") == len(concepts)
    page = squeezed(typeset(document(picture)))
    assert all(page.count(squeezed(label)) >= 2 for label in AWKWARD)
    styled = concepts.fca.to_tikz(standalone=True, color="support", size="count", highlight=[0, 1])
    page = typeset(styled)
    assert "Above a node" in page and page.count("\f") == 1


def test_long_and_wide_tables_are_printed_whole(typeset):
    wine = fca.load_dataset("wine")
    page = typeset(wine.fca.to_latex(standalone=True, caption="Wine"))
    assert page.count("×") == wine.sum().sum()
    concepts = wine.fca.concepts(min_count=40)
    page = typeset(concepts.fca.to_latex(standalone=True, max_members=10))
    assert all(f"+{count - 10}" in page for count in concepts["count"])


def test_all_measures_of_a_rule_frame_fit_on_the_page(typeset):
    rules = fca.load_dataset("planets").fca.implications(min_count=1).fca.measures()
    rules["last"] = 98765
    assert typeset(rules.fca.to_latex(standalone=True)).count("98765") == len(rules)


def test_degrees_are_exact():
    table = pd.DataFrame({"a": [1 / 3, 0.33], "b": [0, 1]})
    assert "0 & 1/3 & 0 \\\\\n1 & 0.33 & 1" in table.fca.to_latex()
    assert r"\{a {[}1/3{]}\}" in table.fca.concepts().fca.to_latex()


def test_measures_and_arrows():
    rules = pd.DataFrame(
        {
            "premise": [set(), {"a"}],
            "conclusion": [{"b"}, {"c"}],
            "confidence": [1, 0.756],
            "p": [3e-9, np.nan],
            "conviction": [np.inf, -1.0],
        }
    )
    assert rules.fca.to_latex(index=False).splitlines()[5:7] == [
        r"$\emptyset$ & $\Rightarrow$ & \{b\} & 1.00 & $3.0 \cdot 10^{-9}$ & $\infty$ \\",
        r"\{a\} & $\rightarrow$ & \{c\} & 0.76 &  & $-$1.00 \\",
    ]


def test_empty_tables_compile(typeset):
    planets = fca.load_dataset("planets")
    empty = planets.head(0), planets.iloc[:, :0], planets.fca.implications().head(0)
    assert "premise" in typeset(document(*(frame.fca.to_latex() for frame in empty)))


def test_writing_a_file(tmp_path):
    concepts = fca.load_dataset("planets").fca.concepts()
    assert concepts.fca.to_latex(tmp_path / "concepts.tex") is None
    with pytest.raises(ValueError, match="caption="):
        concepts.fca.to_latex(tmp_path / "concepts.tex", label="tab:concepts")
    assert (tmp_path / "concepts.tex").read_text("utf-8") == concepts.fca.to_latex()


@pytest.mark.parametrize("name", ["precision", "max_members"])
def test_a_negative_number_is_refused_by_its_name(name):
    with pytest.raises(ValueError, match=f"{name} must be a whole number"):
        fca.load_dataset("planets").fca.concepts().fca.to_latex(**{name: -1})


def test_a_huge_table_is_refused():
    with pytest.raises(fca.ResultTooLargeError, match="head"):
        random_table(30_000, 10, 0.1).fca.to_latex()
