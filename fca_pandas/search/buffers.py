"""The buffers of a search: those that its kernel works in, and the results gathered from them.

A kernel cannot allocate. It returns when a buffer is full, and goes on once there is room again.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import CRISP, Sets
from fca_pandas.runtime.limits import Budget
from fca_pandas.runtime.options import options
from fca_pandas.runtime.parallel import ThreadGroup
from fca_pandas.search._output import Output, distribute_by_count, tally_by_count
from fca_pandas.search._stack import Stack
from fca_pandas.search._table import Projection, Table

QUOTA = 10_000  # units of work in one call of a kernel, each about 30 ns
OUTPUT_SETS = 1 << 14  # results in one chunk
STACK_CELLS = 1 << 16  # the size with which a stack begins
_SETS_FOR_A_THREAD = 30_000  # fewer are sorted sooner than a thread starts
_FEW_COUNTS = 1 << 16  # so many buckets cost nothing, even if most stay empty
_SLAB_BYTES = 1 << 25  # of a block that `Collector` moves chunks into


def stack_budget() -> Budget:
    """Return a budget for the memory of the stacks, which the threads of one search share."""
    return Budget("working tables of the search", "Set a higher min_support")


class Workspace:
    """What one thread needs to search a table. `reserved` cells of the stack are the caller's."""

    def __init__(self, table: Table, reserved: int = 0, stacks: Budget | None = None) -> None:
        self.table, self._stacks = table, stacks or stack_budget()
        self.projection = Projection.allocate(table)
        self.stack = Stack.allocate(table.rows.n, table.width, STACK_CELLS + reserved)

    def new_output(self, most_sets: int | None = None) -> Output:
        """Return a buffer for one chunk of results, of the usual size or at most `most_sets`."""
        return Output.allocate(min(OUTPUT_SETS, most_sets or OUTPUT_SETS), self.table.width)

    def make_room(self, depth: int) -> None:
        """Enlarge the stack for the conditional database that did not fit below `depth`."""
        in_use, wanted = self.stack.databases["end"][depth : depth + 2]
        self._stacks.spend(8 * (2 * wanted - len(self.stack.cells)), 1)
        cells = np.empty(2 * wanted, np.int64)
        cells[:in_use] = self.stack.cells[:in_use]
        self.stack = self.stack._replace(cells=cells)


# Gathering the results


class Found(NamedTuple):
    """A chunk of results. Sorting by `key` restores the order of a search on one thread."""

    key: tuple[int, ...]
    families: tuple[Sets, ...]  # the intents; or the premises and the conclusions
    counts: Ints


def joined(chunks: Sequence[Found]) -> tuple[Sets, Ints]:
    """Return the sets and the counts of chunks that have one family, one chunk after another."""
    counts = np.concatenate([np.empty(0, np.int64), *(chunk.counts for chunk in chunks)])
    return Sets.concat([chunk.families[0] for chunk in chunks]), counts


class Collector:
    """Keeps the chunks that it is called with, and raises once they pass the memory limit.

    `unit` names the results and `advice` says how to ask for fewer, both for that error. Each
    result is charged for `other_columns` numbers besides its sets.
    """

    def __init__(self, unit: str, advice: str, other_columns: int) -> None:
        self.chunks: list[Found] = []
        self._budget, self._other_columns = Budget(f"{unit} alone", advice), other_columns
        self._slab = np.empty(0, np.uint8)

    @property
    def rows(self) -> int:
        """The number of results so far."""
        return self._budget.items

    def __call__(self, chunk: Found) -> None:
        rows, nbytes = len(chunk.counts), sum(family.nbytes for family in chunk.families)
        self._budget.spend(nbytes + 8 * self._other_columns * rows, rows)
        # A block is allocated whole, so under a low limit it could pass that by itself.
        if self._budget.nbytes > _SLAB_BYTES // 4 and options.max_memory >= 8 * _SLAB_BYTES:
            families = tuple(Sets(*map(self._keep, family)) for family in chunk.families)
            chunk = Found(chunk.key, families, self._keep(chunk.counts))
        self.chunks.append(chunk)

    def _keep(self, array: Any) -> NDArray[Any]:
        """Move an array into a large block: NumPy gives those huge pages, which fault far less."""
        if array.nbytes > len(self._slab):
            self._slab = np.empty(max(_SLAB_BYTES, array.nbytes), np.uint8)
        kept = self._slab[: array.nbytes].view(array.dtype)
        kept[:] = array
        padding = -array.nbytes % 8  # keeps the next array aligned
        self._slab = self._slab[array.nbytes + padding :]
        return kept

    def most_frequent_first(self, n_families: int) -> tuple[list[Sets], Ints]:
        """Give up the results: each family in one piece, and the counts. Ties keep their order."""
        chunks, self.chunks = sorted(self.chunks, key=lambda chunk: chunk.key), []
        counts = [chunk.counts for chunk in chunks]
        highest = max((int(part.max(initial=0)) for part in counts), default=0)
        if highest > self.rows + _FEW_COUNTS:
            # The sort has a bucket for each number, and a few results may count billions of rows.
            distinct = np.unique(np.concatenate(counts))
            counts = [distinct.searchsorted(part) for part in counts]
        else:
            distinct = np.arange(highest + 1)
        parts = [
            _sort([chunk.families[k] for chunk in chunks], counts, self.rows, len(distinct))
            for k in range(n_families)
        ]
        frequencies = parts[0][1]
        return [sets for sets, _ in parts], np.repeat(distinct[::-1], frequencies[::-1])


def _sort(
    chunks: Sequence[Sets], counts: Sequence[Ints], rows: int, buckets: int
) -> tuple[Sets, Ints]:
    """Return the sets by falling count, and how many there are of each count.

    This is a stable counting sort, in which each thread takes a run of consecutive chunks.
    """
    threads = max(min(options.threads, rows // max(_SETS_FOR_A_THREAD, buckets)), 1)
    ends = np.cumsum([len(part) for part in counts], dtype=np.int64)
    cuts = ends.searchsorted(np.arange(1, threads) * rows / threads)
    runs = np.split(np.arange(len(chunks)), cuts)

    totals = np.zeros((threads, buckets, 2), np.int64)  # sets and members, by thread and count
    for thread, run in enumerate(runs):
        for chunk in run:
            tally_by_count(chunks[chunk], counts[chunk], totals[thread])
    of_count = totals.sum(axis=0)
    members = int(of_count[:, 1].sum())
    of_higher_counts = (rows, members) - of_count.cumsum(axis=0)
    of_earlier_threads = totals.cumsum(axis=0) - totals
    cursors = of_higher_counts + of_earlier_threads

    ranks = np.empty(members, np.uint16) if any(chunk.graded for chunk in chunks) else CRISP
    target = Sets(np.empty(rows + 1, np.int64), np.empty(members, np.int32), ranks)
    target.offsets[-1] = members

    def distribute(thread: int) -> None:
        for chunk in runs[thread]:
            if not group.stopped:
                distribute_by_count(chunks[chunk], counts[chunk], cursors[thread], target)

    with ThreadGroup() as group:
        for thread in range(1, threads):
            group.start(distribute, thread)
        distribute(0)
    return target, of_count[:, 0]
