"""Concept frames: mining them, finding the concepts that a user names in them, and adding rows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool, is_bool_dtype, is_list_like

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.degree_text import merge_levels
from fca_pandas.arrays.inputs import ConceptLike, SetsLike, Table, as_pandas
from fca_pandas.arrays.labels import as_universe, extend, mention, positions
from fca_pandas.arrays.set_array import Pending, SetArray, align
from fca_pandas.arrays.set_cells import check_agreement, holds_sets
from fca_pandas.context.cells import as_context, check_unique
from fca_pandas.context.context import Context, supports
from fca_pandas.context.levels import Levels, binary_context, decoder
from fca_pandas.core._hash_index import HashIndex
from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.consistency import misfits
from fca_pandas.frames.schema import has_sets, holds_numbers, measure, rows_or_blanks, set_column
from fca_pandas.lattice._incremental import MAX_ROWS, Counted, replace_subsets
from fca_pandas.runtime.limits import check_memory
from fca_pandas.search.buffers import Found, joined
from fca_pandas.search.plan import Plan

_ADVICE = "Set a higher min_support, use count_concepts() or iter_concepts()"
# What mining costs, measured in crosses of the table.
_COST_OF_A_RUN = 50_000
_COST_OF_A_CONCEPT = 3
# The columns that mining gives, and the names of the measures that a user may have added.
_MINED = ("extent", "intent", "count", "support")
_STABILITIES = ("stability", "log_stability", "delta", "robustness")
_MEASURES = (*_STABILITIES, "probability", "separation", "covered")


def mine_concepts(context: Context, min_count: int) -> pd.DataFrame:
    """Return the frame of all concepts that have at least `min_count` objects."""
    return concept_frame(context, *_mine_intents(context, min_count))


def _mine_intents(context: Context, min_count: int) -> tuple[Sets, Ints]:
    """Return the frequent intents and their counts, most frequent first.

    Among equal counts, subsets come before their supersets.
    """
    collector = Plan.of(context, min_count).collect("concepts", _ADVICE)
    (sets,), counts = collector.most_frequent_first(1)
    return sets, counts


def count_concepts(context: Context, min_count: int) -> int:
    """Count the concepts that have at least `min_count` objects, without keeping any."""
    return Plan.of(context, min_count).count("concepts")


def concept_frame(context: Context, intents: Sets, counts: Ints | None = None) -> pd.DataFrame:
    """Return the frame of the concepts with these intents. Extents are derived when read."""
    counts = context.counts(intents) if counts is None else counts
    columns = {
        "extent": SetArray(Pending(context.extents, intents), context.extent_dtype),
        "intent": SetArray(intents, context.intent_dtype),
        "count": counts,
        "support": supports(counts, context.n),
    }
    return pd.DataFrame(columns, copy=False)


def no_concepts(context: Context) -> pd.DataFrame:
    """Return a frame without rows that has the columns and dtypes of the table's concepts."""
    return concept_frame(context, Sets.empty())


def iter_concepts(context: Context, min_count: int, batch_size: int) -> Iterator[pd.DataFrame]:
    """Yield frames of `batch_size` concepts, then the rest. The search waits in between."""
    pool, start = Plan.of(context, min_count).start("concepts"), 0
    chunks: list[Found] = []

    def waiting() -> int:
        return sum(len(chunk.counts) for chunk in chunks)

    def collect(chunk: Found) -> bool:
        chunks.append(chunk)
        nbytes = sum(chunk.families[0].nbytes for chunk in chunks)
        check_memory(nbytes, f"A batch of {waiting():,} concepts", "Choose a smaller batch_size")
        return waiting() >= batch_size

    while waiting() or not pool.finished:
        if waiting() < batch_size:
            pool.run(collect)
        intents, counts = joined(chunks)
        ready = intents.n if pool.finished else intents.n - intents.n % batch_size
        chunks[:] = [Found((), (intents.slice(ready, intents.n),), counts[ready:])]
        for first in range(0, ready, batch_size):
            stop = min(first + batch_size, ready)
            batch = concept_frame(context, intents.slice(first, stop), counts[first:stop].copy())
            yield batch.set_axis(pd.RangeIndex(start + first, start + stop))
        start += ready


# Naming concepts


def is_row(value: object) -> bool:
    """Tell whether this is one row of a concept frame."""
    return isinstance(value, pd.Series) and is_list_like(value.get("intent"))


def intent_if_row(value: SetsLike) -> SetsLike:
    """Return the intent of one row of a concept frame, and any other value as it is."""
    return value["intent"] if isinstance(value, pd.Series) and is_row(value) else value


def names_one(concepts: object) -> bool:
    """Tell whether the argument is one label or one row, and not a collection of them."""
    return is_row(concepts) or isinstance(concepts, tuple) or not is_list_like(concepts)


def rows_of(frame: pd.DataFrame, concepts: Any) -> Ints:
    """Return the positions of concepts that are given by label, with a mask, or as rows.

    Rows go by their intents: they may come from another frame, whose labels mean other concepts.
    """
    concepts = as_pandas(concepts)
    if isinstance(concepts, pd.DataFrame):
        return _with_intents(frame, set_column(concepts, "intent"))
    if names_one(concepts):
        concepts = [concepts]
    elif isinstance(concepts, pd.Series) and is_bool_dtype(concepts):
        concepts = concepts.index[concepts]
    if isinstance(concepts, pd.Index):
        return _with_labels(frame, concepts)
    concepts = list(concepts)
    if any(map(is_bool, concepts)) and not is_bool_dtype(frame.index):
        raise TypeError("Bools are not labels of this frame. For a mask, pass a Series.")
    rows, are_rows = np.empty(len(concepts), np.int64), np.fromiter(map(is_row, concepts), bool)
    rows[~are_rows] = _with_labels(frame, [x for x in concepts if not is_row(x)])
    if are_rows.any():
        intents = SetArray.of([x["intent"] for x in concepts if is_row(x)])
        rows[are_rows] = _with_intents(frame, intents)
    return rows


def row_of(frame: pd.DataFrame, concept: ConceptLike) -> int:
    """Return the position of the one concept that a user named."""
    if len(rows := rows_of(frame, concept)) != 1:
        raise ValueError(f"Expected one concept, not {len(rows):,}.")
    return int(rows[0])


def check_labels(index: pd.Index) -> None:
    """Refuse an index whose labels cannot name concepts, because some are repeated."""
    check_unique(index, "row", "Use reset_index(drop=True) to number the concepts.")


def _with_labels(frame: pd.DataFrame, given: Any) -> Ints:
    check_labels(frame.index)
    labels = as_universe(given)
    rows = positions(as_universe(frame.index), labels)
    if (rows < 0).any():
        raise KeyError(
            f"No row has the label {mention(labels[rows < 0])}. Concepts are named by index label. "
            "To choose by attributes, use concepts.intent.fca.contains(...) or "
            "concepts.intent == {...}."
        )
    return rows.astype(np.int64)


def _find_intents(frame: pd.DataFrame, intents: SetArray) -> Ints:
    """Return the first row of the frame that has each of the intents, or -1."""
    held, wanted = align(set_column(frame, "intent"), intents)
    levels = Levels.of([held.sets, wanted.sets], len(held.dtype.universe), held.dtype.chain.steps)
    return HashIndex.of(levels.top(held.sets)).find(levels.top(wanted.sets))


def _with_intents(frame: pd.DataFrame, intents: SetArray) -> Ints:
    rows = _find_intents(frame, intents)
    if (rows < 0).any():
        raise KeyError(f"No row has the intent {intents[rows < 0][:1].astype('str')[0]}.")
    return rows


# Adding rows


def with_rows(old: Context, rows: Table, *, fixed_columns: bool, ignore_index: bool) -> Context:
    """Return the table with the user's rows below it: a frame, baskets, or one row of a frame.

    With `fixed_columns`, the rows may bring no new attribute, and a frame must have all old ones.
    """
    if isinstance(rows, pd.Series) and len(rows) and not holds_sets(rows):
        rows = rows.to_frame().T
    added = as_context(rows)
    known, given = old.intent_dtype.universe, added.intent_dtype.universe
    if fixed_columns:
        unknown = given[positions(known, given) < 0]
        if len(unknown):
            raise KeyError(f"The table has no column {mention(unknown)}. Add it there first.")
        if isinstance(rows, pd.DataFrame) and len(given) < len(known):
            lacking = known[positions(given, known) < 0]
            raise ValueError(
                f"The new rows lack the column {mention(lacking)}. "
                "If that means absent, use rows.reindex(columns=df.columns, fill_value=False)."
            )
    objects = old.objects.append(added.objects)
    if ignore_index:
        objects = pd.RangeIndex(len(objects))
    elif not objects.is_unique:
        raise ValueError(
            f"The table already has the row {mention(objects[objects.duplicated()])}. "
            "Call this on the table without the new rows, or pass ignore_index=True."
        )
    return _stack(old, added, objects)


def _stack(old: Context, added: Context, objects: pd.Index) -> Context:
    """Return one table below another, with the attributes and the degrees of both."""
    check_agreement(added.levels, old.levels)
    known, given = old.intent_dtype.universe, added.intent_dtype.universe
    attributes, chain = extend(known, given), old.chain | added.chain
    rows = added.rows.recode(positions(attributes, given))
    return Context(
        objects,
        attributes,
        rows=Sets.concat([chain.adopt(old.rows, old.chain), chain.adopt(rows, added.chain)]),
        chain=chain,
        declared_steps=math.lcm(old.declared_steps, added.declared_steps),
        levels=merge_levels(old.levels, added.levels),
    )


def with_own_columns(updated: pd.DataFrame, concepts: pd.DataFrame) -> pd.DataFrame:
    """Give the updated concepts the user's own columns, from the old rows with the same intents.

    They are missing for a new concept. Our measures and labels, which are stale, are left out.
    """
    stale = [name for name in _MEASURES if holds_numbers(concepts, name)]
    stale += [name for name in ("objects", "attributes") if has_sets(concepts, name)]
    own = concepts.loc[:, ~concepts.columns.isin([*_MINED, *stale])]
    if own.columns.empty:
        return updated
    rows = _find_intents(concepts, set_column(updated, "intent"))
    return pd.concat([updated, rows_or_blanks(own, rows)], axis=1)


def add_objects(concepts: pd.DataFrame, old: Context, new: Context, min_count: int) -> pd.DataFrame:
    """Return the concepts of `new`, which is `old` with more rows.

    The caller vouches that `concepts` holds every concept of `old` with at least `min_count`
    objects. Where an update cannot be made or would be slower, `new` is mined instead.

    A new row makes or changes only concepts whose intent it includes, and those are the concepts of
    the table cut down to the row's attributes. So these few are mined, and the rest are copied.
    """
    held = _frequent(concepts, old, min_count)
    if new.intent_dtype != old.intent_dtype:
        return mine_concepts(new, min_count)
    binary, rows = binary_context(new), _new_rows(old, new)
    if rows.n > 1 and not _is_worth_updating(binary, rows, held):
        return mine_concepts(new, min_count)
    touched, counts = _intents_within(binary, rows, min_count)
    changes = Counted(decoder(new)(touched), counts)
    n = held.sets.n + touched.n
    check_memory(held.sets.nbytes + touched.nbytes + 16 * n, f"{n:,} concepts", _ADVICE)
    updated = replace_subsets(held, rows, changes, len(new.attributes), new.chain.steps)
    return concept_frame(new, *updated)


def _frequent(concepts: pd.DataFrame, old: Context, min_count: int) -> Counted:
    """Return the frame's intents that meet the threshold, in the order that mining gives them."""
    intents, stated = set_column(concepts, "intent"), measure(concepts, "count")
    if np.isnan(stated).any() or misfits(measure(concepts, "support"), old.n, stated).any():
        raise ValueError(
            f"The concepts lack their counts, or those do not fit this table of {old.n:,} rows. "
            'Leave out given="complete" to mine the table again.'
        )
    sets, counts = old.attribute_codes(intents), stated.astype(np.int64)
    # Only graded concepts can lie below one another and have the same count.
    if old.chain.graded or (counts[1:] > counts[:-1]).any():
        order = np.lexsort((intents.sizes(), -counts))
        sets, counts = sets.take(order), counts[order]
    frequent = int(np.count_nonzero(counts >= min_count))
    return Counted(sets.slice(0, frequent), counts[:frequent])


def _new_rows(old: Context, new: Context) -> Sets:
    """Return the distinct rows that the new objects add to the binary table."""
    rows = new.rows.slice(len(old.objects), len(new.objects))
    added = Context(
        pd.RangeIndex(rows.n), new.attributes, rows=rows, chain=new.chain, logic=new.logic
    )
    return set_keys.unique(binary_context(added).rows)


def _is_worth_updating(binary: Context, rows: Sets, held: Counted) -> bool:
    """Tell whether a search for each new row would cost less than one of the whole table."""
    updating = binary.columns.lengths[rows.codes].sum() + _COST_OF_A_RUN * (rows.n - 1)
    mining = len(binary.columns.codes) + _COST_OF_A_CONCEPT * held.sets.n
    return rows.n <= MAX_ROWS and bool(updating <= mining)


def _intents_within(binary: Context, rows: Sets, min_count: int) -> tuple[Sets, Ints]:
    """Return the frequent intents that one of the rows includes, in the order of mining."""
    chunks = []
    for i in range(rows.n):
        row = rows.slice(i, i + 1).codes
        columns = binary.columns.take(row)
        part = Context(binary.objects, pd.Index(row), columns=columns, weights=binary.weights)
        intents, found = _mine_intents(part, min_count)
        chunks.append(Found((), (intents._replace(codes=row[intents.codes]),), found))
    intents, found = joined(chunks)
    if rows.n == 1:
        return intents, found
    kept = set_keys.classes(intents)[0]
    kept = kept[np.lexsort((intents.lengths[kept], -found[kept]))]
    return intents.take(kept), found[kept]
