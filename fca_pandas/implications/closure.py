"""The closure of sets under exact rules, and which rules follow from others.

The closure of a set is what results from adding the conclusion of each rule whose premise it
includes, until nothing changes. A rule follows if its conclusion is in the closure of its premise.
"""

from collections.abc import Hashable, Mapping, Set

import numpy as np

from fca_pandas.arrays.chain import Semantics
from fca_pandas.arrays.graded_set import GradedSet
from fca_pandas.arrays.labels import positions
from fca_pandas.arrays.set_array import SetArray, align
from fca_pandas.arrays.set_cells import in_degrees
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.levels import Levels
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import CRISP, Sets
from fca_pandas.implications import _chaining as chaining
from fca_pandas.implications._chaining import NO_TIERS, Program
from fca_pandas.implications.rule_set import RuleSet
from fca_pandas.runtime.limits import Budget
from fca_pandas.runtime.parallel import FEWER_ROWS, batch_bytes, in_batches, trimmed

_FIRST_ROOM = 32  # levels a closure; the room is doubled as needed


class Closure:
    """The closure operator of a rule set, on sets in its dtype. Keep it for repeated calls."""

    def __init__(self, rules: RuleSet, once: bool = False) -> None:
        sides = rules.premises, rules.conclusions
        self.levels = Levels.of(sides, rules.n_attributes, rules.steps)
        premises, conclusions = map(self.levels.top, sides)
        self.program = Program.of(premises, conclusions, self.levels.lowest, once)

    def __call__(self, sets: Sets, tiers: Ints = NO_TIERS, limits: Ints = NO_TIERS) -> Sets:
        """Return the closure of each set.

        With `tiers`, which has a number for each rule, set `i` is closed under only the rules whose
        tier is below `limits[i]`.
        """
        budget = Budget(f"of {sets.n:,} closures", FEWER_ROWS)

        def work(start: int, stop: int) -> list[Sets]:
            run, parts = self.program.new_run(), list[Sets]()
            room = _FIRST_ROOM * (stop - start)
            while start < stop or not parts:
                # The kernel stops once the largest possible closure would no longer fit.
                codes = np.empty(len(run.inside) + 1 + min(room, batch_bytes() // 4), np.int32)
                out = Sets(np.zeros(stop - start + 1, np.int64), codes)
                given = self.levels.top(sets.slice(start, stop))
                done = chaining.close(self.program, run, given, tiers, limits[start:stop], out)
                closed = self.levels.raised(sets.slice(start, start + done), out.slice(0, done))
                parts.append(trimmed(closed))
                budget.spend(parts[-1].nbytes, done)
                start, room = start + done, 2 * len(codes)
            return parts

        batches = in_batches(work, sets.n, "closures")
        return Sets.concat([part for batch in batches for part in batch])

    def reaches(self, sets: Sets, goals: Sets, tiers: Ints = NO_TIERS) -> Flags:
        """Tell whether each set's closure includes its goal. With `tiers`, only tier 0 fires."""
        reached = np.empty(sets.n, np.bool_)

        def work(start: int, stop: int) -> None:
            part = sets.slice(start, stop)
            given, wanted = self.levels.top(part), self.levels.goals(goals.slice(start, stop), part)
            run = self.program.new_run()
            chaining.reach(self.program, run, given, wanted, tiers, reached[start:stop])

        in_batches(work, sets.n, "closures")
        return reached


def close_cases(rules: RuleSet, cases: SetArray) -> SetArray:
    """Return the closures of labelled sets. A label that typed rules do not know is kept."""
    closures = SetArray(Closure(rules)(as_known(cases, rules.dtype)), rules.dtype)
    if rules.dtype.closed:
        return closures
    cases, closures = align(SetArray(cases.sets, cases.dtype.replace(closed=False)), closures)
    return SetArray(algebra.union(cases.sets, closures.sets), cases.dtype)


def as_known(cases: SetArray, dtype: SetDtype) -> Sets:
    """Return cases in the codes and ranks of the rules' dtype, such that the right rules fire.

    Mined rules know their table's attributes and chain. A degree off that chain has the same extent
    as the next one up, except under Łukasiewicz logic. Other rules fire on a degree as it is given,
    for which the next one down will do.
    """
    if dtype.closed:
        return cases.recode(dtype, Semantics.of(dtype.logic).rounds_up, "attribute").sets
    sets, given, chain = cases.sets, cases.dtype.chain, dtype.chain
    if sets.graded:
        above = chain.round_up(given.degrees)
        ranks = np.where(chain.holds(given.degrees), above, above - 1)[sets.ranks]
        sets = sets.with_ranks(ranks, graded=chain.graded).where(ranks > 0)
    else:
        sets = chain.adopt(sets, given)
    return sets.recode(positions(dtype.universe, cases.dtype.universe))


def entails(rules: RuleSet, others: RuleSet) -> Flags:
    """Tell whether each conclusion of `others` is in the closure of its premise under `rules`."""
    common = rules.dtype.common(others.dtype)
    if rules.dtype.closed:  # degrees are read as in `close_cases`, but any label is allowed
        dtype = rules.dtype.replace(universe=common.universe)
        rounded = SetArray(as_known(others.sides()[0], dtype), dtype)
        others = others.recode(common).replace(premises=rounded.recode(common).sets)
    others = others.recode(common)
    return Closure(rules.recode(common)).reaches(others.premises, others.conclusions)


def close_known_labels(rules: RuleSet, case: object) -> Set[Hashable] | GradedSet | None:
    """Return the closure of one Python set or mapping whose labels the mined rules all know.

    This is a short cut for a loop over single cases, where making a dtype for each case would
    double the time. It returns None for any other case, which is left to `close_cases`.
    """
    dtype = rules.dtype
    if not (isinstance(case, Set | Mapping) and dtype.closed):
        return None
    if not Semantics.of(dtype.logic).rounds_up:
        return None
    # With the type in the key, True is not taken for 1. A label of another type goes the long way.
    code_of = {(type(label), label): code for code, label in enumerate(dtype.objects)}
    if not all((type(label), label) in code_of for label in case):
        return None
    graded = GradedSet(in_degrees(case, dtype.levels))
    members = sorted((code_of[type(label), label], degree) for label, degree in graded.items())
    codes, degrees = np.reshape(members, (-1, 2)).T
    known = Sets.single(codes, dtype.chain.round_up(degrees) if dtype.chain.graded else CRISP)
    return SetArray(Closure(rules, once=True)(known), dtype)[0]
