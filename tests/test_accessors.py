"""The interface as editors, type checkers and mistaken users meet it."""

import inspect
import re
import subprocess
import sys
import typing

import pandas as pd
import pyarrow as pa
import pytest

import fca_pandas as fca
from tests.support import ROOT, run_python

ACCESSORS = [getattr(fca, name) for name in fca.__all__ if name.endswith("Accessor")]


def methods_of(accessor):
    return {name for name in dir(accessor) if not name.startswith("_")}


METHODS = set().union(*map(methods_of, ACCESSORS))
TABLE = fca.load_dataset("planets")
KINDS = {
    fca.ContextAccessor: lambda df: df,
    fca.SeriesAccessor: lambda df: df.fca.to_baskets(),
    fca.ItemsetAccessor: lambda df: df.fca.itemsets(),
    fca.ConceptAccessor: lambda df: df.fca.concepts(),
    fca.RuleAccessor: lambda df: df.fca.rules(),
    fca.SubgroupAccessor: lambda df: pd.DataFrame({"description": [{"far"}], "mean": [1.0]}),
}


@pytest.mark.parametrize("accessor", ACCESSORS)
def test_a_method_of_another_kind_names_a_call_that_has_it(accessor):
    frame = KINDS[accessor](TABLE)
    assert type(frame.fca) is accessor
    # The advice may name a column of the user's choice, or a target.
    names = {"df": TABLE, "column": "moon", "target": "moon"}
    made = {}
    foreign = METHODS - methods_of(accessor)
    assert foreign
    for method in foreign:
        with pytest.raises(AttributeError, match=rf"has no method \.fca\.{method}\.") as error:
            getattr(frame.fca, method)
        advice = str(error.value).partition(", call ")[2]
        receivers = re.findall(rf"(df\S*)\.fca\.{method}\(", advice)
        assert receivers, advice
        for receiver in receivers:
            if receiver not in made:
                made[receiver] = eval(receiver, names)
            assert hasattr(made[receiver].fca, method)


@pytest.mark.parametrize(
    ("accessor", "method", "call"),
    [
        (fca.ConceptAccessor, "stability", "df.fca.stability(concepts)"),
        (fca.RuleAccessor, "score", "df.fca.score(rules)"),
        (fca.ContextAccessor, "prune", "df.fca.rules().fca.prune()"),
        (fca.ContextAccessor, "simplify", "df.fca.implications().fca.simplify()"),
        (fca.ConceptAccessor, "size", "df.fca.concepts()['intent'].fca.size()"),
        (fca.ContextAccessor, "size", "df.fca.to_baskets().fca.size()"),
        (fca.ContextAccessor, "tnorm", "df[column].fca.tnorm(other)"),
        (fca.RuleAccessor, "prnue", "Did you mean .fca.prune?"),
    ],
)
def test_the_advice_is_a_whole_call(accessor, method, call):
    with pytest.raises(AttributeError, match=re.escape(call)):
        getattr(KINDS[accessor](TABLE).fca, method)


@pytest.mark.parametrize("accessor", ACCESSORS)
def test_a_misspelt_keyword_is_refused_under_the_public_name(accessor):
    instance = KINDS[accessor](TABLE).fca
    for method in methods_of(accessor) - {"to_parquet"}:  # which has a test of its own
        with pytest.raises(TypeError, match=rf"Accessor\.{method}\(\) got an unexpected keyword"):
            getattr(instance, method)(misspelt=1)


def test_a_misspelt_option_for_parquet_is_refused_under_the_public_name(tmp_path):
    with pytest.raises(TypeError, match=r"to_parquet.*'compresion'"):
        TABLE.fca.to_parquet(tmp_path / "table.parquet", compresion="zstd")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("accessor", ACCESSORS)
def test_no_argument_or_result_is_untyped(accessor):
    for method in methods_of(accessor):
        annotations = inspect.get_annotations(getattr(accessor, method))
        untyped = {name for name, hint in annotations.items() if hint in ("Any", typing.Any)}
        assert untyped <= {"options"}, method


@pytest.mark.parametrize(
    ("accessor", "data", "message"),
    [
        (fca.ContextAccessor, [1], "ContextAccessor takes a DataFrame or Series, not list"),
        (fca.SeriesAccessor, TABLE, "SeriesAccessor takes a Series, not DataFrame"),
        (fca.RuleAccessor, TABLE["far"], "RuleAccessor takes a DataFrame, not Series"),
    ],
)
def test_a_class_refuses_data_of_another_type(accessor, data, message):
    with pytest.raises(TypeError, match=message):
        accessor(data)


CONCEPTS, BASIS = TABLE.fca.concepts(), TABLE.fca.implications(min_count=1)
CALLS_WITH_TABLES = {
    "class": lambda to: fca.ContextAccessor(to(TABLE)).concepts(),
    "implications": lambda to: TABLE.fca.implications(background=to(BASIS)),
    "counterexamples": lambda to: TABLE.fca.counterexamples(to(BASIS)),
    "stability": lambda to: TABLE.fca.stability(to(CONCEPTS)),
    "robustness": lambda to: TABLE.fca.robustness(to(CONCEPTS), 0.8),
    "probability": lambda to: TABLE.fca.probability(to(CONCEPTS)),
    "separation": lambda to: TABLE.fca.separation(to(CONCEPTS)),
    "intent": lambda to: TABLE.fca.intent(to(TABLE.T)),
    "explore": lambda to: TABLE[:1].fca.explore(to(TABLE), background=to(BASIS)).table,
    "browse": lambda to: TABLE.fca.browse("far", data=to(TABLE)).rows,
    "prune": lambda to: BASIS.fca.prune("significant", context=to(TABLE), alpha=0.9, explain=True),
    "prune_background": lambda to: BASIS.fca.prune(background=to(BASIS[:2])),
    "rules": lambda to: TABLE.fca.rules(background=to(BASIS)),
    "top_rules": lambda to: TABLE.fca.top_rules(background=to(BASIS)),
    "closure": lambda to: BASIS.fca.closure(to(TABLE)),
    "entails": lambda to: BASIS.fca.entails(to(BASIS)),
    "equivalent": lambda to: BASIS.fca.equivalent(to(BASIS)),
    "suggest": lambda to: BASIS.fca.suggest(to(TABLE[["large"]])),
    "next_questions": lambda to: BASIS.fca.next_questions([], "moon", context=to(TABLE)),
    "supremum": lambda to: CONCEPTS.fca.supremum(to(CONCEPTS[1:3])),
    "infimum": lambda to: CONCEPTS.fca.infimum(to(CONCEPTS[1:3])),
    "sublattice": lambda to: CONCEPTS.fca.sublattice(to(CONCEPTS[1:3])),
    "pos": lambda to: CONCEPTS.fca.plot(interactive=True, pos=to(CONCEPTS.fca.layout(seed=1))).pos,
    "similarity": lambda to: CONCEPTS.fca.similarity(to(CONCEPTS[1:3])),
}


@pytest.mark.parametrize("call", CALLS_WITH_TABLES.values(), ids=CALLS_WITH_TABLES)
def test_an_arrow_table_does_for_a_frame(call):
    from_arrow, from_pandas = call(pa.table), call(pd.DataFrame)
    assert from_arrow is from_pandas is True or from_arrow.equals(from_pandas)


def test_estimators_are_listed_if_they_can_be_imported():
    assert "Scaler" in dir(fca)
    with pytest.raises(AttributeError, match="no attribute 'Scalar'"):
        fca.Scalar  # noqa: B018


@pytest.mark.slow
def test_help_works_without_scikit_learn():
    program = "import pydoc, sys; sys.modules['sklearn'] = None; print(pydoc.render_doc(fca))"
    assert "load_dataset" in run_python(program).stdout


PROGRAM = """\
import fca_pandas as fca

df = fca.load_dataset("planets")
concepts = fca.ContextAccessor(df).concepts(min_support=0.5)
holds: bool = fca.RuleAccessor(df).entails("far", "moon")
context, rules = fca.ContextAccessor(df).scale(return_rules=True)
fca.ContextAccessor(df).concepts(min_suport=0.5)  # call-arg
fca.ContextAccessor(df).itemsets(kind="close")  # arg-type
fca.ContextAccessor(df).prune()  # attr-defined
fca.ConceptAccessor(concepts).to_tikz(colour="count")  # call-arg
fca.load_data("planets")  # attr-defined
"""


@pytest.mark.slow
def test_mypy_checks_calls_through_the_classes(tmp_path):
    pytest.importorskip("mypy")
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(program)]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    found = dict(re.findall(r"program\.py:(\d+): error: .*\[([\w-]+)\]$", report, re.MULTILINE))
    lines = enumerate(PROGRAM.splitlines(), 1)
    assert found == {str(n): line.partition("# ")[2] for n, line in lines if "#" in line}, report
