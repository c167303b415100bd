"""The greedy search for the factors of a binary table: GreConD (Bělohlávek and Vychodil 2010).

The *gain* of a concept is the number of uncovered crosses in its rows and columns. To find the
next factor, start from all objects, and go down to the objects with one more attribute: the one
that gives the highest gain. Repeat that for as long as the gain rises.

Long columns are held as bits and short ones as lists, as in `InvertedIndex`, so a sparse table
needs no dense matrix. The extent on trial is likewise bits if it is long, and else a list.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import bit_at, list_bits, set_bits, unsigned, words_for
from fca_pandas.core._jit import Codes, Flags, Ints, Records, inline, kernel, record_dtype
from fca_pandas.core._sets import Sets, length_of
from fca_pandas.core._simd import LANES, load, popcounts, repeat, store, total, unequal
from fca_pandas.core._superset_index import InvertedIndex, position_in, write_bits

_QUOTA = 1 << 21  # steps of work before Python gets a turn, for progress and Ctrl-C
_ABSENT = -1  # in place of a gain: the column lacks one of the objects

_STATE = record_dtype(
    "candidate",  # the next attribute to try
    "best",  # the attribute that has raised the gain most in this round, or -1
    "gain",  # the highest gain so far
    "last",  # the attribute that the last round added, or -1 in the first round
    "length",  # of the intent, once the factor is found
)


class Cover(NamedTuple):
    """A table, which of its crosses are still to be covered, and the search for one factor.

    In the binary form of a graded table, one cell is a block of `height` rows and `width` columns.
    Covering one of its crosses settles the whole block.
    """

    rows: Sets
    columns: InvertedIndex
    height: int
    width: int
    uncovered_bits: Ints  # for the long columns, laid out as `columns.bits`
    uncovered_flags: Flags  # for the short columns, laid out as `columns.lists.codes`
    bounds: Ints  # the last known gain of each attribute's own concept; gains never rise
    extent: Ints  # as bits
    trial_bits: Ints
    trial_list: Codes
    intent: Codes
    state: Records

    @staticmethod
    def of(rows: Sets, columns: Sets, wanted: Flags, starts: Ints, block: tuple[int, int]) -> Cover:
        """Prepare to cover the `wanted` members of `columns`, by factors that begin at `starts`."""
        index = InvertedIndex.of(columns, rows.n)
        bounds = np.zeros(columns.n, np.int64)
        bounds[starts] = len(rows.codes)
        extent, trial_bits = np.zeros((2, rows.n // 64 + 1 + LANES), np.int64)
        uncovered_bits = np.zeros_like(index.bits)
        write_bits(columns if wanted.all() else columns.where(wanted), index.starts, uncovered_bits)
        return Cover(
            rows,
            index,
            *block,
            uncovered_bits=uncovered_bits,
            uncovered_flags=wanted.copy(),
            bounds=bounds,
            extent=extent,
            trial_bits=trial_bits,
            trial_list=np.empty(rows.n, np.int32),
            intent=np.empty(columns.n, np.int32),
            state=np.zeros(1, _STATE),
        )

    def next_factor(self) -> tuple[Codes, int]:
        """Find the next factor and cover its crosses. Returns its intent and its gain.

        Some cross must still be uncovered.
        """
        words = (self.rows.n + 63) // 64
        self.extent[:words] = self.columns.bits[:words]  # That line holds every object.
        self.state[0] = (0, -1, 0, -1, 0)
        while not _advance(self):
            pass
        return self.intent[: self.state["length"][0]].copy(), int(self.state["gain"][0])


@inline
def _gain_of_cross(cover: Cover, column: int, row: int) -> int:
    """Return 1 for an uncovered cross, 0 for a covered one, and `_ABSENT` if there is none."""
    start = cover.columns.starts[unsigned(column)]
    if start >= 0:
        # An uncovered cross has both bits, a covered one has only the second.
        return bit_at(cover.uncovered_bits, start, row) + bit_at(cover.columns.bits, start, row) - 1
    position = position_in(cover.columns.lists, column, row)
    return _ABSENT if position < 0 else int(cover.uncovered_flags[unsigned(position)])


@inline
def _is_short(cover: Cover, count: int) -> bool:
    """Tell whether so few objects are held as a list. Every column without bits is short."""
    return 4 * count < words_for(cover.columns.width)


@inline
def _try(cover: Cover, column: int) -> int:
    """Put on trial the objects of the extent that a column has, and return how many they are.

    They are all in `trial_list` if they are few. If not, it has the first, and `trial_bits` all.
    """
    columns, start = cover.columns, cover.columns.starts[column]
    if start < 0:
        count = 0
        for k in range(columns.lists.offsets[column], columns.lists.offsets[column + 1]):
            row = columns.lists.codes[unsigned(k)]
            cover.trial_list[unsigned(count)] = row
            count += bit_at(cover.extent, 0, row)
        return count
    sizes = repeat(0)
    for block in range(0, words_for(columns.width), LANES):
        common = load(cover.extent, block) & load(columns.bits, start + block)
        store(cover.trial_bits, block, common)
        sizes = sizes + popcounts(common)
    count = total(sizes)
    list_bits(cover.trial_bits, count if _is_short(cover, count) else 1, cover.trial_list, 0)
    return count


@inline
def _gain_of_column(cover: Cover, column: int, count: int) -> int:
    """Count a column's uncovered crosses in the objects on trial, or return `_ABSENT`."""
    if length_of(cover.columns.lists, column) < count:
        return _ABSENT
    if _is_short(cover, count):
        gain = 0
        for k in range(count):
            cross = _gain_of_cross(cover, column, cover.trial_list[unsigned(k)])
            if cross == _ABSENT:
                return _ABSENT
            gain += cross
        return gain
    start, gains = cover.columns.starts[unsigned(column)], repeat(0)
    for block in range(0, words_for(cover.columns.width), LANES):
        objects = load(cover.trial_bits, block)
        if unequal(objects & load(cover.columns.bits, start + block), objects):
            return _ABSENT
        gains = gains + popcounts(objects & load(cover.uncovered_bits, start + block))
    return total(gains)


@inline
def _close_trial(cover: Cover, count: int) -> tuple[int, int]:
    """Write the intent of the objects on trial. Returns its length, and the concept's gain."""
    length, gain, first = 0, 0, cover.trial_list[0]
    for k in range(cover.rows.offsets[first], cover.rows.offsets[first + 1]):
        column = cover.rows.codes[unsigned(k)]
        part = _gain_of_column(cover, column, count)
        if part != _ABSENT:
            cover.intent[unsigned(length)] = column
            length += 1
            gain += part
    return length, gain


@inline
def _accept_trial(cover: Cover, count: int) -> None:
    """Make the objects on trial the extent."""
    is_short = _is_short(cover, count)
    for k in range(len(cover.extent)):
        cover.extent[k] = 0 if is_short else cover.trial_bits[k]
    if is_short:
        set_bits(cover.extent, 0, cover.trial_list, 0, count)


@inline
def _cover_cell(cover: Cover, column: int, row: int) -> None:
    """Mark the cell that a cross belongs to as covered."""
    first_column, first_row = column, row
    if cover.width > 1:  # Dividing would take most of the time of a binary table.
        first_column, first_row = column - column % cover.width, row - row % cover.height
    for m in range(first_column, first_column + cover.width):
        start = cover.columns.starts[unsigned(m)]
        for g in range(first_row, first_row + cover.height):
            if start >= 0:
                cover.uncovered_bits[unsigned(start + (g >> 6))] &= ~(1 << (g & 63))
                continue
            position = position_in(cover.columns.lists, m, g)
            if position >= 0:
                cover.uncovered_flags[unsigned(position)] = False


@inline
def _cover_trial(cover: Cover, count: int, length: int) -> None:
    """Cover the crosses of the objects on trial and their intent."""
    if not _is_short(cover, count):
        list_bits(cover.trial_bits, count, cover.trial_list, 0)
    for column in cover.intent[:length]:
        for row in cover.trial_list[:count]:
            if _gain_of_cross(cover, column, row) == 1:
                _cover_cell(cover, column, row)


@kernel
def _advance(cover: Cover) -> bool:
    """Search for a while, and tell whether the factor is found and covered.

    A round tries every attribute. After it, the best one is added, or else the search is over.
    """
    state, work = cover.state[0], 0
    while work < _QUOTA:
        is_trying, is_first_round = state.candidate < len(cover.bounds), state.last < 0
        if is_trying:
            column = state.candidate
            state.candidate += 1
            if is_first_round and cover.bounds[column] <= state.gain:
                continue
        else:
            column = state.best if state.best >= 0 else state.last
        count = _try(cover, column)
        work += len(cover.extent) // LANES
        if count == 0:
            continue
        length, gain = _close_trial(cover, count)
        work += length_of(cover.rows, cover.trial_list[0]) + length * (len(cover.extent) // LANES)
        if is_trying:
            if is_first_round:
                cover.bounds[column] = gain
            if gain > state.gain:
                state.best, state.gain = column, gain
        elif state.best >= 0:
            _accept_trial(cover, count)
            state.candidate, state.best, state.last = 0, -1, column
        else:
            _cover_trial(cover, count, length)
            state.length = length
            return True
    return False
