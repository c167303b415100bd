"""Between contexts and sets, and the forms in which users have them.

The first part gives a context out as a frame or as baskets. The second rounds a user's degrees.
The third reads the sets that come with a call, and gives results back in the same form.
"""

import contextlib
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from typing import Any, NamedTuple, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_list_like

from fca_pandas.arrays import set_cells
from fca_pandas.arrays.chain import MAX_STEPS, rank_degrees
from fca_pandas.arrays.compat import arrays_of, frame_of, from_spmatrix, with_values
from fca_pandas.arrays.degree_text import LevelsByLabel, Names
from fca_pandas.arrays.grade_array import GradeArray
from fca_pandas.arrays.grade_cells import Rounding, as_floats, round_ranks
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.inputs import OneSet, SetsLike, Table, as_pandas
from fca_pandas.arrays.labels import as_universe, mention, positions, same
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import holds_sets, in_degrees
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.cells import as_context, check_unique, resolve_crosses
from fca_pandas.context.context import Context
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.limits import check_memory

_MOST_DENSE_CELLS = 10**8


def to_frame(context: Context, sparse: bool = False) -> pd.DataFrame:
    """Return a context as a frame.

    A binary context gives bools. A graded one gives grades if its table declared an even chain, and
    floats if it did not or if the frame is to be sparse.
    """
    shape, graded = (len(context.objects), len(context.attributes)), context.chain.graded
    columns = context.columns
    values = context.chain.degrees[columns.ranks] if graded else np.ones(len(columns.codes), bool)
    if sparse:
        return _sparse_frame(context, values)
    grades = _declared_dtype(context)
    if grades is not None:
        values = grades.chain.adopt(columns, context.chain).ranks.astype(np.uint8)
    check_memory(
        shape[0] * shape[1] * values.itemsize,
        f"A dense table of {shape[0]:,} × {shape[1]:,} cells",
        "Keep it as a column of sets, use to_frame(sparse=True)",
    )
    cells = np.zeros((shape[1], shape[0]), values.dtype)  # column by column, as pandas holds them
    cells[columns.owners, columns.codes] = values
    if grades is None:
        return pd.DataFrame(cells.T, context.objects, context.attributes, copy=False)
    arrays = [GradeArray(ranks, grades) for ranks in cells.view(np.uint8)]
    if context.levels:
        arrays = list(map(_with_names, arrays, map(context.levels.get, context.attributes)))
    return frame_of(arrays, context.objects, context.attributes)


def to_frame_like(context: Context, table: Table) -> pd.DataFrame:
    """Return a context that was made from the user's table as a frame, sparse if that suits.

    It is sparse if the user's frame is, or if baskets would make a very large table.
    """
    if isinstance(table, pd.Series):
        sparse = len(context.objects) * len(context.attributes) > _MOST_DENSE_CELLS
    else:
        sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in table.dtypes)
    return to_frame(context, sparse)


def _with_names(array: GradeArray, names: Names | None) -> GradeArray:
    """Return the column with named levels, unless it has a degree that none of them stands for."""
    if names is not None:
        with contextlib.suppress(ValueError):
            return GradeArray.of_degrees(array.degrees, GradeDtype(names))
    return array


def _sparse_frame(context: Context, values: NDArray[Any]) -> pd.DataFrame:
    from scipy.sparse import csc_array

    columns, shape = context.columns, (len(context.objects), len(context.attributes))
    matrix = csc_array((values, columns.codes.copy(), columns.offsets.copy()), shape=shape)
    return from_spmatrix(matrix, context.objects, context.attributes)


def _declared_dtype(context: Context) -> GradeDtype | None:
    """Return the grade dtype of the declared chain, made finer if other degrees occur."""
    if context.declared_steps == 1 or (steps := context.chain.denominator()) is None:
        return None
    steps = math.lcm(steps, context.declared_steps)
    return GradeDtype(steps) if steps <= MAX_STEPS else None


def to_baskets(context: Context) -> pd.Series:
    """Return a context as a Series with a set of attributes for each object."""
    grades = _declared_dtype(context)  # without it, Łukasiewicz logic would give other answers
    chain = context.chain if grades is None else grades.chain
    dtype = SetDtype(context.attributes, chain, levels=context.levels)
    rows = SetArray(chain.adopt(context.rows, context.chain), dtype)
    return pd.Series(rows, context.objects, copy=False)


def from_relation(
    objects: Iterable[Hashable],
    attributes: Iterable[Hashable],
    relation: Callable[[Any, Any], Any],
) -> pd.DataFrame:
    """Make a cross table by asking `relation(object, attribute)` for each cell.

    The function returns a bool, or a degree in [0, 1].

    Parameters
    ----------
    objects : list of labels
        The labels of the rows.
    attributes : list of labels
        The labels of the columns.
    relation : callable
        The function to ask.

    Returns
    -------
    DataFrame
        A cross table of bools, or of degrees.

    See Also
    --------
    from_pairs : Baskets from a table of the pairs that are related.

    Examples
    --------
    >>> fca.from_relation([4, 6], [2, 3], lambda number, divisor: number % divisor == 0)
          2      3
    4  True  False
    6  True   True
    """
    index, columns = as_universe(objects), as_universe(attributes)
    cells = [[relation(row, column) for column in columns] for row in index]
    return to_frame(as_context(pd.DataFrame(cells, index, columns, dtype=object)))


# Rounding degrees


def quantize(table: Table, dtype: GradeDtype, how: Rounding) -> Table:
    """Round the degrees of a frame, of a Series, or of a column of sets onto a dtype's chain."""
    if isinstance(table, pd.Series):
        if holds_sets(table):
            rounded = _quantize_sets(table, dtype, how)
        else:
            rounded = _quantize_degrees(table.array, dtype, how)
        return pd.Series(rounded, table.index, name=table.name, copy=False)
    columns = []
    for label, array in zip(table.columns, arrays_of(resolve_crosses(table)), strict=True):
        try:
            columns.append(_quantize_degrees(array, dtype, how))
        except (TypeError, ValueError) as error:
            raise type(error)(f"Column {label!r}: {error}") from None
    return frame_of(columns, table.index, table.columns)


def _quantize_degrees(values: Any, dtype: GradeDtype, how: Rounding) -> Any:
    """Round values to a grade array. Sparse values stay sparse, and so are floats."""
    if isinstance(values, pd.arrays.SparseArray):
        stored = _quantize_degrees(values.sp_values, dtype, how).degrees
        return with_values(values, stored, _quantize_degrees([values.fill_value], dtype, how)[0])
    # Levels go by name only if the new dtype has all their names, and otherwise by degree.
    names = set(values.dtype.levels or ()) if isinstance(values, GradeArray) else set()
    degrees = as_floats(values, dtype) if names <= set(dtype.levels or ()) else values.degrees
    return GradeArray(round_ranks(degrees, dtype.steps, how), dtype)


def _quantize_sets(cells: pd.Series, dtype: GradeDtype, how: Rounding) -> SetArray:
    """Round a column of sets. A member of degree 0 leaves its set, but not the universe."""
    if cells.dtype != object:
        array = SetArray.of(cells)
    else:  # round first, for there may be more distinct degrees than a chain can hold
        lengths, members, degrees, missing = set_cells.flatten(cells)
        if degrees is not None:
            degrees = _quantize_degrees(degrees, dtype, how).degrees
        array = SetArray(*set_cells.from_members(lengths, members, degrees), missing)
    sets = dtype.chain.ranked(array.sets, round_ranks(array.degrees, dtype.steps, how))
    return SetArray(sets, SetDtype(array.dtype.universe, dtype.chain), array.isna())


# The sets that come with a call


class Given(NamedTuple):
    """The sets that a user passed, and the way back to the form in which they came.

    Attributes
    ----------
    sets
        The sets, with the labels that the user gave.
    answer
        Takes one result for each set, and the labels of their universe as the table has them.
        Returns the results in the user's form.
    single
        Whether the form is that of one set, and not of many.
    named
        The labels that were named, even if with degree 0. A column of sets names none.
    """

    sets: SetArray
    answer: Callable[[SetArray, pd.Index], Any]
    single: bool = False
    named: pd.Index | None = None


def read_sets(value: SetsLike, levels: LevelsByLabel | None = None) -> Given:
    """Read one set or many, and remember how to give a result the same form.

    A user may pass one label, a collection of labels, a mapping from labels to degrees, a Series of
    flags or degrees, a column of sets, or a frame with one set in each row. `levels` has the names
    that may stand for degrees.
    """
    value = in_degrees(as_pandas(value), levels or {})
    if isinstance(value, pd.DataFrame):
        return _read_frame(value)
    if isinstance(value, SetArray):
        return Given(value, lambda result, _: result)
    if isinstance(value, pd.Series):
        return _read_column(value) if holds_sets(value) else _read_vector(value)
    if isinstance(value, pd.Index) and isinstance(value.dtype, SetDtype):
        return _read_column(value.to_series())
    sets = SetArray.of([as_cell(value)])
    return Given(sets, lambda result, _: result[0], single=True, named=sets.dtype.universe)


def as_cell(value: OneSet) -> Any:
    """Return a label, or a collection or mapping of labels, as a cell that a set array reads."""
    if isinstance(value, Set | Mapping):
        return value
    if is_partitioned(value):  # iterating would give its column names
        raise TypeError("This method takes pandas objects. Use compute() or map_partitions.")
    if isinstance(value, tuple) or not (isinstance(value, Iterable) and is_list_like(value)):
        return [value]
    members = value if isinstance(value, np.ndarray | pd.Index) else list(value)
    if infer_dtype(members) == "boolean" and len(members):
        raise ValueError(
            "A bare list of bools could be labels or a mask. "
            "For a mask, pass a Series that is indexed by the labels."
        )
    return members


def is_partitioned(value: object) -> bool:
    """Tell whether this is a Dask frame or Series."""
    return hasattr(type(value), "map_partitions")


def _read_column(column: pd.Series) -> Given:
    """Read a Series that has a set in each cell."""

    def answer(result: SetArray, _: pd.Index) -> pd.Series:
        return pd.Series(result, column.index, copy=False)

    sets = SetArray.of(column)
    if (missing := sets.isna()).any():
        raise ValueError(f"Row {mention(column.index[missing])} has no set. Use dropna() first.")
    return Given(sets, answer)


def _read_frame(frame: pd.DataFrame) -> Given:
    """Read a frame of flags or degrees that has one set in each row."""
    sparse = frame.shape[1] > 0 and all(isinstance(x, pd.SparseDtype) for x in frame.dtypes)
    cases = as_context(frame.reset_index(drop=True))
    sets = SetArray(cases.rows, SetDtype(frame.columns, cases.chain, levels=cases.levels))

    def answer(result: SetArray, labels: pd.Index) -> pd.DataFrame:
        table = Context(frame.index, labels, rows=result.sets, chain=result.dtype.chain)
        if cases.levels:  # Named levels came in, so they go out too.
            table = table.replace(levels=result.dtype.levels, declared_steps=cases.declared_steps)
        return to_frame(table, sparse)

    return Given(sets, answer, named=sets.dtype.universe)


def _read_vector(vector: pd.Series) -> Given:
    """Read one set from a Series of flags or degrees that is indexed by the labels."""

    def complaint(position: int) -> str:
        found = f"{mention(vector.array[[position]])} at {mention(vector.index[[position]])}"
        if pd.isna(vector.iloc[position]) is True:
            return f"The Series has {found}. Say what that means with fillna, as in fillna(0)."
        return (
            f"A Series is read as flags or degrees by label, but this one has {found}. "
            "If its values are labels, pass series.tolist()."
        )

    def answer(result: SetArray, labels: pd.Index) -> pd.Series:
        graded = result.dtype.chain.graded
        cells = np.zeros(len(labels), float if graded else bool)
        cells[result.sets.codes] = result.degrees
        return pd.Series(cells, labels, name=vector.name, copy=False)

    ranks, chain = rank_degrees(vector.to_numpy(), complaint)
    members = np.flatnonzero(ranks)
    sets = chain.ranked(Sets.single(members), ranks[members])
    dtype = SetDtype(vector.index, chain)
    return Given(SetArray(sets, dtype), answer, single=True, named=dtype.universe)


def check_named(value: SetsLike, given: Given, universe: pd.Index, noun: str) -> None:
    """Refuse a label that the table lacks, and a Series that may be meant as a list of ids."""
    if given.named is not None and not same(given.named, universe):
        unknown = given.named[positions(universe, given.named) < 0]
        if len(unknown):
            hint = " If a Series holds labels, pass its .tolist()." if _is_numbered(value) else ""
            if universe.inferred_type in ("datetime64", "timedelta64", "period", "date"):
                hint += f" Labels are matched exactly, and these are like {mention(universe[:1])}."
            raise KeyError(f"There is no {noun} {mention(unknown)}.{hint}")
        if _is_numbered(value) and len(value) and value.dtype.kind in "iu":
            raise ValueError(
                f"A Series of 0 and 1 could be flags or {noun} labels. "
                "Pass series.astype(bool) for flags, or series.tolist() for labels."
            )


def _is_numbered(value: object) -> TypeGuard[pd.Series]:
    """Tell whether this is a Series with the default index, which is unlikely to hold labels."""
    return isinstance(value, pd.Series) and value.index.equals(pd.RangeIndex(len(value)))


def read_operand(other: SetsLike, index: pd.Index, levels: LevelsByLabel | None) -> Any:
    """Read the other side of an operation on a column of sets that has this index.

    The result is one set, or a `SetArray` with a set for each row. Rows are paired by label.
    """
    other = in_degrees(as_pandas(other), levels or {})
    if isinstance(other, SetArray):
        return other
    if not isinstance(other, pd.Series):
        return SetArray.of([as_cell(other)])[0]
    if holds_sets(other):
        return SetArray.of(_aligned(other, index))
    return _read_vector(other).sets[0]


def _aligned(other: pd.Series, index: pd.Index) -> pd.Series:
    if same(other.index, index):
        return other
    check_unique(other.index, "row", "Rows are paired by label, so give both columns one index.")
    rows = positions(other.index, index)
    if len(absent := index[rows < 0]):
        raise KeyError(f"Rows are paired by label, and the other column has no {mention(absent)}.")
    return other.take(rows)
