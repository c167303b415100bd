"""Finding a crisp set in a family, and finding the immediate subsets of each of its sets.

A set's hash is the sum of `_member_hash` over its members, as in Zobrist hashing [1], so adding or
removing a member costs one addition. Every hit is verified member by member.

An *immediate subset* is one step down from a set: a member loses one rank, and leaves if it had
rank 1. In a crisp family that is the removal of a member. A step is named by the member's position.

[1] A. L. Zobrist, "A new hashing method with application for game playing", Technical Report 88,
    Computer Sciences Department, University of Wisconsin, 1970.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import unsigned
from fca_pandas.core._jit import Codes, Floats, Ints, inline, kernel
from fca_pandas.core._sets import Sets, length_of, put, rank_at

_LOW_HALF = (1 << 32) - 1
_NOWHERE = -1  # the position of the member to skip, if there is none


class HashIndex(NamedTuple):
    """A hash table over `sets`. Of equal sets it finds the first."""

    sets: Sets
    hashes: Ints  # of each set
    firsts: Ints  # for each set, the first row that equals it
    slots: Ints  # the high half of a hash, then its row + 1; 0 where free

    @staticmethod
    def of(sets: Sets) -> HashIndex:
        """Index a crisp family. At most half of the slots are used, so every probe ends."""
        slots = np.zeros(1 << (2 * sets.n).bit_length(), np.int64)
        table = HashIndex(sets, np.empty(sets.n, np.int64), np.empty(sets.n, np.int64), slots)
        _insert_all(table)
        return table

    def find(self, sets: Sets) -> Ints:
        """Return the row of each set, or -1 where the index lacks it."""
        rows = np.empty(sets.n, np.int64)
        _find_all(self, sets, rows)
        return rows


@inline
def _member_hash(code: int) -> int:
    """Return a word that looks random, and is always the same for one code."""
    word = (code + 1) * 0x2545F4914F6CDD1D
    word = (word ^ (word >> 29)) * 0x369DEA0F31A53F85
    return word ^ ((word >> 32) & _LOW_HALF)


@inline
def _hash_of(codes: Codes, start: int, stop: int) -> int:
    """Return the hash of the set `codes[start:stop]`."""
    key = 0
    for position in range(start, stop):
        key += _member_hash(codes[unsigned(position)])
    return key


@inline
def _row_in(entry: int) -> int:
    """Return the row that the entry of a slot names. A free slot holds 0, and so gives -1."""
    return (entry & _LOW_HALF) - 1


@inline
def _probe(table: HashIndex, key: int, codes: Codes, start: int, stop: int, skip: int) -> int:
    """Return the slot of `codes[start:stop]` less position `skip`, or else a free slot for it."""
    mask = len(table.slots) - 1
    slot = key & mask
    while table.slots[unsigned(slot)]:
        entry = table.slots[unsigned(slot)]
        row = _row_in(entry)
        if (entry >> 32) == (key >> 32) and _equals(table.sets, row, codes, start, stop, skip):
            break
        slot = (slot + 1) & mask
    return slot


@inline
def _equals(sets: Sets, row: int, codes: Codes, start: int, stop: int, skip: int) -> bool:
    """Tell whether set `row` equals `codes[start:stop]` less position `skip`."""
    length = length_of(sets, row)
    skipped = 0 if skip == _NOWHERE else 1
    if length != stop - start - skipped:
        return False
    first = sets.offsets[unsigned(row)]
    gap = skip - start if skipped else length  # from this member on, `codes` is one ahead
    for k in range(length):
        if sets.codes[unsigned(first + k)] != codes[unsigned(start + k + (k >= gap))]:
            return False
    return True


@kernel
def _insert_all(table: HashIndex) -> None:
    sets = table.sets
    for i in range(len(table.hashes)):
        table.hashes[i] = _hash_of(sets.codes, sets.offsets[i], sets.offsets[i + 1])
    for i in range(len(table.hashes)):
        key = table.hashes[i]
        slot = _probe(table, key, sets.codes, sets.offsets[i], sets.offsets[i + 1], _NOWHERE)
        if table.slots[unsigned(slot)] == 0:
            table.slots[unsigned(slot)] = (key & ~_LOW_HALF) | (i + 1)
        table.firsts[i] = _row_in(table.slots[unsigned(slot)])


@kernel
def _find_all(table: HashIndex, sets: Sets, rows: Ints) -> None:
    for i in range(len(rows)):
        start, stop = sets.offsets[i], sets.offsets[i + 1]
        slot = _probe(table, _hash_of(sets.codes, start, stop), sets.codes, start, stop, _NOWHERE)
        rows[i] = _row_in(table.slots[unsigned(slot)])


def lowered(sets: Sets, positions: Ints) -> Sets:
    """Return, for each position in `sets.codes`, its set with that member one step down."""
    rows = np.searchsorted(sets.offsets, positions, side="right") - 1
    leaves = sets.ranks[positions] == 1 if sets.graded else 1
    result = Sets.allocate(sets.lengths_at(rows) - leaves, sets.graded)
    _copy_lowered(sets, rows, positions, result)
    return result


@kernel
def _copy_lowered(sets: Sets, rows: Ints, positions: Ints, result: Sets) -> None:
    filled = 0
    for i in range(len(rows)):
        for position in range(sets.offsets[rows[i]], sets.offsets[rows[i] + 1]):
            rank = rank_at(sets, position) - (position == positions[i])
            if rank:
                put(result, filled, sets.codes[unsigned(position)], rank)
                filled += 1


@kernel
def link(sets: Sets, levels: HashIndex, below: Codes, start: int, stop: int) -> None:
    """Write, for each member of the sets `start` to `stop`, the row one step down, or -1.

    `levels` indexes the same family, as sets of levels.
    """
    codes = levels.sets.codes
    for i in range(start, stop):
        first, end = levels.sets.offsets[i], levels.sets.offsets[i + 1]
        top_level = first - 1  # the position of the member's highest level, which the step removes
        for position in range(sets.offsets[i], sets.offsets[i + 1]):
            top_level += rank_at(sets, position)
            key = levels.hashes[unsigned(i)] - _member_hash(codes[unsigned(top_level)])
            slot = _probe(levels, key, codes, first, end, top_level)
            below[unsigned(position)] = _row_in(levels.slots[unsigned(slot)])


@kernel
def pass_down(subsets: Sets, largest_first: Ints, counts: Floats) -> None:
    """Raise the counts in each set's `subsets`, which are rows or -1, to that set's own."""
    for k in range(len(counts)):
        i = largest_first[k]
        for position in range(subsets.offsets[i], subsets.offsets[i + 1]):
            row = subsets.codes[unsigned(position)]
            if row >= 0:
                counts[row] = max(counts[row], counts[i])
