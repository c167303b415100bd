"""Frequent, closed and maximal itemsets and generators, with their counts.

`Family` holds itemsets, and answers what can be said of them without the data. `Rules` holds pairs
of them. The functions below these mine a family from a context. A degree in an itemset is read as
"at least".
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.arrays.set_text import format_cell
from fca_pandas.context.context import Context
from fca_pandas.context.levels import Levels, binary_rows, decoder, heights
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._hash_index import link, lowered, pass_down
from fca_pandas.core._jit import Codes, Flags, Ints
from fca_pandas.core._sets import Sets, offsets_of, weigh
from fca_pandas.core._subset_index import tagged
from fca_pandas.frames.schema import Counts
from fca_pandas.lattice.order import Order
from fca_pandas.runtime.limits import ResultTooLargeError, check_memory
from fca_pandas.runtime.parallel import check_batch, in_batches, per_set
from fca_pandas.search import _close_by_one as close_by_one
from fca_pandas.search._close_by_one import CLOSED, CUBES, FREE, FREQUENT, MAXIMAL
from fca_pandas.search.buffers import Found
from fca_pandas.search.closed_sets import Query, looking_ahead_pays_off
from fca_pandas.search.plan import Plan, pack_occurring

ItemsetKind: TypeAlias = Literal["frequent", "closed", "maximal", "generators"]

ADVICE = "Set a higher min_support or a max_len"
_DENSE = 0.1  # in sparser tables few sets share an extent, and unfolding only costs a copy


class Family:
    """Distinct sets in the terms of `dtype`, each with its count."""

    def __init__(self, sets: Sets, counts: Counts, dtype: SetDtype) -> None:
        self.sets, self.counts, self.dtype = sets, counts, dtype
        self.n, self.steps = sets.n, dtype.chain.steps

    def take(self, rows: Ints | Codes) -> Family:
        """Return the sets at some positions."""
        return Family(self.sets.take(rows), self.counts[rows], self.dtype)

    def where(self, keep: Flags) -> Family:
        """Return the sets for which `keep` is true."""
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def joined(self, other: Family) -> tuple[Family, Ints]:
        """Return these sets followed by the new ones of `other`, and where each of `other` went."""
        rows = self.find(other.sets)
        new = np.flatnonzero(rows < 0)
        rows[new] = self.n + np.arange(len(new))
        sets = Sets.concat([self.sets, other.sets.take(new)])
        return Family(sets, np.concatenate([self.counts, other.counts[new]]), self.dtype), rows

    def most_frequent_first(self) -> Family:
        """Return the sets by falling count. Those with equal counts keep their order."""
        falling = (self.counts[1:] <= self.counts[:-1]).all()
        return self if falling else self.take(np.argsort(-self.counts, kind="stable"))

    def up_to(self, max_len: int | None) -> Family:
        """Return the non-empty sets with at most `max_len` members."""
        lengths = self.sets.lengths
        return self.where((lengths > 0) & (lengths <= (max_len or np.inf)))

    @cached_property
    def levels(self) -> Levels:
        """A numbering of the members, and of each member one degree lower, as `below` needs."""
        sets = self.sets
        lower = sets.with_ranks(np.maximum(sets.ranks, 2) - 1)
        return Levels.of([sets, lower], len(self.dtype.universe), self.steps)

    @cached_property
    def order(self) -> Order:
        """The index that finds a set, its subsets and its supersets."""
        return Order(self.levels.reached(self.sets), self.levels.width)

    @property
    def sizes(self) -> Ints:
        """How many steps each set lies above the empty one."""
        return heights(self.sets)

    def find(self, sets: Sets) -> Ints:
        """Return the position of each of some sets in this family, or -1."""
        rows = self.order.table.find(self.levels.reached(sets))
        if self.steps > 1:  # a degree without a number has been taken for the next lower one
            rows[np.append(self.sizes, 0)[rows] != heights(sets)] = -1
        return rows

    def rules_at(self, found: Ints | Codes) -> Rules:
        """Return the rules whose itemsets, premises and conclusions are at three rows of places."""
        _, premises, conclusions = found
        return Rules(self.sets.take(premises), self.sets.take(conclusions), *self.counts[found])

    def describe(self, sets: Sets) -> str:
        """Return the first of some sets as text, for a message."""
        return format_cell(SetArray(sets, self.dtype)[0], self.dtype, width=80)

    # A *step* lowers one member of a set, which in a binary set removes it. The arrays below have
    # an entry for each step, in the order of `sets.codes`.

    @cached_property
    def below(self) -> Codes:
        """For each step, the position of the set that it leads to, or -1."""
        below, table = np.empty(len(self.sets.codes), np.int32), self.order.table
        members = self.levels.narrow(self.sets)
        in_batches(partial(link, members, table, below), self.n, "itemsets")
        return below

    def for_each_member(self, values: np.ndarray) -> np.ndarray:
        """Repeat the value of each set for each of its members."""
        return np.repeat(values, self.sets.lengths)

    def any_member(self, flags: Flags) -> Flags:
        """Tell for each set whether any of its members is flagged."""
        return np.diff(offsets_of(flags)[self.sets.offsets]) > 0

    @cached_property
    def gaps(self) -> Ints:
        """The steps that lead to a non-empty set which the family lacks."""
        return np.flatnonzero((self.below < 0) & self.for_each_member(self.sizes > 1))

    @cached_property
    def implied(self) -> Flags:
        """For each step, whether it leads to a set of the family with the same count."""
        return (self.below >= 0) & (self.counts[self.below] == self.for_each_member(self.counts))

    def pass_down(self, subsets: Sets) -> None:
        """Raise each count to the greatest among the supersets, given the rows just below each."""
        counts = self.counts.astype(np.float64)
        pass_down(subsets, np.argsort(-self.sizes, kind="stable"), counts)
        self.counts = counts.astype(self.counts.dtype)

    # Condensed forms, relative to the sets that are held

    def closed(self) -> Flags:
        """Tell which sets have no superset with the same count."""
        closed = self._all_but(self.below[self.implied])
        if len(self.gaps) == 0:
            return closed
        rows = np.flatnonzero(closed)
        # Steps do not reach all supersets, so compare the remaining sets of each count.
        counts, tags = np.unique(self.counts[rows], return_inverse=True)
        sets = tagged(self.order.sets.take(rows), tags, len(counts))
        closed[rows] = Order(sets, len(counts) + self.order.width).lowest()
        return closed

    def maximal(self) -> Flags:
        """Tell which sets have no superset."""
        maximal = self._all_but(self.below[self.below >= 0])
        if len(self.gaps):
            maximal[maximal] = self.order.part(np.flatnonzero(maximal)).lowest()
        return maximal

    def _all_but(self, rows: Codes) -> Flags:
        """Return a flag for each set, which is false at the given positions."""
        flags = np.ones(self.n, np.bool_)
        flags[rows] = False
        return flags

    def cut_short(self) -> Flags:
        """Tell which of the longest sets look closed although the family shows that they are not.

        What a set implies, its supersets imply too. So if a set one step down implies a member that
        this one lacks, a longer set has the same count, and a miner's length limit hid it.
        """
        lengths = self.sets.lengths
        longest = lengths.max(initial=0)
        # No other steps lead to the longest sets, or to the sets one step down from them.
        is_long = lengths >= longest - 1
        rows = np.repeat(np.flatnonzero(is_long), lengths[is_long])
        below = self.below[self.for_each_member(is_long)]
        rows, below = rows[below >= 0], below[below >= 0]
        implied = self.counts[below] == self.counts[rows]
        implications = np.bincount(below[implied], minlength=self.n)
        implies_more = np.zeros(self.n, np.bool_)
        implies_more[rows[implications[below] > implied]] = True
        return (lengths == longest) & (implications == 0) & implies_more


class Rules(NamedTuple):
    """Rules with the counts of both sides together, of the premise and of the conclusion."""

    premises: Sets
    conclusions: Sets
    counts: Counts
    premise_counts: Counts
    conclusion_counts: Counts

    @staticmethod
    def concat(parts: Sequence[Rules]) -> Rules:
        """Join some rules one after another."""
        premises, conclusions, *counts = zip(*parts, strict=True)
        return Rules(Sets.concat(premises), Sets.concat(conclusions), *map(np.concatenate, counts))

    @property
    def n(self) -> int:
        return self.premises.n

    @property
    def itemsets(self) -> Sets:
        """Both sides of each rule together."""
        return algebra.union(self.premises, self.conclusions)

    @property
    def all_counts(self) -> Counts:
        """The three kinds of counts as the rows of one array."""
        return np.array([self.counts, self.premise_counts, self.conclusion_counts])

    def take(self, rows: Ints) -> Rules:
        """Return the rules at some positions."""
        return Rules._make(field.take(rows) for field in self)

    def have_disjoint_sides(self) -> Flags:
        """Tell which rules have no attribute on both sides, to whatever degrees."""
        return algebra.intersection(self.premises, self.conclusions).lengths == 0


def itemsets(context: Context, min_count: int, kind: ItemsetKind, max_len: int | None) -> Family:
    """Mine the non-empty itemsets that occur at least `min_count` times, and at least once."""
    if kind == "frequent":
        return search(context, min_count, FREQUENT, max_len)
    if kind == "generators":
        return generators_among(context, search(context, min_count, FREE, max_len))
    keep = None if max_len is None else lambda sets, _: sets.lengths <= max_len
    if kind == "closed":
        planned = plan_itemsets(context, min_count, CLOSED, max_len)
        return gather(context, planned, keep).up_to(max_len)
    planned = plan_itemsets(context, min_count, MAXIMAL, max_len)
    if planned.query.kind == MAXIMAL:
        return gather(context, planned, keep)
    closed = gather(context, planned)
    maximal = closed.where(closed.maximal()).up_to(max_len)
    if max_len is None or closed.sets.lengths.max(initial=0) < max_len:
        return maximal
    # The search has been cut short, and a set that it left out may rule out a short one.
    return maximal.where(are_maximal(context, maximal, max(min_count, 1)))


def generators_among(context: Context, free: Family) -> Family:
    """Return those of some sets that have no subset with the same count, not even the empty one."""
    return free.where(are_premises(free, context.counts) & (free.counts < context.n))


def are_maximal(context: Context, closed: Family, min_count: int) -> Flags:
    """Tell which closed sets have no frequent superset, by counting within their extents."""
    from scipy.sparse import csr_array

    def matrix(sets: Sets, width: int) -> csr_array:
        ones = np.ones(len(sets.codes), np.int64)
        return csr_array((ones, sets.codes, sets.offsets), (sets.n, width))

    rows, weights = binary_rows(context)
    width, extents = len(context.attributes) * context.chain.steps, context.extents
    table, lengths = matrix(rows, width), rows.lengths
    if weights is not None:
        table.data *= np.repeat(weights, lengths)

    def frequent_levels(sets: Sets) -> Ints:
        holders = extents.directly(sets)
        cells = len(holders.codes) + np.minimum(weigh(holders, lengths), width).sum()
        check_batch(16 * int(cells), "The supersets of one itemset", ADVICE)
        return (matrix(holders, rows.n) @ table >= min_count).sum(axis=1)

    return per_set(frequent_levels, closed.sets, "itemsets") == closed.sizes


def plan_itemsets(context: Context, min_count: int, kind: int, max_len: int | None = None) -> Plan:
    """Plan a search of one `kind`. A closed or maximal set may come out longer than `max_len`.

    A closed set may be empty. Where maximal sets are better picked from all closed ones, the plan
    is for those.
    """
    min_count = max(min_count, 1)
    if kind == CLOSED:
        return Plan.of(context, min_count, max_len)
    table = pack_occurring(context, min_count)
    if kind == MAXIMAL and not looking_ahead_pays_off(table):
        return Plan.of(context, min_count, max_len)
    return Plan(table, Query(kind, max_len, decode=decoder(context), steps=context.chain.steps))


def search(context: Context, min_count: int, kind: int, max_len: int | None = None) -> Family:
    """Return all that `plan_itemsets` finds, most frequent first."""
    planned = plan_itemsets(context, min_count, kind, max_len)
    table = planned.table
    dense = len(table.rows.codes) >= _DENSE * table.rows.n * table.width
    if kind == FREQUENT and dense and max_len is None and not context.chain.graded:
        return _unfolded(gather(context, Plan(table, planned.query._replace(kind=CUBES))))
    return gather(context, planned)


def gather(
    context: Context,
    planned: Plan,
    keep: Callable[[Sets, Ints], Flags] | None = None,
    limit: float = math.inf,
) -> Family:
    """Run a plan, and return its sets, most frequent first.

    `keep` is given some of the sets and their counts at a time, and tells which are wanted. More
    than `limit` of those are refused, like too many for the memory.
    """

    def wanted_ones(chunk: Found) -> Found:
        if keep is None:
            return chunk
        (sets,) = chunk.families
        wanted = keep(sets, chunk.counts)
        return Found(chunk.key, (sets.select(wanted),), chunk.counts[wanted])

    collector = planned.collect("itemsets", ADVICE, keep=wanted_ones, limit=limit)
    if collector.rows > limit:
        raise ResultTooLargeError(f"There are more than {limit:,.0f} itemsets. {ADVICE}.")
    (sets,), counts = collector.most_frequent_first(1)
    return Family(sets, counts, context.intent_dtype)


def _unfolded(cubes: Family) -> Family:
    """Return all sets of some hypercubes: each with every choice of its optional members."""
    optional = np.zeros(cubes.n, np.int64)
    close_by_one.count_optional(cubes.sets, optional)
    sizes = 2.0 ** np.minimum(optional, 64)  # floats, which cannot overflow before the check
    members = sizes * (cubes.sets.lengths - optional / 2)  # an optional member is in half the sets
    n = sizes.sum()
    check_memory(24 * n + 4 * members.sum(), f"At least {n:,.0f} itemsets", ADVICE)
    repeats = sizes.astype(np.int64)
    rows, places = offsets_of(repeats), offsets_of(members.astype(np.int64))
    sets = Sets(np.empty(rows[-1] + 1, np.int64), np.empty(places[-1], np.int32))
    sets.offsets[0] = 0
    in_batches(partial(close_by_one.unfold, cubes.sets, rows, places, sets), cubes.n, "itemsets")
    return Family(sets, np.repeat(cubes.counts, repeats), cubes.dtype)


def are_premises(family: Family, count: Callable[[Sets], Counts]) -> Flags:
    """Tell which sets have no non-empty subset with the same count.

    `count` is asked about the subsets that the family lacks.
    """
    minimal, gaps = ~family.any_member(family.implied), family.gaps
    rows = np.searchsorted(family.sets.offsets, gaps, side="right") - 1
    gaps, rows = gaps[minimal[rows]], rows[minimal[rows]]
    if len(gaps):
        minimal[rows[count(lowered(family.sets, gaps)) == family.counts[rows]]] = False
    return minimal
