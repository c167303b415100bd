"""Whether a rule beats each simpler one by more than chance, corrected for the whole search.

The method is that of Webb, "Discovering significant patterns", Machine Learning 68 (2007), and
"Layered critical values: a powerful direct-adjustment approach to discovering significant
patterns", Machine Learning 71 (2008).

A *parent* of a side lacks one of its members, or all of them. In a graded table, it has one member
a step lower. Among the rows with the parent, Fisher's exact test asks whether the other side is
more frequent in those that have the whole side. A rule is as weak as its weakest test.

For example, of 100 baskets with bread, 40 have butter. Of the 50 with bread and milk, 22 have it.
That is hardly more than the 20 to be expected, so {bread, milk} → {butter} fails against the parent
{bread}, however rare butter is elsewhere.

The p-value of the weakest test is multiplied by the number of *rivals*. That corrects for every
rule that could have been found, and not only for those at hand, which a search has picked because
they look good.

A `Tester` makes the tests. Its counts come from a `Counter`, of the table or of a frame of rules.
"""

from __future__ import annotations

import abc
from typing import NamedTuple

import numpy as np

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.association.background import Background
from fca_pandas.association.itemsets import Rules
from fca_pandas.context.context import Context
from fca_pandas.context.levels import heights
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._hash_index import lowered
from fca_pandas.core._jit import Flags, Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.measures import fisher_tails
from fca_pandas.runtime.checks import check_share
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.progress import Progress

# The weakest test of a rule: against chance alone, or against a parent of one side. A rule that
# has an attribute on both sides, or that the background accounts for, is not tested at all.
CHANCE, PREMISE, CONCLUSION, OVERLAP, BACKGROUND = range(5)

_RULES_AT_ONCE = 1 << 16
_BYTES_PER_PARENT_MEMBER = 8  # in the parent, and in its union with the other side
_LARGEST_LOG_FACTOR = 690  # about 1e300, which takes a rule of a hundred members or so
_FEW_STEPS = 4  # a chain this short is never too fine, so `quantize(4)` always helps


class Verdicts(NamedTuple):
    """What the tests have shown of each of some rules."""

    p_values: Floats  # corrected; of the tests that could be made
    complete: Flags  # whether all tests could be made
    weakest: Ints  # the kind of test that gave the p-value
    attributes: Ints  # the attribute that the parent in that test lacks, or -1


def check_alpha(alpha: float) -> float:
    """Return a user's level of significance. At 1, even a rule that cannot be tested would pass."""
    if not 0 < check_share("alpha", alpha) < 1:
        raise ValueError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha!r}.")
    return float(alpha)


def _log_rivals(m: int, premise_lengths: Ints | int, conclusion_lengths: Ints | int) -> Floats:
    """Return the logarithm of the factor that corrects the p-value of a rule of this shape.

    Among `m` attributes there are C(m, b) · C(m - b, a) rules with `a` members in the premise and
    `b` in the conclusion. A further 2^(a + b - 1) gives longer rules ever smaller shares of alpha.
    """
    from scipy.special import gammaln

    a, b = premise_lengths, conclusion_lengths
    unused = np.maximum(m - a - b, 0)
    log_rules = gammaln(a + b + unused + 1) - gammaln(a + 1) - gammaln(b + 1) - gammaln(unused + 1)
    return log_rules + np.maximum(a + b - 1, 0) * np.log(2)


def least_significant_count(context: Context, m: int, length: int, alpha: float) -> int:
    """Return a count below which no rule with `length` members in all can be significant.

    At best, the rows of a rule are all that have either side among the N rows of a parent. For a
    count c, that has the chance 1 / C(N, c). Only a rule of two members has no parent but the
    empty one; for others, N is at most the count of the most frequent attribute.
    """
    from scipy.special import gammaln

    rows = context.n if length == 2 else int(context.columns.lengths.max(initial=0))
    counts = np.arange(1, rows // 2 + 1)
    log_choices = gammaln(rows + 1) - gammaln(counts + 1) - gammaln(rows - counts + 1)
    needed = _log_rivals(m, length - 1, 1) - np.log(alpha) - 1e-6  # less the error of `gammaln`
    possible = counts[log_choices >= needed]
    return int(possible[0]) if len(possible) else context.n + 1


class Counter(abc.ABC):
    """The counts of sets of `dtype` in a table of `n` rows.

    `m` is the number of attributes that a rule could have used or, if they are graded, of levels.
    """

    dtype: SetDtype
    n: int
    m: int

    def __call__(self, sets: Sets) -> Floats:
        """Return the count of each set, or NaN where it is not known."""
        return set_keys.once_each(self._count, sets).astype(np.float64)

    def have_same_rows(self, subsets: Sets, sets: Sets) -> Flags:
        """Tell which sets are known to be in all rows that have the subset beside them."""
        return self(subsets) == self(sets)

    def check_steps(self, alpha: float) -> None:
        """Refuse degrees so fine that most cells lie in a step that has too few rows.

        Only the rows that have exactly the lower degree tell a rule from its parent. If each halves
        the p-value, as many are needed as it takes to make up for the rivals of a pair.
        """
        steps = self.dtype.chain.steps
        if steps <= _FEW_STEPS:
            return
        rows = self._rows_in_steps()
        needed = (_log_rivals(self.m, 1, 1) - np.log(alpha)) / np.log(2)
        if 2 * rows[rows < needed].sum() > rows.sum():
            raise ValueError(
                f"The table has {steps + 1:,} distinct degrees, and too few rows have each to tell "
                "whether a rule needs one degree or the next. Round them first, as with "
                f"df.fca.quantize({_FEW_STEPS})."
            )

    @abc.abstractmethod
    def _count(self, sets: Sets) -> Floats | Ints:
        """Return the counts of distinct sets."""

    @abc.abstractmethod
    def _rows_in_steps(self) -> Floats | Ints:
        """Return how many rows have each attribute to each degree between 0 and 1, if any do."""


class TableCounter(Counter):
    """Counts in a table, whose degrees are read as "at least"."""

    def __init__(self, context: Context) -> None:
        self.dtype, self.n = context.intent_dtype, context.n
        self._counts, self._columns = context.counter(), context.columns
        if (columns := self._columns).graded:
            highest_ranks = np.zeros(columns.n, np.uint16)
            np.maximum.at(highest_ranks, columns.owners, columns.ranks)
            self.m = int(highest_ranks.sum())
        else:
            self.m = int(np.count_nonzero(columns.lengths))

    def _count(self, sets: Sets) -> Ints:
        return self._counts(sets)

    def _rows_in_steps(self) -> Ints:
        columns, steps = self._columns, self.dtype.chain.steps
        partial = columns.ranks < steps
        levels = columns.owners[partial] * steps + columns.ranks[partial]
        return np.unique(levels, return_counts=True)[1]


class Tester:
    """Tests rules against their parents, with counts from `counter`.

    With a background, a side has further parents, in which a member gives way to what it implies:
    {popcorn} has the parent {snacks}, and {calls>=7} the parent {calls>=5}.
    """

    def __init__(self, counter: Counter, background: Background | None, alpha: float) -> None:
        self.counter, self.background, self.alpha = counter, background, alpha

    def verdicts(self, rules: Rules, exact: bool = False) -> Verdicts:
        """Test each rule.

        Unless `exact`, a rule is tested no further once it has failed, so a p-value above alpha
        may be too low.
        """
        parts = []
        with Progress("rules", rules.n) as progress:
            for start in range(0, max(rules.n, 1), _RULES_AT_ONCE):
                rows = np.arange(start, min(start + _RULES_AT_ONCE, rules.n))
                parts.append(self._verdicts(rules.take(rows), exact))
                progress.show(start + len(rows))
        return Verdicts(*map(np.concatenate, zip(*parts, strict=True)))

    def _verdicts(self, rules: Rules, exact: bool) -> Verdicts:
        rivals = _log_rivals(self.counter.m, rules.premises.lengths, rules.conclusions.lengths)
        p_values = _corrected(self._against_chance(rules), rivals)
        weakest, attributes = np.full(rules.n, CHANCE), np.full(rules.n, -1)
        found = Verdicts(np.nan_to_num(p_values), ~np.isnan(p_values), weakest, attributes)
        found.weakest[~rules.have_disjoint_sides()] = OVERLAP
        if self.background is not None:
            found.weakest[~self.background.are_independent(rules.itemsets)] = BACKGROUND
        found.p_values[found.weakest != CHANCE] = 1
        failed_at_once = found.p_values > self.alpha

        # The parents of a conclusion are those of the premise of the rule turned round.
        premises, conclusions, both, left, right = rules
        turned = Rules(conclusions, premises, both, right, left)
        for side, oriented in ((PREMISE, rules), (CONCLUSION, turned)):
            rows = np.flatnonzero(found.p_values < 1 if exact else found.p_values <= self.alpha)
            owners, attributes, tails = self._against_parents(oriented.take(rows))
            owners = rows[owners]
            found.complete[owners[np.isnan(tails)]] = False
            p_values = _corrected(tails, rivals[owners])
            raises = p_values > found.p_values[owners]
            np.maximum.at(found.p_values, owners[raises], p_values[raises])
            # Failing against chance alone is the plainer reason, even if another test is weaker.
            decides = raises & (p_values == found.p_values[owners]) & ~failed_at_once[owners]
            found.weakest[owners[decides]] = side
            found.attributes[owners[decides]] = attributes[decides]
        return found

    def may_pass_with_less(self, rules: Rules, with_parents: bool) -> Flags:
        """Tell which rules might pass with a part of their conclusion that has the same count.

        Such a part is only more frequent outside of the premise, so it does no better against
        chance or against a parent of the premise. But it has fewer rivals. The first test is
        cheap, and the others are made only `with_parents`.
        """
        rivals = _log_rivals(self.counter.m, rules.premises.lengths, 1)
        failed = _corrected(self._against_chance(rules), rivals) > self.alpha
        if with_parents:
            owners, _, tails = self._against_parents(rules)
            failed[owners[_corrected(tails, rivals[owners]) > self.alpha]] = True
        return ~failed

    def _against_chance(self, rules: Rules) -> Floats:
        """Return the uncorrected p-values against the empty parent, which both sides share."""
        return _tails(rules.counts, rules.premise_counts, rules.conclusion_counts, self.counter.n)

    def _against_parents(self, rules: Rules) -> tuple[Ints, Ints, Floats]:
        """Test against each non-empty parent of a premise.

        Returns for each test the position of its rule, the attribute that the parent lacks, and
        the uncorrected p-value, which is NaN if a count is not known.
        """
        parents, owners, attributes = self._parents(rules.premises)
        with_conclusion = algebra.union(parents, rules.conclusions.take(owners))
        counts = self.counter(Sets.concat([parents, with_conclusion]))
        parent_counts, joint_counts = counts.reshape(2, parents.n)
        premise_counts = rules.premise_counts[owners]
        tails = _tails(rules.counts[owners], premise_counts, joint_counts, parent_counts)
        tails[parent_counts == premise_counts] = 1  # the same rows, whatever else they have
        return owners, attributes, tails

    def _parents(self, sides: Sets) -> tuple[Sets, Ints, Ints]:
        """Return the non-empty parents, the position of the side of each, and what it lacks."""
        parents, owners, attributes = steps_down(sides)
        if self.background is None:
            return parents, owners, attributes
        closures = self.background.close(sides)
        wider, of_closure, lacking = steps_down(closures)
        # Lowering a member that the others imply gives the same rows, and so no simpler rule.
        simpler = heights(self.background.close(wider)) < heights(closures)[of_closure]
        simpler &= (heights(closures) > heights(sides))[of_closure]
        return (
            Sets.concat([parents, wider.select(simpler)]),
            np.concatenate([owners, of_closure[simpler]]),
            np.concatenate([attributes, lacking[simpler]]),
        )


def steps_down(sets: Sets) -> tuple[Sets, Ints, Ints]:
    """Return each non-empty set that is one of `sets` with one member lowered by a step.

    With them come the position of the set that each came from, and the lowered attribute.
    """
    lengths, owners = sets.lengths.astype(np.int64), sets.owners
    check_memory(
        _BYTES_PER_PARENT_MEMBER * int(lengths @ lengths),
        f"Testing rules with up to {lengths.max(initial=0):,} members on a side",
        "Select fewer or shorter rules first, or mine them with a max_len or a max_conclusion",
    )
    positions = np.flatnonzero(heights(sets)[owners] > 1)
    return lowered(sets, positions), owners[positions], sets.codes[positions].astype(np.int64)


def _tails(both: Floats, first: Floats, second: Floats, rows: Floats | int) -> Floats:
    """Return the chance that so many of `rows` have both of two independent things, or more."""
    cells = [both, first - both, second - both, rows - first - second + both]
    return fisher_tails(np.column_stack(cells).astype(np.float64, copy=False))


def _corrected(tails: Floats, log_factors: Floats) -> Floats:
    """Multiply p-values by their factors, up to 1. No float is small enough for a huge factor."""
    factors = np.exp(np.minimum(log_factors, _LARGEST_LOG_FACTOR))
    return np.where(log_factors > _LARGEST_LOG_FACTOR, 1, np.minimum(tails * factors, 1))
