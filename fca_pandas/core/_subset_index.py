"""Which sets of a crisp family are subsets of a given set, answered by a set-trie [1].

Each set is the path that spells its members in rising order. A search enters only nodes whose
path lies within the given set. `SetTrie.subsets` lists them all, and in a kernel one writes:

    begin_search(trie, search, queries, i)
    subset = next_subset(trie, search)  # again and again, until it is -1 or you have seen enough

`maximal_subsets` is a search of its own, which passes over the subsets that are not maximal.

[1] I. Savnik, "Index data structure for fast subset and superset queries", Availability,
    Reliability, and Security in Information Systems (CD-ARES), 134-148, 2013.
[2] K. Gouda and M. J. Zaki, "GenMax: An efficient algorithm for mining maximal frequent itemsets",
    Data Mining and Knowledge Discovery 11(3), 223-242, 2005.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import copy, locate, sort, unsigned, words_for
from fca_pandas.core._jit import Codes, Flags, Ints, Records, inline, kernel, record_dtype
from fca_pandas.core._sets import Sets, length_of

ROOT = 0
_SCANS_PER_LOOKUP = 16  # what one binary search costs, in children scanned
_SCANS_PER_MEMBER = 4  # as _SCANS_PER_LOOKUP, for a walk that stops at the first hit

_SEARCH = record_dtype(
    "members",  # the size of the given set
    "stack",  # the height of the stack of nodes
    "next",  # `trie.ends.codes[next:stop]` are the subsets found that have not been returned yet
    "stop",  # these all end at the node that was entered last
)
_VISIT = record_dtype(
    "node",  # the node of the trie at this depth
    "child",  # its first child that has not been tried
    "place",  # the place, in the given set, of the last member that was taken or skipped
)


class SetTrie(NamedTuple):
    """Nodes are numbered breadth first, so that siblings lie together, in order of their codes."""

    codes: Codes  # the member that leads to each node
    children: Codes  # those of `node` are `children[node]` to `children[node + 1]`
    ends: Sets  # for each node, the numbers of the sets whose path ends there
    width: int  # all codes are below this

    @staticmethod
    def of(sets: Sets, width: int) -> SetTrie:
        """Index a family whose codes are below `width`, in linear time and memory."""
        most = len(sets.codes) + 2
        ends = Sets(np.empty(most, np.int64), np.empty(sets.n, np.int32))
        trie = SetTrie(np.empty(most, np.int32), np.empty(most, np.int32), ends, width)
        order, spans = np.arange(sets.n, dtype=np.int32), np.empty((most, 3), np.int32)
        n = _build(sets, order, order.copy(), spans, np.zeros(width, np.int64), trie)
        ends = ends._replace(offsets=ends.offsets[: n + 1].copy())
        return SetTrie(trie.codes[:n].copy(), trie.children[: n + 1].copy(), ends, width)

    def new_search(self) -> Search:
        """Return working space for one thread."""
        return Search(
            np.zeros(1, _SEARCH),
            np.empty(self.width, np.int32),
            np.zeros(self.width, np.bool_),
            np.empty(len(self.codes), np.int32),
        )

    def count_subsets(self, queries: Sets, at_most: int | None = None) -> Ints:
        """Count the sets of the family that each query includes, stopping at `at_most`."""
        counts = np.full(queries.n, len(self.ends.codes) if at_most is None else at_most, np.int64)
        _list_subsets(self, self.new_search(), queries, counts, Sets.empty())
        return counts

    def subsets(self, queries: Sets) -> Sets:
        """Return, for each query, the numbers of the sets that it includes."""
        counts = self.count_subsets(queries)
        found = Sets.allocate(counts)
        _list_subsets(self, self.new_search(), queries, counts, found)
        return found.tidy()


class Search(NamedTuple):
    """Where a search for the subsets of one given set stands."""

    state: Records  # one _SEARCH
    members: Codes  # of the given set
    inside: Flags  # the same as flags
    stack: Codes  # nodes within the given set that have not been entered yet


def tagged(sets: Sets, tags: Ints, n_tags: int) -> Sets:
    """Give each crisp set its tag as a first member, so that it includes only sets of that tag."""
    codes = np.insert(sets.codes + np.int32(n_tags), sets.offsets[:-1], tags)
    return Sets(sets.offsets + np.arange(sets.n + 1), codes)


@inline
def begin_search(trie: SetTrie, search: Search, queries: Sets, i: int) -> None:
    """Start on the subsets of set `i` of `queries`, whose codes are below the trie's width."""
    state = search.state[0]
    for k in range(state.members):
        search.inside[unsigned(search.members[k])] = False
    state.members = length_of(queries, i)
    state.next = state.stop = 0
    copy(queries.codes, queries.offsets[i], search.members, 0, state.members)
    for k in range(state.members):
        search.inside[unsigned(search.members[k])] = True
    search.stack[0] = ROOT
    state.stack = 1


@inline
def next_subset(trie: SetTrie, search: Search) -> int:
    """Return the number of another subset, or -1. Equal sets come together, in rising order."""
    state = search.state[0]
    while state.next == state.stop:
        if state.stack == 0:
            return -1
        state.stack -= 1
        node = search.stack[unsigned(state.stack)]
        _push_children(trie, search, node)
        state.next = trie.ends.offsets[unsigned(node)]
        state.stop = trie.ends.offsets[unsigned(node + 1)]
    state.next += 1
    return trie.ends.codes[unsigned(state.next - 1)]


@inline
def _push_children(trie: SetTrie, search: Search, node: int) -> None:
    """Push the children whose codes are in the given set, going through whichever are fewer."""
    state = search.state[0]
    first, stop = trie.children[unsigned(node)], trie.children[unsigned(node + 1)]
    top = state.stack
    if stop - first <= _SCANS_PER_LOOKUP * state.members:
        for child in range(first, stop):
            search.stack[unsigned(top)] = child
            top += search.inside[unsigned(trie.codes[unsigned(child)])]
    else:
        for k in range(state.members):
            child = locate(trie.codes, first, stop, search.members[k])
            search.stack[unsigned(top)] = child
            top += child >= 0
    state.stack = top


@kernel
def _list_subsets(trie: SetTrie, search: Search, queries: Sets, counts: Ints, found: Sets) -> None:
    """Lower each count to the number of subsets, and write them too if `found` has room."""
    for i in range(len(counts)):
        begin_search(trie, search, queries, i)
        count = 0
        while count < counts[i]:
            subset = next_subset(trie, search)
            if subset < 0:
                break
            if len(found.codes):
                found.codes[found.offsets[i] + count] = subset
            count += 1
        counts[i] = count


@kernel
def _build(sets: Sets, order: Codes, spare: Codes, spans: Codes, tally: Ints, trie: SetTrie) -> int:
    """Make the nodes, as the buckets of a radix sort from the first member on, and count them.

    `spans[node]` is its depth and the range of `order` that holds the sets passing through it.
    """
    spans[ROOT, 0], spans[ROOT, 1], spans[ROOT, 2] = 0, 0, len(order)
    trie.codes[ROOT] = -1
    node, n, ended = 0, 1, 0
    while node < n:
        depth, start, stop = spans[node, 0], spans[node, 1], spans[node, 2]
        trie.children[node], trie.ends.offsets[node] = n, ended
        first, going_on = n, 0
        for k in range(start, stop):
            i = order[k]
            if length_of(sets, i) == depth:
                trie.ends.codes[ended] = i
                ended += 1
                continue
            code = sets.codes[sets.offsets[i] + depth]
            if tally[code] == 0:
                trie.codes[n] = code
                n += 1
            tally[code] += 1
            spare[going_on] = i
            going_on += 1
        sort(trie.codes, first, n)
        cursor = start
        for child in range(first, n):
            code = trie.codes[child]
            spans[child, 0], spans[child, 1] = depth + 1, cursor
            size = tally[code]
            tally[code] = cursor  # from now on: where the next set of this child goes
            cursor += size
            spans[child, 2] = cursor
        for k in range(going_on):
            code = sets.codes[sets.offsets[spare[k]] + depth]
            order[tally[code]] = spare[k]
            tally[code] += 1
        for child in range(first, n):
            tally[trie.codes[child]] = 0
        node += 1
    trie.children[n], trie.ends.offsets[n] = n, ended
    return n


# The search for maximal subsets


class _Walk(NamedTuple):
    """Working space. The three matrices have one bit for each set found, 64 to a row."""

    places: Codes  # of each code in the given set, counted from 1; 0 if it is not a member
    path: Records  # a _VISIT for each depth
    above: Ints  # by depth: the found sets that include the path so far
    holding: Ints  # by place: those that hold this member
    ending: Ints  # by place: those that hold this member and all later ones


def maximal_subsets(trie: SetTrie, queries: Sets, check: Callable[[int], None]) -> Sets:
    """Return, for each query, the numbers of the maximal sets strictly inside it, in any order.

    The walk through the trie takes each member of the query before it skips it, and reports a node
    after its children, so a superset always comes before its subsets. A set is therefore maximal if
    none found so far includes it, and a branch is dropped once a found set includes all that it
    could reach. That is the look-ahead of GenMax [2].

    `check` is told how many bytes the result is about to grow to, and may raise.
    """
    depths = int(queries.lengths.max(initial=0)) + 2
    places, path = np.zeros(trie.width, np.int32), np.zeros(depths, _VISIT)
    found = Sets(np.zeros(queries.n + 1, np.int64), np.empty(8 * queries.n + 64, np.int32))
    done, words = 0, 1
    while True:
        above, holding, ending = np.empty((3, words, depths), np.int64)
        walk = _Walk(places, path, above, holding, ending)
        done = _search_all(trie, queries, done, walk, found)
        if done == queries.n:
            return found.slice(0, done)
        if len(found.codes) - found.offsets[done] < 64 * words:  # the result ran out of room
            check(2 * found.codes.nbytes)
            found = found._replace(codes=np.resize(found.codes, 2 * len(found.codes) + 64 * words))
        else:  # the bit matrices did
            words *= 4


@inline
def _next_child(
    trie: SetTrie, members: Codes, start: int, size: int, walk: _Walk, depth: int
) -> int:
    """Move on to the next child whose code is a member, and return it; or -1."""
    step = walk.path[unsigned(depth)]
    stop = trie.children[unsigned(step.node + 1)]
    if stop - step.child <= _SCANS_PER_MEMBER * (size - step.place):
        for child in range(step.child, stop):
            place = walk.places[unsigned(trie.codes[unsigned(child)])]
            if place:
                step.child, step.place = child + 1, place
                return child
    else:
        for passed in range(step.place, size):
            child = locate(trie.codes, step.child, stop, members[unsigned(start + passed)])
            if child >= 0:
                step.child, step.place = child + 1, passed + 1
                return child
    return -1


@inline
def _is_covered(walk: _Walk, words: int, depth: int, place: int) -> bool:
    """Tell whether a found set includes the path, and all members from `place` on."""
    common = 0
    for word in range(words):
        common |= walk.above[word, unsigned(depth)] & walk.ending[word, unsigned(place)]
    return common != 0


@inline
def _note(walk: _Walk, number: int, depth: int, size: int) -> None:
    """Enter the path down to `depth` as the found set with this number."""
    word, bit = unsigned(number >> 6), 1 << (number & 63)
    if bit == 1:  # the first set of a word, which still holds the bits of the last query
        for place in range(size + 2):
            walk.above[word, place] = walk.holding[word, place] = walk.ending[word, place] = 0
    walk.above[word, unsigned(depth)] |= bit
    walk.ending[word, unsigned(size + 1)] |= bit
    for level in range(depth):
        place = walk.path[level].place
        walk.above[word, level] |= bit
        walk.holding[word, unsigned(place)] |= bit
        if size - place == depth - 1 - level:  # no member after this place was skipped
            walk.ending[word, unsigned(place)] |= bit


@inline
def _enter(trie: SetTrie, walk: _Walk, depth: int, node: int, place: int) -> None:
    """Make `node` the path's node at this depth, with none of its children tried."""
    step = walk.path[unsigned(depth)]
    step.node, step.child, step.place = node, trie.children[unsigned(node)], place


@inline
def _search(trie: SetTrie, queries: Sets, i: int, walk: _Walk, found: Sets) -> int:
    """Write the maximal subsets of one query. Return their number, or -1 if room runs out."""
    start, size, to = queries.offsets[i], length_of(queries, i), found.offsets[i]
    room = min(64 * len(walk.above), len(found.codes) - to)
    depth = n_found = 0
    _enter(trie, walk, 0, ROOT, 0)
    while depth >= 0:
        step, words = walk.path[unsigned(depth)], words_for(n_found)
        if _is_covered(walk, words, depth, step.place + 1):
            depth -= 1
            continue
        child = _next_child(trie, queries.codes, start, size, walk, depth)
        if child >= 0:
            for word in range(words):
                holding = walk.holding[word, unsigned(step.place)]
                walk.above[word, unsigned(depth + 1)] = walk.above[word, unsigned(depth)] & holding
            depth += 1
            _enter(trie, walk, depth, child, step.place)
            continue
        is_proper_subset = depth < size and length_of(trie.ends, step.node) > 0
        if is_proper_subset and not _is_covered(walk, words, depth, size + 1):
            if n_found == room:
                return -1
            found.codes[to + n_found] = trie.ends.codes[trie.ends.offsets[step.node]]
            _note(walk, n_found, depth, size)
            n_found += 1
        depth -= 1
    return n_found


@kernel
def _search_all(trie: SetTrie, queries: Sets, first: int, walk: _Walk, found: Sets) -> int:
    """Answer the queries from `first` on, until one finds no room, and return how far it got."""
    for i in range(first, len(queries.offsets) - 1):
        start, size = queries.offsets[i], length_of(queries, i)
        for k in range(size):
            walk.places[unsigned(queries.codes[unsigned(start + k)])] = k + 1
        n_found = _search(trie, queries, i, walk, found)
        for k in range(size):
            walk.places[unsigned(queries.codes[unsigned(start + k)])] = 0
        if n_found < 0:
            return i
        found.offsets[i + 1] = found.offsets[i] + n_found
    return len(queries.offsets) - 1
