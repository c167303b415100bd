"""Mining and scoring on the workers. A search is first cut into parts of known size.

Subtrees differ in size by many orders of magnitude, and nothing predicts which are large. So the
workers first count them, which is quicker than listing. They do that in short rounds, and what is
unfinished after a round is split and shared out again.

A tall, partitioned table is first reduced to its distinct rows, each with the number of its copies.
A search of those is counted and cut up (see `survey`). Each partition of the result then repeats
its own part of the search when it is computed, so the sets never pass through the client.
"""

from __future__ import annotations

import heapq
import math
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.accessors.base import context_of
from fca_pandas.arrays import set_keys
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.association import scoring
from fca_pandas.association.itemsets import (
    Family,
    ItemsetKind,
    are_maximal,
    generators_among,
    plan_itemsets,
)
from fca_pandas.context.context import Context
from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.schema import itemset_frame, sides
from fca_pandas.lattice.concepts import concept_frame
from fca_pandas.runtime.checks import require
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.progress import Progress
from fca_pandas.search._close_by_one import CLOSED, FREE, FREQUENT, MAXIMAL
from fca_pandas.search.closed_sets import Branch, ItemsetSearcher
from fca_pandas.search.plan import Plan

if TYPE_CHECKING:
    from dask.dataframe import DataFrame, Series
    from dask.delayed import Delayed


STRETCH = 100_000  # sets
PARTITION = 1_000_000
FIRST_ROUND, LONGEST_ROUND = 0.02, 0.5  # seconds
_SPLITS = 32


class Stretch(NamedTuple):
    """The first `size` sets of a branch."""

    branch: Branch
    size: int


class Batch:
    """A list that is wrapped, so that Dask does not search it for tasks."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items


def worker_threads() -> int:
    """Count the threads of the cluster, or else those of the local scheduler."""
    client = getattr(dask.base.get_scheduler(), "__self__", None)
    if hasattr(client, "nthreads"):
        return max(sum(client.nthreads().values()), 1)  # type: ignore[union-attr]
    return dask.config.get("num_workers", None) or dask.system.CPU_COUNT


def survey(plan: Delayed, whole: Branch, unit: str) -> list[Stretch]:
    """Cut the search of a delayed `Plan` into stretches of at most `STRETCH` sets."""
    branches, seconds, counted = [whole], FIRST_ROUND, 0
    stretches: list[Stretch] = []
    with Progress(unit) as progress:
        while branches:
            n_jobs = min(worker_threads(), len(branches))
            batches = [Batch(branches[job::n_jobs]) for job in range(n_jobs)]
            jobs = [dask.delayed(_count)(plan, batch, seconds) for batch in batches]
            branches, seconds = [], min(2 * seconds, LONGEST_ROUND)
            for done, left in dask.compute(*jobs):
                stretches += done
                branches += left
                counted += sum(stretch.size for stretch in done)
            # The largest subtrees are near the top and late, and each job starts with its last.
            branches.sort(key=lambda branch: (-len(branch.lows), branch.lows))
            progress.show(counted)
    return stretches


def _count(plan: Plan, batch: Batch, seconds: float) -> tuple[list[Stretch], list[Branch]]:
    """Count for so many seconds. Return what was counted, and the branches that are left."""
    searcher = ItemsetSearcher(plan.table, plan.query.counting())
    branches, stretches = list(batch.items), []
    deadline = time.monotonic() + seconds
    while branches:
        start = branches.pop()
        searcher.begin(start)
        while start is not None:
            before = searcher.steps
            while searcher.task and searcher.steps < before + STRETCH:
                searcher.advance(limit=before + STRETCH)
                if searcher.steps > before and time.monotonic() > deadline:
                    break
            if searcher.steps > before:
                stretches.append(Stretch(start, searcher.steps - before))
            if time.monotonic() > deadline:
                splits = [searcher.split(_SPLITS) for _ in range(_SPLITS if searcher.task else 0)]
                return stretches, [*branches, *filter(None, [*splits, searcher.rest()])]
            start = searcher.rest()
    return stretches, []


def partitions(stretches: list[Stretch]) -> list[Batch]:
    """Pack stretches into partitions of nearly equal size, several for each worker thread."""
    total = sum(stretch.size for stretch in stretches)
    n = max(math.ceil(total / PARTITION), min(4 * worker_threads(), total // STRETCH), 1)
    batches = [Batch([]) for _ in range(n)]
    loads = [(0, number) for number in range(n)]
    for stretch in sorted(stretches, key=lambda stretch: -stretch.size):
        load, number = loads[0]
        batches[number].items.append(stretch)
        heapq.heapreplace(loads, (load + stretch.size, number))
    return batches


dask, dd = require("dask", "dask"), require("dask.dataframe", "dask")

_FAN_IN = 8


def distinct_rows(table: DataFrame | Series) -> Delayed:
    """Return a delayed `Context` of the distinct rows, numbered and weighted by their copies."""
    return fold(_merge, [dask.delayed(_reduce)(part) for part in table.to_delayed()])


def fold(merge: Callable[..., object], parts: list[Delayed]) -> Delayed:
    """Merge delayed values a few at a time, so that no worker holds them all."""
    while len(parts) > 1:
        groups = (parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN))
        parts = [dask.delayed(merge)(*group) for group in groups]
    return parts[0]


def read_partition(part: pd.DataFrame | pd.Series) -> Context:
    """Read one partition. Its row labels may repeat, since no result here names an object."""
    return context_of(part if part.index.is_unique else part.reset_index(drop=True))


def _reduce(part: pd.DataFrame | pd.Series) -> Context:
    return _merge(read_partition(part))


def _merge(*parts: Context) -> Context:
    """Join some tables into one that has each of their rows once, with the sum of its weights."""
    arrays = [
        SetArray(part.rows, SetDtype(part.attributes, part.chain, levels=part.levels))
        for part in parts
    ]
    rows = SetArray._concat_same_type(arrays)
    copies = [np.ones(part.rows.n) if part.weights is None else part.weights for part in parts]
    distinct, numbers = set_keys.distinct(rows.sets)
    check_memory(distinct.nbytes, f"{distinct.n:,} distinct rows", "Choose fewer columns")
    return Context(
        pd.RangeIndex(distinct.n),
        rows.dtype.universe,
        rows=distinct,
        chain=rows.dtype.chain,
        levels=rows.dtype.levels,
        declared_steps=math.lcm(*(part.declared_steps for part in parts)),
        weights=np.bincount(numbers, np.concatenate(copies)).astype(np.int64),
    )


# Searches


Planner: TypeAlias = Callable[[Context], Plan]
Framer: TypeAlias = Callable[[Context, Sets, Ints], pd.DataFrame]

_SEARCHES = {"frequent": FREQUENT, "closed": CLOSED, "maximal": MAXIMAL, "generators": FREE}


class Search:
    """A surveyed search. The table stays on the workers, where Dask can rebuild it if one dies."""

    def __init__(self, context: Delayed, planner: Planner, unit: str) -> None:
        self._context, self._plan = dask.persist(context, dask.delayed(planner)(context))
        whole, self.keeps_all = dask.delayed(_outline)(self._plan).compute()
        self._stretches: list[Stretch] = survey(self._plan, whole, unit)

    @property
    def size(self) -> int:
        """How many sets the search finds."""
        visited = sum(stretch.size for stretch in self._stretches)
        return dask.delayed(Plan.total)(self._plan, visited).compute()

    def to_frame(self, framer: Framer) -> DataFrame:
        """Make a Dask frame. `framer` turns the sets of one partition into its rows."""
        meta = dask.delayed(_partition)(self._context, self._plan, framer, Batch([])).compute()
        parts = [
            dask.delayed(_partition)(self._context, self._plan, framer, batch, number == 0)
            for number, batch in enumerate(partitions(self._stretches))
        ]
        return dd.from_delayed(parts, meta=meta, verify_meta=False)


def _outline(plan: Plan) -> tuple[Branch, bool]:
    return plan.query.whole(plan.table), plan.query.keeps_all


def _partition(
    context: Context, plan: Plan, framer: Framer, batch: Batch, is_first: bool = False
) -> pd.DataFrame:
    return framer(context, *plan.partition(batch.items, is_first=is_first))


def concepts(context: Delayed, min_count: int) -> DataFrame:
    """Return the concepts of a delayed table as a Dask frame."""
    return _concept_search(context, min_count).to_frame(_concept_rows)


def count_concepts(context: Delayed, min_count: int) -> int:
    """Count the concepts of a delayed table, without listing them if that can be done."""
    search = _concept_search(context, min_count)
    return search.size if search.keeps_all else len(search.to_frame(_concept_rows))


def itemsets(context: Delayed, min_count: int, kind: ItemsetKind, max_len: int | None) -> DataFrame:
    """Return the itemsets of a delayed table as a Dask frame."""
    planner = partial(plan_itemsets, min_count=min_count, kind=_SEARCHES[kind], max_len=max_len)
    framer = partial(_itemset_rows, kind=kind, min_count=min_count, max_len=max_len)
    return Search(context, planner, "itemsets").to_frame(framer)


def _concept_search(context: Delayed, min_count: int) -> Search:
    return Search(context, partial(Plan.of, min_count=min_count), "concepts")


def _concept_rows(context: Context, intents: Sets, counts: Ints) -> pd.DataFrame:
    """Make a concept frame without extents, since the distinct rows have no labels."""
    return concept_frame(context, intents, counts).drop(columns="extent")


def _itemset_rows(
    context: Context,
    sets: Sets,
    counts: Ints,
    *,
    kind: ItemsetKind,
    min_count: int,
    max_len: int | None,
) -> pd.DataFrame:
    """Make an itemset frame. A partition cannot see the other sets, so it asks the table."""
    found = Family(sets, counts, context.intent_dtype).up_to(max_len)
    if kind == "generators":
        found = generators_among(context, found)
    elif kind == "maximal":
        found = found.where(are_maximal(context, found, max(min_count, 1)))
    return itemset_frame(SetArray(found.sets, found.dtype), found.counts, context.n)


def score(table: DataFrame | Series, rules: pd.DataFrame) -> pd.DataFrame:
    """Measure rules on a partitioned table, by adding up their counts in each partition."""
    premises, conclusions = sides(rules)
    shipped = dask.delayed(pd.DataFrame({"premise": premises, "conclusion": conclusions}))
    parts = [dask.delayed(_count_rules)(part, shipped) for part in table.to_delayed()]
    counts, n = fold(_add_counts, parts).compute()
    return scoring.scored(rules, counts, n)


def _count_rules(part: pd.DataFrame | pd.Series, rules: pd.DataFrame) -> tuple[Ints, int]:
    context = read_partition(part).under("at_least")
    return scoring.count_rules(context, rules, isinstance(part, pd.Series)), context.n


def _add_counts(*parts: tuple[Ints, int]) -> tuple[Ints, int]:
    return np.sum([counts for counts, _ in parts], axis=0), sum(n for _, n in parts)
