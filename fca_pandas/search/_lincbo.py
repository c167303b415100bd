"""The search for the Duquenne-Guigues basis [1]: a table's pseudo-intents, with their closures.

This is Close-by-One over the sets that are closed under the implications found so far, as in LinCbO
[2]. Each set comes after all its subsets, so such a set is either an intent or a pseudo-intent. One
*step* of the search starts from an intent and a candidate attribute (see `_try`):

1. It adds the candidate, and closes the set under the implications (`_rule_tree`). If that brings
   in a larger id, the canonicity test fails, and the step is undone.
2. It closes the set in the table, with the conditional databases of `_stack`. If that adds
   anything, the set was a pseudo-intent, and the implication is written out.
3. If this closure brought in no larger id either, the search goes on below it, with the smaller
   candidates. On the way back, the step's implication becomes a node of the tree (`_leave`).

Where [2] counts the missing attributes of every implication, this search watches one of them.
docs/architecture.md has the algorithm in plain Python, with an example.

[1] J.-L. Guigues and V. Duquenne, "Familles minimales d'implications informatives résultant d'un
    tableau de données binaires", Mathématiques et Sciences Humaines 95, 5-18, 1986.
[2] R. Janostik, J. Konecny and P. Krajča, "LinCbO: Fast algorithm for computation of the
    Duquenne-Guigues basis", Information Sciences 572, 2021.
"""

from __future__ import annotations

from typing import NamedTuple

from fca_pandas.core._bits import sort, unsigned
from fca_pandas.core._jit import Codes, Ints, Record, Records, inline, kernel, record_dtype
from fca_pandas.core._sets import length_of
from fca_pandas.search._output import (
    DONE,
    OUTPUT_FULL,
    QUOTA_USED,
    STACK_FULL,
    TREE_FULL,
    Output,
    finish_set,
    has_room,
    next_start,
)
from fca_pandas.search._rule_tree import (
    EVERYTHING,
    NO_ROWS,
    RuleTree,
    add,
    add_node,
    has_room_for_node,
    propagate,
    undo,
    watch,
)
from fca_pandas.search._stack import NO_WITNESS, Stack, lay_out, list_shared, narrow, select
from fca_pandas.search._table import Projection, Table, fill_root, lay_out_root, project

_NO_ROOM = -1  # returned in place of a witness, which is never negative, if the stack is too small

STATE = record_dtype(
    "depth",  # the number of steps that lead to the current set
    "intents",  # how many intents the search has visited in all calls
    "work",  # how much of its quota this call has used
)
# The trail of a step is   ... | candidate, what the implications add | what the table adds |
#                              start                                  split                 + gives
# Its own candidates are pairs of cells in `Stack.cells`, just before its conditional database: an
# id, and a witness against that id or NO_WITNESS. They are in rising order of id.
STEP = record_dtype(
    "start",  # the length of the trail before the step; `trail[start]` is the candidate it added
    "split",  # the length once it was closed under the implications; `trail[:split]` is the premise
    "gives",  # how many ids the table added: 0 if the premise is an intent; or EVERYTHING
    "watches",  # the height of the stack of watches before the step
    "children",  # the height after it; each watch above that is left by a finished step below
    "first",  # the cell of its first candidate
    "next",  # the cell of the candidate that the search tries next
    "stop",  # the cell after its last candidate
)


class Path(NamedTuple):
    """Where the search stands, and where its results go."""

    state: Records  # one STATE
    steps: Records  # a STEP for each depth; that of depth 0 is the top intent
    by_code: Codes  # the ids in the order of their codes
    premises: Output
    conclusions: Output  # what the closure of each premise adds to it


@inline
def _write_trail(table: Table, tree: RuleTree, start: int, stop: int, output: Output) -> int:
    """Write `trail[start:stop]` as the sorted codes of the next set, and return where they end."""
    to = next_start(output)
    for k in range(stop - start):
        output.codes[unsigned(to + k)] = table.codes[unsigned(tree.trail[unsigned(start + k)])]
    sort(output.codes, to, to + stop - start)
    return to + stop - start


@inline
def _emit(table: Table, tree: RuleTree, path: Path, step: Record, count: int) -> None:
    """Append the implication of a step, and its count, to the output."""
    premises, conclusions = path.premises, path.conclusions
    finish_set(premises, _write_trail(table, tree, 0, step.split, premises), count)
    stop = _write_trail(table, tree, step.split, tree.used[0].trail, conclusions)
    if step.gives == EVERYTHING:  # which was not put on the trail
        for attribute in path.by_code:
            conclusions.codes[unsigned(stop)] = table.codes[unsigned(attribute)]
            stop += not tree.inside[unsigned(attribute)]
    finish_set(conclusions, stop, count)


@inline
def _leave(tree: RuleTree, step: Record) -> None:
    """Undo a step. If it or the steps below it found implications, it becomes a node of the tree.

    That node watches the step's candidate. Its other needs follow from the candidate, and all that
    came before them stays in the current set until the parent step is left in turn.
    """
    if step.gives == 0 and tree.used[0].watches == step.children:
        undo(tree, step.start, step.watches)
        return
    node = add_node(tree, step.start, step.split, step.gives, step.children)
    undo(tree, step.start, step.watches)
    watch(tree, tree.trail[step.start], node)


@inline
def _seek_column(table: Table, stack: Stack, depth: int, attribute: int) -> bool:
    """Move this depth's database on to the column of `attribute`, and tell whether it has one.

    It has none if adding the attribute leaves no rows, or too few.
    """
    if depth == 0:
        return length_of(table.columns, attribute) > 0
    database = stack.databases[unsigned(depth)]
    ids, stop = database.ids, database.candidates
    while database.next < stop and stack.cells[ids + database.next] < attribute:
        database.next += 1
    return database.next < stop and stack.cells[ids + database.next] == attribute


@inline
def _add_shared(tree: RuleTree, stack: Stack, shared: int, attribute: int) -> int:
    """Add the first `shared` ids of `stack.added` to the current set, and do the canonicity test.

    Return the largest new id above `attribute`, or `NO_WITNESS`.
    """
    witness = NO_WITNESS
    for k in range(shared):
        other = stack.added[k]
        if other > attribute and not tree.inside[unsigned(other)]:
            witness = max(witness, other)
        add(tree, other)
    return witness


@inline
def _inherit(tree: RuleTree, cells: Ints, position: int, step: Record, attribute: int) -> None:
    """Hand the parent's candidate at `position` on to the step that has just added `attribute`.

    The candidate is known to bring its witness into any set below the parent. A witness above
    `attribute` can never join a set of this branch, so the candidate is dropped. A smaller one
    bars the candidate only until it has joined.
    """
    candidate, witness = cells[unsigned(position)], cells[unsigned(position + 1)]
    if witness <= attribute and not tree.inside[unsigned(candidate)]:
        stop = step.stop
        cells[unsigned(stop)] = candidate
        # Looking up NO_WITNESS as if it were id 0 is safe: both outcomes are NO_WITNESS.
        cells[unsigned(stop + 1)] = NO_WITNESS if tree.inside[unsigned(witness)] else witness
        step.stop = stop + 2


@inline
def _inherit_smaller(
    tree: RuleTree, stack: Stack, parent: Record, step: Record, attribute: int
) -> None:
    """Hand on all candidates of the parent that come before `attribute`."""
    for position in range(parent.first, parent.next, 2):
        _inherit(tree, stack.cells, position, step, attribute)


@inline
def _inherit_frequent(
    table: Table, tree: RuleTree, stack: Stack, step: Record, attribute: int
) -> None:
    """Hand on only those candidates of the top that are frequent together with `attribute`.

    They are the candidates of database 1. To go through all ids would be slow in a wide table.
    """
    cells, database = stack.cells, stack.databases[1]
    for column in range(database.candidates):
        position = 2 * (cells[database.ids + column] - table.universal)
        _inherit(tree, cells, position, step, attribute)


@inline
def _close_in_table(
    table: Table, projection: Projection, stack: Stack, tree: RuleTree, path: Path, attribute: int
) -> tuple[int, int]:
    """Add all that the rows of the current set share, and return any witness and their count.

    Without a witness, the new step also gets its candidates and its conditional database. What the
    implications added does not change the rows, so these are simply the rows of `attribute`.
    """
    depth = path.state[0].depth
    database, child = stack.databases[unsigned(depth)], stack.databases[unsigned(depth + 1)]
    parent, step = path.steps[unsigned(depth)], path.steps[unsigned(depth + 1)]
    start = step.first + (parent.next - parent.first)  # leaves room for all smaller candidates
    if depth == 0:
        root = project(
            table, projection, stack, attribute, test_columns=True, keep_shared=False, merge=True
        )
        path.state[0].work += root.work
        lay_out_root(child, root, start)
        if child.end > len(stack.cells):
            return _NO_ROOM, 0
        witness = _add_shared(tree, stack, root.added, attribute)
        if witness == NO_WITNESS:
            fill_root(projection, stack, child, root, attribute)
            if table.min_count:
                _inherit_frequent(table, tree, stack, step, attribute)
            else:
                _inherit_smaller(tree, stack, parent, step, attribute)
        return witness, root.weight

    extent = select(stack, database, database.next)
    path.state[0].work += (database.words + extent.words * database.width) >> 6
    lay_out(child, start, database.width, extent.words, extent.planes)
    if child.end > len(stack.cells):
        return _NO_ROOM, 0
    shared = list_shared(stack, database, extent, database.width)
    witness = _add_shared(tree, stack, shared, attribute)
    if witness == NO_WITNESS:
        _inherit_smaller(tree, stack, parent, step, attribute)
    if step.stop > step.first:
        narrow(
            stack,
            database,
            child,
            extent,
            database.next,
            table.min_count,
            test_columns=True,
            keep_shared=False,
        )
    return witness, extent.weight


@inline
def _try(
    table: Table, projection: Projection, stack: Stack, tree: RuleTree, path: Path, attribute: int
) -> int:
    """Take one step: add `attribute` to the current intent, and close the set in both ways.

    The result is what to remember about this candidate: `NO_WITNESS` if the step has reached a new
    intent, a larger id if it has failed the canonicity test, and `NO_ROWS` if too few rows are
    left. After `_NO_ROOM` nothing has changed, and the step must be tried again.
    """
    state, used = path.state[0], tree.used[0]
    has_rows = _seek_column(table, stack, state.depth, attribute)
    if table.min_count and not has_rows:
        return NO_ROWS
    step = path.steps[unsigned(state.depth + 1)]
    step.start, step.watches = used.trail, used.watches
    step.first = step.next = step.stop = stack.databases[unsigned(state.depth)].end
    add(tree, attribute)
    witness = propagate(tree, step.start, attribute)
    state.work += (used.watches - step.watches) >> 3
    if witness != NO_WITNESS:
        undo(tree, step.start, step.watches)
        return witness

    # The current set is now an intent or a pseudo-intent, and the table tells which.
    step.split = used.trail
    if has_rows:
        witness, count = _close_in_table(table, projection, stack, tree, path, attribute)
        step.gives = used.trail - step.split
    else:
        witness, count = NO_ROWS, 0
        step.gives = EVERYTHING if used.trail < len(tree.trail) else 0
    if witness == _NO_ROOM:
        undo(tree, step.start, step.watches)
        return _NO_ROOM
    if step.gives:
        _emit(table, tree, path, step, count)
        state.work += len(tree.trail) >> 6
    if step.gives and step.stop > step.first:
        # An intent respects every implication, so this adds nothing. It only moves the watches.
        propagate(tree, step.split, attribute)
    step.children = used.watches
    state.intents += witness == NO_WITNESS
    # A step with a witness has no candidates. It is entered only so that `_leave` stores its node.
    state.depth += 1
    return witness


@kernel
def search(
    table: Table, projection: Projection, stack: Stack, tree: RuleTree, path: Path, quota: int
) -> int:
    """Go on from where the last call stopped, and return why this one stops (see `_output`).

    It does about `quota` units of work at most.
    """
    state, width = path.state[0], len(table.codes)
    state.work = 0
    while state.work < quota:
        state.work += 1
        step = path.steps[unsigned(state.depth)]
        if step.next == step.stop:
            if state.depth == 0:
                return DONE
            if not has_room_for_node(tree, tree.used[0].watches - step.children):
                return TREE_FULL
            _leave(tree, step)
            state.depth -= 1
            continue
        if stack.cells[unsigned(step.next + 1)] == NO_WITNESS:
            if not (has_room(path.premises, width) and has_room(path.conclusions, width)):
                return OUTPUT_FULL
            candidate = stack.cells[unsigned(step.next)]
            witness = _try(table, projection, stack, tree, path, candidate)
            if witness == _NO_ROOM:
                return STACK_FULL
            stack.cells[unsigned(step.next + 1)] = witness
        step.next += 2
    return QUOTA_USED
