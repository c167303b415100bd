"""A raw table as one byte a cell, the number of its bin, and the conditions on those bins.

The columns are read as `scale` reads them, and each gets one or more `_Binning`s. Every condition
holds on a range of a column's bins, which is all that the search needs. A `Condition` has its label
and its query too. Those cost more, so they are made only for the few conditions that are reported.

A query is for `DataFrame.query`, which evaluates it. So the last part of this file writes names and
values such that none of them can become code.
"""

import abc
import keyword
import math
import numbers
import re
import tokenize
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from fca_pandas.arrays.compat import BEFORE_PANDAS_3
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.context.cells import check_unique
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import offsets_of
from fca_pandas.runtime.checks import check_size
from fca_pandas.runtime.limits import check_memory
from fca_pandas.scaling import axis as axes
from fca_pandas.scaling import scale
from fca_pandas.scaling.axis import Axis, Categories, Dates, Durations, Grades, Numbers, Points
from fca_pandas.scaling.choice import looks_like_id, natural_axis
from fca_pandas.subgroups._cubes import Bins

_MOST_CUTS = 254  # with a bin for blanks, all fit into a byte
_MOST_VALUES = 63  # in one binning; a cube grows with the product of three columns' bins
_MOST_BUNDLE_BINS = 27

# Before pandas 3, these end a name in backticks early, or hide its end.
_UNQUOTABLE = "`'\"#\\" if BEFORE_PANDAS_3 else ""
# pandas reads each line of a query as code of its own, even within backticks.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
_CONSTANTS = ("inf", "Inf")  # a query reads these as numbers
_BLANK_TEXT = ("(", ".isna() or ", '.astype("str").str.strip().eq(""))')  # as a `Condition.query`


class Condition(NamedTuple):
    """A test of the cells of one column."""

    column: Hashable
    label: str
    query: tuple[str, ...]  # the text for `DataFrame.query`, split where the column's name goes
    holds: Callable[[pd.Series], Flags]  # which cells pass, in this table or in another


def _pass_threshold(axis: Axis, point: float | np.generic, above: bool, cells: pd.Series) -> Flags:
    """Tell which cells are above a point or, unless `above`, at most that. A blank is neither."""
    points, missing = axis.read(cells)
    return (points > point if above else points <= point) & ~missing


def _are_among(values: pd.Index, cells: pd.Series) -> Flags:
    return scale.look_up(cells, values, None) >= 0


def check_cuts(cuts: int) -> int:
    if check_size("cuts", cuts) > _MOST_CUTS:
        raise ValueError(f"cuts must be at most {_MOST_CUTS}, not {cuts!r}.")
    return int(cuts)


class _Binning(abc.ABC):
    """The bins of a column, and the ranges of them that are conditions."""

    cells: pd.Series
    bins: NDArray[np.uint8]  # of each row, until the table takes them over
    width: int
    ranges: list[tuple[int, int]]
    n_cuts = 0  # two conditions on a column make sense only as an interval between two cuts

    @abc.abstractmethod
    def condition(self, low: int, high: int) -> Condition:
        """Return the condition that holds from the bin `low` to before the bin `high`."""

    def _missing(self, in_text: bool) -> Condition:
        """Return the condition that a cell is missing, or is text of nothing but spaces."""
        query = _BLANK_TEXT if in_text else ("", ".isna()")
        return Condition(
            self.cells.name, f"{self.cells.name} is missing", query, scale.missing_cells
        )

    def _among(self, label: str, values: pd.Index) -> Condition:
        query = "", _membership(self.cells, values)
        return Condition(self.cells.name, label, query, partial(_are_among, values))


class _Ordered(_Binning):
    """The stretches between cuts, and then the blanks if there are any."""

    def __init__(self, cells: pd.Series, axis: Axis, cuts: int) -> None:
        self.cells, self.axis = cells, axis
        points, missing = axis.read(cells)
        present = np.sort(points[~missing] if missing.any() else points)
        self.below = _tops_of_groups(present, cuts + 1)
        self.above = present[present.searchsorted(self.below, "right")]
        self.n_cuts = len(self.below)
        self.is_flag = _is_flag(axis, present, self.n_cuts)
        self.bins = np.zeros(len(points), np.uint8)
        for top in self.below:
            self.bins += (points > top).view(np.uint8)
        self.width = end = self.n_cuts + 1
        self.ranges = [(cut, end) for cut in range(1, end)] + [(0, cut) for cut in range(1, end)]
        if 0 < len(present) < len(points):
            self.bins[missing] = end
            self.ranges.append((end, end + 1))
            self.width += 1

    def condition(self, low: int, high: int) -> Condition:
        if low > self.n_cuts:
            return self._missing(in_text=isinstance(self.axis, Categories))
        cells, axis, name, above = self.cells, self.axis, self.cells.name, low > 0
        if self.is_flag:
            values = pd.Index([above if infer_dtype(cells) == "boolean" else int(above)])
            return self._among(f"{name}" if above else f"not {name}", values)
        cut = (low if above else high) - 1
        point = axes.as_printed(axis.roundest(self.below[cut], self.above[cut]))
        operator = ">" if above else "<="
        label = f"{name}{operator}{axis.show(point)}"
        if isinstance(axis, Categories):
            return self._among(label, axis.order[point + 1 :] if above else axis.order[: point + 1])
        query = "", _comparison(cells, axis, operator, point)
        return Condition(name, label, query, partial(_pass_threshold, axis, point, above))


def _is_flag(axis: Axis, present: Points, n_cuts: int) -> bool:
    if not isinstance(axis, Numbers) or isinstance(axis, Grades) or n_cuts != 1:
        return False
    return bool(((present == 0) | (present == 1)).all())


def _tops_of_groups(points: Points, groups: int) -> Points:
    """Part sorted points into groups of about equal size; return the top of each but the last.

    A value at which several quantiles fall counts as one group, and the other points share the
    other groups. Otherwise a column that is nine tenths zeros would get only one cut.
    """
    rises = points[1:] != points[:-1]
    if np.count_nonzero(rises) < groups:
        return points[:-1][rises]
    second_highest = points[points.searchsorted(points[-1]) - 1]
    tops = []
    while len(points):
        quantiles = points[(len(points) - 1) * np.arange(1, groups) // groups]
        repeated = quantiles[1:][quantiles[1:] == quantiles[:-1]]
        if not len(repeated):
            tops.append(quantiles)
            break
        tops.append(np.unique(repeated))
        points, groups = points[~np.isin(points, tops[-1])], groups - len(tops[-1])
    return np.unique(np.minimum(np.concatenate(tops), second_highest))


class _Nominal(_Binning):
    """A bin for each `chosen` code, and one for all others. Blanks have the code 0."""

    def __init__(
        self,
        cells: pd.Series,
        codes: NDArray[np.integer],
        values: pd.Index,
        chosen: NDArray[np.integer],
    ) -> None:
        self.cells, self.values, self.chosen = cells, values, chosen
        bin_of_code = np.full(len(values) + 1, len(chosen), np.uint8)
        bin_of_code[chosen] = np.arange(len(chosen))
        self.bins = bin_of_code.take(codes)
        self.width = int(self.bins.max()) + 1
        self.ranges = [(i, i + 1) for i in range(len(chosen))]

    def condition(self, low: int, high: int) -> Condition:
        code, name = self.chosen[low], self.cells.name
        if code == 0:
            return self._missing(in_text=True)
        values = self.values[code - 1 : code]
        return self._among(f"{name}={scale.show(values[0])}", values)


def _nominal(cells: pd.Series, min_count: int) -> list[_Binning]:
    """Bin the values that are frequent enough, in several binnings if they are many."""
    codes, values = scale.factorize(cells)
    if (blank := scale.is_blank(values)).any():
        codes = np.where(blank[codes], -1, codes)
    codes = codes + np.intp(1)
    counts = np.bincount(codes)
    n_values = np.count_nonzero(counts[1:])
    if looks_like_id(int(n_values), len(cells) - counts[0]):
        raise ValueError(
            f"it has {n_values:,} different values in {len(cells):,} rows, like an id. Use "
            f"set_index({cells.name!r}), or drop it. Numbers or dates that are held as text need "
            "pd.to_numeric or pd.to_datetime"
        )
    useful = np.flatnonzero((counts >= min_count) & (counts < len(cells)))
    starts = range(0, len(useful), _MOST_VALUES)
    return [_Nominal(cells, codes, values, useful[i : i + _MOST_VALUES]) for i in starts]


def _binnings(cells: pd.Series, cuts: int, min_count: int) -> list[_Binning]:
    if holds_sets(cells) and cells.notna().any():
        raise TypeError("it holds sets. Make flags of their members with .fca.scale(), or drop it")
    if (axis := natural_axis(cells)) is None:
        return _nominal(cells, min_count)
    binning = _Ordered(cells, axis, cuts)
    return [binning] if binning.ranges else []


class BinnedTable:
    """A raw table as bins, with all conditions on it, which are numbered from 1 in column order.

    Attributes
    ----------
    bins
        What the search reads. Its column 0 only pads, and its column `j + 1` is `binnings[j]`.
    next_columns
        For each column of `bins`, the first one that comes from a later column of the raw table.
    """

    def __init__(self, frame: pd.DataFrame, cuts: int, min_count: int) -> None:
        check_unique(frame.columns, "column")
        height, width = frame.shape
        check_memory(frame.size, f"The bins of {height:,} × {width:,} cells", "Take a sample")
        self.binnings: list[_Binning] = []
        next_columns = [1]
        cells = bytearray(height)  # it grows in place, so the bins are never held twice
        for name, column in frame.items():
            with scale.naming(name, "used"):
                binnings = _binnings(column, cuts, min_count)
            for binning in binnings:
                cells += binning.bins.data
                del binning.bins
            self.binnings += binnings
            next_columns += [len(self.binnings) + 1] * len(binnings)
        self.next_columns = np.array(next_columns)
        ranges = [(0, 1), *(each for binning in self.binnings for each in binning.ranges)]
        low, high = np.array(ranges, np.int64).T.copy()
        widths = [1, *(binning.width for binning in self.binnings)]
        bundles, strides = _add_bundles(cells, widths)
        self.bins = Bins(
            cells=np.frombuffer(cells, np.uint8).reshape(len(widths), height),
            widths=np.array(widths, np.int64),
            bundles=bundles,
            strides=strides,
            offsets=offsets_of([1, *(len(binning.ranges) for binning in self.binnings)]),
            low=low,
            high=high,
        )

    def column_of(self, number: int) -> int:
        """Return the column of `bins` that a condition tests."""
        return int(self.bins.offsets.searchsorted(number, "right")) - 1

    def conditions(self, descriptions: Iterable[tuple[int, ...]]) -> dict[int, Condition]:
        """Return each condition that some descriptions have, by its number, in rising order."""
        low, high = self.bins.low, self.bins.high
        return {
            number: self.binnings[self.column_of(number) - 1].condition(low[number], high[number])
            for number in sorted(set().union(*descriptions))
        }

    def extent(self, description: tuple[int, ...], cells: NDArray[np.uint8] | None = None) -> Flags:
        """Tell which rows meet all these conditions. `cells` may be those of only some rows."""
        cells = self.bins.cells if cells is None else cells
        inside = np.ones(cells.shape[1], bool)
        for number in description:
            column = cells[self.column_of(number)]
            inside &= column >= int(self.bins.low[number])
            inside &= column < int(self.bins.high[number])
        return inside


def _add_bundles(cells: bytearray, widths: list[int]) -> tuple[Ints, Ints]:
    """Append a bundle for each run of narrow columns; return the columns' bundles and strides."""
    height = len(cells) // len(widths)
    bundles, strides = np.arange(len(widths), dtype=np.int64), np.ones(len(widths), np.int64)
    runs: list[list[int]] = [[]]
    for column in range(1, len(widths)):
        if math.prod(widths[j] for j in [*runs[-1], column]) > _MOST_BUNDLE_BINS:
            runs.append([])
        runs[-1].append(column)
    for run in (run for run in runs if len(run) > 1):
        bundled, stride = np.zeros(height, np.uint8), 1
        for column in run:
            bundled += stride * np.frombuffer(cells, np.uint8, height, column * height)
            bundles[column], strides[column] = len(widths), stride
            stride *= widths[column]
        cells += bundled.data
        widths.append(stride)
    return bundles, strides


# Writing queries


def expressions(descriptions: Sequence[Sequence[Condition]], columns: pd.Index) -> pd.Series:
    """Write each description as a query on a table with these columns.

    pandas has no way to name a few columns, such as one with a line break in its name. The query
    of a description that needs such a column is missing, and a warning says so.
    """
    used = dict.fromkeys(condition.column for each in descriptions for condition in each)
    names = {column: name for column in used if (name := _name(column, columns))}
    if unnamed := [column for column in used if column not in names]:
        warnings.warn(
            f"pandas' query cannot refer to the column {mention(unnamed)}, so each expression "
            "that needs it is missing. Rename it to get them.",
            stacklevel=5,
        )
    queries = [
        " and ".join(names[condition.column].join(condition.query) for condition in each)
        if all(condition.column in names for condition in each)
        else None
        for each in descriptions
    ]
    return pd.Series(queries, dtype="str")


def _name(column: Hashable, columns: pd.Index) -> str | None:
    """Return what a query calls the column, or None if it cannot reach it."""
    text = str(column)
    if text in _CONSTANTS or _CONTROLS.search(text) or not set(text).isdisjoint(_UNQUOTABLE):
        return None
    if isinstance(column, str) and text.isascii() and text.isidentifier():
        return f"`{text}`" if keyword.iskeyword(text) else text
    quoted = "`" + text.replace("`", "``") + "`"
    # pandas turns the name into an identifier, which may fail, or be that of another column.
    positions = pd.DataFrame([np.arange(len(columns))], columns=columns)
    try:
        reached = positions.eval(quoted, engine="python", local_dict={}, global_dict={})
    except (SyntaxError, NameError, ValueError, tokenize.TokenError):
        return None
    is_right = isinstance(reached, pd.Series) and reached.iloc[0] == columns.get_loc(column)
    return quoted if is_right else None


def _comparison(cells: pd.Series, axis: Axis, operator: str, point: float | np.generic) -> str:
    """Return what follows a column's name to compare it with a point on its axis."""
    dtype = cells.dtype
    is_native = isinstance(dtype, np.dtype | pd.DatetimeTZDtype) and dtype.kind != "O"
    if isinstance(axis, Dates):
        moment = axis.local(point)
        bound = _literal(axis.show(point) if axis.zone is None else str(moment))
        conversion = _as_type("datetime64[ns]" if axis.zone is None else "datetime64[ns, UTC]")
        conversion = ".dt.start_time" if isinstance(dtype, pd.PeriodDtype) else conversion
    elif isinstance(axis, Durations):
        bound, conversion = _literal(str(pd.Timedelta(point))), _as_type("timedelta64[ns]")
    else:
        bound, conversion = _literal(point), _as_type(str(scale.narrow_float(dtype) or "float"))
        is_native = is_native or dtype.kind in "iu" or dtype == pd.Float64Dtype()
    return f"{'' if is_native else conversion} {operator} {bound}"


def _membership(cells: pd.Series, values: pd.Index) -> str:
    """Return what follows a column's name to test whether a cell is one of these values."""
    conversion, listed = "", list(values)
    is_narrow = scale.narrow_float(getattr(cells.dtype, "categories", cells).dtype) is not None
    if is_narrow or not all(isinstance(x, str | bytes | int | float | np.bool_) for x in listed):
        # Such values as intervals have no literal, so they are compared as text.
        is_categorical = isinstance(cells.dtype, pd.CategoricalDtype)
        distinct = pd.Series(cells.cat.categories if is_categorical else cells.unique())
        chosen = distinct[scale.look_up(distinct, values, None) >= 0]
        conversion, listed = _as_type("object") + _as_type("str"), list(map(str, chosen))
    if len(listed) == 1 and not conversion:
        return f" == {_literal(listed[0])}"
    return f"{conversion}.isin([{', '.join(map(_literal, listed))}])"


def _as_type(dtype: str) -> str:
    return f'.astype("{dtype}")'


def _literal(value: object) -> str:
    """Write a number, a flag, bytes or a text. Whatever could end the text early is escaped."""
    if isinstance(value, numbers.Real | np.bool_):
        return str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return 'b"' + "".join(f"\\x{code:02x}" for code in value) + '"'
    return '"' + "".join(map(_escaped, str(value))) + '"'


def _escaped(character: str) -> str:
    if character.isprintable() and character not in '"`\\':
        return character
    code = ord(character)
    return f"\\x{code:02x}" if code < 256 else f"\\U{code:08x}"
