"""Interval pattern concepts: the concepts of a raw table, described by one range for each column.

A set of rows is an extent if no other row lies within its least and greatest values (Kaytoue,
Kuznetsov, Napoli and Duplessis 2011). These are the extents of the table that is scaled
interordinally at every value, so the usual search finds them. Of each intent only the tightest
bounds are kept, at most two for each column.
"""

from __future__ import annotations

import abc

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import infer_dtype

from fca_pandas.arrays.labels import mention
from fca_pandas.context.cells import check_unique
from fca_pandas.context.context import Context
from fca_pandas.core._jit import Codes, Ints
from fca_pandas.core._sets import Sets, crosses
from fca_pandas.lattice.concepts import concept_frame
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.options import options
from fca_pandas.scaling.axis import Axis, Categories, Dates, Points
from fca_pandas.scaling.choice import natural_axis
from fca_pandas.scaling.scale import as_written, factorize, has_a_set, is_blank, narrow_float
from fca_pandas.search.buffers import Found
from fca_pandas.search.plan import Plan

_OWN_COLUMNS = ("extent", "count", "support")
_BYTES_PER_CROSS = 24  # of the scaled table, and of its copies on the way to the search
_BYTES_PER_CONCEPT = 48  # for each column: two bounds, as codes and as values, with their copies
_SAMPLE_ROWS = 60


def pattern_concepts(table: pd.DataFrame, min_count: int) -> pd.DataFrame:
    """Return the pattern concepts that have at least `min_count` rows, most frequent first."""
    check_unique(table.index, "row")
    check_unique(table.columns, "column")
    if taken := [label for label in table.columns if label in _OWN_COLUMNS]:
        raise ValueError(
            f"The result has a column {mention(taken)} of its own. Rename the table's column first."
        )
    columns = [_read(column, min_count) for _, column in table.items()]
    advice = _advice(table, columns)
    n_crosses = sum(int(column.counts.sum()) for column in columns)
    check_memory(_BYTES_PER_CROSS * n_crosses, "Comparing each row with each value", advice)

    if len(table) >= 4 * _SAMPLE_ROWS and min_count < _SAMPLE_ROWS // 2:
        # Some of the rows have no more concepts than all, and are far quicker to search.
        sample = table.iloc[:: len(table) // _SAMPLE_ROWS]
        few = [_read(column, min_count) for _, column in sample.items()]
        if list(map(type, few)) == list(map(type, columns)):  # it may have missed a column's text
            _check_number(Plan.of(_scaled(sample.index, few), min_count), len(columns), advice)

    context = _scaled(table.index, columns)
    bounds, counts = _mine(context, columns, min_count, advice)

    concepts = concept_frame(context, bounds, counts)
    cells = {name: concepts[name].array for name in _OWN_COLUMNS}
    # The concept without rows has every bound, and so no range.
    bounds = bounds.where(np.repeat(counts > 0, bounds.lengths))
    owners, first = bounds.owners, 0
    for label, column in zip(table.columns, columns, strict=True):
        own = np.flatnonzero((bounds.codes >= first) & (bounds.codes < first + column.width))
        cells[label] = column.describe(owners[own], bounds.codes[own] - first, bounds.n)
        first += column.width
    return pd.DataFrame(cells, copy=False)


class _Column(abc.ABC):
    """The attributes that one raw column is scaled to."""

    counts: Ints  # how many rows have each attribute
    chains: list[int]  # the lengths of the runs of attributes in which each implies those before

    @property
    def width(self) -> int:
        return len(self.counts)

    @abc.abstractmethod
    def holders(self) -> Sets:
        """Return the rows that have each attribute."""

    @abc.abstractmethod
    def describe(self, concepts: Ints, attributes: Codes, n: int) -> ExtensionArray:
        """Return the cells of `n` concepts, given pairs of a concept and a tightest attribute."""


class _Ranges(_Column):
    """An ordered column. Its attributes are `x>=v` for rising v, and then `x<=v` for falling v.

    Those with fewer than `min_count` rows are left out. A missing cell has none.
    """

    def __init__(self, column: pd.Series, axis: Axis, min_count: int) -> None:
        points, missing = axis.read(column)
        values, ranks, sizes = np.unique(points[~missing], return_inverse=True, return_counts=True)
        self.values = _as_interval_ends(values, axis, column)
        self._rising, self._falling = np.full((2, len(column)), -1)
        self._rising[~missing], self._falling[~missing] = ranks, len(values) - 1 - ranks
        at_least, at_most = sizes[::-1].cumsum()[::-1], sizes.cumsum()[::-1]
        at_least, at_most = at_least[at_least >= min_count], at_most[at_most >= min_count]
        self.counts, self.chains = np.append(at_least, at_most), [len(at_least), len(at_most)]

    def holders(self) -> Sets:
        sides = zip((self._rising, self._falling), self.chains, strict=True)
        return Sets.concat([crosses(ranks >= np.arange(n)[:, None]) for ranks, n in sides])

    def describe(self, concepts: Ints, attributes: Codes, n: int) -> ExtensionArray:
        least, greatest = np.full((2, n), -1)
        is_lower = attributes < self.chains[0]
        least[concepts[is_lower]] = attributes[is_lower]
        from_the_top = attributes[~is_lower] - self.chains[0]
        greatest[concepts[~is_lower]] = len(self.values) - 1 - from_the_top
        left, right = (self.values.array.take(x, allow_fill=True) for x in (least, greatest))
        return pd.arrays.IntervalArray.from_arrays(left, right, closed="both")


class _Values(_Column):
    """A column without an order. It has the attribute `x=v` for each value."""

    def __init__(self, column: pd.Series) -> None:
        codes, values = factorize(column)
        rows = np.flatnonzero(~np.append(is_blank(values), True)[codes])
        holders = Sets.from_pairs(codes[rows], rows, len(values))
        self._holders = holders.select(holders.lengths > 0)
        self._cells = (column.astype("boolean") if column.dtype == bool else column).array
        self.counts, self.chains = self._holders.lengths, [1] * self._holders.n

    def holders(self) -> Sets:
        return self._holders

    def describe(self, concepts: Ints, attributes: Codes, n: int) -> ExtensionArray:
        sample_rows = np.full(n, -1)
        sample_rows[concepts] = self._holders.codes[self._holders.offsets[attributes]]
        return self._cells.take(sample_rows, allow_fill=True)


def _read(column: pd.Series, min_count: int) -> _Column:
    """Read numbers, dates and durations as ranges, and flags, names and text as values."""
    if has_a_set(column):
        raise TypeError(
            f"Column {mention([column.name])} holds sets, which have no range. Drop it, or join "
            "its .fca.to_frame() to the table."
        )
    axis = natural_axis(column)
    has_names = isinstance(axis, Categories) or getattr(column.dtype, "levels", None)
    if axis is None or has_names or infer_dtype(column) == "boolean":
        return _Values(column)
    return _Ranges(column, axis, min_count)


def _as_interval_ends(points: Points, axis: Axis, column: pd.Series) -> pd.Index:
    """Return points in a dtype that intervals can have, and that allows missing cells."""
    if isinstance(axis, Dates):
        return pd.DatetimeIndex(points, tz="UTC").tz_convert(axis.zone)
    if points.dtype.kind == "m":
        return pd.TimedeltaIndex(points)
    if points.dtype.kind in "iu" and len(points) and max(-int(points[0]), int(points[-1])) > 2**53:
        raise ValueError(
            f"Column {mention([column.name])} has integers beyond 2**53, which the ends of an "
            "interval cannot hold exactly. Subtract its minimum, or convert it with astype."
        )
    is_narrow = narrow_float(points.dtype) is not None
    return as_written(points) if is_narrow else pd.Index(points.astype(np.float64))


def _advice(table: pd.DataFrame, columns: list[_Column]) -> str:
    """Say how to ask for less, and name the ordered column with the most values."""
    sizes = [len(column.values) if isinstance(column, _Ranges) else 0 for column in columns]
    advice = "a higher min_support, select fewer columns"
    if max(sizes, default=0) <= 2:
        return f"Set {advice}"
    label = mention(table.columns[[np.argmax(sizes)]])
    return (
        f"Column {label} has {max(sizes):,} distinct values. Round the values first, as with "
        f"df.round(), df // 10 * 10 or .dt.floor('D'); set {advice}"
    )


def _scaled(rows: pd.Index, columns: list[_Column]) -> Context:
    holders = Sets.concat([column.holders() for column in columns])
    return Context(rows, pd.RangeIndex(holders.n), columns=holders)


def _check_number(plan: Plan, n_columns: int, advice: str) -> None:
    """Refuse too many concepts. Their intents are long, so counting is 30 times quicker."""
    size = _BYTES_PER_CONCEPT * (n_columns + 1)
    most = options.max_memory // size
    if plan.exceeds(most):
        check_memory(size * (most + 1), f"Over {most:,} pattern concepts", advice)


def _mine(
    context: Context, columns: list[_Column], min_count: int, advice: str
) -> tuple[Sets, Ints]:
    """Return the tightest attributes of each frequent intent, and the counts."""
    lengths = np.array([length for column in columns for length in column.chains], np.int64)
    chain_of = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    def keep_tightest(chunk: Found) -> Found:
        (intents,) = chunk.families
        chains = chain_of[intents.codes]
        is_last = np.ones(len(chains), np.bool_)
        is_last[:-1] = chains[:-1] != chains[1:]
        is_last[intents.offsets[1:][intents.lengths > 0] - 1] = True
        return chunk._replace(families=(intents.where(is_last),))

    plan = Plan.of(context, min_count)
    if min_count <= context.n:
        _check_number(plan, len(columns), advice)
    collected = plan.collect("pattern concepts", advice, keep=keep_tightest)
    (bounds,), counts = collected.most_frequent_first(1)
    return bounds, counts
