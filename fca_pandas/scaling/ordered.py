"""The scales of a column whose values are ordered.

Each attribute holds on an interval of the column's axis. That makes the crisp scales: ordinal,
interordinal, biordinal and intervals. A graded attribute has one interval for each degree above 0,
each inside the one before, which makes rank, minmax, triangular and trapezoidal. Their degrees are
rounded to the nearest of `steps` even steps.

The functions that are named after a scale fit it. They take the column, its axis and the user's
arguments, and as keywords the settings that they need.
"""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_integer, is_list_like

from fca_pandas.arrays.chain import Chain
from fca_pandas.core._sets import crosses
from fca_pandas.runtime.limits import check_memory
from fca_pandas.scaling.axis import Axis, Categories, Point, Points, as_printed
from fca_pandas.scaling.scale import Argument, Closed, TableScale

_GROUP_NAMES = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    5: ("very low", "low", "medium", "high", "very high"),
}
_FEW_VALUES = 10  # up to here, ordinal scales tell all values apart


class Cut(NamedTuple):
    """A place on an axis: just before a point, or just after it."""

    point: Point
    after: bool = False


class Interval(NamedTuple):
    """The part of an axis between two cuts. None stands for the end of the axis."""

    start: Cut | None = None
    stop: Cut | None = None


# An attribute's label, and for each degree above 0 the interval on which it is reached.
Attribute = tuple[Hashable, Sequence[Interval]]


class Gap(NamedTuple):
    """The place where two groups of values part: the highest value below, the lowest above."""

    below: Point
    above: Point
    quantile: Point = None  # at or above `below`, and less than `above`


class IntervalScale(TableScale):
    """A scale whose attributes hold on intervals of an axis.

    The ends of all intervals cut the axis into classes. The class of a value is the number of cuts
    before it.
    """

    def __init__(self, axis: Axis, attributes: Sequence[Attribute], steps: int = 1) -> None:
        ends = {cut for _, spans in attributes for span in spans for cut in span}
        self.axis, self.cuts = axis, sorted(cut for cut in ends if cut is not None)
        check_memory(
            5 * len(self.cuts) * len(attributes),
            f"A scale with {len(attributes):,} attributes",
            "Cut at fewer points",
        )
        first_class = {cut: i + 1 for i, cut in enumerate(self.cuts)}
        ranks = np.zeros((len(self.cuts) + 1, len(attributes)), np.uint8)
        for column, (_, spans) in enumerate(attributes):
            for start, stop in spans:
                first = 0 if start is None else first_class[start]
                end = len(ranks) if stop is None else first_class[stop]
                ranks[first:end, column] += 1
        table = crosses(ranks > 0).with_ranks(ranks[ranks > 0], graded=steps > 1)
        super().__init__([label for label, _ in attributes], table, Chain.even(steps))

    def classify(self, column: pd.Series) -> NDArray[np.integer]:
        points, missing = self.axis.read(column)
        classes: NDArray[np.signedinteger] = np.zeros(
            len(points), np.int8 if len(self.cuts) < 128 else np.int32
        )
        for cut in self.cuts:
            point = as_printed(cut.point)
            classes += (points > point if cut.after else points >= point).view(np.int8)
        classes[missing] = -1
        return classes


# Crisp scales


def ordinal(column: pd.Series, axis: Axis, at: Argument = None) -> IntervalScale:
    """Fit attributes of the form `x>=c`."""
    _, lowest = _thresholds(column, axis, at)
    return _bounds(column, axis, [], lowest)


def reverse_ordinal(column: pd.Series, axis: Axis, at: Argument = None) -> IntervalScale:
    """Fit attributes of the form `x<=c`."""
    highest, _ = _thresholds(column, axis, at)
    return _bounds(column, axis, highest, [])


def interordinal(column: pd.Series, axis: Axis, at: Argument = None) -> IntervalScale:
    """Fit both `x<=c` and `x>=c`, so that every range of values is a set of attributes."""
    highest, lowest = _thresholds(column, axis, at, with_ends=_is_all(at))
    return _bounds(column, axis, highest, lowest)


def biordinal(
    column: pd.Series, axis: Axis, at: Argument = None, upper: Argument = None
) -> IntervalScale:
    """Fit `x<=c` in the lower half and `x>=c` in the upper one. A middle group has neither."""
    if upper is not None:
        highest, lowest = _points(axis, at), _points(axis, upper)
    elif is_list_like(at):
        points = _points(axis, at)
        highest, lowest = points[: (len(points) + 1) // 2], points[(len(points) + 1) // 2 :]
    else:
        highest, lowest = _thresholds(column, axis, at, with_ends=False)
        highest, lowest = highest[: (len(highest) + 1) // 2], lowest[len(lowest) // 2 :]
    return _bounds(column, axis, highest, lowest)


def intervals(
    column: pd.Series,
    axis: Axis,
    at: Argument = 3,
    names: Argument = None,
    *,
    closed: Closed,
    ranges: bool,
) -> IntervalScale:
    """Fit disjoint groups: `at` equally large ones as `pd.qcut` makes, or those around edges.

    `closed` is the side on which a range includes its edge. With `ranges`, groups that the user has
    not named are called by their ranges, and not `low` to `high`.
    """
    if not is_integer(at):
        edges = [point for point in _points(axis, at) if point not in (-np.inf, np.inf)]
        cuts = [Cut(point, after=closed == "right") for point in edges]
        if is_list_like(names) and len(names) == len(cuts) - 1:  # as for pd.cut
            raise ValueError(
                "the values before the first edge and after the last are groups too. Leave out "
                "those two edges, or name these groups"
            )
        names = None if names is None or names is False else _group_names(len(cuts) + 1, names)
    elif not len(points := axis.sorted_points(column)):
        return IntervalScale(axis, [])
    else:
        gaps = _quantile_gaps(points, _check_groups(at))
        if not gaps:  # a constant column
            only = Interval(Cut(points[0]), Cut(points[0], after=True))
            return IntervalScale(axis, [(f"{column.name}={axis.show(points[0])}", [only])])
        as_ranges = names is False or (names is None and (ranges or _group_names(at) is None))
        names = None if as_ranges else _group_names(len(gaps) + 1, names)
        if names:
            cuts = [Cut(gap.quantile, after=True) for gap in gaps]
        elif closed == "right":
            cuts = [Cut(axis.roundest(gap.below, gap.above), after=True) for gap in gaps]
        else:
            cuts = [Cut(axis.roundest(gap.above, gap.below)) for gap in gaps]
    spans = [Interval(*ends) for ends in itertools.pairwise([None, *cuts, None])]
    labels = [f"{column.name}={name}" for name in names or ()]
    labels = labels or [_describe(column, axis, span) for span in spans]
    return IntervalScale(axis, [(label, [x]) for label, x in zip(labels, spans, strict=True)])


def _describe(column: pd.Series, axis: Axis, span: Interval) -> str:
    """Return the label of an interval, such as `18<=age<65`."""
    start, stop = span
    upper = "" if stop is None else f"{'<=' if stop.after else '<'}{axis.show(stop.point)}"
    if start is None:
        return f"{column.name}{upper}"
    if stop is None:
        return f"{column.name}{'>' if start.after else '>='}{axis.show(start.point)}"
    return f"{axis.show(start.point)}{'<' if start.after else '<='}{column.name}{upper}"


def _bounds(
    column: pd.Series, axis: Axis, highest: list[Point], lowest: list[Point]
) -> IntervalScale:
    """Make the scale with `x<=c` for each of `highest`, and then `x>=c` for each of `lowest`."""
    spans = [Interval(stop=Cut(x, after=True)) for x in highest]
    spans += [Interval(start=Cut(x)) for x in lowest]
    return IntervalScale(axis, [(_describe(column, axis, span), [span]) for span in spans])


def _points(axis: Axis, values: Argument) -> list[Point]:
    """Return the distinct points of the values that a user lists, in rising order."""
    if not is_list_like(values) or isinstance(values, dict):
        raise TypeError(f"expected a number of groups or a list of values, not {values!r}")
    return sorted({axis.point(value) for value in values})


def _is_all(at: object) -> bool:
    """Tell whether the user asks for a cut at every value."""
    return isinstance(at, str) and at == "all"


def _thresholds(
    column: pd.Series, axis: Axis, at: Argument, with_ends: bool = True
) -> tuple[list[Point], list[Point]]:
    """Return the points for the attributes `x<=c`, and those for the attributes `x>=c`.

    A threshold at the end of the axis is left out, since every value passes it. But `with_ends`
    lists it if the column has missing cells, because it then tells the first group from those.
    """
    if at is not None and not is_integer(at) and not _is_all(at):
        return _points(axis, at), _points(axis, at)
    points = axis.sorted_points(column)
    if isinstance(axis, Categories):
        values: Points = np.arange(len(axis.order))
    else:
        values = np.append(points[:1], points[1:][points[1:] != points[:-1]])
    is_short = isinstance(axis, Categories) or len(values) <= _FEW_VALUES
    if _is_all(at) or (at is None and is_short):
        highest, lowest = list(values[:-1]), list(values[1:])
    else:
        gaps = _quantile_gaps(points, 3 if at is None else _check_groups(at))
        highest = [axis.roundest(gap.below, gap.above) for gap in gaps]
        lowest = [axis.roundest(gap.above, gap.below) for gap in gaps]
    if with_ends and 0 < len(points) < len(column):
        return [*highest, values[-1]], [values[0], *lowest]
    return highest, lowest


def _quantile_gaps(points: Points, groups: int) -> list[Gap]:
    """Return the gaps that part sorted points into groups of about equal size.

    Equal values stay together, so there may be fewer groups than were asked for. They go to the
    lower group, unless that would leave nothing above.
    """
    if not len(points) or points[0] == points[-1]:
        return []
    gaps: dict[int, Gap] = {}
    last = points.searchsorted(points[-1])  # where the greatest value begins
    groups = min(groups, 2 * len(points))  # More groups would find no further gap.
    for k in range(1, groups):
        position, rest = divmod((len(points) - 1) * k, groups)
        split = min(points.searchsorted(points[position], "right"), last)
        below, above = points[split - 1], points[split]
        quantile = below
        if split == position + 1 and np.isfinite([below, above]).all():
            between = _interpolate(below, above, rest / groups)
            quantile = between if below <= between < above else below
        gaps.setdefault(split, Gap(below, above, quantile))
    return list(gaps.values())


def _interpolate(start: Point, stop: Point, share: float) -> Point:
    """Return the point that lies `share` of the way from `start` to `stop`."""
    if isinstance(start, np.datetime64 | np.timedelta64):
        return start + (stop - start + np.timedelta64(0, "us")) * share
    half_span = float(stop) / 2 - float(start) / 2  # the whole span could overflow
    return 2 * (float(start) / 2 + half_span * share) if share else start


def _check_groups(groups: int) -> int:
    if groups < 2:
        raise ValueError(f"the number of groups must be 2 or more, not {groups}")
    return int(groups)


def _group_names(n: int, names: Argument = None) -> Sequence[Hashable] | None:
    """Return the given names of `n` rising groups, or else the usual ones if there are any."""
    if names is None:
        return _GROUP_NAMES.get(n)
    if not is_list_like(names) or len(names) != n:
        raise ValueError(f"there are {n} groups to name, but the names are {names!r}")
    return list(names)


# Graded scales


def rank(column: pd.Series, axis: Axis, *, steps: int) -> IntervalScale:
    """Fit degrees that rise with the rank, from 0 to 1. Equal values have their mean rank."""
    values, counts = np.unique(axis.sorted_points(column), return_counts=True)
    if not len(values):
        return IntervalScale(axis, [], steps)
    ranks = 2 * counts.cumsum() - counts - counts[0]  # doubled, so that all stays whole
    # Degree k / steps begins where rank / last rank reaches (2k - 1) / (2 * steps).
    firsts = np.searchsorted(2 * steps * ranks, np.arange(1, 2 * steps, 2) * ranks[-1])
    return IntervalScale(axis, [(column.name, [Interval(Cut(x)) for x in values[firsts]])], steps)


def minmax(column: pd.Series, axis: Axis, ends: Argument = None, *, steps: int) -> IntervalScale:
    """Fit degrees that go in a straight line from 0 at one end to 1 at the other."""
    if ends is not None:
        zero, one = _corners(axis, ends, 2)
        if zero is None or one is None:
            raise ValueError(f"both ends must be finite, not {ends!r}")
    elif isinstance(axis, Categories):
        zero, one = 0, len(axis.order) - 1
    elif len(points := _finite_points(column, axis)):
        zero, one = points[0], points[-1]
    else:
        return IntervalScale(axis, [], steps)
    corners = [zero, one, None, None] if zero <= one else [None, None, one, zero]
    return IntervalScale(axis, [(column.name, _trapezoid(corners, steps))], steps)


def triangular(
    column: pd.Series, axis: Axis, at: Argument = 3, names: Argument = None, *, steps: int
) -> IntervalScale:
    """Fit named triangles, or triangles that peak at the given points or at even quantiles."""
    if isinstance(at, Mapping):
        triangles = {name: _corners(axis, corners, 3) for name, corners in at.items()}
        shapes = {name: [a, b, b, c] for name, (a, b, c) in triangles.items()}
        return _memberships(column, axis, steps, shapes)
    if is_integer(at):
        peaks = sorted(set(_quantiles(column, axis, _check_groups(at))))
    else:
        peaks = _points(axis, at)
    return _partition(column, axis, steps, [(peak, peak) for peak in peaks], names)


def trapezoidal(
    column: pd.Series, axis: Axis, at: Argument = 3, names: Argument = None, *, steps: int
) -> IntervalScale:
    """Fit named trapezoids, or trapezoids whose tops and slopes hold equal shares of the rows."""
    if isinstance(at, Mapping):
        shapes = {name: _corners(axis, corners, 4) for name, corners in at.items()}
        return _memberships(column, axis, steps, shapes)
    if not is_integer(at):
        raise TypeError(f"expected a number of groups or {{name: four corners}}, not {at!r}")
    ends = _quantiles(column, axis, 2 * _check_groups(at))
    tops: list[tuple[Point, Point]] = []
    for start, stop in zip(ends[::2], ends[1::2], strict=True):
        if tops and tops[-1][1] == start:  # Two tops that touch become one.
            tops[-1] = (tops[-1][0], stop)
        else:
            tops.append((start, stop))
    if len(tops) == 1 and tops[0][0] < tops[0][1]:  # ties must not make all values alike
        tops = [(end, end) for end in tops[0]]
    return _partition(column, axis, steps, tops, names)


def _partition(
    column: pd.Series, axis: Axis, steps: int, tops: list[tuple[Point, Point]], names: Argument
) -> IntervalScale:
    """Fit a group for each top, which is the interval where the group has degree 1.

    Each group falls to 0 where the next reaches 1. The two outer groups stay at 1 outwards.
    """
    ends = [end for top in tops for end in top]
    corners = [None, None, *ends[1:-1], None, None]
    names = _group_names(len(tops), names) or [f"group {i + 1}" for i in range(len(tops))]
    shapes = {name: corners[2 * i : 2 * i + 4] for i, name in enumerate(names)}
    return _memberships(column, axis, steps, shapes)


def _memberships(
    column: pd.Series, axis: Axis, steps: int, shapes: dict[Hashable, list[Point]]
) -> IntervalScale:
    """Make the scale with one attribute for each named trapezoid."""
    attributes: list[Attribute] = []
    for name, corners in shapes.items():
        finite = [corner for corner in corners if corner is not None]
        if finite != sorted(finite):
            raise ValueError(f"the corners of {name!r} must not fall")
        attributes.append((f"{column.name}={name}", _trapezoid(corners, steps)))
    return IntervalScale(axis, attributes, steps)


def _trapezoid(corners: list[Point], steps: int) -> list[Interval]:
    """Return for each degree the interval on which a trapezoid is rounded to at least that.

    A side with a corner that is None stays at 1.
    """

    def cut(foot: Point, top: Point, height: Fraction, after: bool) -> Cut | None:
        if foot is None or top is None:
            return None
        return Cut(top if foot == top else _on_the_slope(foot, top, height), after)

    a, b, c, d = corners
    heights = [Fraction(2 * rank + 1, 2 * steps) for rank in range(steps)]
    return [Interval(cut(a, b, x, after=False), cut(d, c, x, after=True)) for x in heights]


def _on_the_slope(foot: Point, top: Point, height: Fraction) -> Point:
    """Return the point at which the line from `foot` to `top` has this height.

    Numbers are taken as the decimals that they print as. In float arithmetic, whether a value just
    halfway between two degrees goes up would depend on the width of the column's floats.
    """
    if isinstance(foot, np.datetime64 | np.timedelta64):
        return _interpolate(foot, top, float(height))
    start, stop = Fraction(str(foot)), Fraction(str(top))
    return float(start + (stop - start) * height)


def _corners(axis: Axis, values: Argument, n: int) -> list[Point]:
    """Return a user's `n` corners as points, with None for one that is open."""
    if not is_list_like(values) or len(values) != n:
        raise ValueError(f"expected {n} values, not {values!r}")
    return [None if x is None or x in (-np.inf, np.inf) else axis.point(x) for x in values]


def _finite_points(column: pd.Series, axis: Axis) -> Points:
    points = axis.sorted_points(column)
    return points[np.isfinite(points)]


def _quantiles(column: pd.Series, axis: Axis, n: int) -> list[Point]:
    """Return `n` evenly spaced quantiles, from the least finite value to the greatest."""
    points = _finite_points(column, axis)
    if not len(points):
        return []
    places = [divmod((len(points) - 1) * k, n - 1) for k in range(n)]
    return [_interpolate(points[i], points[i + (rest > 0)], rest / (n - 1)) for i, rest in places]
