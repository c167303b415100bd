"""The significant rules of a frame, tested on the table or on the counts that the frame states.

The min-max rule {chips} → {cola, drinks} stands for {chips} → {cola} too, if all cola is a drink.
The long one is not significant, since drinks add nothing to cola, but the short one may be. So
before rules are tested, they are joined by those that they stand for and that the frame lacks.

A longer premise with the same rows is never significant, and neither is a conclusion that has the
rows of a part of it. So only generators within each conclusion are listed, and not all its subsets.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.association import scoring, significance
from fca_pandas.association.background import Background, BackgroundLike
from fca_pandas.association.itemsets import Rules
from fca_pandas.association.significance import Counter, TableCounter, Tester, Verdicts, steps_down
from fca_pandas.context.context import Context
from fca_pandas.context.levels import heights
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Flags, Floats, Ints
from fca_pandas.core._sets import CRISP, Sets, ranges
from fca_pandas.frames import schema
from fca_pandas.frames.consistency import StatedMeasures, misfits, mixed_tables, shares
from fca_pandas.frames.measures import ARULES_PREFIX
from fca_pandas.implications.closure import Closure
from fca_pandas.implications.rule_set import RuleSet
from fca_pandas.runtime.limits import Budget

_BYTES_PER_PART = 400  # of a part of a conclusion, and of the subsets that are counted for it
_ADVICE = "Select fewer rules first, or mine them with a max_len or a max_conclusion"

_PASSED = "beats every simpler rule by more than chance"
_INCOMPLETE = "passes the tests that this frame allows; the others need context="
_FAILED = {
    significance.CHANCE: "its sides may go together by chance",
    significance.PREMISE: "not clearly better than {} in the premise",
    significance.CONCLUSION: "not clearly better than {} in the conclusion",
    significance.OVERLAP: "has an attribute on both sides",
    significance.BACKGROUND: "one attribute follows from the others by the background",
}


class Grounds(NamedTuple):
    """What is known beside a frame of rules: the table, or else perhaps its number of rows."""

    context: Context | None = None
    open_universe: bool = False  # whether the table is baskets, which may lack a label of the rules
    n: int | None = None
    background: BackgroundLike | None = None


class TestedRules:
    """The rules of a frame, followed by the shorter ones that they stand for, all with verdicts.

    `sources` has for each rule the position in the frame of the rule that it is or came from.
    With `exact`, the p-values of the rules that fail are right too.
    """

    def __init__(
        self, frame: pd.DataFrame, grounds: Grounds, alpha: float, exact: bool = False
    ) -> None:
        schema.refuse_dependencies(frame, "be tested for significance")
        read = _read_stated if grounds.context is None else _count_in_table
        listed, tester = read(frame, grounds, significance.check_alpha(alpha))
        self.frame, self.counter = schema.without_explanations(frame), tester.counter
        shorter, sources = _unfold(listed, tester)
        self.rules = Rules.concat([listed, shorter]) if shorter.n else listed
        self.sources = np.concatenate([np.arange(listed.n), sources])
        self.verdicts = tester.verdicts(self.rules, exact)
        self.kept = self.verdicts.p_values <= tester.alpha  # by every test that can be made

    def in_frame_order(self, wanted: Flags) -> Ints:
        """Return the positions of some rules, each shorter one just after its source."""
        rows = np.flatnonzero(wanted)
        return rows[np.argsort(self.sources[rows], kind="stable")]

    def to_frame(self, rows: Ints) -> pd.DataFrame:
        """Return the rules at some positions as rows of the frame, with a column `p_value`."""
        is_shorter = rows >= len(self.frame)
        result = self.frame.take(rows[~is_shorter])
        if is_shorter.any():
            shorter = self._shorter_rows(rows[is_shorter])
            result = pd.concat([result, shorter]) if len(result) else shorter
            result = result.take(np.argsort(np.argsort(is_shorter, kind="stable")))
        unknown = self.kept & ~self.verdicts.complete
        p_values = np.where(unknown, np.nan, self.verdicts.p_values)
        return schema.with_measures(result, {"p_value": p_values[rows]})

    def _shorter_rows(self, rows: Ints) -> pd.DataFrame:
        """Return the rows of the sources of shorter rules, with their conclusions and measures."""
        rules, cells = self.rules.take(rows), self.frame.take(self.sources[rows])
        dtype = schema.sides(cells)[1].dtype
        conclusions = SetArray(rules.conclusions, self.counter.dtype)
        if dtype.chain.holds(conclusions.dtype.chain.degrees).all():
            conclusions = conclusions.recode(dtype)
        derived = map(str, schema.derived_columns(cells))
        foreign = [name for name in derived if name.startswith(ARULES_PREFIX)]
        cells = cells.assign(conclusion=conclusions, **dict.fromkeys(foreign, np.nan))
        scored = scoring.scored(cells, rules.all_counts, self.counter.n).astype({"count": np.int64})
        return scored[cells.columns]

    def reasons(self, rows: Ints) -> np.ndarray:
        """Say in words why each of the rules at some positions is kept or dropped."""
        _, complete, weakest, attributes = Verdicts._make(column[rows] for column in self.verdicts)
        cases = set_keys.refine(weakest, attributes + 1)  # each is worded once
        firsts = set_keys.first_appearances(cases)
        texts = [self._failure(weakest[i], attributes[i]) for i in firsts]
        reasons = np.array(texts, object)[cases]
        reasons[self.kept[rows]] = _PASSED
        reasons[self.kept[rows] & ~complete] = _INCOMPLETE
        return reasons

    def _failure(self, test: int, attribute: int) -> str:
        """Word a failed test, whose parent lacks the attribute with this code, or none if -1."""
        if attribute < 0:
            return _FAILED[test]
        dtype = self.counter.dtype
        amount = "with less" if dtype.chain.graded else "without"
        return _FAILED[test].format(f"{amount} {dtype.objects[attribute]}")


def _count_in_table(frame: pd.DataFrame, grounds: Grounds, alpha: float) -> tuple[Rules, Tester]:
    """Count the rules in the table, which must be the one that their measures describe."""
    assert grounds.context is not None
    if grounds.n is not None:
        raise ValueError("Give context or n, not both: the table tells its number of rows.")
    context, premises, conclusions = scoring.in_terms_of(
        grounds.context, frame, grounds.open_universe
    )
    counter, dtype = TableCounter(context), context.intent_dtype
    counter.check_steps(alpha)
    counts = counter(Sets.concat([algebra.union(premises, conclusions), premises, conclusions]))
    rules = Rules(premises, conclusions, *counts.reshape(3, len(frame)))

    stated = StatedMeasures(frame)
    foreign = misfits(stated["support"], context.n, rules.counts)
    foreign |= abs(stated["count"] - rules.counts) > 0
    if foreign.any():
        raise ValueError(
            f"The measures in row {mention(frame.index[foreign][:1])} are not those that the rule "
            "has in context: they were rounded, or are of another table. To test the rules on this "
            "one, measure them on it first, with df.fca.score(rules)."
        )
    background = None if grounds.background is None else Background(grounds.background, dtype)
    if background is not None:
        background.check_holds(context)
    return rules, Tester(counter, background, alpha)


def _read_stated(frame: pd.DataFrame, grounds: Grounds, alpha: float) -> tuple[Rules, Tester]:
    """Turn the supports that the frame states into counts."""
    listed, known = RuleSet.read(frame), shares(frame, grounds.n)
    stated = StatedMeasures(frame)
    stated.check_one_table()
    n = stated.table_size() if grounds.n is None else grounds.n
    if n is None and len(frame):
        raise ValueError(
            "Significance depends on the number of rows that were mined, which these rules do not "
            "tell. Pass it, as in n=len(df), or pass the table itself as context=df."
        )
    n = n or 0
    supports = np.array([known.both, known.premise, known.conclusion])
    if grounds.n is not None:
        scoring.check_rows(frame, known.both, n)
    counts = np.rint(supports * n)
    rules = Rules(listed.premises, listed.conclusions, *counts)

    dtype = listed.dtype
    background = None if grounds.background is None else Background(grounds.background, dtype)
    exact = listed.take(rules.counts == rules.premise_counts)
    counter = _StatedCounter(rules, frame.index, n, exact, background)
    counter.check_steps(alpha)
    return rules, Tester(counter, background, alpha)


class _StatedCounter(Counter):
    """The counts that a frame of rules states: of each premise, each conclusion and both together.

    A set also has the count of a stated one to which the exact rules and the background give the
    same closure. That is how min-max rules tell the counts of all rules that they stand for.
    """

    def __init__(
        self, rules: Rules, labels: pd.Index, n: int, exact: RuleSet, background: Background | None
    ) -> None:
        self.dtype, self.n, self.m = exact.dtype, n, exact.n_attributes * exact.steps
        self._exact, self._background = exact, background
        sets = Sets.concat([rules.itemsets, rules.premises, rules.conclusions, Sets.empty(1)])
        counts = np.append(rules.all_counts, n)
        self._sets, numbers = set_keys.distinct(sets)
        known = ~np.isnan(counts)
        self._counts = np.full(self._sets.n + 1, np.nan)  # the last is for a set that is not found
        self._counts[numbers[known]] = counts[known]
        clashes = np.flatnonzero(known & (counts != self._counts[numbers]))
        if len(clashes):
            row = mention(labels[clashes[:1] % rules.n])
            raise mixed_tables(f"Row {row} gives a set another count than some other rule does")

    def have_same_rows(self, subsets: Sets, sets: Sets) -> Flags:
        follow = algebra.is_subset(sets, set_keys.once_each(self._close, subsets))
        return follow | super().have_same_rows(subsets, sets)

    def _count(self, sets: Sets) -> Floats:
        counts = self._counts[set_keys.find(sets, self._sets)]
        missing = np.flatnonzero(np.isnan(counts))
        if len(missing) and (self._exact.n or self._background):
            closures = self._close(sets.take(missing))
            counts[missing] = self._counts[set_keys.find(closures, self._closed_sets)]
        return counts

    def _rows_in_steps(self) -> Floats:
        return np.array([self.n / self._exact.steps])  # at best, they are spread over all degrees

    @cached_property
    def _closed_sets(self) -> Sets:
        return self._close(self._sets)

    @cached_property
    def _closure(self) -> Closure:
        return Closure(self._exact.reduced())

    def _close(self, sets: Sets) -> Sets:
        """Return supersets with the same counts, which are mostly the closures in the table."""
        if self._background is None:
            return self._closure(sets)
        return self._background.close(self._closure(self._background.close(sets)))


# The shorter rules that are folded into a rule with a long conclusion


def _unfold(rules: Rules, tester: Tester) -> tuple[Rules, Ints]:
    """Return the rules with the premise, the count and a part of the conclusion of a given one.

    Those that are given themselves are left out, and so are most of those that will fail. With
    the rules comes, for each, the position of the one that stands for it.
    """
    count, folded = tester.counter, np.flatnonzero(heights(rules.conclusions) > 1)
    folded = folded[tester.may_pass_with_less(rules.take(folded), with_parents=False)]
    if len(folded) == 0:
        return rules.take(folded), folded
    premise_numbers = set_keys.number(rules.premises)
    folded = folded[_lack_a_step(rules, premise_numbers, folded, count)]
    folded = folded[tester.may_pass_with_less(rules.take(folded), with_parents=True)]

    parts, owners = _generators_within(rules.take(folded), count)
    sources = folded[owners]
    same_rows = count(algebra.union(rules.premises.take(sources), parts))
    keep = same_rows == rules.counts[sources]
    if parts.n:
        listed, keys = _keys(rules, premise_numbers, sources, parts)
        keep &= ~keys.isin(listed) & ~keys.duplicated()
    parts, sources = parts.select(keep), sources[keep]
    shorter = rules.take(sources)._replace(conclusions=parts, conclusion_counts=count(parts))
    return shorter, sources


def _keys(
    rules: Rules, premise_numbers: Ints, sources: Ints, conclusions: Sets
) -> tuple[Ints, pd.Index]:
    """Return a key for each of `rules`, and for each source's premise with another conclusion.

    Equal rules have equal keys. `premise_numbers` is `set_keys.number` of the premises.
    """
    right = set_keys.number(Sets.concat([rules.conclusions, conclusions]))
    keys = np.concatenate([premise_numbers, premise_numbers[sources]]) * len(right) + right
    return keys[: rules.n], pd.Index(keys[rules.n :])


def _lack_a_step(rules: Rules, premise_numbers: Ints, rows: Ints, count: Counter) -> Flags:
    """Tell which of the rules at `rows` stand for one a step shorter that the frame lacks.

    A shorter rule that the frame has is unfolded in its own right. So a frame of all rules needs
    no more than this test.
    """
    shorter, owners, _ = steps_down(rules.conclusions.take(rows))
    listed, keys = _keys(rules, premise_numbers, rows[owners], shorter)
    absent = ~keys.isin(listed)
    shorter, owners = shorter.select(absent), owners[absent]
    sources = rows[owners]
    same = count(algebra.union(rules.premises.take(sources), shorter)) == rules.counts[sources]
    return np.bincount(owners[same], minlength=len(rows)) > 0


def _generators_within(rules: Rules, count: Counter) -> tuple[Sets, Ints]:
    """Return the generators within each conclusion, and the position of the rule of each.

    They grow by one member at a time, since each subset of a generator is one too.
    """
    pools = algebra.difference(rules.conclusions, _in_full(rules.premises))
    sets, owners, firsts = Sets.empty(rules.n), np.arange(rules.n), pools.offsets[:-1]
    found, all_owners = [Sets.empty()], [owners[:0]]
    budget = Budget("shorter rules that these stand for", _ADVICE)
    while sets.n:
        choices = pools.offsets[owners + 1] - firsts
        budget.spend(_BYTES_PER_PART * choices.sum(), choices.sum())
        rows, positions = ranges(firsts, choices)
        ranks: np.ndarray = CRISP
        if pools.graded:  # a member may join with any degree up to its own
            again, ranks = ranges(np.ones(len(rows), np.int64), pools.ranks[positions])
            rows, positions = rows[again], positions[again]
        sets = algebra.union(sets.take(rows), Sets.singletons(pools.codes[positions], ranks))

        subsets, of_set, _ = steps_down(sets)
        same_rows = count.have_same_rows(subsets, sets.take(of_set))
        free = np.bincount(of_set[same_rows], minlength=sets.n) == 0
        sets, owners, firsts = sets.select(free), owners[rows[free]], positions[free] + 1
        found.append(sets)
        all_owners.append(owners)
    return Sets.concat(found), np.concatenate(all_owners)


def _in_full(sets: Sets) -> Sets:
    """Return the sets with the highest possible ranks, so that they take away any degree."""
    highest = np.full(len(sets.codes), np.iinfo(np.uint16).max)
    return sets.with_ranks(highest, graded=sets.graded)
