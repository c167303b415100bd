"""Advice on a case: what follows from it, why, and what to ask next.

A *proof* is a list of rules that lead from the case to a goal. It is as good as its worst supported
rule, and `Evidence` finds the best one.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.chain import BINARY
from fca_pandas.arrays.labels import positions
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.arrays.set_text import format_cell
from fca_pandas.context.context import Context
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Codes, Flags, Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.consistency import StatedMeasures
from fca_pandas.implications._chaining import GIVEN, find_causes, find_weakest
from fca_pandas.implications.closure import Closure, as_known
from fca_pandas.implications.pac import minimal_parts
from fca_pandas.implications.rule_set import RuleSet, flags_of
from fca_pandas.implications.simplification import given
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.parallel import check_union, in_batches

_BYTES_PER_ROW = 80  # of the result, and of the arrays on the way to it


class Evidence:
    """The exact rules of a frame, best supported first.

    Rules of unknown support, such as typed ones, come after those that some row supports. Those
    that no row supports come last, and only if `unsupported` is true.
    """

    def __init__(self, frame: pd.DataFrame, unsupported: bool) -> None:
        rules, stated = RuleSet.exact(frame), StatedMeasures(frame)
        stated.check_one_table()
        # Unknown support weighs 0, which puts it between some support and none.
        weights = np.where(stated.frequencies == 0, -1, np.nan_to_num(stated.frequencies))
        order = np.argsort(-weights, kind="stable")
        order = order if unsupported else order[weights[order] >= 0]
        self.rules, self.weights = rules.take(order), weights[order]
        self.close = Closure(self.rules)
        self._supports = np.append(stated["support"][order], np.nan)  # `GIVEN` reads the last

    def weakest_rules(self, cases: Sets, wanted: Sets) -> Codes:
        """Return for each member of `wanted` the worst rule of its best proof, or `GIVEN`.

        Each wanted set must lie in the closure of its case.
        """
        program, levels = self.close.program, self.close.levels

        def work(start: int, stop: int) -> Codes:
            part = cases.slice(start, stop)
            given, asked = levels.top(part), levels.goals(wanted.slice(start, stop), part)
            run, postponed = program.new_run(), np.zeros(self.rules.n // 64 + 1, np.int64)
            marks, weakest = np.empty_like(run.trail), np.empty_like(asked.codes)
            find_weakest(program, run, given, asked, postponed, marks, weakest)
            return weakest

        found = np.concatenate(in_batches(work, cases.n, "cases"))
        if len(found) == len(wanted.codes):
            return found
        # The goals have left out the members that the cases hold already.
        lacking, width = algebra.difference(wanted, cases), self.rules.n_attributes
        keys, lacking_keys = (x.owners * width + x.codes for x in (wanted, lacking))
        weakest = np.full(len(wanted.codes), GIVEN, np.int32)
        weakest[keys.searchsorted(lacking_keys)] = found
        return weakest

    def supports(self, cases: Sets, wanted: Sets) -> Floats:
        """Return the supports of `weakest_rules`, with NaN where no rule is needed."""
        return self._supports[self.weakest_rules(cases, wanted)]


class Target(NamedTuple):
    """One set of attributes that is to follow from a case.

    Attributes
    ----------
    wanted
        The attributes, each with the degree that it must reach.
    has_degrees
        Whether the user gave those degrees. If not, any degree that follows will do.
    """

    wanted: SetArray
    has_degrees: bool

    @staticmethod
    def of(wanted: SetArray, has_degrees: bool, dtype: SetDtype) -> "Target":
        """Make a target in which a bare label has the least degree that rules of `dtype` know."""
        if not has_degrees and dtype.chain.graded:
            lowest = wanted.sets.with_ranks(np.ones(len(wanted.sets.codes)))
            wanted = SetArray(lowest, wanted.dtype.replace(chain=dtype.chain))
        return Target(wanted, has_degrees)

    @property
    def labels(self) -> pd.Index:
        """The attributes, without their degrees."""
        return self.wanted.dtype.universe.take(self.wanted.sets.codes)

    def goal(self, case: SetArray, dtype: SetDtype) -> Sets:
        """Return what rules of `dtype` must add to a case, less the labels that they lack."""
        lacking = self.wanted - case
        sets = dtype.chain.adopt(lacking.sets, lacking.dtype.chain)
        return sets.recode(positions(dtype.universe, lacking.dtype.universe))


def _matches(context: Context, cases: SetArray) -> Ints:
    """Count the rows that hold each case. None holds a label that the table lacks."""
    dtype = context.intent_dtype
    foreign = (positions(dtype.universe, cases.dtype.universe) < 0)[cases.sets.codes]
    known = SetArray(cases.sets.where(~foreign), cases.dtype)
    counts = context.counts(known.recode(dtype, round_up=True).sets)
    return np.where(cases.sets.where(foreign).lengths > 0, 0, counts)


def _matches_column(counts: Ints | None, rows: Ints) -> pd.arrays.IntegerArray:
    """Return the counts at `rows`, which are missing if there was no table to count in."""
    values = np.zeros(len(rows), np.int64) if counts is None else counts[rows]
    return pd.arrays.IntegerArray(values, np.full(len(rows), counts is None))


def recommend(
    evidence: Evidence,
    cases: SetArray,
    among: pd.Index | None,
    context: Context | None,
    unmatched: bool,
) -> pd.DataFrame:
    """Return what follows from the cases, indexed by the position of each case.

    `among` names the attributes to report, whether they follow or not. A case that no row of the
    context holds gets no advice, unless `unmatched`.
    """
    counts = None if context is None else _matches(context, cases)
    advised = np.arange(len(cases)) if counts is None or unmatched else np.flatnonzero(counts)
    if len(advised) < len(cases):
        cases = cases.take(advised)
    advice = (
        _all_that_follows(evidence, cases) if among is None else _answers(evidence, cases, among)
    )
    advice.index = advised[advice.index]
    return advice.assign(matches=_matches_column(counts, advice.index.to_numpy()))


def _all_that_follows(evidence: Evidence, cases: SetArray) -> pd.DataFrame:
    """Return a row for each attribute that the rules add to each case, best supported first."""
    dtype = evidence.rules.dtype
    known = as_known(cases, dtype)
    news = algebra.difference(evidence.close(known), known)
    _check_size(len(news.codes))
    supports = evidence.supports(known, news)
    order = np.lexsort((news.codes, -supports, news.owners))
    columns = {
        "attribute": dtype.universe.take(news.codes[order]),
        "degree": SetArray(news, dtype).degrees[order],
        "rule_support": supports[order],
    }
    return pd.DataFrame(columns, news.owners)


def _answers(evidence: Evidence, cases: SetArray, among: pd.Index) -> pd.DataFrame:
    """Return a row for each case and each attribute asked about."""
    _check_size(len(cases) * len(among))
    dtype, shape = evidence.rules.dtype, (len(cases), len(among))
    known, places = as_known(cases, dtype), positions(among, dtype.universe)
    closures = evidence.close(known)
    found = closures.where(places[closures.codes] >= 0)
    degrees, supports = np.zeros(shape), np.full(shape, np.nan)
    cells = found.owners, places[found.codes]
    degrees[cells] = SetArray(found, dtype).degrees
    supports[cells] = evidence.supports(known, found)
    # Open rules may not know an attribute or a degree that the case itself has.
    own = SetArray(cases.sets.recode(positions(among, cases.dtype.universe)), cases.dtype)
    np.maximum.at(degrees, (own.sets.owners, own.sets.codes), own.degrees)
    rows, asked = np.indices(shape).reshape(2, -1)
    columns = {
        "attribute": among.take(asked),
        "degree": degrees.ravel(),
        "rule_support": supports.ravel(),
    }
    return pd.DataFrame(columns, rows)


def _check_size(rows: int) -> None:
    check_memory(
        _BYTES_PER_ROW * rows, f"{rows:,} rows of advice", "Pass fewer cases or a shorter among="
    )


def explain_target(evidence: Evidence, case: SetArray, target: Target) -> Ints:
    """Return the frame's rows that prove a target from a case, or say what does not follow."""
    dtype = evidence.rules.dtype
    known = as_known(case, dtype)
    closure = evidence.close(known)
    missing = target.wanted - SetArray(closure, dtype) - case
    if len(missing.sets.codes):
        shown = missing[0] if target.has_degrees else frozenset(missing[0])
        raise ValueError(
            f"{format_cell(shown, missing.dtype, None)} does not follow from this case. "
            "Use .fca.next_questions(attributes, target) to see what would settle it."
        )
    if target.has_degrees:
        goal = target.goal(case, dtype)
    else:  # Prove each attribute to the full degree to which it follows.
        goal = closure.where(flags_of(target.labels, dtype)[closure.codes])
    # Prove it by only those rules that are as good as the worst one of its best proof.
    worst = evidence.weakest_rules(known, goal).max(initial=GIVEN)
    if worst == GIVEN:
        return np.empty(0, np.int64)
    good_enough = evidence.rules.take(evidence.weights >= evidence.weights[worst])
    return _prove(good_enough, known, goal).rows


def _prove(rules: RuleSet, case: Sets, goal: Sets) -> RuleSet:
    """Return rules that lead from the case to the goal, in firing order. None can be left out."""
    needed = _without_detours(_shallow_proof(rules, case, goal), case, goal)
    return _shallow_proof(needed, case, goal)  # without the detours, they fire in another order


def _shallow_proof(rules: RuleSet, case: Sets, goal: Sets) -> RuleSet:
    """Go back from the goal, through the rule that first gave each level needed."""
    close = Closure(rules)
    run, premises = close.program.new_run(), close.levels.top(rules.premises)
    fired, causes = np.empty(rules.n, np.int32), np.full_like(run.trail, GIVEN)
    fired = fired[: find_causes(close.program, run, close.levels.top(case), fired, causes)]
    used, needed = np.zeros(rules.n, np.bool_), close.levels.goals(goal, case).codes.tolist()
    while needed:
        rule = causes[needed.pop()]
        if rule != GIVEN and not used[rule]:
            used[rule] = True
            needed += _members(premises, rule)
    return rules.take(fired[used[fired]])


def _without_detours(proof: RuleSet, case: Sets, goal: Sets) -> RuleSet:
    """Try to leave out each rule, the last one first."""
    close, left_out = Closure(proof), np.zeros(proof.n, np.int64)
    levels = close.levels
    premises, gives = levels.top(proof.premises), levels.reached(proof.conclusions)
    sources = Counter(gives.codes.tolist() + levels.reached(case).codes.tolist())
    needed = set(levels.goals(goal, case).codes.tolist())
    for rule in reversed(range(proof.n)):
        # The only source of a level that is needed has to stay, which spares most closures.
        if not any(sources[level] == 1 and level in needed for level in _members(gives, rule)):
            left_out[rule] = True  # on trial, and for good if the goal is still reached
            left_out[rule] = close.reaches(case, goal, tiers=left_out)[0]
        if left_out[rule]:
            sources.subtract(_members(gives, rule))
        else:
            needed.update(_members(premises, rule))
    return proof.take(left_out == 0)


def _members(sets: Sets, i: int) -> list[int]:
    return sets.codes[sets.offsets[i] : sets.offsets[i + 1]].tolist()


def next_questions(
    evidence: Evidence,
    case: SetArray,
    target: Target,
    unaskable: list[pd.Index],
    context: Context | None,
    unmatched: bool,
) -> pd.DataFrame:
    """Return for each attribute that can be asked for its best way to a member of the target.

    A *way* is a set of answers that makes a target follow, and from which none can be taken or
    lowered. Ways that no row of the context holds are left out, unless `unmatched`.
    """
    dtype = evidence.rules.dtype
    known = as_known(case, dtype)
    closure = evidence.close(known)
    askable = ~np.any([flags_of(labels, dtype) for labels in (*unaskable, target.labels)], axis=0)
    rules = given(evidence.rules, closure)
    unsettled = algebra.difference(target.goal(case, dtype), closure)
    each_goal = Sets.singletons(unsettled.codes, unsettled.ranks)
    found = [_ways(rules, each_goal.take([i]), askable) for i in range(each_goal.n)]
    ways = Sets.concat(found)
    goals = each_goal.take(np.repeat(np.arange(len(found)), [part.n for part in found]))
    check_union(ways, known)
    supports = evidence.supports(algebra.union(ways, known), goals)
    counts = None
    if context is not None:
        counts = _matches(context, SetArray(ways, dtype) | case.take(np.zeros(ways.n, int)))

    # Each member of each way is a possible question. Keep the best one for each attribute.
    way, asked = ways.owners, SetArray(Sets.singletons(ways.codes, ways.ranks), dtype)
    popularity = np.ones(ways.n) if counts is None else counts
    order = np.lexsort((asked.degrees, -supports[way], -popularity[way], ways.lengths[way]))
    order = order if unmatched else order[popularity[way[order]] > 0]
    best = order[~pd.Index(ways.codes[order]).duplicated()]
    way, asked = way[best], asked.take(best)
    columns = {
        "attribute": dtype.universe.take(asked.sets.codes),
        "degree": asked.degrees,
        "along_with": SetArray(ways.take(way), dtype) - asked,
        "settles": dtype.universe.take(goals.codes[way]),
        "rule_support": supports[way],
        "matches": _matches_column(counts, way),
    }
    return pd.DataFrame(columns)


def _ways(rules: RuleSet, goal: Sets, askable: Flags) -> Sets:
    """Return some ways to a goal.

    Finding a smallest one is NP-hard. So those that are tried start from each single attribute,
    from what each rule still lacks, and from one proof that may use every answer.
    """
    close, premises = Closure(rules), rules.premises
    useful = np.flatnonzero(askable & (premises.frequencies(rules.n_attributes) > 0))
    everything = rules.dtype.chain.adopt(Sets.single(useful), BINARY)
    if not close.reaches(everything, goal)[0]:
        return Sets.empty()
    proof = _prove(rules, everything, goal).premises
    starts = Sets.concat(
        [
            Sets.singletons(everything.codes, everything.ranks),
            premises,
            Sets.single(proof.codes, proof.ranks).tidy(),
        ]
    )

    def settle(ways: Sets, _: object = None) -> Flags:
        return close.reaches(ways, goal.take(np.zeros(ways.n, np.int64)))

    starts = set_keys.unique(starts.where(askable[starts.codes]))
    return set_keys.unique(minimal_parts(starts.select(settle(starts)), settle))
