"""A binary table packed for the searches, and its projection onto the rows of one attribute.

**Packing** (`Table.pack`) is done once. Attributes get *ids* in order of falling frequency, and
equal rows are merged. A branch that starts at attribute `a` only ever adds smaller ids, so it
cannot tell apart two rows of `a` that agree on all smaller ids. Such rows form a *group*, which is
what a node of an FP-tree [1] stands for.

**Projecting** makes the first conditional database of each branch. The rows of a group are merged
into one row, which has their total weight and the attributes that they all share. This is the
database reduction of LCM [2], and it is what makes tall and sparse tables fast. A search calls
`project`, then `lay_out_root` to see whether the database fits on its stack, and then `fill_root`.

[1] J. Han, J. Pei and Y. Yin, "Mining frequent patterns without candidate generation", ACM SIGMOD
    International Conference on Management of Data, 1-12, 2000.
[2] T. Uno, M. Kiyomi and H. Arimura, "LCM ver. 2: Efficient mining algorithms for
    frequent/closed/maximal itemsets", Workshop on Frequent Itemset Mining Implementations, 2004.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fca_pandas.core._bits import bit_length, copy, sort, unsigned, words_for
from fca_pandas.core._jit import Codes, Ints, Record, Records, inline, kernel, record_dtype
from fca_pandas.core._sets import Sets, length_of, weigh
from fca_pandas.core._simd import prefetch
from fca_pandas.search._stack import Stack, lay_out, word_start

_NO_COLUMN = -1
_ROWS_AHEAD = 8  # how early a row is asked for, before it is copied

_GROUP = record_dtype(
    "source",  # where the shortest row of the group starts in the table; the merged row copies it
    "length",  # the length of that row
    "weight",  # the total weight of its rows
    "start",  # the merged row is `Projection.ids[start:stop]`
    "stop",  # the end of the merged row, which moves back as its tail is intersected
    "head",  # how many of its ids are at most the attribute of the branch, or 0 if not yet known
)
_TALLY = record_dtype(
    "rows",  # how many merged rows have this id
    "weight",  # their total weight
)


# Packing


class Table(NamedTuple):
    """The distinct rows of a table, both by row and by column. All threads share it."""

    rows: Sets  # the ids of each distinct row
    weights: Ints  # how many objects each row stands for; 0 for a helper row
    columns: Sets  # the rows of each id: its tid-list
    groups: Codes  # beside `columns.codes`: the row's group, counted from 0 in each column
    codes: Codes  # the attribute behind each id
    universal: int  # how many ids, the first ones, are in every row
    min_count: int  # the least weight of a frequent extent

    @staticmethod
    def pack(columns: Sets, height: int, weights: Ints | None, min_count: int) -> Table:
        """Pack a table of `height` rows, leaving out the attributes below `min_count`."""
        lengths = columns.lengths
        counts = lengths if weights is None else weigh(columns, weights)
        codes = np.argsort(-lengths, kind="stable").astype(np.int32)
        codes = codes[counts[codes] >= min_count]

        packed = Sets.allocate(lengths[codes])
        groups = np.empty_like(packed.codes)
        classes = np.zeros(height, np.int32)
        splits = np.zeros(len(groups) + 1, np.int32)
        n_classes = _refine(columns, codes, classes, splits, packed.offsets, groups)

        numbers = np.empty(height, np.int32)
        merged = np.zeros(height, np.int64)
        weights = np.ones(height, np.int64) if weights is None else weights
        seen = np.zeros(n_classes, np.int32)
        distinct = _merge_equal_rows(classes, weights, seen, numbers, merged)
        _keep_distinct_rows(columns, codes, numbers, packed, groups)
        packed = packed.slice(0, packed.n)
        return Table(
            rows=packed.transpose(distinct),
            weights=merged[:distinct],
            columns=packed,
            groups=groups[: len(packed.codes)],
            codes=codes,
            universal=int(np.count_nonzero(lengths[codes] == height)),
            min_count=min_count,
        )

    @property
    def width(self) -> int:
        """The number of ids."""
        return len(self.codes)


@kernel
def _refine(
    columns: Sets, codes: Codes, classes: Codes, splits: Codes, offsets: Ints, groups: Codes
) -> int:
    """Sort the rows into classes of equal ones by partition refinement; count the classes.

    All rows begin in class 0. Column by column, the rows of the column leave their class for a new
    one, which `splits` remembers for each old class. A column's new classes are its groups.
    """
    n_classes = 1
    for i in range(len(codes)):
        first = n_classes  # the first class that this column makes
        shift = offsets[i] - columns.offsets[codes[i]]
        for position in range(columns.offsets[codes[i]], columns.offsets[codes[i] + 1]):
            row = unsigned(columns.codes[unsigned(position)])
            old = unsigned(classes[row])
            fresh = splits[old] < first  # this column has not split the old class yet
            new = n_classes if fresh else splits[old]
            n_classes += fresh
            splits[old] = classes[row] = new
            groups[unsigned(position + shift)] = new - first
    return n_classes


@kernel
def _merge_equal_rows(
    classes: Codes, weights: Ints, seen: Codes, numbers: Codes, merged: Ints
) -> int:
    """Number the first row of each class, add up the weights of each class, and count the classes.

    All other rows get the number -1. `seen` holds the number of each class plus 1, or 0 until then.
    """
    distinct = 0
    for row in range(len(classes)):
        known = seen[unsigned(classes[row])]
        numbers[row] = -1 if known else distinct
        distinct += known == 0
        known = known if known else distinct
        seen[unsigned(classes[row])] = known
        merged[unsigned(known - 1)] += weights[row]
    return distinct


@kernel
def _keep_distinct_rows(
    columns: Sets, codes: Codes, numbers: Codes, packed: Sets, groups: Codes
) -> None:
    """Fill `packed` with the columns, less the rows numbered -1, and cut `groups` down to match."""
    read = filled = 0
    for i in range(len(codes)):
        for position in range(columns.offsets[codes[i]], columns.offsets[codes[i] + 1]):
            number = numbers[unsigned(columns.codes[unsigned(position)])]
            packed.codes[unsigned(filled)] = number
            groups[unsigned(filled)] = groups[unsigned(read)]
            filled += number >= 0
            read += 1
        packed.offsets[i + 1] = filled


# Projecting


class Projection(NamedTuple):
    """One thread's working space for merging rows."""

    groups: Records  # a _GROUP for each merged row
    ids: Codes  # the ids of all merged rows
    tallies: Records  # a _TALLY for each id; all are zero between two calls of `project`
    touched: Ints  # the ids that occur in the merged rows; later, those that become columns
    columns: Codes  # for each id that occurs, its column in the database, or _NO_COLUMN
    places: Ints  # for each bit length of a weight, the next free row of the database

    @staticmethod
    def allocate(table: Table) -> Projection:
        """Return working space that suffices for every attribute of the table."""
        longest = int(table.columns.lengths.max(initial=0))
        return Projection(
            groups=np.zeros(longest + _ROWS_AHEAD, _GROUP),
            ids=np.empty(len(table.groups), np.int32),
            tallies=np.zeros(table.width, _TALLY),
            touched=np.empty(table.width + 1, np.int64),
            columns=np.empty(table.width, np.int32),
            places=np.empty(65, np.int64),
        )


class Root(NamedTuple):
    """What `project` has found out about the rows of an attribute."""

    groups: int  # the number of merged rows
    weight: int  # the number of objects that they stand for
    planes: int  # how many bits their weights need
    added: int  # how many ids are in every row; they are listed in `Stack.added`
    kept: int  # how many ids become columns; they are listed in `Projection.touched`
    work: int  # what this has cost, in the units of the search's quota


@inline
def _weigh_groups(table: Table, projection: Projection, attribute: int, merge: bool) -> int:
    """Add up each group's weight, find its shortest row, and return the number of groups."""
    n_groups = 0
    for position in range(table.columns.offsets[attribute], table.columns.offsets[attribute + 1]):
        row = table.columns.codes[unsigned(position)]
        number = table.groups[unsigned(position)] if merge else n_groups
        group = projection.groups[unsigned(number)]
        source, length = table.rows.offsets[unsigned(row)], length_of(table.rows, row)
        is_new = number == n_groups  # groups are numbered in the order of their first rows
        is_shortest = is_new | (length < group.length)
        group.source = source if is_shortest else group.source
        group.length = length if is_shortest else group.length
        group.weight = group.weight * (not is_new) + table.weights[unsigned(row)]
        n_groups += is_new
    return n_groups


@inline
def _head_of(ids: Codes, start: int, attribute: int) -> int:
    """Return how many ids of the row at `start` come before `attribute` or are it."""
    head = 1
    while ids[unsigned(start + head - 1)] != attribute:
        head += 1
    return head


@inline
def _copy_rows(
    table: Table, projection: Projection, n_groups: int, attribute: int, tails: bool
) -> None:
    """Copy one row of each group: its ids up to `attribute`, and its tail if that is wanted.

    The rows lie scattered. Without asking for them ahead, the wait for memory was a third of the
    whole search of a tall, sparse table.
    """
    ids, filled = table.rows.codes, 0
    for number in range(n_groups):
        group, later = projection.groups[number], projection.groups[unsigned(number + _ROWS_AHEAD)]
        prefetch(ids, later.source)
        prefetch(ids, later.source + later.length - 1)
        length = group.length if tails else _head_of(ids, group.source, attribute)
        copy(ids, group.source, projection.ids, filled, length)
        group.start, group.stop, group.head = filled, filled + length, 0
        filled += length


@inline
def _intersect_tails(table: Table, projection: Projection, attribute: int) -> None:
    """Keep in the tail of each merged row only the ids that all rows of its group have."""
    ids, rows = projection.ids, table.rows
    for position in range(table.columns.offsets[attribute], table.columns.offsets[attribute + 1]):
        row = table.columns.codes[unsigned(position)]
        group = projection.groups[unsigned(table.groups[unsigned(position)])]
        source = rows.offsets[unsigned(row)]
        if group.source == source or group.stop == group.start + group.head:
            continue
        if group.head == 0:
            group.head = _head_of(ids, group.start, attribute)
        mine = kept = group.start + group.head
        other = source + group.head  # the head is the same in all rows of the group
        while mine < group.stop and other < rows.offsets[unsigned(row + 1)]:
            left, right = ids[unsigned(mine)], rows.codes[unsigned(other)]
            ids[unsigned(kept)] = left  # it stays only if both have it
            kept += left == right
            mine += left <= right
            other += right <= left
        group.stop = kept


@inline
def _tally(projection: Projection, n_groups: int) -> int:
    """Tally the ids of the merged rows, list those that occur, and return their number."""
    touched = 0
    for number in range(n_groups):
        group = projection.groups[number]
        weight = group.weight
        for position in range(group.start, group.stop):
            attribute = projection.ids[unsigned(position)]
            tally = projection.tallies[unsigned(attribute)]
            projection.touched[unsigned(touched)] = attribute
            touched += tally.rows == 0
            tally.rows += 1
            tally.weight += weight
    return touched


@inline
def project(
    table: Table,
    projection: Projection,
    stack: Stack,
    attribute: int,
    test_columns: bool,
    keep_shared: bool,
    merge: bool,
) -> Root:
    """Merge the rows of `attribute`, and find the ids that they share and those that are frequent.

    Larger ids are looked at only if `test_columns` are wanted. Shared ids become columns only if
    `keep_shared` is set. Merging falsifies the counts of test columns, so a search that needs those
    turns `merge` off, and each row is then a group of its own.
    """
    n_groups = _weigh_groups(table, projection, attribute, merge)
    _copy_rows(table, projection, n_groups, attribute, tails=test_columns)
    if test_columns and merge:
        _intersect_tails(table, projection, attribute)
    touched = _tally(projection, n_groups)
    weight = projection.tallies[attribute].weight
    added = kept = weight_bits = 0
    for k in range(touched):
        other = projection.touched[k]
        tally = projection.tallies[unsigned(other)]
        is_shared = tally.rows == n_groups
        is_frequent = tally.weight >= table.min_count
        # The id is written to both lists, and stays in those whose length grows: no branch.
        stack.added[unsigned(added)] = other
        added += is_shared
        projection.touched[unsigned(kept)] = other
        kept += is_frequent & (other != attribute) & (keep_shared | (not is_shared))
        projection.columns[unsigned(other)] = _NO_COLUMN
        tally.rows = tally.weight = 0
    for number in range(n_groups):
        weight_bits |= projection.groups[number].weight
    work = length_of(table.columns, attribute) + touched
    return Root(n_groups, weight, bit_length(weight_bits), added, kept, work)


@inline
def _order_columns(projection: Projection, root: Root, attribute: int) -> int:
    """Move the candidates to the front of the kept ids, in rising order, and count them."""
    ids, candidates = projection.touched, 0
    for k in range(root.kept):
        if ids[k] < attribute:
            ids[candidates], ids[k] = ids[k], ids[candidates]
            candidates += 1
    sort(ids, 0, candidates)
    return candidates


@inline
def _place_by_weight(projection: Projection, root: Root) -> None:
    """Prepare a counting sort of the merged rows by the bit length of their weights.

    Rows of like weight then share words, so that most planes of most words are empty.
    """
    places = projection.places
    for length in range(root.planes + 2):
        places[length] = 0
    for number in range(root.groups):
        places[bit_length(projection.groups[number].weight) + 1] += 1
    for length in range(root.planes):
        places[length + 1] += places[length]


@inline
def lay_out_root(child: Record, root: Root, start: int) -> None:
    """Place the database of the merged rows at the cell `start`.

    It gets one spare column, which takes the crosses of the ids that are left out.
    """
    lay_out(child, start, root.kept + 1, words_for(root.groups), root.planes)


@inline
def fill_root(
    projection: Projection, stack: Stack, child: Record, root: Root, attribute: int
) -> None:
    """Fill `child`, which has been laid out, with the bits of the merged rows."""
    child.candidates = child.stop = _order_columns(projection, root, attribute)
    if child.candidates == 0:
        return
    cells, spare = stack.cells, root.kept
    child.width = root.kept
    for cell in range(child.ids, child.end):
        cells[unsigned(cell)] = 0
    for column in range(root.kept):
        cells[child.ids + column] = projection.touched[column]
        projection.columns[projection.touched[column]] = column
    _place_by_weight(projection, root)
    for number in range(root.groups):
        group = projection.groups[number]
        length = bit_length(group.weight)
        row = projection.places[length]
        projection.places[length] += 1
        start, bit = word_start(child, row >> 6), 1 << (row & 63)
        for plane in range(length):
            cells[unsigned(start - 1 - plane)] |= bit * ((group.weight >> plane) & 1)
        for position in range(group.start, group.stop):
            column = projection.columns[unsigned(projection.ids[unsigned(position)])]
            cells[unsigned(start + (column if column >= 0 else spare))] |= bit
