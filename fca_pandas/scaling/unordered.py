"""The scales that ask only which value a cell holds.

A scale is fitted when it is made. The functions `nominal`, `dichotomic` and `keep` look at the
column first, to choose the class that suits it.
"""

from collections.abc import Collection, Hashable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_list_like

from fca_pandas.arrays import degree_text, labels
from fca_pandas.arrays.chain import BINARY, NUMBERS, denoise, is_degree
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.context.cells import as_context
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_frame
from fca_pandas.core._sets import Sets, crosses
from fca_pandas.runtime.limits import check_memory
from fca_pandas.scaling.axis import Numbers, axis_of
from fca_pandas.scaling.scale import (
    Argument,
    Scale,
    TableScale,
    as_listed,
    distinct_values,
    factorize,
    has_a_set,
    in_order,
    look_up,
    missing_cells,
    refuse,
    show,
)

FIRST_ROWS = 64  # these tell what nearly every column holds, and spare a pass over the rest


def nominal(column: pd.Series, values: Argument = None) -> Scale:
    """Fit an attribute for each value or, in a column of sets, for each member."""
    if values is None and holds_sets(column):
        return Members(column)
    return Nominal(column, _values(column, values))


def dichotomic(column: pd.Series) -> Scale:
    """Fit two attributes to a flag, or to a column of two values."""
    if has_a_set(column):
        raise TypeError("it holds sets, and 'dichotomic' needs one value in each cell")
    if is_flag(column):
        return Dichotomic(column)
    values = _values(column, None)
    if len(values) > 2:
        raise ValueError(
            f"it has {len(values):,} different values, and 'dichotomic' is for two. Use 'nominal'"
        )
    return Nominal(column, values)


def keep(column: pd.Series) -> Scale:
    """Keep flags, or degrees as numbers or as text such as "50%", as one attribute."""
    if not isinstance(column.dtype, GradeDtype) and is_flag(column):
        return Flag(column)
    if not isinstance(axis_of(column), Numbers):
        degrees = [_read_degree(value) for value in distinct_values(column)]
        if np.isnan(degrees).any():
            raise TypeError("only flags and degrees can be kept as they are")
    return Degrees(column)


def _values(column: pd.Series, listed: Argument) -> Collection[Hashable]:
    """Return the values that the user listed, or else all that occur."""
    if listed is None:
        return in_order(column, distinct_values(column))
    if not is_list_like(listed):
        raise TypeError(f"expected a list of values, not {listed!r}")
    return listed


class Nominal(TableScale):
    """The scale with an attribute `x=v` for each value. A value that is not listed has none."""

    def __init__(self, column: pd.Series, values: Iterable[Hashable]) -> None:
        self.values = as_listed(column, values).unique()
        names = [f"{column.name}={show(value)}" for value in self.values]
        super().__init__(names, Sets.singletons(np.arange(len(names))))

    def classify(self, column: pd.Series) -> NDArray[np.integer]:
        return look_up(column, self.values, None)


class Contranominal(TableScale):
    """The scale with an attribute `x!=v` for each value. A value that is not listed has all."""

    def __init__(self, column: pd.Series, values: Argument = None) -> None:
        if has_a_set(column):
            raise TypeError("it holds sets, and 'contranominal' needs one value in each cell")
        self.values = as_listed(column, _values(column, values)).unique()
        n = len(self.values)
        check_memory(6 * n * n, f"A contranominal scale of {n:,} values", "List fewer values")
        names = [f"{column.name}!={show(value)}" for value in self.values]
        # The last class is that of the values that are not listed.
        super().__init__(names, crosses(~np.eye(n + 1, n, dtype=bool)))

    def classify(self, column: pd.Series) -> NDArray[np.integer]:
        classes = look_up(column, self.values, None).astype(np.int32)
        classes[(classes < 0) & ~missing_cells(column)] = len(self.values)
        return classes


class Tabulated(TableScale):
    """The user's own scale table, whose rows are values or intervals."""

    def __init__(self, column: pd.Series, table: pd.DataFrame) -> None:
        context = as_context(table)
        self.values = as_listed(column, table.index)
        names = [f"{column.name}={show(label)}" for label in table.columns]
        super().__init__(names, context.rows, context.chain)

    def classify(self, column: pd.Series) -> NDArray[np.integer]:
        return look_up(column, self.values, "for which its scale table has no row")


class Flag(TableScale):
    """Keeps bools, 0 and 1, or crosses and blanks as one attribute with the column's label."""

    def __init__(self, column: pd.Series) -> None:
        super().__init__([column.name], Sets.singletons([0]))

    def classify(self, column: pd.Series) -> NDArray[np.integer]:
        if column.dtype == np.bool_:
            return column.to_numpy().astype(np.int32) - 1
        codes, values = factorize(column)
        flags = np.array([*map(_read_flag, values), 0], np.int32)[codes]
        refuse(column, flags < 0, "but only flags when it was fitted. Name a scale for it")
        return flags - 1


class Dichotomic(TableScale):
    """The scale of a flag with the attributes `x` and `not x`. A missing cell has neither."""

    def __init__(self, column: pd.Series) -> None:
        self._flag, self._blank_is_no = Flag(column), holds_crosses(column)
        super().__init__([column.name, f"not {column.name}"], Sets.singletons([0, 1]))

    def classify(self, column: pd.Series) -> NDArray[np.integer]:
        classes = np.where(self._flag.classify(column) == 0, 0, 1)
        return classes if self._blank_is_no else np.where(missing_cells(column), -1, classes)


def is_flag(column: pd.Series) -> bool:
    """Tell whether the column holds only bools, 0 and 1, or crosses and blanks."""
    if column.dtype.kind == "b":
        return True
    if column.dtype.kind in "mM":
        return False
    if isinstance(column.dtype, pd.CategoricalDtype) and (
        column.cat.ordered or infer_dtype(column.cat.categories) != "string"
    ):
        return False
    for part in (column.iloc[:FIRST_ROWS], column):
        if any(_read_flag(value) < 0 for value in distinct_values(part)[:FIRST_ROWS]):
            return False
    return True


def holds_crosses(flags: pd.Series) -> bool:
    """Tell whether a column of flags has crosses, beside which a blank means no and not unknown."""
    return any(isinstance(value, str) for value in distinct_values(flags))


def _read_flag(value: object) -> int:
    """Return 1 or 0 for a value that is a flag, and -1 for any other."""
    if not isinstance(value, str):
        return int(value == 1) if value in (0, 1) else -1
    if degree_text.is_cross(value):
        return 1
    return -1 if value.strip() else 0


def _read_degree(value: object) -> float:
    """Return the degree of a number or of text such as "yes" or "50%", or NaN if it has none."""
    if isinstance(value, str):
        return 0.0 if degree_text.is_blank(value) else degree_text.parse_degree(value)
    return float(value) if isinstance(value, NUMBERS) else np.nan


class Degrees(Scale):
    """Keeps degrees as one attribute with the column's label."""

    def __init__(self, column: pd.Series) -> None:
        self.attributes = labels.as_universe([column.name])

    def apply(self, column: pd.Series, sparse: bool) -> pd.DataFrame:
        if column.dtype.kind in "biuf":
            degrees = column.to_numpy(np.float64, na_value=0.0)
        else:
            codes, values = factorize(column)
            degrees = np.array([*map(_read_degree, values), 0.0])[codes]
        refuse(column, ~is_degree(denoise(degrees)), "which is not a degree in [0, 1]")
        cells = column.fillna(False).array if isinstance(column.dtype, GradeDtype) else degrees
        return pd.DataFrame({0: pd.arrays.SparseArray(degrees, fill_value=0) if sparse else cells})


class Members(Scale):
    """The scale of a column of lists or sets, with one attribute for each member."""

    def __init__(self, column: pd.Series) -> None:
        array = SetArray.of(column)
        universe = array.dtype.universe
        self.members = universe[array.sets.frequencies(len(universe)) > 0]
        self.attributes = labels.as_universe(f"{column.name}={show(x)}" for x in self.members)

    def apply(self, column: pd.Series, sparse: bool) -> pd.DataFrame:
        array = SetArray.of(column)
        rows = array.sets.recode(labels.positions(self.members, array.dtype.universe))
        context = Context(
            pd.RangeIndex(rows.n), self.attributes, rows=rows, chain=array.dtype.chain
        )
        return to_frame(context, sparse)


class WithMissing(Scale):
    """Another scale, and after its attributes one more: `x is missing`."""

    def __init__(self, column: pd.Series, scale: Scale) -> None:
        self._scale = scale
        self.attributes = labels.as_universe([*scale.attributes, f"{column.name} is missing"])

    def apply(self, column: pd.Series, sparse: bool) -> pd.DataFrame:
        missing = missing_cells(column)
        flags = pd.Series(pd.arrays.SparseArray(missing) if sparse else missing)
        return pd.concat([self._scale.apply(column, sparse), flags], axis=1)

    def possible_rows(self) -> Context | None:
        known = self._scale.possible_rows()
        if known is None:
            return None
        missing = known.chain.adopt(Sets.single([len(known.attributes)]), BINARY)
        rows = Sets.concat([known.rows, missing])
        return known.replace(objects=pd.RangeIndex(rows.n), attributes=self.attributes, rows=rows)
