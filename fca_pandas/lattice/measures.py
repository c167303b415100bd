"""The measures of concepts: probability, separation, stability, robustness and similarity.

Probability and separation follow Klimushkin, Obiedkov and Roth (2010), and similarity follows
Alqadah and Bhatnagar (2011). All but similarity are defined for binary tables only.

Robustness keeps each row with the chance alpha, and stability is robustness at alpha = 1/2. Both
are sums over subconcepts (see `Failures`), which are mined here, so the result does not depend on
what else a user's frame holds. Subconcepts that are too small to matter are left out; see `_reach`.
"""

import math
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.context.context import Context
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Flags, Floats, Ints, Records
from fca_pandas.core._sets import Sets, weigh
from fca_pandas.core._superset_index import InvertedIndex
from fca_pandas.frames.schema import set_column
from fca_pandas.lattice._measures import (
    FAILURE,
    Failures,
    RandomTable,
    count_and_check,
    largest_refinements,
    sum_up,
)
from fca_pandas.lattice.order import Order
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.parallel import check_sets, in_batches, per_set
from fca_pandas.runtime.progress import Progress, tracked
from fca_pandas.search.plan import Plan

Method: TypeAlias = Literal["jaccard", "sorensen", "symmetric_difference"]

_ADVICE = 'Exact stability needs the subconcepts too: use method="delta"'
_PRECISION = 54  # bits: one more than a float has
_CONCEPTS_PER_RUN = 2000  # about what can be mined and summed while another run is set up


def binary_intents(context: Context, concepts: pd.DataFrame, measure: str) -> Sets:
    """Return the intents of a concept frame as codes, for a measure that allows no degrees."""
    intents = set_column(concepts, "intent")
    if context.chain.graded or (intents.degrees < 1).any():
        raise ValueError(
            f"{measure.capitalize()} is defined for binary tables only, and there are degrees "
            "here. Make the table binary, as with df >= 0.5, and mine that."
        )
    return context.attribute_codes(intents)


def counted_intents(context: Context, concepts: pd.DataFrame, measure: str) -> tuple[Sets, Ints]:
    """Return a frame's intents and the sizes of their extents, if all are closed in the table."""
    intents = binary_intents(context, concepts, measure)
    columns, rows = InvertedIndex.of(context.columns, len(context.objects)), context.rows

    def work(start: int, stop: int) -> tuple[Ints, Flags]:
        return count_and_check(columns, rows, intents.slice(start, stop))

    counts, are_closed = zip(*in_batches(work, intents.n, "concepts"), strict=True)
    check_closed(concepts, np.concatenate(are_closed))
    return intents, np.concatenate(counts)


def check_closed(concepts: pd.DataFrame, are_closed: Flags) -> None:
    """Refuse a frame whose rows are not all concepts of the table."""
    if not are_closed.all():
        raise ValueError(
            f"The intent in row {mention(concepts.index[~are_closed])} is not closed in this "
            "table. Use the table that the concepts were mined from."
        )


# Probability and separation


def probability(context: Context, intents: Sets) -> Floats:
    """Return the chance that each intent is closed in a table with independent columns."""
    table = RandomTable.of(context.columns.lengths, context.n)
    return per_set(table.probabilities, intents, "concepts")


def separation(context: Context, intents: Sets, counts: Ints) -> Floats:
    """Return each concept's share of the crosses in its rows and columns."""
    columns, row_lengths = InvertedIndex.of(context.columns, context.rows.n), context.rows.lengths

    def work(start: int, stop: int) -> Ints:
        # The sizes of the extents are known, which saves half the work of deriving them.
        check_sets(counts[start:stop], graded=False)
        objects = Sets.allocate(counts[start:stop])
        columns.measure(intents.slice(start, stop), into=objects)
        return weigh(objects, row_lengths)

    in_rows = np.concatenate(in_batches(work, intents.n, "concepts"))
    area = counts * intents.lengths
    touched = in_rows + weigh(intents, context.columns.lengths) - area
    return np.divide(area, touched, out=np.full(intents.n, np.nan), where=touched > 0)


def own_objects(context: Context, intents: Sets) -> Ints:
    """Count each concept's objects that are in no subconcept: those whose row is its intent."""
    firsts, classes = set_keys.classes(context.rows)
    found = set_keys.find(intents, context.rows.take(firsts))
    return np.append(np.bincount(classes), 0)[found]  # An intent that is no row is found at -1.


# Stability and robustness


def robustness(context: Context, intents: Sets, counts: Ints, alpha: float) -> Floats:
    """Return the chance that each intent stays closed if a row is kept with chance `alpha`."""
    factors, gaps = _failures(context, intents, counts - _reach(context, alpha), alpha)
    return np.clip(1 - factors * (1 - alpha) ** gaps, 0, 1)


def log_stability(context: Context, intents: Sets, counts: Ints) -> Floats:
    """Return -log2(1 - stability), to full precision however close to 1 the stability is."""
    floors = counts - _reach(context, 0.5)
    # The chance of failure is at least 2 ** -delta. For all its bits, reach that much further.
    if (large := np.flatnonzero(floors > 0)).size:
        nearest = delta(context, intents.take(large))
        floors[large] -= np.where(np.isinf(nearest), 0, nearest).astype(np.int64)
    factors, gaps = _failures(context, intents, floors, 0.5)
    with np.errstate(divide="ignore"):
        return np.maximum(gaps - np.log2(factors), 0)


def delta(context: Context, intents: Sets) -> Floats:
    """Return the fewest objects lost on the way to a lower neighbour (Buzmakov et al. 2014).

    It is 0 for a set that is not closed, since a further attribute then loses none.
    """
    derive, rows = context.extents.directly, context.rows
    columns = InvertedIndex.of(context.columns, rows.n)

    def work(part: Sets) -> Floats:
        extents = derive(part)
        kept = largest_refinements(part, extents, rows, columns)
        return np.where(kept < 0, np.inf, extents.lengths - kept)

    return per_set(work, intents, "concepts")


def _reach(context: Context, alpha: float) -> int:
    """Return a number r such that subconcepts with over r objects fewer change no robustness.

    The proof has three steps. Let q = 1 - alpha be the chance that an object is dropped.

    1. A sample keeps the intent if no further attribute is common to all of it. A set X of further
       attributes is common to it if all objects that lack some of X are dropped. With loss(X) such
       objects, that has the chance q ** loss(X). So by inclusion and exclusion, the robustness is
       the sum of (-1) ** len(X) * q ** loss(X) over all sets X.
    2. The sum over subconcepts has the same terms, grouped by the subconcept that X leads to. So
       leaving out the subconcepts that lose more than r objects leaves out just the terms with
       loss(X) > r. Each of them is smaller than q ** r.
    3. There are at most 2 ** attributes terms, but in a wide table fewer count. At most
       s = n * 2 ** longest sets X lie inside one of the n rows. All other sets lose the whole
       extent, so their terms differ only in sign. The signs of all sets add up to 0, so those of
       the other sets add up to between -s and s. That leaves at most 2 * s terms.

    So with 2 ** t terms the error is below 2 ** t * q ** r, and r is chosen to make that at most
    `2 ** -_PRECISION`.
    """
    if alpha == 1:
        return 0
    longest = int(context.rows.lengths.max(initial=0))
    log_terms = min(len(context.attributes), longest + context.n.bit_length() + 1)
    bits_per_object = -math.log1p(-alpha) / math.log(2)
    if bits_per_object * context.n <= _PRECISION + log_terms:
        return context.n
    return math.ceil((_PRECISION + log_terms) / bits_per_object)


def _failures(context: Context, intents: Sets, floors: Ints, alpha: float) -> tuple[Floats, Ints]:
    """Return the chance that each intent does not stay closed, as `factor * (1 - alpha) ** gap`.

    Each needs its subconcepts down to the count in `floors`. One search serves all, unless they are
    a few scattered over a large lattice. Then it is given up, and each intent that is still open
    gets a search of its own, which may settle others below it too.
    """
    factors, gaps = np.full(intents.n, np.nan), np.zeros(intents.n, np.int64)
    floors, extents = np.maximum(floors, 0), context.extents

    def settle(group: Ints, limit: float) -> None:
        """Mine and sum up below the supremum of a group, unless that has over `limit` concepts."""
        shared = intents.take(group).frequencies(len(context.attributes)) == len(group)
        rows = context.rows.take(extents.directly(Sets.single(np.flatnonzero(shared))).codes)
        below = Context(pd.RangeIndex(rows.n), context.attributes, rows=rows)
        floor = int(floors[group].min())
        mined = Plan.of(below, floor).collect("concepts", _ADVICE, limit=limit)
        if mined.rows > limit:
            return
        (sets,), counts = mined.most_frequent_first(1)
        order = Order(sets, len(context.attributes))
        terms = _terms(order, counts, alpha)
        wanted = np.flatnonzero(np.isnan(factors) & (floors >= floor))
        found = order.table.find(intents.take(wanted))
        wanted, found = wanted[found >= 0], found[found >= 0]
        factors[wanted] = terms["factor"][found]
        gaps[wanted] = counts[found] - terms["nearest"][found]

    if intents.n > 1:
        settle(np.arange(intents.n), _CONCEPTS_PER_RUN * intents.n)
    still_open = np.flatnonzero(np.isnan(factors))
    for row in tracked(still_open[np.argsort(intents.lengths[still_open])], "concepts"):
        if np.isnan(factors[row]):
            settle(np.array([row]), math.inf)
    return factors, gaps


def _terms(order: Order, counts: Ints, alpha: float) -> Records:
    """Return a `FAILURE` for each concept of an order that lists the most frequent first."""
    terms = np.zeros(order.n, FAILURE)
    failures = Failures(counts, (1 - alpha) ** np.arange(counts[0] + 1), terms)
    are_extents = order.dual is not None
    order = order.dual or order
    # With the frequent members first, the paths of a chain of concepts lie on one another.
    rarity = np.argsort(-order.sets.frequencies(order.width), kind="stable").argsort()
    order = Order(order.sets.recode(rarity), order.width)
    search, row = order.trie.new_search(), order.n
    with Progress("concepts", order.n) as progress:
        while row := sum_up(order.trie, search, order.sets, are_extents, failures, row):
            progress.show(order.n - row)
    return terms


# Similarity


def similarities(concepts: pd.DataFrame, rows: Ints, method: Method, weight: float) -> Floats:
    """Return how alike each concept is to those at `rows`, with a column for each of these.

    The extents count with `weight`, and the intents with the rest.
    """
    check_memory(
        8 * len(rows) * len(concepts),
        f"A matrix of {len(concepts):,} × {len(rows):,} similarities",
        "Name the concepts to compare with",
    )
    totals = np.zeros((len(rows), len(concepts)))
    for name, share in (("extent", weight), ("intent", 1 - weight)):
        if share:
            _add_similarities(set_column(concepts, name), rows, method, share, totals)
    return totals.T


def _add_similarities(
    column: SetArray, rows: Ints, method: Method, weight: float, totals: Floats
) -> None:
    """Add to `totals[k]` the weighted similarity of each set to the one at `rows[k]`."""
    sizes = column.sizes().astype(np.float64)

    def work(start: int, stop: int) -> None:
        for k in range(start, stop):
            shared, both = _overlaps(column, rows[k]), sizes + sizes[rows[k]]
            # Jaccard divides by the size of the union. So does the third method, which is the same:
            # 1 − |x △ y| / |x ∪ y| is |x ∩ y| / |x ∪ y|. Sørensen divides by the mean size.
            whole = both / 2 if method == "sorensen" else both - shared
            totals[k] += weight * np.divide(shared, whole, out=np.ones(len(both)), where=both > 0)

    in_batches(work, len(rows), "concepts")


def _overlaps(column: SetArray, row: int) -> Floats | Ints:
    """Return the size of each set's intersection with the one in this row."""
    pending = column.pending
    if pending and not column.dtype.chain.graded:
        return pending.operator.overlaps(pending.arguments, pending.arguments.slice(row, row + 1))
    shared = algebra.intersection(column.sets, column.sets.slice(row, row + 1))
    return SetArray(shared, column.dtype).sizes()
