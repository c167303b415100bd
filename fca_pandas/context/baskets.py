"""Baskets from the shapes in which people keep them: long, ragged, joined and pivoted."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype, is_list_like, is_numeric_dtype

from fca_pandas.arrays import labels
from fca_pandas.arrays.chain import BINARY, Chain, rank_degrees
from fca_pandas.arrays.compat import arrays_of
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.inputs import as_pandas
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.cells import as_context
from fca_pandas.context.convert import to_baskets
from fca_pandas.core._jit import Flags, Ints, Ranks
from fca_pandas.core._sets import CRISP, Sets


def from_pairs(
    pairs: pd.DataFrame | Iterable[tuple[Any, ...]],
    object: Hashable | list[Hashable] | None = None,
    attribute: Hashable | None = None,
    degree: Hashable | None = None,
    *,
    item_sep: str | None = None,
) -> pd.Series:
    """Make a Series of baskets from a long table with one row for each object and attribute.

    Parameters
    ----------
    pairs : DataFrame, Polars or Arrow table, or iterable of tuples
        The long table. Tuples are `(object, attribute)` or `(object, attribute, degree)`.
    object : label or list of labels, optional
        The column that names the basket, or the columns that name it together. If no column is
        named at all, the first, the second and any third column are used.
    attribute : label, optional
        The column of items.
    degree : label, optional
        A column of degrees in [0, 1]. Of repeated pairs, the highest degree counts.
    item_sep : str, optional
        What stands between the items, if a cell holds several. See `to_baskets`.

    Returns
    -------
    Series
        A set for each object. Objects and attributes are sorted where they can be, and several
        key columns make a MultiIndex.

    See Also
    --------
    DataFrame.fca.to_baskets : Baskets from a table that has one row for each basket.
    read_transactions : Baskets from a file.

    Examples
    --------
    >>> fca.from_pairs([("Ann", "tea"), ("Bob", "tea"), ("Ann", "milk")])
    Ann    {milk, tea}
    Bob          {tea}
    dtype: set
    >>> sales = pd.DataFrame({"member": 7, "day": [1, 1, 2], "item": ["tea", "jam", "tea"]})
    >>> fca.from_pairs(sales, ["member", "day"], "item")
    member  day
    7       1      {jam, tea}
            2           {tea}
    dtype: set
    """
    if not isinstance(pairs := as_pandas(pairs), pd.DataFrame):
        tuples = list(pairs)
        pairs = pd.DataFrame(tuples, columns=None if tuples else range(2), dtype="object")
    keys, items, degrees = _pair_columns(pairs, object, attribute, degree)
    owners, index = _number_keys(keys)
    if item_sep is None:
        rows: Ints | slice = slice(None)
        codes, universe = _factorize_column(items)
    else:
        rows, codes, universe = _items_in_cells(items.to_frame(), item_sep)
    owners, ranks, chain = owners[rows], CRISP, BINARY
    if degrees is not None:
        ranks, chain = _rank_column(degrees)
        held = ranks[rows] > 0
        owners, codes, ranks = owners[held], codes[held], ranks[rows][held]
    sets = Sets.from_pairs(owners, codes, len(index), ranks if chain.graded else CRISP)
    return pd.Series(SetArray(sets, SetDtype(universe, chain)), index, copy=False)


def _pair_columns(
    pairs: pd.DataFrame, keys: Any, attribute: Hashable | None, degree: Hashable | None
) -> tuple[list[pd.Series], pd.Series, pd.Series | None]:
    """Find the key columns, the column of items, and the column of degrees if there is one."""
    if keys is None and attribute is None and degree is None and pairs.shape[1] in (2, 3):
        first, second, *third = (column for _, column in pairs.items())
        return [first], second, third[0] if third else None
    # A tuple may be the label of one column.
    several = is_list_like(keys) and not (isinstance(keys, tuple) and keys in pairs.columns)
    names = list(keys) if several else [keys]
    if keys is None or not names or attribute is None or isinstance(attribute, list):
        raise ValueError(
            f"The table has the columns {labels.mention(pairs.columns)}. "
            "Say which to use with object= and attribute=, and degree= if there is one. "
            "Only object= may be a list of columns."
        )

    def column(name: Hashable) -> pd.Series:
        if name not in pairs.columns:
            hint = " Use reset_index() first." if name in pairs.index.names else ""
            raise KeyError(f"There is no column {name!r} in {labels.mention(pairs.columns)}.{hint}")
        if not isinstance(found := pairs[name], pd.Series):
            raise ValueError(f"Several columns are called {name!r}. Rename or drop the repeats.")
        return found

    return list(map(column, names)), column(attribute), None if degree is None else column(degree)


def _number_keys(keys: Sequence[pd.Series]) -> tuple[Ints, pd.Index]:
    """Number the baskets that the key columns name together, in the order of their keys.

    Returns the number of each row's basket, and the labels of the baskets.
    """
    codes, levels = zip(*map(_factorize_column, keys), strict=True)
    if len(keys) == 1:
        name = keys[0].name
        return codes[0], levels[0].rename(name if isinstance(name, str) else None)
    owners = codes[0]
    for part, level in zip(codes[1:], levels[1:], strict=True):
        # Numbering anew after each column keeps the product within 64 bits.
        owners, distinct = pd.factorize(owners * len(level) + part, sort=True)
    sample_rows = np.empty(len(distinct), np.int64)
    sample_rows[owners] = np.arange(len(owners))
    names = [key.name for key in keys]
    return owners, pd.MultiIndex(levels, [part[sample_rows] for part in codes], names=names)


def _factorize_column(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Number the labels of a column, none of which may be missing."""
    try:
        codes, universe = labels.factorize(column)
    except (TypeError, NotImplementedError):
        raise TypeError(
            f"Column {column.name!r} holds collections, and not labels. "
            f"Use explode({column.name!r}) first."
        ) from None
    if (codes < 0).any():
        row = labels.mention(column.index[codes < 0])
        raise ValueError(f"Column {column.name!r} has no label in row {row}. Use dropna() first.")
    return codes, universe


def _rank_column(degrees: pd.Series) -> tuple[Ranks, Chain]:
    """Rank a column of degrees, on its own chain if it has the grade dtype."""

    def complaint(row: int) -> str:
        value, label = (labels.mention(x[[row]]) for x in (degrees.array, degrees.index))
        return (
            f"Column {degrees.name!r} holds {value} in row {label}, which is not a degree "
            "in [0, 1]. To ignore the column, name the others with object= and attribute=. "
            "If several columns name a basket together, object= takes a list."
        )

    ranks, chain = rank_degrees(degrees.to_numpy(), complaint)
    if isinstance(declared := degrees.dtype, GradeDtype):
        return declared.chain.round_up(chain.degrees)[ranks], declared.chain
    return ranks, chain


def from_items(table: pd.DataFrame, item_sep: str | None) -> pd.Series:
    """Make a basket of each row, whose cells are items, or items joined by `item_sep`."""
    rows, codes, universe = _items_in_cells(table, item_sep)
    sets = Sets.from_pairs(rows, codes, len(table))
    return pd.Series(SetArray(sets, SetDtype(universe)), table.index, copy=False)


def split_items(texts: pa.Array, item_sep: str | None) -> tuple[Ints, pa.Array]:
    """Split joined texts into their items, without white space at either end.

    Returns for each item the position of its text, and the items. The separator `" "` stands for
    any white space, and None for no splitting. Missing texts and blank items give nothing.
    """
    if item_sep is not None and not (isinstance(item_sep, str) and item_sep):
        raise ValueError(f"item_sep must be the text between two items, not {item_sep!r}.")
    if item_sep is None:
        rows, items = np.arange(len(texts)), texts
    else:
        by_space = item_sep == " "
        lists = pc.utf8_split_whitespace(texts) if by_space else pc.split_pattern(texts, item_sep)
        rows, items = pc.list_parent_indices(lists).to_numpy(), pc.list_flatten(lists)
    items = pc.utf8_trim_whitespace(items)
    filled = pc.not_equal(items, "").fill_null(False)
    return rows[np.asarray(filled)], items.filter(filled)


def _items_in_cells(table: pd.DataFrame, item_sep: str | None) -> tuple[Ints, Ints, pd.Index]:
    """Find the items in all cells. Returns each item's row and code, and the distinct items."""
    for name, column in table.items():
        if holds_sets(column):
            raise ValueError(f"Column {name!r} holds sets already. Use df[{name!r}].fca.")
    text_rows, other_rows = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    texts, others = [pa.array([], pa.large_string())], []
    for array in arrays_of(table):
        rows = np.flatnonzero(~pd.isna(array))
        cells = pd.Series(array[rows])
        if isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.astype(cells.dtype.categories.dtype)
        is_text = _are_texts(cells)
        if is_text.any():
            text_rows.append(rows[is_text])
            texts.append(pa.chunked_array(pa.array(cells[is_text])).combine_chunks())
        if not is_text.all():
            other_rows.append(rows[~is_text])
            others.append(_without_padding_floats(cells[~is_text]))
    joined = pa.concat_arrays([part.cast(pa.large_string()) for part in texts])
    positions, words = split_items(joined, item_sep)
    rows = np.concatenate([np.concatenate(text_rows)[positions], *other_rows])
    parts = [pd.Series(words, dtype="str"), *others] if len(words) or not others else others
    codes, universe = labels.factorize(pd.concat(parts))
    if len(words) and others:
        _check_numbers_and_texts(universe)
    return rows, codes, universe


def _are_texts(cells: pd.Series) -> Flags:
    """Find the cells that are text. Only a column of mixed types is looked at cell by cell."""
    kind = infer_dtype(cells)
    if kind.startswith("mixed"):
        return np.array([isinstance(cell, str) for cell in cells], np.bool_)
    return np.full(len(cells), kind == "string")


def _without_padding_floats(cells: pd.Series) -> pd.Series:
    """Undo what padding with NaN does to a column of item numbers, which is to make it float."""
    cells = cells.infer_objects()
    if cells.dtype.kind != "f" or (cells % 1 != 0).any():
        return cells
    if (cells.abs() >= 2**53).any():
        raise ValueError(
            f"Item {cells.abs().max():.0f} is too long for a float, and may have lost digits. "
            "Load the table with dtype=str."
        )
    return cells.astype(np.int64)


def _check_numbers_and_texts(items: pd.Index) -> None:
    """Refuse an item that pandas has read as a number in one column and as text in another."""
    numbers = pd.to_numeric(items[_are_texts(items.to_series())], errors="coerce").dropna()
    if len(twice := items[items.isin(numbers)]):
        raise ValueError(
            f"The item {labels.mention(twice)} is a number in some cells and text in others. "
            "Load the table with dtype=str."
        )


def from_quantities(table: pd.DataFrame) -> pd.Series:
    """Make a basket of each row, with the columns in which it has a quantity above 0."""
    table = table.infer_objects()
    if others := [name for name, dtype in table.dtypes.items() if not is_numeric_dtype(dtype)]:
        raise ValueError(
            f"Column {labels.mention(others)} does not hold numbers. If it names the baskets, "
            "use set_index first. If it holds quantities, convert it with pd.to_numeric."
        )
    return to_baskets(as_context(table.gt(0).fillna(False)))
