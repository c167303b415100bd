"""The derivation operators of a graded table, on ranks.

The degree of x in a derived set is the least residuum `degree of y in the given set → degree of x
in line y`, over all members y of the given set.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import copy, popcount, unsigned
from fca_pandas.core._jit import Codes, Ints, Ranks, inline, kernel
from fca_pandas.core._sets import Sets, rank_at
from fca_pandas.core._simd import LANES, at_least, counting_from, load, store_selected

_BLOCK = 128  # a multiple of any vector width, so that loops over a line have no remainder


class GradedIndex(NamedTuple):
    """The rows or columns of a graded table, laid out for deriving sets.

    All lines are held as lists. The long ones are also spread out with a cell for each position,
    which is quicker. Spreading all would take memory out of proportion to the crosses.
    """

    lists: Sets
    starts: Ints  # where each line starts in `cells`, or -1
    cells: Ranks
    width: int
    top: int  # the rank of degree 1
    lukasiewicz: bool  # else Gödel's residuum
    crisp: bool  # whether to keep only the members of degree 1

    @staticmethod
    def of(lists: Sets, width: int, top: int, lukasiewicz: bool, crisp: bool) -> GradedIndex:
        long = lists.lengths * 32 >= max(width, 1)
        starts = np.where(long, width * (np.cumsum(long) - 1), -1)
        cells = np.zeros(width * np.count_nonzero(long) + _BLOCK, np.uint16)
        lines = GradedIndex(lists, starts, cells, width, top, lukasiewicz, crisp)
        _spread_long_lines(lines)
        return lines

    def measure(self, sets: Sets, into: Sets | None = None) -> Ints:
        """Return the size of each derived set, and write it `into` sets of those sizes."""
        lengths = np.empty(sets.n, np.int64)
        padded = (self.width // _BLOCK + 1) * _BLOCK
        least, line = np.zeros((2, padded), np.uint16)
        _derive(self, sets, least, line, np.empty(padded, np.int32), lengths, into or Sets.empty())
        return lengths


@inline
def _spread(lists: Sets, line: int, cells: Ranks, start: int, scale: int) -> None:
    """Write the ranks of one line, times `scale`, into `cells`. A scale of 0 erases them."""
    for position in range(lists.offsets[line], lists.offsets[line + 1]):
        cells[unsigned(start + lists.codes[unsigned(position)])] = scale * rank_at(lists, position)


@kernel
def _spread_long_lines(lines: GradedIndex) -> None:
    for line in range(len(lines.starts)):
        if lines.starts[line] >= 0:
            _spread(lines.lists, line, lines.cells, lines.starts[line], 1)


@inline
def _lower(lines: GradedIndex, least: Ranks, rank: int, cells: Ranks, start: int) -> None:
    """Lower `least` to the residuum `rank → cell`, cell by cell."""
    premise = np.uint16(rank)
    # Where the cell is below the premise, the residuum is the cell plus this. Elsewhere it is 1.
    slack = np.uint16(lines.top - rank if lines.lukasiewicz else 0)
    for k in range(len(least)):
        cell = cells[unsigned(start + k)]
        residuum = np.uint16(cell + slack) if cell < premise else np.uint16(0xFFFF)
        least[k] = min(least[k], residuum)


@inline
def _list_members(lines: GradedIndex, least: Ranks, codes: Codes) -> int:
    """Move the ranks that count to the front of `least`, and their positions to `codes`.

    Returns how many there are.
    """
    length = 0
    for block in range(0, lines.width, LANES):
        ranks = load(least, block)
        kept = at_least(ranks, lines.top if lines.crisp else 1)
        store_selected(codes, length, counting_from(block), kept)
        store_selected(least, length, ranks, kept)
        length += popcount(kept)
    return length


@kernel
def _derive(
    lines: GradedIndex,
    sets: Sets,
    least: Ranks,
    spare: Ranks,
    codes: Codes,
    lengths: Ints,
    result: Sets,
) -> None:
    """Measure each derived set, and write it too if `result` has room. `spare` stays all zero."""
    for i in range(len(lengths)):
        for k in range(len(least)):
            least[k] = lines.top if k < lines.width else 0
        for position in range(sets.offsets[i], sets.offsets[i + 1]):
            line, rank = sets.codes[unsigned(position)], rank_at(sets, position)
            if lines.starts[line] >= 0:
                _lower(lines, least, rank, lines.cells, lines.starts[line])
            else:
                _spread(lines.lists, line, spare, 0, 1)
                _lower(lines, least, rank, spare, 0)
                _spread(lines.lists, line, spare, 0, 0)
        lengths[i] = _list_members(lines, least, codes)
        if len(result.codes):
            copy(codes, 0, result.codes, result.offsets[i], lengths[i])
        if len(result.ranks):
            copy(least, 0, result.ranks, result.offsets[i], lengths[i])
