"""Forward chaining: the closure of sets under a fixed list of rules.

Sets are given by their top levels (see `core._algebra`), so this serves binary and graded rules
alike. The premises form a trie. A node is *entered* once its whole path is in the current set, and
the rules that end there can fire. Each of its children then *waits* for its own level, in a linked
list that the level keeps. So rules that are far from firing are never looked at, whereas LinClosure
(Beeri and Bernstein 1979) counts down every rule that mentions a level.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import copy, lowest_bit, sort, unsigned
from fca_pandas.core._jit import Codes, Flags, Ints, Records, inline, kernel, record_dtype
from fca_pandas.core._sets import Sets
from fca_pandas.core._subset_index import ROOT, SetTrie

NO_TIERS: Ints = np.empty(0, np.int64)
_SCANS_PER_SORTED = 16  # what it costs to sort one level, in flags scanned

_STATE = record_dtype(
    "size",  # the current set is `trail[:size]`
    "head",  # the nodes `queue[head:tail]` are yet to be entered
    "tail",
    "next",  # the rules `trie.ends.codes[next:stop]` end at the last node entered, and are unread
    "stop",
    "base",  # a waiting node is stored as `base + node`, so raising `base` forgets them all at once
)


class Program(NamedTuple):
    """Rules, arranged for chaining."""

    trie: SetTrie  # of the premises, rarest level first
    conclusions: Sets
    starts: Codes  # for each level, the child of the root that it leads to, or -1
    lowest: Flags  # whether a level is its attribute's lowest

    @staticmethod
    def of(premises: Sets, conclusions: Sets, lowest: Flags, once: bool) -> Program:
        """Index some rules. A program that runs only `once` is not worth tuning."""
        width = len(lowest)
        trie = SetTrie.of(premises, width) if once else _rarest_first(premises, width)
        starts = np.full(width, -1, np.int32)
        starts[trie.codes[1 : trie.children[1]]] = np.arange(1, trie.children[1])
        return Program(trie, conclusions, starts, lowest)

    def new_run(self) -> Run:
        """Allocate the working space for one thread."""
        width, nodes = self.trie.width, len(self.trie.codes)
        return Run(
            state=np.zeros(1, _STATE),
            inside=np.zeros(width, np.bool_),
            trail=np.empty(width, np.int32),
            queue=np.empty(nodes + 1, np.int32),
            latest=np.zeros(width, np.int64),
            earlier=np.empty(nodes, np.int64),
        )


def _rarest_first(premises: Sets, width: int) -> SetTrie:
    """Index premises with their rarest level first, so that few paths are ever entered."""
    levels = premises.frequencies(width).argsort(kind="stable").astype(np.int32)
    places = np.empty(width, np.int32)
    places[levels] = np.arange(width)
    trie = SetTrie.of(Sets(premises.offsets, places[premises.codes]).tidy(), width)
    trie.codes[1:] = levels[trie.codes[1:]]
    return trie


class Run(NamedTuple):
    """The closure that one thread is computing."""

    state: Records  # one record of `_STATE`
    inside: Flags  # for each level, whether the current set has it
    trail: Codes  # the levels of the current set, in the order in which they came
    queue: Codes  # the nodes whose whole path is in the current set
    latest: Ints  # for each level, the last node that waits for it
    earlier: Ints  # for each waiting node, the one before it


@inline
def _add(program: Program, run: Run, level: int) -> None:
    """Put a level and those below it into the current set, and queue the nodes that wait."""
    state = run.state[0]
    while not run.inside[unsigned(level)]:
        run.inside[unsigned(level)] = True
        run.trail[unsigned(state.size)] = level
        state.size += 1
        tail, start = state.tail, program.starts[unsigned(level)]
        # Writing first and counting only if there is such a node spares a branch.
        run.queue[unsigned(tail)] = start
        tail += start >= 0
        node = run.latest[unsigned(level)] - state.base
        while node >= 0:
            run.queue[unsigned(tail)] = node
            tail += 1
            node = run.earlier[unsigned(node)] - state.base
        state.tail = tail
        if not program.lowest[unsigned(level)]:
            level -= 1


@inline
def _add_all(program: Program, run: Run, sets: Sets, i: int) -> None:
    for position in range(sets.offsets[unsigned(i)], sets.offsets[unsigned(i + 1)]):
        _add(program, run, sets.codes[unsigned(position)])


@inline
def begin(program: Program, run: Run, sets: Sets, i: int) -> None:
    """Make set `i` the current set."""
    state = run.state[0]
    for k in range(state.size):
        run.inside[unsigned(run.trail[k])] = False
    state.size, state.head, state.tail = 0, 0, 0
    state.next, state.stop = 0, program.trie.ends.offsets[ROOT + 1]
    state.base += len(program.trie.codes)
    _add_all(program, run, sets, i)


@inline
def _enter(trie: SetTrie, run: Run, node: int) -> None:
    """Queue those children of a node whose level is there, and let the others wait."""
    state = run.state[0]
    tail, base = state.tail, state.base
    for child in range(trie.children[unsigned(node)], trie.children[unsigned(node + 1)]):
        level = unsigned(trie.codes[unsigned(child)])
        run.queue[unsigned(tail)] = child
        tail += run.inside[level]
        # Waiting for a level that is there already does no harm, and spares a branch.
        run.earlier[unsigned(child)] = run.latest[level]
        run.latest[level] = base + child
    state.tail = tail
    state.next = trie.ends.offsets[unsigned(node)]
    state.stop = trie.ends.offsets[unsigned(node + 1)]


@inline
def next_rule(program: Program, run: Run) -> int:
    """Return another rule whose premise is in the current set, or -1. Each comes once."""
    state = run.state[0]
    while state.next == state.stop:
        if state.head == state.tail:
            return -1
        state.head += 1
        _enter(program.trie, run, run.queue[unsigned(state.head - 1)])
    state.next += 1
    return program.trie.ends.codes[unsigned(state.next - 1)]


@inline
def fire(program: Program, run: Run, rule: int) -> None:
    """Add a rule's conclusion to the current set."""
    _add_all(program, run, program.conclusions, rule)


@inline
def _fire_next(program: Program, run: Run, tiers: Ints, limit: int) -> bool:
    """Fire one more rule, if there is one; with `tiers`, only one whose tier is below `limit`."""
    while True:
        rule = next_rule(program, run)
        if rule < 0:
            return False
        if len(tiers) == 0 or tiers[unsigned(rule)] < limit:
            fire(program, run, rule)
            return True


@inline
def _write_set(run: Run, codes: Codes, to: int) -> None:
    """Write the current set in rising order, by sorting or by scanning, whichever is quicker."""
    size, width = run.state[0].size, len(run.inside)
    if size * _SCANS_PER_SORTED < width:
        copy(run.trail, 0, codes, to, size)
        sort(codes, to, to + size)
    else:
        for level in range(width):
            codes[unsigned(to)] = level
            to += run.inside[level]


@kernel
def close(program: Program, run: Run, sets: Sets, tiers: Ints, limits: Ints, out: Sets) -> int:
    """Write all levels of the closures while `out` has room, and return how many sets are done.

    With `tiers`, set `i` is closed under only those rules whose tier is below `limits[i]`.
    """
    width = len(run.inside)
    for i in range(len(sets.offsets) - 1):
        if out.offsets[i] + width >= len(out.codes):
            return i
        begin(program, run, sets, i)
        limit = limits[i] if len(tiers) else 0
        while run.state[0].size < width and _fire_next(program, run, tiers, limit):
            pass
        _write_set(run, out.codes, out.offsets[i])
        out.offsets[i + 1] = out.offsets[i] + run.state[0].size
    return len(sets.offsets) - 1


@kernel
def reach(program: Program, run: Run, sets: Sets, goals: Sets, tiers: Ints, reached: Flags) -> None:
    """Write whether each set's closure includes its goal. With `tiers`, only tier 0 fires."""
    for i in range(len(reached)):
        begin(program, run, sets, i)
        position, stop = goals.offsets[i], goals.offsets[i + 1]
        while position < stop:
            if run.inside[unsigned(goals.codes[unsigned(position)])]:
                position += 1
            elif not _fire_next(program, run, tiers, 1):
                break
        reached[i] = position == stop


# Chaining that keeps track of why each level follows. The rules must be numbered best first.

GIVEN = -1  # in place of a rule, for a level that the set had from the start


@inline
def _begin_marked(program: Program, run: Run, sets: Sets, i: int, marks: Codes) -> None:
    """Make set `i` the current set, and mark its levels as `GIVEN`."""
    begin(program, run, sets, i)
    for k in range(run.state[0].size):
        marks[unsigned(run.trail[k])] = GIVEN


@inline
def _fire_marked(program: Program, run: Run, rule: int, marks: Codes, mark: int) -> None:
    """Fire a rule, and give `mark` to each level that it adds."""
    before = run.state[0].size
    fire(program, run, rule)
    for k in range(before, run.state[0].size):
        marks[unsigned(run.trail[unsigned(k)])] = mark


@inline
def _take_best(postponed: Ints, least: int) -> int:
    """Remove and return the lowest set bit, given that there is one and none is below `least`."""
    word = least >> 6
    while postponed[unsigned(word)] == 0:
        word += 1
    bits = postponed[unsigned(word)]
    postponed[unsigned(word)] = bits & (bits - 1)
    return 64 * word + lowest_bit(bits)


@kernel
def find_weakest(
    program: Program,
    run: Run,
    sets: Sets,
    wanted: Sets,
    postponed: Ints,
    marks: Codes,
    weakest: Codes,
) -> None:
    """Find for each wanted level of each set's closure the worst rule that its best proof needs.

    A rule that is worse than all fired so far is postponed until nothing else can fire. `postponed`
    has a bit for each rule, and is all zeros before and after.
    """
    for i in range(len(sets.offsets) - 1):
        _begin_marked(program, run, sets, i, marks)
        worst, waiting = 0, 0
        while True:
            rule = next_rule(program, run)
            if rule > worst:
                postponed[unsigned(rule >> 6)] |= 1 << (rule & 63)
                waiting += 1
                continue
            if rule < 0:
                if waiting == 0:
                    break
                rule = worst = _take_best(postponed, worst)
                waiting -= 1
            _fire_marked(program, run, rule, marks, worst)
        for position in range(wanted.offsets[i], wanted.offsets[i + 1]):
            weakest[position] = marks[wanted.codes[position]]


@kernel
def find_causes(program: Program, run: Run, case: Sets, fired: Codes, causes: Codes) -> int:
    """Close one set in rounds, so that each level gets the rule of a shallowest proof.

    `fired` gets the rules in the order in which they fire. Returns their number.
    """
    _begin_marked(program, run, case, 0, causes)
    start = stop = 0
    while True:
        rule = next_rule(program, run)
        if rule >= 0:
            fired[stop] = rule
            stop += 1
        elif start == stop:
            return stop
        else:
            sort(fired, start, stop)
            for k in range(start, stop):
                _fire_marked(program, run, fired[k], causes, fired[k])
            start = stop
