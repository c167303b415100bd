"""The line on which a column's values are ordered: numbers, dates, durations or categories.

An axis turns cells, and the values that a user names, into *points* that NumPy can compare. The
ordered scales work on points alone, so each of them serves every dtype.
"""

from __future__ import annotations

import abc
import datetime
import math
import numbers
from collections.abc import Hashable, Iterable, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from fca_pandas.arrays import grade_cells
from fca_pandas.arrays.chain import denoise
from fca_pandas.arrays.degree_text import Level, as_level
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.labels import mention, positions
from fca_pandas.core._jit import Flags
from fca_pandas.scaling.scale import as_written, look_up, narrow_float, show

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")
_DATES = ("datetime64", "datetime", "date", "period")
_DURATIONS = ("timedelta64", "timedelta")

Point: TypeAlias = Any
"""A number, date or duration. The points of one axis can be compared, which no union could say."""
Points: TypeAlias = NDArray[Any]


class Axis(abc.ABC):
    """Converts between the values of a column and points."""

    @abc.abstractmethod
    def read(self, column: pd.Series) -> tuple[Points, Flags]:
        """Return the point of each cell, and flags for the cells that are missing."""

    @abc.abstractmethod
    def point(self, value: object) -> Point:
        """Return the point of a value that a user named, or raise if it does not fit the axis."""

    @abc.abstractmethod
    def show(self, point: Point) -> str:
        """Return a point as text, for the label of an attribute."""

    def roundings(self, point: Point, down: bool) -> Iterator[Point]:
        """Yield the point rounded in one direction, from the coarsest unit to the finest."""
        return iter(())

    def roundest(self, point: Point, limit: Point) -> Point:
        """Return the roundest point from `point` up to, but not at, `limit`.

        Any point between two neighbouring values cuts the column alike, so a label can say
        `age>=40` where the values are 35 and 47.
        """
        low, high = sorted([point, limit])
        rounded = self.roundings(point, down=limit < point)
        return next((x for x in rounded if low <= x <= high and x != limit), point)

    def sorted_points(self, column: pd.Series) -> Points:
        """Return the points of the cells that are not missing, in rising order."""
        points, missing = self.read(column)
        points = points[~missing] if missing.any() else points
        # NumPy sorts integers many times faster than dates.
        sortable = points.view(np.int64) if points.dtype.kind in "mM" else points
        return np.sort(sortable).view(points.dtype)


def as_printed(point: Point) -> Point:
    """Return a NumPy float as the decimal that its label shows, whatever its width."""
    return float(str(point)) if isinstance(point, np.floating) else point


def axis_of(column: pd.Series) -> Axis | None:
    """Return the axis of a column, or None if its values have no order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        if column.cat.ordered:
            return Categories(column.cat.categories)
        return axis_of(pd.Series(column.cat.categories))
    if isinstance(column.dtype, GradeDtype):
        return Grades(column.dtype)
    kind = column.dtype.kind
    content = infer_dtype(column) if kind == "O" else None
    if kind in "biuf" or content in _NUMBERS:
        return Numbers()
    if kind == "M" or content in _DATES:
        return Dates(_as_dates(column.dropna().iloc[:1]).tz)
    return Durations() if kind == "m" or content in _DURATIONS else None


class Numbers(Axis):
    """The axis of numbers. Integers stay integers, so that large ones are compared exactly."""

    def read(self, column: pd.Series) -> tuple[Points, Flags]:
        if narrow := narrow_float(getattr(column.dtype, "categories", column).dtype):
            points = column.to_numpy(narrow, na_value=np.nan)
            return points, np.isnan(points)  # not widened, so that 0.1 equals its own 0.1
        if column.dtype.kind not in "biuf":
            if not isinstance(axis_of(column.astype(object)), Numbers):
                raise TypeError(f"its values, such as {mention(column.array[:3])}, are not numbers")
            column = pd.to_numeric(pd.Series(as_written(column.to_numpy(object))))
        dtype = getattr(column.dtype, "numpy_dtype", column.dtype)
        dtype = dtype if isinstance(dtype, np.dtype) and dtype.kind != "b" else np.float64
        if isinstance(column.dtype, np.dtype):
            points = column.to_numpy(dtype)
            return points, np.isnan(points)
        points = column.to_numpy(dtype, na_value=False if column.dtype.kind == "b" else 0)
        return points, column.isna().to_numpy() | np.isnan(points)

    def point(self, value: object) -> Point:
        if not isinstance(value, numbers.Real | Decimal) or math.isnan(value):
            raise TypeError(f"{value!r} is not a number")
        return int(value) if isinstance(value, numbers.Integral) else float(str(value))

    def show(self, point: Point) -> str:
        return show(point)

    def roundings(self, point: Point, down: bool) -> Iterator[Point]:
        if not math.isfinite(point):
            return
        exact = Decimal(str(point))
        kind = int if isinstance(point, numbers.Integral) else float
        coarsest, finest = exact.adjusted() + 1, int(exact.as_tuple().exponent)
        for digit in range(coarsest, finest - 1, -1):
            unit = Decimal(1).scaleb(digit)
            rounded = exact.quantize(unit, ROUND_FLOOR if down else ROUND_CEILING)
            yield kind(rounded + 0)  # Adding 0 turns -0 into 0.


class Grades(Numbers):
    """The axis of a grade column. Its points are degrees, which may be called by a level's name."""

    def __init__(self, dtype: GradeDtype) -> None:
        self.dtype = dtype

    def read(self, column: pd.Series) -> tuple[Points, Flags]:
        points = denoise(grade_cells.as_floats(column.array, self.dtype))
        return points, np.isnan(points)

    def point(self, value: object) -> Point:
        return super().point(denoise(grade_cells.as_float(value, self.dtype)).item())

    def show(self, point: Point) -> str:
        level = as_level(float(point), self.dtype.levels)
        return level.name if isinstance(level, Level) else show(point)

    def roundings(self, point: Point, down: bool) -> Iterator[Point]:
        return iter(()) if self.dtype.levels else super().roundings(point, down)


class Dates(Axis):
    """The axis of dates. Its points are in UTC if the column has a time zone."""

    def __init__(self, zone: datetime.tzinfo | None) -> None:
        self.zone = zone

    def read(self, column: pd.Series) -> tuple[Points, Flags]:
        dates = _as_dates(column)
        if (dates.tz is None) != (self.zone is None) and not dates.isna().all():
            raise TypeError("dates with and without a time zone cannot be compared")
        return (dates if dates.tz is None else dates.tz_convert(None)).to_numpy(), dates.isna()

    def point(self, value: object) -> Point:
        if isinstance(value, numbers.Real) or pd.isna(value):
            raise TypeError(f"{value!r} is not a date. Write it as in '2024-03-01'")
        date = value.start_time if isinstance(value, pd.Period) else pd.Timestamp(value)
        if date.tz is not None and self.zone is None:
            raise TypeError("dates with and without a time zone cannot be compared")
        if date.tz is None:
            date = date.tz_localize(self.zone, ambiguous=True, nonexistent="shift_forward")
        return date.to_datetime64()

    def show(self, point: Point) -> str:
        return show(self.local(point))

    def roundings(self, point: Point, down: bool) -> Iterator[Point]:
        local = self.local(point).tz_localize(None)
        for unit in ("D", "h", "min", "s"):
            yield self.point(local.floor(unit) if down else local.ceil(unit))

    def local(self, point: Point) -> pd.Timestamp:
        """Return a point as a moment in the column's own time zone."""
        return pd.Timestamp(point, tz="UTC").tz_convert(self.zone)


def _as_dates(column: pd.Series) -> pd.DatetimeIndex:
    if column.dtype.kind != "M":
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        content = infer_dtype(column) if column.notna().any() else "date"
        if content not in _DATES:
            raise TypeError(f"its values, such as {mention(column.array[:3])}, are not dates")
        if content == "period":
            return pd.PeriodIndex(column).to_timestamp()
    return pd.DatetimeIndex(column)


class Durations(Axis):
    """The axis of time spans."""

    def read(self, column: pd.Series) -> tuple[Points, Flags]:
        if column.dtype.kind in "biuf" and column.notna().any():
            raise TypeError(f"its values, such as {mention(column.array[:3])}, are not durations")
        durations = pd.TimedeltaIndex(column)
        return durations.to_numpy(), durations.isna()

    def point(self, value: object) -> Point:
        if isinstance(value, int | float) or pd.isna(value):
            raise TypeError(f"{value!r} is not a duration. Write it as in '90 min'")
        return pd.Timedelta(value).to_timedelta64()

    def show(self, point: Point) -> str:
        return str(pd.Timedelta(point)).removeprefix("0 days ").removesuffix(" 00:00:00")


class Categories(Axis):
    """The axis of values whose order is given as a list. Its points are positions in that list."""

    def __init__(self, order: Iterable[Hashable]) -> None:
        self.order = as_written(order)

    def read(self, column: pd.Series) -> tuple[Points, Flags]:
        points = look_up(column, self.order, f"which is not among {mention(self.order)}")
        return points, points < 0

    def point(self, value: object) -> Point:
        if (position := positions(self.order, as_written([value]))[0]) < 0:
            raise ValueError(f"{value!r} is not among its categories, {mention(self.order)}")
        return int(position)

    def show(self, point: Point) -> str:
        return show(self.order[point])
