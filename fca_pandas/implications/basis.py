"""Bases of implications: of a context, and of a set of rules.

The canonical basis is the smallest set of implications from which all others follow (Guigues and
Duquenne, "Familles minimales d'implications informatives résultant d'un tableau de données
binaires", Mathématiques et Sciences Humaines 95, 1986). With background implications it is the
smallest that completes them (Stumme 1996).

The *gain* of a set is its closure, less the set itself and the closures of its proper subsets. The
canonical direct basis leads from each set to its gain, so one pass over it closes any set (Bertet
and Monjardet, "The multiple facets of the canonical direct unit implicational basis", Theoretical
Computer Science 411, 2010).
"""

from collections.abc import Callable
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.context.context import Context
from fca_pandas.context.levels import Levels, binary_rows, check_minable, decoder, heights
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._algebra import to_levels
from fca_pandas.core._hash_index import lowered
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.core._subset_index import SetTrie, tagged
from fca_pandas.core._superset_index import InvertedIndex
from fca_pandas.frames.schema import MEASURES, refuse_dependencies, sides
from fca_pandas.implications.closure import Closure
from fca_pandas.implications.rule_set import RuleSet, implication_frame
from fca_pandas.lattice.order import Order
from fca_pandas.runtime.checks import check_choice
from fca_pandas.runtime.limits import StepLimit
from fca_pandas.runtime.parallel import in_batches, sets_in_batches
from fca_pandas.search._close_by_one import FREE
from fca_pandas.search._table import Table
from fca_pandas.search.buffers import Collector, Found
from fca_pandas.search.closed_sets import Query
from fca_pandas.search.plan import BasisPlan, Plan
from fca_pandas.search.pseudo_intents import ADVICE

Kind: TypeAlias = Literal["canonical", "direct"]

PREMISE_ADVICE = "Set a max_len, choose fewer columns"
_DIRECT_ADVICE = "Set a higher min_support, choose fewer columns"


def implications(
    context: Context,
    min_count: int,
    background: pd.DataFrame | None = None,
    kind: Kind = "canonical",
) -> pd.DataFrame:
    """Return the frame of a basis, as far as its premises meet the threshold."""
    check_choice("kind", kind, get_args(Kind))
    if kind == "direct":
        if background is not None:
            raise ValueError(
                "The direct basis takes no background: one pass must find all that follows."
            )
        return _direct_basis(context, min_count)
    plan = BasisPlan(context, min_count, _background(context, background))
    return _frame_of(plan.collect("implications", ADVICE, other_columns=len(MEASURES)), context)


def _frame_of(found: Collector, context: Context) -> pd.DataFrame:
    """Return the implications that a search has found as a frame, most frequent first."""
    (premises, conclusions), counts = found.most_frequent_first(2)
    return implication_frame(context, premises, conclusions, counts)


def _background(context: Context, rules: pd.DataFrame | None) -> tuple[Sets, Sets]:
    """Return, in levels, that each degree implies the next lower one, and the user's rules."""
    check_minable(context)
    steps = context.chain.steps
    levels = np.arange(len(context.attributes) * steps)
    upper = levels[levels % steps > 0]
    premises, conclusions = [Sets.singletons(upper)], [Sets.singletons(upper - 1)]
    if rules is not None:
        refuse_dependencies(rules, "be background knowledge")
        premise, conclusion = map(context.attribute_codes, sides(rules))
        holds = algebra.is_subset(conclusion, context.closures(premise))
        if not holds.all():
            raise ValueError(
                f"The background rule in row {rules.index[holds.argmin()]} does not hold in the "
                "table. Use df.fca.counterexamples(rules) to see where it fails."
            )
        premises.append(to_levels(premise, steps))
        conclusions.append(to_levels(conclusion, steps))
    return Sets.concat(premises), Sets.concat(conclusions)


def _direct_basis(context: Context, min_count: int) -> pd.DataFrame:
    """Return the frame of the canonical direct basis: each set that has a gain, with that gain.

    Such a set is a minimal generator, since otherwise a subset would have all its closure. So the
    search lists those, and each chunk is cut down to the sets with a gain as it arrives.
    """
    closures, width = context.closures, len(context.attributes)

    def close(sets: Sets) -> Sets:
        # The same closures, but a refusal gives advice that suits this search.
        return sets_in_batches(
            lambda start, stop: closures(sets.slice(start, stop)),
            sets.n,
            "closures",
            _DIRECT_ADVICE,
        )

    def with_gains(chunk: Found) -> Found:
        (premises,) = chunk.families
        added = algebra.difference(close(premises), premises)
        premises, added = premises.select(added.lengths > 0), added.select(added.lengths > 0)
        gained = gains(close, premises, added, width)
        premises, gained = premises.select(gained.lengths > 0), gained.select(gained.lengths > 0)
        return Found(chunk.key, (premises, gained), context.counts(premises))

    # The kernel leaves out the empty set.
    empty = [Found((-1,), (Sets.empty(1),), np.array([context.n]))]
    plan = Plan(
        _table_of_generators(context, min_count),
        Query(FREE, decode=decoder(context)),
        empty if context.n >= min_count else [],
        step_limit=StepLimit(lambda: "The search for the direct basis", _DIRECT_ADVICE),
    )
    found = plan.collect(
        "minimal generators", _DIRECT_ADVICE, other_columns=len(MEASURES), keep=with_gains
    )
    return _frame_of(found, context)


def _table_of_generators(context: Context, min_count: int) -> Table:
    """Return a table whose free sets include all minimal generators that meet the threshold.

    The search tells extents apart by their counts, and lists no set with the count 0.
    """
    rows, weights = binary_rows(context)
    width = len(context.attributes) * context.chain.steps
    if min_count == 0:  # a full row changes no closure, and gives every set a count
        rows = Sets.concat([rows, Sets.single(np.arange(width))])
        return Table.pack(rows.transpose(width), rows.n, None, min_count=1)
    if weights is not None:
        # The helper rows of a graded table must count, but all together less than one object.
        scale = np.count_nonzero(weights == 0) + 1
        weights, min_count = np.maximum(weights * scale, 1), min_count * int(scale)
    return Table.pack(rows.transpose(width), rows.n, weights, min_count)


def gains(close: Callable[[Sets], Sets], premises: Sets, conclusions: Sets, width: int) -> Sets:
    """Return of each conclusion what is in the closure of no proper subset of its premise."""
    subsets, places = set_keys.distinct(lowered(premises, np.arange(len(premises.codes))))
    groups = Sets.of(premises.offsets, places)
    return algebra.remainders(conclusions, close(subsets), groups, width)


def proper_premises(
    lacking: Sets, target: int, width: int, max_len: int, within: InvertedIndex | None
) -> tuple[Sets, bool]:
    """Return the minimal sets that imply a target, up to `max_len`, and whether that is all.

    `lacking` has the rows without the target, of which the maximal ones suffice. A set implies the
    target if none of them includes it (Ryssel, Distel and Borchmann 2014). So with a full row
    added, the minimal generators whose extent is that row alone are wanted. With `within`, the
    columns of a table, only premises that some row of that table includes are returned.
    """
    if lacking.n == 0:
        return Sets.empty(int(within is None or within.width > 0)), True
    others = np.flatnonzero(np.arange(width) != target)
    if lacking.lengths.max() == len(others):
        return Sets.empty(), True
    rows = Sets.concat([lacking, Sets.single(others)])
    table = Table.pack(rows.transpose(width), rows.n, None, min_count=1)
    step_limit = StepLimit(
        lambda: f"The search for premises of up to {max_len} columns", PREMISE_ADVICE
    )
    plan = Plan(table, Query(FREE, max_len), step_limit=step_limit)
    complete = True

    def keep_premises(chunk: Found) -> Found:
        nonlocal complete
        (sets,), is_premise = chunk.families, chunk.counts == 1
        complete &= not (sets.lengths[~is_premise] == max_len).any()
        sets = sets.select(is_premise)
        if within is not None:
            sets = sets.select(within.measure(sets) > 0)
        return Found(chunk.key, (sets,), np.ones(sets.n, np.int64))

    collected = plan.collect("sets", PREMISE_ADVICE, other_columns=0, keep=keep_premises)
    (found,), _ = collected.most_frequent_first(1)
    return found.select(Order(found, width).highest()), complete


def to_basis(rules: RuleSet) -> RuleSet:
    """Return the canonical basis of some rules, each in the place of one with the same closure.

    A premise is *saturated* by the rules whose premise has a smaller closure. Of the saturated
    premises that are not closed, the pseudo-intents are the minimal ones with each closure. No
    premise depends on another's result, so all threads can work.
    """
    close = Closure(rules)
    closures = set_keys.once_each(close, rules.itemsets)  # far fewer differ than premises do
    sizes = heights(closures)
    saturated = close(rules.premises, tiers=sizes, limits=sizes)
    useful = np.flatnonzero(heights(saturated) < sizes)
    rules = rules.replace(premises=saturated, conclusions=closures).take(useful)
    firsts, _ = set_keys.classes(rules.premises)
    rules = rules.take(firsts)
    return rules.take(_minimal_in_class(rules, set_keys.number(rules.conclusions))).reduced()


def _minimal_in_class(rules: RuleSet, classes: Ints) -> Flags:
    """Tell which of some distinct premises include no other of their class."""

    def work(start: int, stop: int) -> Flags:
        reached = levels.reached(rules.premises.slice(start, stop))
        return trie.count_subsets(tagged(reached, classes[start:stop], rules.n), at_most=2) == 1

    levels = Levels.of([rules.premises], rules.n_attributes, rules.steps)
    paths = tagged(levels.top(rules.premises), classes, rules.n)
    trie = SetTrie.of(paths, rules.n + levels.width)
    return np.concatenate(in_batches(work, rules.n, "rules"))
