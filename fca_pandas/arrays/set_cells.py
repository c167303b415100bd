"""The cells that users see, which are Python sets, and the way between them and codes.

The first part converts cells to `Sets` and back. The second checks the values that pandas hands to
a column of sets. The third is about named levels: a column stores degrees only, and its dtype keeps
the names for each label that came from a column of named levels.
"""

import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray, take
from pandas.api.types import is_hashable, is_integer, is_scalar

from fca_pandas.arrays import grade_cells, labels
from fca_pandas.arrays.chain import rank_degrees
from fca_pandas.arrays.compat import arrays_of, frame_of
from fca_pandas.arrays.degree_text import Level, LevelsByLabel, Names, as_member_degree, disagree
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.graded_set import GradedSet, format_member
from fca_pandas.arrays.labels import object_array
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.core._garbage import collector_paused
from fca_pandas.core._jit import Codes, Flags, Floats, Ints
from fca_pandas.core._sets import Sets, offsets_of
from fca_pandas.runtime.limits import check_memory

CELL_TYPES = (Set, Mapping, list, tuple, np.ndarray, ExtensionArray, pd.Index, range)

_BYTES_PER_MEMBER = 50  # of a frozenset or dict, on average
_WAYS_TO_SET = (
    "Set one cell with df.at[row, column] = cell, and several with column.mask(flags, cell)."
)


def holds_sets(column: pd.Series) -> bool:
    """Return whether a column is set-valued, by its dtype or by its first cell."""
    dtype = column.dtype
    if isinstance(dtype, SetDtype):
        return True
    if isinstance(dtype, pd.ArrowDtype):
        return is_arrow_sets(dtype)
    if not pd.api.types.is_object_dtype(dtype):
        return False
    first = next((cell for cell in column.array if pd.isna(cell) is not True), ())
    return isinstance(first, CELL_TYPES)


def is_arrow_sets(dtype: object) -> bool:
    """Return whether a dtype is one of Arrow's lists or maps, or an extension type over one."""
    arrow_type = getattr(dtype, "pyarrow_dtype", None)
    storage = getattr(arrow_type, "storage_type", arrow_type)
    return isinstance(storage, pa.ListType | pa.LargeListType | pa.FixedSizeListType | pa.MapType)


def encode(cells: Any) -> tuple[Sets, SetDtype, Flags]:
    """Read collections of labels, or mappings. Return the sets, their dtype and missing rows."""
    lengths, members, degrees, missing = flatten(cells)
    sets, dtype = from_members(lengths, members, degrees)
    if degrees is not None:
        remembered = {cell._logics for cell in cells if type(cell) is GradedSet}
        logics = frozenset().union(*remembered)
        dtype = dtype.replace(logics=logics, levels=_levels_among(members, degrees))
    return sets, dtype, missing


def flatten(cells: Any) -> tuple[Ints, NDArray[Any], NDArray[np.object_] | None, Flags]:
    """Return the cells' lengths, all their members, the degrees or None, and the missing rows."""
    if isinstance(cells, pd.arrays.NumpyExtensionArray):  # slow to iterate over
        cells = cells.to_numpy()
    cells = object_array(cells, len(cells))
    missing = pd.isna(cells)
    cells[missing] = object_array([()])
    kinds = set(map(type, cells))
    if not all(issubclass(kind, CELL_TYPES) for kind in kinds):
        row = next(i for i, cell in enumerate(cells) if not isinstance(cell, CELL_TYPES))
        raise TypeError(
            f"Position {row} holds {labels.mention(cells[[row]])}, which is not a set or a list "
            "of labels. For text such as 'a,b', use .fca.to_baskets(item_sep=',') first."
        )
    lengths = np.fromiter(map(len, cells), np.int64, len(cells))
    if kinds == {np.ndarray} and _are_alike(filled := cells[lengths > 0]):
        return lengths, np.concatenate(filled), None, missing
    flat = object_array(itertools.chain.from_iterable(cells), lengths.sum())
    degrees = None
    if any(issubclass(kind, Mapping) for kind in kinds):
        nested = (cell.values() if isinstance(cell, Mapping) else [1] * len(cell) for cell in cells)
        degrees = object_array(itertools.chain.from_iterable(nested), len(flat))
    return lengths, flat, degrees, missing


def _are_alike(arrays: NDArray[np.object_]) -> bool:
    """Return whether NumPy can join the arrays without changing a label."""
    layouts = set(map(operator.attrgetter("dtype", "ndim"), arrays))
    return len(layouts) == 1 and arrays[0].ndim == 1


def from_members(lengths: Ints, members: Any, degrees: Any = None) -> tuple[Sets, SetDtype]:
    """Make sets and their open dtype from the length of each, and all members one after another."""
    try:
        codes, universe = labels.factorize(members)
    except TypeError as error:
        raise TypeError(
            f"A label must be hashable ({error}). For several sets, pass a Series of them."
        ) from None
    return from_codes(lengths, codes, universe, degrees)


def from_codes(
    lengths: Ints, codes: Ints | Codes, universe: pd.Index, degrees: Any
) -> tuple[Sets, SetDtype]:
    """Make sets and their dtype from positions in a universe, where -1 is a missing label."""
    offsets = offsets_of(lengths)
    if codes.min(initial=0) < 0:
        row = offsets.searchsorted(codes.argmin(), "right") - 1
        raise ValueError(f"The set at position {row} has a missing value among its labels.")
    if degrees is None:
        return _tidy(Sets.of(offsets, codes)), SetDtype(universe)

    def complaint(member: int) -> str:
        label, value = labels.mention(universe[codes[[member]]]), labels.mention(degrees[[member]])
        return f"{label} has {value}, which is not a degree in [0, 1]."

    ranks, chain = rank_degrees(degrees, complaint)
    return _tidy(chain.ranked(Sets.of(offsets, codes), ranks)), SetDtype(universe, chain)


def _tidy(sets: Sets) -> Sets:
    """Sort the members of each set. They often come in order, and seeing that is quicker."""
    rising = np.ones(len(sets.codes) + 1, np.bool_)
    np.greater(sets.codes[1:], sets.codes[:-1], out=rising[1:-1])
    rising[sets.offsets] = True
    return sets if rising.all() else sets.tidy()


def _members(sets: Sets, dtype: SetDtype) -> list[Any]:
    """Return all members, one set after another: labels, or pairs of a label and a degree."""
    if 8 * len(sets.codes) < len(dtype.universe):
        members = dtype.universe.take(sets.codes).tolist()
    else:
        members = dtype.objects[sets.codes].tolist()
    if not sets.graded:
        return members
    return list(zip(members, member_degrees(sets, dtype, members), strict=True))


def member_degrees(sets: Sets, dtype: SetDtype, members: Iterable[Any]) -> Iterable[float]:
    """Return the degrees of graded sets in a row, which know their names if `members` have any."""
    degrees = dtype.chain.degrees[sets.ranks].tolist()
    return named_degrees(members, degrees, dtype.levels)


def member_texts(sets: Sets, dtype: SetDtype) -> list[str]:
    """Spell all members as a frame prints them, one set after another."""
    members = _members(sets, dtype)
    return list(itertools.starmap(format_member, members) if sets.graded else map(str, members))


def decode(sets: Sets, dtype: SetDtype) -> NDArray[np.object_]:
    """Return one `frozenset` or `GradedSet` for each set."""
    check_memory(
        _BYTES_PER_MEMBER * len(sets.codes),
        f"{sets.n:,} Python sets with {len(sets.codes):,} members",
        "Select fewer rows first, use the column's .fca methods",
    )
    members = _members(sets, dtype)
    build = functools.partial(GradedSet._exact, dtype.logics) if dtype.chain.graded else frozenset
    offsets = sets.offsets.tolist()
    members_by_set = map(members.__getitem__, map(slice, offsets, offsets[1:]))
    with collector_paused():
        return object_array(map(build, members_by_set), sets.n)


def explode(sets: Sets, dtype: SetDtype) -> tuple[Any, Ints]:
    """Return each label, or `(label, degree)` if graded, and how many rows each set becomes.

    An empty set gives one missing value.
    """
    rows = np.maximum(sets.lengths, 1)
    filled = np.repeat(sets.lengths > 0, rows)
    indexer = np.full(len(filled), -1)
    indexer[filled] = np.arange(len(sets.codes)) if sets.graded else sets.codes
    members: Any = dtype.universe.array
    if sets.graded:
        members = object_array(_members(sets, dtype))
    elif not filled.all() and dtype.universe.dtype.kind in "iub":
        members = dtype.objects  # NaN would make floats of them
    elif isinstance(members, pd.arrays.NumpyExtensionArray) and members.dtype.name != "str":
        members = members.to_numpy()
    return take(members, indexer, allow_fill=True), rows


# Checking the values that pandas hands to a column of sets
#
# pandas knows no set or mapping as one value. `.loc` takes a set apart, and both `.loc` and
# `fillna` read a dict as values by row label, which leaves NaN in every row. The array sees only
# what is left of the user's value, and cannot tell that from a value that was meant so. It
# therefore refuses whatever may be such a remnant, and names the spelling that has one reading.


def is_missing(value: object) -> bool:
    """Return whether a value is one of None, NaN, NaT and `pd.NA`."""
    return is_scalar(value) and pd.isna(value)


def is_one_cell(value: object) -> bool:
    """Return whether a value stands for one cell, and not for a cell in each row."""
    return is_scalar(value) or isinstance(value, Set | Mapping)


def is_label(value: object, dtype: SetDtype) -> bool:
    """Return whether a value is one of the labels that sets of this dtype may hold."""
    if not is_hashable(value) or is_missing(value):
        return False
    if not is_scalar(value) and dtype.universe.dtype != object:
        return False
    return labels.positions(dtype.universe, labels.as_universe([value]))[0] >= 0


def check_cell(value: object, dtype: SetDtype, rows: int) -> None:
    """Refuse a value for one of `rows` cells that may be what `.loc` left of a set or a dict."""
    if isinstance(value, float | np.floating) and np.isnan(value):
        raise TypeError(
            "This cell would become NaN, which is also what .loc makes of a dict. "
            f"For a missing cell, write None or pd.NA. {_WAYS_TO_SET}"
        )
    if isinstance(value, np.ndarray | ExtensionArray) and value.shape == (rows,):
        raise TypeError(
            "An array with a value for each row is what .loc makes of a dict whose keys are the "
            f"row labels. If its values are the members, pass set(array). {_WAYS_TO_SET}"
        )
    if isinstance(value, tuple) or (isinstance(value, frozenset) and is_label(value, dtype)):
        raise TypeError(
            f"{value!r} could be one label or several, since .loc takes a set apart. Write "
            f"df.at[row, column] = {{{value!r}}} for one label, or set({value!r}) for several."
        )


def check_cells(value: object) -> None:
    """Refuse a label in place of a set, and the array of NaN that pandas makes of a dict."""
    if is_scalar(value) and not is_missing(value):
        raise TypeError(
            f"A cell holds a set, not {value!r}. Set one with .at or .iat, as in "
            f"df.at[row, column] = {{{value!r}}}: .loc takes a set apart."
        )
    if _is_all_nan(value):
        raise ValueError(
            "All of these values are NaN, which is what pandas makes of a dict when it reads the "
            f"keys as row labels. For missing cells, write None or pd.NA. {_WAYS_TO_SET}"
        )


def _is_all_nan(values: Any) -> bool:
    dtype = getattr(values, "dtype", None)
    if dtype is None or isinstance(dtype, SetDtype) or np.ndim(values) != 1 or len(values) == 0:
        return False
    return all(isinstance(x, float | np.floating) and np.isnan(x) for x in values)


def check_not_label(value: object, dtype: SetDtype) -> None:
    """Refuse to look for a member among whole sets, where it would silently never be found."""
    if isinstance(value, Set | Mapping) or not is_label(value, dtype):
        return
    renaming = "with column.map(lambda cell: {names.get(x, x) for x in cell}, na_action='ignore')"
    if dtype.chain.graded:  # that function would drop the degrees
        renaming = "among the columns of the table, or of column.fca.to_frame()"
    raise TypeError(
        f"{value!r} is a label, but ==, replace and map compare whole sets, as in "
        f"replace({{frozenset(old): new}}). Find the label with column.fca.contains({value!r}), "
        f"or rename it {renaming}. To replace values in other columns, select those first."
    )


# Named levels


def levels_of(table: pd.DataFrame | pd.Series) -> LevelsByLabel:
    """Return the names of the levels of each attribute of a cross table or a column of sets."""
    if isinstance(table, pd.Series):
        return table.dtype.levels if isinstance(table.dtype, SetDtype) else {}
    return {
        label: dtype.levels
        for label, dtype in zip(table.columns, table.dtypes.tolist(), strict=True)
        if isinstance(dtype, GradeDtype) and dtype.levels
    }


def _levels_among(members: Iterable[Hashable], degrees: Collection[object]) -> LevelsByLabel:
    """Return the names that the degrees of these members bring with them, where those agree."""
    if Level not in set(map(type, degrees)):
        return {}
    found = defaultdict(set)
    for label, degree in zip(members, degrees, strict=True):
        if isinstance(degree, Level):
            found[label].add(degree.names)
    return {label: names.pop() for label, names in found.items() if len(names) == 1}


def check_agreement(given: LevelsByLabel, own: LevelsByLabel) -> None:
    """Refuse sets whose degrees would turn into other levels of the same attribute."""
    for label, names in given.items():
        if disagree(names, own.get(label)):
            raise ValueError(
                f"{label!r} has the levels {list(names)} on one side and {list(own[label])} on the "
                "other, so a name has two degrees. Give the column one dtype in both tables."
            )


def named_degrees(
    members: Iterable[Hashable], degrees: Iterable[float], levels: LevelsByLabel
) -> Iterable[float]:
    """Return the degrees of the members, which know their names if their labels have any."""
    return map(as_member_degree, degrees, map(levels.get, members)) if levels else degrees


def in_degrees(given: Any, levels: LevelsByLabel) -> Any:
    """Return a set, or several in any form, with each level replaced by its degree.

    Mappings, Series and DataFrames keep their form, and anything else is returned as it is.
    """
    if not levels:
        return given
    if isinstance(given, GradedSet):
        check_agreement(_levels_among(given, list(given.values())), levels)
        return given
    if isinstance(given, Mapping):
        return dict(zip(given, _read_values(given.items(), levels), strict=True))
    if isinstance(given, pd.DataFrame):
        return _frame_in_degrees(given, levels)
    if isinstance(given, pd.Series) and given.dtype.kind != "b":
        return _series_in_degrees(given, levels)
    return given


def _series_in_degrees(given: pd.Series, levels: LevelsByLabel) -> pd.Series:
    if isinstance(given.dtype, SetDtype):
        check_agreement(given.dtype.levels, levels)
        return given
    if given.dtype == object and any(isinstance(cell, Mapping) for cell in given):
        cells = object_array(in_degrees(cell, levels) for cell in given)
    elif any(label in levels for label in given.index) and all(map(is_scalar, given)):
        cells = object_array(_read_values(given.items(), levels))
    else:
        return given
    return pd.Series(cells, given.index, object, given.name)


def _frame_in_degrees(cases: pd.DataFrame, levels: LevelsByLabel) -> pd.DataFrame:
    arrays = arrays_of(cases)
    plain = defaultdict(list)
    for position, (label, array) in enumerate(zip(cases.columns, arrays, strict=True)):
        if label not in levels or array.dtype.kind == "b":
            continue
        if not isinstance(array.dtype, GradeDtype):
            plain[levels[label]].append(position)
        elif array.dtype.levels not in (None, levels[label]):
            arrays[position] = pd.array(array, GradeDtype(levels[label]))
    for names, positions in plain.items():
        columns = [np.asarray(arrays[position]) for position in positions]
        alike = all(column.dtype.kind in "iuf" for column in columns)
        cells = np.concatenate(columns, dtype=None if alike else object)
        degrees = _read_group(cells, names, cases.columns[positions[0]])
        for position, column in zip(positions, np.split(degrees, len(positions)), strict=True):
            arrays[position] = column
    return frame_of(arrays, cases.index, cases.columns)


def _read_values(members: Iterable[tuple[Hashable, Any]], levels: LevelsByLabel) -> list[Any]:
    """Return the degree of each member. Labels with the same levels are read together."""
    labels, values = [], []
    numbers: dict[Names, list[int]] = defaultdict(list)
    for position, (label, value) in enumerate(members):
        if label in levels and isinstance(value, str):
            value = _read_group(object_array([value]), levels[label], label)[0]
        elif label in levels:
            numbers[levels[label]].append(position)
        labels.append(label)
        values.append(value)
    for names, positions in numbers.items():
        group = object_array(values[position] for position in positions)
        degrees = _read_group(group, names, labels[positions[0]])
        for position, degree in zip(positions, degrees.tolist(), strict=True):
            values[position] = degree
    return values


def _read_group(values: Any, names: Names, label: Hashable) -> Floats:
    """Return the degrees of values that share their levels.

    In a set the integer 1 commonly means "in full", so unlike in a column it is no more surely a
    level than 1.0 is. Integers are therefore read as floats.
    """
    if values.dtype.kind in "iu":
        values = values.astype(np.float64)
    elif values.dtype == object:
        values = object_array(float(x) if is_integer(x) else x for x in values)
    try:
        return grade_cells.as_floats(values, GradeDtype(names))
    except ValueError as error:
        raise ValueError(f"Attribute {label!r}: {error}") from None
