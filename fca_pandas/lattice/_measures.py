"""The kernels of the measures of concepts, in four independent parts.

`count_and_check` tells whether sets are intents. `RandomTable` gives their probability, `sum_up`
their robustness and stability, and `largest_refinements` delta, which bounds stability.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import bit_at, lowest_bit, set_bits, unsigned, words_for
from fca_pandas.core._jit import Codes, Flags, Floats, Ints, Records, inline, kernel
from fca_pandas.core._sets import Sets, length_of, offsets_of, ranges
from fca_pandas.core._simd import LANES, load, popcounts, repeat, total, unequal
from fca_pandas.core._subset_index import Search, SetTrie, begin_search, next_subset
from fca_pandas.core._superset_index import (
    InvertedIndex,
    filter_list,
    holds,
    intersect_bits,
    shortest_list,
)

_NEGLIGIBLE = -42.0  # A term this far below the largest, as a natural logarithm, changes no bit.
_BLOCK = 16  # terms that are computed together, so that the loop over them is vectorized
_QUOTA = 1 << 20  # subsets to visit before Python gets a turn, for progress and Ctrl-C

# The chance of failure of one concept, as far as it has been summed. It can be far below the
# smallest float, so it is held as `factor * q ** (count - nearest)`.
FAILURE = np.dtype(
    [
        ("factor", np.float64),
        ("nearest", np.int64),  # the largest count among the subconcepts added so far
    ]
)


# Closedness


def count_and_check(columns: InvertedIndex, rows: Sets, sets: Sets) -> tuple[Ints, Flags]:
    """Return the size of the extent of each set of attributes, and whether the set is closed.

    An attribute that the whole extent has is one of its first object, so only those are tried, and
    most fail within a few objects. That is several times quicker than deriving the intent.
    """
    counts, are_closed = np.empty(sets.n, np.int64), np.empty(sets.n, np.bool_)
    _count_and_check(columns, rows, sets, *columns.working_space(), counts, are_closed)
    return counts, are_closed


@inline
def _first_bit(words: Ints) -> int:
    k = 0
    while not unequal(load(words, k), 0):
        k += LANES
    while not words[unsigned(k)]:
        k += 1
    return 64 * k + lowest_bit(words[unsigned(k)])


@inline
def _includes_bits(columns: InvertedIndex, column: int, words: Ints, first: int) -> bool:
    """Tell whether a column includes an extent that is given as bits, and starts at `first`."""
    start = columns.starts[unsigned(column)]
    if start >= 0:
        for block in range(first // (64 * LANES) * LANES, words_for(columns.width), LANES):
            extent = load(words, block)
            if unequal(extent & load(columns.bits, start + block), extent):
                return False
        return True
    for k in range(first >> 6, words_for(columns.width)):
        untested = words[unsigned(k)]
        while untested:
            if not holds(columns, column, 64 * k + lowest_bit(untested)):
                return False
            untested &= untested - 1
    return True


@inline
def _includes_list(columns: InvertedIndex, column: int, objects: Codes, count: int) -> bool:
    """Tell whether a column includes the first `count` of the `objects`, given the first one."""
    k = 1
    while k < count and holds(columns, column, objects[unsigned(k)]):
        k += 1
    return k == count


@kernel
def _count_and_check(
    columns: InvertedIndex,
    rows: Sets,
    sets: Sets,
    words: Ints,
    objects: Codes,
    counts: Ints,
    are_closed: Flags,
) -> None:
    """Each extent is made in `words` if all its columns have bits, and otherwise in `objects`."""
    for i in range(len(counts)):
        shortest = shortest_list(columns, sets, i)
        as_bits = shortest < 0
        if as_bits:
            counts[i] = intersect_bits(columns, sets, i, words)
        else:
            counts[i] = filter_list(columns, shortest, sets, i, objects)
        if counts[i] == 0:
            are_closed[i] = length_of(sets, i) == len(columns.starts)
            continue
        first = _first_bit(words) if as_bits else objects[0]
        member, closed = sets.offsets[i], True
        for position in range(rows.offsets[first], rows.offsets[first + 1]):
            column = rows.codes[unsigned(position)]
            if member < sets.offsets[i + 1] and sets.codes[unsigned(member)] == column:
                member += 1
            elif as_bits:
                closed = closed and not _includes_bits(columns, column, words, first)
            else:
                closed = closed and not _includes_list(columns, column, objects, counts[i])
        are_closed[i] = closed


# Probability


class RandomTable(NamedTuple):
    """A random table of `n` rows, whose independent columns have given frequencies.

    A set is closed in it if, for some k, exactly k rows have the set and no other attribute is in
    all k (Klimushkin, Obiedkov and Roth 2010). The term for k is binomial(k; n, p) times the
    product, over the other attributes, of `1 - frequency ** k`. Both factors are log-concave in k,
    so the terms rise to one peak and fall, and the sum can stop where they no longer count.
    """

    n: int
    log_frequencies: Floats
    offsets: Ints  # where each column starts in `log_escapes`
    log_escapes: Floats  # log(1 - frequency ** k), for k from 1 until that is negligible
    by_size: Floats  # for each k, the sum of all `log_escapes`, plus the log of `n choose k`

    @staticmethod
    def of(counts: Ints, n: int) -> RandomTable:
        """Tabulate the logarithms for columns that have these numbers of crosses."""
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(counts / n)
            # A full column is in every intent, so it never needs an entry.
            cuts = np.where(counts < n, np.minimum(_NEGLIGIBLE / logs, n), 0).astype(np.int64)
        columns, sizes = ranges(np.ones_like(cuts), cuts)
        escapes = np.log(-np.expm1(sizes * logs[columns]))
        by_size = np.bincount(sizes, escapes, n + 1).astype(np.float64)
        _add_log_binomials(by_size)
        return RandomTable(n, logs, offsets_of(cuts), escapes, by_size)

    def probabilities(self, intents: Sets) -> Floats:
        """Return the chance that each set is closed."""
        chances = np.empty(intents.n)
        _sum_terms(self, intents, np.empty(_BLOCK), chances)
        return chances


@kernel
def _add_log_binomials(logs: Floats) -> None:
    n = len(logs) - 1
    for k in range(n + 1):
        logs[k] += math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@inline
def _log_terms(
    table: RandomTable, intents: Sets, i: int, first: int, hit: float, miss: float, terms: Floats
) -> None:
    """Write the logarithms of the terms for `first` rows and the next few numbers of rows.

    `hit` and `miss` are the logarithms of the chances that a row has, or lacks, intent `i`. The
    table has the product over all attributes, so those of the intent are taken out again.
    """
    for j in range(min(_BLOCK, table.n + 1 - first)):
        k = first + j
        misses = (table.n - k) * miss if k < table.n else 0.0
        terms[j] = table.by_size[unsigned(k)] + k * hit + misses
    for position in range(intents.offsets[i], intents.offsets[i + 1]):
        column = intents.codes[unsigned(position)]
        entry = table.offsets[unsigned(column)] + first - 1
        if entry + _BLOCK <= table.offsets[unsigned(column + 1)]:
            for j in range(_BLOCK):
                terms[j] -= table.log_escapes[unsigned(entry + j)]
        else:
            for j in range(table.offsets[unsigned(column + 1)] - entry):
                terms[j] -= table.log_escapes[unsigned(entry + j)]


@inline
def _probability(table: RandomTable, intents: Sets, i: int, terms: Floats) -> float:
    """Sum the terms outwards from the expected number of rows, in both directions."""
    hit = 0.0  # the log of the chance that a row has the whole intent
    for position in range(intents.offsets[i], intents.offsets[i + 1]):
        hit += table.log_frequencies[unsigned(intents.codes[unsigned(position)])]
    miss = math.log(-math.expm1(hit))
    start = max(int(table.n * math.exp(hit)), 1)
    peak, chance = -math.inf, 0.0
    first = -_BLOCK  # the number of rows for which `terms` begins
    for direction in (1, -1):
        k = start if direction == 1 else start - 1
        while 1 <= k <= table.n:
            if not first <= k < first + _BLOCK:
                first = k if direction == 1 else max(k + 1 - _BLOCK, 1)
                _log_terms(table, intents, i, first, hit, miss, terms)
            term = terms[unsigned(k - first)]
            if not term > peak + _NEGLIGIBLE:
                break
            peak, chance = max(peak, term), chance + math.exp(term)
            k += direction
    return min(chance, 1.0)


@kernel
def _sum_terms(table: RandomTable, intents: Sets, terms: Floats, chances: Floats) -> None:
    for i in range(len(chances)):
        always_closed = length_of(intents, i) == len(table.log_frequencies)
        chances[i] = 1.0 if always_closed else _probability(table, intents, i, terms)


# Robustness and stability


class Failures(NamedTuple):
    """The state of the sum that gives the robustness of a family of concepts.

    This is Möbius inversion (Roth, Obiedkov and Kourie 2008; Tatti, Moerchen and Calders 2014).
    Drop each object of a concept with the chance q. The sample *fails* if its intent is that of a
    proper subconcept d. For that, all objects outside d must be dropped, and the rest must not fail
    for d. So the chance of failure is the sum, over all proper subconcepts d, of
    `q ** (count - count(d)) * (1 - failure(d))`, and it can be found from the bottom up.
    """

    counts: Ints  # falling
    powers: Floats  # of q
    terms: Records  # a `FAILURE` for each concept


@kernel
def sum_up(
    trie: SetTrie, search: Search, sets: Sets, are_extents: bool, failures: Failures, row: int
) -> int:
    """Settle the concepts before `row`, last first, for a while. Returns the last one settled.

    `sets` are the intents or, if `are_extents`, the extents. The subsets of an intent are
    superconcepts, so the settled concept is added to each. Those of an extent are subconcepts, so
    each is added to the concept.
    """
    work = 0
    while row and work < _QUOTA:
        row -= 1
        count, robustness = failures.counts[row], _robustness(failures, row)
        begin_search(trie, search, sets, row)
        other = next_subset(trie, search)
        while other >= 0:
            if other != row and are_extents:
                _add(failures, row, failures.counts[other], _robustness(failures, other))
            elif other != row:
                _add(failures, other, count, robustness)
            other = next_subset(trie, search)
            work += 1
        work += length_of(sets, row)
    return row


@inline
def _robustness(failures: Failures, row: int) -> float:
    term = failures.terms[row]
    return 1 - term.factor * failures.powers[failures.counts[row] - term.nearest]


@inline
def _add(failures: Failures, row: int, count: int, robustness: float) -> None:
    """Add a subconcept, keeping the sum in units of the nearest one."""
    term = failures.terms[unsigned(row)]
    if count >= term.nearest:
        term.factor = term.factor * failures.powers[unsigned(count - term.nearest)] + robustness
        term.nearest = count
    else:
        term.factor += robustness * failures.powers[unsigned(term.nearest - count)]


# Delta


def largest_refinements(intents: Sets, extents: Sets, rows: Sets, columns: InvertedIndex) -> Ints:
    """Return the most objects of each extent that share an attribute outside its intent.

    That is -1 if there is no such attribute, and the whole extent if the intent is not closed.
    """
    sizes = np.empty(extents.n, np.int64)
    lengths, blocks = columns.lists.lengths, columns.width // (64 * LANES) + 1
    # Going through all columns has a fixed cost, which is that of going twice through `few` rows.
    cost_of_columns = int(np.where(columns.starts < 0, lengths, blocks + 4).sum())
    few = cost_of_columns * rows.n // (2 * len(rows.codes) + rows.n + 1)
    tally, words = np.zeros(len(lengths), np.int64), np.zeros(blocks * LANES, np.int64)
    _measure(intents, extents, rows, columns, few, tally, words, sizes)
    return sizes


@inline
def _by_rows(extents: Sets, i: int, rows: Sets, tally: Ints) -> tuple[int, int]:
    """Return the largest proper part of extent `i` in a column, and how many columns hold all."""
    size, best, full = length_of(extents, i), 0, 0
    for k in range(extents.offsets[i], extents.offsets[i + 1]):
        row = unsigned(extents.codes[unsigned(k)])
        for position in range(rows.offsets[row], rows.offsets[unsigned(row + 1)]):
            tally[unsigned(rows.codes[unsigned(position)])] += 1
    for k in range(extents.offsets[i], extents.offsets[i + 1]):
        row = unsigned(extents.codes[unsigned(k)])
        for position in range(rows.offsets[row], rows.offsets[unsigned(row + 1)]):
            column = unsigned(rows.codes[unsigned(position)])
            best = max(best, tally[column] if tally[column] < size else 0)
            full += tally[column] == size
            tally[column] = 0
    return best, full if size else len(tally)


@inline
def _kept(columns: InvertedIndex, column: int, words: Ints) -> int:
    """Count the objects of an extent, given as bits, that a column holds."""
    start = columns.starts[column]
    if start >= 0:
        sizes = repeat(0)
        for block in range(0, words_for(columns.width), LANES):
            sizes = sizes + popcounts(load(words, block) & load(columns.bits, start + block))
        return total(sizes)
    kept = 0
    for position in range(columns.lists.offsets[column], columns.lists.offsets[column + 1]):
        kept += bit_at(words, 0, columns.lists.codes[unsigned(position)])
    return kept


@inline
def _by_columns(extents: Sets, i: int, columns: InvertedIndex, words: Ints) -> tuple[int, int]:
    """Return the same as `_by_rows`, by intersecting the extent with each column."""
    set_bits(words, 0, extents.codes, extents.offsets[i], extents.offsets[i + 1])
    size, best, full = length_of(extents, i), 0, 0
    for column in range(len(columns.starts)):
        if length_of(columns.lists, column) > best:
            kept = _kept(columns, column, words)
            best = max(best, kept if kept < size else 0)
            full += kept == size
    for k in range(len(words)):
        words[k] = 0
    return best, full


@kernel
def _measure(
    intents: Sets,
    extents: Sets,
    rows: Sets,
    columns: InvertedIndex,
    few: int,
    tally: Ints,
    words: Ints,
    sizes: Ints,
) -> None:
    """Fill `sizes`. `tally` and `words` are working space, and all zero between extents."""
    for i in range(len(sizes)):
        if length_of(extents, i) <= few:
            best, full = _by_rows(extents, i, rows, tally)
        else:
            best, full = _by_columns(extents, i, columns, words)
        if full > length_of(intents, i):
            sizes[i] = length_of(extents, i)
        else:
            sizes[i] = best if full < len(tally) else -1
