"""Frames with their sets as plain text, for spreadsheets, slides and databases."""

from collections.abc import Callable, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype

from fca_pandas.arrays.arrow_types import restore_grades
from fca_pandas.arrays.compat import as_text, frame_of
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.labels import object_array
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import CELL_TYPES, holds_sets, is_arrow_sets, member_texts
from fca_pandas.core._jit import Flags
from fca_pandas.core._sets import CRISP, Sets
from fca_pandas.runtime.limits import check_memory

_FORMULA = r"(?s)^\s*(\{=|[-=+@])."
_PLAIN_NUMBER = r"^\s*[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def to_text(frame: pd.DataFrame, sep: str, allow_formulas: bool) -> pd.DataFrame:
    """Make a frame that holds only what other programs know. See `df.fca.to_text`."""

    def plain(column: pd.Series) -> pd.Series:
        column = _in_common_dtype(column, sep)
        return column if allow_formulas else _without_formulas(column)

    columns = [plain(column).array for _, column in restore_grades(frame).items()]
    return frame_of(columns, _map_labels(frame.index, plain), _map_labels(frame.columns, plain))


def _map_labels(labels: pd.Index, convert: Callable[[pd.Series], pd.Series]) -> pd.Index:
    """Convert an index, or each level of a MultiIndex, as if it were a column."""
    if isinstance(labels, pd.MultiIndex):
        levels = [labels.get_level_values(level) for level in range(labels.nlevels)]
        return pd.MultiIndex.from_arrays([_map_labels(level, convert) for level in levels])
    given = pd.Series(labels, copy=False)
    converted = convert(given)
    return labels if converted is given else pd.Index(converted, name=labels.name)


def _in_common_dtype(column: pd.Series, sep: str) -> pd.Series:
    """Turn collections, intervals and named grades into text, and other grades into floats."""
    if column.dtype == object or _is_arrow_list(column.dtype):
        return _collections_as_text(column, sep)
    if holds_sets(column):
        return _joined(SetArray.of(column), sep).to_pandas()
    if isinstance(column.dtype, GradeDtype):
        named = column.dtype.levels is not None
        return as_text(column.astype("category")) if named else column.astype(float)
    if isinstance(column.dtype, pd.CategoricalDtype):  # such as the intervals of `pd.cut`
        categories = pd.Series(column.cat.categories)
        texts = _in_common_dtype(categories, sep)
        if texts is not categories:
            return pd.Series(texts.array.take(column.cat.codes.to_numpy(), allow_fill=True))
    return as_text(column) if isinstance(column.dtype, pd.IntervalDtype) else column


def _is_arrow_list(dtype: object) -> bool:
    arrow_type = getattr(dtype, "pyarrow_dtype", None)
    return is_arrow_sets(dtype) and not isinstance(arrow_type, pa.MapType | pa.BaseExtensionType)


def _collections_as_text(column: pd.Series, sep: str) -> pd.Series:
    """Join the members of each collection in a column of objects, and leave other cells alone."""
    cells = object_array(column, len(column))
    if not any(issubclass(kind, CELL_TYPES) for kind in set(map(type, cells))):
        return column
    are_sets = np.array([_is_set(cell) for cell in cells])
    cells[are_sets] = _joined(SetArray.of(cells[are_sets]), sep).to_pylist()
    texts = pd.Series([_in_full(cell, sep) for cell in cells], dtype=object)
    return as_text(texts) if infer_dtype(texts) == "string" else texts


def _is_set(cell: object) -> bool:
    """Tell whether nothing of a cell is lost if it is written as a set."""
    if isinstance(cell, Mapping):
        return all(isinstance(degree, Real) and 0 < float(degree) <= 1 for degree in cell.values())
    return isinstance(cell, Set)


def _in_full(cell: Any, sep: str) -> Any:
    """Join the parts of a list, tuple or dict, with their order, repeats and values."""
    if isinstance(cell, Mapping):
        return sep.join(f"{key}: {value}" for key, value in cell.items())
    return sep.join(map(str, cell)) if isinstance(cell, CELL_TYPES) else cell


def _joined(array: SetArray, sep: str) -> pa.Array:
    """Join the members of each set. Each distinct member is spelled only once."""
    sets = array.sets
    keys = sets.codes.astype(np.int64) << 16 | sets.ranks if sets.graded else sets.codes
    positions, distinct = pd.factorize(keys)
    codes, ranks = (distinct >> 16, distinct & 0xFFFF) if sets.graded else (distinct, CRISP)
    spelled = pa.array(member_texts(Sets.single(codes, ranks), array.dtype), pa.large_string())
    member_bytes = pc.binary_length(spelled).to_numpy() + 8  # with the offset of each
    check_memory(
        2 * int(np.bincount(positions) @ member_bytes) + len(keys) * len(sep),
        f"The text of {sets.n:,} sets with {len(keys):,} members",
        "Select fewer rows or drop the column 'extent' first",
    )
    members = pa.LargeListArray.from_arrays(
        sets.offsets, spelled.take(positions), mask=pa.array(array.isna())
    )
    return pc.binary_join(members, pa.scalar(sep, pa.large_string()))


def are_formulas(texts: pa.Array) -> Flags:
    """Tell which texts a spreadsheet would run. Every writer of text for one asks here.

    It runs a cell that starts with `=`, `+`, `-` or `@`, in quotes or not, and `to_excel` stores
    one that starts with `{=` as a formula too. A plain number or a lone sign is harmless.
    """
    found = np.array(pc.match_substring_regex(texts, _FORMULA).fill_null(False), bool)
    if found.any():
        found[found] = ~np.array(pc.match_substring_regex(texts.filter(found), _PLAIN_NUMBER), bool)
    return found


def _without_formulas(column: pd.Series) -> pd.Series:
    """Put a space before each text that a spreadsheet would run, so that it stays text."""
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    kind = infer_dtype(column.cat.categories if categorical else column)
    if kind != "string" and not kind.startswith("mixed"):
        return column
    texts = as_text(column)
    if not (formulas := are_formulas(pa.array(texts, pa.large_string()))).any():
        return column
    return (texts if kind == "string" else column.astype(object)).mask(formulas, " " + texts)
