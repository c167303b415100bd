"""All that this package asks of pandas beyond its public interface, or that differs by version.

Each function still gives a right answer, if more slowly, when pandas changes what it relies on,
except those that guard `replace`, `clip` and `merge` on named levels: there a test fails.
The methods that the two arrays override, such as `_where` and `_explode`, are not here: pandas
calls those, and has a general form of each.
"""

import inspect
from collections.abc import Sequence
from types import FrameType
from typing import Any

import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.indexers import check_array_indexer
from pandas.arrays import NumpyExtensionArray, SparseArray

# pandas 2 keeps text as objects, and its frames share cells where pandas 3 copies on write.
BEFORE_PANDAS_3 = pd.__version__.startswith("2.")


def as_text(column: pd.Series) -> pd.Series:
    """Return each cell as text. A missing one stays missing, which pandas 2 would spell "nan"."""
    texts = column.astype("str")
    return texts.mask(column.isna().to_numpy(), None) if BEFORE_PANDAS_3 else texts


def frame_of(arrays: Sequence[Any], index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    """Make a frame with one array for each column, without copying. Names may repeat."""
    return pd.DataFrame(dict(enumerate(arrays)), index, copy=False).set_axis(columns, axis=1)


def arrays_of(frame: pd.DataFrame) -> list[Any]:
    """Return the NumPy or extension array of each column, which must not be written to."""
    if hasattr(pd.DataFrame, "_iter_column_arrays"):
        return list(frame._iter_column_arrays())  # a Series for each column costs 20 times as much
    arrays = [column.array for _, column in frame.items()]
    return [array.to_numpy() if type(array) is NumpyExtensionArray else array for array in arrays]


def with_values(array: SparseArray, stored: Any, fill_value: Any) -> SparseArray:
    """Return a sparse array that stores other values in the places where `array` stores its own."""
    if hasattr(SparseArray, "from_indices"):  # since pandas 3.1
        indices = array.sp_index.indices
        return SparseArray.from_indices(
            stored, indices=indices, length=len(array), fill_value=fill_value
        )
    return SparseArray(stored, sparse_index=array.sp_index, fill_value=fill_value)


def from_spmatrix(matrix: Any, index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    """Return a SciPy matrix as a sparse frame, whose other cells are False or 0.0.

    pandas 2 would fill flags with the integer 0, and warn of it. pandas 3 fills floats with NaN.
    """
    dtype = matrix.dtype
    if dtype.kind == "b" and not BEFORE_PANDAS_3:
        return pd.DataFrame.sparse.from_spmatrix(matrix, index, columns)
    numbers = pd.DataFrame.sparse.from_spmatrix(matrix.astype(float, copy=False))
    zero = dtype.type(0).item()
    arrays = [with_values(x, x.sp_values.astype(dtype), zero) for x in arrays_of(numbers)]
    return frame_of(arrays, index, columns)


# Four questions that only the call stack answers, since pandas has no hook for them


def pandas_is_printing() -> bool:
    """Return whether the caller was called for cells that pandas will only print, by default.

    pandas makes an object of every cell with `np.asarray` before it formats any, which for a few
    extents of a tall table takes seconds and gigabytes. It offers no hook in between. The one
    sign that it gives, a call of `_formatter`, does not say that an array will be asked for next,
    so acting on that could hand text to a user's own `np.asarray`. The caller's frame is certain:
    if pandas renames what is looked for here, the answer is no, and printing is only slower.
    """
    frame = _pandas_frame("_format_strings", depth=2)
    return frame is not None and frame.f_locals.get("fallback_formatter") is not None


def pandas_is_replacing() -> bool:
    """Return whether `replace` is the one who asks if a dtype is numeric.

    From pandas 3 it skips a numeric column when it looks for text, so that replacing a level by
    its name would silently do nothing. A dtype that always denied being numeric would be left out
    of `describe`, plots and `numeric_only=True`, as silently. pandas has no hook between the two.
    """
    return _pandas_frame("mask_missing", depth=5) is not None


def pandas_is_merging() -> bool:
    """Return whether `merge` is the one who asks for a common dtype.

    pandas asks the same question to make a row of unlike columns, which must always succeed.
    """
    return _pandas_frame("_factorize_keys", depth=5) is not None


def bounds_of_clip() -> tuple[Any, Any]:
    """Return the lower and upper bound of the `clip` that is comparing a column, or two Nones.

    pandas swaps two bounds into rising order before any array sees them. For names that is the
    order of the alphabet, and every cell would silently become one of the bounds.
    """
    frame = _pandas_frame("clip", depth=16)
    if frame is None:
        return None, None
    return frame.f_locals.get("lower"), frame.f_locals.get("upper")


def _pandas_frame(function: str, depth: int) -> FrameType | None:
    """Return the nearest of the `depth` frames above the caller that runs this pandas function."""
    frame = inspect.currentframe()
    for _ in range(depth + 1):
        if frame is None or (frame := frame.f_back) is None:
            break
        module = frame.f_globals.get("__name__", "")
        if frame.f_code.co_name == function and module.startswith("pandas."):
            return frame
    return None


# What pandas expects of every array

CONTAINERS = (pd.Series, pd.Index, pd.DataFrame)  # as operands they unwrap themselves and ask again


def as_key(array: ExtensionArray, key: Any) -> Any:
    """Check a key, and return it as an integer, a slice, or an array of positions or flags."""
    if isinstance(key, tuple):
        parts = [part for part in key if part is not Ellipsis]
        if len(parts) > 1:
            raise IndexError("too many indices for array")
        key = parts[0] if parts else Ellipsis
    return slice(None) if key is Ellipsis else check_array_indexer(array, key)


def check_writable(array: ExtensionArray) -> None:
    """Refuse to write to an array that pandas has handed out as read-only."""
    if array._readonly:
        raise ValueError("Cannot modify read-only array")
