"""What all scales have in common: their base classes, and the reading of a raw column's cells.

A scale is a small context with one row for each class of a column's values. Scaling puts the row of
its class in the place of each cell. A scale is fitted when it is made, and can then be applied to
any rows. Errors raised here continue the sentence "Column 'x' cannot be scaled: ...".
"""

import abc
import contextlib
import datetime
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fca_pandas.arrays import grade_cells, labels
from fca_pandas.arrays.chain import BINARY, MAX_STEPS, Chain, denoise
from fca_pandas.arrays.degree_text import Level, as_level
from fca_pandas.arrays.grade_array import GradeArray
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.inputs import FrameLike
from fca_pandas.arrays.labels import as_universe, mention
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_frame
from fca_pandas.core._jit import Flags
from fca_pandas.core._sets import Sets
from fca_pandas.scaling._fill import spread

ScaleLike: TypeAlias = str | tuple[object, ...] | FrameLike
"""The name of a scale, a tuple of its name and its arguments, or its table."""

Scales: TypeAlias = ScaleLike | Mapping[Any, ScaleLike]
"""One scale for all the columns that it suits, or a scale for each named column."""

Argument: TypeAlias = Any
"""What a user has put after a scale's name, before the function that fits it has checked it."""
Closed: TypeAlias = Literal["left", "right"]

_FIRST_ROWS = 4096


class Settings(NamedTuple):
    """The keywords of `df.fca.scale` that apply to all columns."""

    steps: int = 2
    closed: Closed = "left"
    ranges: bool = False
    missing: bool = False


class Scale(abc.ABC):
    """Turns one column into a column for each of its `attributes`."""

    attributes: pd.Index

    @abc.abstractmethod
    def apply(self, column: pd.Series, sparse: bool) -> pd.DataFrame:
        """Return a frame with a column for each attribute, in order. Its labels do not matter."""

    def possible_rows(self) -> Context | None:
        """Return a context with each row that the scale can give, or None if it can give any."""
        return None


class TableScale(Scale):
    """A scale that sorts cells into classes, and lists the attributes of each class.

    Set `i` of `table` holds the attributes of class `i`, with ranks in `chain`.
    """

    def __init__(self, attributes: Iterable[Hashable], table: Sets, chain: Chain = BINARY) -> None:
        self.attributes, self.table, self.chain = as_universe(attributes), table, chain

    @abc.abstractmethod
    def classify(self, column: pd.Series) -> NDArray[np.integer]:
        """Return the class of each cell, or -1 for a cell that has none of the attributes."""

    def apply(self, column: pd.Series, sparse: bool) -> pd.DataFrame:
        classes = self.classify(column)
        if sparse or self.chain.steps > MAX_STEPS or not self.chain.is_even:
            return to_frame(self.context(classes), sparse)
        ranks = spread(self.table, classes, len(self.attributes))
        if not self.chain.graded:
            return pd.DataFrame(ranks.view(np.bool_).T, copy=False)
        dtype = GradeDtype(self.chain.steps)
        return pd.DataFrame({j: GradeArray(x, dtype) for j, x in enumerate(ranks)}, copy=False)

    def possible_rows(self) -> Context:
        return self.context(np.arange(-1, self.table.n))

    def context(self, classes: NDArray[np.integer]) -> Context:
        """Return the context that has one row for each of these classes."""
        rows = self.table.take(classes)
        return Context(pd.RangeIndex(rows.n), self.attributes, rows=rows, chain=self.chain)


def show(value: object) -> str:
    """Return a value as text, for the label of an attribute."""
    if isinstance(value, datetime.datetime) and value == pd.Timestamp(value).normalize():
        return str(value.date())
    if isinstance(value, float | np.floating):  # missing cells turn whole numbers into floats
        return str(value).removesuffix(".0")
    return str(value)


def refuse(column: pd.Series, wrong: Flags, reason: str) -> None:
    """Raise a ValueError that names the first of the `wrong` cells, if there is one."""
    if wrong.any():
        first = [wrong.argmax()]
        raise ValueError(
            f"it holds {mention(column.array[first])} in row "
            f"{mention(column.index[first])}, {reason}"
        )


@contextlib.contextmanager
def naming(column: Hashable, verb: str) -> Iterator[None]:
    """Put "Column 'x' cannot be `verb`" before the reason that an error gives."""
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        reason = str(error).removesuffix(".")
        raise kind(f"Column {mention([column])} cannot be {verb}: {reason}.") from error


# Reading the cells of a raw column


def factorize(column: pd.Series) -> tuple[NDArray[np.integer], pd.Index]:
    """Return a code for each cell, which is -1 if it is missing, and the values behind them."""
    if isinstance(column.dtype, GradeDtype) and column.dtype.levels:
        column = column.astype("category")
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, as_written(column.cat.categories)
    if column.dtype == np.float16:  # which no Index can hold
        codes, values = pd.factorize(column.to_numpy(np.float32))
        return codes, as_written(values.astype(np.float16))
    codes, values = pd.factorize(column.to_numpy() if column.dtype == object else column)
    return codes, as_written(values)


def narrow_float(dtype: object) -> np.dtype[Any] | None:
    """Return float16 or float32 if a NumPy, nullable, Arrow or sparse dtype holds those."""
    dtype = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype))
    if isinstance(dtype, np.dtype) and dtype.kind == "f" and dtype.itemsize < 8:
        return dtype
    return None


def as_written(values: Any) -> pd.Index:
    """Return values as labels, with each narrow float as the decimal that it prints as.

    The float32 0.1 is 0.10000000149 once widened, and would not equal the 0.1 that a user types.
    """
    values = values if hasattr(values, "dtype") else labels.object_array(values)
    dtype = values.dtype
    if dtype.kind == "f" and (narrow := narrow_float(dtype)):
        return pd.Index(np.asarray(values, narrow).astype(str).astype(np.float64))
    if dtype == np.object_ and not {np.float32, np.float16}.isdisjoint(map(type, values)):
        values = [float(str(x)) if isinstance(x, np.float32 | np.float16) else x for x in values]
    return as_universe(values)


def as_listed(column: pd.Series, values: Iterable[Hashable]) -> pd.Index:
    """Return the values that a user lists for a column, spelt as `factorize` spells its cells."""
    dtype = column.dtype
    if isinstance(dtype, GradeDtype) and not isinstance(values, pd.IntervalIndex):
        values = list(values)
        degrees = denoise(grade_cells.as_floats(values, dtype)).tolist()
        levels = (as_level(degree, dtype.levels) for degree in degrees)
        return as_universe(x.name if isinstance(x, Level) else x for x in levels)
    listed = as_written(values)
    if narrow := narrow_float(getattr(dtype, "categories", column).dtype):
        # `column.unique().tolist()` gives the cells widened.
        with np.errstate(over="ignore"):
            widened = [isinstance(x, float) and float(narrow.type(x)) == x for x in listed]
        if any(widened):
            pairs = zip(listed, widened, strict=True)
            return as_written([narrow.type(x) if is_cell else x for x, is_cell in pairs])
    return listed


def distinct_values(column: pd.Series) -> pd.Index:
    """Return the values that occur, without missing cells and blank text."""
    codes, values = factorize(column)
    for part in (codes[:_FIRST_ROWS], codes):  # categories may be unused, but seldom are
        counts = np.bincount(part + np.int64(1), minlength=len(values) + 1)
        occur = counts[1:] > 0  # The first count is that of the missing cells.
        if occur.all():
            break
    return values[occur & ~is_blank(values)]


def in_order(column: pd.Series, values: pd.Index) -> pd.Index:
    """Return categories in their own order, and other values sorted if they can be compared."""
    return values if isinstance(column.dtype, pd.CategoricalDtype) else labels.in_order(values)


def is_blank(values: pd.Index) -> Flags:
    """Flag the values that are text of nothing but white space."""
    if isinstance(values.dtype, pd.StringDtype) and len(values) > 200:  # below, a loop is quicker
        return np.asarray(values.str.strip() == "", bool)
    if values.dtype.kind in "OU":
        return np.array([isinstance(x, str) and not x.strip() for x in values.tolist()], bool)
    return np.zeros(len(values), bool)


def has_a_set(column: pd.Series) -> bool:
    """Tell whether a column holds sets. A wholly missing one does only if its dtype says so."""
    return holds_sets(column) and (column.dtype != object or bool(column.notna().any()))


def missing_cells(column: pd.Series) -> Flags:
    """Flag the cells that are missing or blank text."""
    if column.dtype.kind in "biufmM" or holds_sets(column):
        return column.isna().to_numpy(bool)
    codes, values = factorize(column)
    return np.append(is_blank(values), True)[codes]


def look_up(column: pd.Series, listed: pd.Index, otherwise: str | None) -> NDArray[np.integer]:
    """Return the position of each cell in `listed`, or -1 for a missing cell.

    A value that is not listed is refused with the reason `otherwise`. Without a reason it gets -1.
    """
    if isinstance(listed, pd.IntervalIndex) and isinstance(column.dtype, GradeDtype):
        column = column.astype("Int64" if column.dtype.is_numbered else float)
    codes, values = factorize(column)
    values = values.infer_objects() if isinstance(listed, pd.IntervalIndex) else values
    points = isinstance(listed, pd.IntervalIndex) and values.dtype.kind in "iufmM"
    found = listed.get_indexer(values) if points else labels.positions(listed, values)
    if values.dtype != listed.dtype and len(absent := np.flatnonzero(found < 0)):
        # One file has the text "1" where another has the number, or 1 where another has True.
        places = {key: i for i, x in enumerate(listed) for key in (show(x), x)}
        found[absent] = [places.get(x, places.get(show(x), -1)) for x in values[absent]]
    if otherwise and (unknown := (found < 0) & ~is_blank(values)).any():
        refuse(column, np.append(unknown, False)[codes], otherwise)
    if np.array_equal(found, np.arange(len(found))):
        return codes
    return np.append(found, -1).astype(np.int32)[codes]
