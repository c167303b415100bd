"""The stack of a depth-first search, which holds a conditional database for each depth.

A *conditional database* is the table cut down to the rows of the current extent, and to the
attributes that can still matter there. It is a bit matrix with a column for each attribute and 64
rows in each word. Its first columns, in rising order of id, are the *candidates*, which the search
may add. The others are *test columns*. They have larger ids and are never added, but a closure
that would hold one of them fails the canonicity test.

A database lies in `Stack.cells` as lines of `stride` cells. This one has three columns, and rows
whose weights need two bits:

                             column 0  column 1  column 2
    ids                      2         5         9
    witnesses                0         9         0
    word 0   plane1 plane0   bits      bits      bits       rows 0 to 63
    word 1   plane1 plane0   bits      bits      bits       rows 64 to 127

Weight plane `p`, at offset `-1 - p` of a word, holds bit `p` of each row's weight, so weighing a
set of rows takes one population count for each plane. The columns of one word lie side by side, so
that one instruction handles a *block* of eight of them. The rows are in rising order of the number
of bits in their weights.

Each search keeps data of its own between two databases: an intent in `_close_by_one`, and a list of
candidates in `_lincbo`. Depth 0 has no matrix. Its database is the whole `Table`, and the number of
a column is its id.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import bit_length, extract_bits, popcount, unsigned
from fca_pandas.core._jit import Ints, Record, Records, inline, record_dtype
from fca_pandas.core._simd import (
    LANES,
    Lanes,
    at_least,
    equal,
    first_lanes,
    load,
    popcounts,
    repeat,
    store,
    store_selected,
    unequal,
)

# A *witness* is an id that makes a candidate fail the canonicity test: the closure holds it, and it
# is larger than the candidate. So id 0 is never a witness, and 0 can stand for "none is known".
NO_WITNESS = 0

DATABASE = record_dtype(
    "ids",  # the cell at which the line of ids starts; the other lines follow it
    "stride",  # the distance between two lines, with room for the planes and for a last block
    "width",  # the number of columns
    "candidates",  # how many of them, the first ones, are candidates
    "words",  # the number of words in a column
    "planes",  # the number of weight planes
    "covered",  # rows of word 0 that have a test column; see `_close_by_one._narrow_word`
    "end",  # the first cell after the database
    "next",  # the column that the search tries next
    "stop",  # the column before which it stops: `candidates`, unless another thread has the rest
)
_WORD = record_dtype(
    "start",  # the cell of this word in column 0
    "bits",  # the rows of the extent in this word
)
_TERM = record_dtype(
    "start",  # the cell of this word in column 0
    "bits",  # the rows of the extent in this word whose weight has the bit `plane`
    "plane",  # each of these rows adds `2 ** plane` to the weight
)


class Stack(NamedTuple):
    """The conditional databases on the current path, and the extent that is being looked at."""

    cells: Ints  # the contents of all databases, one after the other
    databases: Records  # a DATABASE for each depth
    words: Records  # a _WORD for each word in which the selected extent has rows
    terms: Records  # the same words, split into a _TERM for each plane that is not empty
    added: Ints  # the ids that all rows of the selected extent have

    @staticmethod
    def allocate(height: int, width: int, cells: int) -> Stack:
        """Return an empty stack for a table of this height and width."""
        words = height // 64 + 2
        return Stack(
            cells=np.empty(cells, np.int64),
            databases=np.zeros(width + 2, DATABASE),
            words=np.zeros(words, _WORD),
            terms=np.zeros(64 * words, _TERM),
            added=np.empty(width + LANES, np.int64),
        )


class Extent(NamedTuple):
    """The sizes of one column of a database, whose rows `select` has listed in the stack."""

    words: int  # how many of `Stack.words` are in use
    terms: int  # how many of `Stack.terms` are in use
    planes: int  # how many planes the weights of these rows need
    rows: int
    weight: int  # the number of objects that the rows stand for


@inline
def word_start(database: Record, word: int) -> int:
    """Return the cell of this word in column 0. The ids and the witnesses come before word 0."""
    return database.ids + (2 + word) * database.stride


@inline
def lay_out(database: Record, start: int, width: int, words: int, planes: int) -> None:
    """Place a database with room for `width` columns at the cell `start`. It has none yet.

    No cell is written, so that the caller can first check that `database.end` fits.
    """
    database.ids = start
    database.stride = width + LANES + planes
    database.words, database.planes = words, planes
    database.width = database.candidates = database.next = database.stop = database.covered = 0
    database.end = word_start(database, words)


@inline
def select(stack: Stack, database: Record, column: int) -> Extent:
    """Make the rows of `column` the selected extent, and return its sizes.

    Each entry is written first, and kept only if it has rows. A branch here would be mispredicted.
    """
    words = rows = 0
    for word in range(database.words):
        start = word_start(database, word)
        bits = stack.cells[unsigned(start + column)]
        entry = stack.words[unsigned(words)]
        entry.start, entry.bits = start, bits
        words += bits != 0
        rows += popcount(bits)
    terms = weight = planes_in_use = 0
    planes = database.planes
    for word in range(words - 1, -1, -1):
        entry, planes_here = stack.words[unsigned(word)], 0
        for plane in range(planes):
            bits = entry.bits & stack.cells[unsigned(entry.start - 1 - plane)]
            term = stack.terms[unsigned(terms)]
            term.start, term.bits, term.plane = entry.start, bits, plane
            terms += bits != 0
            planes_here = plane + 1 if bits else planes_here
            weight += popcount(bits) << plane
        planes = planes_here  # no row of an earlier word needs more
        planes_in_use = max(planes_in_use, planes)
    return Extent(words, terms, planes_in_use, rows, weight)


@inline
def _shared(stack: Stack, extent: Extent, block: int) -> int:
    """Return the mask of the eight columns from `block` on that all rows of the extent have."""
    entry = stack.words[0]
    mask = equal(~load(stack.cells, entry.start + block) & entry.bits, 0)
    for word in range(1, extent.words):
        if not mask:
            break
        entry = stack.words[word]
        mask &= equal(~load(stack.cells, entry.start + block) & entry.bits, 0)
    return mask


@inline
def weights_in(stack: Stack, extent: Extent, block: int) -> Lanes:
    """Return the weight that each of the eight columns from `block` on has in the extent.

    Counting bits takes AVX2 a dozen instructions. So terms of one plane whose bits do not collide,
    as most do not in a sparse extent, are laid over each other and counted at once.
    """
    weights = held = repeat(0)
    taken, plane = 0, stack.terms[0].plane
    for k in range(extent.terms):
        term = stack.terms[k]
        if (taken & term.bits) | (plane ^ term.plane):
            weights = weights + (popcounts(held) << plane)
            held, taken, plane = repeat(0), 0, term.plane
        held = held | (load(stack.cells, term.start + block) & term.bits)
        taken |= term.bits
    return weights + (popcounts(held) << plane)


@inline
def _frequent(stack: Stack, extent: Extent, block: int, min_count: int) -> int:
    """Return the mask of the eight columns from `block` on that are frequent in the extent.

    With a `min_count` of 0, a column needs one row, whatever its weight.
    """
    if min_count:
        return at_least(weights_in(stack, extent, block), min_count)
    held = repeat(0)
    for word in range(extent.words):
        entry = stack.words[word]
        held = held | (load(stack.cells, entry.start + block) & entry.bits)
    return unequal(held, 0)


@inline
def find_witness(stack: Stack, database: Record, extent: Extent, column: int) -> int:
    """Do the canonicity test: return the id of a later column that all rows of the extent have.

    It looks from the last block back, since a large witness rules out the candidate in more
    branches than a small one. If the test is passed, the result is `NO_WITNESS`.
    """
    later_columns = database.width - column - 1
    block = column + 1 + (later_columns - 1) // LANES * LANES
    while block > column:
        mask = _shared(stack, extent, block) & first_lanes(database.width - block)
        if mask:
            return stack.cells[unsigned(database.ids + block + bit_length(mask) - 1)]
        block -= LANES
    return NO_WITNESS


@inline
def list_shared(stack: Stack, database: Record, extent: Extent, stop: int) -> int:
    """Close the extent: list in `stack.added` the ids that all its rows have, and count them.

    Only the columns before `stop` are looked at.
    """
    added = 0
    for block in range(0, stop, LANES):
        mask = _shared(stack, extent, block) & first_lanes(stop - block)
        store_selected(stack.added, added, load(stack.cells, database.ids + block), mask)
        added += popcount(mask)
    return added


@inline
def _append_columns(
    stack: Stack, parent: Record, child: Record, extent: Extent, block: int, mask: int
) -> None:
    """Copy the columns of a block that `mask` selects to the child, cut down to the extent."""
    cells, to = stack.cells, child.ids + child.width
    store_selected(cells, to, load(cells, parent.ids + block), mask)
    store(cells, to + child.stride, NO_WITNESS)
    for word in range(extent.words):
        entry = stack.words[word]
        bits = load(cells, entry.start + block) & entry.bits
        store_selected(cells, to + (2 + word) * child.stride, bits, mask)
    child.width += popcount(mask)


@inline
def _repack(stack: Stack, child: Record, extent: Extent) -> None:
    """Close the gaps that the rows outside the extent have left, so that fewer words remain."""
    cells, filled, word = stack.cells, 0, 0
    for source in range(extent.words):
        mask = stack.words[source].bits
        if filled + popcount(mask) > 64:
            word, filled = word + 1, 0
        start, to = word_start(child, source), word_start(child, word)
        keep = -1 if filled else 0  # all bits of a word that has been begun, and none of a new one
        for k in range(-child.planes, child.width):
            bits = extract_bits(cells[unsigned(start + k)], mask) << filled
            cells[unsigned(to + k)] = (cells[unsigned(to + k)] & keep) | bits
        filled += popcount(mask)
    child.words = word + 1
    child.end = word_start(child, child.words)


@inline
def narrow(
    stack: Stack,
    parent: Record,
    child: Record,
    extent: Extent,
    column: int,
    min_count: int,
    test_columns: bool,
    keep_shared: bool,
) -> None:
    """Fill `child`, which has been laid out, with the conditional database of `column`.

    The frequent columns before `column` become its candidates. Those that all rows have are in the
    closure already, and are left out unless `keep_shared` is set. If there are candidates, and
    `test_columns` are wanted, the frequent columns after `column` follow.
    """
    if extent.rows == 1 and not keep_shared:
        return
    attribute = stack.cells[unsigned(parent.ids + column)]
    stop = parent.width if test_columns else column
    # With a single word it is quicker to append an empty block than to branch on the mask.
    single_word = extent.words == 1
    for block in range(0, stop, LANES):
        if block >= column and child.candidates == 0:
            break
        mask = _frequent(stack, extent, block, min_count) & first_lanes(stop - block)
        if not (mask or single_word):
            continue
        if block <= column:
            # A witness above `attribute` can never join a set of this branch: drop its candidate.
            mask &= at_least(attribute, load(stack.cells, parent.ids + parent.stride + block))
            if not keep_shared:
                mask &= ~_shared(stack, extent, block)
            child.candidates += popcount(mask & first_lanes(column - block))
        _append_columns(stack, parent, child, extent, block, mask)
    child.stop = child.candidates
    if child.candidates == 0:
        return
    for word in range(extent.words):
        start, to = stack.words[word].start, word_start(child, word)
        for plane in range(child.planes):
            stack.cells[unsigned(to - 1 - plane)] = stack.cells[unsigned(start - 1 - plane)]
    at_most_half_full = extent.rows <= 32 * extent.words
    if child.candidates > 2 and extent.words > 1 and at_most_half_full:
        _repack(stack, child, extent)
