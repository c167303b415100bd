"""The array beneath a column of degrees."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray, no_default, take
from pandas.api.types import is_integer, is_list_like, is_scalar, pandas_dtype

from fca_pandas.arrays import arrow_types, compat, grade_cells
from fca_pandas.arrays.chain import MAX_STEPS, Logic, Semantics, denoise
from fca_pandas.arrays.compat import CONTAINERS, as_key, check_writable
from fca_pandas.arrays.degree_text import (
    Names,
    as_level,
    disagree,
    levels_by_degree,
    levels_by_number,
)
from fca_pandas.arrays.grade_cells import MISSING, Grades, TwoReadingsError
from fca_pandas.arrays.grade_dtype import GradeDtype, JointDtype
from fca_pandas.arrays.labels import object_array
from fca_pandas.core._jit import Flags, Floats, Ints

_ON_THE_CHAIN = ("min", "max", "first", "last", "cummin", "cummax")


def _arithmetic(operation: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    """Make an operator's method that computes on the degrees as floats."""

    def method(self: GradeArray, other: Any) -> Any:
        if isinstance(other, CONTAINERS):
            return NotImplemented
        if isinstance(other, GradeArray):
            other = other.degrees
        if other is pd.NA:
            other = np.nan
        with np.errstate(all="ignore"):
            return operation(other, self.degrees) if reflected else operation(self.degrees, other)

    return method


def _comparison(operation: Callable[[Any, Any], Flags]) -> Any:
    """Make a comparison's method, whose other side may hold degrees or the names of levels."""

    def method(self: GradeArray, other: Any) -> Any:
        if isinstance(other, CONTAINERS):
            return NotImplemented
        self._check_length(other)
        try:
            degrees = self._comparable(other)
        except (TypeError, ValueError) as error:
            if operation not in (operator.eq, operator.ne) or isinstance(error, TwoReadingsError):
                raise
            degrees = self.as_keys(other if is_list_like(other) else [other])
        if self.dtype.levels and operation in (operator.le, operator.ge):
            self._check_clip_bounds()
        return operation(self.degrees, degrees)

    return method


class GradeArray(ExtensionArray):
    """Degrees as `ranks`, one byte each: k stands for k / steps, and 255 for a missing value."""

    _readonly = False
    __array_priority__ = 1000

    def __init__(self, ranks: Grades, dtype: GradeDtype) -> None:
        self.ranks, self._dtype = ranks, dtype

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: Any = None, copy: bool = False) -> Any:
        dtype = GradeDtype() if dtype is None else pandas_dtype(dtype)
        values = getattr(scalars, "array", scalars)
        if isinstance(dtype, JointDtype):
            if isinstance(values, np.ndarray) and values.dtype == object:
                return values
            dtype = GradeDtype(dtype.steps, dtype.levels)
        if arrow_types.is_arrow_grades(getattr(values, "dtype", None)):
            values = cls.from_arrow(pa.array(values), dtype)
        if isinstance(values, cls) and (dtype == values.dtype or not dtype.steps):
            return values.copy() if copy else values
        return cls(*grade_cells.encode(values, dtype))

    @classmethod
    def _from_sequence_of_strings(cls, strings: Any, *, dtype: Any, **_: Any) -> GradeArray:
        return cls._from_sequence(strings, dtype=dtype)

    @classmethod
    def _from_scalars(cls, scalars: Any, *, dtype: Any) -> GradeArray:
        if not all(isinstance(scalar, float) for scalar in scalars):
            raise TypeError("Not all values are degrees.")
        return cls.of_degrees(np.asarray(scalars, np.float64), dtype)

    @classmethod
    def of_degrees(cls, degrees: Floats, dtype: GradeDtype) -> GradeArray:
        """Return an array of floats that are known to be degrees, and not numbered levels."""
        return cls(*grade_cells.encode_degrees(degrees, dtype))

    @classmethod
    def _from_factorized(cls, values: Any, original: GradeArray) -> GradeArray:
        return cls(values.astype(np.uint8), original.dtype)

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[GradeArray]) -> GradeArray:
        return cls(np.concatenate([array.ranks for array in to_concat]), to_concat[0].dtype)

    @classmethod
    def from_arrow(cls, array: Any, dtype: GradeDtype) -> GradeArray:
        """Read our Arrow extension type in its own dtype, or plain numbers in `dtype`."""
        values = arrow_types.storage_of(array).to_numpy()
        if isinstance(array.type, arrow_types.GradeType):
            return cls.of_degrees(values, array.type.to_pandas_dtype())
        return cls(*grade_cells.encode(values, dtype))

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        floats = pa.array(self.degrees, from_pandas=True)
        return arrow_types.wrap(floats, arrow_types.GradeType.of(self.dtype), type)

    @property
    def dtype(self) -> GradeDtype:
        return self._dtype

    @property
    def degrees(self) -> Floats:
        return _degree_table(self.dtype.steps).take(self.ranks)

    @property
    def nbytes(self) -> int:
        return self.ranks.nbytes

    def __len__(self) -> int:
        return len(self.ranks)

    def isna(self) -> Flags:
        return self.ranks == MISSING

    def copy(self) -> GradeArray:
        return GradeArray(self.ranks.copy(), self.dtype)

    # Reading cells

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("Unable to avoid a copy while creating an array of degrees.")
        # This is how pandas asks for the cells that it prints or writes to CSV.
        if self.dtype.levels and dtype == np.object_:
            return np.asarray(self._categorical, object)
        return self.degrees if dtype is None else self.degrees.astype(dtype, copy=False)

    def to_numpy(self, dtype: Any = None, copy: bool = False, na_value: Any = no_default) -> Any:
        # As plain floats, numbered levels could not be put back, which `DataFrame.T` does.
        keep_names = self.dtype.is_numbered and dtype is None
        cells = pd.Series(self.astype(object), dtype=object) if keep_names else self._floats
        return cells.to_numpy(dtype, copy=True, na_value=na_value)

    def __iter__(self) -> Iterator[float]:
        return iter(self._cells.take(self.ranks).tolist())

    @property
    def _cells(self) -> NDArray[np.object_]:
        """The cell that each byte stands for: a float, which knows its name if it has one."""
        return _cell_table(self.dtype.steps, self.dtype.levels)

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        dtype = pandas_dtype(dtype)
        if isinstance(dtype, GradeDtype):
            return self._from_sequence(self, dtype=dtype, copy=copy)
        if self.dtype.levels and isinstance(dtype, pd.StringDtype | pd.CategoricalDtype):
            return self._categorical.astype(dtype)
        if self.dtype.levels and dtype == np.object_:
            return self._cells.take(self.ranks)
        if self.dtype.levels and dtype.kind == "U":
            return np.asarray(self, object)  # what `str` means before pandas 3
        if self.dtype.is_numbered and dtype.kind in "iu":  # cutting off degrees would leave 0
            return _unwrap(pd.to_numeric(pd.Series(np.asarray(self, object))).astype(dtype))
        return _unwrap(self._floats.astype(dtype))

    @property
    def _floats(self) -> pd.Series:
        return pd.Series(self.degrees, copy=False)

    @property
    def _categorical(self) -> pd.Categorical:
        codes = np.where(self.isna(), np.int16(-1), self.ranks)
        return pd.Categorical.from_codes(codes, self.dtype.levels, ordered=True)

    # Selecting and setting

    def __getitem__(self, key: Any) -> Any:
        key = as_key(self, key)
        ranks = self.ranks[key]
        if ranks.ndim == 0:
            return self._cells[ranks]
        if ranks.ndim > 1:
            return self.degrees[key]
        part = GradeArray(ranks, self.dtype)
        part._readonly = self._readonly and isinstance(key, slice)
        return part

    def __setitem__(self, key: Any, value: Any) -> None:
        check_writable(self)
        self.ranks[as_key(self, key)] = self._ranks_of(value)

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> GradeArray:
        fill = self._ranks_of(fill_value) if allow_fill and fill_value is not None else MISSING
        ranks = take(self.ranks, indices, allow_fill=allow_fill, fill_value=np.uint8(fill))
        return GradeArray(ranks, self.dtype)

    def _ranks_of(self, value: Any) -> Any:
        """Return the rank of one value, or an array with the ranks of several."""
        if is_list_like(value):
            return self._from_sequence(value, dtype=self.dtype).ranks
        value = _scalar(value)
        # `fillna(0)` says "absent" in any table, so 0 is the lowest level unless it names another.
        if is_integer(value) and value == 0 and 0 not in levels_by_number(self.dtype.levels or ()):
            return np.uint8(0)
        return self._from_sequence([value], dtype=self.dtype).ranks[0]

    # Equality and order

    def _values_for_factorize(self) -> tuple[Grades, int]:
        return self.ranks, MISSING

    def _values_for_argsort(self) -> Grades:
        return self.ranks

    def _hash_pandas_object(self, **options: Any) -> NDArray[np.uint64]:
        return pd.util.hash_array(self.degrees, **options)  # equal degrees, whatever the chain

    def unique(self) -> GradeArray:
        return GradeArray(pd.unique(self.ranks), self.dtype)

    def duplicated(self, keep: Any = "first") -> Flags:
        return pd.Index(self.ranks).duplicated(keep)

    def value_counts(self, dropna: bool = True) -> pd.Series:
        distinct = self.unique().dropna() if dropna else self.unique()
        return pd.Series(np.bincount(self.ranks)[distinct.ranks], pd.Index(distinct), name="count")

    def _mode(self, dropna: bool = True) -> GradeArray:
        ranks = self.ranks[~self.isna()] if dropna else self.ranks
        counts = np.bincount(ranks, minlength=1)
        commonest = np.flatnonzero((counts == counts.max()) & (counts > 0))
        return GradeArray(commonest.astype(np.uint8), self.dtype)

    def isin(self, values: Any) -> Flags:
        return pd.Index(_degree_table(self.dtype.steps)).isin(self.as_keys(values))[self.ranks]

    def as_keys(self, values: Any) -> Floats:
        """Return the degrees of values that are looked for here; -1 for those that name none."""
        return grade_cells.as_keys(values, self.dtype)

    def searchsorted(self, value: Any, side: Any = "left", sorter: Any = None) -> Any:
        return self.degrees.searchsorted(self._comparable(value), side, sorter)

    def _comparable(self, other: Any) -> Any:
        """Return what to compare with: numbers without their noise, and levels as degrees."""
        if is_list_like(other):
            degrees = grade_cells.as_floats(other, self.dtype)
            return degrees if isinstance(other, GradeArray) else denoise(degrees)
        return denoise(grade_cells.as_float(_scalar(other), self.dtype))

    def _check_clip_bounds(self) -> None:
        """Refuse a `clip` whose bounds pandas has swapped, going by the alphabet."""
        bounds = compat.bounds_of_clip()
        if all(is_scalar(bound) and not pd.isna(bound) for bound in bounds):
            lower, upper = bounds
            if self._comparable(lower) > self._comparable(upper):
                raise ValueError(
                    "pandas sorts the bounds of clip without knowing the order of the levels. "
                    f"Give them one at a time: .clip(lower={upper!r}).clip(upper={lower!r})."
                )

    def _check_length(self, other: Any) -> None:
        if is_list_like(other) and len(other) != len(self):
            raise ValueError(f"Lengths must match: {len(self)} degrees beside {len(other)}.")

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    # Logic, which stays on the chain

    def _connect(self, other: Any, connective: Callable[[Any, Any, int], Any]) -> Any:
        """Apply a connective to both sides' ranks on their common chain, and the rank of 1."""
        if isinstance(other, CONTAINERS):
            return NotImplemented
        self._check_length(other)
        dtype = self.dtype
        if isinstance(other, GradeArray) and other.dtype != dtype:
            dtype = _chain_of_both(dtype, other.dtype)
        mine = self._from_sequence(self, dtype=dtype)
        left, right = mine.ranks.astype(np.int16), np.int16(mine._ranks_of(other))
        missing = (left == MISSING) | (right == MISSING)
        ranks = np.where(missing, MISSING, connective(left, right, dtype.steps))
        return GradeArray(ranks.astype(np.uint8), dtype)

    def __and__(self, other: Any) -> Any:
        return self._connect(other, lambda a, b, _: np.minimum(a, b))

    def __or__(self, other: Any) -> Any:
        return self._connect(other, lambda a, b, _: np.maximum(a, b))

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> GradeArray:
        return self.residuum(False, "lukasiewicz")

    def tnorm(self, other: Any, logic: Logic = "goedel") -> GradeArray:
        """Combine the degrees with others by the logic's "and"."""
        return self._connect(other, Semantics.of(logic).tnorm)

    def residuum(self, other: Any, logic: Logic = "goedel") -> GradeArray:
        """Return to what degree each degree implies the other one, under the logic."""
        return self._connect(other, Semantics.of(logic).residuum)

    # Arithmetic and statistics, which are those of floats

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, True)
    __pow__, __rpow__ = _arithmetic(operator.pow), _arithmetic(operator.pow, True)
    __mod__, __rmod__ = _arithmetic(operator.mod), _arithmetic(operator.mod, True)
    __divmod__, __rdivmod__ = _arithmetic(divmod), _arithmetic(divmod, True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, True)
    __floordiv__ = _arithmetic(operator.floordiv)
    __rfloordiv__ = _arithmetic(operator.floordiv, True)

    def __neg__(self) -> Floats:
        return -self.degrees

    __pos__ = __abs__ = copy

    def round(self, decimals: int = 0, *_: Any, **__: Any) -> Any:
        rounded = self.degrees.round(decimals)
        return rounded if decimals > 0 else self.of_degrees(rounded, self.dtype)

    def map(self, mapper: Any, na_action: Any = None) -> Any:
        cells = self._floats
        if self.dtype.levels and isinstance(mapper, Mapping | pd.Series):
            cells = pd.Series(np.asarray(self, object), dtype=object)
            mapper = self._keyed_by_name(mapper)
        elif self.dtype.levels:
            cells = pd.Series(self._cells.take(self.ranks), dtype=object)
        return _unwrap(cells.map(mapper, na_action=na_action))

    def _keyed_by_name(self, mapper: Mapping[Any, Any] | pd.Series) -> Any:
        """Return the mapping with each key replaced by the name of the one level that it means.

        A plain lookup would not do: the key 1 names the level "1", and also equals the top degree.
        """
        levels, keys = levels_by_degree(self.dtype.levels), list(mapper.keys())
        places: dict[Any, int] = {}
        for place, degree in enumerate(self.as_keys(keys).tolist()):
            if degree in levels or math.isnan(degree):
                name = levels[degree].name if degree in levels else np.nan
                if places.setdefault(name, place) != place and degree in levels:
                    raise ValueError(
                        f"The keys {keys[places[name]]!r} and {keys[place]!r} both name the level "
                        f"{name!r}. Keep one of them."
                    )
        if isinstance(mapper, pd.Series):
            return mapper.iloc[list(places.values())].set_axis(pd.Index(list(places), object))
        by_name = {name: mapper[keys[place]] for name, place in places.items()}
        if hasattr(mapper, "__missing__"):
            return lambda name: by_name[name] if name in by_name else mapper[name]
        return by_name

    def interpolate(self, *, method: Any, index: Any, axis: int, copy: bool, **options: Any) -> Any:
        filled = self._floats.set_axis(index).interpolate(method, **options)
        return filled.astype("Float64").array  # pandas needs an extension array here

    def _reduce(self, name: str, *, skipna: bool = True, keepdims: bool = False, **kw: Any) -> Any:
        if name != "count":
            kw["skipna"] = skipna
        result = getattr(self._floats, name)(**kw)
        if keepdims:
            return self._result_of(name, np.array([result]))
        return as_level(result, self.dtype.levels) if name in (*_ON_THE_CHAIN, "median") else result

    def _accumulate(self, name: str, *, skipna: bool = True, **options: Any) -> Any:
        return self._result_of(name, _unwrap(getattr(self._floats, name)(skipna=skipna, **options)))

    def _quantile(self, qs: Floats, interpolation: Any) -> Any:
        return _unwrap(self._floats.quantile(qs, interpolation))

    def _groupby_op(self, *, how: str, ids: Ints, **options: Any) -> Any:
        floats = pd.arrays.FloatingArray(self.degrees, self.isna())
        result = floats._groupby_op(how=how, ids=ids, **options)
        if isinstance(result, ExtensionArray):
            flags = result.dtype.kind == "b"  # as for floats, a missing value is true
            result = result.to_numpy(bool if flags else float, na_value=flags or np.nan)
        return self._result_of(how, result)

    def _result_of(self, name: str, values: NDArray[Any]) -> Any:
        return self.of_degrees(values, self.dtype) if name in _ON_THE_CHAIN else values


@functools.cache
def _degree_table(steps: int) -> Floats:
    """Return the degree that each of the 256 bytes stands for."""
    return np.append(np.arange(MISSING) / steps, np.nan)


@functools.lru_cache(maxsize=256)
def _cell_table(steps: int, names: Names | None) -> NDArray[np.object_]:
    return object_array(as_level(degree, names) for degree in _degree_table(steps).tolist())


def _chain_of_both(left: GradeDtype, right: GradeDtype) -> GradeDtype:
    """Return the dtype in which a connective joins the degrees of two different dtypes."""
    if disagree(left.levels, right.levels):
        raise ValueError(
            f"{left} and {right} give one name different degrees. To go by names, convert one "
            "column to the dtype of the other; to go by degrees, use .fca.quantize(n) on both."
        )
    steps = math.lcm(left.steps, right.steps)
    if steps > MAX_STEPS:
        raise ValueError(
            f"No chain of up to {MAX_STEPS} steps holds both {left} and {right}. "
            "Bring them onto one with .fca.quantize(n)."
        )
    return GradeDtype(steps)


def _scalar(value: Any) -> Any:
    """Return the value inside an array of no dimensions, and any other value as it is."""
    return value.item() if isinstance(value, np.ndarray) else value


def _unwrap(series: pd.Series) -> Any:
    return series.to_numpy(copy=True) if isinstance(series.dtype, np.dtype) else series.array
