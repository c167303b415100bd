"""The search for closed sets (intents), and its variants for frequent and for maximal sets.

This is Close-by-One [1]. A closed set is extended by one attribute, whose id is smaller than that
of any attribute added before, and is closed again. If the closure brings in a larger id, it fails
the *canonicity test*: the same set is reached in another branch, so it is dropped here. That larger
id is remembered as a *witness*, which spares the later branches the same failure, as in FCbO [2].
docs/architecture.md has the algorithm in plain Python, with an example.

Every set is listed after all its subsets. The top, and a bottom without objects, are left to the
caller. The search is one loop over an explicit stack, so that it can stop at any step and go on.

Begin with `search`, which is that loop, and its two kinds of step: `_enter_root` from the top, and
`_enter_column` further down. The last three sections serve only some searches, and can be read
alone: a quicker step for extents of one word, the look-ahead for maximal sets, and cubes.

[1] S. O. Kuznetsov, "A fast algorithm for computing all intersections of objects in a finite
    semi-lattice", Automatic Documentation and Mathematical Linguistics, 1993.
[2] J. Outrata and V. Vychodil, "Fast algorithm for computing fixpoints of Galois connections
    induced by object-attribute relational data", Information Sciences 185(1), 114-127, 2012.
[3] T. Uno, M. Kiyomi and H. Arimura, "LCM ver. 2: Efficient mining algorithms for
    frequent/closed/maximal itemsets", Workshop on Frequent Itemset Mining Implementations, 2004.
[4] R. J. Bayardo, "Efficiently mining long patterns from databases", ACM SIGMOD International
    Conference on Management of Data, 85-93, 1998.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from fca_pandas.core._bits import bit_length, lowest_bit, popcount, sort, unsigned
from fca_pandas.core._jit import Ints, Record, Records, inline, kernel, record_dtype
from fca_pandas.core._sets import Sets, length_of
from fca_pandas.core._simd import (
    LANES,
    Lanes,
    at_least,
    equal,
    first_lanes,
    load,
    maximum,
    minimum,
    only_first,
    repeat,
    store,
    store_selected,
    unequal,
    union,
)
from fca_pandas.search._output import (
    DONE,
    OUTPUT_FULL,
    QUOTA_USED,
    STACK_FULL,
    Output,
    finish_set,
    has_room,
    next_start,
)
from fca_pandas.search._stack import (
    NO_WITNESS,
    Extent,
    Stack,
    find_witness,
    lay_out,
    list_shared,
    narrow,
    select,
    weights_in,
    word_start,
)
from fca_pandas.search._table import Projection, Table, fill_root, lay_out_root, project

# What to list.
CLOSED = 0  # the frequent closed sets
FREQUENT = 1  # all frequent sets
# The frequent sets whose last attribute shrinks the extent. These are all generators (free sets),
# and few other sets.
FREE = 2
# The same sets, each with the attributes that do not shrink its extent as optional members. Such a
# *cube* stands for all the frequent sets that a choice among them gives: the hypercube
# decomposition of [3]. A member is written as `2 * code + is_optional`; `unfold` lists the sets.
CUBES = 3
MAXIMAL = 4  # the frequent sets without a frequent superset; see `_look_ahead`

# Whether a search uses an optional part of the kernel. Of code behind `if part is not None`, numba
# compiles nothing when None is passed, so only those who need a part wait for it.
Part: TypeAlias = Literal[True] | None

# An intent on the stack lies between these two, so that `_insert` needs no case for its ends.
_BELOW_ALL_CODES, _ABOVE_ALL_CODES = -1, 1 << 31
# These are returned in place of a count, which is never negative.
_REJECTED, _NO_ROOM = -1, -2
_NOT_MAXIMAL = 0  # in place of the count of a maximal set, which is at least 1
# `_narrow_word` gives test columns no ids. This witness stands for any, and is above every id.
_A_TEST_COLUMN = 1 << 31

STATE = record_dtype(
    "depth",  # how many attributes have been added to reach the current set
    "retrace",  # how many depths the search has yet to go down before its own branch begins
    "found",  # how many sets it has found in all calls
    "work",  # how much of its quota this call has used
)
INTENT = record_dtype(
    "start",  # the set is `Stack.cells[start:start + size]`, as codes in rising order
    "size",  # the number of its members
)


class Goal(NamedTuple):
    """What to search for."""

    kind: int  # CLOSED, FREQUENT, FREE, CUBES or MAXIMAL
    max_depth: int  # the most attributes to add, apart from closures; for MAXIMAL, one more
    min_count: int  # 0 if every extent with a row is frequent, which spares the weighing
    listing: bool  # whether the sets are written out; otherwise they are only counted
    steps: int  # if above 1, codes are levels of such a chain, and a set has one of each attribute


class Path(NamedTuple):
    """Where the search stands."""

    state: Records  # one STATE
    intents: Records  # an INTENT for each depth; it lies just before that depth's database
    bounds: Ints  # for each of the first depths, the lowest id to try and the one to stop before


@kernel
def search(
    table: Table,
    projection: Projection,
    stack: Stack,
    goal: Goal,
    path: Path,
    output: Output,
    quota: int,
    limit: int,
    maximal: Part,
    one_word: Part,
) -> int:
    """Go on from where the last call stopped, and return why this one stops (see `_output`).

    It does about `quota` units of work at most, and stops once `limit` sets are found in all.
    `maximal` goes with the kind MAXIMAL. `one_word` allows the quicker step for one word.
    """
    state = path.state[0]
    state.work = 0
    while state.work < quota and state.found < limit:
        depth = state.depth
        database = stack.databases[unsigned(depth)]
        if database.next >= database.stop:
            if depth == 0:
                return DONE
            state.depth -= 1
            continue
        if not has_room(output, len(table.codes)):
            return OUTPUT_FULL
        if depth == 0:
            count = _enter_root(table, projection, stack, goal, path, database.next)
        else:
            count = _enter_column(table, stack, goal, path, depth, maximal, one_word)
        if count == _NO_ROOM:
            return STACK_FULL  # the next call tries the same candidate again
        database.next += 1
        if count == _REJECTED:
            continue
        child = stack.databases[unsigned(depth + 1)]
        if maximal is not None and child.candidates:
            count = _look_ahead(stack, child, goal.min_count)
            if depth + 2 >= goal.max_depth:  # the last depth only tells if there are supersets
                child.stop = 0
        if state.retrace:
            # This set lies on the way to a branch that was split off. Another searcher lists it.
            _confine(stack, child, path.bounds[depth + 1, 0], path.bounds[depth + 1, 1])
            state.retrace -= 1
        elif maximal is None or count != _NOT_MAXIMAL:
            state.found += 1
            if goal.listing:
                _emit(stack, path.intents[unsigned(depth + 1)], count, output)
                if maximal is not None:
                    _emit_look_ahead(table, stack, child, output)
        state.depth += child.stop > child.next  # go down only if there are candidates
    return QUOTA_USED


@inline
def _enter_root(
    table: Table, projection: Projection, stack: Stack, goal: Goal, path: Path, attribute: int
) -> int:
    """Add `attribute` to the top: set up the intent and the database of depth 1.

    Return the count of the new set, or else `_REJECTED` or `_NO_ROOM`. A search for maximal sets
    gets `_NOT_MAXIMAL` for the count, unless the set is maximal as it stands.
    """
    maximal, all_sets = goal.kind == MAXIMAL, goal.kind == FREQUENT
    child, intent = stack.databases[1], path.intents[1]
    root = project(
        table,
        projection,
        stack,
        attribute,
        test_columns=maximal or goal.kind == CLOSED,
        keep_shared=all_sets,
        merge=not maximal,
    )
    path.state[0].work += root.work
    size = root.added
    if all_sets or goal.kind == FREE:
        stack.added[0], size = attribute, 1
    for k in range(size):
        if stack.added[k] > attribute:  # the canonicity test
            return _REJECTED
    if root.groups == 0:
        return _REJECTED
    lay_out_root(child, root, _place_intent(intent, 0, size))
    if child.end > len(stack.cells):
        return _NO_ROOM
    for k in range(size):
        stack.cells[intent.start + k] = _member(table, goal, stack.added[k], attribute)
    sort(stack.cells, intent.start, intent.start + size)
    stack.cells[intent.start - 1] = _BELOW_ALL_CODES
    stack.cells[intent.start + size] = _ABOVE_ALL_CODES
    if goal.max_depth > 1:
        fill_root(projection, stack, child, root, attribute)
    return _NOT_MAXIMAL if maximal and root.kept else root.weight


@inline
def _enter_column(
    table: Table, stack: Stack, goal: Goal, path: Path, depth: int, maximal: Part, one_word: Part
) -> int:
    """Add the next candidate of this depth: set up the intent and the database of the next one.

    The result is as for `_enter_root`, except that `_look_ahead` judges a set with candidates.
    """
    closed, all_sets = goal.kind == CLOSED or goal.kind == MAXIMAL, goal.kind == FREQUENT
    parent, child = stack.databases[unsigned(depth)], stack.databases[unsigned(depth + 1)]
    old, new = path.intents[unsigned(depth)], path.intents[unsigned(depth + 1)]
    cells, column = stack.cells, parent.next
    attribute = cells[unsigned(parent.ids + column)]
    if goal.steps > 1 and _has_attribute(cells, old, table.codes[attribute], goal.steps):
        return _REJECTED
    extent = select(stack, parent, column)
    path.state[0].work += 1 + ((parent.words + extent.words * parent.width) >> 6)
    start = _place_intent(new, parent.end, old.size + column + 1)  # as long as it can get
    lay_out(child, start, parent.width, extent.words, extent.planes)
    if child.end > len(cells):
        return _NO_ROOM

    added, witness = 0, NO_WITNESS
    if one_word is not None and extent.words == 1:
        witness, covered = _find_witness_in_word(stack, parent, column)
        if witness == NO_WITNESS:
            added = _narrow_word(stack, parent, child, column, covered)
    else:
        if closed:
            witness = find_witness(stack, parent, extent, column)
        if witness == NO_WITNESS and (closed or goal.kind == CUBES):
            added = list_shared(stack, parent, extent, column)
        if witness == NO_WITNESS and depth + 1 < goal.max_depth:
            narrow(
                stack,
                parent,
                child,
                extent,
                column,
                goal.min_count,
                test_columns=closed,
                keep_shared=all_sets,
            )
    if witness != NO_WITNESS:
        cells[unsigned(parent.ids + parent.stride + column)] = witness
        return _REJECTED
    stack.added[unsigned(added)] = attribute
    _extend_intent(table, stack, goal, old, new, added + 1)
    if maximal is not None and child.candidates == 0:
        return _count_if_maximal(stack, parent, extent, column + 1, goal.min_count)
    return extent.weight


@inline
def _confine(stack: Stack, database: Record, low: int, high: int) -> None:
    """Let the search try only those candidates whose ids are in `range(low, high)`."""
    while database.next < database.stop and stack.cells[database.ids + database.next] < low:
        database.next += 1
    while database.next < database.stop and stack.cells[database.ids + database.stop - 1] >= high:
        database.stop -= 1


# The intents on the stack


@inline
def _place_intent(intent: Record, start: int, size: int) -> int:
    """Reserve cells for an intent, its two sentinels and a last block; return the next free one."""
    intent.start, intent.size = start + 1, size
    return start + size + 2 + LANES


@inline
def _insert(cells: Ints, source: int, target: int, size: int, code: int) -> None:
    """Copy a sorted intent and add one code to it. `source` and `target` may be the same.

    Cell `k` of the result is the median of `old[k - 1]`, `code` and `old[k]`, which needs no search
    and no branch. The blocks go from last to first, so that none is overwritten before it is read.
    """
    last_block = (size + 1) // LANES * LANES
    for block in range(last_block, -1, -LANES):
        before, here = load(cells, source + block - 1), load(cells, source + block)
        store(cells, target + block, maximum(before, minimum(here, code)))


@inline
def _has_attribute(cells: Ints, intent: Record, level: int, steps: int) -> bool:
    """Tell whether a set of levels already holds some level of the attribute of `level`."""
    lowest, found = level - level % steps, False
    for position in range(intent.start, intent.start + intent.size):
        found |= lowest <= cells[unsigned(position)] < lowest + steps
    return found


@inline
def _member(table: Table, goal: Goal, attribute: int, chosen: int) -> int:
    """Return what is written for `attribute` in a set to which `chosen` has just been added."""
    code = table.codes[unsigned(attribute)]
    is_optional = attribute != chosen
    return 2 * code + is_optional if goal.kind == CUBES else code


@inline
def _extend_intent(
    table: Table, stack: Stack, goal: Goal, old: Record, new: Record, added: int
) -> None:
    """Write the new intent: the old one and the `added` ids, of which the candidate is the last."""
    new.size = old.size + added
    stack.cells[unsigned(new.start - 1)] = _BELOW_ALL_CODES
    if goal.listing or goal.steps > 1:  # otherwise nothing reads the members
        for k in range(added):
            source = new.start if k else old.start
            member = _member(table, goal, stack.added[k], stack.added[unsigned(added - 1)])
            _insert(stack.cells, source, new.start, old.size + k, member)


@inline
def _emit(stack: Stack, intent: Record, count: int, output: Output) -> None:
    """Append an intent and its count to the output."""
    to = next_start(output)
    for block in range(0, intent.size, LANES):
        store(output.codes, to + block, load(stack.cells, intent.start + block))
    finish_set(output, to + intent.size, count)


# The step for an extent of one word, in a search for all closed sets
#
# In a sparse table nearly all steps are of this kind, and most of their candidates would have a
# single row. Such a candidate fails the canonicity test if its row is *covered*: if that has any
# test column at all. So the candidate is not even listed. In turn, a test column with a single row
# can rule out nothing else, so it is left out too, and only marks its row in `DATABASE.covered`.
# This halves the time of the search on sparse random tables.


@inline
def _all_but_first(bits: Lanes) -> Lanes:
    """Clear the lowest bit of each lane, which leaves something only of several rows."""
    return bits & (bits + -1)


@inline
def _find_witness_in_word(stack: Stack, database: Record, column: int) -> tuple[int, int]:
    """Do the canonicity test like `find_witness`. Return its result and the covered rows."""
    cells, start, rows = stack.cells, stack.words[0].start, stack.words[0].bits
    covered = repeat(database.covered)
    for block in range(column + 1, database.width, LANES):
        bits = only_first(load(cells, start + block), database.width - block)
        mask = equal(bits & rows, rows)
        if mask:
            found = block + bit_length(mask) - 1
            witness = cells[unsigned(database.ids + found)]
            return witness if found < database.candidates else _A_TEST_COLUMN, 0
        covered = covered | bits
    return NO_WITNESS, union(covered) & rows


@inline
def _narrow_word(stack: Stack, parent: Record, child: Record, column: int, covered: int) -> int:
    """Do the work of `list_shared` and of `narrow` in one pass, and count the shared ids.

    The child has no ids for its test columns, and lacks some of them, so the functions of `_stack`
    cannot go on from it. They need not, since it too has only one word.
    """
    cells, start, rows = stack.cells, stack.words[0].start, stack.words[0].bits
    attribute = cells[unsigned(parent.ids + column)]
    ids_to, witnesses_to, bits_to = child.ids, child.ids + child.stride, word_start(child, 0)
    ids_from, witnesses_from = parent.ids, parent.ids + parent.stride
    added = width = 0
    for block in range(0, column, LANES):
        ids, bits = load(cells, ids_from + block), load(cells, start + block) & rows
        in_range = first_lanes(column - block)
        shared = equal(bits, rows) & in_range
        store_selected(stack.added, added, ids, shared)
        added += popcount(shared)
        is_hopeful = unequal(_all_but_first(bits) | (bits & ~covered), 0)
        mask = is_hopeful & in_range & ~shared
        mask &= at_least(attribute, load(cells, witnesses_from + block))
        store_selected(cells, ids_to + width, ids, mask)
        store(cells, witnesses_to + width, NO_WITNESS)
        store_selected(cells, bits_to + width, bits, mask)
        width += popcount(mask)
    child.candidates = child.stop = width
    if width:
        stop = parent.width
        for block in range(column + 1, stop, LANES):
            bits = load(cells, start + block) & rows
            several_rows = unequal(_all_but_first(bits), 0) & first_lanes(stop - block)
            store_selected(cells, bits_to + width, bits, several_rows)
            width += popcount(several_rows)
        for plane in range(child.planes):
            cells[unsigned(bits_to - 1 - plane)] = cells[unsigned(start - 1 - plane)]
    child.width, child.covered = width, covered
    return added


# Maximal sets
#
# The candidates of a set are in falling order of frequency, so the first few are often frequent all
# together. The longest such run is the *look-ahead* [4]. The branches of these candidates hold only
# subsets of it, and are skipped. The set with its look-ahead is maximal unless a later column is
# frequent with it. As in LCMmax [3], the table alone decides that, so branches stay independent.


@inline
def _count_if_maximal(
    stack: Stack, database: Record, extent: Extent, start: int, min_count: int
) -> int:
    """Return the extent's weight, or `_NOT_MAXIMAL` if a column from `start` on is frequent."""
    for block in range(start, database.width, LANES):
        frequent = at_least(weights_in(stack, extent, block), min_count)
        if frequent & first_lanes(database.width - block):
            return _NOT_MAXIMAL
    return extent.weight


@inline
def _look_ahead(stack: Stack, database: Record, min_count: int) -> int:
    """Move `database.next` past the look-ahead, and return its count or else `_NOT_MAXIMAL`.

    The database must have a candidate.
    """
    extent = select(stack, database, 0)
    column, count = 1, extent.weight
    while column < database.candidates:
        weight = 0
        for k in range(extent.terms):
            term = stack.terms[k]
            weight += popcount(term.bits & stack.cells[unsigned(term.start + column)]) << term.plane
        if weight < min_count:
            break
        for k in range(extent.terms):
            term = stack.terms[k]
            term.bits &= stack.cells[unsigned(term.start + column)]
        column, count = column + 1, weight
    database.next = column
    is_maximal = _count_if_maximal(stack, database, extent, column, min_count) != _NOT_MAXIMAL
    return count if is_maximal else _NOT_MAXIMAL


@inline
def _emit_look_ahead(table: Table, stack: Stack, database: Record, output: Output) -> None:
    """Add the candidates that a database has skipped to the last set of the output."""
    n = output.used[0]
    start, stop = output.offsets[n - 1], output.offsets[n]
    for column in range(database.next):
        output.codes[stop + column] = table.codes[stack.cells[database.ids + column]]
    output.offsets[n] = stop + database.next
    sort(output.codes, start, stop + database.next)


# Cubes, which are unfolded after the search


@kernel
def count_optional(cubes: Sets, optional: Ints) -> None:
    """Add the number of optional members of each cube to `optional`."""
    for i in range(len(optional)):
        for position in range(cubes.offsets[i], cubes.offsets[i + 1]):
            optional[i] += cubes.codes[unsigned(position)] & 1


@kernel
def unfold(cubes: Sets, rows: Ints, places: Ints, sets: Sets, start: int, stop: int) -> None:
    """List the sets that the cubes from `start` to `stop` stand for.

    Those of cube `i` become the sets from `rows[i]` on, with their members from `places[i]` on. A
    cube has fewer than 64 members, so a choice among them is a mask in one word.
    """
    for i in range(start, stop):
        first, length, optional = cubes.offsets[i], length_of(cubes, i), 0
        for k in range(length):
            optional |= (cubes.codes[unsigned(first + k)] & 1) << k
        fixed = ((1 << length) - 1) & ~optional
        chosen, to = 0, places[i]
        for row in range(rows[i], rows[i + 1]):
            members = fixed | chosen
            while members:
                sets.codes[unsigned(to)] = cubes.codes[unsigned(first + lowest_bit(members))] >> 1
                members &= members - 1  # clears the lowest bit
                to += 1
            sets.offsets[unsigned(row + 1)] = to
            # Count up by one in the optional bits. All other bits are set, so a carry passes them.
            chosen = ((chosen | ~optional) + 1) & optional
