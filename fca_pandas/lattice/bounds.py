"""Suprema, infima and sublattices, and the tests for modular and distributive lattices.

A user may have filtered the concepts, so nothing here assumes that a supremum or infimum exists.
Concepts are named by their row numbers in an `Order`.
"""

import numpy as np
import pandas as pd

from fca_pandas.arrays.labels import mention
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets, ranges
from fca_pandas.lattice.order import Order
from fca_pandas.runtime.parallel import FEWER_ROWS, check_batch, derive, in_batches

_NONE = -1


def supremum(order: Order, rows: Ints) -> int:
    """Return the least concept that lies at or above all the rows."""
    shared = order.sets.take(rows).frequencies(order.width) == len(rows)
    bounds = np.flatnonzero(order.inside(np.flatnonzero(shared)))
    if (least := order.part(bounds).bottom()) is None:
        raise _no_bound(order, "supremum", rows)
    return int(bounds[least])


def infimum(order: Order, rows: Ints) -> int:
    """Return the greatest concept that lies at or below all the rows."""
    any_has = order.sets.take(rows).frequencies(order.width)
    bounds = np.flatnonzero(order.including(np.flatnonzero(any_has)))
    if (greatest := order.part(bounds).top()) is None:
        raise _no_bound(order, "infimum", rows)
    return int(bounds[greatest])


def _no_bound(order: Order, bound: str, rows: Ints) -> ValueError:
    """Make the error for rows that have no supremum, or no infimum."""
    labels = mention(order.labels[rows]) or "of an empty selection"
    return ValueError(
        f"The rows {labels} have no {bound} in this frame. "
        "Use the whole lattice, mined without a threshold and not filtered."
    )


def _joins(order: Order, left: Ints, right: Ints) -> Ints:
    """Return the supremum of each pair of rows, or `_NONE`."""
    shared = algebra.intersection(*_pairs(order, left, right))
    rows = order.table.find(shared)
    if len(absent := np.flatnonzero(rows == _NONE)):
        bounds = order.just_above(shared, absent)
        single = bounds.lengths == 1
        rows[absent[single]] = bounds.codes[bounds.offsets[:-1][single]]
    return rows


def _meets(order: Order, left: Ints, right: Ints) -> Ints:
    """Return the infimum of each pair of rows, or `_NONE`."""
    united = algebra.union(*_pairs(order, left, right))
    rows = order.table.find(united)
    if len(absent := np.flatnonzero(rows == _NONE)):
        rows[absent] = _least_supersets(order, united.take(absent))
    return rows


def _pairs(order: Order, left: Ints, right: Ints) -> tuple[Sets, Sets]:
    members = int(order.sets.lengths_at(left).sum() + order.sets.lengths_at(right).sum())
    check_batch(4 * members, f"Comparing {len(left):,} pairs of concepts", FEWER_ROWS)
    return order.sets.take(left), order.sets.take(right)


def _least_supersets(order: Order, sets: Sets) -> Ints:
    """Return for each set the row of the least intent that includes it, or `_NONE`.

    Only the shortest superset can be the least. It is, if it has as many supersets as the set has.
    """
    supersets = derive(order.holders, sets)
    rows, some = np.full(sets.n, _NONE), supersets.lengths > 0
    # A key sorts by length, and has the row number as its remainder.
    keys = order.sets.lengths_at(supersets.codes.astype(np.int64)) * order.n + supersets.codes
    shortest = np.minimum.reduceat(keys, supersets.offsets[:-1][some]) % order.n
    least = order.holders.measure(order.sets.take(shortest)) == supersets.lengths[some]
    rows[some] = np.where(least, shortest, _NONE)
    return rows


def sublattice(order: Order, rows: Ints) -> Flags:
    """Flag the least set that holds the rows, and the supremum and infimum of any two members."""
    members, before = np.zeros((2, order.n), np.bool_)
    if len(rows):
        members[[*rows, supremum(order, rows), infimum(order, rows)]] = True
    while (fresh := members & ~before).any():
        before, held = members.copy(), np.flatnonzero(members)
        part = order.part(held)
        members |= _suprema_of_siblings(order, held, part.upper, fresh[held])
        members[_new_infima(order, held, part, np.flatnonzero(~members))] = True
    return members


def _suprema_of_siblings(order: Order, held: Ints, upper: Sets, fresh: Flags) -> Flags:
    """Flag the suprema of all pairs of upper neighbours of one member.

    If these are all members, then so is every supremum (Björner, Edelman and Ziegler 1990). Pairs
    that involve no `fresh` member have been joined before.
    """
    found, owners = np.zeros(order.n, np.bool_), upper.owners
    is_new = fresh[owners] | fresh[upper.codes]

    def work(start: int, stop: int) -> None:
        pairs = _siblings(upper, owners, np.arange(start, stop))
        left, right = held[upper.codes[pairs[:, is_new[pairs].any(axis=0)]]]
        found[_existing(order, "supremum", left, right)] = True

    in_batches(work, len(owners), "covers")
    return found


def _new_infima(order: Order, held: Ints, part: Order, others: Ints) -> Ints:
    """Return infima of members that are not yet members themselves.

    One is missing exactly where one of the `others` has several members just above it.
    """
    above = part.just_above(order.sets, others)
    owners, codes = above.owners, above.codes.astype(np.int64)
    same_owner = owners[:-1] == owners[1:]
    pairs = pd.unique((codes[:-1] * part.n + codes[1:])[same_owner])  # each pair as one number

    def work(start: int, stop: int) -> Ints:
        left, right = held[np.array(np.divmod(pairs[start:stop], part.n))]
        return _existing(order, "infimum", left, right)

    return np.concatenate(in_batches(work, len(pairs), "pairs"))


def _existing(order: Order, bound: str, left: Ints, right: Ints) -> Ints:
    """Return the bounds of some pairs, or raise for the first pair that has none."""
    rows = _joins(order, left, right) if bound == "supremum" else _meets(order, left, right)
    if len(absent := np.flatnonzero(rows == _NONE)):
        raise _no_bound(order, bound, np.array([left[absent[0]], right[absent[0]]]))
    return rows


def _siblings(neighbors: Sets, owners: Ints, edges: Ints) -> Ints:
    """Pair each of the `edges` with each later edge of the same concept.

    Edges are positions in `neighbors.codes`. The result has two rows, and a column for each pair.
    """
    partners = neighbors.offsets[owners[edges] + 1] - edges - 1
    check_batch(32 * int(partners.sum()), "The pairs of neighbours of a concept", FEWER_ROWS)
    earlier, later = ranges(edges + 1, partners)
    return np.stack([edges[earlier], later])


def is_modular(order: Order) -> bool:
    """Tell whether the concepts form a modular lattice."""
    heights = _heights(order)
    return heights is not None and _is_modular(order, heights)


def is_distributive(order: Order) -> bool:
    """Tell whether the concepts form a distributive lattice.

    That is a modular lattice with as many join-irreducibles as it is high.
    """
    if (heights := _heights(order)) is None:
        return False
    irreducibles = np.count_nonzero(order.lower.lengths == 1)
    return bool(irreducibles == heights.max()) and _is_modular(order, heights)


def _heights(order: Order) -> Ints | None:
    """Return the number of covers from the bottom up to each concept.

    Returns None if there is no top or bottom, or if two paths to one concept differ in length.
    """
    bottom = order.bottom()
    if bottom is None or order.top() is None:
        return None
    heights, level, height = np.zeros(order.n, np.int64), np.array([bottom]), 0
    while len(level := np.unique(order.upper.take(level).codes)):
        if heights[level].any():
            return None
        height += 1
        heights[level] = height
    return heights


def _is_modular(order: Order, heights: Ints) -> bool:
    """Tell whether any two upper neighbours have a supremum just above them, and dually.

    The first condition makes the order a lattice (Björner, Edelman and Ziegler 1990). It also maps
    the pairs of upper neighbours one to one into the pairs of lower neighbours, so the dual
    condition holds exactly if there are equally many of both.
    """
    upper = order.upper
    if _count_pairs(upper) != _count_pairs(order.lower):
        return False
    # Two neighbours of the top need no test, and an id-like attribute makes millions of such pairs.
    edges = np.flatnonzero(heights[upper.codes] < heights.max() - 1)
    owners, holds = upper.owners, True

    def test(start: int, stop: int) -> None:
        nonlocal holds
        if holds:
            left, right = upper.codes[_siblings(upper, owners, edges[start:stop])].astype(np.int64)
            found = _joins(order, left, right)
            if (found == _NONE).any() or (heights[found] != heights[left] + 1).any():
                holds = False

    in_batches(test, len(edges), "covers")
    return holds


def _count_pairs(neighbors: Sets) -> int:
    return int(neighbors.lengths @ (neighbors.lengths - 1)) // 2
