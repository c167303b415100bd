"""The best items to add to each of many baskets, from rules of any confidence.

A rule applies to a basket that holds its premise, and offers each item of its conclusion. An item
scores as the best rule that offers it. Rules are not chained, since that is sound for exact ones
only; `implications.advice` does that.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.inputs import SetsLike
from fca_pandas.arrays.labels import positions
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.association._offers import NO_OFFER, Offers, choose_offers
from fca_pandas.association.pruning import check_labels
from fca_pandas.association.scoring import values_of
from fca_pandas.context.convert import read_sets
from fca_pandas.context.levels import Levels, heights
from fca_pandas.core._jit import Codes, Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.core._subset_index import SetTrie
from fca_pandas.frames.consistency import StatedMeasures
from fca_pandas.frames.measures import as_merits
from fca_pandas.frames.schema import refuse_dependencies
from fca_pandas.implications.closure import as_known
from fca_pandas.implications.rule_set import RuleSet, check_spelling
from fca_pandas.runtime.limits import Budget
from fca_pandas.runtime.parallel import check_batch, in_batches

_BYTES_PER_SUGGESTION = 80  # of the result, and of the arrays on the way to it
_ADVICE = "Lower k, pass fewer baskets at a time"


def suggest(frame: pd.DataFrame, baskets: SetsLike, k: int, by: str) -> pd.DataFrame:
    """Return the `k` best items for each basket, with the score and the label of their rules."""
    refuse_dependencies(frame, "suggest items")
    check_labels(frame)
    stated = StatedMeasures(frame)
    scores = stated.confidences if by == "confidence" else values_of(frame, by)
    rules = _best_first(stated, as_merits(scores, by))
    basket_labels, sets = _read_baskets(baskets, rules)
    places, ranks, offers = _choose(rules, sets, k)
    rows = rules.rows[rules.conclusions.owners[offers]]
    columns = {
        "basket": basket_labels.to_flat_index().take(places),
        "item": rules.dtype.universe.to_flat_index().take(rules.conclusions.codes[offers]),
        "rank": ranks + 1,
        "score": scores[rows],
        "rule": frame.index.to_flat_index().take(rows),
    }
    return pd.DataFrame(columns, copy=False)


def _best_first(stated: StatedMeasures, merits: Floats) -> RuleSet:
    """Sort the rules by merit, and among equals the more frequent and then the simpler first.

    Rules of unknown merit are left out. So are those that no row bears out: such an implication
    has the confidence 1 and concludes every item there is.
    """
    rules = RuleSet.read(stated.frame)
    frequencies = stated.frequencies
    order = np.lexsort([heights(rules.premises), -frequencies, -merits])
    usable = ~np.isnan(merits) & (frequencies != 0)
    return rules.take(order[usable[order]])


def _read_baskets(baskets: SetsLike, rules: RuleSet) -> tuple[pd.Index, SetArray]:
    """Return the label of each basket, and its items."""
    if isinstance(baskets, list | dict):
        cells = baskets.values() if isinstance(baskets, dict) else baskets
        if _are_baskets(cells, rules.dtype.universe):
            baskets = pd.Series(baskets)
    given = read_sets(baskets, rules.dtype.levels)
    check_spelling(rules.dtype.universe, given.sets.dtype.universe)
    if isinstance(baskets, pd.Series | pd.DataFrame) and not given.single:
        return baskets.index, given.sets
    return pd.RangeIndex(len(given.sets)), given.sets


def _are_baskets(cells: Iterable[object], items: pd.Index) -> bool:
    """Tell several baskets from the items of one. A tuple is an item only where some are tuples."""
    if any(isinstance(x, tuple) for x in items):
        return any(is_list_like(x) and not isinstance(x, tuple) for x in cells)
    return any(map(is_list_like, cells))


def _choose(rules: RuleSet, baskets: SetArray, k: int) -> tuple[Ints, Ints, Codes]:
    """For each suggestion, return the position of its basket, its rank from 0, and its offer."""
    known = as_known(baskets, rules.dtype.replace(closed=False))
    # `known` lacks an item that is held to a lower degree than any rule speaks of.
    codes = positions(rules.dtype.universe, baskets.dtype.universe)
    held = baskets.sets.without_ranks().recode(codes) if baskets.sets.graded else known
    levels = Levels.of([rules.premises], rules.n_attributes, rules.steps)
    premises, premise_of_rule = set_keys.distinct(levels.top(rules.premises))
    premise_of_offer = Sets.singletons(premise_of_rule[rules.conclusions.owners])
    offers = Offers(
        SetTrie.of(premises, levels.width),
        premise_of_offer.transpose(premises.n),
        rules.conclusions.codes,
    )
    k = min(k, max(rules.n_attributes, 1))
    budget = Budget("suggestions", _ADVICE)

    def work(start: int, stop: int) -> tuple[Ints, Ints, Codes]:
        check_batch(4 * k * (stop - start), f"Choosing {k:,} items for a basket", _ADVICE)
        reached = levels.reached(known.slice(start, stop))
        taken = np.full(rules.n_attributes, NO_OFFER, np.int64)
        chosen = np.full((stop - start, k), NO_OFFER, np.int32)
        search = offers.premises.new_search()
        choose_offers(offers, search, reached, held.slice(start, stop), taken, chosen)
        places, ranks = np.nonzero(chosen != NO_OFFER)
        budget.spend(_BYTES_PER_SUGGESTION * len(ranks), len(ranks))
        return start + places, ranks, chosen[places, ranks]

    batches = in_batches(work, len(baskets), "baskets")
    places, ranks, chosen = map(np.concatenate, zip(*batches, strict=True))
    return places, ranks, chosen
