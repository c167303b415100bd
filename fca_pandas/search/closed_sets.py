"""Listing or counting the closed, frequent or free sets of a table: the driver of `_close_by_one`.

The work for one concept grows with the number of attributes, so 200 × 50,000 is far quicker as
50,000 × 200. A wide table is therefore searched transposed, and `Dual` turns the closed sets of
rows that are found there into intents.
"""

from __future__ import annotations

import bisect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fca_pandas.core._sets import Sets, weigh
from fca_pandas.core._superset_index import InvertedIndex
from fca_pandas.runtime.limits import Budget
from fca_pandas.runtime.options import options
from fca_pandas.runtime.parallel import batch_bytes, derive
from fca_pandas.search import buffers
from fca_pandas.search._close_by_one import CLOSED, INTENT, MAXIMAL, STATE, Goal, Part, Path, search
from fca_pandas.search._output import DONE, QUOTA_USED, STACK_FULL
from fca_pandas.search._table import Table
from fca_pandas.search.buffers import Found

_LEAST_WIDTH = 256  # of a table that is worth transposing
LEAST_HEIGHT = 256  # of a table that is worth the wait for the one-word step to be compiled


def transposing_pays_off(table: Table) -> bool:
    """Tell whether the table is wide, with few infrequent concepts, which `Dual` cannot prune."""
    height, min_count = table.rows.n, table.min_count
    if table.width < max(_LEAST_WIDTH, 4 * height):
        return False
    if min_count == 0:
        return True
    # An infrequent extent has fewer than `min_count` rows, unless some rows weigh nothing.
    few_are_infrequent = min_count < 5 and height ** (min_count - 1) <= 256 * table.width
    return few_are_infrequent and bool(table.weights.all())


def looking_ahead_pays_off(table: Table) -> bool:
    """Tell whether maximal sets are best searched for directly, and not picked from closed ones.

    That search can neither be transposed nor merge rows, so its first database may be too large.
    """
    most_rows = int(table.columns.lengths[_last_of_look_ahead(table) :].max(initial=0))
    fits = most_rows * table.width // 8 <= options.max_memory // (4 * options.threads)
    return fits and not transposing_pays_off(table)


class Dual:
    """The transposed table, and the way back from what is found in it."""

    def __init__(self, table: Table) -> None:
        self.table = Table.pack(table.rows, table.width, None, 0)
        n_codes = int(table.codes.max(initial=-1)) + 1
        self._rows = InvertedIndex.of(table.rows.recode(table.codes), n_codes)
        self._weights, self.min_count = table.weights, table.min_count

    def sets_per_chunk(self) -> int:
        """Return how many extents to convert at once. Each may give an intent as long as a row."""
        longest = int(self._rows.lists.lengths.max(initial=1))
        return max(batch_bytes() // (4 * longest), 1)

    def __call__(self, found: Found) -> Found:
        """Return the frequent intents of some extents, in reverse: small extents came first."""
        counts = weigh(found.families[0], self._weights)
        frequent = np.flatnonzero(counts >= self.min_count)[::-1]
        extents = found.families[0].take(frequent)
        intents = derive(self._rows, extents)
        return Found(tuple(-part for part in found.key), (intents,), counts[frequent])


class Branch(NamedTuple):
    """An independent part of the search, which one thread or one remote worker can do alone.

    A searcher first retraces the way there, adding all but the last of the `lows`. Then it tries,
    at each depth from the deepest to the top, the ids from that depth's low to just below its high.
    """

    lows: tuple[int, ...]
    highs: tuple[int, ...]


class Query(NamedTuple):
    """What to search for. With the table and a branch, it is all that a remote worker needs."""

    kind: int = CLOSED  # or another of the kinds in `_close_by_one`
    max_depth: int | None = None  # the most attributes to add, not counting closures
    listing: bool = True  # whether the sets are wanted, or only their number
    steps: int = 1  # of a graded table's chain, unless the sets are closed
    decode: Callable[[Sets], Sets] | None = None  # turns sets of levels into graded sets
    dual: Dual | None = None  # if the table is a transposed one

    def finish(self, found: Found) -> Found:
        """Bring a chunk into its final form. This runs on the thread that found it."""
        found = self.dual(found) if self.dual else found
        return found._replace(families=(self.decode(*found.families),)) if self.decode else found

    @property
    def keeps_all(self) -> bool:
        """Whether each set that the search finds is a result, so that counting them is enough."""
        return self.dual is None or self.dual.min_count == 0

    def counting(self) -> Query:
        """Return the same query for a search that only counts."""
        return self._replace(listing=False, decode=None, dual=None)

    def whole(self, table: Table) -> Branch:
        """Return the branch that is the entire search."""
        if self.kind == MAXIMAL:
            return Branch((_last_of_look_ahead(table),), (table.width,))
        return Branch((table.universal if self.kind == CLOSED else 0,), (table.width,))


def _last_of_look_ahead(table: Table) -> int:
    """Return the largest id that is frequent together with all smaller ones, or else 0.

    No maximal set lies in the branch of a smaller id, and those branches have the most rows.
    """

    def is_too_rare(last: int) -> bool:
        rows = table.columns.slice(last, last + 1).codes.astype(np.int64)
        rows = rows[table.rows.lengths_at(rows) > last]
        has_all = table.rows.codes[table.rows.offsets[rows] + last] == last
        return table.weights[rows[has_all]].sum() < table.min_count

    return max(bisect.bisect(range(table.width), False, key=is_too_rare) - 1, 0)


class ItemsetSearcher(buffers.Workspace):
    """One thread's share of a search; see `runtime.parallel.Searcher`."""

    def __init__(self, table: Table, query: Query, stacks: Budget | None = None) -> None:
        super().__init__(table, stacks=stacks)
        self.task: Branch | None = None
        self.steps = 0
        self._finish = query.finish
        self._output = self.new_output(query.dual.sets_per_chunk() if query.dual else None)
        self._state = np.zeros(1, STATE)
        self._intents = np.zeros(table.width + 2, INTENT)
        maximal = query.kind == MAXIMAL
        any_row_suffices = not maximal and table.min_count <= table.weights.min(initial=1)
        self._goal = Goal(
            kind=query.kind,
            # To know that a set is maximal, the search must look one step further.
            max_depth=(query.max_depth or table.width + 1) + maximal,
            min_count=0 if any_row_suffices else table.min_count,
            listing=query.listing,
            steps=1 if query.kind in (CLOSED, MAXIMAL) else query.steps,
        )
        unlimited = query.kind == CLOSED and any_row_suffices and query.max_depth is None
        self._maximal: Part = maximal or None
        self._one_word: Part = (unlimited and table.rows.n >= LEAST_HEIGHT) or None

    def begin(self, task: Branch) -> None:
        self.task, self._chunks = task, 0
        self._path = Path(self._state, self._intents, np.column_stack(task).astype(np.int64))
        self._state["depth"], self._state["retrace"] = 0, len(task.lows) - 1
        self.stack.databases["next"][0], self.stack.databases["stop"][0] = self._path.bounds[0]

    def advance(self, limit: int = 1 << 62) -> Found | None:
        """Search for a moment, and at most until `steps` reaches `limit`."""
        assert self.task is not None
        status = search(
            self.table,
            self.projection,
            self.stack,
            self._goal,
            self._path,
            self._output,
            buffers.QUOTA,
            limit,
            self._maximal,
            self._one_word,
        )
        self.steps = int(self._state["found"][0])
        if status == STACK_FULL:
            self.make_room(self._state["depth"][0])
        if status in (QUOTA_USED, STACK_FULL):
            return None
        # A branch precedes what was split off it; -1 puts its chunks before deeper paths.
        key = (*self.task.lows, -1, self._chunks)
        self._chunks += 1
        if status == DONE:
            self.task = None
        sets, counts = self._output.drain()
        return self._finish(Found(key, (sets,), counts))

    def first(self, branch: Branch, n: int) -> list[Found]:
        """Return the first `n` sets of a branch."""
        self.begin(branch)
        wanted, chunks = self.steps + n, []
        while self.task and self.steps < wanted:
            chunks.append(self.advance(limit=wanted))
        sets, counts = self._output.drain()
        return [*filter(None, chunks), self._finish(Found((), (sets,), counts))]

    def split(self, parts: int = 2) -> Branch | None:
        """Give up the last `1 / parts` of the untried candidates that are nearest to the top."""
        if self._state["retrace"][0]:
            return None
        databases, deepest = self.stack.databases, int(self._state["depth"][0])
        for depth in range(deepest + 1):
            first, stop = int(databases["next"][depth]), int(databases["stop"][depth])
            # At the current depth one candidate stays, or a task could be handed round for ever.
            kept = 1 if depth == deepest else 0
            if stop - first > kept:
                cut = stop - max((stop - first) // parts, 1)
                databases["stop"][depth] = cut
                path = self._path_to(depth)
                highs = (*(step + 1 for step in path), self._id(depth, stop - 1) + 1)
                return Branch((*path, self._id(depth, cut)), highs)
        return None

    def rest(self) -> Branch | None:
        """Return all that is left of the task, as a branch that another searcher could begin."""
        if self.task is None or self._state["retrace"][0]:
            return self.task
        databases, depth = self.stack.databases, int(self._state["depth"][0])
        while depth >= 0 and databases["next"][depth] >= databases["stop"][depth]:
            depth -= 1
        if depth < 0:
            return None
        lows = (*self._path_to(depth), self._id(depth, databases["next"][depth]))
        last_columns = databases["stop"][: depth + 1] - 1
        highs = tuple(self._id(d, column) + 1 for d, column in enumerate(last_columns))
        return Branch(lows, highs)

    def _path_to(self, depth: int) -> tuple[int, ...]:
        """Return the ids that have been added on the way down to `depth`."""
        chosen_columns = self.stack.databases["next"][:depth] - 1
        return tuple(self._id(d, column) for d, column in enumerate(chosen_columns))

    def _id(self, depth: int, column: int) -> int:
        """Return the id of a column in the conditional database of this depth."""
        if depth == 0:
            return int(column)
        return int(self.stack.cells[self.stack.databases["ids"][depth] + column])
