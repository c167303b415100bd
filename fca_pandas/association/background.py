"""Background knowledge: implications that hold by a scale or a hierarchy, and so are no news.

Rules leave out each itemset in which one attribute follows from the others, as in Srikant and
Agrawal, "Mining generalized association rules", VLDB 1995. Such an itemset gives only rules that
state the background, state it backwards, or repeat a shorter rule.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays import labels
from fca_pandas.arrays.inputs import OneSet
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.context import Context
from fca_pandas.context.convert import as_cell
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Flags
from fca_pandas.core._sets import Sets
from fca_pandas.frames.schema import refuse_dependencies, rule_frame
from fca_pandas.implications.closure import Closure
from fca_pandas.implications.rule_set import RuleSet, RulesLike, as_rules, check_spelling

BackgroundLike: TypeAlias = RulesLike | Mapping[Hashable, OneSet]
"""Exact rules, or a mapping from each attribute to the one or more that it implies."""


class Background:
    """The implications of a background, for use on sets of `dtype`.

    They may name other attributes too, such as a level of a hierarchy that the table leaves out.
    Chains of implications pass through those, but no set that is returned has them.
    """

    def __init__(self, given: BackgroundLike, dtype: SetDtype) -> None:
        rules = RuleSet.exact(_as_frame(given, dtype))
        check_spelling(rules.dtype.universe, dtype.universe)
        universe = labels.extend(dtype.universe, rules.dtype.universe)
        self._rules = rules.recode(dtype.replace(universe=universe), round_up=True)
        self._width = len(dtype.universe)
        self._closure = Closure(self._rules)
        self._concluded = self._rules.conclusions.frequencies(len(universe)) > 0
        if dtype.closed and rules.n and not self._concluded[: self._width].any():
            named = universe[self._concluded]
            raise ValueError(
                f"The background concludes only labels such as {labels.mention(named[:3])}, which "
                "the table lacks, so it would change nothing. Check their spelling, or add them "
                "to the table."
            )

    def check_holds(self, context: Context) -> None:
        """Refuse a background that some row of the table contradicts."""
        rules = self._rules
        rules = rules.take(self._known(rules.premises).lengths == rules.premises.lengths)
        exceptions = context.counts(rules.premises) - context.counts(self.close(rules.premises))
        if exceptions.any():
            first = exceptions.argmax()
            raise ValueError(
                f"The background does not hold. Of the rows with the premise of "
                f"{rules.describe(first)}, {exceptions[first]:,} lack something that follows."
            )

    def close(self, sets: Sets) -> Sets:
        """Return each set with all that follows from it."""
        return self._known(self._closure(sets))

    def are_independent(self, sets: Sets) -> Flags:
        """Tell for each set whether none of its attributes follows from the others, to any degree.

        Every subset of an independent set is independent.
        """
        positions = np.flatnonzero(self._concluded[sets.codes])
        owners = sets.owners[positions]
        members = Sets.singletons(sets.codes, sets.ranks).take(positions)
        others = algebra.difference(sets.take(owners), members)
        lowest = members.with_ranks(np.ones(members.n), graded=members.graded)
        independent = np.ones(sets.n, np.bool_)
        independent[owners[self._closure.reaches(others, lowest)]] = False
        return independent

    def _known(self, sets: Sets) -> Sets:
        """Return the sets without the attributes that only the background names."""
        return sets.where(sets.codes < self._width)


def _as_frame(given: BackgroundLike, dtype: SetDtype) -> pd.DataFrame:
    """Return a background as a rule frame."""
    if isinstance(given, Mapping):
        premises = SetArray.of([[label] for label in given])
        return rule_frame(premises, SetArray.of([as_cell(cell) for cell in given.values()]))
    try:
        frame = as_rules(given, lambda: dtype)
    except ValueError as error:
        if isinstance(given, pd.Series):
            advice = "If the Series gives each item its category, pass its .to_dict()."
            raise ValueError(f"{error} {advice}") from None
        raise
    refuse_dependencies(frame, "be a background")
    return frame
