"""Where rules get their itemsets from: the data, all frequent sets, or all closed sets."""

from __future__ import annotations

import abc
import functools
import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.association import itemsets
from fca_pandas.association.constraints import Constraints
from fca_pandas.association.itemsets import Family
from fca_pandas.context.context import Context
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.schema import Counts
from fca_pandas.implications.rule_set import mentions
from fca_pandas.runtime.parallel import derive, per_set
from fca_pandas.runtime.progress import tracked
from fca_pandas.search._close_by_one import FREE, FREQUENT

_FEW = 1 << 16  # up to here, testing all pairs of sets is quicker than ordering them
_NONE = Constraints()

# For one conclusion after another: some premises, and the count of each with the conclusion.
_Candidates: TypeAlias = Iterator[tuple[Family, Counts]]


class Source(abc.ABC):
    """What rules need to know of the frequent itemsets.

    Every family that a method returns is most frequent first, and lacks the empty set.
    """

    dtype: SetDtype
    n: Any  # the count of the empty set; NaN if it is not known
    counted: bool  # else the counts are shares, and `n` is 1

    def known_measures(self, measures: dict[str, Counts]) -> dict[str, Counts]:
        """Return those of the measures that are meaningful with what is known of the counts."""
        if np.isnan(self.n):
            return {name: measures[name] for name in ("count", "confidence") if name in measures}
        return {name: x for name, x in measures.items() if self.counted or name != "count"}

    @abc.abstractmethod
    def frequent(self, max_len: int | None = None) -> Family:
        """Return the frequent sets of up to `max_len` members."""

    @abc.abstractmethod
    def closed(self) -> Family:
        """Return the frequent sets that have no superset with the same count."""

    @abc.abstractmethod
    def premises(self) -> Family:
        """Return the frequent sets that have no non-empty subset with the same count."""

    @abc.abstractmethod
    def count(self, sets: Sets) -> Counts:
        """Return the count of each non-empty set. That of an infrequent one may be given as 0."""

    def premises_and_closed(self) -> tuple[Family, int, Ints]:
        """Return the premises and then the closed sets in one family.

        With it come the number of premises, and the positions of the closed sets.
        """
        premises = self.premises()
        both, rows = premises.joined(self.closed())
        return both, premises.n, rows

    def premises_for(self, conclusions: Sets, minimal: bool, max_len: int | None) -> _Candidates:
        """Yield for each conclusion at least those premises that are frequent with it.

        If `minimal`, only sets of `premises` are wanted.
        """
        family = self.premises() if minimal else self.frequent(max_len)
        for conclusion in _one_by_one(conclusions):
            yield family, self.count(algebra.union(family.sets, conclusion))


class DataSource(Source):
    """Itemsets that are mined from a context when they are asked for.

    None has an attribute that the `constraints` exclude. Only `admitted` heeds the others.
    """

    def __init__(self, context: Context, min_count: int, constraints: Constraints = _NONE) -> None:
        self.dtype, self.n, self.counted = context.intent_dtype, context.n, True
        self.min_count, self._constraints = min_count, constraints
        excluded = constraints.excluded
        self.context = context if excluded is None else _without(context, excluded)
        self._counts = self.context.counter()

    def admitted(
        self, max_len: int | None, limit: float = math.inf, floors: Ints | None = None
    ) -> Family:
        """Return the frequent sets that an admitted rule can have, with all their subsets.

        If rules must have one of some attributes, only the rows with one are counted in the
        search. So a rare attribute can be mined at a threshold that the whole table could not
        bear. `floors` has a further threshold for each length, which rises with it.
        """
        constraints = self._constraints
        required = constraints.required(len(self.dtype.universe))

        def have_required(sets: Sets) -> Flags:
            return np.logical_and.reduce([mentions(sets, group) for group in required])

        def keep(sets: Sets, counts: Ints) -> Flags:
            wanted, lengths = constraints.admit_itemsets(sets), sets.lengths
            if required:  # the other sets are needed only as parts of longer ones
                wanted &= have_required(sets) | (lengths < (max_len or math.inf))
            return wanted if floors is None else wanted & (counts >= floors[lengths])

        context = self.context
        for group in required:
            context = _counting_only(context, mentions(context.rows, group))
        planned = itemsets.plan_itemsets(context, self.min_count, FREQUENT, max_len)
        family = itemsets.gather(context, planned, keep, limit)
        if required:
            undercounted = ~have_required(family.sets)
            family.counts[undercounted] = self.count(family.sets.select(undercounted))
        return family.most_frequent_first()

    def frequent(self, max_len: int | None = None) -> Family:
        return itemsets.itemsets(self.context, self.min_count, "frequent", max_len)

    def closed(self) -> Family:
        return itemsets.itemsets(self.context, self.min_count, "closed", None)

    def premises(self) -> Family:
        free = itemsets.search(self.context, self.min_count, FREE)
        return free.where(itemsets.are_premises(free, self.count))

    def count(self, sets: Sets) -> Ints:
        return self._counts(sets)

    def premises_for(self, conclusions: Sets, minimal: bool, max_len: int | None) -> _Candidates:
        kind = FREE if minimal else FREQUENT
        for conclusion in _one_by_one(conclusions):
            room = None if max_len is None else max(max_len - len(conclusion.codes), 1)
            joint = itemsets.search(self._weighted_by(conclusion), self.min_count, kind, room)
            family = Family(joint.sets, self.count(joint.sets), self.dtype)
            keep = itemsets.are_premises(family, self.count) if minimal else joint.counts > 0
            yield family.where(keep), joint.counts[keep]

    def _weighted_by(self, conclusion: Sets) -> Context:
        """Return the context in which only rows with the conclusion count, less its attributes."""
        context = self.context
        holders = context.extents.directly(conclusion).frequencies(len(context.objects)) > 0
        attributes = conclusion.frequencies(len(context.attributes)) > 0
        return _counting_only(_without(context, attributes), holders)


class RequiringSource(DataSource):
    """Itemsets of a binary table, for rules whose premise has one of the `required` attributes.

    Its closed sets are those with such an attribute, and its premises are minimal among the sets
    with one. Both are mined in the rows that have it, without listing all frequent sets. If
    rules can conclude only some attributes, premises must be frequent in the rows with those.
    """

    def __init__(self, source: DataSource, required: Flags, concluded: Flags | None = None) -> None:
        super().__init__(source.context, source.min_count)
        self._required, self._concluded = required, concluded

    def closed(self) -> Family:
        holders = _rows_with(self.context, self._required)
        closed = itemsets.itemsets(holders, self.min_count, "closed", None)
        return closed.where(mentions(closed.sets, self._required))

    def premises(self) -> Family:
        firsts = np.flatnonzero(self._required).tolist()
        sets = Sets.concat([self._premises_from(first) for first in firsts])
        family = Family(sets, self.count(sets), self.dtype)
        return family.where(family.counts >= max(self.min_count, 1)).most_frequent_first()

    def _premises_from(self, first: int) -> Sets:
        """Return the premises whose first required attribute is this one.

        The rest of such a premise is empty, or a generator in the rows with that attribute.
        """
        codes = np.arange(len(self._required))
        holders = _rows_with(self.context, codes == first)
        counting = holders
        if self._concluded is not None:
            counting = _counting_only(holders, mentions(holders.rows, self._concluded))
        counting = _without(counting, self._required & (codes <= first))
        free = itemsets.search(counting, self.min_count, FREE).sets
        rests = itemsets.generators_among(holders, Family(free, holders.counts(free), self.dtype))
        # A rest that has a required attribute of its own, and the same rows, is a smaller premise.
        is_smaller = mentions(rests.sets, self._required)
        is_smaller[is_smaller] = (
            self.count(rests.sets.select(is_smaller)) == rests.counts[is_smaller]
        )
        wanted = Sets.concat([Sets.empty(1), rests.sets.select(~is_smaller)])
        return algebra.union(wanted, Sets.singletons(np.array([first])))

    def premises_for(self, conclusions: Sets, minimal: bool, max_len: int | None) -> _Candidates:
        for family, joint in Source.premises_for(self, conclusions, minimal, max_len):
            yield family, np.where(joint >= self.min_count, joint, 0)


def _rows_with(context: Context, attributes: Flags) -> Context:
    """Return the context of the rows that have one of the flagged attributes."""
    rows = np.flatnonzero(mentions(context.rows, attributes))
    weights = None if context.weights is None else context.weights[rows]
    return context.replace(
        objects=pd.RangeIndex(len(rows)), rows=context.rows.take(rows), weights=weights
    )


def _counting_only(context: Context, rows: Flags) -> Context:
    """Return the context in which all other rows have the weight 0."""
    weights = rows.astype(np.int64)
    return context.replace(
        weights=weights if context.weights is None else weights * context.weights
    )


def _without(context: Context, attributes: Flags) -> Context:
    """Return the context in which no row has any of the flagged attributes."""
    others = np.where(attributes, -1, np.arange(len(attributes)))
    return context.replace(columns=context.columns.take(others))


class _Listed(Source):
    """Itemsets that a user has brought, from a table of `n` rows."""

    def __init__(self, family: Family, n: float) -> None:
        self.family, self.dtype, self.n = family, family.dtype, n
        self.counted = family.counts.dtype.kind == "i"

    def _counts_at(self, rows: Ints) -> Counts:
        """Return the counts at some positions of the family, with 0 for the position -1."""
        return np.append(self.family.counts, 0)[rows]


class AllSubsets(_Listed):
    """A family that holds every non-empty subset of its sets.

    If some attributes are `required`, the premises are the minimal sets among those with one.
    """

    def __init__(self, family: Family, n: float, required: Flags | None = None) -> None:
        super().__init__(family, n)
        self._required = required

    def frequent(self, max_len: int | None = None) -> Family:
        return self.family.up_to(max_len)

    def closed(self) -> Family:
        return self.family.where(self.family.closed())

    def premises(self) -> Family:
        return self.family.where(self.are_premises())

    def are_premises(self) -> Flags:
        """Tell which sets of the family are `premises`."""
        family = self.family
        if self._required is None:
            return itemsets.are_premises(family, self.count)
        allowed = mentions(family.sets, self._required)
        return allowed & ~family.any_member(family.implied & allowed[family.below])

    def count(self, sets: Sets) -> Counts:
        return self._counts_at(self.family.find(sets))


class ClosedSets(_Listed):
    """All frequent closed sets. Any set has the count of the most frequent one that includes it.

    Taken as the rows of a table, they have the same closure operator as the data.
    """

    @functools.cached_property
    def context(self) -> Context:
        """The table whose rows are the closed sets."""
        return Context(
            pd.RangeIndex(self.family.n),
            self.dtype.universe,
            rows=self.family.sets,
            chain=self.dtype.chain,
            levels=self.dtype.levels,
            logic="at_least",
        )

    def frequent(self, max_len: int | None = None) -> Family:
        subsets = DataSource(self.context, 1).frequent(max_len)
        if subsets.sets.lengths.max(initial=0) < self.family.sets.lengths.max(initial=0):
            return self._counted(subsets.sets)
        # No set was too long, so each closed set is there and can pass its count to its subsets.
        subsets.counts = self._counts_at(self.family.find(subsets.sets))
        subsets.pass_down(Sets(subsets.sets.offsets, subsets.below))
        return subsets.most_frequent_first()

    def closed(self) -> Family:
        return self.family

    def premises(self) -> Family:
        return self._counted(DataSource(self.context, 1).premises().sets)

    def premises_and_closed(self) -> tuple[Family, int, Ints]:
        premises = DataSource(self.context, 1).premises().sets
        both, rows = self._ordered_with(premises)  # the rules need this order anyway
        return both, premises.n, rows

    def count(self, sets: Sets) -> Counts:
        if min(sets.n, self.family.n) <= _FEW:
            return self._count_directly(sets)
        return set_keys.once_each(lambda unique: self._ordered_with(unique)[0].counts, sets)

    def _ordered_with(self, sets: Sets) -> tuple[Family, Ints]:
        """Join distinct sets with the closed ones, and count them by their place among those.

        The result is as that of `Family.joined`.
        """
        uncounted = Family(sets, np.zeros(sets.n, self.family.counts.dtype), self.dtype)
        both, rows = uncounted.joined(self.family)
        both.counts[rows] = self.family.counts
        both.pass_down(both.order.upper)
        return both, rows

    def _count_directly(self, sets: Sets) -> Counts:
        """Give each set the count of the first, and so most frequent, closed superset."""
        holders, levels = self.family.order.holders, self.family.levels.goals(sets, Sets.empty(1))

        def first_holders(part: Sets) -> Ints:
            found = derive(holders, part)
            firsts, held = np.full(part.n, -1), found.lengths > 0
            firsts[held] = found.codes[found.offsets[:-1][held]]
            return firsts

        return self._counts_at(per_set(first_holders, levels, "itemsets"))

    def _counted(self, sets: Sets) -> Family:
        """Return the family of some sets with their counts."""
        return Family(sets, self.count(sets), self.dtype).most_frequent_first()


def _one_by_one(conclusions: Sets) -> Iterator[Sets]:
    """Yield each conclusion as a family of its own, with a progress bar."""
    return (conclusions.slice(i, i + 1) for i in tracked(range(conclusions.n), "conclusions"))
