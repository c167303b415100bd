"""The short list: the best significant rules, not all about the same attributes.

Rules are ranked by a measure, by default the mutual information of their sides. Going down that
ranking, the list takes each significant rule, unless it has the attributes of one that was taken,
or an attribute that is used up. So only the top of the ranking is ever tested.

On a table, no threshold has to be guessed. A positively associated rule of count c scores at most
as much as one whose two sides are in the same c rows. So once the list is full, and its last rule
beats that bound for every count that was not mined, no other rule could enter it. Until then, the
table is mined again with a lower threshold.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.association import significance
from fca_pandas.association.constraints import Constraints, Request
from fca_pandas.association.itemsets import Family, Rules
from fca_pandas.association.rules import split
from fca_pandas.association.scoring import from_counts, values_of
from fca_pandas.association.significance import Counter, TableCounter, Tester
from fca_pandas.association.sources import DataSource
from fca_pandas.association.tested_rules import Grounds, TestedRules
from fca_pandas.context.context import Context, least_count
from fca_pandas.core._jit import Flags, Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.measures import BOUNDED, FORMULAS, as_merits, formula_named
from fca_pandas.frames.schema import Counts, basic_measures, rule_frame, with_measures
from fca_pandas.implications.rule_set import mentions
from fca_pandas.runtime.checks import check_optional_size, check_size
from fca_pandas.runtime.limits import ResultTooLargeError
from fca_pandas.runtime.parallel import in_batches
from fca_pandas.runtime.progress import Progress

_FIRST_BLOCK, _LAST_BLOCK = 1 << 9, 1 << 16  # how many rules of the ranking are looked at together
_FIRST_SUPPORT = 1 / 2500  # on a supermarket's orders, low enough to prove twenty rules at once
_FIRST_ITEMSETS = 4_000_000  # the first threshold is raised until there cannot be more
_FALL = 4  # by what a threshold is divided while the list is not full

# A function that returns the rules at some positions.
_Lookup: TypeAlias = Callable[[Ints], Rules]


@dataclasses.dataclass(frozen=True)
class Wishes:
    """What a user asks of the list as a whole. A `Request` has the constraints on each rule."""

    k: int
    by: str
    max_per_item: int | None
    alpha: float
    min_support: float | None
    min_count: int | None

    def __post_init__(self) -> None:
        check_size("k", self.k)
        check_optional_size("max_per_item", self.max_per_item)
        significance.check_alpha(self.alpha)


def top_of_table(context: Context, wishes: Wishes, request: Request) -> pd.DataFrame:
    """Return the short list of all rules of a table, best first."""
    by, dtype = _formula(wishes.by), context.intent_dtype
    asked, counter = request.read_for(context), TableCounter(context)
    constraints = _completed(asked, counter)
    if constraints.max_len is None or constraints.max_len < 2:
        raise ValueError(f"max_len must be a whole number, 2 or more, not {request.max_len!r}.")
    if by not in BOUNDED and wishes.min_support is None and wishes.min_count is None:
        raise ValueError(
            f"A rule of a few rows can have the best {by}, so by={wishes.by!r} needs a min_count, "
            f"such as 30. These measures need none: {', '.join(BOUNDED)}."
        )
    rules, p_values = _Search(context, counter, wishes, constraints, by).run()
    if asked.conclusions is not None and constraints.conclusions is not None:
        # Show each conclusion with the degrees that it was asked for; see `_completed`.
        rows = set_keys.find(rules.conclusions, constraints.conclusions) % asked.conclusions.n
        rules = rules._replace(conclusions=asked.conclusions.take(rows))
    counts = rules.counts, rules.premise_counts, rules.conclusion_counts
    measures = basic_measures(*counts, context.n)
    lacking = [name for name in (by, "information") if name not in measures]
    measures |= from_counts(rules.all_counts, context.n, lacking)
    left, right = SetArray(rules.premises, dtype), SetArray(rules.conclusions, dtype)
    return rule_frame(left, right, **measures, p_value=p_values)


def top_of_frame(
    frame: pd.DataFrame, wishes: Wishes, request: Request, grounds: Grounds
) -> pd.DataFrame:
    """Return the short list of the rules that a frame has or stands for, best first."""
    tested = TestedRules(frame, grounds, wishes.alpha)
    counter = tested.counter
    constraints, n = _completed(request.read(counter.dtype), counter), counter.n
    rows = np.flatnonzero(tested.kept)
    rules = tested.rules.take(rows)
    admitted = constraints.admit_itemsets(rules.itemsets) & constraints.admit_sides(rules, n)
    admitted &= rules.counts >= least_count(n, wishes.min_support, wishes.min_count)
    admitted &= rules.counts / rules.premise_counts >= constraints.min_confidence
    rows, rules = rows[admitted], rules.take(np.flatnonzero(admitted))

    result = tested.to_frame(rows)
    by = wishes.by if wishes.by in result.columns else _formula(wishes.by)
    lacking = [name for name in (by, "information") if name not in result.columns]
    measures = from_counts(rules.all_counts, n, lacking)
    p_values = result.pop("p_value").to_numpy()  # it is put back as the last column
    result = with_measures(result, measures).assign(p_value=p_values)
    scores = _rounded(values_of(result, by), by)
    asked_for = constraints.asked_for(len(counter.dtype.universe))
    return result.take(_choose(scores, rules.take, wishes, asked_for))


class _Search:
    """The search of a table, with a threshold that falls until the list is proved complete."""

    def __init__(
        self, context: Context, counter: Counter, wishes: Wishes, constraints: Constraints, by: str
    ) -> None:
        self.context, self.wishes, self.constraints, self.by = context, wishes, constraints, by
        counter.check_steps(wishes.alpha)
        self.tester = Tester(counter, constraints.background, wishes.alpha)
        self.longest = min(constraints.max_len or 2, max(len(context.attributes), 2))
        # For each length, the count that an itemset needs to give a significant rule or be part
        # of one that does.
        floors = [
            significance.least_significant_count(context, counter.m, length, wishes.alpha)
            for length in range(self.longest, 1, -1)
        ]
        self.floors = np.minimum.accumulate([*floors, floors[-1], floors[-1]])[::-1]

    def run(self) -> tuple[Rules, Floats]:
        """Return the rules of the list, and their p-values."""
        n, wishes = self.context.n, self.wishes
        lowest = max(least_count(n, wishes.min_support, wishes.min_count), int(self.floors[0]))
        min_count = max(self._first_threshold(), lowest) if self.by in BOUNDED else lowest
        while True:
            rules, last_score = self._best_among(min_count)
            if min_count == lowest:
                break
            if rules.n < wishes.k:
                min_count = max(min_count // _FALL, lowest)
                continue
            needed = self._least_count_for(last_score, min_count)
            if needed == min_count:
                break
            min_count = max(needed, min_count // _FALL, lowest)
        return rules, self.tester.verdicts(rules).p_values

    def _first_threshold(self) -> int:
        """Guess a count that proves the list, but at which the itemsets are sure to fit."""
        from scipy.special import comb

        rows, n = self.context.rows, self.context.n
        lengths, n_rows = np.unique(rows.lengths, return_counts=True)
        # No more itemsets can be frequent than all rows hold together, divided by the threshold.
        in_rows = comb(lengths, np.minimum(self.longest, lengths // 2)) @ n_rows
        in_rows *= rows.ranks.mean() ** self.longest if rows.graded else 1
        return math.ceil(max(n * _FIRST_SUPPORT, min(in_rows / _FIRST_ITEMSETS, n / 2)))

    def _least_count_for(self, score: float, min_count: int) -> int:
        """Return the least count at which a rule could reach `score`, but at most `min_count`."""
        counts = np.arange(1, min_count)
        bounds = _scores(np.array([counts, counts, counts]), self.context.n, self.by)
        return int(counts[bounds >= score].min(initial=min_count))

    def _best_among(self, min_count: int) -> tuple[Rules, float]:
        """Return the list among the rules of at least this count, and the score of its last."""
        source = DataSource(self.context, min_count, self.constraints)
        try:
            family = source.admitted(self.constraints.max_len, floors=self.floors)
            found = split(family, self.constraints, source.n)
        except ResultTooLargeError as error:
            raise ResultTooLargeError(
                f"The short list may have rules of only {min_count:,} rows, and those are too many "
                "for the memory limit. Set a higher min_count, a lower k or max_len, or raise "
                "fca.options.max_memory."
            ) from error
        found, scores = _scored(family, found, source.n, self.by)

        def look_up(rows: Ints) -> Rules:
            return family.rules_at(found[:, rows])

        asked_for = self.constraints.asked_for(len(self.context.attributes))
        rows = _choose(scores, look_up, self.wishes, asked_for, self.tester)
        return look_up(rows), scores[rows].min(initial=np.inf)


def _scored(family: Family, found: Ints, n: int, by: str) -> tuple[Ints, Floats]:
    """Return those rules of `split` that could be significant, and their scores.

    They have a lift above 1, and no attribute on both sides.
    """
    lengths, scores = family.sets.lengths, np.empty(found.shape[1])
    possible = np.empty(len(scores), np.bool_)

    def work(start: int, stop: int) -> None:
        counts, sizes = family.counts[found[:, start:stop]], lengths[found[:, start:stop]]
        is_positive = counts[0] * float(n) > counts[1] * counts[2].astype(np.float64)
        possible[start:stop] = is_positive & (sizes[0] == sizes[1] + sizes[2])
        scores[start:stop] = _scores(counts, n, by)

    in_batches(work, len(scores), "rules")
    return found[:, possible], scores[possible]


def _choose(
    scores: Floats, look_up: _Lookup, wishes: Wishes, asked_for: Flags, tester: Tester | None = None
) -> Ints:
    """Go down the ranking, and return the positions of the rules that the list takes.

    The attributes that were `asked_for` are never used up. Without a `tester`, all rules are
    known to be significant.
    """
    uses_left = np.where(asked_for, np.inf, wishes.max_per_item or np.inf)
    taken: dict[tuple[int, ...], int] = {}  # the position of each rule, by its attributes
    for rows in _ranked_blocks(scores):
        rules = look_up(rows)
        fitting = np.flatnonzero(~mentions(rules.itemsets, uses_left == 0))
        if tester is not None:
            fitting = fitting[tester.verdicts(rules.take(fitting)).p_values <= tester.alpha]
        rows, rules = rows[fitting], rules.take(fitting)
        order = _best_first(rules, scores[rows])
        itemsets = rules.itemsets.without_ranks().take(order)
        for position in set_keys.classes(itemsets)[0].tolist():
            codes = itemsets.codes[itemsets.offsets[position] : itemsets.offsets[position + 1]]
            if (key := tuple(codes.tolist())) not in taken and uses_left[codes].all():
                taken[key] = rows[order[position]]
                uses_left[codes] -= 1
                if len(taken) == wishes.k:
                    return np.fromiter(taken.values(), np.int64)
    return np.fromiter(taken.values(), np.int64)


def _ranked_blocks(scores: Floats) -> Iterator[Ints]:
    """Yield all positions in blocks of falling scores. Equal scores are in one block."""
    order = np.argsort(-scores)
    rising, start = -scores[order], 0
    sizes = (min(_FIRST_BLOCK << i, _LAST_BLOCK) for i in itertools.count())
    with Progress("rules", len(order)) as progress:
        while start < len(order):
            last = min(start + next(sizes), len(order)) - 1
            stop = int(rising.searchsorted(rising[last], side="right"))
            yield np.sort(order[start:stop])
            progress.show(stop)
            start = stop


def _best_first(rules: Rules, scores: Floats) -> Ints:
    """Order rules by score, then by confidence, and then by the order of the table's columns."""
    sets = rules.itemsets, rules.conclusions
    # `rank` puts the later columns first, so it is given the codes with their order turned round.
    by_columns = [set_keys.rank(Sets(x.offsets, ~x.codes)) for x in sets]
    by_degrees = [set_keys.rank(rules.premises), set_keys.rank(rules.conclusions)]
    keys = [-scores, -rules.counts / rules.premise_counts, *by_columns, *by_degrees]
    return np.lexsort(keys[::-1])


def _completed(constraints: Constraints, counter: Counter) -> Constraints:
    """Return the constraints with what a short list takes for granted.

    A conclusion has one member, unless the caller has said more. And one that was asked for stands
    also for its lowest degrees with the same rows, since only those can be significant. That
    matters for a column of flags in a graded table.
    """
    asked = constraints.conclusions
    if asked is None:
        return dataclasses.replace(constraints, max_conclusion=constraints.max_conclusion or 1)
    lowest = asked
    while lowest.graded:
        lower, owners, _ = significance.steps_down(lowest)
        same = (counter(lower) == counter(asked)[owners]) & (lower.lengths == asked.lengths[owners])
        if not same.any():
            break
        rows = np.arange(asked.n)
        rows[owners[same]] = asked.n + np.flatnonzero(same)
        lowest = Sets.concat([lowest, lower]).take(rows)
    return dataclasses.replace(constraints, conclusions=Sets.concat([asked, lowest]))


def _formula(name: str) -> str:
    """Return the key of `FORMULAS` that ranks as the named measure does."""
    formula = "support" if name == "count" else formula_named(name)
    if formula is None:
        raise ValueError(f"by must be one of {', '.join(FORMULAS)}, not {name!r}.")
    return formula


def _scores(counts: Counts, n: int, by: str) -> Floats:
    """Return the scores of rules with these three rows of counts."""
    return _rounded(from_counts(counts, n, [by])[by], by)


def _rounded(values: Floats, by: str) -> Floats:
    """Return values of a measure as scores: higher is better, and rounding errors are gone.

    A missing value is the worst.
    """
    scale = 2.0 ** np.maximum(np.frexp(values)[1], 0)
    scores = as_merits((values / scale).round(12) * scale, by)
    return np.where(np.isnan(scores), -np.inf, scores)
