"""Planning and running a search of a context. Other packages enter the searches here.

A plan holds the packed table, what to look for in it, and the few results that the kernels leave
out because they are known beforehand. Callers get all results alike, from `run` or `collect`.
"""

from __future__ import annotations

import abc
import dataclasses
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from fca_pandas.context.context import Context
from fca_pandas.context.levels import binary_context, binary_rows, decoder
from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.limits import StepLimit
from fca_pandas.runtime.options import options
from fca_pandas.runtime.parallel import WorkerPool
from fca_pandas.runtime.progress import Progress
from fca_pandas.search import closed_sets, pseudo_intents
from fca_pandas.search._table import Table
from fca_pandas.search.buffers import Collector, Found, joined, stack_budget
from fca_pandas.search.closed_sets import Branch, Dual, ItemsetSearcher, Query
from fca_pandas.search.pseudo_intents import BasisSearcher

_BYTES_PER_UNUSED_LEVEL = 16  # while the bottom concept is decoded
_BYTES_PER_SET = 32  # of a result, at the least


def pack(context: Context, min_count: int = 0) -> Table:
    """Return the binary table that the searches run on. Its codes are the context's levels."""
    binary = binary_context(context)
    return Table.pack(binary.columns, len(binary.objects), binary.weights, min_count)


def pack_occurring(context: Context, min_count: int = 0) -> Table:
    """Pack like `pack`, but drop the levels that no row has if the rows are too few to use most.

    That changes no itemset and no concept. The highest level of each attribute stays, so that the
    intent without objects still has every attribute in full.
    """
    attributes, steps = len(context.attributes), context.chain.steps
    if not context.chain.graded:
        return pack(context, min_count)
    rows, weights = binary_rows(context, _BYTES_PER_UNUSED_LEVEL)
    if attributes * steps <= len(rows.codes):
        return Table.pack(rows.transpose(attributes * steps), rows.n, weights, min_count)
    levels = np.union1d(rows.codes, np.arange(1, attributes + 1) * steps - 1).astype(np.int32)
    columns = Sets.of(rows.offsets, levels.searchsorted(rows.codes)).transpose(len(levels))
    table = Table.pack(columns, rows.n, weights, min_count)
    return table._replace(codes=levels[table.codes])


class _Runnable(abc.ABC):
    """What the plans of both searches can do."""

    @abc.abstractmethod
    def start(self, unit: str) -> WorkerPool[Any, Found]:
        """Return a pool that is ready to search, for a caller that wants to pause and resume.

        `unit` names the sets that the search visits, for the progress bar and for errors.
        """

    def run(self, on_chunk: Callable[[Found], bool | None], unit: str) -> None:
        """Hand all results to `on_chunk`, a chunk at a time, or stop when it returns true."""
        self.start(unit).run(on_chunk)

    def collect(
        self,
        unit: str,
        advice: str,
        *,
        other_columns: int = 2,
        limit: float = math.inf,
        keep: Callable[[Found], Found] | None = None,
    ) -> Collector:
        """Run the search and gather its results, within the memory limit.

        `unit`, `advice` and `other_columns` are those of `Collector`. The search stops early once
        it has more than `limit` results. `keep` returns the part of a chunk that is wanted.
        """
        collector = Collector(unit, advice, other_columns)

        def has_enough(chunk: Found) -> bool:
            collector(keep(chunk) if keep else chunk)
            return collector.rows > limit

        try:
            self.run(has_enough, unit)
        except BaseException:
            collector.chunks.clear()  # a notebook keeps the traceback, and with it the collector
            raise
        return collector


@dataclasses.dataclass
class Plan(_Runnable):
    """A search for closed, frequent, free or maximal sets."""

    table: Table
    query: Query
    known: Sequence[Found] = ()  # the results that the kernel leaves out
    step_limit: StepLimit | None = None  # with one, it may visit only `options.max_steps` sets

    @staticmethod
    def of(context: Context, min_count: int, max_len: int | None = None) -> Plan:
        """Plan the search for intents. It may leave out those that are longer than `max_len`."""
        query = Query(max_depth=max_len, decode=decoder(context))
        plan = Plan(pack_occurring(context, min_count), query)
        if context.n < min_count:
            return plan
        if closed_sets.transposing_pays_off(plan.table):
            dual = Dual(plan.table)
            # The transposed search cannot stop at a length, so the other one may be far shorter.
            transposed = Plan(dual.table, query._replace(max_depth=None, dual=dual))
            if max_len is None or transposed._finishes_before(plan):
                plan = transposed
        plan.known = list(map(plan.query.finish, _top_and_bottom(plan.table, context.n)))
        return plan

    @property
    def whole(self) -> Branch:
        """The branch that is the entire search."""
        return self.query.whole(self.table)

    def start(self, unit: str) -> WorkerPool[Branch, Found]:
        stacks = stack_budget()
        return WorkerPool(
            lambda: ItemsetSearcher(self.table, self.query, stacks),
            [self.whole],
            unit,
            known=self.known,
            step_limit=self.step_limit,
        )

    def count(self, unit: str) -> int:
        """Count the results, without listing them unless some have to be filtered out."""
        if self.query.keeps_all:
            pool = Plan(self.table, self.query.counting()).start(unit)
            pool.run(lambda _: None)
            return self.total(pool.steps)
        sizes: list[int] = []
        self.run(lambda chunk: sizes.append(len(chunk.counts)), unit)
        return sum(sizes)

    def counter(self) -> ItemsetSearcher:
        """Return a searcher that has begun to count the sets, for use on this thread."""
        searcher = ItemsetSearcher(self.table, self.query.counting())
        searcher.begin(self.whole)
        return searcher

    def exceeds(self, limit: int) -> bool:
        """Tell whether the search visits more than `limit` sets."""
        searcher = self.counter()
        while searcher.task and searcher.steps <= limit:
            searcher.advance()
        return searcher.steps > limit

    def _finishes_before(self, rival: Plan) -> bool:
        """Tell whether this needs no more work than a rival, by counting with both in turns.

        Turns are measured in work and not in time, so the answer is the same on every run. Once the
        rival has counted more sets than could be kept, it is taken to win, and is then refused.
        """
        first, second = self.counter(), rival.counter()
        with Progress("sets") as progress:
            while second.task and _BYTES_PER_SET * second.steps <= options.max_memory:
                first.advance()
                if first.task is None:
                    return True
                second.advance()
                progress.show(first.steps + second.steps)
        return False

    def total(self, visited: int) -> int:
        """Return the number of results, given how many sets the kernel visits in all branches."""
        return visited + sum(len(chunk.counts) for chunk in self.known)

    def partition(
        self, parts: Iterable[tuple[Branch, int]], *, is_first: bool
    ) -> tuple[Sets, Ints]:
        """List one partition of a distributed search on this thread: its sets and their counts.

        Each part is a branch and how many of its sets to list. The first partition also gets the
        results that lie in no branch.
        """
        searcher = ItemsetSearcher(self.table, self.query)
        chunks = list(self.known) if is_first else []
        for branch, size in parts:
            chunks += searcher.first(branch, size)
        return joined(chunks)


def _top_and_bottom(table: Table, n_objects: int) -> list[Found]:
    """Return the intents that the kernel cannot reach: the top, and a bottom without objects."""
    top = Sets.single(np.sort(table.codes[: table.universal]))
    intents = [Found((-1,), (top,), np.array([n_objects]))]
    has_full_row = table.rows.lengths.max(initial=table.universal) == table.width
    if table.min_count == 0 and not has_full_row:
        bottom = Sets.single(np.sort(table.codes))
        intents.append(Found((table.width,), (bottom,), np.array([0])))
    return intents


class BasisPlan(_Runnable):
    """A search for the implications that complete some background implications to a basis.

    The background is a pair of premises and conclusions, in levels, that hold in the context.
    Each chunk of results has two families: premises, and what their closures add to them.
    """

    def __init__(self, context: Context, min_count: int, background: tuple[Sets, Sets]) -> None:
        self.table = pack(context, min_count)
        self._decode, self._background = decoder(context), background
        # The kernel starts at the top intent, so the implication that leads there is made here.
        premise = pseudo_intents.closure_of_empty_set(*background)
        conclusion = np.setdiff1d(self.table.codes[: self.table.universal], premise)
        self._known = []
        if len(conclusion) and context.n >= min_count:
            sides = self._decode(Sets.single(premise)), self._decode(Sets.single(conclusion))
            self._known.append(Found((-1,), sides, np.array([context.n])))

    def start(self, unit: str) -> WorkerPool[Table, Found]:
        """Return a pool of one thread. Its steps are closed sets, whatever the results are."""
        searcher = BasisSearcher(self.table, self._background, self._decode)
        return WorkerPool(
            lambda: searcher,
            [self.table],
            "closed sets",
            threads=1,
            known=self._known,
            step_limit=StepLimit(searcher.describe, pseudo_intents.ADVICE),
        )
