"""Association rules: all of them, and the bases from which they follow.

The min-max rules lead from a minimal generator to a closed set (Bastide, Pasquier, Taouil, Stumme
and Lakhal, "Mining minimal non-redundant association rules using frequent closed itemsets",
Computational Logic, 2000). The Luxenburger rules lead from a closed set to one that covers it
(Luxenburger, "Implications partielles dans un contexte", Mathématiques, Informatique et Sciences
Humaines 113, 1991).
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.association import _splits as splits
from fca_pandas.association.constraints import Constraints
from fca_pandas.association.itemsets import ADVICE, Family, Rules
from fca_pandas.association.sources import AllSubsets, DataSource, RequiringSource, Source
from fca_pandas.context.context import FLOAT_NOISE
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Codes, Flags, Ints, plain
from fca_pandas.core._sets import Sets
from fca_pandas.frames.schema import MEASURES, basic_measures, rule_frame
from fca_pandas.runtime.limits import Budget, ResultTooLargeError, check_memory
from fca_pandas.runtime.parallel import check_batch, in_batches

RuleKind: TypeAlias = Literal["minmax", "luxenburger", "all"]

_ADVICE = "Set a higher min_support or min_confidence, a max_len or a conclusion"
_BYTES_PER_RULE = 8 * (2 + len(MEASURES))
_BYTES_PER_MEMBER = 32  # of an itemset, while it is compared with its subsets
_MANY_CONCLUSIONS = 4
_CROSSES_PER_ITEMSET = 25  # so many are read in the time that it takes to list and split one

# A function that tells which rules are wanted, given the columns that a kernel of `_splits` made.
_Filter: TypeAlias = Callable[[Codes], Flags]


def mine_rules(source: Source, kind: RuleKind, constraints: Constraints) -> pd.DataFrame:
    """Return the frame of the rules that meet the constraints, most frequent first.

    Of the kind "minmax", it has those that no other rule *which meets them* subsumes with the same
    support and confidence. So no rule is lost inside a larger one that the constraints bar.
    """
    min_confidence = constraints.min_confidence
    if not source.counted:
        constraints = dataclasses.replace(
            constraints, min_confidence=min_confidence * (1 - FLOAT_NOISE)
        )
    found = _find(source, kind, constraints)
    measures = basic_measures(found.counts, found.premise_counts, found.conclusion_counts, source.n)
    if not source.counted:  # a quotient of shares may fall just short of the threshold that it met
        measures["confidence"] = np.maximum(measures["confidence"], min_confidence)
    left, right = SetArray(found.premises, source.dtype), SetArray(found.conclusions, source.dtype)
    return rule_frame(left, right, **source.known_measures(measures))


def _find(source: Source, kind: RuleKind, constraints: Constraints) -> Rules:
    """Choose the search that suits the kind of rules and the constraints."""
    if kind == "luxenburger":
        return _luxenburger(source, constraints.min_confidence)
    minimal = kind == "minmax"
    if minimal and constraints.conclusions is None and constraints.max_conclusion == 1:
        constraints = _with_each_attribute_as_conclusion(source, constraints)
    if constraints.conclusions is not None:
        return _concluding(source, constraints.conclusions, constraints, minimal)

    # Min-max rules come quickest from closed sets and generators. But those lack the parts that a
    # length limit or a background leaves of a rule, which only all frequent sets have.
    cuts_closed_sets = constraints.max_conclusion is not None or constraints.background is not None
    if isinstance(source, DataSource) and cuts_closed_sets:
        family = _admitted(source, constraints, minimal)
    elif isinstance(source, DataSource) and constraints.premise is not None:
        admitted = _admitted_if_cheaper(source, constraints, minimal)
        if admitted is None:
            return _minmax(RequiringSource(source, constraints.premise), constraints)
        family = admitted
    elif minimal and constraints.max_len is None:
        return _minmax(source, constraints)
    else:
        family = source.frequent(constraints.max_len)

    # Within the family, the longest conclusions still end at its own closed sets, unless they have
    # a limit of their own. Then, as for all rules, each itemset is split in every way.
    if minimal and constraints.max_conclusion is None:
        return _minmax(AllSubsets(family, source.n, constraints.premise), constraints)
    return family.rules_at(split(family, constraints, source.n, minimal))


def _with_each_attribute_as_conclusion(source: Source, constraints: Constraints) -> Constraints:
    """List the conclusions of one member, so that a dense table can be searched for each in turn.

    Degrees are left as they are, since of their rules only that with the highest degree is wanted.
    """
    if not isinstance(source, DataSource) or source.dtype.chain.graded:
        return constraints
    singles = source.frequent(max_len=1).sets
    return dataclasses.replace(constraints, conclusions=singles) if singles.n else constraints


def _admitted(
    source: DataSource, constraints: Constraints, minimal: bool, limit: float = np.inf
) -> Family:
    """Return all frequent sets that the rules can have, if there is room to work on them."""
    family = source.admitted(constraints.max_len, limit)
    if minimal:
        what = f"Finding the non-redundant rules of {family.n:,} itemsets"
        check_memory(_BYTES_PER_MEMBER * len(family.sets.codes), what, ADVICE)
    return family


def _admitted_if_cheaper(
    source: DataSource, constraints: Constraints, minimal: bool
) -> Family | None:
    """Return all frequent sets that the rules can have, or None if separate searches cost less.

    One search for all spares reading the table for each conclusion or required attribute. But a
    dense table has far more frequent sets than generators. So that search is given up once it has
    cost as much as the separate ones will, unless those cannot do what is asked.
    """
    n_searches = 0 if constraints.conclusions is None else constraints.conclusions.n
    if constraints.premise is not None:
        if not minimal or constraints.max_len is not None or source.dtype.chain.graded:
            return _admitted(source, constraints, minimal)
        n_searches += int(constraints.premise.sum())
    elif n_searches < _MANY_CONCLUSIONS:
        return None
    limit = n_searches * len(source.context.columns.codes) / _CROSSES_PER_ITEMSET
    try:
        return _admitted(source, constraints, minimal, limit)
    except ResultTooLargeError:
        return None


def split(frequent: Family, constraints: Constraints, n: int, minimal: bool = False) -> Ints:
    """Split each of the itemsets of a table of `n` rows in every way that meets the constraints.

    The result has three rows: the positions of each rule's itemset, premise and conclusion. If
    `minimal`, it lacks the rules that another of them subsumes with the same counts.
    """
    filters = [_nonredundant(frequent, constraints)] if minimal else []
    if constraints.select_rules:
        filters.append(lambda found: constraints.admit_sides(frequent.rules_at(found), n))
    longest = constraints.max_conclusion
    if longest is None and constraints.conclusions is not None:
        longest = int(constraints.conclusions.lengths.max())
    family = splits.Itemsets(frequent.sets, plain(frequent.counts, np.float64), frequent.below)
    work = partial(splits.split_all, family, constraints.min_confidence, longest, _check_found)
    return _in_batches_of_itemsets(work, frequent.n, frequent.sets.lengths, filters)


def _nonredundant(family: Family, constraints: Constraints) -> _Filter:
    """Return the test of whether a premise is minimal, and a conclusion as large as it may be."""
    is_premise = AllSubsets(family, np.nan, constraints.premise).are_premises()
    if constraints.conclusions is not None:
        return lambda found: is_premise[found[1]]
    # For each set, the attributes that can be added or raised without a change in its count.
    steps = family.implied
    free_steps = Sets.from_pairs(family.below[steps], family.sets.codes[steps], family.n)
    sides = family.sets.without_ranks()

    def test(found: Codes) -> Flags:
        growth, conclusions = free_steps.take(found[0]), sides.take(found[2])
        has_room = conclusions.lengths < (constraints.max_conclusion or np.inf)
        can_rise = algebra.intersection(growth, conclusions).lengths > 0
        return is_premise[found[1]] & ~(can_rise | (has_room & (growth.lengths > 0)))

    return test


def _minmax(source: Source, constraints: Constraints) -> Rules:
    """Pair each closed set with each minimal generator within it that is confident."""
    both, n_premises, rows = source.premises_and_closed()
    covers, counts = both.order.upper, plain(both.counts, np.float64)
    min_confidence = constraints.min_confidence

    def pair_up(start: int, stop: int) -> Codes:
        part = rows[start:stop]
        return splits.pair_up(covers, counts, n_premises, part, min_confidence, _check_found)

    def paired(found: Ints | Codes) -> Rules:
        return _between(source, both.take(found[1]), both.take(found[0]))

    def are_admitted(found: Codes) -> Flags:
        return constraints.admit_sides(paired(found), source.n)

    # A rule has at least the lift of each that it subsumes, so none is lost to a `min_lift`.
    filters = [] if constraints.min_lift is None else [are_admitted]
    return paired(_in_batches_of_itemsets(pair_up, len(rows), both.sets.lengths, filters))


def _luxenburger(source: Source, min_confidence: float) -> Rules:
    """Return a rule for each confident edge between two frequent closed sets."""
    closed = source.closed()
    if closed.n and closed.counts[0] < source.n:  # then the empty set is closed too
        closed, _ = Family(Sets.empty(1), np.array([source.n]), closed.dtype).joined(closed)
    covers = closed.order.upper
    lower, upper = covers.owners, covers.codes
    confident = closed.counts[lower] / closed.counts[upper] >= min_confidence
    lower, upper = lower[confident], upper[confident]
    _RuleBudget().add(len(lower), closed.sets.lengths[lower].sum())
    return _between(source, closed.take(upper), closed.take(lower))


def _concluding(
    source: Source, conclusions: Sets, constraints: Constraints, minimal: bool
) -> Rules:
    """Return the rules with the given conclusions. If `minimal`, premises are generators.

    Unless one search for all is cheaper, premises are sought for one conclusion after another.
    """
    if isinstance(source, DataSource):
        family = _admitted_if_cheaper(source, constraints, minimal)
        if family is not None:
            return family.rules_at(split(family, constraints, source.n, minimal))
        if constraints.premise is not None:
            concluded = conclusions.frequencies(len(constraints.premise)) > 0
            source = RequiringSource(source, constraints.premise, concluded)
    conclusion_counts, budget, parts = source.count(conclusions), _RuleBudget(), []
    candidates = source.premises_for(conclusions, minimal, constraints.max_len)
    for i, (family, joint) in enumerate(candidates):
        rows = np.flatnonzero((joint > 0) & (joint / family.counts >= constraints.min_confidence))
        premises, same = family.take(rows), np.full(len(rows), i)
        sides = premises.sets, conclusions.take(same)
        found = Rules(*sides, joint[rows], premises.counts, conclusion_counts[same])
        keep = constraints.admit_sides(found, source.n) & constraints.admit_itemsets(found.itemsets)
        parts.append(found.take(np.flatnonzero(keep)))
        budget.add(parts[-1].n, len(parts[-1].premises.codes) + len(parts[-1].conclusions.codes))
    found = Rules.concat(parts)
    return found.take(np.argsort(-found.counts, kind="stable"))


def _between(source: Source, premises: Family, itemsets: Family) -> Rules:
    """Return the rule from each premise to the rest of the itemset at the same position."""
    conclusions = algebra.difference(itemsets.sets, premises.sets)
    conclusion_counts = set_keys.once_each(source.count, conclusions)
    return Rules(premises.sets, conclusions, itemsets.counts, premises.counts, conclusion_counts)


def _in_batches_of_itemsets(
    work: Callable[[int, int], Codes], n_itemsets: int, lengths: Ints, filters: Sequence[_Filter]
) -> Ints:
    """Run a kernel of `_splits` on all itemsets, and join its rules within the memory limit.

    The first row of what `work` returns has the position of each rule's itemset in `lengths`. Only
    the rules that pass all filters are kept, and count towards the limit.
    """
    budget = _RuleBudget()

    def checked(start: int, stop: int) -> Codes:
        found = work(start, stop)
        for are_wanted in filters:
            _check_found(_BYTES_PER_RULE * found.shape[1] + 4 * lengths[found[0]].sum())
            found = found[:, are_wanted(found)]
        budget.add(found.shape[1], lengths[found[0]].sum())
        return found

    return np.concatenate(in_batches(checked, n_itemsets, "itemsets"), axis=1, dtype=np.int64)


def _check_found(nbytes: int) -> None:
    check_batch(nbytes, "The rules of one itemset", _ADVICE)


class _RuleBudget(Budget):
    """The running size of a rule frame."""

    def __init__(self) -> None:
        super().__init__("rules alone", _ADVICE)

    def add(self, n_rules: int, members: int) -> None:
        """Count some more rules, which have so many members together."""
        self.spend(_BYTES_PER_RULE * n_rules + 4 * members, n_rules)
