"""Operations on families, set by set: union, intersection, difference, inclusion and levels.

Both families are crisp, or both have ranks on one chain. They have equally many sets, or one of
them has a single set, which is then combined with every set of the other.

On a chain of `steps` steps, level `code * steps + rank - 1` means "has `code` to at least that
rank". Inclusion, union and intersection of graded sets are those of their sets of levels.
"""

import numpy as np

from fca_pandas.core._bits import unsigned
from fca_pandas.core._jit import Codes, Flags, Ints, Ranks, inline, kernel
from fca_pandas.core._sets import Sets, offsets_of, put, rank_at

_UNION, _INTERSECTION, _DIFFERENCE = range(3)
_PAST_THE_END = 1 << 31  # above every code, so a set that has run out never comes next in a merge


def union(left: Sets, right: Sets) -> Sets:
    """Keep the members of either set, each at the higher of its degrees."""
    return _combined(_UNION, left, right, left.lengths + right.lengths)


def intersection(left: Sets, right: Sets) -> Sets:
    """Keep the members of both sets, each at the lower of its degrees."""
    return _combined(_INTERSECTION, left, right, np.minimum(left.lengths, right.lengths))


def difference(left: Sets, right: Sets) -> Sets:
    """Keep a member, at its full degree, where that exceeds its degree in `right`."""
    at_most, _ = np.broadcast_arrays(left.lengths, right.lengths)
    return _combined(_DIFFERENCE, left, right, at_most)


def is_subset(left: Sets, right: Sets) -> Flags:
    """Tell for each set of `left` whether it lies within its partner in `right`."""
    included = np.empty(np.broadcast_shapes((left.n,), (right.n,)), np.bool_)
    _test_inclusion(left, right, included)
    return included


def _combined(operation: int, left: Sets, right: Sets, at_most: Ints) -> Sets:
    result = Sets.allocate(at_most, left.graded or right.graded)
    _combine(operation, left, right, result)
    return result.slice(0, result.n)


@inline
def _span(sets: Sets, i: int) -> tuple[int, int]:
    """Return where set `i` begins and ends. The only set of a family stands for every `i`."""
    row = i if len(sets.offsets) > 2 else 0
    return sets.offsets[row], sets.offsets[row + 1]


@inline
def _code_at(sets: Sets, position: int, stop: int) -> int:
    return sets.codes[unsigned(position)] if position < stop else _PAST_THE_END


@inline
def _combine_ranks(operation: int, left: int, right: int) -> int:
    """Return a member's rank in the result, given its ranks on both sides; 0 means absent."""
    if operation == _UNION:
        return max(left, right)
    if operation == _INTERSECTION:
        return min(left, right)
    return left if left > right else 0


@kernel
def _combine(operation: int, left: Sets, right: Sets, result: Sets) -> None:
    """Merge the sorted members of each pair of sets."""
    filled = 0
    for i in range(len(result.offsets) - 1):
        p, left_stop = _span(left, i)
        q, right_stop = _span(right, i)
        while p < left_stop or q < right_stop:
            left_code, right_code = _code_at(left, p, left_stop), _code_at(right, q, right_stop)
            code = min(left_code, right_code)
            left_rank = rank_at(left, p) if left_code == code else 0
            right_rank = rank_at(right, q) if right_code == code else 0
            p += left_code == code
            q += right_code == code
            rank = _combine_ranks(operation, left_rank, right_rank)
            if rank:
                put(result, filled, code, rank)
                filled += 1
        result.offsets[i + 1] = filled


@inline
def includes(larger: Sets, j: int, smaller: Sets, i: int) -> bool:
    """Tell whether set `j` of `larger` includes set `i` of `smaller`."""
    start, stop = _span(smaller, i)
    q, larger_stop = _span(larger, j)
    for p in range(start, stop):
        code = smaller.codes[unsigned(p)]
        while _code_at(larger, q, larger_stop) < code:
            q += 1
        if _code_at(larger, q, larger_stop) != code or rank_at(larger, q) < rank_at(smaller, p):
            return False
    return True


@kernel
def _test_inclusion(left: Sets, right: Sets, included: Flags) -> None:
    for i in range(len(included)):
        included[i] = includes(right, i, left, i)


def remainders(sets: Sets, others: Sets, groups: Sets, width: int) -> Sets:
    """Return each set `i` less the union of those `others` whose numbers are in group `i`."""
    result = Sets.allocate(sets.lengths, sets.graded)
    _subtract(sets, others, groups, np.zeros(width, np.uint16), result)
    used = result.offsets[-1]
    return Sets(result.offsets, result.codes[:used].copy(), result.ranks[:used].copy())


@kernel
def _subtract(sets: Sets, others: Sets, groups: Sets, highest: Ranks, result: Sets) -> None:
    """Fill in `remainders`. `highest` is working space: the rank of each code in the union."""
    filled = 0
    for i in range(len(sets.offsets) - 1):
        for position in range(sets.offsets[i], sets.offsets[i + 1]):
            highest[unsigned(sets.codes[unsigned(position)])] = 0
        for k in range(groups.offsets[i], groups.offsets[i + 1]):
            other = groups.codes[k]
            for position in range(others.offsets[other], others.offsets[other + 1]):
                code = unsigned(others.codes[unsigned(position)])
                highest[code] = max(highest[code], rank_at(others, position))
        for position in range(sets.offsets[i], sets.offsets[i + 1]):
            member, rank = sets.codes[unsigned(position)], rank_at(sets, position)
            if rank > highest[unsigned(member)]:
                put(result, filled, member, rank)
                filled += 1
        result.offsets[i + 1] = filled


def to_levels(sets: Sets, steps: int) -> Sets:
    """Return all the levels that each set reaches."""
    if not sets.graded:
        return sets
    offsets = offsets_of(sets.ranks)[sets.offsets]
    levels = np.empty(offsets[-1], np.int32)
    _list_levels(sets, steps, levels)
    return Sets(offsets, levels)


def to_top_levels(sets: Sets, steps: int) -> Sets:
    """Return the highest level of each member, which is enough to ask what includes the set."""
    if not sets.graded:
        return sets
    return Sets.of(sets.offsets, sets.codes * steps + sets.ranks - 1)


def from_levels(levels: Sets, steps: int) -> Sets:
    """Return the graded sets that have the highest given level of each member."""
    if steps == 1:
        return levels
    sets = Sets.allocate(levels.lengths, graded=True)
    if len(levels.codes):
        members = np.arange(levels.codes.max() + 1, dtype=np.int32) // np.int32(steps)
        _keep_top_levels(levels, steps, members, sets)
    used = sets.offsets[-1]
    return Sets(sets.offsets, sets.codes[:used].copy(), sets.ranks[:used].copy())


@kernel
def _list_levels(sets: Sets, steps: int, levels: Codes) -> None:
    filled = 0
    for position in range(len(sets.codes)):
        for level in range(sets.ranks[position]):
            levels[unsigned(filled)] = sets.codes[position] * steps + level
            filled += 1


@kernel
def _keep_top_levels(levels: Sets, steps: int, members: Codes, sets: Sets) -> None:
    """Fill in `from_levels`. Levels rise, so a member's last one overwrites the others."""
    last = -1
    for i in range(len(levels.offsets) - 1):
        previous = -1
        for position in range(levels.offsets[i], levels.offsets[i + 1]):
            level = levels.codes[unsigned(position)]
            member = members[unsigned(level)]
            last += member != previous
            put(sets, last, member, level - member * steps + 1)
            previous = member
        sets.offsets[i + 1] = last + 1
