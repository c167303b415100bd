"""Measuring rules: on any data, or from the supports that they carry."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fca_pandas.arrays import labels, set_keys
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.association.itemsets import Rules
from fca_pandas.association.significance import TableCounter, Tester
from fca_pandas.context.context import Context, supports
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames import schema
from fca_pandas.frames.consistency import misfits, shares
from fca_pandas.frames.measures import FORMULAS, NEED_ROWS, Shares, compute, formula_named
from fca_pandas.frames.schema import Counts
from fca_pandas.implications.rule_set import check_spelling
from fca_pandas.runtime.parallel import sets_in_batches


def score(context: Context, rules: pd.DataFrame, open_universe: bool) -> pd.DataFrame:
    """Return the rules with their measures in a table, and any `p_value` from tests in it."""
    context, premises, conclusions = in_terms_of(context, rules, open_universe)
    counts = _count_sides(context, premises, conclusions)
    result = scored(rules, counts, context.n)
    if not schema.holds_numbers(rules, "p_value"):
        return result
    tester = Tester(TableCounter(context), background=None, alpha=1)
    counted = Rules(premises, conclusions, *counts.astype(np.float64))
    return result.assign(p_value=tester.verdicts(counted, exact=True).p_values)


def count_rules(context: Context, rules: pd.DataFrame, open_universe: bool) -> Ints:
    """Count the objects with both sides, with the premise and with the conclusion of each rule.

    The result has a row for each of the three, and adds up over the parts of a table. With
    `open_universe`, as for baskets, a label that the table lacks is no error: no object has it.
    """
    return _count_sides(*in_terms_of(context, rules, open_universe))


def _count_sides(context: Context, premises: Sets, conclusions: Sets) -> Ints:
    sets = Sets.concat([algebra.union(premises, conclusions), premises, conclusions])
    return set_keys.once_each(context.counts, sets).reshape(3, premises.n)


def scored(rules: pd.DataFrame, counts: Ints, n: int) -> pd.DataFrame:
    """Return the rules with the basic measures from `count_rules` on a table of `n` rows.

    Any other measure that they have is computed anew. A `p_value` takes more than these counts, so
    it becomes missing. The explanations of `prune` spoke of the old measures, and are dropped.
    """
    rules = schema.without_explanations(rules)
    both, premise, conclusion = counts
    columns = schema.basic_measures(both, premise, conclusion, n)
    if schema.holds_numbers(rules, "p_value"):
        columns["p_value"] = np.full(len(rules), np.nan)
    further = [name for name in FORMULAS if name not in columns]
    others = [name for name in further if schema.holds_numbers(rules, name)]
    return schema.with_measures(rules, columns | from_counts(counts, n, others))


def from_counts(counts: Counts, n: int, names: Sequence[str]) -> dict[str, Floats]:
    """Compute the named measures from the three rows of counts of a table of `n` rows."""
    both, premise, conclusion = supports(counts, n)
    return compute(Shares(both, premise, conclusion, n=n), names)


def measured(rules: pd.DataFrame, names: Sequence[str] | None, n: int | None) -> pd.DataFrame:
    """Return the rules with the named measures, or all that their supports tell."""
    known = shares(rules, n)
    if n is not None:
        check_rows(rules, known.both, n)
    knows_rows = (len(rules) == 0 and "count" in rules.columns) or not np.isnan(known.n).all()
    if names is None:
        names = [name for name in FORMULAS if knows_rows or name not in NEED_ROWS]
    lacking = [] if knows_rows else [name for name in names if name in NEED_ROWS]
    if lacking:
        raise ValueError(
            f"{lacking[0]} needs the number of rows that were mined, which these rules do not "
            "tell. Pass it, as in measures(n=len(df))."
        )
    return schema.with_measures(rules, compute(known, names))


def values_of(rules: pd.DataFrame, name: str) -> Floats:
    """Return a column of numbers, or else the measure of that name, computed from the supports."""
    if name in rules.columns:
        return schema.numbers(rules, name)
    formula = formula_named(name)
    if formula is None:
        raise ValueError(f"The measure must be a column or one of {', '.join(FORMULAS)}: {name!r}.")
    return schema.numbers(measured(rules[schema.derived_columns(rules)], [formula], None), formula)


def counterexamples(context: Context, rules: pd.DataFrame, open_universe: bool) -> SetArray:
    """Return for each rule the objects that have its premise but not all of its conclusion."""
    context, premises, conclusions = in_terms_of(context, rules, open_universe)
    both, extents = algebra.union(premises, conclusions), context.extents.directly

    def work(start: int, stop: int) -> Sets:
        firing = extents(premises.slice(start, stop))
        return algebra.difference(firing, extents(both.slice(start, stop)))

    dtype = context.extent_dtype.replace(logic=None)
    return SetArray(sets_in_batches(work, both.n, "sets of counterexamples"), dtype)


def check_rows(rules: pd.DataFrame, support: Floats, n: int) -> None:
    """Refuse an `n` that cannot be the number of rows that the rules were mined from."""
    counts = schema.numbers(rules, "count") if "count" in rules.columns else None
    wrong = np.flatnonzero(misfits(support, n, counts))
    if len(wrong):
        raise ValueError(
            f"The support {support[wrong[0]]} in row {labels.mention(rules.index[wrong[:1]])} does "
            f"not fit n={n}. Pass the number of rows that were mined, or use df.fca.score(rules)."
        )


def in_terms_of(
    context: Context, rules: pd.DataFrame, open_universe: bool
) -> tuple[Context, Sets, Sets]:
    """Return the context, and the premises and conclusions in its codes.

    With `open_universe`, the context gains an empty column for each label that it lacks.
    """
    premises, conclusions = schema.sides(rules)
    attributes = context.intent_dtype.universe
    if open_universe:
        check_spelling(premises.dtype.universe, attributes)
        attributes = labels.extend(attributes, premises.dtype.universe)
        context = context.replace(attributes=attributes, rows=context.rows)
    try:
        return context, context.attribute_codes(premises), context.attribute_codes(conclusions)
    except KeyError as error:
        hint = "If no row has it, add it as a column of False, or pass df.fca.to_baskets()."
        raise KeyError(f"{error.args[0]} {hint}") from None
