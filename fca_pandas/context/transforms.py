"""Clarified, reduced and standard contexts, and the arrow relations (Ganter and Wille 1999, 1.2).

None of this needs the lattice. A row is reducible if it is the intersection of the rows that
strictly include it, and what that intersection adds to a row are the row's downward arrows. Columns
are treated in the same way, so the code speaks of *lines*. A graded table is first made binary; see
`context.levels`.
"""

from collections.abc import Callable
from typing import Literal, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.compat import frame_of
from fca_pandas.arrays.inputs import Table
from fca_pandas.arrays.labels import as_universe, mention, object_array
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_frame, to_frame_like
from fca_pandas.context.levels import decoder, rows_for_all_degrees
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.core._superset_index import InvertedIndex
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.parallel import check_batch, derive, in_batches
from fca_pandas.runtime.progress import Progress

Naming: TypeAlias = Literal["join", "tuple", "first"]
Groups: TypeAlias = Sets
"""The rows or columns that are kept. Each set holds the positions of lines that are equal."""
Result = TypeVar("Result")

_ARROWS = pd.CategoricalDtype(["", "↙", "↗", "↕", "×"])
_LEAST_STAGE = 4096


def _subcontext(context: Context, rows: Ints, columns: Ints) -> Context:
    """Return the table of the rows and columns at these positions, in this order."""
    new_codes = np.full(len(context.attributes), -1)
    new_codes[columns] = np.arange(len(columns))
    return context.replace(
        objects=context.objects[rows],
        attributes=context.attributes[columns],
        rows=context.rows.take(rows).recode(new_codes),
        weights=None if context.weights is None else context.weights[rows],
    )


def clarify(context: Context, objects: bool, attributes: bool) -> tuple[Groups, Groups]:
    """Return the groups of equal rows and of equal columns, on the sides that are asked for."""
    return (
        _equal_lines(context.rows) if objects else _each_alone(context.objects),
        _equal_lines(context.columns) if attributes else _each_alone(context.attributes),
    )


def _equal_lines(lines: Sets) -> Groups:
    firsts, classes = set_keys.classes(lines)
    return Sets.singletons(classes).transpose(len(firsts))


def _each_alone(labels: pd.Index) -> Groups:
    return Sets.singletons(np.arange(len(labels)))


def _firsts(groups: Groups) -> Ints:
    return groups.codes[groups.offsets[:-1]].astype(np.int64)


def reduce(context: Context, objects: bool, attributes: bool) -> tuple[Groups, Groups]:
    """Return the groups of `clarify`, without those that are reducible.

    In a graded table an object stands for all its rows in the binary table, and an attribute for
    all its levels. It is reducible if the lattice needs none of these from it.
    """
    rows, columns = clarify(context, objects, attributes)
    clarified = _subcontext(context, _firsts(rows), _firsts(columns))
    lines, owners = rows_for_all_degrees(clarified)
    width = columns.n * context.chain.steps
    needed = np.arange(lines.n)
    if objects:
        needed, keep = _needed(lines, width, owners, rows.n)
        rows = rows.select(keep)
    if attributes:
        levels = lines.take(needed).transpose(width)
        owners = np.arange(width) // context.chain.steps
        _, keep = _needed(levels, len(needed), owners, columns.n)
        columns = columns.select(keep)
    return rows, columns


def merged_frame(
    table: Table, context: Context, groups: tuple[Groups, Groups], naming: Naming
) -> pd.DataFrame:
    """Return the user's table with one row and one column for each of the `groups`.

    `context` is what was read from `table`. Columns that hold plain numbers keep their dtypes.
    """
    rows, objects = _named(groups[0], context.objects, naming)
    columns, attributes = _named(groups[1], context.attributes, naming)
    if context.semantics.needs_even_chain and context.chain.graded:
        # The degrees that are left may not show the chain, on which the lattice depends.
        part = _subcontext(context, rows, columns)
        frame = to_frame(part.replace(declared_steps=context.chain.steps))
    elif isinstance(table, pd.DataFrame) and _holds_dense_numbers(table):
        frame = table.iloc[rows, columns]
    else:
        frame = to_frame_like(_subcontext(context, rows, columns), table)
    return frame.set_axis(objects).set_axis(attributes, axis=1)


def _holds_dense_numbers(frame: pd.DataFrame) -> bool:
    return all(
        dtype.kind in "biuf" and not isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes
    )


def _named(groups: Groups, labels: pd.Index, naming: Naming) -> tuple[Ints, pd.Index]:
    """Return a position and a label for each group. Those that get a new label come last."""
    firsts, merged = _firsts(groups), groups.lengths > 1
    if naming == "first" or not merged.any():
        return firsts, labels[firsts]
    groups, flat = groups.select(merged), as_universe(labels)
    members = flat[groups.codes]
    if naming == "tuple":
        names = object_array(map(tuple, np.split(object_array(members), groups.offsets[1:-1])))
    else:
        texts = members if members.dtype.kind in "iu" else list(map(str, members))
        texts = pa.array(texts).cast("large_string")
        lists = pa.LargeListArray.from_arrays(groups.offsets, texts)
        joined = pc.binary_join(lists, pa.scalar(", ", "large_string"))
        names = "[" + pd.array(joined, "str") + "]"
    index = as_universe([*flat[firsts[~merged]], *names]).rename(labels.name)
    if not index.is_unique:
        raise ValueError(
            f"The label {mention(index[index.duplicated()])} would stand for more than one "
            "group. Pass labels='first'."
        )
    return np.concatenate([firsts[~merged], firsts[merged]]), index


def standardize(context: Context) -> Context:
    """Return the standard context: join-irreducible concepts by meet-irreducible ones.

    Both are listed in the order of their intents.
    """
    distinct = _firsts(_equal_lines(context.rows))
    lines, _ = rows_for_all_degrees(
        _subcontext(context, distinct, np.arange(len(context.attributes)))
    )
    width, decode = len(context.attributes) * context.chain.steps, decoder(context)
    joins = lines.take(_irreducible_lines(lines, width)[0])
    joins = joins.take(np.argsort(set_keys.rank(decode(joins))))
    levels = joins.transpose(width)
    meets = levels.take(_irreducible_lines(levels, joins.n)[0])
    intents = Context(pd.RangeIndex(joins.n), pd.RangeIndex(width), rows=joins).intents(meets)
    meets = meets.take(np.argsort(set_keys.rank(decode(intents))))
    return Context(_numbered("J", joins.n), _numbered("M", meets.n), columns=meets)


def _numbered(prefix: str, n: int) -> pd.Index:
    return prefix + pd.RangeIndex(1, n + 1).astype("str")


def _irreducible_lines(lines: Sets, width: int) -> tuple[Ints, Ints]:
    """Find the irreducible lines among some that may repeat.

    Returns the position of the first of each, and for every line its number among those, or -1.
    """
    firsts, classes = set_keys.classes(lines)
    flags = irreducible(lines.take(firsts), width)
    return firsts[flags], np.where(flags, flags.cumsum() - 1, -1)[classes]


def _needed(lines: Sets, width: int, owners: Ints, n: int) -> tuple[Ints, Flags]:
    """Return the irreducible lines, and which of their `n` owners to keep so that none is lost."""
    firsts, numbers = _irreducible_lines(lines, width)
    owned = Sets.from_pairs(owners[numbers >= 0], numbers[numbers >= 0], n)
    holders = owned.frequencies(len(firsts))
    keep = owned.where(holders[owned.codes] == 1).lengths > 0
    covered = owned.select(keep).frequencies(len(firsts)) > 0
    # With degrees, several can own one line. Let go of them one by one.
    owned = owned.where(~covered[owned.codes])
    for owner in np.flatnonzero(owned.lengths)[::-1]:
        own = owned.slice(owner, owner + 1).codes
        keep[owner] = (holders[own] == 1).any()
        if not keep[owner]:
            holders[own] -= 1
    return firsts, keep


def irreducible(sets: Sets, width: int) -> Flags:
    """Flag those of some distinct crisp sets that are not an intersection of others.

    The set of all `width` codes counts as the intersection of none. The longest sets are tested
    first, in stages. A later stage is compared only with itself and with the sets found
    irreducible, which in a tall table are few.
    """
    lengths = sets.lengths
    order, kept, done = np.argsort(-lengths, kind="stable"), np.empty(0, np.int64), 0
    with Progress("sets", sets.n) as progress:
        while done < sets.n:
            stage = order[done : done + max(_LEAST_STAGE, len(kept))]
            family = sets.take(np.concatenate([stage, kept]))
            sizes = _with_supersets(family, width, len(stage), InvertedIndex.measure)
            kept = np.append(kept, stage[np.concatenate(sizes) > lengths[stage]])
            done += len(stage)
            progress.show(done)
    flags = np.zeros(sets.n, np.bool_)
    flags[kept] = True
    return flags


def arrows(lines: Sets, width: int) -> Flags:
    """Tell for each crisp line and code whether the line is maximal among those that lack it."""

    def added(index: InvertedIndex, supersets: Sets) -> Flags:
        check_batch(supersets.n * width, "The arrows of a row", "Select fewer columns")
        return _as_matrix(derive(index, supersets), width)

    what = f"The arrows of {lines.n:,} × {width:,} cells"
    check_memory(3 * lines.n * width, what, "Select fewer rows or columns")
    firsts, classes = set_keys.classes(lines)
    kept = np.flatnonzero(irreducible(lines.take(firsts), width))
    family = lines.take(firsts[kept])
    cells = np.zeros((len(firsts), width), np.bool_)
    cells[kept] = np.concatenate(_with_supersets(family, width, family.n, added))
    cells[kept] &= ~_as_matrix(family, width)
    return cells[classes]


def arrow_frame(context: Context, kind: Literal["down", "up", "double"] | None) -> pd.DataFrame:
    """Return one arrow relation as bools or, without a `kind`, all of them as symbols."""
    if context.chain.graded:
        raise ValueError(
            "Arrow relations are defined for binary tables only. For those of a graded table's "
            "lattice, use df.fca.standardize().fca.arrows()."
        )
    height, width = len(context.objects), len(context.attributes)
    check_memory(4 * height * width, f"The arrows of {height:,} × {width:,} cells", "Select fewer")
    # A cell's code is the position of its symbol in `_ARROWS`.
    codes = arrows(context.rows, width).view(np.int8)
    codes += 2 * arrows(context.columns, height).view(np.int8).T
    codes += 4 * _as_matrix(context.rows, width).view(np.int8)
    if kind is not None:
        # The code of a double arrow has the bits of both single ones.
        bits = {"down": 1, "up": 2, "double": 3}[kind]
        return pd.DataFrame((codes & bits) == bits, context.objects, context.attributes)
    columns = [pd.Categorical.from_codes(x.copy(), dtype=_ARROWS, validate=False) for x in codes.T]
    return frame_of(columns, context.objects, context.attributes)


def _as_matrix(sets: Sets, width: int) -> Flags:
    cells = np.zeros((sets.n, width), np.bool_)
    cells[sets.owners, sets.codes] = True
    return cells


def _with_supersets(
    family: Sets, width: int, n: int, step: Callable[[InvertedIndex, Sets], Result]
) -> list[Result]:
    """Hand `step` an index of the family, and the strict supersets of its first `n` sets."""
    holders = InvertedIndex.of(family.transpose(width), family.n)
    members = InvertedIndex.of(family, width)

    def work(start: int, stop: int) -> Result:
        supersets = derive(holders, family.slice(start, stop))
        check_batch(24 * len(supersets.codes), "The supersets of a row", "Select fewer rows")
        return step(members, supersets.where(supersets.codes != supersets.owners + start))

    return in_batches(work, n, "sets")
