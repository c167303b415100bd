"""Crisp derivation: intersecting those rows, or those columns, of a table that a set names.

The index holds a *list* for each code: for an attribute, this is its tid-list, the rows that have
it. The intersection of the lists that a set names is then the rows that are supersets of that set,
as in Eclat [1]. With rows and columns exchanged, it is the attributes that some rows share.

[1] M. J. Zaki, "Scalable algorithms for association mining", IEEE Transactions on Knowledge and
    Data Engineering 12(3), 372-390, 2000.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import bit_at, copy, list_bits, locate, set_bits, unsigned, words_for
from fca_pandas.core._jit import Codes, Ints, inline, kernel
from fca_pandas.core._sets import Sets, length_of
from fca_pandas.core._simd import LANES, load, popcounts, repeat, store, total, unequal


class InvertedIndex(NamedTuple):
    """The lists, and the long ones as bits too, so that memory follows the number of crosses."""

    lists: Sets  # a set *names* some of them by their numbers
    starts: Ints  # where each list's words start in `bits`, or -1
    bits: Ints  # begins with a list that holds everything, padded with zeros to whole lanes
    width: int  # all entries of the lists are below this

    @staticmethod
    def of(lists: Sets, width: int) -> InvertedIndex:
        """Index lists whose entries are below `width`."""
        words = (width + 63) // 64
        long = lists.lengths * 4 >= max(words, 1)  # so bits take at most 32 bytes an entry
        starts = np.where(long, LANES + words * np.cumsum(long), -1)
        bits = np.zeros(2 * LANES + words * (1 + np.count_nonzero(long)), np.int64)
        bits[: width // 64] = -1
        bits[width // 64] = (1 << (width % 64)) - 1
        write_bits(lists, starts, bits)
        return InvertedIndex(lists, starts, bits, width)

    def measure(self, sets: Sets, into: Sets | None = None) -> Ints:
        """Return the size of each set's intersection, and write it `into` sets of those sizes."""
        lengths = np.empty(sets.n, np.int64)
        _intersect(self, sets, *self.working_space(), lengths, into or Sets.empty())
        return lengths

    def working_space(self) -> tuple[Ints, Codes]:
        """Return room for an intersection as bits, and for one with a list that has no bits."""
        words = self.width // 64 + 1 + LANES
        return np.empty(words, np.int64), np.empty(words // 4 + 1, np.int32)


@kernel
def write_bits(lists: Sets, starts: Ints, bits: Ints) -> None:
    """Set the bits of each list that has a start in `bits`."""
    for number in range(len(starts)):
        first, stop = lists.offsets[number], lists.offsets[number + 1]
        if starts[number] >= 0:
            set_bits(bits, starts[number], lists.codes, first, stop)


@inline
def shortest_list(index: InvertedIndex, sets: Sets, i: int) -> int:
    """Return the shortest list that set `i` names and that has no bits, or -1 if all have."""
    shortest, least = -1, index.width + 1
    for position in range(sets.offsets[i], sets.offsets[i + 1]):
        number = sets.codes[unsigned(position)]
        if index.starts[unsigned(number)] < 0 and length_of(index.lists, number) < least:
            shortest, least = number, length_of(index.lists, number)
    return shortest


@inline
def intersect_bits(index: InvertedIndex, sets: Sets, i: int, words: Ints) -> int:
    """Intersect the bits of the lists that set `i` names into `words`, and return the size."""
    sizes = repeat(0)
    for block in range(0, words_for(index.width), LANES):
        common = load(index.bits, block)
        for position in range(sets.offsets[i], sets.offsets[i + 1]):
            start = index.starts[unsigned(sets.codes[unsigned(position)])]
            common = common & load(index.bits, start + block)
            # Only now and then is it worth a branch to see whether anything is left.
            if (position & 15) == 15 and not unequal(common, 0):
                break
        store(words, block, common)
        sizes = sizes + popcounts(common)
    return total(sizes)


@inline
def position_in(lists: Sets, number: int, code: int) -> int:
    """Return the position in `lists.codes` at which a list holds `code`, or -1."""
    first, stop = lists.offsets[unsigned(number)], lists.offsets[unsigned(number + 1)]
    return locate(lists.codes, first, stop, code)


@inline
def holds(index: InvertedIndex, number: int, code: int) -> bool:
    """Tell whether a list holds `code`."""
    start = index.starts[unsigned(number)]
    if start >= 0:
        return bit_at(index.bits, start, code) != 0
    return position_in(index.lists, number, code) >= 0


@inline
def filter_list(index: InvertedIndex, shortest: int, sets: Sets, i: int, survivors: Codes) -> int:
    """Put into `survivors` what the shortest list shares with the others, and return the size."""
    alive = length_of(index.lists, shortest)
    copy(index.lists.codes, index.lists.offsets[shortest], survivors, 0, alive)
    for position in range(sets.offsets[i], sets.offsets[i + 1]):
        number = sets.codes[unsigned(position)]
        if alive == 0:
            break
        if number != shortest:
            kept = 0
            for k in range(alive):
                survivors[unsigned(kept)] = survivors[k]
                kept += holds(index, number, survivors[k])
            alive = kept
    return alive


@kernel
def _intersect(
    index: InvertedIndex, sets: Sets, words: Ints, survivors: Codes, lengths: Ints, result: Sets
) -> None:
    """Measure each intersection, and write it too if `result` has room for members."""
    for i in range(len(lengths)):
        shortest = shortest_list(index, sets, i)
        if shortest < 0:
            lengths[i] = intersect_bits(index, sets, i, words)
            if len(result.codes):
                list_bits(words, lengths[i], result.codes, result.offsets[i])
        else:
            lengths[i] = filter_list(index, shortest, sets, i, survivors)
            if len(result.codes):
                copy(survivors, 0, result.codes, result.offsets[i], lengths[i])
