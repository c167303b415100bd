"""Mining and scoring on the workers of Dask.

A search takes three stages:

1. `distinct_rows` reduces the tall, partitioned table to its distinct rows, each with the number of
   its copies.
2. `_survey` cuts the search of those into *stretches* of known size. Subtrees differ in size by
   many orders of magnitude, and nothing predicts which are large. So the workers first count them,
   which is quicker than listing.
3. Each partition of the result repeats its own stretches when it is computed, so the sets never
   pass through the client.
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
from fca_pandas.search.closed_sets import Branch
from fca_pandas.search.plan import Plan

if TYPE_CHECKING:
    from dask.dataframe import DataFrame, Series
    from dask.delayed import Delayed

dask, dd = require("dask", "dask"), require("dask.dataframe", "dask")

STRETCH = 100_000  # the most sets in a stretch
FIRST_ROUND, _LONGEST_ROUND = 0.02, 0.5  # of the survey, in seconds
_PARTITION = 1_000_000  # the sets in a partition of a large result
_SPLITS = 32  # the parts that are split off a branch which is unfinished after a round
_FAN_IN = 8  # how many delayed values one task merges
_SEARCHES = {"frequent": FREQUENT, "closed": CLOSED, "maximal": MAXIMAL, "generators": FREE}

# Turns the sets of one partition and their counts into its rows.
_Framer: TypeAlias = Callable[[Context, Plan, Sets, Ints], pd.DataFrame]


# The distinct rows


def distinct_rows(table: DataFrame | Series) -> Delayed:
    """Return a delayed `Context` of the distinct rows, numbered and weighted by their copies."""
    return _fold(_merge, [dask.delayed(_reduce)(part) for part in table.to_delayed()])


def _fold(merge: Callable[..., object], parts: list[Delayed]) -> Delayed:
    """Merge delayed values a few at a time, so that no worker holds them all."""
    while len(parts) > 1:
        groups = (parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN))
        parts = [dask.delayed(merge)(*group) for group in groups]
    return parts[0]


def _read_partition(part: pd.DataFrame | pd.Series) -> Context:
    """Read one partition. Its row labels may repeat, since no result here names an object."""
    return context_of(part if part.index.is_unique else part.reset_index(drop=True))


def _reduce(part: pd.DataFrame | pd.Series) -> Context:
    return _merge(_read_partition(part))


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


# The survey


class _Stretch(NamedTuple):
    """The first `size` sets of a branch."""

    branch: Branch
    size: int


class _Batch:
    """A list that is wrapped, so that Dask does not search it for tasks."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items


def _worker_threads() -> int:
    """Count the threads of the cluster, or else those of the local scheduler."""
    client = getattr(dask.base.get_scheduler(), "__self__", None)
    if hasattr(client, "nthreads"):
        return max(sum(client.nthreads().values()), 1)  # type: ignore[union-attr]
    return dask.config.get("num_workers", None) or dask.system.CPU_COUNT


def _survey(plan: Delayed, unit: str) -> list[_Stretch]:
    """Cut the search of a delayed `Plan` into stretches of at most `STRETCH` sets.

    The workers count in short rounds. What is unfinished after one is split and shared out again.
    """
    branches, seconds, counted = [plan.whole.compute()], FIRST_ROUND, 0
    stretches: list[_Stretch] = []
    with Progress(unit) as progress:
        while branches:
            n_jobs = min(_worker_threads(), len(branches))
            batches = [_Batch(branches[job::n_jobs]) for job in range(n_jobs)]
            jobs = [dask.delayed(_count)(plan, batch, seconds) for batch in batches]
            branches, seconds = [], min(2 * seconds, _LONGEST_ROUND)
            for done, left in dask.compute(*jobs):
                stretches += done
                branches += left
                counted += sum(stretch.size for stretch in done)
            # The largest subtrees are near the top and late, and each job starts with its last.
            branches.sort(key=lambda branch: (-len(branch.lows), branch.lows))
            progress.show(counted)
    return stretches


def _count(plan: Plan, batch: _Batch, seconds: float) -> tuple[list[_Stretch], list[Branch]]:
    """Count for so many seconds. Return what was counted, and the branches that are left."""
    searcher = plan.counter()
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
                stretches.append(_Stretch(start, searcher.steps - before))
            if time.monotonic() > deadline:
                splits = [searcher.split(_SPLITS) for _ in range(_SPLITS if searcher.task else 0)]
                return stretches, [*branches, *filter(None, [*splits, searcher.rest()])]
            start = searcher.rest()
    return stretches, []


def _partitions(stretches: list[_Stretch]) -> list[_Batch]:
    """Pack stretches into partitions of nearly equal size, several for each worker thread."""
    total = sum(stretch.size for stretch in stretches)
    n = max(math.ceil(total / _PARTITION), min(4 * _worker_threads(), total // STRETCH), 1)
    batches = [_Batch([]) for _ in range(n)]
    loads = [(0, number) for number in range(n)]
    for stretch in sorted(stretches, key=lambda stretch: -stretch.size):
        load, number = loads[0]
        batches[number].items.append(stretch)
        heapq.heapreplace(loads, (load + stretch.size, number))
    return batches


# Listing


def concepts(context: Delayed, min_count: int) -> DataFrame:
    """Return the concepts of a delayed table as a Dask frame."""
    plan = dask.delayed(Plan.of)(context, min_count).persist()
    return _listed(context, plan, _survey(plan, "concepts"), _concept_rows)


def count_concepts(context: Delayed, min_count: int) -> int:
    """Count the concepts of a delayed table, without listing them if that can be done."""
    plan = dask.delayed(Plan.of)(context, min_count).persist()
    stretches = _survey(plan, "concepts")
    visited = sum(stretch.size for stretch in stretches)
    total, keeps_all = dask.compute(plan.total(visited), plan.query.keeps_all)
    return total if keeps_all else len(_listed(context, plan, stretches, _concept_rows))


def itemsets(context: Delayed, min_count: int, kind: ItemsetKind, max_len: int | None) -> DataFrame:
    """Return the itemsets of a delayed table as a Dask frame."""
    plan = dask.delayed(plan_itemsets)(context, min_count, _SEARCHES[kind], max_len).persist()
    framer = partial(_itemset_rows, kind=kind, min_count=min_count, max_len=max_len)
    return _listed(context, plan, _survey(plan, "itemsets"), framer)


def _listed(
    context: Delayed, plan: Delayed, stretches: list[_Stretch], framer: _Framer
) -> DataFrame:
    """Return the Dask frame of the results of a surveyed search.

    The table and the plan stay on the workers, where Dask can rebuild them if one dies.
    """
    partition = partial(dask.delayed(_partition), context, plan, framer)
    batches = _partitions(stretches)
    parts = [partition(batch, is_first=number == 0) for number, batch in enumerate(batches)]
    meta = partition(_Batch([]), is_first=False).compute()
    return dd.from_delayed(parts, meta=meta, verify_meta=False)


def _partition(
    context: Context, plan: Plan, framer: _Framer, batch: _Batch, is_first: bool
) -> pd.DataFrame:
    return framer(context, plan, *plan.partition(batch.items, is_first=is_first))


def _concept_rows(context: Context, _plan: Plan, intents: Sets, counts: Ints) -> pd.DataFrame:
    """Make a concept frame without extents, since the distinct rows have no labels."""
    return concept_frame(context, intents, counts).drop(columns="extent")


def _itemset_rows(
    context: Context,
    plan: Plan,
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
    elif kind == "maximal" and plan.query.kind != MAXIMAL:  # the plan is for all closed sets
        found = found.where(are_maximal(context, found, max(min_count, 1)))
    return itemset_frame(SetArray(found.sets, found.dtype), found.counts, context.n)


# Scoring


def score(table: DataFrame | Series, rules: pd.DataFrame) -> pd.DataFrame:
    """Measure rules on a partitioned table, by adding up their counts in each partition."""
    premises, conclusions = sides(rules)
    shipped = dask.delayed(pd.DataFrame({"premise": premises, "conclusion": conclusions}))
    parts = [dask.delayed(_count_rules)(part, shipped) for part in table.to_delayed()]
    counts, n = _fold(_add_counts, parts).compute()
    return scoring.scored(rules, counts, n)


def _count_rules(part: pd.DataFrame | pd.Series, rules: pd.DataFrame) -> tuple[Ints, int]:
    context = _read_partition(part).under("at_least")
    return scoring.count_rules(context, rules, isinstance(part, pd.Series)), context.n


def _add_counts(*parts: tuple[Ints, int]) -> tuple[Ints, int]:
    return np.sum([counts for counts, _ in parts], axis=0), sum(n for _, n in parts)
