"""The order of concepts, in which a smaller intent stands higher.

`Order` answers questions about neighbours and covers within a family of intents. It knows no table,
and does not assume that the family is a lattice. The diagram of a concept frame is made from it:
`cover_frame` gives the edges, and `reduced_labels` the labels.

The last part goes the other way: `Navigator` and the functions after it find single concepts and
their neighbours in the table, without a frame of all concepts.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.chain import BINARY
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import Pending, SetArray
from fca_pandas.context.context import Context
from fca_pandas.context.levels import Levels, binary_context, decoder
from fca_pandas.context.networks import check_edges
from fca_pandas.context.transforms import irreducible
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._garbage import collector_paused
from fca_pandas.core._hash_index import HashIndex
from fca_pandas.core._jit import Codes, Flags, Ints
from fca_pandas.core._sets import Sets, weigh
from fca_pandas.core._subset_index import SetTrie, maximal_subsets
from fca_pandas.core._superset_index import InvertedIndex
from fca_pandas.frames.schema import set_column
from fca_pandas.lattice.concepts import check_labels, concept_frame
from fca_pandas.runtime.checks import require
from fca_pandas.runtime.limits import Budget, check_memory
from fca_pandas.runtime.parallel import (
    check_batch,
    check_union,
    in_batches,
    per_set,
    sets_in_batches,
)

if TYPE_CHECKING:
    import networkx as nx


_BYTES_PER_MEMBER = 32  # while the trie is built
_FEW = 1 << 15  # up to here it is quickest to test all pairs of sets, 512 at a time
_LONG = 40  # from this length of the intents on, it may pay to order short extents instead
_FIRST_GENERATORS = 32
_ADVICE = "Select fewer concepts first"


class Order:
    """Distinct crisp sets with codes below `width`, ordered by inclusion.

    Concepts are named by their row numbers. Each index is built when it is first needed.
    """

    def __init__(self, sets: Sets, width: int) -> None:
        self.sets, self.width, self.n = sets, width, sets.n
        self.labels = pd.RangeIndex(sets.n)  # what an error calls the rows

    @staticmethod
    def of(intents: SetArray) -> Order:
        """Return the order of crisp or graded sets."""
        sets, dtype = intents.sets, intents.dtype
        levels = Levels.of([sets], len(dtype.universe), dtype.chain.steps)
        return Order(levels.reached(sets), levels.width)

    @staticmethod
    def of_frame(concepts: pd.DataFrame) -> Order:
        """Return the order of a user's frame, whose labels and intents must each be distinct."""
        index, order = concepts.index, Order.of(set_column(concepts, "intent"))
        check_labels(index)
        order.labels = index
        firsts = order.table.firsts
        if len(repeats := np.flatnonzero(firsts != np.arange(order.n))):
            raise ValueError(
                f"The rows {mention(index[[firsts[repeats[0]], repeats[0]]])} have the same "
                "intent. Use drop_duplicates('intent') first."
            )
        return order

    @functools.cached_property
    def table(self) -> HashIndex:
        """The index that finds the row of a given set."""
        return HashIndex.of(self.sets)

    @functools.cached_property
    def trie(self) -> SetTrie:
        """The index that finds the rows whose sets lie inside a given set."""
        nbytes = _BYTES_PER_MEMBER * len(self.sets.codes)
        check_memory(nbytes, f"Ordering {self.n:,} concepts", _ADVICE)
        return SetTrie.of(self.sets, self.width)

    @functools.cached_property
    def holders(self) -> InvertedIndex:
        """The index that finds the rows whose sets include a given set."""
        return InvertedIndex.of(self.sets.transpose(self.width), self.n)

    @functools.cached_property
    def dual(self) -> Order | None:
        """The same rows upside down, if that makes the sets much shorter and so the trie faster."""
        extents = _short_extents(self.sets, self.width)
        return None if extents is None else Order(*extents)

    def part(self, rows: Ints) -> Order:
        """Return the order of some of the rows, numbered anew."""
        return Order(self.sets.take(rows), self.width)

    # Single concepts

    def at_or_above(self, row: int) -> Flags:
        return self.inside(self.sets.slice(row, row + 1).codes)

    def at_or_below(self, row: int) -> Flags:
        return self.including(self.sets.slice(row, row + 1).codes)

    def inside(self, codes: Codes | Ints) -> Flags:
        """Flag the rows whose sets lie inside the given one."""
        return self._shared_with(codes) == self.sets.lengths

    def including(self, codes: Codes | Ints) -> Flags:
        """Flag the rows whose sets include the given one."""
        return self._shared_with(codes) == len(codes)

    def _shared_with(self, codes: Codes | Ints) -> Ints:
        return weigh(self.sets, np.bincount(codes, minlength=self.width))

    def top(self) -> int | None:
        """Return the row that lies above all others, or None if there is none."""
        row = int(self.sets.lengths.argmin()) if self.n else None
        return row if row is not None and self.at_or_below(row).all() else None

    def bottom(self) -> int | None:
        """Return the row that lies below all others, or None if there is none."""
        row = int(self.sets.lengths.argmax()) if self.n else None
        return row if row is not None and self.at_or_above(row).all() else None

    def upper_neighbors(self, row: int) -> Ints:
        above = _without(self.at_or_above(row), row)
        return above[self.part(above).lowest()]

    def lower_neighbors(self, row: int) -> Ints:
        below = _without(self.at_or_below(row), row)
        return below[self.part(below).highest()]

    def decompose(self, row: int) -> Ints:
        """Return the lowest meet-irreducibles at or above a concept."""
        above = np.flatnonzero(self.at_or_above(row))
        irreducibles = above[self.part(above).upper.lengths == 1]
        return irreducibles[self.part(irreducibles).lowest()]

    def highest(self) -> Flags:
        """Flag the concepts that have none above them."""
        count_subsets = functools.partial(self.trie.count_subsets, at_most=2)
        return per_set(count_subsets, self.sets, "concepts") == 1

    def lowest(self) -> Flags:
        """Flag the concepts that have none below them."""
        if self.n > _FEW and not self._has_rare_members():
            return self.lower.lengths == 0
        return per_set(self.holders.measure, self.sets, "concepts") == 1

    def _has_rare_members(self) -> bool:
        """Tell whether most sets have a member that leaves only a few others to compare with."""
        rarest = np.full(self.n, self.n)
        np.minimum.at(rarest, self.sets.owners, self.sets.frequencies(self.width)[self.sets.codes])
        return bool(np.minimum(rarest, self.n // 512).mean() < _FEW // 512)

    # The cover relation

    @functools.cached_property
    def upper(self) -> Sets:
        """The upper neighbours of each concept."""
        if self.dual is not None:
            return self.dual.lower
        rows = self.trie.ends.codes.astype(np.int64)  # by size, so the walks stay in the cache
        if self.bottom() is None:
            found = self.just_above(self.sets, rows)
        else:
            # The bottom would walk the whole trie. Its neighbours are those of no other concept.
            found = self.just_above(self.sets, rows[:-1])
            taken = found.frequencies(self.n)
            taken[rows[-1]] = 1
            found = Sets.concat([found, Sets.single(np.flatnonzero(taken == 0))])
        places = np.empty(self.n, np.int64)
        places[rows] = np.arange(self.n)
        return found.take(places)

    @functools.cached_property
    def lower(self) -> Sets:
        """The lower neighbours of each concept."""
        return self.upper.transpose(self.n)

    def just_above(self, intents: Sets, rows: Ints) -> Sets:
        """Return the lowest concepts whose intents lie strictly inside each of `intents[rows]`."""
        trie, budget = self.trie, Budget("covers", _ADVICE)
        check = functools.partial(check_batch, what="The covers of one concept", advice=_ADVICE)

        def work(start: int, stop: int) -> Sets:
            found = maximal_subsets(trie, intents.take(rows[start:stop]), check).tidy()
            budget.spend(24 * len(found.codes), len(found.codes))
            return found

        return Sets.concat(in_batches(work, len(rows), "concepts"))

    def covers(self) -> tuple[Ints, Ints]:
        """Return the upper and the lower row of each edge of the diagram, sorted by both."""
        return self.lower.owners, self.lower.codes.astype(np.int64)


def _without(rows: Flags, row: int) -> Ints:
    rows[row] = False
    return np.flatnonzero(rows)


def _short_extents(sets: Sets, width: int) -> tuple[Sets, int] | None:
    """Return short stand-ins for long intents, as a wide table has them, and their width.

    If every set is an intersection of a few *generators*, then the generators that include a set
    are an extent for it: one set is inside another exactly if its extent includes the other's.
    Generators are sought among the longest sets. Returns None unless the extents are much the
    shorter.
    """
    length = _typical_length(sets)
    if length < _LONG:
        return None
    generators, more = Sets.empty(), _FIRST_GENERATORS
    unexplained = np.argsort(-sets.lengths, kind="stable")
    while len(unexplained):
        generators = Sets.concat([generators, sets.take(unexplained[:more])])
        generators = generators.select(irreducible(generators, width))
        context = Context(pd.RangeIndex(generators.n), pd.RangeIndex(width), rows=generators)
        rest = sets.take(unexplained[more:])
        still = context.intents.lengths(context.extents(rest)) > rest.lengths
        if 2 * generators.n > width or (rest.n and still.all()):  # as in a chain: all are needed
            return None
        unexplained, more = unexplained[more:][still], 2 * more
    extents = context.extents(sets)
    return (extents, generators.n) if 2 * _typical_length(extents) < length else None


def _typical_length(sets: Sets) -> float:
    """Return the mean length of the set that a member is in, leaving out the longest set.

    That one is the bottom, which costs the trie nothing.
    """
    lengths = sets.lengths
    longest = lengths.max(initial=0)
    return float((lengths @ lengths - longest**2) / max(lengths.sum() - longest, 1))


# The diagram of a frame


def reduced_labels(concepts: pd.DataFrame, order: Order) -> pd.DataFrame:
    """Return the columns `attributes` and, if there are extents, `objects`.

    Each concept shows only what it does not inherit from its neighbours. However the concepts were
    selected, an intent is then the union of the attributes at or above it, and an extent that of
    the objects at or below it.
    """
    columns = {}
    rows = Sets.singletons(np.arange(order.n))
    if "extent" in concepts.columns:
        extents = set_column(concepts, "extent").copy()
        columns["objects"] = SetArray(
            Pending(_OwnMembers(extents, order.lower), rows), extents.dtype
        )
    intents = set_column(concepts, "intent")
    columns["attributes"] = SetArray(_OwnMembers(intents, order.upper)(rows), intents.dtype)
    return pd.DataFrame(columns, concepts.index, copy=False)


class _OwnMembers:
    """Maps a row number, as a singleton, to the members of its set that no neighbour has.

    It is the operator of a pending column, and works in batches, so that pending extents are never
    all computed at once.
    """

    def __init__(self, column: SetArray, neighbors: Sets) -> None:
        self._column, self._neighbors = column, neighbors

    def __call__(self, sets: Sets) -> Sets:
        def work(start: int, stop: int) -> Sets:
            return self.directly(sets.slice(start, stop))

        return sets_in_batches(work, sets.n, "labels")

    def lengths(self, sets: Sets) -> Ints:
        return per_set(lambda part: self.directly(part).lengths, sets, "labels")

    def overlaps(self, sets: Sets, other: Sets) -> Ints:
        return algebra.intersection(self(sets), self.directly(other)).lengths

    def restricted(self, sets: Sets) -> tuple[_OwnMembers, int]:
        """Return this operator and a size that no labels reach, so that a pickle holds those."""
        return self, sets.n * len(self._column.dtype.universe)

    def directly(self, sets: Sets) -> Sets:
        rows = np.full(sets.n, -1)  # a missing cell has no row number
        rows[sets.lengths > 0] = sets.codes
        groups, width = self._neighbors.take(rows), len(self._column.dtype.universe)
        pending = self._column.pending
        if pending is None:
            held = self._column.sets
            return algebra.remainders(held.take(rows), held, groups, width)
        numbers, needed = pd.factorize(groups.codes)
        derive = pending.operator.directly
        own, others = (derive(pending.arguments.take(part)) for part in (rows, needed))
        return algebra.remainders(own, others, Sets.of(groups.offsets, numbers), width)


def cover_frame(concepts: pd.DataFrame) -> pd.DataFrame:
    """Return the edges of a concept frame's diagram, as the index labels `upper` and `lower`."""
    upper, lower = Order.of_frame(concepts).covers()
    index = concepts.index.to_flat_index()
    return pd.DataFrame({"upper": index.take(upper), "lower": index.take(lower)}, copy=False)


def cover_graph(concepts: pd.DataFrame) -> nx.DiGraph:
    """Return a concept frame's diagram as a graph whose nodes carry the frame's columns."""
    graph, edges = require("networkx", "graph").DiGraph(), cover_frame(concepts)
    check_edges(len(edges), _ADVICE)
    with collector_paused():
        cells = concepts.astype(object)  # a whole column at a time, so that the limit applies
        graph.add_nodes_from(zip(cells.index, cells.to_dict("records"), strict=True))
        graph.add_edges_from(zip(edges.upper, edges.lower, strict=True))
    return graph


# Concepts and their neighbours, from the table


class Navigator:
    """Steps through the lattice of a table without building it. Keep one for repeated steps.

    Each method takes one set of attributes, which stands for the concept that it generates.
    """

    def __init__(self, context: Context) -> None:
        self.context, self._binary = context, binary_context(context)
        self._extents = self._binary.extents

    def concept(self, attributes: Sets) -> pd.DataFrame:
        """Return the concept itself, as a frame of one row."""
        return self._frame(self._concept(attributes)[1])

    def upper_neighbors(self, attributes: Sets) -> pd.DataFrame:
        """Return the concepts whose intents are the maximal parts of this one in another row."""
        _, intent, _ = self._concept(attributes)
        parts = self._binary.columns.take(intent.codes).transpose(len(self._binary.objects))
        parts = parts.select(parts.lengths < len(intent.codes))
        parts = set_keys.unique(parts)
        maximal = parts.select(Order(parts, len(intent.codes)).lowest())
        return self._frame(maximal._replace(codes=intent.codes[maximal.codes]))

    def lower_neighbors(self, attributes: Sets) -> pd.DataFrame:
        """Return the concepts whose extents are the maximal parts of this one in another column."""
        extent, intent, parts = self._concept(attributes)
        others = np.flatnonzero(parts.lengths < len(extent.codes))
        firsts, numbers = set_keys.classes(parts.take(others))
        maximal = Order(parts.take(others[firsts]), len(extent.codes)).lowest()
        added = Sets.from_pairs(numbers, others, len(firsts)).select(maximal)
        check_union(added, intent)
        return self._frame(algebra.union(added, intent))

    def _concept(self, attributes: Sets) -> tuple[Sets, Sets, Sets]:
        """Return the extent, the intent, and all columns cut down to that extent.

        All three are those of the binary table.
        """
        extent = self._extents.directly(algebra.to_levels(attributes, self.context.chain.steps))
        parts = self._binary.rows.take(extent.codes).transpose(len(self._binary.attributes))
        return extent, Sets.single(np.flatnonzero(parts.lengths == len(extent.codes))), parts

    def _frame(self, levels: Sets) -> pd.DataFrame:
        return _ordered_frame(self.context, self._binary, levels)


def object_concepts(context: Context) -> pd.DataFrame:
    """Return for each object the lowest concept that has it in full. Its row is the intent."""
    return _labelled(context, context.rows, context.objects)


def attribute_concepts(context: Context) -> pd.DataFrame:
    """Return for each attribute the highest concept that has it in full."""
    singletons = context.chain.adopt(Sets.singletons(np.arange(len(context.attributes))), BINARY)
    return _labelled(context, context.closures(singletons), context.attributes)


def aoc_poset(context: Context) -> pd.DataFrame:
    """Return the object concepts and the attribute concepts, each once and most frequent first.

    Those of a graded table are the ones of its binary table, so there are some for each degree.
    """
    binary = binary_context(context)
    attributes = Sets.singletons(np.arange(len(binary.attributes)))
    # Equal columns have one concept. Many may be empty, and lead to the long intent of the bottom.
    attributes = attributes.take(set_keys.classes(binary.columns)[0])
    levels = set_keys.unique(Sets.concat([binary.rows, binary.closures(attributes)]))
    return _ordered_frame(context, binary, levels)


def _ordered_frame(context: Context, binary: Context, levels: Sets) -> pd.DataFrame:
    """Return the concepts with these intents of the binary table, in the order of mining."""
    counts = binary.counts(levels)
    order = np.lexsort((levels.lengths, -counts))
    return concept_frame(context, decoder(context)(levels.take(order)), counts[order])


def _labelled(context: Context, intents: Sets, labels: pd.Index) -> pd.DataFrame:
    counts = set_keys.once_each(context.counts, intents)
    return concept_frame(context, intents, counts).set_axis(labels)
