"""Kernels for the rules of simplification logic that use one rule to rewrite or drop another.

A *pivot* A => B rewrites a rule C => D by taking B out of it. `sweep` goes through the rules and
finds the pivots of each in a trie. `use_pivots` goes through the pivots in the order of a
`Schedule` instead. Premises are indexed by their top levels (see `core._algebra`).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fca_pandas.core._algebra import includes
from fca_pandas.core._bits import lowest_bit, sort, unsigned
from fca_pandas.core._jit import Codes, Flags, Ints, Ranks, inline, kernel
from fca_pandas.core._sets import Sets, put, rank_at
from fca_pandas.core._subset_index import Search, SetTrie, begin_search, next_subset

QUOTA = 100_000  # of rules looked at in one call, which then lasts some milliseconds


class Side(NamedTuple):
    """Sets that shrink in place: set `i` now ends at `stops[i]`."""

    sets: Sets
    stops: Ints

    @staticmethod
    def of(sets: Sets) -> Side:
        """Copy some sets, so that they can be changed."""
        return Side(
            Sets(sets.offsets, sets.codes.copy(), sets.ranks.copy()), sets.offsets[1:].copy()
        )

    def result(self) -> Sets:
        """Return the sets as they are now."""
        ends = np.repeat(self.stops, self.sets.lengths)
        return self.sets.where(np.arange(len(ends)) < ends)


class Draft(NamedTuple):
    """Rules under simplification or, if `right`, under right simplification.

    The *scope* of a rule is what a pivot's premise must lie in: C, or on the right C ∪ D.
    """

    premises: Side
    conclusions: Side
    right: bool
    steps: int  # the number of degrees above 0
    usable: Flags  # whether the two sides are disjoint, so that the rule may be a pivot
    scope: Ranks  # by attribute, of one rule at a time; else all zeros
    removed: Ranks  # the same for the conclusion of a pivot

    @staticmethod
    def of(premises: Sets, conclusions: Sets, attributes: int, steps: int, right: bool) -> Draft:
        scope, usable = np.zeros(attributes, np.uint16), np.empty(premises.n, np.bool_)
        draft = Draft(
            Side.of(premises), Side.of(conclusions), right, steps, usable, scope, scope.copy()
        )
        _find_usable(draft)
        return draft


@inline
def size_of(side: Side, i: int) -> int:
    return side.stops[unsigned(i)] - side.sets.offsets[unsigned(i)]


@inline
def _write_ranks(side: Side, i: int, ranks: Ranks) -> None:
    """Raise `ranks`, which has an entry for each attribute, to those of set `i`."""
    for position in range(side.sets.offsets[unsigned(i)], side.stops[unsigned(i)]):
        code = unsigned(side.sets.codes[unsigned(position)])
        ranks[code] = max(ranks[code], rank_at(side.sets, position))


@inline
def _clear_ranks(side: Side, i: int, ranks: Ranks) -> None:
    """Set the entries of `ranks` to 0 for the members of set `i`."""
    for position in range(side.sets.offsets[unsigned(i)], side.stops[unsigned(i)]):
        ranks[unsigned(side.sets.codes[unsigned(position)])] = 0


@inline
def open_scope(draft: Draft, rule: int) -> None:
    """Write the scope of a rule into `draft.scope`."""
    _write_ranks(draft.premises, rule, draft.scope)
    if draft.right:
        _write_ranks(draft.conclusions, rule, draft.scope)


@inline
def close_scope(draft: Draft, rule: int) -> None:
    """Undo `open_scope`. The rule must not have changed since."""
    _clear_ranks(draft.premises, rule, draft.scope)
    if draft.right:
        _clear_ranks(draft.conclusions, rule, draft.scope)


@inline
def in_scope(draft: Draft, pivot: int) -> bool:
    """Tell whether a pivot's premise lies in the scope that is open."""
    premises = draft.premises.sets
    for position in range(premises.offsets[unsigned(pivot)], draft.premises.stops[unsigned(pivot)]):
        if draft.scope[unsigned(premises.codes[unsigned(position)])] < rank_at(premises, position):
            return False
    return True


@inline
def _is_disjoint(draft: Draft, rule: int) -> bool:
    """Tell whether the two sides of a rule have no attribute in common."""
    conclusions, shared = draft.conclusions, 0
    _write_ranks(draft.premises, rule, draft.removed)
    for position in range(conclusions.sets.offsets[rule], conclusions.stops[rule]):
        shared |= draft.removed[unsigned(conclusions.sets.codes[unsigned(position)])]
    _clear_ranks(draft.premises, rule, draft.removed)
    return shared == 0


@kernel
def _find_usable(draft: Draft) -> None:
    for rule in range(len(draft.usable)):
        draft.usable[rule] = _is_disjoint(draft, rule)


@inline
def _subtract(side: Side, i: int, removed: Ranks) -> int:
    """Take the graded difference, and return how many members went."""
    kept, stop = side.sets.offsets[unsigned(i)], side.stops[unsigned(i)]
    for position in range(kept, stop):
        code, rank = side.sets.codes[unsigned(position)], rank_at(side.sets, position)
        put(side.sets, kept, code, rank)
        kept += rank > removed[unsigned(code)]
    side.stops[unsigned(i)] = kept
    return stop - kept


@inline
def rewrite(draft: Draft, pivot: int, rule: int) -> bool:
    """Take the pivot's conclusion out of a rule, and return whether that changed it."""
    _write_ranks(draft.conclusions, pivot, draft.removed)
    gone = _subtract(draft.conclusions, rule, draft.removed)
    if not draft.right:
        gone += _subtract(draft.premises, rule, draft.removed)
    _clear_ranks(draft.conclusions, pivot, draft.removed)
    if gone and not draft.usable[rule]:
        draft.usable[rule] = _is_disjoint(draft, rule)
    return gone > 0


@inline
def _applies(draft: Draft, pivot: int, rule: int) -> bool:
    """Tell whether a pivot applies to the rule whose scope is open, and may change it."""
    if pivot == rule or not draft.usable[unsigned(pivot)] or not in_scope(draft, pivot):
        return False
    conclusions = draft.conclusions
    start, stop = conclusions.sets.offsets[unsigned(pivot)], conclusions.stops[unsigned(pivot)]
    if not draft.right:
        return start < stop
    for position in range(start, stop):
        if draft.scope[unsigned(conclusions.sets.codes[unsigned(position)])]:
            return True
    return False


@inline
def _list_levels(draft: Draft, side: Side, rule: int, levels: Codes, filled: int) -> int:
    """Append the levels of one side's members, and take those out of the scope."""
    for position in range(side.sets.offsets[rule], side.stops[rule]):
        code = side.sets.codes[unsigned(position)]
        for rank in range(draft.scope[unsigned(code)]):
            levels[unsigned(filled)] = code * draft.steps + rank
            filled += 1
        draft.scope[unsigned(code)] = 0
    return filled


@inline
def _search_scope(draft: Draft, trie: SetTrie, search: Search, query: Sets, rule: int) -> None:
    """Begin a search for the premises within a rule's scope, which is and stays open."""
    filled = _list_levels(draft, draft.premises, rule, query.codes, 0)
    query.offsets[1] = _list_levels(draft, draft.conclusions, rule, query.codes, filled)
    begin_search(trie, search, query, 0)
    open_scope(draft, rule)


@inline
def _apply_pivots(draft: Draft, pivots: Codes, found: int, rule: int) -> bool:
    """Rewrite a rule by the first `found` of `pivots`, and return whether that changed it."""
    changed = False
    sort(pivots, 0, found)
    for k in range(found):
        if _applies(draft, pivots[k], rule):
            close_scope(draft, rule)
            changed |= rewrite(draft, pivots[k], rule)
            open_scope(draft, rule)
    return changed


@kernel
def sweep(
    draft: Draft, trie: SetTrie, search: Search, query: Sets, pivots: Codes, start: int
) -> int:
    """Rewrite rule after rule from `start` on, each by all its pivots. Returns where to go on.

    Pivots are fetched a few at a time and used in the order of their numbers. The search begins
    anew when a scope has shrunk: a rule that implies everything would else meet all the others.
    """
    work = 0
    for rule in range(start, len(draft.usable)):
        if work > QUOTA:
            return rule
        open_scope(draft, rule)
        changed, exhausted = True, False
        while not exhausted and size_of(draft.conclusions, rule):
            if changed:
                _search_scope(draft, trie, search, query, rule)
            found, wanted = 0, min(query.offsets[1] + 1, len(pivots))
            while found < wanted and not exhausted:
                pivots[found] = next_subset(trie, search)
                exhausted = pivots[found] < 0
                if not exhausted:
                    found += 1
            changed = _apply_pivots(draft, pivots, found, rule)
            work += found + size_of(draft.conclusions, rule)
        close_scope(draft, rule)
    return len(draft.usable)


@kernel
def find_dominating(
    trie: SetTrie,
    search: Search,
    premises: Sets,
    conclusions: Sets,
    precedence: Ints,
    start: int,
    found: Ints,
) -> None:
    """Find for each rule another with no more in its premise and no less in its conclusion.

    Only a rule with a lower `precedence` counts. `trie` and `conclusions` hold all rules, and
    `premises` those from `start` on. `found` is written only for the rules that have such another.
    """
    for k in range(len(premises.offsets) - 1):
        rule = start + k
        begin_search(trie, search, premises, k)
        other = next_subset(trie, search)
        while other >= 0:
            precedes = precedence[unsigned(other)] < precedence[rule]
            if precedes and includes(conclusions, other, conclusions, rule):
                found[rule] = other
                break
            other = next_subset(trie, search)


class Schedule(NamedTuple):
    """The order of pivots that gives the figures of "fcaR, Formal Concept Analysis with R".

    That paper is by Cordero, Enciso, López-Rodríguez and Mora, The R Journal (2022). A rule's
    *targets* are the rules in whose scope its premise lay when they were last rewritten. The rule
    with the most targets is the next pivot, the earliest on a tie, and each is one only once. The
    two matrices have a bit for each rule in each row.
    """

    pivots_of: Ints  # by rule: the candidates of which it is a target
    needing: Ints  # by level: the rules whose premise has it as a top level
    candidates: Ints  # one row: the usable rules that have not been a pivot
    fitting: Ints  # one row, to work in
    counts: Ints  # of each candidate's targets; negative once it has been a pivot
    targets: Codes  # those of the current pivot

    @staticmethod
    def allocate(rules: int, levels: int) -> Schedule:
        words = -(-rules // 64)
        return Schedule(
            pivots_of=np.zeros((rules, words), np.int64),
            needing=np.zeros((levels, words), np.int64),
            candidates=np.zeros(words, np.int64),
            fitting=np.zeros(words, np.int64),
            counts=np.zeros(rules, np.int64),
            targets=np.empty(rules, np.int32),
        )


@inline
def _toggle_premise(draft: Draft, schedule: Schedule, rule: int) -> None:
    """Enter a rule's premise in `schedule.needing`, or take it out if it is there."""
    premises = draft.premises.sets
    for position in range(premises.offsets[rule], draft.premises.stops[rule]):
        level = premises.codes[position] * draft.steps + rank_at(premises, position) - 1
        schedule.needing[level, rule >> 6] ^= 1 << (rule & 63)


@inline
def _register(draft: Draft, schedule: Schedule, rule: int) -> None:
    """Enter a rule's premise, and make the rule a candidate if it may still be a pivot."""
    _toggle_premise(draft, schedule, rule)
    if draft.usable[rule] and schedule.counts[rule] >= 0:
        schedule.candidates[rule >> 6] |= 1 << (rule & 63)


@inline
def _refresh(draft: Draft, schedule: Schedule, rule: int) -> None:
    """Find out anew whose target a rule is."""
    fitting = schedule.fitting
    for word in range(len(fitting)):
        fitting[word] = schedule.candidates[word]
    open_scope(draft, rule)
    for code in range(len(draft.scope)):
        for level in range(code * draft.steps + draft.scope[code], (code + 1) * draft.steps):
            for word in range(len(fitting)):
                fitting[word] &= ~schedule.needing[unsigned(level), word]
    close_scope(draft, rule)
    for word in range(len(fitting)):
        changed = (fitting[word] ^ schedule.pivots_of[rule, word]) & schedule.candidates[word]
        schedule.pivots_of[rule, word] = fitting[word]
        while changed:
            bit = lowest_bit(changed)
            fits_now = (fitting[word] >> bit) & 1
            schedule.counts[unsigned(64 * word + bit)] += 1 if fits_now else -1
            changed &= changed - 1


@kernel
def find_targets(draft: Draft, schedule: Schedule, start: int) -> int:
    """Fill in the schedule for the rules from `start` on, and return where to go on."""
    n = len(draft.usable)
    if start == 0:
        for rule in range(n):
            _register(draft, schedule, rule)
    stop = min(start + 1 + 16 * QUOTA // (schedule.needing.size + 1), n)
    for rule in range(start, stop):
        _refresh(draft, schedule, rule)
    return stop


@inline
def _next_pivot(draft: Draft, schedule: Schedule) -> int:
    """Return the candidate with the most targets besides itself, or -1 if none has any."""
    pivot, most = -1, 1
    for rule in range(len(schedule.counts)):
        if schedule.counts[rule] > most and size_of(draft.conclusions, rule):
            pivot, most = rule, schedule.counts[rule]
    return pivot


@kernel
def use_pivots(draft: Draft, schedule: Schedule, used: int) -> int:
    """Go on after `used` pivots. Returns their new number, or that of the rules at the end."""
    n, work = len(draft.usable), 0
    while work < 16 * QUOTA:
        pivot = _next_pivot(draft, schedule)
        if pivot < 0:
            return n
        word, bit = pivot >> 6, 1 << (pivot & 63)
        found = 0
        schedule.candidates[word] &= ~bit
        schedule.counts[pivot] = -1
        for rule in range(n):
            if (schedule.pivots_of[rule, word] & bit) and rule != pivot:
                _toggle_premise(draft, schedule, rule)
                rewrite(draft, pivot, rule)
                _register(draft, schedule, rule)
                schedule.targets[found] = rule
                found += 1
        for k in range(found):
            _refresh(draft, schedule, schedule.targets[k])
        used += 1
        work += 4 * n + found * schedule.needing.size
    return used
