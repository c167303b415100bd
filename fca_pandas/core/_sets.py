"""A family of sets in three flat arrays, as in a sparse matrix of compressed rows.

The rows of a table, a column of intents and a list of premises are all `Sets`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fca_pandas.core._bits import copy, popcount, sort, unsigned
from fca_pandas.core._jit import Codes, Flags, Ints, Ranks, inline, kernel, plain
from fca_pandas.core._simd import LANES, counting_from, load, store_selected, unequal

CRISP: Ranks = np.empty(0, np.uint16)


class Sets(NamedTuple):
    """Set `i` has the members `codes[offsets[i]:offsets[i + 1]]`, in rising order.

    `ranks` holds each member's position (1 or more) in a chain of degrees. It is empty in a crisp
    family, whose members all have rank 1. The arrays are shared freely and never written to.
    As this is a tuple, which kernels can take, the number of sets is `n` and not `len(sets)`.
    """

    offsets: Ints
    codes: Codes
    ranks: Ranks = CRISP

    @staticmethod
    def of(offsets: Any, codes: Any, ranks: Any = CRISP) -> Sets:
        """Wrap arrays of any integer type whose members are already in order."""
        return Sets(plain(offsets, np.int64), plain(codes, np.int32), plain(ranks, np.uint16))

    @staticmethod
    def single(codes: Any, ranks: Any = CRISP) -> Sets:
        """Return a family of one set, which has these members."""
        return Sets.of([0, len(codes)], codes, ranks)

    @staticmethod
    def singletons(codes: Any, ranks: Any = CRISP) -> Sets:
        """Return a family with one set for each of these members."""
        return Sets.of(np.arange(len(codes) + 1), codes, ranks)

    @staticmethod
    def empty(n: int = 0) -> Sets:
        """Return `n` empty sets."""
        return Sets(np.zeros(n + 1, np.int64), np.empty(0, np.int32))

    @staticmethod
    def allocate(lengths: Ints, graded: bool = False) -> Sets:
        """Return sets of the given lengths, for a kernel to fill."""
        offsets = offsets_of(lengths)
        ranks = np.empty(offsets[-1], np.uint16) if graded else CRISP
        return Sets(offsets, np.empty(offsets[-1], np.int32), ranks)

    @staticmethod
    def from_pairs(owners: Any, codes: Any, n: int, ranks: Any = CRISP) -> Sets:
        """Return `n` sets, of which `owners[i]` gets the member `codes[i]`, in any order of `i`."""
        grouped = Sets.singletons(owners, ranks).transpose(n)
        return Sets.of(grouped.offsets, np.take(codes, grouped.codes), grouped.ranks).tidy()

    @staticmethod
    def concat(families: Sequence[Sets]) -> Sets:
        """Join families one after another. All are crisp, or all have ranks on the same chain."""
        if len(families) <= 1:
            return families[0] if families else Sets.empty()
        return Sets(
            offsets_of(np.concatenate([family.lengths for family in families])),
            np.concatenate([family.codes for family in families]),
            np.concatenate([family.ranks for family in families]),
        )

    @property
    def n(self) -> int:
        return len(self.offsets) - 1

    @property
    def graded(self) -> bool:
        return len(self.ranks) > 0

    @property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Ints:
        """For each member, the number of its set."""
        return np.repeat(np.arange(self.n), self.lengths)

    @property
    def nbytes(self) -> int:
        return self.offsets.nbytes + self.codes.nbytes + self.ranks.nbytes

    def slice(self, start: int, stop: int) -> Sets:
        """Return the sets from `start` to `stop`, which share their members with this family."""
        offsets = self.offsets[start : stop + 1]
        members = np.s_[offsets[0] : offsets[-1]]
        return Sets(offsets - offsets[0], self.codes[members], self.ranks[members])

    def take(self, rows: Any) -> Sets:
        """Return the sets at `rows`, which must be in range; -1 gives an empty set."""
        rows = plain(rows, np.int64)
        taken = Sets.allocate(self.lengths_at(rows), self.graded)
        _gather(self, rows, taken)
        return taken

    def select(self, keep: Flags) -> Sets:
        """Return the sets for which `keep` is true. (`where` chooses among members instead.)"""
        return self.take(np.flatnonzero(keep))

    def with_ranks(self, ranks: ArrayLike, *, graded: bool = True) -> Sets:
        """Return the same members with these ranks or, unless `graded`, with none."""
        return Sets(self.offsets, self.codes, plain(ranks, np.uint16) if graded else CRISP)

    def without_ranks(self) -> Sets:
        """Return the same members as a crisp family."""
        return Sets(self.offsets, self.codes)

    def lengths_at(self, rows: Ints) -> Ints:
        """Return the lengths of the sets that `take(rows)` would give."""
        return np.where(rows < 0, 0, self.offsets[rows + 1] - self.offsets[rows])

    def where(self, keep: Flags) -> Sets:
        """Return the same sets with only those members for which `keep` is true."""
        ranks = self.ranks[keep] if self.graded else CRISP
        return Sets(offsets_of(keep)[self.offsets], self.codes[keep], ranks)

    def recode(self, new_codes: Any) -> Sets:
        """Rename member `c` to `new_codes[c]`, or drop it where that is negative."""
        new_codes = plain(new_codes, np.int32)
        renamed = self._replace(codes=new_codes[self.codes])
        kept = new_codes[new_codes >= 0]
        if len(kept) < len(new_codes):
            renamed = renamed.where(renamed.codes >= 0)
        return renamed if (kept[1:] > kept[:-1]).all() else renamed.tidy()

    def tidy(self) -> Sets:
        """Sort the members of each set; of repeated ones, keep the highest rank."""
        lengths = self.lengths
        tidied = Sets.allocate(lengths, self.graded)
        _tidy(self, np.empty(lengths.max(initial=0), np.int64), tidied)
        return tidied.slice(0, self.n)

    def transpose(self, width: int) -> Sets:
        """Return, for each of the `width` codes, the numbers of the sets that hold it."""
        transposed = Sets.allocate(self.frequencies(width), self.graded)
        _scatter(self, transposed.offsets[:-1].copy(), transposed)
        return transposed

    def frequencies(self, width: int) -> Ints:
        """Count, for each of the `width` codes, the sets that hold it."""
        counts = np.zeros(width, np.int64)
        _tally(self.codes, counts)  # np.bincount would first copy the codes to int64
        return counts


def offsets_of(lengths: Any) -> Ints:
    """Return where each of several runs of these lengths begins, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Ints, lengths: NDArray[Any]) -> tuple[Ints, Ints]:
    """Concatenate ranges of integers. Return which range each number is from, and the numbers.

    The starts 5 and 20 with the lengths 3 and 1 give `[0, 0, 0, 1]` and `[5, 6, 7, 20]`.
    """
    owners = np.repeat(np.arange(len(starts)), lengths)
    shifts = starts - offsets_of(lengths)[:-1]
    return owners, np.arange(len(owners)) + shifts[owners]


@inline
def length_of(sets: Sets, i: int) -> int:
    """Return the number of members of set `i`."""
    return sets.offsets[unsigned(i + 1)] - sets.offsets[unsigned(i)]


@inline
def rank_at(sets: Sets, position: int) -> int:
    """Return the rank of the member `sets.codes[position]`, which is 1 in a crisp family."""
    return sets.ranks[unsigned(position)] if len(sets.ranks) else 1


@inline
def put(sets: Sets, position: int, code: int, rank: int) -> None:
    """Write a member, and its rank if the family has ranks."""
    sets.codes[unsigned(position)] = code
    if len(sets.ranks):
        sets.ranks[unsigned(position)] = rank


@inline
def copy_set(source: Sets, i: int, target: Sets, to: int) -> None:
    """Copy the members of set `i` to the position `to` of `target`."""
    start, length = source.offsets[unsigned(i)], length_of(source, i)
    copy(source.codes, start, target.codes, to, length)
    if len(source.ranks):
        copy(source.ranks, start, target.ranks, to, length)


@kernel
def _gather(source: Sets, rows: Ints, target: Sets) -> None:
    for i in range(len(rows)):
        if rows[i] >= 0:
            copy_set(source, rows[i], target, target.offsets[i])


@kernel
def _tally(codes: Codes, counts: Ints) -> None:
    for position in range(len(codes)):
        counts[unsigned(codes[position])] += 1


@kernel
def _scatter(source: Sets, cursors: Ints, target: Sets) -> None:
    """Transpose: write the number of each set at the cursor of each of its members."""
    for i in range(len(source.offsets) - 1):
        for position in range(source.offsets[i], source.offsets[i + 1]):
            code = unsigned(source.codes[unsigned(position)])
            put(target, cursors[code], i, rank_at(source, position))
            cursors[code] += 1


@kernel
def _tidy(source: Sets, keys: Ints, target: Sets) -> None:
    """Sort each set by keys that have the code in their high bits and the rank in the low 16."""
    filled = 0
    for i in range(len(source.offsets) - 1):
        start, length = source.offsets[i], length_of(source, i)
        for k in range(length):
            keys[k] = (source.codes[start + k] << 16) | rank_at(source, start + k)
        sort(keys, 0, length)
        for k in range(length):
            code, rank = keys[k] >> 16, keys[k] & 0xFFFF
            if k == length - 1 or code != (keys[k + 1] >> 16):  # the last has the highest rank
                put(target, filled, code, rank)
                filled += 1
        target.offsets[i + 1] = filled


def crosses(matrix: Flags) -> Sets:
    """Return, for each row of a dense matrix, the positions of its true cells."""
    cells = np.ascontiguousarray(matrix).reshape(-1).view(np.uint8)
    cells.flags.writeable = False  # as pandas hands them out: one compilation, and no copy
    offsets = np.zeros(len(matrix) + 1, np.int64)
    codes = np.empty(np.count_nonzero(matrix) + LANES, np.int32)
    _list_crosses(cells, matrix.shape[1], offsets, codes)
    return Sets(offsets, codes[:-LANES])


@kernel
def _list_crosses(cells: NDArray[np.uint8], width: int, offsets: Ints, codes: Codes) -> None:
    filled = 0
    whole_blocks = width - width % LANES
    for row in range(len(offsets) - 1):
        for column in range(0, whole_blocks, LANES):
            crossed = unequal(load(cells, row * width + column), 0)
            store_selected(codes, filled, counting_from(column), crossed)
            filled += popcount(crossed)
        for column in range(whole_blocks, width):
            codes[filled] = column
            filled += cells[row * width + column] != 0
        offsets[row + 1] = filled


def weigh(sets: Sets, weights: Ints) -> Ints:
    """Return the total weight of the members of each set."""
    totals = np.zeros(sets.n, np.int64)
    _add_weights(sets, weights, totals)
    return totals


@kernel
def _add_weights(sets: Sets, weights: Ints, totals: Ints) -> None:
    for i in range(len(totals)):
        for position in range(sets.offsets[i], sets.offsets[i + 1]):
            totals[i] += weights[unsigned(sets.codes[unsigned(position)])]
