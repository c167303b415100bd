"""Reading a DataFrame, or a Series of baskets, as a context."""

import functools
import math
import operator
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fca_pandas.arrays.arrow_types import restore_grades
from fca_pandas.arrays.chain import BINARY, Chain, Logic, check_logic, rank_degrees
from fca_pandas.arrays.compat import arrays_of, frame_of, with_values
from fca_pandas.arrays.degree_text import is_blank, is_cross, parse_degree
from fca_pandas.arrays.grade_cells import MISSING
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.inputs import ChainLike
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import CELL_TYPES, holds_sets, levels_of
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.context import Context
from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import Sets, crosses, offsets_of

# The cells cannot tell these apart: 3 may be an age, a quantity, or the number of an item.
_SHAPES = """For measurements or categories, use df.fca.scale(). If the cells are
- quantities, with a column for each item, use df.fca.to_baskets(cells="quantities");
- items, with a row for each basket, use df.fca.to_baskets(cells="items");
- items joined by commas or the like, use df[column].fca.to_baskets(item_sep=",");
- one item a row, beside the basket's id, use fca.from_pairs(df, id_columns, item_column)."""

_SLAB_CELLS = 1 << 18  # read at a time, so that the several passes over them stay in the cache

_AGAINST_REPEATS = {
    "row": "Use reset_index(drop=True) to number the rows.",
    "column": "Rename or drop the repeats.",
}


def context_of(
    table: pd.DataFrame | pd.Series,
    logic: Logic | None = None,
    chain: ChainLike | Chain | None = None,
    *given: SetArray,
) -> Context:
    """Read a table under the logic and on the chain that apply to a user's call.

    `logic` and `chain` are the user's arguments, and `given` are the sets that came with the call.
    What the user left open is taken from those sets if a table derived them, so that an intent
    means in the next call what it meant in the last. The default is Gödel's logic.
    """
    logic = _agreed_logic(logic, [sets.dtype for sets in given])
    context = as_context(table)
    if chain is None:
        derived_on = [sets.dtype.chain for sets in given if sets.dtype.logics and sets.dtype.closed]
        degrees = context.chain.degrees
        chain = next((own for own in derived_on if own.graded and own.holds(degrees).all()), None)
    return context.under(logic, chain)


def _agreed_logic(asked: Logic | None, dtypes: list[SetDtype]) -> Logic | None:
    """Return the one logic that the caller asked for and that sets of these dtypes were derived in.

    Asking settles the logic of single cells and of columns that were put together. It cannot
    overrule a column that is still as a table gave it.
    """
    if asked is None:
        logics = {dtype.logic for dtype in dtypes} - {None}
    else:
        logics = {check_logic(asked), *(dtype.logic for dtype in dtypes if dtype.closed)} - {None}
    if len(logics) > 1:
        first, second = sorted(map(repr, logics))[:2]
        raise ValueError(
            f"The logics {first} and {second} conflict: sets mean something else under each. "
            "Leave out logic=, or derive the sets under the logic that you want."
        )
    return next(iter(logics), None)


def as_context(table: pd.DataFrame | pd.Series) -> Context:
    """Read a table under Gödel's logic, on the chain of the degrees that occur in it."""
    check_unique(table.index, "row")
    if isinstance(table, pd.Series):
        return _read_baskets(table)
    check_unique(table.columns, "column")
    kinds, dtypes = _group_by_dtype(table)
    if dtypes == [np.bool_]:
        flags = table.to_numpy()
        if flags.flags.c_contiguous:
            return Context(table.index, table.columns, rows=crosses(flags))
        return Context(table.index, table.columns, columns=crosses(flags.T))
    if not all(dtype.kind in "biuf" for dtype in dtypes):
        table = resolve_crosses(table)
        kinds, dtypes = _group_by_dtype(table)
    parts = list(_read_groups(table, kinds, dtypes))
    chain = functools.reduce(operator.or_, [own for _, own in parts], BINARY)
    columns = Sets.concat([chain.adopt(part, own) for part, own in parts])
    if len(parts) > 1:  # The columns were read dtype by dtype, and go back to their places.
        columns = columns.take(np.argsort(np.argsort(kinds, kind="stable")))
    grades = [dtype for dtype in dtypes if isinstance(dtype, GradeDtype)]
    return Context(
        table.index,
        table.columns,
        columns=columns,
        chain=chain,
        declared_steps=math.lcm(*(dtype.steps for dtype in grades)),
        levels=levels_of(table) if any(dtype.levels for dtype in grades) else None,
    )


def check_unique(labels: pd.Index, axis: str, advice: str | None = None) -> None:
    """Refuse repeated labels. `axis` is "row" or "column", each of which has a usual `advice`."""
    if not labels.is_unique:
        advice = advice or _AGAINST_REPEATS[axis]
        repeated = mention(labels[labels.duplicated()].unique())
        raise ValueError(f"These {axis} labels are repeated: {repeated}. {advice}")


def _read_baskets(baskets: pd.Series) -> Context:
    _refuse_text(baskets)
    array = SetArray.of(baskets)
    if (missing := array.isna()).any():
        raise ValueError(
            f"Row {mention(baskets.index[missing])} has no basket. Use dropna(), or for an empty "
            "one .map(lambda basket: basket if pd.api.types.is_list_like(basket) else [])."
        )
    given = array.dtype.chain
    rows, chain = _occurring(array.sets, given) if given.graded else (array.sets, BINARY)
    steps = given.steps if given.graded and given.is_even else 1
    return Context(
        baskets.index,
        array.dtype.universe,
        rows=rows,
        chain=chain,
        declared_steps=steps,
        levels=array.dtype.levels,
    )


def _refuse_text(baskets: pd.Series) -> None:
    """Refuse a Series of text, with the call that makes baskets of text like this."""
    if holds_sets(baskets):
        return
    if not (texts := [cell for cell in baskets.dropna()[:1000] if isinstance(cell, str)]):
        return
    found = f"The Series holds text, such as {max(texts, key=len)!r:.80}, and not sets."
    if all(re.fullmatch(r"\[(['\"].*['\"]|[\d, ]*)\]", text) for text in texts):
        raise TypeError(f"{found} If they are saved lists, use .map(ast.literal_eval).")
    counts = {sep: sum(sep in text for text in texts) for sep in ";|\t,"}
    sep = max(counts, key=counts.__getitem__) if any(counts.values()) else " "
    raise TypeError(
        f"{found} If it lists items, use .fca.to_baskets(item_sep={sep!r}), with the separator "
        'that it has. If each text is one item, use .fca.to_baskets(cells="items").'
    )


def _group_by_dtype(frame: pd.DataFrame) -> tuple[Ints, list[Any]]:
    """Return for each column the number of its dtype, and the distinct dtypes."""
    dtypes = frame.dtypes.tolist()
    # Most columns share their dtype object, and identity is quicker than a dtype's own hash.
    objects = dict(zip(map(id, dtypes), dtypes, strict=True))
    distinct: dict[Any, int] = {}
    kinds = {key: distinct.setdefault(dtype, len(distinct)) for key, dtype in objects.items()}
    return np.fromiter(map(kinds.get, map(id, dtypes)), np.int64, len(dtypes)), list(distinct)


def resolve_crosses(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn columns of crosses and blanks into flags, and wholly blank ones beside them."""
    frame = restore_grades(frame)
    arrays = arrays_of(frame)
    flags = [None if array.dtype.kind in "biuf" else _crosses_as_flags(array) for array in arrays]
    if all(column is None for column in flags):
        return frame
    for position, column in enumerate(flags):
        if column is not None:
            arrays[position] = column
        elif _is_blank(arrays[position]):
            absent = np.zeros(len(frame), np.bool_)
            sparse = isinstance(arrays[position], pd.arrays.SparseArray)
            arrays[position] = pd.arrays.SparseArray(absent) if sparse else absent
    return frame_of(arrays, frame.index, frame.columns)


def _crosses_as_flags(array: Any) -> Any:
    """Return a column with its crosses and blanks as bools, or None if it has no cross.

    Cells that are neither stay as they are, to be refused later with their position.
    """
    if isinstance(array, pd.arrays.SparseArray) and _is_blank_cell(array.fill_value):
        stored = _crosses_as_flags(array.sp_values)
        return None if stored is None else with_values(array, stored, False)
    try:
        codes, distinct = pd.factorize(array)
    except (TypeError, NotImplementedError):  # lists or the like, which are refused later
        return None
    crossed = [isinstance(cell, str) and is_cross(cell) for cell in distinct.tolist()]
    if not any(crossed):
        return None
    cells = [
        cross if cross or _is_blank_cell(cell) else cell
        for cell, cross in zip(distinct, crossed, strict=True)
    ]
    plain = all(isinstance(cell, bool) for cell in cells)
    return np.fromiter([*cells, False], bool if plain else object)[codes]


def _is_blank(array: Any) -> bool:
    if isinstance(array, pd.arrays.SparseArray):
        return _is_blank_cell(array.fill_value) and _is_blank(array.sp_values)
    return all(map(_is_blank_cell, array[~pd.isna(array)]))


def _is_blank_cell(cell: Any) -> bool:
    return is_blank(cell) if isinstance(cell, str) else pd.isna(cell) is True


def _read_groups(
    frame: pd.DataFrame, kinds: Ints, dtypes: list[Any]
) -> Iterator[tuple[Sets, Chain]]:
    """Yield the columns of each dtype, with ranks in a chain of their own, and that chain.

    They are read together, since pandas is slow to hand out single columns.
    """
    for kind, dtype in enumerate(dtypes):
        group = frame if len(dtypes) == 1 else frame.iloc[:, np.flatnonzero(kinds == kind)]
        if isinstance(dtype, GradeDtype):
            yield _read_grades(group, dtype)
        elif isinstance(dtype, pd.SparseDtype):
            yield _rank(group, *_read_sparse(group, dtype))
        else:
            yield _rank(group, *_read_dense(group, dtype))


def _read_dense(group: pd.DataFrame, dtype: Any) -> tuple[Sets, NDArray[Any] | None]:
    """Return the cells that are not 0, and their values unless all are flags."""
    if dtype.kind not in "biuf":
        return _read_objects(group)
    cells = group.to_numpy().T if isinstance(dtype, np.dtype) else _stack_nullable(group, dtype)
    if cells.dtype == np.bool_:
        return crosses(cells), None
    cells = cells if cells.flags.f_contiguous else np.ascontiguousarray(cells)
    present, only_flags = np.empty_like(cells, np.bool_), True
    flat, flat_present = cells.ravel("A"), present.ravel("A")
    for start in range(0, cells.size, _SLAB_CELLS):
        slab = np.s_[start : start + _SLAB_CELLS]
        nonzero = np.count_nonzero(np.not_equal(flat[slab], 0, out=flat_present[slab]))
        only_flags = only_flags and np.count_nonzero(flat[slab] == 1) == nonzero
    columns = crosses(present)
    return columns, None if only_flags else _select(cells, columns)


def _select(cells: NDArray[Any], columns: Sets) -> NDArray[Any]:
    """Return the values of the cells that `columns` lists."""
    return cells.take(columns.owners * cells.shape[1] + columns.codes)  # quicker than a mask


def _stack_nullable(group: pd.DataFrame, dtype: Any) -> NDArray[Any]:
    """Return nullable columns as the rows of one array, with NaN for missing cells."""
    arrays = arrays_of(group)
    if dtype.kind != "f" and not any(array.isna().any() for array in arrays):
        return np.array([array.to_numpy(dtype.numpy_dtype) for array in arrays])
    return np.array([array.to_numpy(np.float64, na_value=np.nan) for array in arrays])


def _read_objects(group: pd.DataFrame) -> tuple[Sets, NDArray[Any] | None]:
    """Read columns of any other dtype, with the result of `_read_dense`."""
    for label, array in zip(group.columns, arrays_of(group), strict=True):
        first = next(iter(array[:1]), None)
        if isinstance(first, CELL_TYPES) and not isinstance(first, tuple):
            raise ValueError(
                f"Column {label!r} holds sets, and not flags or degrees. "
                f"If they are the baskets, use df[{label!r}].fca."
            )
    cells = group.to_numpy(object).T
    if pd.api.types.infer_dtype(cells.ravel(), skipna=False) == "boolean":
        return crosses(cells.astype(np.bool_)), None
    values = np.concatenate([_text_as_numbers(column) for column in cells])
    return crosses(np.ones(cells.shape, np.bool_)), values


def _text_as_numbers(column: NDArray[np.object_]) -> NDArray[Any]:
    """Read a column of text such as "yes" or "50%" as a file's is read, with NaN for other text.

    Text among other cells stays, and is refused: beside a cross, "y" is no word for yes.
    """
    if pd.api.types.infer_dtype(column, skipna=False) != "string":
        return column
    codes, texts = pd.factorize(column)
    return np.array([*map(parse_degree, texts)])[codes]


def _read_sparse(group: pd.DataFrame, dtype: Any) -> tuple[Sets, NDArray[Any] | None]:
    """Read sparse columns, with the result of `_read_dense`."""
    if not (_is_blank_cell(dtype.fill_value) or dtype.fill_value == 0):
        return _read_dense(group.sparse.to_dense(), dtype.subtype)  # it is mostly crosses
    arrays = arrays_of(group)
    rows = [array.sp_index.indices for array in arrays]
    columns = Sets.of(offsets_of(list(map(len, rows))), np.concatenate(rows))
    values = np.concatenate([array.sp_values for array in arrays])
    return columns, None if values.dtype.kind in "biuf" and (values == 1).all() else values


def _read_grades(group: pd.DataFrame, dtype: GradeDtype) -> tuple[Sets, Chain]:
    height, width = group.shape
    cells = np.concatenate([array.ranks for array in arrays_of(group)]).reshape(width, height)
    columns = crosses(cells != 0)
    ranks = _select(cells, columns)
    if ranks.max(initial=0) == MISSING:
        raise ValueError(_complaint(group, columns, int(ranks.argmax())))
    return _occurring(columns.with_ranks(ranks), dtype.chain)


def _occurring(sets: Sets, declared: Chain) -> tuple[Sets, Chain]:
    """Return the sets on the chain of just those degrees that they have, and that chain."""
    chain = Chain(declared.degrees[np.flatnonzero(np.bincount(sets.ranks))])
    return chain.adopt(sets, declared) if chain.graded else sets.without_ranks(), chain


def _rank(group: pd.DataFrame, columns: Sets, values: Any) -> tuple[Sets, Chain]:
    """Turn the values of the listed cells into ranks, and drop the cells that are 0."""
    if values is None:
        return columns, BINARY
    ranks, chain = rank_degrees(values, functools.partial(_complaint, group, columns))
    return chain.ranked(columns, ranks), chain


def _complaint(group: pd.DataFrame, columns: Sets, cell: int) -> str:
    """Return the message for the listed cell at position `cell`, which is not a degree."""
    row, column = columns.codes[cell], columns.offsets.searchsorted(cell, "right") - 1
    name, label = mention(group.columns[[column]]), mention(group.index[[row]])
    if _is_blank_cell(value := group.iat[row, column]):
        return (
            f"Column {name} has a missing value in row {label}. Among flags or degrees, say what "
            f"it means with fillna, as in df.fillna(0). {_SHAPES}"
        )
    return (
        f"Column {name} holds {mention([value])} in row {label}, which is not a flag or a degree "
        f"in [0, 1]. {_SHAPES}"
    )
